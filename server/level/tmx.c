/* Tiled's XML and JSON formats hold the same things, with attributes for fields and elements for lists. This
 * adds the JSON fields to a tree read from XML, so that one reader serves both. */
#include <string.h>

#include "level/tiled.h"

static bool append_to(json_t *node, const char *key, json_t *item) {
    if (!json_is_array(json_object_get(node, key)) && json_object_set_new(node, key, json_array()) != 0)
        return false;
    return json_array_append(json_object_get(node, key), item) == 0;
}

static bool copy_field(json_t *to, const char *key, const json_t *from, const char *from_key) {
    json_t *value = json_object_get(from, from_key);
    return !value || json_object_set(to, key, value) == 0;
}

static bool add_layer(json_t *parent, json_t *child, const char *type) {
    return json_object_set_new(child, "type", json_string(type)) == 0 && append_to(parent, "layers", child);
}

static bool absorb(json_t *node, json_t *child) {
    const char *tag = doc_text(child, DOC_TAG);
    bool in_tile = doc_is(node, DOC_TAG, "tile"), in_template = doc_is(node, DOC_TAG, "template");
    if (strcmp(tag, "layer") == 0)
        return add_layer(node, child, "tilelayer");
    if (strcmp(tag, "group") == 0 || (strcmp(tag, "objectgroup") == 0 && !in_tile))
        return add_layer(node, child, tag);
    if (strcmp(tag, "tileset") == 0 && !in_template)
        return append_to(node, "tilesets", child);
    if (strcmp(tag, "object") == 0 && !in_template)
        return append_to(node, "objects", child);
    if (strcmp(tag, "tile") == 0)
        return append_to(node, "tiles", child);
    if (strcmp(tag, "chunk") == 0)
        return copy_field(child, "data", child, DOC_TEXT) && append_to(node, "chunks", child);
    if (strcmp(tag, "data") == 0)
        return copy_field(node, "encoding", child, "encoding") &&
               copy_field(node, "compression", child, "compression") &&
               copy_field(node, "data", child, DOC_TEXT) && copy_field(node, "chunks", child, "chunks");
    if (strcmp(tag, "properties") == 0)
        return copy_field(node, "properties", child, DOC_CHILDREN);
    if (strcmp(tag, "image") == 0)
        return copy_field(node, "imagewidth", child, "width") &&
               copy_field(node, "imageheight", child, "height");
    if (strcmp(tag, "polygon") == 0 || strcmp(tag, "polyline") == 0)
        return copy_field(node, tag, child, "points");
    if (strcmp(tag, "ellipse") == 0 || strcmp(tag, "capsule") == 0 || strcmp(tag, "point") == 0)
        return json_object_set_new(node, tag, json_true()) == 0;
    return json_object_set(node, tag, child) == 0;
}

bool tmx_normalise(source *s, json_t *node) {
    DOC_EACH(child, json_object_get(node, DOC_CHILDREN)) {
        if (!tmx_normalise(s, child) || !absorb(node, child))
            return source_fail_memory(s);
    }
    return true;
}
