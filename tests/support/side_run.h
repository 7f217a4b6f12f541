/* Sends platformer bots to goals in the sandbox's side-view physics, through the client and a whole match. */
#pragma once
#include "tests/support/side_levels.h"
#include "understudy.h"

/* What the game says about the body, beyond its size and speed. */
typedef enum { TELL_ALL, TELL_JUMP /* gravity and jump height */, TELL_NOTHING, TELL_COUNT } side_telling;

typedef struct {
    vec2 goal; /* for its feet */
    jumper body;
    bool reached; /* it stood within a radius, or a tick's run, of the goal */
    bool stunned; /* the game ignores its controller, and says so */
    bool said_arrived, said_failed;
    int deaths, stuck, freed, jumps;
    float seconds;
    char why[200]; /* of the last `stuck` or `failed` event */
} side_runner;

/* A deck that goes back and forth, or that waits at each end until `use` is pressed. Its entity is 1000 plus
 * its index. */
typedef struct {
    vec2 ends[2];
    float half_width, speed, pause;
    bool called;
} side_lift;

typedef struct side_run {
    const level *level;
    const level *real_level; /* if the game differs from what the server is sent */
    side_game game;
    side_telling telling;
    int lag_ms;
    bool hides_velocity, y_up;
    bool realtime; /* so snapshots say `applied`, which does not show `lag_ms` */
    bool mirrored; /* the game runs against the stick */
    float seconds;
    uint64_t seed;
    const side_lift *lifts;
    size_t lift_count;
    vec2 start; /* every bot's feet, also after a death; bots pass through each other */
    side_runner *runners;
    size_t runner_count;
    const char *png;
    /* Optional. Called each tick before the snapshot is sent, and may add entities or move the bodies. */
    void (*meddle)(struct side_run *run, understudy *client, float time);
    uint32_t buttons; /* the first bot's, as last applied: 1 is `jump`, and 2 is `use` */
    vec2 stick;       /* likewise */

    char complaint[1024]; /* the last error or warning */
    uint64_t server_ns, bot_ticks, hash;
} side_run;

/* False if the server refused something. Ends when every bot has said that it arrived or failed. */
bool side_run_play(side_run *run);
/* Sets the start, near `near` or else at random, and gives each runner a goal that the judge can reach from
 * it. With `near`, the first two get the leftmost and the rightmost. False if the start leads almost nowhere.
 */
bool side_run_choose_goals(side_run *run, const vec2 *near);
