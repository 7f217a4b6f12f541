#include "report/heat.h"

static uint32_t coordinate(float value, float size, int offset, int bits) {
    return (uint32_t)((int32_t)floorf(clampf(value / size, -1e9f, 1e9f)) + offset) & ((1u << bits) - 1);
}

/* Keys wrap round every 4096 cells, and every 128 in height. */
static uint32_t key_at(const heat_map *map, vec3 pos, int across, int along, int up) {
    return coordinate(pos.x, map->size, across, 12) | coordinate(pos.y, map->size, along, 12) << 12 |
           coordinate(pos.z, map->height, up, 7) << 24;
}

static bool make_room(heat_map *map) {
    uint32_t count = map->cells.count + 1;
    if (2 * count <= map->numbers.slots.count)
        return true;
    if (!id_map_reset(&map->numbers, 2 * count))
        return false;
    for (uint32_t i = 0; i < map->cells.count; i++)
        id_map_add(&map->numbers, map->cells.items[i].key, i);
    return true;
}

bool heat_add(heat_map *map, vec3 pos, float seconds) {
    uint32_t key = key_at(map, pos, 0, 0, 0), number = id_map_get(&map->numbers, key);
    if (number != UINT32_MAX) {
        map->cells.items[number].seconds += seconds;
        return true;
    }
    if (map->cells.count == MOST_HEAT_CELLS)
        return true;
    if (!make_room(map) || !array_push(&map->cells, (heat_cell){key, pos, seconds}))
        return false;
    id_map_add(&map->numbers, key, map->cells.count - 1);
    return true;
}

const heat_cell *heat_at(const heat_map *map, vec3 pos, int across, int along, int up) {
    uint32_t number = id_map_get(&map->numbers, key_at(map, pos, across, along, up));
    return number == UINT32_MAX ? NULL : &map->cells.items[number];
}

void heat_free(heat_map *map) {
    array_free(&map->cells);
    array_free(&map->numbers.slots);
}
