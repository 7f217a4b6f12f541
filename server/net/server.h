/* The daemon, for `serve` and for any program that wants one of its own. One loop owns the sockets and never
 * waits on a match; matches run on a pool of workers. The "loop thread" is whichever has the loop: see
 * relay.h.
 *
 *     server_options options = server_defaults();
 *     options.listen = "127.0.0.1:0";
 *     server *s = server_create(&options, &err);
 *     server_start(s, &err);              // or server_run(s) on this thread
 *     ... connect to server_address(s) ...
 *     server_destroy(s);
 */
#pragma once
#include <uv.h>

#include "match/match.h"
#include "net/log.h"

typedef struct server server;

/* Texts are borrowed for the server's life. */
typedef struct {
    const char *listen; /* HOST:PORT; port 0 lets the system pick; NULL for no TCP listener */
    const char *token;  /* NULL or empty for none, and then only loopback is allowed */
    const char *brains_dir, *levels_dir;
    int workers;  /* 0: one for each processor that the process may use */
    bool on_loop; /* no workers: matches run on the loop thread, which is quicker for one private game */
    log_level log_level;
    bool log_json;
    /* The limits that an operator can set; see docs/limits.md. */
    long long max_connections, max_matches, max_bots;
    long long max_memory_bytes; /* 0: most of what the machine or the container has */
    double max_load; /* the share of the workers' time above which the server is full; 0 for none */
    double handshake_seconds, idle_seconds;
} server_options;

server_options server_defaults(void);

/* Binds the listener and reads the brains folder. NULL on a fault. */
server *server_create(const server_options *options, fault *err);
/* Runs the loop, and returns when the server has stopped. */
void server_run(server *s);
/* The same on a thread of its own. */
bool server_start(server *s, fault *err);
/* Any thread. Stops accepting, tells the clients, and answers them until the last has gone or `seconds` have
 * passed; 0 stops at once. All that a client sent before closing is consumed, unless time runs out. */
void server_drain(server *s, double seconds);
/* Waits for the thread of server_start() to stop. Every tap has been closed by then. */
void server_wait(server *s);
/* Stops the server if need be, and frees it. */
void server_destroy(server *s);

/* The real address, such as "127.0.0.1:40233". */
const char *server_address(const server *s);
const server_options *server_settings(const server *s);
logger *server_log(server *s);
/* Compares in constant time. True if the server has no token. */
bool server_token_fits(const server *s, const char *token, size_t length);

/* ---- Adding to a server: before it runs, or on its loop thread ---- */

uv_loop_t *server_loop(server *s);

/* Called once, on the loop, when the server stops: after any drain, and before the last matches are closed.
 * Close every handle that you put on the loop, or server_run() never returns. */
void server_on_stop(server *s, void (*hook)(void *context), void *context);

/* NULL if the server takes new matches, or else why not: for /readyz. */
const char *server_not_ready(server *s);
/* Adds the Prometheus text for /metrics. */
void server_metrics(server *s, buffer *out);

/* ---- Watching matches ---- */

typedef struct {
    uint64_t number;                 /* from 1, and never used again */
    char name[LIMIT_NAME_BYTES + 1]; /* from `hello`; empty for a match of one connection */
    uint32_t connections;
    match_counts counts;
} match_summary;

/* Sees everything that each match consumes. A match opens with its first message after `hello`. The calls
 * come on the match's thread, one at a time for a match but at once for different ones, and hold that match
 * up. */
typedef struct {
    /* The result is `state` in the other calls. If this is NULL itself, `state` is `context`. */
    void *(*opened)(void *context, const match_summary *which, const match *m);
    /* `reply` is a whole frame, or empty. It has been sent already. Borrows both for the call. */
    void (*consumed)(void *state, const match *m, const match_input *input, const buffer *reply);
    /* After the last seat's INPUT_LEAVE. It may take long. */
    void (*closed)(void *state, const match *m);
    void *context;
    /* May be NULL. Comes before a message or snapshot from a game is consumed, and may point `input` at other
     * bytes, which must last until `consumed`. True makes that an extra input: its reply is not sent, and the
     * game's own comes again. */
    bool (*rewrite)(void *state, const match *m, match_input *input);
} match_tap;

/* Before the server runs. Borrows `tap` for the server's life. */
void server_add_tap(server *s, const match_tap *tap);

/* Loop thread. Calls `visit` for each open match, oldest first. */
void server_each_match(server *s, void (*visit)(void *context, const match_summary *summary), void *context);

/* Work that only reads a match. Embed it in a struct of your own, which must last until `done`. */
typedef struct match_task match_task;
struct match_task {
    /* On the match's thread, between inputs. `state` is that of `tap`, or NULL. */
    void (*work)(match_task *task, const match *m, void *state);
    /* On the loop thread, and never from within server_post(). */
    void (*done)(match_task *task);
    const match_tap *tap; /* may be NULL */
    bool slow;            /* `work` may take more than a few milliseconds */
    match_task *next;     /* the server's */
};

/* Loop thread. False if no such match is open, and then neither function is called; otherwise both are. */
bool server_post(server *s, uint64_t number, match_task *task);
