/* Mesh levels of our own, in metres and the server's axes. */
#pragma once
#include "nav/nav.h"

#define PERSON ((nav_body){.radius = 0.4f, .height = 1.8f, .step = 0.45f, .slope_degrees = 45})
#define STANDING 0.9f /* a person's centre above the ground */
#define UPSTAIRS 3.f

/* Adds a closed box, wound outward. The heights of its top run anticlockwise from the corner at `low`. */
void mesh_add_block(level *l, vec3 low, vec2 high, const float tops[4]);

/* A hall of 24 by 12. Over x from 12 on lies an upper floor, reached by a ramp along y = 0 to 3 that starts
 * at x = 4. On both storeys a wall at x = 18 has a doorway from y = 5 to 7. `marks` (may be NULL) is more of
 * the wire's value, such as "'portals':[...]", with z up. */
level *mesh_two_storeys(const char *marks);

/* A navmesh that runs right up to the walls of a grid, as one polygon for each run of open cells. So corners
 * are repeated and long edges meet short ones, as in an engine's. It is turned about the origin by a unit
 * vector. */
level *mesh_from_grid(const level_grid *grid, vec2 turn, float agent_radius);

/* The same grid as raw triangles: a floor, and a tall box for each wall. */
level *mesh_walls_of_grid(const level_grid *grid);

/* The open polygons of a file in Polyanya's format 3, as a navmesh that needs no margin or as raw triangles.
 */
level *mesh_from_polyanya(const char *path, bool as_navmesh);

/* Aborts on failure. */
nav_space *mesh_space_for(const level *l);
