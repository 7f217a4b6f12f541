/* Where bots have been, and for how long, in cells that exist only once they are stood in. */
#pragma once
#include "base/id_map.h"
#include "base/vec.h"

typedef struct {
    uint32_t key;
    vec3 pos; /* where a bot first stood in it */
    float seconds;
} heat_cell;

/* Zeroed, then given its sizes. */
typedef struct {
    float size, height; /* of a cell */
    ARRAY(heat_cell) cells;
    id_map numbers;
} heat_map;

enum { MOST_HEAT_CELLS = 1 << 20 }; /* further cells are left out */

/* False when memory runs out. */
bool heat_add(heat_map *map, vec3 pos, float seconds);
/* The cell that is this many cells from the one at `pos`, or NULL. */
const heat_cell *heat_at(const heat_map *map, vec3 pos, int across, int along, int up);
void heat_free(heat_map *map);
