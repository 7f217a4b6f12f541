/* Side-view levels: the time to prepare one and to plan a route, by size, and what a platformer bot costs a
 * tick. Times are thread CPU time. */
#include <stdio.h>

#include "nav/side_space.h"
#include "tests/support/side_run.h"
#include "tests/support/timing.h"

#define CELL 16.f

static double time_routes(const nav_space *space, const level *l) {
    enum { ROUTES = 200 };
    nav_search *search = nav_search_create(space);
    rng random = rng_stream(1, 0);
    route r = {0};
    double ns = 0;
    for (int i = 0; search && i < ROUTES; i++) {
        nav_query query = {.from.x = rng_range(&random, 0, l->high.x), .directness = 1};
        query.from.y = rng_range(&random, 0, l->high.y);
        (void)nav_random_place(space, &random, query.from, 0, &query.to);
        double start = thread_ns();
        nav_search_begin(search, &query);
        for (int steps = 1000; nav_search_advance(search, &steps, &r) == ROUTE_SEARCHING;)
            steps = 1000;
        ns += thread_ns() - start;
    }
    nav_search_destroy(search);
    array_free(&r);
    return ns / ROUTES;
}

static bool time_level(const char *name, level *l, float air_jumps) {
    nav_body shape = {
        6, 14,
        .side = {800, 120, 700, 500, .jump_height = 54, .min_jump_height = 16, .air_jumps = air_jumps}};
    fault err;
    double start = thread_ns();
    nav_space *space = nav_prepare(l, &shape, &err);
    double ns = thread_ns() - start;
    if (space) {
        const side_space *side = side_space_of(space);
        printf("%-20s %4d x %-4d %8u %8u %10.1f %10.1f %9.1f\n", name, l->grid.width, l->grid.height,
               side->terrain.tracks.count, side->links.count, ns / 1e6, ns / 1e3 / side->terrain.tracks.count,
               time_routes(space, l) / 1e3);
    } else {
        fprintf(stderr, "%s\n", err.message);
    }
    nav_destroy(space);
    level_destroy(l);
    return space != NULL;
}

static level *make_rubble(int side) {
    level *l = side_level_generate(1, side, side, CELL);
    rng random = rng_stream(2, 0);
    for (int i = 0; i < side * side; i++)
        l->grid.tiles[i] = rng_below(&random, 5) ? 0 : TILE_SOLID;
    return l;
}

/* The whole of the server's work on snapshots, while every bot is on its way. */
static bool time_ticks(int lag_ms) {
    enum { BOTS = 500 };
    static side_runner runners[BOTS];
    level *l = side_level_generate(3, 80, 40, CELL);
    side_run run = {l,
                    .game = side_game_preset(0, CELL),
                    .lag_ms = lag_ms,
                    .seconds = 5,
                    .runners = runners,
                    .runner_count = BOTS};
    run.game.rules.integrator =
        EULER_MIDPOINT; /* it jumps as high as it is told, so the level is prepared once */
    bool played = side_run_choose_goals(&run, NULL) && side_run_play(&run);
    if (played)
        printf("%d platformer bots, %3d ms of lag: %.0f ns a bot a tick\n", BOTS, lag_ms,
               (double)run.server_ns / (double)run.bot_ticks);
    level_destroy(l);
    return played;
}

int main(void) {
    printf("%-20s %11s %8s %8s %10s %10s %9s\n", "side-view level", "cells", "tracks", "links", "prepare ms",
           "us a track", "route us");
    setvbuf(stdout, NULL, _IOLBF, 0);
    bool ok = true;
    for (int side = 64; side <= 512; side *= 2)
        ok &= time_level("islands", side_level_generate(1, side, side, CELL), 0);
    ok &= time_level("islands, air jump", side_level_generate(1, 256, 256, CELL), 1);
    ok &= time_level("tower", side_level_generate(3, 256, 256, CELL), 0);
    ok &= time_level("rubble", make_rubble(256), 0);
    return !(ok && time_ticks(0) && time_ticks(100));
}
