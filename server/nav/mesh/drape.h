/* A leg is straight from above, but may go up a ramp and along a bridge. Draping finds the points between its
 * ends that keep it near the ground. */
#pragma once
#include "nav/mesh/floor.h"

#define SAG_HEIGHTS 0.12f /* how far a leg may run above or below a standing body's centre */

/* The heights of some polygons' ground. */
typedef struct {
    float low, high;
} height_band;

#define EMPTY_BAND ((height_band){INFINITY, -INFINITY})

static inline height_band band_with(height_band band, const mesh_floor *f, uint32_t polygon) {
    const floor_polygon *p = &f->polygons.items[polygon];
    return (height_band){minf(band.low, p->low), maxf(band.high, p->high)};
}

/* Whether a leg over that ground needs no draping. */
static inline bool band_is_level(height_band band, const mesh_floor *f) {
    return band.high - band.low < SAG_HEIGHTS * f->height;
}

/* Adds the points, but neither end, to `out`. False when memory runs out. */
bool drape_leg(const mesh_floor *f, spot from, vec3 to, int *steps, route *out);
