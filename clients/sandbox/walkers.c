#include "sandbox/walkers.h"

#include "base/trig.h"

bool walkers_init(walkers *w, sandbox *s, fault *err) {
    if (!physics_init(&w->physics, s->level, WALKER_RADIUS * s->unit, err))
        return false;
    if (!w->physics.terrain.spots.count)
        return fail(err, "bad_level", "the level has no grid and no shapes to play on");
    s->picture = &w->physics.terrain.floor;
    w->facing = calloc(s->bot_count, sizeof *w->facing);
    if (!w->facing || !array_reserve(&w->physics.bodies, s->bot_count))
        return fail_memory(err);
    for (uint32_t i = 0; i < s->bot_count; i++) {
        w->physics.bodies.items[w->physics.bodies.count++] = (physics_body){
            .pos = terrain_random_spot(&w->physics.terrain, &s->rng),
            .radius = WALKER_RADIUS * s->unit,
            .speed = WALKER_SPEED * s->unit,
            .accel = WALKER_ACCEL * s->unit,
        };
        w->facing[i] = trig_direction(rng_range(&s->rng, -PI_F, PI_F));
    }
    return true;
}

void walkers_deinit(walkers *w) {
    physics_deinit(&w->physics);
    free(w->facing);
}

understudy_body walkers_body(const sandbox *s) {
    return (understudy_body){
        .radius = WALKER_RADIUS * s->unit, .speed = WALKER_SPEED * s->unit, .turn_rate = WALKER_TURN_RATE};
}

void walkers_place(walkers *w, uint32_t index, vec2 pos) {
    physics_body *it = &w->physics.bodies.items[index];
    it->pos = pos;
    it->vel = it->stick = v2(0, 0);
    it->absent = false;
}

vec2 sandbox_turn_toward(vec2 facing, vec2 wanted, float radians) {
    float angle = trig_angle(v2(v2_dot(facing, wanted), v2_cross(facing, wanted)));
    if (fabsf(angle) > radians)
        return v2_unit(v2_rotate(facing, trig_direction(angle > 0 ? radians : -radians)));
    return v2_dot(wanted, wanted) > 0 ? v2_unit(wanted) : facing;
}

vec2 sandbox_keyboard(vec2 stick) {
    const float press = 0.38f; /* the sine of half the angle between two directions */
    return v2_unit(
        v2((float)((stick.x > press) - (stick.x < -press)), (float)((stick.y > press) - (stick.y < -press))));
}

void walkers_steer(walkers *w, const sandbox *s, uint32_t index, understudy_controller pad) {
    vec2 stick = sandbox_flat(pad.move);
    w->physics.bodies.items[index].stick = s->options.digital ? sandbox_keyboard(stick) : stick;
    w->facing[index] =
        sandbox_turn_toward(w->facing[index], sandbox_flat(pad.aim), WALKER_TURN_RATE * DEGREES * s->dt);
}

void walkers_describe(const walkers *w, sandbox *s, uint32_t index, uint32_t team, float health) {
    const physics_body *it = &w->physics.bodies.items[index];
    sandbox_add(s, (understudy_entity){index + 1, .pos = sandbox_vec(it->pos), .vel = sandbox_vec(it->vel),
                                       .facing = sandbox_vec(w->facing[index]), .radius = it->radius,
                                       .team = team});
    understudy_stat(s->client, "health", health);
}
