#include "nav/zone_routes.h"

#include "nav/boxes.h"

bool zone_portal_shut(const nav_overlay *overlay, const nav_portal *portal) {
    if (portal->link != NO_LINK)
        return overlay_link_closed(overlay, portal->link);
    vec2 entry = v3_ground(portal->entry), exit = v3_ground(portal->exit);
    overlay_cursor near = overlay_near(overlay, OBSTACLE_BLOCKS, entry, exit, 0);
    for (const nav_obstacle *o; (o = overlay_next(&near));) {
        vec3 size = v3_sub(o->high, o->low);
        bool same_floor = portal->entry.z >= o->low.z - size.z && portal->entry.z <= o->high.z;
        if (same_floor && maxf(size.x, size.y) > portal->width / 2 &&
            box_touched(box_on_ground(o->low, o->high), entry, exit, 0))
            return true;
    }
    return false;
}

/* What is sure to be left from `pos`. */
static float least_left(const zone_routes *r, vec3 pos) {
    return r->aimed ? v3_distance(pos, r->aim) : 0;
}

/* Whether a traveller who came in earlier could have walked to `pos` by now. */
static bool is_outrun(const zone_routes *r, uint32_t zone, vec3 pos, float so_far) {
    if (zone == r->start_zone && v3_distance(r->start, pos) <= so_far)
        return true;
    for (uint32_t i = r->zones.items[zone].portal; i != NO_ID; i = r->portals.items[i].next_in)
        if (r->portals.items[i].distance + v3_distance(r->map->portals.items[i].exit, pos) <= so_far)
            return true;
    return false;
}

/* Offers every portal out of a zone to a traveller at `pos`. */
static void leave_zone(zone_routes *r, uint32_t zone, vec3 pos, uint32_t came_by) {
    const zone_rules *rules = &r->rules;
    float so_far = came_by == NO_ID ? 0 : r->portals.items[came_by].distance;
    if (!zone_routes_reach(r, zone)) {
        r->zones.items[zone] = (zone_visit){NO_ID, r->stamp};
        r->failed |= !array_push(&r->reached, zone);
    } else if (rules->rough || is_outrun(r, zone, pos, so_far)) {
        return;
    }
    if (came_by != NO_ID) {
        r->portals.items[came_by].next_in = r->zones.items[zone].portal;
        r->zones.items[zone].portal = came_by;
    }
    const nav_zone *here = &r->map->zones.items[zone];
    r->offers += here->portal_count;
    for (uint32_t i = here->first_portal; i < here->first_portal + here->portal_count; i++) {
        const nav_portal *portal = &r->map->portals.items[i];
        portal_visit *visit = &r->portals.items[i];
        if (rules->rough && zone_routes_reach(r, portal->to))
            continue;
        float distance = so_far + v3_distance(pos, portal->entry) + portal->toll;
        distance += portal->to == rules->shunned ? rules->shun_cost : 0;
        if (distance > r->range ||
            (visit->stamp == r->stamp && (visit->distance <= distance || visit->settled)) ||
            (zone_routes_reach(r, portal->to) && is_outrun(r, portal->to, portal->exit, distance)) ||
            (rules->overlay && zone_portal_shut(rules->overlay, portal)))
            continue;
        *visit = (portal_visit){distance, came_by, NO_ID, r->stamp, false};
        r->failed |= !heap_push(&r->open, distance + least_left(r, portal->exit), i);
    }
}

static bool can_go_on(const zone_routes *r) {
    return r->open.count && !r->failed && (!r->rules.most_offers || r->offers < r->rules.most_offers);
}

/* Crosses the most promising portal, and gives the zone that it leads to, or NO_ID. */
static uint32_t cross_next(zone_routes *r) {
    uint32_t number = heap_pop(&r->open);
    if (r->portals.items[number].settled)
        return NO_ID;
    r->portals.items[number].settled = true;
    const nav_portal *portal = &r->map->portals.items[number];
    leave_zone(r, portal->to, portal->exit, number);
    return portal->to;
}

/* What has been settled is right for any goal, so only the order of the rest changes. */
static void aim_at(zone_routes *r, vec3 goal) {
    r->aimed = true;
    r->aim = goal;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < r->open.count; i++) {
        uint32_t number = (uint32_t)r->open.items[i];
        const portal_visit *visit = &r->portals.items[number];
        r->open.items[kept] =
            heap_key(visit->distance + v3_distance(r->map->portals.items[number].exit, goal), number);
        kept += !visit->settled;
    }
    r->open.count = kept;
    heap_restore(&r->open);
}

static bool reset(zone_routes *r, const zone_map *map) {
    if (!array_reserve(&r->portals, map->portals.count) || !array_reserve(&r->zones, map->zones.count))
        return false;
    if (++r->stamp == 0) {
        r->portals.count = r->zones.count = 0;
        r->stamp = 1;
    }
    while (r->portals.count < map->portals.count)
        r->portals.items[r->portals.count++].stamp = 0;
    while (r->zones.count < map->zones.count)
        r->zones.items[r->zones.count++].stamp = 0;
    r->map = map;
    r->reached.count = r->open.count = 0;
    return true;
}

bool zone_routes_start(zone_routes *r, const zone_map *map, uint32_t zone, vec3 start,
                       const zone_rules *rules, float range) {
    r->start = start;
    r->start_zone = zone;
    r->rules = rules ? *rules : (zone_rules){NULL, NO_ID};
    r->range = range;
    r->offers = 0;
    r->aimed = false;
    r->failed = !reset(r, map);
    if (!r->failed)
        leave_zone(r, zone, start, NO_ID);
    return !r->failed;
}

bool zone_routes_from(zone_routes *r, const zone_map *map, uint32_t zone, vec3 start, const zone_rules *rules,
                      float range) {
    zone_routes_start(r, map, zone, start, rules, range);
    while (can_go_on(r))
        cross_next(r);
    return !r->failed;
}

static float best_so_far(const zone_routes *r, uint32_t zone, vec3 pos, uint32_t *last) {
    float best = zone == r->start_zone ? v3_distance(r->start, pos) : INFINITY;
    *last = NO_ID;
    for (uint32_t i = zone_routes_reach(r, zone) ? r->zones.items[zone].portal : NO_ID; i != NO_ID;
         i = r->portals.items[i].next_in) {
        float distance = r->portals.items[i].distance + v3_distance(r->map->portals.items[i].exit, pos);
        if (distance < best) {
            best = distance;
            *last = i;
        }
    }
    return best;
}

float zone_routes_distance(zone_routes *r, uint32_t zone, vec3 pos, float most, uint32_t *last) {
    uint32_t unused;
    last = last ? last : &unused;
    float best = best_so_far(r, zone, pos, last);
    most = minf(most, r->range);
    if (r->rules.few_goals && !r->map->has_teleports && can_go_on(r)) {
        if (maxf(v3_distance(r->start, pos), heap_least(&r->open) - least_left(r, pos)) >= minf(best, most))
            return best;
        aim_at(r, pos);
    }
    while (can_go_on(r) && heap_least(&r->open) < minf(best, most))
        if (cross_next(r) == zone)
            best = best_so_far(r, zone, pos, last);
    return best;
}

void zone_routes_free(zone_routes *r) {
    array_free(&r->portals);
    array_free(&r->zones);
    array_free(&r->reached);
    array_free(&r->open);
}
