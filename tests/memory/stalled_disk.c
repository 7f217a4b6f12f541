/* The limit on a recording's backlog. This program's malloc stands in for a disk that has stalled: the thread
 * that writes recordings waits in it. */
#include <stdio.h>

#include "net/record_folder.h"
#include "protocol/frame.h"
#include "tests/memory/allocator.h"
#include "tests/support/daemon.h"
#include "tests/support/paths.h"
#include "tests/support/test.h"

enum { MESSAGE_BYTES = 1 << 20 };

static bool wait_for_the_disk(void) {
    while (allocation_fails)
        uv_sleep(1);
    return false;
}

static void *exempt_the_loop(void *context, const match_summary *which, const match *m) {
    (void)which, (void)m;
    allocation_exempt = true;
    return context;
}

TEST(a_recording_that_falls_too_far_behind_stops_and_the_match_plays_on) {
    static const match_tap tap = {.opened = exempt_the_loop};
    allocation_exempt = true;
    server_options options = server_defaults();
    options.listen = "127.0.0.1:0";
    options.on_loop = true;
    options.log_level = LOG_LEVEL_OFF;
    fault err;
    server *s = server_create(&options, &err);
    server_add_tap(s, &tap);
    record_folder *folder =
        record_folder_open(s, &(record_options){path_scratch(""), .name = "stalled"}, &err);
    ck_assert_msg(folder && server_start(s, &err), "%s", err.message);
    peer *p = peer_join(server_address(s));
    peer_expect(p, "ready", "{'type':'world'}");
    buffer frame = {0};
    message_frame(&frame, "{'type':'snapshot','tick':0,'padding':'%0*d'}", MESSAGE_BYTES, 0);

    allocation_fails = wait_for_the_disk;
    int sent = 0;
    for (; !limit_hits(LIMIT_ID_RECORD_BACKLOG); sent++) {
        ck_assert(sent < 3 * LIMIT_RECORD_BACKLOG / MESSAGE_BYTES &&
                  peer_send_bytes(p, frame.data, frame.size));
        ck_assert_str_eq(message_text(peer_receive(p), "type"), "controls");
    }
    ck_assert_int_ge(sent, LIMIT_RECORD_BACKLOG / MESSAGE_BYTES);
    peer_expect(p, "controls", "{'type':'snapshot','tick':1}");
    allocation_fails = NULL;

    peer_close(p);
    server_drain(s, 0);
    server_wait(s);
    ck_assert(!record_folder_close(folder));
    server_destroy(s);
    const char *said;
    ck_assert_int_eq(run_understudy(&said, "replay '%s' --verify", path_scratch("stalled.urec")), 0);
    assert_contains(said, "the disk is not keeping up (record_backlog_bytes)");
    buffer_free(&frame);
}
