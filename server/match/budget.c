/* The limit on one match's memory. It is reckoned from counts, not measured, so that a replay refuses the
 * same inputs. It is asked before each step that can make a match much larger, so a match may pass it by one
 * step. */
#include "match/seat.h"

/* On the high side of what was measured. */
enum { BOT_BYTES = 4096, ENTITY_BYTES = 256, STAT_BYTES = 8, CELL_BYTES = 32, TRIANGLE_BYTES = 256 };

static bool is_held_by_earlier_seat(const match *m, int before, const nav_space *space) {
    for (int i = 0; i < before; i++)
        for (uint32_t k = 0; m->seats[i] && k < m->seats[i]->spaces.count; k++)
            if (m->seats[i]->spaces.items[k].space == space)
                return true;
    return false;
}

static double space_bytes(const seat *s, const nav_body *shape) {
    const level *l = shared_level_data(s->level);
    double cells = (double)l->grid.width * l->grid.height;
    if (l->shapes.count) { /* drawn on a grid that is finer than the body */
        double fine = 4.0 * (l->high.x - l->low.x) * (l->high.y - l->low.y) / shape->radius / shape->radius;
        cells = fine < LIMIT_LEVEL_CELLS / 4.0 ? cells + fine : cells + LIMIT_LEVEL_CELLS / 4.0;
    }
    return CELL_BYTES * cells +
           TRIANGLE_BYTES * ((double)l->mesh.triangles.count + l->mesh.polygons.count) / 3;
}

bool match_may_grow(const match *m, const char *what, fault *err) {
    double bytes = (double)BOT_BYTES * m->counts.bots;
    for (int i = 0; i < LIMIT_SEATS; i++) {
        const seat *s = m->seats[i];
        if (!s)
            continue;
        bytes +=
            (ENTITY_BYTES + STAT_BYTES * (double)names_count(&m->words.stats)) * s->scene.entities.capacity;
        for (uint32_t k = 0; k < s->spaces.count; k++)
            if (!is_held_by_earlier_seat(m, i, s->spaces.items[k].space))
                bytes += space_bytes(s, &s->spaces.items[k].shape);
    }
    return bytes <= 1048576.0 * LIMIT_MATCH_MEMORY ||
           fail_limit(err, MATCH_MEMORY, "%s would add to a match that already takes about %.0f MB", what,
                      bytes / 1048576);
}
