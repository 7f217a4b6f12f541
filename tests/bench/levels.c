/* How long a large level takes to load and be ready for bots, in each format, and how that grows with its
 * area. Each run is a process of its own, so that its peak memory can be told. */
#include <sodium.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include "base/sys.h"
#include "nav/zones.h"
#include "tests/support/nav_levels.h"
#include "tests/support/paths.h"
#include "tests/support/timing.h"

enum { SMALL = 648, LARGE = 2048, ROUNDS = 3 }; /* the areas are as 1 to 10 */
typedef enum { TEXT, TMX_ZLIB, TMX_CSV, TMJ, LDTK, FORMAT_COUNT } format;
static const char *const format_names[FORMAT_COUNT] = {"text", "tmx zlib", "tmx csv", "tmj", "ldtk"};

static void write_cells(buffer *out, const level_grid *grid, format form) {
    size_t count = (size_t)grid->width * (size_t)grid->height;
    for (size_t i = 0; i < count && form != TMX_ZLIB; i++) {
        buffer_append(out, form == TEXT ? (grid->tiles[i] ? "#" : ".") : (grid->tiles[i] ? "1," : "0,"),
                      form == TEXT || i + 1 == count ? 1 : 2);
        buffer_append(out, "\n", (i + 1) % (size_t)grid->width == 0);
    }
    if (form != TMX_ZLIB)
        return;
    uLongf size = compressBound(4 * count);
    uint8_t *cells = calloc(count, 4), *packed = malloc(size);
    for (size_t i = 0; i < count; i++)
        cells[4 * i] = grid->tiles[i];
    compress(packed, &size, cells, 4 * count);
    size_t length = sodium_base64_encoded_len(size, sodium_base64_VARIANT_ORIGINAL);
    sodium_bin2base64(buffer_extend(out, length), length, packed, size, sodium_base64_VARIANT_ORIGINAL);
    out->size--;
    free(cells);
    free(packed);
}

static bool write_level(const char *path, bool blocks, int side, format form) {
    static const char *const around[FORMAT_COUNT][2] = {
        {"%.0d", ""},
        {"<map width='%1$d' height='%1$d' tilewidth='16' tileheight='16'><layer name='Walls'><data "
         "encoding='base64' compression='zlib'>",
         "</data></layer></map>"},
        {"<map width='%1$d' height='%1$d' tilewidth='16' tileheight='16'><layer name='Walls'><data "
         "encoding='csv'>",
         "</data></layer></map>"},
        {"{\"width\":%1$d,\"height\":%1$d,\"tilewidth\":16,\"tileheight\":16,\"layers\":[{\"name\":\"Walls\","
         "\"data\":[",
         "]}]}"},
        {"{\"defs\":{},\"levels\":[{\"pxWid\":%1$d,\"pxHei\":%1$d,\"layerInstances\":[{\"__identifier\":"
         "\"Walls\",\"__type\":\"IntGrid\","
         "\"__gridSize\":1,\"__cWid\":%1$d,\"__cHei\":%1$d,\"intGridCsv\":[",
         "]}]}]}"}};
    level *l =
        blocks ? level_of_noise(&(rng){1}, side, side, 6, 0.2f) : level_of_caves(&(rng){1}, side, side);
    buffer text = {0};
    fault err;
    buffer_printf(&text, around[form][0], form == TEXT ? 0 : side);
    write_cells(&text, &l->grid, form);
    buffer_printf(&text, "%s", around[form][1]);
    return file_write(path, text.data, text.size, &err);
}

typedef struct {
    double load_ms, ready_ms, megabytes;
} cost;

static double peak_megabytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}

static cost load_and_prepare(const char *path) {
    fault err;
    double before = peak_megabytes(), start = thread_ns();
    level *l = level_load(path, NULL, &err);
    double loaded = thread_ns();
    if (!l || !nav_zones(space_for(l, 0.33f * l->grid.cell_size.x)))
        _exit(1);
    return (cost){(loaded - start) / 1e6, (thread_ns() - start) / 1e6, peak_megabytes() - before};
}

/* With a `side`, the child writes the level. Without, it measures it. */
static cost in_child(const char *path, bool blocks, int side, format form) {
    int ends[2], status = 1;
    cost result = {0};
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child == 0) {
        if (side == 0)
            result = load_and_prepare(path);
        _exit((side && !write_level(path, blocks, side, form)) ||
              write(ends[1], &result, sizeof result) != sizeof result);
    }
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0 ||
        read(ends[0], &result, sizeof result) != sizeof result) {
        fprintf(stderr, "the %s level could not be measured\n", format_names[form]);
        exit(1);
    }
    close(ends[0]);
    close(ends[1]);
    return result;
}

static void measure(bool blocks, format form) {
    const char *paths[] = {path_scratch("small"), path_scratch("large")};
    cost best[2];
    for (int size = 0; size < 2; size++)
        in_child(paths[size], blocks, size ? LARGE : SMALL, form);
    for (int round = 0; round < 2 * ROUNDS; round++) {
        cost run = in_child(paths[round % 2], blocks, 0, form);
        best[round % 2] = round < 2 || run.ready_ms < best[round % 2].ready_ms ? run : best[round % 2];
    }
    printf("%-6s %-9s %8.0f %9.0f %6.0f %8.1fx %8.1fx\n", blocks ? "blocks" : "caves", format_names[form],
           best[1].load_ms, best[1].ready_ms, best[1].megabytes, best[1].ready_ms / best[0].ready_ms,
           best[1].megabytes / best[0].megabytes);
    fflush(stdout);
}

int main(void) {
    printf("\nA level of %d by %d cells: CPU time to load it and to be ready with zones (best of %d), peak "
           "memory, and\n"
           "both over those of a tenth of the area.\n",
           LARGE, LARGE, ROUNDS);
    printf("%-6s %-9s %8s %9s %6s %9s %9s\n", "level", "format", "load ms", "ready ms", "MB", "time",
           "memory");
    fflush(stdout);
    for (format form = 0; form < FORMAT_COUNT; form++)
        measure(false, form);
    measure(true, TMX_ZLIB);
    return 0;
}
