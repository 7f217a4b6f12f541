/* What hides things on a mesh level. With triangles, those do. With only a navmesh, its polygons stand for
 * the floors, and each of its edges for a wall, unless there is ground beyond that shows it to be a ledge. */
#include "nav/mesh/mesh_space.h"

/* Engines float a navmesh above the real floor and set it back from the real walls. */
#define SUNK_HEIGHTS 0.25f
#define SET_BACK_RADII 0.6f
#define BEYOND_RADII 3.5f
#define SEAM 1e-5f /* how far a triangle is taken to overlap its neighbours */

typedef ARRAY(face) face_list;

static bool add_quad(face_list *faces, vec3 a, vec3 b, vec3 c, vec3 d) {
    return array_push(faces, (face){{a, b, c}}) && array_push(faces, (face){{a, c, d}});
}

/* How far above its own ground the wall at this edge reaches. */
static float wall_height(const mesh_floor *f, const floor_edge *wall, float ground) {
    vec2 middle = v2_scale(v2_add(wall->at, wall[1].at), 0.5f), inward = edge_inward(wall);
    spot beyond;
    /* A slit no wider than this is where a door has cut the floor. */
    if (floor_find(f, v2_mad(middle, inward, -0.2f * f->radius), ground, &beyond) &&
        fabsf(beyond.z - ground) < f->height / 8)
        return -SUNK_HEIGHTS * f->height;
    if (!floor_find(f, v2_mad(middle, inward, -BEYOND_RADII * f->radius), ground, &beyond) ||
        fabsf(beyond.z - ground) < f->height / 4)
        return f->height;
    return clampf(beyond.z - ground, 0, f->height) - SUNK_HEIGHTS * f->height;
}

/* A strip of floor outside the edge, and the wall on that. Both overlap their neighbours at the corners. */
static bool add_wall(face_list *faces, const mesh_floor *f, uint32_t polygon, const floor_edge *wall) {
    float sunk = SUNK_HEIGHTS * f->height, back = SET_BACK_RADII * f->radius;
    vec3 a = v3_from(wall->at, floor_height(f, polygon, wall->at) - sunk);
    vec3 b = v3_from(wall[1].at, floor_height(f, polygon, wall[1].at) - sunk);
    vec3 out = v3_from(v2_scale(edge_inward(wall), -back), 0), along = v3(-out.y, out.x, 0);
    vec3 outer_a = v3_sub(v3_add(a, out), along), outer_b = v3_add(v3_add(b, out), along);
    vec3 up = v3(0, 0, wall_height(f, wall, (a.z + b.z) / 2 + sunk) + sunk);
    if (v2_distance(wall->at, wall[1].at) < 4 * back) { /* at a pillar they would stick out */
        outer_a = v3_add(a, out);
        outer_b = v3_add(b, out);
    }
    return add_quad(faces, a, b, outer_b, outer_a) &&
           (up.z <= 0 || add_quad(faces, outer_a, outer_b, v3_add(outer_b, up), v3_add(outer_a, up)));
}

static bool gather_from_floor(face_list *faces, const mesh_floor *f) {
    for (uint32_t i = 0; i < f->polygons.count; i++) {
        const floor_polygon *p = &f->polygons.items[i];
        for (uint32_t k = 0; k < p->face_count; k++) {
            face sunk = f->faces[p->first_face + k];
            for (int c = 0; c < 3; c++)
                sunk.corners[c].z -= SUNK_HEIGHTS * f->height;
            if (!array_push(faces, sunk))
                return false;
        }
        for (const floor_edge *e = floor_edges(f, i); e < floor_edges_end(f, i); e++)
            if (e->across == NO_ID && !add_wall(faces, f, i, e))
                return false;
    }
    return true;
}

static bool gather_triangles(face_list *faces, const level_mesh *mesh) {
    const vec3 *v = mesh->vertices.items;
    for (const uint32_t *t = mesh->triangles.items; t < mesh->triangles.items + mesh->triangles.count; t += 3)
        if (!array_push(faces, (face){{v[t[0]], v[t[1]], v[t[2]]}}))
            return false;
    return true;
}

bool mesh_blockers_init(mesh_blockers *b, const level *l, const mesh_floor *f) {
    face_list faces = {0};
    bool good = l->mesh.triangles.count ? gather_triangles(&faces, &l->mesh) : gather_from_floor(&faces, f);
    box3 *boxes = calloc((size_t)faces.count + 1, sizeof *boxes);
    b->faces = calloc((size_t)faces.count + 1, sizeof *b->faces);
    good = good && boxes && b->faces;
    for (uint32_t i = 0; good && i < faces.count; i++) {
        const vec3 *c = faces.items[i].corners;
        boxes[i] =
            box3_grown(box3_with(box3_with((box3){c[0], c[0]}, c[1]), c[2]), v3(f->hair, f->hair, f->hair));
    }
    good = good && bvh_init(&b->tree, boxes, faces.count);
    for (uint32_t i = 0; good && i < faces.count; i++)
        b->faces[i] = faces.items[b->tree.order[i]];
    free(boxes);
    array_free(&faces);
    return good;
}

void mesh_blockers_deinit(mesh_blockers *b) {
    bvh_deinit(&b->tree);
    free(b->faces);
}

/* Moller and Trumbore's test, without its division. */
static bool crosses_face(const face *f, vec3 from, vec3 along) {
    vec3 first = v3_sub(f->corners[1], f->corners[0]), second = v3_sub(f->corners[2], f->corners[0]);
    vec3 across = v3_cross(along, second), start = v3_sub(from, f->corners[0]);
    float whole = v3_dot(first, across), sign = whole < 0 ? -1 : 1, u = sign * v3_dot(start, across);
    whole *= sign;
    if (u < -SEAM * whole || u > (1 + SEAM) * whole)
        return false;
    vec3 turned = v3_cross(start, first);
    float v = sign * v3_dot(along, turned), t = sign * v3_dot(second, turned);
    return v >= -SEAM * whole && u + v <= (1 + SEAM) * whole && t > 0 && t < whole;
}

static inline bool crosses_box(const box3 *box, vec3 from, vec3 inverse) {
    float x0 = (box->low.x - from.x) * inverse.x, x1 = (box->high.x - from.x) * inverse.x;
    float y0 = (box->low.y - from.y) * inverse.y, y1 = (box->high.y - from.y) * inverse.y;
    float z0 = (box->low.z - from.z) * inverse.z, z1 = (box->high.z - from.z) * inverse.z;
    return maxf(maxf(minf(x0, x1), minf(y0, y1)), maxf(minf(z0, z1), 0)) <=
           minf(minf(maxf(x0, x1), maxf(y0, y1)), minf(maxf(z0, z1), 1));
}

static float inverse_of(float x) {
    return fabsf(x) > 1e-20f ? 1 / x : 1e20f;
}

bool mesh_blocked(const mesh_blockers *b, vec3 from, vec3 to) {
    vec3 along = v3_sub(to, from),
         inverse = v3(inverse_of(along.x), inverse_of(along.y), inverse_of(along.z));
    const bvh_node *nodes = b->tree.nodes.items;
    uint32_t stack[BVH_DEPTH];
    stack[0] = 0;
    for (int depth = 1; depth > 0;) {
        const bvh_node *node = &nodes[stack[--depth]];
        for (uint32_t i = node->first; i < node->first + node->count; i++)
            if (crosses_face(&b->faces[i], from, along))
                return true;
        for (uint32_t child = node->first; node->count == 0 && child < node->first + 2; child++) {
            stack[depth] = child;
            depth += crosses_box(&nodes[child].box, from, inverse);
        }
    }
    return false;
}
