/* 3D physics, with z up: upright round bodies with inertia and gravity, which climb steps and ramps, slide
 * along walls, fall off ledges and push each other. It works on the level's raw triangles, never on a baked
 * mesh. A level that has only a navmesh has no walls, so there a body's centre is held on the mesh. */
#pragma once
#include "base/rng.h"
#include "level/level.h"

typedef struct {
    float radius, height, step;
    float slope;   /* the steepest that can be climbed, in degrees */
    float gravity; /* units a second squared */
} mesh_shape;

typedef struct {
    vec3 feet, vel;
    vec2 stick; /* the input, of length up to 1: the velocity moves toward stick * speed, by `accel` */
    float speed, accel;
    bool absent;
    bool grounded, touched_wall; /* after the last step; a game jumps by setting vel.z while grounded */
} mesh_body;

typedef struct {
    vec3 corners[3], normal; /* the normal never points down */
    float low, high;         /* in z */
} mesh_triangle;

/* A box that a game adds and switches, such as a door. */
typedef struct {
    vec3 low, high;
    bool off;
} mesh_block;

typedef struct {
    mesh_shape shape;         /* of every body */
    ARRAY(mesh_body) bodies;  /* the caller pushes to this */
    ARRAY(mesh_block) blocks; /* and to this */
    ARRAY(vec3) spots;        /* places to stand, all over the largest area that a body can walk about in */

    ARRAY(mesh_triangle) triangles;
    bool fenced;        /* the triangles are a navmesh's */
    float least_upward; /* the normal's z on the steepest walkable slope */
    vec2 low;           /* square buckets on the ground, each with the triangles within a radius of it */
    float bucket_size;
    int columns, rows;
    ARRAY(uint32_t) starts, members;
    ARRAY(uint32_t) by_x; /* the bodies, sorted */
} mesh_physics;

/* `l` is not kept. Call mesh_physics_deinit() even if this fails. */
bool mesh_physics_init(mesh_physics *p, const level *l, mesh_shape shape, fault *err);
void mesh_physics_deinit(mesh_physics *p);

/* False when memory runs out. */
bool mesh_physics_step(mesh_physics *p, float dt);

/* Whether a straight line meets no triangle and no block. */
bool mesh_physics_clear(const mesh_physics *p, vec3 from, vec3 to);

/* The triangles that may come within a body's radius of a place: `*count` indices. */
const uint32_t *mesh_physics_near(const mesh_physics *p, vec2 pos, uint32_t *count);
/* The triangle's height above a place. False if the place is not over it, or it is upright. */
bool mesh_triangle_height(const mesh_triangle *t, vec2 pos, float *z);
/* Moves a body out of the walls, and takes from `vel` whatever leads into them. True if it touched one. */
bool mesh_physics_push_out(const mesh_physics *p, vec3 *feet, vec3 *vel);
