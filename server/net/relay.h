/* Runs the loop, and lets the thread that has read a small message answer it too, which saves waking a
 * worker. That thread lets go of the loop for the turn. A second one stands by, and takes the loop over if
 * the turn proves long, so no match can hold up the sockets. */
#pragma once
#include <uv.h>

#include "net/pool.h"

/* A turn that usually takes less than this is worth offering. */
enum { RELAY_QUICK_NS = 100000 };

typedef struct relay relay;

/* Borrows both. NULL on failure. */
relay *relay_create(uv_loop_t *loop, pool *workers);
void relay_destroy(relay *r);

/* As uv_run(), but callbacks may come on either of two threads, one at a time. */
void relay_run(relay *r);

/* On the loop, for a light turn. True if it will run after this round of the loop; if not, submit it. */
bool relay_offer(relay *r, pool_task *task);
