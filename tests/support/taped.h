/* A match that is recorded in memory, with no server, and the viewer's answers taken apart. A mistake aborts.
 */
#pragma once
#include "match/recorder.h"
#include "viewer/live.h"
#include "viewer/playback.h"

typedef struct {
    level_store *levels;
    match *match;
    watch *watch;
    recorder notes;
    block_packer packer;
    uint32_t blocks;
    buffer reply;
    buffer records; /* of the block to come, which a test may alter */
    buffer file;
} taped;

/* `levels_dir` may be NULL. */
void taped_init(taped *t, const char *levels_dir);
void taped_deinit(taped *t);
/* Consumes a message written as in message.h, and gives the reply, which the caller owns; NULL if none. */
PRINTF_LIKE(4) json_t *taped_say(taped *t, input_kind kind, uint32_t seat_number, const char *format, ...);
/* Only records what some other match consumed. */
void taped_note(taped *t, const match *m, const match_input *input, const uint8_t *reply, size_t size);
void taped_end_block(taped *t);
void taped_end(taped *t);

/* Opens the first `size` bytes of a file in memory, as "test.urec". */
recording *taped_open(const buffer *file, size_t size, fault *err);
/* The same, for the viewer. */
playback *taped_play(const buffer *file, size_t size, fault *err);

/* From a call and its query, such as "frame?bot=1&frame=20". */
view_request seen_request(const char *text);
/* An answer of 200 as JSON, in which a frame's columns are lists under their names. Frees the answer. */
json_t *seen_in(view_answer *answer);
/* Asks a recording, again and again while the answer is `pending`. The caller owns the result. */
PRINTF_LIKE(2) json_t *seen_in_replay(playback *p, const char *format, ...);
