/* Recast's usual pipeline for one tile. Recast has y up, so y and z change places on the way in and out. */
#include "nav/mesh/recast.h"

#include <Recast.h>
#include <RecastAlloc.h>

#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace {

constexpr int MOST_CORNERS = 6;
constexpr int MOST_FACES = 255;     // Recast's own limit for one polygon
constexpr float WALL_ERROR = 1.05f; // in voxels; just over 1 turns a staircase of voxels into a straight wall
constexpr float CRACK_SHARE = 0.7f; // of the radius
constexpr int LONGEST_WALL_RADII = 24;
constexpr float SAMPLE_RADII = 3; // how closely the ground under a polygon is measured

// Recast crashes on a null allocation in many places, so ours throws instead, and lists the blocks. A bake
// frees them all at its end, since Recast's own functions cannot free what is half built.
struct alignas(std::max_align_t) block {
    block *next, **link;
};
thread_local block *blocks;

void *allocate(size_t size, rcAllocHint) {
    auto *b = static_cast<block *>(malloc(sizeof(block) + size));
    if (!b)
        throw std::bad_alloc();
    *b = {blocks, &blocks};
    if (blocks)
        blocks->link = &b->next;
    blocks = b;
    return b + 1;
}

void release_block(void *memory) {
    block *b = static_cast<block *>(memory) - 1;
    *b->link = b->next;
    if (b->next)
        b->next->link = b->link;
    free(b);
}

[[maybe_unused]] const bool allocator_is_set = (rcAllocSetCustom(allocate, release_block), true);

// The top of a span of this column that is within a step of `top`, or that stands in the way there; or null.
const rcSpan *span_near(const rcHeightfield &field, const recast_tile &tile, int x, int y, int top) {
    for (const rcSpan *span = field.spans[x + y * field.width]; span; span = span->next)
        if (span->smax >= top - tile.step && span->smin < top + tile.height)
            return span;
    return nullptr;
}

// Fine voxels show every gap between planks or floor tiles. A body walks over one narrower than its radius.
bool fill_crack(rcContext &context, rcHeightfield &field, const recast_tile &tile, int x, int y, int way,
                int top) {
    int widest = CRACK_SHARE * tile.radius, along_x = 1 - way, along_y = way;
    for (int gap = 1;
         gap <= widest && x + along_x * (gap + 1) < field.width && y + along_y * (gap + 1) < field.height;
         gap++) {
        const rcSpan *other = span_near(field, tile, x + along_x * (gap + 1), y + along_y * (gap + 1), top);
        if (!other)
            continue;
        bool added = true, level = other->area != RC_NULL_AREA && other->smax <= top + tile.step;
        for (int i = 1; level && i <= gap; i++)
            added &= rcAddSpan(&context, field, x + along_x * i, y + along_y * i, top - 1, top,
                               RC_WALKABLE_AREA, tile.step);
        return added;
    }
    return true;
}

bool fill_cracks(rcContext &context, rcHeightfield &field, const recast_tile &tile) {
    for (int y = 0; y + 1 < field.height; y++)
        for (int x = 0; x + 1 < field.width; x++)
            for (const rcSpan *span = field.spans[x + y * field.width]; span; span = span->next)
                for (int way = 0; way < 2 && span->area != RC_NULL_AREA; way++)
                    if (!span_near(field, tile, x + 1 - way, y + way, span->smax) &&
                        !fill_crack(context, field, tile, x, y, way, span->smax))
                        return false;
    return true;
}

bool voxelise(rcContext &context, const recast_tile &tile, const recast_triangles &triangles,
              rcCompactHeightfield &compact) {
    int width = tile.side + 2 * tile.border;
    const float low[3] = {(tile.column - tile.border) * tile.cell, 0, (tile.row - tile.border) * tile.cell};
    const float high[3] = {low[0] + width * tile.cell, tile.top - tile.origin[2], low[2] + width * tile.cell};
    auto *field = rcAllocHeightfield();
    if (!rcCreateHeightfield(&context, *field, width, width, low, high, tile.cell, tile.layer))
        return false;
    const float *point = triangles.points;
    for (int i = 0; i < triangles.count; i++) {
        float corners[3][3];
        for (float *corner : corners) {
            corner[0] = point[0] - tile.origin[0];
            corner[1] = point[2] - tile.origin[2];
            corner[2] = point[1] - tile.origin[1];
            point += 3;
        }
        if (!rcRasterizeTriangle(&context, corners[0], corners[1], corners[2],
                                 triangles.walkable[i] ? RC_WALKABLE_AREA : RC_NULL_AREA, *field, tile.step))
            return false;
    }
    rcFilterLowHangingWalkableObstacles(&context, tile.step, *field);
    if (!fill_cracks(context, *field, tile))
        return false;
    rcFilterLedgeSpans(&context, tile.height, tile.step, *field);
    rcFilterWalkableLowHeightSpans(&context, tile.height, *field);
    return rcBuildCompactHeightfield(&context, tile.height, tile.step, *field, compact);
}

bool hand_over(const recast_tile &tile, const rcPolyMesh &mesh, const rcPolyMeshDetail &detail, int index,
               recast_output *output, void *context) {
    float corners[MOST_CORNERS][3], faces[3 * MOST_FACES][3];
    const unsigned short *polygon = mesh.polys + 2 * MOST_CORNERS * index;
    int count = 0;
    for (; count < MOST_CORNERS && polygon[count] != RC_MESH_NULL_IDX; count++) {
        // Counted from the level's origin, so that two tiles give the very same point.
        const unsigned short *voxel = mesh.verts + 3 * polygon[count];
        corners[count][0] = tile.origin[0] + (tile.column + voxel[0]) * tile.cell;
        corners[count][1] = tile.origin[1] + (tile.row + voxel[2]) * tile.cell;
        corners[count][2] = tile.origin[2] + voxel[1] * tile.layer;
    }
    const unsigned int *part = detail.meshes + 4 * index;
    int face_count = rcMin(static_cast<int>(part[3]), MOST_FACES);
    for (int i = 0; i < 3 * face_count; i++) {
        const float *vertex = detail.verts + 3 * (part[0] + detail.tris[4 * (part[2] + i / 3) + i % 3]);
        faces[i][0] = tile.origin[0] + vertex[0];
        faces[i][1] = tile.origin[1] + vertex[2];
        faces[i][2] =
            tile.origin[2] + vertex[1] - 1.5f * tile.layer; // Recast rounds up, and then adds a layer
    }
    return output(context, corners[0], count, faces[0], face_count);
}

bool bake(const recast_tile *tile, const recast_triangles *triangles, recast_output *output, void *context) {
    rcContext quiet(false);
    auto *compact = rcAllocCompactHeightfield();
    auto *contours = rcAllocContourSet();
    auto *mesh = rcAllocPolyMesh();
    auto *detail = rcAllocPolyMeshDetail();
    if (!voxelise(quiet, *tile, *triangles, *compact))
        return false;
    if (compact->spanCount == 0)
        return true;
    // In tiles, layers give as few polygons as the watershed does, in far less time.
    int radius = tile->radius;
    bool baked = rcErodeWalkableArea(&quiet, radius, *compact) &&
                 rcBuildLayerRegions(&quiet, *compact, tile->border, radius * radius) &&
                 rcBuildContours(&quiet, *compact, WALL_ERROR, LONGEST_WALL_RADII * radius, *contours);
    if (!baked || contours->nconts == 0)
        return baked;
    baked = rcBuildPolyMesh(&quiet, *contours, MOST_CORNERS, *mesh) &&
            rcBuildPolyMeshDetail(&quiet, *mesh, *compact, SAMPLE_RADII * radius * tile->cell,
                                  tile->height * tile->layer / 12, *detail);
    for (int i = 0; baked && i < mesh->npolys; i++)
        baked = hand_over(*tile, *mesh, *detail, i, output, context);
    return baked;
}

} // namespace

bool recast_bake_tile(const recast_tile *tile, const recast_triangles *triangles, recast_output *output,
                      void *context) {
    const block *before = blocks;
    bool baked = false;
    try {
        baked = bake(tile, triangles, output, context);
    } catch (const std::bad_alloc &) {
        errno = ENOMEM;
    }
    while (blocks != before)
        release_block(blocks + 1);
    return baked;
}
