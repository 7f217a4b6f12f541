#include "tests/support/level_text.h"

#include <string.h>

#include "base/sys.h"
#include "level/text_grid.h"
#include "tests/support/paths.h"

static char *with_double_quotes(const char *text) {
    char *copy = strdup(text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return copy;
}

const char *level_text_file(const char *name, const char *text) {
    const char *path = path_scratch(name);
    char *copy = with_double_quotes(text);
    fault err;
    if (!file_write(path, copy, strlen(copy), &err))
        abort();
    free(copy);
    return path;
}

level *level_text_load(const char *text, const char *solid, fault *err) {
    return level_load(level_text_file("level", text), &(level_options){.solid = solid}, err);
}

level *level_text_wire(const char *text, axes a, const char *levels_dir, buffer *warnings, fault *err) {
    char *copy = with_double_quotes(text);
    json_t *value = json_loads(copy, JSON_DECODE_ANY, NULL);
    if (!value)
        abort();
    level *l = level_from_wire(value, a, levels_dir, warnings, err);
    json_decref(value);
    free(copy);
    return l;
}

const char *level_text_rows(const level_grid *grid) {
    static buffer text;
    buffer_clear(&text);
    for (int row = 0; row < grid->height; row++)
        for (int column = 0; column <= grid->width; column++)
            buffer_printf(&text, "%c",
                          column < grid->width ? grid_symbol(grid_tile(grid, column, row)) : '|');
    return text.size ? (const char *)text.data : "";
}

static bool same_point(vec3 a, vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static bool same_grid(const level_grid *a, const level_grid *b) {
    return a->width == b->width && a->height == b->height &&
           same_point(v3_from(a->origin, 0), v3_from(b->origin, 0)) &&
           same_point(v3_from(a->cell_size, 0), v3_from(b->cell_size, 0)) &&
           (!a->tiles || memcmp(a->tiles, b->tiles, (size_t)a->width * (size_t)a->height) == 0);
}

static bool same_shapes(const level *a, const level *b) {
    bool same = a->shapes.count == b->shapes.count;
    for (uint32_t i = 0; same && i < a->shapes.count; i++) {
        level_shape first = a->shapes.items[i], second = b->shapes.items[i];
        same = first.form == second.form && first.tile == second.tile && first.radius == second.radius &&
               first.point_count == second.point_count;
        for (uint32_t k = 0; same && k < first.point_count; k++)
            same = same_point(v3_from(a->points.items[first.first_point + k], 0),
                              v3_from(b->points.items[second.first_point + k], 0));
    }
    return same;
}

static bool same_mesh(const level_mesh *a, const level_mesh *b) {
    bool same = a->triangles.count == b->triangles.count && a->polygons.count == b->polygons.count &&
                a->polygon_sizes.count == b->polygon_sizes.count && a->agent_radius == b->agent_radius;
    for (uint32_t i = 0; same && i < a->triangles.count; i++)
        same = same_point(a->vertices.items[a->triangles.items[i]], b->vertices.items[b->triangles.items[i]]);
    for (uint32_t i = 0; same && i < a->polygons.count; i++)
        same = same_point(a->vertices.items[a->polygons.items[i]], b->vertices.items[b->polygons.items[i]]);
    return same;
}

static bool same_stats(json_t *a, json_t *b) {
    bool same = json_object_size(a) == json_object_size(b);
    const char *name;
    json_t *value;
    json_object_foreach(a, name, value) {
        same &= json_number_value(value) == json_number_value(json_object_get(b, name));
    }
    return same;
}

static bool same_marks(const level *a, const level *b) {
    bool same = a->objects.count == b->objects.count && a->zones.count == b->zones.count &&
                a->portals.count == b->portals.count;
    for (uint32_t i = 0; same && i < a->objects.count; i++) {
        level_object first = a->objects.items[i], second = b->objects.items[i];
        same = strcmp(first.kind, second.kind) == 0 && strcmp(first.name, second.name) == 0 &&
               same_point(first.pos, second.pos) && same_point(first.size, second.size) &&
               same_stats(first.stats, second.stats);
    }
    for (uint32_t i = 0; same && i < a->zones.count; i++) {
        level_zone first = a->zones.items[i], second = b->zones.items[i];
        same = strcmp(first.name, second.name) == 0 && same_point(first.pos, second.pos) &&
               same_point(first.size, second.size);
    }
    for (uint32_t i = 0; same && i < a->portals.count; i++) {
        level_portal first = a->portals.items[i], second = b->portals.items[i];
        same = first.how == second.how && same_point(first.entry, second.entry) &&
               same_point(first.exit, second.exit) && first.from == second.from && first.to == second.to &&
               first.one_way == second.one_way && first.cost == second.cost &&
               first.entity == second.entity && first.hold_seconds == second.hold_seconds &&
               strcmp(first.press ? first.press : "", second.press ? second.press : "") == 0;
    }
    return same;
}

bool levels_equal(const level *a, const level *b) {
    return same_point(a->low, b->low) && same_point(a->high, b->high) && same_grid(&a->grid, &b->grid) &&
           same_shapes(a, b) && same_mesh(&a->mesh, &b->mesh) && same_marks(a, b);
}
