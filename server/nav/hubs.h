/* Hub labels for the corner graph: each corner lists its distance to a few hubs, chosen so that any two
 * corners share one on a shortest route between them. A route is then looked up, with no search. (Akiba,
 * Iwata and Yoshida, "Fast Exact Shortest-Path Distance Queries on Large Networks by Pruned Landmark
 * Labeling".)
 *
 * An end of a route may see dozens of corners, so each square block of sites has an anchor, with one label
 * that stands for all the corners that it sees. */
#pragma once
#include "nav/corner_graph.h"

#define HUB_FAR 0x1000000u /* above every distance, and exact in a float */

typedef struct {
    uint32_t hub;
    uint32_t
        moves; /* the length of the shortest eight-way route, which has many ties and so makes short labels */
    uint32_t length; /* the length of one such route at any angle */
    uint32_t step;   /* where that route starts */
} hub_entry;

typedef struct {
    uint32_t corner;
    uint32_t next; /* the step at the next turn on the way to the hub, or NO_ID at the hub */
} hub_step;

typedef struct {
    const corner_graph *graph;
    uint32_t
        *first; /* the first entry of each corner, then of each block, then the end; NULL with no labels */
    ARRAY(hub_entry) entries;
    ARRAY(hub_step) steps;
    site *anchors; /* for each block */
    int block_shift, blocks_across;
    float per_unit;         /* distances are whole numbers: this many to one of the game's units */
    uint32_t move_costs[3]; /* across, down and diagonal */
} hub_labels;

/* Makes no labels if the level has portals, or if they would take more than a fixed amount of work for each
 * free site, as on a large or noisy level. False when memory runs out. */
bool hub_labels_init(hub_labels *labels, const corner_graph *graph);
void hub_labels_deinit(hub_labels *labels);

/* The eight-way distance, were nothing in the way. */
static inline uint32_t hub_moves(const hub_labels *labels, site a, site b) {
    uint32_t across = (uint32_t)abs(a.x - b.x), down = (uint32_t)abs(a.y - b.y),
             both = across < down ? across : down;
    return (across - both) * labels->move_costs[0] + (down - both) * labels->move_costs[1] +
           both * labels->move_costs[2];
}

static inline uint32_t hub_block(const hub_labels *labels, site s) {
    return (uint32_t)((s.y >> labels->block_shift) * labels->blocks_across + (s.x >> labels->block_shift));
}

/* What one place knows of each hub, gathered from one label or several. */
typedef struct {
    uint32_t moves, length, step;
} hub_slot;

typedef struct {
    hub_slot *slots; /* by hub; `moves` is HUB_FAR for one that is not listed */
    uint32_t *listed, count;
} hub_table;

/* False when memory runs out. */
bool hub_table_init(hub_table *table, const hub_labels *labels);
void hub_table_deinit(hub_table *table);
void hub_table_clear(hub_table *table);
/* Adds the label of a corner or a block, as seen from this far away. Returns its size. */
uint32_t hub_table_add(hub_table *table, const hub_labels *labels, uint32_t label, uint32_t moves,
                       uint32_t length);
/* Adds the labels of the corners around a site. Returns the steps of work done, or 0 when memory runs out. */
int hub_table_add_site(hub_table *table, const hub_labels *labels, site from, corner_links *scratch);
