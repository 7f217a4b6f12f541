/* Orders the ends of the links along their tracks, and works out which tracks can reach which. Links are
 * often one-way, so that takes strongly connected groups (Tarjan, 1972). The groups come out with those
 * that a group reaches numbered just before it, so what it reaches is a few runs of numbers. */
#include <string.h>

#include "nav/side_space.h"

/* A group that reaches more runs than this is taken to reach everything between the later ones. */
enum { MOST_RUNS = 64 };

typedef struct {
    uint32_t track;
    float along;
    uint32_t end; /* twice the link's number, plus one for its exit */
} sort_key;

static int compare_keys(const void *left, const void *right) {
    const sort_key *a = left, *b = right;
    if (a->track != b->track)
        return a->track < b->track ? -1 : 1;
    if (a->along != b->along)
        return a->along < b->along ? -1 : 1;
    return a->end < b->end ? -1 : 1;
}

static side_place link_end(const side_space *space, uint32_t end) {
    return end % 2 ? space->links.items[end / 2].to : space->links.items[end / 2].from;
}

static bool order_stops(side_space *space) {
    const side_terrain *t = &space->terrain;
    size_t count = 2 * (size_t)space->links.count;
    sort_key *keys = malloc((count + 1) * sizeof *keys);
    uint32_t *exits = malloc((count / 2 + 1) * sizeof *exits);
    space->stops = malloc((count + 1) * sizeof *space->stops);
    space->first_stop = calloc((size_t)t->tracks.count + 1, sizeof *space->first_stop);
    bool made = keys && exits && space->stops && space->first_stop;
    if (made) {
        for (uint32_t i = 0; i < count; i++) {
            keys[i] = (sort_key){link_end(space, i).track, side_along(t, link_end(space, i)), i};
            space->first_stop[keys[i].track + 1]++;
        }
        for (uint32_t i = 0; i < t->tracks.count; i++)
            space->first_stop[i + 1] += space->first_stop[i];
        qsort(keys, count, sizeof *keys, compare_keys);
        for (uint32_t i = 0; i < count; i++)
            if (keys[i].end % 2)
                exits[keys[i].end / 2] = i;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t end = keys[i].end;
            space->stops[i] = (side_stop){link_end(space, end), end / 2, end % 2 ? NO_ID : exits[end / 2]};
        }
    }
    free(keys);
    free(exits);
    return made;
}

uint32_t side_stop_after(const side_space *space, side_place place) {
    uint32_t low = space->first_stop[place.track], high = space->first_stop[place.track + 1];
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (side_along(&space->terrain, space->stops[middle].place) < side_along(&space->terrain, place))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

typedef struct {
    uint32_t seen, low; /* when it was first met, from 1, and the earliest that it leads back to */
    uint32_t parent, next_stop;
} visit;

typedef struct {
    side_space *space;
    visit *visits;
    uint32_t *stack, stacked, clock;
    ARRAY(side_groups) runs;
} grouper;

/* The track that a stop's link leads to, which for the end of a link is its own. */
static uint32_t leads_to(const side_space *space, uint32_t stop) {
    return space->links.items[space->stops[stop].link].to.track;
}

static int compare_runs(const void *left, const void *right) {
    const side_groups *a = left, *b = right;
    return a->first != b->first ? (a->first < b->first ? -1 : 1) : (a->last > b->last) - (a->last < b->last);
}

static bool close_group(grouper *g, uint32_t root) {
    side_space *space = g->space;
    uint32_t number = space->groups.count, end = g->stacked;
    do
        space->group_of[g->stack[--g->stacked]] = number;
    while (g->stack[g->stacked] != root);
    g->runs.count = 0;
    bool ok = array_push(&g->runs, (side_groups){number, number});
    for (uint32_t i = g->stacked; i < end; i++)
        for (uint32_t stop = space->first_stop[g->stack[i]]; stop < space->first_stop[g->stack[i] + 1];
             stop++) {
            uint32_t other = space->group_of[leads_to(space, stop)];
            for (uint32_t k = 0; other != number && k < space->groups.items[other].count; k++)
                ok &= array_push(&g->runs, space->reached.items[space->groups.items[other].first + k]);
        }
    if (!ok || !array_reserve(&space->reached, (size_t)space->reached.count + MOST_RUNS))
        return false;
    qsort(g->runs.items, g->runs.count, sizeof *g->runs.items, compare_runs);
    side_slice slice = {space->reached.count, 0};
    side_groups *merged = space->reached.items + slice.first;
    for (uint32_t i = 0; i < g->runs.count; i++) {
        side_groups run = g->runs.items[i];
        if (!slice.count || (run.first > merged[slice.count - 1].last + 1 && slice.count < MOST_RUNS))
            merged[slice.count++] = run;
        else if (run.last > merged[slice.count - 1].last)
            merged[slice.count - 1].last = run.last;
    }
    space->reached.count += slice.count;
    uint32_t so_far = space->tracks_before.items[number] + end - g->stacked;
    return array_push(&space->tracks_before, so_far) && array_push(&space->groups, slice);
}

static uint32_t meet(grouper *g, uint32_t track, uint32_t parent) {
    g->clock++;
    g->visits[track] = (visit){g->clock, g->clock, parent, g->space->first_stop[track]};
    return g->stack[g->stacked++] = track;
}

static bool group_from(grouper *g, uint32_t root) {
    for (uint32_t track = meet(g, root, NO_ID); track != NO_ID;) {
        visit *here = &g->visits[track];
        if (here->next_stop == g->space->first_stop[track + 1]) {
            if (here->low == here->seen && !close_group(g, track))
                return false;
            track = here->parent;
            continue;
        }
        uint32_t other = leads_to(g->space, here->next_stop);
        if (!g->visits[other].seen) {
            track = meet(g, other, track); /* this stop is looked at again on the way back */
            continue;
        }
        if (g->space->group_of[other] == NO_ID && g->visits[other].low < here->low)
            here->low = g->visits[other].low;
        here->next_stop++;
    }
    return true;
}

bool side_build_graph(side_space *space) {
    size_t count = space->terrain.tracks.count;
    grouper g = {space, calloc(count + 1, sizeof *g.visits), malloc((count + 1) * sizeof *g.stack)};
    space->group_of = malloc((count + 1) * sizeof *space->group_of);
    bool ok =
        g.visits && g.stack && space->group_of && order_stops(space) && array_push(&space->tracks_before, 0);
    if (ok)
        memset(space->group_of, 0xff, count * sizeof *space->group_of);
    for (uint32_t i = 0; ok && i < count; i++)
        ok = g.visits[i].seen || group_from(&g, i);
    free(g.visits);
    free(g.stack);
    array_free(&g.runs);
    return ok;
}

bool side_reaches(const side_space *space, uint32_t from_track, uint32_t to_track) {
    side_slice runs = space->groups.items[space->group_of[from_track]];
    uint32_t goal = space->group_of[to_track];
    for (uint32_t i = runs.first; i < runs.first + runs.count; i++)
        if (goal <= space->reached.items[i].last)
            return goal >= space->reached.items[i].first;
    return false;
}

uint32_t side_count_reached(const side_space *space, uint32_t track) {
    side_slice runs = space->groups.items[space->group_of[track]];
    uint32_t count = 0;
    for (uint32_t i = runs.first; i < runs.first + runs.count; i++)
        count += space->tracks_before.items[space->reached.items[i].last + 1] -
                 space->tracks_before.items[space->reached.items[i].first];
    return count;
}
