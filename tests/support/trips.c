#include "tests/support/trips.h"

#include <stdio.h>
#include <string.h>

#include "report/picture.h"
#include "sandbox/physics.h"
#include "tests/support/nav_levels.h"

enum { MOST_LAG_TICKS = 64 };
#define TURN_RATE 4.5f /* radians a second */
#define SETTLE_SECONDS 4.f

typedef struct {
    vec2 goal, last_stick;
    float heading;
    double began, ideal;
    bool travelling;
    understudy_controller in_flight[MOST_LAG_TICKS];
} runner;

typedef struct {
    trip_options o;
    trip_results results;
    understudy *client;
    physics world;
    runner *runners;
    nav_search *search;
    picture trails;
    rng random;
    double time, ideal_total, time_total, bot_ticks;
    int travelling;
} course;

static inline void must(bool good, const char *why) {
    if (!good) {
        fprintf(stderr, "trips: %s\n", why);
        abort();
    }
}

static void note_warning(void *context, const char *code, const char *message) {
    course *c = context;
    snprintf(c->results.warning, sizeof c->results.warning, "%s", code);
    if (getenv("TRIPS_VERBOSE"))
        puts(message);
}

static void begin_trip(course *c, int i) {
    runner *r = &c->runners[i];
    vec2 from = c->world.bodies.items[i].pos;
    do
        r->goal = c->o.ends ? c->o.ends[i].to : terrain_random_spot(&c->world.terrain, &c->random);
    while (!c->o.ends && c->o.range > 0 && v2_distance(from, r->goal) > c->o.range);
    route best = {0};
    if (!c->o.ticks)
        plan_route(c->search, &(nav_query){v3_from(from, 0), v3_from(r->goal, 0), 1}, 1 << 30, &best);
    r->ideal = route_length(&best) / c->o.speed;
    array_free(&best);
    r->began = c->time;
    r->travelling = true;
    c->travelling++;
    c->results.trips++;
    understudy_goto(c->client, (uint32_t)i, (understudy_vec){r->goal.x, r->goal.y}, 0);
}

static void end_trip(course *c, int i, bool arrived) {
    runner *r = &c->runners[i];
    vec2 pos = c->world.bodies.items[i].pos;
    double took = c->time - r->began;
    bool on_time = arrived && took <= 2 * r->ideal + 2;
    if (!on_time && getenv("TRIPS_VERBOSE"))
        printf("bot %d at %.2f, %.2f for %.2f, %.2f: %s after %.1f s (ideal %.1f) at time %.1f\n", i, pos.x,
               pos.y, r->goal.x, r->goal.y, arrived ? "late" : "lost", took, r->ideal, c->time);
    c->results.arrived += arrived;
    c->results.on_time += on_time;
    c->time_total += arrived ? took : 0;
    c->ideal_total += arrived ? r->ideal : 0;
    c->results.seconds = c->time;
    r->travelling = false;
    c->travelling--;
    if (c->o.picture)
        picture_dot(&c->trails, pos, on_time ? 5 : 12, on_time ? 0x000000ff : 0xff0000ff);
    if (!c->o.ends && (c->o.ticks || c->results.trips < c->o.trips))
        begin_trip(c, i);
}

static void accelerate(const trip_options *o, physics_body *it, vec2 stick, float dt) {
    vec2 pull = v2_sub(v2_scale(stick, o->speed), it->vel);
    float most = o->speed / o->rise_seconds * dt;
    if (o->law == LAW_FORCE && (stick.x != 0 || stick.y != 0))
        it->vel = v2_limit(v2_mad(it->vel, stick, most), o->speed);
    else if (o->law == LAW_EASE)
        it->vel = v2_mad(it->vel, pull, minf(2 * dt / o->rise_seconds, 1));
    else
        it->vel = v2_add(it->vel, o->law == LAW_INSTANT ? pull : v2_limit(pull, most));
}

static void obey(course *c, int i, understudy_controller pad, float dt) {
    const trip_options *o = &c->o;
    runner *r = &c->runners[i];
    physics_body *it = &c->world.bodies.items[i];
    vec2 stick = v2_limit(v2(pad.move.x * o->mirror.x, pad.move.y * o->mirror.y),
                          strcmp(o->moves, "thrust") == 0 ? 2 : 1);
    stick = v2_length(stick) < o->dead_zone ? v2(0, 0) : stick;
    c->results.shake += r->travelling ? v2_distance(stick, r->last_stick) : 0;
    r->last_stick = stick;
    if (strcmp(o->moves, "stick") == 0) {
        accelerate(o, it, stick, dt);
        return;
    }
    bool ship = strcmp(o->moves, "thrust") == 0;
    r->heading += (ship ? stick.x : pad.aim.x) * TURN_RATE * dt;
    vec2 nose = v2(cosf(r->heading), sinf(r->heading));
    accelerate(o, it, v2_mad(v2_scale(nose, stick.y), v2_perp(nose), ship ? 0 : stick.x), dt);
}

static bool box_hits(const level_grid *grid, vec2 pos, float half) {
    for (int corner = 0; corner < 4; corner++) {
        float x = pos.x + (corner & 1 ? half : -half) - grid->origin.x,
              y = pos.y + (corner & 2 ? half : -half) - grid->origin.y;
        if (grid_tile(grid, (int)floorf(x / grid->cell_size.x), (int)floorf(y / grid->cell_size.y)) &
            TILE_SOLID)
            return true;
    }
    return false;
}

/* As a kinematic character moves: one body at a time, sliding along whatever it meets. */
static void slide(course *c, physics_body *it, float dt) {
    vec2 was = it->pos, to = v2_mad(was, it->vel, dt);
    it->touched_body = it->touched_wall = false;
    for (int pass = 0; pass < 3; pass++) {
        for (uint32_t j = 0; j < c->world.bodies.count && !c->o.ghosts; j++) {
            const physics_body *other = &c->world.bodies.items[j];
            vec2 apart = v2_sub(to, other->pos);
            float touching = minf(2 * it->radius, v2_distance(was, other->pos)) * (pass == 2 ? 0.999f : 1);
            if (other == it || v2_dot(apart, apart) >= touching * touching)
                continue;
            it->touched_body = true;
            to = pass == 2 ? was : v2_mad(other->pos, v2_unit(apart), touching);
        }
        if (!c->o.boxy) {
            it->touched_wall |= terrain_push_out(&c->world.terrain, &to, &it->vel, it->radius);
            continue;
        }
        vec2 asked = to;
        to.x = box_hits(&c->o.level->grid, v2(to.x, was.y), it->radius) ? was.x : to.x;
        to.y = box_hits(&c->o.level->grid, to, it->radius) ? was.y : to.y;
        it->touched_wall |= asked.x != to.x || asked.y != to.y;
    }
    it->pos = to;
    if (it->touched_body || it->touched_wall)
        it->vel = v2_scale(v2_sub(to, was), 1 / dt);
}

static void read_events(course *c) {
    for (size_t e = 0; e < understudy_event_count(c->client); e++) {
        const understudy_event *event = understudy_event_at(c->client, e);
        int i = (int)understudy_event_id(event, "bot");
        bool arrived = understudy_event_is(event, "arrived"), failed = understudy_event_is(event, "failed");
        c->results.stuck_events += understudy_event_is(event, "stuck");
        if (understudy_event_is(event, "stuck") && getenv("TRIPS_VERBOSE"))
            printf("bot %d stuck at %.2f, %.2f at time %.1f: %s\n", i, understudy_event_vec(event, "pos").x,
                   understudy_event_vec(event, "pos").y, c->time, understudy_event_text(event, "why"));
        if (!(arrived || failed) || !c->runners[i].travelling)
            continue;
        c->results.failed += failed;
        end_trip(c, i,
                 arrived && v2_distance(c->world.bodies.items[i].pos, c->runners[i].goal) <
                                1.5f * c->o.radius + c->o.speed / c->o.tick_rate);
    }
}

static void play_tick(course *c, int tick) {
    for (int i = 0; tick && tick == c->o.fresh_goals_at && i < c->o.bots; i++) {
        c->travelling -= c->runners[i].travelling;
        begin_trip(c, i);
    }
    const trip_options *o = &c->o;
    float dt = 1 / o->tick_rate;
    for (int i = 0; i < o->bots; i++) {
        const physics_body *it = &c->world.bodies.items[i];
        understudy_entity entity = {(uint32_t)i, "player", {it->pos.x, it->pos.y}};
        entity.facing = (understudy_vec){cosf(c->runners[i].heading), sinf(c->runners[i].heading)};
        if (!o->no_velocity)
            entity.vel = (understudy_vec){it->vel.x, it->vel.y};
        understudy_add(c->client, &entity);
    }
    must(understudy_step(c->client), understudy_last_error(c->client)->message);
    read_events(c);
    if (o->each_tick)
        o->each_tick(o->context, tick, c->world.bodies.items, o->bots);
    bool slides = o->boxy || o->unyielding || o->ghosts;
    int lag = (int)(o->lag_seconds * o->tick_rate + 0.5f);
    for (int i = 0; i < o->bots; i++) {
        runner *r = &c->runners[i];
        physics_body *it = &c->world.bodies.items[i];
        r->in_flight[(tick + lag) % MOST_LAG_TICKS] = understudy_controls(c->client, (uint32_t)i);
        obey(c, i, r->in_flight[tick % MOST_LAG_TICKS], dt);
        if (o->picture && r->travelling)
            picture_line(&c->trails, it->pos, v2_mad(it->pos, it->vel, dt), 1.5f,
                         picture_colour((uint32_t)i));
        if (slides)
            slide(c, it, dt);
    }
    must(slides || physics_step(&c->world, dt), "out of memory");
    c->time += dt;
    for (int i = 0; i < o->bots; i++) {
        const runner *r = &c->runners[i];
        if (!r->travelling)
            continue;
        c->bot_ticks++;
        c->results.wall_share += c->world.bodies.items[i].touched_wall;
        c->results.contact_share += c->world.bodies.items[i].touched_body;
        if (!o->ticks && c->time - r->began > (o->patience > 0 ? o->patience : 6 * r->ideal + 6))
            end_trip(c, i, false);
    }
}

static vec2 free_spot(course *c, uint8_t *taken) {
    const terrain *ground = &c->world.terrain;
    must(c->world.bodies.count < ground->spots.count, "more bots than places");
    uint32_t spot;
    do
        spot = rng_below(&c->random, ground->spots.count);
    while (taken[spot]);
    taken[spot] = 1;
    return terrain_cell_centre(ground, ground->spots.items[spot]);
}

static void set_up(course *c) {
    const trip_options *o = &c->o;
    json_t *wire = level_to_wire(o->level, AXES_2D);
    char *text = json_dumps(wire, JSON_COMPACT);
    c->client = understudy_create(&o->connection);
    must(c->client && understudy_set_world(
                          c->client, &(understudy_world){.seed = o->seed,
                                                         .tick_rate = o->tick_rate,
                                                         .level = o->level_json ? o->level_json : text}),
         "no world");
    free(text);
    json_decref(wire);
    understudy_body spec = {o->moves, o->radius, o->speed, .digital = o->digital};
    if (o->tell) {
        spec.accel = o->speed / o->rise_seconds;
        spec.turn_rate = TURN_RATE * 57.29578f;
    }
    uint8_t *taken = calloc(c->world.terrain.spots.count + 1, 1);
    must(taken, "out of memory");
    for (int i = 0; i < o->bots; i++) {
        physics_body it = {
            .pos = o->ends ? o->ends[i].from : free_spot(c, taken), .radius = o->radius, .speed = o->speed};
        must(array_push(&c->world.bodies, it) &&
                 understudy_spawn(c->client,
                                  &(understudy_bot){(uint32_t)i, "runner", spec, .params = o->params}),
             "no bot");
    }
    free(taken);
    must(understudy_wait(c->client), understudy_last_error(c->client)->message);
}

static trip_options with_defaults(trip_options o) {
    o.bots = o.bots ? o.bots : 1;
    o.moves = o.moves ? o.moves : "stick";
    o.radius = o.radius > 0 ? o.radius : 0.33f;
    o.speed = o.speed > 0 ? o.speed : 5;
    o.rise_seconds = o.rise_seconds > 0 ? o.rise_seconds : 0.25f;
    o.tick_rate = o.tick_rate > 0 ? o.tick_rate : 60;
    o.mirror = o.mirror.x != 0 || o.mirror.y != 0 ? o.mirror : v2(1, 1);
    return o;
}

trip_results trips_run(const trip_options *options) {
    course c = {.o = with_defaults(*options), .random = rng_stream(options->seed, 77)};
    const trip_options *o = &c.o;
    fault err;
    c.o.connection.log = note_warning;
    c.o.connection.log_context = &c;
    nav_space *space = space_for(o->level, o->radius);
    c.search = nav_search_create(space);
    c.runners = calloc((size_t)o->bots, sizeof *c.runners);
    must(c.search && c.runners && (!o->picture || picture_init_level(&c.trails, o->level, 1400)),
         "out of memory");
    must(physics_init(&c.world, o->level, o->radius, &err), err.message);
    set_up(&c);
    for (int i = 0; i < o->bots; i++)
        begin_trip(&c, i);
    for (int tick = 0; o->ticks ? tick < o->ticks
                                : c.travelling || (o->ends && c.time < c.results.seconds + SETTLE_SECONDS);
         tick++)
        play_tick(&c, tick);

    trip_results *r = &c.results;
    for (int i = 0; o->ends && i < o->bots; i++)
        r->worst_overrun =
            fmax(r->worst_overrun, v2_distance(c.world.bodies.items[i].pos, o->ends[i].to) / o->radius);
    r->mean_seconds = c.time_total / r->arrived;
    r->time_ratio = c.time_total / c.ideal_total;
    r->wall_share /= c.bot_ticks;
    r->contact_share /= c.bot_ticks;
    r->shake /= c.bot_ticks;
    if (o->picture) {
        must(picture_write(&c.trails, o->picture, &err), err.message);
        picture_deinit(&c.trails);
    }
    understudy_destroy(c.client);
    physics_deinit(&c.world);
    nav_search_destroy(c.search);
    nav_destroy(space);
    free(c.runners);
    return c.results;
}

level *door_swap(int width, int depth, trip_ends ends[DOOR_BOTS]) {
    enum { ROOM = 15 };
    char rows[ROOM * (3 * ROOM + 1) + 1], *at = rows;
    for (int y = 0; y < ROOM; y++) {
        bool door = y >= (ROOM - width) / 2 && y < (ROOM - width) / 2 + width;
        for (int x = 0; x < 2 * ROOM + depth; x++)
            *at++ = x >= ROOM && x < ROOM + depth && !door ? '#' : '.';
        *at++ = '\n';
    }
    *at = '\0';
    for (int i = 0; i < DOOR_BOTS / 2; i++) {
        int column = i % 4, row = i / 4;
        vec2 left = v2(3.5f + 1.5f * (float)column, 4.5f + 1.5f * (float)row),
             right = v2((float)(2 * ROOM + depth) - left.x, left.y);
        ends[i] = (trip_ends){left, right};
        ends[DOOR_BOTS / 2 + i] = (trip_ends){right, left};
    }
    return level_of_rows(rows);
}
