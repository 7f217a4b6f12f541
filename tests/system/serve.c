/* The daemon as a game meets it: the handshake, the order of replies, and what closes a connection. */
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/sys.h"
#include "protocol/frame.h"
#include "tests/support/daemon.h"
#include "tests/support/paths.h"
#include "tests/support/test.h"

static void assert_refused(peer *p, const char *code, const char *words) {
    json_t *error = peer_receive(p);
    ck_assert_str_eq(message_text(error, "code"), code);
    assert_contains(message_text(error, "message"), words);
    ck_assert(json_is_true(message_at(error, "fatal")) && !peer_receive(p));
    peer_close(p);
}

TEST(a_bad_handshake_is_explained_and_closed) {
    static const char *const messages[][3] = {
        {"{'type':'hello','protocol':2}", "bad_protocol",
         "is 2, but this server (understudy " UNDERSTUDY_VERSION ") speaks protocol 1"},
        {"{'type':'hello'}", "bad_field", "hello.protocol is missing"},
        {"{'type':'hello','protocol':1,'match':7}", "bad_field", "hello.match is 7"},
        {"{'type':'world'}", "out_of_turn", "must be \"hello\""},
        {"{'type':'helo'}", "unknown_type", "did you mean \"hello\""},
        {"[1]", "bad_message", "expected a map"},
    };
    static const char *const openings[][2] = {{"GET ", "HTTP"},
                                              {"\x16\3\1\2", "TLS"},
                                              {"\x82\xa4ty", "no 4-byte length"},
                                              {"\x15\0\0\0", "little-endian"}};
    daemon_process d = daemon_start("--workers 1");
    for (size_t i = 0; i < COUNT_OF(messages); i++) {
        peer *p = peer_connect(d.address);
        peer_send(p, "%s", messages[i][0]);
        assert_refused(p, messages[i][1], messages[i][2]);
    }
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        peer *p = peer_connect(d.address);
        peer_send_bytes(p, openings[i][0], 4);
        assert_refused(p, "over_limit", openings[i][1]);
    }
    peer *p = peer_connect(d.address);
    json_t *welcome = peer_expect(p, "welcome", "{'type':'hello','protocol':1.0,'macth':'a'}");
    assert_contains(message_text(welcome, "events.0.message"), "macth");
    ck_assert(message_number(welcome, "limits.bots") == 65536);
    peer_close(p);
    daemon_stop(&d);
}

TEST(the_token_guards_the_server_and_stays_out_of_the_log) {
    const char *output;
    ck_assert_int_eq(run_understudy(&output, "serve --listen 0.0.0.0:0 --token ''"), 2);
    assert_contains(output, "needs a token");
    fault err;
    const char saved[] = "\xef\xbb\xbfsesame\r\n\r\n";
    ck_assert(file_write(path_scratch("token"), saved, strlen(saved), &err));
    daemon_process d =
        daemon_start("--token-file %s --log-level debug --log-format json", path_scratch("token"));
    ck_assert_int_eq(run_understudy(&output, "ping %s --token ''", d.address), 1);
    assert_contains(output, "hello.token is missing");
    ck_assert_int_eq(run_understudy(&output, "ping %s --token sesam", d.address), 1);
    assert_contains(output, "hello.token is wrong");
    ck_assert_int_eq(run_understudy(&output, "ping %s --token sesame", d.address), 0);
    assert_contains(output, "understudy " UNDERSTUDY_VERSION " at 127.0.0.1:");
    peer *p = peer_connect(d.address);
    peer_expect(p, "welcome", "{'type':'hello','protocol':1,'token':'sesame'}");
    peer_expect(p, "error", "{'type':'sesame\\n'}");
    peer_close(p);
    daemon_stop(&d);
    assert_contains(daemon_log(&d),
                    "\"event\":\"unknown_type\",\"match\":2,\"message\":\"no message type \\\"******\\n");
    ck_assert(!strstr(daemon_log(&d), "sesam"));
    ck_assert_int_eq(run_understudy(&output, "ping %s", d.address), 1);
    assert_contains(output, "start a server there");
}

TEST(bad_options_are_explained) {
    static const char *const cases[][2] = {
        {"serve --listen 7411", "is not HOST:PORT"},
        {"serve --listen 127.0.0.1:70000", "is not HOST:PORT"},
        {"serve --log-level warm", "did you mean \"warn\""},
        {"serve --levels /dev/null", "is not a folder"},
        {"serve --brains /dev/null", "is not a folder"},
        {"serve --token-file /dev/null", "/dev/null"},
        {"ping ::1", "is not HOST:PORT"},
    };
    const char *output;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert_int_eq(run_understudy(&output, "%s", cases[i][0]), 2);
        assert_contains(output, cases[i][1]);
    }
    daemon_process d = daemon_start("--workers 1");
    ck_assert_int_eq(run_understudy(&output, "serve --listen %s", d.address), 2);
    assert_contains(output, "is a server running already?");
    daemon_stop(&d);
}

static void add_greeting(buffer *out, const char *mode) {
    message_frame(out, "{'type':'hello','protocol':1}");
    message_frame(out, "{'type':'world','mode':'%s'}", mode);
}

static void skip_greeting(peer *p) {
    ck_assert_str_eq(message_text(peer_receive(p), "type"), "welcome");
    ck_assert_str_eq(message_text(peer_receive(p), "type"), "ready");
}

TEST_EACH(messages_sent_ahead_are_answered_in_order_even_after_a_half_close, 2) {
    daemon_process d = daemon_start("--workers 2");
    buffer all = {0};
    add_greeting(&all, "lockstep");
    for (int tick = 0; tick < 100; tick++)
        message_frame(&all, "{'type':'snapshot','tick':%d,'entities':%s}", tick, tick % 10 == 3 ? "7" : "[]");
    peer *p = peer_connect(d.address);
    size_t step = _i ? 1 : all.size;
    for (size_t at = 0; at < all.size; at += step)
        peer_send_bytes(p, all.data + at, step);
    shutdown(p->socket, SHUT_WR);
    skip_greeting(p);
    for (int tick = 0; tick < 100; tick++) {
        json_t *reply = peer_receive(p);
        ck_assert_str_eq(message_text(reply, "type"), tick % 10 == 3 ? "error" : "controls");
        ck_assert(message_number(reply, "tick") == tick);
    }
    ck_assert(!peer_receive(p));
    peer_close(p);
    buffer_free(&all);
    daemon_stop(&d);
}

TEST(an_oversized_message_is_passed_over_and_a_wild_length_closes) {
    daemon_process d = daemon_start("--workers 1");
    buffer all = {0};
    add_greeting(&all, "lockstep");
    size_t start = frame_begin(&all), length = (32 << 20) + 1;
    memset(buffer_extend(&all, length), 0, length);
    frame_end(&all, start);
    message_frame(&all, "{'type':'snapshot','tick':1}");
    buffer_append(&all, "\0\0\0\0\xff\xff\xff\xff", 8);
    peer *p = peer_connect(d.address);
    peer_send_bytes(p, all.data, all.size);
    skip_greeting(p);
    assert_contains(message_text(peer_receive(p), "message"),
                    "33554433 bytes; the limit is 33554432 (frame_bytes)");
    ck_assert(json_is_false(message_at(p->reply, "fatal")));
    ck_assert_str_eq(message_text(peer_receive(p), "type"), "controls");
    ck_assert_str_eq(message_text(peer_receive(p), "code"), "bad_message");
    assert_refused(p, "over_limit", "out of step");
    buffer_free(&all);
    daemon_stop(&d);
}

TEST(a_draining_server_tells_its_clients_and_answers_until_they_go) {
    daemon_process d = daemon_start("--drain-seconds 90");
    peer *stranger = peer_connect(d.address), *p = peer_join(d.address);
    peer_expect(p, "ready", "{'type':'world'}");
    kill(d.pid, SIGTERM);
    ck_assert_str_eq(message_dump(peer_receive(p)), "{'type':'draining','seconds':90.0}");
    assert_refused(stranger, "draining", "connect again");
    const char *output;
    ck_assert_int_eq(run_understudy(&output, "ping %s", d.address), 1);
    peer_expect(p, "controls", "{'type':'snapshot','tick':1}");
    peer_close(p);
    daemon_wait(&d);
    ck_assert(!strstr(daemon_log(&d), "have not moved"));
}

TEST(a_drain_ends_at_its_deadline) {
    daemon_process d = daemon_start("--drain-seconds 0.02");
    peer *p = peer_join(d.address);
    kill(d.pid, SIGTERM);
    daemon_wait(&d);
    assert_contains(daemon_log(&d), "closing 1 connections that have not moved");
    peer_close(p);
}
