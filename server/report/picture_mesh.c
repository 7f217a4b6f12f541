/* Draws meshes from above. Polygons are painted from the lowest up, so an upper storey covers the one below.
 */
#include "level/mesh.h"
#include "nav/mesh/mesh_space.h"
#include "report/picture.h"

#define OUTLINE 0x1f2328ffu
#define STEEP_COSINE 0.3f

typedef struct {
    float order;
    uint32_t first, count, colour;
} patch;

typedef struct {
    ARRAY(patch) patches;
    ARRAY(vec2) points;
    ARRAY(uint32_t) lines; /* for each point, the colour of the edge that starts there */
    const level *level;
    const zone_routes *reached;
    bool failed;
} painting;

static float height_share(const level *l, const vec3 *corners, uint32_t count) {
    float sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += corners[i].z;
    return clampf((sum / (float)count - l->low.z) / maxf(l->high.z - l->low.z, 1e-6f), 0, 1);
}

static void add_patch(painting *p, const vec3 *corners, const bool *walls, uint32_t count, float order,
                      uint32_t colour, uint32_t line) {
    p->failed |= !array_push(&p->patches, (patch){order, p->points.count, count, colour});
    for (uint32_t i = 0; i < count; i++)
        p->failed |= !array_push(&p->points, v3_ground(corners[i])) ||
                     !array_push(&p->lines, !walls || walls[i] ? line : 0);
}

static int by_order(const void *a, const void *b) {
    const patch *first = a, *second = b;
    if (first->order != second->order)
        return first->order < second->order ? -1 : 1;
    return (first->first > second->first) - (first->first < second->first);
}

static bool paint(picture *canvas, painting *p) {
    if (p->patches.count)
        qsort(p->patches.items, p->patches.count, sizeof(patch), by_order);
    for (uint32_t i = 0; i < p->patches.count && !p->failed; i++) {
        const patch *next = &p->patches.items[i];
        const vec2 *points = p->points.items + next->first;
        picture_polygon(canvas, points, next->count, next->colour);
        for (uint32_t k = 0; k < next->count; k++)
            if (p->lines.items[next->first + k])
                picture_line(canvas, points[k], points[(k + 1) % next->count], 1,
                             p->lines.items[next->first + k]);
    }
    array_free(&p->patches);
    array_free(&p->points);
    array_free(&p->lines);
    return !p->failed;
}

static void add_face(painting *p, const uint32_t *indices, uint32_t count) {
    vec3 corners[MOST_CORNERS] = {0};
    for (uint32_t i = 0; i < count; i++)
        corners[i] = p->level->mesh.vertices.items[indices[i]];
    vec3 normal = v3_cross(v3_sub(corners[1], corners[0]), v3_sub(corners[2], corners[0]));
    bool steep = count == 3 && fabsf(v3_unit(normal).z) < STEEP_COSINE;
    float share = height_share(p->level, corners, count);
    uint32_t grey = (uint32_t)lerpf(165, 235, share) * 0x01010100u | 0xff;
    add_patch(p, corners, NULL, count, share + (float)steep, steep ? 0x3b425260u : grey,
              steep ? 0x3b425260u : grey);
}

bool picture_mesh(picture *p, const level *l) {
    painting all = {.level = l};
    const level_mesh *mesh = &l->mesh;
    for (uint32_t i = 0; i < mesh->triangles.count; i += 3)
        add_face(&all, mesh->triangles.items + i, 3);
    for (uint32_t i = 0, first = 0; i < mesh->polygon_sizes.count; first += mesh->polygon_sizes.items[i++])
        add_face(&all, mesh->polygons.items + first, mesh->polygon_sizes.items[i]);
    return paint(p, &all);
}

/* What cannot be reached, such as a roof, goes underneath. */
static void add_floor(void *context, const vec3 *corners, const bool *walls, uint32_t count, uint32_t zone) {
    painting *p = context;
    float share = height_share(p->level, corners, count);
    if (zone != NO_ID && p->reached && !zone_routes_reach(p->reached, zone))
        add_patch(p, corners, walls, count, share - 1, 0xe5534b30u, 0xe5534bffu);
    else
        add_patch(p, corners, walls, count, share,
                  zone == NO_ID ? 0xffffff90u : (picture_colour(zone) & ~255u) | 0xa0, OUTLINE);
}

bool picture_floor(picture *p, const nav_space *space, const zone_routes *reached) {
    painting all = {.level = nav_level(space), .reached = reached};
    if (all.level->mesh.vertices.count)
        mesh_visit_floor(space, add_floor, &all);
    return paint(p, &all);
}
