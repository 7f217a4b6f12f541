/* Builds the tree from the top, cutting each node where the surface area heuristic (MacDonald and Booth) is
 * least among a few evenly spaced planes. */
#include "nav/mesh/bvh.h"

enum {
    LEAF_SIZE = 4,
    BINS = 12,
    BALANCED_BELOW = BVH_DEPTH - 28 /* from there, halves keep the depth in bounds */
};

static float along(vec3 p, int axis) {
    return axis == 0 ? p.x : axis == 1 ? p.y : p.z;
}

static vec3 middle(const box3 *box) {
    return v3_scale(v3_add(box->low, box->high), 0.5f);
}

static float surface(box3 box) {
    vec3 size = v3_sub(box.high, box.low);
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

static inline int bin_of(const box3 *box, box3 centres, int axis) {
    float low = along(centres.low, axis),
          share = (along(middle(box), axis) - low) / (along(centres.high, axis) - low);
    return (int)minf(share * BINS, BINS - 1);
}

/* Moves the things of the first child to the front, and says how many they are; 0 if no plane parts them. */
static uint32_t part(const box3 *boxes, uint32_t *order, uint32_t count, box3 centres) {
    float least = INFINITY;
    int best_axis = 0, best_bin = 0;
    vec3 size = v3_sub(centres.high, centres.low);
    for (int axis = 0; axis < 3; axis++) {
        /* A narrow axis rarely has the best plane, and trying it costs as much as any. */
        if (!(along(size, axis) > 0.5f * maxf(size.x, maxf(size.y, size.z))))
            continue;
        box3 bins[BINS], side = EMPTY_BOX;
        uint32_t counts[BINS] = {0}, held = 0;
        float cost_after[BINS];
        for (int i = 0; i < BINS; i++)
            bins[i] = EMPTY_BOX;
        for (uint32_t i = 0; i < count; i++) {
            int bin = bin_of(&boxes[order[i]], centres, axis);
            bins[bin] = box3_joined(bins[bin], boxes[order[i]]);
            counts[bin]++;
        }
        for (int i = BINS - 1; i > 0; i--) {
            side = box3_joined(side, bins[i]);
            held += counts[i];
            cost_after[i] = surface(side) * (float)held;
        }
        side = EMPTY_BOX;
        held = 0;
        for (int i = 1; i < BINS; i++) {
            side = box3_joined(side, bins[i - 1]);
            held += counts[i - 1];
            float cost = surface(side) * (float)held + cost_after[i];
            if (cost < least) {
                least = cost;
                best_axis = axis;
                best_bin = i;
            }
        }
    }
    uint32_t front = 0;
    for (uint32_t i = 0; best_bin && i < count; i++) {
        if (bin_of(&boxes[order[i]], centres, best_axis) < best_bin) {
            uint32_t thing = order[i];
            order[i] = order[front];
            order[front++] = thing;
        }
    }
    return front;
}

static bool grow(bvh *tree, const box3 *boxes, uint32_t node, uint32_t first, uint32_t count, int depth) {
    box3 all = EMPTY_BOX, centres = EMPTY_BOX;
    for (uint32_t i = first; i < first + count; i++) {
        all = box3_joined(all, boxes[tree->order[i]]);
        centres = box3_with(centres, middle(&boxes[tree->order[i]]));
    }
    tree->nodes.items[node] = (bvh_node){all, first, count};
    if (count <= LEAF_SIZE)
        return true;
    uint32_t front = depth < BALANCED_BELOW ? part(boxes, tree->order + first, count, centres) : 0;
    uint32_t child = tree->nodes.count;
    front = front == 0 || front == count ? count / 2 : front;
    if (!array_reserve(&tree->nodes, child + 2))
        return false;
    tree->nodes.count += 2;
    tree->nodes.items[node] = (bvh_node){all, child, 0};
    return grow(tree, boxes, child, first, front, depth + 1) &&
           grow(tree, boxes, child + 1, first + front, count - front, depth + 1);
}

bool bvh_init(bvh *tree, const box3 *boxes, uint32_t count) {
    *tree = (bvh){.order = calloc((size_t)count + 1, sizeof *tree->order)};
    if (!tree->order || count == 0)
        return tree->order != NULL;
    for (uint32_t i = 0; i < count; i++)
        tree->order[i] = i;
    return array_push(&tree->nodes, (bvh_node){0}) && grow(tree, boxes, 0, 0, count, 0);
}

void bvh_deinit(bvh *tree) {
    array_free(&tree->nodes);
    free(tree->order);
    tree->order = NULL;
}

void bvh_find(const bvh *tree, box3 box, bvh_cursor *cursor) {
    cursor->tree = tree;
    cursor->box = box;
    cursor->stack[0] = cursor->next = cursor->end = 0;
    cursor->depth = tree->nodes.count > 0;
}

bool bvh_next(bvh_cursor *cursor, uint32_t *thing) {
    while (cursor->next == cursor->end) {
        if (cursor->depth == 0)
            return false;
        const bvh_node *node = &cursor->tree->nodes.items[cursor->stack[--cursor->depth]];
        if (!box3_meets(node->box, cursor->box))
            continue;
        cursor->next = node->first;
        cursor->end = node->first + node->count;
        for (uint32_t i = 0; node->count == 0 && i < 2; i++)
            cursor->stack[cursor->depth++] = node->first + i;
    }
    *thing = cursor->tree->order[cursor->next++];
    return true;
}
