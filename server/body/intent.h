/* All that a brain tells its body. The brain writes it about ten times a second; the body acts on it every
 * tick. */
#pragma once
#include "nav/overlay.h"

typedef enum {
    GO_NOWHERE, /* stand, though still step aside for others */
    GO_TO,      /* follow a route to `goal` */
    GO_ALONG,   /* move along `direction`, sliding round walls and bodies; a thrust body turns that way */
} intent_go;

typedef enum {
    LOOK_AHEAD, /* where it is going */
    LOOK_AT,    /* toward `target` */
    LOOK_AIM,   /* at a target to shoot: leading it, with the errors of the bot's skill */
} intent_look;

typedef struct {
    intent_go go;
    /* Change `trip` to start a new journey, which clears the body's travel status. Within one trip the goal
     * may move, as in a chase, and the body mends its route as cheaply as it can. */
    uint32_t trip;
    vec3 goal;
    float arrive_radius; /* 0: the body's own radius */
    bool pass_through;   /* do not brake for the goal */
    bool pursues;        /* the goal is another player */
    float directness;    /* as in nav_query */
    vec2 direction;      /* a unit vector */
    bool leans;          /* GO_ALONG pushes into walls instead of keeping off them */
    float pace;          /* share of full speed or throttle, 0 to 1 */

    intent_look look;
    vec3 target, target_vel; /* as they were at `target_time`; the hands carry them forward */
    double target_time;
    float target_radius;

    /* Button masks, from action_buttons(). */
    uint32_t hold;    /* down for as long as the bit is set */
    uint32_t tap;     /* pressed once, for a human's moment; the body clears the bit as it takes it */
    uint32_t trigger; /* pressed again and again while the aim seems lined up, at the weapon's pace */
    /* A thrust body's gun is its nose unless this is set. */
    bool turret;

    /* What the bot believes about doors, obstacles and hazards. A change makes the body check its route. The
     * body adds the links that it failed to cross. */
    nav_overlay beliefs;
} intent;
