/* `understudy replay`: serves a recording to the viewer, or recomputes it and compares. */
#include <inttypes.h>
#include <signal.h>

#include "base/options.h"
#include "cli/commands.h"
#include "match/rerun.h"
#include "net/capacity.h"
#include "net/pool.h"
#include "net/web.h"

static int report_verdict(const rerun *run, rerun_result result, const fault *err) {
    const recording *source = run->source;
    const char *origin = recording_origin(source);
    uint64_t ticks = run->match ? match_count(run->match).ticks : 0;
    if (result == RERUN_FAILED) {
        fprintf(stderr, "%s\n", err->message);
        if (ticks)
            fprintf(stderr, "The %" PRIu64 " ticks before that came out as recorded.\n", ticks);
        return EXIT_USAGE;
    }
    if (result == RERUN_DIFFERENT) {
        printf("%s differs at %s\n", recording_name(source), err->message);
        if (*origin)
            printf("%s Another build may well decide differently, so this does not show that the recording "
                   "was altered. "
                   "It still plays without --verify.\n",
                   origin);
        return EXIT_FINDING;
    }
    printf("%s verified: %" PRIu64 " ticks, and every reply came out as recorded.\n", recording_name(source),
           ticks);
    const char *notes[] = {recording_ending(source), origin};
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        printf(*notes[i] ? "%s\n" : "%s", notes[i]);
    return EXIT_FINE;
}

typedef struct {
    pool_task task; /* first, so that a task is its check */
    rerun run;
    rerun_result result;
    fault err;
    uv_sem_t ended;
} check;

static work_class run_check(pool_task *task, work_class as) {
    (void)as;
    check *c = (check *)task;
    while ((c->result = rerun_step(&c->run, &c->err)) == RERUN_SAME) {
    }
    uv_sem_post(&c->ended);
    return WORK_NONE;
}

static int verify(recording *source, int workers) {
    check c = {.task.run = run_check, .run.source = source, .result = RERUN_FAILED};
    level_store *levels = level_store_create(NULL);
    pool *threads = pool_create(workers);
    bool started = levels && threads && uv_sem_init(&c.ended, 0) == 0;
    if ((started || fail_memory(&c.err)) &&
        rerun_init(&c.run, source, &(match_env){levels, pool_parallel, threads}, &c.err)) {
        pool_submit(threads, &c.task, WORK_HEAVY);
        uv_sem_wait(&c.ended);
    }
    pool_destroy(threads);
    if (started)
        uv_sem_destroy(&c.ended);
    int status = report_verdict(&c.run, c.result, &c.err);
    rerun_deinit(&c.run);
    level_store_destroy(levels);
    recording_close(source);
    return status;
}

typedef struct {
    server *server;
    uv_signal_t handles[2];
} signals;

static void on_signal(uv_signal_t *handle, int number) {
    (void)number;
    server_drain(handle->data, 0);
}

static void close_signals(void *context) {
    signals *watch = context;
    for (size_t i = 0; i < COUNT_OF(watch->handles); i++)
        uv_close((uv_handle_t *)&watch->handles[i], NULL);
}

static void watch_signals(signals *watch) {
    for (size_t i = 0; i < COUNT_OF(watch->handles); i++) {
        uv_signal_init(server_loop(watch->server), &watch->handles[i]);
        watch->handles[i].data = watch->server;
        uv_signal_start(&watch->handles[i], on_signal, i ? SIGTERM : SIGINT);
    }
    server_on_stop(watch->server, close_signals, watch);
}

/* Where the page opens. */
typedef struct {
    long long tick, bot;
} opening;

static void print_address(const web *w, opening at) {
    printf("viewer at %s", web_url(w));
    if (at.bot >= 0)
        printf("#bot=%lld", at.bot);
    if (at.tick != INT64_MIN)
        printf("%ctick=%lld", at.bot >= 0 ? '&' : '#', at.tick);
    printf("\nCtrl-C stops.\n");
    fflush(stdout);
}

static int show(recording *source, const server_options *settings, web_options site, opening at) {
    fault err;
    signals watch = {0};
    web *w = NULL;
    if ((site.replay = playback_create(source, &err)) && (watch.server = server_create(settings, &err)) &&
        (w = web_open(watch.server, &site, &err))) {
        const json_t *notes = playback_notes(site.replay);
        for (size_t i = 0; i < json_array_size(notes); i++)
            fprintf(stderr, "%s\n", json_string_value(json_array_get(notes, i)));
        watch_signals(&watch);
        print_address(w, at);
        server_run(watch.server);
    } else {
        fprintf(stderr, "%s\n", err.message);
    }
    int status = w ? EXIT_FINE : EXIT_USAGE;
    web_close(w);
    server_destroy(watch.server);
    playback_destroy(site.replay);
    return status;
}

int command_replay(int argc, char **argv) {
    server_options settings = server_defaults();
    settings.listen = NULL;
    settings.on_loop = true;
    web_options site = {.address = "127.0.0.1:0"};
    opening at = {INT64_MIN, -1};
    long long workers = capacity_processors();
    bool verifying = false;
    const option options[] = {
        {"verify", NULL, "Recompute every reply, and name the first tick and bot that differ",
         .flag = &verifying},
        {"workers", "N", "Threads for --verify (one for each processor allowed)", .integer = &workers,
         .low = 1, .high = 1024},
        {"tick", "N", "Open paused at this tick", .integer = &at.tick, .low = -1e18, .high = 1e18},
        {"bot", "ID", "Open with this bot picked", .integer = &at.bot, .high = NO_ENTITY - 1},
        {"http", "HOST:PORT", "Where to serve the viewer (a free port on 127.0.0.1)", .text = &site.address},
        {"token", "TEXT", "What the viewer asks for; needed beyond loopback. Prefer UNDERSTUDY_TOKEN",
         .text = &settings.token},
    };
    int status;
    if (!options_parse(
            &(command_line){"understudy replay FILE [OPTIONS]",
                            "Opens a recording in the viewer, or with --verify recomputes it and compares.",
                            options, COUNT_OF(options), 1, 1},
            &argc, &argv, &status))
        return status;
    fault err;
    recording *source = recording_open(argv[0], &err);
    if (!source) {
        fprintf(stderr, "%s\n", err.message);
        return EXIT_USAGE;
    }
    return verifying ? verify(source, (int)workers) : show(source, &settings, site, at);
}
