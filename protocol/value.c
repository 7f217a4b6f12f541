/* A message's type, and set-up messages as value trees. */
#include <stdio.h>

#include "protocol/snapshot.h"

/* About what Jansson allocates for each, which can be two hundred times the size on the wire. */
enum { VALUE_COST = 40, LIST_COST = 128, MAP_COST = 256, KEY_COST = 96 };

wire_type wire_peek(const uint8_t *bytes, size_t size, fault *err) {
    static const char *const types[WIRE_UNKNOWN] = {"hello",   "world",  "spawn",
                                                    "despawn", "brains", "snapshot"};
    msgpack_object found;
    if (!unpack_peek(bytes, size, "type", &found, err))
        return WIRE_UNKNOWN;
    for (int type = WIRE_SNAPSHOT; type >= 0; type--)
        if (object_is(&found, types[type]))
            return (wire_type)type;
    name_text name;
    if (snapshot_name(&found, "type", &name, err))
        fault_set(err, "unknown_type", "no message type \"%s\"; %s", name.text,
                  name_hint(name.text, types, WIRE_UNKNOWN).text);
    else
        fault_set(err, "bad_message", "the message's type is %s; expected a name such as \"hello\"",
                  object_describe(&found).text);
    return WIRE_UNKNOWN;
}

static size_t tree_cost(const msgpack_object *o) {
    size_t cost = VALUE_COST + (o->type == MSGPACK_OBJECT_STR ? VALUE_COST + o->via.str.size : 0);
    if (o->type == MSGPACK_OBJECT_ARRAY) {
        cost = LIST_COST;
        for (uint32_t i = 0; i < o->via.array.size; i++)
            cost += tree_cost(&o->via.array.ptr[i]);
    } else if (o->type == MSGPACK_OBJECT_MAP) {
        cost = MAP_COST;
        for (uint32_t i = 0; i < o->via.map.size; i++)
            cost += KEY_COST + tree_cost(&o->via.map.ptr[i].val);
    }
    return cost;
}

static bool is_short_enough(const msgpack_object *list, const char *path, limit_id limit, fault *err) {
    if (!list || list->type != MSGPACK_OBJECT_ARRAY || list->via.array.size <= limit_value(limit))
        return true;
    limit_refuse(err, limit, "%s has %u items", path, list->via.array.size);
    return false;
}

/* Building the tree is most of the time that a large message takes, so what is sure to be refused is not
 * built. */
static bool is_worth_building(const msgpack_object *root, fault *err) {
    const msgpack_object *type = object_get(root, "type");
    const msgpack_object *bots = type && object_is(type, "spawn") ? object_get(root, "bots") : NULL;
    const msgpack_object *level = type && object_is(type, "world") ? object_get(root, "level") : NULL;
    if (!is_short_enough(bots, "spawn.bots", LIMIT_ID_BOTS, err) ||
        !is_short_enough(object_get(level, "shapes"), "world.level.shapes", LIMIT_ID_LEVEL_SHAPES, err) ||
        !is_short_enough(object_get(level, "objects"), "world.level.objects", LIMIT_ID_LEVEL_OBJECTS, err))
        return false;
    size_t cost = tree_cost(root);
    return cost <= LIMIT_SETUP_MEMORY ||
           fail_limit(err, SETUP_MEMORY, "the message would take %zu bytes once read", cost);
}

/* In what follows a fault's message starts where the value's path ends, and each caller adds its own step. */
static json_t *convert(const msgpack_object *o, fault *err);

static json_t *made(json_t *value, fault *err) {
    if (!value)
        (void)fail_memory(err);
    return value;
}

static bool is_field_fault(const fault *err) {
    return strcmp(err->code, "bad_field") == 0;
}

static json_t *convert_text(msgpack_object_str text, fault *err) {
    bool has_nul = memchr(text.ptr, 0, text.size);
    json_t *value = has_nul ? NULL : json_stringn(text.ptr, text.size);
    if (value)
        return value;
    /* Jansson gives NULL both for bad UTF-8 and for lack of memory. */
    char *clean = malloc((size_t)text.size + 1);
    if (clean)
        snapshot_format(clean, (size_t)text.size + 1, "%.*s", (int)text.size, text.ptr);
    if (has_nul || (clean && memcmp(clean, text.ptr, text.size) != 0))
        fault_set(err, "bad_field", has_nul ? " holds a NUL; expected text" : " is not valid UTF-8");
    else
        (void)fail_memory(err);
    free(clean);
    return NULL;
}

static json_t *convert_list(msgpack_object_array list, fault *err) {
    json_t *out = made(json_array(), err);
    for (uint32_t i = 0; out && i < list.size; i++) {
        json_t *item = convert(&list.ptr[i], err);
        if (item && (json_array_append_new(out, item) == 0 || fail_memory(err)))
            continue;
        if (is_field_fault(err))
            fault_prefix(err, "[%u]", i);
        json_decref(out);
        return NULL;
    }
    return out;
}

static bool convert_pair(const msgpack_object_kv *pair, json_t *out, fault *err) {
    if (pair->key.type != MSGPACK_OBJECT_STR)
        return true; /* no reader knows such a key */
    json_t *key = convert_text(pair->key.via.str, err);
    if (!key) {
        if (is_field_fault(err))
            fault_prefix(err, " has a key that");
        return false;
    }
    const char *name = json_string_value(key);
    json_t *item = NULL;
    if (json_object_get(out, name))
        fault_set(err, "bad_field", " is given twice");
    else
        item = convert(&pair->val, err);
    bool good = item && (json_object_set_new_nocheck(out, name, item) == 0 || fail_memory(err));
    if (!good && is_field_fault(err))
        fault_prefix(err, ".%.64s", name);
    json_decref(key);
    return good;
}

static json_t *convert_map(msgpack_object_map map, fault *err) {
    json_t *out = made(json_object(), err);
    for (uint32_t i = 0; out && i < map.size; i++) {
        if (!convert_pair(&map.ptr[i], out, err)) {
            json_decref(out);
            return NULL;
        }
    }
    return out;
}

static json_t *convert(const msgpack_object *o, fault *err) {
    double number;
    switch (o->type) {
    case MSGPACK_OBJECT_NIL:
        return json_null();
    case MSGPACK_OBJECT_BOOLEAN:
        return json_boolean(o->via.boolean);
    case MSGPACK_OBJECT_STR:
        return convert_text(o->via.str, err);
    case MSGPACK_OBJECT_ARRAY:
        return convert_list(o->via.array, err);
    case MSGPACK_OBJECT_MAP:
        return convert_map(o->via.map, err);
    default:
        break;
    }
    /* No field takes a bin or an ext, but an unknown key may hold one. A reader that meets it complains. */
    if (!object_number(o, &number))
        return made(json_pack("{s:s}", "unreadable", object_describe(o).text), err);
    if (o->type == MSGPACK_OBJECT_NEGATIVE_INTEGER ||
        (o->type == MSGPACK_OBJECT_POSITIVE_INTEGER && o->via.i64 >= 0))
        return made(json_integer(o->via.i64), err);
    if (isfinite(number))
        return made(json_real(number), err);
    fault_set(err, "bad_field", " is %s; expected a finite number", object_describe(o).text);
    return NULL;
}

json_t *wire_read_value(const uint8_t *bytes, size_t size, fault *err) {
    unpacker memory = {0};
    msgpack_object root;
    json_t *value = NULL;
    if (unpack(&memory, bytes, size, &root, err) && is_worth_building(&root, err)) {
        value = convert(&root, err);
        if (!value && is_field_fault(err)) {
            const msgpack_object *type = object_get(&root, "type");
            name_text name;
            fault ignored;
            fault_prefix(err, "%s", type && snapshot_name(type, "", &name, &ignored) ? name.text : "message");
        }
    }
    unpacker_free(&memory);
    return value;
}
