/* heist: a building seen from the side. Bot 0 is an intruder, who takes the loot and runs for an exit. The
 * rest are guards, whose `fire` stuns along a line. The match ends when the intruder is out (`finished`) or
 * has been hit often enough to be caught (a death). */
#include <stdio.h>
#include <string.h>

#include "sandbox/buildings.h"
#include "sandbox/game.h"
#include "sandbox/lifts.h"

/* In cells and seconds. */
#define BODY_HEIGHT 1.4f
#define INTRUDER_SPEED 6.5f
#define GUARD_SPEED 6.f
#define JUMP_HEIGHT 2.4f
#define GRAVITY 42.f
#define LIFT_SPEED 6.f
#define LIFT_REACH 3.f
#define STUN_RANGE 7.f
#define STUN_COOLDOWN 0.5f
#define STUN_DAMAGE 0.34f
#define STAGGER_SECONDS 0.25f
#define ALARM_RANGE 9.f
#define PATROL_RANGE 5.f

enum { JUMP = 1, FIRE = 2, USE = 4 };
enum { INTRUDERS = 1, GUARDS = 2 };

static const char intruder_brain[] =
    "about: Takes the loot and makes for an exit, away from the guards that it knows of.\n"
    "senses: {range: 45, view: 360, memory: 3, anywhere: [exit, loot]}\n"
    "queries:\n"
    "  way_out:\n"
    "    find: exit\n"
    "    where: reachable\n"
    "    score: {route: -1, distance from enemy: 1.5}\n"
    "    noise: 0.5\n"
    "    loyalty: 0.3\n"
    "  nearest_exit: {find: exit, where: reachable, score: {route: -1}, loyalty: 0.5}\n"
    "states:\n"
    "  steal:\n"
    "    when: knows loot and not holds loot\n"
    "    do: [{fetch: loot}]\n"
    "  run_for_it:\n"
    "    when: lifetime > 20\n"
    "    do: [{go_to: nearest_exit}]\n"
    "  escape:\n"
    "    do: [{go_to: way_out}]\n";

typedef struct {
    jumper body;
    vec2 facing;
    float health;
    double next_shot, staggered_until;
} heist_player;

typedef struct {
    jumper_world world;
    jumper_rules rules[2]; /* the guards', then the intruder's */
    lifts lifts;
    heist_player *players;
    ARRAY(vec2) exits;
    vec2 loot;
    bool stolen;
} heist;

static const jumper_rules *rules_of(const heist *h, uint32_t index) {
    return &h->rules[index == 0];
}

static vec2 centre_of(const heist *h, uint32_t index) {
    return jumper_centre(rules_of(h, index), &h->players[index].body);
}

static jumper_rules make_rules(float speed, float unit, bool digital) {
    return (jumper_rules){0.33f * unit,
                          BODY_HEIGHT * unit,
                          .speed = speed * unit,
                          .climb_speed = 0.6f * speed * unit,
                          .accel = 45 * unit,
                          .friction = 60 * unit,
                          .air_accel = 30 * unit,
                          .air_friction = 8 * unit,
                          .gravity = GRAVITY * unit,
                          .max_fall_speed = 20 * unit,
                          .jump_speed = sqrtf(2 * GRAVITY * JUMP_HEIGHT) * unit,
                          .release_cut = 0.5f,
                          .coyote_time = 0.08f,
                          .digital = digital};
}

static bool load_level(sandbox *s, fault *err) {
    if (s->options.level)
        return sandbox_load_level(s, NULL, err);
    level *l =
        building_from_rows(s->options.rows ? s->options.rows : building_rows(s->mode), BODY_HEIGHT, err);
    return l && sandbox_adopt_level(s, l, 1, 32, err);
}

/* The level's object number `nth` of a kind, counting round and round, or else any place to stand. */
static bool find_place(sandbox *s, const char *kind, uint32_t nth, jumper *out) {
    const heist *h = s->state;
    const level *l = s->level;
    uint32_t count = 0;
    for (uint32_t i = 0; i < l->objects.count; i++)
        count += strcmp(l->objects.items[i].kind, kind) == 0;
    for (uint32_t i = 0, seen = 0; count && i < l->objects.count; i++) {
        vec2 centre = v3_ground(l->objects.items[i].pos);
        if (strcmp(l->objects.items[i].kind, kind) == 0 && seen++ == nth % count &&
            jumper_settle(&h->world, h->rules, centre, out))
            return true;
    }
    for (int tries = 0; tries < 10000; tries++) {
        float x = rng_range(&s->rng, l->low.x, l->high.x);
        if (jumper_settle(&h->world, h->rules, v2(x, rng_range(&s->rng, l->low.y, l->high.y)), out))
            return true;
    }
    return false;
}

/* Walks a body along its floor for up to `distance`, and stops short of any edge. */
static jumper stroll(const heist *h, jumper body, float distance) {
    float stride = copysignf(h->rules->half_width, distance);
    for (int i = (int)(distance / stride); i > 0; i--) {
        jumper next;
        if (!jumper_settle(&h->world, h->rules, v2(body.feet.x + 3 * stride, body.feet.y), &next) ||
            next.feet.y > body.feet.y + h->rules->half_width || next.deck)
            break;
        body.feet.x += stride;
    }
    return body;
}

static bool place_things(sandbox *s, fault *err) {
    heist *h = s->state;
    jumper spot;
    if (!find_place(s, "loot", 0, &spot))
        return fail(err, "bad_level", "heist finds nowhere in the level for a body to stand");
    h->loot = jumper_centre(h->rules, &spot);
    for (uint32_t i = 0; i < s->level->objects.count; i++)
        if (strcmp(s->level->objects.items[i].kind, "exit") == 0 &&
            !array_push(&h->exits, v3_ground(s->level->objects.items[i].pos)))
            return fail_memory(err);
    for (int i = h->exits.count ? 0 : 3; i > 0 && find_place(s, "exit", 0, &spot); i--)
        if (!array_push(&h->exits, jumper_centre(h->rules, &spot)))
            return fail_memory(err);
    for (uint32_t i = 0; i < s->bot_count; i++) {
        (void)find_place(s, i ? "guard" : "spawn", i ? i - 1 : 0, &spot);
        spot = stroll(h, spot, rng_range(&s->rng, -1, 1) * (i ? PATROL_RANGE : 1) * s->unit);
        h->players[i] = (heist_player){spot, v2(rng_below(&s->rng, 2) ? 1 : -1, 0), 1};
    }
    return true;
}

static bool spawn(sandbox *s, uint32_t index, fault *err) {
    const heist *h = s->state;
    const jumper_rules *rules = rules_of(h, index);
    char physics[256];
    snprintf(physics, sizeof physics,
             "{\"gravity\": %.9g, \"jump_height\": %.9g, \"min_jump_height\": %.9g, \"air_accel\": %.9g, "
             "\"climb_speed\": %.9g}",
             rules->gravity, JUMP_HEIGHT * s->unit, JUMP_HEIGHT * s->unit / 4, rules->air_accel,
             rules->climb_speed);
    understudy_bot bot = {.brain = index ? "guard" : "intruder",
                          .body = {"platformer", rules->half_width, rules->speed, rules->accel,
                                   .height = rules->height, .weapon_range = STUN_RANGE * s->unit,
                                   .cooldown = STUN_COOLDOWN, .extra = physics}};
    if (index)
        return sandbox_spawn(s, index, bot, err);
    /* The options' players are the guards, unless the first is of the intruders' team. */
    sandbox_options options = s->options;
    s->options.player_count *= sandbox_team(s, 0, 0) == INTRUDERS;
    bool spawned = (understudy_load_brain(s->client, "intruder", intruder_brain) || fail_memory(err)) &&
                   sandbox_spawn(s, 0, bot, err);
    s->options = options;
    return spawned;
}

static bool start(sandbox *s, fault *err) {
    heist *h = s->state;
    if (!load_level(s, err))
        return false;
    h->rules[0] = make_rules(GUARD_SPEED, s->unit, s->options.digital);
    h->rules[1] = make_rules(INTRUDER_SPEED, s->unit, s->options.digital);
    if (!jumper_world_init(&h->world, s->level, h->rules, err))
        return false;
    s->picture = &h->world.grid;
    h->players = calloc(s->bot_count, sizeof *h->players);
    if (!h->players || !lifts_init(&h->lifts, &h->world, s->level, h->rules, s->unit))
        return fail_memory(err);
    understudy_world world = {.buttons = (const char *[]){"jump", "fire", "use", NULL},
                              .kinds = (const char *[]){"lift", NULL}};
    bool ready = place_things(s, err) && sandbox_send_world(s, world, err);
    for (uint32_t i = 0; ready && i < s->bot_count; i++)
        ready = spawn(s, i, err);
    return ready;
}

static void describe(sandbox *s) {
    const heist *h = s->state;
    for (uint32_t i = 0; i < s->bot_count; i++) {
        const heist_player *player = &h->players[i];
        if (player->health <= 0)
            continue;
        sandbox_add(s, (understudy_entity){i + 1,
                                           "player",
                                           sandbox_vec(centre_of(h, i)),
                                           sandbox_vec(player->body.vel),
                                           sandbox_vec(player->facing),
                                           {2 * h->rules->half_width, h->rules->height},
                                           h->rules->half_width,
                                           i ? GUARDS : INTRUDERS});
        understudy_stat(s->client, "health", player->health);
    }
    uint32_t id = s->bot_count + 1;
    sandbox_add(s, (understudy_entity){id++, "loot", sandbox_vec(h->stolen ? centre_of(h, 0) : h->loot),
                                       .radius = 0.3f * s->unit, .held = h->stolen, .holder = 1});
    for (uint32_t i = 0; i < h->exits.count; i++)
        sandbox_add(s,
                    (understudy_entity){id++, "exit", sandbox_vec(h->exits.items[i]), .radius = s->unit / 2});
    for (uint32_t i = 0; i < h->lifts.count; i++) {
        const jumper_deck *deck = &h->world.decks.items[i];
        float thickness = s->unit / 4;
        sandbox_add(s, (understudy_entity){h->lifts.items[i].entity,
                                           "lift",
                                           {deck->top.x, deck->top.y + thickness / 2},
                                           sandbox_vec(v2_scale(deck->moved, 1 / s->dt)),
                                           .size = {2 * deck->half_width, thickness}});
    }
}

static void shoot(sandbox *s, uint32_t index) {
    heist *h = s->state;
    heist_player *guard = &h->players[index], *intruder = &h->players[0];
    vec2 from = centre_of(h, index), to = centre_of(h, 0), away = v2_sub(to, from);
    guard->next_shot = s->time + STUN_COOLDOWN;
    s->scores[index].shots++;
    understudy_noise(s->client, sandbox_vec(from), STUN_RANGE * s->unit, index + 1);
    float along = v2_dot(away, guard->facing), beside = fabsf(v2_cross(away, guard->facing));
    if (along < 0 || along > STUN_RANGE * s->unit || beside > h->rules->height / 2 || intruder->health <= 0 ||
        !jumper_sees(&h->world, from, to))
        return;
    s->scores[index].hits++;
    understudy_damage(s->client, 1, index + 1, STUN_DAMAGE);
    intruder->staggered_until = s->time + STAGGER_SECONDS;
    intruder->health -= STUN_DAMAGE;
    if (intruder->health <= 0)
        sandbox_count_kill(s, 0, index);
}

/* The intruder and a guard cannot pass through each other. Guards squeeze past one another. */
static bool runs_into_someone(const sandbox *s, uint32_t index, vec2 from) {
    const heist *h = s->state;
    vec2 to = h->players[index].body.feet;
    for (uint32_t i = index ? 0 : 1; i < (index ? 1 : s->bot_count); i++) {
        vec2 other = h->players[i].body.feet;
        if (h->players[i].health > 0 && fabsf(other.y - to.y) < 0.8f * h->rules->height &&
            fabsf(other.x - to.x) < minf(2 * h->rules->half_width, fabsf(other.x - from.x)))
            return true;
    }
    return false;
}

static void obey(sandbox *s, uint32_t index) {
    heist *h = s->state;
    heist_player *player = &h->players[index];
    understudy_controller pad =
        s->time < player->staggered_until ? (understudy_controller){0} : sandbox_input(s, index);
    if (pad.aim.x != 0 || pad.aim.y != 0)
        player->facing = v2_unit(sandbox_flat(pad.aim));
    if (pad.pressed & USE)
        lifts_use(&h->lifts, &h->world, &player->body, pad.move.y, LIFT_REACH * s->unit);
    jumper before = player->body;
    jumper_pad sticks = {pad.move.x, pad.move.y, pad.buttons & JUMP};
    jumper_step(&h->world, rules_of(h, index), &player->body, sticks, s->dt);
    if (runs_into_someone(s, index, before.feet)) {
        player->body = before;
        player->body.vel.x = sticks.run = 0;
        jumper_step(&h->world, rules_of(h, index), &player->body, sticks, s->dt);
    }
    if (player->body.hurt) {
        player->health = 0;
        sandbox_count_kill(s, index, NO_ID);
    } else if (index && pad.buttons & FIRE && s->time >= player->next_shot) {
        shoot(s, index);
    }
}

static void step(sandbox *s) {
    heist *h = s->state;
    lifts_step(&h->lifts, &h->world, LIFT_SPEED * s->unit, s->dt);
    for (uint32_t i = 0; i < s->bot_count; i++)
        if (h->players[i].health > 0)
            obey(s, i);
    vec2 intruder = centre_of(h, 0);
    if (!h->stolen && v2_distance(intruder, h->loot) < s->unit) {
        h->stolen = true;
        s->scores[0].pickups++;
        understudy_noise(s->client, sandbox_vec(h->loot), ALARM_RANGE * s->unit, 1);
    }
    for (uint32_t i = 0; i < h->exits.count && h->stolen && h->players[0].health > 0; i++)
        s->scores[0].finished |= v2_distance(intruder, h->exits.items[i]) < s->unit;
    s->over |= s->scores[0].finished || h->players[0].health <= 0;
    s->scores[0].seconds = s->time;
}

static void summarise(const sandbox_result *result, buffer *text) {
    const sandbox_score *intruder = &result->bots.items[0];
    buffer_printf(text, "the intruder %s; %u shots, %u hits",
                  intruder->finished ? "escaped"
                  : intruder->deaths ? "was caught"
                                     : "is still inside",
                  result->total.shots, result->total.hits);
}

static void stop(sandbox *s) {
    heist *h = s->state;
    jumper_world_deinit(&h->world);
    array_free(&h->lifts);
    array_free(&h->exits);
    free(h->players);
}

const sandbox_game heist_game = {
    "heist",        "Guards in a building, seen from the side, and an intruder who tries to escape",
    .bots = 5,      .seconds = 60,
    building_names, sizeof(heist),
    start,          describe,
    step,           summarise,
    stop,
};
