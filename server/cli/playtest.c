/* `understudy playtest`: options, the threads that play the runs, progress, and the report's files. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <uv.h>

#include "base/options.h"
#include "cli/commands.h"
#include "cli/playtest_runner.h"
#include "report/summary.h"

enum { MOST_JOBS = 256, MOST_RUNS = 10000, PROGRESS_MS = 100, WALL_TEST_EVERY = 4 };

static const struct {
    const char *suffix, *stem, *name;
    void (*write)(const json_t *report, buffer *out);
} outputs[] = {
    {".json", "report", "report.json", summary_write_json},
    {".xml", "junit", "junit.xml", summary_write_junit},
    {".html", "report", "report.html", summary_write_html},
};

typedef struct {
    playtest_plan plan;
    playtest_run *runs;
    size_t run_count;
    double timeout_seconds;
    uint64_t start_ns;
    bool quiet;

    atomic_size_t next_run, ended_runs, busy_threads;
    atomic_bool ever_connected, given_up; /* once `given_up`, no more runs start */
    atomic_flag has_fault;
    fault fault; /* why a run could not be started */

    uv_loop_t loop;
    uv_timer_t progress;
    uv_async_t woken;
    uv_signal_t signals[3];
    unsigned progress_calls;
} playtest;

static double elapsed(const playtest *p) {
    return (double)(uv_hrtime() - p->start_ns) * 1e-9;
}

/* ---- Playing ---- */

static void play_runs(void *context) {
    playtest *p = context;
    for (size_t i; !p->given_up && !p->plan.stop && (i = p->next_run++) < p->run_count;) {
        playtest_run *run = &p->runs[i];
        fault err;
        if (!playtest_play(&p->plan, run, &err)) {
            if (!atomic_flag_test_and_set(&p->has_fault))
                p->fault = err;
            p->given_up = true;
            break;
        }
        if (run->outcome != RUN_NEVER_CONNECTED)
            p->ever_connected = true;
        else if (!p->ever_connected)
            p->given_up = true;
        size_t ended = ++p->ended_runs;
        if (!p->quiet)
            fprintf(stderr, "%s[%zu/%zu] seed %lld: %s after %.0f s of play, in %.1f s\n",
                    uv_guess_handle(2) == UV_TTY ? "\r\033[K" : "", ended, p->run_count, (long long)run->seed,
                    run_outcome_names[run->outcome], run_read_progress(run).game_seconds, run->wall_seconds);
    }
    p->busy_threads--;
    uv_async_send(&p->woken);
}

static void stop_runs(playtest *p, run_outcome why) {
    atomic_compare_exchange_strong(&p->plan.stop, &(int){RUN_UNFINISHED}, (int)why);
}

static void on_signal(uv_signal_t *handle, int number) {
    (void)number;
    stop_runs(handle->loop->data, RUN_INTERRUPTED);
}

/* A terminal gets one line that changes, and a log a line every ten seconds. */
static void on_progress(uv_timer_t *timer) {
    playtest *p = timer->loop->data;
    if (elapsed(p) > p->timeout_seconds)
        stop_runs(p, RUN_TIMED_OUT);
    bool terminal = uv_guess_handle(2) == UV_TTY;
    if (p->quiet || (!terminal && ++p->progress_calls % (10000 / PROGRESS_MS)))
        return;
    double played = 0;
    for (size_t i = 0; i < p->run_count; i++)
        played += run_read_progress(&p->runs[i]).game_seconds;
    fprintf(stderr, "%s[%zu/%zu] %.0f s of play so far, %.0f times real time%s", terminal ? "\r\033[K" : "",
            (size_t)p->ended_runs, p->run_count, played, played / elapsed(p), terminal ? "" : "\n");
}

static void on_woken(uv_async_t *handle) {
    playtest *p = handle->loop->data;
    if (!p->busy_threads)
        uv_stop(&p->loop);
}

static void close_handle(uv_handle_t *handle, void *unused) {
    (void)unused;
    uv_close(handle, NULL);
}

static void play_all(playtest *p, size_t jobs) {
    uv_thread_t threads[MOST_JOBS];
    size_t started = 0;
    p->start_ns = uv_hrtime();
    p->busy_threads = 1; /* this one, until the others are under way */
    for (; started < jobs && started < p->run_count; started++) {
        p->busy_threads++;
        if (uv_thread_create(&threads[started], play_runs, p) != 0) {
            p->busy_threads--;
            break;
        }
    }
    if (!started)
        (void)fail_memory(&p->fault);
    uv_timer_start(&p->progress, on_progress, PROGRESS_MS, PROGRESS_MS);
    if (--p->busy_threads)
        uv_run(&p->loop, UV_RUN_DEFAULT);
    while (started)
        uv_thread_join(&threads[--started]);
    if (uv_guess_handle(2) == UV_TTY)
        fprintf(stderr, "\r\033[K");
}

/* ---- Reporting ---- */

/* Runs that the time limit or an interrupt kept from starting still count against the playtest. */
static size_t gather_runs(playtest *p) {
    size_t played = 0;
    for (size_t i = 0; i < p->run_count; i++) {
        playtest_run run = p->runs[i];
        if (run.outcome == RUN_UNFINISHED && p->plan.stop) {
            run.outcome = (run_outcome)p->plan.stop;
            snprintf(run.how, sizeof run.how, "%s", playtest_stop_reason(run.outcome));
            run_finish(&run);
        }
        if (run.outcome != RUN_UNFINISHED) {
            p->runs[i] = p->runs[played];
            p->runs[played++] = run;
        }
    }
    return played;
}

static bool write_report(const playtest *p, const json_t *report, fault *err) {
    buffer text = {0};
    bool fine = true;
    summary_write_text(report, &text);
    printf("%s", text.failed ? "" : (char *)text.data);
    for (size_t i = 0; fine && i < COUNT_OF(outputs); i++) {
        buffer_clear(&text);
        outputs[i].write(report, &text);
        char *path = playtest_folder_claim(&p->plan.folder, outputs[i].stem, outputs[i].suffix, err);
        fine = path && (!text.failed || fail_memory(err)) && file_write(path, text.data, text.size, err);
        if (fine && i + 1 == COUNT_OF(outputs))
            printf("Report: %s\n", path);
        free(path);
    }
    buffer_free(&text);
    return fine;
}

static void explain_silence(const playtest_run *run) {
    fprintf(stderr,
            "The game never connected: %s.\nCheck that the command starts a match with bots, with no menu to "
            "get past; "
            "that it connects to the HOST:PORT in UNDERSTUDY_ADDR; and that it sends hello and then world.\n",
            run->how);
    if (run->log_tail)
        fprintf(stderr, "Its output, in %s, ends with:\n%s\n", run->log, run->log_tail);
}

static int conclude(playtest *p, summary_options *judging) {
    size_t played = gather_runs(p);
    int status = EXIT_USAGE;
    fault err;
    judging->wall_seconds = elapsed(p);
    json_t *report = played ? summary_create(p->runs, played, judging) : NULL;
    if (played && !((report || fail_memory(&err)) && write_report(p, report, &err)))
        fprintf(stderr, "%s\n", err.message);
    else if (played)
        status = json_is_true(json_object_get(report, "passed")) ? EXIT_FINE : EXIT_FINDING;
    json_decref(report);
    fflush(stdout);
    if (p->fault.code) {
        fprintf(stderr, "%s%s\n", p->fault.message,
                strcmp(p->fault.code, "no_command")
                    ? ""
                    : "; check the command after --, its path and its permissions");
        return EXIT_USAGE;
    }
    bool any_input = false;
    for (size_t i = 0; i < played; i++)
        any_input |= run_read_progress(&p->runs[i]).inputs > 0;
    if (any_input || !played || p->plan.stop == RUN_INTERRUPTED)
        return status;
    explain_silence(&p->runs[0]);
    return EXIT_USAGE;
}

/* ---- Options ---- */

static bool read_ignored(const char *list, uint32_t *ignored, fault *err) {
    const char *known[FOUND_COUNT];
    for (int kind = 0; kind < FOUND_COUNT; kind++)
        known[kind] = finding_types[kind].name;
    for (size_t length; *(list += strspn(list, ", ")); list += length) {
        char name[64];
        length = strcspn(list, ", ");
        snprintf(name, sizeof name, "%.*s", (int)length, list);
        int kind = name_index(name, known, FOUND_COUNT);
        if (kind < 0)
            return fail(err, "usage", "--ignore has \"%s\"; %s", name,
                        name_hint(name, known, FOUND_COUNT).text);
        *ignored |= 1u << kind;
    }
    return true;
}

static bool choose(const char *option_name, const char *word, const char *const choices[3], int *out,
                   fault *err) {
    *out = name_index(word, choices, 3);
    return *out >= 0 ||
           fail(err, "usage", "%s is \"%s\"; %s", option_name, word, name_hint(word, choices, 3).text);
}

static int run_playtest(playtest *p, long long first_seed, int wall_tests, size_t jobs,
                        summary_options *judging) {
    enum { SOME, ALL };
    int status = EXIT_USAGE;
    p->runs = calloc(p->run_count, sizeof *p->runs);
    bool ready = p->runs;
    for (size_t i = 0; ready && i < p->run_count; i++) {
        ready = run_init(&p->runs[i], first_seed + (long long)i);
        p->runs[i].tests_walls =
            wall_tests == ALL || (wall_tests == SOME && p->runs[i].seed % WALL_TEST_EVERY == 0);
    }
    if (ready && uv_loop_init(&p->loop) == 0) {
        p->loop.data = p;
        uv_timer_init(&p->loop, &p->progress);
        uv_async_init(&p->loop, &p->woken, on_woken);
        for (size_t i = 0; i < COUNT_OF(p->signals); i++) {
            uv_signal_init(&p->loop, &p->signals[i]);
            uv_signal_start(&p->signals[i], on_signal, (int[]){SIGINT, SIGTERM, SIGHUP}[i]);
        }
        play_all(p, jobs);
        status = conclude(p, judging); /* with the signals still caught, so that the report is whole */
        uv_walk(&p->loop, close_handle, NULL);
        uv_run(&p->loop, UV_RUN_DEFAULT);
        uv_loop_close(&p->loop);
    } else {
        fprintf(stderr, "out of memory\n");
    }
    for (size_t i = 0; p->runs && i < p->run_count; i++)
        run_deinit(&p->runs[i]);
    free(p->runs);
    return status;
}

int command_playtest(int argc, char **argv) {
    playtest p = {.plan = {.game_seconds = 1800, .connect_seconds = 30, .hang_seconds = 20},
                  .timeout_seconds = 600,
                  .has_fault = ATOMIC_FLAG_INIT};
    summary_options judging = summary_defaults();
    long long runs = 4, seed = 1, jobs = uv_available_parallelism();
    const char *out = "", *fail_on = "error", *ignore = "", *test_walls = "some";
    const option options[] = {
        {"out", "DIR", "Where the report and the recordings go (needed)", .text = &out},
        {"runs", "N", "How many times to run the game (4)", .integer = &runs, .low = 1, .high = MOST_RUNS},
        {"seed", "N", "The first run's seed; each next is one more (1)", .integer = &seed, .high = 1e15},
        {"jobs", "N", "Runs at a time (one for each processor)", .integer = &jobs, .low = 1,
         .high = MOST_JOBS},
        {"seconds", "S", "Game time after which a run is complete (1800)", .number = &p.plan.game_seconds,
         .low = 0.01, .high = 1e9},
        {"timeout", "S", "Real time for the whole playtest (600)", .number = &p.timeout_seconds, .low = 0.01,
         .high = 1e9},
        {"connect-timeout", "S", "How long the game has to send its world (30)",
         .number = &p.plan.connect_seconds, .low = 0.01, .high = 1e9},
        {"hang-timeout", "S", "How long a silent game has before it counts as hung (20)",
         .number = &p.plan.hang_seconds, .low = 0.01, .high = 1e9},
        {"test-walls", "WHEN",
         "Runs in which explorers lean on every wall: some (each fourth seed), all or none",
         .text = &test_walls},
        {"fail-on", "WHAT", "What gives exit code 1: error (the default), warning or never",
         .text = &fail_on},
        {"ignore", "KIND,...", "Kinds of finding that fail nothing, such as unreached_point",
         .text = &ignore},
        {"min-coverage", "PERCENT", "Fail if less of the floor is covered", .number = &judging.min_coverage,
         .high = 100},
        {"min-finished", "PERCENT", "Fail if fewer of the explorers finish", .number = &judging.min_finished,
         .high = 100},
        {"max-finish-time", "S", "Fail if the median time to finish is longer",
         .number = &judging.max_finish_seconds, .high = 1e9},
        {"max-deaths", "N", "Fail if there are more deaths for each bot", .number = &judging.max_deaths,
         .high = 1e9},
        {"brains", "DIR", "Brain files to offer", .text = &p.plan.brains_dir},
        {"levels", "DIR", "Level files that a world may name", .text = &p.plan.levels_dir},
        {"allow-origin", "ORIGINS", "Take WebSockets too, at UNDERSTUDY_URL, from pages of these origins",
         .text = &p.plan.origins},
        {"no-recording", NULL, "Write no recordings", .flag = &p.plan.no_recording},
        {"quiet", NULL, "Show no progress", .flag = &p.quiet},
    };
    command_line line = {
        "understudy playtest --out DIR [OPTIONS] -- COMMAND...",
        "Runs the game against a private server, and reports what the bots find. The game gets\n"
        "UNDERSTUDY_ADDR, UNDERSTUDY_SEED and UNDERSTUDY_MODE=lockstep.",
        options,
        COUNT_OF(options),
        1,
        INT32_MAX};
    int status, failing, wall_tests;
    if (!options_parse(&line, &argc, &argv, &status))
        return status;
    fault err;
    const char *needed[] = {outputs[0].name, outputs[1].name, outputs[2].name, NULL};
    if (!(*out || fail(&err, "usage", "--out is needed: the folder for the report")) ||
        !choose("--fail-on", fail_on, (const char *[]){"error", "warning", "never"}, &failing, &err) ||
        !choose("--test-walls", test_walls, (const char *[]){"some", "all", "none"}, &wall_tests, &err) ||
        !read_ignored(ignore, &judging.ignored, &err) ||
        !playtest_folder_open(&p.plan.folder, out, needed, &err)) {
        fprintf(stderr, "%s\n", err.message);
        return EXIT_USAGE;
    }
    judging.fail_on_warnings = failing == 1;
    judging.never_fail = failing == 2;
    judging.command = (const char *const *)argv;
    p.plan.command = argv;
    p.run_count = (size_t)runs;
    return run_playtest(&p, seed, wall_tests, jobs < MOST_JOBS ? (size_t)jobs : MOST_JOBS, &judging);
}
