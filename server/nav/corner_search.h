/* A* over the corner graph, round the obstacles of an overlay. */
#pragma once
#include "nav/boxes.h"
#include "nav/grid_space.h"
#include "nav/heap.h"

typedef struct {
    foothold from, to;
    const nav_overlay *overlay;
    float greed; /* the heuristic's weight, which also bounds the route's excess over the best */
    float noise; /* how much dearer than others some patches of ground are made, to vary the route */
    uint64_t seed;

} corner_query;

typedef struct {
    float cost;
    uint32_t parent;    /* a node, or HOP and the hop that led here */
    uint32_t first_tie; /* or NO_ID */
    uint32_t stamp;     /* the search that wrote this, plus one once the node is closed */
} search_node;

/* A link made for one search. */
typedef struct {
    uint32_t to, next;
    bool unproven; /* a wall may be in the way */
} search_tie;

typedef struct {
    uint32_t first_spot, spot_count; /* its corners, or NO_ID before any link has run into it */
    uint32_t last_node;              /* the last that was tied to them */
} search_obstacle;

typedef struct {
    const grid_space *grid;
    corner_query query;
    /* The graph's corners, then this search's own spots: the ends, and the corners of obstacles. */
    ARRAY(search_node) nodes;
    ARRAY(vec2) spots;
    ARRAY(search_tie) ties;
    ARRAY(search_obstacle) obstacles; /* as in overlay->by_x */
    corner_links scanned;
    heap open;
    uint32_t stamp, current;
    landmark_distances goal_least, goal_most;
    ground_box goal_box; /* the obstacle that the goal lies deepest in, if `goal_depth` is not 0 */
    float goal_depth;
    ground_box obstacle_bounds;
    float patches_per_unit;
    int work;
    bool failed;
} corner_search;

void corner_search_deinit(corner_search *search);
/* The struct starts zeroed, and is reused. */
void corner_search_begin(corner_search *search, const grid_space *grid, const corner_query *query);
/* Adds the route to `out` on ROUTE_FOUND. It may end inside an obstacle that holds the goal. */
route_progress corner_search_advance(corner_search *search, int *steps, draft *out);
