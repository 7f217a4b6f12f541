/* Levels written in a test's own source, with ' for ", and read back as text. */
#pragma once
#include "level/level.h"

/* Writes the text to a file of this name in the scratch folder, and returns its path. */
const char *level_text_file(const char *name, const char *text);
/* A level from a file's text, or NULL with a fault. */
level *level_text_load(const char *text, const char *solid, fault *err);
level *level_text_wire(const char *text, axes a, const char *levels_dir, buffer *warnings, fault *err);
/* The wire's rows with a '|' after each. It lasts until the next call. */
const char *level_text_rows(const level_grid *grid);
/* Whether every field but `rule` and `notes` is the same to the bit. */
bool levels_equal(const level *a, const level *b);
