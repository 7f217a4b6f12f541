#include "tests/support/contests.h"

#include <stdio.h>
#include <string.h>

#include "sandbox/game.h"
#include "tests/support/floor_plan.h"

enum { SHIPS = 20, BUNCHED_RADII = 6 };

static void ignore_late_arrivals(void *context, const char *code, const char *message) {
    (void)context;
    if (strcmp(code, "no_entity") != 0)
        fprintf(stderr, "%s: %s\n", code, message);
}

sandbox_result contest_play(const char *game, sandbox_options options, in_process *host) {
    in_process own = {0};
    sandbox_result result;
    fault err;
    if (test_setting != ON_GRID) {
        options.three_d = true;
        options.moves = test_setting == IN_FIRST_PERSON ? "first_person" : "stick";
    }
    options.client = (understudy_options){.transport = in_process_transport(host ? host : &own),
                                          .log = ignore_late_arrivals};
    if (!sandbox_play(game, &options, &result, &err)) {
        fprintf(stderr, "%s: %s\n", game, err.message);
        abort();
    }

    return result;
}

int contest_duels(const char *game, const char *mode, sandbox_player first, sandbox_player second, int count,
                  uint64_t seed) {
    int wins = 0;
    for (int i = 0; i < count; i++) {
        int side = i % 2;
        sandbox_player players[2] = {side ? second : first, side ? first : second};
        sandbox_options options = {.bots = 2,
                                   .seed = seed + (uint64_t)i,
                                   .seconds = 120,
                                   .mode = mode,
                                   .one_life = true,
                                   .players = players,
                                   .player_count = 2};
        sandbox_result result = contest_play(game, options, NULL);
        wins += !result.bots.items[side].deaths && result.bots.items[!side].deaths;
        sandbox_result_free(&result);
    }
    return wins;
}

typedef struct {
    double bunched, flown;
} flight_log;

static bool count_bunched(void *context, sandbox *s) {
    flight_log *log = context;
    for (uint32_t i = 0; i < s->shown.count; i++) {
        const understudy_entity *ship = &s->shown.items[i];
        bool bunched = false;
        for (uint32_t k = 0; ship->id <= SHIPS && k < s->shown.count; k++) {
            const understudy_entity *other = &s->shown.items[k];
            bunched |=
                k != i && other->id <= SHIPS && other->team == ship->team &&
                v2_distance(sandbox_flat(ship->pos), sandbox_flat(other->pos)) < BUNCHED_RADII * ship->radius;
        }
        log->bunched += bunched;
        log->flown += ship->id <= SHIPS;
    }
    return true;
}

double contest_bunching(const char *params, uint64_t seed, double seconds) {
    flight_log log = {0};
    sandbox_player player = {.params = params};
    sandbox_options options = {.bots = SHIPS,
                               .seed = seed,
                               .seconds = seconds,
                               .players = &player,
                               .player_count = 1,
                               .watch = count_bunched,
                               .watch_context = &log};
    sandbox_result result = contest_play("space", options, NULL);
    sandbox_result_free(&result);
    return log.bunched / log.flown;
}
