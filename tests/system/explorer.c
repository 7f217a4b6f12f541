/* The explorer on the real server, over TCP. Each test plays on a grid, and on a mesh where the same marks
 * lie on two storeys. */
#include <string.h>

#include "tests/support/daemon.h"
#include "tests/support/stage.h"
#include "tests/support/test.h"

static daemon_process server;
static stage *s;
static actor *bot;

static actor *add(const char *kind, char mark) {
    return stage_add(s, kind, stage_mark(s, mark));
}

static void add_point(char mark, float coolness) {
    add("poi", mark)->coolness = coolness;
}

/* The explorer starts at `s`, and the exit is at `x`. */
static void begin_with(stage_options options, const char *params) {
    if (s)
        stage_close(s);
    else
        server = daemon_start("--workers 1");
    options.address = server.address;
    s = stage_open(options);
    bot = stage_bot(s, "explorer", stage_mark(s, 's'), params);
    add("exit", 'x');
}

static void begin(const char *rows) {
    begin_with((stage_options){rows, .seed = 1}, NULL);
}

static void finish(void) {
    ck_assert_msg(!s->complaints, "%s", s->complaint);
    stage_close(s);
    daemon_stop(&server);
    s = NULL;
}

static bool is_at(vec2 pos, char mark) {
    return v2_distance(pos, stage_mark(s, mark)) < 0.8f;
}

/* The marks of the points visited so far, in order. */
static const char *tour(void) {
    static char marks[16];
    const stage_event *e;
    int count = 0;
    for (; count < 15 && (e = stage_find(s, "visited", count)); count++)
        marks[count] =
            s->options.rows[(size_t)e->pos.y * (strcspn(s->options.rows, "\n") + 1) + (size_t)e->pos.x];
    marks[count] = '\0';
    return marks;
}

static actor *add_locked_door(char mark, float lock) {
    actor *door = add("door", mark);
    door->locked = true;
    door->lock = lock;
    return door;
}

#define CORRIDOR_FLAT \
    "###############################\n" \
    "#.............................#\n" \
    "#a.......b..c..s..d..e......xf#\n" \
    "#.............................#\n" \
    "###############################\n"
#define CORRIDOR_STOREYS \
    "###############################|###############################\n" \
    "#    .....................    #|#.>>>..........#..........<<<.#\n" \
    "#    ....b..c..s..d..e....    #|#...........a..#........f.....#\n" \
    "#    .....................    #|#..............#.........x....#\n" \
    "###############################|###############################\n"
#define CORRIDOR FLAT_OR_STOREYS(CORRIDOR_FLAT, CORRIDOR_STOREYS)

TEST_SETTINGS(cooler_points_come_first_more_often_but_not_always, 1) {
    int cooler_first = 0;
    for (uint64_t seed = 1; seed <= 40; seed++) {
        begin_with((stage_options){CORRIDOR, .seed = seed}, NULL);
        add_point(seed % 2 ? 'c' : 'd', 10);
        add_point(seed % 2 ? 'd' : 'c', 8);
        cooler_first += is_at(stage_await(s, "visited", 3)->pos, seed % 2 ? 'c' : 'd');
    }
    ck_assert(cooler_first >= 25 && cooler_first <= 38);
    finish();
}

TEST_SETTINGS(distance_weighs_against_coolness_and_the_exit_comes_last, 1) {
    begin_with((stage_options){CORRIDOR}, "{\"noise\": 0}");
    add_point('a', 10);
    add_point('d', 9);
    ck_assert(is_at(stage_await(s, "finished", 20)->pos, 'x'));
    ck_assert_str_eq(tour(), "da");
    ck_assert(!stage_count(s, "missed") && !stage_count(s, "gave_up"));
    finish();
}

TEST_SETTINGS(a_point_passed_on_the_way_is_visited, 1) {
    begin(CORRIDOR);
    add_point('a', 100);
    add_point('b', 1);
    ck_assert(stage_await(s, "exit", 10));
    ck_assert_str_eq(tour(), "ba");
    ck_assert_int_eq(stage_count(s, "explore"), 1);
    finish();
}

#define ROOMS_FLAT \
    "#########################\n" \
    "#......###......#########\n" \
    "#..s...........b.......c#\n" \
    "#.x....###......#########\n" \
    "#......###......#########\n" \
    "############.############\n" \
    "############.############\n" \
    "#########.......#########\n" \
    "#########...d...#########\n" \
    "#########.......#########\n" \
    "#########################\n"
#define ROOMS_STOREYS \
    "#################|#################\n" \
    "##########......#|#......###......#\n" \
    "#######   ..b...#|#..s...>>>..d...#\n" \
    "##########......#|#.x....###......#\n" \
    "#c..............#|#......###......#\n" \
    "############ ####|############^#.##\n" \
    "############ ####|############^#.##\n" \
    "############ ####|############^#.##\n" \
    "#################|############...##\n" \
    "#################|#################\n"
#define ROOMS FLAT_OR_STOREYS(ROOMS_FLAT, ROOMS_STOREYS)

TEST_SETTINGS(with_no_points_it_tours_the_rooms_and_dead_ends, 1) {
    begin(ROOMS);
    float nearest[2] = {INFINITY, INFINITY};
    while (!stage_count(s, "finished") && s->time < 40) {
        stage_play(s, 0.1);
        for (int i = 0; i < 2; i++)
            nearest[i] = minf(nearest[i], v2_distance(bot->pos, stage_mark(s, "cd"[i])));
    }
    ck_assert(stage_count(s, "finished") && stage_count(s, "visited") >= 3 && nearest[0] < 3 &&
              nearest[1] < 3);
    finish();
}

TEST_SETTINGS(a_short_term_target_goes_first_and_the_long_term_one_is_kept, 3) {
    static const char *const kinds[] = {"loot", "key", "player"}, *const states[] = {"collect", "take_key",
                                                                                     "fight"};
    begin_with((stage_options){CORRIDOR}, "{\"noise\": 0}");
    add_point('f', 10);
    stage_play(s, 1);
    add_point('a', 1000);
    actor *lure = stage_add(s, kinds[_i], v2(bot->pos.x + 5, 1.4f));
    ck_assert(stage_await(s, states[_i], 1));
    while (!bot->taken && !bot->presses[0] && s->time < 5)
        stage_step(s);
    lure->health = 0;
    ck_assert(stage_await(s, "visited", 6));
    ck_assert_str_eq(tour(), "f");
    ck_assert(bot->taken || bot->presses[0]);
    finish();
}

#define FORK_FLAT \
    "###########################\n" \
    "#s.......................a#\n" \
    "#....1...................x#\n" \
    "#####.#####################\n" \
    "#####2#####################\n" \
    "#####.#####################\n" \
    "#####3#####################\n" \
    "#####.#####################\n" \
    "#####4.....b.......c#######\n" \
    "###########################\n"
#define FORK_STOREYS \
    "###########################|###########################\n" \
    "#s.......................a#|###########################\n" \
    "#....1...................x#|###########........c#######\n" \
    "#####.#####################|###########.###############\n" \
    "#####2#####################|#####^#####.###############\n" \
    "##### #####################|#####^#####.###############\n" \
    "#####3#####################|#####^#####.###############\n" \
    "##### #####################|#####.#####.###############\n" \
    "###########################|#####4.....b###############\n" \
    "###########################|###########################\n"
#define FORK FLAT_OR_STOREYS(FORK_FLAT, FORK_STOREYS)

TEST_SETTINGS(a_trail_of_loot_leads_it_into_a_branch_which_it_then_explores, 2) {
    begin(FORK);
    add_point('a', 100);
    add_point('b', 1);
    add_point('c', 1);
    for (const char *mark = _i ? "1234" : "1"; *mark; mark++)
        add("loot", *mark);
    ck_assert(stage_await(s, "finished", 40));
    ck_assert_str_eq(tour(), _i ? "bca" : "abc");
    finish();
}

#define VAULT_FLAT \
    "#####################\n" \
    "#k..#.......#.......#\n" \
    "#...#..s....d....p..#\n" \
    "#...#.......#.....x.#\n" \
    "#.###.......#########\n" \
    "#...........#########\n" \
    "#####################\n"
#define VAULT_STOREYS \
    "#####################|#####################\n" \
    "#####.......#...    #|#..............#<<<.#\n" \
    "#####..s....d....p..#|#.............k#....#\n" \
    "#####.......#.......#|#..............#.x..#\n" \
    "#####.......#########|#.###################\n" \
    "#    .......#########|#.>>>################\n" \
    "#####################|#####################\n"
#define VAULT FLAT_OR_STOREYS(VAULT_FLAT, VAULT_STOREYS)

/* By a key and by a switch, by touch and by `use`, and in a game that says nothing of locks. */
TEST_SETTINGS(it_remembers_a_locked_door_finds_what_opens_it_and_comes_back, 8) {
    begin_with((stage_options){VAULT, .seed = 2, .needs_use = _i & 2, .terse = _i & 4}, NULL);
    add_point('p', 1);
    actor *door = add_locked_door('d', 3);
    add(_i & 1 ? "switch" : "key", 'k')->lock = 3;
    ck_assert_uint_eq(stage_await(s, "locked", 5)->id, door->id);
    ck_assert(stage_await(s, _i & 1 ? "work_switch" : "take_key", 20) && stage_await(s, "finished", 20));
    ck_assert(stage_count(s, "locked") == 1 && !stage_count(s, "stuck") && strcmp(tour(), "p") == 0);
    finish();
}

TEST_SETTINGS(it_does_not_try_a_key_that_does_not_fit, 1) {
    begin(VAULT);
    add_point('p', 1);
    add_locked_door('d', 3);
    stage_add(s, "key", v2(8.5f, 2.5f))->lock = 4;
    ck_assert(stage_await(s, "search", 20));
    ck_assert(bot->taken == 1 && !bot->presses[2]);
    finish();
}

#define RING_FLAT \
    "###################\n" \
    "#s.......#......px#\n" \
    "#.######.#.######.#\n" \
    "#.######.d.######.#\n" \
    "#.###############.#\n" \
    "#.###############.#\n" \
    "#.###############.#\n" \
    "#.................#\n" \
    "###################\n"
#define RING_STOREYS \
    "###################|###################\n" \
    "#s.......#......px#|###################\n" \
    "#.######.#.######.#|###################\n" \
    "# ######.d.###### #|#^#.............#^#\n" \
    "# ############### #|#^#.###########.#^#\n" \
    "# ############### #|#^#.###########.#^#\n" \
    "# ############### #|#...###########...#\n" \
    "###################|###################\n" \
    "###################|###################\n"
#define RING FLAT_OR_STOREYS(RING_FLAT, RING_STOREYS)

TEST_SETTINGS(it_learns_of_a_change_only_on_seeing_it_and_goes_round, 2) {
    begin(RING);
    add_point('p', 1);
    actor *barrier = add(_i ? "obstacle" : "door", 'd');
    barrier->open = !_i;
    barrier->absent = _i;
    stage_play(s, 0.5);
    ck_assert_float_gt(bot->pos.x, 2.5f);
    barrier->open = barrier->absent = false;
    barrier->locked = true;
    float furthest = 0;
    for (; bot->pos.y < 6 && s->time < 15; stage_step(s))
        furthest = maxf(furthest, bot->pos.x);
    ck_assert(furthest > 7 && stage_await(s, "finished", 15) && !stage_count(s, "stuck"));
    finish();
}

TEST_SETTINGS(it_keeps_off_a_hazard, 1) {
    begin(VAULT);
    add_point('p', 1);
    actor *fire = stage_add(s, "hazard", v2(10, 2.5f));
    bool trod = false;
    for (fire->size = v2(1, 1.5f); !stage_count(s, "finished") && s->time < 10; stage_step(s))
        trod |= fabsf(bot->pos.x - 10) < 0.5f && fabsf(bot->pos.y - 2.5f) < 0.75f;
    ck_assert(stage_count(s, "finished") && !trod);
    finish();
}

#define QUICK_TEMPER "{\"frustration_rate\": 0.05}"

static stage_event last_meters(void) {
    return *stage_find(s, "meters", stage_count(s, "meters") - 1);
}

static float mean_speed(double seconds) {
    float distance = 0;
    for (double end = s->time + seconds; s->time < end; stage_step(s))
        distance += v2_length(bot->vel) / 60;
    return distance / (float)seconds;
}

TEST_SETTINGS(frustration_fills_at_a_rising_pace_then_happiness_drains_and_it_leaves, 1) {
    begin_with((stage_options){VAULT, .seed = 1}, QUICK_TEMPER);
    add_point('p', 1);
    add_locked_door('d', 3);
    ck_assert(stage_await(s, "search", 20));
    float early = mean_speed(6);
    stage_play(s, 7);
    ck_assert_float_gt(mean_speed(6), 1.15f * early);
    ck_assert(last_meters().frustration > 0.9 && last_meters().happiness == 1);
    stage_play(s, 3);
    ck_assert(last_meters().frustration == 1 && last_meters().happiness < 0.9);
    assert_contains(stage_await(s, "gave_up", 5)->why, "points and exits not reached: 2; locked doors: 1");
    ck_assert(last_meters().happiness == 0 && stage_count(s, "missed") == 2);
    ck_assert(
        is_at((stage_count(s, "left") ? stage_find(s, "left", 0) : stage_await(s, "left", 10))->pos, 's'));
    finish();
}

#define SNARE_FLAT \
    "#################\n" \
    "#s.e.........d.x#\n" \
    "####...p.....####\n" \
    "#################\n"
#define SNARE_STOREYS \
    "#################|#################\n" \
    "#    .e......d.x#|#.>>>############\n" \
    "#######...p..####|#......s#########\n" \
    "#################|#################\n"
#define SNARE FLAT_OR_STOREYS(SNARE_FLAT, SNARE_STOREYS)

TEST_SETTINGS(with_the_way_back_shut_too_it_is_trapped, 1) {
    begin_with((stage_options){SNARE}, "{\"frustration_rate\": 0.5}");
    add_point('p', 1);
    add_locked_door('d', 1);
    actor *behind = add("door", 'e');
    ck_assert(stage_await(s, "visited", 5));
    behind->open = false;
    behind->locked = true;
    ck_assert(stage_await(s, "gave_up", 20) && (stage_count(s, "trapped") || stage_await(s, "trapped", 10)) &&
              !stage_count(s, "left"));
    finish();
}

TEST_SETTINGS(progress_calms_it, 1) {
    begin_with((stage_options){VAULT, .seed = 1}, QUICK_TEMPER);
    add_point('p', 1);
    actor *door = add_locked_door('d', 3);
    ck_assert(stage_await(s, "search", 20));
    stage_play(s, 8);
    ck_assert_double_gt(last_meters().frustration, 0.35);
    door->open = true;
    ck_assert(stage_await(s, "finished", 15));
    ck_assert(last_meters().frustration < 0.1 && last_meters().happiness == 1);
    finish();
}

TEST_SETTINGS(a_later_explorer_has_its_own_memory_and_both_notice_new_stock, 1) {
    begin(CORRIDOR);
    add_point('a', 1);
    actor *loot = add("loot", 'b');
    ck_assert(stage_await(s, "visited", 10) && bot->taken == 1);
    loot->absent = false;
    ck_assert(stage_await(s, "finished", 15) && bot->taken == 2);
    loot->absent = false;
    actor *second = stage_bot(s, "explorer", stage_mark(s, 's'), NULL);
    ck_assert_uint_eq(stage_await(s, "finished", 20)->bot, second->id);
    ck_assert(second->taken == 1 && strcmp(tour(), "aa") == 0);
    finish();
}

TEST_SETTINGS(loot_that_is_always_in_stock_does_not_hold_it_for_ever, 1) {
    begin(CORRIDOR);
    add_point('a', 1);
    actor *loot[2] = {add("loot", 'c'), add("loot", 'd')};
    while (!stage_count(s, "finished") && s->time < 60) {
        stage_play(s, 1);
        loot[0]->absent = loot[1]->absent = false;
    }
    ck_assert(stage_count(s, "finished"));
    finish();
}

TEST_SETTINGS(a_key_that_it_runs_over_before_noticing_is_in_its_pocket, 1) {
    begin_with((stage_options){CORRIDOR,
                               .brain = "extends: explorer\nalways: [{say: has_key, if: holds key}]",
                               .terse = true},
               NULL);
    actor *slow = stage_spawn(s, (understudy_bot){.brain = "mine", .has_skill = true}, stage_mark(s, 'a'));
    bot->absent = true;
    stage_play(s, 1);
    stage_add(s, "key", v2_mad(slow->pos, slow->vel, 0.4f));
    ck_assert(stage_await(s, "has_key", 0.7) && slow->taken == 1);
    finish();
}
