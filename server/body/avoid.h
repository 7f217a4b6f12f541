/* Keeping clear of other bodies, which a bot feels at once when they are near.
 *
 * In the open, each sidesteps the collisions that it sees coming. Where there is no room for that, rank
 * decides: the bot on the older trip has the way. One that stands in the path of a higher rank makes way,
 * sideways if it can and otherwise backward, and takes on that rank so that those behind it give ground too.
 * A bot also takes on the rank of one that it follows, so a queue goes through a door together. (Priority
 * inheritance, as in Okumura and others' PIBT, without a grid or a central planner.) */
#pragma once
#include "body/body.h"

#define FEEL_RADII 7.f /* how far from its centre a bot feels a body of its own size */
enum { MOST_NEIGHBOURS = 6 };

typedef struct {
    uint32_t rows[MOST_NEIGHBOURS]; /* nearest first; looked up afresh every few ticks */
    uint32_t roster;
    uint8_t count;
    bool among_bots;   /* another bot is close */
    bool path_blocked; /* a body that is not a bot stands just ahead */
    float look_in;     /* seconds until the next look-up */
    float held_up;     /* seconds for which it has been slower than it wants */
    float rank;        /* borrowed from another; lapses */
    float rank_left;
    float yield_left; /* seconds for which it keeps making way */
    float yield_rank;
    vec2 yield_to;                /* the unit vector along which it does */
    float feel_in;                /* seconds until the feelers are cast again */
    vec2 wall_normal, wall_point; /* the wall that they last met, if the normal is not zero */
} avoidance;
