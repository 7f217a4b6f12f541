#include "tests/support/crowd_frames.h"

#include "protocol/frame.h"
#include "protocol/pack.h"
#include "protocol/unpack.h"

enum { BAY = 6 };

static vec2 free_spot(crowd *c) {
    uint32_t bays = (uint32_t)c->side / BAY, column = rng_below(&c->random, bays),
             row = rng_below(&c->random, bays);
    float x = rng_range(&c->random, 2.5f, 5.5f), y = rng_range(&c->random, 2.5f, 5.5f);
    return v2((float)(BAY * column) + x, (float)(BAY * row) + y);
}

crowd crowd_create(uint32_t count, bool rows) {
    crowd c = {count,
               rows,
               BAY * (4 + floorf(sqrtf((float)count))),
               .pos = calloc(count, sizeof(vec2)),
               calloc(count, sizeof(vec2)),
               calloc(count, 1),
               rng_stream(count, 0)};
    for (uint32_t i = 0; i < count; i++) {
        c.pos[i] = free_spot(&c);
        c.needs_goal[i] = true;
    }
    return c;
}

void crowd_destroy(crowd *c) {
    free(c->pos);
    free(c->vel);
    free(c->needs_goal);
}

void crowd_world(const crowd *c, buffer *out) {
    buffer rows = {0};
    for (int y = 0; y < (int)c->side; y++) {
        buffer_printf(&rows, y ? ",'" : "'");
        for (int x = 0; x < (int)c->side; x++)
            buffer_append(&rows, x % BAY < 2 && y % BAY < 2 ? "#" : ".", 1);
        buffer_printf(&rows, "'");
    }
    message_frame(out,
                  "{'type':'world','seed':7,'kinds':['player'],'buttons':['fire','dash','use'],"
                  "'level':{'grid':{'rows':[%s]}}}",
                  (char *)rows.data);
    buffer_free(&rows);
}

void crowd_spawn(const crowd *c, const char *brain, buffer *out) {
    buffer bots = {0};
    for (uint32_t i = 0; i < c->count; i++)
        buffer_printf(&bots, "%s{'id':%u,'brain':'%s','body':{'moves':'stick','radius':0.33,'speed':5}}",
                      i ? "," : "", i, brain);
    message_frame(out, "{'type':'spawn','bots':[%s]}", (char *)bots.data);
    buffer_free(&bots);
}

static void pack_vec(buffer *out, const char *key, vec2 v) {
    pack_text(out, key);
    pack_floats(out, (float[]){v.x, v.y}, 2);
}

static void pack_rows(const crowd *c, buffer *out) {
    pack_array(out, c->count);
    for (uint32_t i = 0; i < c->count; i++) {
        pack_map(out, 5);
        pack_text(out, "id");
        pack_uint32(out, i);
        pack_text(out, "kind");
        pack_text(out, "player");
        pack_text(out, "team");
        pack_uint32(out, 1 + i % 2);
        pack_vec(out, "pos", c->pos[i]);
        pack_vec(out, "vel", c->vel[i]);
    }
}

static void pack_columns(const crowd *c, buffer *out) {
    static const char *const keys[] = {"id", "kind", "team"};
    pack_map(out, 5);
    for (int column = 0; column < 3; column++) {
        pack_text(out, keys[column]);
        pack_bin(out, 4 * (size_t)c->count);
        for (uint32_t i = 0; i < c->count; i++)
            pack_raw(out, &(uint32_t){column == 0 ? i : column == 1 ? 0 : 1 + i % 2}, 4);
    }
    pack_column(out, "pos", c->pos, 2 * (size_t)c->count);
    pack_column(out, "vel", c->vel, 2 * (size_t)c->count);
}

void crowd_snapshot(crowd *c, buffer *out) {
    size_t start = frame_begin(out), orders = 0;
    pack_map(out, 4);
    pack_text(out, "type");
    pack_text(out, "snapshot");
    pack_text(out, "tick");
    pack_int64(out, ++c->tick);
    pack_text(out, "entities");
    (c->rows ? pack_rows : pack_columns)(c, out);
    for (uint32_t i = 0; i < c->count; i++)
        orders += c->needs_goal[i];
    pack_text(out, "events");
    pack_array(out, orders);
    for (uint32_t i = 0; i < c->count; i++) {
        if (!c->needs_goal[i])
            continue;
        c->needs_goal[i] = false;
        pack_map(out, 3);
        pack_text(out, "type");
        pack_text(out, "goto");
        pack_text(out, "bot");
        pack_uint32(out, i);
        pack_vec(out, "pos", free_spot(c));
    }
    frame_end(out, start);
}

static vec2 move_of(const msgpack_object *bots, uint32_t i) {
    vec2 move;
    if (bots->type == MSGPACK_OBJECT_ARRAY) {
        const msgpack_object *parts = object_get(&bots->via.array.ptr[i], "move")->via.array.ptr;
        return v2((float)parts[0].via.f64, (float)parts[1].via.f64);
    }
    memcpy(&move, object_get(bots, "move")->via.bin.ptr + sizeof move * i, sizeof move);
    return move;
}

bool crowd_apply(crowd *c, const buffer *frame) {
    unpacker memory = {0};
    msgpack_object root;
    fault err;
    const msgpack_object *bots;
    bool good =
        frame->size > FRAME_HEADER_BYTES &&
        unpack(&memory, frame->data + FRAME_HEADER_BYTES, frame->size - FRAME_HEADER_BYTES, &root, &err) &&
        (bots = object_get(&root, "bots")) && object_get(&root, "tick")->via.i64 == c->tick &&
        (c->rows ? bots->via.array.size : object_get(bots, "id")->via.bin.size / 4) == c->count;
    for (uint32_t i = 0; good && i < c->count; i++) {
        c->vel[i] = v2_add(c->vel[i], v2_limit(v2_sub(v2_scale(move_of(bots, i), 5), c->vel[i]), 20.f / 60));
        c->pos[i] = v2_mad(c->pos[i], c->vel[i], 1.f / 60);
    }
    const msgpack_object *events = good ? object_get(&root, "events") : NULL;
    for (uint32_t i = 0; events && i < events->via.array.size; i++) {
        const msgpack_object *event = &events->via.array.ptr[i], *type = object_get(event, "type");
        if (object_is(type, "arrived") || object_is(type, "failed"))
            c->needs_goal[object_get(event, "bot")->via.u64] = true;
    }
    unpacker_free(&memory);
    return good;
}
