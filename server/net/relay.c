/* While turns are frequent, the thread that stands by looks at the loop by the clock, since telling it of
 * each would be the very wake-up that is to be saved. Otherwise it sleeps and is told, but no answer waits
 * for that. */
#include "net/relay.h"

#include <stdlib.h>

enum { LOOK_NS = 4000000, OVERDUE_NS = 2 * POOL_HEAVY_NS };

struct relay {
    uv_loop_t *loop;
    pool *pool;

    /* The loop's. */
    uv_thread_t second;
    bool running, has_second;
    pool_task *accepted;

    uv_mutex_t lock; /* guards what follows, and passes the loop from thread to thread */
    uv_cond_t changed;
    uint64_t left_ns; /* when the loop was last let go of */
    bool vacant, asleep, ended;
};

/* Under the lock. Returns once the loop has been vacant for too long, or has ended. */
static void stand_by(relay *r) {
    while (!r->ended) {
        uint64_t since = uv_hrtime() - r->left_ns;
        if (r->vacant && since >= OVERDUE_NS) {
            pool_review(r->pool);
            return;
        }
        r->asleep = since > LOOK_NS;
        if (r->asleep)
            uv_cond_wait(&r->changed, &r->lock);
        else
            (void)uv_cond_timedwait(&r->changed, &r->lock, LOOK_NS);
    }
}

/* Under the lock, which it lets go of while it works. */
static void take_part(relay *r) {
    while (!r->ended) {
        r->vacant = false;
        uv_mutex_unlock(&r->lock);
        uv_run(r->loop, UV_RUN_DEFAULT);
        pool_task *task = r->accepted;
        r->accepted = NULL;
        uv_mutex_lock(&r->lock);
        r->left_ns = uv_hrtime();
        r->vacant = true;
        r->ended = !task;
        if (r->asleep || r->ended)
            uv_cond_signal(&r->changed);
        r->asleep = false;
        if (!task)
            return;
        uv_mutex_unlock(&r->lock);
        pool_run_as_guest(r->pool, task);
        uv_mutex_lock(&r->lock);
        if (!r->vacant)
            stand_by(r);
    }
}

static void run_second(void *context) {
    relay *r = context;
    uv_mutex_lock(&r->lock);
    stand_by(r);
    take_part(r);
    uv_mutex_unlock(&r->lock);
}

void relay_run(relay *r) {
    r->running = true;
    uv_mutex_lock(&r->lock);
    r->ended = false;
    take_part(r);
    uv_mutex_unlock(&r->lock);
    if (r->has_second)
        uv_thread_join(&r->second);
    r->running = r->has_second = false;
}

/* The pool takes one guest at a time, so while one thread is in a turn, the other stays with the loop. */
bool relay_offer(relay *r, pool_task *task) {
    if (!r->running)
        return false;
    if (!r->has_second)
        r->has_second = pool_start_thread(&r->second, run_second, r);
    if (!r->has_second || !pool_admit_guest(r->pool))
        return false;
    r->accepted = task;
    uv_stop(r->loop);
    return true;
}

relay *relay_create(uv_loop_t *loop, pool *workers) {
    relay *r = calloc(1, sizeof *r);
    if (!r || uv_mutex_init(&r->lock) != 0 || uv_cond_init(&r->changed) != 0) {
        free(r);
        return NULL;
    }
    r->loop = loop;
    r->pool = workers;
    return r;
}

void relay_destroy(relay *r) {
    if (!r)
        return;
    uv_cond_destroy(&r->changed);
    uv_mutex_destroy(&r->lock);
    free(r);
}
