/* The one door to Recast, which is C++: bakes a square tile of a navigation mesh from triangles. Points are
 * in the server's axes, with z up. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    float origin[3];          /* of voxel 0, 0, 0 of the whole level */
    float top;                /* above everything */
    float cell, layer;        /* a voxel's width and its height */
    int column, row;          /* the tile's first voxel */
    int side, border;         /* the tile's width in voxels, and how many around it are looked at */
    int radius, height, step; /* the body's, in voxels */
} recast_tile;

typedef struct {
    const float *points;     /* nine numbers a triangle */
    const uint8_t *walkable; /* for each, whether it is flat enough */
    int count;
} recast_triangles;

/* Takes a convex polygon's corners, and the triangles that follow the ground under it. False stops the bake.
 */
typedef bool recast_output(void *context, const float *corners, int corner_count, const float *faces,
                           int face_count);

/* False when memory runs out, or when the tile is too intricate for Recast's 16-bit indices. */
bool recast_bake_tile(const recast_tile *tile, const recast_triangles *triangles, recast_output *output,
                      void *context);

#ifdef __cplusplus
}
#endif
