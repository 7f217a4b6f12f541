/* What every kind of space shares to make its zone_map. */
#pragma once
#include "nav/zones.h"

/* A connected patch of floor, such as a mesh polygon or a group of cells. */
typedef struct {
    vec3 low, high;
    float area;
    float thickness; /* the width of the largest square or disc of open floor that covers it */
    bool named;      /* one of the level's own zones: it absorbs only scraps, and is never absorbed */
} zone_piece;

/* Where a body can walk between two pieces. A pair may be listed many times; the lengths add up. */
typedef struct {
    uint32_t a, b;
    float length;
    float thickness; /* of the floor there */
} zone_border;

/* The longest that a derived zone may be, so that corridors and fields come in parts of a useful size. `unit`
 * is the body's diameter, or a grid's cell if that is larger. */
static inline float zone_longest(float thickness, float unit) {
    return maxf(3.2f * thickness, 20 * unit);
}

/* Groups pieces into rooms and corridors, which meet at doorways: borders that are narrow beside the wider of
 * their sides. Returns each piece's zone, numbered in order of first piece, for the caller to free; NULL when
 * memory runs out. Overwrites both arrays. */
uint32_t *zone_merge(zone_piece *pieces, uint32_t piece_count, zone_border *borders, uint32_t border_count,
                     float unit, uint32_t *zone_count);

/* The smallest of the level's own zones that holds `pos`, or NO_ID. A zone with no depth ignores z. */
uint32_t zone_of_level(const level *l, vec3 pos);

/* Adds level.portals[link] as a portal, and its way back, if it joins two zones. `from` and `to` are the
 * zones at its ends; those that the level names win. Both calls are false when memory runs out. */
bool zone_map_add_link(zone_map *map, const level *l, uint32_t link, uint32_t from, vec3 entry, uint32_t to,
                       vec3 exit, float width);
/* Puts the portals in order of `from`, keeping their order otherwise, and tells each zone where its own are.
 */
bool zone_map_finish(zone_map *map);
