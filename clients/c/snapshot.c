/* Gathers a frame's entities, and sends them as columns. */
#include <math.h>

#include "client.h"
#include "protocol/frame.h"
#include "protocol/pack.h"

static bool is_zero(understudy_vec v) {
    return v.x == 0 && v.y == 0 && v.z == 0;
}

static uint32_t number_kind(understudy *u, const char *kind) {
    const client_snapshot *s = &u->snapshot;
    if (!kind)
        return 0;
    uint32_t last = s->kinds.count ? s->kinds.items[s->kinds.count - 1] : 0;
    if (strcmp(kind, names_text(&u->kinds, last)) == 0)
        return last;
    uint32_t number = names_find(&u->kinds, kind, strlen(kind));
    if (number == NO_NAME)
        client_fail(u, "bad_call", "no kind \"%s\"; list the game's own kinds in understudy_world.kinds",
                    kind);
    return number;
}

void understudy_add(understudy *u, const understudy_entity *entity) {
    client_snapshot *s = &u->snapshot;
    uint32_t kind = client_has_world(u) ? number_kind(u, entity->kind) : NO_NAME;
    s->last_refused = kind == NO_NAME;
    if (s->last_refused)
        return;
    if (!array_reserve(&s->kinds, s->kinds.count + 1) || !array_push(&s->entities, *entity)) {
        s->last_refused = !client_fail_memory(u);
        return;
    }
    s->kinds.items[s->kinds.count++] = kind;
    if (!entity->held)
        s->entities.items[s->entities.count - 1].holder = UNDERSTUDY_NONE;
    s->used |= !is_zero(entity->vel) << COLUMN_VEL | !is_zero(entity->facing) << COLUMN_FACING |
               !is_zero(entity->size) << COLUMN_SIZE | (entity->radius != 0) << COLUMN_RADIUS |
               (entity->team != 0) << COLUMN_TEAM | entity->held << COLUMN_HOLDER;
}

void understudy_stat(understudy *u, const char *name, float value) {
    client_snapshot *s = &u->snapshot;
    if (s->last_refused)
        return;
    uint32_t stat = names_add(&s->stat_names, name, strlen(name), LIMIT_STATS), rows = s->entities.count;
    if (!rows) {
        client_fail(u, "bad_call", "the stat \"%s\" has no entity; call understudy_add() first", name);
    } else if (stat == NO_NAME) {
        client_fail(u, "bad_call", "the stat \"%s\" is one too many; a world may have %d", name, LIMIT_STATS);
    } else if (!array_reserve(&s->stats[stat], rows)) {
        client_fail_memory(u);
    } else {
        while (s->stats[stat].count < rows)
            s->stats[stat].items[s->stats[stat].count++] = NAN;
        s->stats[stat].items[rows - 1] = value;
    }
}

/* Copies `words` four-byte values, at `offset` in each entity, into a column. */
static inline void pack_field(buffer *out, const client_snapshot *s, const char *key, size_t offset,
                              size_t words) {
    size_t bytes = 4 * words * s->entities.count;
    pack_text(out, key);
    pack_bin(out, bytes);
    uint8_t *to = buffer_extend(out, bytes);
    for (uint32_t i = 0; to && i < s->entities.count; i++)
        for (size_t word = 0; word < words; word++, to += 4)
            memcpy(to, (const char *)&s->entities.items[i] + offset + 4 * word, 4);
}

static void pack_stats(buffer *out, const client_snapshot *s) {
    static const float absent = NAN;
    pack_text(out, "stats");
    pack_map(out, names_count(&s->stat_names));
    for (uint32_t stat = 0; stat < names_count(&s->stat_names); stat++) {
        pack_text(out, names_text(&s->stat_names, stat));
        pack_bin(out, 4 * (size_t)s->entities.count);
        buffer_append(out, s->stats[stat].items, 4 * (size_t)s->stats[stat].count);
        for (uint32_t row = s->stats[stat].count; row < s->entities.count; row++)
            pack_raw(out, &absent, 4);
    }
}

static void pack_entities(buffer *out, const client_snapshot *s, size_t dims) {
    static const struct {
        const char *key;
        size_t offset;
        bool vector;
    } optional[COLUMN_COUNT] = {
        [COLUMN_VEL] = {"vel", offsetof(understudy_entity, vel), true},
        [COLUMN_FACING] = {"facing", offsetof(understudy_entity, facing), true},
        [COLUMN_SIZE] = {"size", offsetof(understudy_entity, size), true},
        [COLUMN_RADIUS] = {"radius", offsetof(understudy_entity, radius)},
        [COLUMN_TEAM] = {"team", offsetof(understudy_entity, team)},
        [COLUMN_HOLDER] = {"holder", offsetof(understudy_entity, holder)},
    };
    size_t keys = 4;
    for (int column = 0; column < COLUMN_COUNT; column++)
        keys += s->used >> column & 1;
    pack_map(out, keys);
    pack_field(out, s, "id", offsetof(understudy_entity, id), 1);
    pack_column(out, "kind", s->kinds.items, s->kinds.count);
    pack_field(out, s, "pos", offsetof(understudy_entity, pos), dims);
    for (int column = 0; column < COLUMN_COUNT; column++)
        if (s->used >> column & 1)
            pack_field(out, s, optional[column].key, optional[column].offset,
                       optional[column].vector ? dims : 1);
    pack_stats(out, s);
}

void client_send_snapshot(understudy *u) {
    client_send_spawns(u);
    const client_snapshot *s = &u->snapshot;
    bool has_applied = u->realtime && u->applied_tick >= 0, has_dt = u->unsent_dt > 0;
    buffer *out = &u->output;
    buffer_clear(out);
    size_t start = frame_begin(out);
    pack_map(out, 4 + has_applied + has_dt);
    pack_text(out, "type");
    pack_text(out, "snapshot");
    pack_text(out, "tick");
    pack_int64(out, u->tick);
    if (has_applied) {
        pack_text(out, "applied");
        pack_int64(out, u->applied_tick);
    }
    if (has_dt) {
        pack_text(out, "dt");
        pack_float(out, u->unsent_dt);
    }
    pack_text(out, "entities");
    pack_entities(out, s, (size_t)u->dims);
    pack_text(out, "events");
    pack_array(out, client_pack_orders(u, NULL) + s->event_count);
    client_pack_orders(u, out);
    buffer_append(out, s->events.data, s->events.size);
    frame_end(out, start);
    if (out->failed || s->events.failed) {
        client_mark_orders_unsent(u);
        client_fail_memory(u);
    } else if (u->link.welcomed) {
        client_send(u, out);
        u->sent_tick = u->tick;
        u->unanswered++;
    }
}

void client_clear_entities(understudy *u) {
    client_snapshot *s = &u->snapshot;
    s->entities.count = s->kinds.count = 0;
    s->last_refused = false;
    for (uint32_t stat = 0; stat < names_count(&s->stat_names); stat++)
        s->stats[stat].count = 0;
}

void client_free_snapshot(client_snapshot *snapshot) {
    array_free(&snapshot->entities);
    array_free(&snapshot->kinds);
    for (int stat = 0; stat < LIMIT_STATS; stat++)
        array_free(&snapshot->stats[stat]);
    names_free(&snapshot->stat_names);
    buffer_free(&snapshot->events);
    *snapshot = (client_snapshot){0};
}
