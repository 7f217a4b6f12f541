/* A level, written as the wire's `level` value in the game's axes. Jansson's calls pass a NULL on, so running
 * out of memory anywhere shows as one failed append further up. */
#include "level/readers.h"
#include "level/text_grid.h"

/* Each takes over both values, and gives NULL if either is. */
static json_t *append(json_t *list, json_t *item) {
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

static json_t *put(json_t *map, const char *key, json_t *value) {
    if (json_object_set_new(map, key, value) == 0)
        return map;
    json_decref(map);
    return NULL;
}

static json_t *number(double value) {
    return value == floor(value) && fabs(value) < 1e15 ? json_integer((json_int_t)value) : json_real(value);
}

static json_t *append_point(json_t *list, axes a, vec3 point) {
    float game[3];
    axes_out(a, point, game);
    for (int i = 0; i < a.dims; i++)
        list = append(list, number(game[i]));
    return list;
}

static json_t *point(axes a, vec3 p) {
    return append_point(json_array(), a, p);
}

static json_t *pair(double x, double y) {
    return append(append(json_array(), number(x)), number(y));
}

static json_t *write_grid(const level_grid *grid, axes a) {
    char *text = malloc((size_t)grid->width), symbols[UINT8_MAX + 1];
    json_t *rows = text ? json_array() : NULL;
    for (int tile = 0; tile <= UINT8_MAX; tile++)
        symbols[tile] = grid_symbol((uint8_t)tile);
    for (int row = 0; rows && row < grid->height; row++) {
        for (int column = 0; column < grid->width; column++)
            text[column] = symbols[grid_tile(grid, column, a.flip < 0 ? grid->height - 1 - row : row)];
        rows = append(rows, json_stringn_nocheck(text, (size_t)grid->width));
    }
    free(text);
    vec2 cell = grid->cell_size;
    double y = a.flip < 0 ? -(grid->origin.y + (double)grid->height * cell.y) : grid->origin.y;
    json_t *value = put(json_object(), "rows", rows);
    value = put(value, "cell_size", cell.x == cell.y ? number(cell.x) : pair(cell.x, cell.y));
    return put(value, "origin", pair(grid->origin.x, y));
}

static json_t *write_shape(const level *l, uint32_t index, axes a) {
    const level_shape *shape = &l->shapes.items[index];
    const vec2 *points = l->points.items + shape->first_point;
    json_t *value = json_object();
    if (shape->form == SHAPE_CIRCLE) {
        value = put(value, "circle", append(pair(points->x, a.flip * points->y), number(shape->radius)));
    } else {
        json_t *list = json_array();
        for (uint32_t i = 0; i < shape->point_count; i++)
            list = append(list, pair(points[i].x, a.flip * points[i].y));
        value = put(value, shape->form == SHAPE_POLYGON ? "polygon" : "segment", list);
    }
    for (int i = 1; i < MATERIAL_COUNT; i++)
        if (shape->tile == material_tiles[i])
            value = put(value, "is", json_string(material_names[i]));
    return value;
}

static json_t *write_bounds(const level *l, axes a) {
    float y = a.flip < 0 ? -l->high.y : l->low.y;
    return append(append(pair(l->low.x, y), number((double)l->high.x - l->low.x)),
                  number((double)l->high.y - l->low.y));
}

static json_t *write_mesh(const level_mesh *mesh, bool baked, axes a) {
    const uint32_t *indices = baked ? mesh->polygons.items : mesh->triangles.items;
    uint32_t count = baked ? mesh->polygons.count : mesh->triangles.count, first = UINT32_MAX, last = 0;
    for (uint32_t i = 0; i < count; i++) {
        first = indices[i] < first ? indices[i] : first;
        last = indices[i] > last ? indices[i] : last;
    }
    json_t *vertices = json_array(), *faces = json_array();
    for (uint32_t i = first; i <= last; i++)
        vertices = append_point(vertices, a, mesh->vertices.items[i]);
    for (uint32_t i = 0; !baked && i < count; i++)
        faces = append(faces, json_integer(indices[i] - first));
    for (uint32_t i = 0; baked && i < mesh->polygon_sizes.count; i++) {
        json_t *corners = json_array();
        for (uint32_t k = 0; k < mesh->polygon_sizes.items[i]; k++)
            corners = append(corners, json_integer(*indices++ - first));
        faces = append(faces, corners);
    }
    json_t *value = put(put(json_object(), "vertices", vertices), baked ? "polygons" : "triangles", faces);
    return baked && mesh->agent_radius > 0 ? put(value, "agent_radius", number(mesh->agent_radius)) : value;
}

static json_t *write_place(json_t *value, const char *name, vec3 pos, vec3 size, axes a) {
    if (*name)
        value = put(value, "name", json_string(name));
    return put(put(value, "pos", point(a, pos)), "size", point(axes_unflipped(a), size));
}

static json_t *write_object(const level *l, uint32_t index, axes a) {
    const level_object *object = &l->objects.items[index];
    json_t *value = put(json_object(), "kind", json_string(object->kind));
    value = write_place(value, object->name, object->pos, object->size, a);
    if (!object->stats)
        return value;
    /* A deep copy would mark the original while it walks it, and other threads may be reading that. */
    json_t *stats = json_object(), *stat;
    const char *name;
    json_object_foreach(object->stats, name, stat) {
        stats = put(stats, name, number(json_number_value(stat)));
    }
    return put(value, "stats", stats);
}

static json_t *write_zone(const level *l, uint32_t index, axes a) {
    const level_zone *zone = &l->zones.items[index];
    return write_place(json_object(), zone->name, zone->pos, zone->size, a);
}

static json_t *write_portal(const level *l, uint32_t index, axes a) {
    const level_portal *portal = &l->portals.items[index];
    json_t *value = put(json_object(), "how", json_string(crossing_names[portal->how]));
    value = put(put(value, "entry", point(a, portal->entry)), "exit", point(a, portal->exit));
    value = put(value, "one_way", json_boolean(portal->one_way));
    if (portal->from != NO_ID)
        value = put(value, "from", json_string(l->zones.items[portal->from].name));
    if (portal->to != NO_ID)
        value = put(value, "to", json_string(l->zones.items[portal->to].name));
    if (portal->cost > 0)
        value = put(value, "cost", number(portal->cost));
    if (portal->entity != NO_ID)
        value = put(value, "entity", json_integer(portal->entity));
    if (portal->press)
        value = put(value, "press", json_string(portal->press));
    return portal->hold_seconds > 0 ? put(value, "hold", number(portal->hold_seconds)) : value;
}

static json_t *put_each(json_t *value, const char *key, const level *l, uint32_t count, axes a,
                        json_t *(*write)(const level *, uint32_t, axes)) {
    if (count == 0)
        return value;
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++)
        list = append(list, write(l, i, a));
    return put(value, key, list);
}

json_t *level_to_wire(const level *l, axes a) {
    json_t *value = json_object();
    if (l->grid.tiles)
        value = put(value, "grid", write_grid(&l->grid, a));
    else if (l->mesh.vertices.count == 0 && l->low.x < l->high.x)
        value = put(value, "bounds", write_bounds(l, a));
    if (l->mesh.triangles.count)
        value = put(value, "mesh", write_mesh(&l->mesh, false, a));
    if (l->mesh.polygons.count)
        value = put(value, "navmesh", write_mesh(&l->mesh, true, a));
    value = put_each(value, "shapes", l, l->shapes.count, a, write_shape);
    value = put_each(value, "objects", l, l->objects.count, a, write_object);
    value = put_each(value, "zones", l, l->zones.count, a, write_zone);
    return put_each(value, "portals", l, l->portals.count, a, write_portal);
}
