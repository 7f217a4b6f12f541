/* What is worked out once for a floor so that a shortest route is looked up, with no search: hub labels
 * between the waypoints, signposts to the hubs from each polygon, and the legs between waypoints ready
 * draped. */
#pragma once
#include "nav/mesh/signposts.h"

typedef struct {
    uint32_t link;                   /* in mesh_space.links, or NO_ID on foot */
    uint32_t from;                   /* the waypoint that the bends start from */
    uint32_t first_bend, bend_count; /* in mesh_atlas.bends */
} atlas_leg;

typedef struct {
    signpost_map maps[2]; /* for LEAVING, and for ARRIVING if links make that differ */
    label_step *steps;    /* the labels'; an `arc` is one of `legs`, or NO_ID for a walk with no bends */
    ARRAY(atlas_leg) legs;
    route bends;
} mesh_atlas;

/* Makes none if that would take more than a fixed amount of work, as on a very large or cluttered floor.
 * False when memory runs out. */
bool atlas_init(mesh_atlas *atlas, const mesh_space *m);
void atlas_deinit(mesh_atlas *atlas);

static inline bool atlas_exists(const mesh_atlas *atlas) {
    return atlas->steps;
}
