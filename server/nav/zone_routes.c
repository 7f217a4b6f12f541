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

/* Offers every portal out of a zone to a traveller at `pos`. */
static bool leave_zone(zone_routes *r, uint32_t zone, vec3 pos, uint32_t came_by, const zone_rules *rules,
                       float range) {
    if (!zone_routes_reach(r, zone)) {
        r->zones.items[zone] = (zone_visit){NO_ID, r->stamp};
        if (!array_push(&r->reached, zone))
            return false;
    }
    if (came_by != NO_ID) {
        r->portals.items[came_by].next_in = r->zones.items[zone].portal;
        r->zones.items[zone].portal = came_by;
    }
    float so_far = came_by == NO_ID ? 0 : r->portals.items[came_by].distance;
    const nav_zone *here = &r->map->zones.items[zone];
    for (uint32_t i = here->first_portal; i < here->first_portal + here->portal_count; i++) {
        const nav_portal *portal = &r->map->portals.items[i];
        portal_visit *visit = &r->portals.items[i];
        float span = portal->how == CROSS_TELEPORT ? 0 : v3_distance(portal->entry, portal->exit);
        float distance = so_far + v3_distance(pos, portal->entry) + maxf(span + portal->cost, 0);
        distance += rules && portal->to == rules->shunned ? rules->shun_cost : 0;
        if (distance > range || (visit->stamp == r->stamp && visit->distance <= distance) ||
            (rules && rules->overlay && zone_portal_shut(rules->overlay, portal)))
            continue;
        *visit = (portal_visit){distance, came_by, NO_ID, r->stamp, false};
        if (!heap_push(&r->open, distance, i))
            return false;
    }
    return true;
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

bool zone_routes_from(zone_routes *r, const zone_map *map, uint32_t zone, vec3 start, const zone_rules *rules,
                      float range) {
    r->start = start;
    r->start_zone = zone;
    if (!reset(r, map) || !leave_zone(r, zone, start, NO_ID, rules, range))
        return false;
    for (uint32_t left = rules && rules->most_portals ? rules->most_portals : UINT32_MAX;
         left && r->open.count;) {
        uint32_t number = heap_pop(&r->open);
        if (r->portals.items[number].settled)
            continue;
        r->portals.items[number].settled = true;
        left--;
        const nav_portal *portal = &map->portals.items[number];
        if (!leave_zone(r, portal->to, portal->exit, number, rules, range))
            return false;
    }
    return true;
}

float zone_routes_distance(const zone_routes *r, uint32_t zone, vec3 pos, uint32_t *last) {
    float best = zone == r->start_zone ? v3_distance(r->start, pos) : INFINITY;
    uint32_t best_portal = NO_ID;
    for (uint32_t i = zone_routes_reach(r, zone) ? r->zones.items[zone].portal : NO_ID; i != NO_ID;
         i = r->portals.items[i].next_in) {
        float distance = r->portals.items[i].distance + v3_distance(r->map->portals.items[i].exit, pos);
        if (distance < best) {
            best = distance;
            best_portal = i;
        }
    }
    if (last)
        *last = best_portal;
    return best;
}

void zone_routes_free(zone_routes *r) {
    array_free(&r->portals);
    array_free(&r->zones);
    array_free(&r->reached);
    array_free(&r->open);
}
