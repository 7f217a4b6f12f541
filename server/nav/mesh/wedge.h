/* Ranges of directions on the ground, and how they pass through a floor's edges. */
#pragma once
#include "nav/mesh/floor.h"

/* The directions from `right` round to `left`, anticlockwise, which are at most half a turn apart. A zeroed
 * wedge holds every direction. */
typedef struct {
    vec2 right, left;
} wedge;

static inline bool wedge_holds(wedge w, vec2 direction) {
    return minf(v2_cross(w.right, direction), v2_cross(direction, w.left)) >= 0;
}

static inline wedge wedge_opposite(wedge w) {
    return (wedge){v2_scale(w.right, -1), v2_scale(w.left, -1)};
}

/* False if they have nothing in common. */
static inline bool wedge_narrow(wedge *w, wedge limit) {
    wedge both = {wedge_holds(limit, w->right) ? w->right : limit.right,
                  wedge_holds(limit, w->left) ? w->left : limit.left};
    bool meet =
        (wedge_holds(limit, w->right) || wedge_holds(*w, limit.right)) && v2_cross(both.right, both.left) > 0;
    *w = both;
    return meet;
}

/* The part of a view from outside a polygon that leaves it by this edge. False if none does. */
static inline bool wedge_through(wedge view, vec2 eye, const floor_edge *e, wedge *out) {
    vec2 a = v2_sub(e->at, eye), b = v2_sub(e[1].at, eye);
    *out = (wedge){v2_cross(view.right, a) > 0 ? a : view.right, v2_cross(b, view.left) > 0 ? b : view.left};
    return v2_cross(a, b) > 0 && v2_cross(out->right, out->left) > 0;
}

/* The same for an eye inside the polygon, which looks all round if `limit` is NULL. */
static inline bool wedge_out_through(const wedge *limit, vec2 eye, const floor_edge *e, wedge *out) {
    wedge all = {v2_sub(e->at, eye), v2_sub(e[1].at, eye)};
    if (v2_cross(all.right, all.left) <= 0) {
        if (v2_dot(all.right, all.left) >= 0)
            return false;
        all.left = v2_scale(all.right, -1); /* rounding has put the eye on or over the edge */
    }
    *out = all;
    return !limit || wedge_narrow(out, *limit);
}
