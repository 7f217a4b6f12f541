/* Each limit of docs/limits.md: its refusal, its counter, and that the server plays on. */
#include "base/limits.h"

#include <stdio.h>
#include <sys/resource.h>
#include <uv.h>

#include "base/sys.h"
#include "protocol/frame.h"
#include "tests/support/crowd_frames.h"
#include "tests/support/daemon.h"
#include "tests/support/over_limits.h"
#include "tests/support/test.h"
#include "tests/support/web_peer.h"

static double hits(const daemon_process *d, const char *limit) {
    char name[128];
    snprintf(name, sizeof name, "understudy_limit_hits_total{limit=\"%s\"}", limit);
    return daemon_metric(d, name);
}

static peer *join_world(const daemon_process *d) {
    peer *p = peer_join(d->address);
    peer_expect(p, "ready", "{'type':'world'}");
    return p;
}

static void assert_playing(peer *p) {
    peer_expect(p, "controls", "{'type':'snapshot','tick':0}");
}

static void assert_turned_away(const daemon_process *d, const char *match, const char *words) {
    peer *p = peer_connect(d->address);
    peer_expect(p, "error", "{'type':'hello','protocol':1,'match':'%s'}", match);
    assert_contains(message_text(p->reply, "message"), words);
    ck_assert(!peer_receive(p));
    peer_close(p);
}

static void assert_ready(const daemon_process *d, bool ready) {
    int status;
    daemon_get(d, "/readyz", &status);
    ck_assert_int_eq(status, ready ? 200 : 503);
    daemon_get(d, "/healthz", &status);
    ck_assert_int_eq(status, 200);
}

TEST(the_docs_list_every_limit_with_its_value) {
    buffer page = {0};
    fault err;
    ck_assert(file_read("docs/limits.md", 1 << 20, &page, &err));
    for (limit_id id = 0; id < LIMIT_COUNT; id++) {
        char row[128];
        snprintf(row, sizeof row, limit_value(id) ? "| `%s` | %lld |" : "| `%s` |", limit_name(id),
                 (long long)limit_value(id));
        ck_assert_msg(strstr((char *)page.data, row), "docs/limits.md needs the row %s", row);
    }
    buffer_free(&page);
}

#ifndef __SANITIZE_THREAD__ /* these messages are huge, and one thread reads them */
TEST(a_message_past_a_limit_is_refused_by_name_and_counted) {
    daemon_process d = daemon_start("--workers 1 --levels %s", over_limit_levels());
    over_limit one;
    for (int i = 0; over_limit_case(i, &one); i++) {
        peer *p = over_limit_join(&one, d.address);
        double before = hits(&d, one.limit);
        peer_send_bytes(p, one.frame.data, one.frame.size);
        ck_assert_msg(strcmp(message_text(peer_receive(p), "code"), "over_limit") == 0 &&
                          hits(&d, one.limit) > before,
                      "%s: got %s", one.limit, message_dump(p->reply));
        assert_playing(p);
        peer_close(p);
        buffer_free(&one.frame);
    }
    daemon_stop(&d);
}

#endif

TEST(noises_past_a_ticks_allowance_are_dropped_with_a_warning) {
    enum { BOTS = 500 };
    daemon_process d = daemon_start("--workers 1");
    peer *p = join_world(&d);
    buffer text = {0};
    for (int i = 0; i < BOTS; i++)
        buffer_printf(&text, "%s{'id':%d,'kind':'player','pos':[%d,0]}", i ? "," : "'entities':[", i, i);
    for (int i = 0; i < LIMIT_DELIVERIES / BOTS + 10; i++)
        buffer_printf(&text, "%s{'type':'noise','pos':[0,0],'radius':999}", i ? "," : "],'events':[");
    peer_expect(p, "controls", "{'type':'snapshot','tick':0,%s]}", (char *)text.data);
    assert_contains(message_text(message_event(p->reply, "warning"), "message"), "were dropped");
    ck_assert(hits(&d, "event_deliveries_per_tick") == 1);
    buffer_free(&text);
    peer_close(p);
    daemon_stop(&d);
}

TEST(a_full_server_refuses_new_work_and_keeps_what_it_has) {
    daemon_process d = daemon_start("--max-matches 1");
    peer *seats[LIMIT_SEATS];
    assert_ready(&d, true);
    for (int i = 0; i < LIMIT_SEATS; i++)
        peer_expect(seats[i] = peer_connect(d.address), "welcome",
                    "{'type':'hello','protocol':1,'match':'raid'}");
    assert_turned_away(&d, "raid", "no seat left");
    assert_turned_away(&d, "other", "limit of 1 matches");
    assert_ready(&d, false);
    ck_assert(hits(&d, "matches") == 1 && hits(&d, "connections_per_match") == 1);
    peer_expect(seats[0], "ready", "{'type':'world'}");
    for (int i = 0; i < LIMIT_SEATS; i++)
        peer_close(seats[i]);
    while (daemon_metric(&d, "understudy_matches") > 0)
        uv_sleep(1);
    assert_ready(&d, true);
    daemon_stop(&d);

    d = daemon_start("--max-memory 1");
    assert_turned_away(&d, "", "(--max-memory)");
    ck_assert(hits(&d, "server_memory_bytes") == 1);
    daemon_stop(&d);
}

TEST(a_server_with_no_time_to_spare_refuses_new_matches) {
    daemon_process d = daemon_start("--workers 1 --max-load 0.000001");
    peer *p = join_world(&d);
    while (!(daemon_metric(&d, "understudy_load_ratio") > 0.000001)) {
        assert_playing(p);
        uv_sleep(10);
    }
    assert_turned_away(&d, "", "(--max-load)");
    ck_assert(hits(&d, "load_percent") == 1);
    assert_playing(p);
    peer_close(p);
    daemon_stop(&d);
}

TEST(strangers_give_way_to_games_at_the_limit_on_connections) {
    daemon_process d = daemon_start("--max-connections 2");
    peer *first = join_world(&d), *stranger = peer_connect(d.address), *second = join_world(&d);
    ck_assert(!peer_receive(stranger));
    peer *refused = peer_connect(d.address); /* it lingers, and must not make room for the next */
    peer_expect(refused, "error", "{'type':'hello','protocol':1}");
    assert_turned_away(&d, "", "limit of 2 connections");
    ck_assert(hits(&d, "connections") == 4);
    peer_close(refused);
    assert_playing(first);
    peer_close(first), peer_close(stranger), peer_close(second);
    daemon_stop(&d);
}

TEST(a_first_frame_too_long_for_a_hello_is_refused_and_counted) {
    daemon_process d = daemon_start("--workers 1");
    peer *p = peer_connect(d.address);
    peer_expect(p, "error", "{'type':'hello','protocol':1,'more':'%0*d'}", LIMIT_HELLO_BYTES, 0);
    assert_contains(message_text(p->reply, "message"), "(hello_bytes)");
    ck_assert(!peer_receive(p) && hits(&d, "hello_bytes") == 1);
    peer_close(p);
    daemon_stop(&d);
}

#ifndef __SANITIZE_THREAD__ /* it is slow there, and all on the loop */
TEST(http_connections_past_their_limit_are_closed_and_games_are_let_in) {
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur =
        files.rlim_max < LIMIT_HTTP_CONNECTIONS + 64 ? files.rlim_max : LIMIT_HTTP_CONNECTIONS + 64;
    ck_assert_msg(setrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur > LIMIT_HTTP_CONNECTIONS + 16,
                  "this test needs a hard limit on open files above %d", LIMIT_HTTP_CONNECTIONS + 16);
    daemon_process d = daemon_start("--workers 1");
    static peer *pages[LIMIT_HTTP_CONNECTIONS + 1];
    int count = 0; /* WebSockets that have said `hello` do not time out, however slow this machine is */
    while (web_ask(pages[count] = peer_connect(d.http_address), "/ws", LOCAL UPGRADE) == 101) {
        socket_send(pages[count], "{'type':'hello','protocol':1}");
        ck_assert(socket_receive(pages[count]) && ++count <= LIMIT_HTTP_CONNECTIONS);
    }
    ck_assert_int_ge(count, LIMIT_HTTP_CONNECTIONS - 4); /* the library counts descriptors of its own */
    peer *game = join_world(&d);
    assert_playing(game);
    for (int i = 0; i <= count; i++) {
        setsockopt(pages[i]->socket, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
        peer_close(pages[i]);
    }
    assert_playing(game);
    for (int status = 0; status != 200; peer_close(pages[0]))
        status = web_ask(pages[0] = peer_connect(d.http_address), "/healthz", LOCAL);
    ck_assert(hits(&d, "http_connections") >= 1);
    peer_close(game);
    daemon_stop(&d);
}
#endif

TEST(silence_is_timed_out) {
    daemon_process d = daemon_start("--handshake-seconds 0.2 --idle-seconds 0.2");
    peer *stranger = peer_connect(d.address), *p = peer_join(d.address);
    peer_send_bytes(stranger, "\0\0\0\x20\x82", 5);
    assert_contains(message_text(peer_receive(stranger), "message"), "no hello came within 0.2 s");
    assert_contains(message_text(peer_receive(p), "message"), "nothing came for 0.2 s");
    ck_assert(!peer_receive(p) && hits(&d, "handshake_seconds") == 1 && hits(&d, "idle_seconds") == 1);
    ck_assert_int_ge(LIMIT_IDLE_SECONDS, 6 * 600); /* a long pause in a debugger */
    peer_close(stranger), peer_close(p);
    daemon_stop(&d);
}

TEST(a_client_that_floods_and_never_reads_is_held_back_and_then_dropped) {
    daemon_process d = daemon_start("--workers 1");
    peer *other = join_world(&d), *p = join_world(&d);
    buffer flood = {0};
    crowd c = crowd_create(200, true);
    crowd_spawn(&c, "runner", &flood);
    peer_send_bytes(p, flood.data, flood.size);
    buffer_clear(&flood);
    message_frame(&flood, "{'type':'snapshot','tick':0}"); /* each reply is 300 times as long */
    while (flood.size < 1 << 20)
        buffer_append(&flood, memcpy((uint8_t[32]){0}, flood.data, 25), 25);
    while (peer_send_bytes(p, flood.data, flood.size))
        assert_playing(other);
    daemon_await_log(&d, "does not read its replies");
    ck_assert(hits(&d, "queued_output_bytes") == 1 && hits(&d, "queued_input_bytes") >= 1);
    assert_playing(other);
    peer_close(p), peer_close(other);
    buffer_free(&flood);
    crowd_destroy(&c);
    daemon_stop(&d);
}

TEST(a_torrent_of_messages_is_slowed_and_its_log_lines_are_thinned) {
    static const uint8_t empty_frames[8 * LIMIT_MESSAGE_RATE];
    daemon_process d = daemon_start("--workers 1");
    peer *p = peer_join(d.address);
    peer_send_bytes(p, empty_frames, sizeof empty_frames);
    while (!(hits(&d, "messages_per_second") >= 1 && hits(&d, "log_lines_per_second") >= 1))
        uv_sleep(2);
    daemon_stop(&d);
    peer_close(p);
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) /* too many replies for those */
static void send_torrent_and_world(void *p) {
    static const uint8_t empty_frames[FRAME_HEADER_BYTES * (2 * LIMIT_MESSAGE_RATE + 1)];
    buffer world = {0};
    message_frame(&world, "{'type':'world'}");
    if (peer_send_bytes(p, empty_frames, sizeof empty_frames))
        peer_send_bytes(p, world.data, world.size);
    buffer_free(&world);
}

TEST(a_connection_that_was_slowed_is_heard_again_and_loses_nothing) {
    daemon_process d = daemon_start("--workers 1");
    peer *p = peer_join(d.address);
    uv_thread_t sender;
    uv_thread_create(&sender, send_torrent_and_world, p);
    ck_assert(peer_receive_frame(p));
    static char ignored[1 << 20];
    for (size_t left = p->frame.size * 2 * LIMIT_MESSAGE_RATE; left;) { /* the errors are all alike */
        ssize_t size = recv(p->socket, ignored, left < sizeof ignored ? left : sizeof ignored, 0);
        ck_assert(size > 0);
        left -= (size_t)size;
    }
    ck_assert_str_eq(message_text(peer_receive(p), "type"), "ready");
    uv_thread_join(&sender);
    ck_assert(hits(&d, "messages_per_second") >= 1);
    assert_playing(p);
    peer_close(p);
    daemon_stop(&d);
}
#endif

/* A snapshot for each tick of a range, as the transport frames it. */
static void add_ticks(buffer *out, bool web, int first, int end, int padding) {
    for (buffer frame = {0}; first < end; first++, buffer_free(&frame)) {
        message_frame(&frame, "{'type':'snapshot','tick':%d,'padding':'%0*d'}", first, padding, 0);
        if (web)
            socket_add_fragment(out, 0x82, frame.data + FRAME_HEADER_BYTES, frame_length(frame.data));
        else
            buffer_append(out, frame.data, frame.size);
    }
}

static void send_either(peer *p, bool web, const char *text) {
    (web ? socket_send : peer_send)(p, "%s", text);
}

/* Preparing the level holds the match up, while small and large messages gather behind it. */
TEST_EACH(input_that_is_held_back_is_answered_in_order_over_tcp_and_websocket, 2) {
    enum { TICKS = 6 };
    daemon_process d = daemon_start("--workers 1");
    peer *p = _i ? socket_connect(&d, "") : peer_join(d.address);
    buffer ticks = {0};
    add_ticks(&ticks, _i, 0, 2, 1);
    add_ticks(&ticks, _i, 2, 4, LIMIT_QUEUED_INPUT + 1);
    add_ticks(&ticks, _i, 4, TICKS, 1);
    do {
        send_either(p, _i, "{'type':'world','level':{'bounds':[0,0,99,99],'shapes':[{'circle':[9,9,3]}]}}");
        send_either(p, _i,
                    "{'type':'spawn','bots':[{'id':1,'brain':'runner','body':{'moves':'stick','radius':1,'"
                    "speed':1}}]}");
        ck_assert(peer_send_bytes(p, ticks.data, ticks.size));
        for (int tick = -2; tick < TICKS; tick++) {
            json_t *reply = _i ? socket_receive(p) : peer_receive(p);
            ck_assert_str_eq(message_text(reply, "type"), tick == -2   ? "ready"
                                                          : tick == -1 ? "spawned"
                                                                       : "controls");
            ck_assert(tick < 0 || message_number(reply, "tick") == tick);
        }
    } while (hits(&d, "queued_input_bytes") == 0);
    buffer_free(&ticks);
    peer_close(p);
    daemon_stop(&d);
}

TEST(a_websocket_that_floods_and_never_reads_is_dropped) {
    daemon_process d = daemon_start("--workers 1");
    peer *other = join_world(&d), *page = socket_connect(&d, "");
    socket_send(page, "{'type':'world'}");
    buffer spawn = {0}, flood = {0};
    crowd c = crowd_create(200, true);
    crowd_spawn(&c, "runner", &spawn);
    socket_add_fragment(&flood, 0x82, spawn.data + FRAME_HEADER_BYTES, frame_length(spawn.data));
    add_ticks(&flood, true, 0, 2000, 1);
    while (peer_send_bytes(page, flood.data, flood.size))
        assert_playing(other);
    ck_assert(hits(&d, "queued_output_bytes") == 1);
    assert_playing(other);
    peer_close(page), peer_close(other);
    buffer_free(&spawn), buffer_free(&flood);
    crowd_destroy(&c);
    daemon_stop(&d);
}

TEST(a_peers_text_cannot_start_a_line_of_the_log) {
    daemon_process d = daemon_start("--workers 1");
    peer *p = peer_connect(d.address);
    peer_expect(p, "welcome", "{'type':'hello','protocol':1,'match':'a\\nb\\u001bc\\u009bd'}");
    peer_expect(p, "ready", "{'type':'world'}");
    daemon_await_log(&d, "opened as");
    assert_contains(daemon_log(&d), "a b c  d");
    peer_close(p);
    daemon_stop(&d);
}

TEST(a_server_without_file_descriptors_keeps_its_matches_and_recovers) {
    enum { FILES = 48 };
    daemon_process d = daemon_start_after("ulimit -n 48;", "--workers 1");
    peer *p = join_world(&d), *crowded[2 * FILES];
    for (int i = 0; i < 2 * FILES; i++)
        crowded[i] = peer_connect(d.http_address); /* these are not counted with the games' */
    ck_assert(!peer_receive(crowded[2 * FILES - 1]));
    peer *late;
    for (int i = 0; peer_ask(late = peer_connect(d.address), "{'type':'hello','protocol':1}"); i++) {
        ck_assert_int_lt(i, 4); /* a few descriptors may be left */
        peer_close(crowded[2 * FILES - 1 - i]);
        crowded[2 * FILES - 1 - i] = late;
    }
    peer_expect(p, "ready", "{'type':'world'}");
    assert_playing(p);
    for (int i = 0; i < 2 * FILES; i++)
        peer_close(crowded[i]);
    while (peer_close(late), !peer_ask(late = peer_connect(d.address), "{'type':'hello','protocol':1}"))
        uv_sleep(1);
    ck_assert(message_number(late->reply, "limits.connections") < FILES / 2.0);
    peer_close(late), peer_close(p);
    daemon_stop(&d);
}

TEST(a_connection_cut_at_any_byte_leaves_nothing_behind) {
    daemon_process d = daemon_start("--workers 2");
    peer *other = join_world(&d);
    buffer all = {0};
    message_frame(&all, "{'type':'hello','protocol':1}");
    message_frame(&all, "{'type':'world','level':{'grid':{'rows':['...','.#.']}}}");
    message_frame(&all, "{'type':'spawn','bots':[{'id':1,'brain':'runner','body':{'moves':'stick','radius':0."
                        "3,'speed':1}}]}");
    message_frame(&all, "{'type':'snapshot','tick':0,'entities':[{'id':1,'kind':'player','pos':[0.5,0.5]}]}");
    for (size_t size = 0; size <= 2 * all.size + 1; size++) {
        peer *p = peer_connect(d.address);
        peer_send_bytes(p, all.data, size / 2);
        setsockopt(p->socket, SOL_SOCKET, SO_LINGER, &(struct linger){size % 2, 0},
                   sizeof(struct linger)); /* a reset */
        peer_close(p);
    }
    peer_close(peer_join(d.address));
    assert_playing(other);
    while (daemon_metric(&d, "understudy_connections") > 1 || daemon_metric(&d, "understudy_bots") > 0)
        uv_sleep(2);
    ck_assert(daemon_metric(&d, "understudy_matches") == 1);
    peer_close(other);
    buffer_free(&all);
    daemon_stop(&d);
}

TEST(a_connection_cut_during_preparation_or_a_tick_leaves_nothing_behind) {
    daemon_process d = daemon_start("--workers 2");
    crowd c = crowd_create(400, false);
    buffer all = {0};
    crowd_world(&c, &all);
    crowd_spawn(&c, "runner", &all);
    for (int tick = 0; tick < 5; tick++)
        crowd_snapshot(&c, &all);
    for (int replies = 0; replies < 5; replies++) {
        peer *p = peer_join(d.address);
        peer_send_bytes(p, all.data, all.size);
        for (int i = 0; i < replies; i++)
            ck_assert(peer_receive_frame(p));
        setsockopt(p->socket, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
        peer_close(p);
    }
    while (daemon_metric(&d, "understudy_matches") > 0)
        uv_sleep(2);
    ck_assert(daemon_metric(&d, "understudy_bots") == 0 && daemon_metric(&d, "understudy_stuck_bots") == 0);
    buffer_free(&all);
    crowd_destroy(&c);
    daemon_stop(&d);
}
