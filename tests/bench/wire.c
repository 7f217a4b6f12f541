/* What the codec costs for each entity, beside msgpack-c's own unpacking of the same bytes. */
#include <msgpack.h>
#include <stdio.h>

#include "protocol/wire.h"
#include "tests/support/crowd_frames.h"
#include "tests/support/timing.h"

enum { ROUNDS = 15, ENTITIES_A_ROUND = 400000 };

typedef struct {
    wire_reader *reader;
    wire_dialect dialect;
    entity_table table;
    game_events events;
    wire_controls controls;
    msgpack_zone zone;
    buffer snapshot, reply;
} subject;

static void read_ours(subject *s) {
    wire_snapshot header;
    fault err;
    const uint8_t *bytes = s->snapshot.data + 4;
    if (wire_peek(bytes, s->snapshot.size - 4, &err) != WIRE_SNAPSHOT ||
        !wire_read_snapshot(s->reader, bytes, s->snapshot.size - 4, &s->dialect, &header, &s->table,
                            &s->events, NULL, &err))
        abort();
}

static void read_library(subject *s) {
    msgpack_object root;
    msgpack_zone_clear(&s->zone);
    if (msgpack_unpack((char *)s->snapshot.data + 4, s->snapshot.size - 4, NULL, &s->zone, &root) !=
        MSGPACK_UNPACK_SUCCESS)
        abort();
}

static void write_ours(subject *s) {
    buffer_clear(&s->reply);
    wire_write_controls(&s->reply, &s->controls, NULL, AXES_2D);
}

static void measure(uint32_t count, bool rows) {
    static void (*const steps[])(subject *) = {read_ours, read_library, write_ours};
    vocabulary words;
    vocabulary_init(&words);
    subject s = {wire_reader_create(), {AXES_2D, &words, 1}};
    msgpack_zone_init(&s.zone, 512 * (size_t)count + 4096);
    crowd c = crowd_create(count, rows);
    for (int i = 0; i < 2; i++) { /* the first snapshot holds every bot's order */
        buffer_clear(&s.snapshot);
        crowd_snapshot(&c, &s.snapshot);
    }
    read_ours(&s);
    s.controls = (wire_controls){1, !rows, count, s.table.id, s.table.team, &c.pos->x, &c.vel->x};
    double ns[COUNT_OF(steps)][ROUNDS];
    uint32_t repeats = ENTITIES_A_ROUND / count;
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t step = 0; step < COUNT_OF(steps); step++) {
            double start = thread_ns();
            for (uint32_t i = 0; i < repeats; i++)
                steps[step](&s);
            ns[step][round] = (thread_ns() - start) / repeats / count;
        }
    }
    printf("%-8s %8u %12.1f %22.1f %15.1f\n", rows ? "rows" : "columns", count,
           percentile(ns[0], ROUNDS, 0.5), percentile(ns[1], ROUNDS, 0.5), percentile(ns[2], ROUNDS, 0.5));
    crowd_destroy(&c);
    msgpack_zone_destroy(&s.zone);
    wire_reader_destroy(s.reader);
    entities_free(&s.table);
    buffer_free(&s.snapshot);
    buffer_free(&s.reply);
    vocabulary_deinit(&words);
}

int main(void) {
    printf("\nThe codec: median ns of CPU for each entity (id, kind, team, pos, vel)\n");
    printf("%-8s %8s %12s %22s %15s\n", "form", "entities", "read, check", "msgpack_unpack alone",
           "write controls");
    for (int rows = 0; rows < 2; rows++)
        for (size_t i = 0; i < 3; i++)
            measure((uint32_t[]){16, 1000, 20000}[i], rows);
    return 0;
}
