/* Tiled's tilesets, in the map or in files of their own: what each tile is called, its properties and its
 * collision shapes. Pictures are never opened. */
#include <stdio.h>
#include <string.h>

#include "level/tiled.h"

const char *tiled_class(const json_t *node) {
    return *doc_text(node, "class") ? doc_text(node, "class") : doc_text(node, "type");
}

static json_t *property_value(const json_t *property) {
    json_t *value = json_object_get(property, "value");
    if (doc_is(property, "type", "bool"))
        return json_boolean(doc_as_truth(value));
    return value ? value : json_object_get(property, DOC_TEXT);
}

/* The members of a property that is a class count as properties themselves. */
static void add_properties(draft *d, const json_t **map, const json_t *list) {
    DOC_EACH(property, list) {
        if (doc_is(property, "type", "class"))
            add_properties(
                d, map,
                json_object_get(property, json_object_get(property, DOC_TAG) ? "properties" : "value"));
        else
            draft_property(d, map, doc_text(property, "name"), property_value(property));
    }
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)list, name, value) { /* a class's members, or JSON before Tiled 1.2 */
        if (json_is_object(value))
            add_properties(d, map, value);
        else
            draft_property(d, map, name, value);
    }
}

const json_t *tiled_properties(draft *d, const json_t *list) {
    const json_t *map = NULL;
    add_properties(d, &map, list);
    return map;
}

static bool index_tiles(tiled_reader *r, tileset *set) {
    json_t *tiles = json_object_get(set->node, "tiles"), *properties;
    set->tiles = json_is_object(tiles) ? tiles : draft_keep(r->draft, json_object());
    set->described = draft_keep(r->draft, json_object());
    DOC_EACH(tile, tiles) {
        char id[24];
        snprintf(id, sizeof id, "%lld", (long long)doc_whole(r->source, tile, "id", 0, CELL_NUMBER, 0));
        if (json_object_set(set->tiles, id, tile) != 0)
            return source_fail_memory(r->source);
    }
    const char *id;
    json_object_foreach(json_object_get(set->node, "tileproperties"), id, properties) { /* before Tiled 1.2 */
        if ((!json_is_object(json_object_get(set->tiles, id)) &&
             json_object_set_new(set->tiles, id, json_object()) != 0) ||
            json_object_set(json_object_get(set->tiles, id), "properties", properties) != 0)
            return source_fail_memory(r->source);
    }
    return !r->source->failed;
}

static uint32_t add_tileset(tiled_reader *r, const json_t *node) {
    tileset set = {.node = node,
                   .properties = tiled_properties(r->draft, json_object_get(node, "properties"))};
    set.size = doc_pair(r->source, node, "tilewidth", "tileheight", r->draft->lattice.tile);
    set.offset = doc_pair(r->source, json_object_get(node, "tileoffset"), "x", "y", v2(0, 0));
    if (index_tiles(r, &set) && !array_push(&r->tilesets, set))
        source_fail_memory(r->source);
    return r->source->failed ? NO_ID : r->tilesets.count - 1;
}

uint32_t tiled_open_tileset(tiled_reader *r, const json_t *entry, const source_path *from) {
    const char *reference = doc_text(entry, "source");
    if (r->source->failed)
        return NO_ID;
    /* ":/" starts the name of a tileset that is built into the editor, and holds only pictures. */
    if (!*reference || strncmp(reference, ":/", 2) == 0)
        return add_tileset(r, entry);
    source_path path = source_beside(from, reference);
    const json_t *known = json_object_get(r->opened, path.text);
    if (json_is_integer(known))
        return (uint32_t)json_integer_value(known);
    json_t *node = draft_keep(r->draft, doc_open(r->source, &path, "tileset"));
    if (!node || !tmx_normalise(r->source, node))
        return NO_ID;
    if (!json_object_get(node, "tilewidth") || json_object_get(node, "layers"))
        source_fail(r->source, "this is not a Tiled tileset");
    uint32_t index = add_tileset(r, node);
    if (index == NO_ID)
        fault_prefix(r->source->err, "tileset %s: ", path.text);
    else if (json_object_set_new_nocheck(r->opened, path.text, json_integer(index)) != 0)
        source_fail_memory(r->source);
    return r->source->failed ? NO_ID : index;
}

const tileset_use *tiled_find_use(tiled_reader *r, uint32_t number) {
    uint32_t low = 0, high = r->uses.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (r->uses.items[middle].first_number <= number)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &r->uses.items[low - 1] : NULL;
}

static void add_collision_shapes(tiled_reader *r, const tileset *set, const json_t *node, piece *tile) {
    draft *d = r->draft;
    const json_t *grid = json_object_get(set->node, "grid");
    lattice view = {.kind = LATTICE_DIAMOND};
    bool isometric = doc_is(grid, "orientation", "isometric");
    if (isometric) {
        view.tile = doc_size(r->source, grid, "width", "height");
        view.top_x = view.tile.x / 2;
    }
    uint32_t first_point = d->points.count;
    DOC_EACH(object, json_object_get(json_object_get(node, "objectgroup"), "objects")) {
        tiled_add_outline(d, object, isometric ? &view : NULL);
        /* People often label the shape instead of its tile. */
        if (object_count == 1 && !*tile->labels.class_name)
            tile->labels.class_name = tiled_class(object);
        if (object_count == 1)
            tile->labels.properties[1] = tiled_properties(d, json_object_get(object, "properties"));
    }
    for (uint32_t i = first_point; isometric && i < d->points.count; i++)
        d->points.items[i].y += tile->size.y - view.tile.y;
    tile->has_collision_shapes = d->outlines.count > tile->first_outline;
}

/* Nez gives a slope by how far its two ends are below the top of the tile. */
static void add_slope(draft *d, const piece *tile) {
    double left, right;
    if (tile->has_collision_shapes || !doc_as_truth(labels_property(&tile->labels, "slope", NULL)) ||
        !doc_as_number(labels_property(&tile->labels, "slopetopleft", NULL), &left) ||
        !doc_as_number(labels_property(&tile->labels, "slopetopright", NULL), &right))
        return;
    vec2 *points = draft_add_outline(d, SHAPE_POLYGON, 4), size = tile->size;
    if (!points)
        return;
    points[0] = v2(0, left >= size.y - 1 ? size.y : (float)left);
    points[1] = v2(size.x, right >= size.y - 1 ? size.y : (float)right);
    points[2] = size;
    points[3] = v2(0, size.y);
}

vec2 tiled_stretch(const tileset *set, vec2 picture, vec2 box, vec2 point) {
    vec2 drawn = box;
    if (doc_is(set->node, "fillmode", "preserve-aspect-fit"))
        drawn = v2_scale(picture, minf(box.x / picture.x, box.y / picture.y));
    return v2((box.x - drawn.x) / 2 + point.x / picture.x * drawn.x,
              (box.y - drawn.y) / 2 + point.y / picture.y * drawn.y);
}

/* A tileset may have its pictures drawn at the size of the map's cells. */
static void fit_to_grid(draft *d, const tileset *set, piece *tile, uint32_t first_point) {
    vec2 cell = d->lattice.tile;
    for (uint32_t i = first_point; i < d->points.count; i++)
        d->points.items[i] = tiled_stretch(set, tile->size, cell, d->points.items[i]);
    tile->size = cell;
}

bool tiled_describe_tile(tiled_reader *r, uint32_t set_index, uint32_t id, piece *out) {
    draft *d = r->draft;
    const tileset *set = &r->tilesets.items[set_index];
    char key[16];
    snprintf(key, sizeof key, "%u", id);
    json_t *node = json_object_get(set->tiles, key);
    const json_t *described = json_object_get(set->described, key);
    if (described) {
        *out = r->tiles.items[json_integer_value(described)];
        return true;
    }
    *out = (piece){.labels = {"", tiled_class(node)}, .pos = set->offset, .first_outline = d->outlines.count};
    out->labels.properties[0] = tiled_properties(d, json_object_get(node, "properties"));
    out->labels.properties[2] = set->properties;
    out->size = doc_pair(r->source, node, "width", "height",
                         doc_pair(r->source, node, "imagewidth", "imageheight", set->size));
    out->size = v2(maxf(out->size.x, 1e-3f), maxf(out->size.y, 1e-3f));
    uint32_t first_point = d->points.count;
    add_collision_shapes(r, set, node, out);
    add_slope(d, out);
    if (doc_is(set->node, "tilerendersize", "grid"))
        fit_to_grid(d, set, out, first_point);
    out->outline_count = d->outlines.count - out->first_outline;
    if (node && (json_object_set_new(set->described, key, json_integer(r->tiles.count)) != 0 ||
                 !array_push(&r->tiles, *out)))
        source_fail_memory(r->source);
    return !r->source->failed;
}
