/* Guards on the real server, over TCP, around a room with three doors. Each test plays on a grid, and on
 * a mesh where the room is upstairs and the helpers start on the ground. */
#include <string.h>

#include "tests/support/breakout.h"
#include "tests/support/daemon.h"
#include "tests/support/nav_levels.h"
#include "tests/support/test.h"

#define HOUSE \
    "...............................\n" \
    "...............................\n" \
    "...............................\n" \
    "...............................\n" \
    "....##########.############....\n" \
    "....#.....................#....\n" \
    "....#.....................#....\n" \
    "....#.....................#....\n" \
    "....#.....................#....\n" \
    "..........................#....\n" \
    "....#..........................\n" \
    "....#..........................\n" \
    "....#.....................#....\n" \
    "....#.....................#....\n" \
    "....#.....................#....\n" \
    "....#######################....\n" \
    "...............................\n" \
    "...............................\n" \
    "...............................\n" \
    "...............................\n"

/* The same room on pillars. A ramp leads up to a landing at each door. */
#define HOUSE_ON_PILLARS \
    "            ......             |...............................\n" \
    "            ......             |..................<<<..........\n" \
    "            ......             |..................<<<..........\n" \
    "            ......             |...............................\n" \
    "    ##########.############    |.vv.#..........#..........#....\n" \
    "    #.....................#    |.vv.........................vv.\n" \
    "    #.....................#    |.vv.........................vv.\n" \
    "....#.....................#    |............................vv.\n" \
    "....#.....................#....|...............................\n" \
    "..........................#....|...............................\n" \
    "....#..........................|...............................\n" \
    "....#..........................|...............................\n" \
    "    #.....................#....|...............................\n" \
    "    #.....................#....|...............................\n" \
    "    #.....................#    |............................^^.\n" \
    "    #######################    |....#..........#..........#.^^.\n" \
    "                               |............................^^.\n" \
    "                               |...............................\n" \
    "                               |...............................\n" \
    "                               |...............................\n"

enum { NORTH, WEST, EAST };
static const vec2 doors[] = {{14.5f, 4.5f}, {4.5f, 9.5f}, {26.5f, 11}};

static daemon_process server;
static level *house;
static breakout game;

/* Guard 0 is in the room and faces the intruder. The others are outside, where they cannot see in. */
static breakout_options siege(int guards) {
    if (!house) {
        house = level_of_rows(HOUSE);
        server = daemon_start("--workers 2");
    }
    return (breakout_options){
        .level = FLAT_OR_STOREYS(house, NULL),
        .storeys = FLAT_OR_STOREYS(NULL, HOUSE_ON_PILLARS),
        .connection.address = server.address,
        .seed = 1,
        .guards = {{9.5f, 13.5f}, {6.5f, 17.5f}, {23.5f, 17.5f}, {24.5f, 1.5f}, {1.5f, 1.5f}},
        .guard_count = guards,
        .intruder = {16.5f, 13.5f}};
}

static void begin(breakout_options options) {
    breakout_init(&game, &options);
}

static void finish(void) {
    breakout_deinit(&game);
    daemon_stop(&server);
    level_destroy(house);
}

static vec2 place_of(int guard) {
    return game.physics.bodies.items[guard].pos;
}

static int door_of(int guard) {
    for (int door = 0; door < 3; door++)
        if (v2_distance(place_of(guard), doors[door]) < 2.5f)
            return door;
    return -1;
}

static bool is_in_room(int guard) {
    vec2 pos = place_of(guard);
    return pos.x > 5 && pos.x < 26 && pos.y > 5 && pos.y < 15;
}

static int count_role(const char *role) {
    int count = 0;
    for (int i = 0; i < game.options.guard_count; i++)
        count += !game.physics.bodies.items[i].absent && strcmp(game.logs[i].role, role) == 0;
    return count;
}

/* On one connection, and with the guards shared between two. */
TEST_SETTINGS(three_helpers_take_the_three_doors_from_outside, 2) {
    breakout_options options = siege(4);
    options.connections = 1 + _i;
    options.connection.match = "siege";
    begin(options);
    for (int i = 0; i < 100; i++) {
        breakout_play(&game, 0.1);
        ck_assert(!is_in_room(1) && !is_in_room(2) && !is_in_room(3));
    }
    ck_assert(door_of(1) == WEST && door_of(2) == EAST && door_of(3) == NORTH);
    ck_assert_str_eq(game.logs[0].role, "engage");
    ck_assert(game.logs[0].calls == 1 && game.logs[0].shots > 3);
    for (int i = 1; i < 4; i++)
        ck_assert(game.logs[i].orders == 1 && !game.logs[i].calls &&
                  strcmp(game.logs[i].state, "cover") == 0);
    finish();
}

TEST_SETTINGS(the_call_goes_to_the_nearest_by_route_within_range_after_the_delay, 1) {
    breakout_options options = siege(4);
    options.params = "{\"helpers\": 1, \"call_delay\": 1, \"call_range\": 90}";
    options.guards[1] =
        FLAT_OR_STOREYS(v2(10.5f, 16.5f), v2(41.5f, 14.5f)); /* just through the wall, or the floor */
    options.guards[2] = v2(1.5f, 5.5f);
    begin(options);
    breakout_play(&game, 3);
    ck_assert(!game.logs[1].orders && !game.logs[3].orders);
    ck_assert_str_eq(game.logs[2].role, "cover");
    double wait = game.logs[2].ordered_at - game.logs[0].called_at;
    ck_assert(wait >= 1 && wait < 1.5);
    breakout_deinit(&game);

    options.params = "{\"call_range\": 20}";
    begin(options);
    breakout_play(&game, 3);
    ck_assert(game.logs[0].calls == 1 && !game.logs[0].orders && !game.logs[1].orders &&
              !game.logs[2].orders);
    ck_assert_str_eq(game.logs[0].state, "attack");
    finish();
}

TEST_SETTINGS(one_helper_takes_the_door_that_the_enemy_is_likeliest_to_use, 1) {
    breakout_options options = siege(2);
    options.guards[0] = v2(14.5f, 12.5f);
    options.intruder = v2(22.5f, 12.5f);
    begin(options);
    breakout_play(&game, 10);
    ck_assert_int_eq(door_of(1), EAST);
    finish();
}

TEST_SETTINGS(a_dead_helper_is_replaced_and_the_others_keep_their_doors, 1) {
    breakout_options options = siege(5);
    options.params = "{\"helpers\": 3}";
    options.guards[4] = v2(29.5f, 19.5f);
    options.guards[2] = v2(29.5f, 14.5f);
    options.guards[3] = v2(18.5f, 1.5f);
    begin(options);
    breakout_play(&game, 7);
    ck_assert(door_of(2) == EAST && !game.logs[4].orders);
    game.physics.bodies.items[2].absent = true;
    breakout_play(&game, 6);
    ck_assert(door_of(4) == EAST && door_of(1) == WEST && door_of(3) == NORTH);
    ck_assert(game.logs[1].orders == 1 && game.logs[3].orders == 1);
    finish();
}

TEST_SETTINGS(a_helper_takes_over_from_a_dead_caller_and_the_last_one_fights_alone, 1) {
    breakout_options options = siege(3);
    options.intruder = v2(14.5f, 10.5f);
    begin(options);
    breakout_play(&game, 6);
    game.physics.bodies.items[0].absent = true;
    breakout_play(&game, 1.5);
    ck_assert(count_role("engage") == 1 && count_role("cover") == 1);
    int helper = strcmp(game.logs[1].role, "cover") == 0 ? 1 : 2;
    game.physics.bodies.items[3 - helper].absent = true;
    breakout_play(&game, 1.5);
    ck_assert_str_eq(game.logs[helper].role, "alone");
    assert_contains(game.logs[helper].why, "too few");
    breakout_play(&game, 6);
    ck_assert(is_in_room(helper) && game.logs[helper].shots > 0);
    finish();
}

TEST_SETTINGS(with_no_exit_to_cover_everyone_called_attacks, 1) {
    breakout_options options = siege(3);
    level *field = level_of_noise(&(rng){1}, 31, 20, 1, 0);
    options.level = FLAT_OR_STOREYS(field, NULL);
    char deck[20 * 64 + 1] = ""; /* the same field as an upper floor, with no way down */
    for (size_t i = 0; i + 1 < sizeof deck; i++)
        deck[i] = (char)(i % 64 == 31 ? '|' : i % 64 == 63 ? '\n' : '.');
    options.storeys = FLAT_OR_STOREYS(NULL, deck);
    options.params = "{\"view\": 40}";
    options.facings[1] = options.facings[2] = v2(0, 1);
    begin(options);
    breakout_play(&game, 5);
    ck_assert_int_eq(count_role("alone"), 3);
    ck_assert(game.logs[1].shots && game.logs[2].shots);
    finish();
    level_destroy(field);
}

TEST_SETTINGS(an_enemy_that_dithers_in_a_doorway_does_not_shuffle_the_posts, 1) {
    breakout_options options = siege(4);
    options.guards[0] = v2(20.5f, 11);
    options.intruder = v2(24.5f, 11);
    begin(options);
    breakout_play(&game, 1.5);
    for (int i = 0; i < 20; i++) {
        breakout_intruder(&game)->pos = v2(i % 2 ? 25.2f : 27.8f, 11);
        breakout_play(&game, 0.19);
    }
    for (int i = 1; i < 4; i++)
        ck_assert_int_le(game.logs[i].orders, 2);
    breakout_deinit(&game);

    begin(options);
    breakout_play(&game, 2.5);

    breakout_intruder(&game)->pos = v2(29.5f, 11);
    breakout_play(&game, 5);
    for (int i = 1; i < 4; i++) /* the ways out of the hall's east end, or off the landing */
        ck_assert(game.logs[i].orders >= 2 && game.logs[i].post.x > FLAT_OR_STOREYS(18, 24) &&
                  game.logs[i].post.x < FLAT_OR_STOREYS(26, 30));
    finish();
}

TEST_SETTINGS(a_squad_that_loses_the_enemy_searches_and_stands_down, 1) {
    begin(siege(4));
    breakout_play(&game, 3);
    breakout_intruder(&game)->absent = true;
    breakout_play(&game, 6);
    ck_assert_int_ge(count_role("search"), 3);
    breakout_play(&game, 35);
    ck_assert_int_eq(count_role("none"), 4);
    for (int i = 0; i < 4; i++) {
        assert_contains(game.logs[i].why, "found nobody");
        ck_assert_float_lt(v2_distance(place_of(i), game.options.guards[i]), 2);
    }
    finish();
}

/* The hashes of the guards' controllers, when the intruder is at `first` and after 2 s at `then`. */
static void play_out(breakout_options options, vec2 first, vec2 then, double seconds, uint64_t hashes[4]) {
    options.intruder = first;
    begin(options);
    breakout_play(&game, fmin(seconds, 2));
    breakout_intruder(&game)->pos = then;
    breakout_play(&game, seconds - 2);
    for (int i = 0; i < 4; i++)
        hashes[i] = game.logs[i].hash;
    breakout_deinit(&game);
}

TEST_SETTINGS(helpers_learn_only_what_the_caller_knew_and_no_sooner_than_the_delay, 1) {
    breakout_options options = siege(4);
    options.params = "{\"call_delay\": 1}";
    vec2 seen = options.intruder, nowhere = v2(-50, -50), elsewhere = v2(-80, 90);
    uint64_t a[4], b[4];
    play_out(options, seen, seen, 1, a);
    play_out(options, nowhere, nowhere, 1, b);
    ck_assert(a[0] != b[0] && a[1] == b[1] && a[2] == b[2] && a[3] == b[3]);
    play_out(options, seen, seen, 2, a);
    play_out(options, nowhere, nowhere, 2, b);
    ck_assert(a[1] != b[1] && a[2] != b[2] && a[3] != b[3]);
    play_out(options, seen, nowhere, 12, a);
    play_out(options, seen, elsewhere, 12, b);
    ck_assert_mem_eq(a, b, sizeof a);
    daemon_stop(&server);
    level_destroy(house);
}
