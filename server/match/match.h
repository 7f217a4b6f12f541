/* A match is messages in, messages out. It knows nothing of sockets or clocks, so the daemon, a replay and a
 * test drive the same code, and the same inputs in the same order give the same bytes. Any thread may call a
 * match, one at a time. */
#pragma once
#include "match/level_store.h"
#include "protocol/wire.h"

/* Runs job(context, i) once for each i below `count`, on any threads, and returns when all have ended. */
typedef void parallel_for(void *pool, void (*job)(void *context, uint32_t index), void *context,
                          uint32_t count);

typedef struct {
    level_store *levels;    /* shared between matches; must outlive this one */
    parallel_for *parallel; /* NULL: everything runs on the calling thread */
    void *pool;
    /* Asked before a spawn (count > 0) and told after bots go (count < 0). False refuses the spawn. May be
     * NULL. */
    bool (*admit_bots)(void *host, int count, fault *err);
    /* Hears every error and warning, for the log. May be NULL. */
    void (*complain)(void *host, const char *code, const char *message);
    void *host;
} match_env;

typedef enum {
    INPUT_MESSAGE, /* a message from the seat's game, after `hello`; gets one reply */
    INPUT_SKIPPED, /* a snapshot that a newer one has overtaken: its events are kept; no reply unless it is
                      bad */
    INPUT_BRAINS,  /* a `brains` message of the server's own (--brains); no reply; a bad file keeps its last
                      good form */
    INPUT_LEAVE,   /* the seat's connection has gone, and its bots go too; no bytes */
} input_kind;

typedef struct {
    input_kind kind;
    uint32_t seat; /* which connection, below LIMIT_SEATS; a number may be used again after it leaves */
    const uint8_t *bytes;
    size_t size;
} match_input;

typedef struct match match;

match *match_create(const match_env *env); /* NULL when memory runs out */
void match_destroy(match *m);

/* Consumes one input, and adds the reply's frame to `reply`. If memory runs out even for an error,
 * `reply->failed` is set. Borrows the bytes for the call. */
void match_consume(match *m, const match_input *input, buffer *reply);

/* Whether this input may take long (it reads or prepares a level), and so belongs on a thread that runs no
 * ticks. */
bool match_input_is_slow(const match *m, const match_input *input);
/* Whether the seat's world asked for realtime mode, in which overtaken snapshots are INPUT_SKIPPED. */
bool match_is_realtime(const match *m, uint32_t number);

typedef struct {
    uint32_t bots, stuck_bots;       /* now */
    uint64_t ticks, skipped, errors; /* so far */
} match_counts;
match_counts match_count(const match *m);
