/* How the wire's reader and the file readers call each other. Until its last step a level keeps the game's
 * own signs, so `a` here only says how many axes there are and which is up. */
#pragma once
#include "level/build.h"

/* Fills an empty level from a file of any format. */
bool file_read_level(level *l, const char *path, const level_options *options, fault *err);
/* Fills an empty level from a wire value that was saved to a file. */
bool wire_read_saved(level *l, const json_t *value, axes a, fault *err);
/* Whether a JSON file is a wire value. */
bool wire_recognise(const json_t *value);

static inline axes axes_unflipped(axes a) {
    return (axes){a.dims, a.y_up, 1};
}

/* The words for a shape's `is`, and what each stands for. */
enum { MATERIAL_COUNT = 4 };
extern const char *const material_names[MATERIAL_COUNT];
extern const uint8_t material_tiles[MATERIAL_COUNT];
