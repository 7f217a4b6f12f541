#include <DetourNavMeshQuery.h>

#include <vector>

#include "tests/bench/detour_grid.h"
extern "C" {
#include "tests/bench/route_peers.h"
}

constexpr int NODE_POOL = 65535, LONGEST_PATH = 16384;

struct detour_peer {
    dtNavMesh *mesh;
    dtNavMeshQuery query;
    dtQueryFilter filter;
    std::vector<dtPolyRef> corridor = std::vector<dtPolyRef>(LONGEST_PATH);
    std::vector<float> points = std::vector<float>(3 * LONGEST_PATH);
};

detour_peer *detour_peer_create(const level_grid *grid, double *bake_ns) {
    auto *peer = new detour_peer{detour_bake_grid(*grid, bake_ns)};
    if (peer->mesh && dtStatusSucceed(peer->query.init(peer->mesh, NODE_POOL)))
        return peer;
    detour_peer_destroy(peer);
    return nullptr;
}

void detour_peer_destroy(detour_peer *peer) {
    dtFreeNavMesh(peer->mesh);
    delete peer;
}

size_t detour_peer_bytes(const detour_peer *peer) {
    const dtNavMesh *mesh = peer->mesh;
    size_t bytes = 0;
    for (int i = 0; i < mesh->getMaxTiles(); i++)
        bytes += mesh->getTile(i)->dataSize;
    return bytes;
}

bool detour_peer_solve(detour_peer *peer, vec3 from, vec3 to) {
    const float start[3] = {from.x, 0, from.y}, goal[3] = {to.x, 0, to.y}, reach[3] = {1, 2, 1};
    float start_on_mesh[3], goal_on_mesh[3];
    dtPolyRef first = 0, last = 0;
    int polygons = 0, points = 0;
    peer->query.findNearestPoly(start, reach, &peer->filter, &first, start_on_mesh);
    peer->query.findNearestPoly(goal, reach, &peer->filter, &last, goal_on_mesh);
    if (!first || !last)
        return false;
    peer->query.findPath(first, last, start_on_mesh, goal_on_mesh, &peer->filter, peer->corridor.data(),
                         &polygons, LONGEST_PATH);
    return polygons && peer->corridor[polygons - 1] == last &&
           dtStatusSucceed(peer->query.findStraightPath(start_on_mesh, goal_on_mesh, peer->corridor.data(),
                                                        polygons, peer->points.data(), nullptr, nullptr,
                                                        &points, LONGEST_PATH));
}
