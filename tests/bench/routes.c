/* Route planning and level preparation, beside Detour, Recast and OMPL. The sides take turns at passes over a
 * whole list of problems, so no problem follows itself, and each problem counts its quickest pass, which
 * drops the moments when the machine was busy elsewhere. Arguments name the maps to run; the default is all.
 */
#include <limits.h>

#include <stdio.h>
#include <string.h>

#include "base/names.h"
#include "base/sys.h"
#include "level/scenario.h"
#include "tests/bench/route_peers.h"
#include "tests/support/nav_levels.h"
#include "tests/support/paths.h"
#include "tests/support/timing.h"

#define RADIUS 0.33f
enum { PASSES = 3, MOST_PROBLEMS = 400, MOST_OMPL_PROBLEMS = 200 };
/* OMPL gets this long on a map, as each failure takes a tenth of a second. */
#define OMPL_MAP_NS 2e9

static const char *const maps[] = {"arena",          "den520d",      "brc202d",    "AR0011SR",
                                   "Aftershock",     "Berlin_0_256", "16room_000", "maze512-16-0",
                                   "random512-10-0", "caves",        "dungeon"};

typedef struct {
    level *level;
    nav_space *space;
    nav_search *search;
    route route;
    vec3 from[MOST_PROBLEMS], to[MOST_PROBLEMS];
    size_t count;
} course;

typedef struct {
    const char *map;
    double prepare_ns, bake_ns, bytes, detour_bytes;
    double shortest[2], detour[2], wander[2], ompl[2]; /* median and 95th percentile */
    double detour_solved, ompl_solved;
} row;

static bool load_level(course *c, const char *map) {
    static vec3 centres[100];
    rng random = {1};
    char name[64];
    fault err;
    snprintf(name, sizeof name, "movingai/%s.map", map);
    if (strcmp(map, "caves") == 0)
        c->level = level_of_caves(&random, 200, 200);
    else if (strcmp(map, "dungeon") == 0)
        c->level = level_of_rooms(&random, 10, 2, centres);
    else if (path_data(name) && !(c->level = level_load(path_data(name), NULL, &err)))
        fprintf(stderr, "%s\n", err.message);
    return c->level;
}

/* Problems from the map's scenario file, or else between random connected places, in random order. */
static void choose_problems(course *c, const char *map) {
    rng random = {2};
    scenario listed = {0};
    char name[64];
    fault err;
    snprintf(name, sizeof name, "movingai/%s.map.scen", map);
    if (strcmp(map, "caves") != 0 && strcmp(map, "dungeon") != 0 && path_data(name))
        scenario_load(path_data(name), &listed, &err);
    for (; listed.count && c->count < MOST_PROBLEMS; c->count++) {
        scenario_problem *p = &listed.items[rng_below(&random, listed.count)];
        c->from[c->count] = v3((float)p->from_x + 0.5f, (float)p->from_y + 0.5f, 0);
        c->to[c->count] = v3((float)p->to_x + 0.5f, (float)p->to_y + 0.5f, 0);
        *p = listed.items[--listed.count];
    }
    for (; !listed.items && c->count < MOST_PROBLEMS; c->count++) {
        float x = rng_range(&random, 0, c->level->high.x), y = rng_range(&random, 0, c->level->high.y);
        nav_random_place(c->space, &random, v3(x, y, 0), 0, &c->from[c->count]);
        nav_random_place(c->space, &random, c->from[c->count], 0, &c->to[c->count]);
    }
    array_free(&listed);
}

static void keep_least(double *least, int pass, uint64_t start) {
    double ns = (double)(clock_ns() - start);
    *least = pass == 0 || ns < *least ? ns : *least;
}

static void time_ours(course *c, float directness, int pass, double *ns) {
    for (size_t i = 0; i < c->count; i++) {
        uint64_t start = clock_ns();
        route_progress progress =
            plan_route(c->search, &(nav_query){c->from[i], c->to[i], directness, i}, INT_MAX, &c->route);
        keep_least(&ns[i], pass, start);
        if (progress != ROUTE_FOUND) {
            fprintf(stderr, "problem %zu was not solved\n", i);
            exit(1);
        }
    }
}

static double time_detour(const course *c, detour_peer *peer, int pass, double *ns) {
    double solved = 0;
    for (size_t i = 0; i < c->count; i++) {
        uint64_t start = clock_ns();
        solved += detour_peer_solve(peer, c->from[i], c->to[i]);
        keep_least(&ns[i], pass, start);
    }
    return solved / (double)c->count;
}

static void summarise(double *ns, size_t count, double out[2]) {
    out[0] = percentile(ns, count, 0.5);
    out[1] = percentile(ns, count, 0.95);
}

/* One pass only: the quickest of several would be the luckiest tree. Ours has the same seed each time. */
static void time_ompl(const course *c, double *wander_ns, row *r) {
    ompl_peer *peer = ompl_peer_create(&c->level->grid);
    double ns[MOST_OMPL_PROBLEMS], deadline = thread_ns() + OMPL_MAP_NS;
    size_t count = 0, solved = 0;
    for (; count < c->count && count < MOST_OMPL_PROBLEMS && (!count || thread_ns() < deadline); count++) {
        ompl_peer_pose(peer, c->from[count], c->to[count]);
        double cpu = thread_ns();
        uint64_t start = clock_ns();
        bool found = ompl_peer_solve(peer);
        keep_least(&ns[count], 0, start);
        ns[count] = found ? fmin(ns[count], thread_ns() - cpu) : OMPL_LIMIT_NS;
        solved += found;
    }
    r->ompl_solved = (double)solved / (double)count;
    summarise(ns, count, r->ompl);
    summarise(wander_ns, count, r->wander);
    ompl_peer_destroy(peer);
}

static void prepare(course *c, row *r) {
    r->prepare_ns = INFINITY;
    for (int pass = 0; pass < PASSES; pass++) {
        nav_destroy(c->space);
        size_t before = heap_bytes();
        double start = thread_ns();
        c->space = space_for(c->level, RADIUS);
        r->prepare_ns = fmin(r->prepare_ns, thread_ns() - start);
        r->bytes = (double)(heap_bytes() - before);
    }
    c->search = nav_search_create(c->space);
}

static bool measure(row *r) {
    static double shortest[MOST_PROBLEMS], wander[MOST_PROBLEMS], detour[MOST_PROBLEMS];
    course c = {0};
    if (!load_level(&c, r->map))
        return false;
    prepare(&c, r);
    choose_problems(&c, r->map);
    detour_peer *peer = detour_peer_create(&c.level->grid, &r->bake_ns);
    if (!peer || !c.search) {
        fprintf(stderr, "%s could not be baked\n", r->map);
        exit(1);
    }
    r->detour_bytes = (double)detour_peer_bytes(peer);
    for (int pass = 0; pass < PASSES; pass++) {
        time_ours(&c, 1, pass, shortest);
        r->detour_solved = time_detour(&c, peer, pass, detour);
        time_ours(&c, NAV_DEFAULT_DIRECTNESS, pass, wander);
    }
    summarise(shortest, c.count, r->shortest);
    summarise(detour, c.count, r->detour);
    time_ompl(&c, wander, r);
    detour_peer_destroy(peer);
    array_free(&c.route);
    nav_search_destroy(c.search);
    nav_destroy(c.space);
    level_destroy(c.level);
    return true;
}

static void print_race(const char *map, const double ours[2], const double theirs[2], double solved) {
    printf("%-16s %8.2f %8.2f %10.1f %10.1f %6.0f%% %8.1f %8.1f\n", map, ours[0] / 1e3, ours[1] / 1e3,
           theirs[0] / 1e3, theirs[1] / 1e3, 100 * solved, theirs[0] / ours[0], theirs[1] / ours[1]);
}

static void print_tables(const row *rows, size_t count) {
    const char *heading = "\n%-16s %8s %8s %10s %10s %7s %8s %8s\n";
    printf(heading, "shortest, us", "median", "p95", "Detour", "p95", "solved", "ratio", "p95");
    for (const row *r = rows; r < rows + count; r++)
        print_race(r->map, r->shortest, r->detour, r->detour_solved);
    printf(heading, "wander, us", "median", "p95", "OMPL", "p95", "solved", "ratio", "p95");
    double logs = 0, mostly_solved = 0;
    for (const row *r = rows; r < rows + count; r++) {
        print_race(r->map, r->wander, r->ompl, r->ompl_solved);
        logs += r->ompl_solved > 0.5 ? log(r->ompl[0] / r->wander[0]) : 0;
        mostly_solved += r->ompl_solved > 0.5;
    }
    printf("Geometric mean of the median ratios on the %.0f maps that OMPL mostly solves: %.1f\n",
           mostly_solved, exp(logs / fmax(mostly_solved, 1)));
    printf("\n%-16s %8s %8s %10s %10s %8s\n", "preparing", "ms", "KB", "Recast ms", "KB", "ratio");
    for (const row *r = rows; r < rows + count; r++)
        printf("%-16s %8.2f %8.0f %10.1f %10.0f %8.1f\n", r->map, r->prepare_ns / 1e6, r->bytes / 1024,
               r->bake_ns / 1e6, r->detour_bytes / 1024, r->bake_ns / r->prepare_ns);
}

int main(int argc, char **argv) {
    row rows[COUNT_OF(maps)] = {0};
    size_t count = 0;
    printf("Routes at radius %g, beside the system's builds of Recast, Detour and OMPL\n", RADIUS);
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        rows[count].map = maps[i];
        if (argc == 1 || name_index(maps[i], (const char *const *)argv, (size_t)argc) > 0)
            count += measure(&rows[count]);
    }
    print_tables(rows, count);
    return 0;
}
