/* Points and segments against axis-aligned boxes on the ground. */
#pragma once
#include "base/vec.h"

typedef struct {
    vec2 low, high;
} ground_box;

static inline ground_box box_on_ground(vec3 low, vec3 high) {
    return (ground_box){v3_ground(low), v3_ground(high)};
}

static inline ground_box box_grown(ground_box box, float by) {
    return (ground_box){v2(box.low.x - by, box.low.y - by), v2(box.high.x + by, box.high.y + by)};
}

static inline vec2 box_clamp(ground_box box, vec2 p) {
    return v2(clampf(p.x, box.low.x, box.high.x), clampf(p.y, box.low.y, box.high.y));
}

static inline bool box_holds(ground_box box, vec2 p) {
    return p.x >= box.low.x && p.x <= box.high.x && p.y >= box.low.y && p.y <= box.high.y;
}

/* The part of a + t * d, for t in [*enter, *leave], that lies in the box. False if there is none. */
static inline bool box_clip(ground_box box, vec2 a, vec2 d, float *enter, float *leave) {
    const float from[2] = {a.x, a.y}, along[2] = {d.x, d.y};
    const float low[2] = {box.low.x, box.low.y}, high[2] = {box.high.x, box.high.y};
    for (int axis = 0; axis < 2; axis++) {
        if (along[axis] == 0) {
            if (from[axis] < low[axis] || from[axis] > high[axis])
                return false;
            continue;
        }
        float t0 = (low[axis] - from[axis]) / along[axis], t1 = (high[axis] - from[axis]) / along[axis];
        *enter = maxf(*enter, minf(t0, t1));
        *leave = minf(*leave, maxf(t0, t1));
    }
    return *enter <= *leave;
}

/* A thin ray from outside the box. On a hit, shortens `*length` to it and sets `*normal`. */
static inline bool box_feel(ground_box box, vec2 pos, vec2 direction, float *length, vec2 *normal) {
    float enter = 0, leave = *length;
    if (!box_clip(box, pos, direction, &enter, &leave) || enter == 0)
        return false;
    float face_x = direction.x > 0 ? box.low.x : box.high.x;
    bool across_x = direction.x != 0 && (face_x - pos.x) / direction.x == enter;
    *normal = across_x ? v2(direction.x > 0 ? -1 : 1, 0) : v2(0, direction.y > 0 ? -1 : 1);
    *length = enter;
    return true;
}

static inline double box_gap_squared(double x, double y, double half_x, double half_y) {
    double gap_x = fabs(x) - half_x, gap_y = fabs(y) - half_y;
    gap_x = gap_x > 0 ? gap_x : 0;
    gap_y = gap_y > 0 ? gap_y : 0;
    return gap_x * gap_x + gap_y * gap_y;
}

/* Whether the segment from (x, y) along (dx, dy) meets, or comes nearer than `radius` to, a box that is
 * centred on zero. Doubles keep long segments exact. */
static inline bool box_swept(double x, double y, double dx, double dy, double half_x, double half_y,
                             double radius) {
    double side = dx * y - dy * x, squared = radius * radius;
    double beyond = fabs(side) - (half_x * fabs(dy) + half_y * fabs(dx));
    if (beyond <= 0) {
        /* The line crosses the box, so the segment does too, or is nearest at an end. */
        double rounding = radius * 1e-6;
        if (fabs(x + dx / 2) <= half_x + fabs(dx) / 2 + rounding &&
            fabs(y + dy / 2) <= half_y + fabs(dy) / 2 + rounding)
            return true;
        return box_gap_squared(x, y, half_x, half_y) < squared ||
               box_gap_squared(x + dx, y + dy, half_x, half_y) < squared;
    }
    double length_squared = dx * dx + dy * dy;
    if (beyond * beyond >= squared * length_squared)
        return false;
    double corner_x = copysign(half_x, -dy * side), corner_y = copysign(half_y, dx * side);
    double t = ((corner_x - x) * dx + (corner_y - y) * dy) / length_squared;
    t = t < 0 ? 0 : t > 1 ? 1 : t;
    return box_gap_squared(x + t * dx, y + t * dy, half_x, half_y) < squared;
}

static inline bool box_touched(ground_box box, vec2 a, vec2 b, float radius) {
    double half_x = ((double)box.high.x - box.low.x) / 2, half_y = ((double)box.high.y - box.low.y) / 2;
    return box_swept(a.x - (box.low.x + half_x), a.y - (box.low.y + half_y), (double)b.x - a.x,
                     (double)b.y - a.y, half_x, half_y, radius);
}
