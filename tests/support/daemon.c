#include "tests/support/daemon.h"

#include <errno.h>
#include <math.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "base/sys.h"
#include "net/address.h"
#include "protocol/frame.h"
#include "tests/support/paths.h"

enum { PATIENCE_SECONDS = 100 }; /* only there to end a hang */

PRINTF_LIKE(1) _Noreturn static void give_up(const char *format, ...) {
    va_list args;
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
    abort();
}

pid_t spawn_shell(const char *line, int out, int first_closed) {
    pid_t pid = fork();
    if (pid < 0)
        give_up("cannot start a process: %s", strerror(errno));
    if (pid > 0)
        return pid;
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    dup2(out, STDOUT_FILENO);
    closefrom(first_closed);
    execl("/bin/sh", "sh", "-c", line, (char *)NULL);
    _exit(127);
}

daemon_process daemon_start_after(const char *commands, const char *arguments) {
    static int started;
    daemon_process d = {0};
    char line[4096];
    snprintf(line, 64, "daemon-%d-%d.log", (int)getpid(), started++);
    snprintf(d.log_path, sizeof d.log_path, "%s", path_scratch(line));
    int ends[2];
    if (pipe(ends) != 0)
        give_up("cannot make a pipe: %s", strerror(errno));
    snprintf(line, sizeof line,
             "unset UNDERSTUDY_TOKEN; export UNDERSTUDY_LISTEN=127.0.0.1:0 UNDERSTUDY_HTTP=127.0.0.1:0; "
             "%s exec '%s' serve %s 2>'%s'",
             commands, path_built("understudy"), arguments, d.log_path);
    d.pid = spawn_shell(line, ends[1], STDERR_FILENO + 1);
    close(ends[1]);
    FILE *out = fdopen(ends[0], "r");
    while (!d.address[0] && fgets(line, sizeof line, out)) {
        const char *url = strstr(line, "http://");
        if (url)
            sscanf(url, "http://%63[^/ \n]", d.http_address);
        sscanf(line, "listening on %63s", d.address);
    }
    fclose(out);
    if (!d.address[0])
        give_up("understudy serve %s did not start:\n%s", arguments, daemon_log(&d));
    return d;
}

daemon_process daemon_start(const char *format, ...) {
    char arguments[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(arguments, sizeof arguments, format, args);
    va_end(args);
    return daemon_start_after("", arguments);
}

void daemon_wait(daemon_process *d) {
    int status;
    if (waitpid(d->pid, &status, 0) != d->pid || !WIFEXITED(status) || WEXITSTATUS(status) != 0)
        give_up("the server ended badly (wait status %d):\n%s", status, daemon_log(d));
    d->pid = 0;
}

void daemon_stop(daemon_process *d) {
    kill(d->pid, SIGINT);
    daemon_wait(d);
}

const char *daemon_log(const daemon_process *d) {
    static buffer text;
    fault err;
    return file_read(d->log_path, 1 << 30, &text, &err) ? (const char *)text.data : "";
}

void daemon_await_log(const daemon_process *d, const char *text) {
    for (int waited_ms = 0; !strstr(daemon_log(d), text); waited_ms += 5) {
        if (waited_ms > 1000 * PATIENCE_SECONDS)
            give_up("\"%s\" never came in the log:\n%s", text, daemon_log(d));
        uv_sleep(5);
    }
}

double daemon_cpu_seconds(const daemon_process *d) {
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(d->pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        give_up("the server has gone:\n%s", daemon_log(d));
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

double daemon_memory_mb(const daemon_process *d, const char *field) {
    char line[256];
    snprintf(line, sizeof line, "/proc/%d/status", (int)d->pid);
    FILE *status = fopen(line, "r");
    double kilobytes = NAN;
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, field, strlen(field)) == 0)
            kilobytes = strtod(line + strlen(field) + 1, NULL);
    if (status)
        fclose(status);
    return kilobytes / 1024;
}

const char *daemon_get(const daemon_process *d, const char *path, int *status) {
    static buffer text;
    char chunk[4096];
    peer *p = peer_connect(d->http_address);
    snprintf(chunk, sizeof chunk, "GET %s HTTP/1.0\r\nHost: %s\r\nConnection: close\r\n\r\n", path,
             d->http_address);
    peer_send_bytes(p, chunk, strlen(chunk));
    buffer_clear(&text);
    for (ssize_t size; (size = recv(p->socket, chunk, sizeof chunk, 0)) > 0;)
        buffer_append(&text, chunk, (size_t)size);
    buffer_append(&text, "", 1);
    peer_close(p);
    const char *body = strstr((char *)text.data, "\r\n\r\n");
    if (!body)
        give_up("GET %s had no answer", path);
    if (status)
        *status = (int)strtol((char *)text.data + strlen("HTTP/1.x"), NULL, 10);
    return body + 4;
}

double daemon_metric(const daemon_process *d, const char *name) {
    char start[256];
    snprintf(start, sizeof start, "\n%s ", name);
    const char *line = strstr(daemon_get(d, "/metrics", NULL), start);
    return line ? strtod(line + strlen(start), NULL) : NAN;
}

int run_understudy(const char **output, const char *format, ...) {
    static buffer text;
    char arguments[2048], line[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(arguments, sizeof arguments, format, args);
    va_end(args);
    snprintf(line, sizeof line, "'%s' 2>&1 %s", path_built("understudy"), arguments);
    FILE *from = popen(line, "r");
    if (!from)
        give_up("cannot run %s", line);
    buffer_clear(&text);
    for (size_t size; (size = fread(line, 1, sizeof line, from));)
        buffer_append(&text, line, size);
    buffer_append(&text, "", 1);
    *output = (const char *)text.data;
    int status = pclose(from);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

peer *peer_connect(const char *address) {
    struct sockaddr_storage to;
    fault err;
    if (!address_resolve(address, &to, &err))
        give_up("%s", err.message);
    peer *p = calloc(1, sizeof *p);
    p->socket = socket(to.ss_family, SOCK_STREAM, 0);
    socklen_t size = to.ss_family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
    if (p->socket < 0 || connect(p->socket, (struct sockaddr *)&to, size) != 0)
        give_up("cannot connect to %s: %s", address, strerror(errno));
    setsockopt(p->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(p->socket, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){PATIENCE_SECONDS},
               sizeof(struct timeval));
    return p;
}

peer *peer_join(const char *address) {
    peer *p = peer_connect(address);
    peer_expect(p, "welcome", "{'type':'hello','protocol':1}");
    return p;
}

void peer_close(peer *p) {
    close(p->socket);
    buffer_free(&p->frame);
    json_decref(p->reply);
    free(p);
}

bool peer_send_bytes(peer *p, const void *bytes, size_t size) {
    for (size_t at = 0; at < size;) {
        ssize_t sent = send(p->socket, (const char *)bytes + at, size - at, MSG_NOSIGNAL);
        if (sent < 0)
            return false;
        at += (size_t)sent;
    }
    return true;
}

static void send_formatted(peer *p, const char *format, va_list args) {
    json_t *message = message_vjson(format, args);
    buffer frame = {0};
    frame_begin(&frame);
    message_pack_value(&frame, message);
    frame_end(&frame, 0);
    peer_send_bytes(p, frame.data, frame.size);
    buffer_free(&frame);
    json_decref(message);
}

void peer_send(peer *p, const char *format, ...) {
    va_list args;
    va_start(args, format);
    send_formatted(p, format, args);
    va_end(args);
}

static bool receive_bytes(peer *p, size_t size) {
    for (char *to = buffer_extend(&p->frame, size); size;) {
        ssize_t got = recv(p->socket, to, size, MSG_WAITALL);
        if (got < 0 && errno == EAGAIN)
            give_up("the server sent nothing for %d s", PATIENCE_SECONDS);
        if (got <= 0)
            return false;
        to += got;
        size -= (size_t)got;
    }
    return true;
}

bool peer_receive_frame(peer *p) {
    buffer_clear(&p->frame);
    return receive_bytes(p, FRAME_HEADER_BYTES) && receive_bytes(p, frame_length(p->frame.data));
}

json_t *peer_receive(peer *p) {
    json_decref(p->reply);
    p->reply = NULL;
    if (peer_receive_frame(p) &&
        !(p->reply = message_unpack(p->frame.data + FRAME_HEADER_BYTES, p->frame.size - FRAME_HEADER_BYTES)))
        give_up("the server sent a frame that is not MessagePack");
    return p->reply;
}

json_t *peer_ask(peer *p, const char *format, ...) {
    va_list args;
    va_start(args, format);
    send_formatted(p, format, args);
    va_end(args);
    return peer_receive(p);
}

json_t *peer_expect(peer *p, const char *type, const char *format, ...) {
    va_list args;
    va_start(args, format);
    send_formatted(p, format, args);
    va_end(args);
    if (strcmp(message_text(peer_receive(p), "type"), type) != 0)
        give_up("expected \"%s\" in answer to %.200s, but got %s", type, format, message_dump(p->reply));
    return p->reply;
}
