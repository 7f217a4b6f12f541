/* Ground bodies at a level's teleports, doors, actions and lifts. */
#include <math.h>

#include "tests/support/in_process.h"
#include "tests/support/test.h"

#define DT (1.f / 60)
#define SPEED 4.f
#define TWO_ROOMS "\"grid\": {\"rows\": [\".....#.....\", \".....#.....\", \".....#.....\"]}"

typedef struct {
    in_process host;
    understudy *client;
    understudy_vec pos;
    understudy_controller pad;
    bool arrived, failed, stuck;
} player;

static void join(player *p, int dims, const char *level_json, understudy_vec from, understudy_vec to) {
    *p = (player){.pos = from};
    p->client = understudy_create(&(understudy_options){.transport = in_process_transport(&p->host)});
    understudy_set_world(p->client, &(understudy_world){.dims = dims,
                                                        .buttons = (const char *[]){"use", "swing", NULL},
                                                        .level = level_json,
                                                        .extra = dims == 3 ? "{\"up\": \"z\"}" : NULL});
    understudy_spawn(
        p->client,
        &(understudy_bot){1, "runner", {.radius = 0.3f, .speed = SPEED, .height = dims == 3 ? 1.6f : 0}});
    ck_assert_msg(understudy_wait(p->client), "%s", understudy_last_error(p->client)->message);
    understudy_goto(p->client, 1, to, 0);
}

/* Plays a tick with no walls. False once the trip has ended. */
static bool play(player *p) {
    understudy_add(p->client, &(understudy_entity){1, "player", p->pos});
    understudy_step(p->client);
    for (size_t i = 0; i < understudy_event_count(p->client); i++) {
        const understudy_event *event = understudy_event_at(p->client, i);
        p->arrived |= understudy_event_is(event, "arrived");
        p->failed |= understudy_event_is(event, "failed");
        p->stuck |= understudy_event_is(event, "stuck");
    }
    p->pad = understudy_controls(p->client, 1);
    p->pos.x += p->pad.move.x * SPEED * DT;
    p->pos.y += p->pad.move.y * SPEED * DT;
    return !p->arrived && !p->failed;
}

static void stop_at_the_wall(player *p) {
    p->pos.x = p->pos.x < 5.5f ? fminf(p->pos.x, 4.7f) : p->pos.x;
}

TEST_EACH(a_teleport_is_stepped_on_and_a_broken_one_is_reported_and_given_up, 2) {
    bool works = _i == 0;
    player p;
    join(&p, 2,
         "{" TWO_ROOMS
         ", \"portals\": [{\"how\": \"teleport\", \"entry\": [3.5, 0.5], \"exit\": [7.5, 2.5]}]}",
         (understudy_vec){0.5f, 2.5f}, (understudy_vec){10.5f, 0.5f});
    for (int tick = 0; tick < 1800 && play(&p); tick++) {
        stop_at_the_wall(&p);
        if (works && hypotf(p.pos.x - 3.5f, p.pos.y - 0.5f) < 0.2f)
            p.pos = (understudy_vec){7.5f, 2.5f};
    }
    ck_assert_int_eq(p.arrived, works);
    ck_assert_int_eq(p.failed && p.stuck, !works);
    understudy_destroy(p.client);
}

TEST(a_games_own_action_is_held_for_as_long_as_the_level_says) {
    player p;
    join(&p, 2,
         "{" TWO_ROOMS ", \"portals\": [{\"how\": \"action\", \"entry\": [4.5, 1.5], \"exit\": [6.5, 1.5], "
         "\"press\": \"swing\", \"hold\": 0.5}]}",
         (understudy_vec){0.5f, 1.5f}, (understudy_vec){10.5f, 1.5f});
    for (int tick = 0, held = 0; tick < 600 && play(&p); tick++) {
        stop_at_the_wall(&p);
        held = p.pad.buttons & 2 && p.pos.x > 4 ? held + 1 : 0;
        if (held == 30)
            p.pos.x = 6.5f;
    }
    ck_assert(p.arrived && !p.stuck);
    understudy_destroy(p.client);
}

TEST(a_lift_is_called_waited_for_ridden_and_left) {
    /* A floor at z = 0 up to x = 6, a shaft to x = 8, and a floor at z = 4 beyond. */
    player p;
    join(&p, 3,
         "{\"mesh\": {\"vertices\": [0,0,0, 6,0,0, 6,4,0, 0,4,0, 8,0,4, 14,0,4, 14,4,4, 8,4,4], "
         "\"triangles\": [0,1,2, 0,2,3, 4,5,6, 4,6,7]},"
         " \"portals\": [{\"how\": \"lift\", \"entry\": [5.5, 2, 0], \"exit\": [8.5, 2, 4], \"entity\": 9}]}",
         (understudy_vec){1, 2, 0.8f}, (understudy_vec){13, 2, 4.8f});
    float deck = 4, heading_for = 4;
    bool fell = false;
    for (int tick = 0; tick < 1800 && !fell; tick++) {
        understudy_add(p.client, &(understudy_entity){9, "poi", {7, 2, deck - 0.1f}, .size = {2, 2, 0.2f}});
        if (!play(&p))
            break;
        bool in_shaft = p.pos.x > 6 && p.pos.x < 8;
        if (p.pad.pressed & 1 && deck == heading_for)
            heading_for = in_shaft ? 4 - deck : p.pos.z - 0.8f;
        deck += fmaxf(fminf(heading_for - deck, 2 * DT), -2 * DT);
        float floor = in_shaft ? deck : p.pos.x <= 6 ? 0 : 4;
        fell = fabsf(floor + 0.8f - p.pos.z) > 0.45f;
        p.pos.z = floor + 0.8f;
    }
    ck_assert_msg(p.arrived && !fell, "it ended at %g, %g with the deck at %g", p.pos.x, p.pos.z, deck);
    understudy_destroy(p.client);
}
