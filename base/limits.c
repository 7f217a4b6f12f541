#include "base/limits.h"

#include <stdatomic.h>

#define LIMIT_ROW(constant, name, value) {#name, (value)},
static const struct {
    const char *name;
    int64_t value;
} table[LIMIT_COUNT] = {LIMITS(LIMIT_ROW)};

static atomic_uint_fast64_t hits[LIMIT_COUNT];

const char *limit_name(limit_id id) {
    return table[id].name;
}

int64_t limit_value(limit_id id) {
    return table[id].value;
}

uint64_t limit_hits(limit_id id) {
    return atomic_load_explicit(&hits[id], memory_order_relaxed);
}

void limit_count(limit_id id) {
    atomic_fetch_add_explicit(&hits[id], 1, memory_order_relaxed);
}

void limit_refuse(fault *err, limit_id id, const char *format, ...) {
    char seen[sizeof err->message - 128];
    va_list args;
    va_start(args, format);
    text_vformat(seen, sizeof seen, format, args);
    va_end(args);
    limit_count(id);
    fault_set(err, "over_limit", "%s; the limit is %lld (%s)", seen, (long long)table[id].value,
              table[id].name);
}
