/* A whole match as bytes, for fuzzing and for failing allocations: MessagePack values laid end to end. A
 * small number is one of the marks below, and anything else is a message. */
#pragma once
#include "match/match.h"

enum {
    SCRIPT_SEAT,                    /* plus 0 to 2: what follows comes from that seat */
    SCRIPT_LEAVE = SCRIPT_SEAT + 3, /* the seat's connection goes */
    SCRIPT_SKIP,                    /* the next snapshot is overtaken */
    SCRIPT_RELOAD,                  /* the next message is the server's own `brains` */
    SCRIPT_PLAY, /* up to 127: the last snapshot, that many times, with bots moving as told */
};

/* Adds sample `index` to `out`, and returns its name; NULL past the last. Between them the samples use every
 * kind of level, body and event, and every sample game. */
const char *script_sample(int index, buffer *out);

/* `heard` gets each input with its reply, and ends the match by returning false. Levels may come from
 * tests/levels. False if the match could not be made. */
bool script_play(const uint8_t *bytes, size_t size,
                 bool (*heard)(void *context, const match_input *input, const buffer *reply), void *context);
