/* Dial's priority queue, for Dijkstra's algorithm: a ring of buckets, one for each whole step of distance.
 * Things in one bucket come out in no useful order, which is harmless if no link is shorter than a step. */
#pragma once
#include "nav/bits.h"
#include "nav/heap.h"

enum { BUCKET_COUNT = 1024 };

typedef struct {
    uint32_t number, next;
} bucket_item;

/* Starts zeroed. Once empty, it may be used again from any step. */
typedef struct {
    uint32_t heads[BUCKET_COUNT];
    uint64_t filled[BUCKET_COUNT / 64 + 1]; /* a bit for each bucket */
    ARRAY(bucket_item) items;
    uint32_t spare; /* one more than the first item that is free again */
    uint32_t step, in_ring;
    heap beyond; /* things too far ahead for the ring */
} bucket_queue;

/* `step` is below 2^31. False when memory runs out. */
static inline bool buckets_push(bucket_queue *q, uint32_t step, uint32_t number) {
    if (!q->in_ring && !q->beyond.count && step < q->step)
        q->step = step;
    step = step > q->step ? step : q->step;
    if (step - q->step >= BUCKET_COUNT)
        return heap_push(&q->beyond, (float)step, number);
    uint32_t bucket = step % BUCKET_COUNT;
    if (!q->spare && !array_push(&q->items, (bucket_item){0, 0}))
        return false;
    uint32_t at = q->spare ? q->spare : q->items.count;
    q->spare = q->items.items[at - 1].next;
    q->items.items[at - 1] = (bucket_item){number, q->heads[bucket]};
    q->heads[bucket] = at;
    q->filled[bucket / 64] |= (uint64_t)1 << bucket % 64;
    q->in_ring++;
    return true;
}

/* False when the queue is empty. */
static inline bool buckets_pop(bucket_queue *q, uint32_t *number) {
    uint32_t bucket = q->step % BUCKET_COUNT, step = q->step;
    if (q->in_ring && !q->heads[bucket]) {
        int next = bits_next(q->filled, (int)bucket, BUCKET_COUNT - 1, SKIP_CLEAR);
        next =
            next < BUCKET_COUNT ? next : BUCKET_COUNT + bits_next(q->filled, 0, BUCKET_COUNT - 1, SKIP_CLEAR);
        step += (uint32_t)next - bucket;
        bucket = (uint32_t)next % BUCKET_COUNT;
    }
    if (q->beyond.count && (!q->in_ring || heap_least(&q->beyond) < (float)step)) {
        uint32_t due = (uint32_t)heap_least(&q->beyond); /* rounded, so it may lie a little behind */
        q->step = due > q->step ? due : q->step;
        *number = heap_pop(&q->beyond);
        return true;
    }
    if (!q->in_ring)
        return false;
    uint32_t at = q->heads[bucket];
    bucket_item *item = &q->items.items[at - 1];
    *number = item->number;
    q->heads[bucket] = item->next;
    q->filled[bucket / 64] &= ~((uint64_t)!item->next << bucket % 64);
    item->next = q->spare;
    q->spare = at;
    q->step = step;
    q->in_ring--;
    return true;
}

static inline void buckets_free(bucket_queue *q) {
    array_free(&q->items);
    array_free(&q->beyond);
}
