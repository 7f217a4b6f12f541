/* A level seen from the side: tracks to move along (side_terrain.h), and links from one to another that this
 * body can cross. The ends of the links are the stops of a graph, which routes are planned on. */
#pragma once
#include "nav/side_motion.h"
#include "nav/space.h"
#include "nav/walls.h"

typedef enum {
    LINK_FLIGHT, /* a jump or a drop */
    LINK_RUNG,   /* a step onto or off a ladder */
    LINK_PORTAL, /* made as the level's portal says */
} side_link_kind;

/* How much error a flight forgives. */
typedef enum { RISK_NONE, RISK_SOME, RISK_HIGH, RISK_LIMIT, RISK_IMPOSSIBLE } side_risk;

/* The errors, as in side_flies_in_doubt(), that RISK_NONE and RISK_SOME forgive. */
#define DOUBT_WIDE 0.06f
#define DOUBT_NARROW 0.025f

typedef struct {
    side_link_kind kind;
    crossing how;
    side_risk risk;
    uint32_t portal; /* in level.portals, or NO_ID */
    side_place from, to;
    float cost; /* in units of running, risk included */
    float top;  /* the least y of the feet on the way */
    side_flight flight;
} side_link;

typedef struct {
    side_place place;
    uint32_t link;
    uint32_t exit; /* the stop where that link ends, or NO_ID if this is it */
} side_stop;

typedef struct {
    uint32_t first, last;
} side_groups;

/* The part of a platform that lies in one zone. */
typedef struct {
    float end;
    uint32_t zone;
} side_stretch;

typedef struct {
    nav_space base;
    side_terrain terrain;
    side_physics physics;
    wall_map opaque, harmful;
    ARRAY(side_link) links; /* the portals' come first, in order */
    uint32_t portal_count;
    bool teleports; /* some link costs less than its length */

    side_stop *stops;     /* by track, and then along it */
    uint32_t *first_stop; /* for each track, and one more */

    /* Tracks that can all reach each other are a group. Each group lists the runs of groups that it reaches.
     */
    uint32_t *group_of;
    ARRAY(side_slice) groups;
    ARRAY(side_groups) reached;
    ARRAY(uint32_t) tracks_before; /* each group, and one more */

    ARRAY(side_stretch) stretches; /* made with the zones */
    uint32_t *first_stretch;       /* for each platform, and one more */
} side_space;

/* NULL if the space is of another kind. */
const side_space *side_space_of(const nav_space *space);
/* Where a body with this centre is, or will be once it has fallen. False if the level has no track. */
bool side_locate(const side_space *space, vec3 centre, side_place *out);
/* Where a body in the air will land if it keeps its speed. False if that is nowhere safe. */
bool side_comes_down(const side_space *space, vec3 centre, vec3 vel, side_place *out);
/* The link that a route crosses to reach `step`, from the step before it. NULL for a move along a track. */
const side_link *side_link_of(const side_space *space, const route_step *step);

/* Whether an obstacle is in the way of a body at `along` on a track, or of the nearest one in that range. */
bool side_touches(const side_terrain *t, uint32_t track, side_range along, const nav_obstacle *obstacle);
/* The jump over an obstacle that stands on a platform, toward `direction` (1 or -1). False if there is none.
 */
bool side_hop(const side_space *space, const nav_overlay *overlay, uint32_t track,
              const nav_obstacle *obstacle, float direction, side_link *out);
/* What moving along a track costs: INFINITY if an obstacle that cannot be jumped is in the way. */
float side_track_cost(const side_space *space, const nav_overlay *overlay, side_place from, side_place to);

/* The rest joins the files of the space. Each call that returns bool is false when memory runs out. */

bool side_find_links(side_space *space, const level *l, bool estimated, fault *err);
bool side_build_graph(side_space *space);
bool side_reaches(const side_space *space, uint32_t from_track, uint32_t to_track);
/* How many tracks can be reached from one, itself included. */
uint32_t side_count_reached(const side_space *space, uint32_t track);
/* The first stop on a place's track that is not before it. */
uint32_t side_stop_after(const side_space *space, side_place place);

nav_search *side_search_create(const nav_space *space);
void side_search_destroy(nav_search *search);
void side_search_begin(nav_search *search, const nav_query *query);
route_progress side_search_advance(nav_search *search, int *steps, route *out);

bool side_make_zones(nav_space *base, zone_map *map);
uint32_t side_zone_at(const nav_space *base, vec3 pos);

static inline uint32_t side_link_number(const side_space *space, uint32_t link) {
    uint32_t portal = space->links.items[link].portal;
    return portal != NO_ID ? portal : space->portal_count + link;
}
