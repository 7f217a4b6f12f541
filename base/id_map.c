#include "base/id_map.h"

#include <string.h>

bool id_map_reset(id_map *map, uint32_t count) {
    uint32_t bits = 3;
    while ((1u << bits) < 2 * count)
        bits++;
    if (!array_reserve(&map->slots, 1u << bits))
        return false;
    map->slots.count = 1u << bits;
    map->shift = 32 - bits;
    memset(map->slots.items, 0xff, map->slots.count * sizeof(id_slot));
    return true;
}
