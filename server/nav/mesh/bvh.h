/* A tree of boxes over numbered things, for finding those near a point, a box or a ray. */
#pragma once
#include "base/array.h"
#include "base/vec.h"

typedef struct {
    vec3 low, high;
} box3;

#define EMPTY_BOX ((box3){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline box3 box3_joined(box3 a, box3 b) {
    return (box3){v3(minf(a.low.x, b.low.x), minf(a.low.y, b.low.y), minf(a.low.z, b.low.z)),
                  v3(maxf(a.high.x, b.high.x), maxf(a.high.y, b.high.y), maxf(a.high.z, b.high.z))};
}

static inline box3 box3_with(box3 box, vec3 p) {
    return box3_joined(box, (box3){p, p});
}

static inline box3 box3_grown(box3 box, vec3 by) {
    return (box3){v3_sub(box.low, by), v3_add(box.high, by)};
}

static inline bool box3_meets(box3 a, box3 b) {
    return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y && b.low.y <= a.high.y &&
           a.low.z <= b.high.z && b.low.z <= a.high.z;
}

typedef struct {
    box3 box;
    uint32_t first; /* a leaf's first place in `order`; otherwise the first of two children */
    uint32_t count; /* 0 unless it is a leaf */
} bvh_node;

typedef struct {
    ARRAY(bvh_node) nodes; /* the root first; none for an empty tree */
    uint32_t *order;       /* the things, leaf by leaf */
} bvh;

enum { BVH_DEPTH = 64 }; /* a stack this deep is enough for any walk */

/* False when memory runs out; the tree must be freed either way. */
bool bvh_init(bvh *tree, const box3 *boxes, uint32_t count);
void bvh_deinit(bvh *tree);

/* Visits every thing in a leaf that meets the box. */
typedef struct {
    const bvh *tree;
    box3 box;
    uint32_t stack[BVH_DEPTH], depth, next, end;
} bvh_cursor;
void bvh_find(const bvh *tree, box3 box, bvh_cursor *cursor);
bool bvh_next(bvh_cursor *cursor, uint32_t *thing);
