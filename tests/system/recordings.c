/* `serve --record` and `replay`, as real programs. */
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <uv.h>

#include "base/rng.h"
#include "base/sys.h"
#include "protocol/frame.h"
#include "tests/support/daemon.h"
#include "tests/support/paths.h"
#include "tests/support/taped.h"
#include "tests/support/test.h"

#define BODY "'body':{'moves':'stick','radius':0.3,'speed':4}"

static const char *fresh_folder(const char *name) {
    static char paths[4][512];
    static int count;
    char *path = paths[count++ % 4], own[64];
    snprintf(own, sizeof own, "%s-%d-%d", name, (int)uv_os_getpid(), count);
    snprintf(path, sizeof paths[0], "%s", path_scratch(own));
    ck_assert_int_eq(mkdir(path, 0700), 0);
    return path;
}

static const char *path_in(const char *folder, const char *name) {
    static char path[1024];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static void save(const char *folder, const char *name, const char *text) {
    ck_assert(file_write(path_in(folder, name), text, strlen(text), &(fault){0}));
}

static const char *only_file(const char *folder) {
    buffer entries = {0};
    ck_assert(folder_list(folder, &entries));
    ck_assert_uint_eq(entries.size, strlen((char *)entries.data) + 1);
    const char *path = path_in(folder, (char *)entries.data);
    buffer_free(&entries);
    return path;
}

static void spawn_derps(peer *p, int first, int count) {
    buffer bots = {0};
    for (int i = 0; i < count; i++)
        buffer_printf(&bots, "%s{'id':%d,'brain':'derp'," BODY "}", i ? "," : "", first + i);
    peer_expect(p, "spawned", "{'type':'spawn','bots':[%s]}", bots.data);
    buffer_free(&bots);
}

/* Bodies in rows of 18 that drift, with a little noise, which no compressor can shrink. */
static void add_snapshot(buffer *frames, int tick, int first, int count) {
    rng random = rng_stream(5, (uint64_t)tick);
    json_t *message = message_json(
        "{'type':'snapshot','tick':%d,'entities':{'id':{'$u32':[]},'kind':{'$u32':[]},'pos':{'$f32':[]}}}",
        tick);
    for (int i = 0; i < count; i++) {
        int row = i / 18;
        json_array_append_new(message_at(message, "entities.id.$u32"), json_integer(first + i));
        json_array_append_new(message_at(message, "entities.kind.$u32"), json_integer(0));
        json_array_append_new(message_at(message, "entities.pos.$f32"),
                              json_real(1 + i % 18 + 0.01 * (tick % 50) + 0.01 * rng_unit(&random)));
        json_array_append_new(message_at(message, "entities.pos.$f32"),
                              json_real(1 + row + 0.01 * rng_unit(&random)));
    }
    size_t start = frame_begin(frames);
    message_pack_value(frames, message);
    frame_end(frames, start);
    json_decref(message);
}

/* Sends the ticks in one write, and waits for the answer to the last. Returns how many were answered. */
static int play(peer *p, int from, int to, int first, int count) {
    buffer frames = {0};
    for (int tick = from; tick < to; tick++)
        add_snapshot(&frames, tick, first, count);
    ck_assert(peer_send_bytes(p, frames.data, frames.size));
    buffer_free(&frames);
    int answers = 1;
    for (; message_number(peer_receive(p), "tick") < to - 1; answers++)
        ck_assert_str_eq(message_text(p->reply, "type"), "controls");
    ck_assert_str_eq(message_text(p->reply, "type"), "controls");
    return answers;
}

static peer *start_match(const daemon_process *d, const char *mode, int first, int bots) {
    peer *p = peer_connect(d->address);
    peer_expect(p, "welcome", "{'type':'hello','protocol':1,'match':'../../<b>%%s/x'}");
    peer_expect(
        p, "ready",
        "{'type':'world','seed':4,'mode':'%s','name':'../up','kinds':['player'],'buttons':['fire','dash'],"
        "'level':{'shapes':[{'rect':[9.6,3,0.2,12]}],'bounds':[0,0,20,20]}}",
        mode);
    spawn_derps(p, first, bots);
    return p;
}

static void assert_verifies(const char *folder, int workers, int ticks, const char *also) {
    const char *said;
    int status = run_understudy(&said, "replay '%s' --verify --workers %d", only_file(folder), workers);
    ck_assert_msg(status == 0, "%s", said);
    char expected[64];
    snprintf(expected, sizeof expected, ticks < 0 ? "verified: " : "verified: %d ticks", ticks);
    assert_contains(said, expected);
    ck_assert_msg(*also ? strstr(said, also) != NULL : !strchr(said, '\n')[1], "%s", said);
}

/* 300 bots make three lanes, so the workers really share them. */
TEST_EACH(a_recording_verifies_with_other_numbers_of_workers, 4) {
    bool realtime = _i % 2;
    const char *folder = fresh_folder("workers");
    daemon_process d = daemon_start("--workers %d --record '%s'", _i < 2 ? 1 : 8, folder);
    peer *p = start_match(&d, realtime ? "realtime" : "lockstep", 0, 300),
         *other = start_match(&d, "lockstep", 1000, 3);
    int answers = 0;
    for (int tick = 0; tick < 20; tick += 4)
        answers += play(p, tick, tick + 4, 0, 300) + play(other, tick, tick + 4, 1000, 3);
    ck_assert(realtime ? answers < 40 : answers == 40);
    peer_close(other);
    peer_close(p);
    daemon_stop(&d);
    assert_verifies(folder, 2, answers, "");
    assert_verifies(folder, _i < 2 ? 8 : 1, answers, "");
}

TEST(a_recording_needs_no_level_file_brain_file_or_full_server) {
    const char *folder = fresh_folder("alone"), *inputs = fresh_folder("inputs");
    save(inputs, "yard.txt", "########\n#......#\n#..##..#\n#......#\n########\n");
    save(inputs, "mine.yaml", "extends: runner\n");
    daemon_process d =
        daemon_start("--record '%s' --levels '%s' --brains '%s' --max-bots 2", folder, inputs, inputs);
    peer *p = peer_join(d.address);
    peer_expect(p, "error", "{'type':'world','level':{'file':'missing.txt'}}");
    peer_expect(p, "ready",
                "{'type':'world','kinds':['player'],'buttons':['fire','dash'],'level':{'file':'yard.txt','"
                "solidd':1}}");
    peer_expect(p, "spawned", "{'type':'spawn','bots':[{'id':0,'brain':'mine'," BODY "}]}");
    peer_expect(p, "error",
                "{'type':'spawn','bots':[{'id':1,'brain':'derp'," BODY "},{'id':2,'brain':'derp'," BODY
                "}]}");
    int ticks = play(p, 0, 5, 0, 1);
    save(inputs, "mine.yaml", "extends: derp\n");
    for (; !strstr(message_dump(p->reply), "roam"); ticks++, uv_sleep(2))
        play(p, ticks, ticks + 1, 0, 1);
    ticks += play(p, ticks, ticks + 5, 0, 1);
    peer_close(p);
    daemon_stop(&d);
    ck_assert(remove(path_in(inputs, "yard.txt")) == 0 && remove(path_in(inputs, "mine.yaml")) == 0);
    assert_verifies(folder, 1, ticks, "");
}

static int frames_on_disk(const char *folder) {
    buffer entries = {0};
    bool there = folder_list(folder, &entries) && entries.size;
    buffer_free(&entries);
    recording *source = there ? recording_open(only_file(folder), &(fault){0}) : NULL;
    playback *p = source ? playback_create(source, &(fault){0}) : NULL;
    json_t *listing = p ? seen_in_replay(p, "matches") : NULL;
    int frames = p ? (int)message_number(listing, "replay.frames") : 0;
    json_decref(listing);
    playback_destroy(p);
    return frames;
}

TEST(a_quiet_match_reaches_the_disk_and_survives_a_crash) {
    const char *folder = fresh_folder("crash");
    daemon_process d = daemon_start("--record '%s'", folder);
    peer *p = start_match(&d, "lockstep", 0, 2);
    play(p, 0, 7, 0, 2);
    while (frames_on_disk(folder) < 7)
        uv_sleep(20);
    kill(d.pid, SIGKILL);
    waitpid(d.pid, NULL, 0);
    peer_close(p);
    assert_verifies(folder, 1, 7, "cut off");
}

/* A limit on file size fails a write as a full disk does. */
TEST_EACH(a_full_disk_or_folder_stops_the_recording_and_not_the_match, 2) {
    const char *folder = fresh_folder("full");
    char arguments[1024];
    snprintf(arguments, sizeof arguments, "--record '%s' %s", folder, _i ? "--record-limit 1" : "");
    daemon_process d = daemon_start_after(_i ? "" : "ulimit -f 1500;", arguments);
    peer *p = start_match(&d, "lockstep", 0, 2);
    int ticks = 0;
    for (; !strstr(daemon_log(&d), "recording_stopped"); ticks++)
        play(p, ticks, ticks + 1, 0, 2000);
    assert_contains(daemon_log(&d), _i ? "limit of 1 MB (--record-limit)" : "file too large");
    ck_assert_int_eq(play(p, ticks, ticks + 3, 0, 2), 3);
    peer_close(p);
    daemon_stop(&d);
    struct stat file;
    ck_assert(stat(only_file(folder), &file) == 0 && file.st_size <= 1 << 20);
    assert_verifies(folder, 1, -1, _i ? "stopped before its match did: the folder's recordings" : "cut off");
}

TEST(verify_fails_on_an_altered_recording_and_refuses_a_damaged_one) {
    taped t;
    taped_init(&t, NULL);
    json_decref(taped_say(&t, INPUT_MESSAGE, 0, "{'type':'world'}"));
    json_decref(
        taped_say(&t, INPUT_MESSAGE, 0, "{'type':'spawn','bots':[{'id':9,'brain':'runner'," BODY "}]}"));
    json_decref(taped_say(&t, INPUT_MESSAGE, 0,
                          "{'type':'snapshot','tick':41,'entities':[{'id':9,'kind':'player','pos':[0,0]}]}"));
    ((uint8_t *)memmem(t.records.data, t.records.size, "move\x92\xca", 6))[6] = 0x3f;
    taped_end(&t);
    const char *path = path_in(fresh_folder("altered"), "a.urec"), *said;
    ck_assert(file_write(path, t.file.data, t.file.size, &(fault){0}));
    ck_assert_int_eq(run_understudy(&said, "replay --verify '%s'", path), 1);
    assert_contains(said, "differs at tick 41, bot 9: move was [0.5, 0] and is now [0, 0]");
    ck_assert(!strstr(said, "another build"));
    t.file.data[t.file.size / 2] ^= 1;
    ck_assert(file_write(path, t.file.data, t.file.size, &(fault){0}));
    for (int verify = 0; verify < 2; verify++) {
        ck_assert_int_eq(run_understudy(&said, "replay %s '%s'", verify ? "--verify" : "", path), 2);
        assert_contains(said, "a.urec is damaged in block 0");
    }
    taped_deinit(&t);
}

TEST(a_folder_that_cannot_be_used_is_refused_at_the_start) {
    const char *folder = fresh_folder("bad"), *said;
    save(folder, "file", "");
    ck_assert_int_eq(
        run_understudy(&said, "serve --listen 127.0.0.1:0 --http off --record '%s/file'", folder), 2);
    assert_contains(said, "/file: not a directory");
    ck_assert_int_eq(run_understudy(&said, "replay '%s/none.urec'", folder), 2);
    assert_contains(said, "none.urec: No such file");
}

TEST(verify_says_when_a_recording_is_from_another_build) {
    const char *said;
    int status = run_understudy(&said, "replay --verify tests/recordings/format-1.urec");
    assert_contains(said, "recorded by another build: understudy 0.1.0");
    assert_contains(said,
                    status == 0 ? "verified: 99 ticks" : "does not show that the recording was altered");
}
