/* Every public level: it loads with the walls that its source describes, or asks for --solid and then loads.
 */
#include <stdio.h>
#include <string.h>

#include "tests/support/level_text.h"
#include "tests/support/paths.h"
#include "tests/support/test.h"

static const struct {
    const char *file;
    const char *solid; /* if it has to ask */
    int width, height, walls;
    int ladders, one_ways, hazards;
    const char *rule;
} corpus[] = {
    {"tiled/official/desert.tmx", "Ground:10,34", 40, 40, 174},
    {"tiled/melonjs-infinite/desert-infinite.tmj", "Ground:10,34", 40, 40, 174},
    {"tiled/official/orthogonal-outside.tmx", "Fringe", 45, 31, 190},
    {"tiled/official/sticker-knight/map/sandbox.tmx", NULL, 79, 45, 62,
     .rule = "\"bodyType\" in layer \"ground\", \"bounds\""},
    {"tiled/official/isometric_grass_and_water.tmx", "23,24", 25, 25, 67},
    {"tiled/official/test_hexagonal_tile_60x60x30.tmx", "Tile Layer 1"},
    {"tiled/rs-tiled/tiled_base64_zstandard.tmx", "Tile Layer 1", 100, 100, 161},
    {"tiled/rs-tiled/tiled_base64_gzip.tmx", "Tile Layer 1", 100, 100, 161},
    {"tiled/rs-tiled/tiled_xml.tmx", "Tile Layer 1", 100, 100, 70},
    {"tiled/arcade/map_with_ladders.json", NULL, 20, 17, 45, .ladders = 6, .rule = "\"Platforms\""},
    {"tiled/nez/tiledMap.tmx", NULL, 40, 30, 262, .one_ways = 18, .hazards = 76, .rule = "\"main\""},
    {"tiled/melonjs-platformer/map1.tmx", NULL, 54, 30, 94, .rule = "\"Collision\""},
    {"tiled/bevy/maps/orthogonal/group_layers.tmx", NULL, 10, 10, 36,
     .rule = "\"Collisions\"; tile collision shapes"},
    {"tiled/bevy/maps/orthogonal/infinite.tmx", NULL, 32, 32, 106, .rule = "\"Collisions\""},
    {"tiled/phaser/platformer.tmx", NULL, 40, 20, 147, .hazards = 69,
     .rule = "\"collides\" in layer \"Ground\""},
    {"tiled/manaworld/maps/009-1.tmx", NULL, 117, 75, 7377, .rule = "\"Collision\""},
    {"ldtk/Typical_2D_platformer_example.ldtk", NULL, 53, 21, 636, .ladders = 21, .rule = "\"Collisions\""},
    {"ldtk/Typical_TopDown_example.ldtk", NULL, 32, 16, 200, .rule = "\"Collisions\""},
    {"ldtk/SeparateLevelFiles.ldtk", NULL, 15, 15, 18, .rule = "\"walls\""},
    {"ldtk/Test_file_for_API_showing_all_features.ldtk", NULL, 43, 36, 36, .rule = "\"IntGrid_with_rules\""},
    {"ogmo/sample/levels/uno.json", "grid_2D", 40, 30, 56},
    {"ogmo/flixel-rpg/room-001.json", "walls:2", 40, 30, 100},
    {"ogmo/otter/Level.oel", NULL, 40, 30, 505, .rule = "\"Solid\""},
};

static int count_tiles(const level_grid *grid, uint8_t tile) {
    int count = 0;
    for (int i = 0; i < grid->width * grid->height; i++)
        count += (grid->tiles[i] & tile) != 0;
    return count;
}

TEST_EACH(a_public_level_loads_or_says_what_to_pass, COUNT_OF(corpus)) {
    const char *path = path_data(corpus[_i].file);
    if (!path)
        return;
    fault err;
    if (corpus[_i].solid) {
        ck_assert(!level_load(path, NULL, &err));
        assert_contains(err.message, "Pass --solid");
    }
    level *l = level_load(path, &(level_options){.solid = corpus[_i].solid}, &err);
    ck_assert_msg(l, "%s", err.message);
    const level_grid *grid = &l->grid;
    printf("%-50s %3d by %3d, %4d walls, %3u shapes, %2u objects\n", corpus[_i].file, grid->width,
           grid->height, count_tiles(grid, TILE_SOLID), l->shapes.count, l->objects.count);
    ck_assert(grid->width == corpus[_i].width && grid->height == corpus[_i].height);
    ck_assert_int_eq(count_tiles(grid, TILE_SOLID), corpus[_i].walls);
    ck_assert(corpus[_i].walls || l->shapes.count);
    ck_assert_int_eq(count_tiles(grid, TILE_LADDER), corpus[_i].ladders);
    ck_assert_int_eq(count_tiles(grid, TILE_ONE_WAY), corpus[_i].one_ways);
    ck_assert_int_eq(count_tiles(grid, TILE_HAZARD), corpus[_i].hazards);
    assert_contains(l->rule, corpus[_i].solid ? corpus[_i].solid : corpus[_i].rule);
    json_t *value = level_to_wire(l, AXES_2D);
    level *again = level_from_wire(value, AXES_2D, NULL, NULL, &err);
    ck_assert(again && levels_equal(l, again));
    json_decref(value);
    level_destroy(again);
    level_destroy(l);
}
