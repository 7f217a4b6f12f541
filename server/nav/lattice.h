/* The places where one size of body fits, sampled on a lattice of sites that is aligned with the cells.
 * Because of that alignment, the body can move between any two free sites that are side by side, and anywhere
 * inside a square of four. A border of blocked sites surrounds the lattice.
 *
 * A corner is a free site with a blocked diagonal neighbour between two free ones. Shortest routes turn only
 * at corners (Uras, Koenig and Hernandez, "Subgoal Graphs for Optimal Pathfinding in Eight-Neighbor Grids").
 */
#pragma once
#include "nav/walls.h"

typedef struct {
    uint16_t x, y;
} site;

typedef struct {
    site first;
    uint32_t sites_before; /* in this list */
} site_run;

typedef struct {
    const wall_map *walls;
    float radius; /* the body's, less what rounding needs where it fits a gap exactly */
    double origin[2], pitch[2], per_unit[2];
    vec2 slack;        /* how far any site may be shifted with every such move still clear */
    bool cell_centres; /* the body fits any open cell, and the sites are their centres */
    bit_grid free;

    /* Islands are the sets of sites that a body can walk between, stored by runs along the rows. */
    bit_grid run_starts;
    uint32_t *run_ranks, *run_islands;
    uint32_t island_count;
    site_run *runs;       /* island after island, and one to end the list */
    uint32_t *first_runs; /* for each island, and one more */

    ARRAY(site) squeezes; /* pairs of diagonal neighbours, with room to pass only straight between them */

    bit_grid corners; /* numbered in reading order */
    uint32_t *corner_ranks, corner_count;
    bit_grid stops[2];      /* blocked sites and corners, by rows and by columns */
    bit_grid stop_words[2]; /* a bit for each word of those that holds any, to pass over open ground */
} lattice;

/* Borrows `walls`. Both are false when memory runs out. */
bool lattice_init(lattice *l, const wall_map *walls, float radius);
/* Finds the corners, counting the `extra` sites as corners too. */
bool lattice_find_corners(lattice *l, const site *extra, uint32_t extra_count);
void lattice_deinit(lattice *l);

static inline vec2 lattice_place(const lattice *l, site s) {
    return v2((float)(l->origin[0] + s.x * l->pitch[0]), (float)(l->origin[1] + s.y * l->pitch[1]));
}

static inline float lattice_distance(const lattice *l, site a, site b) {
    return v2_length(v2((float)(a.x - b.x) * (float)l->pitch[0], (float)(a.y - b.y) * (float)l->pitch[1]));
}

static inline uint32_t lattice_island(const lattice *l, site s) {
    return l->run_islands[bits_rank(&l->run_starts, l->run_ranks, s.x, s.y)];
}

static inline uint32_t lattice_corner(const lattice *l, site s) {
    return bits_rank(&l->corners, l->corner_ranks, s.x, s.y);
}

/* The site nearest to a place; and the nearest free one, which the lattice must have. */
site lattice_round(const lattice *l, vec2 pos);
site lattice_nearest_site(const lattice *l, vec2 pos);

/* A place where the body fits, and a free site that it can walk straight to. */
typedef struct {
    vec2 pos;
    site site;
} foothold;

/* False if the body does not fit at `pos` itself. */
bool lattice_stand(const lattice *l, vec2 pos, foothold *out);
/* False if the body fits nowhere. */
bool lattice_nearest(const lattice *l, vec2 pos, foothold *out);
/* Each site of the island (or with NO_ID, of the lattice) is as likely as any other. */
site lattice_random_site(const lattice *l, uint32_t island, rng *random);

typedef struct {
    uint32_t corner;
    float distance;
} corner_link;
typedef ARRAY(corner_link) corner_links;

/* Adds the corners that a body walks straight to from `from` with no other corner on the way, and `from` if
 * it is one; if `onward`, only those later in reading order. Returns the steps of work done, or 0 when memory
 * runs out. */
int lattice_scan(const lattice *l, site from, bool onward, corner_links *out);
