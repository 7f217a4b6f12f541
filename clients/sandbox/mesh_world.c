/* The still part of the 3D physics: triangles in buckets, rays, and places to stand. */
#include <string.h>

#include "base/trig.h"
#include "sandbox/mesh_physics.h"

enum { MOST_BUCKETS_A_SIDE = 512, MOST_SPOTS_A_SIDE = 1024 };

static bool add_triangle(mesh_physics *p, const level_mesh *mesh, uint32_t a, uint32_t b, uint32_t c) {
    const vec3 *v = mesh->vertices.items;
    vec3 normal = v3_unit(v3_cross(v3_sub(v[b], v[a]), v3_sub(v[c], v[a])));
    mesh_triangle t = {{v[a], v[b], v[c]},
                       normal.z < 0 ? v3_scale(normal, -1) : normal,
                       minf(v[a].z, minf(v[b].z, v[c].z)),
                       maxf(v[a].z, maxf(v[b].z, v[c].z))};
    return v3_dot(normal, normal) == 0 || array_push(&p->triangles, t);
}

static bool add_triangles(mesh_physics *p, const level_mesh *mesh) {
    bool fine = true;
    const uint32_t *at = mesh->triangles.items;
    for (uint32_t i = 0; i < mesh->triangles.count; i += 3)
        fine &= add_triangle(p, mesh, at[i], at[i + 1], at[i + 2]);
    p->fenced = !mesh->triangles.count;
    at = mesh->polygons.items;
    for (uint32_t i = 0; p->fenced && i < mesh->polygon_sizes.count; at += mesh->polygon_sizes.items[i++])
        for (uint32_t corner = 2; corner < mesh->polygon_sizes.items[i]; corner++)
            fine &= add_triangle(p, mesh, at[0], at[corner - 1], at[corner]);
    return fine;
}

static int column_of(const mesh_physics *p, float x) {
    return (int)clampf((x - p->low.x) / p->bucket_size, 0, (float)p->columns - 1);
}

static int row_of(const mesh_physics *p, float y) {
    return (int)clampf((y - p->low.y) / p->bucket_size, 0, (float)p->rows - 1);
}

/* Counts the triangle into each of its buckets' `starts`, or with `fill` puts it in `members`. */
static void file_triangle(mesh_physics *p, uint32_t index, bool fill) {
    const vec3 *c = p->triangles.items[index].corners;
    float margin = 1.5f * p->shape.radius;
    int left = column_of(p, minf(c[0].x, minf(c[1].x, c[2].x)) - margin);
    int right = column_of(p, maxf(c[0].x, maxf(c[1].x, c[2].x)) + margin);
    int last = row_of(p, maxf(c[0].y, maxf(c[1].y, c[2].y)) + margin);
    for (int row = row_of(p, minf(c[0].y, minf(c[1].y, c[2].y)) - margin); row <= last; row++)
        for (uint32_t *at = p->starts.items + row * p->columns + left, *end = at + right - left; at <= end;
             at++)
            fill ? (p->members.items[--*at] = index) : ++*at;
}

static bool fill_buckets(mesh_physics *p, vec2 extent) {
    p->bucket_size = maxf(3 * p->shape.radius, maxf(extent.x, extent.y) / MOST_BUCKETS_A_SIDE);
    p->columns = 1 + (int)(extent.x / p->bucket_size);
    p->rows = 1 + (int)(extent.y / p->bucket_size);
    uint32_t buckets = (uint32_t)(p->columns * p->rows);
    p->starts.items = calloc(buckets + 1, sizeof(uint32_t));
    if (!p->starts.items)
        return false;
    for (uint32_t i = 0; i < p->triangles.count; i++)
        file_triangle(p, i, false);
    size_t total = 0;
    for (uint32_t i = 0; i <= buckets; i++)
        p->starts.items[i] = (uint32_t)(total += p->starts.items[i]);
    if (!array_reserve(&p->members, total + 1))
        return false;
    for (uint32_t i = 0; i < p->triangles.count; i++)
        file_triangle(p, i, true);
    return true;
}

const uint32_t *mesh_physics_near(const mesh_physics *p, vec2 pos, uint32_t *count) {
    const uint32_t *start = &p->starts.items[row_of(p, pos.y) * p->columns + column_of(p, pos.x)];
    *count = start[1] - start[0];
    return p->members.items + start[0];
}

bool mesh_triangle_height(const mesh_triangle *t, vec2 pos, float *z) {
    if (t->normal.z < 0.05f)
        return false;
    bool left = false, right = false;
    for (int i = 0; i < 3; i++) {
        vec2 from = v3_ground(t->corners[i]), edge = v2_sub(v3_ground(t->corners[(i + 1) % 3]), from);
        float side = v2_cross(edge, v2_sub(pos, from)), crack = 1e-5f * v2_dot(edge, edge);
        left |= side > crack;
        right |= side < -crack;
    }
    if (left && right)
        return false;
    float rise = v2_dot(v3_ground(t->normal), v2_sub(v3_ground(t->corners[0]), pos)) / t->normal.z;
    *z = clampf(t->corners[0].z + rise, t->low, t->high);
    return true;
}

/* ---- Rays ---- */

static bool crosses_triangle(const mesh_triangle *t, vec3 from, vec3 to) {
    float before = v3_dot(t->normal, v3_sub(from, t->corners[0]));
    float after = v3_dot(t->normal, v3_sub(to, t->corners[0]));
    if ((before > 0) == (after > 0))
        return false;
    vec3 hit = v3_lerp(from, to, before / (before - after));
    bool left = false, right = false;
    for (int i = 0; i < 3; i++) {
        vec3 edge = v3_sub(t->corners[(i + 1) % 3], t->corners[i]);
        float side = v3_dot(t->normal, v3_cross(edge, v3_sub(hit, t->corners[i])));
        left |= side > 0;
        right |= side < 0;
    }
    return !(left && right);
}

static bool in_block(const mesh_block *b, vec3 at) {
    return !b->off && at.x > b->low.x && at.x < b->high.x && at.y > b->low.y && at.y < b->high.y &&
           at.z > b->low.z && at.z < b->high.z;
}

bool mesh_physics_clear(const mesh_physics *p, vec3 from, vec3 to) {
    int steps = 1 + (int)(v3_distance(from, to) / p->shape.radius);
    const uint32_t *tested = NULL;
    uint32_t tested_count = 0;
    for (int step = 0; step <= steps; step++) {
        vec3 at = v3_lerp(from, to, (float)step / (float)steps);
        for (uint32_t i = 0; i < p->blocks.count; i++)
            if (in_block(&p->blocks.items[i], at))
                return false;
        uint32_t count;
        const uint32_t *near = mesh_physics_near(p, v3_ground(at), &count);
        for (uint32_t i = 0; (near != tested || count != tested_count) && i < count; i++)
            if (crosses_triangle(&p->triangles.items[near[i]], from, to))
                return false;
        tested = near;
        tested_count = count;
    }
    return true;
}

/* ---- Places to stand: every walkable surface over each point of a lattice, flooded into areas ---- */

typedef struct {
    vec3 feet;
    uint32_t square;
    bool flooded;
} foothold;

typedef struct {
    ARRAY(foothold) holds; /* by square */
    uint32_t *starts, *queue;
    uint32_t columns, squares;
    float spacing;
} survey;

static bool add_footholds(const mesh_physics *p, survey *v, uint32_t square) {
    uint32_t column = square % v->columns, row = square / v->columns, count;
    vec2 pos = v2_mad(p->low, v2((float)column + 0.43f, (float)row + 0.57f), v->spacing);
    const uint32_t *near = mesh_physics_near(p, pos, &count);
    v->starts[square] = v->holds.count;
    for (uint32_t i = 0; i < count; i++) {
        const mesh_triangle *t = &p->triangles.items[near[i]];
        vec3 feet = v3_from(pos, 0), vel = {0};
        if (t->normal.z < p->least_upward || !mesh_triangle_height(t, pos, &feet.z))
            continue;
        vec3 moved = feet, ankle = v3_from(pos, feet.z + 0.01f * p->shape.height);
        if (!mesh_physics_push_out(p, &moved, &vel) &&
            mesh_physics_clear(p, ankle, v3_from(pos, feet.z + p->shape.height)) &&
            !array_push(&v->holds, (foothold){feet, square}))
            return false;
    }
    v->starts[square + 1] = v->holds.count;
    return true;
}

/* Leaves the area in `queue`, and returns its size. */
static uint32_t flood(survey *v, uint32_t first, float most_rise) {
    uint32_t count = 0;
    v->queue[count++] = first;
    v->holds.items[first].flooded = true;
    for (uint32_t i = 0; i < count; i++) {
        foothold at = v->holds.items[v->queue[i]];
        uint32_t beside[] = {at.square - 1, at.square + 1, at.square - v->columns, at.square + v->columns};
        for (int side = 0; side < 4; side++) {
            if (beside[side] >= v->squares)
                continue;
            for (uint32_t next = v->starts[beside[side]]; next < v->starts[beside[side] + 1]; next++) {
                foothold *it = &v->holds.items[next];
                if (!it->flooded && fabsf(it->feet.z - at.feet.z) <= most_rise) {
                    it->flooded = true;
                    v->queue[count++] = next;
                }
            }
        }
    }
    return count;
}

static bool find_spots(mesh_physics *p, vec2 extent) {
    survey v = {.spacing = maxf(p->shape.radius, maxf(extent.x, extent.y) / MOST_SPOTS_A_SIDE)};
    v.columns = 2 + (uint32_t)(extent.x / v.spacing); /* the last is empty, so that rows do not join up */
    v.squares = v.columns * (1 + (uint32_t)(extent.y / v.spacing));
    v.starts = malloc((v.squares + 1) * sizeof *v.starts);
    bool fine = v.starts;
    for (uint32_t square = 0; fine && square < v.squares; square++)
        fine = add_footholds(p, &v, square);
    v.queue = malloc((v.holds.count + 1) * sizeof *v.queue);
    fine = fine && v.queue && array_reserve(&p->spots, v.holds.count);
    vec2 slope = trig_direction(p->shape.slope * DEGREES);
    float most_rise = maxf(p->shape.step, minf(v.spacing * slope.y / slope.x, 0.5f * p->shape.height));
    for (uint32_t first = 0; fine && first < v.holds.count; first++) {
        uint32_t count = v.holds.items[first].flooded ? 0 : flood(&v, first, most_rise);
        if (count <= p->spots.count)
            continue;
        for (p->spots.count = 0; p->spots.count < count; p->spots.count++)
            p->spots.items[p->spots.count] = v.holds.items[v.queue[p->spots.count]].feet;
    }
    array_free(&v.holds);
    free(v.starts);
    free(v.queue);
    return fine;
}

bool mesh_physics_init(mesh_physics *p, const level *l, mesh_shape shape, fault *err) {
    *p = (mesh_physics){shape, .least_upward = trig_direction(shape.slope * DEGREES).x,
                        .low = v3_ground(l->low)};
    vec2 extent = v3_ground(v3_sub(l->high, l->low));
    if (!add_triangles(p, &l->mesh) || !fill_buckets(p, extent) || !find_spots(p, extent))
        return fail_memory(err);
    return p->spots.count ||
           fail(err, "bad_level", "the mesh has nowhere for a body of radius %g and height %g to stand",
                shape.radius, shape.height);
}

void mesh_physics_deinit(mesh_physics *p) {
    array_free(&p->bodies);
    array_free(&p->blocks);
    array_free(&p->spots);
    array_free(&p->triangles);
    array_free(&p->starts);
    array_free(&p->members);
    array_free(&p->by_x);
}
