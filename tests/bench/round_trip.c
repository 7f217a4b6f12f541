/* A 16-bot match's round trip over loopback, beside a libuv server that only echoes the same snapshot through
 * one worker thread. Both run as processes of their own, and they take turns at the same pace. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "net/address.h"
#include "tests/support/crowd_frames.h"
#include "tests/support/daemon.h"
#include "tests/support/timing.h"

enum { BLOCKS = 20 };

/* The echo has one message under way at a time, and so needs no queue. */
static struct {
    uv_tcp_t listener, client;
    uv_async_t done;
    uv_sem_t work;
    char in[65536], out[65536];
    size_t size;
} echo;

static void echo_worker(void *unused) {
    (void)unused;
    for (;;) {
        uv_sem_wait(&echo.work);
        memcpy(echo.out, echo.in, echo.size);
        uv_async_send(&echo.done);
    }
}

static void echo_reply(uv_async_t *done) {
    (void)done;
    uv_buf_t bytes = uv_buf_init(echo.out, (unsigned)echo.size);
    uv_try_write((uv_stream_t *)&echo.client, &bytes, 1);
}

static void echo_room(uv_handle_t *handle, size_t suggested, uv_buf_t *room) {
    (void)handle, (void)suggested;
    *room = uv_buf_init(echo.in, sizeof echo.in);
}

static void echo_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *room) {
    (void)stream, (void)room;
    if (size < 0)
        _exit(0);
    if (size > 0) {
        echo.size = (size_t)size;
        uv_sem_post(&echo.work);
    }
}

static void echo_accept(uv_stream_t *listener, int status) {
    (void)status;
    uv_tcp_init(listener->loop, &echo.client);
    uv_accept(listener, (uv_stream_t *)&echo.client);
    uv_tcp_nodelay(&echo.client, 1);
    uv_read_start((uv_stream_t *)&echo.client, echo_room, echo_read);
}

/* The echo ends when the returned connection does. */
static peer *start_echo(void) {
    struct sockaddr_storage address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    uv_ip4_addr("127.0.0.1", 0, (struct sockaddr_in *)&address);
    if (bind(listener, (struct sockaddr *)&address, sizeof(struct sockaddr_in)) != 0 ||
        listen(listener, 1) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0)
        abort();
    if (fork() == 0) {
        uv_thread_t worker;
        uv_loop_t *loop = uv_default_loop();
        uv_sem_init(&echo.work, 0);
        uv_async_init(loop, &echo.done, echo_reply);
        uv_thread_create(&worker, echo_worker, NULL);
        uv_tcp_init(loop, &echo.listener);
        uv_tcp_open(&echo.listener, listener);
        uv_listen((uv_stream_t *)&echo.listener, 1, echo_accept);
        uv_run(loop, UV_RUN_DEFAULT);
    }
    close(listener);
    return peer_connect(address_describe(&address).text);
}

static double exchange_us(peer *p, const buffer *frame, useconds_t pause_us) {
    if (pause_us)
        usleep(pause_us);
    uint64_t start = uv_hrtime();
    if (!peer_send_bytes(p, frame->data, frame->size) || !peer_receive_frame(p))
        abort();
    return (double)(uv_hrtime() - start) / 1e3;
}

static void measure(const daemon_process *d, peer *echoer, bool rows, useconds_t pause_us, size_t block) {
    crowd c = crowd_create(16, rows);
    peer *p = peer_join(d->address);
    buffer frame = {0};
    crowd_world(&c, &frame);
    exchange_us(p, &frame, 0);
    buffer_clear(&frame);
    crowd_spawn(&c, "runner", &frame);
    exchange_us(p, &frame, 0);
    size_t count = BLOCKS * block;
    double *ours = calloc(2 * count, sizeof *ours), *theirs = ours + count;
    for (size_t first = 0; first < count; first += block) {
        for (size_t i = first; i < first + block; i++) {
            buffer_clear(&frame);
            crowd_snapshot(&c, &frame);
            ours[i] = exchange_us(p, &frame, pause_us);
            if (!crowd_apply(&c, &p->frame))
                abort();
        }
        for (size_t i = first; i < first + block; i++)
            theirs[i] = exchange_us(echoer, &frame, pause_us);
    }
    double median = percentile(ours, count, 0.5), echo_median = percentile(theirs, count, 0.5);
    printf("%-8s %9.1f %8.1f %8.1f %12.1f %9.1f %7.2f\n", rows ? "rows" : "columns", pause_us / 1e3, median,
           percentile(ours, count, 0.99), echo_median, percentile(theirs, count, 0.99), median / echo_median);
    free(ours);
    buffer_free(&frame);
    peer_close(p);
    crowd_destroy(&c);
}

int main(void) {
    daemon_process d = daemon_start("--workers 1");
    peer *echoer = start_echo();
    printf("\nRound trip of 16 runners over loopback, in microseconds, beside a libuv echo through one "
           "worker\n");
    printf("%-8s %9s %8s %8s %12s %9s %7s\n", "form", "pause ms", "median", "99%", "echo median", "echo 99%",
           "ratio");
    for (int rows = 0; rows < 2; rows++) {
        measure(&d, echoer, rows, 0, 500);
        measure(&d, echoer, rows, 1000, 50);
        measure(&d, echoer, rows, 16667, 10);
    }
    peer_close(echoer);
    daemon_stop(&d);
    wait(NULL);
    return 0;
}
