#include "nav/bits.h"

bool bits_init(bit_grid *grid, int width, int height) {
    *grid = (bit_grid){NULL, width, height, ((size_t)width + 63) / 64 + 1};
    grid->words = calloc(grid->stride * (size_t)height + 1, sizeof *grid->words);
    return grid->words;
}

/* Swaps ever smaller off-diagonal squares (Hacker's Delight, 7-3). */
static void transpose_block(uint64_t block[64]) {
    uint64_t mask = 0xffffffffu;
    for (int size = 32; size; size >>= 1, mask ^= mask << size)
        for (int i = 0; i < 64; i = (i + size + 1) & ~size) {
            uint64_t swapped = (block[i] >> size ^ block[i + size]) & mask;
            block[i] ^= swapped << size;
            block[i + size] ^= swapped;
        }
}

bool bits_transpose(bit_grid *out, const bit_grid *grid) {
    if (!bits_init(out, grid->height, grid->width))
        return false;
    for (int top = 0; top < grid->height; top += 64)
        for (int left = 0; left < grid->width; left += 64) {
            uint64_t block[64] = {0};
            for (int i = 0; i < 64 && top + i < grid->height; i++)
                block[i] = bits_row(grid, top + i)[left >> 6];
            transpose_block(block);
            for (int i = 0; i < 64 && left + i < grid->width; i++)
                bits_row(out, left + i)[top >> 6] = block[i];
        }
    return true;
}

void bits_fill(bit_grid *grid, int row, int first, int last, bool value) {
    first = first < 0 ? 0 : first;
    last = last >= grid->width ? grid->width - 1 : last;
    if (row < 0 || row >= grid->height || first > last)
        return;
    uint64_t *words = bits_row(grid, row);
    for (int at = first >> 6; at <= last >> 6; at++) {
        uint64_t mask = SKIP_SET;
        if (at == first >> 6)
            mask &= SKIP_SET << (first & 63);
        if (at == last >> 6)
            mask &= SKIP_SET >> (63 - (last & 63));
        words[at] = value ? words[at] | mask : words[at] & ~mask;
    }
}

uint32_t *bits_make_ranks(const bit_grid *grid) {
    size_t count = grid->stride * (size_t)grid->height;
    uint32_t *ranks = malloc((count + 1) * sizeof *ranks);
    if (!ranks)
        return NULL;
    ranks[0] = 0;
    for (size_t i = 0; i < count; i++)
        ranks[i + 1] = ranks[i] + bits_count(grid->words[i]);
    return ranks;
}
