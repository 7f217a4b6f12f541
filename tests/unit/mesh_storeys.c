/* What is particular to 3D: storeys, links, doors, sight and zones, on a baked hall with two floors. */
#include <stdio.h>
#include <string.h>

#include "nav/zone_routes.h"
#include "tests/support/level_text.h"
#include "tests/support/mesh_levels.h"
#include "tests/support/nav_levels.h"
#include "tests/support/test.h"

#define BELOW(x, y) v3(x, y, STANDING)
#define ABOVE(x, y) v3(x, y, UPSTAIRS + STANDING)
#define DOOR_BELOW(flags) (&(nav_obstacle){7, flags, {17.85f, 5, 0}, {18.15f, 7, 2.6f}})

static level *hall;
static nav_space *space;
static nav_search *search;
static route found;
static nav_overlay overlay;

static void open_level(level *l) {
    hall = l;
    space = mesh_space_for(hall);
    search = nav_search_create(space);
}

static void close_level(void) {
    overlay_free(&overlay);
    array_free(&found);
    nav_search_destroy(search);
    nav_destroy(space);
    level_destroy(hall);
}

static bool plan(vec3 from, vec3 to) {
    return plan_route(search, &(nav_query){from, to, 1, 0, &overlay}, 50, &found) == ROUTE_FOUND;
}

static vec3 end_of_route(void) {
    return found.items[found.count - 1].pos;
}

static bool route_uses(crossing how) {
    for (uint32_t i = 0; i < found.count; i++)
        if (found.items[i].how == how && found.items[i].link != NO_LINK)
            return true;
    return false;
}

TEST(the_way_upstairs_is_the_ramp_and_the_route_lies_on_it) {
    open_level(mesh_two_storeys(NULL));
    ck_assert(!nav_walkable(space, NULL, BELOW(14, 9), ABOVE(15, 9)));
    ck_assert(nav_walkable(space, NULL, BELOW(1, 1.5f), ABOVE(15, 1.5f)));
    ck_assert(plan(BELOW(14, 9), ABOVE(14, 9)));
    ck_assert_float_gt(route_length(&found), 20);
    ck_assert(plan(BELOW(1, 1.5f), ABOVE(17, 1.5f)));
    for (uint32_t i = 1; i < found.count; i++) {
        vec3 middle = v3_lerp(found.items[i - 1].pos, found.items[i].pos, 0.5f);
        ck_assert_float_eq_tol(middle.z, STANDING + clampf((middle.x - 4) / 8, 0, 1) * UPSTAIRS, 0.3f);
    }
    /* A goal may be given on the ground, in the air or in a wall. */
    const vec3 given[][2] = {{{14, 9, 0}, BELOW(14, 9)},        {{14, 9, 2}, BELOW(14, 9)},
                             {{14, 9, UPSTAIRS}, ABOVE(14, 9)}, {{14, 9, 5.5f}, ABOVE(14, 9)},
                             {{9, 11.9f, 1}, BELOW(9, 11.55f)}, {{9, 9, -40}, BELOW(9, 9)}};
    for (size_t i = 0; i < COUNT_OF(given); i++) {
        vec3 nearest;
        ck_assert(nav_nearest(space, given[i][0], &nearest) && plan(BELOW(2, 9), given[i][0]));
        ck_assert_msg(v3_distance(nearest, given[i][1]) < 0.15f &&
                          v3_distance(end_of_route(), nearest) < 0.15f,
                      "goal %zu", i);
    }
    close_level();
}

TEST(a_door_bars_only_its_own_storey_and_no_part_of_a_route_is_given) {
    open_level(mesh_two_storeys(NULL));
    ck_assert(overlay_set(&overlay, DOOR_BELOW(OBSTACLE_BLOCKS | OBSTACLE_OPAQUE)));
    nav_hit hit;
    ck_assert(!plan(BELOW(14, 6), BELOW(22, 6)));
    ck_assert(!nav_walkable(space, &overlay, BELOW(14, 6), BELOW(22, 6)) &&
              !nav_sight(space, &overlay, BELOW(14, 6), BELOW(22, 6)));
    ck_assert(nav_feel(space, &overlay, BELOW(16, 6), v2(1, 0), 3, &hit));
    ck_assert_float_eq_tol(hit.distance, 1.85f, 1e-3f);
    ck_assert(plan(BELOW(14, 6), ABOVE(22, 6)));
    ck_assert(nav_walkable(space, &overlay, ABOVE(14, 6), ABOVE(22, 6)) &&
              nav_sight(space, &overlay, ABOVE(14, 6), ABOVE(22, 6)));
    ck_assert(!nav_feel(space, &overlay, ABOVE(16, 6), v2(1, 0), 3, &hit));
    ck_assert(plan(BELOW(14, 6), BELOW(18, 6)));
    ck_assert_float_eq_tol(end_of_route().x, 17.44f, 0.02f);
    ck_assert(overlay_set(&overlay, DOOR_BELOW(OBSTACLE_AVOID)) && plan(BELOW(14, 6), BELOW(22, 6)));
    close_level();
}

TEST(links_are_taken_when_they_are_shorter_open_and_the_right_way_round) {
    open_level(mesh_two_storeys(
        "'portals':[{'how':'drop','entry':[12.5,10,3.9],'exit':[11,10,0.9]},{'how':'ladder','entry':[11.5,5,"
        "0],'exit':[12.6,5,3],'cost':3},"
        "{'how':'teleport','entry':[1,11,0.9],'exit':[23,11,3.9],'one_way':true},"
        "{'how':'door','entry':[17.5,6,0.9],'exit':[18.5,6,0.9],'press':'use','entity':7}]"));
    ck_assert(plan(ABOVE(14, 10), BELOW(9, 10)) && route_uses(CROSS_DROP));
    ck_assert(plan(BELOW(9, 10), ABOVE(14, 10)) && route_uses(CROSS_LADDER) && !route_uses(CROSS_DROP));
    ck_assert(plan(BELOW(3, 9), ABOVE(22, 9)) && route_uses(CROSS_TELEPORT));
    ck_assert(plan(ABOVE(22, 9), BELOW(3, 9)) && !route_uses(CROSS_TELEPORT));
    ck_assert(plan(BELOW(14, 6), BELOW(22, 6)) && route_uses(CROSS_DOOR));
    ck_assert(overlay_set(&overlay, DOOR_BELOW(OBSTACLE_BLOCKS)) && plan(BELOW(22, 6), BELOW(14, 6)) &&
              route_uses(CROSS_DOOR));
    ck_assert(overlay_close_link(&overlay, 1) && overlay_close_link(&overlay, 3));
    ck_assert(plan(BELOW(11, 5), ABOVE(14, 5)) && !route_uses(CROSS_LADDER));
    ck_assert(!plan(BELOW(14, 6), BELOW(22, 6)));
    close_level();
}

/* A floor of 10 by 10, a balcony over half of it, and a room behind a wall. */
#define NAVMESH \
    "'navmesh':{'vertices':[0,0,0, 10,0,0, 10,10,0, 0,10,0, 5,0,3, 10,0,3, 10,10,3, 5,10,3, 0,11,0, " \
    "10,11,0, 10,15,0, 0,15,0]," \
    "'polygons':[[0,1,2,3],[7,6,5,4],[8,9,10,11]]}"

static level *from_text(const char *text) {
    fault err;
    level *l = level_text_wire(text, axes_3d(false, true), NULL, NULL, &err);
    ck_assert_msg(l, "%s", err.message);
    return l;
}

TEST_EACH(nothing_is_seen_through_a_floor_or_a_wall, 2) {
    open_level(_i ? from_text("{" NAVMESH "}") : mesh_two_storeys(NULL));
    float edge = _i ? 5 : 12;
    rng random = rng_stream(1, 1);
    int seen = 0;
    for (int i = 0; i < 3000; i++) {
        vec3 ends[2];
        for (int k = 0; k < 2; k++) {
            float x = edge + rng_range(&random, 0, 5);
            ends[k] = v3(x, rng_range(&random, 0, 10), STANDING + (float)k * UPSTAIRS);
        }
        seen += nav_sight(space, NULL, ends[i % 2], ends[1 - i % 2]);
    }
    ck_assert_int_eq(seen, 0);
    ck_assert(nav_sight(space, NULL, ABOVE(edge + 0.3f, 5), BELOW(1, 5)));
    ck_assert(nav_sight(space, NULL, BELOW(1, 5), v3(9, 5, 0)));
    ck_assert(!nav_sight(space, NULL, _i ? BELOW(5, 8) : BELOW(16, 2), _i ? BELOW(5, 13) : BELOW(20, 2)));
    close_level();
}

TEST(a_drop_connects_one_way_only) {
    open_level(from_text("{" NAVMESH ",'portals':[{'how':'drop','entry':[5.5,5,3],'exit':[4,5,0]}]}"));
    ck_assert(nav_connected(space, ABOVE(8, 8), BELOW(8, 8)) && plan(ABOVE(8, 8), BELOW(8, 8)));
    ck_assert(!nav_connected(space, BELOW(8, 8), ABOVE(8, 8)) && !plan(BELOW(8, 8), ABOVE(8, 8)));
    ck_assert(!nav_connected(space, ABOVE(8, 8), BELOW(8, 13)));
    rng random = rng_stream(2, 2);
    int strays = 0;
    for (int i = 0; i < 500; i++) {
        vec3 place;
        strays += !nav_random_place(space, &random, BELOW(8, 8), (float)(i % 2) * 6, &place) || place.z > 1 ||
                  place.y > 10 || (i % 2 && v3_distance(place, BELOW(8, 8)) > 6);
    }
    ck_assert_int_eq(strays, 0);
    close_level();
}

TEST(a_body_that_lands_on_a_crate_steps_down_from_it) {
    open_level(
        from_text("{'mesh':{'vertices':[0,0,0, 12,0,0, 12,12,0, 0,12,0, 4,4,1, 6.4,4,1, 6.4,6.4,1, 4,6.4,1],"
                  "'triangles':[0,1,2, 0,2,3, 4,5,6, 4,6,7]}}"));
    ck_assert(plan(v3(5, 5, 1 + STANDING), BELOW(10, 10)));
    ck_assert_int_eq(found.items[1].how, CROSS_DROP);
    ck_assert_float_eq_tol(found.items[1].pos.z, STANDING, 0.1f);
    ck_assert(!plan(BELOW(10, 10), v3(5, 5, 1 + STANDING)));
    close_level();
}

TEST_EACH(a_crack_between_planks_is_walked_over_and_a_gap_is_not, 2) {
    char text[256];
    snprintf(text, sizeof text,
             "{'mesh':{'vertices':[0,0,0, 3,0,0, 3,3,0, 0,3,0, %g,0,0, 7,0,0, 7,3,0, %g,3,0],"
             "'triangles':[0,1,2, 0,2,3, 4,5,6, 4,6,7]}}",
             _i ? 3.5 : 3.25, _i ? 3.5 : 3.25);
    open_level(from_text(text));
    ck_assert_int_eq(nav_connected(space, BELOW(1, 1), BELOW(6, 1)), !_i);
    close_level();
}

TEST(rooms_are_zones_storey_by_storey_and_a_named_one_keeps_its_box) {
    open_level(mesh_two_storeys("'zones':[{'name':'corner','pos':[2,10,1],'size':[4,4,2]}]"));
    const zone_map *map = nav_zones(space);
    const vec3 places[] = {BELOW(21, 9), ABOVE(21, 9), ABOVE(15, 9), BELOW(15, 9), BELOW(3.8f, 8.2f)};
    zone_routes routes = {0};
    ck_assert(zone_routes_from(&routes, map, nav_zone_at(space, places[0]), places[0], NULL, INFINITY));
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        uint32_t zone = nav_zone_at(space, places[i]);
        ck_assert(zone_routes_reach(&routes, zone) &&
                  nav_zone_at(space, map->zones.items[zone].centre) == zone);
        for (size_t k = 0; k < i; k++)
            ck_assert_uint_ne(zone, nav_zone_at(space, places[k]));
    }
    ck_assert_str_eq(map->zones.items[nav_zone_at(space, places[4])].name, "corner");
    ck_assert_uint_ne(nav_zone_at(space, BELOW(4.2f, 8.2f)), nav_zone_at(space, places[4]));
    for (const nav_portal *p = map->portals.items; p < map->portals.items + map->portals.count; p++)
        ck_assert(nav_zone_at(space, p->entry) == p->from && nav_zone_at(space, p->exit) == p->to);
    zone_routes_free(&routes);
    close_level();
}

#define FLOOR(x, y, z) "'mesh':{'vertices':[0,0,0, " #x ",0,0, 0," #y "," #z "],'triangles':[0,1,2]}"

TEST(a_level_that_cannot_be_meant_is_refused_with_the_likely_cause) {
    static const char *const cases[][2] = {
        {"{" FLOOR(9, 0, 9) "}", "up axis is probably wrong"},
        {"{" FLOOR(0.5, 0.5, 0) "}", "same scale"},
        {"{" FLOOR(9000, 9000, 0) "}", "centimetres"},
        {"{" NAVMESH ",'transform':{'scale':0.01}}", "differ in scale"},
        {"{" NAVMESH ",'portals':[{'entry':[1,1,1],'exit':[90,1,1]}]}", "portals[0].exit is 80"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fault err;
        level *l = from_text(cases[i][0]);
        ck_assert(!nav_prepare(l, &PERSON, &err));
        assert_contains(err.message, cases[i][1]);
        level_destroy(l);
    }
}
