/* A client's life, its errors, and the calls that end a frame. */
#include "client.h"

#include <stdio.h>

#include "protocol/wire.h"

/* How far a realtime game runs ahead of a stalled server before it holds its snapshots back. */
enum { MOST_UNANSWERED = 64 };
#define LONGEST_READ_SECONDS 0.05

bool client_fail(understudy *u, const char *code, const char *format, ...) {
    understudy_error error;
    snprintf(error.code, sizeof error.code, "%s", code);
    va_list args;
    va_start(args, format);
    text_vformat(error.message, sizeof error.message, format, args);
    va_end(args);
    if (strcmp(error.message, u->error.message) != 0)
        u->options.log(u->options.log_context, error.code, error.message);
    if (!u->failed)
        u->error = error;
    u->failed = true;
    return false;
}

bool client_fail_memory(understudy *u) {
    return client_fail(u, "out_of_memory", "the client ran out of memory");
}

char *client_copy_text(const char *text) {
    char *copy = malloc(strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

const understudy_error *understudy_last_error(const understudy *u) {
    return &u->error;
}

static void log_to_stderr(void *context, const char *code, const char *message) {
    (void)context;
    fprintf(stderr, "understudy: %s (%s)\n", message, code);
}

static const char *setting(const char *given, const char *variable, const char *otherwise) {
    const char *value = given ? given : getenv(variable);
    return value && *value ? value : otherwise;
}

understudy *understudy_create(const understudy_options *options) {
    understudy *u = calloc(1, sizeof *u);
    if (!u)
        return NULL;
    understudy_options o = options ? *options : (understudy_options){0};
    u->options = (understudy_options){
        .stale_seconds = o.stale_seconds > 0 ? o.stale_seconds : 0.25,
        .connect_seconds = o.connect_seconds > 0 ? o.connect_seconds : 3,
        .reply_seconds = o.reply_seconds > 0 ? o.reply_seconds : 60,
        .log = o.log ? o.log : log_to_stderr,
        .log_context = o.log_context,
    };
    u->tcp.address = client_copy_text(setting(o.address, "UNDERSTUDY_ADDR", "127.0.0.1:7411"));
    u->transport = o.transport ? *o.transport : client_tcp_transport(&u->tcp);
    u->sent_tick = u->answered_tick = u->applied_tick = -1;
    u->dims = 2;

    json_t *hello = json_pack("{ss si ss* ss*}", "type", "hello", "protocol", WIRE_PROTOCOL, "token",
                              setting(o.token, "UNDERSTUDY_TOKEN", NULL), "match", o.match);
    wire_write_value(&u->hello, hello, NULL, AXES_2D);
    json_decref(hello);
    if (u->tcp.address && !u->hello.failed)
        return u;
    understudy_destroy(u);
    return NULL;
}

void understudy_destroy(understudy *u) {
    if (!u)
        return;
    client_close_link(u, &u->link);
    client_close_link(u, &u->spare);
    client_forget_world(u);
    for (uint32_t i = 0; i < u->brains.count; i++) {
        free(u->brains.items[i].name);
        json_decref(u->brains.items[i].message);
    }
    for (uint32_t i = 0; i < u->messages.count; i++) {
        buffer_free(&u->messages.items[i].bytes);
        unpacker_free(&u->messages.items[i].memory);
    }
    array_free(&u->brains);
    array_free(&u->messages);
    array_free(&u->events);
    array_free(&u->requests);
    buffer_free(&u->hello);
    buffer_free(&u->output);
    client_tcp_free(&u->tcp);
    free(u);
}

bool understudy_is_ready(const understudy *u) {
    return u->has_world_there && !u->requests.count && !u->unsent_bots;
}

static void forget_seen_events(understudy *u) {
    if (u->events_seen)
        u->events.count = u->messages_kept = 0;
    u->events_seen = false;
}

static bool verdict(understudy *u) {
    bool fine = !u->failed;
    u->failed = false;
    return fine;
}

/* One turn of a blocking call. False once the server has been out of reach for too long. */
static bool keep_waiting(understudy *u, double *lost_at) {
    client_pump(u, LONGEST_READ_SECONDS);
    if (u->link.connection)
        return true;
    if (!*lost_at)
        *lost_at = client_now();
    if (u->failed)
        return false;
    return client_now() - *lost_at < u->options.connect_seconds ||
           client_fail(
               u, "no_connection",
               "no server answers at %s: %s; start one with `understudy serve`, or set UNDERSTUDY_ADDR",
               u->tcp.address, u->outage_cause);
}

bool understudy_wait(understudy *u) {
    forget_seen_events(u);
    double lost_at = 0;
    do
        client_send_spawns(u);
    while ((!u->link.welcomed || u->requests.count) && keep_waiting(u, &lost_at));
    return verdict(u);
}

bool client_has_world(understudy *u) {
    return u->world.size ||
           client_fail(u, "bad_call", "there is no world; call understudy_set_world() first");
}

static bool end_frame(understudy *u, bool lapsed) {
    client_show_controls(u, lapsed);
    client_clear_entities(u);
    u->events_seen = true;
    u->tick++;
    return verdict(u);
}

bool understudy_step(understudy *u) {
    forget_seen_events(u);
    double lost_at = 0;
    while (u->answered_tick != u->tick && client_has_world(u)) {
        if (u->link.welcomed && u->sent_tick != u->tick)
            client_send_snapshot(u);
        if ((u->link.welcomed && u->sent_tick != u->tick) || !keep_waiting(u, &lost_at))
            break;
    }
    u->unsent_dt = 0;
    buffer_clear(&u->snapshot.events);
    u->snapshot.event_count = 0;
    return end_frame(u, u->applied_tick != u->tick);
}

bool understudy_update(understudy *u, float dt) {
    u->unsent_dt += dt > 0 ? dt : 0;
    if (u->stepped)
        return understudy_step(u);
    forget_seen_events(u);
    client_pump(u, 0);
    if (client_has_world(u) && u->has_world_there && u->unanswered < MOST_UNANSWERED)
        client_send_snapshot(u);
    /* What happened before there was a match to hear it is old news. */
    if (u->sent_tick == u->tick || !u->has_world_there || u->snapshot.events.size > LIMIT_FRAME_BYTES / 32) {
        u->unsent_dt = 0;
        buffer_clear(&u->snapshot.events);
        u->snapshot.event_count = 0;
    }
    return end_frame(u, client_now() - u->controls_at > u->options.stale_seconds);
}
