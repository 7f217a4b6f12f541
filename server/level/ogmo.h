/* What the readers of Ogmo Editor 2 and 3 share. */
#pragma once
#include "level/draft.h"

/* How a file names a cell: by a tile's index, by the tile's column and row in its tileset, or by a character.
 */
typedef enum { OGMO_TILE, OGMO_COORDS, OGMO_CHARACTER } ogmo_numbering;

/* A draft's number for a tile, which is 0 for Ogmo's -1. */
uint32_t ogmo_tile_number(ogmo_numbering numbering, double x, double y);
/* draft_index_cells(), with each value spelt as the file has it. */
void ogmo_index_cells(draft *d, layer *l, ogmo_numbering numbering);
/* The project in the level's folder or just above it, or NULL. */
const json_t *ogmo_find_project(draft *d, const char *ending);
/* Names an entity placed at `at`, and ends its path at `last_node` (may be NULL). */
void ogmo_finish_entity(source *s, piece *object, const json_t *node, const char *class_name,
                        const json_t *last_node, vec2 at);
/* An entity's angle is in radians, unless the project says `degrees` or it is too large for that. */
vec2 ogmo_turn(float angle, bool degrees);
