/* DetourCrowd as a peer, with the settings of Recast's own demo at its lowest quality of avoidance. Agents
 * have radius 0.33, speed 5 and acceleration 20. Places are (x, y) on the ground and z up. */
#pragma once
#include "level/level.h"

typedef struct detour_crowd detour_crowd;

/* NULL on failure. */
detour_crowd *detour_crowd_create(const level_grid *grid, const vec3 *starts, int count);
/* The same on a dtNavMesh, which the crowd takes over. */
detour_crowd *detour_crowd_on_mesh(void *mesh, const vec3 *starts, int count);
void detour_crowd_destroy(detour_crowd *crowd);

/* Plans a route and installs it, because the crowd's own path queue starves at 1,000 agents. */
void detour_crowd_send(detour_crowd *crowd, int agent, vec3 goal);
void detour_crowd_update(detour_crowd *crowd, float dt);
vec3 detour_crowd_position(detour_crowd *crowd, int agent);
/* Whether the agent is within this distance of its route's end. */
bool detour_crowd_is_there(detour_crowd *crowd, int agent, float near);
