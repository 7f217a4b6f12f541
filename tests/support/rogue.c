#include "tests/support/rogue.h"

#include <errno.h>
#include <poll.h>

#include "protocol/frame.h"
#include "protocol/pack.h"
#include "tests/support/crowd_frames.h"
#include "tests/support/daemon.h"

enum { FLOOD, GARBAGE, DEAF, TRICKLE, CHURN, GIANT, LEVELS, ROUTES, HEAP, KIND_COUNT };
enum { MAZE_SIDE = 511, MAZE_BOTS = 1000, HEAP_BOTS = 5000 };

const char *rogue_name(int kind) {
    static const char *const names[KIND_COUNT] = {"floods with snapshots",
                                                  "floods with bad messages",
                                                  "never reads",
                                                  "trickles bytes",
                                                  "connects and cuts",
                                                  "sends 30 MB messages",
                                                  "has large levels prepared",
                                                  "asks for the worst routes",
                                                  "has 5,000 bots on one spot"};
    return kind < KIND_COUNT ? names[kind] : NULL;
}

/* One winding corridor, strewn with pillars so that it is all corners. */
static void add_maze(buffer *out, uint64_t seed) {
    buffer rows = {0};
    rng random = rng_stream(seed, 0);
    for (int y = 0; y < MAZE_SIDE; y++) {
        buffer_printf(&rows, y ? ",'" : "'");
        for (int x = 0; x < MAZE_SIDE; x++) {
            bool wall = y % 4 == 3 && x != (y % 8 == 3 ? MAZE_SIDE - 1 : 0);
            buffer_append(&rows, wall || (y % 4 == 1 && x % 2 && rng_below(&random, 2)) ? "#" : ".", 1);
        }
        buffer_printf(&rows, "'");
    }
    message_frame(out, "{'type':'world','kinds':['player'],'level':{'grid':{'rows':[%s]}}}",
                  (char *)rows.data);
    buffer_free(&rows);
}

static void add_far_orders(buffer *out) {
    buffer text = {0};
    for (int i = 0; i < MAZE_BOTS; i++)
        buffer_printf(&text, "%s{'id':%d,'kind':'player','pos':[%g,0.5]}", i ? "," : "'entities':[", i,
                      0.5 + i / 2.0);
    for (int i = 0; i < MAZE_BOTS; i++)
        buffer_printf(&text, "%s{'type':'goto','bot':%d,'pos':[%g,%d.5]}", i ? "," : "],'events':[", i,
                      0.5 + i / 2.0, MAZE_SIDE - 1);
    message_frame(out, "{'type':'snapshot','tick':0,%s]}", (char *)text.data);
    buffer_free(&text);
}

static void add_giant(buffer *out) {
    enum { ROWS = 250000 };
    buffer row = {0};
    message_pack(
        &row,
        "{'id':1,'kind':'player','pos':[0.5,0.5],'vel':[0.5,0.5],'facing':[0.5,0.5],'stats':{'health':0.5}}");
    size_t start = frame_begin(out);
    message_pack(out, "{'type':'snapshot','tick':0,'entities':{'$hex':''}}");
    pack_array(out, ROWS);
    for (int i = 0; i < ROWS; i++)
        pack_raw(out, row.data, row.size);
    frame_end(out, start);
    buffer_free(&row);
}

static void write_frames(rogue *r) {
    crowd c = crowd_create(r->kind == HEAP ? HEAP_BOTS : r->kind == ROUTES ? MAZE_BOTS : 16, r->kind != HEAP);
    message_frame(&r->opening, "{'type':'hello','protocol':1}");
    if (r->kind == ROUTES)
        add_maze(&r->opening, 0);
    else
        crowd_world(&c, &r->opening);
    crowd_spawn(&c, r->kind == HEAP ? "skirmisher" : "runner", &r->opening);
    for (uint32_t i = 0; i < c.count && r->kind == HEAP; i++)
        c.pos[i] = c.pos[0];
    if (r->kind == ROUTES) {
        add_far_orders(&r->repeated);
    } else if (r->kind == GIANT) {
        add_giant(&r->repeated);
    } else if (r->kind == LEVELS) {
        for (uint64_t seed = 1; seed <= 2; seed++) {
            add_maze(&r->repeated, seed);
            crowd_spawn(&c, "runner", &r->repeated);
        }
    } else if (r->kind == GARBAGE) {
        for (int i = 0; i < 4000; i++)
            message_frame(&r->repeated, i % 2 ? "{'type':'snapshoot'}" : "{'type':'spawn','bots':[{}]}");
    } else {
        for (int i = 0; i < (r->kind == HEAP || r->kind == CHURN ? 1 : 100); i++)
            crowd_snapshot(&c, &r->repeated);
    }
    crowd_destroy(&c);
}

/* Sends without waiting for replies, and throws those away. False once it is dropped, or told to end. */
static bool push(rogue *r, int socket, const buffer *frames) {
    char ignored[1 << 16];
    for (size_t at = 0; at < frames->size;) {
        struct pollfd ready = {socket, r->kind == DEAF ? POLLOUT : POLLOUT | POLLIN};
        if (r->ending || poll(&ready, 1, 50) < 0 ||
            (ready.revents & POLLIN && recv(socket, ignored, sizeof ignored, 0) <= 0))
            return false;
        ssize_t sent = send(socket, frames->data + at, r->kind == TRICKLE ? 1 : frames->size - at,
                            MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent < 0 && errno != EAGAIN)
            return false;
        at += sent > 0 ? (size_t)sent : 0;
        if (r->kind == TRICKLE)
            uv_sleep(1);
    }
    return true;
}

static void misbehave(void *context) {
    rogue *r = context;
    while (!r->ending) {
        peer *p = peer_connect(r->address);
        bool going = push(r, p->socket, &r->opening);
        while (going && push(r, p->socket, &r->repeated) && r->kind != CHURN)
            continue;
        if (r->kind == CHURN)
            poll(&(struct pollfd){p->socket, POLLIN}, 1, 50);
        setsockopt(p->socket, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
        peer_close(p);
        uv_sleep(1);
    }
}

void rogue_start(rogue *r, int kind, const char *address) {
    *r = (rogue){address, kind};
    write_frames(r);
    if (uv_thread_create(&r->thread, misbehave, r) != 0)
        abort();
}

void rogue_stop(rogue *r) {
    r->ending = true;
    uv_thread_join(&r->thread);
    buffer_free(&r->opening);
    buffer_free(&r->repeated);
}
