/* Bakes a Detour navmesh from a grid level, for the benchmarks that run beside Detour. */
#pragma once
#include <DetourNavMesh.h>

extern "C" {
#include "level/level.h"
}

/* Detour's fast setting: voxels of a third of a cell, eroded by one, watershed regions, no limit on an edge's
 * length and a simplification error of 1.3. Cell (x, y) is at (x, 0, y), one unit wide, and every polygon has
 * flag 1. The mesh is one tile unless the level is too intricate for that. Sets `*bake_ns` (may be null) to
 * the thread's time in the bake that worked. Null on failure; free it with dtFreeNavMesh(). */
dtNavMesh *detour_bake_grid(const level_grid &grid, double *bake_ns);
