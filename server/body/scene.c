#include "body/scene.h"

bool scene_obstacle(const scene *s, uint32_t row, nav_obstacle *out) {
    const entity_table *table = &s->entities;
    uint32_t kind = table->kind[row], flags = 0;
    if (kind == KIND_HAZARD)
        flags = OBSTACLE_AVOID;
    else if (kind == KIND_OBSTACLE || (kind == KIND_DOOR && !(entity_stat(table, STAT_OPEN, row) >= 0.5f)))
        flags = OBSTACLE_BLOCKS | (entity_stat(table, STAT_OPAQUE, row) == 0 ? 0 : OBSTACLE_OPAQUE);
    if (!flags || table->holder[row] != NO_ENTITY)
        return false;
    float radius = table->radius[row] > 0 ? table->radius[row] : s->default_extent;
    vec3 size = table->size[row];
    vec3 half = size.x > 0 || size.y > 0 ? v3_scale(size, 0.5f) : v3(radius, radius, radius);
    *out =
        (nav_obstacle){table->id[row], flags, v3_sub(table->pos[row], half), v3_add(table->pos[row], half)};
    return true;
}
