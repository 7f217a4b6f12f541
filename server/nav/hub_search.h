/* Looks a route up in the hub labels. It knows nothing of overlays. */
#pragma once
#include "nav/grid_space.h"

typedef struct {
    foothold ends[2];
    /* An end is looked up by the corners that it sees if exact, and by its block's anchor if not. Then the
     * route's leg at that end is unproven: a wall may be in the way. */
    bool exact[2];
    float detour; /* the route may pass through a random place that makes it longer by up to this share */
    uint64_t seed;
} hub_query;

/* Starts zeroed, and is reused. */
typedef struct {
    hub_table tables[2];
    corner_links scratch;
    uint32_t moves; /* between the two sites or anchors last looked up */
    float length;   /* about that of the shortest route */
} hub_search;

void hub_search_deinit(hub_search *search);
/* Adds the route to `out`. ROUTE_UNREACHABLE means only that the ends share no hub. */
route_progress hub_search_find(hub_search *search, const hub_labels *labels, const hub_query *query,
                               int *steps, draft *out);
/* Whether `length` is certainly within `stretch` times the shortest eight-way route of the last query. */
bool hub_search_vouches(const hub_search *search, const hub_labels *labels, const hub_query *query,
                        float length, float stretch);
