/* The real binary, for system tests and benchmarks, and raw connections to it that speak JSON text (see
 * message.h). Whatever goes wrong here aborts with a message, which fails the test.
 *
 *     daemon_process d = daemon_start("--workers 2");
 *     peer *p = peer_join(d.address);
 *     peer_expect(p, "ready", "{'type':'world'}");
 *     json_t *controls = peer_ask(p, "{'type':'snapshot','tick':%d}", 0);
 *     peer_close(p);
 *     daemon_stop(&d);
 */
#pragma once
#include <sys/types.h>

#include "tests/support/message.h"

typedef struct {
    pid_t pid;
    char address[64], http_address[64]; /* HOST:PORT */
    char log_path[256];                 /* its stderr */
} daemon_process;

/* Runs `understudy serve` on ports that the system picks, with these arguments (split by the shell), and
 * waits until it listens. It dies with the test. */
PRINTF_LIKE(1) daemon_process daemon_start(const char *format, ...);
/* The same after some shell commands, such as "ulimit -n 64;" or "export UNDERSTUDY_TOKEN=x;". */
daemon_process daemon_start_after(const char *commands, const char *arguments);
/* Waits for it to exit by itself. Aborts unless that was with 0, which catches crashes and sanitizers. */
void daemon_wait(daemon_process *d);
/* SIGINT, and then the same. */
void daemon_stop(daemon_process *d);
/* Its log so far, which lasts until the next call. */
const char *daemon_log(const daemon_process *d);
/* Returns once the log holds the text. */
void daemon_await_log(const daemon_process *d, const char *text);

/* The CPU time that it has used, and a size from /proc/PID/status, such as "VmRSS". */
double daemon_cpu_seconds(const daemon_process *d);
double daemon_memory_mb(const daemon_process *d, const char *field);
/* The body of a GET from its HTTP port, which lasts until the next call. */
const char *daemon_get(const daemon_process *d, const char *path, int *status);
/* A line of /metrics, such as `understudy_bots`. NaN if there is none. */
double daemon_metric(const daemon_process *d, const char *name);

/* Starts a shell command that dies with this thread. It has `out` as its stdout, and no descriptor from
 * `first_closed` up. */
pid_t spawn_shell(const char *line, int out, int first_closed);

/* Runs `understudy ARGUMENTS` through the shell. Returns its exit code, with stdout and stderr in `*output`,
 * which lasts until the next call. */
PRINTF_LIKE(2) int run_understudy(const char **output, const char *format, ...);

typedef struct {
    int socket;
    buffer frame; /* the last one received, with its length */
    json_t *reply;
} peer;

peer *peer_connect(const char *address);
/* Connects and says `hello`. */
peer *peer_join(const char *address);
void peer_close(peer *p);

/* False if the server has closed the connection. */
bool peer_send_bytes(peer *p, const void *bytes, size_t size);
PRINTF_LIKE(2) void peer_send(peer *p, const char *format, ...);
/* Waits for a frame, and leaves it in `p->frame`. False if the server has closed the connection. */
bool peer_receive_frame(peer *p);
/* The same, unpacked; NULL if closed. Like the next two, the result lasts until the next message. */
json_t *peer_receive(peer *p);
/* Sends, and receives. */
PRINTF_LIKE(2) json_t *peer_ask(peer *p, const char *format, ...);
/* The same, and aborts unless the reply has this type. */
PRINTF_LIKE(3) json_t *peer_expect(peer *p, const char *type, const char *format, ...);
