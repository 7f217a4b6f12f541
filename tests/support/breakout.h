/* A small top-down game for testing squads: guards, and an intruder that stands where it is put or runs for
 * the exits. It moves bodies with the sandbox's physics, and the intruder finds its way with no help from the
 * server. A failure of the client aborts. */
#pragma once
#include "tests/support/floor_plan.h"

enum { MOST_GUARDS = 12, INTRUDER_ID = 100, MOST_BREAKOUT_EXITS = 8 };

typedef struct {
    const level *level;  /* a grid of one-unit cells */
    const char *storeys; /* or else a drawing, as floor_plan.h describes; the intruder cannot run there */
    understudy_options connection;
    int connections; /* 1; with 2, the guards alternate between them, and `connection` must name a match */
    uint64_t seed;
    const char *params;                             /* the guards', as JSON */
    vec2 guards[MOST_GUARDS], facings[MOST_GUARDS]; /* guard i is entity i + 1 */
    int guard_count;
    vec2 intruder;
    vec2 exits[MOST_BREAKOUT_EXITS]; /* with any, the intruder runs once a guard has seen it, and shots hurt
                                        it */
    int exit_count;
    const char *picture; /* a PNG of the trails */
} breakout_options;

/* What a guard's events and controller have said. */
typedef struct {
    char role[16], why[64], state[32];
    vec2 post;
    int calls, orders, shots;
    double called_at, ordered_at; /* the first of each */
    uint64_t hash;                /* of its controllers so far */
} guard_log;

typedef struct breakout {
    breakout_options options;
    understudy *clients[2];
    physics physics; /* the guards' bodies, then the intruder's; set `absent` to take one out */
    floor_plan plan;
    vec2 facings[MOST_GUARDS];
    float pitches[MOST_GUARDS];
    guard_log logs[MOST_GUARDS];
    double time, next_shot[MOST_GUARDS];
    float health;
    bool escaped;

    /* The intruder's own mind. */
    bool running;
    double noticed_at[MOST_GUARDS], next_plan;
    vec2 noticed[MOST_GUARDS];
    float *costs; /* from each cell to an exit */
    struct breakout_trails *trails;
} breakout;

void breakout_init(breakout *game, const breakout_options *options);
void breakout_deinit(breakout *game);
/* Stops early once the intruder has escaped or is down. */
void breakout_play(breakout *game, double seconds);

static inline physics_body *breakout_intruder(breakout *game) {
    return &game->physics.bodies.items[game->options.guard_count];
}
