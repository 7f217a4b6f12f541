#include <string.h>

#include "base/axes.h"
#include "base/events.h"
#include "base/id_map.h"
#include "base/names.h"
#include "base/rng.h"
#include "base/spatial.h"
#include "base/trig.h"
#include "tests/support/test.h"

TEST(our_trigonometry_agrees_with_libm) {
    double worst = 0;
    for (int i = -4000; i <= 4000; i++) {
        float angle = (float)i * 0.003f;
        vec2 d = trig_direction(angle);
        worst = fmax(worst, fmax(fabs(d.x - cos((double)angle)), fabs(d.y - sin((double)angle))));
        worst = fmax(worst, fabs(trig_angle(d) - atan2((double)d.y, (double)d.x)));
    }
    ck_assert_double_lt(worst, 3e-5);
}

TEST(a_misspelling_gets_the_near_name_and_anything_else_the_list) {
    const char *const brains[] = {"derp", "runner", "skirmisher"};
    ck_assert_str_eq(name_hint("drep", brains, 3).text, "did you mean \"derp\"?");
    ck_assert_str_eq(name_hint("RUNNER", brains, 3).text, "did you mean \"runner\"?");
    ck_assert_str_eq(name_hint("wizard", brains, 3).text, "expected one of derp, runner, skirmisher");
}

TEST(a_message_is_valid_utf8_however_it_is_cut) {
    fault err;
    fault_set(&err, "code", "%.4s|\xff|\xed\xa0\x80|\xf0\x9f\x99\x82", "\xe2\x82\xac\xe2\x82\xac");
    ck_assert_str_eq(err.message, "\xe2\x82\xac?|?|?\?\?|\xf0\x9f\x99\x82");
}

TEST(every_way_up_becomes_the_same_right_handed_frame) {
    /* One place, as four engines would write it: 1 east, 2 north, 3 up. */
    const struct {
        bool y_up, right_handed;
        float game[3];
    } ways[] = {{true, true, {1, 3, -2}},
                {true, false, {1, 3, 2}},
                {false, true, {1, 2, 3}},
                {false, false, {1, -2, 3}}};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        axes a = axes_3d(ways[i].y_up, ways[i].right_handed);
        vec3 ours = axes_in(a, ways[i].game);
        ck_assert(ours.x == 1 && ours.y == 2 && ours.z == 3);
        float back[3] = {0};
        axes_out(a, ours, back);
        ck_assert(back[0] == ways[i].game[0] && back[1] == ways[i].game[1] && back[2] == ways[i].game[2]);
    }
}

TEST_EACH(the_spatial_index_finds_each_near_point_once, 6) {
    rng random = rng_stream(5, (uint64_t)_i);
    uint32_t count = 1u << 2 * _i, wrong = 0;
    static vec3 pos[1024];
    for (uint32_t i = 0; i < count; i++) {
        pos[i].x = rng_range(&random, -90, 90);
        pos[i].y = rng_range(&random, 99990, 100050);
    }
    spatial index = {0};
    ck_assert(spatial_build(&index, 3, pos, NULL, count));
    for (int query = 0; query < 200; query++) {
        vec2 centre = v3_ground(pos[rng_below(&random, count)]);
        float range = rng_range(&random, 0, query % 10 ? 9 : 300);
        uint8_t found[1024] = {0};
        spatial_walk walk = spatial_near(&index, centre, range);
        for (const spatial_point *p, *end; spatial_next(&walk, &p, &end);)
            for (; p < end; p++)
                found[p->row]++;
        for (uint32_t i = 0; i < count; i++)
            wrong += found[i] > 1 || (!found[i] && v2_distance(v3_ground(pos[i]), centre) <= range);
    }
    ck_assert_uint_eq(wrong, 0);
    spatial_free(&index);
}

TEST(an_id_map_keeps_ids_apart) {
    id_map map = {0};
    ck_assert_uint_eq(id_map_get(&map, 7), UINT32_MAX);
    ck_assert(id_map_reset(&map, 1000));
    uint32_t wrong = 0;
    for (uint32_t i = 0; i < 1000; i++)
        wrong += !id_map_add(&map, i << 20, i);
    for (uint32_t i = 0; i < 1000; i++)
        wrong += id_map_get(&map, i << 20) != i || id_map_add(&map, i << 20, 0) ||
                 id_map_get(&map, i << 20 | 1) != UINT32_MAX;
    ck_assert_uint_eq(wrong, 0);
    ck_assert_uint_eq(id_map_get(&map, UINT32_MAX), UINT32_MAX);
    array_free(&map.slots);
}

TEST(joined_event_logs_keep_their_texts) {
    event_log first = {0}, second = {0};
    event_warning(&first, UINT32_MAX, "one", "first");
    event_warning(&second, 4, "two", "bot %d", 4);
    events_move(&first, &second);
    ck_assert_uint_eq(first.count, 2);
    ck_assert_uint_eq(second.count, 0);
    ck_assert_str_eq(event_field_text(&first, &first.fields.items[first.fields.count - 1]), "bot 4");
    events_free(&first);
    events_free(&second);
}
