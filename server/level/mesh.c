/* Builds and checks a level's mesh. Engines disagree about which way a face winds, so nothing here or in the
 * navigation depends on it. */
#include "level/mesh.h"

#include <string.h>

enum { MOST_INDICES = 3 * LIMIT_LEVEL_TRIANGLES };

static bool fail_size(fault *err) {
    return fail_limit(err, LEVEL_TRIANGLES,
                      "the mesh has too many triangles, or more vertices than those need");
}

bool mesh_add_vertex(level_mesh *mesh, axes a, const double xyz[3], fault *err) {
    float game[3];
    for (int i = 0; i < 3; i++) {
        if (!(fabs(xyz[i]) <= LIMIT_COORDINATE))
            return fail_level(err, "a vertex has the coordinate %g; expected a number within %d of zero",
                              xyz[i], LIMIT_COORDINATE);
        game[i] = (float)xyz[i];
    }
    if (mesh->vertices.count >= MOST_INDICES)
        return fail_size(err);
    return array_push(&mesh->vertices, axes_in(a, game)) || fail_memory(err);
}

/* Along the normal, and twice the area long. */
static vec3 area_vector(const vec3 *vertices, const uint32_t *corners, size_t count) {
    vec3 sum = v3(0, 0, 0), first = vertices[corners[0]];
    for (size_t i = 1; i + 1 < count; i++)
        sum = v3_add(sum,
                     v3_cross(v3_sub(vertices[corners[i]], first), v3_sub(vertices[corners[i + 1]], first)));
    return sum;
}

static float turn(vec3 a, vec3 b, vec3 c, vec3 normal) {
    return v3_dot(v3_cross(v3_sub(b, a), v3_sub(c, a)), normal);
}

/* A corner whose triangle lies inside the face and holds no other corner, or 1 if there is none. */
static size_t find_ear(const vec3 *vertices, const uint32_t *corners, size_t count, vec3 normal) {
    for (size_t ear = 1; ear <= count && count > 3; ear++) {
        vec3 a = vertices[corners[ear - 1]], b = vertices[corners[ear % count]];
        vec3 c = vertices[corners[(ear + 1) % count]];
        bool empty = turn(a, b, c, normal) > 0;
        for (size_t i = 2; empty && i + 1 < count; i++) {
            vec3 p = vertices[corners[(ear + i) % count]];
            empty = turn(a, b, p, normal) <= 0 || turn(b, c, p, normal) <= 0 || turn(c, a, p, normal) < 0;
        }
        if (empty)
            return ear % count;
    }
    return 1;
}

bool mesh_add_face(level_mesh *mesh, const uint32_t *corners, size_t count, fault *err) {
    if (mesh->triangles.count + 3 * (count - 2) > MOST_INDICES)
        return fail_size(err);
    if (!array_reserve(&mesh->triangles, mesh->triangles.count + 3 * (count - 2)))
        return fail_memory(err);
    uint32_t left[MOST_CORNERS];
    memcpy(left, corners, count * sizeof *corners);
    vec3 normal = v3_unit(area_vector(mesh->vertices.items, corners, count));
    for (; count >= 3; count--) {
        size_t ear = find_ear(mesh->vertices.items, left, count, normal);
        for (size_t i = 0; i < 3; i++)
            mesh->triangles.items[mesh->triangles.count++] = left[(ear + count - 1 + i) % count];
        memmove(left + ear, left + ear + 1, (count - ear - 1) * sizeof *left);
    }
    return true;
}

bool mesh_add_polygon(level_mesh *mesh, const uint32_t *corners, size_t count, fault *err) {
    if (mesh->polygons.count + count > MOST_INDICES)
        return fail_size(err);
    if (!array_reserve(&mesh->polygons, mesh->polygons.count + count) ||
        !array_push(&mesh->polygon_sizes, (uint32_t)count))
        return fail_memory(err);
    memcpy(mesh->polygons.items + mesh->polygons.count, corners, count * sizeof *corners);
    mesh->polygons.count += (uint32_t)count;
    return true;
}

/* Seen from above. Rounding in an engine's output may bend a straight side by a little. */
static bool is_convex(const vec3 *vertices, const uint32_t *corners, size_t count, float winding) {
    for (size_t i = 0; i < count; i++) {
        vec2 a = v3_ground(vertices[corners[i]]), b = v3_ground(vertices[corners[(i + 1) % count]]);
        vec2 c = v3_ground(vertices[corners[(i + 2) % count]]);
        if (v2_cross(v2_unit(v2_sub(b, a)), v2_unit(v2_sub(c, b))) * winding < -0.05f)
            return false;
    }
    return true;
}

static bool check_navmesh(level *l, fault *err) {
    const level_mesh *mesh = &l->mesh;
    const uint32_t *corners = mesh->polygons.items;
    uint32_t slivers = 0, first_sliver = 0, concave = NO_ID;
    double area = 0, area_from_above = 0;
    for (uint32_t i = 0; i < mesh->polygon_sizes.count; corners += mesh->polygon_sizes.items[i++]) {
        uint32_t count = mesh->polygon_sizes.items[i];
        vec3 normal = area_vector(mesh->vertices.items, corners, count);
        area += v3_length(normal);
        area_from_above += fabsf(normal.z);
        if (normal.z == 0 && slivers++ == 0)
            first_sliver = i;
        if (normal.z != 0 && concave == NO_ID &&
            !is_convex(mesh->vertices.items, corners, count, normal.z > 0 ? 1 : -1))
            concave = i;
    }
    if (area == 0)
        return fail_level(err, "every polygon of the navmesh is degenerate: its corners lie on one line");
    if (area_from_above < 0.5 * area)
        return fail_level(err, "the navmesh stands on end, so the up axis is probably wrong; set the world's "
                               "`up` (or --z-up) to the other of y and z");
    if (concave != NO_ID)
        return fail_level(err, "polygon %u of the navmesh is not convex; send it as triangles", concave);
    if (slivers)
        level_note(l,
                   "left out %u degenerate navmesh polygons, with no area seen from above; the first is %u\n",
                   slivers, first_sliver);
    return true;
}

static bool is_square(float cosine) {
    return fabsf(cosine) < 0.02f || fabsf(cosine) > 0.999f;
}

/* A level on its side is taller than it is deep, and either has more wall facing that way than
 * floor, or would have more upright and level faces if it were stood up. */
static bool check_triangles(level *l, fault *err) {
    const level_mesh *mesh = &l->mesh;
    double area = 0, facing_up = 0, facing_y = 0, squarer_on_y = 0;
    for (uint32_t i = 0; i < mesh->triangles.count; i += 3) {
        vec3 normal = area_vector(mesh->vertices.items, mesh->triangles.items + i, 3);
        area += v3_length(normal);
        facing_up += fabsf(normal.z);
        facing_y += fabsf(normal.y);
        squarer_on_y +=
            v3_length(normal) * (float)(is_square(v3_unit(normal).y) - is_square(v3_unit(normal).z));
    }
    if (area == 0)
        return fail_level(err, "every triangle of the mesh is degenerate: its corners lie on one line");
    vec3 size = v3_sub(l->high, l->low);
    if (mesh->polygons.count == 0 && (facing_y > 1.3 * facing_up || squarer_on_y > 0.1 * area) &&
        size.z > 1.5f * size.y)
        level_note(l, "the mesh seems to lie on its side, so the up axis is probably wrong; check the "
                      "world's `up` (or --z-up)\n");
    return true;
}

bool mesh_check(level *l, fault *err) {
    return (l->mesh.triangles.count == 0 || check_triangles(l, err)) &&
           (l->mesh.polygons.count == 0 || check_navmesh(l, err));
}
