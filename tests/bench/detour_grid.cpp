#include "tests/bench/detour_grid.h"

#include <DetourCommon.h>
#include <DetourNavMeshBuilder.h>
#include <Recast.h>

#include <algorithm>
#include <memory>

#include "tests/support/timing.h"

namespace {

constexpr int VOXELS = 3; // to a cell
constexpr int TILE_BORDER = 4;
constexpr float VOXEL = 1.f / VOXELS;

template <typename T> std::unique_ptr<T, void (*)(T *)> owned(T *thing, void (*release)(T *)) {
    return {thing, release};
}

bool add_floor(rcContext &context, rcHeightfield &field, const level_grid &grid, int left, int top) {
    for (int y = std::max(top, 0); y < top + field.height; y++)
        for (int x = std::max(left, 0); x < left + field.width; x++)
            if (!grid_tile(&grid, x / VOXELS, y / VOXELS) &&
                !rcAddSpan(&context, field, x - left, y - top, 0, 1, RC_WALKABLE_AREA, 1))
                return false;
    return true;
}

bool add_tile(dtNavMesh &mesh, rcPolyMesh &polygons, int tile_x, int tile_y) {
    std::fill_n(polygons.flags, polygons.npolys, 1);
    dtNavMeshCreateParams params = {};
    params.verts = polygons.verts;
    params.vertCount = polygons.nverts;
    params.polys = polygons.polys;
    params.polyAreas = polygons.areas;
    params.polyFlags = polygons.flags;
    params.polyCount = polygons.npolys;
    params.nvp = polygons.nvp;
    params.walkableHeight = params.walkableClimb = 1;
    params.walkableRadius = params.cs = params.ch = VOXEL;
    params.tileX = tile_x;
    params.tileY = tile_y;
    params.buildBvTree = true;
    rcVcopy(params.bmin, polygons.bmin);
    rcVcopy(params.bmax, polygons.bmax);
    unsigned char *data = nullptr;
    int size = 0;
    return dtCreateNavMeshData(&params, &data, &size) &&
           dtStatusSucceed(mesh.addTile(data, size, DT_TILE_FREE_DATA, 0, nullptr));
}

bool bake_tile(dtNavMesh &mesh, const level_grid &grid, int tile_x, int tile_y, int tile_cells, int border) {
    rcContext context(false);
    int left = tile_x * tile_cells * VOXELS - border, top = tile_y * tile_cells * VOXELS - border;
    int width = (border ? tile_cells : grid.width) * VOXELS + 2 * border;
    int height = (border ? tile_cells : grid.height) * VOXELS + 2 * border;
    const float low[3] = {left * VOXEL, -VOXEL, top * VOXEL};
    const float high[3] = {(left + width) * VOXEL, 4, (top + height) * VOXEL};
    auto field = owned(rcAllocHeightfield(), rcFreeHeightField);
    auto compact = owned(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
    auto contours = owned(rcAllocContourSet(), rcFreeContourSet);
    auto polygons = owned(rcAllocPolyMesh(), rcFreePolyMesh);
    return rcCreateHeightfield(&context, *field, width, height, low, high, VOXEL, VOXEL) &&
           add_floor(context, *field, grid, left, top) &&
           rcBuildCompactHeightfield(&context, 3, 1, *field, *compact) &&
           rcErodeWalkableArea(&context, 1, *compact) && rcBuildDistanceField(&context, *compact) &&
           rcBuildRegions(&context, *compact, border, 0, 400) &&
           rcBuildContours(&context, *compact, 1.3f, 0, *contours) &&
           rcBuildPolyMesh(&context, *contours, DT_VERTS_PER_POLYGON, *polygons) &&
           (!polygons->npolys || add_tile(mesh, *polygons, tile_x, tile_y));
}

dtNavMesh *bake(const level_grid &grid, int tile_cells) {
    int across = (grid.width + tile_cells - 1) / tile_cells,
        down = (grid.height + tile_cells - 1) / tile_cells;
    dtNavMeshParams params = {};
    params.tileWidth = params.tileHeight = static_cast<float>(tile_cells);
    params.maxTiles = static_cast<int>(dtNextPow2(across * down));
    params.maxPolys = std::min(1 << 16, (1 << 22) / params.maxTiles);
    auto mesh = owned(dtAllocNavMesh(), dtFreeNavMesh);
    if (dtStatusFailed(mesh->init(&params)))
        return nullptr;
    for (int i = 0; i < across * down; i++)
        if (!bake_tile(*mesh, grid, i % across, i / across, tile_cells, across * down > 1 ? TILE_BORDER : 0))
            return nullptr;
    return mesh.release();
}

} // namespace

dtNavMesh *detour_bake_grid(const level_grid &grid, double *bake_ns) {
    for (int tile_cells : {std::max(grid.width, grid.height), 64}) {
        double start = thread_ns();
        if (dtNavMesh *mesh = bake(grid, tile_cells)) {
            if (bake_ns)
                *bake_ns = thread_ns() - start;
            return mesh;
        }
    }
    return nullptr;
}
