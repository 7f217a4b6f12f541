/* Levels and the spaces prepared from them, shared by every match that plays the same level and freed with
 * the last of them. Any thread may call. */
#pragma once
#include <string.h>

#include "nav/nav.h"

typedef struct level_store level_store;
typedef struct shared_level shared_level;

/* `levels_dir` (may be NULL, and is borrowed) is where a world's `level.file` looks. */
level_store *level_store_create(const char *levels_dir);
void level_store_destroy(level_store *store);

/* Reads the wire's `level` value. Pair it with level_store_release(). */
shared_level *level_store_acquire(level_store *store, const json_t *value, axes a, buffer *warnings,
                                  fault *err);
/* One more use of a level that is in use. */
shared_level *level_store_retain(level_store *store, shared_level *shared);
void level_store_release(level_store *store, shared_level *shared);

const level *shared_level_data(const shared_level *shared);
/* The level prepared for a shape of body. Prepares it, or waits for the thread that is doing so. Pair it with
 * shared_level_release_space(). */
const nav_space *shared_level_space(shared_level *shared, const nav_body *shape, fault *err);
void shared_level_release_space(shared_level *shared, const nav_space *space);

static inline bool nav_body_equal(const nav_body *a, const nav_body *b) {
    return memcmp((const void *)a, (const void *)b, sizeof *a) == 0;
}
