/* Lifts for side-view games, made from a level's `lift` portals. One waits at a stop until it is called to
 * another, or sent on by a passenger. */
#pragma once
#include "sandbox/jumper.h"

enum { LIFT_MOST_STOPS = 16 };

typedef struct {
    uint32_t entity;
    vec2 stops[LIFT_MOST_STOPS]; /* of its deck, from the highest down */
    int stop_count;
    int target;     /* the stop that it is at or bound for */
    uint32_t calls; /* a bit for each stop */
    float rest;     /* seconds before it may leave */
} lift;

/* Lift i moves the world's deck i. */
typedef ARRAY(lift) lifts;

/* A portal's ends are where the middle of a body would be on the deck. False when memory runs out. */
bool lifts_init(lifts *all, jumper_world *world, const level *l, const jumper_rules *rules, float half_width);
/* A press of the button: on a deck it goes one stop up or down, as `climb` says, and near a stop it calls. */
void lifts_use(lifts *all, const jumper_world *world, const jumper *body, float climb, float reach);
void lifts_step(lifts *all, jumper_world *world, float speed, float dt);
