/* Each command that ends by itself, from its start to its exit, on a small input and a large one. */
#include <stdio.h>
#include <string.h>

#include "base/sys.h"
#include "tests/support/daemon.h"
#include "tests/support/paths.h"
#include "tests/support/timing.h"

enum { ROUNDS = 3 };

static void time_command(const char *label, const char *arguments) {
    double ms[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        const char *output;
        uint64_t start = clock_ns();
        if (run_understudy(&output, "%s", arguments) != 0) {
            fprintf(stderr, "%s: %s\n", label, output);
            exit(1);
        }
        ms[round] = (double)(clock_ns() - start) / 1e6;
    }
    printf("%-60s %10.0f\n", label, percentile(ms, ROUNDS, 0.5));
}

/* Each %s in `form` is the file. */
static void time_on_file(const char *label, const char *form, const char *file) {
    char arguments[2048];
    const char *path = path_data(file);
    if (!path)
        return;
    snprintf(arguments, sizeof arguments, form, path, path);
    time_command(label, arguments);
}

static void time_replay(const char *label, const char *game) {
    char arguments[1024];
    const char *output, *folder = path_scratch(label);
    if (run_understudy(&output, "playtest --out '%s' --runs 1 --fail-on never -- %s %s", folder,
                       path_built("understudy-sandbox"), game) != 0)
        abort();
    snprintf(arguments, sizeof arguments, "replay '%s'/*.urec --verify", folder);
    time_command(label, arguments);
}

int main(void) {
    char arguments[1024];
    printf("\n%-60s %10s\n", "Commands", "ms");
    time_command("--help", "--help");
    time_command("check, every shipped brain", "check runner derp brawler fighter skirmisher guard explorer");
    daemon_process d = daemon_start("--workers 1");
    snprintf(arguments, sizeof arguments, "ping %s", d.address);
    time_command("ping", arguments);
    daemon_stop(&d);

    time_on_file("level, 49 by 49", "level '%s'", "movingai/arena.map");
    time_on_file("level, 512 by 512", "level '%s'", "movingai/Aftershock.map");
    time_on_file("level --json, the same", "level '%s' --json", "movingai/Aftershock.map");
    snprintf(arguments, sizeof arguments, "level '%%s' --png '%s'", path_scratch("level.png"));
    time_on_file("level --png, the same", arguments, "movingai/Aftershock.map");
    time_on_file("level, an LDtk project", "level '%s'", "ldtk/Typical_TopDown_example.ldtk");
    time_on_file("level, dungeon.obj", "level '%s'", "meshes/recast/dungeon.obj");
    time_on_file("route --scen, arena", "route '%s' --scen '%s.scen'", "movingai/arena.map");
    time_on_file("route --scen --json, Aftershock", "route '%s' --scen '%s.scen' --json",
                 "movingai/Aftershock.map");
    time_replay("replay --verify, 4 bots for 10 s", "arena --bots 4 --seconds 10");
    time_replay("replay --verify, 32 bots for 5 min", "turf --bots 32 --seconds 300");
    return 0;
}
