#include "tests/support/stage.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/trig.h"
#include "tests/support/nav_levels.h"

#define SPEED 5.f
#define ACCEL 30.f
#define THRUST_ACCEL 7.f
#define TURN_DEGREES 200.f
#define LOOK_DEGREES 540.f
#define DT (1 / 60.f)
enum { MOST_ROWS = 128 };

static void require(const stage *s, bool good) {
    if (good)
        return;
    fprintf(stderr, "the stage failed: %s\n", s->complaint);
    abort();
}

static void note_complaint(void *context, const char *code, const char *message) {
    stage *s = context;
    snprintf(s->complaint, sizeof s->complaint, "%s: %s", code, message);
    s->complaints++;
}

stage *stage_open(stage_options options) {
    stage *s = calloc(1, sizeof *s);
    char *text = strdup(options.rows ? options.rows : "");
    if (!s || !text)
        abort();
    s->options = options;
    for (char *c = text; *c; c++)
        *c = (char)(isalnum((unsigned char)*c) ? '.' : *c);
    plan_init(&s->plan, options.rows, STAGE_RADIUS);
    char *mesh = s->plan.level ? plan_wire(&s->plan) : NULL;
    level *l = options.rows && !mesh ? level_of_rows(text) : NULL;
    fault err;
    require(s, physics_init(&s->physics, l, STAGE_RADIUS, &err));
    level_destroy(l);

    const char *rows[MOST_ROWS + 1] = {0};
    for (int i = 0; i < MOST_ROWS && (rows[i] = strtok(i ? NULL : text, "\n"));)
        i++;
    s->client = understudy_create(
        &(understudy_options){options.address, .log = note_complaint, .log_context = s,
                              .transport = options.address ? NULL : in_process_transport(&s->host)});
    understudy_world world = {options.seed,
                              .buttons = (const char *[]){"fire", "dash", "use", NULL},
                              .kinds = (const char *[]){"coin", NULL},
                              .dims = mesh ? 3 : 2,
                              .rows = options.rows && !mesh ? rows : NULL,
                              .level = mesh ? mesh : options.level,
                              .extra = mesh ? PLAN_WORLD : options.world};
    require(s, s->client && understudy_set_world(s->client, &world) &&
                   (!options.brain || understudy_load_brain(s->client, "mine", options.brain)) &&
                   understudy_wait(s->client));
    free(mesh);
    free(text);
    return s;
}

void stage_close(stage *s) {
    understudy_destroy(s->client);
    physics_deinit(&s->physics);
    plan_deinit(&s->plan);
    array_free(&s->events);
    free(s);
}

vec2 stage_mark(const stage *s, char mark) {
    const char *rows = s->options.rows, *at = strchr(rows, mark);
    require(s, at);
    long width = (long)strcspn(rows, "\n") + 1, row = (at - rows) / width;
    vec2 drawn = v2((float)((at - rows) % width) + 0.5f, (float)row + 0.5f);
    return plan_place(&s->plan, plan_centre(&s->plan, drawn));
}

vec3 stage_centre(const stage *s, const actor *a) {
    a = a->holder ? &s->actors[a->holder - 1] : a;
    return plan_body_centre(&s->plan, a->id - 1, a->pos);
}

bool stage_clear(const stage *s, const actor *from, const actor *to, float radius) {
    return s->plan.level ? mesh_physics_clear(&s->plan.physics, stage_centre(s, from), stage_centre(s, to))
                         : terrain_clear(&s->physics.terrain, from->pos, to->pos, radius);
}

static bool is(const actor *a, const char *kind) {
    return strcmp(a->kind, kind) == 0;
}

actor *stage_add(stage *s, const char *kind, vec2 pos) {
    require(s, s->count < STAGE_ACTORS && array_push(&s->physics.bodies, (physics_body){.absent = true}));
    actor *a = &s->actors[s->count++];
    *a = (actor){s->count, .kind = kind, .pos = pos, .facing = {1, 0}, .health = 1, .wall = NO_ID};
    if (is(a, "door") || is(a, "obstacle")) {
        a->size = v2(1, 1);
        a->wall = s->physics.terrain.list.count;
        require(s, terrain_add(&s->physics.terrain,
                               &(wall){v2_mad(pos, a->size, -0.5f), v2_mad(pos, a->size, 0.5f), .box = true},
                               1));
    }
    return a;
}

actor *stage_spawn(stage *s, understudy_bot bot, vec2 pos) {
    bot.id = s->count + 1;
    bot.body.radius = STAGE_RADIUS;
    bot.body.speed = SPEED;
    bool thrusts = bot.body.moves && strcmp(bot.body.moves, "thrust") == 0;
    bot.body.turn_rate = thrusts ? TURN_DEGREES : test_setting == IN_FIRST_PERSON ? LOOK_DEGREES : 0;
    bot.body = plan_body(&s->plan, bot.body);
    bot.body.accel = thrusts ? THRUST_ACCEL : ACCEL;
    if (!understudy_spawn(s->client, &bot) || !understudy_wait(s->client))
        return NULL;
    actor *a = stage_add(s, "player", pos);
    a->is_bot = true;
    a->thrusts = thrusts;
    a->team = 1;
    return a;
}

actor *stage_bot(stage *s, const char *brain, vec2 pos, const char *params) {
    actor *a = stage_spawn(s, (understudy_bot){.brain = brain, .params = params}, pos);
    require(s, a);
    return a;
}

actor *stage_enemy(stage *s, vec2 pos) {
    actor *a = stage_add(s, "player", pos);
    a->team = 2;
    return a;
}

static understudy_vec out(vec2 v) {
    return (understudy_vec){v.x, v.y, 0};
}

static void describe(stage *s, const actor *a) {
    understudy *u = s->client;
    vec3 size = v3_from(a->size, s->plan.level && a->size.x > 0 ? PLAN_BODY_HEIGHT : 0);
    understudy_add(u, &(understudy_entity){a->id, a->kind, plan_vec(stage_centre(s, a)), out(a->vel),
                                           plan_facing(a->facing, a->pitch), plan_vec(size),
                                           a->size.x > 0 ? 0 : STAGE_RADIUS, a->team, a->holder != 0,
                                           a->holder});
    if (is(a, "player") || is(a, "target"))
        understudy_stat(u, "health", a->health);
    if (a->coolness > 0)
        understudy_stat(u, "coolness", a->coolness);
    if (is(a, "door"))
        understudy_stat(u, "open", a->open);
    if (a->stat)
        understudy_stat(u, a->stat, a->stat_value);
    if (a->lock > 0 && !s->options.terse)
        understudy_stat(u, "lock", a->lock);
    if ((is(a, "door") || is(a, "switch")) && !s->options.terse)
        understudy_stat(u, is(a, "door") ? "locked" : "on", is(a, "door") ? a->locked : a->on);
}

static void mix(stage *s, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        s->hash = (s->hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3u + 1;
}

static void log_event(stage *s, const understudy_event *from) {
    understudy_vec pos = understudy_event_vec(from, "pos");
    stage_event e = {.bot = understudy_event_id(from, "bot"),
                     understudy_event_id(from, "id"),
                     plan_place(&s->plan, v3(pos.x, pos.y, pos.z)),
                     s->time,
                     understudy_event_number(from, "frustration"),
                     understudy_event_number(from, "happiness")};
    snprintf(e.type, sizeof e.type, "%s", understudy_event_text(from, "type"));
    snprintf(e.to, sizeof e.to, "%s",
             understudy_event_is(from, "state") ? understudy_event_text(from, "to") : "");
    snprintf(e.why, sizeof e.why, "%s", understudy_event_text(from, "why"));
    if (e.to[0]) {
        memcpy(s->actors[e.bot - 1].state, e.to, sizeof e.to);
        e.pos = s->actors[e.bot - 1].pos;
    }
    if (getenv("STAGE_TRACE"))
        fprintf(stderr, "%6.2f bot %u %s %s (%.1f, %.1f) %s\n", e.time, e.bot, e.type, e.to, e.pos.x, e.pos.y,
                e.why);
    mix(s, e.type, strlen(e.type));
    mix(s, e.why, strlen(e.why));
    require(s, array_push(&s->events, e));
}

static void work_switch(stage *s, actor *lever) {
    lever->on = !s->options.needs_use || !lever->on;
    for (actor *door = s->actors; door < s->actors + s->count; door++)
        if (is(door, "door") && door->lock == lever->lock)
            door->locked = !(door->open = lever->on);
}

static void touch(stage *s, actor *bot, actor *it) {
    if (is(it, "door") && (!it->locked || bot->keys >> (int)it->lock & 1)) {
        it->open = true;
        it->locked = false;
    } else if (is(it, "switch")) {
        work_switch(s, it);
    } else if (is(it, "loot") || is(it, "key") || is(it, "weapon") || is(it, "trinket") || is(it, "coin")) {
        bot->taken++;
        bot->keys |= is(it, "key") ? 1u << (int)it->lock : 0;
        it->absent = is(it, "loot") || is(it, "coin") || (is(it, "key") && s->options.terse);
        it->holder = it->absent ? 0 : bot->id;
    }
    for (actor *held = s->actors; is(it, "base") && it->team == bot->team && held < s->actors + s->count;
         held++) {
        if (held->holder == bot->id && is(held, "trinket")) {
            *held = (actor){held->id, .kind = held->kind, .absent = true, .wall = NO_ID};
            bot->delivered++;
        }
    }
}

static void drive(stage *s, actor *bot, physics_body *body) {
    understudy_controller pad = bot->pad = understudy_controls(s->client, bot->id);
    mix(s, &pad, sizeof pad);
    for (int button = 0; button < 3; button++)
        bot->presses[button] += pad.pressed >> button & 1;
    *body = (physics_body){bot->pos,     bot->vel, v2(pad.move.x, pad.move.y),
                           STAGE_RADIUS, SPEED,    bot->thrusts ? 0 : ACCEL};
    if (bot->thrusts) {
        bot->facing =
            v2_unit(v2_rotate(bot->facing, trig_direction(pad.move.x * TURN_DEGREES * DEGREES * DT)));
        body->vel = v2_mad(body->vel, v2_mad(v2_scale(bot->facing, pad.move.y), body->vel, -1 / SPEED),
                           THRUST_ACCEL * DT);
    } else if (test_setting == IN_FIRST_PERSON) {
        body->stick = plan_look_and_move(pad, LOOK_DEGREES * DEGREES * DT, &bot->facing, &bot->pitch);
    } else if (pad.aim.x != 0 || pad.aim.y != 0) {
        bot->facing = v2(pad.aim.x, pad.aim.y);
        if (pad.aim.z != 0) {
            bot->pitch = trig_angle(v2(v2_length(bot->facing), pad.aim.z));
            bot->facing = v2_unit(bot->facing);
        }
    }
    for (actor *it = s->actors;
         it < s->actors + s->count && (!s->options.needs_use || pad.pressed & STAGE_USE); it++) {
        vec3 apart = v3_sub(stage_centre(s, it), stage_centre(s, bot));
        vec2 gap = v2(maxf(fabsf(apart.x) - it->size.x / 2, 0), maxf(fabsf(apart.y) - it->size.y / 2, 0));
        if (!it->absent && !it->holder && fabsf(apart.z) < PLAN_BODY_HEIGHT &&
            v2_length(gap) < (it->size.x > 0 ? 1.5f : 2.3f) * STAGE_RADIUS)
            touch(s, bot, it);
    }
}

void stage_step(stage *s) {
    for (uint32_t i = 0; i < s->count; i++)
        if (!s->actors[i].absent)
            describe(s, &s->actors[i]);
    require(s, understudy_step(s->client));
    for (size_t i = 0; i < understudy_event_count(s->client); i++)
        log_event(s, understudy_event_at(s->client, i));
    for (uint32_t i = 0; i < s->count; i++) {
        actor *a = &s->actors[i];
        s->physics.bodies.items[i].absent = true;
        if (a->is_bot && !a->absent)
            drive(s, a, &s->physics.bodies.items[i]);
        if (a->wall != NO_ID)
            s->physics.terrain.list.items[a->wall].off = a->open || a->absent;
    }
    if (s->plan.level)
        plan_step(&s->plan, &s->physics, DT);
    else
        require(s, physics_step(&s->physics, DT));
    for (uint32_t i = 0; i < s->count; i++) {
        const physics_body *body = &s->physics.bodies.items[i];
        actor *a = &s->actors[i];
        a->pos = body->absent ? v2_mad(a->pos, a->vel, DT) : body->pos;
        a->vel = body->absent ? a->vel : body->vel;
    }
    s->time = ++s->ticks / 60.0;
}

void stage_play(stage *s, double seconds) {
    for (long ticks = lround(seconds * 60); ticks > 0; ticks--)
        stage_step(s);
}

static bool is_about(const stage_event *e, const char *type_or_state) {
    return strcmp(e->type, type_or_state) == 0 || strcmp(e->to, type_or_state) == 0;
}

const stage_event *stage_await(stage *s, const char *type_or_state, double seconds) {
    uint32_t next = s->events.count;
    for (double end = s->time + seconds; s->time < end;)
        for (stage_step(s); next < s->events.count; next++)
            if (is_about(&s->events.items[next], type_or_state))
                return &s->events.items[next];
    return NULL;
}

const stage_event *stage_find(const stage *s, const char *type_or_state, int number) {
    for (uint32_t i = 0; i < s->events.count; i++)
        if (is_about(&s->events.items[i], type_or_state) && number-- == 0)
            return &s->events.items[i];
    return NULL;
}

int stage_count(const stage *s, const char *type_or_state) {
    int count = 0;
    for (uint32_t i = 0; i < s->events.count; i++)
        count += is_about(&s->events.items[i], type_or_state);
    return count;
}
