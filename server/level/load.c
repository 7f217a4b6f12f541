/* Opens a level file and hands it to the reader for its format. */
#include "base/sys.h"
#include "level/text_grid.h"

level *level_load(const char *path, const level_options *options, fault *err) {
    buffer text = {0};
    level *l = file_read(path, LIMIT_LEVEL_FILE_BYTES, &text, err) ? level_create(err) : NULL;
    if (l && !(text_grid_read(l, (char *)text.data, options ? options->solid : NULL, err) &&
               level_finish(l, err))) {
        fault_prefix(err, "%s: ", path);
        level_destroy(l);
        l = NULL;
    }
    buffer_free(&text);
    return l;
}
