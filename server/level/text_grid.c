/* Grids written as rows of characters. The wire and text files share one legend; a text file may also mark
 * objects with letters, and have ragged rows. A Moving AI map has a header and a legend of its own. */
#include "level/text_grid.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define SYMBOLS ".#H-+^/\\"
static const uint8_t symbol_tiles[] = {
    0,           TILE_SOLID,    TILE_LADDER,    TILE_ONE_WAY, TILE_LADDER | TILE_ONE_WAY,
    TILE_HAZARD, TILE_SLOPE_UP, TILE_SLOPE_DOWN};

#define MARKERS "S@PEKD$*"
static const char *const marker_kinds[] = {"spawn", "spawn", "spawn", "exit", "key", "door", "loot", "poi"};

/* A legend gives each character's tile, with these flags. */
enum { KNOWN = 0x100, MARKER = 0x200 };
typedef struct {
    uint16_t of[256];
} legend;

static void legend_set(legend *key, const char *characters, unsigned meaning) {
    for (; *characters; characters++)
        key->of[(uint8_t)*characters] = (uint16_t)(KNOWN | meaning);
}

static legend wire_legend(void) {
    legend key = {0};
    for (size_t i = 0; i < COUNT_OF(symbol_tiles); i++)
        key.of[(uint8_t)SYMBOLS[i]] = KNOWN | symbol_tiles[i];
    return key;
}

char grid_symbol(uint8_t tile) {
    const uint8_t *found = memchr(symbol_tiles, tile_settle(tile), sizeof symbol_tiles);
    return found ? SYMBOLS[found - symbol_tiles] : '.';
}

static bool fail_character(fault *err, size_t column, char seen, const char *expected) {
    if (isprint((uint8_t)seen))
        return fail_level(err, "column %zu is '%c'; expected %s", column, seen, expected);
    return fail_level(err, "column %zu is the byte 0x%02x, which is not printable ASCII; expected %s", column,
                      (uint8_t)seen, expected);
}

bool grid_read_row(level_grid *grid, int row, const char *text, fault *err) {
    legend key = wire_legend();
    uint8_t *tiles = grid->tiles + (size_t)row * (size_t)grid->width;
    for (size_t column = 0; column < (size_t)grid->width; column++) {
        unsigned meaning = key.of[(uint8_t)text[column]];
        if (!meaning)
            return fail_character(err, column, text[column], "one of # . H - + ^ / \\");
        tiles[column] = (uint8_t)meaning;
    }
    return true;
}

typedef struct {
    const char *text;
    size_t length; /* without blanks at the end */
    int number;
    const char *next;
} text_line;

/* Steps to the next line that is not blank. */
static bool next_line(text_line *line) {
    while (*line->next) {
        line->text = line->next;
        line->length = strcspn(line->text, "\r\n");
        line->next = line->text + line->length;
        line->next += *line->next == '\r';
        line->next += *line->next == '\n';
        line->number++;
        while (line->length && isblank((uint8_t)line->text[line->length - 1]))
            line->length--;
        if (line->length)
            return true;
    }
    return false;
}

static bool read_rows(level *l, text_line line, const legend *key, const char *expected, fault *err) {
    level_grid *grid = &l->grid;
    grid->cell_size = v2(1, 1);
    memset(grid->tiles, TILE_SOLID, (size_t)grid->width * (size_t)grid->height);
    for (size_t row = 0; next_line(&line); row++) {
        uint8_t *tiles = grid->tiles + row * (size_t)grid->width;
        for (size_t column = 0; column < line.length; column++) {
            char seen = line.text[column];
            unsigned meaning = key->of[(uint8_t)seen];
            tiles[column] = (uint8_t)meaning;
            if (!meaning) {
                fail_character(err, column + 1, seen, expected);
                fault_prefix(err, "line %d, ", line.number);
                return false;
            }
            if ((meaning & MARKER) &&
                !level_add_object(l, marker_kinds[strchr(MARKERS, seen) - MARKERS], "",
                                  v3((float)column + 0.5f, (float)row + 0.5f, 0), v3(1, 1, 0), NULL, err))
                return false;
        }
    }
    return true;
}

static bool starts_with(const text_line *line, const char *word) {
    return strncasecmp(line->text, word, strlen(word)) == 0;
}

/* `line` is at the header's first line. */
static bool read_moving_ai(level *l, text_line line, const char *solid, fault *err) {
    long long width = 0, height = 0, rows = 0;
    while (next_line(&line) && !starts_with(&line, "map")) {
        if (starts_with(&line, "width"))
            width = strtoll(line.text + 5, NULL, 10);
        else if (starts_with(&line, "height"))
            height = strtoll(line.text + 6, NULL, 10);
        else
            return fail_level(err, "line %d: expected \"height N\", \"width N\" or \"map\"", line.number);
    }
    if (!grid_allocate(&l->grid, width, height, err))
        return false;
    for (text_line row = line; next_line(&row); rows++)
        if (row.length != (size_t)width)
            return fail_level(err, "line %d has %zu cells, but the header says width %lld", row.number,
                              row.length, width);
    if (rows != height)
        return fail_level(err, "the map has %lld rows, but the header says height %lld", rows, height);
    legend key = {0};
    legend_set(&key, ".GS@OTW", 0);
    legend_set(&key, solid ? solid : "@OTW", TILE_SOLID);
    snprintf(l->rule, sizeof l->rule, "the characters %.32s of a Moving AI map", solid ? solid : "@OTW");
    return read_rows(l, line, &key, "one of . G S @ O T W", err);
}

bool text_grid_read(level *l, const char *text, const char *solid, fault *err) {
    text_line start = {.next = text}, line = start;
    if (next_line(&line) && starts_with(&line, "type") && isblank((uint8_t)line.text[4]))
        return read_moving_ai(l, line, solid, err);
    size_t width = 0, height = 0;
    for (line = start; next_line(&line); height++)
        width = line.length > width ? line.length : width;
    if (height == 0)
        return fail_level(err, "the file is empty");
    legend key = wire_legend();
    legend_set(&key, " ", 0);
    legend_set(&key, MARKERS, MARKER);
    bool none = solid && strcmp(solid, "none") == 0;
    solid = none ? "" : solid;
    if (!solid && !strpbrk(text, "#-+/\\"))
        return fail_level(err, "the grid has no '#'; pass --solid with the characters of its walls, or none");
    if (solid) {
        for (int c = ' '; c <= '~'; c++)
            key.of[c] |= KNOWN;
        legend_set(&key, "#", 0);
        legend_set(&key, solid, TILE_SOLID);
        memset(key.of + 0x80, 0, 0x80 * sizeof *key.of); /* a cell is one byte */
        if (!none && !strpbrk(text, solid))
            return fail_level(err, "--solid is \"%.32s\", but the grid has none of these characters", solid);
    }
    snprintf(l->rule, sizeof l->rule, "the characters \"%.32s\" of a text grid", solid ? solid : "#");
    return grid_allocate(&l->grid, (int64_t)width, (int64_t)height, err) &&
           read_rows(l, start, &key,
                     "one of # . H - + ^ / \\, a space or a marker (" MARKERS
                     "). If the grid has characters of "
                     "its own, pass those of the walls as --solid",
                     err);
}
