/* Turns what a match consumes and answers into the records of a recording. It only adds to a buffer: packing
 * and writing are the caller's, on any thread. A block may end after any call. */
#pragma once
#include "match/recording.h"

/* What the recording last said of a bot. */
typedef struct {
    uint32_t id, route_version, next, flags;
    vec3 goal; /* within one version, the end of the route follows this */
} noted_bot;

/* Zeroed at first. */
typedef struct {
    match_counts counts;
    ARRAY(noted_bot) seats[LIMIT_SEATS];
    buffer changes;
} recorder;

/* `name` is the match's, or NULL. `started` is in seconds since 1970. */
void recorder_begin(buffer *records, const char *name, int64_t started);
/* Call it after every match_consume(), from the first, with the frame that it added, if any. */
void recorder_note(recorder *r, buffer *records, const match *m, const match_input *input,
                   const uint8_t *reply, size_t reply_size);
/* `stopped` says why the recording ends before its match, or is NULL. */
void recorder_end(buffer *records, const char *stopped);
void recorder_free(recorder *r);

/* The shipped brains' files, as a `brains` message gives them. NULL when memory runs out. */
json_t *recorder_shipped_brains(void);
