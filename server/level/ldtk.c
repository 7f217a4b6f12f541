/* LDtk projects (.ldtk) and their separate level files (.ldtkl), from the versions that listed an IntGrid's
 * cells one by one to those with several worlds. A level is read in its own pixels, not the world's. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/fields.h"
#include "level/draft.h"

typedef struct {
    draft *draft;
    source *source;
    const json_t *definitions; /* NULL for a level file without its project */
    json_t *entities;          /* identifier -> definition */
} ldtk_reader;

static const json_t *find_by(const json_t *list, const char *key, const json_t *value) {
    DOC_EACH(item, list) {
        if (value && json_equal(json_object_get(item, key), value))
            return item;
    }
    return NULL;
}

static const json_t *definition_of(const ldtk_reader *r, const char *list, const json_t *node,
                                   const char *key) {
    return find_by(json_object_get(r->definitions, list), "uid", json_object_get(node, key));
}

static void read_int_grid(ldtk_reader *r, const json_t *node, uint32_t *cells, size_t count) {
    const json_t *values = json_object_get(node, "intGridCsv");
    if (!values) { /* before 0.8, with values that counted from 0 */
        DOC_EACH(cell, json_object_get(node, "intGrid")) {
            int64_t at = doc_whole(r->source, cell, "coordId", 0, (int64_t)count - 1, 0);
            cells[at] = (uint32_t)(doc_whole(r->source, cell, "v", -1, MOST_TILE_NUMBER, 0) + 1);
        }
        return;
    }
    doc_read_cells(r->source, values, cells, count);
}

/* The layer's piece for each number, in the draft's scratch table; `on` false clears it again. */
static void index_pieces(draft *d, const layer *l, bool on) {
    for (uint32_t i = 0; i < l->pieces.count; i++)
        d->piece_of_number.items[l->pieces.items[i].number] = on ? i + 1 : 0;
}

static piece *piece_numbered(const draft *d, const layer *l, double number) {
    uint32_t place =
        number >= 0 && number < d->piece_of_number.count ? d->piece_of_number.items[(uint32_t)number] : 0;
    return place ? &l->pieces.items[place - 1] : NULL;
}

static void name_values(ldtk_reader *r, layer *l, const json_t *definition) {
    DOC_EACH(value, json_object_get(definition, "intGridValues")) {
        piece *p = piece_numbered(r->draft, l, doc_number(r->source, value, "value", (float)value_index + 1));
        if (!p || *p->labels.name)
            continue;
        p->labels.name = doc_text(value, "identifier");
        const json_t *group = find_by(json_object_get(definition, "intGridValuesGroups"), "uid",
                                      json_object_get(value, "groupUid"));
        p->labels.class_name = doc_text(group, "identifier");
    }
}

/* Tiles may be stacked, as moss on a wall is. Each that lies on another gets a patch of its own. */
static void read_tiles(ldtk_reader *r, const json_t *tiles, layer *l, uint32_t *cells) {
    int width = l->patches.items[0].width, height = l->patches.items[0].height;
    DOC_EACH(tile, tiles) {
        const json_t *px = json_object_get(tile, "px");
        double column = floor(json_number_value(json_array_get(px, 0)) / l->cell.x);
        double row = floor(json_number_value(json_array_get(px, 1)) / l->cell.y);
        uint32_t number = (uint32_t)doc_whole(r->source, tile, "t", 0, MOST_TILE_NUMBER, 0) + 1;
        if (!(column >= 0 && column < width && row >= 0 && row < height))
            continue;
        uint32_t *cell = &cells[(size_t)row * (size_t)width + (size_t)column];
        if (*cell && *cell != number)
            cell = draft_add_patch(r->draft, l, (int64_t)column, (int64_t)row, 1, 1);
        if (cell)
            *cell = number;
    }
}

/* A tile's enum tags become properties that are true, and the last that has a meaning its class. */
static void tag_tiles(ldtk_reader *r, layer *l, const json_t *tileset) {
    for (uint32_t i = 0; i < l->pieces.count; i++)
        snprintf(l->pieces.items[i].value, sizeof l->pieces.items[i].value, "%u",
                 l->pieces.items[i].number - 1);
    DOC_EACH(tag, json_object_get(tileset, "enumTags")) {
        const char *name = doc_text(tag, "enumValueId");
        bool has_meaning = role_of_name(name, NAME_OF_CLASS) != ROLE_NONE;
        DOC_EACH(id, json_object_get(tag, "tileIds")) {
            piece *p = piece_numbered(r->draft, l, json_number_value(id) + 1);
            if (p)
                draft_property(r->draft, &p->labels.properties[0], name, json_true());
            if (p && has_meaning)
                p->labels.class_name = name;
        }
    }
}

static void read_cells(ldtk_reader *r, layer *l, const json_t *node) {
    int64_t width = doc_whole(r->source, node, "__cWid", 0, INT32_MAX, 0);
    int64_t height = doc_whole(r->source, node, "__cHei", 0, INT32_MAX, 0);
    uint32_t *cells = draft_add_patch(r->draft, l, 0, 0, width, height);
    if (!cells)
        return;
    if (l->kind == LAYER_VALUES)
        read_int_grid(r, node, cells, (size_t)(width * height));
    else
        read_tiles(r, json_object_get(node, l->kind == LAYER_TILES ? "gridTiles" : "autoLayerTiles"), l,
                   cells);
    if (!draft_index_cells(r->draft, l))
        return;
    index_pieces(r->draft, l, true);
    if (l->kind == LAYER_VALUES)
        name_values(r, l, definition_of(r, "layers", node, "layerDefUid"));
    else
        tag_tiles(r, l, definition_of(r, "tilesets", node, "__tilesetDefUid"));
    index_pieces(r->draft, l, false);
}

static vec2 read_pair(source *s, const json_t *node, const char *key, vec2 absent) {
    const json_t *list = json_object_get(node, key);
    double x, y;
    if (doc_as_number(json_array_get(list, 0), &x) && doc_as_number(json_array_get(list, 1), &y))
        return v2((float)x, (float)y);
    if (list)
        source_fail(s, "%s is %s; expected two numbers", key, fields_describe(list).text);
    return absent;
}

/* The last point of a Point field, or of a list of them, is where the entity's path ends. */
static void read_path(source *s, const layer *l, piece *object, const json_t *value) {
    value = json_is_array(value) ? json_array_get(value, json_array_size(value) - 1) : value;
    if (!json_object_get(value, "cx"))
        return;
    vec2 cell = doc_pair(s, value, "cx", "cy", v2(0, 0));
    object->has_path = true;
    object->path_start = object->pos;
    object->path_end = v2_add(l->offset, v2((cell.x + 0.5f) * l->cell.x, (cell.y + 0.5f) * l->cell.y));
}

static void read_entity(ldtk_reader *r, layer *l, const json_t *node) {
    source *s = r->source;
    const char *identifier = doc_text(node, "__identifier");
    const json_t *definition = json_object_get(r->entities, identifier);
    vec2 size = doc_pair(s, node, "width", "height", doc_pair(s, definition, "width", "height", l->cell));
    vec2 pivot = read_pair(s, node, "__pivot", doc_pair(s, definition, "pivotX", "pivotY", v2(0, 0)));
    vec2 at = read_pair(s, node, "px", doc_pair(s, node, "x", "y", v2(0, 0)));
    piece *object =
        draft_add_box(r->draft, l, v2(at.x - pivot.x * size.x, at.y - pivot.y * size.y), size, at, v2(1, 0));
    if (!object)
        return;
    object->labels.class_name = identifier;
    object->id = json_object_get(node, "iid");
    DOC_EACH(field, json_object_get(node, "fieldInstances")) {
        draft_property(r->draft, &object->labels.properties[0], doc_text(field, "__identifier"),
                       json_object_get(field, "__value"));
        read_path(s, l, object, json_object_get(field, "__value"));
    }
    DOC_EACH(tag, json_object_get(node, "__tags")) {
        if (json_is_string(tag))
            draft_property(r->draft, &object->labels.properties[1], json_string_value(tag), json_true());
    }
    const char *name = json_string_value(labels_property(&object->labels, "name", NULL));
    object->labels.name = name ? name : "";
}

static void read_layer(ldtk_reader *r, const json_t *node) {
    source *s = r->source;
    layer_kind kind = doc_is(node, "__type", "IntGrid")    ? LAYER_VALUES
                      : doc_is(node, "__type", "Entities") ? LAYER_OBJECTS
                      : doc_is(node, "__type", "Tiles")    ? LAYER_TILES
                                                           : LAYER_GENERATED;
    layer *l = draft_add_layer(r->draft, kind, doc_text(node, "__identifier"));
    if (!l)
        return;
    r->draft->cell = l->cell = doc_size(s, node, "__gridSize", "__gridSize");
    l->offset = doc_pair(s, node, "__pxTotalOffsetX", "__pxTotalOffsetY",
                         doc_pair(s, node, "pxOffsetX", "pxOffsetY", v2(0, 0)));
    if (kind != LAYER_OBJECTS)
        read_cells(r, l, node);
    DOC_EACH(entity, kind == LAYER_OBJECTS ? json_object_get(node, "entityInstances") : NULL) {
        read_entity(r, l, entity);
    }
    if (s->failed)
        fault_prefix(s->err, "layer \"%.64s\": ", l->labels.name);
}

static void read_level(ldtk_reader *r, const json_t *node) {
    DOC_EACH(entity, json_object_get(r->definitions, "entities")) {
        if (json_object_set(r->entities, doc_text(entity, "identifier"), entity) != 0)
            source_fail_memory(r->source);
    }
    r->draft->size = doc_size(r->source, node, "pxWid", "pxHei");
    DOC_EACH(instance, json_object_get(node, "layerInstances")) {
        read_layer(r, instance);
    }
    if (r->source->failed)
        fault_prefix(r->source->err, "level \"%.64s\": ", doc_text(node, "identifier"));
}

typedef struct {
    const char *wanted;
    const json_t *found;
    size_t count, matches;
    char names[360];
} level_search;

/* A level goes by its identifier, by WORLD/IDENTIFIER, by its iid or by its place in the project, from 0. */
static void search_world(level_search *search, const json_t *world, bool name_world) {
    DOC_EACH(node, json_object_get(world, "levels")) {
        char full[2 * LIMIT_NAME_BYTES], place[24];
        const char *wanted = search->wanted ? search->wanted : "0", *own = doc_text(node, "identifier");
        snprintf(full, sizeof full, "%s/%s", doc_text(world, "identifier"), own);
        snprintf(place, sizeof place, "%zu", search->count);
        text_append(search->names, sizeof search->names, "%s%s", search->count++ ? ", " : "",
                    name_world ? full : own);
        if (strcasecmp(wanted, own) == 0 || strcasecmp(wanted, full) == 0 || strcmp(wanted, place) == 0 ||
            doc_is(node, "iid", wanted)) {
            search->found = search->found ? search->found : node;
            search->matches++;
        }
    }
}

static const json_t *choose_level(ldtk_reader *r, const json_t *project) {
    level_search search = {.wanted = r->source->options.name};
    const json_t *worlds = json_object_get(project, "worlds");
    search_world(&search, project, false);
    DOC_EACH(world, worlds) {
        search_world(&search, world, json_array_size(worlds) > 1);
    }
    if (search.count == 0)
        source_fail(r->source, "the project has no levels");
    else if (search.wanted && search.matches != 1)
        source_fail(r->source, "%s called \"%.64s\"; pass --level (`level` on the wire) with one of %s",
                    search.matches ? "several levels are" : "no level is", search.wanted, search.names);
    else if (!search.wanted && search.count > 1)
        level_note(r->draft->level, "this is the first of %zu levels; --level chooses among %.200s\n",
                   search.count, search.names);
    return r->source->failed ? NULL : search.found;
}

/* The names of the values are in the project, which for World/Level_0.ldtkl is World.ldtk. */
static const json_t *find_project(ldtk_reader *r) {
    source_path path = source_beside(&r->source->path, "");
    size_t length = strlen(path.text);
    if (length > 0 && length + sizeof ".ldtk" < sizeof path.text)
        snprintf(path.text + length - 1, sizeof ".ldtk", ".ldtk");
    if ((length > 0 && source_exists(r->source, &path)) || source_find_above(r->source, ".ldtk", &path))
        return draft_keep(r->draft, doc_open(r->source, &path, "project"));
    level_note(r->draft->level, "the level's .ldtk project was not found, so its values have no names\n");
    return NULL;
}

void ldtk_read(draft *d, const json_t *root) {
    ldtk_reader r = {d, d->source, json_object_get(root, "defs"), draft_keep(d, json_object())};
    const json_t *node = root;
    if (json_object_get(root, "layerInstances"))
        r.definitions = json_object_get(find_project(&r), "defs");
    else
        node = choose_level(&r, root);
    if (!json_is_array(json_object_get(node, "layerInstances")) && *doc_text(node, "externalRelPath")) {
        source_path path = source_beside(&d->source->path, doc_text(node, "externalRelPath"));
        node = draft_keep(d, doc_open(d->source, &path, "level file"));
    }
    if (!d->source->failed)
        read_level(&r, node);
}
