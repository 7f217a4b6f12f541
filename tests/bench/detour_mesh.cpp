#include <DetourCommon.h>
#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>
#include <Recast.h>

#include <algorithm>
#include <vector>

#include <jansson.h>
extern "C" {
#include "tests/bench/detour_mesh.h"
}

namespace {

constexpr float CELL = 0.3f, LAYER = 0.2f;
constexpr int LONGEST_PATH = 4096;

struct bake {
    rcContext context{false};
    rcHeightfield *field = rcAllocHeightfield();
    rcCompactHeightfield *compact = rcAllocCompactHeightfield();
    rcContourSet *contours = rcAllocContourSet();
    rcPolyMesh *polygons = rcAllocPolyMesh();
    rcPolyMeshDetail *detail = rcAllocPolyMeshDetail();
    ~bake() {
        rcFreeHeightField(field);
        rcFreeCompactHeightfield(compact);
        rcFreeContourSet(contours);
        rcFreePolyMesh(polygons);
        rcFreePolyMeshDetail(detail);
    }
};

bool rasterize(bake &b, const level &l, const nav_body &body, int step) {
    std::vector<float> vertices;
    std::vector<int> triangles;
    for (const vec3 *v = l.mesh.vertices.items; v < l.mesh.vertices.items + l.mesh.vertices.count; v++)
        vertices.insert(vertices.end(), {v->x, v->z, v->y});
    for (const uint32_t *t = l.mesh.triangles.items; t < l.mesh.triangles.items + l.mesh.triangles.count;
         t += 3)
        triangles.insert(triangles.end(), {int(t[0]), int(t[2]), int(t[1])}); // swapping y and z mirrors them
    int vertex_count = int(l.mesh.vertices.count), count = int(triangles.size() / 3), width, depth;
    const float low[3] = {l.low.x, l.low.z, l.low.y}, high[3] = {l.high.x, l.high.z, l.high.y};
    std::vector<unsigned char> areas(count);
    rcCalcGridSize(low, high, CELL, &width, &depth);
    rcMarkWalkableTriangles(&b.context, body.slope_degrees, vertices.data(), vertex_count, triangles.data(),
                            count, areas.data());
    return rcCreateHeightfield(&b.context, *b.field, width, depth, low, high, CELL, LAYER) &&
           rcRasterizeTriangles(&b.context, vertices.data(), vertex_count, triangles.data(), areas.data(),
                                count, *b.field, step);
}

dtNavMesh *to_detour(const rcPolyMesh &polygons, const rcPolyMeshDetail &detail, const nav_body &body) {
    std::fill_n(polygons.flags, polygons.npolys, 1);
    dtNavMeshCreateParams params = {polygons.verts, polygons.nverts, polygons.polys, polygons.flags,
                                    polygons.areas, polygons.npolys, polygons.nvp,   detail.meshes,
                                    detail.verts,   detail.nverts,   detail.tris,    detail.ntris};
    params.walkableHeight = body.height;
    params.walkableRadius = body.radius;
    params.walkableClimb = body.step;
    params.cs = CELL;
    params.ch = LAYER;
    params.buildBvTree = true;
    rcVcopy(params.bmin, polygons.bmin);
    rcVcopy(params.bmax, polygons.bmax);
    unsigned char *data = nullptr;
    int size = 0;
    dtNavMesh *mesh = dtAllocNavMesh();
    if (dtCreateNavMeshData(&params, &data, &size) &&
        dtStatusSucceed(mesh->init(data, size, DT_TILE_FREE_DATA)))
        return mesh;
    dtFreeNavMesh(mesh);
    return nullptr;
}

} // namespace

void *detour_bake_mesh(const level *l, const nav_body *body) {
    bake b;
    int height = int(ceilf(body->height / LAYER)), step = int(body->step / LAYER),
        radius = int(lroundf(body->radius / CELL));
    if (!rasterize(b, *l, *body, step))
        return nullptr;
    rcFilterLowHangingWalkableObstacles(&b.context, step, *b.field);
    rcFilterLedgeSpans(&b.context, height, step, *b.field);
    rcFilterWalkableLowHeightSpans(&b.context, height, *b.field);
    bool baked = rcBuildCompactHeightfield(&b.context, height, step, *b.field, *b.compact) &&
                 rcErodeWalkableArea(&b.context, radius, *b.compact) &&
                 rcBuildDistanceField(&b.context, *b.compact) &&
                 rcBuildRegions(&b.context, *b.compact, 0, 64, 400) &&
                 rcBuildContours(&b.context, *b.compact, 1.3f, 40, *b.contours) &&
                 rcBuildPolyMesh(&b.context, *b.contours, DT_VERTS_PER_POLYGON, *b.polygons) &&
                 rcBuildPolyMeshDetail(&b.context, *b.polygons, *b.compact, 6 * CELL, LAYER, *b.detail);
    return baked ? to_detour(*b.polygons, *b.detail, *body) : nullptr;
}

struct detour_routes {
    dtNavMesh *mesh;
    dtNavMeshQuery query;
    dtQueryFilter filter;
    dtPolyRef corridor[LONGEST_PATH];
    float points[LONGEST_PATH][3];
};

detour_routes *detour_routes_create(void *mesh) {
    auto *routes = new detour_routes{static_cast<dtNavMesh *>(mesh), {}};
    routes->query.init(routes->mesh, 65535);
    return routes;
}

void detour_routes_destroy(detour_routes *routes) {
    dtNavMesh *mesh = routes->mesh;
    delete routes;
    dtFreeNavMesh(mesh);
}

float detour_routes_plan(detour_routes *routes, vec3 from, vec3 to) {
    const float asked[2][3] = {{from.x, from.z, from.y}, {to.x, to.z, to.y}}, reach[3] = {1, 2, 1};
    float ends[2][3], length = 0;
    dtPolyRef polygons[2] = {};
    int count = 0, corners = 0;
    for (int i = 0; i < 2; i++)
        routes->query.findNearestPoly(asked[i], reach, &routes->filter, &polygons[i], ends[i]);
    if (polygons[0] && polygons[1])
        routes->query.findPath(polygons[0], polygons[1], ends[0], ends[1], &routes->filter, routes->corridor,
                               &count, LONGEST_PATH);
    if (count == 0 || routes->corridor[count - 1] != polygons[1])
        return -1;
    routes->query.findStraightPath(ends[0], ends[1], routes->corridor, count, routes->points[0], nullptr,
                                   nullptr, &corners, LONGEST_PATH);
    for (int i = 1; i < corners; i++)
        length += dtVdist2D(routes->points[i - 1], routes->points[i]);
    return length;
}
