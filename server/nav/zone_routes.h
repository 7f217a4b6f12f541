/* The long route: least travel from one place to every zone, portal by portal. Inside a zone, travel counts
 * as the straight line. Works on every kind of space. */
#pragma once
#include "nav/heap.h"
#include "nav/zones.h"

typedef struct {
    float distance;    /* to the portal's exit */
    uint32_t previous; /* the portal crossed before it, or NO_ID */
    uint32_t next_in;  /* another that was crossed into the same zone, or NO_ID */
    uint32_t stamp;
    bool settled;
} portal_visit;

typedef struct {
    uint32_t portal; /* one that was crossed into the zone, or NO_ID */
    uint32_t stamp;
} zone_visit;

typedef struct {
    const nav_overlay *overlay; /* its closed links, and obstacles that block a doorway; may be NULL */
    uint32_t shunned;           /* a zone that costs `shun_cost` to enter, or NO_ID */
    float shun_cost;
    uint32_t most_offers; /* the search ends once it has weighed this many portals; 0 for no limit */
    bool few_goals;       /* it heads for each goal that it is asked about (A*), and does not spread evenly */
    bool rough;           /* a zone is entered by its nearest portal alone, so distances may be too long */
} zone_rules;

/* Starts zeroed, and is reused. A search takes time only for the portals that it reaches. */
typedef struct {
    const zone_map *map;
    zone_rules rules;
    vec3 start, aim;
    float range;
    uint32_t start_zone, stamp, offers;
    bool aimed;
    bool failed; /* memory ran out */
    ARRAY(portal_visit) portals;
    ARRAY(zone_visit) zones;
    ARRAY(uint32_t) reached; /* zones; after zone_routes_from(), nearest first */
    heap open;
} zone_routes;

/* Opens a search from `start`, which lies in `zone`, as far as `range`. zone_routes_distance() takes it as
 * far as each answer needs, and reads the overlay meanwhile. `rules` may be NULL. False when memory runs out.
 */
bool zone_routes_start(zone_routes *routes, const zone_map *map, uint32_t zone, vec3 start,
                       const zone_rules *rules, float range);
/* The same, run to its end. */
bool zone_routes_from(zone_routes *routes, const zone_map *map, uint32_t zone, vec3 start,
                      const zone_rules *rules, float range);
void zone_routes_free(zone_routes *routes);

/* Whether the overlay (may be NULL) closes the portal's link, or has an obstacle across most of its doorway.
 */
bool zone_portal_shut(const nav_overlay *overlay, const nav_portal *portal);

static inline bool zone_routes_reach(const zone_routes *routes, uint32_t zone) {
    return routes->zones.items[zone].stamp == routes->stamp;
}

/* The travel to `pos`, which lies in `zone`, or infinity. Above `most` it may be overstated. `*last` (may be
 * NULL) gets the last portal on the way or NO_ID; `previous` leads back from there. */
float zone_routes_distance(zone_routes *routes, uint32_t zone, vec3 pos, float most, uint32_t *last);
