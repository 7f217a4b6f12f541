/* The world, brains and bots. Each call changes what the client keeps, and tells the server if there is one;
 * a new connection is told everything. What a server refuses is forgotten, so that it is not sent again. */
#include "client.h"
#include "protocol/wire.h"

static const char *const shipped_kinds[] = {"player",  "weapon", "projectile", "poi",    "loot",
                                            "key",     "door",   "switch",     "exit",   "target",
                                            "trinket", "base",   "obstacle",   "hazard", NULL};

/* ---- Requests ---- */

/* The request's number, or 0 if it was not sent. */
static uint32_t send_frame(understudy *u, client_request_kind kind, const buffer *frame) {
    if (!u->link.welcomed)
        return 0;
    if (frame->failed || !array_reserve(&u->requests, u->requests.count + 1)) {
        client_fail_memory(u);
        client_lose_link(u, "out of memory", 1);
        return 0;
    }
    client_send(u, frame);
    u->requests.items[u->requests.count++] = (client_request){kind, ++u->request_count};
    return u->request_count;
}

static uint32_t send_value(understudy *u, client_request_kind kind, const json_t *message) {
    buffer_clear(&u->output);
    wire_write_value(&u->output, message, NULL, AXES_2D);
    return send_frame(u, kind, &u->output);
}

void client_send_spawns(understudy *u) {
    if (!u->unsent_bots || !u->link.welcomed)
        return;
    json_t *list = json_array();
    bool whole = true;
    for (uint32_t i = 0; i < u->bots.count; i++)
        whole &= u->bots.items[i].request || json_array_append(list, u->bots.items[i].spec) == 0;
    client_request_kind kind = json_array_size(list) > 1 ? REQUEST_SPAWN_MANY : REQUEST_SPAWN;
    json_t *message = json_pack("{ss so}", "type", "spawn", "bots", list);
    uint32_t request = send_value(u, kind, whole ? message : NULL);
    json_decref(message);
    for (uint32_t i = 0; i < u->bots.count; i++)
        if (!u->bots.items[i].request)
            u->bots.items[i].request = request;
    u->unsent_bots = !request;
}

void client_send_everything(understudy *u) {
    if (!u->world.size)
        return;
    u->has_world_there = false;
    u->world_request = send_frame(u, REQUEST_WORLD, &u->world);
    for (uint32_t i = 0; i < u->brains.count; i++)
        u->brains.items[i].request = send_value(u, REQUEST_BRAIN, u->brains.items[i].message);
    for (uint32_t i = 0; i < u->bots.count; i++)
        u->bots.items[i].request = 0;
    u->unsent_bots = u->bots.count > 0;
    client_send_spawns(u);
    client_mark_orders_unsent(u);
}

/* ---- The list of bots ---- */

client_bot *client_find_bot(const understudy *u, uint32_t id) {
    uint32_t number = id == UNDERSTUDY_NONE ? UINT32_MAX : id_map_get(&u->bot_numbers, id);
    return number == UINT32_MAX ? NULL : &u->bots.items[number];
}

static bool index_bots(understudy *u, uint32_t room) {
    if (!id_map_reset(&u->bot_numbers, room))
        return false;
    for (uint32_t i = 0; i < u->bots.count; i++)
        id_map_add(&u->bot_numbers, u->bots.items[i].id, i);
    return true;
}

static void free_bot(client_bot *bot) {
    json_decref(bot->spec);
    bot->spec = NULL;
    client_free_orders(&bot->orders);
}

static void close_gaps(understudy *u) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < u->bots.count; i++)
        if (u->bots.items[i].spec)
            u->bots.items[kept++] = u->bots.items[i];
    u->bots.count = kept;
    index_bots(u, kept); /* it only shrinks, so it cannot fail */
}

/* Bots that were playing are not given up because a new server will not take them: it is tried again. */
static void settle_spawn(understudy *u, uint32_t request, bool accepted) {
    bool were_playing = false;
    for (uint32_t i = 0; i < u->bots.count; i++) {
        client_bot *bot = &u->bots.items[i];
        if (bot->request != request)
            continue;
        were_playing |= bot->accepted;
        bot->accepted |= accepted;
        if (!bot->accepted)
            free_bot(bot);
    }
    if (accepted)
        return;
    close_gaps(u);
    if (were_playing)
        client_lose_link(u, "it refused the bots", 1);
}

/* An accepted file replaces the earlier ones of its name, and a refused one leaves them. */
static void settle_brain(understudy *u, uint32_t request, bool accepted) {
    uint32_t at = 0, kept = 0;
    while (at < u->brains.count && u->brains.items[at].request != request)
        at++;
    if (at == u->brains.count)
        return;
    const char *name = u->brains.items[at].name;
    for (uint32_t i = 0; i < u->brains.count; i++) {
        client_brain brain = u->brains.items[i];
        if (accepted ? i < at && strcmp(brain.name, name) == 0 : i == at) {
            free(brain.name);
            json_decref(brain.message);
        } else {
            u->brains.items[kept++] = brain;
        }
    }
    u->brains.count = kept;
}

static client_request take_request(understudy *u) {
    client_request request = u->requests.items[0];
    memmove(u->requests.items, u->requests.items + 1, --u->requests.count * sizeof request);
    return request;
}

bool client_split_spawn(understudy *u) {
    if (!u->requests.count || u->requests.items[0].kind != REQUEST_SPAWN_MANY || !u->has_world_there)
        return false;
    uint32_t refused = take_request(u).number;
    for (uint32_t i = 0; i < u->bots.count; i++) {
        client_bot *bot = &u->bots.items[i];
        if (bot->request != refused)
            continue;
        json_t *message = json_pack("{ss s[O]}", "type", "spawn", "bots", bot->spec);
        bot->request = send_value(u, REQUEST_SPAWN, message);
        json_decref(message);
        client_resend_orders(u, &bot->orders);
    }
    return true;
}

void client_settle_request(understudy *u, bool accepted) {
    if (!u->requests.count)
        return;
    client_request request = take_request(u);
    if (request.kind == REQUEST_SPAWN || request.kind == REQUEST_SPAWN_MANY)
        settle_spawn(u, request.number, accepted);
    else if (request.kind == REQUEST_BRAIN)
        settle_brain(u, request.number, accepted);
    else if (request.number == u->world_request && accepted)
        u->has_world_there = true;
    else if (request.number == u->world_request)
        buffer_free(&u->world);
}

void client_forget_world(understudy *u) {
    for (uint32_t i = 0; i < u->bots.count; i++)
        free_bot(&u->bots.items[i]);
    array_free(&u->bots);
    array_free(&u->bot_numbers.slots);
    u->unsent_bots = u->has_world_there = false;
    client_free_orders(&u->orders);
    client_free_snapshot(&u->snapshot);
    names_free(&u->buttons);
    names_free(&u->kinds);
    names_free(&u->flags);
    buffer_free(&u->world);
}

/* ---- Building messages. The first mistake sticks, and is reported at the end. ---- */

typedef struct {
    understudy *u;
    bool failed, failed_before;
} builder;

static void put(builder *b, json_t *map, const char *key, json_t *value) {
    if (json_object_set_new(map, key, value) != 0 && !b->failed)
        b->failed = !client_fail(b->u, "bad_call", "%s must be a finite number or valid UTF-8", key);
}

static void put_given(builder *b, json_t *map, const char *key, float value) {
    if (value != 0)
        put(b, map, key, json_real(value));
}

/* The map that `text` holds, or an empty one. */
static json_t *parse(builder *b, const char *what, const char *text) {
    json_error_t error;
    json_t *value = text ? json_loads(text, JSON_REJECT_DUPLICATES, &error) : NULL;
    if (json_is_object(value))
        return value;
    if (text && !b->failed)
        b->failed = !client_fail(b->u, "bad_call", "%s must be a JSON object, but at %d:%d: %s", what,
                                 error.line, error.column, value ? "this is a list" : error.text);
    json_decref(value);
    return json_object();
}

static json_t *text_list(const char *const *texts, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; list && i < count && texts[i]; i++)
        if (json_array_append_new(list, json_string(texts[i])) != 0) {
            json_decref(list);
            return NULL;
        }
    return list;
}

static void add_names(builder *b, names *table, const char *const *texts) {
    for (; texts && *texts; texts++)
        if (names_add(table, *texts, strlen(*texts), NO_NAME) == NO_NAME)
            b->failed = !client_fail_memory(b->u);
}

/* A bad argument to a set-up call is reported by that call alone. */
static bool outcome(const builder *b) {
    b->u->failed = b->failed_before || (b->u->failed && !b->failed);
    return !b->failed;
}

static builder begin(understudy *u) {
    builder b = {u, .failed_before = u->failed};
    u->failed = false;
    return b;
}

static json_t *build_level(builder *b, const understudy_world *world) {
    json_t *value = parse(b, "world.level", world->level);
    if (world->rows) {
        json_t *grid = json_object();
        put(b, grid, "rows", text_list(world->rows, SIZE_MAX));
        put_given(b, grid, "cell_size", world->cell_size);
        put(b, value, "grid", grid);
    }
    return value;
}

bool understudy_set_world(understudy *u, const understudy_world *world) {
    builder b = begin(u);
    const char *forced_mode = getenv("UNDERSTUDY_MODE");
    bool stepped = forced_mode && strcmp(forced_mode, "lockstep") == 0;
    names buttons = {0}, kinds = {0};
    add_names(&b, &buttons, world->buttons);
    add_names(&b, &kinds, shipped_kinds);
    add_names(&b, &kinds, world->kinds);

    json_t *message = parse(&b, "world.extra", world->extra);
    put(&b, message, "type", json_string("world"));
    put(&b, message, "seed", json_integer((json_int_t)(world->seed & INT64_MAX)));
    put(&b, message, "mode", json_string(world->realtime && !stepped ? "realtime" : "lockstep"));
    put(&b, message, "buttons", text_list((const char *const *)buttons.texts.items, names_count(&buttons)));
    put(&b, message, "kinds", text_list((const char *const *)kinds.texts.items, names_count(&kinds)));
    put_given(&b, message, "tick_rate", world->tick_rate);
    if (world->dims)
        put(&b, message, "dims", json_integer(world->dims));
    if (world->name)
        put(&b, message, "name", json_string(world->name));
    if (world->level || world->rows)
        put(&b, message, "level", build_level(&b, world));
    buffer frame = {0};
    wire_write_value(&frame, message, NULL, AXES_2D);
    if (!b.failed && frame.failed)
        b.failed = !client_fail_memory(u);

    if (b.failed) {
        names_free(&buttons);
        names_free(&kinds);
        buffer_free(&frame);
    } else {
        const char *up = json_string_value(json_object_get(message, "up"));
        client_forget_world(u);
        u->world = frame;
        u->buttons = buttons;
        u->kinds = kinds;
        u->realtime = world->realtime && !stepped;
        u->stepped = stepped;
        u->dims = json_number_value(json_object_get(message, "dims")) == 3 ? 3 : 2;
        u->y_up = u->dims == 3 && !(up && strcmp(up, "z") == 0);
        client_send_everything(u);
    }
    json_decref(message);
    return outcome(&b);
}

static json_t *build_body(builder *b, const understudy_body *body) {
    json_t *value = parse(b, "body.extra", body->extra);
    put(b, value, "moves", json_string(body->moves ? body->moves : "stick"));
    put(b, value, "radius", json_real(body->radius));
    put(b, value, "speed", json_real(body->speed));
    put_given(b, value, "accel", body->accel);
    put_given(b, value, "turn_rate", body->turn_rate);
    put_given(b, value, "height", body->height);
    put_given(b, value, "step", body->step);
    put_given(b, value, "slope", body->slope);
    if (body->digital)
        put(b, value, "digital", json_true());
    if (body->weapon_range != 0 || body->shot_speed != 0 || body->cooldown != 0) {
        json_t *weapon = json_object();
        put_given(b, weapon, "range", body->weapon_range);
        put_given(b, weapon, "shot_speed", body->shot_speed);
        put_given(b, weapon, "cooldown", body->cooldown);
        put(b, value, "weapon", weapon);
    }
    return value;
}

static json_t *build_bot(builder *b, const understudy_bot *bot) {
    json_t *spec = json_object();
    put(b, spec, "id", json_integer(bot->id));
    put(b, spec, "brain", json_string(bot->brain ? bot->brain : ""));
    put(b, spec, "body", build_body(b, &bot->body));
    if (bot->has_skill || bot->skill != 0)
        put(b, spec, "skill", json_real(bot->skill));
    if (bot->params)
        put(b, spec, "params", parse(b, "params", bot->params));
    if (bot->actions)
        put(b, spec, "actions", parse(b, "actions", bot->actions));
    return spec;
}

static void need_world(builder *b) {
    b->failed |= !client_has_world(b->u);
}

bool understudy_spawn(understudy *u, const understudy_bot *bot) {
    builder b = begin(u);
    need_world(&b);
    if (bot->id == UNDERSTUDY_NONE || client_find_bot(u, bot->id))
        b.failed =
            !client_fail(u, "bad_call", "the id %u is taken; despawn that bot or choose another", bot->id);
    json_t *spec = build_bot(&b, bot);
    uint32_t count = u->bots.count + 1;
    bool has_room = array_reserve(&u->bots, count) &&
                    (2 * count <= u->bot_numbers.slots.count || index_bots(u, 2 * count));
    if (!b.failed && !has_room)
        b.failed = !client_fail_memory(u);
    if (b.failed) {
        json_decref(spec);
    } else {
        id_map_add(&u->bot_numbers, bot->id, u->bots.count);
        u->bots.items[u->bots.count++] = (client_bot){bot->id, spec};
        u->unsent_bots = true;
    }
    return outcome(&b);
}

bool understudy_despawn(understudy *u, uint32_t id) {
    builder b = begin(u);
    client_bot *bot = client_find_bot(u, id);
    if (!bot) {
        b.failed = !client_fail(u, "bad_call", "there is no bot %u to despawn", id);
        return outcome(&b);
    }
    if (bot->request) {
        json_t *message = json_pack("{ss s[I]}", "type", "despawn", "ids", (json_int_t)id);
        send_value(u, REQUEST_DESPAWN, message);
        json_decref(message);
    }
    free_bot(bot);
    close_gaps(u);
    u->unsent_bots = u->bots.count && !u->bots.items[u->bots.count - 1].request;
    return outcome(&b);
}

bool understudy_load_brain(understudy *u, const char *name, const char *yaml) {
    builder b = begin(u);
    need_world(&b);
    client_brain brain = {client_copy_text(name),
                          json_pack("{ss s{ss}}", "type", "brains", "files", name, yaml)};
    if (!brain.message)
        b.failed = !client_fail(u, "bad_call", "the brain \"%s\" must be valid UTF-8", name);
    if (!b.failed && !(brain.name && array_push(&u->brains, brain)))
        b.failed = !client_fail_memory(u);
    if (b.failed) {
        free(brain.name);
        json_decref(brain.message);
    } else {
        u->brains.items[u->brains.count - 1].request = send_value(u, REQUEST_BRAIN, brain.message);
    }
    return outcome(&b);
}
