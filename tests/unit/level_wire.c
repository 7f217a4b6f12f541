/* The wire's `level` value, both ways, and shapes painted into a grid. */
#include <stdio.h>
#include <string.h>

#include "base/trig.h"
#include "tests/support/level_text.h"
#include "tests/support/nav_levels.h"
#include "tests/support/test.h"

#define Y_UP_2D ((axes){2, false, -1})
#define SQUARE "'vertices':[0,0,0, 4,0,0, 4,0,4, 0,0,4]"

static level *read_good(const char *text, axes a) {
    fault err;
    level *l = level_text_wire(text, a, "tests/levels", NULL, &err);
    ck_assert_msg(l, "%s", err.message);
    return l;
}

TEST(a_world_with_y_up_has_its_rows_turned_over) {
    level *l = read_good("{'grid':{'rows':['#/+','.^-'],'cell_size':[2,3],'origin':[10,20]}}", Y_UP_2D);
    ck_assert_str_eq(level_text_rows(&l->grid), ".^-|#/+|");
    ck_assert(l->low.x == 10 && l->low.y == -26 && l->high.x == 16 && l->high.y == -20);
    level_destroy(l);
}

TEST(a_transform_moves_the_geometry_and_a_files_objects_but_not_the_wires) {
    level *l = read_good("{'file':'vault.tmx','transform':{'scale':[-0.5,0.25],'offset':[100,1]},"
                         "'shapes':[{'circle':[0,0,4]}],'objects':[{'kind':'poi','pos':[7,7]}]}",
                         AXES_2D);
    ck_assert(strncmp(level_text_rows(&l->grid), "############|#...#......#|", 26) == 0);
    ck_assert(l->low.x == 4 && l->high.x == 100 && l->high.y == 33);
    ck_assert(l->objects.items[0].pos.x == 88 && l->objects.items[0].pos.y == 7 &&
              l->objects.items[0].size.x == 8);
    ck_assert_float_eq(l->objects.items[4].pos.x, 7);
    ck_assert_int_eq(l->shapes.items[0].form, SHAPE_POLYGON);
    level_destroy(l);
}

TEST(every_convention_of_axes_gives_the_same_mesh) {
    level *y_up =
        read_good("{'mesh':{'vertices':[0,1,0, 4,1,0, 0,2,-5],'triangles':[0,1,2]}}", axes_3d(true, true));
    level *z_up = read_good("{'mesh':{'vertices':[[0,0,1],[4,0,1],[0,5,2]],'triangles':[[0,1,2]]}}",
                            axes_3d(false, true));
    level *left = read_good("{'mesh':{'vertices':[0,1,0, 2,1,0, 0,3,5],'triangles':[0,1,2]},"
                            "'transform':{'scale':[2,0.5,1],'offset':[0,0.5,0]}}",
                            axes_3d(true, false));
    ck_assert(levels_equal(y_up, z_up) && levels_equal(y_up, left));
    level_destroy(y_up);
    level_destroy(z_up);
    level_destroy(left);
}

TEST_EACH(a_level_comes_back_from_the_wire_to_the_bit, 4) {
    const axes all[] = {AXES_2D, Y_UP_2D, axes_3d(true, true), axes_3d(false, false)};
    static const char *const formats[] = {
        "{'grid':{'rows':['#H.','\\\\-^'],'cell_size':%g,'origin':[%g,%g]},'transform':{'scale':%g,'offset':["
        "%g,0.1]},"
        "'zones':[{'name':'a','pos':[1,2],'size':[3,4]}],'objects':[{'kind':'poi','pos':[1,0.1],'stats':{'"
        "coolness':0.3,'lit':true}}],"
        "'portals':[{'how':'lift','from':'a','exit':[5,6],'cost':0.1,'entity':7,'press':'use','hold':0.2}]}",
        "{'shapes':[{'circle':[1,2,%g]},{'rect':[%g,%g,2,3],'is':'one_way'},{'segment':[[0,0],[1,1]]}],'"
        "transform':{'scale':[%g,%g]}}",
        "{'navmesh':{'vertices':[0,0,0, 4,0.1,0.1, 4,4,4],'polygons':[[0,1,2]],'agent_radius':%g},"
        "'mesh':{'vertices':[%g,0,0, 0,%g,0, "
        "0,0,1],'triangles':[2,1,0]},'transform':{'scale':%g,'offset':[0,%g,0]}}"};
    rng random = rng_stream(5, (uint64_t)_i);
    for (int round = 0; round < 100; round++) {
        double n[5];
        for (int i = 0; i < 5; i++)
            n[i] = rng_range(&random, 0.1f, 9) * (i && rng_below(&random, 2) ? -1 : 1);
        char text[1024];
        snprintf(text, sizeof text, formats[_i < 2 ? round % 2 : 2], n[0], n[1], n[2], n[3], n[4]);
        fault err;
        level *first = read_good(text, all[_i]);
        json_t *value = level_to_wire(first, all[_i]);
        level *second = level_from_wire(value, all[_i], NULL, NULL, &err);
        ck_assert_msg(second && levels_equal(first, second), "%s", text);
        json_decref(value);
        level_destroy(first);
        level_destroy(second);
    }
}

TEST_EACH(a_saved_value_loads_as_a_file, 2) {
    fault err;
    level *first = level_load(_i ? "tests/levels/corner.tres" : "tests/levels/vault.tmx", NULL, &err);
    json_t *value = level_to_wire(first, level_default_axes(first));
    char *text = json_dumps(value, JSON_REAL_PRECISION(9));
    level *second = level_text_load(text, NULL, &err);
    ck_assert(second && levels_equal(first, second));
    free(text);
    json_decref(value);
    level_destroy(first);
    level_destroy(second);
}

static const struct {
    int dims;
    const char *text, *message;
} bad[] = {
    {2, "{'grid':{'rows':['##','#']}}", "rows[1] has 1 characters, but rows[0] has 2"},
    {2, "{'grid':{'rows':[[1,0]]}}", "rows[0] is a list of 2; expected text"},
    {2, "{'grid':{'rows':['#x']}}", "rows[0]: column 1 is 'x'"},
    {2, "{'grid':{'rows':[]}}", "at least 1 by 1"},
    {2, "{'grid':{'rows':['#'],'cell_size':0}}", "cell_size must be above 0"},
    {2, "{'grid':{'rows':['#'],'cell_size':0.001,'origin':[1e8,0]}}", "too small to tell apart"},
    {2, "{'rows':['#']}", "expected level.grid.rows"},
    {2, "{'shapes':[{'box':[0,0,1,1]}]}", "shapes[0] needs exactly one of"},
    {2, "{'shapes':[{'polygon':[[0,0],[1,1]]}]}", "expected at least 3"},
    {2, "{'shapes':[{'rect':[0,0,1,1],'is':'oneway'}]}", "did you mean \"one_way\""},
    {2, "{'shapes':[{'rect':[0,0,9,9]}],'transform':{'scale':1e9}}", "too far from the origin"},
    {2, "{'portals':[{'entry':[0,0],'to':'attic'}]}",
     "portals[0].to is \"attic\", but level.zones has no zone"},
    {2, "{'file':'vault.tmx'}", "--levels"},
    {2, "{'mesh':{" SQUARE ",'triangles':[0,1,2]}}", "`dims` to 3"},
    {3, "{'mesh':{" SQUARE ",'triangles':[0,1,4]}}", "the index 4 in entry 0; expected 0 to 3"},
    {3, "{'mesh':{" SQUARE ",'triangles':[0,1]}}", "a multiple of 3"},
    {3, "{'navmesh':{" SQUARE ",'polygons':[[0,1,2],[0,1]]}}", "degenerate entry 1"},
    {3, "{'navmesh':{" SQUARE ",'polygons':[[0,1,1]]}}", "degenerate"},
    {3, "{'navmesh':{'vertices':[0,0,0, 4,0,0, 1,0,1, 0,0,4],'polygons':[[0,1,2,3]]}}",
     "polygon 0 of the navmesh is not convex"},
    {3, "{'navmesh':{'vertices':[0,0,0, 4,0,0, 0,4,0],'polygons':[[0,1,2]]}}", "up axis"},
};

TEST_EACH(a_bad_value_is_refused_with_the_field_and_the_cause, COUNT_OF(bad)) {
    fault err;
    ck_assert(
        !level_text_wire(bad[_i].text, bad[_i].dims == 2 ? AXES_2D : axes_3d(true, true), NULL, NULL, &err));
    assert_contains(err.message, bad[_i].message);
}

TEST(typos_and_slivers_earn_warnings) {
    buffer warnings = {0};
    fault err;
    level_destroy(level_text_wire("{'navmesh':{" SQUARE ",'polygons':[[0,1,2],[2,3,3]]},'zone':[]}",
                                  axes_3d(true, true), NULL, &warnings, &err));
    assert_contains((char *)warnings.data, "did you mean \"zones\"");
    assert_contains((char *)warnings.data, "1 degenerate navmesh polygons");
    buffer_free(&warnings);
}

static bool wall_lets_through(vec2 along, vec2 middle, float radius, float gap, int form) {
    buffer text = {0};
    buffer_printf(&text, "{'bounds':[-6,-6,12,12],'shapes':[");
    for (int side = -1; side <= 1; side += 2) {
        vec2 near = v2_mad(middle, along, (float)side * gap / 2),
             far = v2_mad(middle, along, (float)side * 20);
        vec2 thick = v2_scale(v2_perp(along), 0.7f), centre = v2_mad(near, along, (float)side * 0.8f);
        if (form == 0)
            buffer_printf(&text, "{'polygon':[%g,%g,%g,%g,%g,%g,%g,%g]}", near.x, near.y, far.x, far.y,
                          far.x + thick.x, far.y + thick.y, near.x + thick.x, near.y + thick.y);
        else if (form == 1)
            buffer_printf(&text, "{'segment':[%g,%g,%g,%g]}", near.x, near.y, far.x, far.y);
        else
            buffer_printf(&text, "{'circle':[%g,%g,0.8]},{'segment':[%g,%g,%g,%g]}", centre.x, centre.y,
                          centre.x, centre.y, far.x, far.y);
        buffer_printf(&text, side < 0 ? "," : "]}");
    }
    level *l = read_good((char *)text.data, AXES_2D);
    nav_space *space = space_for(l, radius);
    vec3 across = v3_from(v2_scale(v2_perp(along), 4), 0);
    bool through = nav_connected(space, across, v3_scale(across, -1));
    nav_destroy(space);
    level_destroy(l);
    buffer_free(&text);
    return through;
}

TEST_EACH(a_gap_of_one_and_a_quarter_diameters_stays_open_and_a_narrow_one_stays_shut, 3) {
    rng random = rng_stream(9, (uint64_t)_i);
    for (int round = 0; round < 24; round++) {
        vec2 along = trig_direction(round < 8 ? (float)round * PI_F / 4 : rng_range(&random, 0, PI_F));
        float radius = rng_range(&random, 0.3f, 0.7f), x = rng_range(&random, -1, 1);
        vec2 middle = v2(x, rng_range(&random, -1, 1));
        ck_assert_msg(wall_lets_through(along, middle, radius, 2.5f * radius, _i), "round %d", round);
        ck_assert_msg(!wall_lets_through(along, middle, radius, 1.95f * radius, _i), "round %d", round);
    }
}

TEST(boxes_on_round_numbers_need_no_fine_grid) {
    level *l = read_good("{'grid':{'rows':['..','./'],'cell_size':32},'shapes':[{'rect':[16,0,16,16]},"
                         "{'rect':[32,0,32,32],'is':'one_way'}]}",
                         AXES_2D);
    level_grid grid;
    fault err;
    ck_assert(level_rasterize(l, 10, &grid, &err));
    ck_assert_str_eq(level_text_rows(&grid), ".#--|....|.../|../#|");
    free(grid.tiles);
    level_destroy(l);
}

TEST(a_wide_field_of_round_boxes_gets_wide_cells) {
    level *l = read_good("{'shapes':[{'rect':[0,0,1,1]},{'rect':[900,900,1,1]}]}", AXES_2D);
    level_grid grid;
    fault err;
    ck_assert(level_rasterize(l, 0.33f, &grid, &err));
    ck_assert_float_eq(grid.cell_size.x, 1);
    free(grid.tiles);
    level_destroy(l);
}

TEST(bounds_alone_make_a_walled_field) {
    level *l = read_good("{'bounds':[0,0,100,50]}", AXES_2D);
    nav_space *space = space_for(l, 5);
    ck_assert(nav_walkable(space, NULL, v3(6, 6, 0), v3(94, 44, 0)));
    ck_assert(!nav_walkable(space, NULL, v3(6, 6, 0), v3(98, 44, 0)));
    nav_destroy(space);
    level_destroy(l);
}
