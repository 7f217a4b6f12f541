/* What the C client costs a realtime game each frame, against the real server: adding the entities, the
 * update and reading every controller, in the game's own processor time. */
#include <stdio.h>
#include <uv.h>

#include "tests/support/daemon.h"
#include "tests/support/timing.h"
#include "understudy.h"

enum { FRAMES = 600, MOST_BOTS = 1000, PAUSE_MS = 4 };

static bool measure(const char *address, uint32_t bots) {
    static understudy_entity players[MOST_BOTS];
    static double costs[FRAMES];
    understudy *u = understudy_create(&(understudy_options){address});
    bool fine = u && understudy_set_world(u, &(understudy_world){.realtime = true});
    for (uint32_t i = 0; fine && i < bots; i++) {
        players[i] = (understudy_entity){i, .pos = {0, 50 * (float)i}, .facing = {1, 0}, .team = 1};
        fine = understudy_spawn(u, &(understudy_bot){i, "runner", {.radius = 10, .speed = 160}});
        understudy_goto(u, i, (understudy_vec){5000, players[i].pos.y}, 0);
    }
    fine = fine && understudy_wait(u);
    for (int frame = 0; fine && frame < FRAMES; frame++, uv_sleep(PAUSE_MS)) {
        double start = thread_ns();
        for (uint32_t i = 0; i < bots; i++) {
            understudy_add(u, &players[i]);
            understudy_stat(u, "health", 1);
        }
        fine = understudy_update(u, 0);
        for (uint32_t i = 0; i < bots; i++) {
            players[i].vel.x = 160 * understudy_controls(u, i).move.x;
            players[i].pos.x += players[i].vel.x / 60;
        }
        costs[frame] = (thread_ns() - start) * 1e-6;
    }
    understudy_destroy(u);
    if (!fine || players[bots - 1].pos.x < 100)
        return false;
    printf("%6u %10.3f %10.3f\n", bots, percentile(costs, FRAMES, 0.5), percentile(costs, FRAMES, 0.99));
    return true;
}

int main(void) {
    daemon_process server = daemon_start("--workers 1");
    printf("\nThe C client's cost for a frame, in ms\n%6s %10s %10s\n", "bots", "median", "99th");
    bool fine =
        measure(server.address, 16) && measure(server.address, 100) && measure(server.address, MOST_BOTS);
    daemon_stop(&server);
    return !fine;
}
