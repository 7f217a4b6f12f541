/* Each recording has two buffers. The match fills one, and the writer swaps it for the other whenever it is
 * large, and twice a second in any case, so that a crash loses less than a second. */
#include "net/record_folder.h"

#include <signal.h>
#include <sodium.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

#include "match/recorder.h"

#define FLUSH_NS 500000000u
#define RECOUNT_NS 30000000000u
enum { BLOCK_BYTES = 256 << 10, KEPT_BYTES = 4 << 20, ENDING_BYTES = 512 };

typedef struct tape {
    record_folder *folder;
    uint64_t match;
    int64_t started;
    recorder notes; /* the match's */

    uv_mutex_t lock; /* guards what follows */
    buffer filling;
    bool finished;       /* the match will not touch it again */
    const char *refusal; /* why it takes no more, as a static text */
    atomic_bool due;

    /* The writer's. */
    struct tape *next;
    buffer draining;
    char *path;
    uv_file file;
    uint32_t blocks;
    bool ended;
} tape;

struct record_folder {
    record_options options;
    logger *log;
    match_tap tap;
    uv_thread_t thread;
    atomic_bool incomplete;

    uv_mutex_t lock; /* guards what follows */
    uv_cond_t wake;
    tape *arrivals;
    bool woken, closing;

    /* The writer's. */
    tape *tapes;
    block_packer packer;
    uint64_t used_bytes, open_files, counted_ns;
};

/* The match's side */

static void wake_writer(record_folder *folder, tape *arrival) {
    uv_mutex_lock(&folder->lock);
    if (arrival) {
        arrival->next = folder->arrivals;
        folder->arrivals = arrival;
    }
    folder->woken = true;
    uv_cond_signal(&folder->wake);
    uv_mutex_unlock(&folder->lock);
}

static void report_stop(record_folder *folder, uint64_t number, const char *why) {
    folder->incomplete = true;
    log_line(folder->log, LOG_LEVEL_ERROR, "recording_stopped", number,
             "the recording has stopped, and the match goes on: %s", why);
}

static void *on_opened(void *context, const match_summary *which, const match *m) {
    (void)m;
    record_folder *folder = context;
    tape *t = calloc(1, sizeof *t);
    if (!t || uv_mutex_init(&t->lock) != 0) {
        free(t);
        report_stop(folder, which->number, "the server ran out of memory");
        return NULL;
    }
    t->folder = folder;
    t->match = which->number;
    t->started = time(NULL);
    t->file = -1;
    recorder_begin(&t->filling, which->name[0] ? which->name : NULL, t->started);
    wake_writer(folder, t);
    return t;
}

static void on_consumed(void *state, const match *m, const match_input *input, const buffer *reply) {
    tape *t = state;
    if (!t)
        return;
    uv_mutex_lock(&t->lock);
    size_t before = t->filling.size;
    if (!t->refusal && before > LIMIT_RECORD_BACKLOG) {
        limit_count(LIMIT_ID_RECORD_BACKLOG);
        t->refusal = "the disk is not keeping up (record_backlog_bytes)";
    }
    if (!t->refusal) {
        recorder_note(&t->notes, &t->filling, m, input, reply->data, reply->size);
        if (t->filling.failed || reply->failed) {
            t->filling.size = before;
            t->filling.failed = false;
            t->refusal = "the server ran out of memory";
        }
    }
    bool filled = before < BLOCK_BYTES && t->filling.size >= BLOCK_BYTES;
    uv_mutex_unlock(&t->lock);
    if (filled) {
        t->due = true;
        wake_writer(t->folder, NULL);
    }
}

static void on_closed(void *state, const match *m) {
    (void)m;
    tape *t = state;
    if (!t)
        return;
    record_folder *folder = t->folder;
    recorder_free(&t->notes);
    uv_mutex_lock(&t->lock);
    t->finished = true;
    t->due = true;
    uv_mutex_unlock(&t->lock);
    wake_writer(folder, NULL);
}

/* The writer's side */

/* Others may add recordings to the folder, or take them away. */
static int count_used_bytes(record_folder *folder) {
    uv_fs_t listing, file;
    uv_dirent_t entry;
    buffer path = {0};
    int status = uv_fs_scandir(NULL, &listing, folder->options.path, 0, NULL);
    folder->used_bytes = status < 0 ? folder->used_bytes : 0;
    while (status >= 0 && uv_fs_scandir_next(&listing, &entry) == 0) {
        const char *suffix = strrchr(entry.name, '.');
        buffer_clear(&path);
        buffer_printf(&path, "%s/%s", folder->options.path, entry.name);
        if (path.failed || !suffix || strcmp(suffix, RECORDING_SUFFIX) != 0)
            continue;
        if (uv_fs_stat(NULL, &file, (char *)path.data, NULL) == 0)
            folder->used_bytes += file.statbuf.st_size;
        uv_fs_req_cleanup(&file);
    }
    uv_fs_req_cleanup(&listing);
    buffer_free(&path);
    folder->counted_ns = uv_hrtime();
    return status;
}

/* Keeps back enough for each open file to say why it ends. */
static bool has_room(record_folder *folder, size_t size, fault *err) {
    uint64_t most = (uint64_t)folder->options.megabytes << 20,
             wanted = size + (folder->open_files + 1) * ENDING_BYTES;
    if (uv_hrtime() - folder->counted_ns > (folder->used_bytes + wanted > most ? FLUSH_NS : RECOUNT_NS))
        count_used_bytes(folder);
    return folder->used_bytes + wanted <= most ||
           fail(err, "over_limit",
                "the folder's recordings have reached the limit of %lld MB (--record-limit)",
                folder->options.megabytes);
}

/* Nothing that a game says goes into the name. */
static bool create_file(tape *t, fault *err) {
    const record_options *options = &t->folder->options;
    buffer path = {0};
    buffer_printf(&path, "%s/", options->path);
    if (options->name) {
        buffer_printf(&path, t->match == 1 ? "%s" : "%s-%llu", options->name, (unsigned long long)t->match);
    } else {
        char date[32];
        strftime(date, sizeof date, "%Y%m%d-%H%M%S", gmtime_r(&(time_t){t->started}, &(struct tm){0}));
        buffer_printf(&path, "%s-match%llu-%06x", date, (unsigned long long)t->match,
                      randombytes_uniform(1 << 24));
    }
    buffer_printf(&path, RECORDING_SUFFIX);
    t->path = (char *)path.data;
    if (path.failed)
        return fail_memory(err);
    uv_fs_t request;
    t->file = uv_fs_open(NULL, &request, t->path, UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_EXCL, 0666, NULL);
    uv_fs_req_cleanup(&request);
    if (t->file < 0)
        return fail(err, "unwritable_file", "cannot create %s: %s", t->path, uv_strerror(t->file));
    t->folder->open_files++;
    log_line(t->folder->log, LOG_LEVEL_INFO, "recording", t->match, "recording to %s", t->path);
    return true;
}

static bool write_packed(tape *t, fault *err) {
    const buffer *bytes = &t->folder->packer.bytes;
    for (size_t done = 0; done < bytes->size;) {
        uv_fs_t request;
        uv_buf_t rest = uv_buf_init((char *)bytes->data + done, (unsigned)(bytes->size - done));
        int written = uv_fs_write(NULL, &request, t->file, &rest, 1, -1, NULL);
        uv_fs_req_cleanup(&request);
        if (written <= 0) {
            t->ended = true; /* nothing may follow half a block */
            return fail(err, "unwritable_file", "cannot write %s: %s", t->path, uv_strerror(written));
        }
        done += (size_t)written;
        t->folder->used_bytes += (uint64_t)written;
    }
    t->blocks++;
    return true;
}

static bool write_block(tape *t, fault *err) {
    record_folder *folder = t->folder;
    return block_pack(&folder->packer, t->blocks, &t->draining, err) &&
           has_room(folder, folder->packer.bytes.size, err) && (t->file >= 0 || create_file(t, err)) &&
           write_packed(t, err);
}

/* `stopped` says why it ends before its match, or is NULL. */
static void end_tape(tape *t, const char *stopped) {
    fault err;
    buffer_clear(&t->draining);
    recorder_end(&t->draining, stopped);
    if (t->file >= 0) {
        bool sealed = !t->ended && block_pack(&t->folder->packer, t->blocks, &t->draining, &err) &&
                      write_packed(t, &err);
        stopped = stopped || sealed ? stopped : err.message;
        uv_fs_t request;
        uv_fs_close(NULL, &request, t->file, NULL);
        uv_fs_req_cleanup(&request);
        t->folder->open_files--;
    }
    if (stopped)
        report_stop(t->folder, t->match, stopped);
    t->ended = true;
    buffer_free(&t->draining);
    uv_mutex_lock(&t->lock);
    t->refusal = "it has ended";
    buffer_free(&t->filling);
    uv_mutex_unlock(&t->lock);
}

/* True once nothing will touch the tape again. */
static bool drain(tape *t) {
    if (t->draining.capacity > KEPT_BYTES && t->draining.size < t->draining.capacity / 8)
        buffer_free(&t->draining);
    buffer_clear(&t->draining);
    buffer empty = t->draining;
    uv_mutex_lock(&t->lock);
    t->draining = t->filling;
    t->filling = empty;
    t->due = false;
    bool finished = t->finished;
    const char *refusal = t->refusal;
    uv_mutex_unlock(&t->lock);
    fault err;
    if (t->ended)
        return finished;
    if (t->draining.size && !write_block(t, &err))
        end_tape(t, err.message);
    else if (refusal || finished)
        end_tape(t, refusal);
    return finished;
}

static void drain_tapes(record_folder *folder, bool all) {
    for (tape **link = &folder->tapes, *t; (t = *link);) {
        if ((all || t->due) && drain(t)) {
            *link = t->next;
            uv_mutex_destroy(&t->lock);
            buffer_free(&t->filling);
            buffer_free(&t->draining);
            free(t->path);
            free(t);
        } else {
            link = &t->next;
        }
    }
}

static void run_writer(void *context) {
    record_folder *folder = context;
    uint64_t flushed_ns = uv_hrtime();
    for (bool closing = false; !closing;) {
        uv_mutex_lock(&folder->lock);
        uint64_t waited = uv_hrtime() - flushed_ns;
        if (!folder->woken && !folder->tapes)
            uv_cond_wait(&folder->wake, &folder->lock);
        else if (!folder->woken && waited < FLUSH_NS)
            (void)uv_cond_timedwait(&folder->wake, &folder->lock, FLUSH_NS - waited);
        folder->woken = false;
        closing = folder->closing;
        for (tape *t; (t = folder->arrivals);) {
            folder->arrivals = t->next;
            t->next = folder->tapes;
            folder->tapes = t;
        }
        uv_mutex_unlock(&folder->lock);
        bool all = closing || uv_hrtime() - flushed_ns >= FLUSH_NS;
        flushed_ns = all ? uv_hrtime() : flushed_ns;
        drain_tapes(folder, all);
    }
}

static bool prepare_folder(record_folder *folder, fault *err) {
    const char *path = folder->options.path;
    uv_fs_t request;
    int status = uv_fs_mkdir(NULL, &request, path, 0777, NULL);
    uv_fs_req_cleanup(&request);
    if (status == 0 || status == UV_EEXIST)
        status = count_used_bytes(folder);
    if (status >= 0) {
        status = uv_fs_access(NULL, &request, path, W_OK, NULL);
        uv_fs_req_cleanup(&request);
    }
    return status >= 0 ||
           fail(err, "bad_folder", "cannot record to %s: %s; expected a folder that can be written to", path,
                uv_strerror(status));
}

record_folder *record_folder_open(server *s, const record_options *options, fault *err) {
    record_folder *folder = calloc(1, sizeof *folder);
    if (!folder || uv_mutex_init(&folder->lock) != 0 || uv_cond_init(&folder->wake) != 0) {
        free(folder);
        (void)fail_memory(err);
        return NULL;
    }
    folder->options = *options;
    folder->options.megabytes = options->megabytes ? options->megabytes : RECORD_DEFAULT_MEGABYTES;
    folder->log = server_log(s);
    folder->tap = (match_tap){on_opened, on_consumed, on_closed, folder};
    if (!prepare_folder(folder, err) ||
        (uv_thread_create(&folder->thread, run_writer, folder) != 0 && !fail_memory(err))) {
        uv_cond_destroy(&folder->wake);
        uv_mutex_destroy(&folder->lock);
        free(folder);
        return NULL;
    }
#ifdef SIGXFSZ
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size then fails the write, like a full disk */
#endif
    server_add_tap(s, &folder->tap);
    return folder;
}

bool record_folder_close(record_folder *folder) {
    if (!folder)
        return true;
    uv_mutex_lock(&folder->lock);
    folder->closing = folder->woken = true;
    uv_cond_signal(&folder->wake);
    uv_mutex_unlock(&folder->lock);
    uv_thread_join(&folder->thread);
    bool complete = !folder->incomplete;
    block_packer_free(&folder->packer);
    uv_cond_destroy(&folder->wake);
    uv_mutex_destroy(&folder->lock);
    free(folder);
    return complete;
}
