/* A planned route: the start, then each place to reach and how to get there from the one before. */
#pragma once
#include "level/level.h"

#define NO_LINK 0xffffffu

typedef struct {
    vec3 pos;
    uint32_t how : 8; /* a `crossing` */
    uint32_t
        link : 24; /* below level.portals.count, that portal; above, a link of the space's own; or NO_LINK */
} route_step;

typedef ARRAY(route_step) route;

static inline float route_length(const route *r) {
    float length = 0;
    for (uint32_t i = 1; i < r->count; i++)
        length += v3_distance(r->items[i - 1].pos, r->items[i].pos);
    return length;
}
