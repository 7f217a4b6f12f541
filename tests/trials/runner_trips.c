/* Runners over TCP, on public maps and through one door. */
#include <stdio.h>

#include "tests/support/daemon.h"
#include "tests/support/paths.h"
#include "tests/support/test.h"
#include "tests/support/trips.h"

static trip_results over_tcp(trip_options options) {
    daemon_process server = daemon_start("--workers 1");
    options.connection.address = server.address;
    trip_results results = trips_run(&options);
    daemon_stop(&server);
    return results;
}

TEST_EACH(trips_arrive_in_time_under_lag, 12) {
    static const char *const maps[] = {"den520d", "brc202d", "16room_000", "random512-10-0"};
    char name[64];
    snprintf(name, sizeof name, "movingai/%s.map", maps[_i / 3]);
    const char *path = path_data(name);
    if (!path)
        return;
    fault err;
    level *l = level_load(path, NULL, &err);
    ck_assert_msg(l, "%s", err.message);
    int lag_ms = _i % 3 * 100;
    trip_results r = over_tcp((trip_options){
        .level = l, .seed = (uint64_t)_i, .bots = 100, .trips = 1000, .lag_seconds = (float)lag_ms / 1000});
    printf(
        "%-15s %3d ms of lag: %d of %d on time, taking %.2f times the ideal; on a wall %.2f%% of the time\n",
        maps[_i / 3], lag_ms, r.on_time, r.trips, r.time_ratio, 100 * r.wall_share);
    ck_assert_int_ge(r.on_time, 995);
    level_destroy(l);
}

TEST_EACH(two_groups_of_twenty_swap_sides_through_one_door, 12) {
    int width = 1 + _i / 6, lag_ms = _i % 3 * 100;
    bool unyielding = _i / 3 % 2;
    trip_ends ends[DOOR_BOTS];
    level *l = door_swap(width, 1, ends);
    trip_results r = over_tcp((trip_options){.level = l,
                                             .seed = (uint64_t)_i,
                                             .bots = DOOR_BOTS,
                                             .ends = ends,
                                             .patience = 120,
                                             .lag_seconds = (float)lag_ms / 1000,
                                             .unyielding = unyielding});
    printf("a door %d wide, bodies that %s, %3d ms of lag: %d of %d arrive, in %.1f s\n", width,
           unyielding ? "block" : "push ", lag_ms, r.arrived, r.trips, r.seconds);
    ck_assert_int_eq(r.arrived, DOOR_BOTS);
    level_destroy(l);
}
