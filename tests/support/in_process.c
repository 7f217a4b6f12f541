#include "tests/support/in_process.h"

#include <string.h>

#include "match/state.h"
#include "protocol/frame.h"
#include "tests/support/timing.h"

typedef struct {
    in_process *host;
    level_store *own_levels;
    match *match;
    bool greeted;
    buffer replies;
    size_t read;
} local_link;

/* The level, as prepared for the first kind of body, is held back so that it does not count. */
static double destroy_and_weigh(match *m) {
    level_store *store = m->env.levels;
    const seat *s = m->seats[0];
    shared_level *kept = level_store_retain(store, s->level);
    const nav_space *space =
        s->spaces.count ? shared_level_space(kept, &s->spaces.items[0].shape, &(fault){0}) : NULL;
    size_t before = heap_bytes();
    match_destroy(m);
    double freed = (double)before - (double)heap_bytes();
    if (space)
        shared_level_release_space(kept, space);
    level_store_release(store, kept);
    return freed;
}

static void close_link(void *connection) {
    local_link *link = connection;
    if (link->host->match == link->match)
        link->host->match = NULL;
    if (link->match && link->host->weighed && link->match->seats[0])
        link->host->held_bytes = destroy_and_weigh(link->match);
    else if (link->match)
        match_destroy(link->match);
    if (link->own_levels)
        level_store_destroy(link->own_levels);
    buffer_free(&link->replies);
    free(link);
}

static void *open_link(void *context) {
    local_link *link = calloc(1, sizeof *link);
    if (!link)
        return NULL;
    link->host = context;
    match_env env = link->host->env;
    if (!env.levels)
        env.levels = link->own_levels = level_store_create(NULL);
    link->host->match = link->match = env.levels ? match_create(&env) : NULL;
    if (link->match)
        return link;
    close_link(link);
    return NULL;
}

/* The client writes whole frames, one at a time. */
static void write_link(void *connection, const void *bytes, size_t size) {
    local_link *link = connection;
    in_process *host = link->host;
    if (!link->greeted) {
        json_t *welcome = json_pack("{ss si}", "type", "welcome", "protocol", WIRE_PROTOCOL);
        wire_write_value(&link->replies, welcome, NULL, AXES_2D);
        json_decref(welcome);
        link->greeted = true;
        return;
    }
    match_input input = {INPUT_MESSAGE, 0, (const uint8_t *)bytes + FRAME_HEADER_BYTES,
                         size - FRAME_HEADER_BYTES};
    fault ignored;
    bool timed = host->timed && wire_peek(input.bytes, input.size, &ignored) == WIRE_SNAPSHOT;
    size_t before = link->replies.size;
    double start_ns = timed ? thread_ns() : 0;
    match_consume(link->match, &input, &link->replies);
    if (timed)
        host->snapshot_ns += (uint64_t)(thread_ns() - start_ns);
    if (host->tap)
        host->tap(host->tap_context, &input, link->replies.data + before, link->replies.size - before);
}

static ptrdiff_t read_link(void *connection, void *bytes, size_t size, double seconds, const char **why) {
    (void)seconds;
    local_link *link = connection;
    *why = "out of memory";
    if (link->replies.failed)
        return -1;
    size_t waiting = link->replies.size - link->read;
    size = size < waiting ? size : waiting;
    if (size)
        memcpy(bytes, link->replies.data + link->read, size);
    link->read += size;
    if (link->read == link->replies.size)
        link->read = link->replies.size = 0;
    return (ptrdiff_t)size;
}

const understudy_transport *in_process_transport(in_process *host) {
    host->transport = (understudy_transport){open_link, write_link, read_link, close_link, host};
    return &host->transport;
}
