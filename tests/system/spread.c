/* One world over several servers, and the load generator. */
#include "understudy_spread.h"

#include <stdio.h>

#include "load/load.h"
#include "tests/support/daemon.h"
#include "tests/support/test.h"

static void ignore(void *context, const char *code, const char *message) {
    (void)context, (void)code, (void)message;
}

static bool step(understudy_spread *s, uint32_t bots) {
    for (uint32_t id = 0; id < bots; id++) {
        understudy_spread_add(s, &(understudy_entity){.id = id, .pos = {0, 10.f * (float)id}});
        understudy_spread_stat(s, "health", 1);
    }
    understudy_spread_noise(s, (understudy_vec){0}, 1, UNDERSTUDY_NONE);
    return understudy_spread_step(s);
}

TEST(squads_stay_together_and_a_lost_server_takes_only_its_own_bots) {
    enum { BOTS = 120, SQUADS = 40 };
    daemon_process a = daemon_start("--workers 1"), b = daemon_start("--workers 1");
    char both[160];
    snprintf(both, sizeof both, "%s, %s", a.address, b.address);
    understudy_spread *s =
        understudy_spread_create(&(understudy_options){both, .connect_seconds = 0.01, .log = ignore});
    ck_assert(understudy_spread_set_world(s, &(understudy_world){0}));
    ck_assert(understudy_spread_load_brain(s, "mine", "extends: runner"));
    understudy_bot bot = {.brain = "mine", .body = {.radius = 1, .speed = 5}};
    for (; bot.id < BOTS; bot.id++) {
        ck_assert(understudy_spread_spawn(s, &bot, 2 * (bot.id % SQUADS)));
        ck_assert(understudy_spread_owner(s, bot.id) == understudy_spread_owner(s, bot.id % SQUADS));
        understudy_goto(understudy_spread_owner(s, bot.id), bot.id,
                        (understudy_vec){900, 10.f * (float)bot.id}, 0);
    }
    bot.id = 1;
    ck_assert(!understudy_spread_spawn(s, &bot, 0));
    assert_contains(understudy_spread_last_error(s)->message, "the id 1 is taken");
    understudy_spread_flag_all(s, "alarm", 1);
    ck_assert(understudy_spread_wait(s) && step(s, BOTS));
    ck_assert(understudy_spread_event_at(s, BOTS - 1) &&
              !understudy_spread_event_at(s, BOTS)); /* a state each */
    ck_assert(2 * daemon_metric(&a, "understudy_bots") == BOTS &&
              2 * daemon_metric(&b, "understudy_bots") == BOTS);
    for (int tick = 0; tick < 10; tick++)
        ck_assert(step(s, BOTS));
    for (uint32_t id = 0; id < BOTS; id++)
        ck_assert(understudy_spread_controls(s, id).move.x > 0);

    daemon_stop(&b);
    ck_assert(!step(s, BOTS));
    assert_contains(understudy_spread_last_error(s)->message, b.address);
    for (uint32_t id = 0; id < BOTS; id++)
        ck_assert((understudy_spread_controls(s, id).move.x > 0) ==
                  (understudy_spread_owner(s, id) == understudy_spread_client(s, 0)));
    understudy_spread_destroy(s);
    daemon_stop(&a);
}

TEST(the_load_generator_keeps_bots_arriving_and_reports_a_refusal) {
    daemon_process d = daemon_start("--workers 2 --max-bots 20");
    fault err;
    load_options options = {
        {d.address, .log = ignore}, .matches = 2, .bots = 8, .flat_out = true, .tick_rate = 20};
    load *l = load_start(&options, &err);
    load_play(l, 8);
    load_tally t = load_total(l);
    ck_assert(t.frames == 320 && t.arrivals >= 16 && !t.errors && !t.late && !t.unanswered && !t.restarts);
    ck_assert(!load_start(&options, &err));
    assert_contains(err.message, "bots in the server; the limit is 20");
    load_play(l, 0.1);
    ck_assert(!load_total(l).errors);
    load_destroy(l);
    daemon_stop(&d);
}
