#include "tests/support/in_process.h"

#include <string.h>
#include <time.h>

#include "protocol/frame.h"

typedef struct {
    in_process *host;
    level_store *own_levels;
    match *match;
    bool greeted;
    buffer replies;
    size_t read;
} local_link;

static void close_link(void *connection) {
    local_link *link = connection;
    if (link->host->match == link->match)
        link->host->match = NULL;
    if (link->match)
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

static uint64_t thread_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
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
    uint64_t start_ns = timed ? thread_ns() : 0;
    match_consume(link->match, &input, &link->replies);
    if (timed)
        host->snapshot_ns += thread_ns() - start_ns;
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
