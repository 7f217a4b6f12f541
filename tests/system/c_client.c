/* The C client over TCP, against the real server. */
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <uv.h>

#include "tests/support/daemon.h"
#include "tests/support/test.h"
#include "understudy.h"

typedef struct {
    understudy *client;
    bool realtime, arrived;
    understudy_entity player;
} errand;

static void keep_quiet(void *context, const char *code, const char *message) {
    (void)context, (void)code, (void)message;
}

static errand begin(understudy_options options, bool realtime) {
    options.log = keep_quiet;
    errand e = {understudy_create(&options), realtime, .player = {1}};
    understudy_set_world(e.client, &(understudy_world){.realtime = realtime});
    understudy_spawn(e.client, &(understudy_bot){1, "runner", {.radius = 10, .speed = 160}});
    understudy_goto(e.client, 1, (understudy_vec){120, 0}, 0);
    return e;
}

static bool frame(errand *e) {
    understudy_add(e->client, &e->player);
    bool fine = e->realtime ? understudy_update(e->client, 0) : understudy_step(e->client);
    e->player.pos.x += understudy_controls(e->client, 1).move.x * 160 / 60;
    for (size_t i = 0; i < understudy_event_count(e->client); i++)
        e->arrived |= understudy_event_is(understudy_event_at(e->client, i), "arrived");
    uv_sleep(e->realtime);
    return fine;
}

TEST_EACH(a_bot_finishes_its_errand_after_the_server_is_killed_and_restarted, 2) {
    daemon_process server = daemon_start("--workers 1");
    errand e = begin((understudy_options){server.address, .stale_seconds = 0.05}, _i);
    while (e.player.pos.x < 30)
        ck_assert(frame(&e));
    kill(server.pid, SIGKILL);
    waitpid(server.pid, NULL, 0);
    while (e.realtime && (understudy_is_ready(e.client) || understudy_controls(e.client, 1).move.x != 0))
        frame(&e);
    server = daemon_start("--workers 1 --listen %s", server.address);
    while (!e.arrived)
        ck_assert(frame(&e));
    ck_assert_float_eq_tol(e.player.pos.x, 120, 20);
    understudy_destroy(e.client);
    daemon_stop(&server);
}

/* Far more is sent than the sockets hold, so a write that blocked would hang the test. */
TEST(a_frozen_server_holds_up_no_frame) {
    daemon_process server = daemon_start("--workers 1");
    errand e = begin((understudy_options){server.address}, true);
    ck_assert(understudy_wait(e.client));
    kill(server.pid, SIGSTOP);
    for (int i = 0; i < 70; i++) {
        for (uint32_t id = 2; id < 10000; id++)
            understudy_add(e.client, &(understudy_entity){id, "loot", {900, (float)id}});
        ck_assert(frame(&e));
    }
    kill(server.pid, SIGCONT);
    while (!e.arrived)
        ck_assert(frame(&e));
    understudy_destroy(e.client);
    daemon_stop(&server);
}

TEST(a_host_may_be_a_name_and_a_wrong_token_or_a_missing_server_is_an_error) {
    daemon_process server = daemon_start("--workers 1 --token the-right-one-and-long");
    char named[64] = "localhost";
    strncat(named, strchr(server.address, ':'), 8);
    errand right = begin((understudy_options){named, "the-right-one-and-long"}, false);
    errand wrong = begin((understudy_options){named, "a-wrong-one"}, false);
    ck_assert(frame(&right) && !frame(&wrong));
    ck_assert_str_eq(understudy_last_error(wrong.client)->code, "bad_token");
    understudy_destroy(right.client);
    understudy_destroy(wrong.client);
    daemon_stop(&server);

    errand alone = begin((understudy_options){server.address, .connect_seconds = 0.01}, false);
    ck_assert(!frame(&alone));
    assert_contains(understudy_last_error(alone.client)->message, "understudy serve");
    understudy_destroy(alone.client);
}
