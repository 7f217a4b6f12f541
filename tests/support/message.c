#include "tests/support/message.h"

#include <math.h>
#include <msgpack.h>
#include <stdio.h>

#include "protocol/frame.h"
#include "protocol/pack.h"

static void replace_all(char *text, char old, char replacement) {
    for (char *at = strchr(text, old); at; at = strchr(at, old))
        *at = replacement;
}

json_t *message_vjson(const char *format, va_list args) {
    char *text;
    if (vasprintf(&text, format, args) < 0)
        abort();
    replace_all(text, '\'', '"');
    json_error_t problem;
    json_t *value = json_loads(text, JSON_DECODE_ANY | JSON_ALLOW_NUL, &problem);
    if (!value) {
        fprintf(stderr, "bad JSON in a test: %s at %d of %.300s\n", problem.text, problem.position, text);
        abort();
    }
    free(text);
    return value;
}

json_t *message_json(const char *format, ...) {
    va_list args;
    va_start(args, format);
    json_t *value = message_vjson(format, args);
    va_end(args);
    return value;
}

static double number_of(const json_t *value) {
    return json_is_string(value) ? strtod(json_string_value(value), NULL) : json_number_value(value);
}

static bool pack_special(buffer *out, const json_t *map) {
    json_t *whole = json_object_get(map, "$u32"), *list = whole ? whole : json_object_get(map, "$f32");
    json_t *number = json_object_get(map, "$float");
    const char *hex = json_string_value(json_object_get(map, "$hex"));
    if (list)
        pack_bin(out, 4 * json_array_size(list));
    for (size_t i = 0; i < json_array_size(list); i++) {
        double item = number_of(json_array_get(list, i));
        if (whole)
            pack_raw(out, &(uint32_t){(uint32_t)item}, 4);
        else
            pack_raw(out, &(float){(float)item}, 4);
    }
    if (number)
        pack_float(out, (float)number_of(number));
    for (const char *at = hex; at && at[0] && at[1]; at += 2)
        pack_raw(out, &(uint8_t){(uint8_t)strtoul((char[]){at[0], at[1], 0}, NULL, 16)}, 1);
    return list || number || hex;
}

void message_pack_value(buffer *out, const json_t *value) {
    const char *key;
    size_t index;
    json_t *item;
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        if (pack_special(out, value))
            break;
        pack_map(out, json_object_size(value));
        json_object_foreach((json_t *)value, key, item) {
            pack_text(out, key);
            message_pack_value(out, item);
        }
        break;
    case JSON_ARRAY:
        pack_array(out, json_array_size(value));
        json_array_foreach(value, index, item) message_pack_value(out, item);
        break;
    case JSON_STRING:
        pack_text_of(out, json_string_value(value), json_string_length(value));
        break;
    case JSON_INTEGER:
        pack_int64(out, json_integer_value(value));
        break;
    case JSON_REAL:
        pack_double(out, json_real_value(value));
        break;
    default:
        json_is_null(value) ? pack_nil(out) : json_is_true(value) ? pack_true(out) : pack_false(out);
    }
}

static void pack_formatted(buffer *out, const char *format, va_list args) {
    json_t *value = message_vjson(format, args);
    message_pack_value(out, value);
    json_decref(value);
}

void message_pack(buffer *out, const char *format, ...) {
    va_list args;
    va_start(args, format);
    pack_formatted(out, format, args);
    va_end(args);
}

void message_frame(buffer *out, const char *format, ...) {
    size_t start = frame_begin(out);
    va_list args;
    va_start(args, format);
    pack_formatted(out, format, args);
    va_end(args);
    frame_end(out, start);
}

static json_t *real_value(double number) {
    return isfinite(number) ? json_real(number) : json_pack("{s:s}", "$float", isnan(number) ? "nan" : "inf");
}

static json_t *column_value(msgpack_object_bin bin, bool whole) {
    json_t *list = json_array();
    for (uint32_t at = 0; at + 4 <= bin.size; at += 4) {
        uint32_t integer;
        float real;
        memcpy(&integer, bin.ptr + at, 4);
        memcpy(&real, bin.ptr + at, 4);
        json_array_append_new(list, whole ? json_integer(integer) : real_value(real));
    }
    return json_pack("{s:o}", whole ? "$u32" : "$f32", list);
}

static json_t *value_of(const msgpack_object *o, const char *key) {
    json_t *value;
    switch (o->type) {
    case MSGPACK_OBJECT_MAP:
        value = json_object();
        for (uint32_t i = 0; i < o->via.map.size; i++) {
            const msgpack_object_kv *pair = &o->via.map.ptr[i];
            json_t *name = value_of(&pair->key, "");
            if (json_is_string(name))
                json_object_set_new(value, json_string_value(name),
                                    value_of(&pair->val, json_string_value(name)));
            json_decref(name);
        }
        return value;
    case MSGPACK_OBJECT_ARRAY:
        value = json_array();
        for (uint32_t i = 0; i < o->via.array.size; i++)
            json_array_append_new(value, value_of(&o->via.array.ptr[i], ""));
        return value;
    case MSGPACK_OBJECT_STR:
        return json_stringn(o->via.str.size ? o->via.str.ptr : "", o->via.str.size);
    case MSGPACK_OBJECT_BIN:
        return column_value(o->via.bin, strcmp(key, "id") == 0 || strcmp(key, "buttons") == 0);
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return json_integer(o->via.i64);
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return real_value(o->via.f64);
    case MSGPACK_OBJECT_BOOLEAN:
        return json_boolean(o->via.boolean);
    default:
        return json_null();
    }
}

json_t *message_unpack(const uint8_t *bytes, size_t size) {
    msgpack_unpacked result;
    msgpack_unpacked_init(&result);
    size_t at = 0;
    bool good =
        msgpack_unpack_next(&result, (const char *)bytes, size, &at) == MSGPACK_UNPACK_SUCCESS && at == size;
    json_t *value = good ? value_of(&result.data, "") : NULL;
    msgpack_unpacked_destroy(&result);
    return value;
}

json_t *message_at(const json_t *value, const char *path) {
    while (value && *path) {
        size_t length = strcspn(path, ".");
        value = json_is_array(value) ? json_array_get(value, strtoul(path, NULL, 10))
                                     : json_object_getn(value, path, length);
        path += length + (path[length] == '.');
    }
    return (json_t *)value;
}

const char *message_text(const json_t *value, const char *path) {
    const char *text = json_string_value(message_at(value, path));
    return text ? text : "";
}

double message_number(const json_t *value, const char *path) {
    const json_t *found = message_at(value, path);
    return json_is_number(found) ? json_number_value(found) : NAN;
}

json_t *message_event(const json_t *message, const char *type) {
    size_t index;
    json_t *event;
    json_array_foreach(json_object_get(message, "events"), index, event) {
        if (strcmp(message_text(event, "type"), type) == 0)
            return event;
    }
    return NULL;
}

const char *message_dump(const json_t *value) {
    static _Thread_local char texts[4][2048]; /* Check refuses longer messages */
    static _Thread_local unsigned next;
    char *text = texts[next++ % 4],
         *whole = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(7));
    snprintf(text, sizeof texts[0], "%s", whole ? whole : "nothing");
    free(whole);
    replace_all(text, '"', '\'');
    return text;
}
