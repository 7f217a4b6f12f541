/* A recording is a file from anywhere, so every value in it is checked here or where it is used. */
#include "viewer/archive.h"

#include <float.h>

#include "match/seat.h"

#define MOST_POOL_BYTES (UINT32_MAX / 2)
enum { MOST_TEXT_BYTES = 1024 };

const archive_bot *archive_find(const archive *a, uint32_t id) {
    uint32_t number = id == NO_ENTITY ? NO_ENTITY : id_map_get(&a->bot_numbers, id);
    return number == NO_ENTITY ? NULL : &a->bots.items[number];
}

const archive_change *archive_bot_at(const archive *a, uint32_t id, uint32_t frame) {
    const archive_bot *b = archive_find(a, id);
    uint32_t low = 0, high = b ? b->changes.count : 0;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (b->changes.items[middle].frame <= frame)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &b->changes.items[low - 1] : NULL;
}

static const msgpack_object *item(const msgpack_object *list, uint32_t index) {
    bool there = list && list->type == MSGPACK_OBJECT_ARRAY && index < list->via.array.size;
    return there ? &list->via.array.ptr[index] : NULL;
}

static bool read_u32(const msgpack_object *o, uint32_t *out) {
    int64_t number;
    if (!o || !object_integer(o, &number) || number < 0 || number >= UINT32_MAX)
        return false;
    *out = (uint32_t)number;
    return true;
}

static bool read_size(const msgpack_object *o, float *out) {
    double number;
    if (!o || !object_number(o, &number) || !(number >= 0 && number <= FLT_MAX))
        return false;
    *out = (float)number;
    return true;
}

static uint32_t keep_bytes(archive *a, const void *bytes, size_t size) {
    size_t start = a->pool.size;
    a->pool.failed |= start + size > MOST_POOL_BYTES;
    buffer_append(&a->pool, bytes, size);
    return a->pool.failed ? 0 : (uint32_t)start;
}

/* Anything but a text is the empty one. */
static uint32_t keep_text(archive *a, const msgpack_object *o) {
    if (!o || o->type != MSGPACK_OBJECT_STR)
        return 0;
    fault clean; /* whose message is always valid UTF-8 */
    fault_set(&clean, "", "%.*s", o->via.str.size < MOST_TEXT_BYTES ? (int)o->via.str.size : MOST_TEXT_BYTES,
              o->via.str.ptr);
    return keep_bytes(a, clean.message, strlen(clean.message) + 1);
}

static bool add_bot(archive *a, uint32_t id) {
    if (!array_push(&a->bots, (archive_bot){id}))
        return false;
    bool full = 2 * a->bots.count > a->bot_numbers.slots.count;
    if (full && !id_map_reset(&a->bot_numbers, 2 * a->bots.count))
        return false;
    for (uint32_t i = full ? 0 : a->bots.count - 1; i < a->bots.count; i++)
        id_map_add(&a->bot_numbers, a->bots.items[i].id, i);
    return true;
}

/* The bot as of the frame to come, to be edited. NULL if there is no such bot, or memory runs out. */
static archive_change *change(archive *a, uint32_t id) {
    archive_bot *b = (archive_bot *)archive_find(a, id);
    if (!b)
        return NULL;
    archive_change next = b->changes.count ? b->changes.items[b->changes.count - 1] : (archive_change){0};
    if (!b->changes.count || next.frame != a->frames.count) {
        next.frame = a->frames.count;
        a->pool.failed |= !array_push(&b->changes, next);
    }
    return a->pool.failed ? NULL : &b->changes.items[b->changes.count - 1];
}

static bool unpack_record(archive *a, record_bytes bytes, msgpack_object *root) {
    fault ignored;
    return unpack(&a->memory, bytes.data, bytes.size, root, &ignored);
}

static bool index_bots(archive *a, record_bytes bytes) {
    msgpack_object list;
    if (!unpack_record(a, bytes, &list))
        return false;
    const msgpack_object *row;
    for (uint32_t i = 0; (row = item(&list, i)); i++) {
        archive_change born = {a->frames.count, keep_text(a, item(row, 1)), keep_text(a, item(row, 2))};
        uint32_t id;
        if (!read_u32(item(row, 0), &id) || !read_size(item(row, 4), &born.radius) ||
            !read_size(item(row, 5), &born.height))
            return false;
        for (int moves = 0; moves < MOVES_COUNT; moves++)
            if (object_is(item(row, 3), body_moves_names[moves]))
                born.moves = (uint8_t)moves;
        a->pool.failed |= !archive_find(a, id) && !add_bot(a, id);
        archive_change *now = change(a, id);
        if (now)
            *now = born;
    }
    return true;
}

static bool index_trip(archive *a, const msgpack_object *row, int dims) {
    uint32_t id, flags, next;
    if (!read_u32(item(row, 0), &id) || !read_u32(item(row, 1), &flags) || !read_u32(item(row, 2), &next))
        return false;
    archive_change *now = change(a, id);
    if (!now)
        return false;
    now->flags = (uint8_t)flags;
    now->next = next;
    const msgpack_object *points = item(row, 3), *crossings = item(row, 4);
    if (!crossings)
        return true;
    if (points->type != MSGPACK_OBJECT_BIN || crossings->type != MSGPACK_OBJECT_BIN ||
        points->via.bin.size != (size_t)crossings->via.bin.size * (size_t)dims * sizeof(float))
        return false;
    now->steps = crossings->via.bin.size;
    now->dims = (uint8_t)dims;
    now->route = keep_bytes(a, points->via.bin.ptr, points->via.bin.size);
    keep_bytes(a, crossings->via.bin.ptr, crossings->via.bin.size);
    return true;
}

static bool index_trips(archive *a, record_bytes bytes, int dims, double *time) {
    msgpack_object tick;
    double earliest = *time;
    if (!unpack_record(a, bytes, &tick) || !item(&tick, 1) || !object_number(item(&tick, 0), time) ||
        !(*time >= earliest && *time < 1e12))
        return false;
    const msgpack_object *row;
    for (uint32_t i = 0; (row = item(item(&tick, 1), i)); i++)
        if (!index_trip(a, row, dims))
            return false;
    return true;
}

static void index_states(archive *a, const msgpack_object *reply) {
    const msgpack_object *event, *events = object_get(reply, "events");
    for (uint32_t i = 0; (event = item(events, i)); i++) {
        const msgpack_object *type = object_get(event, "type");
        uint32_t id;
        archive_change *now = type && object_is(type, "state") && read_u32(object_get(event, "bot"), &id)
                                  ? change(a, id)
                                  : NULL;
        if (now) {
            now->state = keep_text(a, object_get(event, "to"));
            now->why = keep_text(a, object_get(event, "why"));
        }
    }
}

static void leave_world(archive *a, uint32_t number) {
    if (a->seat_worlds[number])
        a->worlds.items[a->seat_worlds[number] - 1].end = a->frames.count;
    a->seat_worlds[number] = 0;
}

static bool index_world(archive *a, recording_place place, const match_input *input) {
    fault ignored;
    json_t *message = wire_read_value(input->bytes, input->size, &ignored);
    json_object_del(message, "level");
    buffer_clear(&a->reader->warnings);
    seat *s = message ? seat_create(a->reader, message, &ignored) : NULL;
    json_decref(message);
    if (!s)
        return false;
    archive_world world = {place, a->worlds.count, UINT32_MAX, s->dialect, s->feet};
    seat_destroy(a->reader, s);
    for (int i = 0; i < LIMIT_SEATS && !a->seat_worlds[input->seat]; i++)
        if (a->seat_worlds[i])
            world.version = a->worlds.items[a->seat_worlds[i] - 1].version;
    leave_world(a, input->seat);
    a->pool.failed |= !array_push(&a->worlds, world);
    a->seat_worlds[input->seat] = a->worlds.count;
    return true;
}

/* False if a record makes no sense. */
static bool index_step(archive *a, recording_place place, const recording_step *step) {
    if (step->input.kind == INPUT_LEAVE)
        leave_world(a, step->input.seat);
    if ((step->level.data && !index_world(a, place, &step->input)) ||
        (step->bots.data && !index_bots(a, step->bots)))
        return false;
    moment when = {a->frames.count};
    if (when.frame)
        when =
            (moment){when.frame, a->frames.items[when.frame - 1].tick, a->frames.items[when.frame - 1].time};
    uint32_t world = a->seat_worlds[step->input.seat];
    if (step->tick.data &&
        (!world || !index_trips(a, step->tick, a->worlds.items[world - 1].dialect.axes.dims, &when.time)))
        return false;
    msgpack_object message;
    if ((step->tick.data || step->input.kind == INPUT_SKIPPED) &&
        unpack_record(a, (record_bytes){step->input.bytes, step->input.size}, &message)) {
        const msgpack_object *tick = object_get(&message, "tick");
        if (tick)
            object_integer(tick, &when.tick);
        journal_add(&a->journal, &message, true, when);
    }
    if (step->reply.data) {
        if (!unpack_record(a, step->reply, &message))
            return false;
        journal_add(&a->journal, &message, false, when);
        index_states(a, &message);
    }
    if (step->tick.data)
        a->pool.failed |= !array_push(&a->frames, (archive_frame){place, world - 1, when.tick, when.time});
    return true;
}

bool archive_init(archive *a, recording *source, level_store *levels, fault *err) {
    *a = (archive){.source = source, .reader = match_create(&(match_env){.levels = levels})};
    buffer_append(&a->pool, "", 1);
    for (recording_place next = {0}; a->reader && !a->pool.failed && !a->journal.bytes.failed;) {
        recording_place place = next;
        recording_step step;
        if (recording_read(source, &next, &step, &a->damage) != READ_STEP)
            break;
        if (!index_step(a, place, &step)) {
            recording_damaged(source, "a record's contents make no sense", &a->damage);
            break;
        }
    }
    if (!a->reader || a->pool.failed || a->journal.bytes.failed)
        return fail(err, "out_of_memory", "there is not enough memory to open %s", recording_name(source));
    if (a->frames.count)
        return true;
    if (a->damage.code)
        return fail(err, a->damage.code, "%s", a->damage.message);
    return fail(err, "bad_recording", "%s has nothing to show: no snapshot was answered in it. %s",
                recording_name(source), recording_ending(source));
}

void archive_deinit(archive *a) {
    for (uint32_t i = 0; i < a->bots.count; i++)
        array_free(&a->bots.items[i].changes);
    array_free(&a->bots);
    array_free(&a->bot_numbers.slots);
    array_free(&a->frames);
    array_free(&a->worlds);
    buffer_free(&a->pool);
    journal_free(&a->journal);
    match_destroy(a->reader);
    unpacker_free(&a->memory);
}
