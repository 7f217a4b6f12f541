/* Misbehaving clients, each on a thread of its own, to run beside honest matches on a test's own server. */
#pragma once
#include <stdatomic.h>
#include <uv.h>

#include "base/array.h"

typedef struct {
    const char *address;
    int kind;
    buffer opening, repeated;
    uv_thread_t thread;
    atomic_bool ending;
} rogue;

/* What it does, in words; NULL past the last kind. */
const char *rogue_name(int kind);
/* It connects again whenever it is dropped. */
void rogue_start(rogue *r, int kind, const char *address);
void rogue_stop(rogue *r);
