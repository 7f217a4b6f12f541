/* Builds the graph, and works out which islands lead to which. */
#include "nav/corner_graph.h"

#include "nav/sets.h"

/* With more groups than this on one-way portals, only a search tells which lead to which. */
enum { MOST_ONE_WAY_GROUPS = 2048 };

/* An end that does not fit backs away from the other end first, so that it stays on its own side. */
static bool place_end(const lattice *sites, vec2 end, vec2 other, foothold *out) {
    vec2 away = v2_unit(v2_sub(end, other));
    float step = maxf(sites->radius, (float)fmin(sites->pitch[0], sites->pitch[1])) / 2;
    for (int i = 0; i < 6; i++)
        if (lattice_stand(sites, v2_mad(end, away, step * (float)i), out))
            return true;
    return lattice_nearest(sites, end, out);
}

static bool place_hops(corner_graph *graph, lattice *sites) {
    ARRAY(site) ends = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < graph->level->portals.count; i++) {
        const level_portal *portal = &graph->level->portals.items[i];
        vec2 entry = v3_ground(portal->entry), exit = v3_ground(portal->exit);
        foothold a, b;
        if (place_end(sites, entry, exit, &a) && place_end(sites, exit, entry, &b))
            ok = array_push(&ends, a.site) && array_push(&ends, b.site) &&
                 array_push(&graph->hops, (hop){.entry = a, .exit = b, .portal = i}) &&
                 array_push(&graph->hops,
                            (hop){.entry = b, .exit = a, .portal = i, .wrong_way = portal->one_way});
    }
    ok = ok && lattice_find_corners(sites, ends.items, ends.count);
    array_free(&ends);
    for (uint32_t i = 0; ok && i < graph->hops.count; i++) {
        hop *h = &graph->hops.items[i];
        h->from = lattice_corner(sites, h->entry.site);
        h->to = lattice_corner(sites, h->exit.site);
    }
    return ok;
}

static uint8_t sides_of(const bit_grid *free_sites, int x, int y) {
    int sides = 0;
    for (int i = 0; i < 4; i++) {
        int across = i & 1 ? x + 1 : x - 1, down = i & 2 ? y + 1 : y - 1;
        sides |= (bits_get(free_sites, across, y) & bits_get(free_sites, x, down) &
                  !bits_get(free_sites, across, down))
                 << i;
    }
    return (uint8_t)sides;
}

static bool list_corners(corner_graph *graph) {
    const lattice *sites = graph->lattice;
    graph->corners = calloc((size_t)sites->corner_count + 2, sizeof *graph->corners);
    graph->sides = malloc((size_t)sites->corner_count + 1);
    if (!graph->corners || !graph->sides)
        return false;
    for (int y = 0; y < sites->corners.height; y++)
        for (size_t i = 0; i < sites->corners.stride; i++)
            for (uint64_t word = bits_row(&sites->corners, y)[i]; word; word &= word - 1) {
                int x = (int)i * 64 + __builtin_ctzll(word);
                graph->sides[graph->count] = sides_of(&sites->free, x, y);
                graph->corners[graph->count++].site = (site){(uint16_t)x, (uint16_t)y};
            }
    return true;
}

static float hop_cost(corner_graph *graph, const hop *h) {
    const level_portal *portal = &graph->level->portals.items[h->portal];
    float span = lattice_distance(graph->lattice, h->entry.site, h->exit.site);
    float cost = maxf(portal->cost + (portal->how == CROSS_TELEPORT ? 0 : span), 0);
    graph->teleports |= cost < span;
    return cost;
}

/* While links are counted and placed, corner i's tally is kept in the entry after its own. */
static void add_link(corner_graph *graph, uint32_t from, corner_link link) {
    if (graph->links)
        graph->links[graph->corners[from + 1].first_link++] = link;
    else
        graph->corners[from + 2].first_link++;
}

static void add_links(corner_graph *graph, const corner_links *onward, const uint32_t *ends) {
    const lattice *sites = graph->lattice;
    for (uint32_t from = 0, i = 0; from < graph->count; from++)
        for (; i < ends[from]; i++) {
            add_link(graph, from, onward->items[i]);
            add_link(graph, onward->items[i].corner, (corner_link){from, onward->items[i].distance});
        }
    for (uint32_t i = 0; i < sites->squeezes.count; i++) {
        site a = sites->squeezes.items[i], b = sites->squeezes.items[i ^ 1];
        add_link(graph, lattice_corner(sites, a),
                 (corner_link){lattice_corner(sites, b), lattice_distance(sites, a, b)});
    }
    for (uint32_t i = 0; i < graph->hops.count; i++)
        add_link(graph, graph->hops.items[i].from,
                 (corner_link){HOP | i, hop_cost(graph, &graph->hops.items[i])});
}

static bool link_corners(corner_graph *graph) {
    corner_links onward = {0};
    uint32_t *ends = malloc(((size_t)graph->count + 1) * sizeof *ends);
    bool ok = ends;
    for (uint32_t i = 0; ok && i < graph->count; i++) {
        ok = lattice_scan(graph->lattice, graph->corners[i].site, true, &onward);
        ends[i] = onward.count;
    }
    if (ok) {
        add_links(graph, &onward, ends);
        for (uint32_t i = 1; i < graph->count + 2; i++)
            graph->corners[i].first_link += graph->corners[i - 1].first_link;
        graph->links = calloc((size_t)graph->corners[graph->count + 1].first_link + 1, sizeof *graph->links);
        ok = graph->links;
    }
    if (ok)
        add_links(graph, &onward, ends);
    free(ends);
    array_free(&onward);
    return ok;
}

static uint32_t group_of(const corner_graph *graph, site s) {
    return graph->groups[lattice_island(graph->lattice, s)];
}

/* The transitive closure of the one-way portals, by Warshall's algorithm. */
static bool trace_one_way_portals(corner_graph *graph, uint32_t group_count) {
    uint32_t *lines = graph->group_lines = malloc(((size_t)group_count + 1) * sizeof *lines), count = 0;
    if (!lines)
        return false;
    for (uint32_t i = 0; i < group_count; i++)
        lines[i] = NO_ID;
    for (uint32_t i = 0; i < graph->hops.count; i++) {
        const hop *h = &graph->hops.items[i];
        uint32_t from = group_of(graph, h->entry.site);
        if (from != group_of(graph, h->exit.site) && lines[from] == NO_ID)
            lines[from] = count++;
    }
    if (!count || count > MOST_ONE_WAY_GROUPS)
        return true;
    bit_grid *leads = &graph->leads_to;
    if (!bits_init(leads, (int)count, (int)count))
        return false;
    for (uint32_t i = 0; i < graph->hops.count; i++) {
        const hop *h = &graph->hops.items[i];
        uint32_t from = group_of(graph, h->entry.site), to = group_of(graph, h->exit.site);
        if (from != to && !h->wrong_way)
            bits_set(leads, (int)lines[to], (int)lines[from]);
    }
    for (int through = 0; through < leads->height; through++)
        for (int from = 0; from < leads->height; from++)
            for (size_t i = 0; bits_get(leads, through, from) && i < leads->stride; i++)
                bits_row(leads, from)[i] |= bits_row(leads, through)[i];
    return true;
}

static bool join_islands(corner_graph *graph) {
    uint32_t count = graph->lattice->island_count;
    graph->groups = sets_create(count);
    graph->regions = sets_create(count);
    if (!graph->groups || !graph->regions)
        return false;
    for (uint32_t i = 0; i < graph->hops.count; i++) {
        const hop *h = &graph->hops.items[i];
        uint32_t a = lattice_island(graph->lattice, h->entry.site),
                 b = lattice_island(graph->lattice, h->exit.site);
        sets_join(graph->regions, a, b);
        if (!graph->level->portals.items[h->portal].one_way)
            sets_join(graph->groups, a, b);
    }
    graph->region_count = sets_number(graph->regions, count);
    return trace_one_way_portals(graph, sets_number(graph->groups, count));
}

bool corner_graph_init(corner_graph *graph, lattice *sites, const level *l) {
    *graph = (corner_graph){.lattice = sites, .level = l};
    return place_hops(graph, sites) && list_corners(graph) && link_corners(graph) && join_islands(graph);
}

void corner_graph_deinit(corner_graph *graph) {
    void *owned[] = {graph->corners,     graph->sides,          graph->links,
                     graph->hops.items,  graph->groups,         graph->regions,
                     graph->group_lines, graph->leads_to.words, graph->landmarks};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
}

bool corner_graph_connects(const corner_graph *graph, site from, site to) {
    uint32_t a = lattice_island(graph->lattice, from), b = lattice_island(graph->lattice, to);
    if (a == b || graph->groups[a] == graph->groups[b])
        return true;
    if (graph->regions[a] != graph->regions[b])
        return false;
    uint32_t row = graph->group_lines[graph->groups[a]], column = graph->group_lines[graph->groups[b]];
    return !graph->leads_to.words || bits_get(&graph->leads_to, (int)column, (int)row);
}
