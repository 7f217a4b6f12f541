/* Tiled's objects: shapes, tiles placed freely, and instances of templates. Tiled turns an object on screen,
 * so each outline is built there and then brought into the level's coordinates. */
#include <string.h>

#include "level/tiled.h"

static size_t count_points(const json_t *list) {
    size_t count = json_array_size(list);
    for (const char *at = json_string_value(list); at && *at; at++)
        count += *at == ',';
    return count;
}

/* From [{"x": 0, "y": 0}, ...] or from "0,0 16,0 ...". */
static void read_points(source *s, const json_t *object, const json_t *list, vec2 *points, size_t count) {
    const char *at = json_string_value(list);
    for (size_t i = 0; i < count; i++) {
        if (!at) {
            points[i] = doc_pair(s, json_array_get(list, i), "x", "y", v2(0, 0));
            continue;
        }
        char *comma, *end;
        double x = strtod(at, &comma), y = strtod(comma + (*comma == ','), &end);
        bool good = comma != at && *comma == ',' && end != comma + 1 && fabs(x) <= LIMIT_COORDINATE &&
                    fabs(y) <= LIMIT_COORDINATE;
        if (!good)
            doc_fail(s, object, "point %zu starts with \"%.16s\"; expected x,y", i, at);
        points[i] = good ? v2((float)x, (float)y) : v2(0, 0);
        at = end;
    }
}

/* A circle, with its halves drawn apart along the longer side. */
static void capsule_outline(vec2 half, vec2 points[ELLIPSE_POINTS]) {
    float radius = minf(fabsf(half.x), fabsf(half.y));
    ellipse_outline(v2(0, 0), v2(radius, radius), points);
    for (vec2 *p = points; p < points + ELLIPSE_POINTS; p++)
        *p = v2(half.x + p->x + copysignf(fabsf(half.x) - radius, p->x),
                half.y + p->y + copysignf(fabsf(half.y) - radius, p->y));
}

static void add_unplaced_outline(draft *d, const json_t *object) {
    const json_t *polygon = json_object_get(object, "polygon");
    const json_t *list = polygon ? polygon : json_object_get(object, "polyline");
    vec2 size = doc_pair(d->source, object, "width", "height", v2(0, 0)), *points;
    if (list) {
        size_t count = count_points(list);
        points = count < 2
                     ? NULL
                     : draft_add_outline(d, polygon && count > 2 ? SHAPE_POLYGON : SHAPE_POLYLINE, count);
        if (points)
            read_points(d->source, object, list, points, count);
    } else if (json_object_get(object, "text") || json_is_true(json_object_get(object, "point")) ||
               (size.x == 0 && size.y == 0)) {
        return;
    } else if (json_is_true(json_object_get(object, "ellipse"))) {
        points = draft_add_outline(d, SHAPE_POLYGON, ELLIPSE_POINTS);
        if (points)
            ellipse_outline(v2_scale(size, 0.5f), v2_scale(size, 0.5f), points);
    } else if (json_is_true(json_object_get(object, "capsule")) && size.x != 0 && size.y != 0) {
        points = draft_add_outline(d, SHAPE_POLYGON, ELLIPSE_POINTS);
        if (points)
            capsule_outline(v2_scale(size, 0.5f), points);
    } else {
        points = draft_add_outline(d, size.x == 0 || size.y == 0 ? SHAPE_POLYLINE : SHAPE_POLYGON, 4);
        if (points)
            memcpy(points, (vec2[]){v2(0, 0), v2(size.x, 0), size, v2(0, size.y)}, 4 * sizeof *points);
    }
}

static vec2 anchor_of(draft *d, const json_t *object, const lattice *view) {
    vec2 pos = doc_pair(d->source, object, "x", "y", v2(0, 0));
    return view ? lattice_to_screen(view, pos) : pos;
}

void tiled_add_outline(draft *d, const json_t *object, const lattice *view) {
    uint32_t first = d->points.count;
    add_unplaced_outline(d, object);
    vec2 anchor = anchor_of(d, object, view), turn = draft_turn(doc_number(d->source, object, "rotation", 0));
    for (uint32_t i = first; i < d->points.count; i++) {
        vec2 p = d->points.items[i];
        p = view ? v2_sub(lattice_to_screen(view, p), v2(view->top_x, 0)) : p;
        d->points.items[i] = v2_add(anchor, v2_rotate(p, turn));
    }
}

/* Which point of a tile object's picture its position is, as shares of the picture. */
static vec2 alignment_of(const tileset *set, bool isometric) {
    const char *name = doc_text(set->node, "objectalignment");
    if (!*name || strcmp(name, "unspecified") == 0)
        return v2(isometric ? 0.5f : 0, 1);
    return v2(strstr(name, "left")    ? 0
              : strstr(name, "right") ? 1
                                      : 0.5f,
              strstr(name, "top")      ? 0
              : strstr(name, "bottom") ? 1
                                       : 0.5f);
}

/* Its tile's collision shapes, stretched and turned as the picture is; or the picture's box. */
static void add_tile_outlines(draft *d, const json_t *object, const lattice *view, const tileset *set,
                              const piece *tile, uint32_t flags) {
    uint32_t first = d->points.count;
    for (uint32_t i = 0; i < tile->outline_count; i++) {
        level_shape shape = d->outlines.items[tile->first_outline + i];
        vec2 *points = draft_add_outline(d, shape.form, shape.point_count);
        if (points)
            memcpy(points, d->points.items + shape.first_point, shape.point_count * sizeof *points);
    }
    vec2 *box = tile->outline_count ? NULL : draft_add_outline(d, SHAPE_POLYGON, 4);
    if (box)
        memcpy(box, (vec2[]){v2(0, 0), v2(tile->size.x, 0), tile->size, v2(0, tile->size.y)},
               4 * sizeof *box);
    vec2 size = doc_pair(d->source, object, "width", "height", v2(0, 0)),
         align = alignment_of(set, view != NULL);
    size = size.x == 0 || size.y == 0 ? tile->size : size;
    vec2 anchor = anchor_of(d, object, view), turn = draft_turn(doc_number(d->source, object, "rotation", 0));
    for (uint32_t i = first; i < d->points.count; i++) {
        vec2 p = d->points.items[i];
        p = v2(flags & CELL_FLIP_X ? tile->size.x - p.x : p.x,
               flags & CELL_FLIP_Y ? tile->size.y - p.y : p.y);
        p = tiled_stretch(set, tile->size, size, v2_add(p, tile->pos));
        p = v2(p.x - align.x * size.x, p.y - align.y * size.y);
        d->points.items[i] = v2_add(anchor, v2_rotate(p, turn));
    }
}

/* A template, as [its object, the index of its tileset, that one's first number, its properties]. */
static const json_t *open_template(tiled_reader *r, const char *reference) {
    source_path path = source_beside(&r->source->path, reference);
    json_t *known = json_object_get(r->opened, path.text);
    if (json_is_array(known))
        return known;
    json_t *root = draft_keep(r->draft, doc_open(r->source, &path, "template"));
    if (!root || !tmx_normalise(r->source, root))
        return NULL;
    json_t *object = json_object_get(root, "object"), *entry = json_object_get(root, "tileset");
    if (!json_is_object(object))
        source_fail(r->source, "this is not a Tiled template");
    json_int_t set = entry ? tiled_open_tileset(r, entry, &path) : NO_ID;
    json_int_t first = doc_whole(r->source, entry, "firstgid", 1, CELL_NUMBER, 1);
    const json_t *properties = tiled_properties(r->draft, json_object_get(object, "properties"));
    if (r->source->failed) {
        fault_prefix(r->source->err, "template %s: ", path.text);
        return NULL;
    }
    known = json_pack("[OIIO*]", object, set, first, properties);
    if (json_object_set_new_nocheck(r->opened, path.text, known) == 0)
        return known;
    source_fail_memory(r->source);
    return NULL;
}

/* The instance, with what it leaves out taken from its template. */
static json_t *instantiate(source *s, const json_t *node, const json_t *model) {
    static const char *const inherited[] = {"name",   "type",     "class", "width",
                                            "height", "rotation", "gid",   "text"};
    static const char *const forms[] = {"polygon", "polyline", "ellipse", "capsule", "point"};
    json_t *object = json_copy((json_t *)node);
    bool good = object != NULL, has_form = false;
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        has_form |= json_object_get(node, forms[i]) != NULL;
    for (size_t i = 0; i < COUNT_OF(inherited) + (has_form ? 0 : COUNT_OF(forms)); i++) {
        const char *key = i < COUNT_OF(inherited) ? inherited[i] : forms[i - COUNT_OF(inherited)];
        if (json_object_get(model, key) && !json_object_get(node, key))
            good &= json_object_set(object, key, json_object_get(model, key)) == 0;
    }
    if (!good)
        source_fail_memory(s);
    return object;
}

static void place(draft *d, const layer *into, piece *object, const json_t *node, const lattice *view,
                  uint32_t first) {
    object->pos = v2_add(lattice_from_screen(&d->lattice, anchor_of(d, node, view)), into->offset);
    if (d->source->failed || first == d->outlines.count)
        return;
    const level_shape *shape = &d->outlines.items[first];
    for (uint32_t i = shape->first_point; i < d->points.count; i++)
        d->points.items[i] = v2_add(lattice_from_screen(&d->lattice, d->points.items[i]), into->offset);
    draft_enclose(d, object, first);
    object->has_path = json_object_get(node, "polyline") != NULL;
    object->path_start = d->points.items[shape->first_point];
    object->path_end = d->points.items[d->points.count - 1];
}

/* `numbered` says how the object's tile number counts, if that is not as the map's do. */
static void read_whole_object(tiled_reader *r, layer *into, const json_t *node, const tileset_use *numbered,
                              const json_t *inherited) {
    draft *d = r->draft;
    bool isometric = d->lattice.kind == LATTICE_ISOMETRIC || d->lattice.kind == LATTICE_DIAMOND;
    const lattice *view = isometric ? &d->lattice : NULL;
    uint32_t gid = (uint32_t)doc_whole(r->source, node, "gid", INT32_MIN, UINT32_MAX, 0),
             number = gid & CELL_NUMBER;
    const tileset_use *use = !number ? NULL : numbered ? numbered : tiled_find_use(r, number);
    piece tile = {.labels = {"", ""}};
    if (use && !tiled_describe_tile(r, use->tileset, number - use->first_number, &tile))
        return;
    uint32_t first = d->outlines.count;
    if (use)
        add_tile_outlines(d, node, view, &r->tilesets.items[use->tileset], &tile, gid);
    else
        tiled_add_outline(d, node, view);
    piece *object = draft_add_piece(d, into);
    if (!object)
        return;
    object->labels = (labels){doc_text(node, "name"),
                              *tiled_class(node) ? tiled_class(node) : tile.labels.class_name,
                              {tiled_properties(d, json_object_get(node, "properties")), inherited,
                               tile.labels.properties[0], tile.labels.properties[2]}};
    object->has_collision_shapes = tile.has_collision_shapes;
    object->id = json_object_get(node, "id");
    place(d, into, object, node, view, first);
}

void tiled_read_object(tiled_reader *r, layer *into, const json_t *node) {
    if (!*doc_text(node, "template")) {
        read_whole_object(r, into, node, NULL, NULL);
        return;
    }
    const json_t *model = open_template(r, doc_text(node, "template"));
    if (!model)
        return;
    tileset_use use = {(uint32_t)json_integer_value(json_array_get(model, 2)),
                       (uint32_t)json_integer_value(json_array_get(model, 1))};
    json_t *object = instantiate(r->source, node, json_array_get(model, 0));
    bool own_tile = json_object_get(node, "gid") || use.tileset == NO_ID;
    read_whole_object(r, into, object, own_tile ? NULL : &use, json_array_get(model, 3));
    json_decref(object); /* its fields live on in the two documents */
}
