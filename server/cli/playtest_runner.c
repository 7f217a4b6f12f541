#include "cli/playtest_runner.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "cli/game_process.h"
#include "match/recording.h"
#include "net/record_folder.h"
#include "net/web.h"
#include "protocol/frame.h"

enum { CHECK_MS = 20, TAIL_BYTES = 1500 };
/* Game seconds. A game that does not end when its explorers do gets this long to start its next level. */
#define LINGER_SECONDS 15
#define DRAIN_SECONDS 30

typedef struct {
    playtest_plan *plan;
    playtest_run *run;
    server *server;
    game_process game;
    uv_timer_t check;
    uint64_t inputs_seen;
    double quiet_seconds; /* counted in checks, so that time for which the server was busy is left out */

    char stem[64]; /* of its files' names */
    record_folder *recordings;
    web *web;
} runner;

typedef struct {
    runner *runner;
    char *recording; /* a path, or NULL */
    buffer replacement;
    bool flag_due[LIMIT_SEATS];
} watched_match;

/* ---- The tap ---- */

static void *on_opened(void *context, const match_summary *which, const match *m) {
    (void)m;
    runner *r = context;
    watched_match *it = calloc(1, sizeof *it);
    r->run->out_of_memory |= !it;
    if (!it)
        return NULL;
    char name[128];
    snprintf(name, sizeof name, which->number == 1 ? "%s" RECORDING_SUFFIX : "%s-%llu" RECORDING_SUFFIX,
             r->stem, (unsigned long long)which->number);
    *it = (watched_match){r, r->recordings ? playtest_folder_reserve(&r->plan->folder, name) : NULL};
    return it;
}

static void on_closed(void *state, const match *m) {
    watched_match *it = state;
    if (!it)
        return;
    run_leave_match(it->runner->run, m);
    free(it->recording);
    buffer_free(&it->replacement);
    free(it);
}

static void replace_input(watched_match *it, match_input *input, json_t *message) {
    buffer_clear(&it->replacement);
    wire_write_value(&it->replacement, message, NULL, AXES_2D);
    json_decref(message);
    it->runner->run->out_of_memory |= it->replacement.failed;
    if (it->replacement.failed)
        return;
    input->bytes = it->replacement.data + FRAME_HEADER_BYTES;
    input->size = it->replacement.size - FRAME_HEADER_BYTES;
}

/* The run's seed replaces the game's, or a game with a fixed seed would play the same run each time. A run
 * that tests walls tells each new bot so, in a snapshot of its own that runs no tick. */
static bool rewrite(void *state, const match *m, match_input *input) {
    watched_match *it = state;
    if (!it)
        return false;
    const runner *r = it->runner;
    fault ignored;
    wire_type type = wire_peek(input->bytes, input->size, &ignored);
    json_t *world = type == WIRE_WORLD ? wire_read_value(input->bytes, input->size, &ignored) : NULL;
    if (world) {
        json_object_set_new(world, "seed", json_integer(r->run->seed));
        replace_input(it, input, world);
    }
    it->flag_due[input->seat] |= type == WIRE_SPAWN && r->run->tests_walls;
    const seat *s = m->seats[input->seat];
    if (type != WIRE_SNAPSHOT || !it->flag_due[input->seat] || !s)
        return false;
    it->flag_due[input->seat] = false;
    input->kind = INPUT_SKIPPED;
    replace_input(it, input,
                  json_pack("{ss sI sf s[] s[{ss ss si}]}", "type", "snapshot", "tick",
                            (json_int_t)s->last_tick, "dt", 1e-4, "entities", "events", "type", "flag",
                            "name", "test_walls", "value", 1));
    return true;
}

/* What a game sends after its run is complete is left out, so that the report does not depend on how soon the
 * game is stopped. */
static void consumed(void *state, const match *m, const match_input *input, const buffer *reply) {
    const watched_match *it = state;
    if (!it || it->runner->run->outcome == RUN_COMPLETE)
        return;
    runner *r = it->runner;
    run_watch(r->run, m, input, reply, it->recording);
    run_progress now = run_read_progress(r->run);
    if (r->run->outcome == RUN_UNFINISHED &&
        (now.game_seconds >= r->plan->game_seconds || now.done_for >= LINGER_SECONDS)) {
        r->run->outcome = RUN_COMPLETE;
        game_process_stop(&r->game);
    }
}

/* ---- The game ---- */

PRINTF_LIKE(3) static void decide(runner *r, run_outcome outcome, const char *format, ...) {
    if (r->run->outcome != RUN_UNFINISHED)
        return;
    r->run->outcome = outcome;
    va_list args;
    va_start(args, format);
    text_vformat(r->run->how, sizeof r->run->how, format, args);
    va_end(args);
    game_process_stop(&r->game);
}

static void on_check(uv_timer_t *timer) {
    runner *r = timer->data;
    const playtest_plan *plan = r->plan;
    run_progress now = run_read_progress(r->run);
    r->quiet_seconds = now.inputs == r->inputs_seen ? r->quiet_seconds + CHECK_MS / 1000.0 : 0;
    r->inputs_seen = now.inputs;
    run_outcome stop = (run_outcome)atomic_load(&r->plan->stop);
    if (stop != RUN_UNFINISHED)
        decide(r, stop, "%s", playtest_stop_reason(stop));
    else if (!now.inputs && r->quiet_seconds > plan->connect_seconds)
        decide(r, RUN_NEVER_CONNECTED, "it sent no world in %g s (--connect-timeout)", plan->connect_seconds);
    else if (now.done_for > 0 && r->quiet_seconds > plan->hang_seconds)
        decide(r, RUN_COMPLETE, "%s", ""); /* it is showing its results, perhaps */
    else if (now.inputs && r->quiet_seconds > plan->hang_seconds)
        decide(r, RUN_HUNG, "was still running, but had sent nothing for %g s (--hang-timeout)",
               plan->hang_seconds);
}

static void on_game_ended(game_process *game, int64_t status, int signal) {
    runner *r = game->context;
    if (signal)
        decide(r, RUN_CRASHED, "signal %d (%s)", signal, strsignal(signal));
    else
        decide(r, status ? RUN_CRASHED : RUN_EXITED, "exit code %lld", (long long)status);
    server_drain(r->server, DRAIN_SECONDS);
}

static void on_server_stop(void *context) {
    uv_close((uv_handle_t *)&((runner *)context)->check, NULL);
}

/* The recordings take their name from the log, which has found one that is free. */
static bool open_outlets(runner *r, fault *err) {
    const playtest_plan *plan = r->plan;
    snprintf(r->stem, sizeof r->stem, "run-%lld", (long long)r->run->seed);
    r->run->log = playtest_folder_claim(&plan->folder, r->stem, ".log", err);
    if (!r->run->log)
        return false;
    const char *name = strrchr(r->run->log, '/') + 1;
    snprintf(r->stem, sizeof r->stem, "%.*s", (int)strcspn(name, "."), name);
    record_options records = {plan->folder.path, .name = r->stem};
    if (!plan->no_recording && !(r->recordings = record_folder_open(r->server, &records, err)))
        return false;
    return !plan->origins ||
           (r->web = web_open(r->server, &(web_options){"127.0.0.1:0", plan->origins}, err));
}

static bool start_game(runner *r, fault *err) {
    char address[96], seed[48], url[128];
    snprintf(address, sizeof address, "UNDERSTUDY_ADDR=%s", server_address(r->server));
    snprintf(seed, sizeof seed, "UNDERSTUDY_SEED=%lld", (long long)r->run->seed);
    snprintf(url, sizeof url, "UNDERSTUDY_URL=ws%sws", r->web ? web_url(r->web) + strlen("http") : "");
    uv_fs_t request;
    int output = uv_fs_open(NULL, &request, r->run->log, UV_FS_O_WRONLY | UV_FS_O_APPEND, 0, NULL);
    uv_fs_req_cleanup(&request);
    if (output < 0)
        return fail(err, "bad_file", "cannot write %s: %s", r->run->log, uv_strerror(output));
    r->game = (game_process){.ended = on_game_ended, .context = r};
    game_launch launch = {
        r->plan->command,
        (const char *[]){address, seed, "UNDERSTUDY_MODE=lockstep", r->web ? url : NULL, NULL}, output};
    bool started = game_process_start(&r->game, server_loop(r->server), &launch, err);
    uv_fs_close(NULL, &request, output, NULL);
    return started;
}

/* The last whole lines, or NULL if there are none. */
static char *read_tail(const char *path) {
    char text[TAIL_BYTES + 1];
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    bool cut = fseek(file, -TAIL_BYTES, SEEK_END) == 0;
    size_t size = fread(text, 1, TAIL_BYTES, file);
    fclose(file);
    while (size && text[size - 1] == '\n')
        size--;
    text[size] = '\0';
    return size ? strdup(cut && strchr(text, '\n') ? strchr(text, '\n') + 1 : text) : NULL;
}

bool playtest_play(playtest_plan *plan, playtest_run *run, fault *err) {
    server_options options = server_defaults();
    options.listen = "127.0.0.1:0";
    options.on_loop = true;
    options.log_level = LOG_LEVEL_OFF;
    options.max_load = options.idle_seconds = 0;
    options.brains_dir = plan->brains_dir;
    options.levels_dir = plan->levels_dir;
    runner r = {plan, run, server_create(&options, err)};
    if (!r.server)
        return false;
    match_tap tap = {on_opened, consumed, on_closed, &r, rewrite};
    server_add_tap(r.server, &tap);
    uv_timer_init(server_loop(r.server), &r.check);
    r.check.data = &r;
    server_on_stop(r.server, on_server_stop, &r);

    uint64_t start_ns = uv_hrtime();
    bool started = open_outlets(&r, err) && start_game(&r, err);
    if (started)
        uv_timer_start(&r.check, on_check, CHECK_MS, CHECK_MS);
    else
        server_drain(r.server, 0);
    server_run(r.server);
    web_close(r.web);
    if (!record_folder_close(r.recordings))
        fprintf(stderr, "the recording of seed %lld is incomplete; is there room in %s?\n",
                (long long)run->seed, plan->folder.path);
    server_destroy(r.server);
    if (!started)
        return false;
    run->wall_seconds = (double)(uv_hrtime() - start_ns) * 1e-9;
    run->log_tail = read_tail(run->log);
    if (!run_read_progress(run).inputs && (run->outcome == RUN_EXITED || run->outcome == RUN_CRASHED)) {
        char ending[64];
        snprintf(ending, sizeof ending, "%.60s", run->how);
        run->outcome = RUN_NEVER_CONNECTED;
        snprintf(run->how, sizeof run->how, "it ended with %s before it sent a world", ending);
    }
    run_finish(run);
    return true;
}
