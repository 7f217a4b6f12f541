/* Judges routes by brute force, sharing no code with the planners. */
#pragma once
#include "nav/overlay.h"
#include "nav/route.h"

/* The least distance, up to `most`, from the walked parts of a route to a wall, a hazard, the outside, or a
 * blocking obstacle of `overlay` (may be NULL). */
double route_clearance(const level_grid *grid, const nav_overlay *overlay, const route *r, double most);
/* The same for one segment. */
double segment_clearance(const level_grid *grid, const nav_overlay *overlay, vec3 from, vec3 to, double most);

/* Whether a disc can get from one place to the other, by flooding points `step` apart from the first. It
 * misses gaps within about a step of the disc's size. */
bool flood_reaches(const level_grid *grid, const nav_overlay *overlay, double radius, double step, vec3 from,
                   vec3 to);
