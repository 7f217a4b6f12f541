/* Each node in turn becomes a hub, the busiest first: a search from it labels the nodes that no earlier hub
 * serves as well. */
#include "nav/mesh/labels.h"

#include "base/vec.h"
#include "level/level.h"
#include "nav/heap.h"

#define TIE 1.000002f /* costs this near are equal but for rounding */
enum { ENTRY_WORK = 40, USUAL_LABEL = 16 };

typedef struct {
    uint32_t node, arc;
    float cost;
} neighbour;

typedef ARRAY(label_entry) draft_label;

/* What a search needs to label the ways that leave nodes, or those that arrive. */
typedef struct {
    uint32_t *first;
    neighbour *neighbours;
    draft_label *labels;
} direction;

typedef struct {
    uint32_t parent_step, arc, descendants;
    float rating; /* 0 once it is a hub */
} node_state;

typedef struct {
    label_set *out;
    const label_arc *arcs;
    uint32_t nodes, arc_count;
    direction directions[2];
    int direction_count;
    node_state *states;
    float *costs;     /* at which each node has been reached; negative once it is settled or a hub */
    float *hub_costs; /* between the root and each hub of its own label */
    ARRAY(uint32_t) touched;
    heap open, busiest;
    int64_t work_left;
} labeller;

/* A search for the ways that leave nodes runs against the arcs. */
static bool list_neighbours(labeller *b, int way) {
    direction *d = &b->directions[way];
    uint32_t copies = b->direction_count == 1 ? 2 : 1, count = copies * b->arc_count;
    d->first = calloc((size_t)b->nodes + 1, sizeof *d->first);
    d->neighbours = calloc((size_t)count + 1, sizeof *d->neighbours);
    d->labels = calloc(b->nodes, sizeof *d->labels);
    if (!d->first || !d->neighbours || !d->labels)
        return false;
    for (uint32_t i = 0; i < count; i++)
        d->first[b->arcs[i / copies].ends[(way == LEAVING) ^ i % copies]]++;
    for (uint32_t i = 1; i <= b->nodes; i++)
        d->first[i] += d->first[i - 1];
    for (uint32_t i = 0; i < count; i++) {
        const label_arc *arc = &b->arcs[i / copies];
        uint32_t near = (way == LEAVING) ^ i % copies;
        d->neighbours[--d->first[arc->ends[near]]] = (neighbour){arc->ends[!near], i / copies, arc->cost};
    }
    return true;
}

static bool is_served(labeller *b, const draft_label *label, float cost) {
    uint32_t left = label->count;
    while (left && b->hub_costs[label->items[left - 1].hub] + label->items[left - 1].cost > cost * TIE)
        left--;
    b->work_left -= label->count - left;
    return left;
}

static bool offer(labeller *b, uint32_t node, float cost, uint32_t parent_step, uint32_t arc) {
    if (b->costs[node] == INFINITY && !array_push(&b->touched, node))
        return false;
    b->costs[node] = cost;
    b->states[node].parent_step = parent_step;
    b->states[node].arc = arc;
    return heap_push(&b->open, cost, node);
}

static bool add_entry(labeller *b, const direction *d, uint32_t hub, uint32_t node, float cost) {
    uint32_t step = b->out->steps.count;
    bool good =
        array_reserve(&d->labels[node], USUAL_LABEL) &&
        array_push(&d->labels[node], (label_entry){hub, cost, step}) &&
        array_push(&b->out->steps, (label_step){node, b->states[node].parent_step, b->states[node].arc});
    const neighbour *end = d->neighbours + d->first[node + 1];
    /* Of routes that tie, the first has the fewest points. */
    for (const neighbour *n = d->neighbours + d->first[node]; good && n < end; n++)
        if ((cost + n->cost) * TIE < b->costs[n->node])
            good = offer(b, n->node, cost + n->cost, step, n->arc);
    b->work_left -= ENTRY_WORK + d->first[node + 1] - d->first[node];
    return good;
}

static uint32_t degree(const labeller *b, uint32_t node) {
    return b->directions[0].first[node + 1] - b->directions[0].first[node] + 1;
}

static bool rate(labeller *b, uint32_t node, float rating) {
    float before = b->states[node].rating;
    b->states[node].rating = rating;
    return rating <= before || heap_push(&b->busiest, 1 / rating, node);
}

/* A node is busy if many ways of the last search's tree pass through it. */
static bool rate_tree(labeller *b, uint32_t first_step) {
    const label_step *steps = b->out->steps.items;
    uint32_t size = b->out->steps.count - first_step;
    bool good = true;
    for (uint32_t i = size; good && i-- > 1;) {
        label_step step = steps[first_step + i];
        node_state *state = &b->states[step.node];
        uint32_t after = state->descendants + 1;
        b->states[steps[step.next].node].descendants += after;
        state->descendants = 0;
        float share = (float)after * (float)i / (float)size;
        good = rate(b, step.node, state->rating / 2 + share * sqrtf((float)degree(b, step.node)));
    }
    return good;
}

static bool search_from(labeller *b, int way, uint32_t hub, uint32_t root) {
    const direction *d = &b->directions[way];
    const draft_label *own = &b->directions[b->direction_count - 1 - way].labels[root];
    uint32_t first_step = b->out->steps.count;
    for (uint32_t i = 0; i < own->count; i++)
        b->hub_costs[own->items[i].hub] = own->items[i].cost;
    b->touched.count = 0;
    bool good = offer(b, root, 0, NO_ID, NO_ID);
    while (good && b->open.count) {
        uint32_t node = heap_pop(&b->open);
        float cost = b->costs[node];
        b->costs[node] = -1;
        if (cost >= 0 && (node == root || !is_served(b, &d->labels[node], cost)))
            good = add_entry(b, d, hub, node, cost);
    }
    for (uint32_t i = 0; i < own->count; i++)
        b->hub_costs[own->items[i].hub] = INFINITY;
    for (uint32_t i = 0; i < b->touched.count; i++)
        b->costs[b->touched.items[i]] = INFINITY;
    b->costs[root] = -1;
    b->work_left -= 8 * (int64_t)b->touched.count;
    return good && rate_tree(b, first_step);
}

/* A rating that has fallen is put right when it comes to the top. */
static bool label_nodes(labeller *b) {
    bool good = true;
    for (uint32_t i = 0; good && i < b->nodes; i++) {
        b->costs[i] = b->hub_costs[i] = INFINITY;
        good = rate(b, i, 1e-3f * (float)degree(b, i));
    }
    for (uint32_t hub = 0; good && hub < b->nodes && b->work_left > 0;) {
        float queued = heap_least(&b->busiest);
        uint32_t root = heap_pop(&b->busiest);
        float rating = b->states[root].rating;
        if (rating == 0)
            continue;
        if (1 / rating > queued * TIE) {
            good = heap_push(&b->busiest, 1 / rating, root);
            continue;
        }
        good = array_push(&b->out->hubs, root);
        for (int way = 0; good && way < b->direction_count; way++)
            good = search_from(b, way, hub, root);
        b->states[root].rating = 0;
        hub++;
    }
    return good;
}

/* 0 or 2 for the node's two sides, and 1 for its own entry. */
static int place_in_label(const labeller *b, label_step step) {
    if (step.arc == NO_ID)
        return 1;
    const label_arc *arc = &b->arcs[step.arc];
    return 2 * arc->sides[arc->ends[1] == step.node];
}

static bool pack(labeller *b, int way) {
    label_set *out = b->out;
    uint32_t *first = out->first[way] = calloc(2 * (size_t)b->nodes + 1, sizeof *first);
    if (!first || !array_reserve(&out->entries, out->steps.count))
        return false;
    for (uint32_t node = 0; node < b->nodes; node++) {
        const draft_label *label = &b->directions[way].labels[node];
        for (int place = 0; place < 3; place++) {
            if (place < 2)
                *first++ = out->entries.count;
            for (const label_entry *e = label->items; e < label->items + label->count; e++)
                if (place_in_label(b, out->steps.items[e->step]) == place)
                    out->entries.items[out->entries.count++] = *e;
        }
    }
    *first = out->entries.count;
    return true;
}

bool labels_init(label_set *labels, uint32_t nodes, const label_arc *arcs, uint32_t arc_count, bool directed,
                 int64_t *work) {
    *labels = (label_set){0};
    labeller b = {.out = labels,
                  .arcs = arcs,
                  .nodes = nodes,
                  .arc_count = arc_count,
                  .direction_count = directed ? 2 : 1,
                  .states = calloc(nodes, sizeof *b.states),
                  .costs = calloc(nodes, sizeof *b.costs),
                  .hub_costs = calloc(nodes, sizeof *b.hub_costs),
                  .work_left = *work};
    bool good = b.states && b.costs && b.hub_costs && list_neighbours(&b, LEAVING) &&
                (!directed || list_neighbours(&b, ARRIVING)) && label_nodes(&b);
    if (good && b.work_left > 0)
        good = pack(&b, LEAVING) && (!directed || pack(&b, ARRIVING));
    *work = b.work_left;
    if (!directed)
        labels->first[ARRIVING] = labels->first[LEAVING];
    if (!good || b.work_left <= 0)
        labels_deinit(labels);
    for (direction *d = b.directions; d < b.directions + b.direction_count; d++) {
        for (uint32_t i = 0; d->labels && i < nodes; i++)
            array_free(&d->labels[i]);
        free(d->labels);
        free(d->first);
        free(d->neighbours);
    }
    void *owned[] = {b.states, b.costs, b.hub_costs, b.touched.items, b.open.items, b.busiest.items};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
    return good;
}

void labels_deinit(label_set *labels) {
    if (labels->first[ARRIVING] != labels->first[LEAVING])
        free(labels->first[ARRIVING]);
    free(labels->first[LEAVING]);
    array_free(&labels->hubs);
    array_free(&labels->entries);
    array_free(&labels->steps);
    *labels = (label_set){0};
}
