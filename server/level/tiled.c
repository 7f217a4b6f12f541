/* Tiled maps (.tmx, .tmj, .json): the map's grid and its tree of layers. Hidden layers count like any other,
 * since that is where people keep their collision. */
#include "level/tiled.h"

#include <string.h>

#include "base/names.h"

enum { MOST_GROUP_DEPTH = 32, FARTHEST_CHUNK = 1 << 24 };

static void read_lattice(draft *d, const json_t *map) {
    static const char *const orientations[] = {"orthogonal", "isometric", "staggered", "hexagonal"};
    enum { ORTHOGONAL, ISOMETRIC, STAGGERED, HEXAGONAL };
    const char *name = *doc_text(map, "orientation") ? doc_text(map, "orientation") : "orthogonal";
    int orientation = name_index(name, orientations, COUNT_OF(orientations));
    if (orientation < 0)
        doc_fail(d->source, map, "the orientation \"%.32s\" is not supported; %s", name,
                 name_hint(name, orientations, COUNT_OF(orientations)).text);
    lattice *l = &d->lattice;
    d->cell = l->tile = doc_size(d->source, map, "tilewidth", "tileheight");
    float width = (float)doc_whole(d->source, map, "width", 0, INT32_MAX, 0);
    float height = (float)doc_whole(d->source, map, "height", 0, INT32_MAX, 0);
    if (orientation == ISOMETRIC) {
        l->kind = d->source->options.projected ? LATTICE_DIAMOND : LATTICE_ISOMETRIC;
        l->top_x = height * l->tile.x / 2;
        d->cell.x = l->tile.y;
        if (l->kind == LATTICE_ISOMETRIC)
            level_note(d->level, "isometric: x and y run along the map's own axes, as its objects' do; "
                                 "--projected gives screen pixels\n");
    } else if (orientation >= STAGGERED) {
        l->kind = LATTICE_STAGGERED;
        l->tile =
            v2(maxf(2 * floorf(l->tile.x / 2), 2), maxf(2 * floorf(l->tile.y / 2), 2)); /* as Tiled rounds */
        l->hexagons = orientation == HEXAGONAL;
        l->side = l->hexagons ? doc_number(d->source, map, "hexsidelength", 0) : 0;
        l->shift_columns = doc_is(map, "staggeraxis", "x");
        l->shift_even = doc_is(map, "staggerindex", "even");
    }
    if (doc_as_truth(json_object_get(map, "infinite")))
        return;
    d->size = v2(width * d->cell.x, height * d->cell.y);
    if (width < 1 || height < 1 || width > LIMIT_LEVEL_SIDE || height > LIMIT_LEVEL_SIDE)
        doc_fail(d->source, map, "the map is %.0f by %.0f cells; expected 1 to the limit of %d a side", width,
                 height, LIMIT_LEVEL_SIDE);
}

static int by_first_number(const void *a, const void *b) {
    const tileset_use *first = a, *second = b;
    if (first->first_number != second->first_number)
        return first->first_number < second->first_number ? -1 : 1;
    return (first->tileset > second->tileset) - (first->tileset < second->tileset);
}

static void read_tilesets(tiled_reader *r, const json_t *map) {
    DOC_EACH(entry, json_object_get(map, "tilesets")) {
        tileset_use use = {.first_number =
                               (uint32_t)doc_whole(r->source, entry, "firstgid", 0, CELL_NUMBER, 1)};
        use.tileset = tiled_open_tileset(r, entry, &r->source->path);
        if (use.tileset == NO_ID)
            return;
        if (!array_push(&r->uses, use))
            source_fail_memory(r->source);
    }
    if (r->uses.count)
        qsort(r->uses.items, r->uses.count, sizeof *r->uses.items, by_first_number);
}

static void read_patch(tiled_reader *r, layer *l, const json_t *layer_node, const json_t *node) {
    const draft *d = r->draft;
    int64_t x = doc_whole(r->source, node, "x", -FARTHEST_CHUNK, FARTHEST_CHUNK, 0);
    int64_t y = doc_whole(r->source, node, "y", -FARTHEST_CHUNK, FARTHEST_CHUNK, 0);
    int64_t width =
        doc_whole(r->source, node, "width", 0, INT32_MAX, (int64_t)(d->size.x / d->cell.x + 0.5f));
    int64_t height =
        doc_whole(r->source, node, "height", 0, INT32_MAX, (int64_t)(d->size.y / d->cell.y + 0.5f));
    uint32_t *cells = draft_add_patch(r->draft, l, x, y, width, height);
    if (cells)
        tiled_decode(r, layer_node, json_object_get(node, "data"), cells, (size_t)(width * height));
}

static void read_cells(tiled_reader *r, layer *l, const json_t *node) {
    const json_t *chunks = json_object_get(node, "chunks");
    const char *text = doc_text(node, "data");
    DOC_EACH(chunk, chunks) {
        read_patch(r, l, node, chunk);
    }
    if (chunks)
        r->draft->size = v2(0, 0);
    else if (r->draft->size.x > 0 || text[strspn(text, " \t\r\n")] ||
             json_array_size(json_object_get(node, "data")))
        read_patch(r, l, node, node);
    if (!draft_index_cells(r->draft, l))
        return;
    for (piece *p = l->pieces.items; p && p < l->pieces.items + l->pieces.count; p++) {
        const tileset_use *use = tiled_find_use(r, p->number);
        piece tile;
        if (!use || !tiled_describe_tile(r, use->tileset, p->number - use->first_number, &tile))
            continue;
        tile.number = p->number;
        tile.uses = p->uses;
        memcpy(tile.value, p->value, sizeof tile.value);
        *p = tile;
    }
}

static void read_layers(tiled_reader *r, const json_t *owner, uint32_t parent, int depth);

static void read_layer(tiled_reader *r, const json_t *node, uint32_t parent, int depth) {
    draft *d = r->draft;
    layer_kind kind = doc_is(node, "type", "group")         ? LAYER_GROUP
                      : doc_is(node, "type", "objectgroup") ? LAYER_OBJECTS
                                                            : LAYER_TILES;
    layer *l = draft_add_layer(d, kind, doc_text(node, "name"));
    if (!l)
        return;
    l->labels.class_name = doc_text(node, "class");
    l->labels.properties[0] = tiled_properties(d, json_object_get(node, "properties"));
    l->parent = parent;
    vec2 offset = doc_pair(r->source, node, "offsetx", "offsety", v2(0, 0));
    offset.x += d->lattice.kind == LATTICE_ISOMETRIC ? d->lattice.top_x : 0;
    l->offset = v2_add(lattice_from_screen(&d->lattice, offset),
                       parent == NO_ID ? v2(0, 0) : d->layers.items[parent].offset);
    if (kind == LAYER_GROUP)
        read_layers(r, node, d->layers.count - 1, depth + 1);
    else if (kind == LAYER_TILES)
        read_cells(r, l, node);
    DOC_EACH(object, kind == LAYER_OBJECTS ? json_object_get(node, "objects") : NULL) {
        if (!r->source->failed)
            tiled_read_object(r, l, object);
    }
    long long line = json_integer_value(json_object_get(node, DOC_LINE));
    if (r->source->failed && line && kind == LAYER_TILES)
        fault_prefix(r->source->err, "line %lld: layer \"%.64s\": ", line, doc_text(node, "name"));
    else if (r->source->failed && kind != LAYER_GROUP)
        fault_prefix(r->source->err, "layer \"%.64s\": ", doc_text(node, "name"));
}

static void read_layers(tiled_reader *r, const json_t *owner, uint32_t parent, int depth) {
    if (depth > MOST_GROUP_DEPTH)
        doc_fail(r->source, owner, "groups are nested deeper than the limit of %d", MOST_GROUP_DEPTH);
    DOC_EACH(node, json_object_get(owner, "layers")) {
        if (!r->source->failed && !doc_is(node, "type", "imagelayer"))
            read_layer(r, node, parent, depth);
    }
}

void tiled_read(draft *d, json_t *root) {
    tiled_reader r = {.draft = d, .source = d->source, .opened = draft_keep(d, json_object())};
    if (tmx_normalise(d->source, root)) {
        read_lattice(d, root);
        read_tilesets(&r, root);
        read_layers(&r, root, NO_ID, 0);
    }
    array_free(&r.tilesets);
    array_free(&r.uses);
    array_free(&r.tiles);
    buffer_free(&r.bytes);
}
