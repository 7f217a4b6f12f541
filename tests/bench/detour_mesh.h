/* Recast and Detour on a mesh level, with the voxels of Recast's own demo, as a peer. */
#pragma once
#include "nav/nav.h"

/* A dtNavMesh of the level's triangles, for detour_crowd_on_mesh() or detour_routes_create(). NULL on
 * failure. */
void *detour_bake_mesh(const level *l, const nav_body *body);

typedef struct detour_routes detour_routes;
/* Takes over the mesh. */
detour_routes *detour_routes_create(void *mesh);
void detour_routes_destroy(detour_routes *routes);
/* Finds both ends, the corridor and its straight path. The length seen from above, or -1 without a whole
 * route. */
float detour_routes_plan(detour_routes *routes, vec3 from, vec3 to);
