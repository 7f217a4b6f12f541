/* The server's messages, as frames. */
#include "protocol/frame.h"
#include "protocol/pack.h"
#include "protocol/wire.h"

static void write_point(buffer *out, vec3 point, axes a) {
    float game[3];
    axes_out(a, point, game);
    pack_floats(out, game, (size_t)a.dims);
}

static bool is_line_part(const event_field *field, const event_field *end) {
    return field < end && (field->kind == FIELD_LINE || field->kind == FIELD_LINE_POINT);
}

/* Writes a run of polylines, and returns the field after it. */
static const event_field *write_lines(buffer *out, const event_log *log, const event_field *field,
                                      const event_field *end, axes a) {
    size_t lines = 0;
    for (const event_field *at = field; is_line_part(at, end); at++)
        lines += at->kind == FIELD_LINE;
    pack_array(out, lines);
    while (lines--) {
        pack_map(out, 2);
        pack_text(out, "name");
        pack_text(out, event_field_text(log, field++));
        size_t points = 0;
        while (field + points < end && field[points].kind == FIELD_LINE_POINT)
            points++;
        pack_text(out, "points");
        pack_array(out, points);
        while (points--)
            write_point(out, field++->point, a);
    }
    return field;
}

static void write_event(buffer *out, const event_log *log, const event_field *field, const event_field *end,
                        axes a) {
    size_t keys = 1;
    for (const event_field *at = field + 1; at < end; at++)
        keys += !is_line_part(at, end) || !is_line_part(at - 1, end);
    pack_map(out, keys);
    while (field < end) {
        pack_text(out, field->key);
        if (field->kind == FIELD_LINE) {
            field = write_lines(out, log, field, end, a);
            continue;
        }
        if (field->kind == FIELD_TYPE || field->kind == FIELD_TEXT)
            pack_text(out, event_field_text(log, field));
        else if (field->kind == FIELD_ID)
            pack_uint32(out, field->id);
        else if (field->kind == FIELD_NUMBER)
            pack_float(out, field->number);
        else if (field->kind == FIELD_BOOL)
            field->truth ? pack_true(out) : pack_false(out);
        else
            write_point(out, field->point, a);
        field++;
    }
}

static void write_events(buffer *out, const event_log *log, axes a) {
    pack_text(out, "events");
    if (log && log->text.failed)
        out->failed = true; /* a reply with events missing would be a wrong one */
    pack_array(out, log ? log->count : 0);
    for (uint32_t first = 0, next; log && !out->failed && first < log->fields.count; first = next) {
        for (next = first + 1; next < log->fields.count && log->fields.items[next].kind != FIELD_TYPE;)
            next++;
        write_event(out, log, log->fields.items + first, log->fields.items + next, a);
    }
}

static void write_columns(buffer *out, const wire_controls *c, axes a) {
    pack_map(out, 4);
    pack_column(out, "id", c->id, c->count);
    pack_column(out, "move", c->move, 2 * (size_t)c->count);
    pack_column(out, "aim", c->aim, (size_t)a.dims * c->count);
    pack_column(out, "buttons", c->buttons, c->count);
}

__attribute__((flatten)) static void write_rows(buffer *to, const wire_controls *c, axes a) {
    buffer local = *to, *out = &local;
    pack_array(out, c->count);
    for (size_t i = 0; i < c->count; i++) {
        pack_map(out, 4);
        pack_text(out, "id");
        pack_uint32(out, c->id[i]);
        pack_text(out, "move");
        pack_floats(out, c->move + 2 * i, 2);
        pack_text(out, "aim");
        pack_floats(out, c->aim + (size_t)a.dims * i, c->aim_rates && c->aim_rates[i] ? 2 : (size_t)a.dims);
        pack_text(out, "buttons");
        pack_uint32(out, c->buttons[i]);
    }
    *to = local;
}

void wire_write_controls(buffer *out, const wire_controls *controls, const event_log *events, axes a) {
    size_t start = frame_begin(out);
    pack_map(out, 4);
    pack_text(out, "type");
    pack_text(out, "controls");
    pack_text(out, "tick");
    pack_int64(out, controls->tick);
    pack_text(out, "bots");
    if (controls->columns)
        write_columns(out, controls, a);
    else
        write_rows(out, controls, a);
    write_events(out, events, a);
    frame_end(out, start);
}

static void write_json(buffer *out, const json_t *value);

static void write_pairs(buffer *out, const json_t *map) {
    const char *key;
    json_t *item;
    json_object_foreach((json_t *)map, key, item) {
        pack_text(out, key);
        write_json(out, item);
    }
}

static void write_json(buffer *out, const json_t *value) {
    if (json_is_object(value)) {
        pack_map(out, json_object_size(value));
        write_pairs(out, value);
    } else if (json_is_array(value)) {
        pack_array(out, json_array_size(value));
        for (size_t i = 0; i < json_array_size(value); i++)
            write_json(out, json_array_get(value, i));
    } else if (json_is_string(value)) {
        pack_text_of(out, json_string_value(value), json_string_length(value));
    } else if (json_is_integer(value)) {
        pack_int64(out, json_integer_value(value));
    } else if (json_is_real(value)) {
        pack_double(out, json_real_value(value));
    } else if (json_is_boolean(value)) {
        json_is_true(value) ? pack_true(out) : pack_false(out);
    } else {
        pack_nil(out);
    }
}

void wire_write_value(buffer *out, const json_t *message, const event_log *events, axes a) {
    bool has_events = events && (events->count || events->text.failed);
    out->failed |= !message;
    size_t start = frame_begin(out);
    pack_map(out, json_object_size(message) + has_events);
    write_pairs(out, message);
    if (has_events)
        write_events(out, events, a);
    frame_end(out, start);
}

void wire_write_error(buffer *out, const fault *err, bool fatal, const int64_t *tick) {
    size_t start = frame_begin(out);
    pack_map(out, tick ? 5 : 4);
    pack_text(out, "type");
    pack_text(out, "error");
    pack_text(out, "code");
    pack_text(out, err->code);
    pack_text(out, "message");
    pack_text(out, err->message);
    pack_text(out, "fatal");
    fatal ? pack_true(out) : pack_false(out);
    if (tick) {
        pack_text(out, "tick");
        pack_int64(out, *tick);
    }
    frame_end(out, start);
}
