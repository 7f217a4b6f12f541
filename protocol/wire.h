/* The server's side of protocol/SPEC.md: message bytes to plain structs, and back. No sockets.
 * Readers take one message without its length. Writers add one whole frame, length included, to `out`. */
#pragma once
#include <jansson.h>

#include "base/axes.h"
#include "base/entities.h"
#include "base/events.h"

enum { WIRE_PROTOCOL = 1 };

typedef enum {
    WIRE_HELLO,
    WIRE_WORLD,
    WIRE_SPAWN,
    WIRE_DESPAWN,
    WIRE_BRAINS,
    WIRE_SNAPSHOT,
    WIRE_UNKNOWN
} wire_type;

/* The message's type, cheaply. On WIRE_UNKNOWN, `err` says what is wrong. */
wire_type wire_peek(const uint8_t *bytes, size_t size, fault *err);

/* Any message as a value tree, for the rare set-up messages. The caller owns it. NULL on a fault, which names
 * the field (NaN, bad UTF-8, a repeated key). */
json_t *wire_read_value(const uint8_t *bytes, size_t size, fault *err);

/* What a connection's `world` has settled about its snapshots. */
typedef struct {
    axes axes;
    vocabulary *words;            /* gains the kinds and stats that are new */
    uint32_t listed_count;        /* the length of world.kinds */
    uint32_t listed[LIMIT_KINDS]; /* `kind` column value -> number in words->kinds */
    uint32_t alias[LIMIT_KINDS];  /* number in words->kinds -> the kind it counts as (world.kind_map); applied
                                     last */
} wire_dialect;

typedef struct {
    bool has_tick; /* set even when the read fails later, so that the error can name the tick */
    bool has_applied, columns;
    int64_t tick, applied;
    float dt; /* 0 if absent */
} wire_snapshot;

/* Memory that reads reuse, so that a settled match allocates nothing. One thread at a time. */
typedef struct wire_reader wire_reader;
wire_reader *wire_reader_create(void);
void wire_reader_destroy(wire_reader *reader);

/* Replaces `entities`, and adds to `events`. With `entities` NULL (a skipped snapshot), reads only the rest.
 * On a fault, `events` is as it was and `entities` holds rubbish. Repeated ids are the caller's to find.
 * Events of an unknown type are passed over, with a line in `warnings` when the type looks like a typo. */
bool wire_read_snapshot(wire_reader *reader, const uint8_t *bytes, size_t size, const wire_dialect *dialect,
                        wire_snapshot *header, entity_table *entities, game_events *events, buffer *warnings,
                        fault *err);

/* Controllers in the game's axes, as they go out. */
typedef struct {
    int64_t tick;
    bool columns;
    uint32_t count;
    const uint32_t *id, *buttons;
    const float *move;        /* two each */
    const float *aim;         /* axes.dims each */
    const uint8_t *aim_rates; /* nonzero: `aim` is [yaw, pitch], so a row has just those two */
} wire_controls;

void wire_write_controls(buffer *out, const wire_controls *controls, const event_log *events, axes a);
/* A map, with `events` added to it if there are any. `events` may be NULL. */
void wire_write_value(buffer *out, const json_t *message, const event_log *events, axes a);
/* `tick` may be NULL. */
void wire_write_error(buffer *out, const fault *err, bool fatal, const int64_t *tick);
