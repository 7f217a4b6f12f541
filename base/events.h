/* The events that the server sends: each a type and a few named values. Any layer can add one, and the codec
 * writes them without knowing their types. Keys must be static strings; texts are copied.
 *
 *     event_begin(log, "stuck", bot);
 *     event_point(log, "pos", pos);
 *     event_text(log, "why", "no headway for %.1f s", seconds);
 */
#pragma once
#include "base/array.h"
#include "base/vec.h"

typedef enum {
    FIELD_TYPE, /* a text that starts the next event */
    FIELD_TEXT,
    FIELD_ID,
    FIELD_NUMBER,
    FIELD_BOOL,
    FIELD_POINT, /* in the server's axes */
    FIELD_LINE,  /* starts a polyline named by `text`; a run of them goes out as `key`: [{name, points}] */
    FIELD_LINE_POINT /* a point of the last polyline */
} field_kind;

typedef struct {
    const char *key;
    field_kind kind;
    union {
        uint32_t text; /* where it starts in event_log.text */
        uint32_t id;
        float number;
        bool truth;
        vec3 point;
    };
} event_field;

typedef struct {
    ARRAY(event_field) fields;
    buffer text; /* valid UTF-8, each ending with a NUL; its `failed` covers the whole log */
    uint32_t count;
} event_log;

/* `bot` UINT32_MAX leaves that key out. */
void event_begin(event_log *log, const char *type, uint32_t bot);
PRINTF_LIKE(3) void event_text(event_log *log, const char *key, const char *format, ...);
/* The same for a text that needs no formatting. */
void event_word(event_log *log, const char *key, const char *word);
void event_id(event_log *log, const char *key, uint32_t id);
void event_number(event_log *log, const char *key, float number);
void event_bool(event_log *log, const char *key, bool truth);
void event_point(event_log *log, const char *key, vec3 point);
void event_line(event_log *log, const char *name);
void event_line_point(event_log *log, vec3 point);
/* A whole `warning` event. */
PRINTF_LIKE(4) void event_warning(event_log *log, uint32_t bot, const char *code, const char *format, ...);

static inline const char *event_field_text(const event_log *log, const event_field *field) {
    return (const char *)log->text.data + field->text;
}

/* Adds all of `from` to `to`, and empties `from`. */
void events_move(event_log *to, event_log *from);
void events_clear(event_log *log);
void events_free(event_log *log);
