/* The game's events. A standing order replaces the last of its kind and is kept for the next connection;
 * anything else is packed straight into the next snapshot. */
#include "client.h"
#include "protocol/pack.h"

enum { MOST_FLAGS = 4096, MOST_REFUSALS = 1 };

static void begin_event(buffer *out, const char *type, size_t other_keys) {
    pack_map(out, 1 + other_keys);
    pack_text(out, "type");
    pack_text(out, type);
}

static void put_id(buffer *out, const char *key, uint32_t id) {
    pack_text(out, key);
    id == UNDERSTUDY_NONE ? pack_nil(out) : pack_uint32(out, id);
}

static void put_float(buffer *out, const char *key, float value) {
    pack_text(out, key);
    pack_float(out, value);
}

static void put_bool(buffer *out, const char *key, bool value) {
    pack_text(out, key);
    value ? pack_true(out) : pack_false(out);
}

static void put_text(buffer *out, const char *key, const char *text) {
    pack_text(out, key);
    text ? (void)pack_text(out, text) : (void)pack_nil(out);
}

static void put_pos(const understudy *u, buffer *out, understudy_vec pos) {
    pack_text(out, "pos");
    pack_floats(out, (float[]){pos.x, pos.y, pos.z}, (size_t)u->dims);
}

/* ---- Standing orders ---- */

static client_order *find_order(const client_orders *orders, client_order_kind kind, uint32_t flag) {
    for (uint32_t i = 0; i < orders->count; i++)
        if (orders->items[i].kind == kind && orders->items[i].flag == flag)
            return &orders->items[i];
    return NULL;
}

/* Starts an order's event with its type and bot. NULL after a failure. */
static buffer *begin_order(understudy *u, uint32_t id, client_order_kind kind, uint32_t flag,
                           const char *type, size_t other_keys) {
    client_bot *bot = client_find_bot(u, id);
    if (!bot && !(kind == ORDER_FLAG && id == UNDERSTUDY_NONE)) {
        client_fail(u, "bad_call", "there is no bot %u for this %s; spawn it first", id, type);
        return NULL;
    }
    client_orders *orders = bot ? &bot->orders : &u->orders;
    if (!find_order(orders, kind, flag) && !array_push(orders, (client_order){kind, flag})) {
        client_fail_memory(u);
        return NULL;
    }
    client_order *order = find_order(orders, kind, flag);
    order->unsent = u->unsent_orders = true;
    order->refusals = 0;
    buffer_clear(&order->event);
    begin_event(&order->event, type, 1 + other_keys);
    put_id(&order->event, "bot", id);
    return &order->event;
}

void understudy_goto(understudy *u, uint32_t bot, understudy_vec pos, float radius) {
    buffer *out = begin_order(u, bot, ORDER_GOTO, 0, "goto", 1 + (radius != 0));
    if (out)
        put_pos(u, out, pos);
    if (out && radius != 0)
        put_float(out, "radius", radius);
}

void understudy_stop(understudy *u, uint32_t bot) {
    begin_order(u, bot, ORDER_GOTO, 0, "stop", 0);
}

void understudy_flag(understudy *u, uint32_t bot, const char *name, float value) {
    uint32_t flag = names_add(&u->flags, name, strlen(name), MOST_FLAGS);
    if (flag == NO_NAME) {
        client_fail(u, "bad_call", "the flag \"%s\" is one too many; a world may have %d", name, MOST_FLAGS);
        return;
    }
    for (uint32_t i = 0; bot == UNDERSTUDY_NONE && i < u->bots.count; i++) {
        client_order *overruled = find_order(&u->bots.items[i].orders, ORDER_FLAG, flag);
        if (overruled)
            buffer_clear(&overruled->event);
    }
    buffer *out = begin_order(u, bot, ORDER_FLAG, flag, "flag", 2);
    if (out) {
        put_text(out, "name", name);
        put_float(out, "value", value);
    }
}

void understudy_skill(understudy *u, uint32_t bot, float skill) {
    buffer *out = begin_order(u, bot, ORDER_SKILL, 0, "skill", 1);
    if (out)
        put_float(out, "value", skill);
}

void understudy_debug(understudy *u, uint32_t bot, bool on) {
    buffer *out = begin_order(u, bot, ORDER_DEBUG, 0, "debug", 1);
    if (out)
        put_bool(out, "value", on);
}

void understudy_sees(understudy *u, uint32_t bot, const uint32_t *ids, size_t count) {
    buffer *out = begin_order(u, bot, ORDER_SEES, 0, "sees", 1);
    if (!out)
        return;
    pack_text(out, "ids");
    pack_array(out, count);
    for (size_t i = 0; i < count; i++)
        pack_uint32(out, ids[i]);
}

static uint32_t pack_list(client_orders *orders, int64_t tick, buffer *out) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < orders->count; i++) {
        client_order *order = &orders->items[i];
        if (!order->unsent || !(order->event.size || order->event.failed))
            continue;
        count++;
        if (out) {
            buffer_append(out, order->event.data, order->event.size);
            out->failed |= order->event.failed;
            order->unsent = false;
            order->tick = tick;
        }
    }
    return count;
}

uint32_t client_pack_orders(understudy *u, buffer *out) {
    if (!u->unsent_orders)
        return 0;
    uint32_t count = pack_list(&u->orders, u->tick, out);
    for (uint32_t i = 0; i < u->bots.count; i++)
        count += pack_list(&u->bots.items[i].orders, u->tick, out);
    u->unsent_orders = !out;
    return count;
}

void client_resend_orders(understudy *u, client_orders *orders) {
    for (uint32_t i = 0; i < orders->count; i++)
        orders->items[i].unsent = true;
    u->unsent_orders = true;
}

void client_mark_orders_unsent(understudy *u) {
    client_resend_orders(u, &u->orders);
    for (uint32_t i = 0; i < u->bots.count; i++)
        client_resend_orders(u, &u->bots.items[i].orders);
}

/* A refused snapshot takes its orders with it, so they go again: once only, since one of them may be what was
 * wrong. */
void client_note_refused_orders(understudy *u, int64_t tick) {
    for (uint32_t i = 0; i <= u->bots.count; i++) {
        client_orders *orders = i < u->bots.count ? &u->bots.items[i].orders : &u->orders;
        for (client_order *order = orders->items; order && order < orders->items + orders->count; order++)
            if (order->tick == tick && !order->unsent && order->refusals++ < MOST_REFUSALS)
                order->unsent = u->unsent_orders = true;
            else if (order->tick == tick && !order->unsent)
                buffer_clear(&order->event);
    }
}

/* An answer to an older snapshot than the order's is about the order before it. */
void client_end_goto(understudy *u, uint32_t id, int64_t tick) {
    client_bot *bot = client_find_bot(u, id);
    client_order *order = bot ? find_order(&bot->orders, ORDER_GOTO, 0) : NULL;
    if (order && !order->unsent && order->tick <= tick)
        buffer_clear(&order->event);
}

void client_free_orders(client_orders *orders) {
    for (uint32_t i = 0; i < orders->count; i++)
        buffer_free(&orders->items[i].event);
    array_free(orders);
}

/* ---- Things that happened ---- */

static buffer *begin_news(understudy *u, const char *type, size_t other_keys) {
    u->snapshot.event_count++;
    begin_event(&u->snapshot.events, type, other_keys);
    return &u->snapshot.events;
}

void understudy_noise(understudy *u, understudy_vec pos, float radius, uint32_t source) {
    buffer *out = begin_news(u, "noise", 3);
    put_pos(u, out, pos);
    put_float(out, "radius", radius);
    put_id(out, "source", source);
}

void understudy_damage(understudy *u, uint32_t target, uint32_t source, float amount) {
    buffer *out = begin_news(u, "damage", 3);
    put_id(out, "target", target);
    put_id(out, "source", source);
    put_float(out, "amount", amount);
}

void understudy_check(understudy *u, const char *name, bool ok, const char *message,
                      const understudy_vec *pos) {
    buffer *out = begin_news(u, "check", 3 + (pos != NULL));
    put_text(out, "name", name);
    put_bool(out, "ok", ok);
    put_text(out, "message", message);
    if (pos)
        put_pos(u, out, *pos);
}
