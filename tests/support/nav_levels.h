/* Small levels and one-call planning, for the navigation tests and benchmarks. Running out of memory aborts.
 */
#pragma once
#include "nav/nav.h"

/* Rows end with a newline. `#` is solid and `^` a hazard. Cells are one unit. */
level *level_of_rows(const char *rows);
/* Scattered blocks of up to `block` cells a side, covering about `share` of the ground. */
level *level_of_noise(rng *random, int width, int height, int block, float share);
/* Rooms joined by corridors `door` cells wide. Writes each room's centre to `centres`, which has room for
 * `across` * `across`. */
level *level_of_rooms(rng *random, int across, int door, vec3 *centres);
/* Caves grown by a cellular automaton. */
level *level_of_caves(rng *random, int width, int height);
/* Moves and stretches a level that has only a grid. */
void level_place(level *l, vec2 origin, vec2 cell_size);

/* The grid as rows of text, ending with NULL, in one block for the caller to free. */
char **level_as_rows(const level *l);

nav_space *space_for(const level *l, float radius);
/* Runs a whole search, `budget` steps at a time. */
route_progress plan_route(nav_search *search, const nav_query *query, int budget, route *out);
