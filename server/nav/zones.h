/* A space divided into zones (rooms, platforms) that portals join. They come from the level if it has any,
 * and are derived from its shape otherwise. */
#pragma once
#include "nav/nav.h"

typedef struct {
    const char *name; /* NULL for a derived zone */
    vec3 centre;      /* a place in the zone where the body fits */
    vec3 low, high;
    uint32_t first_portal, portal_count; /* the portals that lead out of it */
} nav_zone;

/* One direction of a way between two zones. */
typedef struct {
    uint32_t from, to;
    vec3 entry, exit; /* where the body fits, in `from` and in `to` */
    float width, cost;
    crossing how;
    uint32_t link; /* as in route_step */
    float toll;    /* the travel from entry to exit, with the cost; zone_map_finish() sets it */
} nav_portal;

typedef struct {
    ARRAY(nav_zone) zones;
    ARRAY(nav_portal) portals; /* in order of `from` */
    bool has_teleports;
} zone_map;

/* Made on the first call, under a lock: make that call off the tick. NULL when memory runs out. */
const zone_map *nav_zones(const nav_space *space);
/* The zone at, or nearest to, a place; NO_ID if there is none. It makes the zones, if need be. */
uint32_t nav_zone_at(const nav_space *space, vec3 pos);
