/* What whole bots cost while they play the sample games: the server's processor time on snapshots, from the
 * wire in to the wire out. Then what it costs to start a match and to spawn each brain. */
#include <stdio.h>
#include <string.h>

#include "tests/support/contests.h"
#include "tests/support/in_process.h"
#include "tests/support/nav_levels.h"
#include "tests/support/timing.h"

enum { SPAWNED = 50000 };

/* Scattered blocks, with about 60 open cells for each bot. The caller frees the rows and `rows[0]`. */
static char **field_for(int bots) {
    rng random = {7};
    int side = (int)sqrt(bots * 70.0);
    level *l = level_of_noise(&random, side, side, 4, 0.14f);
    char **rows = calloc((size_t)side + 1, sizeof *rows), *text = calloc((size_t)side, (size_t)side + 1);
    if (!rows || !text)
        abort();
    rows[0] = text;
    for (int row = 0; row < side; row++) {
        rows[row] = text + row * (side + 1);
        for (int column = 0; column < side; column++)
            rows[row][column] = grid_tile(&l->grid, column, row) ? '#' : '.';
    }
    level_destroy(l);
    return rows;
}

static void time_game(const char *label, const char *game, const char *mode, int bots, double seconds,
                      bool on_field) {
    char **rows = on_field ? field_for(bots) : NULL;
    double ns;
    sandbox_options options = {
        .rows = (const char *const *)rows, .bots = bots, .seed = 1, .seconds = seconds, .mode = mode};
    sandbox_result result = contest_play(game, options, &ns);
    printf("%-24s %6d %12.0f %10.2f %8u %7u\n", label, bots, ns / (double)result.ticks / bots,
           ns / (double)result.ticks / 1e6, result.total.shots, result.total.kills);
    sandbox_result_free(&result);
    if (rows)
        free(rows[0]);
    free(rows);
}

static void time_spawn(const char *brain) {
    in_process host = {0};
    understudy *u = understudy_create(&(understudy_options){.transport = in_process_transport(&host)});
    understudy_set_world(u, &(understudy_world){.buttons = (const char *[]){"fire", "dash", NULL}});
    double times[2];
    for (uint32_t round = 0, id = 0; round < 2; round++) {
        double start = thread_ns();
        while (id < (round ? SPAWNED + 1 : 1))
            understudy_spawn(u, &(understudy_bot){id++, brain, {.radius = 1, .speed = 10}});
        if (!understudy_wait(u))
            abort();
        times[round] = thread_ns() - start;
    }
    printf("%-24s %14.0f %16.2f\n", brain, times[0] / 1e3, times[1] / 1e3 / SPAWNED);
    understudy_destroy(u);
}

int main(int argc, char **argv) {
    printf("\n%-24s %6s %12s %10s %8s %7s\n", "Whole bots", "bots", "ns/bot/tick", "ms/tick", "shots",
           "kills");
    time_game("fighting skirmishers", "turf", "fight", 1000, 20, true);
    if (argc > 1 && strcmp(argv[1], "--first") == 0)
        return 0;
    time_game("fighting skirmishers", "turf", "fight", 100, 60, true);
    time_game("fighting skirmishers", "turf", "fight", 10000, 3, true);
    time_game("skirmishers, trinkets", "turf", "trinkets", 1000, 10, true);
    time_game("fighters", "space", NULL, 1000, 10, false);
    time_game("derps", "arena", NULL, 1000, 10, true);
    time_game("explorers", "dungeon", NULL, 4, 600, false);

    printf("\n%-24s %14s %16s\n", "Spawning, client included", "first bot, us", "each of 50,000, us");
    static const char *const brains[] = {"runner", "derp", "skirmisher", "explorer"};
    for (size_t i = 0; i < COUNT_OF(brains); i++)
        time_spawn(brains[i]);
    return 0;
}
