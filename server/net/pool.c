/* Work is handed straight to one sleeping thread, the most recently used, so a turn costs one wake-up and
 * finds warm caches. Who may start what is decided in take_work() alone, under the lock. */
#include "net/pool.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/limits.h"

/* One call of pool_parallel(), on its caller's stack. */
typedef struct batch {
    void (*job)(void *context, uint32_t index);
    void *context;
    uint32_t count;
    atomic_uint next_job;
    uint32_t wanted, helping; /* helpers not yet woken, and those at work */
    uint64_t helped_ns;
    struct batch *next;
} batch;

typedef struct {
    work_class as;   /* WORK_NONE: there is nothing to do */
    pool_task *task; /* NULL: help with a batch */
} work;

typedef struct thread {
    pool *pool;
    uv_thread_t handle;
    uv_sem_t wake;
    work given;
    work_class counted_as; /* in pool.running; WORK_NONE while idle */
    uint64_t began_ns;
    struct thread *next_idle;
} thread;

struct pool {
    int workers;
    atomic_int ticks_waiting;
    uv_mutex_t lock; /* guards what follows, and the batches' counts */
    uv_cond_t helper_left;
    struct {
        pool_task *first, *last;
    } queues[WORK_NONE];
    int running[WORK_NONE];
    uint64_t next_ticket;
    batch *batches;
    thread *idle;
    thread guest; /* only counted: it is never idle, and never woken */
    int thread_count, most_threads;
    thread threads[];
};

static _Thread_local uint64_t helped_ns;

static void enqueue(pool *p, pool_task *task, work_class as) {
    task->next = NULL;
    task->ticket = p->next_ticket++;
    *(p->queues[as].first ? &p->queues[as].last->next : &p->queues[as].first) = task;
    p->queues[as].last = task;
    p->ticks_waiting += as != WORK_SLOW;
}

static batch *batch_wanting_help(const pool *p) {
    batch *b = p->batches;
    while (b && (!b->wanted || b->next_job >= b->count))
        b = b->next;
    return b;
}

static work_class startable(const pool *p) {
    const pool_task *light = p->queues[WORK_LIGHT].first, *heavy = p->queues[WORK_HEAVY].first;
    int lights = p->running[WORK_LIGHT], heavies = p->running[WORK_HEAVY];
    bool has_room = lights + heavies < p->workers;
    if (light && (has_room ? !heavy || light->ticket < heavy->ticket : !lights))
        return WORK_LIGHT;
    if (has_room && (heavy || batch_wanting_help(p)))
        return WORK_HEAVY;
    return p->queues[WORK_SLOW].first && p->running[WORK_SLOW] < LIMIT_SLOW_THREADS ? WORK_SLOW : WORK_NONE;
}

static void count_in(pool *p, thread *t, work_class as) {
    t->counted_as = as;
    t->began_ns = uv_hrtime();
    p->running[as]++;
}

/* `again` is what the turn returned. */
static void count_out(pool *p, thread *t, pool_task *task, work_class again) {
    p->running[t->counted_as]--;
    t->counted_as = WORK_NONE;
    if (again != WORK_NONE)
        enqueue(p, task, again);
}

/* False if there is nothing for the thread to do. */
static bool take_work(pool *p, thread *t) {
    work w = t->given = (work){startable(p), NULL};
    if (w.as == WORK_NONE)
        return false;
    count_in(p, t, w.as);
    t->given.task = w.task = p->queues[w.as].first;
    if (w.task) {
        p->queues[w.as].first = w.task->next;
        p->ticks_waiting -= w.as != WORK_SLOW;
    } else {
        batch *b = batch_wanting_help(p); /* its jobs may have run out since startable() looked */
        if (b)
            b->wanted--;
    }
    return true;
}

/* A turn that has outrun its class stops counting as one, and so frees its place for those that wait. */
static void demote_if_overdue(pool *p, thread *t, uint64_t now) {
    work_class was = t->counted_as;
    if (was >= WORK_SLOW || now - t->began_ns < 2 * POOL_HEAVY_NS)
        return;
    bool slow = now - t->began_ns > POOL_SLOW_NS && p->running[WORK_SLOW] < LIMIT_SLOW_THREADS;
    p->running[was]--;
    p->running[t->counted_as = slow ? WORK_SLOW : WORK_HEAVY]++;
}

static void demote_overdue(pool *p) {
    uint64_t now = uv_hrtime();
    demote_if_overdue(p, &p->guest, now);
    for (thread *t = p->threads; t < p->threads + p->thread_count; t++)
        demote_if_overdue(p, t, now);
}

bool pool_start_thread(uv_thread_t *handle, void (*run)(void *context), void *context) {
    uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, POOL_STACK_BYTES};
    return uv_thread_create_ex(handle, &options, run, context) == 0;
}

static void work_on(void *context);

/* If the system has no more threads to give, work waits for one that exists. */
static bool add_thread(pool *p) {
    thread *t = &p->threads[p->thread_count];
    if (p->thread_count == p->most_threads || uv_sem_init(&t->wake, 0) != 0)
        return false;
    t->pool = p;
    t->counted_as = WORK_NONE;
    if (!pool_start_thread(&t->handle, work_on, t)) {
        uv_sem_destroy(&t->wake);
        return false;
    }
    p->thread_count++;
    t->next_idle = p->idle;
    p->idle = t;
    return true;
}

/* Hands out all that may start. The threads are woken after the unlock, so that they do not meet the lock. */
static void dispatch_and_unlock(pool *p) {
    thread *chosen = NULL;
    while (startable(p) != WORK_NONE && (p->idle || add_thread(p))) {
        thread *t = p->idle;
        if (!take_work(p, t))
            break;
        p->idle = t->next_idle;
        t->next_idle = chosen;
        chosen = t;
    }
    uv_mutex_unlock(&p->lock);
    while (chosen) {
        thread *t = chosen;
        chosen = t->next_idle;
        uv_sem_post(&t->wake);
    }
}

static bool run_one_job(batch *b) {
    uint32_t index = b->next_job++;
    if (index < b->count)
        b->job(b->context, index);
    return index < b->count;
}

/* A helper joins a batch only once it is awake, so that the batch never waits for a thread to be scheduled.
 */
static void help(pool *p) {
    uv_mutex_lock(&p->lock);
    batch *b = p->batches;
    while (b && b->next_job >= b->count)
        b = b->next;
    if (b)
        b->helping++;
    uv_mutex_unlock(&p->lock);
    if (!b)
        return;
    uint64_t start = uv_hrtime();
    while (run_one_job(b) && !p->ticks_waiting)
        continue;
    uv_mutex_lock(&p->lock);
    b->helped_ns += uv_hrtime() - start;
    b->wanted++;
    if (--b->helping == 0)
        uv_cond_broadcast(&p->helper_left);
    uv_mutex_unlock(&p->lock);
}

static void work_on(void *context) {
    thread *self = context;
    pool *p = self->pool;
    for (uv_sem_wait(&self->wake); self->given.as != WORK_NONE; uv_sem_wait(&self->wake)) {
        for (bool busy = true; busy;) {
            work w = self->given;
            work_class again = WORK_NONE;
            if (w.task)
                again = w.task->run(w.task, w.as);
            else
                help(p);
            uv_mutex_lock(&p->lock);
            count_out(p, self, w.task, again);
            busy = take_work(p, self);
            if (!busy) {
                self->next_idle = p->idle;
                p->idle = self;
                uv_cond_broadcast(&p->helper_left); /* pool_destroy() may be waiting */
            }
            dispatch_and_unlock(p);
        }
    }
}

pool *pool_create(int workers) {
    int most = workers + 1 + LIMIT_SLOW_THREADS;
    pool *p = calloc(1, sizeof *p + (size_t)most * sizeof(thread));
    if (!p)
        return NULL;
    p->workers = workers;
    p->most_threads = most;
    p->guest.counted_as = WORK_NONE;
    if (uv_mutex_init(&p->lock) == 0 && uv_cond_init(&p->helper_left) == 0 && (!workers || add_thread(p)))
        return p;
    free(p);
    return NULL;
}

void pool_destroy(pool *p) {
    if (!p)
        return;
    uv_mutex_lock(&p->lock);
    while (p->running[WORK_LIGHT] || p->running[WORK_HEAVY] || p->running[WORK_SLOW])
        uv_cond_wait(&p->helper_left, &p->lock);
    uv_mutex_unlock(&p->lock);
    for (thread *t = p->threads; t < p->threads + p->thread_count; t++) {
        t->given.as = WORK_NONE;
        uv_sem_post(&t->wake);
        uv_thread_join(&t->handle);
    }
    for (thread *t = p->threads; t < p->threads + p->thread_count; t++)
        uv_sem_destroy(&t->wake);
    uv_cond_destroy(&p->helper_left);
    uv_mutex_destroy(&p->lock);
    free(p);
}

void pool_submit(pool *p, pool_task *task, work_class as) {
    if (!p->workers) {
        while (as != WORK_NONE)
            as = task->run(task, WORK_SLOW);
        return;
    }
    uv_mutex_lock(&p->lock);
    if (as == WORK_SLOW && p->running[WORK_SLOW] == LIMIT_SLOW_THREADS)
        limit_count(LIMIT_ID_SLOW_THREADS);
    enqueue(p, task, as);
    if (startable(p) == WORK_NONE)
        demote_overdue(p);
    dispatch_and_unlock(p);
}

bool pool_admit_guest(pool *p) {
    uv_mutex_lock(&p->lock);
    bool admitted = p->guest.counted_as == WORK_NONE && !p->ticks_waiting &&
                    p->running[WORK_LIGHT] + p->running[WORK_HEAVY] < p->workers;
    if (admitted)
        count_in(p, &p->guest, WORK_LIGHT);
    uv_mutex_unlock(&p->lock);
    return admitted;
}

void pool_run_as_guest(pool *p, pool_task *task) {
    work_class again = task->run(task, WORK_LIGHT);
    uv_mutex_lock(&p->lock);
    count_out(p, &p->guest, task, again);
    dispatch_and_unlock(p);
}

void pool_review(pool *p) {
    uv_mutex_lock(&p->lock);
    if (p->ticks_waiting)
        demote_overdue(p);
    dispatch_and_unlock(p);
}

void pool_parallel(void *pool_pointer, void (*job)(void *context, uint32_t index), void *context,
                   uint32_t count) {
    pool *p = pool_pointer;
    batch b = {job, context, count, .wanted = count - 1};
    bool shared = p->workers > 1 && count > 1;
    if (shared) {
        uv_mutex_lock(&p->lock);
        b.next = p->batches;
        p->batches = &b;
        dispatch_and_unlock(p);
    }
    while (run_one_job(&b))
        continue;
    if (!shared)
        return;
    uv_mutex_lock(&p->lock);
    batch **link = &p->batches;
    while (*link != &b)
        link = &(*link)->next;
    *link = b.next;
    while (b.helping)
        uv_cond_wait(&p->helper_left, &p->lock);
    uv_mutex_unlock(&p->lock);
    helped_ns += b.helped_ns;
}

uint64_t pool_take_helped_ns(void) {
    uint64_t taken = helped_ns;
    helped_ns = 0;
    return taken;
}
