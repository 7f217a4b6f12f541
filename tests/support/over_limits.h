/* For each limit that one message can pass, such a message. */
#pragma once
#include "base/array.h"

typedef struct {
    const char *limit; /* its name in base/limits.h */
    buffer frame;      /* to send after a `world` with no level */
} over_limit;

/* Writes the files that the cases name, and returns the folder to give as --levels. */
const char *over_limit_levels(void);
/* False past the last case. The caller frees the frame. */
bool over_limit_case(int index, over_limit *out);
