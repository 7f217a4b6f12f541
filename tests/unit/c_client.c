/* The C client against a server that the test plays by hand, through a transport that hands over one byte at
 * a time. */
#include <math.h>
#include <sodium.h>
#include <string.h>
#include <uv.h>

#include "protocol/frame.h"
#include "tests/support/message.h"
#include "tests/support/test.h"
#include "understudy.h"

typedef struct {
    bool open, lost;
    buffer replies;
    size_t read;
    json_t *heard; /* every message from the client */
} line;

typedef struct {
    line lines[4];
    int opened;
    buffer log;
    understudy *client;
} stage;

static void *open_line(void *context) {
    stage *s = context;
    ck_assert_int_lt(s->opened, COUNT_OF(s->lines));
    s->lines[s->opened].open = true;
    s->lines[s->opened].heard = json_array();
    return &s->lines[s->opened++];
}

static void write_line(void *connection, const void *bytes, size_t size) {
    ck_assert_uint_eq(frame_complete(bytes, size), size);
    json_array_append_new(((line *)connection)->heard, message_unpack((const uint8_t *)bytes + 4, size - 4));
}

static ptrdiff_t read_line(void *connection, void *bytes, size_t size, double seconds, const char **why) {
    (void)size, (void)seconds;
    line *l = connection;
    *why = "the test cut it";
    if (l->read == l->replies.size)
        return l->lost ? -1 : 0;
    *(uint8_t *)bytes = l->replies.data[l->read++];
    return 1;
}

static void close_line(void *connection) {
    ((line *)connection)->open = false;
}

static void log_text(void *context, const char *code, const char *message) {
    buffer_printf(context, "%s: %s\n", code, message);
}

#define SAY(l, ...) message_frame(&(l)->replies, __VA_ARGS__)

static bool frame(stage *s) {
    understudy_add(s->client, &(understudy_entity){1, .pos = {48, 48}});
    return understudy_update(s->client, 0);
}

/* Runs frames until the client has opened a line and read all of it. False if any of them failed. */
static bool catch_up(stage *s, line *l) {
    bool fine = true;
    do {
        fine &= frame(s);
        if (!l->heard)
            uv_sleep(5);
    } while (!l->heard || (l->open && l->read < l->replies.size));
    return fine;
}

static const json_t *last_heard(const line *l) {
    return json_array_get(l->heard, json_array_size(l->heard) - 1);
}

static const understudy_bot runner = {1, "runner", {.radius = 10, .speed = 160}};

static void greet(line *l) {
    SAY(l, "{'type':'welcome'}");
    SAY(l, "{'type':'ready'}");
    SAY(l, "{'type':'spawned'}");
}

static void begin(stage *s, int dims, double stale_seconds) {
    *s = (stage){0};
    buffer_printf(&s->log, "%s", "");
    understudy_transport transport = {open_line, write_line, read_line, close_line, s};
    s->client = understudy_create(&(understudy_options){.token = "secret",
                                                        .stale_seconds = stale_seconds,
                                                        .log = log_text,
                                                        .log_context = &s->log,
                                                        .transport = &transport});
    understudy_world world = {
        .realtime = true, .dims = dims, .buttons = (const char *[]){"fire", "dash", NULL}};
    ck_assert(understudy_set_world(s->client, &world) && understudy_spawn(s->client, &runner));
    greet(s->lines);
    ck_assert(catch_up(s, s->lines));
}

static void end(stage *s) {
    understudy_destroy(s->client);
    for (size_t i = 0; i < COUNT_OF(s->lines); i++) {
        ck_assert(!s->lines[i].open);
        buffer_free(&s->lines[i].replies);
        json_decref(s->lines[i].heard);
    }
    buffer_free(&s->log);
}

static void say_controls(line *l, unsigned buttons, const char *events) {
    SAY(l,
        "{'type':'controls','tick':%g,'events':[%s],'bots':{'id':{'$u32':[1]},'move':{'$f32':[0.5,0]},"
        "'aim':{'$f32':[0,2]},'buttons':{'$u32':[%u]}}}",
        message_number(last_heard(l), "tick"), events, buttons);
}

TEST(a_snapshot_goes_as_columns_with_only_what_the_game_gives) {
    stage s;
    begin(&s, 2, 100);
    ck_assert_str_eq(message_text(s.lines[0].heard, "0.token"), "secret");
    understudy_add(s.client, &(understudy_entity){7, "weapon", .held = true, .holder = 0});
    understudy_stat(s.client, "flying", 1);
    ck_assert(frame(&s));
    const json_t *entities = message_at(last_heard(s.lines), "entities");
    ck_assert(message_at(entities, "holder") && message_at(entities, "stats.flying") &&
              message_at(entities, "pos"));
    ck_assert(!message_at(entities, "vel") && !message_at(entities, "team"));
    end(&s);
}

TEST(a_tap_between_two_frames_is_down_for_one) {
    stage s;
    begin(&s, 2, 100);
    say_controls(s.lines, 2, "");
    say_controls(s.lines, 0, "");
    ck_assert(frame(&s));
    understudy_controller pad = understudy_controls(s.client, 1);
    ck_assert(pad.buttons == understudy_button(s.client, "dash") && pad.pressed == 2 && !pad.released);
    ck_assert(frame(&s));
    pad = understudy_controls(s.client, 1);
    ck_assert(!pad.buttons && !pad.pressed && pad.released == 2 && pad.move.x == 0.5f);
    end(&s);
}

TEST(stale_controls_lapse_and_release_their_buttons) {
    stage s;
    begin(&s, 2, 0.02);
    say_controls(s.lines, 1, "");
    catch_up(&s, s.lines);
    uint32_t released = 0;
    for (understudy_controller pad = {.buttons = 1}; pad.buttons; uv_sleep(1)) {
        frame(&s);
        pad = understudy_controls(s.client, 1);
        released |= pad.released;
    }
    ck_assert(released == 1 && understudy_controls(s.client, 1).move.x == 0);
    end(&s);
}

TEST(the_stick_turns_with_a_camera_and_the_aim_gives_a_point) {
    stage s;
    begin(&s, 3, 100);
    SAY(s.lines, "{'type':'controls','tick':0,'bots':[{'id':1,'move':[0,-1],'aim':[0,0,-2],'buttons':0}]}");
    catch_up(&s, s.lines);
    understudy_vec move =
        understudy_camera_move(s.client, 1, (understudy_vec){1, 0, 0}, (understudy_vec){0, -3, -4});
    understudy_vec point = understudy_aim_point(s.client, 1, (understudy_vec){1, 2, 3}, 10);
    ck_assert(move.x == 0 && move.y == 1 && point.x == 1 && point.y == 2 && point.z == -7);
    end(&s);
}

static const char *orders_heard(const line *l) {
    for (size_t i = 0; i < json_array_size(l->heard); i++)
        if (json_array_size(message_at(json_array_get(l->heard, i), "events")))
            return message_dump(message_at(json_array_get(l->heard, i), "events"));
    return "";
}

TEST_EACH(a_new_connection_is_told_what_still_stands, 2) {
    stage s;
    begin(&s, 2, 100);
    understudy_goto(s.client, 1, (understudy_vec){112, 48}, 0);
    understudy_flag(s.client, 1, "alarm", 1);
    understudy_flag(s.client, UNDERSTUDY_NONE, "alarm", 0);
    understudy_noise(s.client, (understudy_vec){0}, 5, UNDERSTUDY_NONE);
    frame(&s);
    say_controls(s.lines, 0, _i ? "{'type':'arrived','bot':1}" : "");
    catch_up(&s, s.lines);
    s.lines[0].lost = true;
    ck_assert(!frame(&s));
    ck_assert_str_eq(understudy_last_error(s.client)->code, "no_connection");
    greet(s.lines + 1);
    ck_assert(catch_up(&s, s.lines + 1) && understudy_is_ready(s.client));
    ck_assert(json_equal(message_at(s.lines[0].heard, "1"), message_at(s.lines[1].heard, "1")));
    ck_assert_str_eq(message_text(s.lines[1].heard, "2.bots.0.brain"), "runner");
    ck_assert_str_eq(orders_heard(s.lines + 1), _i ? "[{'type':'flag','bot':null,'name':'alarm','value':0.0}]"
                                                   : "[{'type':'flag','bot':null,'name':'alarm','value':0.0},"
                                                     "{'type':'goto','bot':1,'pos':[112.0,48.0]}]");
    end(&s);
}

TEST(a_draining_server_plays_until_its_successor_answers) {
    stage s;
    begin(&s, 2, 100);
    SAY(s.lines, "{'type':'draining','seconds':30}");
    say_controls(s.lines, 1, "");
    ck_assert(catch_up(&s, s.lines) && catch_up(&s, s.lines + 1));
    ck_assert(s.lines[0].open && understudy_controls(s.client, 1).buttons == 1);
    greet(s.lines + 1);
    ck_assert(catch_up(&s, s.lines + 1) && !s.lines[0].open);
    ck_assert_str_eq(message_text(last_heard(s.lines + 1), "type"), "snapshot");
    end(&s);
}

TEST(a_stalled_server_is_sent_little_and_misses_no_event) {
    stage s;
    begin(&s, 2, 100);
    for (int i = 0; i < 500; i++)
        frame(&s);
    ck_assert_uint_lt(json_array_size(s.lines[0].heard), 100);
    understudy_damage(s.client, 1, UNDERSTUDY_NONE, 0.5f);
    frame(&s);
    say_controls(s.lines, 0, "");
    catch_up(&s, s.lines);
    assert_contains(orders_heard(s.lines), "damage");
    end(&s);
}

TEST(a_refused_bot_costs_only_itself) {
    stage s;
    begin(&s, 2, 100);
    for (uint32_t id = 2; id < 4; id++)
        ck_assert(understudy_spawn(s.client, &(understudy_bot){id, id == 2 ? "drep" : "derp", runner.body}));
    frame(&s);
    for (int i = 0; i < 2; i++)
        SAY(s.lines, "{'type':'error','code':'unknown_brain','message':'no brain drep'}");
    SAY(s.lines, "{'type':'spawned'}");
    ck_assert(!catch_up(&s, s.lines) && understudy_is_ready(s.client));
    ck_assert_str_eq((char *)s.log.data, "unknown_brain: no brain drep\n");
    ck_assert(!understudy_despawn(s.client, 2) && understudy_despawn(s.client, 3));
    end(&s);
}

TEST(mistakes_in_calls_are_named) {
    stage s;
    begin(&s, 2, 100);
    ck_assert(!understudy_spawn(s.client, &runner));
    ck_assert(!understudy_spawn(s.client, &(understudy_bot){2, "derp", {.radius = NAN}}));
    ck_assert(!understudy_set_world(s.client, &(understudy_world){.level = "{\"grid\": "}));
    ck_assert(frame(&s)); /* the world and its bot are as they were */
    understudy_add(s.client, &(understudy_entity){2, "goblin"});
    ck_assert(!frame(&s));
    understudy_goto(s.client, 9, (understudy_vec){0}, 0);
    ck_assert(!frame(&s));
    const char *expected[] = {"id 1 is taken", "radius must be", "world.level must be", "\"goblin\"",
                              "no bot 9"};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_contains((char *)s.log.data, expected[i]);
    end(&s);
}

TEST(a_stranger_on_the_port_is_named) {
    stage s;
    begin(&s, 2, 100);
    s.lines[0].lost = true;
    buffer_printf(&s.lines[1].replies, "HTTP/1.1 400 Bad Request\r\n");
    catch_up(&s, s.lines + 1);
    assert_contains((char *)s.log.data, "not an Understudy server");
    end(&s);
}

/* ---- protocol/vectors ---- */

static void check_vector(understudy_vec got, const json_t *list, size_t first, size_t count) {
    const float parts[] = {got.x, got.y, got.z};
    for (size_t i = 0; i < 3; i++)
        ck_assert(parts[i] == (i < count ? json_number_value(json_array_get(list, first + i)) : 0));
}

static void check_events(const understudy *u, const json_t *events) {
    ck_assert_uint_eq(understudy_event_count(u), json_array_size(events));
    for (size_t i = 0; i < json_array_size(events); i++) {
        const understudy_event *event = understudy_event_at(u, i);
        const char *key;
        json_t *value;
        json_object_foreach(json_array_get(events, i), key, value) {
            understudy_vec points[8];
            size_t count = COUNT_OF(points);
            if (json_is_string(value)) {
                ck_assert_str_eq(understudy_event_text(event, key), json_string_value(value));
            } else if (json_is_number(value)) {
                ck_assert(understudy_event_number(event, key) == json_number_value(value));
            } else if (strcmp(key, "lines") == 0) {
                const char *name = understudy_event_line(event, 0, points, &count);
                ck_assert_str_eq(name, message_text(value, "0.name"));
                check_vector(points[1], message_at(value, "0.points.1"), 0, 2);
            } else {
                check_vector(understudy_event_vec(event, key), value, 0, 2);
            }
        }
    }
}

static void check_first_controller(const understudy *u, const json_t *bots, size_t dims) {
    understudy_controller pad = understudy_controls(u, 1);
    const json_t *row = message_at(bots, message_number(bots, "0.id") == 1 ? "0" : "1");
    if (!row && !message_at(bots, "id.$u32.0"))
        return;
    check_vector(pad.move, row ? message_at(row, "move") : message_at(bots, "move.$f32"), 0, 2);
    check_vector(pad.aim, row ? message_at(row, "aim") : message_at(bots, "aim.$f32"), 0, dims);
    ck_assert(pad.buttons == (row ? message_number(row, "buttons") : message_number(bots, "buttons.$u32.0")));
}

TEST(every_reply_of_the_conformance_vectors_is_read) {
    json_t *vectors = json_load_file("protocol/vectors/replies.json", 0, NULL);
    ck_assert_uint_gt(json_array_size(vectors), 20);
    for (size_t i = 0; i < json_array_size(vectors); i++) {
        const json_t *vector = json_array_get(vectors, i), *value = message_at(vector, "value");
        const char *hex = message_text(vector, "hex");
        int dims = strstr(message_text(vector, "name"), "3D") ? 3 : 2;
        stage s;
        begin(&s, dims, 100);
        sodium_hex2bin(buffer_extend(&s.lines[0].replies, strlen(hex) / 2), strlen(hex) / 2, hex, strlen(hex),
                       NULL, NULL, NULL);
        bool is_error = strcmp(message_text(value, "type"), "error") == 0;
        ck_assert_msg(catch_up(&s, s.lines) != is_error, "%s", message_text(vector, "name"));
        if (is_error) {
            ck_assert_str_eq(understudy_last_error(s.client)->code, message_text(value, "code"));
            ck_assert_str_eq(understudy_last_error(s.client)->message, message_text(value, "message"));
        }
        ck_assert(s.lines[0].open != json_is_true(message_at(value, "fatal")));
        check_events(s.client, message_at(value, "events"));
        check_first_controller(s.client, message_at(value, "bots"), (size_t)dims);
        end(&s);
    }
    json_decref(vectors);
}
