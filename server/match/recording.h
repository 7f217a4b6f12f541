/* Format 1 of a recording, as docs/recording.md lays it down: a log of records in checked, compressed blocks.
 * Every later release must read it, so numbers here are never changed or used again. */
#pragma once
#include <stdio.h>

#include "match/match.h"

#define RECORDING_SUFFIX ".urec"
enum { RECORDING_FORMAT = 1, RECORDING_MOST_BLOCK_BYTES = 512 << 20 };

typedef enum {
    RECORD_HEADER = 0,
    RECORD_END = 1,
    /* An input starts a step. */
    RECORD_MESSAGE = 2,
    RECORD_SKIPPED = 3,
    RECORD_BRAINS = 4,
    RECORD_LEAVE = 5,
    /* What came of it follows, in the same block. */
    RECORD_REPLY = 6,
    RECORD_LEVEL = 7,
    RECORD_BOTS = 8,
    RECORD_TICK = 9,
} record_kind;

/* How a tick's record says that a bot is getting on. */
enum { TRIP_MOVING = 1, TRIP_STUCK = 2 };

/* Tells builds apart by the sources that can change a reply. */
extern const char recording_build[];

/* Starts a record. Add its bytes to `records`, then pass the result to frame_end(). */
size_t record_begin(buffer *records, record_kind kind, uint32_t seat_number);

/* Turns runs of records into the bytes of files. Zeroed means ready. */
typedef struct {
    struct ZSTD_CCtx_s *zstd;
    buffer bytes;
} block_packer;

/* Replaces `packer->bytes` with a file's block of this number, after the file's opening if that is 0. */
bool block_pack(block_packer *packer, uint32_t number, const buffer *records, fault *err);
void block_packer_free(block_packer *packer);

typedef struct {
    const uint8_t *data; /* NULL if the step has no such record */
    size_t size;
} record_bytes;

/* One input and what came of it. The bytes last until the recording is next read. */
typedef struct {
    match_input input;
    record_bytes reply, level, bots, tick;
} recording_step;

/* Where a step starts. Zeroed is the first. */
typedef struct {
    uint32_t block, at;
} recording_place;

typedef enum {
    READ_STEP,
    READ_END,    /* see recording_ending() */
    READ_DAMAGED /* the fault says where */
} read_result;

typedef struct recording recording;

recording *recording_open(const char *path, fault *err);
/* Takes over `file`, even if it fails. `name` is for messages, and is borrowed. */
recording *recording_open_file(FILE *file, const char *name, fault *err);
void recording_close(recording *r);

/* Reads the step at `*place`, which is zero or has come from this function, and moves it on. */
read_result recording_read(recording *r, recording_place *place, recording_step *step, fault *err);
/* False, with a fault that names the file and the block. For a record whose contents are wrong. */
bool recording_damaged(const recording *r, const char *what, fault *err);

const char *recording_name(const recording *r);
/* {server, build, protocol, match, started, brains}. */
const json_t *recording_header(const recording *r);
/* After READ_END: why the recording stops before its match did, or "" if it is whole. */
const char *recording_ending(const recording *r);
/* "" for a recording made by this build; otherwise a sentence that names both. */
const char *recording_origin(const recording *r);
