/* A body moves along x and then along y, and each move is halved until it fits. */
#include "sandbox/jumper.h"

#define SLOPES (TILE_SLOPE_UP | TILE_SLOPE_DOWN)
#define WALLS (TILE_SOLID | SLOPES)
/* As a share of the body's height: surfaces this near are touching. */
#define SKIN 0.002f

bool jumper_world_init(jumper_world *world, const level *l, const jumper_rules *rules, fault *err) {
    *world = (jumper_world){0};
    /* Only what a body stands on has to be drawn finely. */
    float detail = 3 * maxf(l->grid.cell_size.x, rules->half_width / 2);
    for (uint32_t i = 0; i < l->shapes.count; i++)
        detail = l->shapes.items[i].tile == TILE_HAZARD ? detail : rules->half_width / 2;
    if (!level_rasterize(l, detail, &world->grid, err))
        return false;
    world->stair =
        l->shapes.count && world->grid.cell_size.y < rules->half_width / 4 ? 2 * world->grid.cell_size.y : 0;
    return true;
}

void jumper_world_deinit(jumper_world *world) {
    free(world->grid.tiles);
    array_free(&world->decks);
}

static int column_at(const level_grid *grid, float x) {
    return (int)floorf(clampf((x - grid->origin.x) / grid->cell_size.x, -1, (float)grid->width));
}

static int row_at(const level_grid *grid, float y) {
    return (int)floorf(clampf((y - grid->origin.y) / grid->cell_size.y, -1, (float)grid->height));
}

static uint8_t tile_at(const level_grid *grid, float x, float y) {
    return grid_tile(grid, column_at(grid, x), row_at(grid, y));
}

static float distance_to_segment(vec2 p, vec2 a, vec2 b) {
    vec2 along = v2_sub(b, a);
    return v2_distance(p, v2_mad(a, along, clampf(v2_dot(v2_sub(p, a), along) / v2_dot(along, along), 0, 1)));
}

/* `feet` is measured from the corner of a cell that the body's box overlaps. */
static bool touches_cell(const jumper_rules *rules, vec2 feet, vec2 size, uint8_t tile) {
    if (tile & TILE_SLOPE_DOWN)
        feet.x = size.x - feet.x;
    if (!rules->round)
        return !(tile & SLOPES) || feet.y > size.y * (1 - minf((feet.x + rules->half_width) / size.x, 1)) +
                                                0.5f * SKIN * rules->height;
    float radius = rules->height * (0.5f - 0.5f * SKIN);
    vec2 centre = v2(feet.x, feet.y - rules->height / 2);
    vec2 nearest = v2(clampf(centre.x, 0, size.x), clampf(centre.y, 0, size.y));
    if (tile & SLOPES && nearest.x / size.x + nearest.y / size.y < 1)
        return distance_to_segment(centre, v2(0, size.y), v2(size.x, 0)) < radius;
    return v2_distance(centre, nearest) < radius;
}

/* Those of the materials `wanted` that the body would overlap. */
static uint8_t overlap(const level_grid *grid, const jumper_rules *rules, vec2 feet, uint8_t wanted) {
    float skin = 0.5f * SKIN * rules->height;
    int left = column_at(grid, feet.x - rules->half_width + skin),
        right = column_at(grid, feet.x + rules->half_width - skin);
    int bottom = row_at(grid, feet.y - skin);
    uint8_t found = 0;
    for (int row = row_at(grid, feet.y - rules->height + skin); row <= bottom; row++)
        for (int column = left; column <= right; column++) {
            uint8_t tile = grid_tile(grid, column, row) & wanted;
            vec2 corner =
                v2(grid->origin.x + column * grid->cell_size.x, grid->origin.y + row * grid->cell_size.y);
            if (tile & ~found && touches_cell(rules, v2_sub(feet, corner), grid->cell_size, tile))
                found |= tile;
        }
    return found;
}

bool jumper_fits(const jumper_world *world, const jumper_rules *rules, vec2 feet) {
    return !overlap(&world->grid, rules, feet, WALLS);
}

/* Goes as far toward `to` as the walls allow. True if that is all the way. */
static bool slide(const jumper_world *world, const jumper_rules *rules, vec2 *feet, vec2 to) {
    float skin = SKIN * rules->height;
    if (!jumper_fits(world, rules, to)) {
        for (float length = v2_distance(*feet, to); length > 0.25f * skin; length /= 2) {
            vec2 middle = v2_scale(v2_add(*feet, to), 0.5f);
            *(jumper_fits(world, rules, middle) ? feet : &to) = middle;
        }
        return false;
    }
    *feet = to;
    return true;
}

/* The highest one-way surface or deck between the feet and `depth` below them, or infinity. */
static float thin_floor(const jumper_world *world, const jumper_rules *rules, jumper *body, float depth) {
    const level_grid *grid = &world->grid;
    float skin = SKIN * rules->height, best = INFINITY,
          top = body->feet.y - skin - (body->grounded ? world->stair : 0), bottom = body->feet.y + depth;
    float reach = rules->round ? 0.7f * rules->half_width : rules->half_width - skin;
    int left = column_at(grid, body->feet.x - reach), right = column_at(grid, body->feet.x + reach);
    for (int row = row_at(grid, top) + 1; row <= row_at(grid, bottom) && best == INFINITY; row++)
        for (int column = left; column <= right; column++) {
            uint8_t tile = grid_tile(grid, column, row);
            if (tile & TILE_ONE_WAY &&
                !(body->climbing &&
                  tile_at(grid, body->feet.x, grid->origin.y + (row + 0.5f) * grid->cell_size.y) &
                      TILE_LADDER))
                best = grid->origin.y + row * grid->cell_size.y;
        }
    body->deck = 0;
    for (uint32_t i = 0; i < world->decks.count; i++) {
        const jumper_deck *deck = &world->decks.items[i];
        if (fabsf(body->feet.x - deck->top.x) < deck->half_width + reach &&
            deck->top.y - minf(deck->moved.y, 0) >= top && deck->top.y <= minf(bottom, best)) {
            best = deck->top.y;
            body->deck = i + 1;
        }
    }
    return best;
}

/* Moves down by up to `depth`. True if it comes to stand. */
static bool descend(const jumper_world *world, const jumper_rules *rules, jumper *body, float depth) {
    float floor = thin_floor(world, rules, body, depth), skin = SKIN * rules->height;
    float y = minf(floor, body->feet.y + depth);
    if (jumper_fits(world, rules, v2(body->feet.x, minf(y, body->feet.y + skin))) &&
        slide(world, rules, &body->feet, v2(body->feet.x, y)))
        return y == floor;
    body->deck = 0;
    /* A ball rolls off what is steeper than about 50 degrees. */
    for (int way = -1; rules->round && way <= 1; way += 2) {
        float side = 0.03f * rules->height;
        vec2 off = v2(body->feet.x + way * side, body->feet.y + 1.3f * side);
        if (jumper_fits(world, rules, off)) {
            body->feet = off;
            return false;
        }
    }
    return true;
}

static void move_across(const jumper_world *world, const jumper_rules *rules, jumper *body, float distance) {
    vec2 to = v2(body->feet.x + distance, body->feet.y);
    uint8_t met = overlap(&world->grid, rules, to, WALLS);
    vec2 over = v2(to.x, to.y - 1.1f * fabsf(distance) * world->grid.cell_size.y / world->grid.cell_size.x -
                             (body->grounded ? world->stair : 0));
    if (!met) {
        body->feet = to;
    } else if ((body->grounded || met & SLOPES || rules->round) && jumper_fits(world, rules, over)) {
        body->feet = over;
        (void)slide(world, rules, &body->feet, to);
    } else if (!slide(world, rules, &body->feet, to)) {
        body->vel.x = 0;
    }
}

static void run(const jumper_rules *rules, jumper *body, float stick, float dt) {
    bool footing = body->grounded || body->climbing;
    float target = stick * (body->climbing ? rules->climb_speed : rules->speed);
    if (!footing && rules->air_speed > 0 && fabsf(target) > rules->air_speed)
        target =
            copysignf(clampf(stick > 0 ? body->vel.x : -body->vel.x, rules->air_speed, fabsf(target)), stick);
    float rate = stick != 0 ? footing ? rules->accel : rules->air_accel
                 : footing  ? rules->friction
                            : rules->air_friction;
    if (rate == 0 || body->climbing)
        body->vel.x = target;
    else if (rules->eased)
        body->vel.x = lerpf(body->vel.x, target, minf(2 * rate / rules->speed * dt, 1));
    else
        body->vel.x = clampf(target, body->vel.x - rate * dt, body->vel.x + rate * dt);
    if (stick == 0 && fabsf(body->vel.x) < 0.02f * rules->speed)
        body->vel.x = 0;
}

static void work_button(const jumper_rules *rules, jumper *body, bool down, float dt) {
    bool pressed = down && !body->held;
    bool footing = body->grounded || body->climbing || body->coyote > 0;
    body->buffered = pressed ? rules->jump_buffer : maxf(body->buffered - dt, 0);
    if (footing ? pressed || body->buffered > 0 : pressed && body->air_jumps > 0) {
        body->vel.y = footing ? -rules->jump_speed : -rules->air_jump_speed;
        body->air_jumps -= !footing;
        body->grounded = body->climbing = false;
        body->coyote = body->buffered = 0;
        body->jumping = true;
    } else if (body->jumping && (!down || body->vel.y >= 0)) {
        body->vel.y *= body->vel.y < 0 && rules->release_cut > 0 ? rules->release_cut : 1;
        body->jumping = false;
    }
    body->held = down;
}

static bool at_ladder(const level_grid *grid, const jumper_rules *rules, vec2 feet) {
    return (tile_at(grid, feet.x, feet.y + SKIN * rules->height) |
            tile_at(grid, feet.x, feet.y - rules->height / 2)) &
           TILE_LADDER;
}

static void climb(const jumper_world *world, const jumper_rules *rules, jumper *body, float stick, float dt) {
    const level_grid *grid = &world->grid;
    body->vel.y = stick * rules->climb_speed;
    vec2 to = v2(body->feet.x, body->feet.y + body->vel.y * dt);
    if (stick > 0) {
        body->grounded = descend(world, rules, body, body->vel.y * dt);
    } else if (stick < 0) {
        if (!at_ladder(grid, rules, to)) /* it stops with its feet at the top */
            to.y = minf(body->feet.y, grid->origin.y + (row_at(grid, to.y) + 1) * grid->cell_size.y);
        body->vel.y *= to.y < body->feet.y;
        (void)slide(world, rules, &body->feet, to);
    }
    body->climbing = !body->grounded && at_ladder(grid, rules, body->feet);
    body->vel.y *= body->climbing;
}

static void fall(const jumper_world *world, const jumper_rules *rules, jumper *body, float run_length,
                 float dt) {
    if (body->grounded) { /* it keeps to a slope that falls away */
        jumper lowered = *body;
        if (descend(world, rules, &lowered, 1.1f * run_length + world->stair + 2 * SKIN * rules->height)) {
            *body = lowered;
            return;
        }
    }
    float before = body->vel.y, gravity = rules->gravity;
    if (before >= 0 ? rules->fall_gravity > 0 : !body->jumping && rules->release_gravity > 0)
        gravity = before >= 0 ? rules->fall_gravity : rules->release_gravity;
    body->vel.y = minf(before + gravity * dt, rules->max_fall_speed > 0 ? rules->max_fall_speed : INFINITY);
    float speed = rules->integrator == EULER_EXPLICIT   ? before
                  : rules->integrator == EULER_MIDPOINT ? (before + body->vel.y) / 2
                                                        : body->vel.y;
    body->grounded = false;
    body->deck = 0;
    int parts = 1 + (int)(fabsf(speed) * dt / rules->height);
    for (int i = 0; i < parts && !body->grounded; i++) {
        if (speed >= 0)
            body->grounded = descend(world, rules, body, speed * dt / parts);
        else if (!slide(world, rules, &body->feet, v2(body->feet.x, body->feet.y + speed * dt / parts)))
            body->vel.y = 0;
    }
    body->vel.y *= !body->grounded;
}

static float read_axis(const jumper_rules *rules, float value) {
    if (fabsf(value) < (rules->digital ? 0.5f : rules->dead_zone))
        return 0;
    return rules->digital ? copysignf(1, value) : clampf(value, -1, 1);
}

void jumper_step(const jumper_world *world, const jumper_rules *rules, jumper *body, jumper_pad pad,
                 float dt) {
    const level_grid *grid = &world->grid;
    if (body->deck && body->grounded) {
        vec2 moved = world->decks.items[body->deck - 1].moved;
        (void)slide(world, rules, &body->feet, v2(body->feet.x + moved.x, body->feet.y));
        (void)slide(world, rules, &body->feet, v2(body->feet.x, body->feet.y + moved.y));
    }
    float up_down = read_axis(rules, pad.climb);
    run(rules, body, read_axis(rules, pad.run), dt);
    work_button(rules, body, pad.jump, dt);
    if (fabsf(up_down) > 0.5f && rules->climb_speed > 0 && !(body->jumping && body->coyote > -0.1f) &&
        at_ladder(grid, rules, body->feet)) {
        body->climbing = true;
        body->grounded = body->jumping = false;
    }
    float distance = body->vel.x * dt;
    int parts = 1 + (int)(fabsf(distance) / rules->half_width);
    for (int i = 0; i < parts && distance != 0; i++)
        move_across(world, rules, body, distance / parts);
    if (body->climbing)
        climb(world, rules, body, up_down, dt);
    else
        fall(world, rules, body, fabsf(distance), dt);
    body->coyote = body->grounded ? rules->coyote_time : maxf(body->coyote - dt, -1);
    body->air_jumps = body->grounded || body->climbing ? rules->air_jumps : body->air_jumps;
    body->hurt = overlap(grid, rules, body->feet, TILE_HAZARD);
}

bool jumper_settle(const jumper_world *world, const jumper_rules *rules, vec2 feet, jumper *out) {
    *out = (jumper){.feet = feet, .coyote = -1};
    if (!jumper_fits(world, rules, feet))
        return false;
    for (int i = 0; i < 600 && !out->grounded && !out->hurt; i++)
        jumper_step(world, rules, out, (jumper_pad){0}, 1.f / 60);
    return out->grounded && !out->hurt;
}

bool jumper_sees(const jumper_world *world, vec2 from, vec2 to) {
    int samples =
        1 +
        (int)minf(4 * v2_distance(from, to) / minf(world->grid.cell_size.x, world->grid.cell_size.y), 65536);
    for (int i = 1; i < samples; i++)
        if (tile_at(&world->grid, lerpf(from.x, to.x, (float)i / samples),
                    lerpf(from.y, to.y, (float)i / samples)) &
            TILE_SOLID)
            return false;
    return true;
}
