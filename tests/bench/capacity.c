/* What a real server process spends on its bots, for sizing a deployment: CPU, system calls included, and
 * memory. Then what each process spends when one large world is spread over two. */
#include <stdio.h>

#include "load/load.h"
#include "tests/support/daemon.h"

#define WARM_SECONDS 2.0
enum { SPREAD_BOTS = 20000, SPREAD_ROUNDS = 6 };

static void ignore(void *context, const char *code, const char *message) {
    (void)context, (void)code, (void)message;
}

static load *start(load_options options, const char *address) {
    fault err;
    options.client = (understudy_options){.address = address, .log = ignore};
    load *l = load_start(&options, &err);
    if (!l) {
        fprintf(stderr, "%s\n", err.message);
        exit(1);
    }
    load_play(l, WARM_SECONDS);
    return l;
}

static void measure(const char *brain, int matches, int bots) {
    enum { SECONDS = 3 };
    daemon_process d = daemon_start("--workers 1 --max-load 0");
    double idle_mb = daemon_memory_mb(&d, "VmRSS");
    load *l = start((load_options){.matches = matches, .bots = bots, .brain = brain}, d.address);
    load_clear(l);
    double ticks = daemon_metric(&d, "understudy_bot_ticks_total"), before = daemon_cpu_seconds(&d);
    load_play(l, SECONDS);
    load_tally t = load_total(l);
    double ns = 1e9 * (daemon_cpu_seconds(&d) - before);
    ns /= daemon_metric(&d, "understudy_bot_ticks_total") - ticks;
    printf("%-11s %7d %6d %12.0f %12.0f %9.1f %7.2f%%\n", brain, matches, bots, ns, 1e9 / 60 / ns,
           1024 * (daemon_memory_mb(&d, "VmRSS") - idle_mb) / matches / bots,
           100 * (double)t.late / (double)t.frames);
    load_destroy(l);
    daemon_stop(&d);
}

static void measure_spreading(void) {
    daemon_process d[3];
    double before[3];
    for (int i = 0; i < 3; i++)
        d[i] = daemon_start("--workers 1 --max-load 0");
    char both[160];
    snprintf(both, sizeof both, "%s,%s", d[1].address, d[2].address);
    load_options options = {.bots = SPREAD_BOTS, .flat_out = true};
    load *whole = start(options, d[0].address), *spread = start(options, both);
    for (int i = 0; i < 3; i++)
        before[i] = daemon_cpu_seconds(&d[i]);
    for (int round = 0; round < SPREAD_ROUNDS; round++) {
        load_play(whole, 0.5);
        load_play(spread, 0.5);
    }
    double ms[3];
    for (int i = 0; i < 3; i++)
        ms[i] = 1e3 * (daemon_cpu_seconds(&d[i]) - before[i]) / (SPREAD_ROUNDS * 30);
    printf("%d runners in one world: %.2f ms of CPU a tick in one process; in two, %.2f ms (%.0f%%) and %.2f "
           "ms (%.0f%%)\n",
           SPREAD_BOTS, ms[0], ms[1], 100 * ms[1] / ms[0], ms[2], 100 * ms[2] / ms[0]);
    load_destroy(whole);
    load_destroy(spread);
    for (int i = 0; i < 3; i++)
        daemon_stop(&d[i]);
}

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("\nOne server process with one worker, under understudy-load at 60 Hz\n");
    printf("%-11s %7s %6s %12s %12s %9s %8s\n", "brain", "matches", "bots", "ns a bot tick", "bots a core",
           "KB a bot", "late");
    measure("runner", 100, 16);
    measure("runner", 40, 100);
    measure("runner", 5, 1000);
    measure("skirmisher", 100, 16);
    measure("skirmisher", 5, 1000);
    measure_spreading();
    return 0;
}
