/* space: a dogfight between two squadrons. A ship turns, thrusts and drifts, and its gun points along its
 * nose. Space is open unless a level is given, and a pull toward the middle acts on ships that stray. */
#include "base/trig.h"
#include "sandbox/shots.h"
#include "sandbox/walkers.h"

/* In cells, seconds and degrees. */
#define SHIP_RADIUS 0.45f
#define SHIP_SPEED 9.f
#define SHIP_ACCEL 12.f
#define SHIP_TURN_RATE 200.f
#define SHOT_SPEED 28.f
#define SHOT_RANGE 16.f
#define SHOT_COOLDOWN 0.25f
#define SHOT_DAMAGE 0.25f
#define DYING_SECONDS 1.5f
#define RESPAWN_SECONDS 3.f
#define STRAY_PULL 0.5f /* cells a second squared, for each cell beyond the field */

typedef struct {
    vec2 facing;
    float health;
    double next_shot, died_at;
} ship;

typedef struct {
    physics physics;
    ship *ships;
    shots shots;
    float field_radius;
} space;

static uint32_t team_of(const sandbox *s, uint32_t index) {
    return sandbox_team(s, index, 1 + index % 2);
}

/* Each squadron comes in on its own side, heading roughly for the middle. */
static void launch(sandbox *s, uint32_t index) {
    space *g = s->state;
    float bearing = (float)team_of(s, index) * PI_F + rng_range(&s->rng, -0.9f, 0.9f);
    vec2 pos = v2_scale(trig_direction(bearing), rng_range(&s->rng, 0.25f, 0.5f) * g->field_radius);
    if (s->level)
        pos = terrain_random_spot(&g->physics.terrain, &s->rng);
    g->physics.bodies.items[index] = (physics_body){pos, .radius = SHIP_RADIUS * s->unit};
    g->ships[index] = (ship){trig_direction(bearing + PI_F + rng_range(&s->rng, -0.6f, 0.6f)), 1};
}

static bool start(sandbox *s, fault *err) {
    space *g = s->state;
    if ((s->options.level || s->options.rows) && !sandbox_load_level(s, NULL, err))
        return false;
    if (!physics_init(&g->physics, s->level, SHIP_RADIUS * s->unit, err))
        return false;
    if (s->level && !g->physics.terrain.spots.count)
        return fail(err, "bad_level", "the level has no grid and no shapes to play on");
    s->picture = &g->physics.terrain.floor;
    g->field_radius = (20 + 3 * sqrtf((float)s->bot_count)) * s->unit;
    g->ships = calloc(s->bot_count, sizeof *g->ships);
    if (!g->ships || !array_reserve(&g->physics.bodies, s->bot_count))
        return fail_memory(err);
    g->physics.bodies.count = s->bot_count;
    if (!sandbox_send_world(s, (understudy_world){.buttons = (const char *[]){"fire", NULL}}, err))
        return false;
    understudy_body body = {"thrust",
                            SHIP_RADIUS * s->unit,
                            SHIP_SPEED * s->unit,
                            .turn_rate = SHIP_TURN_RATE,
                            .weapon_range = SHOT_RANGE * s->unit,
                            .shot_speed = SHOT_SPEED * s->unit,
                            .cooldown = SHOT_COOLDOWN};
    for (uint32_t i = 0; i < s->bot_count; i++) {
        launch(s, i);
        if (!sandbox_spawn(s, i, (understudy_bot){.brain = "fighter", .body = body}, err))
            return false;
    }
    return true;
}

static void describe(sandbox *s) {
    const space *g = s->state;
    for (uint32_t i = 0; i < s->bot_count; i++) {
        const physics_body *body = &g->physics.bodies.items[i];
        if (body->absent)
            continue;
        sandbox_add(s,
                    (understudy_entity){i + 1, .pos = sandbox_vec(body->pos), .vel = sandbox_vec(body->vel),
                                        .facing = sandbox_vec(g->ships[i].facing), .radius = body->radius,
                                        .team = team_of(s, i)});
        understudy_stat(s->client, "health", g->ships[i].health);
    }
    shots_describe(&g->shots, s);
}

/* Drag in proportion to speed sets the top speed, and is what ends a drift. */
static void pilot(sandbox *s, uint32_t index) {
    space *g = s->state;
    ship *it = &g->ships[index];
    physics_body *body = &g->physics.bodies.items[index];
    understudy_controller pad = sandbox_input(s, index);
    float turn = clampf(pad.move.x, -1, 1), throttle = clampf(pad.move.y, -0.5f, 1);
    if (s->options.digital) {
        turn = roundf(turn);
        throttle = throttle >= 0.5f;
    }
    it->facing = v2_unit(v2_rotate(it->facing, trig_direction(turn * SHIP_TURN_RATE * DEGREES * s->dt)));
    vec2 push =
        v2_mad(v2_scale(it->facing, throttle * SHIP_ACCEL * s->unit), body->vel, -SHIP_ACCEL / SHIP_SPEED);
    float beyond = s->level ? 0 : maxf(v2_length(body->pos) - g->field_radius, 0);
    body->vel = v2_mad(body->vel, v2_mad(push, v2_unit(body->pos), -STRAY_PULL * beyond), s->dt);
    if (!pad.buttons || it->health <= 0 || s->time < it->next_shot)
        return;
    it->next_shot = s->time + SHOT_COOLDOWN;
    shots_fire(&g->shots, s,
               (shot){v3_from(body->pos, 0), v3_from(v2_scale(it->facing, SHOT_SPEED * s->unit), 0),
                      SHOT_RANGE / SHOT_SPEED, .owner = index, .team = team_of(s, index)});
}

static bool strike(sandbox *s, const shot *it, vec3 from) {
    (void)from;
    space *g = s->state;
    uint32_t index = physics_body_at(&g->physics, v3_ground(it->pos), SHOT_RADIUS * s->unit, it->owner);
    if (index == NO_ID)
        return terrain_touch(&g->physics.terrain, v3_ground(it->pos), SHOT_RADIUS * s->unit);
    ship *victim = &g->ships[index];
    if (team_of(s, index) == it->team || victim->health <= 0)
        return true;
    s->scores[it->owner].hits++;
    understudy_damage(s->client, index + 1, it->owner + 1, SHOT_DAMAGE);
    victim->health = maxf(victim->health - SHOT_DAMAGE, 0);
    if (victim->health <= 0) {
        victim->died_at = s->time;
        s->scores[it->owner].score++;
        sandbox_count_kill(s, index, it->owner);
    }
    return true;
}

static void step(sandbox *s) {
    space *g = s->state;
    for (uint32_t i = 0; i < s->bot_count; i++) {
        double dead_for = g->ships[i].health > 0 ? 0 : s->time - g->ships[i].died_at;
        if (dead_for < DYING_SECONDS)
            pilot(s, i);
        else if (dead_for < RESPAWN_SECONDS || s->options.one_life)
            g->physics.bodies.items[i].absent = true;
        else
            launch(s, i);
    }
    s->out_of_memory |= !physics_step(&g->physics, s->dt);
    shots_step(&g->shots, s, strike);
}

static void summarise(const sandbox_result *result, buffer *text) {
    buffer_printf(text, "%u shots, %u hits, %u kills", result->total.shots, result->total.hits,
                  result->total.kills);
}

static void stop(sandbox *s) {
    space *g = s->state;
    physics_deinit(&g->physics);
    array_free(&g->shots.flying);
    free(g->ships);
}

const sandbox_game space_game = {
    "space",
    "A dogfight between ships that turn, thrust and drift",
    .bots = 8,
    .seconds = 60,
    .state_size = sizeof(space),
    start,
    describe,
    step,
    summarise,
    stop,
};
