/* A game of runners in a pillared hall, as raw frames, for tests and benchmarks of the daemon. */
#pragma once
#include "base/rng.h"
#include "base/vec.h"
#include "tests/support/message.h"

typedef struct {
    uint32_t count;
    bool rows;  /* the form of its snapshots */
    float side; /* of the hall */
    int64_t tick;
    vec2 *pos, *vel;
    bool *needs_goal;
    rng random;
} crowd;

crowd crowd_create(uint32_t count, bool rows);
void crowd_destroy(crowd *c);

/* Each adds one frame. */
void crowd_world(const crowd *c, buffer *out);
void crowd_spawn(const crowd *c, const char *brain, buffer *out);
void crowd_snapshot(crowd *c, buffer *out);

/* Moves the bots by a `controls` frame. False if it is not the answer to the last snapshot, for every bot. */
bool crowd_apply(crowd *c, const buffer *frame);
