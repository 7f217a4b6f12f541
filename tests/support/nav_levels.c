#include "tests/support/nav_levels.h"

#include <stdio.h>
#include <string.h>

#include "level/build.h"

void level_place(level *l, vec2 origin, vec2 cell_size) {
    l->grid.origin = origin;
    l->grid.cell_size = cell_size;
    l->low = v3_from(origin, 0);
    l->high =
        v3(origin.x + cell_size.x * (float)l->grid.width, origin.y + cell_size.y * (float)l->grid.height, 0);
}

static level *blank_level(int width, int height) {
    fault err;
    level *l = level_create(&err);
    if (!l || !grid_allocate(&l->grid, width, height, &err))
        abort();
    level_place(l, v2(0, 0), v2(1, 1));
    return l;
}

static void fill(level *l, int left, int top, int width, int height, uint8_t tile) {
    for (int y = top; y < top + height && y < l->grid.height; y++)
        for (int x = left; x < left + width && x < l->grid.width; x++)
            l->grid.tiles[y * l->grid.width + x] = tile;
}

static int between(rng *random, int low, int high) {
    return low + (int)rng_below(random, (uint32_t)(high - low + 1));
}

level *level_of_rows(const char *rows) {
    int width = (int)strcspn(rows, "\n"), height = (int)strlen(rows) / (width + 1);
    level *l = blank_level(width, height);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            char c = rows[y * (width + 1) + x];
            fill(l, x, y, 1, 1, c == '#' ? TILE_SOLID : c == '^' ? TILE_HAZARD : 0);
        }
    return l;
}

level *level_of_noise(rng *random, int width, int height, int block, float share) {
    level *l = blank_level(width, height);
    for (int left = (int)(share * (float)width * (float)height); left > 0;) {
        int x = between(random, 0, width - 1), y = between(random, 0, height - 1);
        int across = between(random, 1, block), down = between(random, 1, block);
        fill(l, x, y, across, down, TILE_SOLID);
        left -= across * down;
    }
    return l;
}

level *level_of_rooms(rng *random, int across, int door, vec3 *centres) {
    int plot = 16 + 4 * door;
    level *l = blank_level(across * plot + 1, across * plot + 1);
    fill(l, 0, 0, l->grid.width, l->grid.height, TILE_SOLID);
    for (int i = 0; i < across * across; i++) {
        int x = i % across * plot + plot / 2, y = i / across * plot + plot / 2, reach[4];
        for (int side = 0; side < 4; side++)
            reach[side] = between(random, door + 2, plot / 2 - 1);
        fill(l, x - reach[0], y - reach[1], reach[0] + reach[2] + 1, reach[1] + reach[3] + 1, 0);
        centres[i] = v3((float)x + 0.5f, (float)y + 0.5f, 0);
        bool west = i % across && (i < across || rng_below(random, 3));
        if (west)
            fill(l, x - plot, y - between(random, 0, door + 1), plot, door, 0);
        if (i >= across && (!west || rng_below(random, 2)))
            fill(l, x - between(random, 0, door + 1), y - plot, door, plot, 0);
    }
    return l;
}

level *level_of_caves(rng *random, int width, int height) {
    level *l = blank_level(width, height), *next = blank_level(width, height);
    for (int i = 0; i < width * height; i++)
        l->grid.tiles[i] = rng_unit(random) < 0.46f ? TILE_SOLID : 0;
    for (int round = 0; round < 6; round++) {
        for (int i = 0; i < width * height; i++) {
            int walls = 0;
            for (int n = 0; n < 9; n++)
                walls += grid_tile(&l->grid, i % width + n % 3 - 1, i / width + n / 3 - 1);
            next->grid.tiles[i] = walls >= 5 ? TILE_SOLID : 0;
        }
        level *swapped = l;
        l = next;
        next = swapped;
    }
    level_destroy(next);
    return l;
}

char **level_as_rows(const level *l) {
    size_t width = (size_t)l->grid.width, height = (size_t)l->grid.height;
    char **rows = calloc(height + 1, sizeof *rows + width + 1);
    if (!rows)
        abort();
    for (size_t row = 0; row < height; row++) {
        rows[row] = (char *)(rows + height + 1) + row * (width + 1);
        for (size_t column = 0; column < width; column++)
            rows[row][column] = grid_tile(&l->grid, (int)column, (int)row) ? '#' : '.';
    }
    return rows;
}

nav_space *space_for(const level *l, float radius) {
    fault err;
    nav_space *space = nav_prepare(l, &(nav_body){.radius = radius, .height = 2 * radius}, &err);
    if (!space) {
        fprintf(stderr, "%s\n", err.message);
        abort();
    }
    return space;
}

route_progress plan_route(nav_search *search, const nav_query *query, int budget, route *out) {
    route_progress progress;
    nav_search_begin(search, query);
    do {
        int steps = budget;
        progress = nav_search_advance(search, &steps, out);
    } while (progress == ROUTE_SEARCHING);
    return progress;
}
