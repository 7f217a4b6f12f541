/* Every exact Moving AI scenario, solved by both planners and judged by brute force. */
#include <stdio.h>

#include "level/scenario.h"
#include "tests/support/nav_levels.h"
#include "tests/support/paths.h"
#include "tests/support/route_check.h"
#include "tests/support/test.h"
#include "tests/support/timing.h"

#define RADIUS 0.33f

static const char *const maps[] = {"arena",      "den520d",      "brc202d",
                                   "AR0011SR",   "Aftershock",   "Berlin_0_256",
                                   "16room_000", "maze512-16-0", "random512-10-0"};

static double checked_length(const level *l, nav_search *search, const nav_query *query, route *r) {
    if (plan_route(search, query, 200, r) != ROUTE_FOUND || v3_distance(r->items[0].pos, query->from) > 0 ||
        v3_distance(r->items[r->count - 1].pos, query->to) > 0 ||
        route_clearance(&l->grid, NULL, r, RADIUS) < RADIUS - 1e-6)
        ck_abort_msg("the route from %g,%g to %g,%g at directness %g is wrong", query->from.x, query->from.y,
                     query->to.x, query->to.y, query->directness);
    return route_length(r);
}

TEST_EACH(both_planners_solve_every_scenario_at_the_right_length, COUNT_OF(maps)) {
    char map[64], list[80];
    snprintf(map, sizeof map, "movingai/%s.map", maps[_i]);
    snprintf(list, sizeof list, "%s.scen", map);
    if (!path_data(map) || !path_data(list))
        return;
    fault err;
    scenario problems = {0};
    level *l = level_load(path_data(map), NULL, &err);
    ck_assert_msg(l && scenario_load(path_data(list), &problems, &err), "%s", err.message);
    nav_space *space = space_for(l, RADIUS);
    nav_search *search = nav_search_create(space);
    route r = {0};
    double *all = malloc(problems.count * sizeof *all), *hidden = malloc(problems.count * sizeof *hidden),
           mean = 0, worst = 0;
    size_t count = 0, hidden_count = 0;
    for (uint32_t i = 0; i < problems.count; i++) {
        const scenario_problem *p = &problems.items[i];
        nav_query query = {v3((float)p->from_x + 0.5f, (float)p->from_y + 0.5f, 0),
                           v3((float)p->to_x + 0.5f, (float)p->to_y + 0.5f, 0), 1, i};
        double shortest = checked_length(l, search, &query, &r);
        query.directness = NAV_DEFAULT_DIRECTNESS;
        double wander = checked_length(l, search, &query, &r);
        if (p->length == 0)
            continue;
        mean += shortest / p->length;
        worst = fmax(worst, shortest / p->length);
        all[count++] = wander / shortest;
        if (segment_clearance(&l->grid, NULL, query.from, query.to, RADIUS) < RADIUS)
            hidden[hidden_count++] = wander / shortest;
    }
    double median = percentile(all, count, 0.5), hidden_median = percentile(hidden, hidden_count, 0.5),
           tail = percentile(all, count, 0.9);
    printf("%-15s %4u solved; shortest/listed mean %.3f, worst %.3f; wander/shortest median %.3f, p90 %.3f; "
           "goal out of sight in %.0f%%, median %.3f\n",
           maps[_i], problems.count, mean / (double)count, worst, median, tail,
           100.0 * (double)hidden_count / (double)count, hidden_median);
    ck_assert(worst <= 1.05 && mean < (double)count && tail <= 1.35);
    /* A goal in sight is walked to straight, so a map of mostly such problems has a median of 1. */
    ck_assert(hidden_median >= 1.05 && hidden_median <= 1.15 &&
              (median >= 1.05 || hidden_count < count * 3 / 5));
    free(all);
    free(hidden);
    array_free(&r);
    array_free(&problems);
    nav_search_destroy(search);
    nav_destroy(space);
    level_destroy(l);
}
