/* Conditions, states, weighted choice, params and reloading, seen from the game's side. */
#include <stdio.h>
#include <string.h>

#include "tests/support/stage.h"
#include "tests/support/test.h"

static stage *s;
static actor *bot;

static void begin(const char *brain, const char *params) {
    s = stage_open((stage_options){.brain = brain});
    bot = stage_bot(s, "mine", v2(0, 0), params);
}

static const char *state_with(const char *flag, float value, double seconds) {
    understudy_flag(s->client, bot->id, flag, value);
    stage_play(s, seconds);
    return bot->state;
}

static const char *last_why(void) {
    return stage_find(s, "state", stage_count(s, "state") - 1)->why;
}

TEST(a_runner_sets_off_on_the_tick_of_a_goto_and_reports) {
    s = stage_open((stage_options){"########\n#a...#.#\n########\n"});
    bot = stage_bot(s, "runner", stage_mark(s, 'a'), NULL);
    stage_play(s, 0.25);
    understudy_goto(s->client, 1, (understudy_vec){4.5f, 1.5f}, 0);
    stage_step(s);
    ck_assert_float_gt(bot->pad.move.x, 0.5f);
    ck_assert_str_eq(last_why(), "ordered to go to 4.5, 1.5");
    ck_assert_float_eq_tol(stage_await(s, "arrived", 3)->pos.x, 4.5f, 0.4f);
    ck_assert_str_eq(bot->state, "idle");
    understudy_goto(s->client, 1, (understudy_vec){6.5f, 1.5f}, 0);
    ck_assert_str_eq(stage_await(s, "failed", 1)->why, "no route leads there");
    understudy_goto(s->client, 1, (understudy_vec){1.5f, 1.5f}, 0);
    stage_play(s, 0.1);
    understudy_stop(s->client, 1);
    ck_assert(!stage_await(s, "arrived", 2) && strcmp(bot->state, "idle") == 0);
    stage_close(s);
}

TEST(an_order_repeated_every_tick_is_followed_as_it_moves) {
    begin("extends: runner", NULL);
    for (int i = 0; i < 240; i++) {
        understudy_goto(s->client, 1, (understudy_vec){8, (float)i / 40}, 0);
        stage_step(s);
    }
    ck_assert_float_lt(v2_distance(bot->pos, v2(8, 6)), 1);
    stage_close(s);
}

TEST(conditions_follow_precedence_and_compare_measures) {
    static const struct {
        const char *text;
        bool holds;
    } cases[] = {
        {"true or false and false", true},
        {"(true or false) and false", false},
        {"not false and false", false},
        {"not health < 0.4", true},
        {"health == 0.5 and health != 1", true},
        {"ammo >= 3 and ammo <= 3", true},
        {"enemy.health > health", true},
        {"enemy.ammo < 1 or enemy.ammo >= 1", false},
        {"enemy.distance > 14 and enemy.distance < 15", true},
        {"enemy.distance < 5.1 units and enemy.distance > 0.5 * weapon_range", true},
        {"enemy.angle > 89 and enemy.angle < 91", true},
        {"coin.distance from enemy < 3", true},
        {"count coin == 2 and sees coin > 1", true},
        {"ally", false},
        {"ally.distance < forever", false},
        {"holds weapon and not knows weapon", true},
        {"lifetime > 0.5 and since hit == forever", true},
        {"skill < 0.61 and can use and not can sing", true},
        {"limit < 2 * health", true},
        {"enemy.clear and not enemy.hidden", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[256];
        snprintf(
            text, sizeof text,
            "{kinds: [coin], stats: [ammo], params: {limit: 0.9}, states: {holds: {when: %s}, fails: {}}}",
            cases[i].text);
        begin(text, NULL);
        bot->health = 0.5f;
        bot->stat = "ammo";
        bot->stat_value = 3;
        stage_enemy(s, v2(0, 5));
        stage_add(s, "coin", v2(0, 4));
        stage_add(s, "coin", v2(0, -9));
        stage_add(s, "weapon", v2(0, 0))->holder = bot->id;
        stage_play(s, 0.7);
        ck_assert_msg(strcmp(bot->state, cases[i].holds ? "holds" : "fails") == 0, "%s", cases[i].text);
        stage_close(s);
    }
}

TEST(rules_interrupt_those_below_and_min_time_holds_against_the_rest) {
    begin("conditions: {low: flag b and health > 0.5}\n"
          "states:\n"
          "  high: {when: flag a}\n"
          "  middle: {when: low, min_time: 1, enter: {say: hello}, exit: {say: bye, why: 'after {time} s'}}\n"
          "  rest:\n",
          NULL);
    ck_assert_str_eq(state_with("b", 1, 0.2), "middle");
    ck_assert_str_eq(last_why(), "low: flag b and health (1) > 0.5");
    ck_assert_str_eq(state_with("a", 1, 1 / 60.0), "high");
    ck_assert_str_eq(stage_find(s, "bye", 0)->why, "after 0.2 s");
    ck_assert_str_eq(state_with("a", 0, 1 / 60.0), "middle");
    ck_assert_str_eq(state_with("b", 0, 0.9), "middle");
    ck_assert_str_eq(state_with("b", 0, 0.25), "rest");
    ck_assert_str_eq(last_why(), "not low: not flag b");
    ck_assert(stage_count(s, "hello") == 2 && stage_count(s, "bye") == 2);
    stage_close(s);
}

TEST(next_max_time_and_cooldown_lead_on) {
    begin("states:\n"
          "  shoot: {when: flag foe, next: {reload: {when: time > 0.5, why: empty}}}\n"
          "  sprint: {when: flag run, max_time: 1, cooldown: 2}\n"
          "  rest:\n"
          "  reload: {max_time: 1}\n",
          NULL);
    ck_assert_str_eq(state_with("foe", 1, 1), "reload");
    ck_assert_str_eq(last_why(), "empty");
    ck_assert_str_eq(state_with("foe", 1, 0.8), "shoot");
    understudy_flag(s->client, 1, "run", 1);
    ck_assert_str_eq(state_with("foe", 0, 0.9), "sprint");
    ck_assert_str_eq(state_with("foe", 0, 0.3), "rest");
    assert_contains(last_why(), "sprint has run for 1.");
    ck_assert_str_eq(state_with("foe", 0, 1.7), "rest");
    ck_assert_str_eq(state_with("foe", 0, 0.4), "sprint");
    ck_assert_int_eq(s->complaints, 0);
    stage_close(s);
}

TEST(a_cycle_is_reported_once_and_the_match_goes_on) {
    begin("states: {a: {next: {b: true}}, b: {next: {c: true}}, c: {next: {b: true}}}", NULL);
    stage_play(s, 3);
    ck_assert_int_eq(s->complaints, 1);
    assert_contains(s->complaint, "brain_cycle: the brain \"mine\" goes round in a cycle, b -> c -> b");
    ck_assert_int_lt(stage_count(s, "state"), 12);
    stage_close(s);
}

TEST_EACH(drawn_states_match_their_weights, 2) {
    s = stage_open((stage_options){.seed = 1 + (uint64_t)_i,
                                   .brain =
                                       "states:\n"
                                       "  a: {weight: {always: 1, flag bold: 9}, max_time: 0.1}\n"
                                       "  b: {weight: 2, max_time: 0.1}\n"
                                       "  c: {weight: {always: 7, flag bold: -4}, max_time: 0.1}\n"
                                       "  d: {weight: 5, when: not flag calm, max_time: 0.1}\n"
                                       "  e: {weight: {always: 3, not flag calm: -8}, max_time: 0.1}\n"});
    for (int i = 0; i < 30; i++)
        stage_bot(s, "mine", v2(5.f * (float)i, 0), NULL);
    understudy_flag(s->client, UNDERSTUDY_NONE, "bold", (float)_i);
    stage_play(s, 15);
    double weights[] = {_i ? 10 : 1, 2, _i ? 3 : 7, 5}, total = _i ? 20 : 15, draws = stage_count(s, "state"),
           chi_squared = 0;
    for (int i = 0; i < 4; i++) {
        double expected = draws * weights[i] / total,
               error = stage_count(s, (char[]){(char)('a' + i), 0}) - expected;
        chi_squared += error * error / expected;
    }
    if (getenv("STAGE_TRACE"))
        printf("chi-squared %.2f over %.0f draws\n", chi_squared, draws);
    ck_assert(draws > 4000 && stage_count(s, "e") == 0);
    ck_assert_double_lt(chi_squared, 11.34); /* the 99th percentile at three degrees of freedom */
    stage_close(s);
}

TEST(it_draws_again_only_when_a_weighed_condition_changes) {
    begin("states: {a: {weight: {not flag x: 1}}, b: {weight: {flag x: 1}}, c: {weight: {flag x: 1}}}", NULL);
    ck_assert_str_eq(state_with("y", 1, 1), "a");
    state_with("x", 1, 5);
    ck_assert_int_eq(stage_count(s, "state"), 2);
    assert_contains(last_why(), "flag x; drawn with a weight of 1 in 2");
    stage_close(s);
}

TEST(a_range_is_drawn_once_for_each_bot_and_a_spawn_overrides_it) {
    s = stage_open((stage_options){
        .brain =
            "params: {x: [10, 20], y: 2 x}\nstates: {a: {do: {say: value, why: '{x} {y}', every: 0.2}}}"});
    const char *overrides[] = {NULL, NULL, "{\"x\": 3}", "{\"x\": [30, 31]}", "{\"x\": \"7 units\"}"};
    double low[] = {10, 10, 3, 30, 20}, high[] = {20, 20, 3, 31, 20}, drawn[5] = {0};
    for (int i = 0; i < 5; i++)
        stage_bot(s, "mine", v2(5.f * (float)i, 0), overrides[i]);
    stage_play(s, 1);
    ck_assert_int_ge(stage_count(s, "value"), 15);
    const stage_event *e;
    for (int i = 0; (e = stage_find(s, "value", i)); i++) {
        char *rest;
        double x = strtod(e->why, &rest), *first = &drawn[e->bot - 1];
        *first = *first ? *first : x;
        ck_assert(x == *first && x >= low[e->bot - 1] && x <= high[e->bot - 1] &&
                  fabs(strtod(rest, NULL) - 2 * x) < 0.2);
    }
    ck_assert(drawn[0] != drawn[1]);
    stage_close(s);
}

TEST(a_spawn_says_what_is_wrong_with_its_brain_params_or_buttons) {
    static const struct {
        understudy_bot bot;
        const char *complaint;
    } cases[] = {
        {{.brain = "drep"}, "no brain \"drep\"; did you mean \"derp\"?"},
        {{.brain = "derp", .params = "{\"chanse\": 1}"}, "has no param \"chanse\"; did you mean \"chance\"?"},
        {{.brain = "derp", .params = "{\"chance\": [0.5, 40]}"},
         "through the param \"chance\", chance is 40; expected 0 to 1"},
        {{.brain = "derp", .params = "{\"whim\": \"soon\"}"}, ".params.whim is \"soon\"; expected a number"},
        {{.brain = "guard", .params = "{\"posts\": [[1, 2, 3]]}"}, "each of 2 numbers"},
        {{.brain = "mine"}, "presses \"jump\", and the world has no such button"},
    };
    s = stage_open((stage_options){.brain = "states: {a: {do: {press: jump}}}"});
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert(!stage_spawn(s, cases[i].bot, v2(0, 0)));
        assert_contains(s->complaint, cases[i].complaint);
    }
    bot = stage_spawn(s, (understudy_bot){.brain = "mine", .actions = "{\"jump\": \"use\"}"}, v2(0, 0));
    stage_play(s, 0.5);
    ck_assert_uint_eq(bot->presses[2], 1);
    stage_close(s);
}

static bool reload(const char *name, const char *text) {
    return understudy_load_brain(s->client, name, text) && understudy_wait(s->client);
}

TEST(a_reload_keeps_the_state_flags_meters_and_memories_and_a_bad_one_changes_nothing) {
    begin(
        "meters: {m: {rate: 0.1}}\nsenses: {memory: 99}\nstates: {b: {when: flag x and knows enemy}, a: {}}",
        NULL);
    actor *enemy = stage_enemy(s, v2(5, 0));
    ck_assert_str_eq(state_with("x", 1, 2), "b");
    enemy->pos.x = 500;
    stage_play(s, 1);
    int changes = stage_count(s, "state");
    ck_assert(!reload("mine", "states: {b: {do: wnader}}"));
    ck_assert(!reload("mine", "states: {b: {do: {press: jump}}}"));
    assert_contains(s->complaint, "bot 1: the brain \"mine\" presses \"jump\"");
    ck_assert(reload("mine", "meters: {n: {}, m: {}}\nsenses: {memory: 99}\n"
                             "states: {c: {when: flag y and health < 0}, b: {when: flag x and m > 0.25 and "
                             "knows enemy, do: {hold: fire}}, a: {}}"));
    stage_play(s, 1);
    ck_assert(stage_count(s, "state") == changes && bot->pad.buttons == STAGE_FIRE);
    ck_assert(reload("mine", "states: {z: {}}"));
    stage_play(s, 0.2);
    ck_assert(strcmp(bot->state, "z") == 0 && !bot->pad.buttons);
    stage_close(s);
}

TEST(replacing_a_parent_reaches_the_bots_that_extend_it) {
    begin("extends: derp\nstates: {nap: {when: flag tired}}", NULL);
    ck_assert_str_eq(state_with("sulk", 1, 0.2), "roam");
    ck_assert(reload("derp", "extends: derp\nstates: {sulk: {when: flag sulk}, fetch: false}"));
    ck_assert_str_eq(state_with("sulk", 1, 0.2), "sulk");
    ck_assert_str_eq(state_with("tired", 1, 0.2), "nap");
    stage_close(s);
}
