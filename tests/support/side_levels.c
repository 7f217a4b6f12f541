#include "tests/support/side_levels.h"

#include <string.h>

#include "base/rng.h"
#include "level/build.h"

static level *empty_level(int width, int height, float cell) {
    fault err;
    level *l = level_create(&err);
    if (!l || !grid_allocate(&l->grid, width, height, &err))
        abort();
    l->grid.cell_size = v2(cell, cell);
    if (!level_finish(l, &err))
        abort();
    return l;
}

static void put(level_grid *grid, int column, int row, uint8_t tile) {
    if (column >= 0 && column < grid->width && row >= 0 && row < grid->height)
        grid->tiles[(size_t)row * (size_t)grid->width + (size_t)column] = tile;
}

static void fill(level_grid *grid, int column, int row, int width, int height, uint8_t tile) {
    for (int i = 0; i < width * height; i++)
        put(grid, column + i % width, row + i / width, tile);
}

level *side_level_from_rows(const char *const *rows, float cell) {
    static const uint8_t tiles[128] = {['#'] = TILE_SOLID,      ['H'] = TILE_LADDER,
                                       ['-'] = TILE_ONE_WAY,    ['+'] = TILE_LADDER | TILE_ONE_WAY,
                                       ['^'] = TILE_HAZARD,     ['/'] = TILE_SLOPE_UP,
                                       ['\\'] = TILE_SLOPE_DOWN};
    int height = 1;
    while (rows[height])
        height++;
    level *l = empty_level((int)strlen(rows[0]), height, cell);
    for (int row = 0; row < height; row++)
        for (int column = 0; rows[row][column]; column++)
            put(&l->grid, column, row, tiles[rows[row][column] & 127]);
    return l;
}

vec2 side_level_mark(const char *const *rows, float cell, char letter) {
    for (int row = 0; rows[row]; row++)
        if (strchr(rows[row], letter))
            return v2(((float)(strchr(rows[row], letter) - rows[row]) + 0.5f) * cell,
                      (float)(row + 1) * cell);
    abort();
}

static int between(rng *r, int low, int high) {
    return low + (int)rng_below(r, (uint32_t)(high - low + 1));
}

static void make_ground(level_grid *grid, rng *r) {
    int top = grid->height - 4;
    for (int column = 0; column < grid->width;) {
        int kind = between(r, 0, 9), length = between(r, 2, 5), change = between(r, -3, 3);
        if (kind < 2 && column > 4) { /* a pit */
            fill(grid, column, grid->height - 1, length, 1, TILE_HAZARD);
            column += length;
            length = between(r, 1, 4);
        } else if (kind < 5) {
            for (int i = 0; i < abs(change) && top > grid->height - 10 && top < grid->height - 2;
                 i++, column++) {
                top -= change < 0;
                put(grid, column, top, change < 0 ? TILE_SLOPE_UP : TILE_SLOPE_DOWN);
                fill(grid, column, top + 1, 1, grid->height - top, TILE_SOLID);
                top += change > 0;
            }
        } else {
            top = (int)clampf(top + change, grid->height - 9, grid->height - 3);
        }
        fill(grid, column, top, length, grid->height - top, TILE_SOLID);
        if (kind == 9 && length > 2)
            put(grid, column + 1, top - 1, TILE_HAZARD);
        column += length;
    }
}

static void scatter_platforms(level_grid *grid, rng *r, int cells_each) {
    for (int i = 0; i < grid->width * grid->height / cells_each; i++) {
        int column = between(r, 0, grid->width - 1), row = between(r, 3, grid->height - 4);
        int length = between(r, 1, 6), kind = between(r, 0, 9);
        for (int k = 0; k < length; k++)
            if (!grid_tile(grid, column + k, row) && !grid_tile(grid, column + k, row + 1))
                put(grid, column + k, row, kind < 3 ? TILE_ONE_WAY : TILE_SOLID);
        if (kind == 9 && length > 3 && grid_tile(grid, column + 2, row) == TILE_SOLID)
            put(grid, column + 2, row - 1, TILE_HAZARD);
    }
}

/* Each hangs from the edge of a floor, or through a one-way platform. */
static void hang_ladders(level_grid *grid, rng *r, int cells_each) {
    for (int left = grid->width * grid->height / cells_each, tries = 200 * left; left && tries; tries--) {
        int column = between(r, 0, grid->width - 1), row = between(r, 2, grid->height - 4),
            length = between(r, 4, 12);
        uint8_t here = grid_tile(grid, column, row);
        bool edge = false;
        for (int side = -1; side <= 1; side += 2)
            edge |= !here && grid_tile(grid, column + side, row) == TILE_SOLID &&
                    !grid_tile(grid, column + side, row - 1);
        if ((!edge && here != TILE_ONE_WAY) || grid_tile(grid, column, row + 1) ||
            grid_tile(grid, column, row + 2))
            continue;
        put(grid, column, row, here | TILE_LADDER);
        for (int k = 1; k < length && !grid_tile(grid, column, row + k); k++)
            put(grid, column, row + k, TILE_LADDER);
        left--;
    }
}

static void dig_caves(level_grid *grid, rng *r) {
    fill(grid, 0, 0, grid->width, grid->height, TILE_SOLID);
    int column = grid->width / 2, row = grid->height / 2;
    for (int i = 0; i < grid->width * grid->height / 7; i++) {
        int width = between(r, 2, 4), height = between(r, 2, 3);
        fill(grid, column, row, width, height, 0);
        column = (int)clampf(column + between(r, -width, width), 1, grid->width - 5);
        row = (int)clampf(row + between(r, -height + 1, height - 1), 1, grid->height - 4);
    }
}

static void build_tower(level_grid *grid, rng *r) {
    fill(grid, 0, grid->height - 1, grid->width, 1, TILE_SOLID);
    for (int row = grid->height - 1, storey; (row -= storey = between(r, 3, 6)) > 2;) {
        fill(grid, 0, row, grid->width, 1, TILE_SOLID);
        for (int column = between(r, 1, 8); column < grid->width - 1; column += between(r, 6, 13)) {
            int kind = between(r, 0, 5), width = between(r, 1, 4);
            if (kind < 2) {
                fill(grid, column, row, 1, storey, TILE_LADDER);
                put(grid, column, row, kind ? TILE_LADDER : TILE_LADDER | TILE_ONE_WAY);
            } else if (kind < 5) {
                fill(grid, column, row, width, 1, kind == 2 ? TILE_ONE_WAY : 0);
                fill(grid, column + width, row + storey - 1, between(r, 0, 2), 1, TILE_SOLID);
            } else {
                fill(grid, column, row + storey - 1, (width + 1) / 2, 1, TILE_HAZARD);
            }
        }
    }
}

level *side_level_generate(uint64_t seed, int width, int height, float cell) {
    level *l = empty_level(width, height, cell);
    level_grid *grid = &l->grid;
    rng r = rng_stream(seed, 0);
    switch (seed % SIDE_STYLES) {
    case 0:
        make_ground(grid, &r);
        scatter_platforms(grid, &r, 55);
        break;
    case 1:
        fill(grid, 0, height - 1, width, 1, TILE_SOLID);
        for (int column = 6; column < width; column += between(&r, 5, 14))
            fill(grid, column, height - 1, between(&r, 1, 5), 1, TILE_HAZARD);
        scatter_platforms(grid, &r, 30);
        break;
    case 2:
        dig_caves(grid, &r);
        scatter_platforms(grid, &r, 70);
        break;
    default:
        build_tower(grid, &r);
    }
    hang_ladders(grid, &r, 350);
    return l;
}

static jumper_rules scaled(jumper_rules r, float by) {
    float *lengths[] = {&r.half_width,   &r.height,         &r.speed,          &r.air_speed,
                        &r.climb_speed,  &r.accel,          &r.friction,       &r.air_accel,
                        &r.air_friction, &r.gravity,        &r.fall_gravity,   &r.max_fall_speed,
                        &r.jump_speed,   &r.air_jump_speed, &r.release_gravity};
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        *lengths[i] *= by;
    return r;
}

side_game side_game_preset(int index, float cell) {
    static const side_game games[SIDE_GAMES] = {
        {"crisp", 60, {0.35f, 0.9f, .speed = 7, .climb_speed = 4, .gravity = 50, .jump_speed = 18.7f}},
        {"heavy",
         50,
         {0.4f, 1.7f, .speed = 9, .climb_speed = 5, .accel = 30, .friction = 45, .air_accel = 20,
          .air_friction = 4, .gravity = 55, .fall_gravity = 95, .release_gravity = 140, .max_fall_speed = 22,
          .jump_speed = 21.5f, .coyote_time = 0.08f, .jump_buffer = 0.1f, .dead_zone = 0.2f,
          .integrator = EULER_EXPLICIT}},
        {"floaty",
         30,
         {0.4f, 0.8f, true, .speed = 5, .climb_speed = 3, .accel = 16, .friction = 12, .air_accel = 8,
          .air_friction = 3, .eased = true, .gravity = 14, .max_fall_speed = 8, .jump_speed = 8.1f,
          .air_jump_speed = 6.8f, .release_cut = 0.5f, .air_jumps = 1, .digital = true,
          .integrator = EULER_MIDPOINT}},
        {"fast",
         50,
         {0.44f, 0.88f, .speed = 15.6f, .air_speed = 7.8f, .climb_speed = 6, .accel = 156, .friction = 250,
          .air_accel = 117, .air_friction = 18, .gravity = 39, .jump_speed = 20.6f, .air_jump_speed = 18.7f,
          .air_jumps = 1, .digital = true}},
    };
    side_game game = games[index];
    game.rules = scaled(game.rules, cell);
    return game;
}

static float maybe(rng *r, float chance, float low, float high) {
    float value = rng_range(r, low, high);
    return rng_unit(r) < chance ? value : 0;
}

side_game side_game_random(uint64_t seed, float cell) {
    static const int tick_rates[] = {30, 50, 60, 60, 120};
    rng r = rng_stream(seed, 1);
    jumper_rules g = {.half_width = rng_range(&r, 0.2f, 0.6f)};
    g.round = rng_below(&r, 4) == 0;
    g.height = g.round ? 2 * g.half_width : rng_range(&r, 0.6f, 1.9f);
    g.speed = rng_range(&r, 4, 11);
    g.climb_speed = g.speed * rng_range(&r, 0.4f, 0.8f);
    g.accel = g.speed * maybe(&r, 0.7f, 2.5f, 12);
    g.friction = g.accel * rng_range(&r, 0.7f, 2);
    g.air_accel = g.accel * rng_range(&r, 0.4f, 1);
    g.air_friction = g.air_accel * rng_range(&r, 0.1f, 1);
    g.eased = rng_below(&r, 3) == 0;
    float height = rng_range(&r, 2.2f, 5), seconds = rng_range(&r, 0.28f, 0.6f);
    g.gravity = 2 * height / (seconds * seconds);
    g.jump_speed = g.gravity * seconds;
    g.fall_gravity = g.gravity * maybe(&r, 0.4f, 1.2f, 2.2f);
    g.max_fall_speed = g.jump_speed * maybe(&r, 0.5f, 0.9f, 1.6f);
    g.release_cut = maybe(&r, 0.4f, 0.05f, 0.6f);
    g.release_gravity = g.release_cut > 0 ? 0 : g.gravity * maybe(&r, 0.4f, 2, 3.5f);
    g.air_jumps = rng_below(&r, 4) == 0;
    g.air_jump_speed = g.jump_speed * rng_range(&r, 0.7f, 1);
    g.coyote_time = maybe(&r, 0.4f, 0.05f, 0.12f);
    g.jump_buffer = maybe(&r, 0.4f, 0.05f, 0.15f);
    g.dead_zone = maybe(&r, 0.5f, 0.1f, 0.25f);
    g.digital = rng_below(&r, 3) == 0;
    g.integrator = (jumper_integrator)rng_below(&r, 3);
    return (side_game){"random", tick_rates[rng_below(&r, COUNT_OF(tick_rates))], scaled(g, cell)};
}
