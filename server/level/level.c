/* The level struct's life: adding to it within the limits, transforming it, measuring it and freeing it. */
#include <string.h>

#include "base/trig.h"
#include "level/mesh.h"

const char *const crossing_names[CROSS_COUNT] = {"walk", "jump", "drop",     "ladder",
                                                 "lift", "door", "teleport", "action"};

enum { MOST_POINTS = 8 * LIMIT_LEVEL_SHAPES };

/* The least room left round shapes that come without bounds, as a share of their longer side. */
#define SHAPE_MARGIN 0.15f

void text_append(char *text, size_t size, const char *format, ...) {
    size_t used = strlen(text);
    va_list args;
    va_start(args, format);
    text_vformat(text + used, size - used, format, args);
    va_end(args);
}

level *level_create(fault *err) {
    level *l = calloc(1, sizeof *l);
    if (!l)
        (void)fail_memory(err);
    return l;
}

void level_destroy(level *l) {
    if (!l)
        return;
    for (uint32_t i = 0; i < l->objects.count; i++) {
        free(l->objects.items[i].kind);
        free(l->objects.items[i].name);
        json_decref(l->objects.items[i].stats);
    }
    for (uint32_t i = 0; i < l->zones.count; i++)
        free(l->zones.items[i].name);
    for (uint32_t i = 0; i < l->portals.count; i++)
        free(l->portals.items[i].press);
    free(l->grid.tiles);
    array_free(&l->shapes);
    array_free(&l->points);
    array_free(&l->mesh.vertices);
    array_free(&l->mesh.triangles);
    array_free(&l->mesh.polygons);
    array_free(&l->mesh.polygon_sizes);
    array_free(&l->objects);
    array_free(&l->zones);
    array_free(&l->portals);
    free(l);
}

bool grid_allocate(level_grid *grid, int64_t width, int64_t height, fault *err) {
    if (width < 1 || height < 1)
        return fail_level(err, "the grid is %lld by %lld cells; expected at least 1 by 1", (long long)width,
                          (long long)height);
    if (width > LIMIT_LEVEL_SIDE || height > LIMIT_LEVEL_SIDE)
        return fail_limit(err, LEVEL_SIDE, "the grid is %lld by %lld cells", (long long)width,
                          (long long)height);
    if (width * height > LIMIT_LEVEL_CELLS)
        return fail_limit(err, LEVEL_CELLS, "the grid is %lld by %lld cells", (long long)width,
                          (long long)height);
    grid->tiles = calloc((size_t)width, (size_t)height);
    if (!grid->tiles)
        return fail_memory(err);
    grid->width = (int)width;
    grid->height = (int)height;
    return true;
}

bool level_add_shape(level *l, shape_form form, uint8_t tile, const vec2 *points, size_t count, float radius,
                     fault *err) {
    if (l->shapes.count >= LIMIT_LEVEL_SHAPES || l->points.count + count > MOST_POINTS)
        return fail_limit(err, LEVEL_SHAPES, "the level has too many shapes, or more than %d points in them",
                          MOST_POINTS);
    if (!array_reserve(&l->points, l->points.count + count) ||
        !array_push(&l->shapes, (level_shape){form, tile, l->points.count, (uint32_t)count, radius}))
        return fail_memory(err);
    memcpy(l->points.items + l->points.count, points, count * sizeof *points);
    l->points.count += (uint32_t)count;
    return true;
}

bool level_add_box(level *l, uint8_t tile, vec2 low, vec2 high, fault *err) {
    vec2 corners[] = {low, v2(high.x, low.y), high, v2(low.x, high.y)};
    if (low.x == high.x || low.y == high.y)
        return level_add_shape(l, SHAPE_POLYLINE, tile, (vec2[]){low, high}, 2, 0, err);
    return level_add_shape(l, SHAPE_POLYGON, tile, corners, 4, 0, err);
}

static bool has_room(uint32_t count, const char *what, fault *err) {
    return count < LIMIT_LEVEL_OBJECTS || fail_limit(err, LEVEL_OBJECTS, "the level has too many %s", what);
}

/* Names are cut to the limit, between characters, so that one long name cannot be multiplied by its uses. */
static char *copy_name(const char *name) {
    size_t length = strnlen(name, LIMIT_NAME_BYTES);
    while (length > 0 && (name[length] & 0xc0) == 0x80)
        length--;
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, name, length) : NULL;
}

bool level_add_object(level *l, const char *kind, const char *name, vec3 pos, vec3 size, json_t *stats,
                      fault *err) {
    if (!has_room(l->objects.count, "objects", err))
        return false;
    if (!array_reserve(&l->objects, l->objects.count + 1))
        return fail_memory(err);
    level_object *added = &l->objects.items[l->objects.count++];
    *added = (level_object){copy_name(kind), copy_name(name), pos, size, json_incref(stats)};
    return (added->kind && added->name) || fail_memory(err);
}

bool level_add_zone(level *l, const char *name, vec3 pos, vec3 size, fault *err) {
    if (!has_room(l->zones.count, "zones", err))
        return false;
    if (!array_reserve(&l->zones, l->zones.count + 1))
        return fail_memory(err);
    level_zone *added = &l->zones.items[l->zones.count++];
    *added = (level_zone){copy_name(name), pos, size};
    return added->name || fail_memory(err);
}

bool level_add_portal(level *l, const level_portal *portal, fault *err) {
    if (!has_room(l->portals.count, "portals", err))
        return false;
    if (!array_push(&l->portals, *portal))
        return fail_memory(err);
    level_portal *added = &l->portals.items[l->portals.count - 1];
    added->press = portal->press ? copy_name(portal->press) : NULL;
    return added->press || !portal->press || fail_memory(err);
}

void ellipse_outline(vec2 centre, vec2 radii, vec2 out[ELLIPSE_POINTS]) {
    float step = 2 * PI_F / ELLIPSE_POINTS, outward = 1 / trig_direction(step / 2).x;
    for (int i = 0; i < ELLIPSE_POINTS; i++) {
        vec2 unit = v2_scale(trig_direction(((float)i + 0.5f) * step), outward);
        out[i] = v2(centre.x + unit.x * radii.x, centre.y + unit.y * radii.y);
    }
}

static vec3 moved(level_transform by, vec3 p) {
    return v3_add(v3(p.x * by.scale.x, p.y * by.scale.y, p.z * by.scale.z), by.offset);
}

static vec3 resized(level_transform by, vec3 size) {
    return v3(fabsf(size.x * by.scale.x), fabsf(size.y * by.scale.y), fabsf(size.z * by.scale.z));
}

static void swap_tiles(uint8_t *a, uint8_t *b) {
    uint8_t held = *a;
    *a = *b;
    *b = held;
}

void grid_place(level_grid *grid, double x, double y, level_transform by) {
    size_t width = (size_t)grid->width, height = (size_t)grid->height;
    if (by.scale.x < 0) {
        x += (double)width * grid->cell_size.x;
        for (uint8_t *row = grid->tiles; row < grid->tiles + width * height; row += width)
            for (size_t column = 0; column < width / 2; column++)
                swap_tiles(row + column, row + width - 1 - column);
        for (size_t i = 0; i < width * height; i++)
            if (grid->tiles[i] & (TILE_SLOPE_UP | TILE_SLOPE_DOWN))
                grid->tiles[i] ^= TILE_SLOPE_UP | TILE_SLOPE_DOWN;
    }
    if (by.scale.y < 0) {
        y += (double)height * grid->cell_size.y;
        for (size_t row = 0; row < height / 2; row++)
            for (size_t column = 0; column < width; column++)
                swap_tiles(grid->tiles + row * width + column,
                           grid->tiles + (height - 1 - row) * width + column);
    }
    grid->origin = v2((float)(x * by.scale.x + by.offset.x), (float)(y * by.scale.y + by.offset.y));
    grid->cell_size = v3_ground(resized(by, v3_from(grid->cell_size, 0)));
}

static bool transform_shapes(level *l, level_transform by, fault *err) {
    bool stretched = fabsf(by.scale.x) != fabsf(by.scale.y);
    for (uint32_t i = 0; i < l->shapes.count; i++) {
        level_shape *shape = &l->shapes.items[i];
        if (shape->form == SHAPE_CIRCLE && stretched) {
            if (!array_reserve(&l->points, l->points.count + ELLIPSE_POINTS))
                return fail_memory(err);
            ellipse_outline(l->points.items[shape->first_point], v2(shape->radius, shape->radius),
                            l->points.items + l->points.count);
            *shape = (level_shape){SHAPE_POLYGON, shape->tile, l->points.count, ELLIPSE_POINTS, 0};
            l->points.count += ELLIPSE_POINTS;
        }
        shape->radius *= fabsf(by.scale.x);
    }
    for (uint32_t i = 0; i < l->points.count; i++)
        l->points.items[i] = v3_ground(moved(by, v3_from(l->points.items[i], 0)));
    return true;
}

static void stretch_bounds(vec3 *low, vec3 *high, vec3 p) {
    *low = v3(minf(low->x, p.x), minf(low->y, p.y), minf(low->z, p.z));
    *high = v3(maxf(high->x, p.x), maxf(high->y, p.y), maxf(high->z, p.z));
}

bool level_apply_transform(level *l, level_transform by, fault *err) {
    if (l->grid.tiles)
        grid_place(&l->grid, l->grid.origin.x, l->grid.origin.y, by);
    l->mesh.agent_radius *= minf(fabsf(by.scale.x), fabsf(by.scale.y));
    for (uint32_t i = 0; i < l->mesh.vertices.count; i++)
        l->mesh.vertices.items[i] = moved(by, l->mesh.vertices.items[i]);
    for (uint32_t i = 0; i < l->objects.count; i++) {
        l->objects.items[i].pos = moved(by, l->objects.items[i].pos);
        l->objects.items[i].size = resized(by, l->objects.items[i].size);
    }
    for (uint32_t i = 0; i < l->zones.count; i++) {
        l->zones.items[i].pos = moved(by, l->zones.items[i].pos);
        l->zones.items[i].size = resized(by, l->zones.items[i].size);
    }
    for (uint32_t i = 0; i < l->portals.count; i++) {
        l->portals.items[i].entry = moved(by, l->portals.items[i].entry);
        l->portals.items[i].exit = moved(by, l->portals.items[i].exit);
    }
    if (l->low.x < l->high.x) {
        vec3 far = moved(by, l->high);
        l->low = l->high = moved(by, l->low);
        stretch_bounds(&l->low, &l->high, far);
    }
    return transform_shapes(l, by, err);
}

static bool in_range(vec3 p) {
    const float most = LIMIT_COORDINATE;
    return fabsf(p.x) <= most && fabsf(p.y) <= most && fabsf(p.z) <= most;
}

static bool everything_in_range(const level *l) {
    bool good = in_range(l->low) && in_range(l->high) && l->mesh.agent_radius <= LIMIT_COORDINATE;
    for (uint32_t i = 0; i < l->points.count; i++)
        good &= in_range(v3_from(l->points.items[i], 0));
    for (uint32_t i = 0; i < l->shapes.count; i++)
        good &= in_range(v3(l->shapes.items[i].radius, 0, 0));
    for (uint32_t i = 0; i < l->mesh.vertices.count; i++)
        good &= in_range(l->mesh.vertices.items[i]);
    for (uint32_t i = 0; i < l->objects.count; i++)
        good &= in_range(l->objects.items[i].pos) && in_range(l->objects.items[i].size);
    for (uint32_t i = 0; i < l->zones.count; i++)
        good &= in_range(l->zones.items[i].pos) && in_range(l->zones.items[i].size);
    for (uint32_t i = 0; i < l->portals.count; i++)
        good &= in_range(l->portals.items[i].entry) && in_range(l->portals.items[i].exit);
    return good;
}

static void measure_mesh(level *l) {
    const level_mesh *mesh = &l->mesh;
    for (uint32_t i = 0; i < mesh->triangles.count; i++)
        stretch_bounds(&l->low, &l->high, mesh->vertices.items[mesh->triangles.items[i]]);
    for (uint32_t i = 0; i < mesh->polygons.count; i++)
        stretch_bounds(&l->low, &l->high, mesh->vertices.items[mesh->polygons.items[i]]);
}

static void measure_shapes(level *l) {
    for (uint32_t i = 0; i < l->shapes.count; i++) {
        const level_shape *shape = &l->shapes.items[i];
        for (uint32_t k = 0; k < shape->point_count; k++) {
            vec2 p = l->points.items[shape->first_point + k];
            stretch_bounds(&l->low, &l->high, v3(p.x - shape->radius, p.y - shape->radius, 0));
            stretch_bounds(&l->low, &l->high, v3(p.x + shape->radius, p.y + shape->radius, 0));
        }
    }
    for (uint32_t i = 0; i < l->objects.count; i++)
        stretch_bounds(&l->low, &l->high, v3_from(v3_ground(l->objects.items[i].pos), 0));
    int exponent; /* a power of two keeps round coordinates on the lines of a grid */
    (void)frexpf(SHAPE_MARGIN * maxf(l->high.x - l->low.x, l->high.y - l->low.y), &exponent);
    float margin = ldexpf(1, exponent);
    l->low = v3_sub(l->low, v3(margin, margin, 0));
    l->high = v3_add(l->high, v3(margin, margin, 0));
}

bool level_finish(level *l, fault *err) {
    const level_grid *grid = &l->grid;
    if (grid->tiles) {
        l->low = v3_from(grid->origin, 0);
        l->high = v3(grid->origin.x + (float)grid->width * grid->cell_size.x,
                     grid->origin.y + (float)grid->height * grid->cell_size.y, 0);
        float reach = maxf(maxf(fabsf(l->low.x), fabsf(l->high.x)), maxf(fabsf(l->low.y), fabsf(l->high.y)));
        float cell = minf(grid->cell_size.x, grid->cell_size.y);
        if (!(cell >= 1e-6f && cell >= reach * 0x1p-19f))
            return fail_level(err, "cells of %g units are too small to tell apart %g units from the origin",
                              cell, reach);
    } else if (l->mesh.vertices.count || (l->shapes.count && !(l->low.x < l->high.x))) {
        l->low = v3(INFINITY, INFINITY, INFINITY);
        l->high = v3_scale(l->low, -1);
        (l->mesh.vertices.count ? measure_mesh : measure_shapes)(l);
    }
    if (!everything_in_range(l))
        return fail_limit(err, COORDINATE, "part of the level lies too far from the origin");
    return mesh_check(l, err);
}
