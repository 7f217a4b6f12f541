/* The ceiling on everything that a peer or a file can grow. docs/limits.md lists the same table. */
#pragma once
#include <stdint.h>

#include "base/fault.h"

/* X(CONSTANT, name in `welcome.limits`, value). The first seven are the defaults of options. */
#define LIMITS(X) \
    X(CONNECTIONS, connections, 10000) \
    X(MATCHES, matches, 10000) \
    X(SERVER_BOTS, server_bots, 1000000) \
    X(SERVER_MEMORY, server_memory_bytes, 0) \
    X(LOAD_PERCENT, load_percent, 85) \
    X(HANDSHAKE_SECONDS, handshake_seconds, 10) \
    X(IDLE_SECONDS, idle_seconds, 3600) \
    X(MESSAGE_RATE, messages_per_second, 200000) \
    X(QUEUED_INPUT, queued_input_bytes, 2 << 20) \
    X(QUEUED_OUTPUT, queued_output_bytes, 16 << 20) \
    X(HTTP_CONNECTIONS, http_connections, 4096) \
    X(RECORD_BACKLOG, record_backlog_bytes, 64 << 20) \
    X(SLOW_THREADS, slow_threads, 16) \
    X(LOG_LINES, log_lines_per_second, 200) \
    X(HELLO_BYTES, hello_bytes, 4096) \
    X(FRAME_BYTES, frame_bytes, 32 << 20) \
    X(VALUES, values, 6 << 20) \
    X(SETUP_MEMORY, setup_memory_bytes, 192 << 20) \
    X(NESTING, nesting, 24) \
    X(NAME_BYTES, name_bytes, 128) \
    X(COORDINATE, coordinate, 1000000000) \
    X(SEATS, connections_per_match, 64) \
    X(MATCH_MEMORY, match_memory_mb, 4096) \
    X(BOTS, bots, 65536) \
    X(ENTITIES, entities, 262144) \
    X(EVENTS, events, 131072) \
    X(DELIVERIES, event_deliveries_per_tick, 8 << 20) \
    X(BUTTONS, buttons, 32) \
    X(KINDS, kinds, 256) \
    X(STATS, stats, 64) \
    X(BODY_SHAPES, body_shapes, 32) \
    X(LEVEL_FILE_BYTES, level_file_bytes, 128 << 20) \
    X(LEVEL_SIDE, level_side, 16384) \
    X(LEVEL_CELLS, level_cells, 1 << 26) \
    X(LEVEL_SHAPES, level_shapes, 262144) \
    X(LEVEL_TRIANGLES, level_triangles, 1 << 21) \
    X(LEVEL_OBJECTS, level_objects, 65536) \
    X(PLATFORMS, platforms, 131072) \
    X(BRAINS, brains, 256) \
    X(BRAIN_BYTES, brain_bytes, 256 << 10)

#define LIMIT_CONSTANT(constant, name, value) LIMIT_##constant = (value),
enum { LIMITS(LIMIT_CONSTANT) };

#define LIMIT_NUMBER(constant, name, value) LIMIT_ID_##constant,
typedef enum { LIMITS(LIMIT_NUMBER) LIMIT_COUNT } limit_id;

const char *limit_name(limit_id id);
int64_t limit_value(limit_id id);
/* How often the process has met the limit. Only metrics read this. Any thread may call these. */
uint64_t limit_hits(limit_id id);
void limit_count(limit_id id);

/* Counts, and sets an `over_limit` fault: the text, then "; the limit is 65536 (bots)". */
PRINTF_LIKE(3) void limit_refuse(fault *err, limit_id id, const char *format, ...);
/* False, for `return fail_limit(err, BOTS, "spawn.bots has %u bots", count)`. */
#define fail_limit(err, constant, ...) (limit_refuse(err, LIMIT_ID_##constant, __VA_ARGS__), false)
