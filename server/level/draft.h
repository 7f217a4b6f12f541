/* A level as an editor holds it: named layers of cells and objects, before anyone has said which are walls.
 * The readers for Tiled, LDtk and Ogmo fill a draft, and draft_finish() turns any draft into a level. Texts
 * are borrowed from documents that the draft keeps. */
#pragma once
#include "level/document.h"
#include "level/words.h"

/* A cell is a number, 0 for none, with Tiled's flags above it. */
#define CELL_FLIP_X 0x80000000u
#define CELL_FLIP_Y 0x40000000u
#define CELL_TRANSPOSE 0x20000000u /* among hexagons, a turn of 60 degrees */
#define CELL_TURN_120 0x10000000u
#define CELL_NUMBER 0x0fffffffu
enum { CELL_FLAG_SHIFT = 28, MOST_TILE_NUMBER = 1 << 22 };

/* What the designer wrote on a layer, a tile or an object. */
typedef struct {
    const char *name, *class_name; /* never NULL */
    const json_t *properties[4];   /* from draft_property(), or NULL; the earlier overrides the later */
} labels;

/* One object, or one kind of cell in a layer. */
typedef struct {
    labels labels;
    role role; /* set by draft_assign_roles(); ROLE_WALL for all that is solid */
    /* In draft.outlines. A tile's are its collision shapes, within its picture; an object's are in place. */
    uint32_t first_outline, outline_count;
    bool has_collision_shapes;
    vec2 pos, size; /* an object's centre and extent; a tile's picture, and how far that is moved */
    /* Cells only. */
    uint32_t number, uses;
    char value[16]; /* as the file has it, and as --solid takes it */
    /* Objects only. */
    const json_t *id; /* what another object's property holds to refer to this one */
    bool has_path;
    vec2 path_start, path_end;
} piece;

/* A rectangle of cells. After draft_index_cells() a cell's number is 1 + its place in the layer's pieces. */
typedef struct {
    int x, y, width, height;
    uint32_t *cells;
} patch;

typedef enum {
    LAYER_TILES,
    LAYER_VALUES,    /* drawn to mean something, as an IntGrid is */
    LAYER_GENERATED, /* pictures that the editor derives from another layer */
    LAYER_OBJECTS,
    LAYER_GROUP,
} layer_kind;

typedef struct {
    labels labels;
    layer_kind kind;
    uint32_t parent; /* a group before it, or NO_ID */
    role role;
    vec2 offset, cell; /* in the level's coordinates */
    ARRAY(patch) patches;
    ARRAY(piece) pieces;
    int first_column, first_row, end_column, end_row; /* around the cells in use */
} layer;

typedef enum { LATTICE_SQUARE, LATTICE_ISOMETRIC, LATTICE_DIAMOND, LATTICE_STAGGERED } lattice_kind;

/* How cells lie on the editor's screen. An isometric map is a square grid along its own axes, as Tiled stores
 * its objects; as diamonds it is the same map in screen pixels. */
typedef struct {
    lattice_kind kind;
    vec2 tile;   /* on screen */
    float top_x; /* where an isometric map's top corner is */
    float side;  /* of a hexagon */
    bool hexagons;
    bool shift_columns, shift_even; /* which cells of a staggered map are moved along */
} lattice;

typedef struct {
    source *source;
    level *level;
    ARRAY(layer) layers;
    ARRAY(level_shape) outlines;
    ARRAY(vec2) points;
    lattice lattice;
    vec2 cell, size; /* the map's own grid and extent; the size is 0 for an endless map */
    json_t *kept;
    ARRAY(uint32_t) piece_of_number; /* scratch, all 0 between uses */
    size_t cell_count, piece_count;
} draft;

void draft_free(draft *d);
/* Takes over a document for the draft's life, and returns it. */
json_t *draft_keep(draft *d, json_t *document);

/* Each is NULL on failure. A pointer lasts until the next of its kind is added. */
layer *draft_add_layer(draft *d, layer_kind kind, const char *name);
uint32_t *draft_add_patch(draft *d, layer *to, int64_t x, int64_t y, int64_t width, int64_t height);
piece *draft_add_piece(draft *d, layer *to);
vec2 *draft_add_outline(draft *d, shape_form form, size_t point_count);
/* The unit vector at this angle. Right angles come out exact, so a turned box can still lie on the grid. */
vec2 draft_turn(float degrees);
/* Adds an object that is a box, turned about `pivot` by the unit vector `turn`. */
piece *draft_add_box(draft *d, layer *to, vec2 low, vec2 size, vec2 pivot, vec2 turn);
/* Gives the piece every outline from `first` on, and the centre and size of those. */
void draft_enclose(draft *d, piece *object, uint32_t first);
/* Adds a piece for each number that the layer's cells use. The reader then describes them. */
bool draft_index_cells(draft *d, layer *l);

/* Adds a property to a map, which is made (and kept by the draft) on first use. */
void draft_property(draft *d, const json_t **map, const char *name, json_t *value);
/* By its name_plain(). NULL if there is none; `spelt` (may be NULL) gets the name as written. */
const json_t *labels_property(const labels *of, const char *plain, const char **spelt);

vec2 lattice_from_screen(const lattice *l, vec2 screen);
vec2 lattice_to_screen(const lattice *l, vec2 isometric);
/* The top left of the box around a cell, on screen, before the layer's offset. */
vec2 lattice_cell_corner(const lattice *l, vec2 cell, int column, int row);

/* The steps of draft_finish(). */
bool draft_assign_roles(draft *d);
bool draft_assign_chosen(draft *d, const char *text);
/* What a piece, whose role so far is what its own labels say, becomes if it is open and if it is solid. */
role piece_open_role(const piece *p, const layer *in);
role piece_solid_role(const piece *p, const layer *in);
bool draft_paint(draft *d);
bool draft_add_markers(draft *d);
bool draft_check_guess(draft *d);
/* Fails with the reason, the layers and a --solid to try. `suspect` (may be NULL) is the likeliest layer. */
PRINTF_LIKE(3) bool draft_ask(draft *d, const layer *suspect, const char *format, ...);
/* How much of the map the layer's cells cover, from 0 to 1. */
double layer_coverage(const draft *d, const layer *l);
static inline bool draft_finish(draft *d) {
    return !d->source->failed && draft_assign_roles(d) && draft_paint(d) && draft_add_markers(d) &&
           draft_check_guess(d);
}

/* The readers. */
void tiled_read(draft *d, json_t *root);
void ldtk_read(draft *d, const json_t *root);
void ogmo2_read(draft *d, const json_t *root);
void ogmo3_read(draft *d, const json_t *root);
bool number_grid_recognise(const char *text, const char *path);
void number_grid_read(draft *d, const char *text);
