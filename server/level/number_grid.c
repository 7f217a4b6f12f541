/* Grids of numbers, as editors export one layer and people type one: separated by commas, semicolons or
 * blanks, or a digit for each cell. An empty cell is -1 if there is any such, and otherwise 0. */
#include <stdio.h>
#include <string.h>

#include "level/draft.h"

#define SEPARATORS ",; \t"

bool number_grid_recognise(const char *text) {
    return strpbrk(text, "0123456789") && text[strspn(text, "0123456789-\r\n" SEPARATORS)] == 0;
}

typedef struct {
    const char *at;
    bool digits; /* each digit is a cell */
    int empty;
} number_reader;

static bool next_row(number_reader *r) {
    r->at += strspn(r->at, "\r\n" SEPARATORS);
    return *r->at;
}

/* Returns how many cells the row has. `cells` may be NULL. */
static int64_t read_row(number_reader *r, uint32_t *cells) {
    int64_t count = 0;
    for (; *r->at && *r->at != '\r' && *r->at != '\n'; r->at += strspn(r->at, SEPARATORS), count++) {
        char *end = (char *)r->at;
        long value = r->digits ? *r->at - '0' : strtol(r->at, &end, 10);
        r->at = end > r->at ? end : r->at + 1;
        if (cells)
            cells[count] = (uint32_t)fmin(fmax((double)value - r->empty, 0), MOST_TILE_NUMBER);
    }
    return count;
}

void number_grid_read(draft *d, const char *text) {
    number_reader start = {text, false, strchr(text, '-') ? -1 : 0}, r = start;
    next_row(&r);
    start.digits = read_row(&r, NULL) == 1 && start.empty == 0;
    int64_t width = 0, height = 0;
    for (r = start; next_row(&r); height++) {
        int64_t count = read_row(&r, NULL);
        if (height > 0 && count != width)
            source_fail(d->source, "row %lld has %lld numbers, but the first has %lld", (long long)height + 1,
                        (long long)count, (long long)width);
        width = height ? width : count;
    }
    d->cell = v2(1, 1);
    d->size = v2((float)width, (float)height);
    layer *l = draft_add_layer(d, LAYER_VALUES, "grid");
    uint32_t *cells = l ? draft_add_patch(d, l, 0, 0, width, height) : NULL;
    for (r = start; cells && next_row(&r);)
        cells += read_row(&r, cells);
    if (!cells || !draft_index_cells(d, l))
        return;
    for (uint32_t i = 0; i < l->pieces.count; i++)
        snprintf(l->pieces.items[i].value, sizeof l->pieces.items[i].value, "%d",
                 (int)l->pieces.items[i].number + r.empty);
    if (l->pieces.count == 1 && !d->source->options.solid) {
        d->source->options.solid = l->pieces.items[0].value;
        level_note(d->level, "the grid has only one number besides %d, so that is taken for the walls\n",
                   r.empty);
    }
}
