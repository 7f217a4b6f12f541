/* What the parts of the Tiled reader share. They all read Tiled's JSON form. */
#pragma once
#include "level/draft.h"

typedef struct {
    const json_t *node;
    json_t *tiles;     /* id as text -> its node */
    json_t *described; /* id as text -> its place in tiled_reader.tiles */
    const json_t *properties;
    vec2 size, offset;
} tileset;

/* A tileset's place among a map's global tile numbers. */
typedef struct {
    uint32_t first_number, tileset;
} tileset_use;

typedef struct {
    draft *draft;
    source *source;
    ARRAY(tileset) tilesets;
    ARRAY(tileset_use) uses;
    json_t *opened;     /* the path of a tileset -> its index; of a template -> its document */
    ARRAY(piece) tiles; /* those that have been described */
    buffer bytes;       /* scratch for decoding */
} tiled_reader;

/* Gives a document read from XML the fields of the JSON form. */
bool tmx_normalise(source *s, json_t *node);
/* Fills `count` cells from the `data` of a layer or chunk. */
bool tiled_decode(tiled_reader *r, const json_t *layer_node, const json_t *data, uint32_t *cells,
                  size_t count);

/* The index of the tileset that a map's or template's entry holds or names, or NO_ID. */
uint32_t tiled_open_tileset(tiled_reader *r, const json_t *entry, const source_path *from);
/* Gives a tile's labels, picture and collision shapes. */
bool tiled_describe_tile(tiled_reader *r, uint32_t set_index, uint32_t id, piece *out);
/* The tileset of a global tile number, or NULL. */
const tileset_use *tiled_find_use(tiled_reader *r, uint32_t number);

const json_t *tiled_properties(draft *d, const json_t *list);
const char *tiled_class(const json_t *node);
/* Adds the outline of a rectangle, ellipse, polygon or polyline, as it lies on screen. `view` (may be NULL)
 * is the isometric grid that the object is measured along. */
void tiled_add_outline(draft *d, const json_t *object, const lattice *view);
void tiled_read_object(tiled_reader *r, layer *into, const json_t *node);
/* Where a point of a tile's picture lies when the picture is drawn into a box of another size. */
vec2 tiled_stretch(const tileset *set, vec2 picture, vec2 box, vec2 point);
