/* The wire's `level` value, read into a level. protocol/SPEC.md describes the value. Geometry is read as it
 * is written and then moved by one transform, which is the value's own followed by the change of axes. */
#include <stdio.h>
#include <string.h>

#include "base/fields.h"
#include "level/mesh.h"
#include "level/readers.h"
#include "level/text_grid.h"

const char *const material_names[MATERIAL_COUNT] = {"solid", "ladder", "one_way", "hazard"};
const uint8_t material_tiles[MATERIAL_COUNT] = {TILE_SOLID, TILE_LADDER, TILE_ONE_WAY, TILE_HAZARD};

typedef struct {
    level *level;
    axes axes;
    const char *levels_dir;
    buffer *warnings;
    fault *err;
    json_t *zone_numbers; /* by name */
} wire_reader;

static bool read_rows(level_grid *grid, const json_t *rows, fault *err) {
    size_t width = json_string_length(json_array_get(rows, 0)), height = json_array_size(rows);
    for (size_t i = 0; i < height; i++) {
        const json_t *row = json_array_get(rows, i);
        if (!json_is_string(row))
            return fail_level(err, "level.grid.rows[%zu] is %s; expected text, such as \"#..#\"", i,
                              fields_describe(row).text);
        if (json_string_length(row) != width)
            return fail_level(err, "level.grid.rows[%zu] has %zu characters, but rows[0] has %zu", i,
                              json_string_length(row), width);
    }
    if (!grid_allocate(grid, (int64_t)width, (int64_t)height, err)) {
        fault_prefix(err, "level.grid.rows: ");
        return false;
    }
    for (size_t i = 0; i < height; i++) {
        if (!grid_read_row(grid, (int)i, json_string_value(json_array_get(rows, i)), err)) {
            fault_prefix(err, "level.grid.rows[%zu]: ", i);
            return false;
        }
    }
    return true;
}

static bool read_grid(wire_reader *r, const json_t *value, level_transform by) {
    fields f = fields_begin(value, r->err, r->warnings, "level.grid");
    level_grid *grid = &r->level->grid;
    float cell[2] = {1, 1}, checked[2];
    fields_require(&f, "rows");
    const json_t *rows = fields_list(&f, "rows"), *origin = fields_any(&f, "origin");
    if (json_is_array(fields_any(&f, "cell_size")))
        fields_floats(&f, "cell_size", 2, cell);
    else if (fields_float(&f, "cell_size", -LIMIT_COORDINATE, LIMIT_COORDINATE, cell))
        cell[1] = cell[0];
    if (cell[0] <= 0 || cell[1] <= 0)
        fields_fail(&f, "cell_size", "must be above 0; a negative level.transform.scale mirrors a level");
    fields_floats(&f, "origin", 2, checked);
    if (grid->tiles)
        fields_fail(&f, "rows", "is given, but level.file has a grid already; give one of them");
    if (!fields_end(&f) || !read_rows(grid, rows, r->err))
        return false;
    grid->cell_size = v2(cell[0], cell[1]);
    grid_place(grid, json_number_value(json_array_get(origin, 0)),
               json_number_value(json_array_get(origin, 1)), by);
    return true;
}

/* Lists of points and of triangles may be flat, or have a list for each. */
typedef struct {
    const json_t *list;
    size_t width, count; /* `count` tuples of `width` numbers */
    bool nested;
} tuples;

static tuples tuples_in(fields *f, const char *key, size_t width, size_t least) {
    tuples t = {fields_list(f, key), width};
    size_t size = json_array_size(t.list);
    t.nested = json_is_array(json_array_get(t.list, 0));
    t.count = t.nested ? size : size / width;
    if (!t.nested && size % width)
        fields_fail(f, key, "has %zu numbers; expected a multiple of %zu", size, width);
    else if (t.count < least)
        fields_fail(f, key, "has %zu entries of %zu numbers; expected at least %zu", t.count, width, least);
    return t;
}

static bool tuple_at(fields *f, const char *key, tuples t, size_t index, double *out) {
    const json_t *list = t.nested ? json_array_get(t.list, index) : t.list;
    for (size_t i = 0; i < t.width; i++) {
        const json_t *item = json_array_get(list, t.nested ? i : index * t.width + i);
        out[i] = json_number_value(item);
        if (!json_is_number(item) || fabs(out[i]) > LIMIT_COORDINATE ||
            (t.nested && json_array_size(list) != t.width))
            fields_fail(f, key, "has %s in entry %zu; expected %zu numbers, each within %d of zero",
                        fields_describe(t.nested ? list : item).text, index, t.width, LIMIT_COORDINATE);
    }
    return !f->failed;
}

static bool read_outline(wire_reader *r, fields *f, const char *key, shape_form form, uint8_t tile) {
    tuples t = tuples_in(f, key, 2, form == SHAPE_POLYGON ? 3 : 2);
    if (f->failed)
        return false;
    vec2 *points = calloc(t.count + 1, sizeof *points);
    if (!points)
        return fail_memory(r->err);
    double xy[2] = {0};
    for (size_t i = 0; i < t.count && tuple_at(f, key, t, i, xy); i++)
        points[i] = v2((float)xy[0], (float)xy[1]);
    bool good = !f->failed && level_add_shape(r->level, form, tile, points, t.count, 0, r->err);
    free(points);
    return good;
}

static bool read_rect(fields *f, const char *key, vec2 *low, vec2 *high) {
    float rect[4];
    if (!fields_floats(f, key, 4, rect))
        return false;
    if (rect[2] < 0 || rect[3] < 0)
        fields_fail(f, key, "is %g wide and %g high; expected [x, y, w, h] with no negative side", rect[2],
                    rect[3]);
    *low = v2(rect[0], rect[1]);
    /* Added as doubles, so that bounds written by level_to_wire() come back to the bit. */
    const json_t *list = fields_any(f, key);
    *high = v2((float)(rect[0] + json_number_value(json_array_get(list, 2))),
               (float)(rect[1] + json_number_value(json_array_get(list, 3))));
    return !f->failed;
}

static bool read_shape(wire_reader *r, const json_t *value, size_t index) {
    fields f = fields_begin(value, r->err, r->warnings, "level.shapes[%zu]", index);
    int material = 0;
    float circle[3];
    vec2 low, high;
    fields_choice(&f, "is", material_names, MATERIAL_COUNT, &material);
    bool is_rect = read_rect(&f, "rect", &low, &high), is_circle = fields_floats(&f, "circle", 3, circle);
    bool is_polygon = fields_any(&f, "polygon"), is_segment = fields_any(&f, "segment");
    if (is_circle && circle[2] <= 0)
        fields_fail(&f, "circle", "has the radius %g; expected [x, y, r] with r above 0", circle[2]);
    if (!fields_end(&f))
        return false;
    if (is_rect + is_circle + is_polygon + is_segment != 1)
        return fail_level(r->err, "%s needs exactly one of rect, circle, polygon and segment", f.path);
    uint8_t tile = material_tiles[material];
    if (is_rect)
        return level_add_box(r->level, tile, low, high, r->err);
    if (is_circle)
        return level_add_shape(r->level, SHAPE_CIRCLE, tile, &(vec2){circle[0], circle[1]}, 1, circle[2],
                               r->err);
    return is_polygon ? read_outline(r, &f, "polygon", SHAPE_POLYGON, tile)
                      : read_outline(r, &f, "segment", SHAPE_POLYLINE, tile);
}

static bool to_corners(fields *f, const char *key, size_t entry, const double *indices, size_t count,
                       uint32_t first, size_t known, uint32_t *out) {
    for (size_t i = 0; i < count; i++) {
        if (indices[i] < 0 || indices[i] >= (double)known || indices[i] != floor(indices[i])) {
            fields_fail(f, key,
                        "has the index %.10g in entry %zu; expected 0 to %zu, as there are %zu vertices",
                        indices[i], entry, known - 1, known);
            return false;
        }
        out[i] = first + (uint32_t)indices[i];
    }
    return true;
}

static bool read_faces(wire_reader *r, fields *f, bool baked, uint32_t first, size_t known) {
    const char *key = baked ? "polygons" : "triangles";
    fields_require(f, key);
    tuples t = tuples_in(f, key, 3, 1);
    for (size_t i = 0; i < t.count && !f->failed; i++) {
        double indices[MOST_CORNERS];
        uint32_t corners[MOST_CORNERS];
        if (baked && t.nested)
            t.width = json_array_size(json_array_get(t.list, i));
        if (t.width < 3 || t.width > MOST_CORNERS)
            fields_fail(f, key, "has a degenerate entry %zu, with %zu corners; expected 3 to %d", i, t.width,
                        MOST_CORNERS);
        if (f->failed || !tuple_at(f, key, t, i, indices) ||
            !to_corners(f, key, i, indices, t.width, first, known, corners) ||
            !(baked ? mesh_add_polygon : mesh_add_face)(&r->level->mesh, corners, t.width, r->err))
            return false;
    }
    return fields_end(f);
}

static bool read_mesh(wire_reader *r, const json_t *value, bool baked) {
    fields f = fields_begin(value, r->err, r->warnings, baked ? "level.navmesh" : "level.mesh");
    if (r->axes.dims != 3)
        return fail_level(r->err, "%s needs a 3D world; set the world's `dims` to 3", f.path);
    fields_require(&f, "vertices");
    if (baked)
        fields_float(&f, "agent_radius", 0, LIMIT_COORDINATE, &r->level->mesh.agent_radius);
    tuples t = tuples_in(&f, "vertices", 3, 3);
    uint32_t first = r->level->mesh.vertices.count;
    double xyz[3];
    for (size_t i = 0; i < t.count && tuple_at(&f, "vertices", t, i, xyz); i++)
        if (!mesh_add_vertex(&r->level->mesh, axes_unflipped(r->axes), xyz, r->err))
            return false;
    return !f.failed && read_faces(r, &f, baked, first, t.count);
}

static vec3 read_size(fields *f, axes a) {
    vec3 size = v3(0, 0, 0);
    fields_point(f, "size", axes_unflipped(a), &size);
    if (size.x < 0 || size.y < 0 || size.z < 0)
        fields_fail(f, "size", "has a negative side; expected whole widths");
    return size;
}

/* Booleans become 0 and 1. NULL if there are no stats. */
static json_t *read_stats(fields *f) {
    json_t *given = fields_map(f, "stats"), *stats = json_object_size(given) ? json_object() : NULL, *value;
    const char *name;
    json_object_foreach(given, name, value) {
        double number = json_is_true(value) ? 1 : json_number_value(value);
        if (json_is_null(value))
            continue;
        if (!(json_is_number(value) || json_is_boolean(value)) || fabs(number) > 1e38)
            fields_fail(f, "stats", "has %s for \"%.64s\"; expected a number", fields_describe(value).text,
                        name);
        else if (json_object_set_new_nocheck(stats, name, json_real((float)number)) != 0)
            f->failed = !fail_memory(f->err);
    }
    return stats;
}

static bool read_object(wire_reader *r, const json_t *value, size_t index) {
    fields f = fields_begin(value, r->err, r->warnings, "level.objects[%zu]", index);
    const char *kind = "", *name = "";
    vec3 pos = v3(0, 0, 0), size = read_size(&f, r->axes);
    fields_require(&f, "kind");
    fields_require(&f, "pos");
    fields_text(&f, "kind", &kind);
    fields_text(&f, "name", &name);
    fields_point(&f, "pos", r->axes, &pos);
    json_t *stats = read_stats(&f);
    bool good = fields_end(&f) && level_add_object(r->level, kind, name, pos, size, stats, r->err);
    json_decref(stats);
    return good;
}

static bool read_zone(wire_reader *r, const json_t *value, size_t index) {
    fields f = fields_begin(value, r->err, r->warnings, "level.zones[%zu]", index);
    const char *name = "";
    vec3 pos = v3(0, 0, 0), size = read_size(&f, r->axes);
    fields_require(&f, "pos");
    fields_require(&f, "size");
    fields_text(&f, "name", &name);
    fields_point(&f, "pos", r->axes, &pos);
    return fields_end(&f) && level_add_zone(r->level, name, pos, size, r->err);
}

static bool number_zones(wire_reader *r) {
    r->zone_numbers = json_object();
    for (uint32_t i = r->level->zones.count; i-- > 0;)
        if (json_object_set_new_nocheck(r->zone_numbers, r->level->zones.items[i].name, json_integer(i)) != 0)
            return fail_memory(r->err);
    return true;
}

/* An end that is left out lies at the centre of its zone. */
static uint32_t read_portal_end(wire_reader *r, fields *f, const char *zone_key, const char *key, vec3 *pos) {
    const char *name = NULL;
    fields_text(f, zone_key, &name);
    const json_t *number = name ? json_object_get(r->zone_numbers, name) : NULL;
    if (name && !number)
        fields_fail(f, zone_key, "is \"%.64s\", but level.zones has no zone of that name", name);
    if (number)
        *pos = r->level->zones.items[json_integer_value(number)].pos;
    else
        fields_require(f, key);
    fields_point(f, key, r->axes, pos);
    return number ? (uint32_t)json_integer_value(number) : NO_ID;
}

static bool read_portal(wire_reader *r, const json_t *value, size_t index) {
    fields f = fields_begin(value, r->err, r->warnings, "level.portals[%zu]", index);
    level_portal portal = {0};
    int how = CROSS_WALK;
    int64_t entity = NO_ID;
    const char *press = NULL;
    fields_choice(&f, "how", crossing_names, CROSS_COUNT, &how);
    portal.from = read_portal_end(r, &f, "from", "entry", &portal.entry);
    portal.to = read_portal_end(r, &f, "to", "exit", &portal.exit);
    portal.one_way = how == CROSS_DROP;
    fields_bool(&f, "one_way", &portal.one_way);
    fields_float(&f, "cost", 0, LIMIT_COORDINATE, &portal.cost);
    fields_integer(&f, "entity", 0, NO_ID, &entity);
    fields_text(&f, "press", &press);
    fields_float(&f, "hold", 0, 3600, &portal.hold_seconds);
    portal.how = (crossing)how;
    portal.entity = (uint32_t)entity;
    portal.press = (char *)press;
    return fields_end(&f) && level_add_portal(r->level, &portal, r->err);
}

static bool read_each(wire_reader *r, const json_t *list,
                      bool (*read)(wire_reader *, const json_t *, size_t)) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!read(r, json_array_get(list, i), i))
            return false;
    return true;
}

/* In 3D, two components stand for the two ground axes. */
static void read_vector(fields *f, const char *key, axes a, vec3 *out) {
    float ground[2];
    if (json_array_size(fields_any(f, key)) != 2)
        fields_point(f, key, a, out);
    else if (fields_floats(f, key, 2, ground))
        *out = v3(ground[0], a.flip * ground[1], out->z);
}

static bool read_transform(wire_reader *r, const json_t *value, level_transform *by) {
    *by = (level_transform){.scale = v3(1, r->axes.flip, 1)};
    if (!value)
        return true;
    fields f = fields_begin(value, r->err, r->warnings, "level.transform");
    float scale;
    if (json_is_array(fields_any(&f, "scale")))
        read_vector(&f, "scale", r->axes, &by->scale);
    else if (fields_float(&f, "scale", -LIMIT_COORDINATE, LIMIT_COORDINATE, &scale))
        by->scale = v3_scale(by->scale, scale);
    if (by->scale.x == 0 || by->scale.y == 0 || by->scale.z == 0)
        fields_fail(&f, "scale",
                    "is 0 along an axis; expected a positive number, or a negative one to mirror");
    read_vector(&f, "offset", r->axes, &by->offset);
    return fields_end(&f);
}

static bool read_file(wire_reader *r, fields *f) {
    level_options options = {.root = r->levels_dir, .axes = r->axes};
    const char *path = NULL;
    fields_text(f, "file", &path);
    fields_text(f, "solid", &options.solid);
    fields_text(f, "level", &options.name);
    fields_bool(f, "projected", &options.projected);
    if (path && !r->levels_dir)
        fields_fail(f, "file",
                    "needs a server started with --levels DIR; or send what `understudy level "
                    "--json` prints for the file");
    return !f->failed && (!path || file_read_level(r->level, path, &options, r->err));
}

static bool read_bounds(level *l, fields *f) {
    vec2 low, high;
    if (!read_rect(f, "bounds", &low, &high))
        return !f->failed;
    if (low.x == high.x || low.y == high.y)
        fields_fail(f, "bounds", "has no area; expected [x, y, w, h]");
    l->low = v3_from(low, 0);
    l->high = v3_from(high, 0);
    return !f->failed;
}

static bool read_value(wire_reader *r, const json_t *value) {
    fields f = fields_begin(value, r->err, r->warnings, "level");
    const json_t *grid = fields_map(&f, "grid"), *shapes = fields_list(&f, "shapes");
    const json_t *mesh = fields_map(&f, "mesh"), *navmesh = fields_map(&f, "navmesh");
    const json_t *objects = fields_list(&f, "objects"), *zones = fields_list(&f, "zones");
    const json_t *portals = fields_list(&f, "portals"), *transform = fields_map(&f, "transform");
    if (!grid && json_object_get(value, "rows"))
        fields_fail(&f, "rows", "is in the wrong place; expected level.grid.rows");
    level *l = r->level;
    level_transform by;
    bool good = read_file(r, &f) && read_bounds(l, &f) && fields_end(&f) &&
                read_transform(r, transform, &by) && read_each(r, shapes, read_shape) &&
                (!mesh || read_mesh(r, mesh, false)) && (!navmesh || read_mesh(r, navmesh, true)) &&
                level_apply_transform(l, by, r->err) && (!grid || read_grid(r, grid, by)) &&
                read_each(r, objects, read_object) && read_each(r, zones, read_zone) && number_zones(r) &&
                read_each(r, portals, read_portal);
    json_decref(r->zone_numbers);
    if (good && l->mesh.vertices.count && (l->grid.tiles || l->shapes.count))
        return fail_level(r->err, "the level has a mesh as well as a grid or shapes; give one or the other");
    return good;
}

bool wire_recognise(const json_t *value) {
    return json_object_get(value, "grid") || json_object_get(value, "shapes") ||
           json_object_get(value, "bounds") || json_object_get(value, "mesh") ||
           json_object_get(value, "navmesh");
}

bool wire_read_saved(level *l, const json_t *value, axes a, fault *err) {
    if (json_object_get(value, "file"))
        return fail_level(err, "a saved level cannot name another `file`");
    return read_value(&(wire_reader){.level = l, .axes = a, .err = err}, value);
}

level *level_from_wire(const json_t *value, axes a, const char *levels_dir, buffer *warnings, fault *err) {
    level *l = level_create(err);
    if (!l || !value || json_is_null(value))
        return l;
    if (!read_value(&(wire_reader){l, a, levels_dir, warnings, err}, value) || !level_finish(l, err)) {
        level_destroy(l);
        return NULL;
    }
    if (warnings && l->mesh.vertices.count && *l->notes)
        buffer_printf(warnings, "level: %s", l->notes);
    return l;
}
