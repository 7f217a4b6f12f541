#include "sandbox/walkers.h"

#include <string.h>

#include "base/trig.h"

/* In cells, seconds and degrees. */
#define WALKER_STEP 0.4f
#define WALKER_SLOPE 45.f
#define GRAVITY 20.f
#define STEEPEST_LOOK 80.f

/* ---- Setting up ---- */

static bool choose_moves(walkers *w, const char *moves, fault *err) {
    w->first_person = w->on_mesh && (!moves || strcmp(moves, "first_person") == 0);
    return !moves || w->first_person || strcmp(moves, "stick") == 0 ||
           fail(err, "bad_option", "--moves is \"%s\"; expected stick, or in 3D first_person", moves);
}

bool walkers_init(walkers *w, sandbox *s, fault *err) {
    float unit = s->unit;
    w->on_mesh = s->axes.dims == 3;
    if (!choose_moves(w, s->options.moves, err))
        return false;
    if (w->on_mesh) {
        mesh_shape shape = {WALKER_RADIUS * unit, WALKER_HEIGHT * unit, WALKER_STEP * unit, WALKER_SLOPE,
                            GRAVITY * unit};
        w->half_height = 0.5f * shape.height;
        if (!mesh_physics_init(&w->mesh, s->level, shape, err))
            return false;
    } else {
        if (!physics_init(&w->physics, s->level, WALKER_RADIUS * unit, err))
            return false;
        if (!w->physics.terrain.spots.count)
            return fail(err, "bad_level", "the level has no grid and no shapes to play on");
        s->picture = &w->physics.terrain.floor;
    }
    for (uint32_t i = 0; i < s->bot_count; i++)
        if (!walkers_add(w, s, walkers_random_spot(w, &s->rng), 1))
            return fail_memory(err);
    return true;
}

void walkers_deinit(walkers *w) {
    physics_deinit(&w->physics);
    mesh_physics_deinit(&w->mesh);
    array_free(&w->facing);
}

bool walkers_add(walkers *w, sandbox *s, vec3 pos, float pace) {
    float speed = pace * WALKER_SPEED * s->unit, accel = WALKER_ACCEL * s->unit;
    vec3 facing = v3_from(trig_direction(rng_range(&s->rng, -PI_F, PI_F)), 0);
    physics_body flat = {.radius = WALKER_RADIUS * s->unit, .speed = speed, .accel = accel};
    if (!(w->on_mesh ? array_push(&w->mesh.bodies, (mesh_body){.speed = speed, .accel = accel})
                     : array_push(&w->physics.bodies, flat)) ||
        !array_push(&w->facing, facing))
        return false;
    walkers_place(w, w->facing.count - 1, pos);
    return true;
}

understudy_body walkers_body(const walkers *w, const sandbox *s) {
    return (understudy_body){w->first_person ? "first_person" : "stick",
                             WALKER_RADIUS * s->unit,
                             WALKER_SPEED * s->unit,
                             .turn_rate = WALKER_TURN_RATE,
                             .height = 2 * w->half_height,
                             .step = w->mesh.shape.step,
                             .slope = w->mesh.shape.slope};
}

/* ---- Moving ---- */

void walkers_place(walkers *w, uint32_t index, vec3 pos) {
    if (w->on_mesh) {
        mesh_body *it = &w->mesh.bodies.items[index];
        *it = (mesh_body){v3(pos.x, pos.y, pos.z - w->half_height), .speed = it->speed, .accel = it->accel,
                          .grounded = true};
    } else {
        physics_body *it = &w->physics.bodies.items[index];
        *it = (physics_body){v3_ground(pos), .radius = it->radius, .speed = it->speed, .accel = it->accel};
    }
}

void walkers_remove(walkers *w, uint32_t index) {
    *(w->on_mesh ? &w->mesh.bodies.items[index].absent : &w->physics.bodies.items[index].absent) = true;
}

static void set_stick(walkers *w, uint32_t index, vec2 stick) {
    *(w->on_mesh ? &w->mesh.bodies.items[index].stick : &w->physics.bodies.items[index].stick) = stick;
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

static float pitch_of(vec3 direction) {
    return trig_angle(v2(v2_length(v3_ground(direction)), direction.z));
}

void walkers_steer(walkers *w, const sandbox *s, uint32_t index, understudy_controller pad) {
    vec2 stick = s->options.digital ? sandbox_keyboard(sandbox_flat(pad.move)) : sandbox_flat(pad.move);
    vec2 ahead = v2_unit(v3_ground(w->facing.items[index]));
    float turn = WALKER_TURN_RATE * DEGREES * s->dt, pitch = pitch_of(w->facing.items[index]);
    if (w->first_person) {
        ahead = v2_unit(v2_rotate(ahead, trig_direction(-clampf(pad.aim.x, -1, 1) * turn)));
        pitch += clampf(pad.aim.y, -1, 1) * turn;
        set_stick(w, index, v2_mad(v2_scale(ahead, stick.y), v2_perp(ahead), -stick.x));
    } else {
        vec3 aim = sandbox_in(s, pad.aim);
        ahead = sandbox_turn_toward(ahead, v3_ground(aim), turn);
        pitch += clampf(pitch_of(aim) - pitch, -turn, turn);
        set_stick(w, index, v2(stick.x, s->axes.flip * stick.y));
    }
    vec2 tilt = trig_direction(clampf(pitch, -STEEPEST_LOOK * DEGREES, STEEPEST_LOOK * DEGREES));
    w->facing.items[index] = v3_from(v2_scale(ahead, tilt.x), tilt.y);
}

void walkers_push(walkers *w, uint32_t index, vec2 way) {
    set_stick(w, index, way);
    if (v2_dot(way, way) > 0)
        w->facing.items[index] = v3_from(v2_unit(way), 0);
}

void walkers_step(walkers *w, sandbox *s) {
    s->out_of_memory |= !(w->on_mesh ? mesh_physics_step(&w->mesh, s->dt) : physics_step(&w->physics, s->dt));
}

/* ---- Asking ---- */

vec3 walkers_pos(const walkers *w, uint32_t index) {
    return w->on_mesh ? v3_add(w->mesh.bodies.items[index].feet, v3(0, 0, w->half_height))
                      : v3_from(w->physics.bodies.items[index].pos, 0);
}

void walkers_describe(const walkers *w, sandbox *s, uint32_t index, uint32_t team, float health) {
    vec3 vel = w->on_mesh ? w->mesh.bodies.items[index].vel : v3_from(w->physics.bodies.items[index].vel, 0);
    sandbox_add(s, (understudy_entity){index + 1, .pos = sandbox_out(s, walkers_pos(w, index)),
                                       .vel = sandbox_out(s, vel),
                                       .facing = sandbox_out(s, w->facing.items[index]),
                                       .radius = WALKER_RADIUS * s->unit, .team = team});
    understudy_stat(s->client, "health", health);
}

vec3 walkers_random_spot(const walkers *w, rng *r) {
    if (!w->on_mesh)
        return v3_from(terrain_random_spot(&w->physics.terrain, r), 0);
    return v3_add(w->mesh.spots.items[rng_below(r, w->mesh.spots.count)], v3(0, 0, w->half_height));
}

vec3 walkers_nearest_spot(const walkers *w, vec3 near) {
    if (!w->on_mesh)
        return v3_from(terrain_nearest_spot(&w->physics.terrain, v3_ground(near)), 0);
    vec3 feet = v3(near.x, near.y, near.z - w->half_height), best = w->mesh.spots.items[0];
    for (uint32_t i = 1; i < w->mesh.spots.count; i++)
        if (v3_distance(w->mesh.spots.items[i], feet) < v3_distance(best, feet))
            best = w->mesh.spots.items[i];
    return v3_add(best, v3(0, 0, w->half_height));
}

vec3 walkers_standing_place(const walkers *w, vec3 near) {
    bool fits =
        !w->on_mesh && !terrain_touch(&w->physics.terrain, v3_ground(near), w->physics.largest_radius);
    return fits ? near : walkers_nearest_spot(w, near);
}

bool walkers_clear(const walkers *w, vec3 from, vec3 to) {
    return w->on_mesh ? mesh_physics_clear(&w->mesh, from, to)
                      : terrain_clear(&w->physics.terrain, v3_ground(from), v3_ground(to),
                                      0.3f * w->physics.largest_radius);
}

bool walkers_touch(const walkers *w, uint32_t index, vec3 pos, float radius) {
    vec3 apart = v3_sub(pos, walkers_pos(w, index));
    float reach = radius + (w->on_mesh ? w->mesh.shape.radius : w->physics.largest_radius);
    return apart.x * apart.x + apart.y * apart.y < reach * reach && fabsf(apart.z) < w->half_height + radius;
}

uint32_t walkers_at(const walkers *w, vec3 pos, float radius, uint32_t except) {
    if (!w->on_mesh)
        return physics_body_at(&w->physics, v3_ground(pos), radius, except);
    for (uint32_t i = 0; i < w->mesh.bodies.count; i++)
        if (i != except && !w->mesh.bodies.items[i].absent && walkers_touch(w, i, pos, radius))
            return i;
    return NO_ID;
}
