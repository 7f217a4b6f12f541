/* Matches in the daemon: workers, realtime, shared matches and the brains folder. */
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/sys.h"
#include "net/server.h"
#include "protocol/frame.h"
#include "tests/support/crowd_frames.h"
#include "tests/support/daemon.h"
#include "tests/support/paths.h"
#include "tests/support/test.h"

#define SPAWN "{'type':'spawn','bots':[{'id':%d,'brain':'%s','body':{'moves':'stick','radius':1,'speed':5}}]}"
#define TWO_PLAYERS "'entities':[{'id':1,'kind':'player','pos':[0,0]},{'id':2,'kind':'player','pos':[0,50]}]"

static void exchange(peer *p, buffer *sent, size_t start, buffer *received) {
    ck_assert(peer_send_bytes(p, sent->data + start, sent->size - start) && peer_receive_frame(p));
    buffer_append(received, p->frame.data, p->frame.size);
}

TEST_EACH(one_recorded_exchange_gives_the_same_bytes_with_1_2_and_8_workers, 2) {
    enum { BOTS = 700, TICKS = 40 }; /* six lanes */
    crowd c = crowd_create(BOTS, _i);
    buffer sent = {0}, expected = {0}, seen = {0};
    daemon_process d = daemon_start("--workers 1");
    peer *p = peer_join(d.address);
    crowd_world(&c, &sent);
    exchange(p, &sent, 0, &expected);
    size_t start = sent.size;
    crowd_spawn(&c, _i ? "skirmisher" : "runner", &sent);
    exchange(p, &sent, start, &expected);
    for (int tick = 0; tick < TICKS; tick++) {
        start = sent.size;
        crowd_snapshot(&c, &sent);
        exchange(p, &sent, start, &expected);
        ck_assert(crowd_apply(&c, &p->frame));
    }
    int moving = 0;
    for (int i = 0; i < BOTS; i++)
        moving += v2_length(c.vel[i]) > 0;
    ck_assert_int_gt(moving, BOTS / 2);
    peer_close(p);
    daemon_stop(&d);
    for (int workers = 2; workers <= 8; workers *= 4) {
        d = daemon_start("--workers %d", workers);
        p = peer_join(d.address);
        buffer_clear(&seen);
        exchange(p, &sent, 0, &seen);
        while (seen.size < expected.size && peer_receive_frame(p))
            buffer_append(&seen, p->frame.data, p->frame.size);
        ck_assert(seen.size == expected.size && memcmp(seen.data, expected.data, seen.size) == 0);
        peer_close(p);
        daemon_stop(&d);
    }
    buffer_free(&sent), buffer_free(&expected), buffer_free(&seen);
    crowd_destroy(&c);
}

TEST(realtime_answers_the_newest_snapshot_and_keeps_the_events_of_the_others) {
    daemon_process d = daemon_start("--workers 1");
    peer *p = peer_join(d.address);
    peer_expect(p, "ready", "{'type':'world','mode':'realtime'}");
    peer_expect(p, "spawned", SPAWN, 1, "runner");
    buffer burst = {0};
    for (int tick = 0; tick < 10; tick++)
        message_frame(&burst, "{'type':'snapshot','tick':%d," TWO_PLAYERS ",'events':[%s]}", tick,
                      tick == 2 ? "{'type':'goto','bot':1,'pos':[99,0]}" : "");
    peer_send_bytes(p, burst.data, burst.size);
    json_t *controls = peer_receive(p);
    ck_assert(message_number(controls, "tick") == 9);
    assert_contains(message_text(message_event(controls, "state"), "why"), "99, 0");
    ck_assert(daemon_metric(&d, "understudy_skipped_snapshots_total") == 9);
    ck_assert(daemon_metric(&d, "understudy_bots") == 1 &&
              daemon_metric(&d, "understudy_tick_seconds_count") == 1);
    buffer_free(&burst);
    peer_close(p);
    daemon_stop(&d);
}

static peer *join_match(const daemon_process *d, const char *name) {
    peer *p = peer_connect(d->address);
    peer_expect(p, "welcome", "{'type':'hello','protocol':1,'match':'%s'}", name);
    peer_expect(p, "ready", "{'type':'world'}");
    return p;
}

TEST(connections_of_a_named_match_drive_only_their_own_bots_and_wait_for_nobody) {
    daemon_process d = daemon_start("--workers 1 --record %s", path_scratch("records"));
    peer *a = join_match(&d, "raid"), *b = join_match(&d, "raid");
    peer_expect(a, "spawned", SPAWN, 1, "runner");
    peer_expect(b, "spawned", SPAWN, 2, "runner");
    ck_assert_str_eq(message_text(peer_ask(b, SPAWN, 1, "runner"), "code"), "duplicate_id");
    ck_assert_str_eq(message_text(peer_ask(b, "{'type':'despawn','ids':[1]}"), "code"), "unknown_bot");
    peer_send_bytes(a, "\0\0\1\0half", 8); /* it stalls inside a frame */
    for (int tick = 0; tick < 5; tick++) {
        peer_expect(b, "controls", "{'type':'snapshot','tick':%d," TWO_PLAYERS "}", tick);
        ck_assert(json_array_size(message_at(b->reply, "bots")) == 1 &&
                  message_number(b->reply, "bots.0.id") == 2);
    }
    peer_close(a);
    while (*message_text(peer_ask(b, SPAWN, 1, "runner"), "code"))
        uv_sleep(1); /* until the server has seen it go, and its bot with it */
    peer_expect(b, "controls", "{'type':'snapshot','tick':5," TWO_PLAYERS "}");
    peer_close(b);
    daemon_stop(&d);
    const char *output;
    ck_assert_msg(run_understudy(&output, "replay %s/*.urec --verify", path_scratch("records")) == 0, "%s",
                  output);
}

static void save(const char *name, const char *text) {
    fault err;
    ck_assert(file_write(path_scratch("saving"), text, strlen(text), &err));
    ck_assert(rename(path_scratch("saving"), path_scratch(name)) == 0);
}

static json_t *tick_until(peer *p, const char *event) {
    static int tick;
    while (!message_event(peer_expect(p, "controls", "{'type':'snapshot','tick':%d," TWO_PLAYERS "}", tick++),
                          event))
        uv_sleep(2);
    return message_event(p->reply, event);
}

TEST(brains_reload_when_saved_and_a_broken_file_keeps_its_last_good_form) {
    mkdir(path_scratch("brains"), 0700);
    save("brains/notes.txt", "not: [a brain");
    save("brains/.mine.yaml.swp", "not: [a brain");
    save("brains/Mine.YML", "states:\n  - [\n");
    const char *output;
    ck_assert_int_eq(
        run_understudy(&output, "serve --listen 127.0.0.1:0 --brains %s", path_scratch("brains")), 2);
    assert_contains(output, "Mine.YML:");
    remove(path_scratch("brains/Mine.YML"));
    save("brains/mine.yaml", "\xef\xbb\xbfstates:\r\n  first: {do: stand}\r\n");
    daemon_process d = daemon_start("--workers 1 --brains %s", path_scratch("brains"));
    peer *p = join_match(&d, "");
    peer_expect(p, "spawned", SPAWN, 1, "mine");
    ck_assert_str_eq(message_text(tick_until(p, "state"), "to"), "first");
    save("brains/mine.yaml", "states:\n  second: {do: stand}\n");
    ck_assert_str_eq(message_text(tick_until(p, "state"), "to"), "second");
    save("brains/mine.yaml", "states:\n  third: {do: stnad}\n");
    assert_contains(message_text(tick_until(p, "warning"), "message"), "mine.yaml:2");
    daemon_await_log(&d, "the last good form stays in use");
    peer *late = join_match(&d, "");
    peer_expect(late, "spawned", SPAWN, 1, "mine");
    ck_assert_str_eq(message_text(tick_until(late, "state"), "to"), "second");
    peer_close(p), peer_close(late);
    daemon_stop(&d);
}

TEST(a_server_stops_when_its_parent_has_gone) {
    pid_t parent = spawn_shell("exec sleep 100", STDOUT_FILENO, 3);
    daemon_process d = daemon_start("--parent %d", (int)parent);
    peer_close(peer_join(d.address));
    kill(parent, SIGKILL);
    waitpid(parent, NULL, 0);
    daemon_wait(&d);
}

/* A tap that stands in for a level which takes long to prepare. */
static uv_sem_t preparing, prepared;
static int inputs_seen, matches_closed;

static void *name_as_state(void *context, const match_summary *which, const match *m) {
    (void)m;
    return which->name[0] ? context : NULL;
}

static bool hold_world(void *state, const match *m, match_input *input) {
    if (state && match_input_is_slow(m, input)) {
        uv_sem_post(&preparing);
        uv_sem_wait(&prepared);
    }
    return false;
}

static void count_input(void *state, const match *m, const match_input *input, const buffer *reply) {
    (void)m, (void)input, (void)reply;
    if (state)
        inputs_seen++;
}

static void count_closing(void *state, const match *m) {
    (void)m;
    if (state)
        matches_closed++;
}

TEST(a_slow_input_stalls_no_other_match_and_survives_its_connection) {
    server_options options = server_defaults();
    options.listen = "127.0.0.1:0";
    options.workers = 1;
    options.log_level = LOG_LEVEL_OFF;
    fault err;
    server *s = server_create(&options, &err);
    uv_sem_init(&preparing, 0);
    uv_sem_init(&prepared, 0);
    match_tap tap = {name_as_state, count_input, count_closing, &tap, hold_world};
    server_add_tap(s, &tap);
    ck_assert(server_start(s, &err));
    peer *slow = peer_connect(server_address(s)), *other = peer_join(server_address(s));
    peer_expect(slow, "welcome", "{'type':'hello','protocol':1,'match':'slow'}");
    peer_send(slow, "{'type':'world'}");
    peer_send(slow, "{'type':'snapshot','tick':0}");
    uv_sem_wait(&preparing);
    peer_close(slow);
    peer_expect(other, "ready", "{'type':'world'}");
    peer_expect(other, "spawned", SPAWN, 1, "runner");
    peer_expect(other, "controls", "{'type':'snapshot','tick':0}");
    peer_close(other);
    uv_sem_post(&prepared);
    server_drain(s, 100);
    server_wait(s);
    ck_assert(inputs_seen == 3 && matches_closed == 1); /* the world, the snapshot and the leaving */
    server_destroy(s);
}
