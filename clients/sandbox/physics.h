/* Top-down physics: round bodies with inertia that push each other and slide along walls. It judges the bots,
 * so it shares no code with their movement. Time grows with the number of bodies, not with the level. */
#pragma once
#include "sandbox/terrain.h"

typedef struct {
    vec2 pos, vel;
    vec2 stick; /* the input, of length up to 1: the velocity moves toward stick * speed, by `accel` */
    float radius, speed, accel;
    bool absent;                     /* neither moves nor collides */
    bool touched_wall, touched_body; /* in the last step */
} physics_body;

typedef struct {
    terrain terrain;
    ARRAY(physics_body) bodies; /* the caller pushes to this */
    float largest_radius;

    /* A hash of chains: each present body is in the chain of its square. */
    float square;
    ARRAY(uint32_t) heads, links;
    ARRAY(vec2) shoves;
} physics;

/* No body may be larger than `largest_radius`. `l` may be NULL for open space, and is not kept. Call
 * physics_deinit() even if this fails. */
bool physics_init(physics *p, const level *l, float largest_radius, fault *err);
void physics_deinit(physics *p);

/* False when memory runs out. */
bool physics_step(physics *p, float dt);

/* The lowest-numbered present body, other than `except`, that a circle touches, or NO_ID. Bodies added or
 * put somewhere since the last step are not found. */
uint32_t physics_body_at(const physics *p, vec2 pos, float radius, uint32_t except);
