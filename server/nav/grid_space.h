/* A top-down level, prepared for one size of body. Open space is one with no walls and no lattice. */
#pragma once
#include "nav/hubs.h"
#include "nav/space.h"

typedef struct {
    nav_space base;
    bool open;
    float radius;
    /* What stops sight, a feeler, and a route. Each has the walls of the one before, and often no others. */
    const wall_map *opaque, *felt, *blocked;
    wall_map maps[3];
    lattice sites;
    corner_graph graph;
    hub_labels hubs;
    uint32_t *zone_labels; /* for each site, once the zones are made */
} grid_space;

/* In open space, a foothold is any place. */
static inline bool grid_space_nearest(const grid_space *grid, vec2 pos, foothold *out) {
    *out = (foothold){.pos = pos};
    return grid->open || lattice_nearest(&grid->sites, pos, out);
}

/* A route while it is being planned. */
typedef struct {
    route steps;
    ARRAY(uint8_t) sides; /* for each step, as in corner_graph */
} draft;

static inline bool draft_add(draft *d, vec2 pos, uint8_t sides) {
    return array_push(&d->steps, (route_step){v3_from(pos, 0), CROSS_WALK, NO_LINK}) &&
           array_push(&d->sides, sides);
}

/* Turns the steps from `first` on end for end. */
static inline void draft_reverse(draft *d, uint32_t first) {
    for (uint32_t i = first, j = d->steps.count - 1; i < j; i++, j--) {
        route_step step = d->steps.items[i];
        d->steps.items[i] = d->steps.items[j];
        d->steps.items[j] = step;
        uint8_t sides = d->sides.items[i];
        d->sides.items[i] = d->sides.items[j];
        d->sides.items[j] = sides;
    }
}

bool grid_make_zones(nav_space *space, zone_map *out);
uint32_t grid_zone_at(const nav_space *space, vec3 pos);

nav_search *grid_search_create(const nav_space *space);
void grid_search_destroy(nav_search *search);
void grid_search_begin(nav_search *search, const nav_query *query);
route_progress grid_search_advance(nav_search *search, int *steps, route *out);
void grid_search_tree(const nav_search *search, void (*edge)(void *context, vec3 from, vec3 to),
                      void *context);
