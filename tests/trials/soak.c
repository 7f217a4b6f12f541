/* Honest matches come and go beside one misbehaving client after another, for SOAK_SECONDS (60). Every honest
 * reply must be, byte for byte, what a quiet server gave, and memory must not creep. The rogues rest between
 * their bursts, so that the server takes about a quarter of a core. Two more games, on TCP and on a
 * WebSocket, are paused all the while, and must keep their matches. */
#include <stdio.h>

#include "protocol/frame.h"
#include "tests/support/crowd_frames.h"
#include "tests/support/daemon.h"
#include "tests/support/rogue.h"
#include "tests/support/test.h"
#include "tests/support/web_peer.h"

enum { GAMES = 4, PAUSED_GAMES = 2, TICKS = 60, FRAME_MS = 16, BURST_MS = 1000, LONGEST_REST_MS = 10000 };
#define SERVER_SHARE 0.25

typedef struct {
    const char *address;
    buffer sent, expected;
    uv_thread_t thread;
    atomic_bool *ending;
    long matches, replies, wrong;
} game;

static void record(game *g, uint32_t bots, const char *brain) {
    crowd c = crowd_create(bots, bots % 2);
    peer *p = peer_join(g->address);
    for (int i = 0; i < 2 + TICKS; i++) {
        size_t start = g->sent.size;
        i == 0   ? crowd_world(&c, &g->sent)
        : i == 1 ? crowd_spawn(&c, brain, &g->sent)
                 : crowd_snapshot(&c, &g->sent);
        ck_assert(peer_send_bytes(p, g->sent.data + start, g->sent.size - start) && peer_receive_frame(p));
        ck_assert(i < 2 || crowd_apply(&c, &p->frame));
        buffer_append(&g->expected, p->frame.data, p->frame.size);
    }
    peer_close(p);
    crowd_destroy(&c);
}

static void play_again_and_again(void *context) {
    game *g = context;
    for (; !*g->ending; g->matches++) {
        peer *p = peer_join(g->address);
        for (size_t at = 0, compared = 0, size; at < g->sent.size; at += size, compared += p->frame.size) {
            size = frame_complete(g->sent.data + at, g->sent.size - at);
            g->replies++;
            if (!peer_send_bytes(p, g->sent.data + at, size) || !peer_receive_frame(p) ||
                p->frame.size > g->expected.size - compared ||
                memcmp(p->frame.data, g->expected.data + compared, p->frame.size) != 0) {
                g->wrong++;
                break;
            }
            uv_sleep(FRAME_MS);
        }
        peer_close(p);
    }
}

/* Once a rogue has been cleared away. */
static double settled_mb(const daemon_process *d) {
    while (daemon_metric(d, "understudy_matches") > GAMES + PAUSED_GAMES)
        uv_sleep(50);
    uv_sleep(1500);
    return daemon_memory_mb(d, "VmRSS");
}

static double seconds_since(uint64_t start) {
    return (double)(uv_hrtime() - start) / 1e9;
}

static void misbehave_and_rest(const daemon_process *d, int kind, uint64_t start) {
    rogue r;
    rogue_start(&r, kind, d->address);
    uv_sleep(BURST_MS);
    rogue_stop(&r);
    for (int ms = 0; ms < LONGEST_REST_MS && daemon_cpu_seconds(d) > SERVER_SHARE * seconds_since(start);
         ms += 100)
        uv_sleep(100);
}

TEST(a_long_run_with_churn_and_rogues_gives_no_wrong_reply_and_keeps_its_memory_flat) {
    double seconds = getenv("SOAK_SECONDS") ? strtod(getenv("SOAK_SECONDS"), NULL) : 60;
    daemon_process d = daemon_start("--workers 2 --max-load 0 --log-level error");
    atomic_bool ending = false;
    game games[GAMES];
    for (int i = 0; i < GAMES; i++) {
        games[i] = (game){d.address, .ending = &ending};
        record(&games[i], (uint32_t[]){16, 33, 300, 9}[i],
               (const char *[]){"runner", "skirmisher", "runner", "guard"}[i]);
    }
    for (int i = 0; i < GAMES; i++)
        uv_thread_create(&games[i].thread, play_again_and_again, &games[i]);
    peer *paused = peer_join(d.address), *paused_page = socket_connect(&d, "");
    peer_expect(paused, "ready", "{'type':'world'}");
    socket_send(paused_page, "{'type':'world'}");
    ck_assert_str_eq(message_text(socket_receive(paused_page), "type"), "ready");
    uint64_t start = uv_hrtime();
    /* The lowest of the first third and of the last, since a rogue's match may still be closing at any one.
     */
    double first_mb = INFINITY, last_mb = INFINITY;
    printf("resident MB after each round of rogues:");
    for (int round = 0; round < 2 || seconds_since(start) < seconds; round++) {
        for (int kind = 0; rogue_name(kind); kind++)
            misbehave_and_rest(&d, kind, start);
        double mb = settled_mb(&d), share = seconds_since(start) / seconds;
        if (round == 0 || share < 1.0 / 3)
            first_mb = fmin(first_mb, mb);
        else if (share > 2.0 / 3)
            last_mb = fmin(last_mb, mb);
        printf(" %.0f", mb);
        fflush(stdout);
    }
    ending = true;
    long matches = 0, replies = 0, wrong = 0;
    for (game *g = games; g < games + GAMES; g++) {
        uv_thread_join(&g->thread);
        matches += g->matches, replies += g->replies, wrong += g->wrong;
        buffer_free(&g->sent);
        buffer_free(&g->expected);
    }
    printf(
        "\n%.0f s: %ld honest matches of %.0f in all, %ld replies, %ld wrong; peak %.0f MB, %.0f s of CPU\n",
        seconds_since(start), matches, daemon_metric(&d, "understudy_matches_opened_total"), replies, wrong,
        daemon_memory_mb(&d, "VmHWM"), daemon_cpu_seconds(&d));
    fflush(stdout);
    peer_expect(paused, "controls", "{'type':'snapshot','tick':0}");
    socket_send(paused_page, "{'type':'snapshot','tick':0}");
    ck_assert_str_eq(message_text(socket_receive(paused_page), "type"), "controls");
    peer_close(paused), peer_close(paused_page);
    daemon_stop(&d);
    ck_assert(wrong == 0 && matches > GAMES);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) /* they hold freed memory back */
    ck_assert_double_lt(last_mb, 1.25 * first_mb + 16);
#endif
}
