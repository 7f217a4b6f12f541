/* The threads that run matches. Ticks use `workers` threads at a time, with two exceptions that keep one
 * match from holding up another: slow work has threads of its own, and a light turn gets one more thread when
 * every worker is in a heavy one. Threads are made when first needed, and sleep without polling. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <uv.h>

typedef enum { WORK_LIGHT, WORK_HEAVY, WORK_SLOW, WORK_NONE } work_class;

/* A turn that takes longer than these belongs in that class. */
enum { POOL_HEAVY_NS = 1000000, POOL_SLOW_NS = 100000000 };
enum { POOL_STACK_BYTES = 2 << 20 };

typedef struct pool pool;
typedef struct pool_task pool_task;
struct pool_task {
    /* One turn. It returns the class of the next, which waits behind other tasks. After WORK_NONE the pool
     * never touches the task again, so another thread may already have submitted or freed it. */
    work_class (*run)(pool_task *task, work_class as);
    pool_task *next; /* the pool's, like `ticket` */
    uint64_t ticket;
};

/* With no workers, pool_submit() runs the task itself. NULL on failure. */
pool *pool_create(int workers);
/* No task is waiting by then. */
void pool_destroy(pool *p);

/* Any thread. The task is neither waiting nor running. */
void pool_submit(pool *p, pool_task *task, work_class as);

/* A thread from outside may run a light turn itself, in a worker's place. True if there is such a place, no
 * task is waiting for it and there is no other guest; pool_run_as_guest() must then follow. */
bool pool_admit_guest(pool *p);
/* One turn. Any further ones go to the pool's own threads. */
void pool_run_as_guest(pool *p, pool_task *task);
/* Starts a thread with stack enough for a turn. */
bool pool_start_thread(uv_thread_t *handle, void (*run)(void *context), void *context);

/* Call it now and then, to start tasks that wait behind a turn which has proved to be slower than its class.
 */
void pool_review(pool *p);

/* A `parallel_for`, for use within a turn. Free workers help, and leave between jobs if a task is waiting. */
void pool_parallel(void *pool_pointer, void (*job)(void *context, uint32_t index), void *context,
                   uint32_t count);

/* The time that workers have spent helping this thread's turns, since it last asked. */
uint64_t pool_take_helped_ns(void);
