/* Projectiles that fly straight until they hit something or run out of range. */
#pragma once
#include "sandbox/game.h"

#define SHOT_RADIUS 0.1f /* in cells */

typedef struct {
    vec3 pos, vel;
    float seconds_left;
    uint32_t id, owner, team;
} shot;

typedef struct {
    ARRAY(shot) flying;
    uint32_t fired;
} shots;

/* Counts it for its owner (a bot's index), and makes a noise. */
void shots_fire(shots *all, sandbox *s, shot it);
/* Moves each shot in pieces of at most a third of a cell. `strike` is asked about each piece, which ends at
 * the shot's `pos`, and answers true if the shot has hit something. */
void shots_step(shots *all, sandbox *s, bool (*strike)(sandbox *s, const shot *it, vec3 from));
void shots_describe(const shots *all, sandbox *s);
