/* Sample games played in this process, for measuring brains against each other. Within
 * TEST_SETTINGS they are played on two storeys too. A failure aborts. */
#pragma once
#include "sandbox/sandbox.h"
#include "tests/support/in_process.h"

/* The caller frees the result. `host` (may be NULL) can measure the match. */
sandbox_result contest_play(const char *game, sandbox_options options, in_process *host);

/* How many of `count` seeded duels to the death `first` wins. The two take turns at each starting place, and
 * a duel that nobody has won after two minutes is no win. */
int contest_duels(const char *game, const char *mode, sandbox_player first, sandbox_player second, int count,
                  uint64_t seed);

/* The share of time that a ship spends within six radii of one of its own side, in a dogfight of twenty. */
double contest_bunching(const char *params, uint64_t seed, double seconds);
/* Each of the fighter's ranges, fixed at its middle. */
#define FIGHTERS_ALIKE \
    "{\"near\": \"0.235 weapon_range\", \"far\": \"1.6 weapon_range\", \"throttle\": 0.8, " \
    "\"patience\": 5, \"quarter\": 180}"
