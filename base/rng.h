/* Seeded random streams (SplitMix64). Each bot has its own, so no draw depends on another bot's. */
#pragma once
#include <stdint.h>

typedef struct {
    uint64_t state;
} rng;

static inline uint64_t rng_next(rng *r) {
    uint64_t z = r->state += 0x9e3779b97f4a7c15u;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9u;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebu;
    return z ^ (z >> 31);
}

static inline rng rng_stream(uint64_t seed, uint64_t stream) {
    rng mixed = {seed};
    mixed.state = rng_next(&mixed) ^ stream;
    return (rng){rng_next(&mixed)};
}

/* C leaves the order of a call's arguments open: draw one value a statement. */
static inline uint32_t rng_below(rng *r, uint32_t bound) {
    return (uint32_t)(((rng_next(r) >> 32) * bound) >> 32);
}
/* In [0, 1). */
static inline float rng_unit(rng *r) {
    return (float)(rng_next(r) >> 40) * 0x1p-24f;
}
static inline float rng_range(rng *r, float low, float high) {
    return low + (high - low) * rng_unit(r);
}
/* Bell-shaped, with mean 0 and deviation 1, never beyond 3.5. */
static inline float rng_bell(rng *r) {
    uint64_t b = rng_next(r);
    uint64_t sum = (b & 0xffff) + (b >> 16 & 0xffff) + (b >> 32 & 0xffff) + (b >> 48);
    return ((float)sum * 0x1p-16f - 2) * 1.7320508f;
}
