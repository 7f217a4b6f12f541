/* What a top-down body collides with: a level's solid cells, its solid shapes as they were drawn, and boxes
 * that a game adds and switches, such as doors. */
#pragma once
#include "base/rng.h"
#include "level/level.h"

/* A line with round ends (a circle when `a` is `b`), or a box from corner `a` to corner `b`. */
typedef struct {
    vec2 a, b;
    float radius;
    bool box, off;
} wall;

typedef struct {
    level_grid grid;       /* the game's own copy, which it may change; no cells in open space */
    level_grid floor;      /* the grid with the shapes drawn in, for choosing places and for pictures */
    ARRAY(uint32_t) spots; /* the cells of `floor` in the largest area that a body can walk about in */
    ARRAY(wall) list;

    /* `list` by square buckets, each holding the walls that come within `reach` of it. */
    vec2 low;
    float bucket_size, reach;
    int columns, rows;
    ARRAY(uint32_t) starts, members;
} terrain;

/* `radius` is that of the largest body. `l` may be NULL for open space, and is not kept. */
bool terrain_init(terrain *t, const level *l, float radius, fault *err);
void terrain_deinit(terrain *t);
/* Adds boxes to the end of `list`. False when memory runs out. */
bool terrain_add(terrain *t, const wall *more, uint32_t count);

/* Moves a circle out of the walls, and takes from `vel` whatever leads into them. True if it touched one. */
bool terrain_push_out(const terrain *t, vec2 *pos, vec2 *vel, float radius);
bool terrain_touch(const terrain *t, vec2 pos, float radius);
/* Whether a circle can go straight from one place to the other. `radius` must be above 0. */
bool terrain_clear(const terrain *t, vec2 from, vec2 to, float radius);

/* The middle of cell `index` of `floor`. */
vec2 terrain_cell_centre(const terrain *t, uint32_t index);
/* One of `spots`, at random or nearest to a place. Not for open space. */
vec2 terrain_random_spot(const terrain *t, rng *r);
vec2 terrain_nearest_spot(const terrain *t, vec2 near);
