/* The inside of a client. It keeps everything that a new connection must be told (the world, brains, bots and
 * standing orders), so a connection can be dropped at any moment. */
#pragma once
#include <jansson.h>

#include "base/id_map.h"
#include "base/names.h"
#include "protocol/unpack.h"
#include "understudy.h"

typedef enum { ORDER_GOTO, ORDER_FLAG, ORDER_SKILL, ORDER_DEBUG, ORDER_SEES } client_order_kind;

typedef struct {
    client_order_kind kind;
    uint32_t flag; /* in understudy.flags */
    buffer event;  /* packed; empty once the order no longer stands */
    bool unsent;
    int refusals;
    int64_t tick; /* when it was last sent */
} client_order;

typedef ARRAY(client_order) client_orders;

typedef struct {
    uint32_t id;
    json_t *spec;
    uint32_t request; /* the spawn message that last carried it, or 0 if it has yet to be sent */
    bool accepted;    /* by any server so far */
    client_orders orders;
    understudy_controller pad;
    uint32_t held, pressed; /* as the server last said, and all presses since the last frame */
} client_bot;

typedef struct {
    char *name;
    json_t *message;
    uint32_t request;
} client_brain;

typedef enum {
    REQUEST_WORLD,
    REQUEST_SPAWN,
    REQUEST_SPAWN_MANY,
    REQUEST_DESPAWN,
    REQUEST_BRAIN
} client_request_kind;

typedef struct {
    client_request_kind kind;
    uint32_t number;
} client_request;

typedef struct {
    void *connection; /* NULL while there is none */
    buffer input;
    bool welcomed;
    double heard_at; /* or when it was opened, or began to wait */
} client_link;

/* A message from the server, kept for as long as its events can be read. */
typedef struct {
    buffer bytes;
    unpacker memory;
} client_message;

enum { COLUMN_VEL, COLUMN_FACING, COLUMN_SIZE, COLUMN_RADIUS, COLUMN_TEAM, COLUMN_HOLDER, COLUMN_COUNT };

typedef struct {
    ARRAY(understudy_entity) entities;
    ARRAY(uint32_t) kinds;
    uint32_t used;     /* bit c: some snapshot of this world has needed column c */
    bool last_refused; /* so its stats are dropped too */
    names stat_names;
    ARRAY(float) stats[LIMIT_STATS]; /* each as long as its last entity that has it */
    buffer events;                   /* those that are not standing orders, packed */
    uint32_t event_count;
} client_snapshot;

typedef struct {
    char *address;
    struct tcp_link *parked; /* closed, but still looking up the host */
} client_tcp;

struct understudy {
    understudy_options options; /* with defaults filled in, and its texts left out */
    understudy_transport transport;
    client_tcp tcp;
    buffer hello;

    client_link link;
    client_link spare; /* being opened while `link` drains */
    bool draining, outage_reported;
    char outage_cause[128];
    double retry_at;
    ARRAY(client_request) requests; /* sent and not yet answered, oldest first */
    uint32_t request_count, world_request;
    bool has_world_there;
    buffer output;

    buffer world;           /* its frame */
    bool realtime, stepped; /* `stepped`: a playtest has turned a realtime world into lockstep */
    int dims;
    bool y_up;
    names buttons, kinds, flags;
    ARRAY(client_brain) brains;
    ARRAY(client_bot) bots;
    id_map bot_numbers;
    bool unsent_bots, unsent_orders;
    client_orders orders; /* flags for all bots */

    client_snapshot snapshot;
    int64_t tick, sent_tick, answered_tick, applied_tick; /* the last three are -1 for none */
    uint32_t unanswered;
    float unsent_dt;
    double controls_at;

    ARRAY(client_message) messages;
    uint32_t messages_kept;
    ARRAY(const msgpack_object *) events;
    bool events_seen; /* a step or update has returned them, so the next read starts afresh */

    understudy_error error;
    bool failed; /* since the last wait, step or update */
};

/* client.c. client_fail() logs the problem and is false; the first of a frame is the one kept. */
PRINTF_LIKE(3) bool client_fail(understudy *u, const char *code, const char *format, ...);
bool client_fail_memory(understudy *u);
bool client_has_world(understudy *u); /* fails if not */
char *client_copy_text(const char *text);

/* link.c */
double client_now(void);
void client_send(understudy *u, const buffer *frames);
/* Connects if need be, and handles what has arrived, waiting at most `seconds` for something. */
void client_pump(understudy *u, double seconds);
void client_close_link(understudy *u, client_link *link);
void client_lose_link(understudy *u, const char *why, double retry_seconds);

/* setup.c */
client_bot *client_find_bot(const understudy *u, uint32_t id);
void client_send_everything(understudy *u);
void client_send_spawns(understudy *u);
void client_settle_request(understudy *u, bool accepted);
/* If the oldest request spawned several bots, takes it as refused and asks for each by itself. */
bool client_split_spawn(understudy *u);
void client_forget_world(understudy *u);

/* snapshot.c */
void client_send_snapshot(understudy *u);
void client_clear_entities(understudy *u);
void client_free_snapshot(client_snapshot *snapshot);

/* orders.c */
/* Counts the unsent orders. With `out`, packs them and marks them sent. */
uint32_t client_pack_orders(understudy *u, buffer *out);
void client_resend_orders(understudy *u, client_orders *orders);
void client_mark_orders_unsent(understudy *u);
void client_note_refused_orders(understudy *u, int64_t tick);
void client_end_goto(understudy *u, uint32_t id, int64_t tick);
void client_free_orders(client_orders *orders);

/* controls.c */
bool client_take_controls(understudy *u, const msgpack_object *bots);
void client_take_events(understudy *u, const msgpack_object *events, int64_t tick);
void client_show_controls(understudy *u, bool lapsed);

/* tcp.c */
understudy_transport client_tcp_transport(client_tcp *tcp);
void client_tcp_free(client_tcp *tcp);
