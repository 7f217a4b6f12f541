#include "tests/support/side_run.h"

#include <stdio.h>
#include <string.h>

#include "report/picture.h"
#include "tests/support/in_process.h"

enum { MOST_LAG_TICKS = 32, FIRST_LIFT = 1000, MOST_LIFTS = 8, JUMP = 1, USE = 2 };

typedef struct {
    float along, wait; /* 0 to 1, and seconds */
    int heading;       /* the end that it is at or bound for */
} lift_state;

typedef struct {
    side_run *run;
    understudy *client;
    jumper_world world;
    lift_state lifts[MOST_LIFTS];
    understudy_controller *pads; /* a ring of rows */
    picture picture;
    float flip;
} session;

static void keep_complaint(void *context, const char *code, const char *message) {
    side_run *run = context;
    snprintf(run->complaint, sizeof run->complaint, "%s: %.900s", code, message);
}

static understudy_vec outward(const session *s, vec2 v) {
    return (understudy_vec){v.x, s->flip * v.y, 0};
}

/* The numbers that a developer would copy from the game's code, which ignore its integrator. */
static void describe_body(const side_run *run, char *text, size_t size) {
    const jumper_rules *r = &run->game.rules;
    float height = r->jump_speed * r->jump_speed / (2 * r->gravity);
    float least = r->release_cut > 0       ? r->release_cut * r->release_cut
                  : r->release_gravity > 0 ? r->gravity / r->release_gravity
                                           : 1;
    if (run->telling == TELL_NOTHING)
        snprintf(text, size, "{}");
    else if (run->telling == TELL_JUMP)
        snprintf(text, size, "{\"gravity\": %.9g, \"jump_height\": %.9g}", r->gravity, height);
    else
        snprintf(text, size,
                 "{\"gravity\": %.9g, \"jump_height\": %.9g, \"min_jump_height\": %.9g, \"air_jumps\": %d, "
                 "\"air_jump_height\": %.9g, "
                 "\"accel\": %.9g, \"air_accel\": %.9g, \"air_speed\": %.9g, \"fall_gravity\": %.9g, "
                 "\"max_fall_speed\": %.9g, "
                 "\"climb_speed\": %.9g, \"coyote_time\": %.9g}",
                 r->gravity, height, height * least, r->air_jumps,
                 r->air_jump_speed * r->air_jump_speed / (2 * r->gravity), r->accel, r->air_accel,
                 r->air_speed, r->fall_gravity, r->max_fall_speed, r->climb_speed, r->coyote_time);
}

static bool set_up(session *s) {
    side_run *run = s->run;
    const jumper_rules *rules = &run->game.rules;
    json_t *value = level_to_wire(run->level, (axes){2, false, s->flip});
    char *text = json_dumps(value, JSON_COMPACT), body[512];
    understudy_set_world(s->client, &(understudy_world){.seed = run->seed,
                                                        .tick_rate = (float)run->game.tick_rate,
                                                        .realtime = run->realtime,
                                                        .buttons = (const char *[]){"jump", "use", NULL},
                                                        .kinds = (const char *[]){"lift", NULL},
                                                        .level = text,
                                                        .extra = run->y_up ? "{\"up\": \"y\"}" : NULL});
    free(text);
    json_decref(value);
    describe_body(run, body, sizeof body);
    for (uint32_t i = 0; i < run->runner_count; i++) {
        side_runner *runner = &run->runners[i];
        *runner = (side_runner){runner->goal, {.feet = run->start}};
        understudy_spawn(s->client, &(understudy_bot){i + 1,
                                                      "runner",
                                                      {"platformer", rules->half_width, rules->speed,
                                                       .height = rules->height, .digital = rules->digital,
                                                       .extra = body}});
        understudy_goto(s->client, i + 1, outward(s, v2(runner->goal.x, runner->goal.y - rules->height / 2)),
                        0);
    }
    for (size_t i = 0; i < run->lift_count; i++)
        if (!array_push(&s->world.decks,
                        (jumper_deck){run->lifts[i].ends[0], .half_width = run->lifts[i].half_width}))
            abort();
    return understudy_wait(s->client);
}

static void move_lift(session *s, size_t index, bool called, float dt) {
    const side_lift *lift = &s->run->lifts[index];
    lift_state *state = &s->lifts[index];
    jumper_deck *deck = &s->world.decks.items[index];
    state->wait += dt;
    if (state->along == (float)state->heading && state->wait >= lift->pause && (called || !lift->called))
        state->heading = !state->heading;
    if (state->along != (float)state->heading) {
        float step = lift->speed * dt / v2_distance(lift->ends[0], lift->ends[1]);
        state->along = clampf(state->along + (state->heading ? step : -step), 0, 1);
        state->wait = 0;
    }
    vec2 top = v2_mad(lift->ends[0], v2_sub(lift->ends[1], lift->ends[0]), state->along);
    deck->moved = v2_sub(top, deck->top);
    deck->top = top;
}

static void describe(session *s) {
    const side_run *run = s->run;
    for (uint32_t i = 0; i < run->runner_count; i++) {
        const jumper *body = &run->runners[i].body;
        understudy_add(s->client, &(understudy_entity){
                                      i + 1, "player", outward(s, jumper_centre(&run->game.rules, body)),
                                      outward(s, run->hides_velocity ? v2(0, 0) : body->vel), .team = 1});
        if (run->runners[i].stunned)
            understudy_stat(s->client, "stunned", 1);
    }
    for (uint32_t i = 0; i < run->lift_count; i++) {
        const jumper_deck *deck = &s->world.decks.items[i];
        float thickness = run->game.rules.height / 4;
        vec2 vel = v2_scale(deck->moved, run->hides_velocity ? 0 : (float)run->game.tick_rate);
        understudy_add(s->client,
                       &(understudy_entity){FIRST_LIFT + i, "lift",
                                            outward(s, v2(deck->top.x, deck->top.y + thickness / 2)),
                                            outward(s, vel), .size = {2 * deck->half_width, thickness}});
    }
}

static void hear_events(session *s) {
    for (size_t i = 0; i < understudy_event_count(s->client); i++) {
        const understudy_event *event = understudy_event_at(s->client, i);
        uint32_t index = understudy_event_id(event, "bot") - 1;
        if (index >= s->run->runner_count)
            continue;
        side_runner *runner = &s->run->runners[index];
        runner->said_arrived |= understudy_event_is(event, "arrived");
        runner->said_failed |= understudy_event_is(event, "failed");
        runner->stuck += understudy_event_is(event, "stuck");
        runner->freed += understudy_event_is(event, "freed");
        if (understudy_event_is(event, "stuck") || understudy_event_is(event, "failed"))
            snprintf(runner->why, sizeof runner->why, "%s", understudy_event_text(event, "why"));
    }
}

static void move_runner(session *s, uint32_t index, understudy_controller pad, float time) {
    const side_run *run = s->run;
    const jumper_rules *rules = &run->game.rules;
    side_runner *runner = &run->runners[index];
    jumper *body = &runner->body, before = *body;
    float dt = 1.f / (float)run->game.tick_rate;
    pad = runner->stunned ? (understudy_controller){0} : pad;
    pad.move.x *= run->mirrored ? -1 : 1;
    jumper_step(&s->world, rules, body, (jumper_pad){pad.move.x, s->flip * pad.move.y, pad.buttons & JUMP},
                dt);
    runner->jumps += body->jumping && !before.jumping;
    if (run->png)
        picture_line(&s->picture, jumper_centre(rules, &before), jumper_centre(rules, body), 1.5f,
                     picture_colour(index));
    if (body->hurt) {
        runner->deaths++;
        *body = (jumper){.feet = run->start};
    }
    if (!runner->reached && (body->grounded || body->climbing) &&
        fabsf(body->feet.x - runner->goal.x) <= maxf(1.05f * rules->half_width, rules->speed * dt) &&
        fabsf(body->feet.y - runner->goal.y) <= maxf(rules->height / 2, 1.5f * rules->half_width)) {
        runner->reached = true;
        runner->seconds = time;
    }
}

static bool play(session *s) {
    side_run *run = s->run;
    size_t count = run->runner_count;
    int lag = (run->lag_ms * run->game.tick_rate + 500) / 1000;
    float dt = 1.f / (float)run->game.tick_rate, quiet = 0;
    for (int tick = 0; tick * dt < run->seconds && quiet < 0.5f; tick++) {
        describe(s);
        if (run->meddle)
            run->meddle(run, s->client, tick * dt);
        if (!(run->realtime ? understudy_update(s->client, dt) : understudy_step(s->client)))
            return false;
        hear_events(s);
        understudy_controller *newest = s->pads + (size_t)(tick % (lag + 1)) * count;
        const understudy_controller *due = s->pads + (size_t)((tick + 1) % (lag + 1)) * count;
        bool called = false, busy = false;
        for (uint32_t i = 0; i < count; i++) {
            newest[i] = understudy_controls(s->client, i + 1);
            run->hash = (run->hash + (uint64_t)(int64_t)(newest[i].move.x * 1e6f) + newest[i].buttons) *
                        0x100000001b3u;
            called |= due[i].pressed & USE;
            busy |= !run->runners[i].said_arrived && !run->runners[i].said_failed;
        }
        run->buttons = due[0].buttons;
        run->stick = v2(due[0].move.x, s->flip * due[0].move.y);
        for (size_t i = 0; i < run->lift_count; i++)
            move_lift(s, i, called, dt);
        for (uint32_t i = 0; i < count; i++)
            move_runner(s, i, due[i], tick * dt);
        run->bot_ticks += count;
        quiet = busy ? 0 : quiet + dt;
    }
    return true;
}

bool side_run_play(side_run *run) {
    fault err;
    in_process host = {.timed = true};
    session s = {run, .flip = run->y_up ? -1 : 1,
                 .pads = calloc(MOST_LAG_TICKS * run->runner_count, sizeof *s.pads)};
    s.client = understudy_create(&(understudy_options){
        .log = keep_complaint, .log_context = run, .transport = in_process_transport(&host)});
    const level *real = run->real_level ? run->real_level : run->level;
    if (!s.pads || !s.client || run->lift_count > MOST_LIFTS ||
        !jumper_world_init(&s.world, real, &run->game.rules, &err) ||
        (run->png && !picture_init_level(&s.picture, real, PICTURE_SIDE)))
        abort();
    bool played = set_up(&s) && play(&s);
    run->server_ns = host.snapshot_ns;
    if (run->png) {
        picture_dot(&s.picture, run->start, 12, 0xffffffff);
        for (uint32_t i = 0; i < run->runner_count; i++)
            picture_dot(&s.picture, run->runners[i].goal, run->runners[i].reached ? 7 : 16,
                        run->runners[i].reached ? picture_colour(i) : 0xff0000ff);
        played &= picture_write(&s.picture, run->png, &err);
        picture_deinit(&s.picture);
    }
    understudy_destroy(s.client);
    jumper_world_deinit(&s.world);
    free(s.pads);
    return played;
}

bool side_run_choose_goals(side_run *run, const vec2 *near) {
    enum { TRIES = 4000, FEWEST_SPOTS = 10 };
    const level *l = run->level;
    float cell = l->grid.cell_size.x;
    jumper_world world;
    fault err;
    if (!jumper_world_init(&world, l, &run->game.rules, &err))
        abort();
    rng random = rng_stream(run->seed, 2);
    jumper start = {0};
    for (int i = 0; i < TRIES && (!start.grounded || start.hurt); i++) {
        float spread = (float)i / 20 * cell;
        float x =
            near ? near->x + rng_range(&random, -spread, spread) : rng_range(&random, l->low.x, l->high.x);
        float y = near ? near->y + rng_range(&random, -spread, spread)
                       : rng_range(&random, (l->low.y + l->high.y) / 2, l->high.y);
        (void)jumper_settle(&world, &run->game.rules, v2((floorf(x / cell) + 0.5f) * cell, y), &start);
    }
    side_spots spots = {0};
    if (start.grounded && !start.hurt)
        side_judge(&world, &run->game, &start, cell, &spots);
    run->start = start.feet;
    bool enough = spots.count >= FEWEST_SPOTS;
    for (size_t i = 0; enough && i < run->runner_count; i++) {
        vec2 *goal = &run->runners[i].goal;
        *goal = spots.items[rng_below(&random, spots.count)];
        for (uint32_t k = 0; near && i < 2 && k < spots.count; k++)
            *goal = (i ? spots.items[k].x > goal->x : spots.items[k].x < goal->x) ? spots.items[k] : *goal;
    }
    array_free(&spots);
    jumper_world_deinit(&world);
    return enough;
}
