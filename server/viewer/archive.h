/* An index of a recording, made in one pass when it is opened: where each frame is, and how each bot's state
 * and route changed. Any frame can then be drawn from one block, with no bot logic, whichever build made it.
 */
#pragma once
#include "base/id_map.h"
#include "body/spec.h"
#include "match/recording.h"
#include "viewer/journal.h"

typedef struct {
    recording_place place;
    uint32_t world; /* in archive.worlds */
    int64_t tick;
    double time;
} archive_frame;

/* One connection's time with one world. */
typedef struct {
    recording_place place;
    uint32_t version; /* the same for worlds that one connection after another joins */
    uint32_t end;     /* the first frame after it */
    wire_dialect dialect;
    bool feet;
} archive_world;

/* A bot from one frame until its next change. Texts and routes are places in archive.pool. */
typedef struct {
    uint32_t frame;
    uint32_t brain, state, why;
    uint32_t route, steps, next; /* `steps` positions, then a byte for each step's crossing */
    uint8_t flags, moves, dims;
    float radius, height;
} archive_change;

typedef struct {
    uint32_t id;
    ARRAY(archive_change) changes;
} archive_bot;

typedef struct {
    recording *source;
    ARRAY(archive_frame) frames;
    ARRAY(archive_world) worlds;
    ARRAY(archive_bot) bots;
    id_map bot_numbers;
    buffer pool;
    journal journal;
    match *reader; /* never played: it reads worlds, and holds the kinds and stats */
    unpacker memory;
    uint32_t seat_worlds[LIMIT_SEATS]; /* while indexing: one more than each seat's world, or 0 */
    fault damage;                      /* its code is set if the index stops short at damage */
} archive;

/* Borrows both. Fails if memory runs out or there is no whole frame. Call archive_deinit() even then. */
bool archive_init(archive *a, recording *source, level_store *levels, fault *err);
void archive_deinit(archive *a);

/* NULL if the recording has no such bot, or none by that frame. */
const archive_bot *archive_find(const archive *a, uint32_t id);
const archive_change *archive_bot_at(const archive *a, uint32_t id, uint32_t frame);

static inline const char *archive_text(const archive *a, uint32_t start) {
    return (const char *)a->pool.data + start;
}
