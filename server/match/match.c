/* Sends each input to the step that handles it, and writes the reply. */
#include <errno.h>
#include <string.h>

#include "match/seat.h"
#include "protocol/unpack.h"

enum { MOST_SNAPSHOT_WARNINGS = 64 };

match *match_create(const match_env *env) {
    match *m = calloc(1, sizeof *m);
    if (!m)
        return NULL;
    m->env = *env;
    if (vocabulary_init(&m->words) && (m->shelf = brain_shelf_create(&m->words)) &&
        (m->team = team_board_create()) && (m->reader = wire_reader_create()))
        return m;
    match_destroy(m);
    return NULL;
}

void match_destroy(match *m) {
    if (!m)
        return;
    for (int i = 0; i < LIMIT_SEATS; i++)
        seat_destroy(m, m->seats[i]);
    if (m->reader)
        wire_reader_destroy(m->reader);
    if (m->team)
        team_board_destroy(m->team);
    if (m->shelf)
        brain_shelf_destroy(m->shelf);
    vocabulary_deinit(&m->words);
    buffer_free(&m->warnings);
    free(m);
}

static void complain(const match *m, const char *code, const char *message) {
    if (m->env.complain)
        m->env.complain(m->env.host, code, message);
}

static void complain_of_warnings(const match *m, const event_log *log) {
    const char *code = NULL;
    bool warning = false;
    for (uint32_t i = 0; i < log->fields.count && m->env.complain; i++) {
        const event_field *field = &log->fields.items[i];
        if (field->kind == FIELD_TYPE)
            warning = strcmp(event_field_text(log, field), "warning") == 0;
        else if (warning && strcmp(field->key, "code") == 0)
            code = event_field_text(log, field);
        else if (warning && code && strcmp(field->key, "message") == 0)
            complain(m, code, event_field_text(log, field));
    }
}

static bool is_first_time(seat *s, const char *line, size_t length) {
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash * 1099511628211u + (uint8_t)line[i];
    for (uint32_t i = 0; i < s->warned.count; i++)
        if (s->warned.items[i] == hash)
            return false;
    if (s->warned.count >= MOST_SNAPSHOT_WARNINGS)
        return false;
    (void)array_push(&s->warned, hash); /* without memory, it is only said again */
    return true;
}

/* Turns the gathered lines into events. Snapshots repeat their mistakes, so with `once` a seat hears each
 * once. */
static void lines_to_warnings(const match *m, event_log *log, const char *code, seat *once) {
    if (m->warnings.failed)
        event_warning(log, NO_ENTITY, "out_of_memory", "the server ran out of memory, and lost a warning");
    const char *line = (const char *)m->warnings.data;
    for (size_t left = m->warnings.size; left;) {
        const char *end = memchr(line, '\n', left);
        size_t length = end ? (size_t)(end - line) : left;
        if (!once || is_first_time(once, line, length))
            event_warning(log, NO_ENTITY, code, "%.*s", (int)length, line);
        line += length + (end != NULL);
        left -= length + (end != NULL);
    }
}

/* Takes over `value`, which may be NULL if memory ran out. */
static bool answer(match *m, buffer *reply, json_t *value, fault *err) {
    if (!value)
        return fail_memory(err);
    event_log log = {0};
    lines_to_warnings(m, &log, "set_up", NULL);
    complain_of_warnings(m, &log);
    wire_write_value(reply, value, &log, AXES_2D);
    events_free(&log);
    json_decref(value);
    return true;
}

static bool put_brains(match *m, const json_t *message, bool lenient, fault *err) {
    fields f = fields_begin(message, err, &m->warnings, "brains");
    fields_require(&f, "files");
    const json_t *files = fields_map(&f, "files");
    if (!fields_end(&f) ||
        (json_is_object(files) && !brain_shelf_put(m->shelf, files, lenient ? &m->warnings : NULL, err)))
        return false;
    for (int i = 0; i < LIMIT_SEATS; i++) {
        if (!m->seats[i])
            continue;
        m->seats[i]->bots_changed = true;
        if (lenient)
            lines_to_warnings(m, &m->seats[i]->queued, "bad_brain", NULL);
    }
    return true;
}

static json_t *loaded_reply(const json_t *message) {
    json_t *list = json_array(), *text;
    const char *name;
    json_object_foreach(json_object_get(message, "files"), name, text) {
        if (json_array_append_new(list, json_string(name)) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return json_pack("{ss so}", "type", "loaded", "names", list);
}

static bool set_up(match *m, uint32_t number, wire_type type, const json_t *message, buffer *reply,
                   fault *err) {
    if (type == WIRE_BRAINS)
        return put_brains(m, message, false, err) && answer(m, reply, loaded_reply(message), err);
    if (type == WIRE_WORLD) {
        seat *fresh = seat_create(m, message, err);
        if (!fresh)
            return false;
        seat_destroy(m, m->seats[number]);
        m->seats[number] = fresh;
        return answer(m, reply, json_pack("{ss}", "type", "ready"), err);
    }
    bool spawn = type == WIRE_SPAWN;
    json_t *ids = (spawn ? seat_spawn : seat_despawn)(m, m->seats[number], message, err);
    return ids &&
           answer(m, reply, json_pack("{ss so}", "type", spawn ? "spawned" : "despawned", "ids", ids), err);
}

static bool play(match *m, seat *s, const match_input *input, wire_snapshot *header, buffer *reply,
                 fault *err) {
    events_clear(&s->events);
    if (!seat_take_snapshot(m, s, input, header, err))
        return false;
    if (input->kind == INPUT_SKIPPED) {
        m->counts.skipped++;
        lines_to_warnings(m, &s->queued, "bad_event", s);
        return true;
    }
    seat_deliver_events(m, s);
    lines_to_warnings(m, &s->queued, "bad_event", s);
    if (!seat_run_tick(m, s))
        return fail_memory(err);
    m->counts.ticks++;
    complain_of_warnings(m, &s->events);
    wire_controls controls = {.tick = header->tick,
                              .columns = header->columns,
                              .count = s->bots.count,
                              .id = s->out_id.items,
                              .buttons = s->out_buttons.items,
                              .move = s->out_move.items,
                              .aim = s->out_aim.items,
                              .aim_rates = s->out_rates.items};
    wire_write_controls(reply, &controls, &s->events, s->scene.axes);
    return true;
}

static bool refuse_out_of_turn(const match_input *input, wire_type type, wire_snapshot *header, fault *err) {
    if (type == WIRE_HELLO)
        return fail(err, "out_of_turn", "type is \"hello\", which was already said; send \"world\" next");
    msgpack_object tick;
    header->has_tick = type == WIRE_SNAPSHOT && unpack_peek(input->bytes, input->size, "tick", &tick, err) &&
                       object_integer(&tick, &header->tick);
    return fail(err, "out_of_turn", "type is \"%s\", but there is no world yet; send \"world\" first",
                type == WIRE_SNAPSHOT ? "snapshot"
                : type == WIRE_SPAWN  ? "spawn"
                                      : "despawn");
}

static bool consume(match *m, const match_input *input, wire_snapshot *header, buffer *reply, fault *err) {
    wire_type type = wire_peek(input->bytes, input->size, err);
    if (type == WIRE_UNKNOWN)
        return false;
    seat *s = m->seats[input->seat];
    if (type == WIRE_HELLO || (!s && type != WIRE_WORLD && type != WIRE_BRAINS))
        return refuse_out_of_turn(input, type, header, err);
    if (type == WIRE_SNAPSHOT)
        return play(m, s, input, header, reply, err);
    json_t *message = wire_read_value(input->bytes, input->size, err);
    errno = 0;
    bool good = message && set_up(m, input->seat, type, message, reply, err);
    if (!good && errno == ENOMEM) /* several libraries report it as a fault in what they were reading */
        (void)fail_memory(err);
    json_decref(message);
    return good;
}

static void reload(match *m, const match_input *input) {
    fault err;
    json_t *message = wire_read_value(input->bytes, input->size, &err);
    if (!message || !put_brains(m, message, true, &err))
        complain(m, err.code, err.message);
    json_decref(message);
}

void match_consume(match *m, const match_input *input, buffer *reply) {
    buffer_clear(&m->warnings);
    if (input->kind == INPUT_LEAVE) {
        seat_destroy(m, m->seats[input->seat]);
        m->seats[input->seat] = NULL;
        return;
    }
    if (input->kind == INPUT_BRAINS) {
        reload(m, input);
        return;
    }
    fault err;
    wire_snapshot header = {0};
    if (consume(m, input, &header, reply, &err))
        return;
    m->counts.errors++;
    complain(m, err.code, err.message);
    wire_write_error(reply, &err, false, header.has_tick ? &header.tick : NULL);
}

bool match_input_is_slow(const match *m, const match_input *input) {
    if (input->kind != INPUT_MESSAGE)
        return input->kind == INPUT_BRAINS;
    fault err;
    wire_type type = wire_peek(input->bytes, input->size, &err);
    const seat *s = m->seats[input->seat];
    return type == WIRE_WORLD || type == WIRE_SPAWN || type == WIRE_BRAINS || (s && s->reshaped);
}

bool match_is_realtime(const match *m, uint32_t number) {
    return m->seats[number] && m->seats[number]->realtime;
}

match_counts match_count(const match *m) {
    return m->counts;
}
