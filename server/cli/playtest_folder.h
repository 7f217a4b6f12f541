/* The folder that a playtest writes to. It keeps a list of the files that playtests wrote there, and replaces
 * or removes no others. */
#pragma once
#include "base/array.h"

typedef struct {
    const char *path; /* borrowed */
} playtest_folder;

/* Makes the folder, and removes what the last playtest wrote. Fails, with nothing removed, if one of `needed`
 * (which ends with NULL) is there and is somebody else's. */
bool playtest_folder_open(playtest_folder *folder, const char *path, const char *const *needed, fault *err);

/* Creates a new empty file called STEM + SUFFIX, or STEM-2 + SUFFIX and so on if that is taken, and lists it.
 * Returns its path, which the caller frees. Any thread may call. */
char *playtest_folder_claim(const playtest_folder *folder, const char *stem, const char *suffix, fault *err);
/* Lists a file that is about to be made, and returns its path, which the caller frees. NULL if it is there.
 */
char *playtest_folder_reserve(const playtest_folder *folder, const char *name);
