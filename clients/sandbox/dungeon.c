/* dungeon: explorers come in one after another, and look for the exit past locked doors and monsters. The
 * level is generated from the seed, or is any file with its objects. An explorer who dies starts again at
 * the entrance, with its keys. */
#include "sandbox/dungeon.h"

#include <string.h>
#include <uv.h>

#include "base/names.h"
#include "level/build.h"

/* In cells and seconds. */
#define ARRIVAL_SECONDS 3.f
#define RESPAWN_SECONDS 2.f
#define MONSTER_RESPAWN_SECONDS 45.f
#define MONSTER_SIGHT 6.f
#define MONSTER_LEASH 9.f
#define MONSTER_REACH 0.55f
#define BITE_DAMAGE 0.2f
#define BITE_COOLDOWN 0.7f
#define SPIKE_DAMAGE 0.8f /* a second */
#define HEALING 0.01f
#define SHOT_SPEED 24.f
#define SHOT_RANGE 9.f
#define SHOT_COOLDOWN 0.35f
#define SHOT_DAMAGE 0.34f
#define TRIGGER_RADIUS 3.f

enum { FIRE = 1, TICKS_BETWEEN_LOOKS = 12 };

/* ---- Setting up ---- */

static bool choose_fault(sandbox *s, fault *err) {
    dungeon *d = s->state;
    const char *name = s->options.fault ? s->options.fault : "none";
    int index = name_index(name, dungeon_fault_names, PLANT_COUNT);
    if (index < 0)
        return fail(err, "bad_option", "no fault \"%s\"; %s", name,
                    name_hint(name, dungeon_fault_names, PLANT_COUNT).text);
    d->planted = (dungeon_fault)index;
    return true;
}

static bool make_level(sandbox *s, fault *err) {
    dungeon *d = s->state;
    const sandbox_options *o = &s->options;
    bool generated = !o->level && !o->rows && !o->three_d && !o->z_up;
    if (!choose_fault(s, err))
        return false;
    if (!generated)
        return sandbox_load_level(s, NULL, err);
    int chain = o->chain ? o->chain : 1 + (int)(o->seed % DUNGEON_LONGEST_CHAIN);
    level *l = dungeon_plan(o->seed, chain, d->planted, &d->site, err);
    if (!l || !sandbox_adopt_level(s, l, 1, 32, err))
        return false;
    d->site = (dungeon_site){v2_scale(d->site.low, s->unit), v2_scale(d->site.high, s->unit)};
    s->result->planted = d->planted != PLANT_NOTHING;
    s->result->planted_at = sandbox_vec(v2_scale(v2_add(d->site.low, d->site.high), 0.5f));
    return true;
}

/* The faults that make the physics differ from the level. */
static bool plant_in_physics(sandbox *s) {
    dungeon *d = s->state;
    level_grid *grid = &d->walkers.physics.terrain.grid;
    for (int i = 0; d->planted == PLANT_HOLE && i < grid->width * grid->height; i++) {
        vec2 at = terrain_cell_centre(&d->walkers.physics.terrain, (uint32_t)i);
        if (at.x > d->site.low.x && at.x < d->site.high.x && at.y > d->site.low.y && at.y < d->site.high.y)
            grid->tiles[i] = 0;
    }
    return d->planted != PLANT_INVISIBLE_WALL ||
           dungeon_add_block(d, v3_from(d->site.low, 0), v3_from(d->site.high, 0)) != NO_ID;
}

static const level_object *find_object(const level *l, const char *kind) {
    for (uint32_t i = 0; i < l->objects.count; i++)
        if (strcmp(l->objects.items[i].kind, kind) == 0)
            return &l->objects.items[i];
    return NULL;
}

/* Without a spawn point the entrance is near the middle, and without an exit it is the way out too. */
static bool find_entrance(sandbox *s, fault *err) {
    dungeon *d = s->state;
    const level_object *spawn = find_object(s->level, "spawn");
    vec3 middle = v3_from(v3_ground(v3_lerp(s->level->low, s->level->high, 0.5f)), s->level->low.z);
    d->entrance =
        spawn ? walkers_standing_place(&d->walkers, spawn->pos) : walkers_nearest_spot(&d->walkers, middle);
    return find_object(s->level, "exit") ||
           level_add_object(s->level, "exit", "the way in", d->entrance, v3(0, 0, 0), NULL, err);
}

/* Each is spawned as it arrives. */
static bool admit_explorers(sandbox *s, fault *err) {
    dungeon *d = s->state;
    for (; d->arrived < s->bot_count && s->time >= d->actors.items[d->arrived].due; d->arrived++) {
        understudy_bot bot = {.brain = "explorer", .body = walkers_body(&d->walkers, s)};
        bot.body.weapon_range = SHOT_RANGE * s->unit;
        bot.body.shot_speed = SHOT_SPEED * s->unit;
        bot.body.cooldown = SHOT_COOLDOWN;
        if (!sandbox_spawn(s, d->arrived, bot, err))
            return false;
    }
    return true;
}

static bool start(sandbox *s, fault *err) {
    dungeon *d = s->state;
    if (!make_level(s, err) || !walkers_init(&d->walkers, s, err) || !find_entrance(s, err))
        return false;
    for (uint32_t i = 0; i < s->bot_count; i++) {
        walkers_remove(&d->walkers, i);
        float arrival = minf(ARRIVAL_SECONDS, 30.f / (float)s->bot_count) * (float)i;
        if (!array_push(&d->actors, (dungeon_actor){.home = d->entrance, .due = arrival}))
            return fail_memory(err);
    }
    if (!dungeon_take_objects(s, err) || !(plant_in_physics(s) || fail_memory(err)) ||
        !sandbox_send_world(s, (understudy_world){.buttons = (const char *[]){"fire", "use", NULL}}, err))
        return false;
    return admit_explorers(s, err);
}

static void describe(sandbox *s) {
    const dungeon *d = s->state;
    for (uint32_t i = 0; i < d->actors.count; i++)
        if (d->actors.items[i].health > 0)
            walkers_describe(&d->walkers, s, i, i < s->bot_count ? TEAM_EXPLORERS : TEAM_MONSTERS,
                             d->actors.items[i].health);
    /* The dead are shown for a moment, so that a death can be told from a leaving. */
    for (uint32_t i = 0; i < s->bot_count; i++)
        if (d->actors.items[i].health <= 0 && s->scores[i].deaths &&
            s->time < d->actors.items[i].due - RESPAWN_SECONDS / 2)
            walkers_describe(&d->walkers, s, i, TEAM_EXPLORERS, 0);
    dungeon_describe_things(s);
    shots_describe(&d->shots, s);
}

/* ---- Playing ---- */

/* True if it died. */
static bool hurt(sandbox *s, uint32_t index, uint32_t attacker, float damage) {
    dungeon *d = s->state;
    dungeon_actor *it = &d->actors.items[index];
    understudy_damage(s->client, index + 1, attacker == NO_ID ? UNDERSTUDY_NONE : attacker + 1, damage);
    it->health = maxf(it->health - damage, 0);
    if (it->health > 0)
        return false;
    walkers_remove(&d->walkers, index);
    it->due = s->time + (index < s->bot_count ? RESPAWN_SECONDS : MONSTER_RESPAWN_SECONDS);
    if (index < s->bot_count) {
        s->scores[index].deaths++;
        it->done = s->options.one_life;
    }
    return true;
}

static bool strike(sandbox *s, const shot *it, vec3 from) {
    dungeon *d = s->state;
    uint32_t victim = walkers_at(&d->walkers, it->pos, SHOT_RADIUS * s->unit, it->owner);
    if (victim == NO_ID || victim < s->bot_count)
        return !walkers_clear(&d->walkers, from, it->pos);
    d->actors.items[victim].quarry = it->owner;
    s->scores[it->owner].hits++;
    s->scores[it->owner].kills += hurt(s, victim, it->owner, SHOT_DAMAGE);
    return true;
}

static bool stands_on_spikes(const sandbox *s, vec3 pos) {
    const level_grid *grid = s->picture;
    return grid->width && grid_tile_at(grid, v3_ground(pos)) & TILE_HAZARD;
}

static void step_explorer(sandbox *s, uint32_t index) {
    dungeon *d = s->state;
    dungeon_actor *it = &d->actors.items[index];
    understudy_controller pad = sandbox_input(s, index);
    vec3 pos = walkers_pos(&d->walkers, index);
    walkers_steer(&d->walkers, s, index, pad);
    it->health = minf(it->health + HEALING * s->dt, 1);
    if (pad.buttons & FIRE && s->time >= it->next_attack) {
        it->next_attack = s->time + SHOT_COOLDOWN;
        shots_fire(&d->shots, s,
                   (shot){pos, v3_scale(d->walkers.facing.items[index], SHOT_SPEED * s->unit),
                          SHOT_RANGE / SHOT_SPEED, .owner = index, .team = TEAM_EXPLORERS});
    }
    if (pos.z < s->level->low.z - 10 * s->unit)
        hurt(s, index, NO_ID, 1);
    else if (stands_on_spikes(s, pos))
        hurt(s, index, NO_ID, SPIKE_DAMAGE * s->dt);
}

static uint32_t look_for_quarry(const sandbox *s, uint32_t monster) {
    const dungeon *d = s->state;
    vec3 eye = walkers_pos(&d->walkers, monster);
    uint32_t nearest = NO_ID;
    float least = MONSTER_SIGHT * s->unit;
    for (uint32_t i = 0; i < s->bot_count; i++) {
        vec3 pos = walkers_pos(&d->walkers, i);
        if (d->actors.items[i].health > 0 && v3_distance(eye, pos) < least &&
            v3_distance(d->actors.items[monster].home, pos) < MONSTER_LEASH * s->unit &&
            walkers_clear(&d->walkers, eye, pos)) {
            least = v3_distance(eye, pos);
            nearest = i;
        }
    }
    return nearest;
}

/* A monster runs straight at whoever it sees, and otherwise straight home. */
static void step_monster(sandbox *s, uint32_t index) {
    dungeon *d = s->state;
    dungeon_actor *it = &d->actors.items[index];
    if ((s->tick + index) % TICKS_BETWEEN_LOOKS == 0)
        it->quarry = look_for_quarry(s, index);
    bool hunts = it->quarry != NO_ID && d->actors.items[it->quarry].health > 0;
    vec3 pos = walkers_pos(&d->walkers, index),
         goal = hunts ? walkers_pos(&d->walkers, it->quarry) : it->home;
    bool there = v3_distance(pos, goal) < (WALKER_RADIUS + MONSTER_REACH) * s->unit;
    walkers_push(&d->walkers, index, there ? v2(0, 0) : v2_unit(v3_ground(v3_sub(goal, pos))));
    if (hunts && there && s->time >= it->next_attack) {
        it->next_attack = s->time + BITE_COOLDOWN;
        hurt(s, it->quarry, index, BITE_DAMAGE);
    }
}

/* The bots say when they have finished or are leaving. */
static void hear_explorers(sandbox *s) {
    dungeon *d = s->state;
    for (size_t i = 0; i < understudy_event_count(s->client); i++) {
        const understudy_event *event = understudy_event_at(s->client, i);
        bool finished = understudy_event_is(event, "finished");
        uint32_t index = understudy_event_id(event, "bot") - 1;
        if (index >= s->bot_count ||
            !(finished || understudy_event_is(event, "left") || understudy_event_is(event, "trapped")))
            continue;
        s->scores[index].finished = finished;
        s->scores[index].gave_up = !finished;
        s->scores[index].seconds = s->time;
        d->actors.items[index] = (dungeon_actor){.done = true};
        walkers_remove(&d->walkers, index);
    }
}

static void spring_fault(sandbox *s) {
    dungeon *d = s->state;
    vec3 site = v3_from(sandbox_flat(s->result->planted_at), 0);
    bool sprung = false;
    for (uint32_t i = 0; d->planted >= PLANT_CRASH && i < s->bot_count; i++)
        sprung |= d->actors.items[i].health > 0 &&
                  v3_distance(walkers_pos(&d->walkers, i), site) < TRIGGER_RADIUS * s->unit;
    if (!sprung)
        return;
    if (d->planted == PLANT_CRASH)
        abort();
    while (d->planted == PLANT_HANG)
        uv_sleep(1000);
    understudy_check(s->client, "torches are lit", false, "a torch in this room is out",
                     &s->result->planted_at);
    d->planted = PLANT_NOTHING;
}

static void step(sandbox *s) {
    dungeon *d = s->state;
    fault ignored; /* a bot like the first cannot be wrong */
    s->out_of_memory |= !admit_explorers(s, &ignored);
    hear_explorers(s);
    bool all_done = true;
    for (uint32_t i = 0; i < d->actors.count; i++) {
        dungeon_actor *it = &d->actors.items[i];
        all_done &= it->done || i >= s->bot_count;
        if (it->health > 0) {
            (i < s->bot_count ? step_explorer : step_monster)(s, i);
        } else if (!it->done && s->time >= it->due) {
            it->health = 1;
            walkers_place(&d->walkers, i, it->home);
        }
    }
    s->over |= all_done;
    walkers_step(&d->walkers, s);
    shots_step(&d->shots, s, strike);
    dungeon_step_things(s);
    spring_fault(s);
}

static void summarise(const sandbox_result *result, buffer *text) {
    uint32_t finished = 0, gave_up = 0;
    for (uint32_t i = 0; i < result->bots.count; i++) {
        finished += result->bots.items[i].finished;
        gave_up += result->bots.items[i].gave_up;
    }
    buffer_printf(text, "%u finished, %u gave up, %u loot, %u kills, %u deaths", finished, gave_up,
                  result->total.score, result->total.kills, result->total.deaths);
}

static void stop(sandbox *s) {
    dungeon *d = s->state;
    walkers_deinit(&d->walkers);
    array_free(&d->shots.flying);
    array_free(&d->actors);
    array_free(&d->things);
}

const sandbox_game dungeon_game = {
    "dungeon",
    "Explorers look for the exit, past keys, doors, switches, loot and monsters",
    .bots = 4,
    .seconds = 1200,
    .state_size = sizeof(dungeon),
    start,
    describe,
    step,
    summarise,
    stop,
    .has_3d = true,
    .uses_objects = true,
};
