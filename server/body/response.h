/* How the body answers its controller: what the game said, or what watching it has shown. */
#pragma once
#include "base/vec.h"

typedef struct {
    float lag;       /* seconds, beyond the one tick that any control takes */
    float accel;     /* units a second squared */
    float turn_rate; /* radians a second */
} response;
