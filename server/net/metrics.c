/* The counters that workers keep, and their text for Prometheus. */
#include <string.h>

#include "net/inside.h"

/* The last bucket has no bound. */
static const uint64_t tick_bounds_us[TICK_BUCKETS - 1] = {25,   50,   100,   250,   500,    1000,   2000,
                                                          4000, 8000, 16000, 33000, 100000, 1000000};

void tally_tick(tallies *t, uint64_t ns, uint32_t bots) {
    int bucket = 0;
    while (bucket < TICK_BUCKETS - 1 && ns > 1000 * tick_bounds_us[bucket])
        bucket++;
    t->tick_buckets[bucket]++;
    t->tick_ns += ns;
    t->bot_ticks += bots;
}

/* Codes come from our own source, so there are few, but the text may be a copy. */
void tally_error(tallies *t, const char *code) {
    uv_mutex_lock(&t->error_lock);
    int i = 0;
    while (i < t->code_count && strncmp(t->errors[i].code, code, sizeof t->errors[i].code - 1) != 0)
        i++;
    if (i == t->code_count && i < MOST_CODES)
        strncat(t->errors[t->code_count++].code, code, sizeof t->errors[i].code - 1);
    if (i < MOST_CODES)
        t->errors[i].count++;
    uv_mutex_unlock(&t->error_lock);
}

static void describe(buffer *out, const char *name, const char *type, const char *help) {
    buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_one(buffer *out, const char *name, double value, const char *help) {
    const char *ending = strrchr(name, '_');
    describe(out, name, strcmp(ending, "_total") == 0 ? "counter" : "gauge", help);
    buffer_printf(out, "%s %.15g\n", name, value);
}

static void write_tick_times(buffer *out, tallies *t) {
    describe(out, "understudy_tick_seconds", "histogram",
             "Time from taking a snapshot up to having its controls.");
    unsigned long long count = 0;
    for (int i = 0; i < TICK_BUCKETS - 1; i++)
        buffer_printf(out, "understudy_tick_seconds_bucket{le=\"%g\"} %llu\n",
                      (double)tick_bounds_us[i] / 1e6, count += t->tick_buckets[i]);
    count += t->tick_buckets[TICK_BUCKETS - 1];
    buffer_printf(out,
                  "understudy_tick_seconds_bucket{le=\"+Inf\"} %llu\nunderstudy_tick_seconds_sum %.9f\n"
                  "understudy_tick_seconds_count %llu\n",
                  count, (double)t->tick_ns / 1e9, count);
}

static void write_refusals(buffer *out, tallies *t) {
    describe(out, "understudy_errors_total", "counter", "Errors and warnings sent to games, by code.");
    uv_mutex_lock(&t->error_lock);
    for (int i = 0; i < t->code_count; i++)
        buffer_printf(out, "understudy_errors_total{code=\"%s\"} %llu\n", t->errors[i].code,
                      (unsigned long long)t->errors[i].count);
    uv_mutex_unlock(&t->error_lock);
    describe(out, "understudy_limit_hits_total", "counter", "Times that each limit was met.");
    for (limit_id id = 0; id < LIMIT_COUNT; id++)
        buffer_printf(out, "understudy_limit_hits_total{limit=\"%s\"} %llu\n", limit_name(id),
                      (unsigned long long)limit_hits(id));
}

void server_metrics(server *s, buffer *out) {
    tallies *t = &s->tallies;
    size_t resident = 0;
    uv_resident_set_memory(&resident);
    describe(out, "understudy_build_info", "gauge", "The server's version.");
    buffer_printf(out, "understudy_build_info{version=\"%s\"} 1\n", UNDERSTUDY_VERSION);
    write_one(out, "understudy_ready", !server_not_ready(s), "1 if the server takes new matches.");
    write_one(out, "understudy_draining", s->draining, "1 if the server is shutting down.");
    write_one(out, "understudy_workers", s->options.workers, "Threads that run ticks.");
    write_one(out, "understudy_load_ratio", s->load,
              "Share of the workers' time that matches need at real speed.");
    write_one(out, "understudy_connections", (double)s->connection_count, "Open connections.");
    write_one(out, "understudy_connections_opened_total", (double)s->connections_opened,
              "Connections accepted.");
    write_one(out, "understudy_matches", (double)s->room_count, "Running matches.");
    write_one(out, "understudy_matches_opened_total", (double)s->rooms_opened, "Matches started.");
    write_one(out, "understudy_bots", (double)t->bots, "Bots in running matches.");
    write_one(out, "understudy_stuck_bots", (double)t->stuck_bots, "Bots that are making no headway.");
    write_one(out, "understudy_bot_ticks_total", (double)t->bot_ticks,
              "The bots of a match, added up for each tick.");
    write_one(out, "understudy_skipped_snapshots_total", (double)t->skipped,
              "Realtime snapshots that a newer one overtook.");
    write_one(out, "understudy_received_bytes_total", (double)s->received_bytes, "Bytes read from games.");
    write_tick_times(out, t);
    write_refusals(out, t);
    write_one(out, "process_cpu_seconds_total", (double)capacity_cpu_ns() / 1e9, "User and system CPU time.");
    write_one(out, "process_resident_memory_bytes", (double)resident, "Resident memory.");
}
