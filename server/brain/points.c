/* Makes places worth a visit from a level's zones: the middle of each room or junction, the far end of each
 * dead end, and enough more in a large zone that a tour of them all sees all of it. */
#include <string.h>

#include "brain/explore.h"
#include "nav/zones.h"

#define SPACING_RADII 36.f
enum { MOST_ACROSS = 32 };

typedef struct {
    thought *t;
    uint32_t room_kind; /* NO_NAME if the brain has no use for rooms */
    bool make_pois;
    uint32_t count;
} maker;

static bool add_landmark(maker *k, uint32_t kind, uint32_t number, vec3 pos, float coolness) {
    thought *t = k->t;
    thing *it =
        memory_add(&t->mind->memories, nav_level(t->body->space)->objects.count + number, THING_LANDMARK);
    if (!it)
        return false;
    it->kind = (uint16_t)kind;
    it->pos = pos;
    it->time = t->now;
    for (uint32_t slot = 0; slot < t->brain->stats.count; slot++)
        it->stats[slot] = t->brain->stats.items[slot] == STAT_COOLNESS ? coolness : NAN;
    t->mind->landmark_kinds |= brain_kind_bit(t->brain, kind);
    return true;
}

/* A coolness of 0 makes only a room. */
static bool add_point(maker *k, vec3 pos, float coolness) {
    if (k->count == MOST_PLACES || !nav_connected(k->t->body->space, k->t->self.pos, pos))
        return true;
    k->count++;
    return (!k->make_pois || coolness == 0 || add_landmark(k, KIND_POI, k->count, pos, coolness)) &&
           (k->room_kind == NO_NAME || add_landmark(k, k->room_kind, MOST_PLACES + k->count, pos, coolness));
}

static bool place_in_zone(const nav_space *space, uint32_t zone, vec3 near, vec3 *out) {
    return nav_nearest(space, near, out) && nav_zone_at(space, *out) == zone;
}

static vec3 far_end(const nav_space *space, const zone_map *map, uint32_t zone) {
    const nav_zone *z = &map->zones.items[zone];
    vec3 way_in = map->portals.items[z->first_portal].entry, best = z->centre, place;
    for (int corner = 0; corner < 4; corner++) {
        vec3 at = v3(corner & 1 ? z->high.x : z->low.x, corner & 2 ? z->high.y : z->low.y, z->centre.z);
        if (place_in_zone(space, zone, v3_lerp(at, z->centre, 0.15f), &place) &&
            v3_distance(place, way_in) > v3_distance(best, way_in))
            best = place;
    }
    return best;
}

static bool add_main_point(maker *k, const zone_map *map, uint32_t zone) {
    const nav_space *space = k->t->body->space;
    const nav_zone *z = &map->zones.items[zone];
    vec3 size = v3_sub(z->high, z->low);
    bool roomy = minf(size.x, size.y) > 9 * k->t->radius;
    if (z->portal_count != 1)
        return add_point(k, z->centre, roomy ? 2 : z->portal_count > 2 ? 1 : 0);
    vec3 end = far_end(space, map, zone);
    bool long_way = !roomy || !nav_sight(space, NULL, z->centre, end);
    return add_point(k, long_way ? end : z->centre, roomy ? 3 : 1.5f);
}

static bool spread_points(maker *k, const nav_zone *z, uint32_t zone, float spacing) {
    const nav_space *space = k->t->body->space;
    vec3 size = v3_sub(z->high, z->low), place;
    int columns = (int)minf(size.x / spacing + 1, MOST_ACROSS),
        rows = (int)minf(size.y / spacing + 1, MOST_ACROSS);
    for (int i = 0; columns * rows > 1 && i < columns * rows; i++) {
        int column = i % columns, row = i / columns;
        vec3 at = v3(z->low.x + size.x * ((float)column + 0.5f) / (float)columns,
                     z->low.y + size.y * ((float)row + 0.5f) / (float)rows, z->centre.z);
        if (place_in_zone(space, zone, at, &place) && v3_distance(place, at) < spacing / 2 &&
            (v3_distance(place, z->centre) > spacing / 2 || !nav_sight(space, NULL, place, z->centre)) &&
            !add_point(k, place, 1))
            return false;
    }
    return true;
}

bool points_make(thought *t) {
    const zone_map *map = nav_zones(t->body->space);
    const level *l = nav_level(t->body->space);
    maker k = {t, names_find(&t->mind->words->kinds, "room", strlen("room")), t->brain->kind_slot[KIND_POI]};
    k.room_kind = k.room_kind != NO_NAME && t->brain->kind_slot[k.room_kind] ? k.room_kind : NO_NAME;
    for (uint32_t i = 0; i < t->mind->memories.count; i++)
        k.make_pois &= thing_at(&t->mind->memories, i)->kind != KIND_POI;
    if (!map || v3_distance(l->low, l->high) == 0)
        return map;
    /* With more zones than points to spare, take them evenly. */
    uint32_t stride = map->zones.count / MOST_PLACES + 1;
    float spacing =
        maxf(SPACING_RADII * t->radius, sqrtf((l->high.x - l->low.x) * (l->high.y - l->low.y) / MOST_PLACES));
    bool good = true;
    for (uint32_t zone = 0; good && zone < map->zones.count; zone += stride)
        good = add_main_point(&k, map, zone);
    for (uint32_t zone = 0; good && zone < map->zones.count && k.count < MOST_PLACES; zone++)
        good = spread_points(&k, &map->zones.items[zone], zone, spacing);
    return good;
}
