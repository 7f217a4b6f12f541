/* Plays one run of a playtest on the calling thread: a private server, the game, and the watch kept on both.
 */
#pragma once
#include <stdatomic.h>

#include "cli/playtest_folder.h"
#include "report/run.h"

typedef struct {
    char *const *command; /* ends with NULL */
    playtest_folder folder;
    const char *brains_dir, *levels_dir;
    const char *origins; /* of pages that may connect by WebSocket; NULL for no such listener */
    bool no_recording;
    double game_seconds; /* a run is complete after this much play */
    double connect_seconds, hang_seconds;
    /* Any thread may set this to RUN_TIMED_OUT or RUN_INTERRUPTED, which ends the runs under way. */
    atomic_int stop;
} playtest_plan;

static inline const char *playtest_stop_reason(run_outcome stop) {
    return stop == RUN_TIMED_OUT ? "the time limit (--timeout)" : "an interrupt";
}

/* Fills in the run's outcome and finishes it. False if it could not be started. */
bool playtest_play(playtest_plan *plan, playtest_run *run, fault *err);
