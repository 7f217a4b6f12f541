#include "tests/support/breakout.h"

#include <stdio.h>
#include <string.h>

#include "base/trig.h"
#include "nav/heap.h"
#include "report/picture.h"
#include "sandbox/walkers.h"

#define DT (1.f / 30)
#define RADIUS 0.33f
#define GUARD_SPEED 5.f
#define INTRUDER_SPEED 5.5f
#define WEAPON_RANGE 5.f
#define COOLDOWN 0.5f
#define DAMAGE 0.34f
/* The intruder sees this far all round, remembers a guard this long, and gives it this wide a berth. */
#define INTRUDER_SIGHT 15.f
#define INTRUDER_MEMORY 4.0
#define BERTH 6.f

struct breakout_trails {
    picture canvas;
};

static void require(bool ok, const understudy *client) {
    if (ok)
        return;
    fprintf(stderr, "breakout: %s\n",
            client ? understudy_last_error(client)->message : "it could not be set up");
    abort();
}

static understudy *client_of(const breakout *game, int guard) {
    return game->clients[game->clients[1] ? guard % 2 : 0];
}

static void add_body(breakout *game, vec2 pos, float speed) {
    require(array_push(&game->physics.bodies,
                       (physics_body){.pos = pos, .radius = RADIUS, .speed = speed, .accel = 30}),
            NULL);
}

void breakout_init(breakout *game, const breakout_options *options) {
    *game = (breakout){.options = *options, .health = 1};
    const level *l = options->level;
    fault err;
    plan_init(&game->plan, options->storeys, RADIUS);
    json_t *wire = l ? level_to_wire(l, AXES_2D) : NULL;
    char *text = l ? json_dumps(wire, 0) : plan_wire(&game->plan);
    game->costs = l ? malloc((size_t)l->grid.width * (size_t)l->grid.height * sizeof *game->costs) : NULL;
    require(text && (game->costs || !l) && physics_init(&game->physics, l, RADIUS, &err), NULL);
    for (int i = 0; i < (options->connections == 2 ? 2 : 1); i++) {
        understudy *u = game->clients[i] = understudy_create(&options->connection);
        understudy_world world = {.seed = options->seed,
                                  .tick_rate = 1 / DT,
                                  .buttons = (const char *[]){"fire", NULL},
                                  .dims = l ? 2 : 3,
                                  .level = text,
                                  .extra = l ? NULL : PLAN_WORLD};
        require(understudy_set_world(u, &world) && understudy_wait(u), u);
    }
    for (int i = 0; i < options->guard_count; i++) {
        understudy_body body = {.radius = RADIUS,
                                .speed = GUARD_SPEED,
                                .accel = 30,
                                .turn_rate = 540,
                                .weapon_range = WEAPON_RANGE,
                                .cooldown = COOLDOWN};
        understudy *u = client_of(game, i);
        require(understudy_spawn(u, &(understudy_bot){(uint32_t)i + 1, "guard", plan_body(&game->plan, body),
                                                      .params = options->params}) &&
                    understudy_wait(u),
                u);
        add_body(game, options->guards[i], GUARD_SPEED);
        game->facings[i] = v2_length(options->facings[i]) > 0 ? v2_unit(options->facings[i]) : v2(1, 0);
        game->noticed_at[i] = -INFINITY;
    }
    add_body(game, options->intruder, INTRUDER_SPEED);
    if (options->picture)
        require((game->trails = malloc(sizeof *game->trails)) &&
                    picture_init_level(&game->trails->canvas, l, 700),
                NULL);
    free(text);
    json_decref(wire);
}

void breakout_deinit(breakout *game) {
    fault err;
    if (game->trails) {
        for (int i = 0; i < game->options.exit_count; i++)
            picture_dot(&game->trails->canvas, game->options.exits[i], 14, 0x2da44effu);
        require(picture_write(&game->trails->canvas, game->options.picture, &err), NULL);
        picture_deinit(&game->trails->canvas);
    }
    free(game->trails);
    free(game->costs);
    plan_deinit(&game->plan);
    physics_deinit(&game->physics);
    understudy_destroy(game->clients[0]);
    understudy_destroy(game->clients[1]);
}

static void describe(breakout *game, understudy *u) {
    for (int i = 0; i <= game->options.guard_count; i++) {
        const physics_body *body = &game->physics.bodies.items[i];
        bool guard = i < game->options.guard_count;
        if (body->absent)
            continue;
        understudy_add(
            u, &(understudy_entity){
                   guard ? (uint32_t)i + 1 : INTRUDER_ID, "player",
                   plan_vec(plan_body_centre(&game->plan, (uint32_t)i, body->pos)), sandbox_vec(body->vel),
                   guard ? plan_facing(game->facings[i], game->pitches[i]) : plan_facing(v2(1, 0), 0),
                   .radius = RADIUS, .team = guard ? 1 : 2});
        understudy_stat(u, "health", guard ? 1 : game->health);
    }
    for (int i = 0; i < game->options.exit_count; i++)
        understudy_add(u, &(understudy_entity){200 + (uint32_t)i, "exit", sandbox_vec(game->options.exits[i]),
                                               .radius = 0.5f});
}

static void read_events(breakout *game, const understudy *u) {
    for (size_t i = 0; i < understudy_event_count(u); i++) {
        const understudy_event *event = understudy_event_at(u, i);
        uint32_t guard = understudy_event_id(event, "bot") - 1;
        if (guard >= MOST_GUARDS)
            continue;
        guard_log *log = &game->logs[guard];
        if (understudy_event_is(event, "call") && !log->calls++)
            log->called_at = game->time;
        if (understudy_event_is(event, "state"))
            snprintf(log->state, sizeof log->state, "%s", understudy_event_text(event, "to"));
        if (!understudy_event_is(event, "squad"))
            continue;
        log->ordered_at = log->orders++ ? log->ordered_at : game->time;
        understudy_vec post = understudy_event_vec(event, "pos");
        log->post = plan_place(&game->plan, v3(post.x, post.y, post.z));
        snprintf(log->role, sizeof log->role, "%s", understudy_event_text(event, "role"));
        snprintf(log->why, sizeof log->why, "%s", understudy_event_text(event, "why"));
    }
}

static void obey(breakout *game, int guard) {
    understudy_controller pad = understudy_controls(client_of(game, guard), (uint32_t)guard + 1);
    physics_body *body = &game->physics.bodies.items[guard], *intruder = breakout_intruder(game);
    uint32_t words[sizeof pad / sizeof(uint32_t)];
    memcpy(words, &pad, sizeof pad);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        game->logs[guard].hash = (game->logs[guard].hash ^ words[i]) * 0x100000001b3u;
    float turn = 540 * DEGREES * DT;
    if (test_setting == IN_FIRST_PERSON) {
        body->stick = plan_look_and_move(pad, turn, &game->facings[guard], &game->pitches[guard]);
    } else {
        body->stick = sandbox_flat(pad.move);
        game->facings[guard] = sandbox_turn_toward(game->facings[guard], sandbox_flat(pad.aim), turn);
        game->pitches[guard] = trig_angle(v2(v2_length(sandbox_flat(pad.aim)), pad.aim.z));
    }
    vec2 facing = game->facings[guard];
    if (!pad.buttons || body->absent || game->time < game->next_shot[guard])
        return;
    game->next_shot[guard] = game->time + COOLDOWN;
    game->logs[guard].shots++;
    vec2 to = v2_sub(intruder->pos, body->pos);
    if (game->options.exit_count && v2_dot(to, facing) > 0 && v2_length(to) < WEAPON_RANGE &&
        fabsf(v2_cross(facing, to)) < 1.5f * RADIUS &&
        terrain_clear(&game->physics.terrain, body->pos, intruder->pos, 0.02f))
        game->health -= DAMAGE;
}

static float danger_at(const breakout *game, vec2 pos) {
    float danger = 0;
    for (int i = 0; i < game->options.guard_count; i++)
        if (game->time - game->noticed_at[i] < INTRUDER_MEMORY)
            danger += 12 * maxf(0, 1 - v2_distance(pos, game->noticed[i]) / BERTH);
    return danger;
}

static bool can_step(const level_grid *grid, int x, int y, int way) {
    int dx = way % 3 - 1, dy = way / 3 - 1;
    return way != 4 && !grid_tile(grid, x + dx, y + dy) && !grid_tile(grid, x + dx, y) &&
           !grid_tile(grid, x, y + dy);
}

/* Dijkstra's algorithm from the exits, over the cells. */
static void plan_escape(breakout *game) {
    const level_grid *grid = &game->options.level->grid;
    heap open = {0};
    for (int i = 0; i < grid->width * grid->height; i++)
        game->costs[i] = INFINITY;
    for (int i = 0; i < game->options.exit_count; i++) {
        int at = (int)game->options.exits[i].y * grid->width + (int)game->options.exits[i].x;
        require(heap_push(&open, game->costs[at] = 0, (uint32_t)at), NULL);
    }
    while (open.count) {
        float cost = heap_least(&open);
        int at = (int)heap_pop(&open), x = at % grid->width, y = at / grid->width;
        if (cost > game->costs[at])
            continue;
        float rate = 1 + danger_at(game, v2((float)x + 0.5f, (float)y + 0.5f));
        for (int way = 0; way < 9; way++) {
            int next = at + (way / 3 - 1) * grid->width + way % 3 - 1;
            float through = cost + rate * (way % 2 ? 1 : 1.414f);
            if (can_step(grid, x, y, way) && through < game->costs[next])
                require(heap_push(&open, game->costs[next] = through, (uint32_t)next), NULL);
        }
    }
    array_free(&open);
}

static void run_for_it(breakout *game) {
    const level_grid *grid = &game->options.level->grid;
    physics_body *body = breakout_intruder(game);
    for (int i = 0; i < game->options.guard_count; i++) {
        vec2 guard = game->physics.bodies.items[i].pos;
        game->running |= strcmp(game->logs[i].state, "attack") == 0;
        if (v2_distance(guard, body->pos) < INTRUDER_SIGHT &&
            terrain_clear(&game->physics.terrain, body->pos, guard, 0.02f)) {
            game->noticed[i] = guard;
            game->noticed_at[i] = game->time;
        }
    }
    if (!game->running)
        return;
    if (game->time >= game->next_plan) {
        game->next_plan = game->time + 0.4;
        plan_escape(game);
    }
    int x = (int)body->pos.x, y = (int)body->pos.y;
    game->escaped = game->costs[y * grid->width + x] == 0;
    float best = INFINITY;
    for (int way = 0; way < 9; way++) {
        int next_x = x + way % 3 - 1, next_y = y + way / 3 - 1;
        if (can_step(grid, x, y, way) && game->costs[next_y * grid->width + next_x] < best) {
            best = game->costs[next_y * grid->width + next_x];
            body->stick = v2_unit(v2_sub(v2((float)next_x + 0.5f, (float)next_y + 0.5f), body->pos));
        }
    }
}

void breakout_play(breakout *game, double seconds) {
    for (double end = game->time + seconds; game->time < end && !game->escaped && game->health > 0;
         game->time += DT) {
        for (int i = 0; i < 2 && game->clients[i]; i++) {
            describe(game, game->clients[i]);
            require(understudy_step(game->clients[i]), game->clients[i]);
            read_events(game, game->clients[i]);
        }
        for (int i = 0; i < game->options.guard_count; i++)
            obey(game, i);
        if (game->options.exit_count)
            run_for_it(game);
        if (game->plan.level)
            plan_step(&game->plan, &game->physics, DT);
        else
            require(physics_step(&game->physics, DT), NULL);
        for (int i = 0; game->trails && i <= game->options.guard_count; i++)
            picture_dot(&game->trails->canvas, game->physics.bodies.items[i].pos, 3,
                        i < game->options.guard_count ? picture_colour((uint32_t)i + 1) : 0x000000ffu);
    }
}
