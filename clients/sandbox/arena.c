/* arena: a brawl. Weapons lie about, and walking over one picks it up. `fire` throws it: a hit stuns, and a
 * second kills. `dash` is a short burst of speed. */
#include "sandbox/walkers.h"

/* In cells and seconds. */
#define WEAPON_RADIUS 0.22f
#define THROW_SPEED 16.f
#define THROW_RANGE 12.f
#define THROW_NOISE 8.f
#define THROW_COOLDOWN 0.3f
#define HIT_DAMAGE 0.5f
#define STUN_SECONDS 1.f
#define DASH_SPEED 11.f
#define DASH_COOLDOWN 1.f
#define RESPAWN_SECONDS 2.f
#define CELLS_TO_A_WEAPON 150

enum { FIRE = 1, DASH = 2 };

static const char *const arena_rows[] = {
    "##############################",
    "#............#...............#",
    "#............#...............#",
    "#...##.......#.......####....#",
    "#...##..................#....#",
    "#.......................#....#",
    "#.........##.................#",
    "#.........##......##.........#",
    "####..............##......####",
    "#............................#",
    "#.....#......................#",
    "#.....#.........#.......##...#",
    "#.....####......#.......##...#",
    "#...............#............#",
    "#...............#............#",
    "##############################",
    NULL,
};

typedef struct {
    float health;
    uint32_t weapon; /* or NO_ID */
    double stunned_until, next_dash, next_throw, back_at;
} arena_player;

typedef struct {
    vec2 pos, vel;
    uint32_t holder, thrower; /* bots, or NO_ID */
    float flight_left;        /* a distance */
} arena_weapon;

typedef struct {
    walkers walkers;
    arena_player *players;
    arena_weapon *weapons;
    uint32_t weapon_count;
} arena;

static bool start(sandbox *s, fault *err) {
    arena *a = s->state;
    if (!sandbox_load_level(s, arena_rows, err) || !walkers_init(&a->walkers, s, err))
        return false;
    /* One each, and on a roomy level up to two, so that there is one to be found. */
    uint32_t by_area = a->walkers.physics.terrain.spots.count / CELLS_TO_A_WEAPON;
    a->weapon_count = s->bot_count + (by_area < s->bot_count ? by_area : s->bot_count);
    a->players = calloc(s->bot_count, sizeof *a->players);
    a->weapons = calloc(a->weapon_count, sizeof *a->weapons);
    if (!a->players || !a->weapons)
        return fail_memory(err);
    for (uint32_t i = 0; i < a->weapon_count; i++)
        a->weapons[i] =
            (arena_weapon){terrain_random_spot(&a->walkers.physics.terrain, &s->rng), .holder = NO_ID};

    if (!sandbox_send_world(s, (understudy_world){.buttons = (const char *[]){"fire", "dash", NULL}}, err))
        return false;
    understudy_bot bot = {.brain = "derp", .body = walkers_body(&a->walkers, s)};
    bot.body.weapon_range = THROW_RANGE * s->unit;
    bot.body.shot_speed = THROW_SPEED * s->unit;
    bot.body.cooldown = THROW_COOLDOWN;
    for (uint32_t i = 0; i < s->bot_count; i++) {
        a->players[i] = (arena_player){.health = 1, .weapon = NO_ID};
        if (!sandbox_spawn(s, i, bot, err))
            return false;
    }
    return true;
}

static void describe(sandbox *s) {
    const arena *a = s->state;
    for (uint32_t i = 0; i < s->bot_count; i++) {
        if (a->players[i].health <= 0)
            continue;
        walkers_describe(&a->walkers, s, i, sandbox_team(s, i, 0), a->players[i].health);
        understudy_stat(s->client, "stunned", s->time < a->players[i].stunned_until);
    }
    for (uint32_t i = 0; i < a->weapon_count; i++) {
        const arena_weapon *it = &a->weapons[i];
        sandbox_add(s, (understudy_entity){s->bot_count + 1 + i, "weapon", sandbox_vec(it->pos),
                                           sandbox_vec(it->vel), .radius = WEAPON_RADIUS * s->unit,
                                           .held = it->holder != NO_ID, .holder = it->holder + 1});
        understudy_stat(s->client, "flying", it->flight_left > 0);
    }
}

static arena_weapon *let_go(arena *a, uint32_t index) {
    arena_weapon *it = &a->weapons[a->players[index].weapon];
    a->players[index].weapon = it->holder = NO_ID;
    it->vel = v2(0, 0);
    return it;
}

static void throw_weapon(sandbox *s, uint32_t index) {
    arena *a = s->state;
    arena_weapon *it = let_go(a, index);
    it->thrower = index;
    it->vel = v2_scale(v3_ground(a->walkers.facing.items[index]), THROW_SPEED * s->unit);
    it->flight_left = THROW_RANGE * s->unit;
    s->scores[index].shots++;
    understudy_noise(s->client, sandbox_vec(it->pos), THROW_NOISE * s->unit, index + 1);
}

static void obey(sandbox *s, uint32_t index) {
    arena *a = s->state;
    arena_player *player = &a->players[index];
    physics_body *body = &a->walkers.physics.bodies.items[index];
    understudy_controller pad =
        s->time < player->stunned_until ? (understudy_controller){0} : sandbox_input(s, index);
    walkers_steer(&a->walkers, s, index, pad);
    if (pad.buttons & FIRE && player->weapon != NO_ID && s->time >= player->next_throw)
        throw_weapon(s, index);
    if (pad.pressed & DASH && s->time >= player->next_dash) {
        vec2 way =
            v2_length(body->stick) > 0 ? v2_unit(body->stick) : v3_ground(a->walkers.facing.items[index]);
        body->vel = v2_scale(way, DASH_SPEED * s->unit);
        player->next_dash = s->time + DASH_COOLDOWN;
    }
}

static void hit(sandbox *s, uint32_t index, const arena_weapon *by) {
    arena *a = s->state;
    arena_player *victim = &a->players[index];
    physics_body *body = &a->walkers.physics.bodies.items[index];
    uint32_t team = sandbox_team(s, index, 0);
    if (team && team == sandbox_team(s, by->thrower, 0))
        return;
    s->scores[by->thrower].hits++;
    understudy_damage(s->client, index + 1, by->thrower + 1, HIT_DAMAGE);
    body->vel = v2_mad(body->vel, by->vel, 0.25f);
    victim->stunned_until = s->time + STUN_SECONDS;
    victim->health -= HIT_DAMAGE;
    if (victim->health > 0)
        return;
    if (victim->weapon != NO_ID)
        let_go(a, index);
    body->absent = true;
    victim->back_at = s->time + RESPAWN_SECONDS;
    s->scores[by->thrower].score++;
    sandbox_count_kill(s, index, by->thrower);
}

/* A weapon drops where it hits, and no nearer a wall than a body can stand. */
static void fly(sandbox *s, arena_weapon *it) {
    const physics *world = &((arena *)s->state)->walkers.physics;
    float radius = WEAPON_RADIUS * s->unit, distance = THROW_SPEED * s->unit * s->dt;
    int steps = 1 + (int)(distance / radius);
    for (int i = 0; i < steps && it->flight_left > 0; i++) {
        vec2 next = v2_mad(it->pos, it->vel, s->dt / (float)steps);
        uint32_t victim = physics_body_at(world, next, radius, it->thrower);
        it->flight_left -= distance / (float)steps;
        if (victim != NO_ID)
            hit(s, victim, it);
        if (victim != NO_ID || terrain_touch(&world->terrain, next, radius))
            it->flight_left = 0;
        else
            it->pos = next;
    }
    if (it->flight_left <= 0) {
        it->vel = v2(0, 0);
        terrain_push_out(&world->terrain, &it->pos, &it->vel, WALKER_RADIUS * s->unit);
    }
}

static void offer(sandbox *s, uint32_t weapon) {
    arena *a = s->state;
    arena_weapon *it = &a->weapons[weapon];
    uint32_t index = physics_body_at(&a->walkers.physics, it->pos, WEAPON_RADIUS * s->unit, NO_ID);
    if (index == NO_ID || a->players[index].weapon != NO_ID || s->time < a->players[index].stunned_until)
        return;
    it->holder = index;
    a->players[index].weapon = weapon;
    a->players[index].next_throw = s->time + THROW_COOLDOWN;
    s->scores[index].pickups++;
}

static void step(sandbox *s) {
    arena *a = s->state;
    physics *world = &a->walkers.physics;
    for (uint32_t i = 0; i < s->bot_count; i++) {
        if (a->players[i].health > 0) {
            obey(s, i);
        } else if (!s->options.one_life && s->time >= a->players[i].back_at) {
            a->players[i] = (arena_player){.health = 1, .weapon = NO_ID};
            walkers_place(&a->walkers, i, walkers_random_spot(&a->walkers, &s->rng));
        }
    }
    walkers_step(&a->walkers, s);
    for (uint32_t i = 0; i < a->weapon_count; i++) {
        arena_weapon *it = &a->weapons[i];
        if (it->holder != NO_ID) {
            it->pos = world->bodies.items[it->holder].pos;
            it->vel = world->bodies.items[it->holder].vel;
        } else if (it->flight_left > 0) {
            fly(s, it);
        } else {
            offer(s, i);
        }
    }
}

static void summarise(const sandbox_result *result, buffer *text) {
    const sandbox_score *total = &result->total;
    buffer_printf(text, "%u pickups, %u throws, %u hits, %u kills", total->pickups, total->shots, total->hits,
                  total->kills);
}

static void stop(sandbox *s) {
    arena *a = s->state;
    walkers_deinit(&a->walkers);
    free(a->players);
    free(a->weapons);
}

const sandbox_game arena_game = {
    "arena",
    "A brawl in which thrown weapons stun and kill",
    .bots = 4,
    .seconds = 60,
    .state_size = sizeof(arena),
    start,
    describe,
    step,
    summarise,
    stop,
};
