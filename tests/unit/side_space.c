#include <string.h>

#include "level/build.h"
#include "nav/side_space.h"
#include "tests/support/side_levels.h"
#include "tests/support/test.h"

#define CELL 16.f

/* It jumps 2.5 cells up and about 4.4 across. */
static const nav_body hopper = {5, 14, .side = {.gravity = 800, .run_speed = 112, .jump_height = 40}};

static nav_space *prepare(const level *l, nav_body shape) {
    fault err;
    nav_space *space = nav_prepare(l, &shape, &err);
    ck_assert_msg(space, "%s", err.message);
    return space;
}

static vec3 at(const char *const *rows, char letter) {
    vec2 feet = side_level_mark(rows, CELL, letter);
    return v3(feet.x, feet.y - hopper.height / 2, 0);
}

static route_progress plan(const nav_space *space, nav_query query, int budget, route *out) {
    nav_search *search = nav_search_create(space);
    nav_search_begin(search, &query);
    route_progress progress;
    for (int steps = budget; (progress = nav_search_advance(search, &steps, out)) == ROUTE_SEARCHING;)
        steps = budget;
    nav_search_destroy(search);
    return progress;
}

static int count_steps(const route *r, crossing how) {
    int count = 0;
    for (uint32_t i = 1; i < r->count; i++)
        count += r->items[i].how == how;
    return count;
}

static bool connects(const char *const *rows, nav_body shape) {
    level *l = side_level_from_rows(rows, CELL);
    nav_space *space = prepare(l, shape);
    route r = {0};
    bool connected = nav_connected(space, at(rows, 'a'), at(rows, 'b'));
    ck_assert_int_eq(plan(space, (nav_query){at(rows, 'a'), at(rows, 'b'), 1}, 1000, &r) == ROUTE_FOUND,
                     connected);
    array_free(&r);
    nav_destroy(space);
    level_destroy(l);
    return connected;
}

#define ROWS(...) ((const char *const[]){__VA_ARGS__, NULL})

TEST(a_ledge_is_in_reach_only_below_the_jump_height) {
    const char *const *high = ROWS(".....", ".....", ".....", "....b", "...##", "...##", "a..##");
    ck_assert(connects(ROWS(".....", ".....", "....b", "...##", "a..##"), hopper));
    ck_assert(!connects(high, hopper));
    nav_body twice = hopper;
    twice.side.air_jumps = 1;
    ck_assert(connects(high, twice));
}

TEST(a_gap_needs_speed_a_run_up_and_head_room) {
    const char *const *open =
        ROWS("..............", "..............", "..............", "a...........b.", "######^^^^####");
    const char *const *cramped =
        ROWS("##............", "##............", "##............", "##a.........b.", "###^^^^#######");
    ck_assert(connects(open, hopper));
    ck_assert(!connects(
        ROWS("..............", "..............", "..............", "a...........b.", "####^^^^^^####"),
        hopper));
    ck_assert(!connects(ROWS("##############", "a...........b.", "######^^^^####"), hopper));
    nav_body sluggish = hopper;
    sluggish.side.accel = 100;
    sluggish.side.air_accel = 10;
    ck_assert(connects(open, sluggish));
    ck_assert(connects(cramped, hopper));
    ck_assert(!connects(cramped, sluggish));
}

TEST(a_one_way_platform_is_passed_only_from_below) {
    ck_assert(connects(ROWS("...", ".b.", "---", ".a."), hopper));
    ck_assert(!connects(ROWS("...", ".a.", "---", ".b."), hopper));
    ck_assert(connects(ROWS("...", ".a.", "+--", "Hb."), hopper));
}

TEST(a_body_fits_only_gaps_as_large_as_itself) {
    const char *const *tunnel = ROWS("..###..", "..###..", "a.....b");
    nav_body exact = hopper, tall = hopper;
    exact.height = CELL;
    tall.height = 1.2f * CELL;
    ck_assert(connects(tunnel, exact));
    ck_assert(!connects(tunnel, tall));
}

TEST(slopes_are_walked_whether_tiles_or_shapes) {
    const char *const *rows = ROWS("........", "......b.", "..../###", ".../####", "a./#####");
    nav_body walker = hopper;
    walker.side.jump_height = 0;
    ck_assert(connects(rows, walker));
    for (int steep = 0; steep < 2; steep++) {
        fault err;
        level *l =
            side_level_from_rows(ROWS("........", "........", "........", "........", "........"), CELL);
        const vec2 hill[] = {{steep ? 70 : 20, 80}, {88, 32}, {128, 32}, {128, 80}};
        ck_assert(level_add_shape(l, SHAPE_POLYGON, TILE_SOLID, hill, COUNT_OF(hill), 0, &err));
        nav_space *space = prepare(l, walker);
        ck_assert_int_eq(nav_walkable(space, NULL, at(rows, 'a'), at(rows, 'b')), !steep);
        nav_destroy(space);
        level_destroy(l);
    }
}

TEST(an_impossible_jump_is_named_unless_the_physics_are_a_guess) {
    const char *const *rows = ROWS("..............", "..............", "a...........b.", "##^^^^^^^^^###");
    level *l = side_level_from_rows(rows, CELL);
    fault err;
    ck_assert(level_add_portal(
        l, &(level_portal){CROSS_JUMP, at(rows, 'a'), at(rows, 'b'), NO_ID, NO_ID, .entity = NO_ID}, &err));
    ck_assert_ptr_null(nav_prepare(l, &hopper, &err));
    assert_contains(err.message, "level.portals[0] is an impossible jump: it goes 192 across");
    nav_body guessed = hopper;
    guessed.side.estimated = 1;
    nav_space *space = prepare(l, guessed);
    ck_assert(!nav_connected(space, at(rows, 'a'), at(rows, 'b')));
    nav_destroy(space);
    level_destroy(l);
}

TEST(a_level_with_too_many_platforms_is_refused) {
    level *l = side_level_generate(3, 1100, 1100, CELL);
    for (int i = 0; i < 1100 * 1100; i++)
        l->grid.tiles[i] = i % 2 && i / 1100 % 2 ? TILE_SOLID : 0;
    fault err;
    ck_assert_ptr_null(nav_prepare(l, &hopper, &err));
    ck_assert_str_eq(err.code, "over_limit");
    assert_contains(err.message, "platforms");
    level_destroy(l);
}

static const char *const two_ladders[] = {
    "....b...........", "#+############+#", ".H............H.", ".H............H.", ".H..a.........H.", NULL,
};

TEST(routes_go_round_closed_links_and_doors_and_over_crates) {
    level *l = side_level_from_rows(two_ladders, CELL);
    nav_space *space = prepare(l, hopper);
    nav_overlay overlay = {0};
    nav_query query = {at(two_ladders, 'a'), at(two_ladders, 'b'), 1, 0, &overlay};
    route r = {0};
    ck_assert_int_eq(plan(space, query, 1000, &r), ROUTE_FOUND);
    ck_assert_float_lt(route_length(&r), 11 * CELL);
    ck_assert_int_gt(count_steps(&r, CROSS_LADDER), 0);

    ck_assert(
        overlay_set(&overlay, &(nav_obstacle){1, OBSTACLE_BLOCKS | OBSTACLE_OPAQUE, {44, 32}, {52, 80}}));
    ck_assert(
        overlay_set(&overlay, &(nav_obstacle){2, OBSTACLE_BLOCKS | OBSTACLE_OPAQUE, {128, 68}, {140, 80}}));
    ck_assert_int_eq(plan(space, query, 1000, &r), ROUTE_FOUND);
    ck_assert_float_gt(route_length(&r), 20 * CELL);
    ck_assert(!nav_walkable(space, &overlay, query.from, v3(200, query.from.y, 0)));

    int closed = 0;
    for (; plan(space, query, 1000, &r) == ROUTE_FOUND && closed < 20; closed++) {
        ck_assert(!overlay_link_closed(&overlay, r.items[2].link));
        ck_assert(overlay_close_link(&overlay, r.items[2].link));
    }
    ck_assert(closed > 0 && closed < 20);
    overlay_free(&overlay);
    array_free(&r);
    nav_destroy(space);
    level_destroy(l);
}

TEST(platforms_are_zones_and_ladders_are_portals) {
    level *l = side_level_from_rows(two_ladders, CELL);
    nav_space *space = prepare(l, hopper);
    const zone_map *map = nav_zones(space);
    ck_assert_uint_eq(map->zones.count, 2);
    const nav_zone *ground = &map->zones.items[nav_zone_at(space, at(two_ladders, 'a'))];
    ck_assert_uint_eq(ground->portal_count, 2);
    for (uint32_t i = ground->first_portal; i < ground->first_portal + 2; i++) {
        ck_assert_int_eq(map->portals.items[i].how, CROSS_LADDER);
        ck_assert_uint_eq(map->portals.items[i].to, nav_zone_at(space, at(two_ladders, 'b')));
    }
    nav_destroy(space);

    fault err;
    ck_assert(level_add_zone(l, "vault", v3(64, 64, 0), v3(48, 32, 0), &err));
    space = prepare(l, hopper);
    map = nav_zones(space);
    ck_assert_uint_eq(nav_zone_at(space, at(two_ladders, 'a')), 0);
    ck_assert_str_eq(map->zones.items[0].name, "vault");
    ck_assert_uint_ge(map->zones.items[0].portal_count, 2);
    nav_destroy(space);
    level_destroy(l);
}

TEST_EACH(searches_agree_with_connected_at_any_budget_and_wander_varies, SIDE_STYLES) {
    level *l = side_level_generate((uint64_t)_i, 60, 30, CELL);
    nav_body shape = hopper;
    shape.side.jump_height = 3.5f * CELL;
    nav_space *space = prepare(l, shape);
    rng random = rng_stream(1, (uint64_t)_i);
    route whole = {0}, sliced = {0};
    int found = 0, varied = 0, wrong = 0;
    for (int i = 0; i < 200; i++) {
        nav_query query = {.directness = 1, .seed = rng_next(&random)};
        float *ends[] = {&query.from.x, &query.from.y, &query.to.x, &query.to.y};
        for (int k = 0; k < 4; k++)
            *ends[k] = rng_range(&random, -CELL, k % 2 ? 31 * CELL : 61 * CELL);
        bool routed = plan(space, query, 100000, &whole) == ROUTE_FOUND;
        wrong += routed != nav_connected(space, query.from, query.to);
        if (!routed)
            continue;
        found++;
        wrong += plan(space, query, 1, &sliced) != ROUTE_FOUND || sliced.count != whole.count ||
                 memcmp(sliced.items, whole.items, whole.count * sizeof *whole.items) != 0;
        query.directness = 0.2f;
        wrong += plan(space, query, 7, &sliced) != ROUTE_FOUND;
        varied += route_length(&sliced) != route_length(&whole);
        vec3 place;
        wrong += !nav_random_place(space, &random, whole.items[0].pos, 0, &place) ||
                 !nav_connected(space, whole.items[0].pos, place);
    }
    ck_assert_int_eq(wrong, 0);
    ck_assert_int_gt(found, 20);
    ck_assert_int_gt(varied, found / 20);
    array_free(&whole);
    array_free(&sliced);
    nav_destroy(space);
    level_destroy(l);
}

/* Any tiles, any body and any physics: nothing crashes, and links start and end on their tracks. */
TEST_EACH(odd_levels_and_bodies_prepare, 40) {
    static const uint8_t tiles[] = {0,
                                    0,
                                    0,
                                    0,
                                    0,
                                    0,
                                    TILE_SOLID,
                                    TILE_SOLID,
                                    TILE_LADDER,
                                    TILE_ONE_WAY,
                                    TILE_HAZARD,
                                    TILE_SLOPE_UP,
                                    TILE_SLOPE_DOWN,
                                    TILE_LADDER | TILE_ONE_WAY};
    static const float sizes[] = {1e-4f, 0.3f, 4, 7, 8, 16, 40, 1000, 1e9f};
    rng random = rng_stream(2, (uint64_t)_i);
    level *l = side_level_generate(3, 1 + (int)rng_below(&random, 12), 8, CELL);
    for (int i = 0; i < l->grid.width * l->grid.height; i++)
        l->grid.tiles[i] = tiles[rng_below(&random, COUNT_OF(tiles))];
    nav_body shape = hopper;
    float *numbers[] = {
        &shape.radius,           &shape.height,     &shape.side.gravity,        &shape.side.run_speed,
        &shape.side.jump_height, &shape.side.accel, &shape.side.max_fall_speed, &shape.side.min_jump_height};
    for (int i = 0; i < 2; i++) {
        float *number = numbers[rng_below(&random, COUNT_OF(numbers))];
        *number = sizes[rng_below(&random, COUNT_OF(sizes))];
    }
    shape.side.air_jumps = (float)rng_below(&random, 4);
    nav_space *space = prepare(l, shape);
    const side_space *side = side_space_of(space);
    int astray = 0;
    for (uint32_t i = 0; i < 2 * side->links.count; i++) {
        side_place end = side->stops[i].place;
        astray += !range_holds(side->terrain.tracks.items[end.track].along, side_along(&side->terrain, end));
    }
    ck_assert_int_eq(astray, 0);
    ck_assert_ptr_nonnull(nav_zones(space));
    vec3 place;
    ck_assert_int_eq(nav_nearest(space, v3(-1e9f, 40, 0), &place), side->terrain.tracks.count > 0);
    nav_destroy(space);
    level_destroy(l);
}

TEST(a_round_hazard_is_jumped_from_close_beside_it) {
    const char *const *rows =
        ROWS(".......", ".......", ".......", ".......", ".......", ".......", ".......");
    nav_body springy = hopper;
    springy.side.jump_height = 5 * CELL;
    fault err;
    level *l = side_level_from_rows(rows, CELL);
    ck_assert(level_add_shape(l, SHAPE_CIRCLE, TILE_HAZARD, &(vec2){3.5f * CELL, 6.4f * CELL}, 1, 1.7f * CELL,
                              &err));
    nav_space *space = prepare(l, springy);
    ck_assert(nav_connected(space, v3(0.5f * CELL, 6.5f * CELL, 0), v3(6.5f * CELL, 6.5f * CELL, 0)));
    nav_destroy(space);
    level_destroy(l);
}
