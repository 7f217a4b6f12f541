/* A mesh level prepared for one body, and what the parts of its navigation share. */
#pragma once
#include <string.h>

#include "nav/mesh/atlas.h"
#include "nav/space.h"

#define SQUEEZE_RADII 4 /* what it costs to pass inside a post */

typedef enum { WAYPOINT_CORNER, WAYPOINT_ENTRY, WAYPOINT_EXIT, WAYPOINT_END, WAYPOINT_RELAY } waypoint_kind;

/* A place where a route may bend: just off a corner, or at the end of a link or of the route. */
typedef struct {
    spot spot;
    waypoint_kind kind;
    /* For a corner that is passed on the right hand: the headings with which it is worth coming and going. */
    wedge coming, going;
    bool squeezed; /* inside a post */
    uint32_t link; /* in mesh_space.links */
    uint32_t next; /* in the same polygon */
} waypoint;

/* One direction of a level's portal. */
typedef struct {
    spot entry, exit;
    uint32_t portal;
    uint32_t landing; /* the waypoint at its exit */
    float cost;
} mesh_link;

/* A corner of a floor that may touch the walls, and how far a body stays from it. */
typedef struct {
    vec2 at;
    float clearance;
    uint32_t next; /* near the same polygon */
} post;

typedef struct {
    bvh tree;
    face *faces; /* in the tree's order */
} mesh_blockers;

struct mesh_space {
    nav_space base;
    soup soup;
    mesh_floor floor;
    float inset;  /* how far the floor's edge is known to be from the walls */
    float margin; /* how much further from it the body would like to stay */
    mesh_blockers blockers;

    ARRAY(waypoint) waypoints;
    uint32_t *first_waypoint; /* for each polygon */
    ARRAY(post) posts;
    uint32_t *first_post; /* for each polygon; NULL if there is no margin */

    ARRAY(mesh_link) links;
    bool teleports;
    uint32_t *groups; /* for each polygon: those with one number reach each other */
    uint32_t group_count;
    uint32_t *reach_rows, reach_words; /* for each group with one-way links, its row in `reach`; or NO_ID */
    uint64_t *reach;                   /* a bit for each row that a row leads to */
    uint32_t *by_group, *group_starts; /* the polygons in order of group */
    double *area_before;               /* each of those, and after the last */

    mesh_atlas atlas;
    uint32_t *zone_of_polygon;
};

/* An array in which every item is NO_ID; or NULL. */
static inline uint32_t *no_ids(uint32_t count) {
    uint32_t *ids = malloc(count * sizeof *ids);
    return ids ? memset(ids, 0xff, count * sizeof *ids) : NULL;
}

/* What each of the two legs at a waypoint costs on top of its length. */
static inline float waypoint_toll(const mesh_space *m, const waypoint *w) {
    return w->squeezed ? SQUEEZE_RADII * m->floor.radius / 2 : 0;
}

/* Steps of preparing, each false when memory runs out. */
bool mesh_find_cuts(const mesh_space *m, const level *l, soup_cuts *cuts);
bool mesh_place_corners(mesh_space *m);
bool mesh_place_links(mesh_space *m, const level *l, fault *err);
bool mesh_blockers_init(mesh_blockers *b, const level *l, const mesh_floor *f);
void mesh_blockers_deinit(mesh_blockers *b);

/* A waypoint at a corner of an outline that runs along `in`, turns right, and goes on along `out`. */
waypoint waypoint_at_corner(spot at, vec2 in, vec2 out);
/* Adds a waypoint to those that searches find in its polygon. */
bool mesh_add_waypoint(mesh_space *m, waypoint added);
bool mesh_connects(const mesh_space *m, uint32_t from_polygon, uint32_t to_polygon);
/* For a body that has landed on something small, such as a crate: ground just beside and below that, which
 * leads to the goal's polygon. */
bool mesh_find_way_down(const mesh_space *m, spot from, uint32_t goal, spot *out);
/* Whether the press of a link's portal opens this obstacle. */
bool mesh_link_opens(const mesh_space *m, uint32_t link, const nav_obstacle *o);
bool mesh_link_barred(const mesh_space *m, const nav_overlay *overlay, uint32_t link);
/* The step of a route that crosses the link. */
route_step mesh_link_step(const mesh_space *m, uint32_t link);
bool mesh_blocked(const mesh_blockers *b, vec3 from, vec3 to);

static inline bool obstacle_on_storey(const mesh_floor *f, const nav_obstacle *obstacle, float ground) {
    /* A flat one may lie under a navmesh that floats; a tall one that ends just below is on the storey below.
     */
    float top = obstacle->high.z - ground, bottom = obstacle->low.z - ground;
    return bottom < 0.8f * f->height && top > (bottom > -0.5f * f->height ? -0.3f : 0.05f) * f->height;
}
/* Walks straight from a spot. True if it gets to `to`, on the storey of the body's centre `to.z`, and keeps
 * clear of the posts. */
bool mesh_walk(const mesh_space *m, spot from, vec3 to, int *steps);
/* Whether a body that walks straight from `from` to `to` comes within `radius` of the obstacle on its own
 * storey. `*length` (may be NULL) gets how far it goes near it. */
bool mesh_touches(const mesh_space *m, const nav_obstacle *obstacle, spot from, vec2 to, float radius,
                  float *length);
/* Whether that walk touches any obstacle that blocks or is to be avoided. */
bool mesh_meets_obstacle(const mesh_space *m, const nav_overlay *overlay, spot from, vec2 to);

nav_search *mesh_search_create(const nav_space *space);
void mesh_search_destroy(nav_search *search);
void mesh_search_begin(nav_search *search, const nav_query *query);
route_progress mesh_search_advance(nav_search *search, int *steps, route *out);
void mesh_search_tree(const nav_search *search, void (*edge)(void *context, vec3 from, vec3 to),
                      void *context);

bool mesh_make_zones(nav_space *space, zone_map *out);
uint32_t mesh_zone_at(const nav_space *space, vec3 pos);

/* Calls `polygon` for each piece of the floor with its corners on the ground, for drawing. `walls` says which
 * of the edges that start at them are the floor's own. The zone is NO_ID until nav_zones() has been called.
 */
typedef void mesh_visitor(void *context, const vec3 *corners, const bool *walls, uint32_t count,
                          uint32_t zone);
void mesh_visit_floor(const nav_space *space, mesh_visitor *polygon, void *context);
