/* Building a draft within the limits, and the geometry of its cells. */
#include "level/draft.h"

#include <stdio.h>
#include <string.h>

#include "base/trig.h"

enum {
    MOST_LAYERS = 1024,
    MOST_PROPERTIES = 1024,
    MOST_PIECES = 2 * LIMIT_LEVEL_SHAPES,
    MOST_POINTS = 1 << 22
};

static void *too_many(draft *d, const char *what, size_t limit) {
    if (!d->source->failed)
        source_check(d->source,
                     fail(d->source->err, "over_limit", "the level has more than %zu %s", limit, what));
    return NULL;
}

static void *no_memory(draft *d) {
    source_fail_memory(d->source);
    return NULL;
}

void draft_free(draft *d) {
    for (uint32_t i = 0; i < d->layers.count; i++) {
        layer *l = &d->layers.items[i];
        for (uint32_t k = 0; k < l->patches.count; k++)
            free(l->patches.items[k].cells);
        array_free(&l->patches);
        array_free(&l->pieces);
    }
    array_free(&d->layers);
    array_free(&d->outlines);
    array_free(&d->points);
    array_free(&d->piece_of_number);
    json_decref(d->kept);
}

json_t *draft_keep(draft *d, json_t *document) {
    d->kept = d->kept ? d->kept : json_array();
    return json_array_append_new(d->kept, document) == 0 ? document : no_memory(d);
}

layer *draft_add_layer(draft *d, layer_kind kind, const char *name) {
    if (d->source->failed || d->layers.count == MOST_LAYERS)
        return too_many(d, "layers", MOST_LAYERS);
    if (!array_push(&d->layers,
                    (layer){.labels = {name, ""}, .kind = kind, .parent = NO_ID, .cell = d->cell}))
        return no_memory(d);
    return &d->layers.items[d->layers.count - 1];
}

uint32_t *draft_add_patch(draft *d, layer *to, int64_t x, int64_t y, int64_t width, int64_t height) {
    if (d->source->failed)
        return NULL;
    if (width < 1 || height < 1) {
        source_fail(d->source, "it is %lld by %lld cells; expected at least 1 by 1", (long long)width,
                    (long long)height);
        return NULL;
    }
    if (width > LIMIT_LEVEL_SIDE || height > LIMIT_LEVEL_SIDE)
        return too_many(d, "cells along a side", LIMIT_LEVEL_SIDE);
    d->cell_count += (size_t)(width * height);
    if (d->cell_count > LIMIT_LEVEL_CELLS)
        return too_many(d, "cells in all its layers", LIMIT_LEVEL_CELLS);
    patch added = {(int)x, (int)y, (int)width, (int)height,
                   calloc((size_t)(width * height), sizeof(uint32_t))};
    if (added.cells && array_push(&to->patches, added))
        return added.cells;
    free(added.cells);
    return no_memory(d);
}

piece *draft_add_piece(draft *d, layer *to) {
    if (d->source->failed || ++d->piece_count > MOST_PIECES)
        return too_many(d, "objects and kinds of tile", MOST_PIECES);
    return array_push(&to->pieces, (piece){.labels = {"", ""}}) ? &to->pieces.items[to->pieces.count - 1]
                                                                : no_memory(d);
}

vec2 *draft_add_outline(draft *d, shape_form form, size_t point_count) {
    uint32_t first = d->points.count;
    if (d->source->failed || first + point_count > MOST_POINTS)
        return too_many(d, "points in its shapes", MOST_POINTS);
    if (!array_reserve(&d->points, first + point_count) ||
        !array_push(&d->outlines, (level_shape){form, 0, first, (uint32_t)point_count, 0}))
        return no_memory(d);
    d->points.count += (uint32_t)point_count;
    return d->points.items + first;
}

void draft_enclose(draft *d, piece *object, uint32_t first) {
    object->first_outline = first;
    object->outline_count = d->outlines.count - first;
    if (object->outline_count == 0)
        return;
    uint32_t first_point = d->outlines.items[first].first_point;
    vec2 low = d->points.items[first_point], high = low;
    for (uint32_t i = first_point; i < d->points.count; i++) {
        vec2 p = d->points.items[i];
        low = v2(minf(low.x, p.x), minf(low.y, p.y));
        high = v2(maxf(high.x, p.x), maxf(high.y, p.y));
    }
    object->size = v2_sub(high, low);
    object->pos = v2_mad(low, object->size, 0.5f);
}

vec2 draft_turn(float degrees) {
    degrees = fmodf(degrees, 360);
    vec2 turn = trig_direction(degrees * DEGREES);
    return fabsf(remainderf(degrees, 90)) < 1e-3f ? v2(roundf(turn.x), roundf(turn.y)) : turn;
}

piece *draft_add_box(draft *d, layer *to, vec2 low, vec2 size, vec2 pivot, vec2 turn) {
    vec2 *corners = draft_add_outline(d, SHAPE_POLYGON, 4);
    piece *object = corners ? draft_add_piece(d, to) : NULL;
    for (int i = 0; object && i < 4; i++) {
        vec2 corner = v2(low.x + (i == 1 || i == 2 ? size.x : 0), low.y + (i >= 2 ? size.y : 0));
        corners[i] = v2_add(v2_add(pivot, to->offset), v2_rotate(v2_sub(corner, pivot), turn));
    }
    if (object)
        draft_enclose(d, object, d->outlines.count - 1);
    return object;
}

static bool know_number(draft *d, layer *l, uint32_t number) {
    if (number >= MOST_TILE_NUMBER)
        return source_fail(d->source, "a cell holds %u; the limit is %d", number, MOST_TILE_NUMBER - 1);
    uint32_t known = d->piece_of_number.count;
    if (number >= known) {
        if (!array_reserve(&d->piece_of_number, number + 1))
            return source_fail_memory(d->source);
        memset(d->piece_of_number.items + known, 0, (number + 1 - known) * sizeof(uint32_t));
        d->piece_of_number.count = number + 1;
    }
    piece *added = draft_add_piece(d, l);
    if (!added)
        return false;
    *added = (piece){.labels = {"", ""}, .size = l->cell, .number = number};
    snprintf(added->value, sizeof added->value, "%u", number);
    d->piece_of_number.items[number] = l->pieces.count;
    return true;
}

static bool index_row(draft *d, layer *l, const patch *p, int row) {
    uint32_t *cells = p->cells + (size_t)row * (size_t)p->width;
    int first = p->width, last = -1;
    for (int column = 0; column < p->width; column++) {
        uint32_t number = cells[column] & CELL_NUMBER;
        if (number == 0) {
            cells[column] = 0;
            continue;
        }
        if ((number >= d->piece_of_number.count || !d->piece_of_number.items[number]) &&
            !know_number(d, l, number))
            return false;
        uint32_t place = d->piece_of_number.items[number];
        l->pieces.items[place - 1].uses++;
        cells[column] = (cells[column] & ~CELL_NUMBER) | place;
        first = first < column ? first : column;
        last = column;
    }
    if (last >= 0) {
        l->first_column = p->x + first < l->first_column ? p->x + first : l->first_column;
        l->end_column = p->x + last >= l->end_column ? p->x + last + 1 : l->end_column;
        l->first_row = p->y + row < l->first_row ? p->y + row : l->first_row;
        l->end_row = p->y + row >= l->end_row ? p->y + row + 1 : l->end_row;
    }
    return true;
}

bool draft_index_cells(draft *d, layer *l) {
    l->first_column = l->first_row = INT32_MAX;
    l->end_column = l->end_row = INT32_MIN;
    for (uint32_t i = 0; i < l->patches.count && !d->source->failed; i++)
        for (int row = 0; row < l->patches.items[i].height && index_row(d, l, &l->patches.items[i], row);)
            row++;
    for (uint32_t i = 0; i < l->pieces.count; i++)
        d->piece_of_number.items[l->pieces.items[i].number] = 0;
    return !d->source->failed;
}

void draft_property(draft *d, const json_t **map, const char *name, json_t *value) {
    if (!value || json_is_null(value) || d->source->failed)
        return;
    if (!*map)
        *map = draft_keep(d, json_object());
    if (json_object_size(*map) >= MOST_PROPERTIES) {
        too_many(d, "properties on one thing", MOST_PROPERTIES);
        return;
    }
    json_t *entry = json_pack("[oO]", json_string_nocheck(name), value);
    if (json_object_set_new_nocheck((json_t *)*map, name_plain(name).text, entry) != 0)
        no_memory(d);
}

const json_t *labels_property(const labels *of, const char *plain, const char **spelt) {
    for (size_t i = 0; i < COUNT_OF(of->properties); i++) {
        const json_t *entry = of->properties[i] ? json_object_get(of->properties[i], plain) : NULL;
        if (entry && spelt)
            *spelt = json_string_value(json_array_get(entry, 0));
        if (entry)
            return json_array_get(entry, 1);
    }
    return NULL;
}

vec2 lattice_to_screen(const lattice *l, vec2 isometric) {
    return v2(l->top_x + (isometric.x - isometric.y) * (l->tile.x / l->tile.y / 2),
              (isometric.x + isometric.y) / 2);
}

vec2 lattice_from_screen(const lattice *l, vec2 screen) {
    if (l->kind != LATTICE_ISOMETRIC)
        return screen;
    float across = (screen.x - l->top_x) * (l->tile.y / l->tile.x);
    return v2(screen.y + across, screen.y - across);
}

vec2 lattice_cell_corner(const lattice *l, vec2 cell, int column, int row) {
    float x = (float)column, y = (float)row;
    if (l->kind == LATTICE_SQUARE)
        return v2(x * cell.x, y * cell.y);
    if (l->kind != LATTICE_STAGGERED)
        return v2_sub(lattice_to_screen(l, v2(x * l->tile.y, y * l->tile.y)), v2(l->tile.x / 2, 0));
    float shift = ((l->shift_columns ? column : row) % 2 != 0) != l->shift_even ? 0.5f : 0;
    return l->shift_columns ? v2(x * (l->tile.x + l->side) / 2, (y + shift) * l->tile.y)
                            : v2((x + shift) * l->tile.x, y * (l->tile.y + l->side) / 2);
}
