/* A priority queue of numbered things, least cost first. Costs are never negative, so a cost and a number
 * pack into one integer that orders them, with ties going to the lower number. */
#pragma once
#include <string.h>

#include "base/array.h"

typedef ARRAY(uint64_t) heap;

static inline uint64_t heap_key(float cost, uint32_t number) {
    uint32_t bits;
    memcpy(&bits, &cost, sizeof bits);
    return (uint64_t)bits << 32 | number;
}

/* Puts the items in order again after their keys were rewritten. */
static inline void heap_restore(heap *h) {
    for (uint32_t i = h->count / 2; i--;) {
        uint64_t key = h->items[i];
        uint32_t at = i;
        for (uint32_t child; (child = 2 * at + 1) < h->count; at = child) {
            child += child + 1 < h->count && h->items[child + 1] < h->items[child];
            if (key <= h->items[child])
                break;
            h->items[at] = h->items[child];
        }
        h->items[at] = key;
    }
}

/* False when memory runs out. */
static inline bool heap_push(heap *h, float cost, uint32_t number) {
    if (!array_reserve(h, (size_t)h->count + 1))
        return false;
    uint32_t at = h->count++;
    uint64_t key = heap_key(cost, number);
    for (; at && h->items[(at - 1) / 2] > key; at = (at - 1) / 2)
        h->items[at] = h->items[(at - 1) / 2];
    h->items[at] = key;
    return true;
}

static inline float heap_least(const heap *h) {
    uint32_t bits = (uint32_t)(h->items[0] >> 32);
    float cost;
    memcpy(&cost, &bits, sizeof cost);
    return cost;
}

/* Sinks the hole to the bottom and lets the last item rise from there, which mispredicts fewer branches. */
static inline uint32_t heap_pop(heap *h) {
    uint64_t *items = h->items, top = items[0], last = items[--h->count];
    uint32_t at = 0;
    for (uint32_t child = 1; child < h->count; child = 2 * at + 1) {
        child += items[child + 1] < items[child];
        items[at] = items[child];
        at = child;
    }
    for (; at && items[(at - 1) / 2] > last; at = (at - 1) / 2)
        items[at] = items[(at - 1) / 2];
    items[at] = last;
    return (uint32_t)top;
}
