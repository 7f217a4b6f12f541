/* What the server sends back: controllers, with their edges, and events. */
#include "base/vec.h"
#include "client.h"

static size_t list_length(const msgpack_object *list) {
    return list && list->type == MSGPACK_OBJECT_ARRAY ? list->via.array.size : 0;
}

/* ---- Controllers ---- */

static const char *column(const msgpack_object *bots, const char *key, size_t bytes) {
    const msgpack_object *value = object_get(bots, key);
    return value && value->type == MSGPACK_OBJECT_BIN && value->via.bin.size == bytes ? value->via.bin.ptr
                                                                                      : NULL;
}

static understudy_vec vector_of(const msgpack_object *list) {
    double parts[3] = {0};
    for (size_t i = 0; i < list_length(list) && i < 3; i++)
        object_number(&list->via.array.ptr[i], &parts[i]);
    return (understudy_vec){(float)parts[0], (float)parts[1], (float)parts[2]};
}

static void set_pad(understudy *u, size_t row, uint32_t id, understudy_vec move, understudy_vec aim,
                    uint32_t held) {
    client_bot *bot =
        row < u->bots.count && u->bots.items[row].id == id ? &u->bots.items[row] : client_find_bot(u, id);
    if (!bot)
        return;
    bot->pad.move = move;
    bot->pad.aim = aim;
    bot->pressed |= held & ~bot->held;
    bot->held = held;
}

static void take_rows(understudy *u, const msgpack_object *rows) {
    for (size_t i = 0; i < list_length(rows); i++) {
        const understudy_event *row = (const understudy_event *)&rows->via.array.ptr[i];
        set_pad(u, i, understudy_event_id(row, "id"), understudy_event_vec(row, "move"),
                understudy_event_vec(row, "aim"), understudy_event_id(row, "buttons"));
    }
}

static bool take_columns(understudy *u, const msgpack_object *bots) {
    const msgpack_object *ids = object_get(bots, "id");
    if (!ids || ids->type != MSGPACK_OBJECT_BIN)
        return false;
    size_t count = ids->via.bin.size / 4, aim_bytes = 4 * (size_t)u->dims;
    const char *moves = column(bots, "move", 8 * count), *aims = column(bots, "aim", aim_bytes * count);
    const char *buttons = column(bots, "buttons", 4 * count);
    if (count && !(moves && aims && buttons))
        return false;
    for (size_t i = 0; i < count; i++) {
        uint32_t id, held;
        understudy_vec move = {0}, aim = {0};
        memcpy(&id, ids->via.bin.ptr + 4 * i, 4);
        memcpy(&held, buttons + 4 * i, 4);
        memcpy(&move, moves + 8 * i, 8);
        u->dims == 3 ? memcpy(&aim, aims + 12 * i, 12) : memcpy(&aim, aims + 8 * i, 8);
        set_pad(u, i, id, move, aim, held);
    }
    return true;
}

bool client_take_controls(understudy *u, const msgpack_object *bots) {
    if (!u->has_world_there)
        return true; /* they belong to the world before */
    u->controls_at = client_now();
    take_rows(u, bots);
    return !bots || bots->type == MSGPACK_OBJECT_ARRAY || take_columns(u, bots);
}

void client_show_controls(understudy *u, bool lapsed) {
    for (uint32_t i = 0; i < u->bots.count; i++) {
        client_bot *bot = &u->bots.items[i];
        understudy_controller *pad = &bot->pad;
        if (lapsed) {
            pad->move = pad->aim = (understudy_vec){0};
            bot->held = 0;
        }
        uint32_t before = pad->buttons;
        pad->buttons = bot->held | bot->pressed;
        pad->pressed = bot->pressed;
        pad->released = before & (~pad->buttons | bot->pressed);
        bot->pressed = 0;
    }
}

understudy_controller understudy_controls(const understudy *u, uint32_t bot) {
    const client_bot *found = client_find_bot(u, bot);
    return found ? found->pad : (understudy_controller){0};
}

uint32_t understudy_button(const understudy *u, const char *name) {
    uint32_t bit = names_find(&u->buttons, name, strlen(name));
    return bit < LIMIT_BUTTONS ? 1u << bit : 0;
}

static vec2 on_the_ground(const understudy *u, understudy_vec v) {
    return v2_unit(v2(v.x, u->y_up ? v.z : v.y));
}

understudy_vec understudy_camera_move(const understudy *u, uint32_t bot, understudy_vec right,
                                      understudy_vec forward) {
    understudy_vec move = understudy_controls(u, bot).move;
    vec2 world = v2(move.x, move.y);
    return (understudy_vec){v2_dot(world, on_the_ground(u, right)), v2_dot(world, on_the_ground(u, forward)),
                            0};
}

understudy_vec understudy_aim_point(const understudy *u, uint32_t bot, understudy_vec from, float distance) {
    understudy_vec aim = understudy_controls(u, bot).aim;
    vec3 point = v3_mad(v3(from.x, from.y, from.z), v3_unit(v3(aim.x, aim.y, aim.z)), distance);
    return (understudy_vec){point.x, point.y, point.z};
}

/* ---- Events. An understudy_event is a map in one of the client's kept messages. ---- */

static const msgpack_object *field(const understudy_event *event, const char *key) {
    return event ? object_get((const msgpack_object *)event, key) : NULL;
}

void client_take_events(understudy *u, const msgpack_object *events, int64_t tick) {
    for (size_t i = 0; i < list_length(events); i++) {
        const understudy_event *event = (const understudy_event *)&events->via.array.ptr[i];
        if (understudy_event_is(event, "warning"))
            u->options.log(u->options.log_context, understudy_event_text(event, "code"),
                           understudy_event_text(event, "message"));
        else if (understudy_event_is(event, "arrived") || understudy_event_is(event, "failed"))
            client_end_goto(u, understudy_event_id(event, "bot"), tick);
        if (!array_push(&u->events, &events->via.array.ptr[i]))
            client_fail_memory(u);
    }
}

size_t understudy_event_count(const understudy *u) {
    return u->events.count;
}

const understudy_event *understudy_event_at(const understudy *u, size_t index) {
    return index < u->events.count ? (const understudy_event *)u->events.items[index] : NULL;
}

bool understudy_event_is(const understudy_event *event, const char *type) {
    const msgpack_object *value = field(event, "type");
    return value && object_is(value, type);
}

uint32_t understudy_event_id(const understudy_event *event, const char *key) {
    double number = understudy_event_number(event, key);
    return number >= 0 && number < UNDERSTUDY_NONE ? (uint32_t)number : UNDERSTUDY_NONE;
}

const char *understudy_event_text(const understudy_event *event, const char *key) {
    const msgpack_object *value = field(event, key);
    if (!value || value->type != MSGPACK_OBJECT_STR || !value->via.str.size)
        return "";
    /* The byte after a text is the header of a value that has already been read, or the spare one. */
    char *text = (char *)value->via.str.ptr;
    text[value->via.str.size] = '\0';
    return text;
}

double understudy_event_number(const understudy_event *event, const char *key) {
    const msgpack_object *value = field(event, key);
    double number = NAN;
    if (value && !object_number(value, &number) && value->type == MSGPACK_OBJECT_BOOLEAN)
        number = value->via.boolean;
    return number;
}

understudy_vec understudy_event_vec(const understudy_event *event, const char *key) {
    return vector_of(field(event, key));
}

const char *understudy_event_line(const understudy_event *event, size_t index, understudy_vec *points,
                                  size_t *count) {
    const msgpack_object *lines = field(event, "lines");
    const understudy_event *line =
        index < list_length(lines) ? (const understudy_event *)&lines->via.array.ptr[index] : NULL;
    const msgpack_object *list = field(line, "points");
    if (*count > list_length(list))
        *count = list_length(list);
    for (size_t i = 0; i < *count; i++)
        points[i] = vector_of(&list->via.array.ptr[i]);
    return line ? understudy_event_text(line, "name") : NULL;
}
