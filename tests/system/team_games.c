/* Squads and claims in the sample games, on the real server over TCP. */
#include <string.h>

#include "sandbox/game.h"
#include "tests/support/daemon.h"
#include "tests/support/stage.h"
#include "tests/support/test.h"

static void play(const char *game, sandbox_options options, const char *workers) {
    daemon_process server = daemon_start("--workers %s", workers);
    sandbox_result result;
    fault err;
    options.client.address = server.address;
    ck_assert_msg(sandbox_play(game, &options, &result, &err), "%s", err.message);
    sandbox_result_free(&result);
    daemon_stop(&server);
}

typedef struct {
    uint64_t hash;
    int covers;
} match_digest;

static bool digest(void *context, sandbox *s) {
    match_digest *d = context;
    for (uint32_t i = 0; i < s->bot_count; i++) {
        understudy_controller pad = understudy_controls(s->client, i + 1);
        uint32_t words[sizeof pad / sizeof(uint32_t)];
        memcpy(words, &pad, sizeof pad);
        for (size_t w = 0; w < COUNT_OF(words); w++)
            d->hash = (d->hash ^ words[w]) * 0x100000001b3u;
    }
    for (size_t i = 0; i < understudy_event_count(s->client); i++)
        d->covers += strcmp(understudy_event_text(understudy_event_at(s->client, i), "role"), "cover") == 0;
    return true;
}

TEST(many_squads_play_alike_with_any_number_of_workers) {
    const sandbox_player sides[] = {{"guard", .team = 1}, {"guard", .team = 2}};
    const char *workers[] = {"1", "2", "8"};
    match_digest digests[3] = {0};
    for (int i = 0; i < 3; i++)
        play("turf",
             (sandbox_options){.mode = "fight",
                               .bots = 300,
                               .seconds = 3,
                               .tick_rate = 20,
                               .players = sides,
                               .player_count = 2,
                               .watch = digest,
                               .watch_context = &digests[i]},
             workers[i]);
    ck_assert_int_gt(digests[0].covers, 10);
    ck_assert(digests[1].hash == digests[0].hash && digests[2].hash == digests[0].hash);
}

/* Squad parts in a brain of the game's own, which never fights. */
static const char lookout[] = "senses: {view: 360, range: 200}\n"
                              "always: [call_help]\n"
                              "states:\n"
                              "  watch: {do: [stand]}\n";

typedef struct {
    uint32_t bot;
    bool covering, arrived;
    vec3 post;
} helper_trip;

/* Ends the match once the helper has come to a post. */
static bool follow_helper(helper_trip *trip, sandbox *s) {
    for (size_t i = 0; i < understudy_event_count(s->client); i++) {
        const understudy_event *event = understudy_event_at(s->client, i);
        if (understudy_event_is(event, "squad") && understudy_event_id(event, "bot") == trip->bot) {
            trip->covering = strcmp(understudy_event_text(event, "role"), "cover") == 0;
            trip->post = sandbox_in(s, understudy_event_vec(event, "pos"));
        }
    }
    for (uint32_t i = 0; i < s->shown.count; i++)
        if (s->shown.items[i].id == trip->bot)
            trip->arrived =
                trip->covering && v3_distance(sandbox_in(s, s->shown.items[i].pos), trip->post) < s->unit;
    return trip->arrived;
}

static bool until_upstairs(void *context, sandbox *s) {
    helper_trip *trip = context;
    return !follow_helper(trip, s) || trip->post.y > 6 * s->unit;
}

/* The intruder stands on the roof. A ladder leads down to the upper floor, which only the lift reaches. */
TEST(a_helper_arrives_by_lift) {
    static const char *const rows[] = {"#........................#", "#........................#",
                                       "#......S.......G.........#", "####+#####################",
                                       "#...H....................#", "#...H.................LL.#",
                                       "######################..##", "#........................#",
                                       "#........................#", "#........................#",
                                       "#........................#", "#$.......G............LL.#",
                                       "##########################", NULL};
    const sandbox_player players[] = {{"runner", .team = 1}, {"lookout"}, {"guard"}};
    helper_trip trip = {3};
    play("heist",
         (sandbox_options){.rows = rows,
                           .bots = 3,
                           .seconds = 30,
                           .seed = 1,
                           .players = players,
                           .player_count = 3,
                           .brain_name = "lookout",
                           .brain_text = lookout,
                           .watch = until_upstairs,
                           .watch_context = &trip},
         "2");
    ck_assert(trip.arrived);
    ck_assert_float_lt(v3_distance(v3_scale(trip.post, 1.f / 32), v3(4.5f, 5.3f, 0)), 2);
}

static bool until_at_a_post(void *context, sandbox *s) {
    helper_trip *trips = context;
    return !(follow_helper(&trips[0], s) | follow_helper(&trips[1], s));
}

TEST_EACH(helpers_reach_their_posts_on_a_level_with_two_storeys, 2) {
    const sandbox_player players[] = {
        {"runner", .team = 1}, {"lookout", .team = 2}, {"guard", .team = 2}, {"guard", .team = 2}};
    helper_trip trips[2] = {{3}, {4}};
    play("turf",
         (sandbox_options){.mode = "fight",
                           .three_d = true,
                           .z_up = _i,
                           .bots = 4,
                           .seconds = 20,
                           .seed = 1,
                           .players = players,
                           .player_count = 4,
                           .brain_name = "lookout",
                           .brain_text = lookout,
                           .watch = until_at_a_post,
                           .watch_context = trips},
         "2");
    ck_assert(trips[0].arrived || trips[1].arrived);
}

#define TERRACE \
    "                      |......................\n" \
    "                      |......................\n" \
    "                      |......................\n" \
    "                      |......................\n" \
    "                      |......................\n" \
    "               .......|......................\n" \
    "               .......|......................\n" \
    "               .......|............>>>.......\n" \
    "               .......|............>>>.......\n" \
    "                      |......................\n" \
    "                      |......................\n" \
    "                      |......................\n" \
    "                      |......................\n" \
    "                      |......................\n" \
    "                      |......................\n" \
    "                      |......................\n" \
    "                      |......................\n" \
    "                      |......................\n"

/* Where a bot has got to after 7.5 units, with its start from rest. It and its teammate are both nearer to
 * the trinket at y = 7, which on two storeys is upstairs, than to the one at y = 16. */
static vec2 race_for_trinkets(const char *address, bool with_teammate) {
    stage *s = stage_open((stage_options){FLAT_OR_STOREYS(NULL, TERRACE), address});
    if (with_teammate)
        stage_bot(s, "skirmisher", v2(10, 9), NULL);
    const actor *bot = stage_bot(s, "skirmisher", v2(10, 12), NULL);
    const actor *near = stage_add(s, "trinket", v2(16, 7.5f)), *far = stage_add(s, "trinket", v2(20, 16));
    stage_play(s, 1.6);
    vec2 place = bot->pos;
    stage_play(s, 2);
    ck_assert_uint_eq((with_teammate ? far : near)->holder, bot->id);
    stage_close(s);
    return place;
}

TEST_SETTINGS(a_skirmisher_leaves_a_trinket_to_the_teammate_that_claimed_it, 1) {
    daemon_process server = daemon_start("--workers 2");
    ck_assert_float_lt(race_for_trinkets(server.address, false).y, 10.5f);
    ck_assert_float_gt(race_for_trinkets(server.address, true).y, 12.5f);
    daemon_stop(&server);
}
