/* Grids of numbers, as editors export one layer and people type one: separated by commas, semicolons or
 * blanks, or a digit for each cell. An empty cell is -1 if there is any such, and otherwise 0. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "level/draft.h"

#define BLANKS " \t"
#define SEPARATORS ",;" BLANKS

/* A number, perhaps in quotes, that ends with its cell. Returns what follows it, or NULL. */
static const char *read_number(const char *at, double *out) {
    char *end;
    bool quoted = *at == '"';
    *out = strtod(at + quoted, &end);
    bool good = strspn(at + quoted, "-0123456789") && end != at + quoted && (!quoted || *end++ == '"');
    return good && strchr(SEPARATORS "\r\n", *end) ? end : NULL;
}

bool number_grid_recognise(const char *text, const char *path) {
    const char *dot = strrchr(path, '.'), *at = text + strspn(text, BLANKS "\r\n");
    double ignored;
    bool plain = text[strspn(text, "0123456789-\r\n" SEPARATORS)] == 0;
    bool starts_with_two =
        (at = read_number(at, &ignored)) && read_number(at + strspn(at, SEPARATORS), &ignored);
    return strpbrk(text, "0123456789") && (plain || starts_with_two || (dot && strcasecmp(dot, ".csv") == 0));
}

typedef struct {
    source *source;
    const char *at;
    bool digits; /* each digit is a cell */
    int empty;
    long long row;
} number_reader;

static bool ends_row(const char *at) {
    return strchr("\r\n", at[strspn(at, SEPARATORS)]) != NULL;
}

static bool next_row(number_reader *r) {
    while (*r->at && ends_row(r->at)) {
        r->at += strspn(r->at, SEPARATORS);
        r->at += *r->at != 0;
    }
    r->row++;
    return *r->at && !r->source->failed;
}

/* Returns how many cells the row has. `cells` may be NULL. */
static int64_t read_row(number_reader *r, uint32_t *cells) {
    int64_t count = 0;
    for (; !ends_row(r->at); count++) {
        r->at += strspn(r->at, BLANKS);
        double value = *r->at - '0';
        const char *end = r->digits && value >= 0 && value <= 9 ? r->at + 1 : read_number(r->at, &value);
        if (!end || value != floor(value)) {
            source_fail(r->source,
                        "row %lld, column %lld is \"%.*s\"; expected a whole number, and %d for an open cell",
                        r->row, (long long)count + 1, (int)minf((float)strcspn(r->at, ",;\r\n"), 20), r->at,
                        r->empty);
            break;
        }
        r->at = end + strspn(end, BLANKS);
        r->at += *r->at == ',' || *r->at == ';';
        if (cells)
            cells[count] = (uint32_t)fmin(fmax(value - r->empty, 0), MOST_TILE_NUMBER);
    }
    return count;
}

void number_grid_read(draft *d, const char *text) {
    number_reader start = {d->source, text, false, strchr(text, '-') ? -1 : 0}, r = start;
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
