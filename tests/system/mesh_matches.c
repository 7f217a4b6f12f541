/* Whole bots on meshes: the same play under any axes or number of workers, links, and what stays hidden. */
#include <stdio.h>
#include <string.h>

#include "tests/support/daemon.h"
#include "tests/support/in_process.h"
#include "tests/support/mesh_levels.h"
#include "tests/support/mesh_trips.h"
#include "tests/support/test.h"

TEST_EACH(a_match_plays_alike_with_any_axis_up_and_any_number_of_workers, 2) {
    const axes conventions[] = {axes_3d(true, true), axes_3d(false, true), axes_3d(!_i, false)};
    level *l = mesh_two_storeys(NULL);
    uint64_t first = 0;
    for (size_t i = 0; i < COUNT_OF(conventions); i++) {
        daemon_process server = daemon_start("--workers %zu", 1 + i);
        mesh_trip_results r = mesh_trips_run(&(mesh_trip_options){.level = l,
                                                                  .axes = conventions[i],
                                                                  .connection.address = server.address,
                                                                  .bots = 4,
                                                                  .trips = 6,
                                                                  .first_person = _i,
                                                                  .radius = 0.5f,
                                                                  .lag_seconds = 0.1f});
        daemon_stop(&server);
        first = i ? first : r.trail_hash;
        ck_assert_int_eq(r.arrived, 6);
        ck_assert_uint_eq(r.trail_hash, first);
    }
    level_destroy(l);
}

/* Two floors along x, from 0 to 10 and from 12 to 22, the second at a height of its own. */
static understudy *join_two_floors(in_process *host, float far_height, const char *portal) {
    char text[512];
    snprintf(text, sizeof text,
             "{\"navmesh\":{\"vertices\":[0,0,0, 10,0,0, 10,6,0, 0,6,0, 12,0,%1$g, 22,0,%1$g, 22,6,%1$g, "
             "12,6,%1$g],"
             "\"polygons\":[[0,1,2,3],[4,5,6,7]]},\"portals\":[{\"entry\":[9.5,3,0],\"exit\":[12.5,3,%1$g],%"
             "2$s}]}",
             far_height, portal);
    understudy *u = understudy_create(&(understudy_options){.transport = in_process_transport(host)});
    understudy_world world = {.dims = 3,
                              .buttons = (const char *[]){"jump", "use", NULL},
                              .kinds = (const char *[]){"lift", NULL},
                              .level = text,
                              .extra = "{\"up\":\"z\"}"};
    ck_assert(understudy_set_world(u, &world) &&
              understudy_spawn(
                  u, &(understudy_bot){1, "runner", {"stick", PERSON.radius, 5, .height = PERSON.height}}) &&
              understudy_wait(u));
    return u;
}

typedef struct {
    crossing how;
    float far_height, lift, lift_speed;
    vec3 feet, vel;
} gap_game;

static void play_gap(gap_game *g, understudy_controller pad, float dt) {
    enum { JUMP = 1, USE = 2 };
    bool in_gap = g->feet.x > 10 && g->feet.x < 12;
    if (g->how == CROSS_LIFT) {
        if (g->lift_speed == 0 && pad.buttons & USE && fabsf(g->feet.x - 11) < 4)
            g->lift_speed = g->lift > 0 ? -1.5f : 1.5f;
        g->lift = clampf(g->lift + g->lift_speed * dt, 0, g->far_height);
        g->lift_speed = g->lift > 0 && g->lift < g->far_height ? g->lift_speed : 0;
    }
    float ground = !in_gap ? (g->feet.x < 11 ? 0 : g->far_height) : g->how == CROSS_LIFT ? g->lift : -100;
    bool standing = fabsf(g->feet.z - ground) < 0.1f && g->vel.z <= 0;
    vec2 ahead = v2_add(v3_ground(g->vel),
                        v2_limit(v2_sub(v2(5 * pad.move.x, 5 * pad.move.y), v3_ground(g->vel)), 20 * dt));
    g->feet.z = standing ? ground : g->feet.z;
    g->vel = v3_from(ahead, !standing                                    ? g->vel.z - 14 * dt
                            : pad.buttons & JUMP && g->how == CROSS_JUMP ? 5.5f
                                                                         : 0);
    vec3 next = v3_mad(g->feet, g->vel, dt);
    if (g->how == CROSS_LADDER && in_gap) { /* pushing toward it climbs */
        g->vel.z = 0;
        next.z = minf(g->feet.z + 2 * pad.move.x * dt, g->far_height);
    }
    if (next.x >= 12 && next.z < g->far_height - 0.4f)
        next.x = g->feet.x;
    g->feet = v3(next.x, next.y, next.z > ground - 0.5f ? maxf(next.z, ground) : next.z);
}

TEST_EACH(a_runner_crosses_a_gap_by_the_link_that_the_level_gives, 5) {
    static const struct {
        const char *portal;
        gap_game game;
    } gaps[] = {{"\"how\":\"jump\"", {CROSS_JUMP, 0}},
                {"\"how\":\"drop\"", {CROSS_DROP, -3}},
                {"\"how\":\"ladder\"", {CROSS_LADDER, 3}},
                {"\"how\":\"lift\",\"entity\":2", {CROSS_LIFT, 3}},
                {"\"how\":\"lift\",\"entity\":2", {CROSS_LIFT, 3, .lift = 3}}};
    in_process host = {0};
    gap_game g = gaps[_i].game;
    understudy *u = join_two_floors(&host, g.far_height, gaps[_i].portal);
    vec3 goal = v3(20, 1, g.far_height);
    g.feet = v3(2, 5, 0);
    understudy_goto(u, 1, (understudy_vec){goal.x, goal.y, goal.z}, 0);
    for (int tick = 0; tick < 20 * 60 && v3_distance(g.feet, goal) > 0.6f && g.feet.z > -20; tick++) {
        understudy_add(
            u, &(understudy_entity){
                   1, "player", {g.feet.x, g.feet.y, g.feet.z + STANDING}, {g.vel.x, g.vel.y, g.vel.z}});
        if (g.how == CROSS_LIFT)
            understudy_add(
                u, &(understudy_entity){
                       2, "lift", {11, 3, g.lift - 0.1f}, {0, 0, g.lift_speed}, .size = {2, 2, 0.2f}});
        understudy_step(u);
        play_gap(&g, understudy_controls(u, 1), 1.f / 60);
    }
    ck_assert_msg(v3_distance(g.feet, goal) <= 0.6f, "it ended at %g, %g, %g", g.feet.x, g.feet.y, g.feet.z);
    understudy_destroy(u);
}

/* The bot is held still, which the server remarks on. */
static void ignore(void *context, const char *code, const char *message) {
    (void)context, (void)code, (void)message;
}

static uint64_t controls_with_enemy_at(vec3 enemy) {
    in_process host = {0};
    understudy *u =
        understudy_create(&(understudy_options){.log = ignore, .transport = in_process_transport(&host)});
    understudy_world world = {
        .dims = 3,
        .buttons = (const char *[]){"fire", NULL},
        .extra = "{\"up\":\"z\"}",
        .level =
            "{\"navmesh\":{\"vertices\":[0,0,0, 20,0,0, 20,9,0, 0,9,0, 0,0,2.2, 20,0,2.2, 20,9,2.2, 0,9,2.2],"
            "\"polygons\":[[0,1,2,3],[4,5,6,7]]}}"};
    understudy_body armed = {"stick", PERSON.radius, 5, .height = PERSON.height, .weapon_range = 15};
    ck_assert(understudy_set_world(u, &world) &&
              understudy_spawn(u, &(understudy_bot){1, "skirmisher", armed}) && understudy_wait(u));
    uint64_t hash = 0;
    for (int tick = 0; tick < 240; tick++) {
        understudy_add(u,
                       &(understudy_entity){1, "player", {4, 4, STANDING}, .facing = {1, 0, 0}, .team = 1});
        understudy_add(u,
                       &(understudy_entity){2, "player", {enemy.x, enemy.y, enemy.z + STANDING}, .team = 2});
        understudy_step(u);
        understudy_controller pad = understudy_controls(u, 1);
        uint32_t words[sizeof pad / sizeof(uint32_t)];
        memcpy(words, &pad, sizeof words);
        for (size_t i = 0; i < COUNT_OF(words); i++)
            hash = rng_next(&(rng){hash ^ words[i]});
    }
    understudy_destroy(u);
    return hash;
}

TEST(an_enemy_on_the_floor_above_changes_nothing) {
    uint64_t hidden = controls_with_enemy_at(v3(10, 4, 2.2f));
    ck_assert_uint_eq(controls_with_enemy_at(v3(4, 4, 2.2f)), hidden);
    ck_assert_uint_eq(controls_with_enemy_at(v3(18, 8, 2.2f)), hidden);
    ck_assert_uint_ne(controls_with_enemy_at(v3(10, 4, 0)), hidden);
}
