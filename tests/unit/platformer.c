/* Platformer bots in the sandbox's physics. TEST_EACH runs a test for each game, with a lag to go with it. */
#include <string.h>

#include "level/build.h"
#include "tests/support/side_run.h"
#include "tests/support/test.h"

#define CELL 32.f
#define ROWS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    side_run run;
    side_runner runner;
    level *level;
    const char *const *rows;
} trip;

/* From `a` to `b`. */
static void trip_init(trip *t, const char *const *rows, int game) {
    *t = (trip){
        .runner.goal = side_level_mark(rows, CELL, 'b'), .level = side_level_from_rows(rows, CELL), rows};
    t->run = (side_run){t->level,
                        .game = side_game_preset(game % SIDE_GAMES, CELL),
                        .lag_ms = (game * 67 + 100) % 101,
                        .seconds = 60,
                        .start = side_level_mark(rows, CELL, 'a'),
                        .runners = &t->runner,
                        .runner_count = 1};
}

static void add_portal(trip *t, crossing how, vec2 entry, vec2 exit, uint32_t entity, char *press) {
    float half = t->run.game.rules.height / 2;
    fault err;
    level_portal portal = {how,   {entry.x, entry.y - half}, {exit.x, exit.y - half}, NO_ID,
                           NO_ID, .entity = entity,          .press = press};
    ck_assert(level_add_portal(t->level, &portal, &err));
}

static void play(trip *t) {
    ck_assert_msg(side_run_play(&t->run), "%s", t->run.complaint);
    level_destroy(t->level);
}

static void play_to_goal(trip *t) {
    play(t);
    const side_runner *r = &t->runner;
    ck_assert_msg(r->reached && r->said_arrived && !r->deaths && !*t->run.complaint,
                  "%s: at %g, %g after %d deaths; %s %s", t->run.game.name, r->body.feet.x / CELL,
                  r->body.feet.y / CELL, r->deaths, r->why, t->run.complaint);
}

static const char *const course[] = {
    "..............................",  "..............................",
    "..............................",  "..b...........................",
    "#####..---..#######+####......",  "...................H..........",
    "...................H..........",  "...................H..........",
    "...................H..........",  "...................H..........",
    "...................H..........",  "...................H..........",
    "...................H..........",  "...................H..........",
    "...................H..........",  "...................H..........",
    "........../##\\.....H..........", "a......../####\\....H..........",
    "#####^^#######################",  NULL,
};

TEST_EACH(it_crosses_pits_slopes_and_ladders_whatever_it_is_told, SIDE_GAMES *TELL_COUNT) {
    trip t;
    trip_init(&t, course, _i);
    t.run.telling = (side_telling)(_i / SIDE_GAMES);
    t.run.hides_velocity = _i % 3 == 1;
    t.run.y_up = _i % 2;
    play_to_goal(&t);
    ck_assert_int_eq(t.runner.stuck, 0);
}

TEST_EACH(it_reaches_what_a_search_of_the_physics_reaches, SIDE_STYLES) {
    level *l = side_level_generate(1001 + (uint64_t)_i, 24, 16, CELL);
    side_runner runners[12];
    side_run run = {l,
                    .game = side_game_preset(0, CELL),
                    .lag_ms = 50,
                    .seconds = 60,
                    .runners = runners,
                    .runner_count = COUNT_OF(runners)};
    ck_assert(side_run_choose_goals(&run, NULL));
    ck_assert(side_run_play(&run));
    uint64_t hash = run.hash;
    int reached = 0;
    for (size_t i = 0; i < COUNT_OF(runners); i++)
        reached += runners[i].reached;
    ck_assert_int_eq(reached, COUNT_OF(runners));
    run.hash = 0;
    ck_assert(side_run_play(&run));
    ck_assert_uint_eq(run.hash, hash);
    level_destroy(l);
}

static const char *const shaft[] = {
    "..............", "..............", "..............", "b.............", "#####..#######",
    "..............", "..............", "..............", "..............", "..............",
    "..............", "..............", "..............", "..............", "..............",
    "..............", "..............", "...........a..", "##############", NULL,
};

TEST_EACH(it_calls_a_lift_waits_rides_and_steps_off, 3 * SIDE_GAMES) {
    trip t;
    trip_init(&t, shaft, _i);
    vec2 top = v2(6 * CELL, 4 * CELL), bottom = v2(6 * CELL, 18 * CELL);
    /* One that is away and must be called, one that is there, and one that never stops for long. */
    int kind = _i / SIDE_GAMES;
    side_lift lift = {{kind == 1 ? bottom : top, kind == 1 ? top : bottom}, CELL, 4 * CELL, 0.8f, kind < 2};
    t.run.lifts = &lift;
    t.run.lift_count = 1;
    t.run.hides_velocity = _i % 2;
    add_portal(&t, CROSS_LIFT, bottom, top, 1000, "use");
    play_to_goal(&t);
    ck_assert_float_lt(t.runner.seconds, 16);
}

TEST_EACH(it_rides_a_moving_platform_over_a_pit, 3 * SIDE_GAMES) {
    trip t;
    trip_init(&t,
              ROWS("..........................................", "..........................................",
                   "..........................................", "..........................................",
                   "..........................................", "..........................................",
                   ".a......................................b.", "####..................................####",
                   "####^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^####"),
              _i);
    /* It touches the banks and pauses, turns at once, or stops short of them and a little high. */
    int kind = _i / SIDE_GAMES;
    float gap = kind == 2 ? 0.8f : 0, y = kind == 2 ? 6.5f : 7;
    side_lift ferry = {{v2((36.5f - gap) * CELL, y * CELL), v2((5.5f + gap) * CELL, y * CELL)},
                       1.5f * CELL,
                       3 * CELL,
                       kind == 0};
    t.run.lifts = &ferry;
    t.run.lift_count = 1;
    add_portal(&t, CROSS_LIFT, ferry.ends[1], ferry.ends[0], 1000, NULL);
    play_to_goal(&t);
    ck_assert_float_lt(t.runner.seconds, 28);
}

static void work_teleporter(side_run *run, understudy *client, float time) {
    (void)client, (void)time;
    jumper *body = &run->runners[0].body;
    if (run->buttons & 2 && fabsf(body->feet.x - 4.5f * CELL) < CELL / 2)
        body->feet.x = 12.5f * CELL;
}

static void work_spring(side_run *run, understudy *client, float time) {
    (void)client, (void)time;
    jumper *body = &run->runners[0].body;
    const jumper_rules *rules = &run->game.rules;
    if (body->grounded && fabsf(body->feet.x - 3.5f * CELL) < CELL / 2 && body->feet.y > 17 * CELL) {
        body->vel = v2(0, -sqrtf(2 * maxf(rules->gravity, rules->release_gravity) * 16 * CELL));
        body->grounded = false;
    }
}

TEST_EACH(it_uses_teleports_and_springs, 2 * SIDE_GAMES) {
    trip t;
    if (_i < SIDE_GAMES) {
        trip_init(&t, ROWS("........#.......", "........#.......", "a...c...#...d..b"), _i);
        add_portal(&t, CROSS_TELEPORT, side_level_mark(t.rows, CELL, 'c'), side_level_mark(t.rows, CELL, 'd'),
                   NO_ID, "use");
        t.run.meddle = work_teleporter;
    } else {
        trip_init(&t,
                  ROWS("........", "........", "........", "........", "......db", ".....###", "........",
                       "........", "........", "........", "........", "........", "........", "........",
                       "........", "........", "........", "...c...a"),
                  _i);
        add_portal(&t, CROSS_ACTION, side_level_mark(t.rows, CELL, 'c'), side_level_mark(t.rows, CELL, 'd'),
                   NO_ID, NULL);
        t.run.meddle = work_spring;
    }
    play_to_goal(&t);
}

TEST(a_crossing_that_keeps_failing_is_reported_and_avoided) {
    trip t;
    trip_init(&t,
              ROWS("................", "................", "................", "b...............",
                   "--############+#", "..............H.", "..a...........H."),
              0);
    level *real = side_level_from_rows(ROWS("................", "................", "................",
                                            "................", "##############+#", "..............H.",
                                            "..............H."),
                                       CELL);
    t.run.real_level = real;
    play_to_goal(&t);
    assert_contains(t.runner.why, "failed 3 times; it will look for another way");
    ck_assert_int_ge(t.runner.stuck, 1);
    ck_assert_int_ge(t.runner.freed, 1);
    level_destroy(real);
}

TEST_EACH(it_jumps_an_unknown_crate_and_gives_up_at_an_unknown_wall, 2 * SIDE_GAMES) {
    trip t;
    trip_init(&t, ROWS("..........", "..........", "..........", "..........", "a........b"), _i);
    const char *upper = _i < SIDE_GAMES ? ".........." : ".....#....";
    level *real = side_level_from_rows(ROWS(upper, upper, upper, upper, ".....#...."), CELL);
    t.run.real_level = real;
    if (_i < SIDE_GAMES) {
        play_to_goal(&t);
    } else {
        play(&t);
        ck_assert(t.runner.said_failed && t.runner.stuck > 0);
        assert_contains(t.runner.why, "not in the level");
    }
    level_destroy(real);
}

TEST_EACH(it_says_that_a_goal_is_out_of_reach_and_stays_on_its_ledge, SIDE_GAMES) {
    trip t;
    trip_init(&t,
              ROWS("........................................", "........................................",
                   "........................................", "........................................",
                   "..a...................................b.", "###^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^###"),
              _i);
    play(&t);
    ck_assert(t.runner.said_failed && !t.runner.deaths);
    assert_contains(t.runner.why, "no route leads there");
}

static void add_hazard(side_run *run, understudy *client, float time) {
    (void)time;
    understudy_add(
        client, &(understudy_entity){50, "hazard", {8 * CELL, 5.75f * CELL}, .size = {CELL / 2, CELL / 2}});
    side_runner *runner = run->runners;
    runner->deaths += fabsf(runner->body.feet.x - 8 * CELL) < CELL / 4 + run->game.rules.half_width &&
                      runner->body.feet.y > 5.5f * CELL;
}

TEST_EACH(it_jumps_over_a_hazard_that_is_an_entity, SIDE_GAMES) {
    trip t;
    trip_init(&t,
              ROWS("................", "................", "................", "................",
                   "................", "a..............b"),
              _i);
    t.run.meddle = add_hazard;
    play_to_goal(&t);
}

static void push_once(side_run *run, understudy *client, float time) {
    if (time == 0) {
        understudy_stop(client, 1);
        run->runners[0].body.vel.x = run->game.rules.speed;
    }
}

TEST_EACH(an_idle_body_that_is_pushed_stops_before_the_edge, SIDE_GAMES) {
    trip t;
    trip_init(&t, ROWS("........", "........", "b.a.....", "####^^^^"), _i);
    t.run.meddle = push_once;
    t.run.seconds = 3;
    play(&t);
    ck_assert_int_eq(t.runner.deaths, 0);
}

static void head_straight_there(side_run *run, understudy *client, float time) {
    (void)run;
    if (time == 0)
        ck_assert(understudy_load_brain(client, "runner", "states: {go: {do: [{turn_toward: order}]}}"));
}

TEST_EACH(a_body_that_is_told_a_direction_runs_to_the_edge_and_no_further, SIDE_GAMES) {
    trip t;
    trip_init(&t, ROWS("................", "................", "a..............b", "########^^^^####"), _i);
    t.run.meddle = head_straight_there;
    t.run.seconds = 5;
    play(&t);
    ck_assert_int_eq(t.runner.deaths, 0);
    ck_assert_float_gt(t.runner.body.feet.x, 7 * CELL);
}

static const char *const corridor[] = {
    "..............................", "..............................", "..............................",
    "..............................", "..............a..............b", NULL,
};

static void stun_for_a_while(side_run *run, understudy *client, float time) {
    (void)client;
    run->runners[0].stunned = time > 0.3f && time < 6;
}

TEST_EACH(a_stunned_body_is_not_stuck_and_goes_on_afterwards, 2 * SIDE_GAMES) {
    trip t;
    trip_init(&t, corridor, _i);
    t.run.telling = _i < SIDE_GAMES ? TELL_ALL : TELL_NOTHING;
    t.run.meddle = stun_for_a_while;
    play_to_goal(&t);
    ck_assert_int_eq(t.runner.stuck, 0);
    ck_assert_float_gt(t.runner.seconds, 6);
}

static void knock_back(side_run *run, understudy *client, float time) {
    (void)client;
    if (time == 0)
        run->runners[0].body.vel.x = -2 * run->game.rules.speed;
}

TEST_EACH(a_body_that_is_knocked_back_as_it_sets_off_is_not_called_mirrored, SIDE_GAMES) {
    trip t;
    trip_init(&t, corridor, _i);
    t.run.meddle = knock_back;
    play_to_goal(&t);
}

TEST_EACH(a_mirrored_body_is_named, SIDE_GAMES) {
    trip t;
    trip_init(&t, corridor, _i);
    t.run.mirrored = true;
    t.run.seconds = 3;
    play(&t);
    assert_contains(t.run.complaint, "mirrored");
}

TEST_EACH(it_finds_lag_beyond_what_applied_shows, SIDE_GAMES) {
    trip t;
    trip_init(&t, course, _i);
    t.run.realtime = true;
    t.run.lag_ms = 120;
    play_to_goal(&t);
    ck_assert_int_eq(t.runner.stuck, 0);
}

enum { FAST = 3 }; /* the game with an air jump and weak steering in the air */

static void stop_in_mid_air(side_run *run, understudy *client, float time) {
    (void)client, (void)time;
    side_runner *runner = run->runners;
    if (runner->jumps == 1 && runner->body.vel.y < 0 && runner->body.feet.y < 6 * CELL &&
        runner->body.feet.x < 9 * CELL)
        runner->body.vel = v2(-run->game.rules.speed / 4, 0);
}

TEST_EACH(a_jump_that_is_knocked_off_course_does_not_end_in_the_pit, 3) {
    trip t;
    trip_init(&t,
              ROWS("......................", "......................", "......................",
                   "......................", "......................", "......................",
                   "......................", "a....................b", "######^^^^^^^^^^^^^###"),
              FAST + _i * SIDE_GAMES);
    t.run.meddle = stop_in_mid_air;
    play_to_goal(&t);
}

/* Bodies stop each other sideways. */
static void keep_apart(side_run *run) {
    jumper *a = &run->runners[0].body, *b = &run->runners[1].body;
    float gap = b->feet.x - a->feet.x, overlap = 2 * run->game.rules.half_width - fabsf(gap);
    if (overlap > 0 && fabsf(a->feet.y - b->feet.y) < run->game.rules.height) {
        a->feet.x -= copysignf(overlap / 2, gap);
        b->feet.x += copysignf(overlap / 2, gap);
        a->vel.x = b->vel.x = 0;
    }
}

static int laps[2];

static void pace_to_and_fro(side_run *run, understudy *client, float time) {
    keep_apart(run);
    for (uint32_t i = 0; i < 2 && time < run->seconds - 1; i++) {
        side_runner *runner = &run->runners[i];
        if (runner->reached) {
            runner->goal.x = 30 * CELL - runner->goal.x;
            runner->reached = runner->said_arrived = false;
            laps[i]++;
            understudy_goto(client, i + 1,
                            (understudy_vec){runner->goal.x, runner->goal.y - run->game.rules.height / 2}, 0);
        }
    }
}

TEST_EACH(solid_bodies_learn_to_pass_each_other_in_stride, SIDE_GAMES) {
    trip t;
    trip_init(&t, corridor, _i);
    side_runner pair[] = {{.goal = {27.5f * CELL, 5 * CELL}}, {.goal = {2.5f * CELL, 5 * CELL}}};
    t.run.runners = pair;
    t.run.runner_count = 2;
    laps[0] = laps[1] = 0;
    t.run.meddle = pace_to_and_fro;
    play(&t);
    float free_laps = t.run.seconds * t.run.game.rules.speed / (25 * CELL);
    for (int i = 0; i < 2; i++) {
        ck_assert_float_gt((float)laps[i], 0.7f * free_laps);
        ck_assert_int_eq(pair[i].stuck, 0);
    }
}

/* Seconds for which the prey is in a pit with no way out, before it turns up behind its chaser. */
static float prey_in_pit;

static void show_prey(side_run *run, understudy *client, float time) {
    if (time == 0)
        ck_assert(understudy_load_brain(
            client, "runner", "{senses: {anywhere: [player]}, states: {go: {do: [{chase: enemy}]}}}"));
    vec2 feet = time < prey_in_pit ? v2(13.5f * CELL, 16 * CELL) : v2(0.5f * CELL, 3 * CELL);
    understudy_add(client, &(understudy_entity){50, "player", {feet.x, feet.y - run->game.rules.height / 2}});
}

TEST_EACH(a_chaser_drops_where_there_is_no_way_back_only_if_its_prey_stays, 2) {
    trip t;
    trip_init(&t,
              ROWS("...............", "...............", "b......a.......", "##########.....",
                   "##########.....", "##########.....", "##########.....", "##########.....",
                   "##########.....", "##########.....", "##########.....", "##########.....",
                   "##########.....", "##########.....", "##########.....", "##########....."),
              0);
    prey_in_pit = _i ? INFINITY : 5;
    t.run.meddle = show_prey;
    t.run.seconds = 12;
    play(&t);
    ck_assert_float_eq_tol(t.runner.body.feet.y, (_i ? 16 : 3) * CELL, 1);
    ck_assert_float_eq_tol(t.runner.body.feet.x, (_i ? 13.5f : 0.5f) * CELL, 2 * CELL);
}

/* A level whose only way from `a` to `b` is a portal from `c` to `d`. `real` is the level as the game has it.
 */
static const struct {
    crossing how;
    const char *const *rows, *const *real;
} portal_levels[] = {
    {CROSS_WALK, ROWS(".....#.....", ".....#.....", "a..c.#.d..b"),
     ROWS("...........", "...........", "...........")},
    {CROSS_LADDER,
     ROWS("........", "........", "....d..b", "########", "........", "........", "........", "a...c..."),
     ROWS("........", "........", "........", "####+###", "....H...", "....H...", "....H...", "....H...")},
    {CROSS_DROP, ROWS("........", "........", "a...c...", "--------", "........", "........", "....d..b")},
    {CROSS_DOOR, ROWS(".....#.....", ".....#.....", "a..c.#.d..b"),
     ROWS("...........", "...........", "...........")},
};

static bool door_is_open;

/* The door holds the body back until it is used. */
static void work_door(side_run *run, understudy *client, float time) {
    (void)client;
    jumper *body = &run->runners[0].body;
    door_is_open = time > 0 && (door_is_open || (run->buttons & 2 && body->feet.x > 2.5f * CELL));
    if (!door_is_open)
        body->feet.x = minf(body->feet.x, 5 * CELL - run->game.rules.half_width);
}

/* Down with jump lets the body through a one-way floor. */
static void work_trapdoor(side_run *run, understudy *client, float time) {
    (void)client, (void)time;
    jumper *body = &run->runners[0].body;
    if (run->buttons & 1 && run->stick.y > 0.5f && body->feet.y <= 3 * CELL && body->feet.y > 2 * CELL)
        *body = (jumper){.feet = {body->feet.x, 3.2f * CELL}, .held = true};
}

TEST_EACH(it_walks_climbs_drops_and_opens_doors_as_portals_say, COUNT_OF(portal_levels) * SIDE_GAMES) {
    int kind = _i / SIDE_GAMES;
    crossing how = portal_levels[kind].how;
    trip t;
    trip_init(&t, portal_levels[kind].rows, _i);
    level *real = portal_levels[kind].real ? side_level_from_rows(portal_levels[kind].real, CELL) : NULL;
    t.run.real_level = real;
    t.run.meddle = how == CROSS_DOOR ? work_door : how == CROSS_DROP ? work_trapdoor : NULL;
    add_portal(&t, how, side_level_mark(t.rows, CELL, 'c'), side_level_mark(t.rows, CELL, 'd'), NO_ID, NULL);
    play_to_goal(&t);
    ck_assert_int_eq(t.runner.stuck, 0);
    level_destroy(real);
}
