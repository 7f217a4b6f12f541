/* What routes do about doors, hazards, portals and odd ends, on levels small enough to read. */
#include <string.h>

#include "base/sys.h"
#include "level/build.h"
#include "level/scenario.h"
#include "tests/support/nav_levels.h"
#include "tests/support/paths.h"
#include "tests/support/route_check.h"
#include "tests/support/test.h"

#define RADIUS 0.3f
#define TWO_DOORS \
    ".....#.....\n" \
    "...........\n" \
    ".....#.....\n" \
    ".....#.....\n" \
    ".....#.....\n" \
    "...........\n" \
    ".....#.....\n"
#define SEALED \
    "...#...#...\n" \
    "...#...#...\n" \
    "...#...#...\n"

/* Check runs each test in a process of its own. */
static level *stage;
static nav_space *space;
static nav_search *search;
static nav_overlay overlay;
static route found;

static void prepare(level *l, float radius) {
    stage = l;
    space = space_for(l, radius);
    search = nav_search_create(space);
}

static vec3 cell(int column, int row) {
    return v3((float)column + 0.5f, (float)row + 0.5f, 0);
}

static bool plan_with(float directness, uint64_t seed, vec3 from, vec3 to) {
    return plan_route(search, &(nav_query){from, to, directness, seed, &overlay}, 50, &found) == ROUTE_FOUND;
}

static bool plan(vec3 from, vec3 to) {
    return plan_with(1, 0, from, to);
}

static void cover(uint32_t id, uint32_t flags, int column, int row) {
    vec3 low = v3((float)column, (float)row, 0);
    ck_assert(overlay_set(&overlay, &(nav_obstacle){id, flags, low, v3_add(low, v3(1, 1, 0))}));
}

static float lowest_point(void) {
    float y = 0;
    for (uint32_t i = 0; i < found.count; i++)
        y = maxf(y, found.items[i].pos.y);
    return y;
}

static level *with_portal(level *l, crossing how, vec3 entry, vec3 exit, bool one_way, float cost) {
    fault err;
    ck_assert(
        level_add_portal(l, &(level_portal){how, entry, exit, NO_ID, NO_ID, one_way, cost, NO_ID}, &err));
    return l;
}

static const route_step *link_step(void) {
    for (uint32_t i = 0; i < found.count; i++)
        if (found.items[i].link != NO_LINK)
            return &found.items[i];
    return NULL;
}

TEST(a_closed_door_sends_the_route_round_and_two_leave_none) {
    prepare(level_of_rows(TWO_DOORS), RADIUS);
    ck_assert(plan(cell(1, 1), cell(9, 1)) && found.count == 2);
    cover(1, OBSTACLE_BLOCKS | OBSTACLE_OPAQUE, 5, 1);
    ck_assert(plan(cell(1, 1), cell(9, 1)) && lowest_point() > 5);
    ck_assert(!nav_sight(space, &overlay, cell(1, 1), cell(9, 1)));
    ck_assert(nav_sight(space, &overlay, cell(1, 1), cell(5, 1)));
    cover(2, OBSTACLE_BLOCKS, 5, 5);
    ck_assert(!plan(cell(1, 1), cell(9, 1)));
    overlay_remove(&overlay, 1);
    ck_assert(plan(cell(1, 1), cell(9, 1)) && found.count == 2);
}

TEST(a_goal_inside_a_door_means_the_near_side_of_it) {
    prepare(level_of_rows(TWO_DOORS), RADIUS);
    cover(1, OBSTACLE_BLOCKS, 5, 1);
    ck_assert(plan(cell(1, 3), cell(5, 1)));
    ck_assert_float_eq_tol(found.items[found.count - 1].pos.x, 5 - RADIUS, 0.05);
    ck_assert_double_ge(route_clearance(&stage->grid, &overlay, &found, 1), RADIUS);
}

TEST(a_body_that_touches_a_door_walks_away_but_not_through) {
    prepare(level_of_rows(TWO_DOORS), RADIUS);
    cover(1, OBSTACLE_BLOCKS, 5, 1);
    ck_assert(plan(v3(4.8f, 1.5f, 0), cell(9, 1)) && lowest_point() > 5);
}

TEST(a_box_to_avoid_is_crossed_only_when_there_is_no_way_round) {
    prepare(level_of_rows(TWO_DOORS), RADIUS);
    cover(1, OBSTACLE_AVOID, 5, 1);
    for (uint64_t seed = 0; seed < 10; seed++)
        ck_assert(plan_with(seed ? 0.5f : 1, seed, cell(1, 1), cell(9, 1)) && lowest_point() > 5);
    ck_assert(!nav_walkable(space, &overlay, cell(1, 1), cell(9, 1)));
    ck_assert(nav_walkable(space, &overlay, cell(5, 1), cell(9, 1)));
    cover(2, OBSTACLE_BLOCKS, 5, 5);
    ck_assert(plan(cell(1, 1), cell(9, 1)) && lowest_point() < 2);
}

TEST(hazards_stop_routes_and_feelers_but_not_sight) {
    prepare(level_of_rows("..^..\n..^..\n.....\n"), RADIUS);
    ck_assert(plan(cell(0, 0), cell(4, 0)));
    ck_assert_double_ge(route_clearance(&stage->grid, NULL, &found, 1), RADIUS);
    ck_assert(nav_sight(space, NULL, cell(0, 0), cell(4, 0)));
    nav_hit hit;
    ck_assert(nav_feel(space, NULL, cell(0, 0), v2(1, 0), 3, &hit) && hit.distance == 1.5f &&
              hit.normal.x == -1);
}

TEST(nothing_is_seen_or_walked_between_two_corners) {
    prepare(level_of_rows(".#\n#.\n"), 0.01f);
    ck_assert(!nav_sight(space, NULL, cell(0, 0), cell(1, 1)));
    ck_assert(!nav_connected(space, cell(0, 0), cell(1, 1)));
}

TEST(a_goal_in_a_wall_or_outside_means_the_nearest_place) {
    prepare(level_of_rows(SEALED), RADIUS);
    ck_assert(plan(cell(0, 0), v3(3.2f, 1.4f, 0)));
    ck_assert_float_lt(v3_distance(found.items[found.count - 1].pos, v3(3 - RADIUS, 1.4f, 0)), 0.02f);
    ck_assert(plan(cell(2, 2), v3(-1e9f, -1e9f, 0)));
    ck_assert_float_lt(v3_length(found.items[found.count - 1].pos), 0.5f);
}

TEST(a_body_too_large_for_the_level_has_no_place_and_no_route) {
    prepare(level_of_rows(SEALED), 1.6f);
    vec3 place;
    ck_assert(!nav_nearest(space, cell(1, 1), &place) && !plan(cell(1, 1), cell(2, 1)));
    ck_assert(!nav_random_place(space, &(rng){1}, cell(1, 1), 0, &place));
}

TEST(a_round_body_passes_a_diagonal_gap_that_a_square_would_not) {
    const char *rows = "...#....\n...#....\n...#....\n........\n.....#..\n.....#..\n.....#..\n";
    level *l = level_of_rows(rows);
    prepare(l, 0.7f); /* the corners are 1.41 apart */
    ck_assert(plan(cell(1, 5), cell(6, 1)));
    ck_assert_double_ge(route_clearance(&l->grid, NULL, &found, 1), 0.7f);
    nav_space *larger = space_for(l, 0.72f);
    ck_assert(!nav_connected(larger, cell(1, 5), cell(6, 1)));
    nav_destroy(larger);
}

TEST(one_way_teleports_chain_and_do_not_lead_back) {
    level *l = with_portal(level_of_rows(SEALED), CROSS_TELEPORT, cell(2, 0), cell(4, 2), true, 0);
    prepare(with_portal(l, CROSS_ACTION, cell(6, 1), cell(8, 1), true, 0), RADIUS);
    for (uint64_t seed = 0; seed < 5; seed++) {
        ck_assert(plan_with(seed ? 0.5f : 1, seed, cell(0, 2), cell(10, 0)));
        ck_assert(link_step()->how == CROSS_TELEPORT && link_step()->link == 0);
        ck_assert(v3_distance(link_step()[-1].pos, cell(2, 0)) == 0 &&
                  v3_distance(link_step()->pos, cell(4, 2)) == 0);
        ck_assert_double_ge(route_clearance(&l->grid, NULL, &found, 1), RADIUS);
    }
    ck_assert(nav_connected(space, cell(0, 2), cell(10, 0)) &&
              !nav_connected(space, cell(10, 0), cell(0, 2)));
    ck_assert(!plan(cell(10, 0), cell(0, 2)));
    ck_assert(overlay_close_link(&overlay, 1) && !plan(cell(0, 2), cell(10, 0)));
}

TEST_EACH(a_teleport_is_taken_while_its_cost_makes_it_worthwhile, 2) {
    prepare(
        with_portal(level_of_rows(TWO_DOORS), CROSS_TELEPORT, cell(1, 1), cell(9, 1), false, _i ? 1e7f : 2),
        RADIUS);
    ck_assert(plan(cell(10, 1), cell(0, 1)));
    ck_assert_int_eq(link_step() == NULL, _i);
}

TEST(a_one_way_door_on_open_floor_is_not_walked_through_backward) {
    prepare(with_portal(level_of_rows(TWO_DOORS), CROSS_DOOR, cell(4, 1), cell(6, 1), true, 0), RADIUS);
    ck_assert(plan(cell(1, 1), cell(9, 1)) && link_step() && link_step()->how == CROSS_DOOR);
    ck_assert(plan(cell(9, 1), cell(1, 1)) && !link_step() && lowest_point() > 5);
    nav_hit hit;
    ck_assert(!nav_feel(space, NULL, cell(4, 1), v2(1, 0), 2, &hit));
}

/* A hall, along either axis, with a wall across it near each end. Their gaps are on opposite sides. */
TEST_EACH(corners_are_found_across_thousands_of_open_cells, 4) {
    enum { LENGTH = 9000, WIDTH = 9, NEAR = 4, FAR = LENGTH - 5 };
    bool upright = _i & 1, mirrored = _i & 2;
    buffer rows = {0};
    for (int y = 0; y < (upright ? LENGTH : WIDTH); y++) {
        for (int x = 0; x < (upright ? WIDTH : LENGTH); x++) {
            int along = upright ? y : x, across = upright ? x : y;
            across = mirrored ? WIDTH - 1 - across : across;
            buffer_append(&rows, (along == NEAR && across != 1) || (along == FAR && across != 7) ? "#" : ".",
                          1);
        }
        buffer_printf(&rows, "\n");
    }
    prepare(level_of_rows((char *)rows.data), RADIUS);
    buffer_free(&rows);
    vec3 from = upright ? cell(4, 0) : cell(0, 4), to = upright ? cell(4, LENGTH - 1) : cell(LENGTH - 1, 4);
    ck_assert(plan(from, to) && found.count <= 6);
    ck_assert(plan(to, from) && found.count <= 6);
}

TEST(open_space_routes_round_obstacles) {
    fault err;
    prepare(level_create(&err), 1);
    ck_assert(overlay_set(&overlay, &(nav_obstacle){1, OBSTACLE_BLOCKS, {-2, -30, 0}, {2, 10, 0}}));
    ck_assert(overlay_set(&overlay, &(nav_obstacle){2, OBSTACLE_BLOCKS, {-8, 9, 0}, {8, 12, 0}}));
    for (uint64_t seed = 0; seed < 5; seed++) {
        ck_assert(plan_with(seed ? 0.5f : 1, seed, v3(-20, 0, 0), v3(20, 0, 0)));
        ck_assert_double_ge(route_clearance(&stage->grid, &overlay, &found, 2), 1 - 1e-6);
    }
    ck_assert(plan(v3(-20, 0, 0), v3(20, 0, 0)) && route_length(&found) < 53);
}

TEST(the_overlay_finds_what_it_holds_after_any_changes) {
    rng random = {5};
    for (int i = 0; i < 2000; i++) {
        nav_obstacle o = {rng_below(&random, 40), OBSTACLE_BLOCKS};
        o.low.x = (float)rng_below(&random, 30);
        o.high = v3(o.low.x + (float)rng_below(&random, 9), 1, 0);
        if (i % 3)
            overlay_set(&overlay, &o);
        else
            overlay_remove(&overlay, o.id);
        vec3 at = v3(rng_range(&random, 0, 40), 0.5f, 0);
        if (overlay_clear(&overlay, OBSTACLE_BLOCKS, v3_ground(at), v3_ground(at), 0) !=
            (segment_clearance(&(level_grid){0}, &overlay, at, at, 1) > 0))
            ck_abort_msg("change %d left the index wrong", i);
    }
}

static void count_branch(void *count, vec3 from, vec3 to) {
    ++*(int *)count;
    ck_assert(nav_walkable(space, NULL, from, to));
}

TEST(wander_passes_both_sides_of_a_pillar_along_its_tree) {
    level *l = level_of_noise(&(rng){1}, 40, 30, 1, 0);
    for (int i = 0; i < 36; i++)
        l->grid.tiles[(12 + i / 6) * 40 + 17 + i % 6] = TILE_SOLID;
    prepare(l, RADIUS);
    int below = 0, branches = 0, steps = 0;
    for (uint64_t seed = 0; seed < 60; seed++) {
        ck_assert(plan_with(NAV_DEFAULT_DIRECTNESS, seed, cell(2, 14), cell(37, 14)));
        uint32_t i = 1;
        while (found.items[i].pos.x < 20)
            i++;
        vec3 a = found.items[i - 1].pos, b = found.items[i].pos;
        below += lerpf(a.y, b.y, (20 - a.x) / (b.x - a.x)) > 15;
        steps += (int)found.count - 1;
        nav_search_tree(search, count_branch, &branches);
    }
    ck_assert(below >= 10 && below <= 50);
    ck_assert_int_gt(branches, steps);
}

TEST(routes_shorten_as_directness_rises) {
    prepare(level_of_caves(&(rng){2}, 80, 80), RADIUS);
    float lengths[5] = {0};
    rng random = {3};
    for (uint64_t i = 0; i < 100; i++) {
        vec3 from, to;
        ck_assert(nav_random_place(space, &random, cell(40, 40), 0, &from) &&
                  nav_random_place(space, &random, from, 0, &to));
        for (int d = 0; d < 5; d++)
            lengths[d] += plan_with((float)d / 4, i, from, to) ? route_length(&found) : NAN;
    }
    for (int d = 1; d < 5; d++)
        ck_assert_float_lt(lengths[d], lengths[d - 1]);
    ck_assert(lengths[2] > 1.04f * lengths[4] && lengths[2] < 1.16f * lengths[4]);
}

static bool read_scenario(const char *text, scenario *out, fault *err) {
    ck_assert(file_write(path_scratch("a.scen"), text, strlen(text), err));
    return scenario_load(path_scratch("a.scen"), out, err);
}

TEST(a_scenario_reads_the_same_however_it_was_saved) {
    scenario problems = {0};
    fault err;
    ck_assert(read_scenario("\xef\xbb\xbfVersion 1.0\r\n\r\n3\tmy maps/a b.map\t9\t8\t1\t2\t3\t4\t5.5 \r\n3 "
                            "a.map 9 8 1 2 3 4 5.5",
                            &problems, &err));
    ck_assert_int_eq(problems.count, 2);
    for (const scenario_problem *p = problems.items; p < problems.items + 2; p++)
        ck_assert(p->map_width == 9 && p->map_height == 8 && p->from_x == 1 && p->from_y == 2 &&
                  p->to_x == 3 && p->to_y == 4 && p->length == 5.5);
    ck_assert(!read_scenario("version 1\n0 a.map 9 8 1 2 3 8 5\n", &problems, &err));
    assert_contains(err.message, "a.scen:2: goal y is 8, outside a map of height 8");
    ck_assert(!read_scenario("0 a.map 9 8 1 2 3 4\n", &problems, &err));
    assert_contains(err.message, "a.scen:1: width is \"a.map\"");
    array_free(&problems);
}
