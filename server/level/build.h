/* What the readers share to put a level together. Every call checks the limits in base/limits.h, and is false
 * (or NULL) with a fault when one is passed or memory runs out. */
#pragma once
#include "base/limits.h"
#include "level/level.h"

#define fail_level(err, ...) fail(err, "bad_level", __VA_ARGS__)

/* Maps a level to other coordinates: pos * scale + offset. */
typedef struct {
    vec3 scale, offset;
} level_transform;

level *level_create(fault *err);
/* Gives `grid` open cells. The sides are taken as they were read, however large. */
bool grid_allocate(level_grid *grid, int64_t width, int64_t height, fault *err);
bool level_add_shape(level *l, shape_form form, uint8_t tile, const vec2 *points, size_t count, float radius,
                     fault *err);
bool level_add_box(level *l, uint8_t tile, vec2 low, vec2 high, fault *err);
/* These copy the texts, and take a reference to `stats`. */
bool level_add_object(level *l, const char *kind, const char *name, vec3 pos, vec3 size, json_t *stats,
                      fault *err);
bool level_add_zone(level *l, const char *name, vec3 pos, vec3 size, fault *err);
bool level_add_portal(level *l, const level_portal *portal, fault *err);

/* A negative scale mirrors. A circle that is stretched becomes a polygon. */
bool level_apply_transform(level *l, level_transform by, fault *err);
/* The same for a grid whose first corner is at x, y. Doubles let a mirrored grid come back to the bit. */
void grid_place(level_grid *grid, double x, double y, level_transform by);
/* Each adds to a text as much as fits. */
#define level_note(l, ...) text_append((l)->notes, sizeof(l)->notes, __VA_ARGS__)
PRINTF_LIKE(3) void text_append(char *text, size_t size, const char *format, ...);
/* Sets the bounds from the geometry, unless a reader has, and checks that all of it is within the coordinate
 * limit. */
bool level_finish(level *l, fault *err);

enum { ELLIPSE_POINTS = 32 };
/* A polygon that encloses the ellipse. */
void ellipse_outline(vec2 centre, vec2 radii, vec2 out[ELLIPSE_POINTS]);

/* The one material that a cell has when several layers meet in it. */
static inline uint8_t tile_settle(uint8_t bits) {
    if (bits & TILE_SOLID)
        return TILE_SOLID;
    if (bits & (TILE_SLOPE_UP | TILE_SLOPE_DOWN))
        return bits & TILE_SLOPE_UP ? TILE_SLOPE_UP : TILE_SLOPE_DOWN;
    return bits & TILE_HAZARD ? TILE_HAZARD : bits;
}
