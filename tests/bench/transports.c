/* The server's CPU time for the same runners through each form of snapshot and each transport. */
#include <stdio.h>

#include "protocol/frame.h"
#include "tests/support/crowd_frames.h"
#include "tests/support/timing.h"
#include "tests/support/web_peer.h"

enum { ROUNDS = 5, WARM_TICKS = 120, WAYS = 4 };

typedef struct {
    bool web;
    crowd game;
    peer *link;
    buffer frame, wrapped;
} way;

static void exchange(way *w) {
    buffer_clear(&w->wrapped);
    if (w->web)
        socket_add_fragment(&w->wrapped, 0x82, w->frame.data + FRAME_HEADER_BYTES,
                            w->frame.size - FRAME_HEADER_BYTES);
    const buffer *sent = w->web ? &w->wrapped : &w->frame;
    if (!peer_send_bytes(w->link, sent->data, sent->size) ||
        !(w->web ? socket_receive_frame : peer_receive_frame)(w->link))
        abort();
    buffer_clear(&w->frame);
}

static void play(way *w, int ticks) {
    while (ticks--) {
        crowd_snapshot(&w->game, &w->frame);
        exchange(w);
        if (!crowd_apply(&w->game, &w->link->frame))
            abort();
    }
}

static void measure(const daemon_process *d, uint32_t bots) {
    way ways[WAYS];
    double ns[WAYS][ROUNDS];
    int ticks = 10 + (int)(200000 / (bots + 100));
    for (int i = 0; i < WAYS; i++) {
        way *w = &ways[i];
        *w = (way){i / 2, crowd_create(bots, i % 2), i / 2 ? socket_connect(d, "") : peer_join(d->address)};
        crowd_world(&w->game, &w->frame);
        exchange(w);
        crowd_spawn(&w->game, "runner", &w->frame);
        exchange(w);
        play(w, WARM_TICKS);
    }
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < WAYS; i++) {
            double before = daemon_cpu_seconds(d);
            play(&ways[i], ticks);
            ns[i][round] = (daemon_cpu_seconds(d) - before) * 1e9 / ticks / bots;
        }
    printf("%8u", bots);
    for (int i = 0; i < WAYS; i++) {
        printf(" %18.0f", percentile(ns[i], ROUNDS, 0.5));
        peer_close(ways[i].link);
        crowd_destroy(&ways[i].game);
        buffer_free(&ways[i].frame);
        buffer_free(&ways[i].wrapped);
    }
    printf("\n");
}

int main(void) {
    daemon_process d = daemon_start("--workers 1");
    printf("\nRunners in a pillared hall: the whole server's CPU for a bot's tick, in ns\n");
    printf("%8s %18s %18s %18s %18s\n", "bots", "TCP, columns", "TCP, rows", "WebSocket, columns",
           "WebSocket, rows");
    static const uint32_t sizes[] = {4, 16, 100, 1000, 10000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        measure(&d, sizes[i]);
    nanosleep(&(struct timespec){1, 0}, NULL); /* while it frees the matches */
    double before = daemon_cpu_seconds(&d);
    nanosleep(&(struct timespec){3, 0}, NULL);
    printf("Left idle for 3 s, it uses %.2f ms of CPU.\n", (daemon_cpu_seconds(&d) - before) * 1e3);
    daemon_stop(&d);
    return 0;
}
