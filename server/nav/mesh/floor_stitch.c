/* Joins loose polygons into a floor. Engines repeat vertices, and they and Recast's tiles leave seams where
 * one long edge meets several short ones. So near corners are welded, edges that then coincide are paired,
 * and each edge that is left over is split at the corners that lie on it and paired again. */
#include <float.h>
#include <string.h>

#include "nav/mesh/floor.h"

#define WELD_RADII 0.04f
#define FLAT_HEIGHTS 0.05f /* ground that is this near to a plane is taken for it */

/* The polygons as rings of welded vertices. */
typedef struct {
    ARRAY(uint32_t) vertices;
    ARRAY(uint32_t) starts; /* for each of the soup's polygons, and one more */
} rings;

typedef struct {
    const soup *soup;
    float reach;
    int64_t patience; /* comparisons left; a heap of polygons in one place would take for ever */
    ARRAY(vec3) vertices;
    rings rings;
    uint32_t *twins, *owners; /* for each place in the rings */
} stitcher;

typedef struct {
    uint64_t key;
    uint32_t value;
} keyed;

static int by_key(const void *a, const void *b) {
    const keyed *first = a, *second = b;
    if (first->key != second->key)
        return first->key < second->key ? -1 : 1;
    return (first->value > second->value) - (first->value < second->value);
}

static float height_in(const soup *s, uint32_t polygon, vec2 at) {
    return faces_height(s->faces.items + s->polygons.items[polygon].first_face,
                        s->polygons.items[polygon].face_count, at);
}

/* Vertices are chained by the square that they lie in. A square is twice the reach wide, so four hold all
 * that are near a point. */
typedef struct {
    uint32_t *heads, *next, mask;
} weld_table;

static uint32_t *chain_at(const stitcher *s, const weld_table *table, double x, double y) {
    uint64_t column = (uint64_t)(int64_t)floor(x / (2 * s->reach)),
             row = (uint64_t)(int64_t)floor(y / (2 * s->reach));
    return &table->heads[(column * 0x9e3779b97f4a7c15u + row * 0xc2b2ae3d27d4eb4fu) >> 32 & table->mask];
}

static uint32_t weld(stitcher *s, const weld_table *table, vec3 p) {
    uint32_t best = NO_ID;
    float least = s->reach;
    for (int i = 0; i < 4; i++) {
        uint32_t at = *chain_at(s, table, (double)p.x + (i & 1 ? s->reach : -s->reach),
                                (double)p.y + (i & 2 ? s->reach : -s->reach));
        for (; at && least > 0 && --s->patience > 0; at = table->next[at - 1]) {
            vec3 other = s->vertices.items[at - 1];
            float distance = v2_distance(v3_ground(other), v3_ground(p));
            if (distance < least && fabsf(other.z - p.z) <= s->soup->seam_rise) {
                least = distance;
                best = at - 1;
            }
        }
    }
    if (best != NO_ID)
        return best;
    uint32_t *head = chain_at(s, table, p.x, p.y);
    table->next[s->vertices.count] = *head;
    s->vertices.items[s->vertices.count++] = p;
    return (*head = s->vertices.count) - 1;
}

static bool ring_has_area(const stitcher *s, const uint32_t *ring, uint32_t count) {
    float area = 0;
    for (uint32_t i = 1; i + 1 < count; i++) {
        vec3 first = s->vertices.items[ring[0]];
        area +=
            v3_cross(v3_sub(s->vertices.items[ring[i]], first), v3_sub(s->vertices.items[ring[i + 1]], first))
                .z;
    }
    return area > 0;
}

static bool weld_corners(stitcher *s) {
    const soup *from = s->soup;
    uint32_t size = 16, total = from->corners.count + 1;
    while (size < total)
        size *= 2;
    weld_table table = {calloc(size, sizeof(uint32_t)), calloc(total, sizeof(uint32_t)), size - 1};
    rings *r = &s->rings;
    bool good = table.heads && table.next && array_reserve(&s->vertices, total) &&
                array_reserve(&r->vertices, total) && array_reserve(&r->starts, from->polygons.count + 1) &&
                array_push(&r->starts, 0);
    for (uint32_t i = 0; good && i < from->polygons.count; i++) {
        uint32_t *ring = r->vertices.items + r->vertices.count, count = 0;
        for (uint32_t k = 0; k < from->polygons.items[i].corner_count; k++) {
            vec2 at = from->corners.items[from->polygons.items[i].first_corner + k];
            ring[count] = weld(s, &table, v3_from(at, height_in(from, i, at)));
            count += count == 0 || ring[count] != ring[count - 1];
        }
        count -= count > 1 && ring[0] == ring[count - 1];
        r->vertices.count += ring_has_area(s, ring, count) ? count : 0;
        r->starts.items[r->starts.count++] = r->vertices.count;
    }
    free(table.heads);
    free(table.next);
    return good;
}

/* The vertex at which the edge that starts at this place ends. */
static uint32_t edge_end(const stitcher *s, uint32_t place) {
    const uint32_t *start = &s->rings.starts.items[s->owners[place]];
    return s->rings.vertices.items[place + 1 == start[1] ? start[0] : place + 1];
}

static bool pair_edges(stitcher *s) {
    const rings *r = &s->rings;
    uint32_t count = r->vertices.count;
    free(s->twins);
    free(s->owners);
    s->twins = calloc((size_t)count + 1, sizeof *s->twins);
    s->owners = calloc((size_t)count + 1, sizeof *s->owners);
    keyed *edges = calloc((size_t)count + 1, sizeof *edges);
    bool good = s->twins && s->owners && edges;
    for (uint32_t polygon = 0, place = 0; good && place < count; place++) {
        while (place >= r->starts.items[polygon + 1])
            polygon++;
        s->owners[place] = polygon;
        s->twins[place] = NO_ID;
        uint64_t a = r->vertices.items[place], b = edge_end(s, place);
        edges[place] = (keyed){a < b ? a << 33 | b << 1 : b << 33 | a << 1 | 1, place};
    }
    if (good)
        qsort(edges, count, sizeof *edges, by_key);
    /* Where a polygon is given twice, the first of those that run each way are paired. */
    for (uint32_t first = 0, i = 1; good && i < count; i++) {
        if (edges[i].key == edges[first].key)
            continue;
        uint32_t a = edges[first].value, b = edges[i].value;
        if (edges[i].key >> 1 == edges[first].key >> 1 && s->owners[a] != s->owners[b]) {
            s->twins[a] = b;
            s->twins[b] = a;
        }
        first = i;
    }
    free(edges);
    return good;
}

typedef struct {
    ARRAY(uint32_t) places;
    ARRAY(box3) boxes;
    bvh tree;
    ARRAY(keyed) splits; /* of one edge: how far along, and the vertex */
} open_edges;

static bool find_open_edges(const stitcher *s, open_edges *open) {
    for (uint32_t place = 0; place < s->rings.vertices.count; place++) {
        if (s->twins[place] != NO_ID)
            continue;
        box3 box = box3_with(box3_with(EMPTY_BOX, s->vertices.items[s->rings.vertices.items[place]]),
                             s->vertices.items[edge_end(s, place)]);
        float rise = s->soup->seam_rise +
                     v3_distance(box.low, box.high) / 4; /* the ground may bulge under a long edge */
        if (!array_push(&open->places, place) ||
            !array_push(&open->boxes, box3_grown(box, v3(s->reach, s->reach, rise))))
            return false;
    }
    return bvh_init(&open->tree, open->boxes.items, open->boxes.count);
}

static bool ring_has(const stitcher *s, uint32_t polygon, uint32_t vertex) {
    for (uint32_t i = s->rings.starts.items[polygon]; i < s->rings.starts.items[polygon + 1]; i++)
        if (s->rings.vertices.items[i] == vertex)
            return true;
    return false;
}

/* Gathers the ends of open edges that run the other way along this one. */
static bool find_splits(stitcher *s, open_edges *open, uint32_t index) {
    uint32_t place = open->places.items[index], polygon = s->owners[place], other;
    vec2 a = v3_ground(s->vertices.items[s->rings.vertices.items[place]]);
    vec2 along = v2_sub(v3_ground(s->vertices.items[edge_end(s, place)]), a), unit = v2_unit(along);
    open->splits.count = 0;
    bvh_cursor near;
    for (bvh_find(&open->tree, open->boxes.items[index], &near);
         --s->patience > 0 && bvh_next(&near, &other);) {
        uint32_t ends[] = {s->rings.vertices.items[open->places.items[other]],
                           edge_end(s, open->places.items[other])};
        if (v2_dot(unit, v2_unit(v3_ground(v3_sub(s->vertices.items[ends[1]], s->vertices.items[ends[0]])))) >
            -0.98f)
            continue;
        for (int i = 0; i < 2; i++) {
            vec3 p = s->vertices.items[ends[i]];
            float distance = v2_dot(v2_sub(v3_ground(p), a), unit), share = distance / v2_length(along);
            if (share > 0 && share < 1 && fabsf(v2_cross(unit, v2_sub(v3_ground(p), a))) < s->reach &&
                !ring_has(s, polygon, ends[i]) &&
                fabsf(height_in(s->soup, polygon, v3_ground(p)) - p.z) <= s->soup->seam_rise &&
                !array_push(&open->splits, (keyed){(uint64_t)(share * 0x1p40f), ends[i]}))
                return false;
        }
    }
    if (open->splits.count > 1)
        qsort(open->splits.items, open->splits.count, sizeof(keyed), by_key);
    return true;
}

static bool split_open_edges(stitcher *s) {
    open_edges open = {0};
    rings split = {0};
    bool good = find_open_edges(s, &open) && array_push(&split.starts, 0);
    for (uint32_t polygon = 0, index = 0; good && polygon + 1 < s->rings.starts.count; polygon++) {
        for (uint32_t place = s->rings.starts.items[polygon];
             good && place < s->rings.starts.items[polygon + 1]; place++) {
            good = array_push(&split.vertices, s->rings.vertices.items[place]);
            if (s->twins[place] != NO_ID)
                continue;
            good = good && find_splits(s, &open, index++);
            for (uint32_t i = 0; good && i < open.splits.count; i++)
                if (i == 0 || open.splits.items[i].value != open.splits.items[i - 1].value)
                    good = array_push(&split.vertices, open.splits.items[i].value);
        }
        good = good && array_push(&split.starts, split.vertices.count);
    }
    array_free(&s->rings.vertices);
    array_free(&s->rings.starts);
    s->rings = split;
    array_free(&open.places);
    array_free(&open.boxes);
    array_free(&open.splits);
    bvh_deinit(&open.tree);
    return good;
}

/* The plane has the faces' mean slope, and lies midway between the corners that are furthest from it. */
static void fit_plane(floor_polygon *p, const face *faces, float height) {
    vec3 normal = v3(0, 0, 0);
    for (const face *f = faces; f < faces + p->face_count; f++)
        normal = v3_add(normal, face_normal(f));
    if (normal.z > 0 && p->high - p->low > FLAT_HEIGHTS * height)
        p->slope = v2(-normal.x / normal.z, -normal.y / normal.z);
    float low = INFINITY, high = -INFINITY;
    for (uint32_t i = 0; i < 3 * p->face_count; i++) {
        vec3 corner = faces[i / 3].corners[i % 3];
        float z = corner.z - v2_dot(p->slope, v2_sub(v3_ground(corner), p->centre));
        low = minf(low, z);
        high = maxf(high, z);
    }
    p->z = (low + high) / 2;
    p->is_flat = high - low <= 2 * FLAT_HEIGHTS * height;
}

static floor_polygon describe(const stitcher *s, uint32_t polygon, uint32_t first_edge, float height) {
    const soup_polygon *from = &s->soup->polygons.items[polygon];
    uint32_t first = s->rings.starts.items[polygon], count = s->rings.starts.items[polygon + 1] - first;
    floor_polygon p = {first_edge, count, INFINITY, -INFINITY, from->first_face, from->face_count};
    for (uint32_t i = 0; i < 3 * from->face_count; i++) {
        p.low = minf(p.low, s->soup->faces.items[from->first_face + i / 3].corners[i % 3].z);
        p.high = maxf(p.high, s->soup->faces.items[from->first_face + i / 3].corners[i % 3].z);
    }
    double x = 0, y = 0;
    for (uint32_t i = first; i < first + count; i++) {
        x += s->vertices.items[s->rings.vertices.items[i]].x;
        y += s->vertices.items[s->rings.vertices.items[i]].y;
    }
    p.centre = v2((float)(x / count), (float)(y / count));
    fit_plane(&p, s->soup->faces.items + from->first_face, height);
    return p;
}

/* Polygons that welding has closed up get no number. */
static bool write_floor(const stitcher *s, mesh_floor *f) {
    const rings *r = &s->rings;
    uint32_t *numbers = calloc(r->starts.count, sizeof *numbers), count = 0;
    bool good = numbers && array_reserve(&f->edges, r->vertices.count + r->starts.count) &&
                array_reserve(&f->polygons, r->starts.count);
    for (uint32_t i = 0; good && i + 1 < r->starts.count; i++) {
        numbers[i] = count;
        count += r->starts.items[i + 1] > r->starts.items[i];
    }
    for (uint32_t i = 0; good && i + 1 < r->starts.count; i++) {
        if (r->starts.items[i + 1] == r->starts.items[i])
            continue;
        uint32_t first_edge = f->edges.count;
        f->polygons.items[f->polygons.count++] = describe(s, i, first_edge, f->height);
        for (uint32_t place = r->starts.items[i]; place < r->starts.items[i + 1]; place++) {
            uint32_t twin = s->twins[place], across = twin == NO_ID ? NO_ID : numbers[s->owners[twin]];
            /* Each polygon before the twin's has added a closing entry. */
            f->edges.items[f->edges.count++] =
                (floor_edge){v3_ground(s->vertices.items[r->vertices.items[place]]), across,
                             twin == NO_ID ? NO_ID : twin + across};
        }
        f->edges.items[f->edges.count++] = f->edges.items[first_edge];
    }
    free(numbers);
    return good;
}

bool floor_init(mesh_floor *f, const soup *from, const nav_body *body, fault *err) {
    float farthest = 0;
    for (uint32_t i = 0; i < from->corners.count; i++)
        farthest = maxf(farthest, maxf(fabsf(from->corners.items[i].x), fabsf(from->corners.items[i].y)));
    *f = (mesh_floor){.faces = from->faces.items,
                      .radius = body->radius,
                      .height = body->height,
                      .hair = maxf(0.004f * body->radius, 8 * FLT_EPSILON * farthest)};
    stitcher s = {.soup = from,
                  .reach = maxf(WELD_RADII * body->radius, f->hair),
                  .patience = 20000000 + 100 * (int64_t)from->corners.count};
    bool good =
        weld_corners(&s) && pair_edges(&s) && split_open_edges(&s) && pair_edges(&s) && write_floor(&s, f);
    array_free(&s.vertices);
    array_free(&s.rings.vertices);
    array_free(&s.rings.starts);
    free(s.twins);
    free(s.owners);
    if (s.patience <= 0)
        return fail(err, "over_limit", "too many of the navmesh's polygons lie on top of each other");
    return good || fail_memory(err);
}

bool floor_unpick(const mesh_floor *f, soup *into) {
    into->polygons.count = into->corners.count = 0;
    for (uint32_t i = 0; i < f->polygons.count; i++) {
        const floor_polygon *p = &f->polygons.items[i];
        if (!array_push(&into->polygons,
                        (soup_polygon){into->corners.count, p->edge_count, p->first_face, p->face_count}))
            return false;
        for (const floor_edge *e = floor_edges(f, i); e < floor_edges_end(f, i); e++)
            if (!array_push(&into->corners, e->at))
                return false;
    }
    return true;
}
