/* Looks a shortest route up in a floor's atlas. That knows only the fixed level, but obstacles never make a
 * route shorter: one that meets none of them is the answer. */
#pragma once
#include "nav/mesh/mesh_space.h"

/* One of the outlooks that an end's signs have been taken from. */
typedef struct {
    uint32_t lane, first; /* its first among those taken */
} lookup_lead;

typedef struct {
    spot spot;
    const signpost_map *map;
    const uint32_t *first_sign; /* for its polygon's lanes */
    uint32_t lanes;
    /* For each lane: the cost of walking to its waypoint, the least that a route by it can cost, and whether
     * both allow for posts. */
    float *costs, *bounds;
    bool *walked;
    lookup_lead *leads;
    signpost *taken; /* with costs from the spot */
    uint32_t lead_count, taken_count;
    uint32_t chosen; /* among those taken */
    uint32_t chosen_lane;
    signpost_detail detail;
} lookup_end;

/* Starts zeroed, and is reused for one space. */
typedef struct {
    lookup_end ends[2];
    float *hub_costs;      /* from the start, and infinite between uses */
    ARRAY(label_step) way; /* each with the leg that leads to it */
} route_lookup;

/* Starts to fetch what lookup_route() will read. */
void lookup_prefetch(const mesh_space *m, const spot ends[2]);
/* Adds the draped route's points between its ends to `out`. ROUTE_SEARCHING, with nothing added, means that
 * it takes a search. `straight` is the cost of going straight, or infinity. */
route_progress lookup_route(route_lookup *l, const mesh_space *m, const spot ends[2], float straight,
                            const nav_overlay *overlay, int *steps, route *out);
void lookup_deinit(route_lookup *l);
