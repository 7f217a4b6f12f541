/* For each limit that one message can pass, such a message. */
#pragma once
#include "tests/support/daemon.h"

typedef struct {
    const char *limit; /* its name in base/limits.h */
    buffer frame;
    const char *world; /* to send before it, as JSON text */
    int shapes;        /* sizes of body to spawn in that */
} over_limit;

/* Writes the files that the cases name, and returns the folder to give as --levels. */
const char *over_limit_levels(void);
/* False past the last case. The caller frees the frame. */
bool over_limit_case(int index, over_limit *out);
/* A connection that is ready for the frame. */
peer *over_limit_join(const over_limit *one, const char *address);
