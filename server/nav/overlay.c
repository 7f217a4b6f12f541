/* Obstacles are kept twice: by id for changes, and by x for rays. Both orders depend only on the contents. */
#include "nav/overlay.h"

#include <string.h>

#include "nav/boxes.h"

static uint32_t place_by_id(const nav_overlay *overlay, uint32_t id) {
    uint32_t low = 0, high = overlay->obstacles.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (overlay->obstacles.items[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const nav_obstacle *overlay_find(const nav_overlay *overlay, uint32_t id) {
    uint32_t at = place_by_id(overlay, id);
    return at < overlay->obstacles.count && overlay->obstacles.items[at].id == id
               ? &overlay->obstacles.items[at]
               : NULL;
}

/* How many entries start at or before `x`. */
static uint32_t entries_up_to(const nav_overlay *overlay, float x) {
    const overlay_entry *entries = overlay->by_x.items;
    uint32_t first = 0, count = overlay->by_x.count;
    if (!count)
        return 0;
    while (count > 1) {
        uint32_t half = count / 2;
        first += entries[first + half].obstacle.low.x <= x ? half : 0;
        count -= half;
    }
    return first + (entries[first].obstacle.low.x <= x);
}

static uint32_t place_by_x(const nav_overlay *overlay, const nav_obstacle *obstacle) {
    uint32_t at = entries_up_to(overlay, obstacle->low.x);
    while (at && overlay->by_x.items[at - 1].obstacle.low.x == obstacle->low.x &&
           overlay->by_x.items[at - 1].obstacle.id >= obstacle->id)
        at--;
    return at;
}

static void update_reach(nav_overlay *overlay, uint32_t from) {
    overlay_entry *entries = overlay->by_x.items;
    for (uint32_t i = from; i < overlay->by_x.count; i++) {
        float reach = maxf(entries[i].obstacle.high.x, i ? entries[i - 1].reach : -INFINITY);
        if (i > from && reach == entries[i].reach)
            return;
        entries[i].reach = reach;
    }
}

static void unlist(nav_overlay *overlay, const nav_obstacle *obstacle) {
    uint32_t at = place_by_x(overlay, obstacle);
    overlay_entry *entry = &overlay->by_x.items[at];
    memmove(entry, entry + 1, (--overlay->by_x.count - at) * sizeof *entry);
    update_reach(overlay, at);
}

bool overlay_set(nav_overlay *overlay, const nav_obstacle *obstacle) {
    nav_obstacle fresh = *obstacle;
    uint32_t at = place_by_id(overlay, fresh.id), count = overlay->obstacles.count;
    if (at < count && overlay->obstacles.items[at].id == fresh.id) {
        const nav_obstacle *old = &overlay->obstacles.items[at];
        if (old->flags == fresh.flags && v3_distance(old->low, fresh.low) == 0 &&
            v3_distance(old->high, fresh.high) == 0)
            return true;
        unlist(overlay, old);
    } else {
        if (!array_reserve(&overlay->obstacles, count + 1) || !array_reserve(&overlay->by_x, count + 1))
            return false;
        nav_obstacle *slot = &overlay->obstacles.items[at];
        memmove(slot + 1, slot, (overlay->obstacles.count++ - at) * sizeof *slot);
    }
    overlay->obstacles.items[at] = fresh;
    at = place_by_x(overlay, &fresh);
    overlay_entry *entry = &overlay->by_x.items[at];
    memmove(entry + 1, entry, (overlay->by_x.count++ - at) * sizeof *entry);
    entry->obstacle = fresh;
    update_reach(overlay, at);
    overlay->version++;
    return true;
}

void overlay_remove(nav_overlay *overlay, uint32_t id) {
    uint32_t at = place_by_id(overlay, id);
    if (at == overlay->obstacles.count || overlay->obstacles.items[at].id != id)
        return;
    nav_obstacle *slot = &overlay->obstacles.items[at];
    unlist(overlay, slot);
    memmove(slot, slot + 1, (--overlay->obstacles.count - at) * sizeof *slot);
    overlay->version++;
}

bool overlay_link_closed(const nav_overlay *overlay, uint32_t link) {
    for (uint32_t i = 0; overlay && i < overlay->closed_links.count; i++)
        if (overlay->closed_links.items[i] == link)
            return true;
    return false;
}

bool overlay_close_link(nav_overlay *overlay, uint32_t link) {
    if (overlay_link_closed(overlay, link))
        return true;
    if (!array_push(&overlay->closed_links, link))
        return false;
    overlay->version++;
    return true;
}

void overlay_free(nav_overlay *overlay) {
    array_free(&overlay->obstacles);
    array_free(&overlay->by_x);
    array_free(&overlay->closed_links);
    overlay->version++;
}

bool overlay_copy(nav_overlay *to, const nav_overlay *from) {
    uint32_t count = from->obstacles.count, links = from->closed_links.count;
    if (!array_reserve(&to->obstacles, count) || !array_reserve(&to->by_x, count) ||
        !array_reserve(&to->closed_links, links))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        to->obstacles.items[i] = from->obstacles.items[i];
        to->by_x.items[i] = from->by_x.items[i];
    }
    for (uint32_t i = 0; i < links; i++)
        to->closed_links.items[i] = from->closed_links.items[i];
    to->obstacles.count = to->by_x.count = count;
    to->closed_links.count = links;
    to->version = from->version;
    return true;
}

overlay_cursor overlay_near(const nav_overlay *overlay, uint32_t flags, vec2 a, vec2 b, float radius) {
    if (!overlay_has_obstacles(overlay))
        return (overlay_cursor){0};
    vec2 low = v2(minf(a.x, b.x) - radius, minf(a.y, b.y) - radius);
    vec2 high = v2(maxf(a.x, b.x) + radius, maxf(a.y, b.y) + radius);
    return (overlay_cursor){overlay->by_x.items, entries_up_to(overlay, high.x), flags, low, high};
}

const nav_obstacle *overlay_next(overlay_cursor *cursor) {
    for (uint32_t i = cursor->left; i-- && cursor->entries[i].reach >= cursor->low.x;) {
        const nav_obstacle *o = &cursor->entries[i].obstacle;
        if ((o->high.x >= cursor->low.x) & (o->low.y <= cursor->high.y) & (o->high.y >= cursor->low.y) &
            ((o->flags & cursor->flags) != 0)) {
            cursor->left = i;
            return o;
        }
    }
    return NULL;
}

bool overlay_clear(const nav_overlay *overlay, uint32_t flags, vec2 a, vec2 b, float radius) {
    overlay_cursor near = overlay_near(overlay, flags, a, b, radius);
    for (const nav_obstacle *o; (o = overlay_next(&near));)
        if (box_touched(box_on_ground(o->low, o->high), a, b, radius))
            return false;
    return true;
}

bool overlay_walkable(const nav_overlay *overlay, vec2 a, vec2 b, float radius) {
    overlay_cursor near = overlay_near(overlay, OBSTACLE_BLOCKS | OBSTACLE_AVOID, a, b, radius);
    for (const nav_obstacle *o; (o = overlay_next(&near));) {
        ground_box box = box_on_ground(o->low, o->high);
        if (box_touched(box, a, b, radius) &&
            (o->flags & OBSTACLE_BLOCKS ||
             !(box_touched(box, a, a, radius) || box_touched(box, b, b, radius))))
            return false;
    }
    return true;
}

bool overlay_sight(const nav_overlay *overlay, vec2 a, vec2 b) {
    overlay_cursor near = overlay_near(overlay, OBSTACLE_OPAQUE, a, b, 0);
    for (const nav_obstacle *o; (o = overlay_next(&near));) {
        ground_box box = box_on_ground(o->low, o->high);
        if (box_touched(box, a, b, 0) && !box_holds(box, a) && !box_holds(box, b))
            return false;
    }
    return true;
}

bool overlay_feel(const nav_overlay *overlay, vec2 pos, vec2 direction, float *length, vec2 *normal) {
    bool hit = false;
    overlay_cursor near = overlay_near(overlay, OBSTACLE_BLOCKS, pos, v2_mad(pos, direction, *length), 0);
    for (const nav_obstacle *o; (o = overlay_next(&near));)
        hit |= box_feel(box_on_ground(o->low, o->high), pos, direction, length, normal);
    return hit;
}
