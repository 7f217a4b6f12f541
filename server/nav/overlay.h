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
    ARRAY(nav_obstacle) obstacles; /* in id order */
    ARRAY(uint32_t) closed_links;  /* route_step.link values that no route may use */
    uint32_t version;              /* goes up with every change */
} nav_overlay;

/* Adds the obstacle or replaces the one with its id. An unchanged one leaves `version` alone. False when
 * memory runs out. */
bool overlay_set(nav_overlay *overlay, const nav_obstacle *obstacle);
void overlay_remove(nav_overlay *overlay, uint32_t id);
bool overlay_close_link(nav_overlay *overlay, uint32_t link);
void overlay_free(nav_overlay *overlay);
