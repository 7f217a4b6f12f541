/* What the readers of a snapshot's parts share. A fault's message starts with the field's own name, and each
 * caller puts the way there in front. */
#pragma once
#include "protocol/unpack.h"
#include "protocol/wire.h"

bool snapshot_read_entities(const msgpack_object *value, const wire_dialect *dialect, entity_table *table,
                            fault *err);
bool snapshot_read_events(const msgpack_object *list, axes a, game_events *events, buffer *warnings,
                          fault *err);

/* Both are false. The second names a key of `map` that looks like a misspelling. */
bool snapshot_wrong(fault *err, const char *key, const msgpack_object *seen, const char *expected);
bool snapshot_missing(fault *err, const char *key, const msgpack_object *map);
bool snapshot_bad_number(fault *err, const char *key, const msgpack_object *seen, float low);
bool snapshot_bad_vector(fault *err, const char *key, const msgpack_object *seen, int dims);

/* Copies a text that is valid UTF-8 and within LIMIT_NAME_BYTES. */
typedef struct {
    char text[LIMIT_NAME_BYTES + 1];
} name_text;
bool snapshot_name(const msgpack_object *o, const char *key, name_text *out, fault *err);
/* vsnprintf that leaves valid UTF-8. */
PRINTF_LIKE(3) size_t snapshot_format(char *out, size_t size, const char *format, ...);

/* 0 to 4294967295. */
static inline bool snapshot_u32(const msgpack_object *o, const char *key, uint32_t *out, fault *err) {
    int64_t whole = o->via.i64;
    if ((o->type != MSGPACK_OBJECT_POSITIVE_INTEGER && !object_integer(o, &whole)) ||
        (uint64_t)whole > UINT32_MAX)
        return snapshot_wrong(err, key, o, "a whole number from 0 to 4294967295");
    *out = (uint32_t)whole;
    return true;
}

/* From `low` to LIMIT_COORDINATE. */
static inline bool snapshot_float(const msgpack_object *o, const char *key, float low, float *out,
                                  fault *err) {
    double number;
    if (!object_number(o, &number) || !(number >= low && number <= LIMIT_COORDINATE))
        return snapshot_bad_number(err, key, o, low);
    *out = (float)number;
    return true;
}

/* Any number that a float can hold, or a boolean. */
static inline bool snapshot_value(const msgpack_object *o, float *out) {
    double number = o->type == MSGPACK_OBJECT_BOOLEAN && o->via.boolean;
    if ((o->type != MSGPACK_OBJECT_BOOLEAN && !object_number(o, &number)) ||
        !(fabs(number) <= 0x1.fffffep127))
        return false;
    *out = (float)number;
    return true;
}

static inline bool snapshot_vector(const msgpack_object *o, const char *key, axes a, vec3 *out, fault *err) {
    float game[3] = {0};
    if (o->type != MSGPACK_OBJECT_ARRAY || o->via.array.size != (uint32_t)a.dims)
        return snapshot_bad_vector(err, key, o, a.dims);
    for (int i = 0; i < a.dims; i++) {
        double number;
        if (!object_number(&o->via.array.ptr[i], &number) || !(fabs(number) <= LIMIT_COORDINATE))
            return snapshot_bad_vector(err, key, o, a.dims);
        game[i] = (float)number;
    }
    *out = axes_in(a, game);
    return true;
}

/* Some languages cannot tell an empty list from an empty map. */
static inline bool snapshot_is_empty(const msgpack_object *o) {
    return (o->type == MSGPACK_OBJECT_ARRAY && !o->via.array.size) ||
           (o->type == MSGPACK_OBJECT_MAP && !o->via.map.size);
}
