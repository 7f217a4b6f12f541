/* A grid of bits, 64 columns to a word. Each row ends with a spare word, so a scan may read one too many. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct {
    uint64_t *words;
    int width, height;
    size_t stride; /* words in a row */
} bit_grid;

/* All clear. False when memory runs out. */
bool bits_init(bit_grid *grid, int width, int height);
/* Makes `out`, with the rows and columns of `grid` swapped. */
bool bits_transpose(bit_grid *out, const bit_grid *grid);
/* Sets or clears columns `first` to `last` of a row, as far as they lie in the grid. */
void bits_fill(bit_grid *grid, int row, int first, int last, bool value);

/* For each word, how many bits are set before it, and at the end the total. NULL when memory runs out. */
uint32_t *bits_make_ranks(const bit_grid *grid);

static inline uint64_t *bits_row(const bit_grid *grid, int row) {
    return grid->words + (size_t)row * grid->stride;
}

static inline bool bits_get(const bit_grid *grid, int column, int row) {
    return bits_row(grid, row)[column >> 6] >> (column & 63) & 1;
}

static inline void bits_set(bit_grid *grid, int column, int row) {
    bits_row(grid, row)[column >> 6] |= (uint64_t)1 << (column & 63);
}

/* Written out because baseline x86-64 lacks the instruction, and the library call is slower. */
static inline uint32_t bits_count(uint64_t word) {
    word -= word >> 1 & 0x5555555555555555u;
    word = (word & 0x3333333333333333u) + (word >> 2 & 0x3333333333333333u);
    return (uint32_t)(((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0fu) * 0x0101010101010101u >> 56);
}

/* The number, in reading order, of the last set bit at or before a place. */
static inline uint32_t bits_rank(const bit_grid *grid, const uint32_t *ranks, int column, int row) {
    size_t at = (size_t)row * grid->stride + (size_t)(column >> 6);
    return ranks[at] + bits_count(grid->words[at] << (63 - (column & 63))) - 1;
}

/* The first column from `from` up to `last` whose bit differs from `skip` (all zeros or all ones). A result
 * above `last` means none. */
static inline int bits_next(const uint64_t *row, int from, int last, uint64_t skip) {
    int at = from >> 6;
    uint64_t word = (row[at] ^ skip) >> (from & 63);
    if (word)
        return from + __builtin_ctzll(word);
    while (++at <= last >> 6)
        if (row[at] != skip)
            return at * 64 + __builtin_ctzll(row[at] ^ skip);
    return last + 1;
}

/* The same, going down to `first`. */
static inline int bits_previous(const uint64_t *row, int from, int first, uint64_t skip) {
    int at = from >> 6;
    uint64_t word = (row[at] ^ skip) << (63 - (from & 63));
    if (word)
        return from - __builtin_clzll(word);
    while (--at >= first >> 6)
        if (row[at] != skip)
            return at * 64 + 63 - __builtin_clzll(row[at] ^ skip);
    return first - 1;
}

/* Whether any of the columns `first` to `last` is set. A short span takes no branch. */
static inline bool bits_any(const uint64_t *row, int first, int last) {
    if (last - first >= 64)
        return bits_next(row, first, last, 0) <= last;
    const uint64_t *words = row + (first >> 6);
    uint64_t window = words[0] >> (first & 63) | words[1] << 1 << (63 - (first & 63));
    return (window << ((63 - (last - first)) & 63) != 0) & (last >= first);
}

#define SKIP_CLEAR ((uint64_t)0)
#define SKIP_SET (~(uint64_t)0)
