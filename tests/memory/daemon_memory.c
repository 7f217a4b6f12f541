/* Fails each of the daemon's own allocations in turn (match_memory.c does the match's), while one game joins,
 * plays and leaves. That game may lose its connection; one that was playing before must notice nothing. */
#include <stdio.h>
#include <unistd.h>

#include "net/server.h"
#include "tests/memory/allocator.h"
#include "tests/support/daemon.h"
#include "tests/support/test.h"

/* Descriptors held open, so that the visitor's is far above any that the loop has met. */
enum { FILLERS = 100 };

static atomic_long countdown;

static bool is_doomed(void) {
    return --countdown == 0;
}

static bool enter_match(void *state, const match *m, match_input *input) {
    (void)state, (void)m, (void)input;
    allocation_exempt = true;
    return false;
}

static void leave_match(void *state, const match *m, const match_input *input, const buffer *reply) {
    (void)state, (void)m, (void)input, (void)reply;
    allocation_exempt = false;
}

static void visit(const char *address) {
    buffer all = {0};
    message_frame(&all, "{'type':'hello','protocol':1,'match':'raid','tokn':1}");
    message_frame(&all, "{'type':'world','padding':'%09000d'}", 0);
    message_frame(&all, "{'type':'snapshot','tick':1}");
    buffer_append(&all, "\xff\xff\xff\xff", 4);
    peer *p = peer_connect(address);
    peer_send_bytes(p, all.data, all.size);
    while (peer_receive(p))
        continue;
    peer_close(p);
    buffer_free(&all);
}

/* How many blocks are left over. */
static long serve_with_failure(long number) {
    static const match_tap tap = {.consumed = leave_match, .rewrite = enter_match};
    long live = allocations_live;
    server_options options = server_defaults();
    options.listen = "127.0.0.1:0";
    options.workers = 1;
    options.log_level = LOG_LEVEL_OFF;
    fault err;
    server *s = server_create(&options, &err);
    server_add_tap(s, &tap);
    if (!server_start(s, &err))
        abort();
    peer *resident = peer_join(server_address(s));
    peer_expect(resident, "ready", "{'type':'world'}");
    peer_expect(resident, "controls", "{'type':'snapshot','tick':1}");
    int fillers[FILLERS];
    for (int i = 0; i < FILLERS; i++)
        fillers[i] = dup(resident->socket);
    countdown = number;
    allocation_fails = is_doomed;
    visit(server_address(s));
    allocation_fails = NULL;
    for (int i = 0; i < FILLERS; i++)
        close(fillers[i]);
    peer_expect(resident, "controls", "{'type':'snapshot','tick':2}");
    peer_close(resident);
    server_destroy(s);
    return allocations_live - live;
}

TEST(a_failed_allocation_in_the_daemon_costs_one_connection_at_most) {
    allocation_exempt = true; /* this thread is the games */
    long number = 0;
    for (bool failed = true; failed; failed = countdown <= 0) {
        long left = serve_with_failure(++number);
        for (int again = 0; left > 0 && again < 4; again++)
            left = serve_with_failure(
                number); /* the C library keeps a block when it first has so many threads */
        ck_assert_msg(left <= 0, "failing allocation %ld leaks %ld blocks", number, left);
    }
    printf("%ld of the daemon's allocations failed in turn\n", number - 1);
    ck_assert_int_gt(number, 20);
}
