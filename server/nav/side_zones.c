/* Zones from the side. Each platform is one, or several if it is long, except where the level has its own. A
 * ladder is no zone: it is a portal between the floors that it serves. */
#include "nav/side_space.h"
#include "nav/zone_build.h"

/* In body radii. */
#define LONGEST_ZONE 96.f
#define SAME_PORTAL 8.f

static uint32_t zone_of_place(const side_space *space, side_place place) {
    uint32_t low = space->first_stretch[place.track], high = space->first_stretch[place.track + 1] - 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (space->stretches.items[middle].end < place.feet.x)
            low = middle + 1;
        else
            high = middle;
    }
    return space->stretches.items[low].zone;
}

uint32_t side_zone_at(const nav_space *base, vec3 pos) {
    const side_space *space = (const side_space *)base;
    side_place place;
    uint32_t named = zone_of_level(base->level, pos);
    if (named != NO_ID || !side_locate(space, pos, &place))
        return named;
    if (place.track >= space->terrain.platform_count &&
        !side_nearest_place(&space->terrain, place.feet, false, &place))
        return NO_ID;
    return zone_of_place(space, place);
}

static vec3 centre_at(const side_terrain *t, uint32_t track, float x) {
    return side_centre(t, side_track_place(t, track, x).feet);
}

static nav_zone derived_zone(const side_terrain *t, uint32_t track, side_range x) {
    side_range y = {INFINITY, -INFINITY};
    for (uint32_t i = side_track_ledge(t, track, x.low); i != NO_ID && t->ledges.items[i].x.low <= x.high;
         i = t->ledges.items[i].next)
        y = (side_range){minf(y.low, t->ledges.items[i].y), maxf(y.high, t->ledges.items[i].y)};
    const side_track *platform = &t->tracks.items[track];
    /* The box shows the floor itself, not where the middle of a body can be. */
    float left = x.low > platform->along.low ? 0 : platform->ends[0] == END_OPEN ? 1 : -1;
    float right = x.high < platform->along.high ? 0 : platform->ends[1] == END_OPEN ? -1 : 1;
    x = range_inset(x, left * t->radius, -right * t->radius);
    return (nav_zone){.centre = centre_at(t, track, range_middle(x)),
                      .low = v3(x.low, y.low - t->height, 0),
                      .high = v3(x.high, y.high, 0)};
}

/* Adds a stretch of a platform, and the walk between it and the one before. */
static bool add_stretch(side_space *space, zone_map *map, uint32_t track, side_range x, uint32_t zone) {
    const side_terrain *t = &space->terrain;
    if (zone == NO_ID) {
        zone = map->zones.count;
        if (!array_push(&map->zones, derived_zone(t, track, x)))
            return false;
    }
    if (space->stretches.count > space->first_stretch[track]) {
        uint32_t before = space->stretches.items[space->stretches.count - 1].zone;
        vec3 left = centre_at(t, track, x.low - t->radius / 2),
             right = centre_at(t, track, x.low + t->radius / 2);
        if (!array_push(&map->portals,
                        (nav_portal){before, zone, left, right, t->height, 0, CROSS_WALK, NO_LINK}) ||
            !array_push(&map->portals,
                        (nav_portal){zone, before, right, left, t->height, 0, CROSS_WALK, NO_LINK}))
            return false;
    }
    return array_push(&space->stretches, (side_stretch){x.high, zone});
}

static bool divide_platform(side_space *space, zone_map *map, uint32_t track) {
    const side_terrain *t = &space->terrain;
    const level *l = space->base.level;
    side_range along = t->tracks.items[track].along;
    int samples = l->zones.count ? (int)clampf(range_width(along) / t->radius, 1, 4096) : 1;
    float stride = range_width(along) / (float)samples;
    for (int first = 0, end; first < samples; first = end) {
        uint32_t zone = zone_of_level(l, centre_at(t, track, along.low + (first + 0.5f) * stride));
        for (end = first + 1; end < samples; end++)
            if (zone_of_level(l, centre_at(t, track, along.low + (end + 0.5f) * stride)) != zone)
                break;
        side_range x = {along.low + first * stride, end < samples ? along.low + end * stride : along.high};
        int parts =
            zone == NO_ID ? (int)clampf(ceilf(range_width(x) / (LONGEST_ZONE * t->radius)), 1, 4096) : 1;
        for (int i = 0; i < parts; i++) {
            float high = i + 1 < parts ? lerpf(x.low, x.high, (float)(i + 1) / parts) : x.high;
            if (!add_stretch(space, map, track, (side_range){lerpf(x.low, x.high, (float)i / parts), high},
                             zone))
                return false;
        }
    }
    return true;
}

/* Adds the way that starts with the link `first` and ends with `last`, unless one like it is there already.
 */
static bool add_portal(const side_space *space, zone_map *map, uint32_t first, const side_link *last,
                       crossing how) {
    enum { MOST_COMPARED = 16 };
    const side_terrain *t = &space->terrain;
    const side_link *link = &space->links.items[first];
    nav_portal portal = {zone_of_place(space, link->from),
                         zone_of_place(space, last->to),
                         side_centre(t, link->from.feet),
                         side_centre(t, last->to.feet),
                         2 * t->radius,
                         0,
                         how,
                         side_link_number(space, first)};
    if (link->portal != NO_ID) {
        const level_portal *given = &space->base.level->portals.items[link->portal];
        bool back = v3_distance(portal.entry, given->exit) < v3_distance(portal.entry, given->entry);
        portal.from =
            (back ? given->to : given->from) != NO_ID ? back ? given->to : given->from : portal.from;
        portal.to = (back ? given->from : given->to) != NO_ID ? back ? given->from : given->to : portal.to;
    }
    portal.cost = maxf(link->cost - v2_distance(link->from.feet, link->to.feet), 0);
    for (uint32_t n = 1; link->portal == NO_ID && n <= map->portals.count && n <= MOST_COMPARED; n++) {
        const nav_portal *other = &map->portals.items[map->portals.count - n];
        if (other->from == portal.from && other->to == portal.to &&
            v3_distance(other->entry, portal.entry) < SAME_PORTAL * t->radius)
            return true;
    }
    return portal.from == portal.to || array_push(&map->portals, portal);
}

/* From where a link joins a ladder, the ways off it up to the next floor above and below. */
static bool add_ladder_portals(const side_space *space, zone_map *map, uint32_t number) {
    const side_link *link = &space->links.items[number];
    uint32_t first = space->first_stop[link->to.track], end = space->first_stop[link->to.track + 1];
    for (int way = -1; way <= 1; way += 2) {
        float floor = NAN;
        for (uint32_t i = side_stop_after(space, link->to) - (way < 0); i >= first && i < end;
             i += (uint32_t)way) {
            const side_link *off = &space->links.items[space->stops[i].link];
            if (!isnan(floor) && off->from.feet.y != floor && space->stops[i].exit != NO_ID)
                break;
            if (space->stops[i].exit == NO_ID || off->to.track >= space->terrain.platform_count ||
                off->to.track == link->from.track)
                continue;
            if (!add_portal(space, map, number, off, CROSS_LADDER))
                return false;
            if (off->kind == LINK_RUNG &&
                fabsf(off->to.feet.y - link->from.feet.y) > space->terrain.height / 2)
                floor = off->from.feet.y;
        }
    }
    return true;
}

bool side_make_zones(nav_space *base, zone_map *map) {
    side_space *space = (side_space *)base;
    const side_terrain *t = &space->terrain;
    free(space->first_stretch);
    space->stretches.count = 0;
    space->first_stretch = calloc((size_t)t->platform_count + 1, sizeof *space->first_stretch);
    bool ok = space->first_stretch;
    for (uint32_t i = 0; ok && i < base->level->zones.count; i++) {
        const level_zone *given = &base->level->zones.items[i];
        nav_zone zone = {given->name, given->pos, v3_mad(given->pos, given->size, -0.5f),
                         v3_mad(given->pos, given->size, 0.5f)};
        (void)nav_nearest(base, given->pos, &zone.centre);
        ok = array_push(&map->zones, zone);
    }
    for (uint32_t i = 0; ok && i < t->platform_count; i++) {
        ok = divide_platform(space, map, i);
        space->first_stretch[i + 1] = space->stretches.count;
    }
    for (uint32_t i = 0; ok && i < space->links.count; i++) {
        const side_link *link = &space->links.items[i];
        if (link->from.track < t->platform_count)
            ok = link->to.track < t->platform_count ? add_portal(space, map, i, link, link->how)
                                                    : add_ladder_portals(space, map, i);
    }
    return ok && zone_map_finish(map);
}
