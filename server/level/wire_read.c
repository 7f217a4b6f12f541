/* The wire's `level` value, read into a level. protocol/SPEC.md describes the value. */
#include <stdio.h>
#include <string.h>

#include "base/fields.h"
#include "level/text_grid.h"

static bool read_grid(level *l, const json_t *value, buffer *warnings, fault *err) {
    fields f = fields_begin(value, err, warnings, "level.grid");
    float cell[2] = {1, 1}, origin[2] = {0, 0};
    fields_require(&f, "rows");
    const json_t *rows = fields_list(&f, "rows");
    if (json_is_array(fields_any(&f, "cell_size")))
        fields_floats(&f, "cell_size", 2, cell);
    else if (fields_float(&f, "cell_size", 1e-6f, LIMIT_COORDINATE, cell))
        cell[1] = cell[0];
    fields_floats(&f, "origin", 2, origin);
    size_t width = json_string_length(json_array_get(rows, 0)), height = json_array_size(rows);
    for (size_t row = 0; row < height; row++)
        if (json_string_length(json_array_get(rows, row)) != width)
            fields_fail(&f, "rows", "differ in length at row %zu", row);
    if (!fields_end(&f) || !grid_allocate(&l->grid, (int64_t)width, (int64_t)height, err))
        return false;
    l->grid.cell_size = v2(cell[0], cell[1]);
    l->grid.origin = v2(origin[0], origin[1]);
    for (size_t row = 0; row < height; row++)
        if (!grid_read_row(&l->grid, (int)row, json_string_value(json_array_get(rows, row)), err)) {
            fault_prefix(err, "level.grid.rows[%zu]: ", row);
            return false;
        }
    return true;
}

level *level_from_wire(const json_t *value, axes a, const char *levels_dir, buffer *warnings, fault *err) {
    (void)levels_dir;
    level *l = level_create(err);
    if (!l || !value || json_is_null(value))
        return l;
    fields f = fields_begin(value, err, warnings, "level");
    const json_t *grid = fields_map(&f, "grid");
    if (fields_end(&f) && (!grid || read_grid(l, grid, warnings, err)) &&
        level_apply_transform(l, (level_transform){.scale = v3(1, a.flip, 1)}, err) && level_finish(l, err))
        return l;
    level_destroy(l);
    return NULL;
}
