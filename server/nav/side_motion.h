/* The server's model of how a platformer body moves, and the pilot that steers it through the air. The space
 * flies the pilot against the model to learn which crossings are possible. The body flies the same pilot
 * against the real game, and uses the model to look past its lag. */
#pragma once
#include "nav/side_terrain.h"

/* nav_physics with every gap filled. Rates are units a second squared. */
typedef struct {
    float gravity, fall_gravity, max_fall_speed;
    float launch, air_launch; /* the upward speed that a jump starts with */
    float cut;                /* what letting go of the button leaves of that speed */
    bool soft_cut;            /* it loses the same height to a stronger gravity instead */
    float speed, air_speed, climb_speed;
    float accel, air_accel; /* with the stick held */
    float brake, air_brake; /* with it let go */
    float coyote_time;
    int air_jumps;
    bool digital;
    bool eased; /* a rate is in proportion to the change wanted, and as given for half of full speed */
} side_physics;

side_physics side_physics_from(const nav_physics *told);

static inline float side_jump_height(const side_physics *p) {
    return p->launch * p->launch / (2 * p->gravity);
}
/* The distance in which the body gets up to a speed, and the speed that it gets up to in a distance. */
float side_run_up(const side_physics *p, float speed);
float side_speed_after(const side_physics *p, float distance);
/* The time to fall `depth` from rest. */
float side_fall_time(const side_physics *p, float depth);

typedef struct {
    vec2 feet, vel;
    uint32_t room;
    uint32_t ledge; /* NO_ID unless it stands */
    float coyote;   /* seconds left in which a jump works without a floor */
    int air_jumps;  /* left */
    bool climbing;
    bool held;     /* the jump button is down */
    bool cuttable; /* it is rising from a jump whose button has not been let go */
    bool hurt;
} side_state;

typedef struct {
    float run, climb; /* the stick; climbing up is negative */
    bool jump;
} side_input;

side_state side_standing(const side_terrain *t, const side_physics *p, side_place place);
void side_step(const side_terrain *t, const side_physics *p, side_state *s, side_input input, float dt);
/* The speed along x after one step with this stick. */
float side_run_speed(const side_physics *p, bool grounded, float speed, float stick, float dt);

/* The stick that brings the speed along x nearest to `wanted`. */
float side_stick(const side_physics *p, const side_state *s, float wanted, float dt);
/* The highest speed from which the body can slow to `final` within `distance`. */
float side_approach_speed(const side_physics *p, const side_state *s, float distance, float final, float dt);
/* The stick that stops the body at `x`. */
float side_stick_to(const side_physics *p, const side_state *s, float x, float dt);

/* A part of a flight: steer for `x` until the feet pass `y`. */
typedef struct {
    float x, y;
    bool rising; /* `y` is passed on the way up */
    bool paced;  /* reach `x` just in time, with speed in hand, rather than at once */
    bool jump;   /* jump again on passing it */
} side_leg;

enum { SIDE_MOST_LEGS = 5 };

/* A jump or a drop. After its legs, the pilot steers for the landing. */
typedef struct {
    float speed;        /* along x at take-off */
    float rise;         /* how high to jump: 0 for not at all, INFINITY for as high as it goes */
    bool late;          /* it runs off the edge, and jumps in coyote time */
    side_range landing; /* where it may aim, on the far track */
    side_range floor;   /* where it must be by the time that it is down to `floor_y`; may be left empty */
    float floor_y;
    uint32_t leg_count;
    side_leg legs[SIDE_MOST_LEGS];
} side_flight;

typedef struct {
    float aim;  /* where to land */
    float apex; /* the height to jump to */
    uint32_t leg;
    bool launched, airborne;
} side_pilot;

side_pilot side_pilot_begin(const side_flight *flight, const side_state *s, float aim);
side_input side_pilot_steer(side_pilot *pilot, const side_flight *flight, const side_physics *p,
                            const side_state *s, float dt);
/* Whether a body in the air is where it can take hold of a ladder. */
bool side_can_grip(const side_terrain *t, const side_track *ladder, vec2 feet);

/* Flies from `*s`, which is left as it ends. Gives the seconds taken, or 0 unless it ends on `track`. */
float side_fly(const side_terrain *t, const side_physics *p, const side_flight *flight, side_state *s,
               float aim, uint32_t track, float dt);
/* Whether the flight still works for a body that is weaker, or stronger, by `doubt` (a share). */
bool side_flies_in_doubt(const side_terrain *t, const side_physics *p, const side_flight *flight,
                         const side_state *from, float aim, uint32_t track, float dt, float doubt);
