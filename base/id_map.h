/* A hash map from ids to small numbers. Zeroed means empty. */
#pragma once
#include "base/array.h"

typedef struct {
    uint32_t id, value;
} id_slot;

typedef struct {
    ARRAY(id_slot) slots;
    uint32_t shift;
} id_map;

/* Empties the map, with room for `count` ids. False when memory runs out, and the map is then unchanged. */
bool id_map_reset(id_map *map, uint32_t count);

/* The slot that holds `id`, or the free one (whose id is UINT32_MAX) where it would go. */
static inline id_slot *id_map_slot(const id_map *map, uint32_t id) {
    uint32_t mixed = id * 0x9e3779b1u;
    uint32_t at = ((mixed ^ mixed >> 15) * 0x85ebca6bu) >> map->shift;
    while (map->slots.items[at].id != id && map->slots.items[at].id != UINT32_MAX)
        at = (at + 1) & (map->slots.count - 1);
    return &map->slots.items[at];
}

/* UINT32_MAX if the id is not there. */
static inline uint32_t id_map_get(const id_map *map, uint32_t id) {
    return map->slots.count ? id_map_slot(map, id)->value : UINT32_MAX;
}

/* False if the id is there already. */
static inline bool id_map_add(id_map *map, uint32_t id, uint32_t value) {
    id_slot *slot = id_map_slot(map, id);
    if (slot->id == id)
        return false;
    *slot = (id_slot){id, value};
    return true;
}
