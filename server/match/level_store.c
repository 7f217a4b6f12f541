/* Levels are told apart by a hash of what was read, not by how they were named, so an edited file is a new
 * level. */
#include "match/level_store.h"

#include <sodium.h>
#include <string.h>

#include "base/sys.h"

typedef struct shared_space {
    struct shared_space *next;
    nav_body shape;
    uint32_t users;   /* under the level's lock */
    mutex *preparing; /* held by the thread that prepares it */
    _Atomic(nav_space *) space;
} shared_space;

struct shared_level {
    shared_level *next;
    uint8_t hash[crypto_generichash_BYTES];
    uint32_t users; /* under the store's lock */
    level *data;
    mutex *lock;
    shared_space *spaces;
};

struct level_store {
    const char *levels_dir;
    mutex *lock;
    shared_level *levels;
};

level_store *level_store_create(const char *levels_dir) {
    level_store *store = calloc(1, sizeof *store);
    if (!store || sodium_init() < 0 || !(store->lock = mutex_create())) {
        free(store);
        return NULL;
    }
    store->levels_dir = levels_dir;
    return store;
}

void level_store_destroy(level_store *store) {
    if (store)
        mutex_destroy(store->lock);
    free(store);
}

static int hash_text(const char *text, size_t size, void *state) {
    return crypto_generichash_update(state, (const uint8_t *)text, size);
}

static bool hash_level(shared_level *shared, axes a) {
    json_t *whole = level_to_wire(shared->data, a);
    float frame[] = {(float)a.dims, a.y_up, a.flip};
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, sizeof shared->hash);
    hash_text((const char *)frame, sizeof frame, &state);
    bool good = whole && json_dump_callback(whole, hash_text, &state, JSON_COMPACT | JSON_ENCODE_ANY) == 0;
    crypto_generichash_final(&state, shared->hash, sizeof shared->hash);
    json_decref(whole);
    return good;
}

static void destroy_level(shared_level *shared) {
    level_destroy(shared->data);
    mutex_destroy(shared->lock);
    free(shared);
}

shared_level *level_store_acquire(level_store *store, const json_t *value, axes a, buffer *warnings,
                                  fault *err) {
    level *data = level_from_wire(value, a, store->levels_dir, warnings, err);
    if (!data)
        return NULL;
    shared_level *fresh = malloc(sizeof *fresh);
    if (fresh)
        *fresh = (shared_level){.data = data, .lock = mutex_create()};
    if (!fresh || !fresh->lock || !hash_level(fresh, a)) {
        fresh ? destroy_level(fresh) : level_destroy(data);
        (void)fail_memory(err);
        return NULL;
    }
    mutex_lock(store->lock);
    shared_level *shared = store->levels;
    while (shared && memcmp(shared->hash, fresh->hash, sizeof fresh->hash) != 0)
        shared = shared->next;
    if (!shared) {
        fresh->next = store->levels;
        shared = store->levels = fresh;
    }
    shared->users++;
    mutex_unlock(store->lock);
    if (shared != fresh)
        destroy_level(fresh);
    return shared;
}

shared_level *level_store_retain(level_store *store, shared_level *shared) {
    mutex_lock(store->lock);
    shared->users++;
    mutex_unlock(store->lock);
    return shared;
}

void level_store_release(level_store *store, shared_level *shared) {
    if (!shared)
        return;
    mutex_lock(store->lock);
    bool last = --shared->users == 0;
    for (shared_level **link = &store->levels; last && *link; link = &(*link)->next) {
        if (*link == shared) {
            *link = shared->next;
            break;
        }
    }
    mutex_unlock(store->lock);
    if (last)
        destroy_level(shared);
}

const level *shared_level_data(const shared_level *shared) {
    return shared->data;
}

/* Drops one use of the entry, which is given by itself or by its space. */
static void release_entry(shared_level *shared, const shared_space *entry, const nav_space *space) {
    mutex_lock(shared->lock);
    shared_space **link = &shared->spaces;
    while (entry ? *link != entry : (*link)->space != space)
        link = &(*link)->next;
    shared_space *found = *link;
    bool last = --found->users == 0;
    if (last)
        *link = found->next;
    mutex_unlock(shared->lock);
    if (!last)
        return;
    if (found->space)
        nav_destroy(found->space);
    mutex_destroy(found->preparing);
    free(found);
}

static shared_space *use_entry(shared_level *shared, const nav_body *shape) {
    mutex_lock(shared->lock);
    shared_space *entry = shared->spaces;
    while (entry && !nav_body_equal(&entry->shape, shape))
        entry = entry->next;
    if (!entry && (entry = calloc(1, sizeof *entry))) {
        entry->shape = *shape;
        entry->next = shared->spaces;
        entry->preparing = mutex_create();
        if (entry->preparing) {
            shared->spaces = entry;
        } else {
            free(entry);
            entry = NULL;
        }
    }
    if (entry)
        entry->users++;
    mutex_unlock(shared->lock);
    return entry;
}

const nav_space *shared_level_space(shared_level *shared, const nav_body *shape, fault *err) {
    shared_space *entry = use_entry(shared, shape);
    if (!entry) {
        (void)fail_memory(err);
        return NULL;
    }
    mutex_lock(entry->preparing);
    nav_space *space = entry->space;
    if (!space)
        entry->space = space = nav_prepare(shared->data, shape, err);
    mutex_unlock(entry->preparing);
    if (!space)
        release_entry(shared, entry, NULL);
    return space;
}

void shared_level_release_space(shared_level *shared, const nav_space *space) {
    release_entry(shared, NULL, space);
}
