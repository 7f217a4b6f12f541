/* Disjoint sets of small numbers. A set's root is its least member, so a parent never follows its child. */
#pragma once
#include <stdint.h>
#include <stdlib.h>

/* Each number alone in its set. The caller frees it; NULL when memory runs out. */
static inline uint32_t *sets_create(uint32_t count) {
    uint32_t *parents = calloc((size_t)count + 1, sizeof *parents);
    for (uint32_t i = 0; parents && i < count; i++)
        parents[i] = i;
    return parents;
}

static inline uint32_t sets_root(uint32_t *parents, uint32_t member) {
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

/* Returns the root of the union. */
static inline uint32_t sets_join(uint32_t *parents, uint32_t a, uint32_t b) {
    a = sets_root(parents, a);
    b = sets_root(parents, b);
    return parents[a] = parents[b] = a < b ? a : b;
}

/* Replaces each parent with the number of its set, counting from 0, and returns how many sets there are. */
static inline uint32_t sets_number(uint32_t *parents, uint32_t count) {
    uint32_t sets = 0;
    for (uint32_t i = 0; i < count; i++)
        parents[i] = parents[i] == i ? sets++ : parents[parents[i]];
    return sets;
}
