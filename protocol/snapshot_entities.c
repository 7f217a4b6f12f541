/* A snapshot's entities, from rows or from columns, into the entity table. This runs for every entity on
 * every tick, so the loops only notice that something is wrong, and slower code then finds out what. */
#include <stdio.h>

#include "protocol/snapshot.h"

static bool learn_name(names *table, limit_id most, const msgpack_object *o, const char *key,
                       uint32_t *number, fault *err) {
    *number = o->type == MSGPACK_OBJECT_STR ? names_find(table, o->via.str.ptr, o->via.str.size) : NO_NAME;
    if (*number != NO_NAME)
        return true;
    name_text name;
    if (!snapshot_name(o, key, &name, err))
        return false;
    if (names_count(table) >= limit_value(most)) {
        limit_refuse(err, most, "%s adds \"%s\" to the %s of this match", key, name.text, limit_name(most));
        return false;
    }
    *number = names_add(table, name.text, o->via.str.size, UINT32_MAX);
    return *number != NO_NAME || fail_memory(err);
}

static bool unlisted_kind(fault *err, uint32_t kind, const wire_dialect *dialect) {
    return fail(err, "bad_field", "kind is %u, but world.kinds lists %u names", kind, dialect->listed_count);
}

static bool no_id(fault *err) {
    return fail(err, "bad_field", "id is 4294967295, which means none; expected 0 to 4294967294");
}

/* Axes may have mirrored an extent. False if it was negative in the game's own. */
static bool settle_size(vec3 *size, axes a) {
    size->y *= a.flip;
    return size->x >= 0 && size->y >= 0 && size->z >= 0;
}

static bool is_zero(vec3 v) {
    return v.x == 0 && v.y == 0 && v.z == 0;
}

/* Rows */

static bool read_kind(const msgpack_object *o, const wire_dialect *dialect, uint32_t *out, fault *err) {
    uint32_t kind;
    if (o->type == MSGPACK_OBJECT_POSITIVE_INTEGER) {
        if (!snapshot_u32(o, "kind", &kind, err))
            return false;
        if (kind >= dialect->listed_count)
            return unlisted_kind(err, kind, dialect);
        kind = dialect->listed[kind];
    } else if (!learn_name(&dialect->words->kinds, LIMIT_ID_KINDS, o, "kind", &kind, err)) {
        return false;
    }
    *out = dialect->alias[kind];
    return true;
}

static bool read_stats(const msgpack_object *map, vocabulary *words, entity_table *table, uint32_t row,
                       fault *err) {
    if (map->type != MSGPACK_OBJECT_MAP)
        return snapshot_is_empty(map) || snapshot_wrong(err, "stats", map, "a map of names to numbers");
    for (uint32_t i = 0; i < map->via.map.size; i++) {
        const msgpack_object_kv *pair = &map->via.map.ptr[i];
        uint32_t stat;
        if (pair->val.type == MSGPACK_OBJECT_NIL)
            continue;
        if (!learn_name(&words->stats, LIMIT_ID_STATS, &pair->key, "stats", &stat, err))
            return false;
        float *column =
            table->stats_given >> stat & 1 ? table->stats[stat] : entities_stat_column(table, stat);
        if (!column)
            return fail_memory(err);
        if (!snapshot_value(&pair->val, &column[row]))
            return fail(err, "bad_field", "stats.%s is %s; expected a finite number or a boolean",
                        names_text(&words->stats, stat), object_describe(&pair->val).text);
    }
    return true;
}

static bool read_row(const msgpack_object *map, const wire_dialect *dialect, entity_table *t, uint32_t row,
                     fault *err) {
    bool has_id = false, has_kind = false, has_pos = false, good = true;
    axes a = dialect->axes;
    const msgpack_object_kv *pair = map->via.map.ptr, *end = pair + map->via.map.size;
    for (; pair < end && good; pair++) {
        const msgpack_object *key = &pair->key, *o = &pair->val;
        if (o->type == MSGPACK_OBJECT_NIL)
            continue;
        if (object_is(key, "id")) {
            good = has_id =
                snapshot_u32(o, "id", &t->id[row], err) && (t->id[row] != NO_ENTITY || no_id(err));
        } else if (object_is(key, "kind")) {
            good = has_kind = read_kind(o, dialect, &t->kind[row], err);
        } else if (object_is(key, "pos")) {
            good = has_pos = snapshot_vector(o, "pos", a, &t->pos[row], err);
        } else if (object_is(key, "vel")) {
            good = snapshot_vector(o, "vel", a, &t->vel[row], err);
            t->given[row] |= GIVEN_VEL;
        } else if (object_is(key, "facing")) {
            good = snapshot_vector(o, "facing", a, &t->facing[row], err);
            t->given[row] |= is_zero(t->facing[row]) ? 0 : GIVEN_FACING;
        } else if (object_is(key, "team")) {
            good = snapshot_u32(o, "team", &t->team[row], err);
        } else if (object_is(key, "stats")) {
            good = read_stats(o, dialect->words, t, row, err);
        } else if (object_is(key, "radius")) {
            good = snapshot_float(o, "radius", 0, &t->radius[row], err);
        } else if (object_is(key, "holder")) {
            good = snapshot_u32(o, "holder", &t->holder[row], err);
        } else if (object_is(key, "size")) {
            good = snapshot_vector(o, "size", a, &t->size[row], err) &&
                   (settle_size(&t->size[row], a) || fail(err, "bad_field", "size has a negative width"));
        }
    }
    if (good && !(has_id && has_kind && has_pos))
        return snapshot_missing(err, !has_id ? "id" : !has_kind ? "kind" : "pos", map);
    return good;
}

static bool read_rows(const msgpack_object *rows, const wire_dialect *dialect, entity_table *t, fault *err) {
    memset(t->team, 0, t->count * sizeof *t->team);
    memset(t->holder, 0xff, t->count * sizeof *t->holder);
    memset(t->vel, 0, t->count * sizeof *t->vel);
    memset(t->facing, 0, t->count * sizeof *t->facing);
    memset(t->size, 0, t->count * sizeof *t->size);
    memset(t->radius, 0, t->count * sizeof *t->radius);
    memset(t->given, 0, t->count);
    for (uint32_t row = 0; row < t->count; row++) {
        if (rows[row].type != MSGPACK_OBJECT_MAP)
            return fail(err, "bad_field", "entities[%u] is %s; expected a map", row,
                        object_describe(&rows[row]).text);
        if (!read_row(&rows[row], dialect, t, row, err)) {
            fault_prefix(err, "entities[%u].", row);
            return false;
        }
    }
    return true;
}

/* Columns */

/* A `str` serves too, since some libraries have no other type for bytes. */
static bool is_column(const msgpack_object *o) {
    return o->type == MSGPACK_OBJECT_BIN || o->type == MSGPACK_OBJECT_STR;
}

static bool check_column(const msgpack_object *o, const char *key, uint32_t count, int width, fault *err) {
    if (!is_column(o))
        return snapshot_wrong(err, key, o, "a bin; a map of entities holds columns");
    if (o->via.bin.size != 4 * count * (uint32_t)width)
        return fail(err, "bad_field", "%s has %u bytes; expected %u, which is %d for each of %u ids", key,
                    o->via.bin.size, 4 * count * (uint32_t)width, 4 * width, count);
    return true;
}

static inline float float_at(const char *bytes, size_t index) {
    float value;
    memcpy(&value, bytes + 4 * index, 4);
    return value;
}

/* Each value must lie from `low` to LIMIT_COORDINATE, or be NaN if there is a `has_gaps` to say so. */
static bool check_floats(const msgpack_object *o, const char *key, int width, float low, bool *has_gaps,
                         fault *err) {
    enum { BLOCK = 16 }; /* a fixed length and no early exit, so that compilers use vector instructions */
    const char *bytes = o->via.bin.ptr;
    size_t count = o->via.bin.size / 4, at = 0;
    for (; at + BLOCK <= count; at += BLOCK) {
        int outside = 0, gaps = 0;
        for (size_t i = 0; i < BLOCK; i++) {
            float value = float_at(bytes, at + i);
            outside |= (value < low) | (value > LIMIT_COORDINATE);
            gaps |= value != value;
        }
        if (outside || (gaps && !has_gaps))
            break;
        if (gaps)
            *has_gaps = true;
    }
    for (; at < count; at++) {
        float value = float_at(bytes, at);
        if (has_gaps && isnan(value)) {
            *has_gaps = true;
        } else if (!(value >= low && value <= LIMIT_COORDINATE)) {
            char place[48];
            snprintf(place, sizeof place, "%s of row %zu", key, at / (size_t)width);
            return snapshot_bad_number(err, place, &(msgpack_object){MSGPACK_OBJECT_FLOAT32, {.f64 = value}},
                                       low);
        }
    }
    return true;
}

/* Fills `out` with the byte `absent` if the column is not there. */
static bool copy_column(const msgpack_object *map, const char *key, uint32_t count, int absent, void *out,
                        fault *err) {
    const msgpack_object *o = object_get(map, key);
    if (o && !check_column(o, key, count, 1, err))
        return false;
    if (o)
        memcpy(out, o->via.bin.ptr, 4 * (size_t)count);
    else
        memset(out, absent, 4 * (size_t)count);
    return true;
}

static bool read_radii(const msgpack_object *map, entity_table *t, fault *err) {
    const msgpack_object *o = object_get(map, "radius");
    bool has_gaps = false;
    if (!copy_column(map, "radius", t->count, 0, t->radius, err) ||
        (o && !check_floats(o, "radius", 1, 0, &has_gaps, err)))
        return false;
    for (uint32_t row = 0; has_gaps && row < t->count; row++)
        t->radius[row] = isnan(t->radius[row]) ? 0 : t->radius[row];
    return true;
}

/* Except in `pos`, a vector with a NaN is absent, and takes `bit` from its row's `given`. */
static bool read_vectors(const msgpack_object *map, const char *key, axes a, entity_table *t, vec3 *out,
                         uint8_t bit, fault *err) {
    const msgpack_object *o = object_get(map, key);
    size_t count = t->count;
    if (!o) {
        memset(out, 0, count * sizeof *out);
        return true;
    }
    bool has_gaps = false;
    if (!check_column(o, key, t->count, a.dims, err) ||
        !check_floats(o, key, a.dims, out == t->size ? 0 : -LIMIT_COORDINATE,
                      out == t->pos ? NULL : &has_gaps, err))
        return false;
    const char *bytes = o->via.bin.ptr;
    if (a.dims == 2)
        for (size_t i = 0; i < count; i++)
            out[i] = axes_in(a, (float[3]){float_at(bytes, 2 * i), float_at(bytes, 2 * i + 1)});
    else
        for (size_t i = 0; i < count; i++)
            out[i] = axes_in(a, (float[3]){float_at(bytes, 3 * i), float_at(bytes, 3 * i + 1),
                                           float_at(bytes, 3 * i + 2)});
    for (size_t i = 0; has_gaps && i < count; i++) {
        if (isnan(out[i].x + out[i].y + out[i].z)) {
            out[i] = v3(0, 0, 0);
            t->given[i] &= ~bit;
        }
    }
    return true;
}

static bool read_stat_column(const msgpack_object *o, const char *name, uint32_t stat, entity_table *t,
                             fault *err) {
    if (!check_column(o, name, t->count, 1, err))
        return false;
    float *column = t->stats[stat] ? t->stats[stat] : entities_stat_column(t, stat);
    if (!column)
        return fail_memory(err);
    t->stats_given |= (uint64_t)1 << stat;
    for (uint32_t row = 0; row < t->count; row++) {
        column[row] = float_at(o->via.bin.ptr, row);
        if (fabsf(column[row]) == INFINITY)
            return fail(err, "bad_field", "%s of row %u is infinite; expected a number, or NaN for absent",
                        name, row);
    }
    return true;
}

static bool read_stat_columns(const msgpack_object *map, names *stats, entity_table *t, fault *err) {
    if (!map || snapshot_is_empty(map))
        return true;
    if (map->type != MSGPACK_OBJECT_MAP)
        return snapshot_wrong(err, "stats", map, "a map of names to columns");
    for (uint32_t i = 0; i < map->via.map.size; i++) {
        const msgpack_object_kv *pair = &map->via.map.ptr[i];
        uint32_t stat;
        if (pair->val.type == MSGPACK_OBJECT_NIL)
            continue;
        if (!learn_name(stats, LIMIT_ID_STATS, &pair->key, "stats", &stat, err))
            return false;
        if (!read_stat_column(&pair->val, names_text(stats, stat), stat, t, err)) {
            fault_prefix(err, "stats.");
            return false;
        }
    }
    return true;
}

static bool read_columns(const msgpack_object *map, const wire_dialect *dialect, entity_table *t,
                         fault *err) {
    static const char *const needed[] = {"id", "kind", "pos"};
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (!object_get(map, needed[i]))
            return !map->via.map.size || snapshot_missing(err, needed[i], map);
    uint32_t n = t->count;
    axes a = dialect->axes;
    memset(t->given, object_get(map, "vel") ? GIVEN_VEL : 0, n);
    if (!copy_column(map, "id", n, 0, t->id, err) || !copy_column(map, "kind", n, 0, t->kind, err) ||
        !copy_column(map, "team", n, 0, t->team, err) ||
        !copy_column(map, "holder", n, 0xff, t->holder, err) || !read_radii(map, t, err) ||
        !read_vectors(map, "pos", a, t, t->pos, 0, err) ||
        !read_vectors(map, "vel", a, t, t->vel, GIVEN_VEL, err) ||
        !read_vectors(map, "facing", a, t, t->facing, 0, err) ||
        !read_vectors(map, "size", a, t, t->size, 0, err))
        return false;
    for (uint32_t row = 0; row < n; row++) {
        if (t->id[row] == NO_ENTITY)
            return fail(err, "bad_field", "id of row %u is 4294967295, which means none", row);
        if (t->kind[row] >= dialect->listed_count)
            return fail(err, "bad_field", "kind of row %u is %u, but world.kinds lists %u names", row,
                        t->kind[row], dialect->listed_count);
        t->kind[row] = dialect->alias[dialect->listed[t->kind[row]]];
    }
    if (object_get(map, "facing"))
        for (uint32_t row = 0; row < n; row++)
            t->given[row] |= is_zero(t->facing[row]) ? 0 : GIVEN_FACING;
    if (object_get(map, "size"))
        for (uint32_t row = 0; row < n; row++)
            settle_size(&t->size[row], a);
    return read_stat_columns(object_get(map, "stats"), &dialect->words->stats, t, err);
}

bool snapshot_read_entities(const msgpack_object *value, const wire_dialect *dialect, entity_table *table,
                            fault *err) {
    bool rows = value->type == MSGPACK_OBJECT_ARRAY;
    if (!rows && value->type != MSGPACK_OBJECT_MAP)
        return snapshot_wrong(err, "entities", value, "a list of rows or a map of columns");
    const msgpack_object *ids = object_get(value, "id");
    uint32_t count = rows ? value->via.array.size : ids && is_column(ids) ? ids->via.bin.size / 4 : 0;
    if (count > LIMIT_ENTITIES)
        return fail_limit(err, ENTITIES, "entities holds %u", count);
    if (!entities_resize(table, count))
        return fail_memory(err);
    if (rows)
        return read_rows(value->via.array.ptr, dialect, table, err);
    if (read_columns(value, dialect, table, err))
        return true;
    fault_prefix(err, "entities.");
    return false;
}
