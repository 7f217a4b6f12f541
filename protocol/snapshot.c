/* Reads a snapshot's header, hands its parts to their readers, and words the faults that they share. */
#include "protocol/snapshot.h"

#include <stdio.h>

enum { MOST_KEYS_SUSPECTED = 32 };

struct wire_reader {
    unpacker memory;
};

wire_reader *wire_reader_create(void) {
    return calloc(1, sizeof(wire_reader));
}

void wire_reader_destroy(wire_reader *reader) {
    if (reader)
        unpacker_free(&reader->memory);
    free(reader);
}

size_t snapshot_format(char *out, size_t size, const char *format, ...) {
    va_list args;
    va_start(args, format);
    size_t length = text_vformat(out, size, format, args);
    va_end(args);
    return length;
}

bool snapshot_wrong(fault *err, const char *key, const msgpack_object *seen, const char *expected) {
    return fail(err, "bad_field", "%s is %s; expected %s", key, object_describe(seen).text, expected);
}

/* Empty if no key of the map resembles `key`. */
static name_text misspelling_of(const char *key, const msgpack_object *map) {
    for (uint32_t i = 0; i < map->via.map.size && i < MOST_KEYS_SUSPECTED; i++) {
        name_text other;
        fault ignored;
        if (snapshot_name(&map->via.map.ptr[i].key, "", &other, &ignored) && strcmp(other.text, key) != 0 &&
            (name_closest(other.text, &key, 1) || strncmp(other.text, key, strlen(key)) == 0))
            return other;
    }
    return (name_text){""};
}

bool snapshot_missing(fault *err, const char *key, const msgpack_object *map) {
    name_text other = misspelling_of(key, map);
    if (other.text[0])
        return fail(err, "bad_field", "%s is missing; is \"%s\" a misspelling of it?", key, other.text);
    return fail(err, "bad_field", "%s is missing", key);
}

bool snapshot_bad_number(fault *err, const char *key, const msgpack_object *seen, float low) {
    double number;
    if (object_number(seen, &number) && isfinite(number) && fabs(number) > LIMIT_COORDINATE)
        return fail_limit(err, COORDINATE, "%s is %g", key, number);
    return snapshot_wrong(err, key, seen, low < 0 ? "a finite number" : "a finite number, at least 0");
}

bool snapshot_bad_vector(fault *err, const char *key, const msgpack_object *seen, int dims) {
    for (int i = 0; seen->type == MSGPACK_OBJECT_ARRAY && seen->via.array.size == (uint32_t)dims && i < dims;
         i++) {
        char part[32];
        float unused;
        snprintf(part, sizeof part, "%s[%d]", key, i);
        if (!snapshot_float(&seen->via.array.ptr[i], part, -LIMIT_COORDINATE, &unused, err))
            return false;
    }
    return fail(err, "bad_field", "%s is %s; expected a list of %d numbers, as world.dims is %d", key,
                object_describe(seen).text, dims, dims);
}

bool snapshot_name(const msgpack_object *o, const char *key, name_text *out, fault *err) {
    if (o->type != MSGPACK_OBJECT_STR)
        return snapshot_wrong(err, key, o, "a name");
    msgpack_object_str name = o->via.str;
    if (name.size > LIMIT_NAME_BYTES)
        return fail_limit(err, NAME_BYTES, "%s has a name of %u bytes", key, name.size);
    size_t length = snapshot_format(out->text, sizeof out->text, "%.*s", (int)name.size, name.ptr);
    if (length != name.size || memcmp(out->text, name.ptr, length) != 0)
        return snapshot_wrong(err, key, o, "UTF-8 text with no NUL");
    return true;
}

static bool read_header(const msgpack_object *root, wire_snapshot *header, fault *err) {
    const msgpack_object *tick = object_get(root, "tick"), *dt = object_get(root, "dt");
    const msgpack_object *applied = object_get(root, "applied");
    if (!tick)
        return snapshot_missing(err, "tick", root);
    header->has_tick = object_integer(tick, &header->tick);
    if (!header->has_tick)
        return snapshot_wrong(err, "tick", tick, "a whole number");
    header->has_applied = applied && object_integer(applied, &header->applied);
    if (applied && !header->has_applied)
        return snapshot_wrong(err, "applied", applied, "a whole number");
    return !dt || snapshot_float(dt, "dt", 0, &header->dt, err);
}

static bool read_parts(const msgpack_object *root, const wire_dialect *dialect, wire_snapshot *header,
                       entity_table *table, game_events *events, buffer *warnings, fault *err) {
    if (!read_header(root, header, err))
        return false;
    const msgpack_object *entities = object_get(root, "entities"), *list = object_get(root, "events");
    static const msgpack_object none = {MSGPACK_OBJECT_ARRAY};
    if (!entities && misspelling_of("entities", root).text[0]) /* a typo must not pass for an empty world */
        return snapshot_missing(err, "entities", root);
    header->columns = entities && entities->type == MSGPACK_OBJECT_MAP;
    if (table && !snapshot_read_entities(entities ? entities : &none, dialect, table, err))
        return false;
    return !list || snapshot_read_events(list, dialect->axes, events, warnings, err);
}

static void forget_names_after(names *table, uint32_t count) {
    while (table->texts.count > count)
        free(table->texts.items[--table->texts.count]);
    table->lengths.count = count;
}

bool wire_read_snapshot(wire_reader *reader, const uint8_t *bytes, size_t size, const wire_dialect *dialect,
                        wire_snapshot *header, entity_table *entities, game_events *events, buffer *warnings,
                        fault *err) {
    msgpack_object root;
    *header = (wire_snapshot){0};
    if (!unpack(&reader->memory, bytes, size, &root, err)) {
        fault ignored;
        header->has_tick =
            unpack_peek(bytes, size, "tick", &root, &ignored) && object_integer(&root, &header->tick);
        return false;
    }
    if (root.type != MSGPACK_OBJECT_MAP)
        return snapshot_wrong(err, "snapshot", &root, "a map");
    game_events before = *events;
    uint32_t kinds = names_count(&dialect->words->kinds), stats = names_count(&dialect->words->stats);
    if (read_parts(&root, dialect, header, entities, events, warnings, err))
        return true;
    events->list.count = before.list.count;
    events->ids.count = before.ids.count;
    events->text.size = before.text.size;
    events->text.failed = false;
    forget_names_after(&dialect->words->kinds, kinds);
    forget_names_after(&dialect->words->stats, stats);
    if (strcmp(err->code, "out_of_memory") != 0)
        fault_prefix(err, "snapshot.");
    return false;
}
