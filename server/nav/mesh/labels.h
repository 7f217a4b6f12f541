/* Hub labels, as nav/hubs.h describes, for a graph whose arcs have any cost and may be one-way. */
#pragma once
#include "base/array.h"

typedef struct {
    uint32_t ends[2]; /* from and to */
    float cost;
    uint8_t sides[2]; /* by which of its two sides each end is joined */
} label_arc;

typedef struct {
    uint32_t hub;
    float cost;
    uint32_t step; /* where the way to the hub starts */
} label_entry;

typedef struct {
    uint32_t node;
    uint32_t next, arc; /* the step that is one nearer to the hub, and the arc between; NO_ID at the hub */
} label_step;

enum { LEAVING, ARRIVING };

typedef struct {
    /* For leaving a node and for arriving at it, which are the same array if no arc is one-way. Two for each
     * node and one more: where its entries by side 0 start, and its entry for itself, after which come
     * those by side 1. NULL with no labels. */
    uint32_t *first[2];
    ARRAY(uint32_t) hubs; /* the node of each, the busiest first */
    ARRAY(label_entry) entries;
    ARRAY(label_step) steps;
} label_set;

/* Unless `directed`, each arc leads both ways. Takes the entries and arcs that it looks at from `*work`, and
 * makes no labels if that runs out. False when memory runs out. */
bool labels_init(label_set *labels, uint32_t nodes, const label_arc *arcs, uint32_t arc_count, bool directed,
                 int64_t *work);
void labels_deinit(label_set *labels);
