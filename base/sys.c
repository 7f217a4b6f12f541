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
    uv_fs_t request; /* a pipe has no size, and is read until it passes the limit */
    bool too_large = uv_fs_stat(NULL, &request, path, NULL) == 0 && request.statbuf.st_size > max_bytes &&
                     (request.statbuf.st_mode & S_IFMT) == S_IFREG;
    uv_fs_req_cleanup(&request);
    buffer_clear(out);
    char block[16384];
    size_t got;
    while (!too_large && out->size <= max_bytes && !out->failed &&
           (got = fread(block, 1, sizeof block, file)) > 0)
        buffer_append(out, block, got);
    int problem = ferror(file) ? errno : 0;
    fclose(file);
    if (problem)
        return fail(err, "unreadable_file", "%s: %s", path, strerror(problem));
    if (too_large || out->size > max_bytes)
        return fail(err, "over_limit", "%s is larger than the limit of %zu bytes", path, max_bytes);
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

bool path_resolve(const char *path, buffer *out) {
    uv_fs_t request;
    buffer_clear(out);
    if (uv_fs_realpath(NULL, &request, path, NULL) == 0)
        buffer_printf(out, "%s", (const char *)request.ptr);
    uv_fs_req_cleanup(&request);
    if (out->size == 0 || out->failed)
        return false;
    uint64_t type = uv_fs_stat(NULL, &request, path, NULL) == 0 ? request.statbuf.st_mode & S_IFMT : 0;
    uv_fs_req_cleanup(&request);
    return type == S_IFREG || type == S_IFDIR;
}

bool folder_list(const char *path, buffer *out) {
    uv_fs_t request;
    uv_dirent_t entry;
    bool opened = uv_fs_scandir(NULL, &request, path, 0, NULL) >= 0;
    while (opened && uv_fs_scandir_next(&request, &entry) == 0)
        buffer_append(out, entry.name, strlen(entry.name) + 1);
    uv_fs_req_cleanup(&request);
    return opened && !out->failed;
}
