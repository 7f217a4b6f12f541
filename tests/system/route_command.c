/* `understudy route`, as a user runs it. */
#include <string.h>

#include "base/sys.h"
#include "tests/support/daemon.h"
#include "tests/support/paths.h"
#include "tests/support/test.h"

static const char *scratch_file(const char *name, const char *text) {
    fault err;
    ck_assert(file_write(path_scratch(name), text, strlen(text), &err));
    return path_scratch(name);
}

static const char *small_map(void) {
    return scratch_file("a.map", "type octile\nheight 3\nwidth 7\nmap\n..@..@.\n..@..@.\n.....@.\n");
}

TEST(a_scenario_gets_a_line_a_problem_and_a_missing_route_is_a_finding) {
    const char *output,
        *list = scratch_file("a.scen", "version 1\n0 a.map 7 3 0 0 4 0 6.83\n0 a.map 7 3 0 0 6 0 0\n");
    ck_assert_int_eq(run_understudy(&output, "route %s --scen %s --json", small_map(), list), 1);
    json_t *first = json_loads(output, JSON_DISABLE_EOF_CHECK, NULL),
           *second = json_loads(strchr(output, '\n'), 0, NULL);
    int found;
    double x, y, length;
    json_int_t ns;
    ck_assert(!json_unpack(first, "{sbs[[ff]]sfsI}", "found", &found, "points", &x, &y, "length", &length,
                           "ns", &ns));
    ck_assert(found && x == 0.5 && y == 0.5 && length > 6 && length < 6.83 && ns > 0);
    ck_assert(json_is_false(json_object_get(second, "found")) &&
              !json_array_size(json_object_get(second, "points")));
    json_decref(first);
    json_decref(second);
}

TEST(one_route_is_listed_and_drawn) {
    const char *output;
    ck_assert_int_eq(run_understudy(&output, "route %s --from 0.5,0.5 --to 4.5,0.5 --planner wander --png %s",
                                    small_map(), path_scratch("a.png")),
                     0);
    assert_contains(output, "walk      4.5, 0.5\nLength ");
    buffer png = {0};
    fault err;
    ck_assert(file_read(path_scratch("a.png"), 1 << 20, &png, &err) && memcmp(png.data, "\x89PNG", 4) == 0);
    buffer_free(&png);
}

TEST(bad_usage_says_what_would_work) {
    static const char *const cases[][2] = {
        {"--from 1,1", "both --from and --to"},
        {"--from 1,1,1 --to 2,2", "expected X,Y, as the level is flat"},
        {"--from nan,1 --to 2,2", "--from is \"nan,1\""},
        {"--from 1,1 --to 2,2 --planner wnader", "did you mean \"wander\"?"},
        {"--from 1,1 --to 2,2 --planner shortest --directness 0.3", "a setting of --planner wander"},
    };
    const char *output;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert_int_eq(run_understudy(&output, "route %s %s", small_map(), cases[i][0]), 2);
        assert_contains(output, cases[i][1]);
    }
    const char *list = scratch_file("b.scen", "0 b.map 9 9 0 0 1 1 1\n");
    ck_assert_int_eq(run_understudy(&output, "route %s --scen %s", small_map(), list), 2);
    assert_contains(output, "b.scen:1: the problem is for a grid of 9 by 9 cells, but the level's is 7 by 3");
}

TEST(on_a_mesh_places_have_three_parts_and_belong_to_a_storey) {
    const char *output, *house = "route tests/levels/house.obj";
    ck_assert_int_eq(
        run_understudy(&output, "%s --from 1,3,3 --to 11,3,3 --png %s", house, path_scratch("a.png")), 0);
    assert_contains(output, "Length 10,");
    ck_assert_int_eq(run_understudy(&output, "%s --from 1,0,3 --to 11,0,3", house), 1);
    assert_contains(output, "It would stand at 1, 0.9");
    ck_assert_int_eq(run_understudy(&output, "%s --from 1,3 --to 11,3", house), 2);
    assert_contains(output, "expected X,Y,Z");
    ck_assert_int_eq(run_understudy(&output, "%s --scen a.scen", house), 2);
    assert_contains(output, "needs a level with a grid");
}
