/* Finds the shortest way over a floor, as a list of waypoints. */
#pragma once
#include "nav/heap.h"
#include "nav/mesh/mesh_space.h"

typedef struct {
    spot from, to;
    const nav_overlay *overlay;
    float noise; /* the dearest ground costs this much more than the cheapest */
    uint64_t seed;
} cone_query;

/* A waypoint, passed on one hand. */
typedef struct {
    float cost;
    uint32_t parent, stamp;
    bool settled;
} cone_visit;

/* What a settled waypoint sees through an edge. */
typedef struct {
    wedge view;
    uint32_t root;  /* a visit; in a free cone, the next free one */
    uint32_t edge;  /* on the near side */
    uint32_t depth; /* how many more polygons it may enter, in a search by relays */
} cone;

typedef struct {
    uint32_t first, stamp;
} extra_list;

/* Starts zeroed, and is reused. */
typedef struct {
    const mesh_space *space;
    cone_query query;
    ARRAY(waypoint)
    extras; /* this search's own, numbered after the space's: the start, the goal, obstacles' corners */
    extra_list *extra_lists; /* for each polygon */
    uint32_t *seen;          /* for each polygon, the stamp of the last search that looked into it */
    extra_list *relays;      /* for each edge */
    ARRAY(cone_visit) visits;
    ARRAY(cone) cones;
    heap open;
    uint32_t stamp, free_cone, obstacles_placed;
    float greed, farthest; /* what the estimate is multiplied by, and the most that it can be */
    float squeeze_cost;
    int64_t patience;
    bool by_relays; /* the way that is found will need pulling tight */
    bool out_of_memory;
} cone_search;

/* False when memory runs out. */
bool cones_begin(cone_search *s, const mesh_space *space, const cone_query *query);
/* As nav_search_advance(). */
route_progress cones_advance(cone_search *s, int *steps, route *out);
void cones_deinit(cone_search *s);
