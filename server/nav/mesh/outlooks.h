/* For each polygon, the waypoints that see into it in a direction that a shortest route could take. So the
 * waypoints that a route may first turn at are found with no search. */
#pragma once
#include "nav/mesh/wedge.h"

typedef struct mesh_space mesh_space;

typedef struct {
    vec2 eye;
    wedge view;
    uint32_t waypoint : 30;
    uint32_t side : 1;     /* of a corner: 0 in its `going` wedge, and 1 opposite its `coming` */
    uint32_t is_level : 1; /* the ground on the way needs no draping */
} outlook;

typedef struct {
    uint32_t *first; /* for each polygon, and one more */
    outlook *items;
    uint32_t longest; /* of one polygon's lists */
} outlook_map;

/* How much of a budget may be gone after some of a job's parts. A job that falls far behind stops early. */
static inline int64_t work_allowed(int64_t budget, uint32_t done, uint32_t parts) {
    int64_t allowed = budget / 8 + budget * done / parts;
    return allowed < budget ? allowed : budget;
}

/* Leaves `first` NULL if there would be more than `most`. False when memory runs out. */
bool outlooks_init(outlook_map *map, const mesh_space *m, uint32_t most);
void outlooks_deinit(outlook_map *map);

/* Lists those that see a spot, and returns their number. `out` has room for `longest` and one more. */
static inline uint32_t outlooks_at(const outlook_map *map, spot s, const outlook **out) {
    uint32_t count = 0;
    const outlook *end = map->items + map->first[s.polygon + 1];
    for (const outlook *o = map->items + map->first[s.polygon]; o < end; o++) {
        out[count] = o;
        count += wedge_holds(o->view, v2_sub(s.at, o->eye));
    }
    return count;
}
