/* Routes on navmeshes made from random grids, judged against the grids by brute force. */
#include <string.h>

#include "base/trig.h"
#include "level/mesh.h"
#include "nav/mesh/mesh_space.h"
#include "tests/support/mesh_levels.h"
#include "tests/support/nav_levels.h"
#include "tests/support/route_check.h"
#include "tests/support/test.h"

enum { SIDE = 14, MOST_NODES = 2 + (SIDE + 1) * (SIDE + 1), BOXES = 5 };
#define CELL 2.f

typedef struct {
    uint8_t tiles[SIDE * SIDE];
    level_grid grid;
    vec2 turn;
    level *level;
    nav_space *space;
    nav_search *search;
    route route;
    rng random;
} field;

static void field_init(field *f, uint64_t seed, bool turned, float agent_radius) {
    *f = (field){.grid = {SIDE, SIDE, v2(0, 0), v2(CELL, CELL), f->tiles}, .random = rng_stream(seed, 3)};
    for (int i = 0; i < SIDE * SIDE; i++)
        f->tiles[i] = rng_below(&f->random, 100) < 28 ? TILE_SOLID : 0;
    f->turn = turned ? v2_unit(trig_direction(rng_range(&f->random, 0, 6))) : v2(1, 0);
    f->level = mesh_from_grid(&f->grid, f->turn, agent_radius);
    f->space = mesh_space_for(f->level);
    f->search = nav_search_create(f->space);
}

static void field_deinit(field *f) {
    array_free(&f->route);
    nav_search_destroy(f->search);
    nav_destroy(f->space);
    level_destroy(f->level);
}

/* Anywhere in an open cell that is at least `margin` from its sides. */
static vec3 open_place(field *f, float margin) {
    for (;;) {
        uint32_t cell = rng_below(&f->random, SIDE * SIDE), row = cell / SIDE;
        float x = rng_range(&f->random, margin, CELL - margin),
              y = rng_range(&f->random, margin, CELL - margin);
        if (!f->tiles[cell])
            return v3((float)(cell % SIDE) * CELL + x, (float)row * CELL + y, STANDING);
    }
}

/* The places and the route are in the grid's own axes. */
static bool plan(field *f, nav_query query, int budget) {
    query.from = v3_from(v2_rotate(v3_ground(query.from), f->turn), STANDING);
    query.to = v3_from(v2_rotate(v3_ground(query.to), f->turn), STANDING);
    if (plan_route(f->search, &query, budget, &f->route) != ROUTE_FOUND)
        return false;
    for (route_step *step = f->route.items; step < f->route.items + f->route.count; step++)
        step->pos = v3_from(v2_rotate(v3_ground(step->pos), v2(f->turn.x, -f->turn.y)), step->pos.z);
    return true;
}

/* Dijkstra's algorithm over every pair of wall corners. Infinity if there is no way. */
static float shortest_by_brute_force(const level_grid *grid, vec3 from, vec3 to) {
    vec3 corners[MOST_NODES] = {from, to};
    float costs[MOST_NODES] = {0};
    bool done[MOST_NODES] = {false};
    int count = 2;
    for (int i = 0; i < SIDE * SIDE; i++) {
        int x = i % SIDE, y = i / SIDE, walls = 0;
        vec3 off = v3(0, 0, 0);
        for (int k = 0; k < 4; k++) {
            if (grid_tile(grid, x - k % 2, y - k / 2)) {
                walls++;
                off = v3(k % 2 ? 0.002f : -0.002f, k / 2 ? 0.002f : -0.002f, 0);
            }
        }
        if (walls == 1)
            corners[count++] = v3_add(v3((float)x * CELL, (float)y * CELL, STANDING), off);
    }
    for (int i = 1; i < count; i++)
        costs[i] = INFINITY;
    for (int best = 0; best != 1 && costs[best] < INFINITY;) {
        done[best] = true;
        int next = 1;
        for (int i = 1; i < count; i++) {
            float cost = costs[best] + v3_distance(corners[best], corners[i]);
            if (!done[i] && cost < costs[i] &&
                segment_clearance(grid, NULL, corners[best], corners[i], 0.01) > 1e-4)
                costs[i] = cost;
            next = !done[i] && costs[i] < costs[next] ? i : next;
        }
        best = next;
    }
    return costs[1];
}

/* A leg may just touch a corner, which leaves it clear when it is moved a hair to one side. */
static bool stays_on_the_mesh(const field *f) {
    for (const route_step *step = f->route.items + 1; step < f->route.items + f->route.count; step++) {
        vec3 from = step[-1].pos, to = step->pos,
             aside = v3_from(v2_perp(v2_unit(v3_ground(v3_sub(to, from)))), 0);
        if (segment_clearance(&f->grid, NULL, v3_mad(from, aside, 1e-4f), v3_mad(to, aside, 1e-4f), 0.01) <=
                0 &&
            segment_clearance(&f->grid, NULL, v3_mad(from, aside, -1e-4f), v3_mad(to, aside, -1e-4f), 0.01) <=
                0)
            return false;
    }
    return true;
}

TEST_EACH(shortest_is_the_shortest_and_is_found_whenever_there_is_one, 6) {
    field f;
    field_init(&f, (uint64_t)_i, _i % 2, PERSON.radius);
    for (int trip = 0; trip < 12; trip++) {
        vec3 from = open_place(&f, 0.002f), to = open_place(&f, 0.002f);
        float best = shortest_by_brute_force(&f.grid, from, to);
        ck_assert_int_eq(plan(&f, (nav_query){from, to, 1}, 1 << 20), best < INFINITY);
        if (best == INFINITY)
            continue;
        ck_assert_float_eq_tol(route_length(&f.route), best, 0.01f + 0.03f * (float)(f.route.count - 2));
        ck_assert(stays_on_the_mesh(&f));
    }
    field_deinit(&f);
}

TEST_EACH(routes_keep_off_the_corners_of_a_mesh_that_hugs_the_walls, 4) {
    field f;
    field_init(&f, 10 + (uint64_t)_i, _i % 2, 0);
    int found = 0;
    double least = INFINITY;
    for (int trip = 0; trip < 60; trip++) {
        vec3 from = open_place(&f, 0.5f), to = open_place(&f, 0.5f);
        if (!plan(&f, (nav_query){from, to, trip % 2 ? 1 : 0.5f, (uint64_t)trip}, 1 << 20))
            continue;
        found++;
        least = fmin(least, route_clearance(&f.grid, NULL, &f.route, 1));
        ck_assert(v3_distance(f.route.items[f.route.count - 1].pos, to) < 1e-3f);
    }
    ck_assert_int_gt(found, 20);
    ck_assert_double_gt(least, 0.97 * PERSON.radius);
    field_deinit(&f);
}

TEST_EACH(routes_go_round_obstacles_or_are_refused, 4) {
    field f;
    field_init(&f, 20 + (uint64_t)_i, false, 0);
    nav_overlay overlay = {0};
    for (uint32_t id = 0; id < BOXES; id++) {
        vec3 at = open_place(&f, 0), half = v3(rng_range(&f.random, 0.2f, 1.5f), 0.4f, 1);
        ck_assert(
            overlay_set(&overlay, &(nav_obstacle){id, OBSTACLE_BLOCKS, v3_sub(at, half), v3_add(at, half)}));
    }
    const level_grid open = {3, 3, v2(-100, -100), v2(100, 100), (uint8_t[9]){0}};
    for (int trip = 0; trip < 25; trip++) {
        vec3 from = open_place(&f, 0.7f), to = open_place(&f, 0.7f);
        if (segment_clearance(&open, &overlay, from, from, 1) < 0.7 ||
            segment_clearance(&open, &overlay, to, to, 1) < 0.7)
            continue;
        if (plan(&f, (nav_query){from, to, trip % 2 ? 1 : 0.5f, 1, &overlay}, 1 << 20)) {
            ck_assert(route_clearance(&open, &overlay, &f.route, 1) > 0.99 * PERSON.radius);
            ck_assert(route_clearance(&f.grid, NULL, &f.route, 1) > 0);
            ck_assert(v3_distance(f.route.items[f.route.count - 1].pos, to) < 1e-3f);
        } else {
            ck_assert(!flood_reaches(&f.grid, &overlay, PERSON.radius, 0.25, from, to));
        }
    }
    overlay_free(&overlay);
    field_deinit(&f);
}

/* Ground that rises and falls, so that lengths depend on heights. */
static void raise_hills(level *l) {
    for (vec3 *v = l->mesh.vertices.items; v < l->mesh.vertices.items + l->mesh.vertices.count; v++)
        v->z += trig_direction(v->x / 3).x + trig_direction(v->y / 4).y;
}

static bool follows_the_ground(const nav_space *space, const route *r) {
    for (const route_step *step = r->items + 1; step < r->items + r->count; step++) {
        vec3 middle = v3_lerp(step[-1].pos, step->pos, 0.5f), ground;
        if (step->link == NO_LINK &&
            (!nav_nearest(space, middle, &ground) || v3_distance(middle, ground) > 0.2f * PERSON.height ||
             v2_distance(v3_ground(middle), v3_ground(ground)) > 0.01f))
            return false;
    }
    return true;
}

/* On navmeshes with and without posts, on baked ground, and with links. */
TEST_EACH(a_route_that_is_looked_up_is_as_short_as_one_that_is_searched_for, 4) {
    rng random = {(uint64_t)_i};
    level *noise = level_of_noise(&random, 16, 16, 1, 0.15f);
    noise->grid.cell_size = v2(1.5f, 1.5f);
    level *l = _i < 2    ? mesh_from_grid(&noise->grid, v2(0.8f, 0.6f), (float)_i * PERSON.radius)
               : _i == 2 ? mesh_walls_of_grid(&noise->grid)
                         : mesh_two_storeys("'portals':[{'how':'drop','entry':[12.5,10,3],'exit':[11,10,0]},"
                                            "{'how':'teleport','entry':[22,2,0],'exit':[22,10,3]}]");
    if (_i == 2)
        raise_hills(l);
    ck_assert(level_finish(l, NULL));
    nav_space *spaces[] = {mesh_space_for(l), mesh_space_for(l)};
    atlas_deinit(&((mesh_space *)spaces[1])->atlas);
    nav_search *searches[] = {nav_search_create(spaces[0]), nav_search_create(spaces[1])};
    route found = {0};
    int used[2] = {0};
    for (int trip = 0; trip < 1000; trip++) {
        nav_query query = {.directness = 1};
        ck_assert(nav_random_place(spaces[0], &random, v3(_i < 2 ? 2 : 9, 11, -1), 0, &query.from) &&
                  nav_random_place(spaces[0], &random, query.from, 0, &query.to));
        float lengths[2];
        for (int i = 0; i < 2; i++) {
            int steps = 1 << 20;
            nav_search_begin(searches[i], &query);
            ck_assert_int_eq(nav_search_advance(searches[i], &steps, &found), ROUTE_FOUND);
            used[i] += (1 << 20) - steps;
            lengths[i] = route_length(&found);
            ck_assert(i || follows_the_ground(spaces[0], &found));
        }
        /* Either may go a little further to keep off a post. */
        ck_assert_float_eq_tol(lengths[0], lengths[1],
                               0.01f * lengths[1] + (_i ? 0.01f : SQUEEZE_RADII * PERSON.radius));
    }
    ck_assert_int_lt(used[0], used[1] * 2 / 3);
    array_free(&found);
    for (int i = 0; i < 2; i++) {
        nav_search_destroy(searches[i]);
        nav_destroy(spaces[i]);
    }
    level_destroy(l);
    level_destroy(noise);
}

/* A field of small squares with scattered posts, and a wall with one gap at its far end. Looked up, and
 * searched. */
TEST_EACH(open_ground_of_many_small_polygons_takes_work_in_proportion, 2) {
    enum { WIDE = 70, MOST_STEPS = 40 * WIDE * WIDE };
    level *field_grid = level_of_noise(&(rng){6}, WIDE, WIDE, 1, 0.02f), *l = level_create(NULL);
    level_grid *grid = &field_grid->grid;
    grid->cell_size = v2(CELL, CELL);
    for (uint32_t i = 0; i < WIDE * WIDE; i++) {
        uint32_t x = i % WIDE, y = i / WIDE, first = l->mesh.vertices.count;
        grid->tiles[i] = x == WIDE / 2 ? y != WIDE - 2 : (y < WIDE - 4 && y > 3 && grid->tiles[i]);
        for (uint32_t k = 0; k < 4 && !grid->tiles[i]; k++)
            ck_assert(array_push(&l->mesh.vertices, v3((float)(x + (k == 1 || k == 2)) * CELL,
                                                       (float)(y + (k >= 2)) * CELL, 0)));
        ck_assert(grid->tiles[i] ||
                  mesh_add_polygon(&l->mesh, (uint32_t[]){first, first + 1, first + 2, first + 3}, 4, NULL));
    }
    ck_assert(level_finish(l, NULL));
    nav_space *space = mesh_space_for(l);
    ck_assert(atlas_exists(&((mesh_space *)space)->atlas));
    if (_i)
        atlas_deinit(&((mesh_space *)space)->atlas);
    nav_search *search = nav_search_create(space);
    nav_overlay overlay = {0};
    route found = {0};
    vec3 from = v3(41, 3, STANDING), to = v3(101, 3, STANDING), gap = v3(71, 137, STANDING);
    for (int shut = 0; shut < 2; shut++) {
        int steps = MOST_STEPS;
        nav_search_begin(search, &(nav_query){from, to, 1, 0, &overlay});
        ck_assert_int_eq(nav_search_advance(search, &steps, &found), shut ? ROUTE_UNREACHABLE : ROUTE_FOUND);
        ck_assert(overlay_set(&overlay, &(nav_obstacle){1, OBSTACLE_BLOCKS, v3_sub(gap, v3(1, 1, 1)),
                                                        v3_add(gap, v3(1, 1, 1))}));
    }
    ck_assert_float_lt(route_length(&found), (_i ? 1.04f : 1.01f) * 2 * v3_distance(from, gap));
    ck_assert(route_clearance(grid, NULL, &found, 1) > 0.9 * PERSON.radius);
    array_free(&found);
    overlay_free(&overlay);
    nav_search_destroy(search);
    nav_destroy(space);
    level_destroy(l);
    level_destroy(field_grid);
}

static void count_branch(void *context, vec3 from, vec3 to) {
    (void)from, (void)to;
    ++*(uint32_t *)context;
}

TEST(wander_varies_with_the_seed_and_not_with_the_budget) {
    field f;
    field_init(&f, 31, true, 0);
    int long_trips = 0, varied = 0, branching = 0;
    for (int trip = 0; trip < 60; trip++) {
        vec3 from = open_place(&f, 0.5f), to = open_place(&f, 0.5f);
        if (!plan(&f, (nav_query){from, to, 0.5f, 7}, 1 << 20) || f.route.count < 5)
            continue;
        route first = f.route;
        uint32_t branches = 0;
        nav_search_tree(f.search, count_branch, &branches);
        f.route = (route){0};
        ck_assert(plan(&f, (nav_query){from, to, 0.5f, 8}, 1 << 20));
        varied += route_length(&f.route) != route_length(&first);
        branching += branches >= first.count;
        long_trips++;
        ck_assert(plan(&f, (nav_query){from, to, 0.5f, 7}, 1));
        ck_assert(f.route.count == first.count &&
                  memcmp(f.route.items, first.items, first.count * sizeof *first.items) == 0);
        array_free(&first);
    }
    ck_assert_int_gt(long_trips, 10);
    ck_assert_int_gt(varied, long_trips * 3 / 4);
    ck_assert_int_gt(branching, long_trips / 2);
    field_deinit(&f);
}

TEST(room_never_overstates_and_feelers_find_the_walls) {
    field f;
    field_init(&f, 40, false, 0);
    int roomy = 0, wrong = 0;
    for (int i = 0; i < 2000; i++) {
        vec3 at = open_place(&f, 0.01f);
        vec2 direction = v2_unit(trig_direction(rng_range(&f.random, 0, 7)));
        float room = nav_room(f.space, at);
        nav_hit hit = {3};
        bool felt = nav_feel(f.space, NULL, at, direction, 3, &hit);
        vec3 end = v3_mad(at, v3_from(direction, 0), hit.distance);
        roomy += room > 0;
        wrong += room > 0 && room + PERSON.radius > segment_clearance(&f.grid, NULL, at, at, 8) + 1e-3;
        wrong += felt && segment_clearance(&f.grid, NULL, end, end, 1) > 1e-3;
        wrong += segment_clearance(&f.grid, NULL, at, v3_mad(end, v3_from(direction, 0), -0.005f), 1) <= 0;
    }
    ck_assert_int_eq(wrong, 0);
    ck_assert_int_gt(roomy, 1000);
    field_deinit(&f);
}
