#include "base/spatial.h"

#include <string.h>

bool spatial_build(spatial *index, float cell_size, const vec3 *pos, const uint32_t *rows, uint32_t count) {
    uint32_t shift = 0;
    while (count > 8 && (1u << 2 * shift) < count)
        shift++;
    uint32_t mask = (1u << shift) - 1, cell_count = 1u << 2 * shift;
    index->points.count = 0;
    if (!array_reserve(&index->starts, cell_count + 2) || !array_reserve(&index->cells, count) ||
        !array_reserve(&index->points, count))
        return false;
    index->per_unit = 1 / cell_size;
    index->shift = shift;

    /* A counting sort. Counts sit two places late, so that after the scatter each start is in its own place.
     */
    uint32_t *starts = index->starts.items, *cells = index->cells.items;
    memset(starts, 0, (cell_count + 2) * sizeof *starts);
    for (uint32_t i = 0; i < count; i++) {
        vec3 p = pos[rows ? rows[i] : i];
        cells[i] = ((uint32_t)spatial_cell(index, p.y) & mask) << shift |
                   ((uint32_t)spatial_cell(index, p.x) & mask);
        starts[cells[i] + 2]++;
    }
    for (uint32_t c = 2, total = 0; c < cell_count + 2; c++)
        starts[c] = total += starts[c];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = rows ? rows[i] : i;
        index->points.items[starts[cells[i] + 1]++] = (spatial_point){pos[row].x, pos[row].y, row};
    }
    index->points.count = count;
    return true;
}

void spatial_free(spatial *index) {
    array_free(&index->starts);
    array_free(&index->cells);
    array_free(&index->points);
}
