/* The shipped brains in the sample games, at length. TRIAL_SEED picks other matches. */
#include <stdio.h>

#include "tests/support/contests.h"
#include "tests/support/floor_plan.h"
#include "tests/support/test.h"

enum { DUELS = 200, DUNGEONS = 200 };

static uint64_t first_seed(void) {
    return getenv("TRIAL_SEED") ? strtoull(getenv("TRIAL_SEED"), NULL, 10) : 1;
}

static const char *const setting_names[PLAN_SETTINGS] = {"flat", "two storeys", "first person"};

static void climb_the_ladder_of_skill(const char *brain, const char *game, const char *mode) {
    int least = DUELS;
    printf("%-10s %-12s wins of %d duels:", brain, setting_names[test_setting], DUELS);
    for (int step = 1; step <= 4; step++) {
        sandbox_player better = {brain, 0.25f * (float)step, true},
                       worse = {brain, 0.25f * (float)(step - 1), true};
        int wins = contest_duels(game, mode, better, worse, DUELS, first_seed() + (uint64_t)step * DUELS);
        printf("  %g over %g: %d", better.skill, worse.skill, wins);
        least = wins < least ? wins : least;
    }
    printf("\n");
    fflush(stdout);
    ck_assert_int_ge(least, DUELS * 60 / 100);
}

TEST_SETTINGS(each_step_of_a_skirmishers_skill_wins_most_duels, 1) {
    climb_the_ladder_of_skill("skirmisher", "turf", "fight");
}

TEST_EACH(each_step_of_skill_wins_most_duels, 2) {
    climb_the_ladder_of_skill(_i ? "brawler" : "fighter", _i ? "arena" : "space", NULL);
}

TEST(brawler_beats_derp) {
    int wins = contest_duels("arena", NULL, (sandbox_player){"brawler"}, (sandbox_player){"derp"}, DUELS,
                             first_seed());
    printf("brawler beats derp in %d of %d duels\n", wins, DUELS);
    fflush(stdout);
    ck_assert_int_ge(wins, DUELS * 75 / 100);
}

TEST(fighters_with_ranges_bunch_half_as_long) {
    enum { MATCHES = 20 };
    double varied = 0, alike = 0;
    for (uint64_t seed = first_seed(); seed < first_seed() + MATCHES; seed++) {
        varied += contest_bunching(NULL, seed, 60) / MATCHES;
        alike += contest_bunching(FIGHTERS_ALIKE, seed, 60) / MATCHES;
    }
    printf("time bunched: %.1f%% with ranges, %.1f%% with each range at its middle; ratio %.2f\n",
           100 * varied, 100 * alike, varied / alike);
    fflush(stdout);
    ck_assert_double_le(varied, alike / 2);
}

TEST_SETTINGS(skirmishers_score_in_both_modes_at_both_scales, 2) {
    static const char *const modes[] = {"targets", "trinkets"};
    for (int scale = 1; scale <= 32; scale += 31) {
        uint32_t total = 0, least = UINT32_MAX;
        for (uint64_t seed = first_seed(); seed < first_seed() + 10; seed++) {
            sandbox_result result = contest_play(
                "turf",
                (sandbox_options){.scale = (float)scale, .seed = seed, .seconds = 60, .mode = modes[_i]},
                NULL);
            total += result.total.score;
            least = result.total.score < least ? result.total.score : least;
            sandbox_result_free(&result);
        }
        printf("%-8s %-12s at %2d units a cell: %.1f points a minute, and at least %u\n", modes[_i],
               setting_names[test_setting], scale, total / 10.0, least);
        ck_assert_uint_ge(least, 10);
    }
}

/* Alone and in fours, as a beginner and with lag. */
TEST_EACH(explorers_finish_generated_dungeons, 4) {
    static const struct {
        int bots, lag_ms;
        float skill;
    } setups[] = {{4, 0, 0.6f}, {1, 0, 0.6f}, {1, 100, 0.6f}, {1, 0, 0.1f}};
    int finished = 0, stuck = 0;
    double seconds = 0;
    for (uint64_t seed = first_seed(); seed < first_seed() + DUNGEONS; seed++) {
        sandbox_player player = {.skill = setups[_i].skill};
        sandbox_options options = {.bots = setups[_i].bots,
                                   .seed = seed,
                                   .lag_ms = setups[_i].lag_ms,
                                   .players = &player,
                                   .player_count = 1};
        sandbox_result result = contest_play("dungeon", options, NULL);
        bool all = true;
        for (uint32_t i = 0; i < result.bots.count; i++)
            all &= result.bots.items[i].finished;
        if (!all)
            printf("not finished: dungeon --seed %llu\n", (unsigned long long)seed);
        finished += all;
        stuck += (int)result.stuck;
        seconds += result.seconds / DUNGEONS;
        sandbox_result_free(&result);
    }
    printf("%d explorers, skill %g, lag %3d ms: all finished in %d of %d dungeons, in %.0f s on average, "
           "with %d stuck events\n",
           setups[_i].bots, setups[_i].skill, setups[_i].lag_ms, finished, DUNGEONS, seconds, stuck);
    fflush(stdout);
    ck_assert_int_ge(finished, DUNGEONS * 99 / 100);
}
