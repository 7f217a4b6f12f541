#include "cli/playtest_folder.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <uv.h>

#include "base/sys.h"

#define LIST_NAME ".understudy-playtest"
enum { MOST_LIST_BYTES = 16 << 20, MOST_NAMESAKES = 100000 };

static const char *path_in(const playtest_folder *folder, const char *name, buffer *out) {
    buffer_clear(out);
    buffer_printf(out, "%s%s%s", folder->path, folder->path[strlen(folder->path) - 1] == '/' ? "" : "/",
                  name);
    return out->failed ? "" : (const char *)out->data;
}

static bool exists(const char *path) {
    uv_fs_t request;
    int status = uv_fs_lstat(NULL, &request, path, NULL);
    uv_fs_req_cleanup(&request);
    return status == 0;
}

static bool make_folders(const char *path, fault *err) {
    char *partial = strdup(path);
    if (!partial)
        return fail_memory(err);
    int status = 0;
    for (size_t end = 1; end <= strlen(path); end++) {
        if (path[end] && path[end] != '/')
            continue;
        uv_fs_t request;
        partial[end] = '\0';
        status = uv_fs_mkdir(NULL, &request, partial, 0777, NULL);
        uv_fs_req_cleanup(&request);
        partial[end] = path[end];
    }
    free(partial);
    return !status || status == UV_EEXIST ||
           fail(err, "bad_file", "cannot make the folder %s: %s", path, uv_strerror(status));
}

static bool is_listed(const char *list, const char *name) {
    for (const char *line = list; *line; line += strcspn(line, "\n"), line += *line == '\n')
        if (strcspn(line, "\r\n") == strlen(name) && strncmp(line, name, strlen(name)) == 0)
            return true;
    return false;
}

bool playtest_folder_open(playtest_folder *folder, const char *path, const char *const *needed, fault *err) {
    folder->path = path;
    buffer list = {0}, file = {0};
    buffer_printf(&list, "%s", "");
    bool fine = make_folders(path, err) && (!list.failed || fail_memory(err)) &&
                (!exists(path_in(folder, LIST_NAME, &file)) ||
                 file_read((char *)file.data, MOST_LIST_BYTES, &list, err));
    for (; fine && *needed; needed++)
        if (exists(path_in(folder, *needed, &file)) && !is_listed((char *)list.data, *needed))
            fine = fail(err, "bad_file",
                        "%s is there already, and no playtest wrote it; move it, or choose another --out",
                        (char *)file.data);
    for (char *name = fine ? strtok((char *)list.data, "\r\n") : NULL; name; name = strtok(NULL, "\r\n"))
        if (!strpbrk(name, "/\\"))
            remove(path_in(folder, name, &file));
    fine = fine && file_write(path_in(folder, LIST_NAME, &file), "", 0, err);
    buffer_free(&list);
    buffer_free(&file);
    return fine;
}

/* One short write to a file that is open for appending is whole, whatever other threads do. */
static bool add_to_list(const playtest_folder *folder, const char *name) {
    buffer path = {0};
    FILE *list = fopen(path_in(folder, LIST_NAME, &path), "ab");
    buffer_free(&path);
    if (!list)
        return false;
    fprintf(list, "%s\n", name);
    return fclose(list) == 0;
}

char *playtest_folder_claim(const playtest_folder *folder, const char *stem, const char *suffix, fault *err) {
    buffer path = {0};
    FILE *file = NULL;
    char name[128];
    errno = EEXIST;
    for (int number = 1; !file && errno == EEXIST && number < MOST_NAMESAKES; number++) {
        if (number == 1)
            snprintf(name, sizeof name, "%s%s", stem, suffix);
        else
            snprintf(name, sizeof name, "%s-%d%s", stem, number, suffix);
        file = fopen(path_in(folder, name, &path), "wbx");
    }
    if (file && fclose(file) == 0 && add_to_list(folder, name))
        return (char *)path.data;
    fault_set(err, "bad_file", "cannot write %s in %s: %s", name, folder->path, strerror(errno));
    buffer_free(&path);
    return NULL;
}

char *playtest_folder_reserve(const playtest_folder *folder, const char *name) {
    buffer path = {0};
    if (!exists(path_in(folder, name, &path)) && !path.failed && add_to_list(folder, name))
        return (char *)path.data;
    buffer_free(&path);
    return NULL;
}
