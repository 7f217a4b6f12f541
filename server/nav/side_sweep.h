/* Finds where a jump or a fall might end. Once the button's timing is fixed so is the height at each moment,
 * and the places that steering can reach at that moment are a range of x. A sweep carries such ranges from
 * room to room, splitting them at whatever is in the way. It ignores inertia, so it finds too much: what it
 * offers has yet to be flown. */
#pragma once
#include "nav/side_motion.h"

/* The use of the jump button. */
typedef struct {
    float rise; /* as in side_flight */
    int air_jumps;
    float air_jump_depth; /* each is made at the top, but no sooner than this far below the take-off */
} side_timing;

typedef struct {
    uint32_t room;
    side_range x;
    float y;
    side_timing timing;
} side_start;

/* One passage through one room, up or down. */
typedef struct {
    uint32_t parent, start, room;
    uint32_t earlier;  /* the last falling stage of this sweep in this room */
    side_range within; /* what it must keep inside */
    side_range reach;  /* where it can be as it begins, and once it has run, as it ends */
    side_range idle;   /* the same with the least steering */
    float from_y, to_y;
    float apex;    /* the top of its arc */
    float seconds; /* from the take-off to its end */
    int air_jumps; /* still to make */
    bool rising;
    bool air_jump; /* it begins with one */
} side_stage;

typedef struct {
    uint32_t stage, track;
    side_range x;
    float y;
} side_landing;

typedef struct {
    uint32_t sweep, stage;
} side_visit;

/* Sweeps add to the three lists, which the caller may empty. */
typedef struct {
    const side_terrain *terrain;
    const side_physics *physics;
    int air_jumps; /* the most to use */
    ARRAY(side_start) starts;
    ARRAY(side_stage) stages;
    ARRAY(side_landing) landings;
    side_visit *visits; /* for each room */
    uint32_t *landed;   /* for each track, the last sweep that reached it */
    uint32_t sweeps, tracks_reached;
    bool failed; /* memory ran out */
} side_sweeper;

bool side_sweeper_init(side_sweeper *w, const side_terrain *t, const side_physics *p);
void side_sweeper_deinit(side_sweeper *w);
/* A start with no rise is a fall from the range's end that is nearer to `edge`. */
void side_sweep(side_sweeper *w, side_start start, float edge);

/* A flight that follows a landing's stages to `aim`. */
typedef struct {
    side_flight flight;
    side_range take_off;          /* from where it could work */
    float first_x, first_seconds; /* the first place that it steers for, and the time that it has */
    float top;                    /* the least y on the way */
} side_course;

/* With `tight` it brushes the walls on its way. False if the way has too many turns. */
bool side_plot_course(const side_sweeper *w, const side_landing *landing, float aim, bool tight,
                      side_course *out);
