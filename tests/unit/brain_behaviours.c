/* Each behaviour, queries, and the shipped brains other than the explorer and the guard. What the
 * skirmisher and the guard are made of plays on two storeys too. */
#include <stdio.h>
#include <string.h>

#include "tests/support/contests.h"
#include "tests/support/stage.h"
#include "tests/support/test.h"

#define YARD_FLAT \
    "########################\n" \
    "#......................#\n" \
    "#.b..................c.#\n" \
    "#......................#\n" \
    "#......###.............#\n" \
    "#......###.....a...e...#\n" \
    "#......###.............#\n" \
    "#......................#\n" \
    "#.d....................#\n" \
    "#......................#\n" \
    "########################\n"
#define YARD_STOREYS \
    "########################|########################\n" \
    "#             .........#|#..........>>>.........#\n" \
    "#             .......c.#|#.b........>>>.........#\n" \
    "#             .........#|#......................#\n" \
    "#             .........#|#......###.............#\n" \
    "#             .a...e...#|#......###.........d...#\n" \
    "#             .........#|#......###.............#\n" \
    "#             .........#|#......................#\n" \
    "#             .........#|#..........>>>.........#\n" \
    "#             .........#|#..........>>>.........#\n" \
    "########################|########################\n"
#define YARD FLAT_OR_STOREYS(YARD_FLAT, YARD_STOREYS)

static stage *s;
static actor *bot;

/* A bot at `a` with one state, and then another for when that ends. */
static void begin_with(const char *head, const char *behaviours, bool needs_use) {
    static char text[1024];
    snprintf(
        text, sizeof text,
        "%s\nstates:\n  work: {do: %s, next: {over: done, flop: failed and time > 1}}\n  over:\n  flop:\n",
        head, behaviours);
    s = stage_open((stage_options){YARD, .brain = text, .seed = 3, .needs_use = needs_use});
    bot = stage_bot(s, "mine", stage_mark(s, 'a'), NULL);
}

static void begin(const char *behaviours) {
    begin_with("", behaviours, false);
}

static float radii_to(const actor *other) {
    return v3_distance(stage_centre(s, bot), stage_centre(s, other)) / STAGE_RADIUS;
}

static void send_to(const actor *who, vec2 place) {
    understudy_goto(s->client, who->id, plan_vec(plan_centre(&s->plan, place)), 0);
}

static bool comes_to(vec2 place, double seconds) {
    for (double end = s->time + seconds; s->time < end; stage_step(s))
        if (v2_distance(bot->pos, place) < 0.8f)
            return true;
    return false;
}

TEST_SETTINGS(a_query_filters_scores_and_keeps_its_pick_against_a_near_rival, 1) {
    begin_with("queries: {prey: {find: target, where: health < 0.9, score: {health: -100, distance: -1}}}",
               "{say: pick, about: prey, every: 0.1}", false);
    actor *targets[3];
    for (int i = 0; i < 3; i++) {
        targets[i] = stage_add(s, "target", v2(17.f + (float)i, 5.5f));
        targets[i]->health = (float[]){1, 0.8f, 0.5f}[i];
    }
    stage_play(s, 1);
    ck_assert_uint_eq(stage_await(s, "pick", 1)->id, targets[2]->id);
    targets[1]->health = 0.5f;
    stage_play(s, 1);
    ck_assert_uint_eq(stage_await(s, "pick", 1)->id, targets[2]->id);
    targets[1]->health = 0.1f;
    stage_play(s, 1);
    ck_assert_uint_eq(stage_await(s, "pick", 1)->id, targets[1]->id);
    stage_close(s);
}

TEST_SETTINGS(go_to_takes_a_place_that_a_query_generates, 1) {
    begin_with("queries: {nook: {find: place, tries: 64, where: hidden from enemy, score: {distance: -1}}}",
               "{go_to: nook, if: knows enemy}", false);
    actor *enemy = stage_enemy(s, stage_mark(s, 'e'));
    ck_assert(stage_await(s, "over", 6));
    ck_assert(!stage_clear(s, bot, enemy, STAGE_RADIUS));
    stage_close(s);
}

TEST_SETTINGS(wander_covers_the_ground_without_standing_about, 1) {
    begin("wander");
    bool been[4][2] = {0}, storeys[2] = {false, test_setting == ON_GRID};
    int slow = 0;
    while (s->time < 60) {
        stage_step(s);
        vec3 at = stage_centre(s, bot);
        been[(int)(at.x / 6)][at.y > 5.5f] = true;
        storeys[at.z > 2.5f] |= at.x > 15;
        slow += v2_length(bot->vel) < 1;
    }
    ck_assert(!memchr(been, false, sizeof been) && storeys[0] && storeys[1] && slow < 180);
    stage_close(s);
}

TEST_SETTINGS(patrol_goes_round_in_order_and_falls_through_with_no_places, 1) {
    begin_with(FLAT_OR_STOREYS("params: {posts: [[2.5, 2.5], [21.5, 2.5], [2.5, 8.5]]}",
                               "params: {posts: [[2.5, 2.5, 0], [21.5, 2.5, 2], [19.5, 5.5, 0]]}"),
               "[{patrol: posts, pace: 1, pause: 0.2}, {go_to: order}]", false);
    actor *other = stage_bot(s, "mine", stage_mark(s, 'e'), "{\"posts\": []}");
    send_to(other, v2(22, 9));
    for (const char *mark = "bcdb"; *mark; mark++)
        ck_assert(comes_to(stage_mark(s, *mark), 6));
    ck_assert_int_eq(stage_count(s, "arrived"), 1);
    stage_close(s);
}

TEST_SETTINGS(follow_keeps_up_and_stops_short, 1) {
    begin("{follow: ally}");
    actor *leader = stage_bot(s, "runner", stage_mark(s, 'e'), "{\"pace\": 0.6}");
    send_to(leader, v2(2.5f, 8.5f));
    stage_play(s, 10);
    ck_assert(leader->pos.x < 3.5f && radii_to(leader) > 2.5f && radii_to(leader) < 7.5f &&
              v2_length(bot->vel) == 0);
    stage_close(s);
}

TEST_SETTINGS(chase_catches_a_moving_target, 1) {
    begin("{chase: enemy}");
    actor *enemy = stage_enemy(s, stage_mark(s, 'c'));
    enemy->vel = v2(-2, 0);
    stage_play(s, 4);
    ck_assert_float_lt(radii_to(enemy), 4);
    stage_close(s);
}

TEST_SETTINGS(keep_range_settles_in_its_band_from_either_side, 2) {
    begin("{keep_range: enemy, near: 14, far: 18}");
    actor *enemy = stage_enemy(s, _i ? v2(17, 5.5f) : v2(5, 9.4f));
    stage_play(s, 4);
    ck_assert(radii_to(enemy) > 13.5f && radii_to(enemy) < 18.5f && v2_length(bot->vel) == 0);
    stage_close(s);
}

TEST_SETTINGS(strafe_goes_both_ways_across_the_line_while_fire_stays_on_target, 1) {
    begin("[fire: enemy, strafe: enemy]");
    actor *enemy = stage_enemy(s, stage_mark(s, 'e'));
    int sides[2] = {0}, off_target = 0;
    for (stage_play(s, 1); s->time < 7; stage_step(s)) {
        vec2 to = v2_unit(v2_sub(enemy->pos, bot->pos));
        float across = v2_cross(to, bot->vel);
        sides[across > 0] += fabsf(across) > 3;
        off_target += bot->pad.pressed & STAGE_FIRE && v2_dot(to, bot->facing) < 0.96f;
    }
    ck_assert(sides[0] > 50 && sides[1] > 50 && bot->presses[0] > 8 && !off_target);
    stage_close(s);
}

TEST_SETTINGS(fire_waits_for_range_and_for_an_ally_to_move, 1) {
    begin("{fire: enemy, within: 15, spare: ally}");
    actor *enemy = stage_enemy(s, v2(22, 5.5f)), *ally = stage_enemy(s, v2(18.5f, 5.5f));
    ally->team = 1;
    stage_play(s, 1.5);
    enemy->pos.x = 20;
    stage_play(s, 1.5);
    ck_assert_uint_eq(bot->presses[0], 0);
    ally->pos.y = 8;
    stage_play(s, 1.5);
    ck_assert_uint_gt(bot->presses[0], 0);
    stage_close(s);
}

TEST_SETTINGS(flee_gains_ground_and_take_cover_breaks_the_line, 1) {
    begin("{flee: enemy, distance: 35}");
    actor *enemy = stage_enemy(s, stage_mark(s, 'e'));
    stage_play(s, 4);
    ck_assert_float_gt(radii_to(enemy), 33);
    stage_close(s);
    begin("{take_cover: enemy, within: 35}");
    enemy = stage_enemy(s, stage_mark(s, 'e'));
    stage_play(s, 6);
    ck_assert(!stage_clear(s, bot, enemy, 0.05f) && v2_length(bot->vel) == 0);
    stage_close(s);
}

TEST_EACH(cover_on_its_own_storey_beats_the_floor_below, 20) {
    s = stage_open((stage_options){"#########################|#########################\n"
                                   "#..e...a............    #|#...................<<<.#\n"
                                   "#...........##......    #|#.......................#\n"
                                   "#...........##......    #|#.......................#\n"
                                   "#...................    #|#.......................#\n"
                                   "#########################|#########################\n",
                                   .brain = "senses: {view: 360}\n"
                                            "states: {hide: {do: {take_cover: enemy, within: 25}}}",
                                   .seed = (uint64_t)_i});
    bot = stage_bot(s, "mine", stage_mark(s, 'a'), NULL);
    actor *enemy = stage_enemy(s, stage_mark(s, 'e'));
    stage_play(s, 4);
    ck_assert(!stage_clear(s, bot, enemy, 0) && v2_length(bot->vel) == 0 && bot->pos.x < 20);
    stage_close(s);
}

TEST_SETTINGS(dodge_steps_out_of_an_enemy_shot_and_not_an_allys, 2) {
    begin("{dodge: projectile, action: dash}");
    actor *shot = stage_add(s, "projectile", v2(22.5f, 5.5f));
    shot->vel = v2(-7, 0);
    shot->team = 2 - (uint32_t)_i;
    float nearest = INFINITY;
    for (; s->time < 1.5; stage_step(s))
        nearest = minf(nearest, radii_to(shot));
    ck_assert(_i ? nearest < 0.5f && !bot->presses[1] : nearest > 2 && bot->presses[1]);
    stage_close(s);
}

TEST_SETTINGS(search_goes_to_the_last_known_position_and_gives_up, 1) {
    begin_with("senses: {memory: 30}", "{search: enemy, for: 2, if: knows enemy and not sees enemy}", false);
    actor *enemy = stage_enemy(s, stage_mark(s, 'c'));
    stage_play(s, 1);
    enemy->pos = v2(-50, 0);
    ck_assert(comes_to(stage_mark(s, 'c'), 3));
    double there = s->time;
    ck_assert_double_eq_tol(stage_await(s, "over", 4)->time - there, 2, 0.5);
    stage_close(s);
}

TEST_SETTINGS(a_skirmisher_fetches_and_delivers_by_touch_or_by_use, 2) {
    s = stage_open((stage_options){YARD, .needs_use = _i});
    bot = stage_bot(s, "skirmisher", stage_mark(s, 'a'), NULL);
    stage_add(s, "trinket", stage_mark(s, 'e'));
    stage_add(s, "base", stage_mark(s, 'c'))->team = 2;
    stage_add(s, "base", stage_mark(s, 'd'))->team = 1;
    stage_play(s, 10);
    ck_assert_uint_eq(bot->delivered, 1);
    stage_close(s);
}

TEST_SETTINGS(fetch_finishes_on_a_pickup_and_gives_up_on_what_will_not_come, 1) {
    begin_with("kinds: [coin]", "{fetch: coin, if: knows coin or time > 1}", false);
    stage_add(s, "coin", stage_mark(s, 'e'));
    ck_assert(stage_await(s, "over", 3) && bot->taken == 1);
    stage_close(s);
    begin("{fetch: target}");
    stage_add(s, "target", stage_mark(s, 'e'));
    ck_assert_double_gt(stage_await(s, "flop", 5)->time, 2);
    stage_close(s);
}

TEST(press_taps_holds_and_keeps_its_cooldown) {
    begin("[{press: fire, cooldown: 1}, {press: dash, for: 0.5, if: time > 1}, {press: use, every: 0.3, "
          "chance: 0.5}]");
    int held = 0;
    for (; s->time < 59.5; stage_step(s))
        held += !!(bot->pad.buttons & STAGE_DASH);
    ck_assert(bot->presses[0] >= 54 && bot->presses[0] <= 60 && bot->presses[1] == 1 && abs(held - 30) <= 1);
    ck_assert(bot->presses[2] > 75 && bot->presses[2] < 125);
    stage_close(s);
}

TEST(a_derp_takes_the_nearest_free_weapon) {
    s = stage_open((stage_options){YARD});
    bot = stage_bot(s, "derp", stage_mark(s, 'a'), NULL);
    actor *holder = stage_enemy(s, v2(15.5f, 8.5f)), *flying = stage_add(s, "weapon", v2(15.5f, 2.5f));
    stage_add(s, "weapon", holder->pos)->holder = holder->id;
    flying->stat = "flying";
    flying->stat_value = 1;
    stage_add(s, "weapon", stage_mark(s, 'd'));
    actor *nearest = stage_add(s, "weapon", v2(20.5f, 5.5f));
    while (!bot->taken && s->time < 4)
        stage_step(s);
    stage_play(s, 0.2);
    ck_assert(nearest->holder == bot->id && bot->taken == 1 && strcmp(bot->state, "roam") == 0);
    stage_close(s);
}

TEST(derps_press_now_and_then_and_not_in_step) {
    enum { DERPS = 10, SECONDS = 70 };
    s = stage_open((stage_options){0});
    double last[DERPS] = {0}, shortest = 9;
    for (uint32_t i = 0; i < DERPS; i++)
        stage_bot(s, "derp", v2(500.f * (float)i, 0), NULL);
    for (uint32_t i = 0; i < DERPS / 2; i++)
        stage_add(s, "weapon", v2(0, 0))->holder = i + 1;
    int presses = 0, most_at_once = 0;
    while (s->time < SECONDS) {
        stage_step(s);
        int at_once = 0;
        for (int i = 0; i < DERPS; i++) {
            if (!s->actors[i].pad.pressed)
                continue;
            ck_assert_uint_eq(s->actors[i].pad.pressed, i < DERPS / 2 ? STAGE_FIRE : STAGE_DASH);
            shortest = fmin(shortest, s->time - last[i]);
            last[i] = s->time;
            at_once++;
        }
        presses += at_once;
        most_at_once = at_once > most_at_once ? at_once : most_at_once;
    }
    ck_assert_double_eq_tol(presses / (DERPS * SECONDS / 1.75), 0.4, 0.08);
    ck_assert(shortest > 1.48 && most_at_once <= 3);
    stage_close(s);
}

TEST(a_fighter_makes_passes_always_thrusts_and_dies) {
    s = stage_open((stage_options){0});
    bot = stage_spawn(s, (understudy_bot){.brain = "fighter", .body.moves = "thrust"}, v2(0, 0));
    actor *enemy = stage_enemy(s, v2(-10, 20));
    bool coasted = false, fired_wide = false;
    while (s->time < 30) {
        stage_step(s);
        coasted |= bot->pad.move.y <= 0;
        fired_wide |=
            bot->pad.pressed &&
            (v2_dot(bot->facing, v2_unit(v2_sub(enemy->pos, bot->pos))) < 0.9f || radii_to(enemy) > 28);
    }
    ck_assert(!coasted && !fired_wide && bot->presses[0] >= 4 && stage_count(s, "break_off") >= 3);
    bot->health = 0;
    stage_play(s, 0.3);
    ck_assert(strcmp(bot->state, "dying") == 0 && !bot->pad.buttons);
    stage_close(s);
}

TEST_SETTINGS(skirmishers_score_in_each_mode_at_each_scale, 4) {
    sandbox_options options = {
        .scale = _i / 2 ? 32 : 1, .seed = 5, .seconds = 25, .mode = _i % 2 ? "trinkets" : "targets"};
    sandbox_result result = contest_play("turf", options, NULL);
    ck_assert_uint_ge(result.total.score, 4);
    sandbox_result_free(&result);
}

TEST_SETTINGS(skill_wins_duels, 1) {
    ck_assert_int_ge(contest_duels("turf", "fight", (sandbox_player){"skirmisher", 0.75f},
                                   (sandbox_player){"skirmisher", 0.25f}, 8, 1),
                     7);
}

TEST(a_brawlers_aim_wins_duels) {
    ck_assert_int_ge(
        contest_duels("arena", NULL, (sandbox_player){"brawler"}, (sandbox_player){"derp"}, 8, 1), 6);
}

TEST_EACH(y_up_and_z_up_copies_of_a_level_play_alike, 4) {
    sandbox_result results[2];
    for (int z_up = 0; z_up < 2; z_up++)
        results[z_up] = contest_play(_i / 2 ? "dungeon" : "turf",
                                     (sandbox_options){.seed = 2,
                                                       .seconds = 15,
                                                       .moves = _i % 2 ? "stick" : "first_person",
                                                       .three_d = true,
                                                       .z_up = z_up},
                                     NULL);
    ck_assert_uint_gt(results[0].total.shots + results[0].total.pickups, 0);
    for (uint32_t i = 0; i < results[0].bots.count; i++) {
        const sandbox_score *a = &results[0].bots.items[i], *b = &results[1].bots.items[i];
        ck_assert(a->shots == b->shots && a->hits == b->hits && a->pickups == b->pickups &&
                  a->score == b->score && a->seconds == b->seconds);
    }
    sandbox_result_free(&results[0]);
    sandbox_result_free(&results[1]);
}

TEST_EACH(an_explorer_finishes_on_two_storeys, 2) {
    sandbox_options options = {
        .bots = 1, .seed = 2, .seconds = 300, .moves = _i ? "stick" : "first_person", .three_d = true};
    sandbox_result result = contest_play("dungeon", options, NULL);
    ck_assert(result.bots.items[0].finished && result.total.pickups > 0);
    sandbox_result_free(&result);
}
