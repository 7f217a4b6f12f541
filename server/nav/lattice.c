/* Lays out the lattice for a body, and finds its islands and corners a word at a time. */
#include "nav/lattice.h"

#include <float.h>

#include "nav/sets.h"

/* A body this many cells in radius loses little to a lattice of whole cells. */
#define COARSE_RADIUS_CELLS 5
/* Routes turn this many radii from a corner, where there is room. */
#define TURN_RADII 1.15

/* Half-cell steps put a site in the middle of every gap. Whole steps do so for straight gaps only, and only
 * with the right phase: between cells for a body an even number of cells wide. */
static int lay_out_axis(lattice *l, int axis, float radius, double rounding) {
    const wall_map *walls = l->walls;
    double cell = walls->size[axis], across = 2 * l->radius / cell;
    int cells = walls->cells[axis].width;
    bool whole = l->cell_centres || across >= 2 * COARSE_RADIUS_CELLS;
    bool centred = l->cell_centres || (whole && fmod(ceil(across), 2) == 1);
    l->pitch[axis] = whole ? cell : cell / 2;
    l->per_unit[axis] = 1 / l->pitch[axis];
    l->origin[axis] = walls->origin[axis] - (centred ? cell / 2 : 0);
    float slack = l->cell_centres ? (float)fmax(0, cell / 2 - TURN_RADII * radius - rounding) : 0;
    *(axis ? &l->slack.y : &l->slack.x) = slack;
    return centred ? cells + 2 : (whole ? cells : 2 * cells) + 1;
}

/* The first site past, and the last site short of, a distance from the grid's origin. */
static int site_after(const lattice *l, int axis, double distance) {
    return (int)fmax(
        -1, fmin(floor((distance + l->walls->origin[axis] - l->origin[axis]) * l->per_unit[axis]) + 1, 1e6));
}

static int site_before(const lattice *l, int axis, double distance) {
    return (int)fmax(
        -1, fmin(ceil((distance + l->walls->origin[axis] - l->origin[axis]) * l->per_unit[axis]) - 1, 1e6));
}

/* Blocks the sites too near the walls of one row of cells. Each line of sites loses a fixed margin on both
 * sides of every run of walls. */
static void block_near_row(lattice *l, int row) {
    const bit_grid *cells = &l->walls->cells[0];
    const uint64_t *words = bits_row(cells, row);
    double radius = l->radius, top = row * l->walls->size[1], bottom = top + l->walls->size[1];
    int per_cell = l->pitch[0] < l->walls->size[0] ? 2 : 1, last = cells->width - 1;
    for (int y = site_after(l, 1, top - radius), end_y = site_before(l, 1, bottom + radius); y <= end_y;
         y++) {
        double at = l->origin[1] - l->walls->origin[1] + y * l->pitch[1];
        double gap = fmax(0, fmax(top - at, at - bottom)),
               margin = sqrt(fmax(0, radius * radius - gap * gap));
        if (y < 0 || y >= l->free.height)
            continue;
        int left = site_after(l, 0, l->walls->size[0] * cells->width - margin) - per_cell * cells->width;
        int right = site_before(l, 0, margin), skipped = (right - left) / per_cell;
        for (int x = bits_next(words, 0, last, SKIP_CLEAR); x <= last;) {
            int end = bits_next(words, x, last, SKIP_SET);
            /* Walls nearer each other than the margins make one run. */
            while (end + skipped <= last && skipped > 1) {
                int further = bits_previous(words, end + skipped - 1, end, SKIP_CLEAR);
                if (further < end)
                    break;
                end = bits_next(words, further, last, SKIP_SET);
            }
            bits_fill(&l->free, y, x * per_cell + left, end * per_cell + right, false);
            x = bits_next(words, end, last, SKIP_CLEAR);
        }
    }
}

static void find_free_sites(lattice *l) {
    const bit_grid *cells = &l->walls->cells[0];
    double radius = l->radius, width = cells->width * l->walls->size[0],
           height = cells->height * l->walls->size[1];
    if (2 * radius > width || 2 * radius > height)
        return;
    for (int y = site_before(l, 1, radius) + 1; y < site_after(l, 1, height - radius); y++)
        bits_fill(&l->free, y, site_before(l, 0, radius) + 1, site_after(l, 0, width - radius) - 1, true);
    for (int row = 0; row < cells->height; row++) {
        if (!l->cell_centres) {
            block_near_row(l, row);
            continue;
        }
        const uint64_t *words = bits_row(cells, row);
        for (size_t i = 0; i < cells->stride; i++)
            bits_row(&l->free, row + 1)[i] &= ~(words[i] << 1 | (i ? words[i - 1] >> 63 : 0));
    }
}

/* Word `i` of a row, as seen by the sites to the right (`side` -1) or the left (`side` 1) of its bits. */
static uint64_t beside(const uint64_t *row, size_t i, int side) {
    return side > 0 ? row[i] >> 1 | row[i + 1] << 63 : row[i] << 1 | (i ? row[i - 1] >> 63 : 0);
}

static bool find_squeezes(lattice *l) {
    for (int y = 1; !l->cell_centres && y < l->free.height - 1; y++) {
        const uint64_t *here = bits_row(&l->free, y), *below = bits_row(&l->free, y + 1);
        for (size_t i = 0; i + 1 < l->free.stride; i++)
            for (int side = -1; side <= 1; side += 2) {
                uint64_t found = here[i] & beside(below, i, side) & ~below[i] & ~beside(here, i, side);
                for (; found; found &= found - 1) {
                    site a = {(uint16_t)(i * 64 + (size_t)__builtin_ctzll(found)), (uint16_t)y};
                    site b = {(uint16_t)(a.x + side), (uint16_t)(y + 1)};
                    if (walls_clear(l->walls, lattice_place(l, a), lattice_place(l, b), l->radius) &&
                        !(array_push(&l->squeezes, a) && array_push(&l->squeezes, b)))
                        return false;
                }
            }
    }
    return true;
}

static uint32_t run_at(const lattice *l, int x, int y) {
    return bits_rank(&l->run_starts, l->run_ranks, x, y);
}

static void join_runs(lattice *l) {
    for (int y = 1; y < l->free.height; y++)
        for (size_t i = 0; i < l->free.stride; i++) {
            uint64_t both = bits_row(&l->free, y)[i] & bits_row(&l->free, y - 1)[i];
            for (uint64_t starts = both & ~(both << 1); starts; starts &= starts - 1) {
                int x = (int)i * 64 + __builtin_ctzll(starts);
                sets_join(l->run_islands, run_at(l, x, y), run_at(l, x, y - 1));
            }
        }
    for (uint32_t i = 0; i < l->squeezes.count; i += 2) {
        site a = l->squeezes.items[i], b = l->squeezes.items[i + 1];
        sets_join(l->run_islands, run_at(l, a.x, a.y), run_at(l, b.x, b.y));
    }
}

/* Sorts the runs by island, counting. */
static bool list_runs(lattice *l, uint32_t count) {
    l->runs = calloc((size_t)count + 1, sizeof *l->runs);
    uint32_t *next = l->first_runs = calloc((size_t)l->island_count + 2, sizeof *next);
    if (!l->runs || !next)
        return false;
    for (uint32_t run = 0; run < count; run++)
        next[l->run_islands[run] + 2]++;
    for (uint32_t i = 2; i < l->island_count + 2; i++)
        next[i] += next[i - 1];
    uint32_t run = 0;
    for (int y = 0, last = l->free.width - 1; y < l->free.height; y++) {
        const uint64_t *row = bits_row(&l->free, y);
        for (int x = bits_next(row, 0, last, SKIP_CLEAR); x <= last;) {
            int end = bits_next(row, x, last, SKIP_SET);
            uint32_t at = next[l->run_islands[run++] + 1]++;
            l->runs[at].first = (site){(uint16_t)x, (uint16_t)y};
            l->runs[at + 1].sites_before = (uint32_t)(end - x);
            x = bits_next(row, end, last, SKIP_CLEAR);
        }
    }
    for (uint32_t i = 0; i < count; i++)
        l->runs[i + 1].sites_before += l->runs[i].sites_before;
    return true;
}

static bool find_islands(lattice *l) {
    if (!bits_init(&l->run_starts, l->free.width, l->free.height))
        return false;
    size_t words = l->free.stride * (size_t)l->free.height;
    for (size_t i = 0; i < words; i++)
        l->run_starts.words[i] = l->free.words[i] & ~beside(l->free.words, i, -1);
    if (!(l->run_ranks = bits_make_ranks(&l->run_starts)))
        return false;
    uint32_t count = l->run_ranks[words];
    if (!(l->run_islands = sets_create(count)))
        return false;
    join_runs(l);
    l->island_count = sets_number(l->run_islands, count);
    return list_runs(l, count);
}

bool lattice_init(lattice *l, const wall_map *walls, float radius) {
    double furthest = 0, cell = fmin(walls->size[0], walls->size[1]);
    for (int axis = 0; axis < 2; axis++)
        furthest = fmax(furthest, fabs(walls->origin[axis]) + walls->size[axis] * walls->cells[axis].width);
    double rounding = furthest * FLT_EPSILON;
    *l = (lattice){.walls = walls, .radius = (float)fmax(radius * (1 - 2.0 * FLT_EPSILON), cell * 1e-4)};
    l->cell_centres = 2 * l->radius <= cell;
    int width = lay_out_axis(l, 0, radius, rounding), height = lay_out_axis(l, 1, radius, rounding);
    if (!bits_init(&l->free, width, height))
        return false;
    find_free_sites(l);
    return find_squeezes(l) && find_islands(l);
}

static bool mark_stop_words(lattice *l, int axis) {
    const bit_grid *stops = &l->stops[axis];
    if (!bits_init(&l->stop_words[axis], (int)stops->stride, stops->height))
        return false;
    for (int line = 0; line < stops->height; line++)
        for (int i = 0; i < (int)stops->stride; i++)
            if (bits_row(stops, line)[i])
                bits_set(&l->stop_words[axis], i, line);
    return true;
}

bool lattice_find_corners(lattice *l, const site *extra, uint32_t extra_count) {
    const bit_grid *free_sites = &l->free;
    if (!bits_init(&l->corners, free_sites->width, free_sites->height) ||
        !bits_init(&l->stops[0], free_sites->width, free_sites->height))
        return false;
    for (int y = 1; y < free_sites->height - 1; y++) {
        const uint64_t *here = bits_row(free_sites, y);
        for (int up = -1; up <= 1; up += 2) {
            const uint64_t *other = bits_row(free_sites, y + up);
            for (size_t i = 0; i + 1 < free_sites->stride; i++)
                bits_row(&l->corners, y)[i] |= here[i] & other[i] &
                                               ((beside(here, i, 1) & ~beside(other, i, 1)) |
                                                (beside(here, i, -1) & ~beside(other, i, -1)));
        }
    }
    for (uint32_t i = 0; i < extra_count; i++)
        bits_set(&l->corners, extra[i].x, extra[i].y);
    for (uint32_t i = 0; i < l->squeezes.count; i++)
        bits_set(&l->corners, l->squeezes.items[i].x, l->squeezes.items[i].y);
    size_t words = free_sites->stride * (size_t)free_sites->height;
    for (size_t i = 0; i < words; i++)
        l->stops[0].words[i] = ~free_sites->words[i] | l->corners.words[i];
    if (!(l->corner_ranks = bits_make_ranks(&l->corners)))
        return false;
    l->corner_count = l->corner_ranks[words];
    return bits_transpose(&l->stops[1], &l->stops[0]) && mark_stop_words(l, 0) && mark_stop_words(l, 1);
}

void lattice_deinit(lattice *l) {
    void *owned[] = {
        l->free.words,     l->run_starts.words,    l->run_ranks,          l->run_islands,  l->runs,
        l->first_runs,     l->squeezes.items,      l->corners.words,      l->corner_ranks, l->stops[0].words,
        l->stops[1].words, l->stop_words[0].words, l->stop_words[1].words};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
}
