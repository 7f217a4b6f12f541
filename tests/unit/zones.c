/* Rooms and doorways, derived from above or given by the level. */
#include <string.h>

#include "level/build.h"
#include "nav/zone_routes.h"
#include "tests/support/nav_levels.h"
#include "tests/support/test.h"

#define ROOM_IN_A_HALL \
    ".................\n" \
    ".................\n" \
    "..######.######..\n" \
    "..#...........#..\n" \
    "..#...........#..\n" \
    "..............#..\n" \
    "..#..............\n" \
    "..#..............\n" \
    "..#...........#..\n" \
    "..#############..\n" \
    ".................\n" \
    ".................\n"

static void check_consistent(const nav_space *space, const zone_map *map) {
    for (uint32_t zone = 0; zone < map->zones.count; zone++) {
        const nav_zone *z = &map->zones.items[zone];
        if (nav_zone_at(space, z->centre) != zone || !nav_walkable(space, NULL, z->centre, z->centre))
            ck_abort_msg("zone %u does not hold its centre", zone);
        for (const nav_portal *p = map->portals.items + z->first_portal;
             p < map->portals.items + z->first_portal + z->portal_count; p++)
            if (p->from != zone || nav_zone_at(space, p->entry) != zone ||
                nav_zone_at(space, p->exit) != p->to ||
                (p->link == NO_LINK && !nav_walkable(space, NULL, p->entry, p->exit)))
                ck_abort_msg("a portal of zone %u is wrong", zone);
    }
}

TEST_EACH(each_room_of_a_dungeon_is_one_zone, 8) {
    int door = 1 + _i % 4;
    vec3 centres[16];
    level *l = level_of_rooms(&(rng){(uint64_t)_i}, 4, door, centres);
    nav_space *space = space_for(l, _i < 4 ? 0.3f : 0.4f * (float)door);
    const zone_map *map = nav_zones(space);
    check_consistent(space, map);
    for (int i = 0; i < 16; i++) {
        uint32_t zone = nav_zone_at(space, centres[i]);
        for (int corner = 0; corner < 4; corner++) {
            vec3 off = v3(corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, 0);
            ck_assert_int_eq(nav_zone_at(space, v3_mad(centres[i], off, (float)door + 1)), zone);
        }
        for (int j = 0; j < i; j++)
            ck_assert_int_ne(nav_zone_at(space, centres[j]), zone);
    }
    nav_destroy(space);
    level_destroy(l);
}

TEST(a_room_with_three_doors_has_three_portals) {
    level *l = level_of_rows(ROOM_IN_A_HALL);
    nav_space *space = space_for(l, 0.3f);
    const zone_map *map = nav_zones(space);
    const nav_zone *room = &map->zones.items[nav_zone_at(space, v3(8, 6, 0))];
    ck_assert_int_eq(room->portal_count, 3);
    float widths = 0;
    for (uint32_t i = 0; i < 3; i++)
        widths += map->portals.items[room->first_portal + i].width;
    ck_assert_float_eq_tol(widths, 4, 0.01);
    nav_destroy(space);
    level_destroy(l);
}

TEST_EACH(portals_join_exactly_the_zones_that_routes_do, 4) {
    rng random = {(uint64_t)_i};
    level *l = _i % 2 ? level_of_caves(&random, 70, 60) : level_of_noise(&random, 60, 50, 3, 0.45f);
    nav_space *space = space_for(l, _i < 2 ? 0.3f : 0.7f);
    const zone_map *map = nav_zones(space);
    check_consistent(space, map);
    ck_assert_int_gt(map->zones.count, 8);
    zone_routes routes = {0};
    for (uint32_t from = 0; from < map->zones.count; from += 3) {
        vec3 start = map->zones.items[from].centre;
        ck_assert(zone_routes_from(&routes, map, from, start, NULL, INFINITY));
        for (uint32_t to = 0; to < map->zones.count; to++)
            if (zone_routes_reach(&routes, to) != nav_connected(space, start, map->zones.items[to].centre))
                ck_abort_msg("zones %u and %u", from, to);
    }
    zone_routes_free(&routes);
    nav_destroy(space);
    level_destroy(l);
}

/* Relaxes every pair of portals until nothing changes. */
static float *travel_to_portals(const zone_map *map, uint32_t zone, vec3 start) {
    const nav_portal *portals = map->portals.items;
    float *travel = malloc(map->portals.count * sizeof *travel);
    ck_assert_ptr_nonnull(travel);
    for (uint32_t i = 0; i < map->portals.count; i++)
        travel[i] =
            portals[i].from == zone ? v3_distance(start, portals[i].entry) + portals[i].toll : INFINITY;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < map->portals.count; i++) {
            const nav_zone *next = &map->zones.items[portals[i].to];
            for (uint32_t k = next->first_portal; k < next->first_portal + next->portal_count; k++) {
                float through = travel[i] + v3_distance(portals[i].exit, portals[k].entry) + portals[k].toll;
                changed |= through < travel[k];
                travel[k] = minf(travel[k], through);
            }
        }
    }
    return travel;
}

TEST_EACH(a_search_that_goes_only_as_far_as_it_is_asked_gives_the_least_travel, 8) {
    rng random = {(uint64_t)_i};
    level *l = level_of_noise(&random, 90, 70, 4, 0.3f);
    fault err;
    vec3 start = v3(45, 35, 0);
    if (_i & 2)
        ck_assert(level_add_portal(
            l, &(level_portal){CROSS_TELEPORT, {40, 30, 0}, {85, 65, 0}, NO_ID, NO_ID, true, 0, NO_ID},
            &err));
    nav_space *space = space_for(l, 0.3f);
    const zone_map *map = nav_zones(space);
    ck_assert(nav_nearest(space, start, &start) && map->has_teleports == !!(_i & 2));
    uint32_t from = nav_zone_at(space, start), reached = 0;
    float *travel = travel_to_portals(map, from, start);
    zone_routes routes = {0};
    ck_assert(zone_routes_start(&routes, map, from, start, &(zone_rules){NULL, NO_ID, .few_goals = _i & 1},
                                INFINITY));
    for (int i = 0; i < 60; i++) {
        uint32_t to = rng_below(&random, map->zones.count);
        vec3 goal = map->zones.items[to].centre;
        float least = to == from ? v3_distance(start, goal) : INFINITY, most = i % 2 ? 30 : INFINITY;
        for (uint32_t k = 0; k < map->portals.count; k++)
            if (map->portals.items[k].to == to)
                least = minf(least, travel[k] + v3_distance(map->portals.items[k].exit, goal));
        float found = zone_routes_distance(&routes, to, goal, most, NULL);
        ck_assert(found >= least - 0.01f && (least >= most || found <= least + 0.01f));
        reached += least < most;
    }
    ck_assert_uint_gt(reached, 20);
    free(travel);
    zone_routes_free(&routes);
    nav_destroy(space);
    level_destroy(l);
}

TEST(the_levels_own_zones_come_first_and_the_rest_is_derived) {
    level *l = level_of_rows(ROOM_IN_A_HALL);
    fault err;
    ck_assert(level_add_zone(l, "west", v3(5.5f, 6, 0), v3(5, 6, 0), &err) &&
              level_add_zone(l, "east", v3(11, 6, 0), v3(6, 6, 0), &err));
    ck_assert(level_add_portal(
        l, &(level_portal){CROSS_TELEPORT, {4.5f, 8.5f, 0}, {8.5f, 11.5f, 0}, NO_ID, NO_ID, true, 0, NO_ID},
        &err));
    nav_space *space = space_for(l, 0.3f);
    const zone_map *map = nav_zones(space);
    check_consistent(space, map);
    ck_assert_str_eq(map->zones.items[nav_zone_at(space, v3(7.5f, 4, 0))].name, "west");
    ck_assert_int_eq(nav_zone_at(space, v3(8.5f, 4, 0)), 1);
    uint32_t hall = nav_zone_at(space, v3(8.5f, 11.5f, 0)), last;
    ck_assert_ptr_null(map->zones.items[hall].name);
    zone_routes routes = {0};
    ck_assert(zone_routes_from(&routes, map, 0, v3(4.5f, 7.5f, 0), NULL, INFINITY));
    ck_assert_float_eq_tol(zone_routes_distance(&routes, hall, v3(9.5f, 11.5f, 0), INFINITY, &last), 2, 0.01);
    ck_assert_int_eq(map->portals.items[last].how, CROSS_TELEPORT);
    zone_routes_free(&routes);
    nav_destroy(space);
    level_destroy(l);
}

TEST(the_long_route_knows_shut_doors) {
    level *l = level_of_rows(".....#.....\n.....#.....\n...........\n.....#.....\n.....#.....\n");
    nav_space *space = space_for(l, 0.3f);
    const zone_map *map = nav_zones(space);
    nav_overlay overlay = {0};
    zone_routes routes = {0};
    for (int shut = 0; shut < 2; shut++) {
        ck_assert(zone_routes_from(&routes, map, 0, v3(1, 1, 0), &(zone_rules){&overlay, NO_ID}, INFINITY));
        ck_assert(zone_routes_reach(&routes, 1) == !shut);
        ck_assert(overlay_set(&overlay, &(nav_obstacle){1, OBSTACLE_BLOCKS, {5.4f, 2, 0}, {5.6f, 3, 0}}));
    }
    overlay_free(&overlay);
    zone_routes_free(&routes);
    nav_destroy(space);
    level_destroy(l);
}
