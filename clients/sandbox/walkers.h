/* What the top-down games share: one walking body for each bot, which obeys its controller. */
#pragma once
#include "sandbox/game.h"
#include "sandbox/physics.h"

/* In cells, seconds and degrees. */
#define WALKER_RADIUS 0.33f
#define WALKER_SPEED 5.f
#define WALKER_ACCEL 30.f
#define WALKER_TURN_RATE 540.f

typedef struct {
    physics physics; /* body i is bot i's; a game may push more after them */
    vec2 *facing;
} walkers;

/* Needs the level. Puts each body on a random spot. Call walkers_deinit() even if this fails. */
bool walkers_init(walkers *w, sandbox *s, fault *err);
void walkers_deinit(walkers *w);

/* The body to declare in a spawn. */
understudy_body walkers_body(const sandbox *s);
/* Brings body `index` into the game, at rest. */
void walkers_place(walkers *w, uint32_t index, vec2 pos);
/* Takes the sticks of a controller. */
void walkers_steer(walkers *w, const sandbox *s, uint32_t index, understudy_controller pad);
/* Adds bot `index`'s body to the snapshot. */
void walkers_describe(const walkers *w, sandbox *s, uint32_t index, uint32_t team, float health);

/* `facing` turned toward `wanted` by at most `radians`. */
vec2 sandbox_turn_toward(vec2 facing, vec2 wanted, float radians);
/* The nearest of a keyboard's eight directions, or none. */
vec2 sandbox_keyboard(vec2 stick);
