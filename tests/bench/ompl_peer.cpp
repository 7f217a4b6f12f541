#include <ompl/base/spaces/RealVectorStateSpace.h>
#include <ompl/geometric/planners/rrt/RRTConnect.h>

#include <cmath>

#include "tests/support/timing.h"
extern "C" {
#include "tests/bench/route_peers.h"
}

namespace ob = ompl::base;

namespace {

double *values(const ob::State *state) {
    return state->as<ob::RealVectorStateSpace::StateType>()->values;
}

class FreeCellSampler : public ob::RealVectorStateSampler {
  public:
    FreeCellSampler(const ob::StateSpace *space, const std::vector<vec2> &free_cells)
        : RealVectorStateSampler(space), cells(free_cells) {
    }

    void sampleUniform(ob::State *state) override {
        vec2 cell = cells[rng_.uniformInt(0, static_cast<int>(cells.size()) - 1)];
        values(state)[0] = cell.x + rng_.uniform01();
        values(state)[1] = cell.y + rng_.uniform01();
    }

  private:
    const std::vector<vec2> &cells;
};

class GridRay : public ob::MotionValidator {
  public:
    GridRay(const ob::SpaceInformationPtr &information, const level_grid *cells)
        : MotionValidator(information), grid(cells) {
    }

    bool checkMotion(const ob::State *from, const ob::State *to) const override {
        const double *a = values(from), *b = values(to);
        int x = static_cast<int>(a[0]), y = static_cast<int>(a[1]);
        int steps = std::abs(static_cast<int>(b[0]) - x) + std::abs(static_cast<int>(b[1]) - y);
        int step_x = b[0] < a[0] ? -1 : 1, step_y = b[1] < a[1] ? -1 : 1;
        double per_x = 1 / std::max(std::abs(b[0] - a[0]), 1e-30),
               per_y = 1 / std::max(std::abs(b[1] - a[1]), 1e-30);
        double next_x = (step_x > 0 ? x + 1 - a[0] : a[0] - x) * per_x;
        double next_y = (step_y > 0 ? y + 1 - a[1] : a[1] - y) * per_y;
        for (; steps; steps--) {
            if (next_x < next_y) {
                x += step_x;
                next_x += per_x;
            } else {
                y += step_y;
                next_y += per_y;
            }
            if (grid_tile(grid, x, y))
                return false;
        }
        return true;
    }

    bool checkMotion(const ob::State *from, const ob::State *to,
                     std::pair<ob::State *, double> &last_valid) const override {
        last_valid.second = 0;
        return checkMotion(from, to);
    }

  private:
    const level_grid *grid;
};

} // namespace

struct ompl_peer {
    std::vector<vec2> free_cells;
    ob::SpaceInformationPtr information;
    ob::ProblemDefinitionPtr problem;
    std::shared_ptr<ompl::geometric::RRTConnect> planner;
};

ompl_peer *ompl_peer_create(const level_grid *grid) {
    ompl::msg::noOutputHandler();
    auto *peer = new ompl_peer;
    for (int y = 0; y < grid->height; y++)
        for (int x = 0; x < grid->width; x++)
            if (!grid_tile(grid, x, y))
                peer->free_cells.push_back(v2(x, y));
    auto space = std::make_shared<ob::RealVectorStateSpace>();
    space->addDimension(0, grid->width);
    space->addDimension(0, grid->height);
    space->setStateSamplerAllocator(
        [peer](const ob::StateSpace *s) { return std::make_shared<FreeCellSampler>(s, peer->free_cells); });
    peer->information = std::make_shared<ob::SpaceInformation>(space);
    peer->information->setStateValidityChecker([grid](const ob::State *s) {
        return !grid_tile(grid, static_cast<int>(values(s)[0]), static_cast<int>(values(s)[1]));
    });
    peer->information->setMotionValidator(std::make_shared<GridRay>(peer->information, grid));
    peer->information->setup();
    peer->problem = std::make_shared<ob::ProblemDefinition>(peer->information);
    peer->planner = std::make_shared<ompl::geometric::RRTConnect>(peer->information);
    peer->planner->setRange(32);
    peer->planner->setProblemDefinition(peer->problem);
    peer->planner->setup();
    return peer;
}

void ompl_peer_destroy(ompl_peer *peer) {
    delete peer;
}

void ompl_peer_pose(ompl_peer *peer, vec3 from, vec3 to) {
    ob::ScopedState<> start(peer->information), goal(peer->information);
    start = std::vector<double>{from.x, from.y};
    goal = std::vector<double>{to.x, to.y};
    peer->planner->clear();
    peer->problem->clearSolutionPaths();
    peer->problem->setStartAndGoalStates(start, goal);
}

bool ompl_peer_solve(ompl_peer *peer) {
    double deadline = 0;
    unsigned calls = 0;
    // Reading the thread's clock is a system call, so short searches never do.
    ob::PlannerTerminationCondition late([&] {
        if (++calls == 256)
            deadline = thread_ns() + OMPL_LIMIT_NS;
        return calls % 256 == 0 && thread_ns() > deadline;
    });
    return peer->planner->solve(late) == ob::PlannerStatus::EXACT_SOLUTION;
}
