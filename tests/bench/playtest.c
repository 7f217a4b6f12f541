/* How much faster than real time the dungeon playtests: the real programs, over TCP, with recordings, and
 * from the start of the command to its end. */
#include <stdio.h>
#include <sys/resource.h>

#include "base/sys.h"
#include "tests/support/paths.h"
#include "tests/support/playtest.h"

/* Of both programs together. */
static double processor_seconds(void) {
    struct rusage used;
    getrusage(RUSAGE_CHILDREN, &used);
    return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           1e-6 * (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
}

int main(void) {
    static const struct {
        const char *name, *playtest, *game;
    } rows[] = {
        {"4 explorers, default jobs", "--runs 8", ""},
        {"4 explorers, one run at a time", "--runs 4 --jobs 1", ""},
        {"the same on two storeys", "--runs 4 --jobs 1", "--3d"},
        {"32 explorers, one run at a time", "--runs 2 --jobs 1", "--bots 32"},
    };
    printf("\nunderstudy playtest -- understudy-sandbox dungeon, at 60 ticks a second\n");
    printf("%-32s %12s %10s %16s %22s\n", "", "game time, s", "took, s", "times real time",
           "by processor time only");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        uint64_t start_ns = clock_ns();
        double used_before = processor_seconds();
        playtest_result it = playtest_program("--fail-on never %s -- %s dungeon %s", rows[i].playtest,
                                              path_built("understudy-sandbox"), rows[i].game);
        double took = (double)(clock_ns() - start_ns) * 1e-9,
               played = message_number(it.report, "summary.game_seconds");
        json_decref(it.report);
        if (it.status) {
            fputs(it.output, stderr);
            return 1;
        }
        printf("%-32s %12.0f %10.2f %16.0f %22.0f\n", rows[i].name, played, took, played / took,
               played / (processor_seconds() - used_before));
    }
    return 0;
}
