/* How often an intruder gets away from a squad, and from the same guards when they do not call each other.
 * One that is still at large when time runs out counts as an escape. */
#include <stdio.h>

#include "sandbox/buildings.h"
#include "sandbox/sandbox.h"
#include "tests/support/breakout.h"
#include "tests/support/in_process.h"
#include "tests/support/nav_levels.h"
#include "tests/support/test.h"

enum { RUNS = 500, GUARDS = 5, EXITS = 3, LAYOUTS = 4, BUILDINGS = 3 };
#define SECONDS 60

static const char *const guard_params[] = {"{\"help\": false}", "{}"};
static const char *const layouts[LAYOUTS] = {"rooms, narrow doors", "rooms, wide doors", "caves", "blocks"};

static level *generate(int layout, rng *random) {
    vec3 centres[9];
    return layout < 2    ? level_of_rooms(random, 3, 1 + 2 * layout, centres)
           : layout == 2 ? level_of_caves(random, 64, 64)
                         : level_of_noise(random, 60, 60, 12, 0.45f);
}

/* The intruder starts near the middle, with one guard a few steps off and facing it. The other guards are
 * anywhere out of weapon range, and the exits are toward the edge. */
static breakout_options set_scene(const level *l, rng *random) {
    breakout_options options = {.level = l, .guard_count = GUARDS, .exit_count = EXITS};
    terrain ground;
    fault err;
    ck_assert(terrain_init(&ground, l, 0.33f, &err));
    options.intruder = terrain_nearest_spot(&ground, v2_scale(v3_ground(l->high), 0.5f));
    for (int i = 0, tries = 0; i < GUARDS + EXITS; tries++) {
        vec2 spot = terrain_random_spot(&ground, random), to = v2_sub(options.intruder, spot);
        float distance = v2_length(to), ease = 1 + (float)tries / 20000;
        bool fits = i == 0 ? distance > 6 / ease && distance < 9 &&
                                 terrain_clear(&ground, spot, options.intruder, 0.1f)
                           : distance > (i < GUARDS ? 10 : l->high.x * 0.42f) / ease;
        if (!fits)
            continue;
        *(i < GUARDS ? &options.guards[i] : &options.exits[i - GUARDS]) = spot;
        i++;
    }
    options.facings[0] = v2_sub(options.intruder, options.guards[0]);
    terrain_deinit(&ground);
    return options;
}

static bool escapes(breakout_options options, bool coordinated) {
    in_process host = {0};
    breakout game;
    options.connection.transport = in_process_transport(&host);
    options.params = guard_params[coordinated];
    breakout_init(&game, &options);
    breakout_play(&game, SECONDS);
    bool got_away = game.health > 0;
    breakout_deinit(&game);
    return got_away;
}

static void print_tally(const char *name, int runs, const int escaped[2]) {
    printf("%-20s %3d runs: %3d escapes from lone guards, %3d from a squad\n", name, runs, escaped[0],
           escaped[1]);
    fflush(stdout);
}

TEST(in_heist_a_squad_halves_the_escapes) {
    int escaped[BUILDINGS + 1][2] = {0};
    for (int run = 0; run < RUNS; run++)
        for (int coordinated = 0; coordinated < 2; coordinated++) {
            in_process host = {0};
            sandbox_options options = {.seed = (uint64_t)run + 1,
                                       .mode = building_names[run % BUILDINGS],
                                       .players = &(sandbox_player){.params = guard_params[coordinated]},
                                       .player_count = 1,
                                       .client.transport = in_process_transport(&host)};
            sandbox_result result;
            fault err;
            ck_assert_msg(sandbox_play("heist", &options, &result, &err), "%s", err.message);
            escaped[run % BUILDINGS][coordinated] += !result.bots.items[0].deaths;
            escaped[BUILDINGS][coordinated] += !result.bots.items[0].deaths;
            sandbox_result_free(&result);
        }
    for (int i = 0; i < BUILDINGS; i++)
        print_tally(building_names[i], (RUNS + BUILDINGS - 1 - i) / BUILDINGS, escaped[i]);
    print_tally("all of heist", RUNS, escaped[BUILDINGS]);
    ck_assert_int_le(2 * escaped[BUILDINGS][1], escaped[BUILDINGS][0]);
}

/* Here the guards are placed at random, and often none is near enough to get in the intruder's way. */
TEST(from_above_a_squad_cuts_the_escapes_by_a_third) {
    int escaped[LAYOUTS + 1][2] = {0};
    for (int run = 0; run < RUNS; run++) {
        rng random = rng_stream((uint64_t)run, 0);
        level *l = generate(run % LAYOUTS, &random);
        breakout_options options = set_scene(l, &random);
        options.seed = (uint64_t)run;
        for (int coordinated = 0; coordinated < 2; coordinated++) {
            bool got_away = escapes(options, coordinated);
            escaped[run % LAYOUTS][coordinated] += got_away;
            escaped[LAYOUTS][coordinated] += got_away;
        }
        level_destroy(l);
    }
    for (int i = 0; i <= LAYOUTS; i++)
        print_tally(i < LAYOUTS ? layouts[i] : "all from above", i < LAYOUTS ? RUNS / LAYOUTS : RUNS,
                    escaped[i]);
    ck_assert_int_le(3 * escaped[LAYOUTS][1], 2 * escaped[LAYOUTS][0]);
}
