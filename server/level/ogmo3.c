/* Ogmo Editor 3 levels (.json). The project (.ogmo) is used if it lies nearby, for the sizes of entities. */
#include <stdio.h>
#include <string.h>

#include "base/fields.h"
#include "level/ogmo.h"

typedef struct {
    draft *draft;
    source *source;
    json_t *entities; /* name -> definition */
    bool degrees;
} ogmo3_reader;

/* The ways a layer can hold its cells. */
static const struct {
    const char *key;
    ogmo_numbering numbering;
    bool rows;
} forms[] = {{"data", OGMO_TILE, false},         {"data2D", OGMO_TILE, true},
             {"dataCoords", OGMO_COORDS, false}, {"dataCoords2D", OGMO_COORDS, true},
             {"grid", OGMO_CHARACTER, false},    {"grid2D", OGMO_CHARACTER, true}};

static bool cell_number(const json_t *value, ogmo_numbering numbering, uint32_t *out) {
    double x, y = 0;
    if (numbering == OGMO_CHARACTER && json_is_string(value)) {
        const char *text = json_string_value(value);
        *out = 0;
        for (size_t i = 0; i < 3 && text[i] && strcmp(text, "0") != 0; i++)
            *out = *out << 7 | (text[i] & 0x7f);
        return true;
    }
    if (!doc_as_number(numbering == OGMO_COORDS ? json_array_get(value, 0) : value, &x) ||
        (numbering == OGMO_COORDS && x >= 0 && !doc_as_number(json_array_get(value, 1), &y)))
        return false;
    *out = numbering == OGMO_CHARACTER ? (x > 0 && x < 10 ? '0' + (uint32_t)x : 0)
                                       : ogmo_tile_number(numbering, x, y);
    return true;
}

static void read_entries(source *s, const json_t *data, size_t form, uint32_t *cells, size_t width,
                         size_t height) {
    size_t expected = forms[form].rows ? height : width * height;
    if (forms[form].rows ? !json_is_array(json_array_get(data, 0)) : json_array_size(data) != expected)
        source_fail(s, "%s has %zu entries, but gridCellsX and gridCellsY make %zu", forms[form].key,
                    json_array_size(data), expected);
    for (size_t i = 0; i < width * height && !s->failed; i++) {
        const json_t *value = forms[form].rows ? json_array_get(json_array_get(data, i / width), i % width)
                                               : json_array_get(data, i);
        /* The editor can leave rows short when a level is resized. */
        if (value && !cell_number(value, forms[form].numbering, &cells[i]))
            source_fail(s, "the cell in row %zu, column %zu is %s", i / width, i % width,
                        fields_describe(value).text);
    }
}

static void read_cells(ogmo3_reader *r, layer *l, const json_t *node, size_t form) {
    source *s = r->source;
    vec2 size = r->draft->size;
    size_t width = (size_t)doc_whole(s, node, "gridCellsX", 0, INT32_MAX, (int64_t)ceilf(size.x / l->cell.x));
    size_t height =
        (size_t)doc_whole(s, node, "gridCellsY", 0, INT32_MAX, (int64_t)ceilf(size.y / l->cell.y));
    uint32_t *cells = draft_add_patch(r->draft, l, 0, 0, (int64_t)width, (int64_t)height);
    const json_t *data = json_object_get(node, forms[form].key);
    if (cells && forms[form].numbering == OGMO_TILE && !forms[form].rows) {
        doc_read_cells(s, data, cells, width * height);
        for (size_t i = 0; i < width * height; i++)
            cells[i] = ogmo_tile_number(OGMO_TILE, (int32_t)cells[i], 0);
    } else if (cells) {
        read_entries(s, data, form, cells, width, height);
    }
    ogmo_index_cells(r->draft, l, forms[form].numbering);
}

static void read_entity(ogmo3_reader *r, layer *l, const json_t *node) {
    source *s = r->source;
    const json_t *definition = json_object_get(r->entities, doc_text(node, "name"));
    vec2 usual = doc_pair(s, json_object_get(definition, "size"), "x", "y", l->cell);
    vec2 origin = doc_pair(s, json_object_get(definition, "origin"), "x", "y", v2(0, 0));
    vec2 size = doc_pair(s, node, "width", "height", usual), at = doc_pair(s, node, "x", "y", v2(0, 0));
    origin = doc_pair(s, node, "originX", "originY", origin);
    float angle = doc_number(s, node, "rotation", 0);
    piece *object = draft_add_box(r->draft, l, v2_sub(at, origin), size, at, ogmo_turn(angle, r->degrees));
    if (!object)
        return;
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(node, "values"), name, value) {
        draft_property(r->draft, &object->labels.properties[0], name, value);
    }
    const json_t *nodes = json_object_get(node, "nodes");
    ogmo_finish_entity(s, object, node, doc_text(node, "name"),
                       json_array_get(nodes, json_array_size(nodes) - 1), at);
}

static void read_layer(ogmo3_reader *r, const json_t *node) {
    size_t form = 0;
    while (form < COUNT_OF(forms) && !json_object_get(node, forms[form].key))
        form++;
    bool has_cells = form < COUNT_OF(forms);
    if (!has_cells && !json_object_get(node, "entities"))
        return; /* decals are pictures */
    layer_kind kind = !has_cells                                ? LAYER_OBJECTS
                      : forms[form].numbering == OGMO_CHARACTER ? LAYER_VALUES
                                                                : LAYER_TILES;
    layer *l = draft_add_layer(r->draft, kind, doc_text(node, "name"));
    if (!l)
        return;
    r->draft->cell = l->cell = doc_size(r->source, node, "gridCellWidth", "gridCellHeight");
    l->offset = doc_pair(r->source, node, "offsetX", "offsetY", v2(0, 0));
    if (has_cells)
        read_cells(r, l, node, form);
    DOC_EACH(entity, has_cells ? NULL : json_object_get(node, "entities")) {
        read_entity(r, l, entity);
    }
    if (r->source->failed)
        fault_prefix(r->source->err, "layer \"%.64s\": ", l->labels.name);
}

void ogmo3_read(draft *d, const json_t *root) {
    const json_t *project = ogmo_find_project(d, ".ogmo");
    ogmo3_reader r = {d, d->source, draft_keep(d, json_object()),
                      json_is_false(json_object_get(project, "anglesRadians"))};
    DOC_EACH(entity, json_object_get(project, "entities")) {
        if (json_object_set(r.entities, doc_text(entity, "name"), entity) != 0)
            source_fail_memory(d->source);
    }
    d->size = doc_size(d->source, root, "width", "height");
    DOC_EACH(node, json_object_get(root, "layers")) {
        read_layer(&r, node);
    }
}
