#include <DetourCommon.h>
#include <DetourCrowd.h>

#include "tests/bench/detour_grid.h"
extern "C" {
#include "tests/bench/detour_crowd.h"
}

constexpr float RADIUS = 0.33f;
constexpr int LONGEST_CORRIDOR = 255;

struct detour_crowd {
    dtNavMesh *mesh;
    dtCrowd agents;
    dtNavMeshQuery query;
    dtQueryFilter filter;
};

detour_crowd *detour_crowd_create(const level_grid *grid, const vec3 *starts, int count) {
    return detour_crowd_on_mesh(detour_bake_grid(*grid, nullptr), starts, count);
}

detour_crowd *detour_crowd_on_mesh(void *mesh, const vec3 *starts, int count) {
    auto *crowd = new detour_crowd{static_cast<dtNavMesh *>(mesh), {}};
    if (!mesh || !crowd->agents.init(count, RADIUS, crowd->mesh) ||
        dtStatusFailed(crowd->query.init(crowd->mesh, 65535))) {
        detour_crowd_destroy(crowd);
        return nullptr;
    }
    dtObstacleAvoidanceParams avoidance = *crowd->agents.getObstacleAvoidanceParams(0);
    avoidance.velBias = 0.5f;
    avoidance.adaptiveDivs = 5;
    avoidance.adaptiveRings = 2;
    avoidance.adaptiveDepth = 1;
    crowd->agents.setObstacleAvoidanceParams(0, &avoidance);
    dtCrowdAgentParams params = {RADIUS, 4 * RADIUS, 20, 5, 12 * RADIUS, 30 * RADIUS, 2};
    params.updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE | DT_CROWD_OPTIMIZE_VIS |
                         DT_CROWD_OPTIMIZE_TOPO;
    for (int i = 0; i < count; i++) {
        const float start[3] = {starts[i].x, starts[i].z, starts[i].y};
        crowd->agents.addAgent(start, &params);
    }
    return crowd;
}

void detour_crowd_destroy(detour_crowd *crowd) {
    dtNavMesh *mesh = crowd->mesh;
    delete crowd;
    dtFreeNavMesh(mesh);
}

void detour_crowd_send(detour_crowd *crowd, int agent, vec3 goal) {
    dtCrowdAgent *it = crowd->agents.getEditableAgent(agent);
    const float wanted[3] = {goal.x, goal.z, goal.y}, reach[3] = {1, 2, 1};
    dtPolyRef last = 0, corridor[LONGEST_CORRIDOR];
    int length = 0;
    crowd->query.findNearestPoly(wanted, reach, &crowd->filter, &last, it->targetPos);
    if (last && it->corridor.getFirstPoly())
        crowd->query.findPath(it->corridor.getFirstPoly(), last, it->npos, it->targetPos, &crowd->filter,
                              corridor, &length, LONGEST_CORRIDOR);
    if (!length) {
        dtVcopy(it->targetPos, it->npos);
        return;
    }
    it->targetRef = corridor[length - 1];
    crowd->query.closestPointOnPoly(it->targetRef, wanted, it->targetPos, nullptr);
    it->corridor.setCorridor(it->targetPos, corridor, length);
    it->boundary.reset();
    it->targetState = DT_CROWDAGENT_TARGET_VALID;
    it->targetReplanTime = 0;
}

void detour_crowd_update(detour_crowd *crowd, float dt) {
    crowd->agents.update(dt, nullptr);
}

vec3 detour_crowd_position(detour_crowd *crowd, int agent) {
    const float *pos = crowd->agents.getAgent(agent)->npos;
    return v3(pos[0], pos[2], pos[1]);
}

bool detour_crowd_is_there(detour_crowd *crowd, int agent, float near) {
    const dtCrowdAgent *it = crowd->agents.getAgent(agent);
    return dtVdist2D(it->npos, it->targetPos) < near;
}
