/* What a playtest makes of small scripted games: runners whose bodies obey their sticks, in physics that each
 * test bends in one way. */
#include <expat.h>
#include <string.h>

#include "report/summary.h"
#include "sandbox/sandbox.h"
#include "tests/support/in_process.h"
#include "tests/support/playtest.h"
#include "tests/support/test.h"

#define ROOM "{'grid':{'rows':['############','#..........#','#..........#','#..........#','############']}}"
#define SPEED 4.f

typedef struct {
    in_process host;
    playtest_run run;
    understudy *client;
    understudy_entity player;
    float health;
    ARRAY(understudy_entity) others; /* each a door or a key, whose `team` is its lock */
} game;

static void watch(void *context, const match_input *input, const uint8_t *reply, size_t size) {
    game *g = context;
    run_watch(&g->run, g->host.match, input, &(buffer){(uint8_t *)reply, size}, "my runs/run-1.urec");
}

static void keep_quiet(void *context, const char *code, const char *message) {
    (void)context, (void)code, (void)message;
}

static void set_level(game *g, const char *level_text, int dims, understudy_body shape) {
    json_t *value = message_json("%s", level_text);
    char *text = json_dumps(value, 0);
    understudy_set_world(
        g->client,
        &(understudy_world){.dims = dims, .level = text, .buttons = (const char *[]){"jump", NULL}});
    understudy_spawn(g->client, &(understudy_bot){1, "runner", shape});
    ck_assert_msg(understudy_wait(g->client), "%s", understudy_last_error(g->client)->message);
    free(text);
    json_decref(value);
}

static void begin_as(game *g, const char *level_text, int dims, understudy_body shape) {
    *g = (game){.host = {.tap = watch, .tap_context = g}, .player = {1, .pos = {1.5f, 2.5f}}, .health = 1};
    ck_assert(run_init(&g->run, 1));
    g->client = understudy_create(
        &(understudy_options){.log = keep_quiet, .transport = in_process_transport(&g->host)});
    set_level(g, level_text, dims, shape);
}

static void begin(game *g, const char *level_text) {
    begin_as(g, level_text, 2, (understudy_body){.radius = 0.3f, .speed = SPEED});
}

static void tick(game *g) {
    understudy_add(g->client, &g->player);
    understudy_stat(g->client, "health", g->health);
    for (uint32_t i = 0; i < g->others.count; i++) {
        understudy_add(g->client, &g->others.items[i]);
        understudy_stat(g->client, "lock", (float)g->others.items[i].team);
        understudy_stat(g->client, "locked", 1);
    }
    understudy_step(g->client);
}

/* The body stays in the room, and left of `wall`. */
static void walk(game *g, float seconds, float wall) {
    for (int i = 0; i < (int)(seconds * 60); i++) {
        tick(g);
        understudy_vec move = understudy_controls(g->client, 1).move;
        g->player.pos.x = clampf(g->player.pos.x + move.x * SPEED / 60, 1.3f, wall - 0.3f);
        g->player.pos.y = clampf(g->player.pos.y + move.y * SPEED / 60, 1.3f, 3.7f);
    }
}

/* The game moves the body at about its own speed, whatever the bot does. */
static void carry(game *g, understudy_vec way, float seconds) {
    for (int i = 0; i < (int)(seconds * 60); i++) {
        tick(g);
        g->player.pos =
            (understudy_vec){g->player.pos.x + way.x * SPEED / 60, g->player.pos.y + way.y * SPEED / 60,
                             g->player.pos.z + way.z * SPEED / 60};
    }
}

static json_t *end_with(game *g, run_outcome outcome, summary_options options) {
    run_leave_match(&g->run, g->run.visits.items[g->run.visits.count - 1].match);
    understudy_destroy(g->client);
    g->run.outcome = outcome;
    run_finish(&g->run);
    json_t *report = summary_create(&g->run, 1, &options);
    run_deinit(&g->run);
    array_free(&g->others);
    ck_assert(report);
    return report;
}

/* The findings as "error stuck, warning gave_up". The first must have a place near (x, y), unless x is NaN.
 */
static void expect(game *g, const char *expected, double x, double y) {
    json_t *report = end_with(g, RUN_EXITED, summary_defaults());
    const json_t *findings = message_at(report, "findings");
    buffer text = {0};
    buffer_printf(&text, "%s", "");
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (strcmp(message_text(json_array_get(findings, i), "kind"), "protocol") != 0)
            buffer_printf(&text, "%s%s %s", text.size ? ", " : "",
                          message_text(json_array_get(findings, i), "severity"),
                          message_text(json_array_get(findings, i), "kind"));
    ck_assert_str_eq((char *)text.data, expected);
    ck_assert(isnan(x) || playtest_finding(report, message_text(findings, "0.kind"), x, y, 1.5));
    ck_assert(json_is_true(message_at(report, "passed")) == !strstr(expected, "error"));
    buffer_free(&text);
    json_decref(report);
}

TEST(an_invisible_wall_is_where_bots_stick) {
    game g;
    begin(&g, ROOM);
    understudy_goto(g.client, 1, (understudy_vec){10.5f, 2.5f}, 0);
    walk(&g, 40, 6);
    expect(&g, "error stuck, warning gave_up", 6, 2.5);
}

/* Explorers bunch against this one, and so take themselves to be queueing. */
TEST(an_invisible_wall_is_found_behind_a_crowd) {
    game g = {.host = {.env.levels = level_store_create(NULL), .tap = watch, .tap_context = &g}};
    ck_assert(run_init(&g.run, 1));
    sandbox_options options = {.seed = 81,
                               .fault = "invisible_wall",
                               .seconds = 150,
                               .tick_rate = 30,
                               .client.transport = in_process_transport(&g.host)};
    sandbox_result result;
    fault err;
    ck_assert(sandbox_play("dungeon", &options, &result, &err));
    json_t *report = end_with(&g, RUN_EXITED, summary_defaults());
    ck_assert(playtest_finding(report, "stuck", result.planted_at.x, result.planted_at.y, 64));
    level_store_destroy(g.host.env.levels);
    sandbox_result_free(&result);
    json_decref(report);
}

TEST(a_cut_scene_a_teleport_and_a_death_are_no_faults) {
    game g;
    begin(&g,
          "{'grid':{'rows':['############','#.......#..#','#.......#..#','#.......#..#','############']}}");
    understudy_goto(g.client, 1, (understudy_vec){6.5f, 2.5f}, 0);
    carry(&g, (understudy_vec){0}, 6);
    walk(&g, 4, 8);
    understudy_stop(g.client, 1);
    g.player.pos.x = 10;
    tick(&g);
    g.health = 0;
    carry(&g, (understudy_vec){0, 1}, 2);
    g.health = 1;
    g.player.pos.x = -500;
    carry(&g, (understudy_vec){0}, 6);
    expect(&g, "", NAN, 0);
}

TEST(a_body_that_goes_through_a_wall_and_out_is_placed) {
    game g;
    begin(&g, ROOM);
    g.player.pos.x = 5;
    carry(&g, (understudy_vec){0, 1}, 2);
    expect(&g, "error through_wall, error left_level", 5, 4);
}

TEST_EACH(from_the_side_a_pit_is_a_fault_only_if_the_fall_never_ends, 2) {
    game g;
    begin_as(&g, "{'grid':{'rows':['......','......','......','##..##']}}", 2,
             (understudy_body){"platformer", 0.3f, SPEED, .extra = "{\"gravity\": 30, \"jump_height\": 2}"});
    g.player.pos.x = 3;
    carry(&g, (understudy_vec){0, -1}, 1); /* above the level is no fault either */
    carry(&g, (understudy_vec){0, 1}, _i ? 8 : 3);
    g.health = 0;
    tick(&g);
    expect(&g, _i ? "error left_level" : "", _i ? 3 : NAN, 4);
}

TEST(from_the_side_a_slope_is_no_wall) {
    game g;
    begin_as(&g, "{'grid':{'rows':['......','...../','..../#','.../##','######']}}", 2,
             (understudy_body){"platformer", 0.3f, SPEED, .extra = "{\"gravity\": 30, \"jump_height\": 2}"});
    g.player.pos = (understudy_vec){2.9f, 3.7f};
    carry(&g, (understudy_vec){0.7f, -0.7f}, 1);
    expect(&g, "", NAN, 0);
}

TEST(a_body_that_falls_through_a_floor_is_placed_in_the_games_axes) {
    game g;
    begin_as(&g, "{'mesh':{'vertices':[0,0,0, 9,0,0, 9,0,9, 0,0,9],'triangles':[0,2,1, 0,3,2]}}", 3,
             (understudy_body){.radius = 0.3f, .speed = SPEED});
    g.player.pos = (understudy_vec){2, 0.6f, 7};
    carry(&g, (understudy_vec){0}, 0.5f);
    carry(&g, (understudy_vec){0, -1, 0}, 6);
    json_t *report = end_with(&g, RUN_EXITED, summary_defaults());
    ck_assert(message_number(playtest_finding(report, "through_wall", 2, 0, 0.5), "pos.2") == 7);
    ck_assert(message_number(playtest_finding(report, "left_level", 2, 0.6, 0.5), "pos.2") == 7);
    json_decref(report);
}

/* Doors 1 and 2 stand at x = 4 and 8, and the run ends before either is opened. */
TEST_EACH(a_key_is_at_fault_only_if_no_order_of_doors_reaches_it, 3) {
    static const float key_places[][2] = {{2.5f, 6}, {2.5f, 10}, {10, 6}};
    game g;
    begin(&g, ROOM);
    for (uint32_t lock = 1; lock <= 2; lock++) {
        ck_assert(array_push(
            &g.others,
            (understudy_entity){10 + lock, "door", {4 * (float)lock, 2.5f}, .size = {1, 3}, .team = lock}));
        ck_assert(array_push(
            &g.others,
            (understudy_entity){20 + lock, "key", {key_places[_i][lock - 1], 2.5f}, .team = lock}));
    }
    walk(&g, 0.2f, 3.5f);
    expect(&g, _i ? "error key_behind_door" : "", (double[]){NAN, 8, 4}[_i], 2.5);
}

TEST(an_exit_that_is_walled_off_is_a_fault_and_one_that_is_merely_unused_is_not) {
    game g;
    begin(&g,
          "{'grid':{'rows':['############','#.......#..#','#.......#..#','#.......#..#','############']},'"
          "objects':["
          "{'kind':'exit','pos':[1.5,2.5]},{'kind':'exit','pos':[6.5,2.5]},{'kind':'exit','pos':[10,2.5]}]}");
    walk(&g, 0.2f, 8);
    expect(&g, "error unreached_exit", 10, 2.5);
}

TEST_EACH(an_exit_that_time_ran_out_for_is_a_finding_unless_walls_were_being_tested, 2) {
    game g;
    begin(&g, "{'grid':{'rows':['............','............','............']},'objects':[{'kind':'exit','"
              "pos':[10,2]}]}");
    g.run.tests_walls = _i;
    tick(&g);
    expect(&g, _i ? "" : "warning unreached_exit", NAN, 0);
}

TEST(thresholds_and_ignored_kinds_decide_whether_it_passes) {
    for (int i = 0; i < 4; i++) {
        game g;
        begin(&g, ROOM);
        understudy_check(g.client, "lit", false, NULL, NULL);
        tick(&g);
        summary_options options = summary_defaults();
        options.ignored = i ? 1u << FOUND_CHECK : 0;
        options.min_coverage = (double[]){-1, 10, 60, -1}[i];
        options.min_finished = i == 3 ? 50 : -1; /* there are no explorers, so it cannot be met */
        json_t *report = end_with(&g, RUN_EXITED, options);
        ck_assert(json_is_true(message_at(report, "passed")) == (i == 1));
        json_decref(report);
    }
}

TEST(each_level_of_a_run_has_its_own_map_and_like_findings_are_merged) {
    game g;
    begin(&g, ROOM);
    for (int i = 0; i < 3; i++) {
        understudy_check(g.client, "lit", false, NULL, &g.player.pos);
        tick(&g);
        set_level(&g, i ? ROOM : "{'grid':{'rows':['...','...','...']}}", 2,
                  (understudy_body){.radius = 0.3f, .speed = SPEED});
    }
    json_t *report = end_with(&g, RUN_EXITED, summary_defaults());
    ck_assert_uint_eq(json_array_size(message_at(report, "levels")), 2);
    ck_assert_uint_eq(json_array_size(message_at(report, "findings")), 1);
    ck_assert(message_number(report, "findings.0.count") == 3 &&
              message_number(report, "findings.0.places.1.level") == 1);
    ck_assert_str_eq(message_text(report, "findings.0.replay"),
                     "understudy replay 'my runs/run-1.urec' --tick 0");
    json_decref(report);
}

static void gather_text(void *text, const XML_Char *part, int size) {
    buffer_printf(text, "%.*s", size, part);
}

TEST(names_from_the_game_stay_text_in_every_format) {
    static const char name[] = "</script><img src=x>]]>&\"'{{}}\x1b[2J\xef\xbf\xbf";
    game g;
    begin(&g, ROOM);
    understudy_check(g.client, name, false, name, NULL);
    tick(&g);
    json_t *report = end_with(&g, RUN_EXITED, summary_defaults());
    buffer out = {0}, text = {0};
    summary_write_html(report, &out);
    const char *data = strstr((char *)out.data, "id=\"data\">") + strlen("id=\"data\">");
    json_t *embedded = json_loadb(data, strcspn(data, "<"), 0, NULL);
    assert_contains(message_text(embedded, "findings.0.message"), name);

    buffer_clear(&out);
    summary_write_junit(report, &out);
    XML_Parser parser = XML_ParserCreate(NULL);
    XML_SetUserData(parser, &text);
    XML_SetCharacterDataHandler(parser, gather_text);
    ck_assert(XML_Parse(parser, (char *)out.data, (int)out.size, true) == XML_STATUS_OK);
    assert_contains((char *)text.data, "</script><img src=x>]]>&\"'{{}}?[2J?");
    assert_contains((char *)out.data, "failures=\"1\"");

    buffer_clear(&out);
    summary_write_text(report, &out);
    ck_assert(!strchr((char *)out.data, 0x1b));
    XML_ParserFree(parser);
    buffer_free(&out);
    buffer_free(&text);
    json_decref(embedded);
    json_decref(report);
}
