/* A level, written as the wire's `level` value. */
#include "level/text_grid.h"

static json_t *write_grid(const level_grid *grid, axes a) {
    json_t *rows = json_array();
    char *text = malloc((size_t)grid->width);
    bool good = rows && text;
    for (int row = 0; good && row < grid->height; row++) {
        for (int column = 0; column < grid->width; column++)
            text[column] = grid_symbol(grid_tile(grid, column, a.flip < 0 ? grid->height - 1 - row : row));
        good = json_array_append_new(rows, json_stringn_nocheck(text, (size_t)grid->width)) == 0;
    }
    free(text);
    float y = a.flip < 0 ? -(grid->origin.y + (float)grid->height * grid->cell_size.y) + 0.f : grid->origin.y;
    json_t *value = good ? json_pack("{sOs[ff]s[ff]}", "rows", rows, "cell_size", grid->cell_size.x,
                                     grid->cell_size.y, "origin", grid->origin.x, y)
                         : NULL;
    json_decref(rows);
    return value;
}

json_t *level_to_wire(const level *l, axes a) {
    return l->grid.tiles ? json_pack("{so}", "grid", write_grid(&l->grid, a)) : json_object();
}
