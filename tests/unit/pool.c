#include "net/pool.h"

#include <uv.h>

#include "tests/support/test.h"

/* A task that holds its thread until it is let go. */
typedef struct {
    pool_task task;
    uv_sem_t began, released, ended;
} blocker;

static work_class block(pool_task *task, work_class as) {
    (void)as;
    blocker *b = (blocker *)task;
    uv_sem_post(&b->began);
    uv_sem_wait(&b->released);
    uv_sem_post(&b->ended);
    return WORK_NONE;
}

static void submit(pool *p, blocker *b, work_class as) {
    b->task.run = block;
    uv_sem_init(&b->began, 0);
    uv_sem_init(&b->released, 0);
    uv_sem_init(&b->ended, 0);
    pool_submit(p, &b->task, as);
}

static void release(blocker *b) {
    uv_sem_post(&b->released);
    uv_sem_wait(&b->ended);
}

TEST(with_one_worker_slow_and_heavy_turns_do_not_hold_up_a_light_one) {
    pool *p = pool_create(1);
    blocker b[4];
    for (int i = 0; i < 4; i++) {
        submit(p, &b[i], (work_class[]){WORK_SLOW, WORK_SLOW, WORK_HEAVY, WORK_LIGHT}[i]);
        uv_sem_wait(&b[i].began);
    }
    for (int i = 0; i < 4; i++)
        release(&b[i]);
    pool_destroy(p);
}

TEST_EACH(a_turn_that_outruns_its_class_gives_up_its_place, 2) {
    pool *p = pool_create(1);
    blocker first, second;
    uint64_t start = uv_hrtime();
    submit(p, &first, _i ? WORK_HEAVY : WORK_LIGHT);
    submit(p, &second, _i ? WORK_HEAVY : WORK_LIGHT);
    while (uv_sem_trywait(&second.began) != 0) {
        uv_sleep(1);
        pool_review(p);
    }
    ck_assert_uint_ge(uv_hrtime() - start, _i ? POOL_SLOW_NS : POOL_HEAVY_NS); /* and not before */
    release(&first);
    release(&second);
    pool_destroy(p);
}

enum { WORKERS = 4, JOBS = 50, ROUNDS = 200 };

typedef struct {
    pool_task task;
    pool *pool;
    uv_barrier_t together;
    uv_sem_t ended;
    int rounds, runs[JOBS];
} spreader;

static void count_run(void *context, uint32_t index) {
    ((spreader *)context)->runs[index]++;
}

static void meet(void *context, uint32_t index) {
    (void)index;
    uv_barrier_wait(&((spreader *)context)->together);
}

static work_class spread(pool_task *task, work_class as) {
    spreader *s = (spreader *)task;
    if (s->rounds == 0)
        pool_parallel(s->pool, meet, s, WORKERS); /* returns only if every worker takes a job */
    pool_parallel(s->pool, count_run, s, JOBS);
    if (++s->rounds < ROUNDS)
        return as;
    uv_sem_post(&s->ended);
    return WORK_NONE;
}

TEST(a_batch_uses_every_worker_and_runs_each_job_once) {
    spreader s = {{spread}, pool_create(WORKERS)};
    uv_barrier_init(&s.together, WORKERS);
    uv_sem_init(&s.ended, 0);
    pool_submit(s.pool, &s.task, WORK_HEAVY);
    uv_sem_wait(&s.ended);
    for (int i = 0; i < JOBS; i++)
        ck_assert_int_eq(s.runs[i], ROUNDS);
    pool_destroy(s.pool);
    uv_barrier_destroy(&s.together);
}
