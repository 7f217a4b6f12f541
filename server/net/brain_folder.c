/* --brains DIR: the folder's files as a `brains` message, which each match consumes before its next input.
 * Every change makes a new edition. The last edition with no fault in it is kept too, and a new match gets
 * that one first, so that it has a good form of a file that is broken just now. */
#include <string.h>

#include "base/sys.h"
#include "brain/mind.h"
#include "net/inside.h"
#include "protocol/frame.h"

enum { SETTLE_MS = 60 }; /* editors save in several steps */

typedef struct {
    uint64_t number;
    buffer frame;
} edition;

struct brain_folder {
    server *server;
    uv_fs_event_t watcher;
    uv_timer_t settle;
    uv_work_t scan;
    bool scanning, scan_again, stopped;
    fault last_fault; /* the scan's: said once, not on every scan */
    atomic_uint_fast64_t newest;
    uv_mutex_t lock; /* guards what follows; only a scan changes them */
    edition latest, good;
};

static bool is_brain_file(const char *name) {
    const char *ending = strrchr(name, '.');
    return name[0] != '.' && ending && (strcasecmp(ending, ".yaml") == 0 || strcasecmp(ending, ".yml") == 0);
}

static bool add_file(json_t *files, const char *folder, const char *name, fault *err) {
    buffer path = {0}, text = {0};
    buffer_printf(&path, "%s/%s", folder, name);
    bool good = path.failed ? fail_memory(err) : file_read((char *)path.data, LIMIT_BRAIN_BYTES, &text, err);
    if (good && (memchr(text.data, 0, text.size) ||
                 json_object_set_new(files, name, json_stringn((char *)text.data, text.size)) != 0))
        good = fail(err, "bad_brain", "%s is not UTF-8 text; save it as UTF-8", (char *)path.data);
    buffer_free(&path);
    buffer_free(&text);
    return good;
}

/* A file that cannot be read is left out, and makes the result false. */
static bool read_files(const char *folder, json_t *files, fault *err) {
    buffer entries = {0};
    bool good = (folder_list(folder, &entries) && !entries.failed) ||
                fail(err, "bad_folder", "--brains %s is not a folder that can be read", folder);
    for (size_t at = 0; at < entries.size && !entries.failed; at += strlen((char *)entries.data + at) + 1)
        if (is_brain_file((char *)entries.data + at))
            good &= add_file(files, folder, (char *)entries.data + at, err);
    buffer_free(&entries);
    return good;
}

static bool compiles(const json_t *files, fault *err) {
    vocabulary words;
    if (!vocabulary_init(&words))
        return fail_memory(err);
    brain_shelf *shelf = brain_shelf_create(&words);
    bool good = shelf ? brain_shelf_put(shelf, files, NULL, err) : fail_memory(err);
    if (shelf)
        brain_shelf_destroy(shelf);
    vocabulary_deinit(&words);
    return good;
}

static void publish(brain_folder *folder, buffer *frame, bool good) {
    buffer copy = {0};
    buffer_append(&copy, frame->data, good ? frame->size : 0);
    uv_mutex_lock(&folder->lock);
    buffer_free(&folder->latest.frame);
    folder->latest = (edition){folder->latest.number + 1, *frame};
    *frame = (buffer){0};
    if (copy.size) {
        buffer_free(&folder->good.frame);
        folder->good = (edition){folder->latest.number, copy};
    }
    folder->newest = folder->latest.number;
    uv_mutex_unlock(&folder->lock);
}

/* Makes a new edition if the files have changed. False if one of them is bad. */
static bool scan(brain_folder *folder, fault *err) {
    json_t *message = json_pack("{ss s{}}", "type", "brains", "files"),
           *files = json_object_get(message, "files");
    bool good = files ? read_files(folder->server->options.brains_dir, files, err) : fail_memory(err);
    buffer frame = {0};
    wire_write_value(&frame, message, NULL, AXES_2D);
    const buffer *held = &folder->latest.frame;
    if (frame.failed) {
        good = fail_memory(err);
    } else if (frame.size != held->size || memcmp(frame.data, held->data, frame.size) != 0) {
        good = good && compiles(files, err);
        publish(folder, &frame, good);
        if (good)
            log_line(folder->server->log, LOG_LEVEL_INFO, "brains_loaded", 0, "read %zu brains from %s",
                     json_object_size(files), folder->server->options.brains_dir);
    }
    buffer_free(&frame);
    json_decref(message);
    return good;
}

static void scan_in_background(uv_work_t *work) {
    brain_folder *folder = work->data;
    fault err = {0};
    if (!scan(folder, &err) && strcmp(err.message, folder->last_fault.message) != 0)
        log_line(folder->server->log, LOG_LEVEL_WARN, "bad_brain", 0, "%s; the last good form stays in use",
                 err.message);
    folder->last_fault = err;
}

static void on_scanned(uv_work_t *work, int status) {
    (void)status;
    brain_folder *folder = work->data;
    folder->scanning = false;
    if (folder->scan_again)
        brain_folder_rescan(folder);
}

void brain_folder_rescan(brain_folder *folder) {
    folder->scan_again = folder->scanning;
    if (!folder->scanning && !folder->stopped && !uv_is_active((uv_handle_t *)&folder->settle))
        folder->scanning =
            uv_queue_work(&folder->server->loop, &folder->scan, scan_in_background, on_scanned) == 0;
}

static void on_settled(uv_timer_t *timer) {
    brain_folder_rescan(timer->data);
}

static void on_change(uv_fs_event_t *watcher, const char *name, int events, int status) {
    (void)name, (void)events, (void)status;
    brain_folder *folder = watcher->data;
    if (!uv_is_active((uv_handle_t *)&folder->settle))
        uv_timer_start(&folder->settle, on_settled, SETTLE_MS, 0);
}

brain_folder *brain_folder_open(server *s, fault *err) {
    brain_folder *folder = calloc(1, sizeof *folder);
    if (!folder || uv_mutex_init(&folder->lock) != 0) {
        free(folder);
        (void)fail_memory(err);
        return NULL;
    }
    folder->server = s;
    if (!scan(folder, err)) {
        brain_folder_destroy(folder);
        return NULL;
    }
    folder->watcher.data = folder->settle.data = folder->scan.data = folder;
    uv_timer_init(&s->loop, &folder->settle);
    uv_fs_event_init(&s->loop, &folder->watcher);
    uv_fs_event_start(&folder->watcher, on_change, s->options.brains_dir, 0);
    return folder;
}

void brain_folder_stop(brain_folder *folder) {
    folder->stopped = true;
    uv_close((uv_handle_t *)&folder->watcher, NULL);
    uv_close((uv_handle_t *)&folder->settle, NULL);
}

void brain_folder_destroy(brain_folder *folder) {
    if (!folder)
        return;
    uv_mutex_destroy(&folder->lock);
    buffer_free(&folder->latest.frame);
    buffer_free(&folder->good.frame);
    free(folder);
}

bool brain_folder_has_news(brain_folder *folder, uint64_t held) {
    return folder->newest > held;
}

void brain_folder_next(brain_folder *folder, uint64_t *held, buffer *message) {
    uv_mutex_lock(&folder->lock);
    const edition *next = folder->good.number > *held ? &folder->good : &folder->latest;
    buffer_append(message, next->frame.data + FRAME_HEADER_BYTES, next->frame.size - FRAME_HEADER_BYTES);
    *held = next->number;
    uv_mutex_unlock(&folder->lock);
}
