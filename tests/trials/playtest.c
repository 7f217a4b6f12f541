/* Playtests of generated dungeons: sound ones must pass, and planted faults must be found and placed. */
#include <stdio.h>

#include "sandbox/dungeon_plan.h"
#include "tests/support/paths.h"
#include "tests/support/playtest.h"
#include "tests/support/test.h"

enum { SOUND_DUNGEONS = 200, DUNGEONS_A_FAULT = 40, CELL = 32, PLACED_CELLS = 4 };

/* TRIAL_SEED picks other dungeons. */
static int first_seed(void) {
    return getenv("TRIAL_SEED") ? (int)strtol(getenv("TRIAL_SEED"), NULL, 10) : 1;
}

TEST(sound_dungeons_are_finished_with_no_finding) {
    playtest_result it = playtest_program("--runs %d --seed %d --no-recording --timeout 3000 -- %s dungeon",
                                          SOUND_DUNGEONS, first_seed(), path_built("understudy-sandbox"));
    const json_t *runs = message_at(it.report, "runs");
    int finished = 0;
    for (size_t i = 0; i < json_array_size(runs); i++)
        finished += message_number(json_array_get(runs, i), "finished") ==
                    message_number(json_array_get(runs, i), "bots");
    printf("%sEvery explorer finished in %d of %d dungeons\n", it.output, finished, SOUND_DUNGEONS);
    fflush(stdout);
    ck_assert_int_ge(finished, SOUND_DUNGEONS * 99 / 100);
    ck_assert_int_eq(it.status, 0);
    json_decref(it.report);
}

/* To save time it takes a single run where the default is four, and tests walls only when there is a hole to
 * find. A crash is placed by comparing runs, so that gets its four. Only a finding's main pin counts. */
static void find_planted(dungeon_fault planted, const char *kind) {
    int placed = 0;
    for (int i = 0; i < DUNGEONS_A_FAULT; i++) {
        int seed = first_seed() + ((int)planted - 1) * DUNGEONS_A_FAULT + i;
        dungeon_site site;
        fault err;
        level_destroy(dungeon_plan((uint64_t)seed, 1 + seed % DUNGEON_LONGEST_CHAIN, planted, &site, &err));
        vec2 at = v2_scale(v2_add(site.low, site.high), CELL / 2.f);
        playtest_result it = playtest_program(
            "--runs %d --test-walls %s --no-recording --seconds %d -- %s dungeon --seed %d --fault %s",
            planted == PLANT_CRASH ? 4 : 1, planted == PLANT_HOLE ? "all" : "none",
            planted == PLANT_INVISIBLE_WALL ? 180 : 1800, path_built("understudy-sandbox"), seed,
            dungeon_fault_names[planted]);
        const json_t *finding = playtest_finding(it.report, kind, at.x, at.y, PLACED_CELLS * CELL);
        bool found = it.status == 1 && hypot(message_number(finding, "pos.0") - at.x,
                                             message_number(finding, "pos.1") - at.y) <= PLACED_CELLS * CELL;
        if (!found)
            printf("missed: dungeon --seed %d --fault %s, at %g, %g\n", seed, dungeon_fault_names[planted],
                   at.x, at.y);
        fflush(stdout);
        placed += found;
        json_decref(it.report);
    }
    printf("%s: found within %d cells in %d of %d dungeons\n", dungeon_fault_names[planted], PLACED_CELLS,
           placed, DUNGEONS_A_FAULT);
    fflush(stdout);
    ck_assert_int_ge(placed, DUNGEONS_A_FAULT * 95 / 100);
}

TEST(a_sealed_exit_is_found) {
    find_planted(PLANT_SEALED_EXIT, "unreached_exit");
}

TEST(a_key_behind_its_door_is_found) {
    find_planted(PLANT_KEY_BEHIND_DOOR, "key_behind_door");
}

TEST(an_invisible_wall_is_found) {
    find_planted(PLANT_INVISIBLE_WALL, "stuck");
}

TEST(a_hole_in_a_wall_is_found) {
    find_planted(PLANT_HOLE, "through_wall");
}

TEST(a_crash_is_found) {
    find_planted(PLANT_CRASH, "crash");
}
