/* A level as every reader gives it: geometry and marked objects, in the game's units and the server's axes
 * (base/axes.h), with any transform already applied. Immutable once read, so threads share it freely. */
#pragma once
#include <jansson.h>

#include "base/array.h"
#include "base/axes.h"

#define NO_ID UINT32_MAX

/* What a cell or a shape is made of. A slope's rise is against gravity, going toward +x. A cell is
 * one of these, or a ladder and a one-way platform together. Seen from above, a slope is a wall. */
enum {
    TILE_SOLID = 1,
    TILE_LADDER = 2,
    TILE_ONE_WAY = 4,
    TILE_HAZARD = 8,
    TILE_SLOPE_UP = 16,
    TILE_SLOPE_DOWN = 32,
};

/* Cell (column, row) starts at origin + (column, row) * cell_size. Outside is solid. */
typedef struct {
    int width, height; /* 0 when there is no grid */
    vec2 origin;
    vec2 cell_size; /* both positive, and not always equal */
    uint8_t *tiles; /* TILE_ bits, row after row */
} level_grid;

typedef enum { SHAPE_POLYGON, SHAPE_POLYLINE, SHAPE_CIRCLE } shape_form;

typedef struct {
    shape_form form;
    uint8_t tile;
    uint32_t first_point, point_count; /* in level.points; a circle has its centre */
    float radius;
} level_shape;

/* Raw triangles to bake, or the convex polygons of a navmesh that an engine baked, or both. */
typedef struct {
    ARRAY(vec3) vertices;
    ARRAY(uint32_t) triangles;     /* three vertices each */
    ARRAY(uint32_t) polygons;      /* the vertices of each polygon in turn */
    ARRAY(uint32_t) polygon_sizes; /* how many each has */
    float agent_radius;            /* how far the polygons are known to stay from the walls */
} level_mesh;

/* A place that the designer marked: "spawn", "poi", "exit", "key", "door", "hazard", "loot", ... */
typedef struct {
    char *kind, *name; /* `name` may be empty */
    vec3 pos, size;    /* centre and whole extent */
    json_t *stats;     /* name -> number, such as "coolness"; may be NULL */
} level_object;

/* How a portal, or a step of a route, is crossed. */
typedef enum {
    CROSS_WALK,
    CROSS_JUMP,
    CROSS_DROP,
    CROSS_LADDER,
    CROSS_LIFT,
    CROSS_DOOR,
    CROSS_TELEPORT,
    CROSS_ACTION,
    CROSS_COUNT
} crossing;
extern const char *const crossing_names[CROSS_COUNT];

typedef struct {
    char *name;
    vec3 pos, size;
} level_zone;

typedef struct {
    crossing how;
    vec3 entry, exit;
    uint32_t from, to; /* in level.zones, or NO_ID for the zone that the end lies in */
    bool one_way;
    float cost;      /* added to the crossing's length */
    uint32_t entity; /* the lift, moving platform or door, or NO_ID */
    char *press;     /* the action that calls the lift or makes the crossing, or NULL */
    float hold_seconds;
} level_portal;

typedef struct {
    level_grid grid;
    ARRAY(level_shape) shapes; /* on top of the grid, if there is one */
    ARRAY(vec2) points;
    level_mesh mesh;
    ARRAY(level_object) objects;
    ARRAY(level_zone) zones;
    ARRAY(level_portal) portals;
    vec3 low, high;  /* bounds; equal for open space */
    char rule[256];  /* how the reader chose what is solid, in words */
    char notes[512]; /* what else the reader chose or left out, a line each */
} level;

static inline uint8_t grid_tile(const level_grid *grid, int column, int row) {
    bool inside = (unsigned)column < (unsigned)grid->width && (unsigned)row < (unsigned)grid->height;
    return inside ? grid->tiles[(size_t)row * (size_t)grid->width + (size_t)column] : (uint8_t)TILE_SOLID;
}

static inline uint8_t grid_tile_at(const level_grid *grid, vec2 pos) {
    return grid_tile(grid, (int)floorf(clampf((pos.x - grid->origin.x) / grid->cell_size.x, -1, 1e9f)),
                     (int)floorf(clampf((pos.y - grid->origin.y) / grid->cell_size.y, -1, 1e9f)));
}

typedef struct {
    const char *solid; /* --solid, or NULL */
    const char *name;  /* --level, or NULL */
    const char *root;  /* if set, `path` is relative to it and no file outside it is opened */
    bool projected;    /* an isometric map in screen pixels, as shapes, instead of along its own axes */
    axes axes;         /* zeroed: 2D files as they are, and meshes y-up and right-handed */
} level_options;

/* The axes that a file is read in when the options give none. */
static inline axes level_default_axes(const level *l) {
    return l->mesh.vertices.count ? axes_3d(true, true) : AXES_2D;
}

/* Each gives NULL and a fault on bad input. `options` may be NULL. */
level *level_load(const char *path, const level_options *options, fault *err);
/* The wire's `level` value; NULL or nil is open space. `levels_dir` (may be NULL) is where `file` looks.
 * Likely typos are added to `warnings` (may be NULL), a line each. */
level *level_from_wire(const json_t *value, axes a, const char *levels_dir, buffer *warnings, fault *err);
/* A self-contained wire value that reads back as exactly this level. NULL when memory runs out. */
json_t *level_to_wire(const level *l, axes a);
void level_destroy(level *l);

/* The grid and the shapes as one grid, fine enough to keep every gap of 1.25 diameters of a body of this
 * radius. A level without shapes gives a copy of its grid. The caller frees `out->tiles`. */
bool level_rasterize(const level *l, float radius, level_grid *out, fault *err);
