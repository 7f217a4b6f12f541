/* The recording format, reruns, and playback held against the live view. */
#include <string.h>

#include "base/rng.h"
#include "match/rerun.h"
#include "protocol/frame.h"
#include "tests/support/message.h"
#include "tests/support/taped.h"
#include "tests/support/test.h"

#define ROOMS \
    "{'grid':{'rows':['############','#....#.....#','#....#.....#','#..........#','#....#.....#','#########" \
    "###'],'cell_size':10}}"
#define BODY "'body':{'moves':'stick','radius':3,'speed':60}"
#define say(t, ...) json_decref(taped_say(t, INPUT_MESSAGE, 0, __VA_ARGS__))

enum { BLOCK_TICKS = 10, SHORT_TICKS = 40 };

/* Runners 7 and 8, in blocks of ten ticks. `before_block` may alter each. The ticks are numbered from 100. */
static void play_short_match(taped *t, void (*before_block)(taped *t)) {
    say(t, "{'type':'world','seed':3,'level':" ROOMS "}");
    say(t, "{'type':'spawn','bots':[{'id':7,'brain':'runner'," BODY "},{'id':8,'brain':'runner'," BODY "}]}");
    for (int tick = 0; tick < SHORT_TICKS; tick++) {
        say(t,
            "{'type':'snapshot','tick':%d,'entities':[{'id':7,'kind':'player','pos':[15,15]},"
            "{'id':8,'kind':'player','pos':[%d,45]}],'events':[%s]}",
            100 + tick, 15 + tick / 2, tick == 12 ? "{'type':'goto','bot':8,'pos':[105,15]}" : "");
        if (tick % BLOCK_TICKS < BLOCK_TICKS - 1)
            continue;
        if (before_block)
            before_block(t);
        taped_end_block(t);
    }
    taped_end(t);
}

static rerun_result rerun_all(const buffer *file, uint64_t *ticks, fault *err) {
    recording *source = taped_open(file, file->size, err);
    if (!source)
        return RERUN_FAILED;
    level_store *levels = level_store_create(NULL);
    rerun run;
    rerun_result result = rerun_init(&run, source, &(match_env){levels}, err) ? RERUN_SAME : RERUN_FAILED;
    while (result == RERUN_SAME)
        result = rerun_step(&run, err);
    *ticks = match_count(run.match).ticks;
    rerun_deinit(&run);
    level_store_destroy(levels);
    recording_close(source);
    return result;
}

static void assert_verifies(const buffer *file, uint64_t expected_ticks) {
    fault err = {0};
    uint64_t ticks = 0;
    rerun_result result = rerun_all(file, &ticks, &err);
    ck_assert_msg(result == RERUN_END, "%s", err.message);
    ck_assert_uint_eq(ticks, expected_ticks);
}

/* How many frames a file shows, and what is said about it. */
static int frames_in(const buffer *file, size_t size, fault *said) {
    playback *p = taped_play(file, size, said);
    if (!p)
        return 0;
    json_t *listing = seen_in_replay(p, "matches");
    int frames = (int)message_number(listing, "replay.frames");
    fault_set(said, "", "%s", message_text(listing, "replay.notes.0"));
    json_decref(listing);
    playback_destroy(p);
    return frames;
}

static uint8_t *find(const buffer *in, const char *text) {
    return memmem(in->data, in->size, text, strlen(text));
}

static size_t block_start(const buffer *file, int number) {
    size_t at = 32;
    for (uint32_t packed; number-- > 0; at += 24 + packed)
        memcpy(&packed, file->data + at + 12, 4);
    return at;
}

TEST(a_recording_cut_off_anywhere_opens_up_to_its_last_whole_block) {
    taped t;
    taped_init(&t, NULL);
    play_short_match(&t, NULL);
    fault said;
    for (int block = 0; block <= SHORT_TICKS / BLOCK_TICKS; block++) {
        size_t start = block_start(&t.file, block), end = block_start(&t.file, block + 1);
        const size_t cuts[] = {block ? start : 0, block ? start + 1 : 9, start + 23,
                               start + 24,        (start + end) / 2,     end - 1};
        for (size_t i = 0; i < COUNT_OF(cuts); i++) {
            ck_assert_int_eq(frames_in(&t.file, cuts[i], &said), block * BLOCK_TICKS);
            assert_contains(said.message, "cut off");
        }
    }
    ck_assert_int_eq(frames_in(&t.file, t.file.size, &said), SHORT_TICKS);
    ck_assert_str_eq(said.message, "");
    taped_deinit(&t);
}

TEST(no_flipped_bit_passes_for_other_contents) {
    taped t;
    taped_init(&t, NULL);
    play_short_match(&t, NULL);
    int noticed = 0, tried = 0;
    for (size_t at = block_start(&t.file, 2); at < block_start(&t.file, 3);
         at += at < block_start(&t.file, 2) + 40 ? 1 : 13) {
        t.file.data[at] ^= (uint8_t)(1 << at % 8);
        fault said;
        int frames = frames_in(&t.file, t.file.size, &said);
        tried++;
        if (frames == SHORT_TICKS) {
            assert_verifies(&t.file, SHORT_TICKS); /* a bit that Zstandard does not read */
        } else {
            noticed++;
            ck_assert_int_eq(frames, 2 * BLOCK_TICKS);
            assert_contains(said.message, "test.urec is damaged in block 2");
        }
        t.file.data[at] ^= (uint8_t)(1 << at % 8);
    }
    ck_assert_int_gt(noticed, tried * 9 / 10);
    taped_deinit(&t);
}

TEST(a_missing_block_a_newer_format_and_another_kind_of_file_are_each_named) {
    taped t;
    taped_init(&t, NULL);
    play_short_match(&t, NULL);
    fault said;
    size_t from = block_start(&t.file, 1), to = block_start(&t.file, 2);
    memmove(t.file.data + from, t.file.data + to, t.file.size - to);
    ck_assert_int_eq(frames_in(&t.file, t.file.size - (to - from), &said), BLOCK_TICKS);
    assert_contains(said.message, "block 1: it is missing or out of order");
    t.file.data[28] = 2;
    ck_assert_int_eq(frames_in(&t.file, t.file.size, &said), 0);
    assert_contains(said.message,
                    "is a recording of format 2, and understudy " UNDERSTUDY_VERSION " reads format 1");
    t.file.data[0] = '{';
    ck_assert_int_eq(frames_in(&t.file, t.file.size, &said), 0);
    assert_contains(said.message, "test.urec is not an Understudy recording");
    taped_deinit(&t);
}

static void add_a_record_from_the_future(taped *t) {
    size_t start = record_begin(&t->records, (record_kind)77, 0);
    buffer_append(&t->records, "anything", 8);
    frame_end(&t->records, start);
}

TEST(records_of_an_unknown_kind_are_passed_over) {
    taped t;
    taped_init(&t, NULL);
    play_short_match(&t, add_a_record_from_the_future);
    assert_verifies(&t.file, SHORT_TICKS);
    ck_assert_int_eq(frames_in(&t.file, t.file.size, &(fault){0}), SHORT_TICKS);
    taped_deinit(&t);
}

/* Presses a button of bot 8's in the first reply of the third block. */
static void alter_a_control(taped *t) {
    if (t->blocks == 2)
        find(&t->records, "\xa6"
                          "events\x90\x93\x09")[-1] = 4;
}

static void alter_the_order(taped *t) {
    if (t->blocks == 1)
        find(&t->records, "goto")[sizeof "goto\xa3"
                                         "bot" -
                                  1] = 7;
}

static void alter_the_build(taped *t) {
    if (t->blocks == 0)
        find(&t->records, recording_build)[0] = 'x';
    alter_a_control(t);
}

TEST_EACH(a_rerun_names_the_first_tick_and_bot_that_differ, 2) {
    taped t;
    taped_init(&t, NULL);
    play_short_match(&t, _i ? alter_the_order : alter_a_control);
    fault err;
    uint64_t ticks;
    ck_assert_int_eq(rerun_all(&t.file, &ticks, &err), RERUN_DIFFERENT);
    assert_contains(err.message, _i ? "tick 112, bot 7: move was [0, 0] and is now ["
                                    : "tick 120, bot 8: buttons was 4 and is now 0");
    taped_deinit(&t);
}

TEST(another_builds_recording_plays_with_what_it_stored) {
    taped t;
    taped_init(&t, NULL);
    play_short_match(&t, alter_the_build);
    playback *p = taped_play(&t.file, t.file.size, &(fault){0});
    assert_contains(message_text(playback_notes(p), "0"), "recorded by another build");
    json_t *after = seen_in_replay(p, "frame?tick=120&bot=8"),
           *before = seen_in_replay(p, "frame?tick=119&bot=8");
    ck_assert(message_at(before, "detail.mind"));
    ck_assert(!message_at(after, "detail"));
    assert_contains(message_text(after, "no_detail"), "this build decides differently");
    ck_assert_double_eq(message_number(after, "bot_buttons.1"), 4);
    assert_contains(message_text(after, "why"), "105, 15");
    size_t ends = json_array_size(message_at(after, "route_pos"));
    ck_assert_uint_ge(ends, 4);
    ck_assert_double_eq(json_number_value(json_array_get(message_at(after, "route_pos"), ends - 2)), 105);
    json_decref(before);
    json_decref(after);
    playback_destroy(p);
    taped_deinit(&t);
}

TEST(a_rerun_uses_the_shipped_brains_of_the_recording) {
    /* As if a release had shipped a `runner` that is a `derp`. */
    json_t *files = recorder_shipped_brains();
    json_object_set(files, "runner.yaml", json_object_get(files, "derp.yaml"));
    json_t *header = json_pack("{ss ss sO}", "server", "understudy 0.0.1", "build", "older", "brains", files);
    json_t *swap = json_pack("{ss so}", "type", "brains", "files", files);
    taped t;
    taped_init(&t, NULL);
    buffer bytes = {0};
    message_pack_value(&bytes, swap);
    match_consume(t.match, &(match_input){INPUT_BRAINS, 0, bytes.data, bytes.size}, &t.reply);
    buffer_clear(&t.records);
    size_t start = record_begin(&t.records, RECORD_HEADER, 0);
    message_pack_value(&t.records, header);
    frame_end(&t.records, start);
    say(&t, "{'type':'world','buttons':['fire','dash'],'level':" ROOMS "}");
    say(&t, "{'type':'spawn','bots':[{'id':1,'brain':'runner'," BODY "}]}");
    json_t *reply =
        taped_say(&t, INPUT_MESSAGE, 0,
                  "{'type':'snapshot','tick':0,'entities':[{'id':1,'kind':'player','pos':[15,15]}]}");
    ck_assert(message_number(reply, "bots.0.move.0") != 0); /* a real runner would stand */
    taped_end(&t);
    assert_verifies(&t.file, 1);
    json_decref(reply);
    json_decref(header);
    json_decref(swap);
    buffer_free(&bytes);
    taped_deinit(&t);
}

/* Random sessions: two connections that come and go, spawn, despawn, skip, err and change level. */

enum { GUESTS = 2, GUEST_BOTS = 4, SESSION_STEPS = 130 };

typedef struct {
    bool joined, spawned[GUEST_BOTS];
    double pos[GUEST_BOTS][2];
    int tick;
} guest;

static const struct {
    const char *keys, *place; /* `place` writes two ground coordinates as a position */
} worlds[] = {
    {"'dims':2", "%g,%g"},
    {"'up':'y','kind_map':{'crate':'obstacle'}", "%g,%g"},
    {"'dims':3,'anchor':'feet'", "%g,0,%g"},
    {"'dims':3,'up':'z','handed':'left'", "%g,%g,0"},
};

static void add_place(buffer *text, int world, double x, double y) {
    buffer_printf(text, worlds[world].place, x, y);
}

static void send_snapshot(taped *t, guest *g, uint32_t number, int world, rng *random, input_kind kind) {
    buffer ids = {0}, places = {0}, text = {0};
    bool columns = number == 1;
    for (uint32_t i = 0; i < GUEST_BOTS; i++) {
        buffer_printf(&ids, "%s%u", i ? "," : "", number * 10 + i);
        buffer_printf(&places, "%s", i ? "," : "");
        if (!columns)
            buffer_printf(&places, "{'id':%u,'kind':'player','team':%u,'stats':{'health':0.5},'pos':[",
                          number * 10 + i, i % 2);
        add_place(&places, world, g->pos[i][0], g->pos[i][1]);
        buffer_printf(&places, "%s", columns ? "" : "]}");
    }
    if (columns)
        buffer_printf(&text, "{'id':{'$u32':[%s]},'kind':{'$u32':[0,0,0,0]},'pos':{'$f32':[%s]}}", ids.data,
                      places.data);
    else
        buffer_printf(&text, "[%s]", places.data);
    uint32_t ordered = rng_below(random, 3 * GUEST_BOTS);
    if (ordered < GUEST_BOTS && g->spawned[ordered]) {
        buffer_printf(&text, ",'events':[{'type':'goto','bot':%u,'pos':[", number * 10 + ordered);
        add_place(&text, world, 15 + rng_below(random, 90), 15 + rng_below(random, 30));
        buffer_printf(&text, "]}]");
    }
    json_decref(taped_say(t, kind, number, "{'type':'snapshot','tick':%d,'dt':0.05,'entities':%s}", g->tick++,
                          text.data));
    for (uint32_t i = 0; i < GUEST_BOTS; i++)
        g->pos[i][0] = 15 + fmod(g->pos[i][0] - 14, 90);
    buffer_free(&ids);
    buffer_free(&places);
    buffer_free(&text);
}

static void change_something(taped *t, guest *g, uint32_t number, int world, rng *random) {
    uint32_t choice = rng_below(random, 20), slot = rng_below(random, GUEST_BOTS), id = number * 10 + slot;
    json_t *reply = NULL;
    if (!g->joined || choice == 0) {
        reply =
            taped_say(t, INPUT_MESSAGE, number,
                      "{'type':'world',%s,'kinds':['player'],'buttons':['fire','dash'],'level':" ROOMS "}",
                      worlds[world].keys);
        *g = (guest){true, .pos = {{15, 35}, {25, 34}, {65, 36}, {85, 35}}};
    } else if (choice == 1) {
        reply = taped_say(t, INPUT_LEAVE, number, "{}");
        g->joined = false;
    } else if (choice < 4) {
        reply = taped_say(t, INPUT_MESSAGE, number, "{'type':'snapshot','tick':5,'entities':7}");
    } else if (choice < 7) {
        send_snapshot(t, g, number, world, random, INPUT_SKIPPED);
    } else if (g->spawned[slot] && choice < 12) {
        reply = taped_say(t, INPUT_MESSAGE, number, "{'type':'despawn','ids':[%u]}", id);
        g->spawned[slot] = false;
    } else {
        reply =
            taped_say(t, INPUT_MESSAGE, number, "{'type':'spawn','bots':[{'id':%u,'brain':'%s'," BODY "}]}",
                      id, choice % 2 ? "runner" : "derp");
        g->spawned[slot] = true;
    }
    json_decref(reply);
    if (g->joined)
        send_snapshot(t, g, number, world, random, INPUT_MESSAGE);
}

static json_t *seen_live(taped *t, const char *query) {
    view_request request = seen_request(query);
    view_answer answer = {0};
    live_answer(&t->watch, t->match, &request, &answer);
    if (answer.status == 200)
        return seen_in(&answer);
    buffer_free(&answer.body);
    return NULL;
}

/* A frame as one value for each bot, since connections may be drawn in either order. */
static json_t *by_bot(const json_t *frame, int dims) {
    json_t *all = json_object();
    for (size_t i = 0; i < json_array_size(message_at(frame, "bot_id")); i++) {
#define COLUMN(name, index) json_array_get(message_at(frame, name), (size_t)(index))
#define WHOLE(name, index) json_integer_value(COLUMN(name, index))
        json_t *facts =
            json_pack("[OOOOOO]", COLUMN("labels", WHOLE("bot_brain", i)),
                      COLUMN("labels", WHOLE("bot_state", i)), COLUMN("bot_buttons", i),
                      COLUMN("bot_stuck", i), COLUMN("bot_move", 2 * i), COLUMN("bot_move", 2 * i + 1));
        for (int k = 0; k < dims; k++) {
            json_array_append(facts, COLUMN("bot_aim", i * dims + k));
            json_array_append(facts, COLUMN("pos", WHOLE("bot_row", i) * dims + k));
        }
        for (json_int_t k = i ? WHOLE("bot_route_end", i - 1) * dims : 0;
             k < WHOLE("bot_route_end", i) * dims; k++)
            json_array_append(facts, COLUMN("route_pos", k));
        json_object_set_new(all, message_dump(COLUMN("bot_id", i)), facts);
    }
    return all;
}

static void assert_same(const json_t *live, const json_t *replayed, const char *what, size_t frame) {
    ck_assert_msg(live == replayed || json_equal(live, replayed),
                  "%s of frame %zu was %.1500s and replays as %.1500s", what, frame,
                  live ? message_dump(live) : "absent", replayed ? message_dump(replayed) : "absent");
}

/* The rerun is not watched, so this also shows that watching changes no reply. */
TEST_EACH(a_replay_shows_each_frame_as_it_was_seen_live, 2 * COUNT_OF(worlds)) {
    static const char query[] = "frame?routes=1&bot=1&tree=none";
    int world = _i % (int)COUNT_OF(worlds), dims = world < 2 ? 2 : 3;
    rng random = rng_stream(11, (uint64_t)_i);
    guest guests[GUESTS] = {0};
    json_t *frames = json_array();
    taped t;
    taped_init(&t, NULL);
    ck_assert(!seen_live(&t, query));
    for (int step = 0; step < SESSION_STEPS; step++) {
        uint32_t number = rng_below(&random, GUESTS);
        if (!guests[number].joined || rng_below(&random, 4) == 0)
            change_something(&t, &guests[number], number, world, &random);
        else
            send_snapshot(&t, &guests[number], number, world, &random, INPUT_MESSAGE);
        if (match_count(t.match).ticks > json_array_size(frames))
            json_array_append_new(frames, seen_live(&t, query));
        if (rng_below(&random, 8) == 0)
            taped_end_block(&t);
    }
    taped_end(&t);
    size_t count = json_array_size(frames), with_routes = 0;
    assert_verifies(&t.file, count);

    playback *p = taped_play(&t.file, t.file.size, &(fault){0});
    for (size_t frame = count; frame-- > 0;) {
        json_t *live = json_array_get(frames, frame),
               *replayed = seen_in_replay(p, "%s&frame=%zu", query, frame);
        json_t *before = by_bot(live, dims), *after = by_bot(replayed, dims);
        assert_same(before, after, "a bot", frame);
        assert_same(message_at(live, "time"), message_at(replayed, "time"), "the time", frame);
        assert_same(message_at(live, "detail"), message_at(replayed, "detail"), "the detail", frame);
        ck_assert_uint_eq(json_array_size(message_at(live, "id")),
                          json_array_size(message_at(replayed, "id")));
        with_routes += json_array_size(message_at(replayed, "route_how")) > 0;
        json_decref(before);
        json_decref(after);
        json_decref(replayed);
    }
    ck_assert_uint_gt(with_routes, count / 4);
    json_decref(frames);
    playback_destroy(p);
    taped_deinit(&t);
}

TEST(a_frame_is_found_by_number_time_tick_or_event) {
    taped t;
    taped_init(&t, NULL);
    play_short_match(&t, NULL);
    playback *p = taped_play(&t.file, t.file.size, &(fault){0});
    static const struct {
        const char *query;
        int tick;
    } cases[] = {{"frame=0", 100},
                 {"frame=4000", 139},
                 {"time=0", 100},
                 {"time=0.5", 129},
                 {"tick=-5", 100},
                 {"tick=133", 133},
                 {"frame=3&jump=1&bot=8", 112},
                 {"frame=30&jump=-1&bot=8", 112},
                 {"frame=3&jump=1&bot=7", 103}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *frame = seen_in_replay(p, "frame?%s", cases[i].query);
        ck_assert_msg(message_number(frame, "tick") == cases[i].tick, "%s gave tick %g", cases[i].query,
                      message_number(frame, "tick"));
        json_decref(frame);
    }
    playback_destroy(p);
    taped_deinit(&t);
}

TEST(a_game_gets_a_bots_shapes_while_it_asks_for_them) {
    taped t;
    taped_init(&t, NULL);
    say(&t, "{'type':'world','up':'y','level':" ROOMS "}");
    say(&t, "{'type':'spawn','bots':[{'id':1,'brain':'runner'," BODY "}]}");
    const char *snapshot =
        "{'type':'snapshot','tick':0,'entities':[{'id':1,'kind':'player','pos':[15,15]}],'events':[%s]}";
    json_t *on = taped_say(&t, INPUT_MESSAGE, 0, snapshot,
                           "{'type':'goto','bot':1,'pos':[35,45]},{'type':'debug','bot':1,'value':true}");
    assert_contains(message_dump(message_event(on, "shapes")),
                    "{'name':'route','points':[[15.0,15.0],[35.0,45.0]]}");
    json_t *off = taped_say(&t, INPUT_MESSAGE, 0, snapshot, "{'type':'debug','bot':1,'value':false}");
    ck_assert(!message_event(off, "shapes"));
    json_decref(on);
    json_decref(off);
    taped_deinit(&t);
}

/* The file is never made again: it is what format 1 is. It has a reload, a level file, two connections, rows
 * and columns, an error and a skipped snapshot. Bots may since have come to decide otherwise, so only what it
 * stores is checked. */
TEST(the_committed_recording_of_format_1_opens_whole) {
    static const char *const expected[][3] = {
        {"matches", "matches.0.name", "'pinned'"},
        {"matches", "replay.frames", "99"},
        {"level", "level.grid.rows.2", "'#....#..^..#'"},
        {"level", "level.grid.cell_size", "10"},
        {"level", "world", "{'name':'yard','buttons':['fire','dash'],'seed':'7'}"},
        {"frame?frame=34", "tick", "30"},
        {"frame?frame=34", "time", "1.033333"},
        {"frame?frame=34", "pos", "[30.2027,24.6372,95.0,45.0]"},
        {"frame?frame=34", "stat_health", "[0.5,null]"},
        {"frame?frame=34", "labels", "['runner','travel','mine','roam']"},
        {"frame?frame=34", "bot_radius", "[3.0,3.0]"},
        {"frame?frame=34", "bot_move", "[0.8445989,0.5353994,-0.859311,-0.5114534]"},
        {"frame?frame=34", "bot_aim", "[0.8517746,0.5239085,-0.3843769,-0.9231762]"},
        {"frame?frame=34", "feed.0.event.code", "'unknown_brain'"},
        {"frame?frame=34&bot=1", "route_pos", "[46.54998,35.0,63.45002,35.0,76.54999,16.54999,105.0,15.0]"},
        {"frame?frame=34&bot=1", "why", "'ordered to go to 105, 15'"},
        {"frame?frame=34&bot=1", "feed.1.event.type", "'goto'"},
        {"frame?frame=98&bot=1", "why", "'go_to finished'"},
        {"frame?frame=98&bot=1", "bot_id", "[1]"},
        {"frame?frame=98&bot=1", "route_pos", "[]"},
        {"timeline?bot=1", "states.1", "[0.7333334,'travel']"},
    };
    fault err;
    recording *source = recording_open("tests/recordings/format-1.urec", &err);
    ck_assert_msg(source, "%s", err.message);
    assert_contains(
        json_string_value(json_object_get(message_at(recording_header(source), "brains"), "runner.yaml")),
        "states:");
    playback *p = playback_create(source, &err);
    ck_assert_msg(p, "%s", err.message);
    ck_assert_uint_eq(json_array_size(playback_notes(p)), 1);
    assert_contains(message_text(playback_notes(p), "0"), "another build");
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        json_t *answer = seen_in_replay(p, "%s", expected[i][0]);
        ck_assert_str_eq(message_dump(message_at(answer, expected[i][1])), expected[i][2]);
        json_decref(answer);
    }
    playback_destroy(p);
}
