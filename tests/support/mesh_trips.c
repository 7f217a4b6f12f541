#include "tests/support/mesh_trips.h"

#include <stdio.h>
#include <string.h>

#include "base/trig.h"
#include "report/picture.h"
#include "sandbox/mesh_physics.h"
#include "tests/support/mesh_levels.h"
#include "tests/support/nav_levels.h"

enum { TICK_RATE = 60, MOST_LAG_TICKS = 64 };
#define SPEED_RADII 12.5f
#define TURN_RATE 4.5f /* radians a second */

typedef struct {
    vec3 goal; /* for the feet */
    float yaw, pitch, left_ground_at;
    double began, ideal;
    bool travelling, thrown;
    understudy_controller in_flight[MOST_LAG_TICKS];
} runner;

typedef struct {
    mesh_trip_options o;
    mesh_trip_results results;
    understudy *client;
    mesh_physics world;
    runner *runners;
    nav_search *search; /* only for a trip's ideal time */
    picture trails;
    rng random;
    double time, ideal_total, time_total, bot_ticks;
    int travelling;
} course;

static void must(bool good, const char *why) {
    if (!good) {
        fprintf(stderr, "mesh trips: %s\n", why);
        abort();
    }
}

static understudy_vec to_game(const course *c, vec3 ours) {
    float game[3] = {0};
    axes_out(c->o.axes, ours, game);
    return (understudy_vec){game[0], game[1], game[2]};
}

static vec3 centre_over(const course *c, vec3 feet) {
    return v3(feet.x, feet.y, feet.z + c->o.height / 2);
}

static vec3 random_spot(course *c) {
    return c->world.spots.items[rng_below(&c->random, c->world.spots.count)];
}

static void begin_trip(course *c, int i) {
    runner *r = &c->runners[i];
    mesh_body *it = &c->world.bodies.items[i];
    r->goal = random_spot(c);
    route best = {0};
    plan_route(c->search, &(nav_query){centre_over(c, it->feet), centre_over(c, r->goal), 1}, 1 << 30, &best);
    r->ideal = route_length(&best) / it->speed;
    array_free(&best);
    r->began = c->time;
    r->travelling = true;
    c->travelling++;
    c->results.trips++;
    understudy_goto(c->client, (uint32_t)i, to_game(c, centre_over(c, r->goal)), 0);
}

static void end_trip(course *c, int i, const char *outcome) {
    runner *r = &c->runners[i];
    mesh_body *it = &c->world.bodies.items[i];
    double took = c->time - r->began;
    bool arrived =
        strcmp(outcome, "arrived") == 0 && fabsf(it->feet.z - r->goal.z) < c->o.height / 2 &&
        v2_distance(v3_ground(it->feet), v3_ground(r->goal)) < 1.5f * c->o.radius + it->speed / TICK_RATE;
    bool on_time = arrived && took <= 2 * r->ideal + 2;
    if (!on_time && getenv("TRIPS_VERBOSE"))
        printf("bot %d at %.2f, %.2f, %.2f for %.2f, %.2f, %.2f: %s%s after %.1f s (ideal %.1f)\n", i,
               it->feet.x, it->feet.y, it->feet.z, r->goal.x, r->goal.y, r->goal.z, arrived ? "" : "LOST, ",
               outcome, took, r->ideal);
    c->results.arrived += arrived;
    c->results.on_time += on_time;
    c->time_total += arrived ? took : 0;
    c->ideal_total += arrived ? r->ideal : 0;
    r->travelling = false;
    c->travelling--;
    if (c->o.picture)
        picture_dot(&c->trails, v3_ground(it->feet), on_time ? 4 : 12, on_time ? 0x000000ff : 0xff0000ff);
    if (!arrived) /* it may be where nothing is reachable from, and each trip is to be a reachable one */
        *it = (mesh_body){.feet = random_spot(c), .speed = it->speed, .accel = it->accel};
    if (c->o.ticks || c->results.trips < c->o.trips)
        begin_trip(c, i);
}

static void read_events(course *c) {
    for (size_t e = 0; e < understudy_event_count(c->client); e++) {
        const understudy_event *event = understudy_event_at(c->client, e);
        int i = (int)understudy_event_id(event, "bot");
        bool arrived = understudy_event_is(event, "arrived"), failed = understudy_event_is(event, "failed");
        if (!(arrived || failed) || !c->runners[i].travelling)
            continue;
        c->results.refused += failed;
        end_trip(c, i, arrived ? "arrived" : understudy_event_text(event, "why"));
    }
}

static void obey(course *c, runner *r, mesh_body *it, understudy_controller pad) {
    if (!c->o.first_person) {
        it->stick = v2(pad.move.x, c->o.axes.flip * pad.move.y);
        return;
    }
    r->yaw -= pad.aim.x * TURN_RATE / TICK_RATE;
    r->pitch = clampf(r->pitch + pad.aim.y * TURN_RATE / TICK_RATE, -1.5f, 1.5f);
    vec2 ahead = trig_direction(r->yaw);
    it->stick = v2_mad(v2_scale(ahead, pad.move.y), v2_perp(ahead), -pad.move.x);
}

static void watch(course *c, int i) {
    runner *r = &c->runners[i];
    mesh_body *it = &c->world.bodies.items[i];
    uint32_t bits[3];
    vec3 feet = v3_add(it->feet, v3(0, 0, 0)); /* adding zero turns -0 into 0 */
    memcpy(bits, &feet, sizeof bits);
    for (int k = 0; k < 3; k++)
        c->results.trail_hash = rng_next(&(rng){c->results.trail_hash ^ bits[k]});
    if (it->grounded) {
        c->results.falls +=
            !r->thrown && r->left_ground_at - it->feet.z > c->o.height && c->time - r->began > 0.1;
        r->left_ground_at = it->feet.z;
        r->thrown = false;
    }
    if (!r->travelling)
        return;
    if (it->grounded && c->o.shove_every > 0 && rng_unit(&c->random) * c->o.shove_every * TICK_RATE < 1) {
        it->vel = v3_from(v2_scale(trig_direction(rng_range(&c->random, 0, 2 * PI_F)), 2 * it->speed),
                          0.8f * it->speed);
        r->thrown = true;
    }
    c->bot_ticks++;
    c->results.wall_share += it->touched_wall;
    if (c->o.picture)
        picture_line(&c->trails, v3_ground(it->feet), v3_ground(v3_mad(it->feet, it->vel, 1.f / TICK_RATE)),
                     1.2f, picture_colour((uint32_t)i));
    if (c->time - r->began > 6 * r->ideal + 20)
        end_trip(c, i, "out of time");
}

static void play_tick(course *c, int tick) {
    for (int i = 0; i < c->o.bots; i++) {
        const mesh_body *it = &c->world.bodies.items[i];
        vec2 tilt = trig_direction(c->runners[i].pitch);
        vec3 facing = v3_from(v2_scale(trig_direction(c->runners[i].yaw), tilt.x), tilt.y);
        understudy_add(c->client,
                       &(understudy_entity){(uint32_t)i, "player", to_game(c, centre_over(c, it->feet)),
                                            to_game(c, it->vel), to_game(c, facing)});
    }
    must(understudy_step(c->client), understudy_last_error(c->client)->message);
    read_events(c);
    int lag = (int)lroundf(c->o.lag_seconds * TICK_RATE);
    for (int i = 0; i < c->o.bots; i++) {
        runner *r = &c->runners[i];
        r->in_flight[(tick + lag) % MOST_LAG_TICKS] = understudy_controls(c->client, (uint32_t)i);
        obey(c, r, &c->world.bodies.items[i], r->in_flight[tick % MOST_LAG_TICKS]);
    }
    must(mesh_physics_step(&c->world, 1.f / TICK_RATE), "out of memory");
    c->time += 1.0 / TICK_RATE;
    for (int i = 0; i < c->o.bots; i++)
        watch(c, i);
}

static void set_up(course *c) {
    const mesh_trip_options *o = &c->o;
    json_t *wire = level_to_wire(o->told, o->axes);
    char *text = json_dumps(wire, JSON_COMPACT), extra[64];
    snprintf(extra, sizeof extra, "{\"up\":\"%s\",\"handed\":\"%s\"}", o->axes.y_up ? "y" : "z",
             o->axes.flip == axes_3d(o->axes.y_up, true).flip ? "right" : "left");
    c->client = understudy_create(&o->connection);
    understudy_world world = {
        .seed = o->seed, .tick_rate = TICK_RATE, .dims = 3, .level = text, .extra = extra};
    must(c->client && understudy_set_world(c->client, &world), "no world");
    free(text);
    json_decref(wire);
    understudy_body spec = {o->first_person ? "first_person" : "stick", o->radius, o->speed,
                            .height = o->height, .step = o->step};
    for (int i = 0; i < o->bots; i++) {
        mesh_body it = {.feet = random_spot(c), .speed = spec.speed, .accel = spec.speed / o->rise_seconds};
        c->runners[i].left_ground_at = it.feet.z;
        must(array_push(&c->world.bodies, it) &&
                 understudy_spawn(c->client, &(understudy_bot){(uint32_t)i, "runner", spec}),
             "no bot");
    }
    must(understudy_wait(c->client), understudy_last_error(c->client)->message);
}

static mesh_trip_options with_defaults(mesh_trip_options o) {
    o.told = o.told ? o.told : o.level;
    o.axes = o.axes.dims ? o.axes : axes_3d(true, true);
    o.bots = o.bots ? o.bots : 1;
    o.radius = o.radius > 0 ? o.radius : PERSON.radius;
    o.height = o.height > 0 ? o.height : PERSON.height;
    o.speed = o.speed > 0 ? o.speed : SPEED_RADII * o.radius;
    o.step = o.step > 0 ? o.step : PERSON.step;
    o.rise_seconds = o.rise_seconds > 0 ? o.rise_seconds : 0.25f;
    return o;
}

mesh_trip_results mesh_trips_run(const mesh_trip_options *options) {
    course c = {.o = with_defaults(*options), .random = rng_stream(options->seed, 78)};
    const mesh_trip_options *o = &c.o;
    fault err = {0};
    nav_space *space =
        nav_prepare(o->told, &(nav_body){o->radius, o->height, o->step, PERSON.slope_degrees}, &err);
    must(space &&
             mesh_physics_init(
                 &c.world, o->level,
                 (mesh_shape){o->radius, o->height, o->step, PERSON.slope_degrees, 50 * o->radius}, &err),
         err.message);
    c.search = nav_search_create(space);
    c.runners = calloc((size_t)o->bots, sizeof *c.runners);
    must(c.search && c.runners &&
             (!o->picture ||
              (picture_init_level(&c.trails, o->level, 1400) && picture_floor(&c.trails, space, NULL))),
         "out of memory");
    set_up(&c);
    for (int i = 0; i < o->bots; i++)
        begin_trip(&c, i);
    for (int tick = 0; o->ticks ? tick < o->ticks : c.travelling; tick++) {
        play_tick(&c, tick);
        if (o->each_tick)
            o->each_tick(o->context, tick);
    }
    c.results.time_ratio = c.time_total / c.ideal_total;
    c.results.wall_share /= c.bot_ticks;
    must(!o->picture || picture_write(&c.trails, o->picture, &err), err.message);
    picture_deinit(&c.trails);
    understudy_destroy(c.client);
    mesh_physics_deinit(&c.world);
    nav_search_destroy(c.search);
    nav_destroy(space);
    free(c.runners);
    return c.results;
}
