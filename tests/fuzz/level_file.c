/* Any bytes as a level file, beside the files that the seeds refer to. A first line that starts with '!' is
 * --solid. A level that loads must come back from the wire unchanged. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/sys.h"
#include "tests/support/fuzz.h"
#include "tests/support/level_text.h"
#include "tests/support/paths.h"

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    static const char *const companions[] = {"sets/stone.tsx", "sets/door.tx", "world/Vault.ldtkl",
                                             "vault.oep", "corner.tres"};
    mkdir(path_scratch("sets"), 0700);
    mkdir(path_scratch("world"), 0700);
    for (size_t i = 0; i < COUNT_OF(companions); i++) {
        char path[64];
        buffer bytes = {0};
        fault err;
        snprintf(path, sizeof path, "tests/levels/%s", companions[i]);
        if (!file_read(path, 1 << 20, &bytes, &err) ||
            !file_write(path_scratch(companions[i]), bytes.data, bytes.size, &err))
            abort();
        buffer_free(&bytes);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char solid[64] = "";
    const uint8_t *line_end = size && bytes[0] == '!' ? memchr(bytes, '\n', size) : NULL;
    size_t skipped = line_end ? (size_t)(line_end - bytes) + 1 : 0;
    if (line_end)
        memcpy(solid, bytes + 1, skipped - 2 < sizeof solid ? skipped - 2 : sizeof solid - 1);
    fault err;
    if (!file_write(path_scratch("level"), bytes + skipped, size - skipped, &err))
        abort();
    level *l = level_load(
        "level", &(level_options){.solid = solid, .root = path_scratch(""), .projected = size % 2}, &err);
    if (l && (size_t)l->grid.width * (size_t)l->grid.height < 100000) {
        json_t *value = level_to_wire(l, level_default_axes(l));
        level *again = level_from_wire(value, level_default_axes(l), NULL, NULL, &err);
        if (!again || !levels_equal(l, again)) {
            fprintf(stderr, "%s\n", again ? "the level changed on the wire" : err.message);
            abort();
        }
        level_destroy(again);
        json_decref(value);
    }
    level_destroy(l);
    return 0;
}
