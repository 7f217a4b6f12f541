/* What the readers of Ogmo Editor 2 and 3 share. */
#include "level/ogmo.h"

#include <stdio.h>

#include "base/trig.h"

enum { TILESET_COLUMNS = 1024 }; /* more than any has */

uint32_t ogmo_tile_number(ogmo_numbering numbering, double x, double y) {
    if (x < 0 || y < 0)
        return 0;
    return (uint32_t)fmin(1 + x + (numbering == OGMO_COORDS ? floor(y) * TILESET_COLUMNS : 0),
                          MOST_TILE_NUMBER);
}

void ogmo_index_cells(draft *d, layer *l, ogmo_numbering numbering) {
    draft_index_cells(d, l);
    for (piece *p = l->pieces.items; p && p < l->pieces.items + l->pieces.count; p++) {
        uint32_t index = p->number - 1;
        if (numbering == OGMO_TILE) {
            snprintf(p->value, sizeof p->value, "%u", index);
        } else if (numbering == OGMO_COORDS) {
            snprintf(p->value, sizeof p->value, "%ux%u", index % TILESET_COLUMNS, index / TILESET_COLUMNS);
        } else {
            size_t length = 0;
            for (int shift = 14; shift >= 0; shift -= 7)
                if (p->number >> shift)
                    p->value[length++] = (char)(p->number >> shift & 0x7f);
            p->value[length] = 0;
        }
    }
}

vec2 ogmo_turn(float angle, bool degrees) {
    return draft_turn(degrees || fabsf(angle) > 2 * PI_F ? angle : angle / DEGREES);
}

const json_t *ogmo_find_project(draft *d, const char *ending) {
    source_path path;
    return source_find_above(d->source, ending, &path) ? draft_keep(d, doc_open(d->source, &path, "project"))
                                                       : NULL;
}

void ogmo_finish_entity(source *s, piece *object, const json_t *node, const char *class_name,
                        const json_t *last_node, vec2 at) {
    const char *name = json_string_value(labels_property(&object->labels, "name", NULL));
    object->labels.name = name ? name : "";
    object->labels.class_name = class_name;
    object->id = json_object_get(node, "id");
    object->has_path = last_node != NULL;
    object->path_start = object->pos;
    object->path_end = v2_add(object->pos, v2_sub(doc_pair(s, last_node, "x", "y", at), at));
}
