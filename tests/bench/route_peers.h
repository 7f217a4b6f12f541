/* The planners that the route benchmark runs beside ours, on grids whose cells are one unit. */
#pragma once
#include "level/level.h"

typedef struct detour_peer detour_peer;
/* NULL if the level cannot be baked. */
detour_peer *detour_peer_create(const level_grid *grid, double *bake_ns);
void detour_peer_destroy(detour_peer *peer);
size_t detour_peer_bytes(const detour_peer *peer);
/* Finds both ends' polygons, the corridor and the straight path. False unless that reaches the goal. */
bool detour_peer_solve(detour_peer *peer, vec3 from, vec3 to);

enum { OMPL_LIMIT_NS = 100000000 };
typedef struct ompl_peer ompl_peer;
/* RRTConnect with a range of 32, samples from free cells and an exact grid ray. Borrows `grid`. */
ompl_peer *ompl_peer_create(const level_grid *grid);
void ompl_peer_destroy(ompl_peer *peer);
/* Clears the last search away and sets the next problem, which is left out of the timing. */
void ompl_peer_pose(ompl_peer *peer, vec3 from, vec3 to);
/* False unless it finds an exact solution within the limit. */
bool ompl_peer_solve(ompl_peer *peer);
