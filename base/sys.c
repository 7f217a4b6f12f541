#include "base/sys.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <uv.h>

struct mutex {
    uv_mutex_t handle;
};

mutex *mutex_create(void) {
    mutex *m = malloc(sizeof *m);
    if (m && uv_mutex_init(&m->handle) == 0)
        return m;
    free(m);
    return NULL;
}

void mutex_destroy(mutex *m) {
    if (m)
        uv_mutex_destroy(&m->handle);
    free(m);
}

void mutex_lock(mutex *m) {
    uv_mutex_lock(&m->handle);
}
void mutex_unlock(mutex *m) {
    uv_mutex_unlock(&m->handle);
}
uint64_t clock_ns(void) {
    return uv_hrtime();
}

bool file_read(const char *path, size_t max_bytes, buffer *out, fault *err) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return fail(err, "unreadable_file", "%s: %s", path, strerror(errno));
    buffer_clear(out);
    char block[16384];
    size_t got;
    while (out->size <= max_bytes && !out->failed && (got = fread(block, 1, sizeof block, file)) > 0)
        buffer_append(out, block, got);
    int problem = ferror(file) ? errno : 0;
    fclose(file);
    if (problem)
        return fail(err, "unreadable_file", "%s: %s", path, strerror(problem));
    if (out->size > max_bytes)
        return fail(err, "limit", "%s is larger than the limit of %zu bytes", path, max_bytes);
    buffer_append(out, "", 1);
    if (out->failed)
        return fail_memory(err);
    out->size--;
    return true;
}

bool file_write(const char *path, const void *data, size_t size, fault *err) {
    FILE *file = fopen(path, "wb");
    bool written = file && (size == 0 || fwrite(data, 1, size, file) == size);
    if (file && fclose(file) != 0)
        written = false;
    return written || fail(err, "unwritable_file", "cannot write %s: %s", path, strerror(errno));
}
