/* One run of a playtest: one start of the game, with every match that it plays. The server's threads feed it
 * while the playtest's own thread reads its progress. */
#pragma once
#include "base/sys.h"
#include "report/visit.h"

typedef enum {
    RUN_UNFINISHED,
    RUN_EXITED,   /* the game ended by itself, with status 0 */
    RUN_COMPLETE, /* it was stopped because its bots were done, or had played for as long as was asked */
    RUN_CRASHED,  /* by a signal, or with another status */
    RUN_HUNG,
    RUN_TIMED_OUT,
    RUN_INTERRUPTED,
    RUN_NEVER_CONNECTED,
    RUN_OUTCOMES
} run_outcome;
extern const char *const run_outcome_names[RUN_OUTCOMES];

typedef struct {
    const match *match; /* only to be compared, and NULL once the visit is over */
    const seat *seat;
    uint32_t seat_number;
    visit *visit;
    char *recording; /* a path, or NULL */
} run_visit;

typedef struct {
    uint64_t inputs;
    double game_seconds;
    double done_for; /* game seconds for which every explorer has been done; 0 if there are none */
} run_progress;

typedef struct {
    int64_t seed;
    bool tests_walls; /* its explorers lean on every wall, so their times say nothing of the level */

    /* The playtest fills these in before run_finish(). */
    run_outcome outcome;
    char how[128];  /* such as "signal 11 (Segmentation fault)" */
    char *log;      /* a path, or NULL; owned */
    char *log_tail; /* the game's last words, or NULL; owned */
    double wall_seconds;

    mutex *lock;
    ARRAY(run_visit) visits;
    uint32_t first_open; /* those before it are over */
    sightings sightings; /* those that belong to no level */
    run_progress progress;
    bool out_of_memory;
} playtest_run;

bool run_init(playtest_run *run, int64_t seed); /* false when memory runs out */
void run_deinit(playtest_run *run);

/* On a match's thread, after it has consumed an input. `recording` (may be NULL) is the match's. */
void run_watch(playtest_run *run, const match *m, const match_input *input, const buffer *reply,
               const char *recording);
/* Before each match is destroyed. */
void run_leave_match(playtest_run *run, const match *m);
run_progress run_read_progress(playtest_run *run);

/* Once its matches have ended: judges the outcome. */
void run_finish(playtest_run *run);
