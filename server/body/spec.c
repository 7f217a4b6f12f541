#include "body/spec.h"

#include <string.h>

#include "base/limits.h"
#include "base/trig.h"

#define SMALLEST 1e-4f
#define LARGEST ((float)LIMIT_COORDINATE)

const char *const body_moves_names[MOVES_COUNT] = {"stick", "thrust", "platformer", "first_person"};

static void read_weapon(fields *f, body_spec *out) {
    const json_t *map = fields_map(f, "weapon");
    if (!map)
        return;
    fields weapon = fields_begin(map, f->err, f->warnings, "%s.weapon", f->path);
    fields_float(&weapon, "range", 0, LARGEST, &out->weapon.range);
    fields_float(&weapon, "shot_speed", 0, LARGEST, &out->weapon.shot_speed);
    fields_float(&weapon, "cooldown", 0, 3600, &out->weapon.cooldown);
    f->failed = !fields_end(&weapon);
}

static void read_jumping(fields *f, const body_spec *spec, nav_physics *out) {
    nav_physics side = {.run_speed = spec->speed, .accel = spec->accel};
    fields_float(f, "gravity", -LARGEST, LARGEST, &side.gravity);
    side.gravity = fabsf(side.gravity); /* its direction is the world's `up` */
    fields_float(f, "jump_height", 0, LARGEST, &side.jump_height);
    fields_float(f, "min_jump_height", 0, LARGEST, &side.min_jump_height);
    fields_float(f, "air_jumps", 0, 8, &side.air_jumps);
    fields_float(f, "air_jump_height", 0, LARGEST, &side.air_jump_height);
    fields_float(f, "air_accel", 0, LARGEST, &side.air_accel);
    fields_float(f, "max_fall_speed", 0, LARGEST, &side.max_fall_speed);
    fields_float(f, "climb_speed", 0, LARGEST, &side.climb_speed);
    fields_float(f, "fall_gravity", -LARGEST, LARGEST, &side.fall_gravity);
    side.fall_gravity = fabsf(side.fall_gravity);
    fields_float(f, "air_speed", 0, LARGEST, &side.air_speed);
    fields_float(f, "coyote_time", 0, 1, &side.coyote_time);
    if (spec->moves == MOVES_PLATFORMER)
        *out = side;
}

void body_spec_read(fields *f, axes a, body_spec *out) {
    *out = (body_spec){.lag = -1};
    int moves = MOVES_STICK;
    fields_require(f, "moves");
    fields_require(f, "radius");
    fields_require(f, "speed");
    fields_choice(f, "moves", body_moves_names, MOVES_COUNT, &moves);
    out->moves = (body_moves)moves;
    if (moves == MOVES_PLATFORMER && a.dims == 3)
        fields_fail(f, "moves",
                    "is \"platformer\", which needs a 2D world; in 3D use \"stick\" or \"first_person\"");
    fields_float(f, "radius", SMALLEST, LARGEST, &out->radius);
    fields_float(f, "speed", SMALLEST, LARGEST, &out->speed);
    fields_float(f, "accel", 0, LARGEST, &out->accel);
    fields_float(f, "turn_rate", 0, 1e6f, &out->turn_rate);
    out->turn_rate *= DEGREES;
    fields_float(f, "lag", 0, 1, &out->lag);
    fields_bool(f, "digital", &out->digital);
    read_weapon(f, out);

    nav_body *shape = &out->shape;
    shape->radius = out->radius;
    shape->height = out->radius * (a.dims == 3 ? 4 : 2);
    fields_float(f, "height", SMALLEST, LARGEST, &shape->height);
    shape->step = shape->height / 4;
    shape->slope_degrees = 45;
    fields_float(f, "step", 0, LARGEST, &shape->step);
    fields_float(f, "slope", 0, 89, &shape->slope_degrees);
    read_jumping(f, out, &shape->side);
}

bool action_buttons(const action_map *map, const char *action, uint32_t *mask) {
    const json_t *mapped = json_object_get(map->actions, action);
    const char *name = json_is_string(mapped) ? json_string_value(mapped) : action;
    *mask = 0;
    if (json_is_false(mapped))
        return true;
    for (size_t i = 0; i < json_array_size(map->buttons); i++)
        if (strcmp(json_string_value(json_array_get(map->buttons, i)), name) == 0)
            *mask |= 1u << i;
    return *mask != 0;
}
