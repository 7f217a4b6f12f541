/* Route distances for scoring, from one search over the zones that serves every candidate. The last few
 * searches are kept until their start has moved or the bot's beliefs have changed. */
#include "brain/thought.h"
#include "nav/zone_routes.h"

enum { KEPT_SEARCHES = 2 };
#define MOVED_RADII 3.f
#define BARRED_FACTOR 10.f /* for a place that the zones give no way to; only a real search can be sure */

typedef struct ranging {
    struct {
        zone_routes routes;
        const nav_space *space;
        uint32_t beliefs_version;
    } searches[KEPT_SEARCHES];
} ranging;

float ranging_distance(thought *t, vec3 from, vec3 to) {
    mind *m = t->mind;
    const nav_space *space = t->body->space;
    const zone_map *map = nav_zones(space);
    float straight = v3_distance(from, to);
    if (!map || (!m->ranging && !(m->ranging = calloc(1, sizeof *m->ranging)))) {
        t->events->text.failed = true;
        return straight;
    }
    uint32_t start = nav_zone_at(space, from), end = nav_zone_at(space, to);
    if (start == NO_ID || end == NO_ID || start == end)
        return straight;
    int which = v3_distance(from, t->self.pos) > 0;
    zone_routes *routes = &m->ranging->searches[which].routes;
    if (m->ranging->searches[which].space != space ||
        m->ranging->searches[which].beliefs_version != t->want->beliefs.version ||
        routes->start_zone != start || v3_distance(routes->start, from) > MOVED_RADII * t->radius) {
        bool good =
            zone_routes_start(routes, map, start, from, &(zone_rules){&t->want->beliefs, NO_ID}, INFINITY);
        m->ranging->searches[which].space = good ? space : NULL;
        m->ranging->searches[which].beliefs_version = t->want->beliefs.version;
        t->events->text.failed |= !good;
        if (!good)
            return straight;
    }
    routes->rules.overlay = &t->want->beliefs; /* bots move in memory */
    float distance = zone_routes_distance(routes, end, to, INFINITY, NULL);
    t->events->text.failed |= routes->failed;
    return isinf(distance) ? BARRED_FACTOR * (straight + 100 * t->radius) : maxf(distance, straight);
}

void ranging_destroy(ranging *r) {
    for (int i = 0; r && i < KEPT_SEARCHES; i++)
        zone_routes_free(&r->searches[i].routes);
    free(r);
}
