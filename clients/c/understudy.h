/* The C client of the Understudy bot server.
 *
 * Describe the world and spawn bots once. Then, each frame, add every entity, call understudy_step()
 * (lockstep) or understudy_update() (realtime), and read each bot's controller. The client connects by
 * itself. When the connection is lost it retries, and sends the world, the bots and their standing orders
 * again; the bots' memories start afresh.
 *
 * One thread at a time may use a client. Every argument is copied. Only understudy_step() and
 * understudy_wait() block. Vectors are in the game's own units and axes; a 2D game leaves `z` alone. */
#ifndef UNDERSTUDY_H
#define UNDERSTUDY_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define UNDERSTUDY_NONE UINT32_MAX /* no entity */

typedef struct understudy understudy;

typedef struct {
    float x, y, z;
} understudy_vec;

/* A way to reach a server other than TCP. It carries the bytes that TCP would, lengths included. */
typedef struct {
    /* Starts a connection without waiting. NULL on failure. Two may be open at once. */
    void *(*open)(void *context);
    /* Takes all the bytes without waiting. A failure shows in the next read. */
    void (*write)(void *connection, const void *bytes, size_t size);
    /* Copies out up to `size` bytes, waiting at most `seconds` for the first. Returns how many, or -1 with
     * a static text in `*why` once the connection is lost. */
    ptrdiff_t (*read)(void *connection, void *bytes, size_t size, double seconds, const char **why);
    void (*close)(void *connection);
    void *context;
} understudy_transport;

/* Zero means the default, here and in every struct below. */
typedef struct {
    const char *address;    /* HOST:PORT; by default UNDERSTUDY_ADDR, or else 127.0.0.1:7411 */
    const char *token;      /* by default UNDERSTUDY_TOKEN */
    const char *match;      /* the name of a match that several connections share */
    double stale_seconds;   /* in realtime, controls this old lapse to neutral; 0.25 */
    double connect_seconds; /* how long a blocking call keeps trying to connect; 3 */
    double reply_seconds;   /* how long a silent server keeps its connection; 60 */
    /* Hears each error and warning once. By default they go to stderr. */
    void (*log)(void *context, const char *code, const char *message);
    void *log_context;
    const understudy_transport *transport; /* by default TCP */
} understudy_options;

/* `options` may be NULL. NULL when memory runs out. On Linux, SIGPIPE is ignored from the first TCP
 * connection on unless the game handles it, because a lost server would otherwise kill the game. */
understudy *understudy_create(const understudy_options *options);
void understudy_destroy(understudy *u);

/* ---- Errors ---- */

typedef struct {
    char code[48]; /* the server's, such as "unknown_brain", or "no_connection", "bad_call", ... */
    char message[1024];
} understudy_error;

/* Why the last call that returned false did so. */
const understudy_error *understudy_last_error(const understudy *u);

/* ---- Setting up. False means a bad argument; the server's verdict comes with the next wait, step or
 * update. ---- */

typedef struct {
    uint64_t seed;
    float tick_rate; /* 60 */
    bool realtime;
    int dims;                   /* 2 */
    const char *name;           /* a label for the viewer and for reports */
    const char *const *buttons; /* ends with NULL, as the next two do */
    const char *const *kinds;   /* the game's own, beyond those that the shipped brains know */
    const char *const *rows;    /* the level as a grid, such as "#..#" */
    float cell_size;            /* of `rows`; 1 */
    const char *level; /* JSON: the level, as `understudy level --json` prints it, or more keys for it */
    const char *extra; /* JSON: any other keys of the `world` message, such as {"up": "z"} */
} understudy_world;

/* Starts the match. Called again, it changes the level and removes every bot. */
bool understudy_set_world(understudy *u, const understudy_world *world);

typedef struct {
    const char *moves;   /* "stick" (the default), "thrust", "platformer" or "first_person" */
    float radius, speed; /* needed */
    float accel, turn_rate, height, step, slope;
    bool digital;
    float weapon_range, shot_speed, cooldown;
    const char *extra; /* JSON: any other keys of the body, such as {"gravity": 900} */
} understudy_body;

typedef struct {
    uint32_t id; /* the entity that it drives */
    const char *brain;
    understudy_body body;
    float skill;         /* up to 1; 0.6 */
    bool has_skill;      /* needed only to ask for a skill of 0 */
    const char *params;  /* JSON: overrides of the brain's parameters */
    const char *actions; /* JSON: the brain's actions mapped to buttons */
} understudy_bot;

/* A bot that the server refuses is forgotten, and the others play. */
bool understudy_spawn(understudy *u, const understudy_bot *bot);
bool understudy_despawn(understudy *u, uint32_t id);
/* Adds a brain file to the match, or replaces it under running bots. Call it after understudy_set_world(). */
bool understudy_load_brain(understudy *u, const char *name, const char *yaml);

/* Blocks until the server has answered everything sent so far. False if it refused something, or cannot be
 * reached. */
bool understudy_wait(understudy *u);
/* Whether the server has the world and the bots. */
bool understudy_is_ready(const understudy *u);

/* ---- The snapshot. A mistake here makes the next step or update return false. ---- */

typedef struct {
    uint32_t id;
    const char *kind; /* "player" */
    understudy_vec pos, vel, facing, size;
    float radius;
    uint32_t team;
    bool held; /* by `holder` */
    uint32_t holder;
} understudy_entity;

/* Add everything that exists, each frame. If `vel` is never given, the server works it out. */
void understudy_add(understudy *u, const understudy_entity *entity);
/* A stat of the entity added last. */
void understudy_stat(understudy *u, const char *name, float value);

/* Standing orders, which are sent again after a reconnection. A `radius` of 0 is the default. */
void understudy_goto(understudy *u, uint32_t bot, understudy_vec pos, float radius);
void understudy_stop(understudy *u, uint32_t bot);
void understudy_flag(understudy *u, uint32_t bot, const char *name, float value); /* UNDERSTUDY_NONE: all */
void understudy_skill(understudy *u, uint32_t bot, float skill);
void understudy_debug(understudy *u, uint32_t bot, bool on);
void understudy_sees(understudy *u, uint32_t bot, const uint32_t *ids, size_t count);

/* Things that happened. `source` and `bot` may be UNDERSTUDY_NONE, and `message` and `pos` NULL. */
void understudy_noise(understudy *u, understudy_vec pos, float radius, uint32_t source);
void understudy_damage(understudy *u, uint32_t target, uint32_t source, float amount);
void understudy_check(understudy *u, const char *name, bool ok, const char *message,
                      const understudy_vec *pos);

/* ---- The frame ---- */

/* Lockstep: sends the snapshot and blocks until its controls have come. */
bool understudy_step(understudy *u);
/* Realtime: sends the snapshot and takes the newest controls, without blocking. `dt` is the seconds since the
 * last call, or 0 for one tick. False if an error came; a lost connection is reported once, and retried. */
bool understudy_update(understudy *u, float dt);

/* ---- Controllers and events, which hold until the next step or update ---- */

typedef struct {
    understudy_vec move, aim; /* `move` has x and y only; see the protocol's table of ways of moving */
    uint32_t buttons;         /* bit i is the world's button i; a tap between frames is down for one frame */
    uint32_t pressed, released; /* since the last frame */
} understudy_controller;

/* Neutral for an unknown bot. */
understudy_controller understudy_controls(const understudy *u, uint32_t bot);
/* The button's bit, or 0. */
uint32_t understudy_button(const understudy *u, const char *name);
/* A stick body's `move` as a player would push it: x toward the camera's `right`, y toward its `forward`.
 * Both are the camera's directions in the world, and may be tilted. */
understudy_vec understudy_camera_move(const understudy *u, uint32_t bot, understudy_vec right,
                                      understudy_vec forward);
/* Where a mouse would point: `distance` from `from` along the bot's aim. */
understudy_vec understudy_aim_point(const understudy *u, uint32_t bot, understudy_vec from, float distance);

typedef struct understudy_event understudy_event;

size_t understudy_event_count(const understudy *u);
const understudy_event *understudy_event_at(const understudy *u, size_t index);
bool understudy_event_is(const understudy_event *event, const char *type);
/* An absent key gives UNDERSTUDY_NONE, "", NaN and zero. A boolean reads as a number. */
uint32_t understudy_event_id(const understudy_event *event, const char *key);
const char *understudy_event_text(const understudy_event *event, const char *key);
double understudy_event_number(const understudy_event *event, const char *key);
understudy_vec understudy_event_vec(const understudy_event *event, const char *key);
/* Polyline `index` of a `shapes` event: its name (NULL past the last), and up to `*count` of its points.
 * `*count` becomes the number copied. */
const char *understudy_event_line(const understudy_event *event, size_t index, understudy_vec *points,
                                  size_t *count);

#ifdef __cplusplus
}
#endif
#endif
