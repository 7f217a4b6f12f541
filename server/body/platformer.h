/* The parts of the platformer body. Each tick it reads where it is (platformer_watch.c), learns from that how
 * it moves (platformer_learn.c), and steers from where it will be when this tick's controls take effect:
 * along its route (platformer.c), across a link (platformer_cross.c) or by a lift (platformer_lift.c).
 * platformer_swerve.c saves flights that go wrong, and platformer_crowd.c deals with other bodies. */
#pragma once
#include "body/body.h"
#include "nav/side_space.h"

/* A running mean that favours recent samples. */
typedef struct {
    float value, weight;
} estimate;

/* A measure that differs much from what was believed, and waits for a second like it. */
typedef struct {
    float jump_height, air_jump_height, min_jump_height, fall_gravity, max_fall_speed, air_speed;
} rumours;

/* One flight through the air, as it was seen. */
typedef struct {
    enum { ARC_NONE, ARC_RISING, ARC_FALLING } phase;
    bool in_air;        /* it began with an air jump */
    float start_y, top; /* of the body's centre */
    float first_speed, last_speed, seconds;
    float release_y, release_speed; /* where the button was let go; no speed if it was not */
    float steady;                   /* seconds for which the fall has not quickened */
    bool crowded;                   /* another body came near enough to push it */
} arc;

/* The trial jumps with which a body measures itself. */
typedef enum { TRIAL_NOT_MADE, TRIAL_FIND_ROOM, TRIAL_HELD, TRIAL_TAPPED, TRIAL_DONE } trial_phase;

typedef struct {
    nav_physics told, known;
    estimate accel[2], brake[2]; /* in the air, and on the ground */
    estimate lag;                /* in ticks */
    int probe;                   /* ticks since a control whose answer is awaited, or 0 */
    float probe_run;             /* that control's stick, or 0 for a jump */
    float last_rate, last_gap;   /* of a change of speed on the last tick, and how far that had still to go */
    float easing;                /* above 0 if rates seem to shrink with the gap */
    int unanswered;              /* jumps, before the first that was seen */
    bool coyote_tried, soft_cut;
    float coasting; /* seconds for which a full stick has not sped it up in the air */
    arc arc;
    rumours rumours;
    float last_dt;
    float obeyed, defied; /* seconds for which it has gone with its stick, and against it */
    float way;            /* that the stick last leant */
    bool mirrored;
    bool was_still;
    uint8_t trials_made;
    bool height_seen, air_height_seen, jump_seen, obeys;
    bool changed;   /* on this tick */
    bool unsettled; /* since it was last compared with the space's physics */
    uint8_t reshapes;
    trial_phase trial;
    float trial_time, trial_x;
    int trial_jumps, air_jumps_seen;
} learning;

typedef enum { CROSS_NOT, CROSS_APPROACH, CROSS_RUN_UP, CROSS_MAKING, LIFT_RIDING } cross_phase;

/* A way to end a flight that is made up in the air: steer for `via` for a time, and then for `aim`. */
typedef struct {
    bool on;
    float via, via_for, aim;
    float jump_in; /* seconds until an air jump, or INFINITY */
} swerve;

/* A link that the body is on its way across. It outlives the route that it came from. */
typedef struct {
    cross_phase phase;
    side_link link;
    uint32_t number;        /* as in route_step; NO_LINK for a jump of the body's own */
    uint32_t version, step; /* of the route, and the step that it leads to */
    float onward;           /* where it goes next, along the far track */
    side_pilot pilot;
    float seconds, near_seconds, until_check;
    float allowed;            /* seconds for getting to its start */
    uint32_t failures, balks; /* so far; a balk is a run-up that it thought better of */
    bool backing;             /* to get a run-up */
    bool left_ground;         /* really, and not only in the forecast */
    bool bumped;              /* by another body, so a failure is not the link's fault */
    float jostled;            /* seconds of that, in the air */
    swerve swerve;            /* in place of the pilot */
    uint32_t tries;           /* at finding one */
} crossing_state;

/* A flight that has been jostled for this long has come down on a pile of bodies. */
#define PILE_SECONDS 0.5f

enum { FAILURES_KEPT = 4 };

typedef struct {
    side_physics physics;
    learning learning;
    uint32_t jump_button;
    const nav_space *space; /* the one that the numbers below refer to */

    side_input sent[RESPONSE_TICKS];
    uint32_t newest, step;
    side_state now;
    vec2 last_pos, last_vel;
    float sole;       /* how far its feet really are from where its height says */
    float still;      /* seconds at one height */
    float off_ground; /* seconds */
    bool sole_seen, rising;
    int pulse; /* ticks left of a sideways step on a ladder, and below 0 of the wait to see it */
    float pulse_run;
    uint32_t ladder; /* the one that it holds or reaches for, or NO_ID */

    crossing_state crossing;
    uint32_t last_link; /* the one that led to where it is */
    vec2 last_from, last_to;
    float since_link; /* seconds, not counting those on a ladder */
    struct {
        uint32_t link, count;
    } failures[FAILURES_KEPT];
    uint32_t closed_on_trip, leapt_on_trip; /* each is the trip's number plus one */

    int solidity;     /* evidence that other bodies stop it; below 0, that it passes through them */
    bool touched;     /* by one, on this tick */
    uint32_t clashes; /* crossings in a row that they have spoilt */
    side_place clash; /* the last one's take-off */
    float clash_way;  /* 1 or -1: back from there */
    float yielding;   /* seconds left of letting them go first */
    float held_up;    /* seconds, by one on its floor */

    vec2 anchor;       /* where it last made headway */
    float stalled;     /* seconds since */
    float patience;    /* how much longer than usual it waits before it struggles */
    vec2 hindrance;    /* where it began to struggle */
    float hindered;    /* seconds since */
    bool reported;     /* it owes a `freed` event */
    float backing_off; /* seconds left */
    float hesitated;   /* seconds, before a link into a dead end */
    uint32_t restarts; /* times on this trip that it has found itself off its route */
    uint32_t doubted;  /* the request for a route whose failure it last looked into, plus one */
    uint32_t trip;
    vec2 end; /* of the route, when `end_track` was found */
    uint32_t end_track;
} platformer;

/* One body's tick. */
typedef struct {
    body *body;
    platformer *state;
    intent *want;
    const body_tick *tick;
    const side_space *space;
    const side_terrain *terrain;
    const side_physics *physics;
    float dt, lag;
    side_state ahead; /* `climbing` also stands for being on something that is not in the level */
    side_input input;
    uint32_t buttons;
} leap;

static inline side_input platformer_sent(const platformer *p, uint32_t ticks_ago) {
    return p->sent[(p->newest - ticks_ago) % RESPONSE_TICKS];
}

static inline bool has_footing(const side_state *s) {
    return s->ledge != NO_ID || s->climbing;
}

/* The track that a body stands on, holds or is above. NO_ID if there is none. */
uint32_t platformer_track(const leap *l, const side_state *s);
/* Sets `now` and `ahead`. False if the level has no place for the body. */
bool platformer_watch(leap *l);
void platformer_record(leap *l);

void platformer_guess_physics(body *b);
/* `before` is the last tick's `now`. */
void platformer_learn(leap *l, const side_state *before);
void platformer_await_answer(leap *l);
/* Whether it is still too early to jump, because the lag is not known. If so, it has steered to find out. */
bool platformer_finds_lag(leap *l);
/* Starts the trial jumps, unless there is no more to be learnt from them. */
bool platformer_begin_trials(leap *l);
void platformer_restart_trials(leap *l);
/* Makes the trial jumps if they are due. True if that took the controls. */
bool platformer_try_jumps(leap *l);
/* A last resort for a goal out of reach: supposes that the game has coyote time. False if that is no news. */
bool platformer_suppose_coyote(leap *l);
/* Takes that back if a jump that relied on it does not happen. */
void platformer_judge_coyote(leap *l);
/* Asks for a new space if the physics have turned out to differ from those that it was prepared for. */
void platformer_reshape(leap *l);

void crossing_begin(leap *l, const side_link *link, uint32_t number, float onward);
/* A jump from where it is, toward `x` on the track below, if that is safe. */
bool crossing_bounce(leap *l, float x);
void crossing_continue(leap *l);
/* Ends the crossing. A link that keeps failing is reported and left out of the bot's routes. */
void crossing_end(leap *l, bool made);
void crossing_blame(leap *l, uint32_t number, crossing how, vec2 from, vec2 to);
/* Climbs the ladder that it holds toward `y`. True once it is there. */
bool crossing_climb(leap *l, float y);
void crossing_press(leap *l, const char *action);
void lift_continue(leap *l, const level_portal *portal);

/* In flight: sets `crossing.swerve` if the flight is going wrong and it finds a better end for it. */
void swerve_if_need_be(leap *l);
side_input swerve_steer(swerve *w, const side_physics *p, const side_state *s, float dt);

/* Whether another body is near enough to push this one. */
bool crowd_is_near(const leap *l);
/* Sets `touched`, and learns whether bodies are solid. `applied` is the control that led from `before`. */
void crowd_watch(leap *l, const side_state *before, side_input applied);
void crowd_note_crossing(leap *l, bool made);
/* Whether it is letting others jump first. If so, it has steered. */
bool crowd_yields(leap *l);
/* Changes the controls if a body stands or runs between this one and `x`. */
void crowd_mind(leap *l, float x);

/* Runs along a platform to stop at `x`, or pass it at `final` speed. */
void platformer_run_to(leap *l, float x, float final);
