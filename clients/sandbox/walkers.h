/* What the games on foot share: one walking body for each bot, which obeys its controller, on a flat level or
 * on a mesh. Places are in the server's axes (base/axes.h), and are those of a body's centre. */
#pragma once
#include "sandbox/game.h"
#include "sandbox/mesh_physics.h"
#include "sandbox/physics.h"

/* In cells, seconds and degrees. */
#define WALKER_RADIUS 0.33f
#define WALKER_HEIGHT 1.7f
#define WALKER_SPEED 5.f
#define WALKER_ACCEL 30.f
#define WALKER_TURN_RATE 540.f

typedef struct {
    bool on_mesh, first_person;
    physics physics;   /* on a flat level. Body i is bot i's, and the game's own come after them. */
    mesh_physics mesh; /* on a mesh */
    float half_height; /* 0 on a flat level */
    ARRAY(vec3) facing;
} walkers;

/* Needs the level. Puts each bot on a random spot. Call walkers_deinit() even if this fails. */
bool walkers_init(walkers *w, sandbox *s, fault *err);
void walkers_deinit(walkers *w);
/* One more body, as for a monster, with this share of a bot's speed. False when memory runs out. */
bool walkers_add(walkers *w, sandbox *s, vec3 pos, float pace);

/* The body to declare in a spawn. */
understudy_body walkers_body(const walkers *w, const sandbox *s);
/* Brings a body into the game, at rest, or takes it out. */
void walkers_place(walkers *w, uint32_t index, vec3 pos);
void walkers_remove(walkers *w, uint32_t index);
/* Takes the sticks of a controller, or a direction on the ground to walk and face in. */
void walkers_steer(walkers *w, const sandbox *s, uint32_t index, understudy_controller pad);
void walkers_push(walkers *w, uint32_t index, vec2 way);
void walkers_step(walkers *w, sandbox *s);
/* Adds a body to the snapshot, as the player `index + 1`. */
void walkers_describe(const walkers *w, sandbox *s, uint32_t index, uint32_t team, float health);

vec3 walkers_pos(const walkers *w, uint32_t index);
vec3 walkers_random_spot(const walkers *w, rng *r);
vec3 walkers_nearest_spot(const walkers *w, vec3 near);
/* `near` itself if a body fits there, and otherwise the nearest spot. */
vec3 walkers_standing_place(const walkers *w, vec3 near);
/* Whether something small can fly straight from one place to the other. */
bool walkers_clear(const walkers *w, vec3 from, vec3 to);
/* Whether a body touches a ball. */
bool walkers_touch(const walkers *w, uint32_t index, vec3 pos, float radius);
/* The first present body, other than `except`, that touches a ball, or NO_ID. */
uint32_t walkers_at(const walkers *w, vec3 pos, float radius, uint32_t except);

/* `facing` turned toward `wanted` by at most `radians`. */
vec2 sandbox_turn_toward(vec2 facing, vec2 wanted, float radians);
/* The nearest of a keyboard's eight directions, or none. */
vec2 sandbox_keyboard(vec2 stick);
