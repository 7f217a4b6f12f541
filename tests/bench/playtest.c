/* How much faster than real time the dungeon playtests: the real programs, over TCP, one run at a time, with
 * recordings, and from the start of the command to its end. */
#include <stdio.h>

#include "base/sys.h"
#include "tests/support/paths.h"
#include "tests/support/playtest.h"

int main(void) {
    static const struct {
        const char *name, *playtest, *game;
    } rows[] = {
        {"4 explorers", "--runs 8", ""},
        {"4 explorers, no recording", "--runs 8 --no-recording", ""},
        {"4 explorers, two storeys", "--runs 4", "--3d"},
        {"32 explorers", "--runs 2", "--bots 32"},
    };
    printf("\nunderstudy playtest --jobs 1 -- understudy-sandbox dungeon, at 60 ticks a second\n");
    printf("%-28s %12s %10s %16s\n", "", "game time, s", "took, s", "times real time");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        uint64_t start_ns = clock_ns();
        playtest_result it =
            playtest_program("--jobs 1 --fail-on never %s -- %s dungeon %s", rows[i].playtest,
                             path_built("understudy-sandbox"), rows[i].game);
        double took = (double)(clock_ns() - start_ns) * 1e-9,
               played = message_number(it.report, "summary.game_seconds");
        json_decref(it.report);
        if (it.status) {
            fputs(it.output, stderr);
            return 1;
        }
        printf("%-28s %12.0f %10.2f %16.0f\n", rows[i].name, played, took, played / took);
    }
    return 0;
}
