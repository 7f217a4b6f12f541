#include "net/log.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <uv.h>

#include "base/array.h"
#include "base/limits.h"

enum { MOST_WAITING_BYTES = 1 << 20 };

const char *const log_level_names[LOG_LEVEL_COUNT] = {"debug", "info", "warn", "error", "off"};

struct logger {
    log_level least;
    bool json;
    const char *secret;
    uv_thread_t writer;
    uv_mutex_t lock; /* guards what follows */
    uv_cond_t changed;
    buffer waiting;
    bool ending;
    int64_t second;
    uint32_t lines[LOG_LEVEL_COUNT]; /* in that second */
    uint64_t dropped;
};

static void write_lines(void *context) {
    logger *log = context;
    buffer taken = {0};
    for (bool ending = false; !ending;) {
        uv_mutex_lock(&log->lock);
        while (!log->waiting.size && !log->ending)
            uv_cond_wait(&log->changed, &log->lock);
        buffer spare = taken;
        taken = log->waiting;
        log->waiting = spare;
        ending = log->ending;
        uv_mutex_unlock(&log->lock);
        if (taken.size)
            fwrite(taken.data, 1, taken.size, stderr);
        buffer_clear(&taken);
    }
    buffer_free(&taken);
}

logger *logger_create(log_level least, bool json, const char *secret) {
    logger *log = calloc(1, sizeof *log);
    if (!log)
        return NULL;
    *log = (logger){least, json, secret && *secret ? secret : NULL};
    if (uv_mutex_init(&log->lock) == 0 && uv_cond_init(&log->changed) == 0 &&
        uv_thread_create(&log->writer, write_lines, log) == 0)
        return log;
    free(log);
    return NULL;
}

void logger_destroy(logger *log) {
    if (!log)
        return;
    uv_mutex_lock(&log->lock);
    log->ending = true;
    uv_cond_signal(&log->changed);
    uv_mutex_unlock(&log->lock);
    uv_thread_join(&log->writer);
    uv_cond_destroy(&log->changed);
    uv_mutex_destroy(&log->lock);
    buffer_free(&log->waiting);
    free(log);
}

/* False if the line is over the allowance. `*dropped` is the number lost since the last line. */
static bool admit(logger *log, log_level level, int64_t second, uint64_t *dropped) {
    uv_mutex_lock(&log->lock);
    if (second > log->second)
        memset(log->lines, 0, sizeof log->lines);
    log->second = second;
    bool good = log->lines[level]++ < LIMIT_LOG_LINES && log->waiting.size < MOST_WAITING_BYTES;
    *dropped = log->dropped;
    log->dropped = good ? 0 : log->dropped + 1;
    uv_mutex_unlock(&log->lock);
    if (!good)
        limit_count(LIMIT_ID_LOG_LINES);
    return good;
}

/* A peer's text must not start a line of its own, or steer a terminal. */
static void blank_controls(char *text) {
    for (unsigned char *at = (unsigned char *)text; *at; at++) {
        if (*at == 0xc2 && at[1] < 0xa0)
            at[0] = at[1] = ' ';
        else if (*at < ' ' || *at == 0x7f)
            *at = ' ';
    }
}

static void format_json(buffer *line, const char *time, log_level level, const char *event, uint64_t match,
                        const char *message, uint64_t dropped) {
    json_t *value = json_pack("{ss ss ss so* ss so*}", "time", time, "level", log_level_names[level], "event",
                              event, "match", match ? json_integer((json_int_t)match) : NULL, "message",
                              message, "lines_dropped", dropped ? json_integer((json_int_t)dropped) : NULL);
    char *text = json_dumps(value, JSON_COMPACT);
    if (text)
        buffer_printf(line, "%s\n", text);
    free(text);
    json_decref(value);
}

static void format_text(buffer *line, const char *time, log_level level, const char *event, uint64_t match,
                        char *message, uint64_t dropped) {
    blank_controls(message);
    buffer_printf(line, "%s %-5s %s: ", time, log_level_names[level], event);
    if (match)
        buffer_printf(line, "match %llu: ", (unsigned long long)match);
    buffer_printf(line, dropped ? "%s (%llu earlier lines dropped)\n" : "%s\n", message,
                  (unsigned long long)dropped);
}

void log_line(logger *log, log_level level, const char *event, uint64_t match, const char *format, ...) {
    struct timespec now;
    uint64_t dropped;
    if (level < log->least || !timespec_get(&now, TIME_UTC) || !admit(log, level, now.tv_sec, &dropped))
        return;
    char message[1280], time[48];
    va_list args;
    va_start(args, format);
    text_vformat(message, sizeof message, format, args);
    va_end(args);
    for (char *at = message; log->secret && (at = strstr(at, log->secret)); at += strlen(log->secret))
        memset(at, '*', strlen(log->secret));

    uv_mutex_lock(&log->lock); /* gmtime() has one result for all threads */
    size_t length = strftime(time, sizeof time, "%Y-%m-%dT%H:%M:%S", gmtime(&now.tv_sec));
    snprintf(time + length, sizeof time - length, ".%03dZ", (int)(now.tv_nsec / 1000000));
    size_t start = log->waiting.size;
    if (log->json)
        format_json(&log->waiting, time, level, event, match, message, dropped);
    else
        format_text(&log->waiting, time, level, event, match, message, dropped);
    if (log->waiting.failed)
        log->waiting = (buffer){log->waiting.data, start, log->waiting.capacity};
    uv_cond_signal(&log->changed);
    uv_mutex_unlock(&log->lock);
}
