/* The dungeon's loot, keys, switches and doors. Touch works them all. Loot and keys come back into stock, so
 * that an explorer who arrives later finds them too. */
#include <string.h>

#include "base/names.h"
#include "sandbox/dungeon.h"

/* In cells and seconds. */
#define THING_RADIUS 0.3f
#define DOOR_REACH 0.25f
#define LOOT_RESTOCK_SECONDS 40.f
#define KEY_RESTOCK_SECONDS 5.f
#define DOOR_OPEN_SECONDS 4.f
#define MONSTER_PACE 0.55f

static const char *const thing_names[THING_KINDS] = {"loot", "key", "switch", "door"};

uint32_t dungeon_add_block(dungeon *d, vec3 low, vec3 high) {
    walkers *w = &d->walkers;
    if (w->on_mesh)
        return array_push(&w->mesh.blocks, (mesh_block){low, high}) ? w->mesh.blocks.count - 1 : NO_ID;
    wall box = {v3_ground(low), v3_ground(high), .box = true};
    return terrain_add(&w->physics.terrain, &box, 1) ? w->physics.terrain.list.count - 1 : NO_ID;
}

static void swing(dungeon *d, dungeon_thing *door, bool open) {
    walkers *w = &d->walkers;
    *(w->on_mesh ? &w->mesh.blocks.items[door->block].off : &w->physics.terrain.list.items[door->block].off) =
        open;
    door->on = open;
}

static float stat_of(const level_object *object, const char *name) {
    const json_t *value = json_object_get(object->stats, name);
    return value ? (float)json_number_value(value) : NAN;
}

static bool add_thing(sandbox *s, const level_object *object, dungeon_thing_kind kind) {
    dungeon *d = s->state;
    dungeon_thing it = {kind, object->pos, .lock = stat_of(object, "lock")};
    if (kind == THING_DOOR) {
        it.size = object->size.x > 0 && object->size.y > 0 ? object->size : v3(s->unit, s->unit, 0);
        it.size.z = d->walkers.on_mesh ? maxf(it.size.z, WALKER_HEIGHT * s->unit) : 0;
        it.locked = isnan(stat_of(object, "locked")) ? !isnan(it.lock) : stat_of(object, "locked") >= 0.5f;
        it.shuts = !it.locked && !(stat_of(object, "open") >= 0.5f);
        it.block = dungeon_add_block(d, v3_mad(it.pos, it.size, -0.5f), v3_mad(it.pos, it.size, 0.5f));
        if (it.block == NO_ID)
            return false;
        swing(d, &it, stat_of(object, "open") >= 0.5f);
    }
    return array_push(&d->things, it);
}

static bool add_monster(sandbox *s, vec3 pos) {
    dungeon *d = s->state;
    dungeon_actor monster = {1, .home = walkers_standing_place(&d->walkers, pos), .quarry = NO_ID};
    return walkers_add(&d->walkers, s, monster.home, MONSTER_PACE) && array_push(&d->actors, monster);
}

bool dungeon_take_objects(sandbox *s, fault *err) {
    level *l = s->level;
    uint32_t kept = 0;
    bool fine = true;
    for (uint32_t i = 0; i < l->objects.count; i++) {
        level_object object = l->objects.items[i];
        int kind = name_index(object.kind, thing_names, THING_KINDS);
        if (kind < 0 && strcmp(object.kind, "enemy") != 0) {
            l->objects.items[kept++] = object;
            continue;
        }
        fine =
            fine && (kind < 0 ? add_monster(s, object.pos) : add_thing(s, &object, (dungeon_thing_kind)kind));
        free(object.kind);
        free(object.name);
        json_decref(object.stats);
    }
    l->objects.count = kept;
    return fine || fail_memory(err);
}

static bool is_in_stock(const sandbox *s, const dungeon_thing *it) {
    return it->kind >= THING_SWITCH || s->time >= it->due;
}

void dungeon_describe_things(sandbox *s) {
    const dungeon *d = s->state;
    for (uint32_t i = 0; i < d->things.count; i++) {
        const dungeon_thing *it = &d->things.items[i];
        if (!is_in_stock(s, it))
            continue;
        understudy_vec size = sandbox_out(s, it->size);
        sandbox_add(s, (understudy_entity){d->actors.count + 1 + i, thing_names[it->kind],
                                           sandbox_out(s, it->pos),
                                           .size = {fabsf(size.x), fabsf(size.y), fabsf(size.z)},
                                           .radius = it->kind == THING_DOOR ? 0 : THING_RADIUS * s->unit});
        if (!isnan(it->lock))
            understudy_stat(s->client, "lock", it->lock);
        if (it->kind >= THING_SWITCH)
            understudy_stat(s->client, it->kind == THING_DOOR ? "open" : "on", it->on);
        if (it->kind == THING_DOOR)
            understudy_stat(s->client, "locked", it->locked);
    }
}

static uint64_t lock_bits(const dungeon_thing *it) {
    return isnan(it->lock) ? UINT64_MAX : 1ull << (uint32_t)fmodf(fabsf(it->lock), MOST_LOCKS);
}

static bool is_at_door(const sandbox *s, uint32_t index, const dungeon_thing *door) {
    const dungeon *d = s->state;
    vec3 apart = v3_sub(walkers_pos(&d->walkers, index), door->pos);
    vec2 outside =
        v2(maxf(fabsf(apart.x) - 0.5f * door->size.x, 0), maxf(fabsf(apart.y) - 0.5f * door->size.y, 0));
    float reach = (WALKER_RADIUS + DOOR_REACH) * s->unit;
    return v2_dot(outside, outside) < reach * reach &&
           fabsf(apart.z) <= 0.5f * door->size.z + d->walkers.half_height;
}

/* A monster cannot open a door, but one in the doorway holds it open. */
static void step_door(sandbox *s, dungeon_thing *door) {
    dungeon *d = s->state;
    for (uint32_t i = 0; i < (door->on ? d->actors.count : s->bot_count); i++) {
        const dungeon_actor *actor = &d->actors.items[i];
        if (actor->health <= 0 || !is_at_door(s, i, door) ||
            (door->locked && !(actor->keys & lock_bits(door))))
            continue;
        door->locked = false;
        door->due = s->time + DOOR_OPEN_SECONDS;
        swing(d, door, true);
    }
    if (door->on && door->shuts && s->time >= door->due)
        swing(d, door, false);
}

static void work_switch(dungeon *d, dungeon_thing *lever) {
    lever->on = true;
    for (uint32_t i = 0; i < d->things.count; i++) {
        dungeon_thing *door = &d->things.items[i];
        if (door->kind == THING_DOOR && door->locked && lock_bits(door) & lock_bits(lever)) {
            door->locked = false;
            swing(d, door, true);
        }
    }
}

static void step_item(sandbox *s, dungeon_thing *it) {
    dungeon *d = s->state;
    for (uint32_t i = 0; i < s->bot_count && is_in_stock(s, it) && !it->on; i++) {
        if (d->actors.items[i].health <= 0 || !walkers_touch(&d->walkers, i, it->pos, THING_RADIUS * s->unit))
            continue;
        if (it->kind == THING_SWITCH) {
            work_switch(d, it);
            return;
        }
        it->due = s->time + (it->kind == THING_KEY ? KEY_RESTOCK_SECONDS : LOOT_RESTOCK_SECONDS);
        d->actors.items[i].keys |= it->kind == THING_KEY ? lock_bits(it) : 0;
        s->scores[i].pickups++;
        s->scores[i].score += it->kind == THING_LOOT;
    }
}

void dungeon_step_things(sandbox *s) {
    dungeon *d = s->state;
    for (uint32_t i = 0; i < d->things.count; i++)
        (d->things.items[i].kind == THING_DOOR ? step_door : step_item)(s, &d->things.items[i]);
}
