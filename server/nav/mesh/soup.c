/* Gathers the polygons of a mesh level. Raw triangles are baked tile by tile, so memory stays small however
 * large the level is, and tiles with nothing in them cost nothing. */
#include "nav/mesh/soup.h"

#include <string.h>

#include "base/limits.h"
#include "base/trig.h"
#include "level/mesh.h"
#include "nav/mesh/recast.h"

enum {
    TILE_SIDE = 256,    /* voxels */
    MOST_TILES = 768,   /* that hold triangles; each takes about a twentieth of a second */
    MOST_LAYERS = 8000, /* of voxels; Recast has 13 bits for them */
    LAYERS_PER_STEP = 10,
    MOST_PARTS = 4096, /* of one polygon */
};
/* A small level gets six voxels to the body's radius. One of more columns than these gets fewer. */
#define FINE_COLUMNS 1.2e6
#define COARSE_COLUMNS 1.6e7
#define MOST_VOXELS_TOUCHED 4e8
#define RIM_SHARE 1e-3f /* of a face: a place this far outside is as good as on it */

float corners_area(const vec2 *corners, uint32_t count) {
    float area = 0;
    for (uint32_t i = 1; i + 1 < count; i++)
        area += v2_cross(v2_sub(corners[i], corners[0]), v2_sub(corners[i + 1], corners[0]));
    return area;
}

/* Twice the areas that a place makes with each side. */
static inline vec3 weights_at(const face *f, vec2 at) {
    vec2 a = v2_sub(v3_ground(f->corners[0]), at), b = v2_sub(v3_ground(f->corners[1]), at);
    vec2 c = v2_sub(v3_ground(f->corners[2]), at);
    return v3(v2_cross(b, c), v2_cross(c, a), v2_cross(a, b));
}

static float height_by(const face *f, vec3 weights) {
    return v3_dot(weights, v3(f->corners[0].z, f->corners[1].z, f->corners[2].z)) /
           (weights.x + weights.y + weights.z);
}

static float height_near(const face *faces, uint32_t count, vec2 at) {
    float height = faces->corners[0].z, most_inside = -INFINITY;
    for (const face *f = faces; f < faces + count; f++) {
        vec3 weights = weights_at(f, at);
        float area = weights.x + weights.y + weights.z;
        if (area == 0)
            continue;
        weights = v3_scale(weights, 1 / area);
        float inside = minf(weights.x, minf(weights.y, weights.z));
        if (inside > most_inside) {
            most_inside = inside;
            height = height_by(f, v3(maxf(weights.x, 0), maxf(weights.y, 0), maxf(weights.z, 0)));
        }
    }
    return height;
}

float faces_height(const face *faces, uint32_t count, vec2 at) {
    for (const face *f = faces; f < faces + count; f++) {
        vec3 weights = weights_at(f, at);
        if (minf(weights.x, minf(weights.y, weights.z)) > -RIM_SHARE * (weights.x + weights.y + weights.z))
            return height_by(f, weights);
    }
    return height_near(faces, count, at);
}

/* Leaves out a polygon with no area. */
static bool add_polygon(soup *s, const vec2 *corners, uint32_t count, uint32_t first_face,
                        uint32_t face_count) {
    float area = corners_area(corners, count);
    if (area == 0 || face_count == 0)
        return true;
    if (!array_reserve(&s->corners, s->corners.count + count) ||
        !array_push(&s->polygons, (soup_polygon){s->corners.count, count, first_face, face_count}))
        return false;
    for (face *f = s->faces.items + first_face; f < s->faces.items + first_face + face_count; f++)
        if (face_normal(f).z < 0)
            *f = (face){{f->corners[0], f->corners[2], f->corners[1]}};
    for (uint32_t i = 0; i < count; i++)
        s->corners.items[s->corners.count++] = corners[area > 0 ? i : count - 1 - i];
    return true;
}

static bool take_navmesh(soup *s, const level_mesh *mesh) {
    const uint32_t *indices = mesh->polygons.items;
    const vec3 *vertices = mesh->vertices.items;
    for (uint32_t i = 0; i < mesh->polygon_sizes.count; indices += mesh->polygon_sizes.items[i++]) {
        uint32_t count = mesh->polygon_sizes.items[i], first_face = s->faces.count;
        vec2 corners[MOST_CORNERS];
        for (uint32_t k = 0; k < count; k++) {
            corners[k] = v3_ground(vertices[indices[k]]);
            if (k >= 2 && !array_push(&s->faces, (face){{vertices[indices[0]], vertices[indices[k - 1]],
                                                         vertices[indices[k]]}}))
                return false;
        }
        if (!add_polygon(s, corners, count, first_face, count - 2))
            return false;
    }
    return true;
}

static bool take_baked(void *context, const float *points, int count, const float *faces, int face_count) {
    soup *s = context;
    vec2 corners[MOST_CORNERS];
    for (int i = 0; i < count; i++, points += 3)
        corners[i] = v2(points[0], points[1]);
    uint32_t first_face = s->faces.count;
    if (face_count == 0 || !array_reserve(&s->faces, first_face + (uint32_t)face_count))
        return face_count == 0;
    memcpy(s->faces.items + first_face, faces, (size_t)face_count * sizeof(face));
    s->faces.count += (uint32_t)face_count;
    return add_polygon(s, corners, (uint32_t)count, first_face, (uint32_t)face_count);
}

typedef struct {
    const level *level;
    const nav_body *body;
    recast_tile tile;
    ARRAY(uint64_t) placed; /* a tile's number, then one of its triangles */
    ARRAY(face) faces;
    ARRAY(uint8_t) walkable;
    uint32_t tiles_across;
    bool any_walkable;
} bakery;

static face triangle_at(const level_mesh *mesh, uint32_t index) {
    const uint32_t *corners = mesh->triangles.items + 3 * (size_t)index;
    return (face){{mesh->vertices.items[corners[0]], mesh->vertices.items[corners[1]],
                   mesh->vertices.items[corners[2]]}};
}

static recast_tile choose_voxels(const level *l, const nav_body *body) {
    vec3 size = v3_sub(l->high, l->low);
    double squares = fmax((double)size.x * size.y / ((double)body->radius * body->radius), 1);
    int per_radius = 9 * squares > COARSE_COLUMNS ? 2 : (int)fmin(fmax(sqrt(FINE_COLUMNS / squares), 3), 6);
    recast_tile tile = {.cell = body->radius / (float)per_radius,
                        .radius = per_radius,
                        .side = TILE_SIDE,
                        .border = per_radius + 3};
    /* Recast takes ground for a ledge if it rises by more than a step over two voxels. */
    vec2 slope = trig_direction(minf(body->slope_degrees, 60) * DEGREES);
    float step =
        minf(maxf(body->step, 2.2f * tile.cell * maxf(slope.y / slope.x, 0.1f)), 0.9f * body->height);
    tile.layer = maxf(1.001f * step / LAYERS_PER_STEP, (size.z + 2 * body->height) / MOST_LAYERS);
    tile.layer = maxf(tile.layer, body->height / 200);
    tile.step = (int)maxf(1.002f * step / tile.layer, 1);
    tile.height = (int)maxf(ceilf(body->height / tile.layer), 3);
    /* Off the round numbers, so that no wall or floor lies just between two voxels. */
    vec3 origin = v3_sub(l->low, v3(1.03f * tile.cell, 1.03f * tile.cell, 1.5f * tile.layer));
    memcpy(tile.origin, &origin, sizeof tile.origin);
    tile.top = l->high.z + body->height;
    return tile;
}

static bool fail_too_large(const bakery *b, fault *err) {
    vec3 size = v3_sub(b->level->high, b->level->low);
    return fail(err, "over_limit",
                "the mesh is %g by %g units across and %g high, too much to bake for a body of radius %g. If "
                "the scale "
                "is wrong (centimetres for metres?), fix the radius or level.transform; otherwise send the "
                "engine's navmesh",
                size.x, size.y, size.z, b->body->radius);
}

/* The tiles along one axis that a triangle reaches, with their borders. */
static void tiles_reached(const recast_tile *tile, float origin, float a, float b, float c, uint32_t out[2]) {
    out[0] =
        (uint32_t)maxf(((minf(a, minf(b, c)) - origin) / tile->cell - (float)tile->border) / TILE_SIDE, 0);
    out[1] = (uint32_t)(((maxf(a, maxf(b, c)) - origin) / tile->cell + (float)tile->border) / TILE_SIDE);
}

static int by_number(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static bool place_triangles(bakery *b, fault *err) {
    const recast_tile *tile = &b->tile;
    vec3 size = v3_sub(b->level->high, b->level->low);
    if (maxf(size.x, size.y) / tile->cell > 1e6f || size.z > MOST_LAYERS * b->body->height / 4)
        return fail_too_large(b, err);
    b->tiles_across = (uint32_t)(size.x / tile->cell / TILE_SIDE) + 2;
    double voxels = 0;
    for (uint32_t i = 0; i < b->level->mesh.triangles.count / 3; i++) {
        face f = triangle_at(&b->level->mesh, i);
        uint32_t x[2], y[2];
        tiles_reached(tile, tile->origin[0], f.corners[0].x, f.corners[1].x, f.corners[2].x, x);
        tiles_reached(tile, tile->origin[1], f.corners[0].y, f.corners[1].y, f.corners[2].y, y);
        double reached = (double)(x[1] - x[0] + 1) * (y[1] - y[0] + 1);
        voxels +=
            fabsf(face_normal(&f).z) / (2 * tile->cell * tile->cell) + 16 * reached +
            (v3_distance(f.corners[0], f.corners[1]) + v3_distance(f.corners[0], f.corners[2])) / tile->cell;
        if (voxels > MOST_VOXELS_TOUCHED || reached > MOST_TILES)
            return fail_too_large(b, err);
        for (uint32_t row = y[0]; row <= y[1]; row++)
            for (uint32_t column = x[0]; column <= x[1]; column++)
                if (!array_push(&b->placed, (uint64_t)(row * b->tiles_across + column) << 32 | i))
                    return fail_memory(err);
    }
    if (b->placed.count)
        qsort(b->placed.items, b->placed.count, sizeof *b->placed.items, by_number);
    uint32_t tiles = 0;
    for (uint32_t i = 0; i < b->placed.count; i++)
        tiles += i == 0 || b->placed.items[i] >> 32 != b->placed.items[i - 1] >> 32;
    return tiles <= MOST_TILES || fail_too_large(b, err);
}

static bool bake_tiles(bakery *b, soup *s, fault *err) {
    float flattest = trig_direction(b->body->slope_degrees * DEGREES).x - 1e-3f;
    for (uint32_t i = 0; i < b->placed.count;) {
        uint32_t number = (uint32_t)(b->placed.items[i] >> 32);
        b->faces.count = b->walkable.count = 0;
        for (; i < b->placed.count && b->placed.items[i] >> 32 == number; i++) {
            face f = triangle_at(&b->level->mesh, (uint32_t)b->placed.items[i]);
            bool walkable = fabsf(v3_unit(face_normal(&f)).z) >= flattest;
            b->any_walkable |= walkable;
            if (!array_push(&b->faces, f) || !array_push(&b->walkable, walkable))
                return fail_memory(err);
        }
        b->tile.column = (int)(number % b->tiles_across) * TILE_SIDE;
        b->tile.row = (int)(number / b->tiles_across) * TILE_SIDE;
        recast_triangles triangles = {(const float *)b->faces.items, b->walkable.items, (int)b->faces.count};
        if (!recast_bake_tile(&b->tile, &triangles, take_baked, s))
            return fail_level(err,
                              "the mesh could not be baked: memory ran out, or one part of it has too many "
                              "small details or storeys; send simpler geometry, or the engine's navmesh");
    }
    return true;
}

static bool bake(soup *s, const level *l, const nav_body *body, fault *err) {
    bakery b = {.level = l, .body = body, .tile = choose_voxels(l, body)};
    bool good = place_triangles(&b, err) && bake_tiles(&b, s, err);
    array_free(&b.placed);
    array_free(&b.faces);
    array_free(&b.walkable);
    if (!good || s->polygons.count)
        return good;
    if (!b.any_walkable)
        return fail_level(
            err,
            "the bake is empty: no triangle is flatter than %g degrees, so the up axis is probably "
            "wrong; check the world's `up` (or --z-up)",
            body->slope_degrees);
    return fail_level(
        err,
        "the bake is empty: no floor in %g by %g units has room for a body of radius %g and height %g; "
        "check that the mesh and the body have the same scale, and the up axis",
        l->high.x - l->low.x, l->high.y - l->low.y, body->radius, body->height);
}

bool soup_init(soup *s, const level *l, const nav_body *body, fault *err) {
    vec3 size = v3_sub(l->high, l->low);
    *s = (soup){.inset = body->radius, .seam_rise = 0.45f * body->height};
    if (l->mesh.polygons.count == 0)
        return bake(s, l, body, err);
    if (maxf(size.x, size.y) < 3 * body->radius)
        return fail_level(err,
                          "the navmesh is only %g by %g units, and the body's radius is %g; they probably "
                          "differ in scale",
                          size.x, size.y, body->radius);
    /* Ground beyond the edge is not counted on, since a game may hold its bodies on the navmesh. */
    s->inset = minf(l->mesh.agent_radius, body->radius);
    s->seam_rise = clampf(body->step, 0.05f * body->height, s->seam_rise);
    return take_navmesh(s, &l->mesh) || fail_memory(err);
}

void soup_deinit(soup *s) {
    array_free(&s->polygons);
    array_free(&s->corners);
    array_free(&s->faces);
}

/* Adds the part of a polygon that lies beyond the cut's gap on one side. */
static bool add_side(soup *s, soup_polygon whole, const soup_cut *cut, float side) {
    soup_polygon part = {s->corners.count, 0, whole.first_face, whole.face_count};
    if (!array_reserve(&s->corners, s->corners.count + 2 * whole.corner_count))
        return false;
    const vec2 *corners = s->corners.items + whole.first_corner;
    vec2 *out = s->corners.items + part.first_corner;
    for (uint32_t i = 0; i < whole.corner_count; i++) {
        vec2 a = corners[i], b = corners[(i + 1) % whole.corner_count];
        float from = side * v2_dot(v2_sub(a, cut->point), cut->normal) - cut->gap;
        float to = side * v2_dot(v2_sub(b, cut->point), cut->normal) - cut->gap;
        if (from >= 0)
            out[part.corner_count++] = a;
        if ((from > 0 && to < 0) || (from < 0 && to > 0))
            out[part.corner_count++] = v2_mad(a, v2_sub(b, a), from / (from - to));
    }
    if (corners_area(out, part.corner_count) <= 0)
        return true;
    s->corners.count += part.corner_count;
    return array_push(&s->polygons, part);
}

bool soup_apply_cuts(soup *s, const soup_cuts *cuts) {
    /* A polygon that has been cut has no corners left. Its parts are chained to it. */
    ARRAY(uint32_t) next = {0};
    bool good = array_push(&next, NO_ID);
    while (good && next.count < s->polygons.count)
        good = array_push(&next, NO_ID);
    for (const soup_cut *cut = cuts->items; good && cut < cuts->items + cuts->count; cut++) {
        uint32_t head = NO_ID, parts = 0;
        for (uint32_t at = cut->polygon; at != NO_ID; at = next.items[at])
            parts++;
        for (uint32_t at = cut->polygon; good && at != NO_ID && parts < MOST_PARTS; at = next.items[at]) {
            soup_polygon whole = s->polygons.items[at];
            s->polygons.items[at].corner_count = 0;
            good = add_side(s, whole, cut, 1) && add_side(s, whole, cut, -1);
            for (; good && next.count < s->polygons.count; head = next.count - 1)
                good = array_push(&next, head);
        }
        if (parts < MOST_PARTS)
            next.items[cut->polygon] = head;
    }
    array_free(&next);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < s->polygons.count; i++)
        if (s->polygons.items[i].corner_count)
            s->polygons.items[kept++] = s->polygons.items[i];
    s->polygons.count = kept;
    return good;
}
