/* What lies on top of the fixed level: closed doors, crates, hazards, places to keep out of. A match has one
 * overlay for the truth, and each bot one for its beliefs. Zeroed means empty. */
#pragma once
#include "base/array.h"
#include "base/vec.h"

enum {
    OBSTACLE_BLOCKS = 1, /* no route goes through */
    OBSTACLE_OPAQUE = 2, /* nothing is seen through */
    OBSTACLE_AVOID = 4,  /* a route goes through only if there is no reasonable way round */
};

typedef struct {
    uint32_t id; /* usually the entity's */
    uint32_t flags;
    vec3 low, high; /* a box; z is ignored in 2D */
} nav_obstacle;

typedef struct {
    nav_obstacle obstacle;
    float reach; /* the greatest high.x of this entry and those before it */
} overlay_entry;

/* Change it only through the calls below. */
typedef struct {
    ARRAY(nav_obstacle) obstacles; /* in id order */
    ARRAY(overlay_entry) by_x;     /* the same, in order of low.x, so that a ray looks at few of them */
    ARRAY(uint32_t) closed_links;  /* route_step.link values that no route may use */
    uint32_t version;              /* goes up with every change */
} nav_overlay;

/* Adds the obstacle or replaces the one with its id. An unchanged one leaves `version` alone. False when
 * memory runs out. */
bool overlay_set(nav_overlay *overlay, const nav_obstacle *obstacle);
void overlay_remove(nav_overlay *overlay, uint32_t id);
/* NULL if there is no obstacle with that id. */
const nav_obstacle *overlay_find(const nav_overlay *overlay, uint32_t id);
bool overlay_close_link(nav_overlay *overlay, uint32_t link);
/* Opens the closed links whose numbers are `first` or above. */
static inline void overlay_open_links(nav_overlay *overlay, uint32_t first) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < overlay->closed_links.count; i++)
        if (overlay->closed_links.items[i] < first)
            overlay->closed_links.items[kept++] = overlay->closed_links.items[i];
    overlay->version += kept != overlay->closed_links.count;
    overlay->closed_links.count = kept;
}
void overlay_free(nav_overlay *overlay);
/* Makes `to` equal to `from`, reusing its memory. False when memory runs out. */
bool overlay_copy(nav_overlay *to, const nav_overlay *from);

/* The rest is for the kinds of space. `overlay` may be NULL. */

static inline bool overlay_has_obstacles(const nav_overlay *overlay) {
    return overlay && overlay->obstacles.count;
}
bool overlay_link_closed(const nav_overlay *overlay, uint32_t link);

/* Visits the obstacles that have one of `flags` and come within `radius` of the box around a segment. */
typedef struct {
    const overlay_entry *entries;
    uint32_t left, flags;
    vec2 low, high;
} overlay_cursor;
overlay_cursor overlay_near(const nav_overlay *overlay, uint32_t flags, vec2 a, vec2 b, float radius);
/* NULL after the last. The obstacle is entries[left]. */
const nav_obstacle *overlay_next(overlay_cursor *cursor);

/* Whether a disc can sweep from `a` to `b` without touching an obstacle that has one of `flags`. */
bool overlay_clear(const nav_overlay *overlay, uint32_t flags, vec2 a, vec2 b, float radius);
/* The same for obstacles that block, and for those to avoid unless the line starts or ends in them. */
bool overlay_walkable(const nav_overlay *overlay, vec2 a, vec2 b, float radius);
/* Whether no opaque obstacle lies between two points. One that holds either point hides nothing, so a door
 * is seen at its own centre. */
bool overlay_sight(const nav_overlay *overlay, vec2 a, vec2 b);
/* A thin ray against the obstacles that block. On a hit, shortens `*length` to it and sets `*normal`. */
bool overlay_feel(const nav_overlay *overlay, vec2 pos, vec2 direction, float *length, vec2 *normal);
