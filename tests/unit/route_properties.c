/* Seeded properties of the top-down space, judged by brute force on small random levels. */
#include <string.h>

#include "base/trig.h"
#include "level/build.h"
#include "nav/wander.h"
#include "tests/support/nav_levels.h"
#include "tests/support/route_check.h"
#include "tests/support/test.h"

static const struct {
    float radius;
    vec2 cell, origin;
    int block;
    float share;
} cases[] = {
    {0.33f, {1, 1}, {0, 0}, 1, 0.3f},
    {0.05f, {1, 1}, {-7, 3}, 4, 0.4f},
    {16, {32, 32}, {0, 0}, 2, 0.35f},
    {0.6f, {1, 1}, {0, 0}, 2, 0.16f},
    {1.1f, {1, 1}, {5, 5}, 3, 0.12f},
    {2.3f, {1, 1}, {0, 0}, 2, 0.012f},
    {10, {32, 8}, {-100, 40}, 3, 0.25f},
    {5, {12, 30}, {0, 0}, 2, 0.3f},
    {5.2f, {1, 1}, {0, 0}, 1, 0.002f},
    {10, {32, 32}, {1e5f, -1e5f}, 2, 0.3f},
    {0.04f, {0.1f, 0.1f}, {0.3f, 0.7f}, 2, 0.3f},
};

typedef struct {
    rng random;
    level *level;
    nav_space *space;
    nav_search *search;
    nav_overlay overlay;
    route route;
    float radius, cell;
} trial;

static vec3 any_place(trial *t) {
    float x = rng_range(&t->random, t->level->low.x, t->level->high.x);
    return v3(x, rng_range(&t->random, t->level->low.y, t->level->high.y), 0);
}

static trial begin_trial(int number, int crates) {
    size_t kind = (size_t)number % COUNT_OF(cases);
    trial t = {.random = rng_stream((uint64_t)number, (uint64_t)crates), .radius = cases[kind].radius};
    t.cell = minf(cases[kind].cell.x, cases[kind].cell.y);
    t.level =
        level_of_noise(&t.random, 70, t.radius > 2 * t.cell ? 40 : 20, cases[kind].block, cases[kind].share);
    level_place(t.level, cases[kind].origin, cases[kind].cell);
    t.space = space_for(t.level, t.radius);
    t.search = nav_search_create(t.space);
    for (int i = 0; i < crates; i++) {
        nav_obstacle crate = {(uint32_t)i, OBSTACLE_BLOCKS | OBSTACLE_OPAQUE, any_place(&t)};
        crate.high.x = crate.low.x + rng_range(&t.random, 0.2f, 3) * t.cell;
        crate.high.y = crate.low.y + rng_range(&t.random, 0.2f, 3) * t.cell;
        ck_assert(overlay_set(&t.overlay, &crate));
    }
    return t;
}

static void end_trial(trial *t) {
    array_free(&t->route);
    overlay_free(&t->overlay);
    nav_search_destroy(t->search);
    nav_destroy(t->space);
    level_destroy(t->level);
}

static double clearance(const trial *t, vec3 from, vec3 to, double most) {
    return segment_clearance(&t->level->grid, &t->overlay, from, to, most);
}

static vec3 roomy_place(trial *t, double radii) {
    for (;;) {
        vec3 pos = any_place(t);
        if (clearance(t, pos, pos, t->radius * radii) >= t->radius * radii)
            return pos;
    }
}

static void check_route(trial *t, const nav_query *query) {
    double least = route_clearance(&t->level->grid, &t->overlay, &t->route, t->radius);
    if (least < t->radius * (1 - 1e-6))
        ck_abort_msg("a route from %g,%g to %g,%g passes %.7g from a wall", query->from.x, query->from.y,
                     query->to.x, query->to.y, least);
    vec3 from, to;
    if (!nav_nearest(t->space, query->from, &from) || !nav_nearest(t->space, query->to, &to) ||
        v3_distance(from, t->route.items[0].pos) > 0 ||
        v3_distance(to, t->route.items[t->route.count - 1].pos) > 0)
        ck_abort_msg("a route misses one of its ends");
}

TEST_EACH(routes_keep_clear_of_walls_and_exist_where_ends_are_connected, COUNT_OF(cases)) {
    trial t = begin_trial(_i, 0);
    int found = 0;
    for (int i = 0; i < 120; i++) {
        nav_query query = {.from = any_place(&t), .directness = (float)(i % 5) / 4, .seed = (uint64_t)i};
        query.to = any_place(&t);
        bool routed = plan_route(t.search, &query, 1000, &t.route) == ROUTE_FOUND;
        if (routed != nav_connected(t.space, query.from, query.to))
            ck_abort_msg("problem %d: found is %d, and connected is not", i, routed);
        if (routed)
            check_route(&t, &query);
        found += routed;
    }
    ck_assert_int_gt(found, 20);
    end_trial(&t);
}

/* With and without crates. The flood's disc is a tenth larger, which is what a diagonal gap may need. */
TEST_EACH(no_route_is_missed_that_a_flood_finds, 2 * COUNT_OF(cases)) {
    trial t = begin_trial(_i, _i < (int)COUNT_OF(cases)                   ? 0
                              : cases[_i % COUNT_OF(cases)].share < 0.02f ? 4
                                                                          : 30);
    for (int i = 0, floods = 0; i < 60; i++) {
        nav_query query = {
            .from = roomy_place(&t, 1.2), .directness = i % 2 ? 1 : 0.5f, .overlay = &t.overlay};
        query.to = roomy_place(&t, 1.2);
        if (plan_route(t.search, &query, 1000, &t.route) == ROUTE_FOUND)
            check_route(&t, &query);
        else if (floods++ < 3 &&
                 flood_reaches(&t.level->grid, &t.overlay, t.radius * 1.1, t.cell / 3, query.from, query.to))
            ck_abort_msg("no route from %g,%g to %g,%g", query.from.x, query.from.y, query.to.x, query.to.y);
    }
    end_trial(&t);
}

TEST_EACH(a_route_depends_on_neither_the_budget_nor_earlier_searches, 4) {
    trial t = begin_trial(_i, _i % 2 * 10);
    route again = {0};
    for (int i = 0; i < 40; i++) {
        nav_query query = {
            .from = any_place(&t), .directness = i % 2 ? 1 : 0.5f, .seed = 7, .overlay = &t.overlay};
        query.to = any_place(&t);
        nav_search *fresh = nav_search_create(t.space);
        route_progress whole = plan_route(fresh, &query, 1 << 30, &t.route);
        nav_search_destroy(fresh);
        ck_assert_int_eq(plan_route(t.search, &query, 1, &again), whole);
        ck_assert_int_eq(again.count, t.route.count);
        ck_assert(!again.count || memcmp(again.items, t.route.items, again.count * sizeof *again.items) == 0);
    }
    array_free(&again);
    end_trial(&t);
}

static void check_feeler(trial *t, vec3 from, vec3 to) {
    vec2 along = v3_ground(v3_sub(to, from));
    nav_hit hit;
    bool felt = nav_feel(t->space, &t->overlay, from, v2_unit(along), v2_length(along), &hit);
    vec3 end = felt ? v3_lerp(from, to, hit.distance / v2_length(along)) : to;
    vec3 short_of = v3_lerp(from, end, maxf(0, 1 - 0.02f * t->cell / v3_distance(from, end)));
    double gap = clearance(t, from, to, t->cell);
    if (felt ? clearance(t, end, end, t->cell) > 0.01 * t->cell || v2_dot(hit.normal, along) >= 0 : gap == 0)
        ck_abort_msg("a feeler from %g,%g to %g,%g is wrong", from.x, from.y, to.x, to.y);
    if (t->level->low.x < 1e4 && clearance(t, from, short_of, t->cell) == 0)
        ck_abort_msg("a feeler from %g,%g to %g,%g hits late", from.x, from.y, to.x, to.y);
}

TEST_EACH(rays_and_room_agree_with_brute_force, COUNT_OF(cases)) {
    trial t = begin_trial(_i, 5);
    for (int i = 0; i < 500; i++) {
        vec3 from = roomy_place(&t, 0.1);
        vec3 to = v3_lerp(from, any_place(&t), i % 4 ? 0.1f : 1);
        to.y = i % 7 ? to.y : from.y;
        double gap = clearance(&t, from, to, 2 * t.radius);
        if (nav_walkable(t.space, &t.overlay, from, to) ? gap < t.radius * 0.98 : gap >= t.radius)
            ck_abort_msg("walkable is wrong from %g,%g to %g,%g", from.x, from.y, to.x, to.y);
        bool end_in_wall = clearance(&t, to, to, t.cell) == 0;
        if (!end_in_wall && (nav_sight(t.space, &t.overlay, from, to) ? gap == 0 : gap > t.cell * 0.001))
            ck_abort_msg("sight is wrong from %g,%g to %g,%g", from.x, from.y, to.x, to.y);
        double room = fmax(segment_clearance(&t.level->grid, NULL, from, from, 9 * t.cell) - t.radius, 0);
        if (room + t.radius < 8 * t.cell && nav_room(t.space, from) > room + 1e-4 * t.cell)
            ck_abort_msg("room is overstated at %g,%g", from.x, from.y);
        check_feeler(&t, from, to);
    }
    end_trial(&t);
}

TEST_EACH(random_places_fit_and_are_connected_and_in_range, COUNT_OF(cases)) {
    trial t = begin_trial(_i, 0);
    for (int i = 0; i < 200; i++) {
        vec3 near, place;
        float range = (float)(i % 4) * 3 * t.cell;
        if (!nav_nearest(t.space, any_place(&t), &near) ||
            !nav_random_place(t.space, &t.random, near, range, &place) ||
            clearance(&t, place, place, t.radius) < t.radius * (1 - 1e-6) ||
            !nav_connected(t.space, near, place) || (range > 0 && v3_distance(near, place) > range))
            ck_abort_msg("draw %d is wrong", i);
    }
    end_trial(&t);
}

/* Two slabs with a slot between them, at any angle, from one side of the level to the other. */
TEST(a_gap_of_a_diameter_and_a_quarter_between_shapes_is_passed) {
    rng random = {1};
    for (int i = 0; i < 60; i++) {
        fault err;
        level *l = level_create(&err);
        vec2 along = trig_direction(rng_range(&random, -0.8f, 0.8f)), across = v2_perp(along);
        vec2 centre = v2_add(v2(10, 10), random_in_disc(&random));
        for (int side = -1; side <= 1; side += 2) {
            vec2 face = v2_mad(centre, across, 1.25f * (float)side),
                 back = v2_mad(face, across, 30 * (float)side);
            const vec2 slab[] = {v2_mad(face, along, -2), v2_mad(face, along, 2), v2_mad(back, along, 2),
                                 v2_mad(back, along, -2)};
            ck_assert(level_add_shape(l, SHAPE_POLYGON, TILE_SOLID, slab, 4, 0, &err));
        }
        l->high = v3(20, 20, 0);
        nav_space *space = space_for(l, 1);
        ck_assert_msg(
            nav_connected(space, v3_from(v2_mad(centre, along, -6), 0), v3_from(v2_mad(centre, along, 6), 0)),
            "slot %d", i);
        nav_destroy(space);
        level_destroy(l);
    }
}
