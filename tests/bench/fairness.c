/* How a 16-bot match fares beside each kind of misbehaving client, on a server with one worker; and how soon
 * each limit refuses. An argument picks the clients whose description holds it, such as "30 MB". */
#include <stdio.h>
#include <string.h>

#include "tests/support/crowd_frames.h"
#include "tests/support/daemon.h"
#include "tests/support/over_limits.h"
#include "tests/support/rogue.h"
#include "tests/support/timing.h"

enum { ANSWERS = 2000 };
#define FRAME_MS (1000.0 / 60)

static double exchange_ms(peer *p, const buffer *frame) {
    uint64_t start = uv_hrtime();
    if (!peer_send_bytes(p, frame->data, frame->size) || !peer_receive_frame(p))
        abort();
    return (double)(uv_hrtime() - start) / 1e6;
}

/* `kind` is -1 for none. */
static void measure_beside(int kind) {
    daemon_process d = daemon_start("--workers 1");
    crowd c = crowd_create(16, true);
    peer *p = peer_join(d.address);
    buffer frame = {0};
    crowd_world(&c, &frame);
    crowd_spawn(&c, "runner", &frame);
    exchange_ms(p, &frame);
    peer_receive_frame(p);
    rogue r;
    if (kind >= 0)
        rogue_start(&r, kind, d.address);
    double ms[ANSWERS], began = (double)uv_hrtime(), cpu = daemon_cpu_seconds(&d);
    int in_time = 0;
    for (int i = 0; i < ANSWERS; i++) {
        uv_sleep(1);
        buffer_clear(&frame);
        crowd_snapshot(&c, &frame);
        ms[i] = exchange_ms(p, &frame);
        in_time += ms[i] <= FRAME_MS;
        if (!crowd_apply(&c, &p->frame))
            abort();
    }
    cpu = (daemon_cpu_seconds(&d) - cpu) / (((double)uv_hrtime() - began) / 1e9);
    printf("%-28s %9.2f%% %8.2f %8.2f %8.2f %9.0f%% %8.0f\n", kind < 0 ? "(alone)" : rogue_name(kind),
           100.0 * in_time / ANSWERS, percentile(ms, ANSWERS, 0.5), percentile(ms, ANSWERS, 0.999),
           percentile(ms, ANSWERS, 1), 100 * cpu, daemon_memory_mb(&d, "VmHWM"));
    if (kind >= 0)
        rogue_stop(&r);
    peer_close(p);
    buffer_free(&frame);
    crowd_destroy(&c);
    daemon_stop(&d);
}

static void measure_refusals(void) {
    char arguments[512];
    snprintf(arguments, sizeof arguments, "--workers 1 --levels %s", over_limit_levels());
    daemon_process d = daemon_start_after("ulimit -d 524288;", arguments);
    printf("\nFrom sending a message past a limit to its refusal, with the server capped at 512 MB\n");
    printf("%-20s %10s %8s %14s\n", "limit", "message MB", "ms", "server CPU ms");
    over_limit one;
    for (int i = 0; over_limit_case(i, &one); i++) {
        peer *p = over_limit_join(&one, d.address);
        double cpu = daemon_cpu_seconds(&d), ms = exchange_ms(p, &one.frame);
        printf("%-20s %10.1f %8.1f %14.1f%s\n", one.limit, (double)one.frame.size / 1048576, ms,
               1e3 * (daemon_cpu_seconds(&d) - cpu),
               memmem(p->frame.data, p->frame.size, "over_limit", 10) ? "" : "  NOT REFUSED AS over_limit");
        peer_close(p);
        buffer_free(&one.frame);
    }
    printf("peak memory %.0f MB\n", daemon_memory_mb(&d, "VmHWM"));
    daemon_stop(&d);
}

int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc < 2)
        measure_refusals();
    printf("\n%d answers to a 16-bot match, in ms, on one worker, beside a client that...\n", ANSWERS);
    printf("%-28s %10s %8s %8s %8s %10s %8s\n", "", "in a frame", "median", "99.9%", "worst", "server CPU",
           "peak MB");
    for (int kind = -1; kind < 0 || rogue_name(kind); kind++)
        if (argc < 2 || kind < 0 || strstr(rogue_name(kind), argv[1]))
            measure_beside(kind);
    return 0;
}
