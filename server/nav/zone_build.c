/* Merging has two parts. First pieces join across wide borders, thickest first, so that a room is whole
 * before its narrow fringes are judged. Then scraps, such as a door's threshold or a nook, join a neighbour.
 */
#include "nav/zone_build.h"

#include "nav/heap.h"
#include "nav/sets.h"

/* A border is no doorway once it has these shares of the wider side's thickness. */
#define WIDE_LENGTH 0.72f
#define WIDE_THICKNESS 0.55f
/* In square units: less floor than this is never a zone. */
#define LEAST_AREA 8
enum { MOST_ROUNDS = 8 };

typedef struct {
    zone_piece *pieces; /* a set's root stands for the whole set */
    zone_border *borders, *sorted;
    uint32_t piece_count, border_count;
    uint32_t *sets, *tally, *neighbours;
    float unit;
    heap order;
} merger;

/* Leaves one border for each pair of sets that touch, and counts each set's neighbours. */
static void gather_borders(merger *m) {
    uint32_t kept = 0;
    memset(m->tally, 0, ((size_t)m->piece_count + 1) * sizeof *m->tally);
    for (uint32_t i = 0; i < m->border_count; i++) {
        zone_border border = m->borders[i];
        uint32_t a = sets_root(m->sets, border.a), b = sets_root(m->sets, border.b);
        if (a == b)
            continue;
        m->borders[kept] = (zone_border){a < b ? a : b, a < b ? b : a, border.length, border.thickness};
        m->tally[m->borders[kept++].a + 1]++;
    }
    for (uint32_t i = 0; i < m->piece_count; i++)
        m->tally[i + 1] += m->tally[i];
    for (uint32_t i = 0; i < kept; i++)
        m->sorted[m->tally[m->borders[i].a]++] = m->borders[i];
    memset(m->neighbours, 0, m->piece_count * sizeof *m->neighbours);
    m->border_count = 0;
    for (uint32_t i = 0; i < kept; i++) { /* now `tally` says where a set's last border went */
        zone_border border = m->sorted[i];
        uint32_t last = m->tally[border.b];
        if (last < m->border_count && m->borders[last].a == border.a && m->borders[last].b == border.b) {
            m->borders[last].length += border.length;
            m->borders[last].thickness = maxf(m->borders[last].thickness, border.thickness);
            continue;
        }
        m->tally[border.b] = m->border_count;
        m->borders[m->border_count++] = border;
        m->neighbours[border.a]++;
        m->neighbours[border.b]++;
    }
}

static zone_piece combined(const zone_piece *a, const zone_piece *b) {
    return (zone_piece){
        v3(minf(a->low.x, b->low.x), minf(a->low.y, b->low.y), minf(a->low.z, b->low.z)),
        v3(maxf(a->high.x, b->high.x), maxf(a->high.y, b->high.y), maxf(a->high.z, b->high.z)),
        a->area + b->area, maxf(a->thickness, b->thickness), a->named || b->named};
}

static bool fits(const merger *m, const zone_piece *whole, float allowance) {
    vec3 size = v3_sub(whole->high, whole->low);
    return maxf(size.x, size.y) <= allowance * zone_longest(whole->thickness, m->unit);
}

static bool is_wide(const merger *m, const zone_border *border, const zone_piece *whole) {
    return !whole->named && border->length >= WIDE_LENGTH * whole->thickness &&
           border->thickness >= WIDE_THICKNESS * whole->thickness && fits(m, whole, 1);
}

static bool is_scrap(const merger *m, const zone_border *border, uint32_t set, uint32_t other,
                     const zone_piece *whole) {
    const zone_piece *piece = &m->pieces[set], *host = &m->pieces[other];
    if (piece->named)
        return false;
    bool tiny = piece->area < LEAST_AREA * m->unit * m->unit;
    bool nook = m->neighbours[set] == 1 && piece->area < host->thickness * host->thickness / 10;
    bool fringe = piece->area < 1.5f * border->length * border->length && piece->area < host->area / 2;
    return nook || (tiny && fits(m, whole, 2)) || (fringe && fits(m, whole, 1.4f));
}

static bool may_merge(const merger *m, const zone_border *border, bool scraps, zone_piece *whole) {
    uint32_t a = sets_root(m->sets, border->a), b = sets_root(m->sets, border->b);
    *whole = combined(&m->pieces[a], &m->pieces[b]);
    return a != b && (scraps ? is_scrap(m, border, a, b, whole) || is_scrap(m, border, b, a, whole)
                             : is_wide(m, border, whole));
}

static bool merge_rounds(merger *m, bool scraps) {
    zone_piece whole;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        for (uint32_t i = 0; i < m->border_count; i++) {
            const zone_border *border = &m->borders[i];
            if (may_merge(m, border, scraps, &whole) &&
                !heap_push(&m->order, 1 / (m->unit + (scraps ? border->length : border->thickness)), i))
                return false;
        }
        if (!m->order.count)
            break;
        while (m->order.count) {
            const zone_border *border = &m->borders[heap_pop(&m->order)];
            if (!may_merge(m, border, scraps, &whole))
                continue;
            uint32_t root = sets_join(m->sets, border->a, border->b);
            m->pieces[root] = whole;
            m->neighbours[root] = NO_ID; /* unknown until the next round */
        }
        gather_borders(m);
    }
    return true;
}

uint32_t *zone_merge(zone_piece *pieces, uint32_t piece_count, zone_border *borders, uint32_t border_count,
                     float unit, uint32_t *zone_count) {
    merger m = {.pieces = pieces,
                .borders = borders,
                .sorted = calloc((size_t)border_count + 1, sizeof *borders),
                .piece_count = piece_count,
                .border_count = border_count,
                .sets = sets_create(piece_count),
                .tally = malloc(((size_t)piece_count + 1) * sizeof(uint32_t)),
                .neighbours = malloc(((size_t)piece_count + 1) * sizeof(uint32_t)),
                .unit = unit};
    bool ok = m.sorted && m.sets && m.tally && m.neighbours;
    if (ok)
        gather_borders(&m);
    ok = ok && merge_rounds(&m, false) && merge_rounds(&m, true);
    free(m.sorted);
    free(m.tally);
    free(m.neighbours);
    array_free(&m.order);
    if (!ok) {
        free(m.sets);
        return NULL;
    }
    *zone_count = sets_number(m.sets, piece_count);
    return m.sets;
}

uint32_t zone_of_level(const level *l, vec3 pos) {
    uint32_t best = NO_ID;
    float best_area = INFINITY;
    for (uint32_t i = 0; i < l->zones.count; i++) {
        vec3 off = v3_sub(pos, l->zones.items[i].pos), size = l->zones.items[i].size;
        if (2 * fabsf(off.x) <= size.x && 2 * fabsf(off.y) <= size.y &&
            (size.z == 0 || 2 * fabsf(off.z) <= size.z) && size.x * size.y < best_area) {
            best = i;
            best_area = size.x * size.y;
        }
    }
    return best;
}

bool zone_map_add_link(zone_map *map, const level *l, uint32_t link, uint32_t from, vec3 entry, uint32_t to,
                       vec3 exit, float width) {
    const level_portal *portal = &l->portals.items[link];
    from = portal->from != NO_ID ? portal->from : from;
    to = portal->to != NO_ID ? portal->to : to;
    if (from == to || from == NO_ID || to == NO_ID)
        return true;
    return array_push(&map->portals,
                      (nav_portal){from, to, entry, exit, width, portal->cost, portal->how, link}) &&
           (portal->one_way || array_push(&map->portals, (nav_portal){to, from, exit, entry, width,
                                                                      portal->cost, portal->how, link}));
}

bool zone_map_finish(zone_map *map) {
    nav_portal *sorted = malloc(((size_t)map->portals.count + 1) * sizeof *sorted);
    if (!sorted)
        return false;
    nav_zone *zones = map->zones.items;
    for (uint32_t i = 0; i < map->zones.count; i++)
        zones[i].portal_count = 0;
    for (uint32_t i = 0; i < map->portals.count; i++)
        zones[map->portals.items[i].from].portal_count++;
    for (uint32_t i = 0, first = 0; i < map->zones.count; i++) {
        zones[i].first_portal = first;
        first += zones[i].portal_count;
        zones[i].portal_count = 0;
    }
    for (uint32_t i = 0; i < map->portals.count; i++) {
        nav_portal portal = map->portals.items[i];
        bool teleport = portal.how == CROSS_TELEPORT;
        portal.toll = (teleport ? 0 : v3_distance(portal.entry, portal.exit)) + maxf(portal.cost, 0);
        map->has_teleports |= teleport;
        sorted[zones[portal.from].first_portal + zones[portal.from].portal_count++] = portal;
    }
    free(map->portals.items);
    map->portals.items = sorted;
    map->portals.capacity = map->portals.count + 1;
    return true;
}
