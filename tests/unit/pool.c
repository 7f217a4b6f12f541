#include "net/pool.h"

#include "base/limits.h"
#include "net/relay.h"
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

static void prepare(blocker *b) {
    b->task.run = block;
    uv_sem_init(&b->began, 0);
    uv_sem_init(&b->released, 0);
    uv_sem_init(&b->ended, 0);
}

static void submit(pool *p, blocker *b, work_class as) {
    prepare(b);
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

TEST(set_up_work_beyond_the_slow_threads_waits_its_turn_and_ticks_do_not) {
    pool *p = pool_create(1);
    blocker slow[LIMIT_SLOW_THREADS], extra, tick;
    uint64_t hits = limit_hits(LIMIT_ID_SLOW_THREADS);
    for (int i = 0; i < LIMIT_SLOW_THREADS; i++) {
        submit(p, &slow[i], WORK_SLOW);
        uv_sem_wait(&slow[i].began);
    }
    ck_assert_uint_eq(limit_hits(LIMIT_ID_SLOW_THREADS), hits);
    submit(p, &extra, WORK_SLOW);
    ck_assert_uint_eq(limit_hits(LIMIT_ID_SLOW_THREADS), hits + 1);
    submit(p, &tick, WORK_LIGHT);
    release(&tick);
    ck_assert(uv_sem_trywait(&extra.began) != 0);
    release(&slow[0]);
    release(&extra);
    for (int i = 1; i < LIMIT_SLOW_THREADS; i++)
        release(&slow[i]);
    pool_destroy(p);
}

/* A loop that offers a turn at each round. The turn does not end until the loop has had another round, and a
 * light turn that was submitted behind it has run. */
typedef struct {
    blocker turn, behind;
    pool *pool;
    relay *relay;
    uv_idle_t each_round;
    uv_thread_t offerer;
    int turns_left;
    bool under_way;
} overrun;

static work_class overrun_turn(pool_task *task, work_class as) {
    uv_thread_t self = uv_thread_self();
    ck_assert(as == WORK_LIGHT && uv_thread_equal(&self, &((overrun *)task)->offerer));
    return block(task, as);
}

static void offer_or_release(uv_idle_t *idle) {
    overrun *o = idle->data;
    if (o->under_way) {
        ck_assert(!relay_offer(o->relay, &o->turn.task));
        release(&o->behind);
        release(&o->turn);
        o->under_way = false;
    } else if (o->turns_left == 0) {
        uv_close((uv_handle_t *)idle, NULL);
    } else if (relay_offer(o->relay, &o->turn.task)) {
        o->offerer = uv_thread_self();
        o->under_way = true;
        o->turns_left--;
        pool_submit(o->pool, &o->behind.task, WORK_LIGHT);
    }
}

/* An odd number of turns ends the loop on the second thread. */
TEST_EACH(a_turn_that_overruns_on_the_loops_thread_holds_up_neither_the_loop_nor_other_turns, 4) {
    uv_loop_t loop;
    uv_loop_init(&loop);
    overrun o = {.pool = pool_create(1), .turns_left = 1 + _i};
    o.relay = relay_create(&loop, o.pool);
    prepare(&o.turn);
    prepare(&o.behind);
    o.turn.task.run = overrun_turn;
    uv_idle_init(&loop, &o.each_round);
    o.each_round.data = &o;
    uv_idle_start(&o.each_round, offer_or_release);
    relay_run(o.relay);
    ck_assert_int_eq(o.turns_left, 0);

    ck_assert_int_eq(uv_loop_close(&loop), 0);
    relay_destroy(o.relay);
    pool_destroy(o.pool);
}
