/* Grids written as rows of characters: the wire's, plain text files and Moving AI maps. */
#pragma once
#include "level/build.h"

/* Fills one row of the grid from `grid->width` of the wire's characters. */
bool grid_read_row(level_grid *grid, int row, const char *text, fault *err);
char grid_symbol(uint8_t tile);

/* `solid` (may be NULL) lists the characters that are walls. A cell is 1 unit. */
bool text_grid_read(level *l, const char *text, const char *solid, fault *err);
