/* What recording costs the server, and how quickly a long recording opens and seeks. */
#include <sched.h>
#include <string.h>

#include "base/rng.h"
#include "base/sys.h"
#include "protocol/frame.h"
#include "sandbox/sandbox.h"
#include "tests/support/daemon.h"
#include "tests/support/in_process.h"
#include "tests/support/paths.h"
#include "tests/support/taped.h"
#include "tests/support/timing.h"

enum { BLOCK_BYTES = 256 << 10, TURN_MESSAGES = 8, SEEKS = 500, ROOM_CELLS = 16 };

typedef struct {
    in_process host;
    buffer frames; /* all that the game sent */
    taped *tape;
} capture;

static void on_input(void *context, const match_input *input, const uint8_t *reply, size_t size) {
    capture *c = context;
    if (c->tape) {
        taped_note(c->tape, c->host.match, input, reply, size);
        if (c->tape->records.size >= BLOCK_BYTES)
            taped_end_block(c->tape);
    } else if (input->kind == INPUT_MESSAGE) {
        size_t start = frame_begin(&c->frames);
        buffer_append(&c->frames, input->bytes, input->size);
        frame_end(&c->frames, start);
    }
}

/* Rooms with wide doors, about 50 cells for each bot. */
static const char *const *rooms_for(int bots) {
    static char cells[256][256];
    static const char *rows[256];
    int side = ROOM_CELLS * (int)ceil(sqrt(50. * bots) / ROOM_CELLS) + 1;
    for (int r = 0; r < side; r++) {
        for (int c = 0; c < side; c++) {
            bool edge = r == 0 || c == 0 || r == side - 1 || c == side - 1;
            bool wall =
                (r % ROOM_CELLS == 0 && c % ROOM_CELLS < 10) || (c % ROOM_CELLS == 0 && r % ROOM_CELLS < 10);
            cells[r][c] = edge || wall ? '#' : '.';
        }
        cells[r][side] = '\0';
        rows[r] = cells[r];
    }
    rows[side] = NULL;
    return rows;
}

static void play_on(in_process *host, const char *game, int bots, double seconds) {
    sandbox_options options = {.bots = bots,
                               .seconds = seconds,
                               .rows = bots > 16 ? rooms_for(bots) : NULL,
                               .client.transport = in_process_transport(host)};
    sandbox_result result;
    fault err;
    if (!sandbox_play(game, &options, &result, &err)) {
        fprintf(stderr, "%s\n", err.message);
        exit(1);
    }
    sandbox_result_free(&result);
}

static void play(capture *c, const char *game, int bots, double seconds) {
    c->host = (in_process){.tap = on_input, .tap_context = c};
    play_on(&c->host, game, bots, seconds);
}

static void pause_for(double seconds) {
    nanosleep(&(struct timespec){0, (long)(seconds * 1e9)}, NULL);
}

/* Two servers take turns at the same messages, so that whatever else the machine does falls on both. */
static void compare_servers(const char *game, int bots, double seconds, bool paced) {
    capture c = {0};
    play(&c, game, bots, seconds);
    daemon_process servers[] = {daemon_start("--log-level error"),
                                daemon_start("--log-level error --record '%s'", path_scratch("recordings"))};
    peer *peers[] = {peer_join(servers[0].address), peer_join(servers[1].address)};
    double before[2] = {0};
    int ticks = 0;
    for (size_t at = 0, end = 0, turn = 0; at < c.frames.size; at = end, turn++) {
        for (size_t side = 0; side < 2; side++) {
            peer *p = peers[(side + turn) % 2];
            end = at;
            for (int i = 0; i < (paced || !ticks ? 1 : TURN_MESSAGES) && end < c.frames.size; i++) {
                size_t size = frame_complete(c.frames.data + end, c.frames.size - end);
                if (!peer_send_bytes(p, c.frames.data + end, size) || !peer_receive_frame(p))
                    abort();
                ticks += side && wire_peek(c.frames.data + end + FRAME_HEADER_BYTES,
                                           size - FRAME_HEADER_BYTES, &(fault){0}) == WIRE_SNAPSHOT;
                end += size;
            }
            if (paced)
                pause_for(1. / 120);
        }
        for (int side = 0; side < 2 && !ticks; side++)
            before[side] = daemon_cpu_seconds(&servers[side]);
    }
    pause_for(0.6); /* for the last block */
    double each_us[2];
    for (int side = 0; side < 2; side++) {
        each_us[side] = (daemon_cpu_seconds(&servers[side]) - before[side]) / ticks * 1e6;
        peer_close(peers[side]);
        daemon_stop(&servers[side]);
    }
    printf("%-7s %5d  %-10s %9.1f %9.1f %+7.1f%%\n", game, bots, paced ? "60 Hz" : "flat out", each_us[0],
           each_us[1], 100 * (each_us[1] / each_us[0] - 1));
    buffer_free(&c.frames);
}

typedef struct {
    in_process host;
    watch *watch;
    double ns[2], bytes;
    int frames;
} onlooker;

static void on_watched_input(void *context, const match_input *input, const uint8_t *reply, size_t size) {
    static const char *const queries[] = {"frame", "frame?bot=1&tree=none"};
    onlooker *o = context;
    if (!match_count(o->host.match).ticks || input->kind != INPUT_MESSAGE)
        return;
    int picked = o->frames++ % 2;
    view_request request = seen_request(queries[picked]);
    view_answer answer = {0};
    double start = thread_ns();
    if (o->watch)
        live_note(&o->watch, o->host.match, input, reply, size);
    live_answer(&o->watch, o->host.match, &request, &answer);
    o->ns[picked] += thread_ns() - start;
    o->bytes += (double)answer.body.size;
    buffer_free(&answer.body);
}

static void time_watching(const char *game, int bots, double seconds) {
    onlooker o = {{.tap = on_watched_input, .tap_context = &o}};
    play_on(&o.host, game, bots, seconds);
    printf("%-7s %5d %9.0f %12.0f %16.0f\n", game, bots, o.bytes / o.frames / 1e3, o.ns[0] / o.frames / 500,
           o.ns[1] / o.frames / 500);
    live_end(&o.watch);
}

static double time_answer(playback *p, const char *query, bool whole) {
    view_request request = seen_request(query);
    uint64_t start = clock_ns();
    view_answer answer = {0};
    if (whole)
        json_decref(seen_in_replay(p, "%s", query));
    else
        playback_answer(p, &request, &answer);
    buffer_free(&answer.body);
    return (double)(clock_ns() - start) / 1e6;
}

static void time_seeks(const char *game, int bots, double seconds) {
    taped tape;
    taped_init(&tape, NULL);
    play(&(capture){.tape = &tape}, game, bots, seconds);
    taped_end(&tape);
    fault err;
    char path[512], query[128];
    snprintf(path, sizeof path, "%s", path_scratch("long" RECORDING_SUFFIX));
    uint64_t start = file_write(path, tape.file.data, tape.file.size, &err) ? clock_ns() : 0;
    recording *source = start ? recording_open(path, &err) : NULL;
    playback *p = source ? playback_create(source, &err) : NULL;
    if (!p) {
        fprintf(stderr, "%s\n", err.message);
        exit(1);
    }
    double open_ms = (double)(clock_ns() - start) / 1e6, seek_ms[SEEKS];
    rng random = rng_stream(1, 0);
    for (int i = 0; i < SEEKS; i++) {
        snprintf(query, sizeof query, "frame?routes=1&time=%f%s", rng_below(&random, 10000) * seconds / 1e4,
                 i % 10 ? "" : "&bot=1&tree=none");
        seek_ms[i] = time_answer(p, query, false);
    }
    time_answer(p, "frame?bot=1&frame=0", true);
    snprintf(query, sizeof query, "frame?bot=1&tree=none&time=%f", seconds);
    double mind_ms = time_answer(p, query, true);
    printf("%-7s %5d %7.0f %7.1f %8.0f %12.2f %11.1f %16.0f\n", game, bots, seconds / 60,
           (double)tape.file.size / 1e6, open_ms, percentile(seek_ms, SEEKS, 0.5),
           percentile(seek_ms, SEEKS, 1), mind_ms);
    playback_destroy(p);
    taped_deinit(&tape);
}

/* Where the system puts threads changes a tick's cost by more than recording does. On one processor that cost
 * is steady, and at its lowest, which is the hardest case for recording. The servers inherit this. */
static void keep_to_one_processor(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
}

int main(void) {
    keep_to_one_processor();
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("\nServer CPU for a tick, over TCP, without and with --record (all threads, user and system, on "
           "one processor)\n"
           "game     bots  pace        plain µs  taped µs    added\n");
    compare_servers("arena", 16, 240, false);
    compare_servers("turf", 16, 240, false);
    compare_servers("turf", 16, 5, true);
    compare_servers("arena", 1000, 8, false);
    compare_servers("turf", 1000, 8, false);
    printf("\nOpening a recording and seeking in it (wall time; a tenth of the seeks have a bot picked)\n"
           "game     bots minutes      MB  open ms  median seek  worst seek  mind at end, ms\n");
    time_seeks("turf", 16, 1800);
    printf("\nA frame for the viewer, on the match's thread, with its events and the tree sent every time\n"
           "game     bots  frame KB  no bot, µs  a bot picked, µs\n");
    time_watching("turf", 16, 20);
    time_watching("turf", 1000, 3);

    return 0;
}
