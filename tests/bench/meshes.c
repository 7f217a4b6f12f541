/* Mesh levels: whole runners beside DetourCrowd's update, routes beside Detour's, and how preparing and
 * planning grow with a navmesh. The sides take turns. A tick's time is the median of the rounds, and a
 * route's the least. */
#include <stdio.h>

#include "base/sys.h"
#include "nav/zones.h"
#include "sandbox/mesh_physics.h"
#include "tests/bench/detour_crowd.h"
#include "tests/bench/detour_mesh.h"
#include "tests/support/daemon.h"
#include "tests/support/mesh_levels.h"
#include "tests/support/mesh_trips.h"
#include "tests/support/nav_levels.h"
#include "tests/support/paths.h"
#include "tests/support/timing.h"

enum { ROUNDS = 3, WARM_TICKS = 120, MOST_BOTS = 1000, PROBLEMS = 1000 };
/* The body that detour_crowd.h gives its agents. */
static const nav_body runner = {.radius = 0.33f, .height = 1.32f, .step = 0.45f, .slope_degrees = 45};
#define SPEED 5

typedef struct {
    const char *name;
    level *level;
    mesh_physics world; /* for places to stand */
} arena;

static vec3 random_feet(const arena *a, rng *random) {
    return a->world.spots.items[rng_below(random, a->world.spots.count)];
}

typedef struct {
    clockid_t clock;
    double ns[2]; /* after warming up, and now */
} cpu_meter;

static void read_meter(void *context, int tick) {
    cpu_meter *meter = context;
    struct timespec now;
    if (clock_gettime(meter->clock, &now) == 0)
        meter->ns[tick > WARM_TICKS] = (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double our_tick_ns(const arena *a, int bots, int ticks, uint64_t seed) {
    daemon_process server = daemon_start("--workers 1");
    cpu_meter meter = {0};
    clock_getcpuclockid(server.pid, &meter.clock);
    mesh_trips_run(&(mesh_trip_options){.level = a->level,
                                        .connection.address = server.address,
                                        .seed = seed,
                                        .bots = bots,
                                        .radius = runner.radius,
                                        .height = runner.height,
                                        .step = runner.step,
                                        .speed = SPEED,
                                        .ticks = WARM_TICKS + ticks + 1,
                                        .each_tick = read_meter,
                                        .context = &meter});
    daemon_stop(&server);
    return (meter.ns[1] - meter.ns[0]) / ticks / bots;
}

static double detour_tick_ns(const arena *a, int bots, int ticks, uint64_t seed) {
    static vec3 starts[MOST_BOTS];
    rng random = {seed};
    for (int i = 0; i < bots; i++)
        starts[i] = random_feet(a, &random);
    detour_crowd *crowd = detour_crowd_on_mesh(detour_bake_mesh(a->level, &runner), starts, bots);
    double start = 0, total = 0;
    for (int tick = -WARM_TICKS; tick < ticks; tick++) {
        for (int i = 0; i < bots; i++)
            if (tick == -WARM_TICKS || detour_crowd_is_there(crowd, i, runner.radius))
                detour_crowd_send(crowd, i, random_feet(a, &random));
        start = thread_ns();
        detour_crowd_update(crowd, 1.f / 60);
        total += tick >= 0 ? thread_ns() - start : 0;
    }
    detour_crowd_destroy(crowd);
    return total / ticks / bots;
}

static void time_crowds(const arena *a, int bots) {
    double ours[ROUNDS], theirs[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        ours[round] = our_tick_ns(a, bots, bots < MOST_BOTS ? 1800 : 360, (uint64_t)round);
        theirs[round] = detour_tick_ns(a, bots, bots < MOST_BOTS ? 600 : 60, (uint64_t)round);
    }
    double us = percentile(ours, ROUNDS, 0.5), them = percentile(theirs, ROUNDS, 0.5);
    printf("%-14s %6d %10.0f %12.0f %7.1fx\n", a->name, bots, us, them, them / us);
}

static void keep_least(double *least, uint64_t start) {
    double ns = (double)(clock_ns() - start);
    *least = *least == 0 || ns < *least ? ns : *least;
}

/* The length seen from above, or -1. Keeps the least time in `*ns`, which starts at 0. */
static float plan(nav_search *search, route *found, vec3 from, vec3 to, float directness, double *ns) {
    uint64_t start = clock_ns();
    route_progress progress = plan_route(search, &(nav_query){from, to, directness, 1}, 1 << 30, found);
    keep_least(ns, start);
    float length = 0;
    for (uint32_t i = 1; i < found->count; i++)
        length += v2_distance(v3_ground(found->items[i - 1].pos), v3_ground(found->items[i].pos));
    return progress == ROUTE_FOUND ? length : -1;
}

static void time_routes(const arena *a) {
    enum { SHORTEST, WANDER, DETOUR };
    double ns[3][PROBLEMS] = {0}, our_length = 0, their_length = 0;
    float lengths[3][PROBLEMS];
    vec3 ends[PROBLEMS][2];
    fault err;
    size_t before = heap_bytes();
    double start = thread_ns();
    nav_space *space = nav_prepare(a->level, &runner, &err);
    double prepared = thread_ns(), bytes = (double)(heap_bytes() - before);
    detour_routes *detour = detour_routes_create(detour_bake_mesh(a->level, &runner));
    double baked = thread_ns();
    nav_search *search = nav_search_create(space);
    route found = {0};
    rng random = {4};
    for (int i = 0; i < PROBLEMS;) { /* only those that both can solve */
        ends[i][0] = random_feet(a, &random);
        ends[i][1] = random_feet(a, &random);
        i += nav_connected(space, ends[i][0], ends[i][1]) &&
             detour_routes_plan(detour, ends[i][0], ends[i][1]) >= 0;
    }
    for (int turn = 0; turn < 3 * ROUNDS; turn++) {
        for (int i = 0, who = turn % 3; i < PROBLEMS; i++) {
            uint64_t begun = who == DETOUR ? clock_ns() : 0;
            lengths[who][i] = who == DETOUR ? detour_routes_plan(detour, ends[i][0], ends[i][1])
                                            : plan(search, &found, ends[i][0], ends[i][1],
                                                   who == WANDER ? NAV_DEFAULT_DIRECTNESS : 1, &ns[who][i]);
            if (who == DETOUR)
                keep_least(&ns[who][i], begun);
        }
    }
    for (int i = 0; i < PROBLEMS; i++) {
        our_length += lengths[SHORTEST][i] >= 0 ? lengths[SHORTEST][i] : INFINITY;
        their_length += lengths[DETOUR][i];
    }
    double median = percentile(ns[SHORTEST], PROBLEMS, 0.5), theirs = percentile(ns[DETOUR], PROBLEMS, 0.5);
    printf("%-14s %8.0f %7.0f %6.1f %9.2f %7.1f %7.1f %6.1fx %6.1fx %7.3f\n", a->name,
           (prepared - start) / 1e6, (baked - prepared) / 1e6, bytes / 1e6, median / 1e3,
           percentile(ns[WANDER], PROBLEMS, 0.5) / 1e3, theirs / 1e3, theirs / median,
           percentile(ns[DETOUR], PROBLEMS, 0.95) / percentile(ns[SHORTEST], PROBLEMS, 0.95),
           our_length / their_length);
    array_free(&found);
    nav_search_destroy(search);
    nav_destroy(space);
    detour_routes_destroy(detour);
}

static void time_navmesh(int side) {
    enum { TRIPS = 100, RAYS = 20000 };
    double ns[2][TRIPS] = {0};
    rng random = {2};
    level *caves = level_of_caves(&random, side, side);
    caves->grid.cell_size = v2(1.5f, 1.5f);
    level *l = mesh_from_grid(&caves->grid, v2(0.8f, 0.6f), PERSON.radius);
    double start = thread_ns();
    nav_space *space = mesh_space_for(l);
    const zone_map *map = nav_zones(space);
    double prepared = thread_ns();
    nav_search *search = nav_search_create(space);
    route found = {0};
    /* The cave that has the most zones. */
    vec3 from, to = {0};
    for (uint32_t i = 0, most = 0, zones = map->zones.count; i < zones; i += zones / 16 + 1) {
        uint32_t connected = 0;
        for (uint32_t k = 0; k < zones; k++)
            connected += nav_connected(space, map->zones.items[i].centre, map->zones.items[k].centre);
        to = connected > most ? map->zones.items[i].centre : to;
        most = connected > most ? connected : most;
    }
    for (int i = 0; i < TRIPS; i++) {
        nav_random_place(space, &random, to, 0, &from);
        nav_random_place(space, &random, from, 0, &to);
        plan(search, &found, from, to, 1, &ns[0][i]);
        plan(search, &found, from, to, NAV_DEFAULT_DIRECTNESS, &ns[1][i]);
    }
    static vec3 eyes[RAYS];
    for (int i = 0; i < RAYS; i++)
        nav_random_place(space, &random, i % 2 ? eyes[i - 1] : to, i % 2 ? 20 : 0, &eyes[i]);
    double looking = thread_ns();
    for (int i = 0; i < RAYS; i += 2)
        nav_sight(space, NULL, eyes[i], eyes[i + 1]);
    double sight_ns = 2 * (thread_ns() - looking) / RAYS;
    printf("%9u %10.0f %9.1f %8.1f %9.0f\n", l->mesh.polygon_sizes.count, (prepared - start) / 1e6,
           percentile(ns[0], TRIPS, 0.5) / 1e3, percentile(ns[1], TRIPS, 0.5) / 1e3, sight_ns);
    array_free(&found);
    nav_search_destroy(search);
    nav_destroy(space);
    level_destroy(l);
    level_destroy(caves);
}

int main(void) {
    arena arenas[] = {{"dungeon"}, {"nav_test"}, {"scene_mp_2p_01"}};
    size_t count = 0;
    fault err;
    for (size_t i = 0; i < COUNT_OF(arenas); i++) {
        char name[64];
        bool is_obj = i < 2;
        snprintf(name, sizeof name, is_obj ? "meshes/recast/%s.obj" : "meshes/polyanya/%s.mesh",
                 arenas[i].name);
        const char *path = path_data(name);
        arena *a = &arenas[count];
        a->name = arenas[i].name;
        a->level = !path ? NULL : is_obj ? level_load(path, NULL, &err) : mesh_from_polyanya(path, false);
        count += a->level &&
                 mesh_physics_init(&a->world, a->level,
                                   (mesh_shape){runner.radius, runner.height, runner.step, 45, 20}, &err);
    }
    if (count) {
        printf("\nCPU for a bot's tick on a mesh, in ns: the whole server over TCP, beside DetourCrowd's "
               "update alone.\n");
        printf("%-14s %6s %10s %12s %8s\n", "mesh", "bots", "Understudy", "DetourCrowd", "ratio");
    }
    for (size_t i = 0; i < 2 * count; i++)
        time_crowds(&arenas[i / 2], i % 2 ? MOST_BOTS : 100);
    if (count) {
        printf("\nPreparing in ms and MB; a median route in microseconds; how much faster shortest is than "
               "Detour, and its length over Detour's.\n");
        printf("%-14s %8s %7s %6s %9s %7s %7s %7s %7s %7s\n", "mesh", "prepare", "Recast", "MB", "shortest",
               "wander", "Detour", "median", "p95", "length");
    }
    for (size_t i = 0; i < count; i++) {
        time_routes(&arenas[i]);
        mesh_physics_deinit(&arenas[i].world);
        level_destroy(arenas[i].level);
    }
    printf("\nNavmeshes of caves: preparing with zones in ms, a median route right across in microseconds, "
           "sight in ns.\n");
    printf("%9s %10s %9s %8s %9s\n", "polygons", "prepare", "shortest", "wander", "sight");
    static const int sides[] = {100, 316, 1000};
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        time_navmesh(sides[i]);
    return 0;
}
