/* When the walls cannot be told, or the rules' answer cannot be right: the message that lists what the file
 * holds and what to pass. */
#include <stdio.h>
#include <string.h>

#include "level/draft.h"

enum { LISTED_VALUES = 8, LIST_BYTES = 560 };

double layer_coverage(const draft *d, const layer *l) {
    double used = 0, all = 0;
    for (uint32_t i = 0; i < l->pieces.count; i++)
        used += l->pieces.items[i].uses;
    for (uint32_t i = 0; i < l->patches.count; i++)
        all += (double)l->patches.items[i].width * l->patches.items[i].height;
    if (d->size.x == 0 && used > 0)
        all = ((double)l->end_column - l->first_column) * ((double)l->end_row - l->first_row);
    return used > 0 ? used / all : 0;
}

/* The most used piece that comes after `previous` (may be NULL) in that order. */
static const piece *next_by_use(const layer *l, const piece *previous) {
    const piece *best = NULL;
    for (const piece *p = l->pieces.items; p < l->pieces.items + l->pieces.count; p++) {
        bool later = !previous || p->uses < previous->uses || (p->uses == previous->uses && p > previous);
        if (later && (!best || p->uses > best->uses))
            best = p;
    }
    return best;
}

static void describe_layer(const draft *d, const layer *l, int most_values, char *text, size_t size) {
    text_append(text, size, "%s\"%.40s\" (", *text ? ", " : "", l->labels.name);
    if (l->kind == LAYER_OBJECTS) {
        text_append(text, size, "%u object%s)", l->pieces.count, l->pieces.count == 1 ? "" : "s");
        return;
    }
    text_append(text, size, "%.0f%% full", 100 * layer_coverage(d, l));
    const piece *p = next_by_use(l, NULL);
    for (int i = 0; p && i < most_values; i++, p = next_by_use(l, p))
        text_append(text, size, "%s%s%s%.24s",
                    i                         ? ", "
                    : l->kind == LAYER_VALUES ? "; values "
                                              : "; tiles ",
                    p->value, *p->labels.name ? " " : "", p->labels.name);
    text_append(text, size, p && most_values ? ", ...)" : ")");
}

/* Gives less of each layer until all of them fit. */
static void list_layers(const draft *d, const layer *suspect, char text[LIST_BYTES]) {
    for (int values = LISTED_VALUES;; values /= 2) {
        *text = 0;
        for (const layer *l = d->layers.items; l < d->layers.items + d->layers.count; l++)
            if (l->pieces.count && strlen(text) < LIST_BYTES - 1)
                describe_layer(d, l, l == suspect ? LISTED_VALUES : values, text, LIST_BYTES);
        if (values == 0 || strlen(text) < LIST_BYTES - 1)
            return;
    }
}

static int promise(const draft *d, const layer *l) {
    if (l->pieces.count == 0)
        return 0;
    if (l->kind == LAYER_OBJECTS || l->kind == LAYER_GENERATED)
        return 1;
    return 2 + (l->kind == LAYER_VALUES) + 2 * (layer_coverage(d, l) < 0.9) + (l->role != ROLE_SCENERY);
}

bool draft_ask(draft *d, const layer *suspect, const char *format, ...) {
    char reason[240], layers[LIST_BYTES], example[96] = "";
    va_list args;
    va_start(args, format);
    text_vformat(reason, sizeof reason, format, args);
    va_end(args);
    const layer *best = suspect ? suspect : d->layers.items;
    for (const layer *l = d->layers.items; !suspect && l < d->layers.items + d->layers.count; l++)
        best = promise(d, l) > promise(d, best) ? l : best;
    if (best->pieces.count == 0)
        return source_fail(d->source, "%s: every layer is empty", reason);
    list_layers(d, suspect, layers);
    text_append(example, sizeof example, "%.64s", best->labels.name);
    if (best->kind != LAYER_OBJECTS && best->pieces.count > 1 && (suspect || layer_coverage(d, best) >= 0.9))
        text_append(example, sizeof example, ":%s", next_by_use(best, next_by_use(best, NULL))->value);
    return source_fail(d->source,
                       "%s. Pass --solid (`solid` on the wire) with LAYER, LAYER:VALUE,VALUE, "
                       "PROPERTY=VALUE or none, as in --solid \"%s\". The layers are %s",
                       reason, example, layers);
}

/* The layer with the most solid cells, if its name alone made several kinds of tile solid. */
static const layer *mixed_layer(const draft *d) {
    const layer *most = NULL;
    uint64_t most_cells = 0;
    for (const layer *l = d->layers.items; l < d->layers.items + d->layers.count; l++) {
        uint64_t cells = 0, kinds = 0;
        for (uint32_t i = 0; i < l->pieces.count; i++) {
            const piece *p = &l->pieces.items[i];
            cells += p->role == ROLE_WALL ? p->uses : 0;
            kinds += p->role == ROLE_WALL;
        }
        if (kinds > 1 && cells > most_cells && l->role >= ROLE_COLLISION && l->role <= ROLE_PLATFORM) {
            most = l;
            most_cells = cells;
        }
    }
    return most;
}

/* Whether most of the places where someone should stand lie deep in walls. */
static bool markers_are_buried(const level *l) {
    const level_grid *grid = &l->grid;
    uint32_t buried = 0, standing = 0;
    for (const level_object *o = l->objects.items; o && o < l->objects.items + l->objects.count; o++) {
        float column = (o->pos.x - grid->origin.x) / grid->cell_size.x;
        float row = (o->pos.y - grid->origin.y) / grid->cell_size.y;
        if ((strcmp(o->kind, "spawn") != 0 && strcmp(o->kind, "loot") != 0) ||
            !(column >= 0 && column < (float)grid->width && row >= 0 && row < (float)grid->height))
            continue;
        standing++;
        buried +=
            grid_tile(grid, (int)column, (int)row) & grid_tile(grid, (int)column, (int)row - 1) & TILE_SOLID;
    }
    return 2 * buried > standing;
}

bool draft_check_guess(draft *d) {
    const level_grid *grid = &d->level->grid;
    size_t cells = (size_t)grid->width * (size_t)grid->height, solid = 0;
    for (size_t i = 0; i < cells; i++)
        solid += grid->tiles[i] & TILE_SOLID;
    if (cells && solid == cells)
        return draft_ask(d, mixed_layer(d), "by %.120s, the whole level is solid", d->level->rule);
    const layer *mixed = d->source->options.solid || !cells ? NULL : mixed_layer(d);
    if (mixed && (markers_are_buried(d->level) || (double)solid > 0.95 * (double)cells))
        return draft_ask(d, mixed, "layer \"%.40s\" seems to hold the floor as well as the walls",
                         mixed->labels.name);
    return true;
}
