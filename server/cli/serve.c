/* `understudy serve`: options, signals and the lines that say where the server is. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#ifndef _WIN32
#include <sys/resource.h>
#endif
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/options.h"
#include "base/sys.h"
#include "cli/commands.h"
#include "net/pool.h"
#include "net/record_folder.h"
#include "net/web.h"

enum { SPARE_FILES = 32, OTHER_STACK_BYTES = 64 << 20, PARENT_CHECK_MS = 500, MOST_TOKEN_BYTES = 1024 };

typedef struct {
    server *server;
    uv_signal_t terminate, interrupt;
    uv_timer_t parent_check;
    long long parent;
    double drain_seconds;
} signals;

/* SIGTERM drains. Ctrl-C, or a second signal, stops at once. Recordings are finished either way. */
static void on_signal(uv_signal_t *handle, int number) {
    signals *watch = handle->data;
    server_drain(watch->server, number == SIGTERM ? watch->drain_seconds : 0);
    watch->drain_seconds = 0;
}

static void on_parent_check(uv_timer_t *timer) {
    signals *watch = timer->data;
    if (uv_kill((int)watch->parent, 0) == UV_ESRCH)
        server_drain(watch->server, 0);
}

static void close_signals(void *context) {
    signals *watch = context;
    uv_close((uv_handle_t *)&watch->parent_check, NULL);
    uv_close((uv_handle_t *)&watch->terminate, NULL);
    uv_close((uv_handle_t *)&watch->interrupt, NULL);
}

static void watch_signals(signals *watch) {
    uv_signal_init(server_loop(watch->server), &watch->terminate);
    uv_signal_init(server_loop(watch->server), &watch->interrupt);
    uv_timer_init(server_loop(watch->server), &watch->parent_check);
    watch->terminate.data = watch->interrupt.data = watch->parent_check.data = watch;
    if (watch->parent)
        uv_timer_start(&watch->parent_check, on_parent_check, 0, PARENT_CHECK_MS);
    uv_signal_start(&watch->terminate, on_signal, SIGTERM);
    uv_signal_start(&watch->interrupt, on_signal, SIGINT);
    server_on_stop(watch->server, close_signals, watch);
}

/* Takes the file descriptors that the system allows, and keeps the connections below that, so that a client
 * gets a clear refusal. A connection may need a second one, for its recording. */
static long long fit_connections(long long wanted) {
#ifndef _WIN32
    struct rlimit files;
    rlim_t needed = (rlim_t)(2 * wanted + SPARE_FILES);
    if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur >= needed)
        return wanted;
    struct rlimit raised = {files.rlim_max < needed ? files.rlim_max : needed, files.rlim_max};
    long long allowed = (long long)(setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised : files).rlim_cur;
    return allowed > SPARE_FILES + 2 ? (allowed - SPARE_FILES) / 2 : 1;
#else
    return wanted;
#endif
}

/* The last line of defence, when one input takes more memory than was left: past this, allocations fail and
 * that match gets an error, where the system would have killed the process. Sanitizers need a vast address
 * space. */
static void cap_memory(const server_options *o) {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 1 << 20); /* a large message's memory goes back to the system with it */
#endif
#if defined(__linux__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    struct rlimit data;
    rlim_t stacks = (rlim_t)(o->workers + 2 + LIMIT_SLOW_THREADS) * POOL_STACK_BYTES + OTHER_STACK_BYTES;
    rlim_t ceiling = (rlim_t)o->max_memory_bytes / 8 * 9 + stacks;
    if (getrlimit(RLIMIT_DATA, &data) == 0 && data.rlim_cur > ceiling)
        setrlimit(RLIMIT_DATA, &(struct rlimit){ceiling, data.rlim_max});
#else
    (void)o;
#endif
}

static bool choose(const char *option_name, const char *word, const char *const *choices, size_t count,
                   int *out, fault *err) {
    *out = name_index(word, choices, count);
    return *out >= 0 ||
           fail(err, "usage", "%s is \"%s\"; %s", option_name, word, name_hint(word, choices, count).text);
}

static bool read_token(const char *path, buffer *text, const char **token, fault *err) {
    if (!file_read(path, MOST_TOKEN_BYTES, text, err))
        return false;
    char *start = (char *)text->data + (strncmp((char *)text->data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    bool is_text = !memchr(text->data, 0, text->size);
    start += strspn(start, " \t\r\n");
    char *end = start + strcspn(start, " \t\r\n");
    if (!is_text || end == start || end[strspn(end, " \t\r\n")])
        return fail(err, "usage", "--token-file %s must hold one token, as UTF-8 text with no spaces", path);
    *end = '\0';
    *token = start;
    return true;
}

int command_serve(int argc, char **argv) {
    server_options o = server_defaults();
    signals watch = {.drain_seconds = 30};
    web_options site = {0};
    record_options records = {0};
    long long workers = 0, memory_mb = 0;
    const char *least = "info", *format = "text", *token_file = NULL;
    const option options[] = {
        {"listen", "HOST:PORT", "Where games connect (127.0.0.1:7411); port 0 picks a free one",
         .text = &o.listen},
        {"http", "HOST:PORT",
         "Where the viewer, /ws, health checks and metrics are (" WEB_DEFAULT_ADDRESS "), or off",
         .text = &site.address},
        {"allow-origin", "ORIGINS",
         "Other pages that may connect, such as http://localhost:8080; commas between",
         .text = &site.origins},
        {"token", "TEXT", "What clients must know; needed beyond loopback. Prefer UNDERSTUDY_TOKEN",
         .text = &o.token},
        {"token-file", "FILE", "Read the token from a file", .text = &token_file},
        {"workers", "N", "Threads that run ticks (one for each processor allowed)", .integer = &workers,
         .low = 1, .high = 1024},
        {"brains", "DIR", "Brain files to offer; they reload when saved", .text = &o.brains_dir},
        {"levels", "DIR", "Level files that a world may name", .text = &o.levels_dir},
        {"record", "DIR", "Record each match to a file in this folder", .text = &records.path},
        {"record-limit", "MB", "The most that the folder's recordings may take (10240)",
         .integer = &records.megabytes, .low = 1, .high = 1e9},
        {"log-level", "LEVEL", "debug, info (the default), warn, error or off", .text = &least},
        {"log-format", "FORMAT", "text (the default) or json", .text = &format},
        {"drain-seconds", "S", "How long clients have to move after SIGTERM (30)",
         .number = &watch.drain_seconds, .high = 86400},
        {"parent", "PID", "Stop when this process has gone", .integer = &watch.parent, .low = 1,
         .high = INT32_MAX},
        {"max-connections", "N", "Connections at a time (10000)", .integer = &o.max_connections, .low = 1,
         .high = 1e6},
        {"max-matches", "N", "Matches at a time (10000)", .integer = &o.max_matches, .low = 1, .high = 1e6},
        {"max-bots", "N", "Bots in all matches (1000000)", .integer = &o.max_bots, .low = 1, .high = 1e9},
        {"max-memory", "MB", "Memory above which new work is refused (80% of what there is)",
         .integer = &memory_mb, .low = 1, .high = 1e9},
        {"max-load", "SHARE", "Workers' time above which new work is refused (0.85; 0 for no limit)",
         .number = &o.max_load, .high = 1},
        {"handshake-seconds", "S", "How long a client has to say hello (10)", .number = &o.handshake_seconds,
         .low = 0.01, .high = 3600},
        {"idle-seconds", "S", "How long a silent game keeps its match (3600; 0 for ever)",
         .number = &o.idle_seconds, .high = 1e9},
    };
    int status, level_index, format_index;
    if (!options_parse(&(command_line){"understudy serve [OPTIONS]",
                                       "Runs the bot server until Ctrl-C or SIGTERM.", options,
                                       COUNT_OF(options), 0, 0},
                       &argc, &argv, &status))
        return status;

    fault err;
    buffer token_text = {0};
    if (choose("--log-level", least, log_level_names, LOG_LEVEL_COUNT, &level_index, &err) &&
        choose("--log-format", format, (const char *[]){"text", "json"}, 2, &format_index, &err) &&
        (!token_file || read_token(token_file, &token_text, &o.token, &err))) {
        o.log_level = (log_level)level_index;
        o.log_json = format_index == 1;
        o.workers = (int)workers;
        o.max_memory_bytes = memory_mb << 20;
        o.max_connections = fit_connections(o.max_connections);
        watch.server = server_create(&o, &err);
    }
    web *w = NULL;
    record_folder *folder = NULL;
    bool has_http = !site.address || strcmp(site.address, "off") != 0;
    bool ready = watch.server &&
                 (!records.path || (folder = record_folder_open(watch.server, &records, &err))) &&
                 (!has_http || (w = web_open(watch.server, &site, &err)));
    if (ready) {
        cap_memory(server_settings(watch.server));
        watch_signals(&watch);
        log_line(server_log(watch.server), LOG_LEVEL_INFO, "started", 0,
                 "understudy %s on %s with %d workers", UNDERSTUDY_VERSION, server_address(watch.server),
                 server_settings(watch.server)->workers);
        if (w)
            printf("viewer at %s\n", web_url(w));
        printf("listening on %s\n", server_address(watch.server));
        fflush(stdout);
        server_run(watch.server);
    } else {
        fprintf(stderr, "%s\n", err.message);
    }
    status = ready ? EXIT_FINE : EXIT_USAGE;
    web_close(w);
    record_folder_close(folder);
    server_destroy(watch.server);
    buffer_free(&token_text);
    return status;
}
