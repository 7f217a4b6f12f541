/* Keeps a connection up, and turns its bytes into messages. When a server drains, a spare connection is
 * opened beside the old one, which goes on serving until the new one has been welcomed. */
#include <stdio.h>
#include <uv.h>

#include "client.h"
#include "protocol/frame.h"

#define RETRY_SECONDS 0.1
#define REFUSED_RETRY_SECONDS 1.0
#define HANDSHAKE_SECONDS 10.0
enum { READ_BYTES = 64 << 10 };

double client_now(void) {
    return (double)uv_hrtime() * 1e-9;
}

static bool is_waiting(const understudy *u) {
    return u->requests.count || u->unanswered;
}

void client_send(understudy *u, const buffer *frames) {
    if (!is_waiting(u))
        u->link.heard_at = client_now();
    u->transport.write(u->link.connection, frames->data, frames->size);
}

void client_close_link(understudy *u, client_link *link) {
    if (link->connection)
        u->transport.close(link->connection);
    buffer_free(&link->input);
    *link = (client_link){0};
}

static void leave_server(understudy *u) {
    client_close_link(u, &u->link);
    u->link = u->spare;
    u->spare = (client_link){0};
    u->requests.count = u->unanswered = 0;
    u->has_world_there = u->draining = false;
    u->sent_tick = -1;
}

/* An outage is reported when it begins, and again only if the server turns us away. */
void client_lose_link(understudy *u, const char *why, double retry_seconds) {
    bool is_news =
        !u->outage_reported || (retry_seconds > RETRY_SECONDS && strcmp(why, u->outage_cause) != 0);
    snprintf(u->outage_cause, sizeof u->outage_cause, "%s", why);
    u->outage_reported = true;
    if (is_news && u->realtime && !u->failed) {
        client_fail(u, "no_connection", "no connection to the server at %s: %s; retrying", u->tcp.address,
                    why);
    } else if (is_news && u->link.welcomed && !u->failed) {
        fault notice;
        fault_set(&notice, "no_connection", "lost the server at %s: %s; retrying", u->tcp.address, why);
        u->options.log(u->options.log_context, notice.code, notice.message);
    }
    leave_server(u);
    u->retry_at = client_now() + retry_seconds;
}

static void drop(understudy *u, client_link *link, const char *why, double retry_seconds) {
    if (link == &u->link) {
        client_lose_link(u, why, retry_seconds);
        return;
    }
    client_close_link(u, link);
    u->retry_at = client_now() + retry_seconds;
}

static void open_link(understudy *u, client_link *link) {
    link->connection = u->transport.open(u->transport.context);
    link->heard_at = client_now();
    if (link->connection)
        u->transport.write(link->connection, u->hello.data, u->hello.size);
    else
        drop(u, link, "cannot open a connection", RETRY_SECONDS);
}

static void note_answer(understudy *u, int64_t tick) {
    u->answered_tick = tick;
    u->unanswered = (uint32_t)(u->sent_tick > tick ? u->sent_tick - tick : 0);
}

static void handle_error(understudy *u, client_link *link, const msgpack_object *message, int64_t tick) {
    const understudy_event *fields = (const understudy_event *)message;
    bool fatal = !link->welcomed || understudy_event_number(fields, "fatal") == 1;
    if (!fatal && tick < 0 && client_split_spawn(u))
        return;
    if (link == &u->link)
        client_fail(u, understudy_event_text(fields, "code"), "%s", understudy_event_text(fields, "message"));
    if (fatal) {

        drop(u, link, "it refused the connection", REFUSED_RETRY_SECONDS);
    } else if (tick >= 0) {
        note_answer(u, tick);
        client_note_refused_orders(u, tick);
    } else {
        client_settle_request(u, false);
    }
}

static void handle(understudy *u, client_link *link, const msgpack_object *message) {
    const char *type = understudy_event_text((const understudy_event *)message, "type");
    const msgpack_object *tick_value = object_get(message, "tick");
    int64_t tick = -1;
    if (tick_value)
        object_integer(tick_value, &tick);
    client_take_events(u, object_get(message, "events"), tick);
    if (strcmp(type, "controls") == 0) {
        note_answer(u, tick);
        u->applied_tick = tick;
        u->outage_reported = false;
        if (!client_take_controls(u, object_get(message, "bots")))
            drop(u, link, "its controls are malformed", REFUSED_RETRY_SECONDS);
    } else if (strcmp(type, "error") == 0) {
        handle_error(u, link, message, tick);
    } else if (strcmp(type, "welcome") == 0) {
        link->welcomed = true;
        if (link == &u->link)
            client_send_everything(u);
    } else if (strcmp(type, "draining") == 0) {
        if (link == &u->link)
            u->draining = true;
        else
            drop(u, link, "it is draining", REFUSED_RETRY_SECONDS);
    } else if (name_index(type, (const char *[]){"ready", "spawned", "despawned", "loaded"}, 4) >= 0) {
        client_settle_request(u, true);
    }
}

/* The message is copied with a byte to spare, so that its texts can be ended with a NUL where they lie. */
static void read_message(understudy *u, client_link *link, const uint8_t *bytes, size_t size) {
    if (u->messages_kept == u->messages.count && !array_push(&u->messages, (client_message){0})) {
        drop(u, link, "out of memory", RETRY_SECONDS);
        return;
    }
    client_message *slot = &u->messages.items[u->messages_kept];
    buffer_clear(&slot->bytes);
    buffer_append(&slot->bytes, bytes, size);
    buffer_extend(&slot->bytes, 1);
    msgpack_object message;
    fault err;
    if (slot->bytes.failed || !unpack(&slot->memory, slot->bytes.data, size, &message, &err)) {
        drop(u, link, slot->bytes.failed ? "out of memory" : err.message, REFUSED_RETRY_SECONDS);
        return;
    }
    uint32_t events_before = u->events.count;
    handle(u, link, &message);
    u->messages_kept += u->events.count > events_before;
}

static void read_frames(understudy *u, client_link *link) {
    void *connection = link->connection;
    buffer *in = &link->input;
    size_t used = 0;
    for (size_t size; (size = frame_complete(in->data + used, in->size - used)); used += size) {
        read_message(u, link, in->data + used + FRAME_HEADER_BYTES, size - FRAME_HEADER_BYTES);
        if (link->connection != connection)
            return;
    }
    in->size -= used;
    memmove(in->data, in->data + used, in->size);
    if (in->size >= FRAME_HEADER_BYTES && frame_length(in->data) > (link->welcomed ? INT32_MAX : READ_BYTES))
        drop(u, link, "what answers there is not an Understudy server", REFUSED_RETRY_SECONDS);
}

static void read_link(understudy *u, client_link *link, double seconds) {
    /* It stops as soon as nothing more is due, which saves a system call a frame. */
    for (bool more = true; more && link->connection; seconds = 0) {
        const char *why = "out of memory";
        void *room = buffer_extend(&link->input, READ_BYTES);
        ptrdiff_t got = room ? u->transport.read(link->connection, room, READ_BYTES, seconds, &why) : -1;
        if (got < 0) {
            drop(u, link, why, RETRY_SECONDS);
            return;
        }
        link->input.size -= (size_t)(READ_BYTES - got);
        double now = client_now();
        if (got) {
            link->heard_at = now;
            read_frames(u, link);
        } else if (link->welcomed ? is_waiting(u) && now - link->heard_at > u->options.reply_seconds
                                  : now - link->heard_at > HANDSHAKE_SECONDS) {
            drop(u, link, "it has stopped answering", RETRY_SECONDS);
        }
        more = got && (got == READ_BYTES || link->input.size || (link == &u->link && u->unanswered));
    }
}

void client_pump(understudy *u, double seconds) {
    client_link *wanted = u->draining ? &u->spare : &u->link;
    if (!wanted->connection && client_now() >= u->retry_at)
        open_link(u, wanted);
    if (!u->link.connection && seconds > 0)
        uv_sleep((unsigned)(seconds * 200));
    read_link(u, &u->link, seconds);
    read_link(u, &u->spare, 0);
    if (u->spare.welcomed) {
        leave_server(u);
        client_send_everything(u);
    }
}
