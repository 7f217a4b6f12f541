#include "base/fields.h"

#include <stdio.h>
#include <string.h>

#include "base/limits.h"
#include "base/names.h"

enum { MOST_WARNING_BYTES = 4096 };

value_text fields_describe(const json_t *value) {
    value_text v = {"nil"};
    if (json_is_string(value))
        snprintf(v.text, sizeof v.text, "\"%.64s\"", json_string_value(value));
    else if (json_is_number(value))
        snprintf(v.text, sizeof v.text, "%.10g", json_number_value(value));
    else if (json_is_array(value))
        snprintf(v.text, sizeof v.text, "a list of %zu", json_array_size(value));
    else if (value && !json_is_null(value))
        snprintf(v.text, sizeof v.text, "%s",
                 json_is_object(value) ? "a map"
                 : json_is_true(value) ? "true"
                                       : "false");
    return v;
}

static bool is_map(const json_t *value) {
    return json_is_object(value) || (json_is_array(value) && json_array_size(value) == 0);
}

fields fields_begin(const json_t *map, fault *err, buffer *warnings, const char *path, ...) {
    fields f = {.map = map, .err = err, .warnings = warnings};
    va_list args;
    va_start(args, path);
    text_vformat(f.path, sizeof f.path, path, args);
    va_end(args);
    if (!is_map(map)) {
        f.failed = true;
        fault_set(err, "bad_field", "%s is %s; expected a map", f.path, fields_describe(map).text);
    }
    return f;
}

bool fields_end(fields *f) {
    if (f->failed || !f->warnings)
        return !f->failed;
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)f->map, key, value) {
        if (name_index(key, f->known, f->known_count) >= 0 || f->warnings->size > MOST_WARNING_BYTES)
            continue;
        const char *meant = name_closest(key, f->known, f->known_count);
        if (meant && !json_object_get(f->map, meant) && !strchr(key, '\n'))
            buffer_printf(f->warnings, "%s.%s is ignored; did you mean \"%s\"?\n", f->path, key, meant);
    }
    return true;
}

void fields_fail(fields *f, const char *key, const char *format, ...) {
    if (f->failed)
        return;
    char message[sizeof f->err->message];
    va_list args;
    va_start(args, format);
    text_vformat(message, sizeof message, format, args);
    va_end(args);
    f->failed = true;
    fault_set(f->err, "bad_field", "%s.%s %s", f->path, key, message);
}

json_t *fields_any(fields *f, const char *key) {
    if (f->known_count < COUNT_OF(f->known) && name_index(key, f->known, f->known_count) < 0)
        f->known[f->known_count++] = key;
    json_t *value = f->failed ? NULL : json_object_get(f->map, key);
    return json_is_null(value) ? NULL : value;
}

void fields_require(fields *f, const char *key) {
    if (fields_any(f, key))
        return;
    const char *other;
    json_t *value;
    json_object_foreach((json_t *)f->map, other, value) {
        if (strcmp(other, key) != 0 && name_closest(other, &key, 1))
            fields_fail(f, key, "is missing; is \"%s\" a misspelling of it?", other);
    }
    fields_fail(f, key, "is missing");
}

/* Passes a good value through, and fails on one that is present but not good. */
static json_t *expect(fields *f, const char *key, json_t *value, bool good, const char *expected) {
    if (value && !good)
        fields_fail(f, key, "is %s; expected %s", fields_describe(value).text, expected);
    return good ? value : NULL;
}

bool fields_float(fields *f, const char *key, float low, float high, float *out) {
    json_t *value = fields_any(f, key);
    double number = json_number_value(value);
    if (json_is_number(value) && fabs(number) < 1e38 && (float)number >= low && (float)number <= high) {
        *out = (float)number;
        return true;
    }
    if (value)
        fields_fail(f, key, "is %s; expected a number from %g to %g", fields_describe(value).text, low, high);
    return false;
}

bool fields_integer(fields *f, const char *key, int64_t low, int64_t high, int64_t *out) {
    json_t *value = fields_any(f, key);
    double real = json_real_value(value);
    bool whole = json_is_integer(value) || (json_is_real(value) && fabs(real) < 9e18 && real == floor(real));
    int64_t number = json_is_integer(value) ? json_integer_value(value) : whole ? (int64_t)real : 0;
    if (whole && number >= low && number <= high) {
        *out = number;
        return true;
    }
    if (value)
        fields_fail(f, key, "is %s; expected a whole number from %lld to %lld", fields_describe(value).text,
                    (long long)low, (long long)high);
    return false;
}

bool fields_bool(fields *f, const char *key, bool *out) {
    json_t *value = fields_any(f, key);
    if (!expect(f, key, value, json_is_boolean(value), "true or false"))
        return false;
    *out = json_is_true(value);
    return true;
}

bool fields_text(fields *f, const char *key, const char **out) {
    json_t *value = fields_any(f, key);
    if (!expect(f, key, value, json_is_string(value), "text"))
        return false;
    *out = json_string_value(value);
    return true;
}

bool fields_choice(fields *f, const char *key, const char *const *choices, size_t count, int *out) {
    const char *word;
    if (!fields_text(f, key, &word))
        return false;
    int index = name_index(word, choices, count);
    if (index < 0)
        fields_fail(f, key, "is \"%.64s\"; %s", word, name_hint(word, choices, count).text);
    else
        *out = index;
    return index >= 0;
}

bool fields_floats(fields *f, const char *key, size_t count, float *out) {
    json_t *value = fields_any(f, key);
    bool good = json_is_array(value) && json_array_size(value) == count;
    for (size_t i = 0; good && i < count; i++) {
        json_t *item = json_array_get(value, i);
        good = json_is_number(item) && fabs(json_number_value(item)) <= LIMIT_COORDINATE;
    }
    for (size_t i = 0; good && i < count; i++)
        out[i] = (float)json_number_value(json_array_get(value, i));
    if (value && !good)
        fields_fail(f, key, "is %s; expected a list of %zu numbers, each within %g of zero",
                    fields_describe(value).text, count, (double)LIMIT_COORDINATE);
    return good;
}

bool fields_point(fields *f, const char *key, axes a, vec3 *out) {
    float game[3] = {0};
    if (!fields_floats(f, key, (size_t)a.dims, game))
        return false;
    *out = axes_in(a, game);
    return true;
}

json_t *fields_list(fields *f, const char *key) {
    json_t *value = fields_any(f, key);
    /* Lua cannot tell an empty list from an empty map. */
    bool empty_map = json_is_object(value) && json_object_size(value) == 0;
    return expect(f, key, value, json_is_array(value) || empty_map, "a list");
}

json_t *fields_map(fields *f, const char *key) {
    json_t *value = fields_any(f, key);
    return expect(f, key, value, is_map(value), "a map");
}
