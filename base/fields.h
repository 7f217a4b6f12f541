/* Reads the fields of a set-up message or a JSON file, with errors that name the field. A nil or missing
 * field leaves the output alone, and `[]` counts as an empty map. The first error sticks and later reads do
 * nothing, so read every field and then ask fields_end(). */
#pragma once
#include <jansson.h>

#include "base/array.h"
#include "base/axes.h"

typedef struct {
    const json_t *map;
    char path[128]; /* such as "spawn.bots[2].body" */
    fault *err;
    buffer *warnings; /* a line for each likely typo; may be NULL */
    bool failed;
    const char *known[48];
    size_t known_count;
} fields;

PRINTF_LIKE(4) fields fields_begin(const json_t *map, fault *err, buffer *warnings, const char *path, ...);
/* Warns of unread keys that resemble a read one. False if any read failed. */
bool fields_end(fields *f);

/* Fails, unless the field is there. A near miss among the keys is named. */
void fields_require(fields *f, const char *key);
/* Records an error of the caller's own: "<path>.<key> <message>". */
PRINTF_LIKE(3) void fields_fail(fields *f, const char *key, const char *format, ...);

/* Each is true if the field was there and good. */
bool fields_float(fields *f, const char *key, float low, float high, float *out);
bool fields_integer(fields *f, const char *key, int64_t low, int64_t high, int64_t *out);
bool fields_bool(fields *f, const char *key, bool *out);
bool fields_text(fields *f, const char *key, const char **out); /* borrowed from the map */
bool fields_choice(fields *f, const char *key, const char *const *choices, size_t count, int *out);
bool fields_floats(fields *f, const char *key, size_t count, float *out);
bool fields_point(fields *f, const char *key, axes a, vec3 *out);

/* NULL if the field is absent or wrong. */
json_t *fields_any(fields *f, const char *key);
json_t *fields_list(fields *f, const char *key);
json_t *fields_map(fields *f, const char *key);

/* A short account of a value for a message: `"fast"`, `-3`, `a list of 2`. */
typedef struct {
    char text[80];
} value_text;
value_text fields_describe(const json_t *value);
