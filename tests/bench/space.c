/* The top-down space on generated levels: how preparing grows with area, what the queries of a tick cost, and
 * what doors add. Times are the thread's own. */
#include <limits.h>
#include <stdio.h>

#include "nav/zones.h"
#include "tests/support/nav_levels.h"
#include "tests/support/timing.h"

enum { SMALL_SIDE = 648, LARGE_SIDE = 2048, PLOT = 24, ROUTES = 40, PLACES = 4096, ROUNDS = 20, DOORS = 100 };

static level *generate(int kind, int side) {
    static vec3 centres[(LARGE_SIDE / PLOT) * (LARGE_SIDE / PLOT)];
    rng random = {1};
    return kind == 0   ? level_of_rooms(&random, side / PLOT, 2, centres)
           : kind == 1 ? level_of_caves(&random, side, side)
           : kind == 2 ? level_of_noise(&random, side, side, 40, 0.15f)
                       : level_of_noise(&random, side, side, 1, 0.1f);
}

static vec3 any_place(const nav_space *space, rng *random) {
    vec3 high = nav_level(space)->high, place;
    float x = rng_range(random, 0, high.x), y = rng_range(random, 0, high.y);
    nav_nearest(space, v3(x, y, 0), &place);
    return place;
}

/* The median and the worst time for routes between random connected places. `change` (may be NULL) is added
 * to the overlay inside the timing. */
static void time_routes(const nav_space *space, nav_overlay *overlay, nav_obstacle *change, double out[2]) {
    rng random = {2};
    nav_search *search = nav_search_create(space);
    route r = {0};
    double ns[ROUTES];
    for (int i = -1; i < ROUTES; i++) { /* the first allocates */
        nav_query query = {
            .from = any_place(space, &random), .directness = NAV_DEFAULT_DIRECTNESS, .overlay = overlay};
        nav_random_place(space, &random, query.from, 0, &query.to);
        if (change && plan_route(search, &query, INT_MAX, &r) == ROUTE_FOUND) {
            change->low = v3_sub(r.items[r.count / 2].pos, v3(1.5f, 1.5f, 0));
            change->high = v3_add(change->low, v3(3, 3, 0));
        }
        double start = thread_ns();
        if (change)
            overlay_set(overlay, change);
        plan_route(search, &query, INT_MAX, &r);
        ns[i < 0 ? 0 : i] = thread_ns() - start;
    }
    out[0] = percentile(ns, ROUTES, 0.5);
    out[1] = percentile(ns, ROUTES, 1);
    array_free(&r);
    nav_search_destroy(search);
}

static void time_preparing(void) {
    static const char *const kinds[] = {"rooms", "caves", "blocks", "noise"};
    printf("%-8s %6s %6s %9s %9s %8s %10s   %s\n", "level", "radius", "side", "prepare", "zones", "MB",
           "wander us", "at ten times the area");
    for (int i = 0; i < 2 * (int)COUNT_OF(kinds); i++) {
        double time_before = 0, bytes_before = 0;
        for (int side = SMALL_SIDE; side <= LARGE_SIDE; side += LARGE_SIDE - SMALL_SIDE) {
            level *l = generate(i / 2, side);
            float radius = i % 2 ? 0.7f : 0.33f;
            double bytes = -(double)heap_bytes(), start = thread_ns(), routes[2];
            nav_space *space = space_for(l, radius);
            double prepared = thread_ns();
            nav_zones(space);
            double end = thread_ns();
            bytes += (double)heap_bytes();
            time_routes(space, NULL, NULL, routes);
            printf("%-8s %6g %6d %6.0f ms %6.0f ms %8.1f %10.0f", kinds[i / 2], radius, side,
                   (prepared - start) / 1e6, (end - prepared) / 1e6, bytes / (1 << 20), routes[0] / 1e3);
            if (side == LARGE_SIDE)
                printf("   time x%.1f, memory x%.1f", (end - start) / time_before, bytes / bytes_before);
            putchar('\n');
            time_before = end - start;
            bytes_before = bytes;
            nav_destroy(space);
            level_destroy(l);
        }
    }
}

static void time_queries(const nav_space *space, const nav_overlay *overlay, const char *title) {
    static vec3 from[PLACES], to[PLACES];
    static vec2 directions[PLACES];
    rng random = {3};
    for (int i = 0; i < PLACES; i++) {
        nav_random_place(space, &random, any_place(space, &random), 0, &from[i]);
        nav_random_place(space, &random, from[i], 16, &to[i]);
        directions[i] = v2_unit(v3_ground(v3_sub(to[i], from[i])));
    }
    printf("%-12s", title);
    for (int query = 0; query < 4; query++) {
        nav_hit hit;
        double start = thread_ns();
        for (int n = 0; n < PLACES * ROUNDS; n++) {
            int i = n % PLACES;
            if (query == 0)
                nav_room(space, from[i]);
            else if (query == 1)
                nav_feel(space, overlay, from[i], directions[i], 2, &hit);
            else
                (query == 2 ? nav_walkable : nav_sight)(space, overlay, from[i], to[i]);
        }
        printf(" %9.0f", (thread_ns() - start) / (PLACES * ROUNDS));
    }
    putchar('\n');
}

static void time_doors(void) {
    level *l = generate(0, 512);
    nav_space *space = space_for(l, 0.33f);
    const zone_map *map = nav_zones(space);
    nav_overlay overlay = {0};
    rng random = {4};
    for (uint32_t i = 0; i < DOORS; i++) {
        const nav_portal *portal = &map->portals.items[rng_below(&random, map->portals.count)];
        vec3 low = v3_sub(portal->entry, v3(1.5f, 1.5f, 0));
        overlay_set(&overlay,
                    &(nav_obstacle){i, OBSTACLE_BLOCKS | OBSTACLE_OPAQUE, low, v3_add(low, v3(3, 3, 0))});
    }
    printf("\n%-12s %9s %9s %9s %9s   on %d x %d rooms; rays of up to 16 cells\n", "ns a query", "room",
           "feeler", "walkable", "sight", l->grid.width, l->grid.height);
    time_queries(space, NULL, "no doors");
    time_queries(space, &overlay, "100 doors");
    double ns[2];
    time_routes(space, &overlay, &(nav_obstacle){DOORS, OBSTACLE_BLOCKS}, ns);
    printf("One more door shuts on a route, and it is planned again: median %.0f us, worst %.0f us\n",
           ns[0] / 1e3, ns[1] / 1e3);
    overlay_free(&overlay);
    nav_destroy(space);
    level_destroy(l);
}

int main(int argc, char **argv) {
    (void)argv;
    if (argc == 1) /* any argument skips the slow part */
        time_preparing();
    time_doors();
    return 0;
}
