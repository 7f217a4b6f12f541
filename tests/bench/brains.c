/* What whole bots cost while they play the sample games: the server's processor time on snapshots, from the
 * wire in to the wire out. Then what it costs to start a match and to spawn each brain. */
#include <stdio.h>

#include "tests/support/contests.h"
#include "tests/support/in_process.h"
#include "tests/support/nav_levels.h"
#include "tests/support/timing.h"

enum { SPAWNED = 50000 };

/* Scattered blocks, with about 60 open cells for each bot. The caller frees the rows. */
static char **field_for(int bots) {
    rng random = {7};
    int side = (int)sqrt(bots * 70.0);
    level *l = level_of_noise(&random, side, side, 4, 0.14f);
    char **rows = level_as_rows(l);
    level_destroy(l);
    return rows;
}

static void time_game(const char *label, const char *game, const char *mode, const char *brain, int bots,
                      double seconds, bool on_field) {
    char **rows = on_field ? field_for(bots) : NULL;
    in_process host = {.timed = true, .weighed = true};
    sandbox_options options = {.rows = (const char *const *)rows,
                               .bots = bots,
                               .seed = 1,
                               .seconds = seconds,
                               .mode = mode,
                               .players = &(sandbox_player){brain},
                               .player_count = 1};
    sandbox_result result = contest_play(game, options, &host);
    double ns = (double)host.snapshot_ns;
    printf("%-24s %6d %12.0f %10.2f %9.1f %8u %7u\n", label, bots, ns / (double)result.ticks / bots,
           ns / (double)result.ticks / 1e6, host.held_bytes / bots / 1024, result.total.shots,
           result.total.kills);
    sandbox_result_free(&result);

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

int main(void) {
    printf("\n%-24s %6s %12s %10s %9s %8s %7s\n", "Whole bots", "bots", "ns/bot/tick", "ms/tick", "KB a bot",
           "shots", "kills");
    time_game("fighting skirmishers", "turf", "fight", NULL, 1000, 20, true);
    time_game("fighting skirmishers", "turf", "fight", NULL, 100, 60, true);
    time_game("fighting skirmishers", "turf", "fight", NULL, 10000, 3, true);
    time_game("skirmishers, trinkets", "turf", "trinkets", NULL, 1000, 10, true);
    time_game("fighting guards", "turf", "fight", "guard", 1000, 20, true);
    time_game("fighting guards", "turf", "fight", "guard", 10000, 3, true);
    time_game("brawlers", "arena", NULL, "brawler", 1000, 10, true);
    time_game("fighters", "space", NULL, NULL, 1000, 10, false);
    time_game("derps", "arena", NULL, NULL, 1000, 10, true);
    time_game("explorers", "dungeon", NULL, NULL, 4, 600, false);

    printf("\n%-24s %14s %16s\n", "Spawning, client included", "first bot, us", "each of 50,000, us");
    static const char *const brains[] = {"runner", "derp", "skirmisher", "explorer"};
    for (size_t i = 0; i < COUNT_OF(brains); i++)
        time_spawn(brains[i]);
    return 0;
}
