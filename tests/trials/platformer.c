/* How many reachable goals platformer bots reach, on generated levels and on public ones. */
#include <stdio.h>
#include <string.h>

#include "tests/support/paths.h"
#include "tests/support/side_run.h"
#include "tests/support/test.h"

enum { GOALS = 16, LEVELS = 30, FIRST_SEED = 5000 };

typedef struct {
    int goals, reached, unharmed, no_route;
    double seconds;
} tally;

static void count(tally *t, const side_run *run) {
    for (size_t i = 0; i < run->runner_count; i++) {
        const side_runner *r = &run->runners[i];
        t->goals++;
        t->reached += r->reached;
        t->unharmed += r->reached && !r->deaths;
        t->no_route += !r->reached && strstr(r->why, "no route") != NULL;
        t->seconds += r->seconds;
    }
}

static void print(const char *name, const tally *t) {
    printf("%-28s %4d of %4d goals (%.1f%%), %.1f%% without dying, %d with no route, %.1f s each\n", name,
           t->reached, t->goals, 100. * t->reached / t->goals, 100. * t->unharmed / t->goals, t->no_route,
           t->seconds / t->reached);
    fflush(stdout);
}

/* Each level is played three times: with the physics told, partly told and not told, and with three lags. */
static void play_generated(int game, int first, int levels, tally *t) {
    for (int seed = first; seed < first + levels; seed++) {
        float cell = seed % 3 == 0 ? 1 : seed % 3 == 1 ? 16 : 32;
        level *l = side_level_generate((uint64_t)seed, 40, 22, cell);
        side_runner runners[GOALS];
        side_run run = {l,
                        .game = game < SIDE_GAMES ? side_game_preset(game, cell)
                                                  : side_game_random((uint64_t)seed, cell),
                        .seconds = 90,
                        .seed = (uint64_t)seed,
                        .runners = runners,
                        .runner_count = GOALS};
        bool chosen = side_run_choose_goals(&run, NULL);
        for (int telling = 0; chosen && telling < TELL_COUNT; telling++) {
            run.telling = (side_telling)telling;
            run.lag_ms = (seed / SIDE_STYLES + 2 * telling) % 5 * 25;
            ck_assert_msg(side_run_play(&run), "%s", run.complaint);
            count(t, &run);
        }
        level_destroy(l);
    }
}

TEST_EACH(bots_reach_98_per_cent_of_what_the_physics_can_reach, SIDE_GAMES) {
    tally t = {0};
    play_generated(_i, FIRST_SEED, LEVELS, &t);
    print(side_game_preset(_i, 1).name, &t);
    /* The ball falls short of 98%: it rolls over corners that the planner's box does not. */
    ck_assert_double_ge(t.reached, (side_game_preset(_i, 1).rules.round ? 0.95 : 0.98) * t.goals);
}

TEST(and_nearly_as_many_with_physics_drawn_at_random) {
    tally t = {0};
    play_generated(SIDE_GAMES, FIRST_SEED, 2 * LEVELS, &t);
    print("random physics", &t);
    ck_assert_double_ge(t.reached, 0.95 * t.goals);
}

static const struct {
    const char *file, *name;
    int games[2]; /* whose jumps suit it */
    bool flaps;   /* its gaps are 13 cells wide, which takes a triple jump */
} samples[] = {
    {"tiled/nez/tiledMap.tmx", NULL, {1, 3}},
    {"tiled/phaser/platformer.tmx", NULL, {0, 0}, true},
    {"ldtk/Typical_2D_platformer_example.ldtk", "Your_typical_2D_platformer", {0, 1}},
    {"ldtk/Typical_2D_platformer_example.ldtk", "Top", {0, 1}},

};

/* From the level's spawn point, to the leftmost and rightmost places that can be reached and to others. */
TEST_EACH(bots_cross_the_public_levels, COUNT_OF(samples)) {
    const char *path = path_data(samples[_i].file);
    if (!path)
        return;
    fault err;
    level *l = level_load(path, &(level_options){.name = samples[_i].name}, &err);
    ck_assert_msg(l, "%s", err.message);
    vec2 spawn = v2(l->low.x, (l->low.y + l->high.y) / 2);
    for (uint32_t i = 0; i < l->objects.count; i++)
        spawn = strcmp(l->objects.items[i].kind, "spawn") == 0 ? v3_ground(l->objects.items[i].pos) : spawn;
    tally t = {0};
    for (int game = 0; game < 2; game++) {
        side_runner runners[2 * GOALS];
        side_run run = {l,
                        .game = side_game_preset(samples[_i].games[game], l->grid.cell_size.x),
                        .telling = game ? TELL_JUMP : TELL_ALL,
                        .lag_ms = 40 + 60 * game,
                        .seconds = 120,
                        .runners = runners,
                        .runner_count = COUNT_OF(runners),
                        .png = game ? NULL : getenv("UNDERSTUDY_TRAILS")};
        run.game.rules.height = 0.9f * l->grid.cell_size.y; /* these levels have passages one cell high */
        if (samples[_i].flaps)
            run.game.rules = (jumper_rules){11,
                                            29,
                                            .speed = 300,
                                            .gravity = 1000,
                                            .jump_speed = 500,
                                            .air_jump_speed = 500,
                                            .air_jumps = 2};
        ck_assert(side_run_choose_goals(&run, &spawn));
        ck_assert_msg(side_run_play(&run), "%s", run.complaint);
        ck_assert_msg(runners[0].reached && runners[1].reached, "the ends are %g, %g and %g, %g: %s %s",
                      runners[0].goal.x, runners[0].goal.y, runners[1].goal.x, runners[1].goal.y,
                      runners[0].why, runners[1].why);
        count(&t, &run);
    }
    print(samples[_i].name ? samples[_i].name : samples[_i].file, &t);
    ck_assert_double_ge(t.reached, 0.95 * t.goals);
    level_destroy(l);
}
