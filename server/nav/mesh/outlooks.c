/* Each waypoint's view spreads from polygon to polygon, the nearest first. Parts of it that split at a vertex
 * and reach one polygon are joined again, so open ground costs no more than it has polygons. */
#include "nav/heap.h"
#include "nav/mesh/drape.h"
#include "nav/mesh/mesh_space.h"

typedef struct {
    wedge view;
    height_band band;
    uint32_t next; /* that waits at the same polygon */
} beam;

typedef struct {
    outlook outlook;
    uint32_t polygon;
} placed_outlook;

typedef struct {
    const mesh_floor *floor;
    outlook source;
    ARRAY(beam) beams;
    uint32_t *waiting; /* for each polygon, its first beam */
    heap open;
    ARRAY(placed_outlook) found;
    uint32_t most;
} caster;

static bool same_ray(vec2 a, vec2 b) {
    return a.x == b.x && a.y == b.y;
}

static bool send_beam(caster *c, uint32_t polygon, wedge view, height_band band) {
    for (uint32_t i = c->waiting[polygon]; i != NO_ID; i = c->beams.items[i].next) {
        beam *other = &c->beams.items[i];
        wedge joined = same_ray(other->view.left, view.right)   ? (wedge){other->view.right, view.left}
                       : same_ray(view.left, other->view.right) ? (wedge){view.right, other->view.left}
                                                                : (wedge){0};
        if (v2_cross(joined.right, joined.left) > 0) {
            other->view = joined;
            other->band = (height_band){minf(band.low, other->band.low), maxf(band.high, other->band.high)};
            return true;
        }
    }
    vec2 off = v2_sub(c->floor->polygons.items[polygon].centre, c->source.eye);
    if ((c->waiting[polygon] == NO_ID && !heap_push(&c->open, v2_dot(off, off), polygon)) ||
        !array_push(&c->beams, (beam){view, band, c->waiting[polygon]}))
        return false;
    c->waiting[polygon] = c->beams.count - 1;
    return true;
}

static bool record(caster *c, uint32_t polygon, wedge view, height_band band) {
    c->source.view = view;
    c->source.is_level = band_is_level(band, c->floor);
    return array_push(&c->found, (placed_outlook){c->source, polygon});
}

static bool pass_through(caster *c, uint32_t polygon, beam b) {
    const mesh_floor *f = c->floor;
    height_band band = band_with(b.band, f, polygon);
    bool good = record(c, polygon, b.view, band);
    wedge view;
    for (const floor_edge *e = floor_edges(f, polygon); good && e < floor_edges_end(f, polygon); e++)
        if (e->across != NO_ID && wedge_through(b.view, c->source.eye, e, &view))
            good = send_beam(c, e->across, view, band);
    return good;
}

/* `limit` is NULL for all round. */
static bool cast(caster *c, uint32_t polygon, const wedge *limit) {
    const mesh_floor *f = c->floor;
    height_band band = band_with(EMPTY_BAND, f, polygon);
    bool good = record(c, polygon, limit ? *limit : (wedge){0}, band);
    wedge view;
    c->beams.count = 0;
    for (const floor_edge *e = floor_edges(f, polygon); good && e < floor_edges_end(f, polygon); e++)
        if (e->across != NO_ID && wedge_out_through(limit, c->source.eye, e, &view))
            good = send_beam(c, e->across, view, band);
    while (good && c->open.count && c->found.count <= c->most) {
        uint32_t here = heap_pop(&c->open), i = c->waiting[here];
        c->waiting[here] = NO_ID;
        for (; good && i != NO_ID; i = c->beams.items[i].next)
            good = pass_through(c, here, c->beams.items[i]);
    }
    return good;
}

static bool cast_from(caster *c, const waypoint *w, uint32_t number) {
    c->source = (outlook){.eye = w->spot.at, .waypoint = number};
    if (w->kind != WAYPOINT_CORNER)
        return cast(c, w->spot.polygon, NULL);
    wedge back = wedge_opposite(w->coming);
    bool good = cast(c, w->spot.polygon, &w->going);
    c->source.side = 1;
    return good && cast(c, w->spot.polygon, &back);
}

static bool sort_by_polygon(outlook_map *map, const caster *c) {
    uint32_t polygons = c->floor->polygons.count;
    map->first = calloc((size_t)polygons + 1, sizeof *map->first);
    map->items = malloc(((size_t)c->found.count + 1) * sizeof *map->items);
    if (!map->first || !map->items)
        return false;
    for (uint32_t i = 0; i < c->found.count; i++)
        if (++map->first[c->found.items[i].polygon] > map->longest)
            map->longest++;
    for (uint32_t i = 1; i <= polygons; i++)
        map->first[i] += map->first[i - 1];
    for (uint32_t i = c->found.count; i-- > 0;)
        map->items[--map->first[c->found.items[i].polygon]] = c->found.items[i].outlook;
    return true;
}

bool outlooks_init(outlook_map *map, const mesh_space *m, uint32_t most) {
    *map = (outlook_map){0};
    caster c = {.floor = &m->floor, .waiting = no_ids(m->floor.polygons.count), .most = most};
    bool good = c.waiting;
    for (uint32_t i = 0; good && i < m->waypoints.count && c.found.count <= c.most; i++) {
        c.most = (uint32_t)work_allowed(most, i + 1, m->waypoints.count);
        good = cast_from(&c, &m->waypoints.items[i], i);
    }
    good = good && (c.found.count > c.most || sort_by_polygon(map, &c));
    free(c.waiting);
    array_free(&c.beams);
    array_free(&c.open);
    array_free(&c.found);
    return good;
}

void outlooks_deinit(outlook_map *map) {
    free(map->first);
    free(map->items);
    *map = (outlook_map){0};
}
