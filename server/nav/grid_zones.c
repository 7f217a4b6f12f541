/* Zones of a top-down space. A site's thickness is the side of the largest square of free sites that covers
 * it, so a room is one plateau and its corridors are lower ones. The plateaus are the pieces for
 * zone_merge(). */
#include <string.h>

#include "nav/boxes.h"
#include "nav/grid_space.h"
#include "nav/zone_build.h"

typedef struct {
    grid_space *grid;
    const lattice *sites;
    int width, height;
    float pitch, girth, unit; /* `girth` is the floor's width beyond its sites */
    uint16_t *thickness;
    uint32_t *labels;
    ARRAY(zone_piece) pieces;
    ARRAY(zone_border) borders;
    ARRAY(uint32_t) queue;
} zoning;

static int least(int a, int b) {
    return a < b ? a : b;
}

static site site_at(const zoning *z, uint32_t at) {
    return (site){(uint16_t)(at % (uint32_t)z->width), (uint16_t)(at / (uint32_t)z->width)};
}

static vec3 place_at(const zoning *z, uint32_t at) {
    return v3_from(lattice_place(z->sites, site_at(z, at)), 0);
}

static void transpose(uint16_t *to, const uint16_t *from, int width, int height) {
    for (int left = 0; left < width; left += 32)
        for (int y = 0; y < height; y++)
            for (int x = left; x < least(left + 32, width); x++)
                to[(size_t)x * (size_t)height + (size_t)y] = from[(size_t)y * (size_t)width + (size_t)x];
}

typedef struct {
    int side, last;
} cover;

/* Spreads each value over as many places as it counts, keeping the greatest. `covers` falls in value. */
static void spread_rows(uint16_t *values, int width, int height, cover *covers) {
    for (uint16_t *row = values; height--; row += width)
        for (int x = 0, first = 0, end = 0; x < width; x++) {
            first += first < end && covers[first].last < x;
            while (end > first && covers[end - 1].side <= row[x])
                end--;
            if (row[x] && (end == first || covers[end - 1].last < x + row[x] - 1))
                covers[end++] = (cover){row[x], x + row[x] - 1};
            row[x] = (uint16_t)(first < end ? covers[first].side : 0);
        }
}

static bool measure_thickness(zoning *z) {
    size_t count = (size_t)z->width * (size_t)z->height;
    uint16_t *sides = z->thickness = calloc(count, sizeof *sides), *turned = malloc(count * sizeof *turned);
    cover *covers = malloc(((size_t)z->width + (size_t)z->height) * sizeof *covers);
    bool ok = sides && turned && covers;
    for (int y = z->height - 2; ok && y > 0; y--) { /* the largest square with its top left at each site */
        uint16_t *row = sides + (size_t)y * (size_t)z->width, *below = row + z->width;
        for (int x = z->width - 2; x > 0; x--)
            row[x] = (uint16_t)(bits_get(&z->sites->free, x, y) *
                                (1 + least(row[x + 1], least(below[x], below[x + 1]))));
    }
    if (ok) {
        spread_rows(sides, z->width, z->height, covers);
        transpose(turned, sides, z->width, z->height);
        spread_rows(turned, z->height, z->width, covers);
        transpose(sides, turned, z->height, z->width);
    }
    free(turned);
    free(covers);
    return ok;
}

static float floor_width(const zoning *z, int thickness) {
    return (float)thickness * z->pitch + z->girth;
}

static void extend(vec3 *low, vec3 *high, vec3 pos) {
    *low = v3(minf(low->x, pos.x), minf(low->y, pos.y), 0);
    *high = v3(maxf(high->x, pos.x), maxf(high->y, pos.y), 0);
}

/* Where the level's own zones overlap, the smaller has the site. */
static bool label_named_zones(zoning *z, const level *l) {
    for (uint32_t i = 0; i < l->zones.count; i++) {
        const level_zone *zone = &l->zones.items[i];
        zone_piece piece = {v3_mad(zone->pos, zone->size, -0.5f), v3_mad(zone->pos, zone->size, 0.5f),
                            zone->size.x * zone->size.y, minf(zone->size.x, zone->size.y), true};
        if (!array_push(&z->pieces, piece))
            return false;
        site low = lattice_round(z->sites, v3_ground(piece.low)),
             high = lattice_round(z->sites, v3_ground(piece.high));
        for (int y = low.y; y <= high.y; y++)
            for (int x = low.x; x <= high.x; x++) {
                size_t at = (size_t)y * (size_t)z->width + (size_t)x;
                vec2 place = lattice_place(z->sites, (site){(uint16_t)x, (uint16_t)y});
                if (z->thickness[at] && box_holds(box_on_ground(piece.low, piece.high), place) &&
                    (z->labels[at] == NO_ID || piece.area < z->pieces.items[z->labels[at]].area))
                    z->labels[at] = i;
            }
    }
    return true;
}

/* Labels the plateau around a site, as far as a zone may stretch. */
static bool flood_piece(zoning *z, site seed) {
    uint32_t label = z->pieces.count, first = (uint32_t)seed.y * (uint32_t)z->width + seed.x;
    uint16_t thickness = z->thickness[first];
    int longest = (int)minf(zone_longest(floor_width(z, thickness), z->unit) / z->pitch, 1e6f);
    site low = seed, high = seed;
    z->queue.count = 0;
    z->labels[first] = label;
    if (!array_push(&z->queue, (uint32_t)seed.y << 16 | seed.x))
        return false;
    for (uint32_t i = 0; i < z->queue.count; i++)
        for (int way = 0; way < 4; way++) {
            int x = (int)(z->queue.items[i] & 0xffff) + (way == 0) - (way == 1);
            int y = (int)(z->queue.items[i] >> 16) + (way == 2) - (way == 3);
            size_t at = (size_t)y * (size_t)z->width + (size_t)x;
            if (z->thickness[at] != thickness || z->labels[at] != NO_ID || x - low.x >= longest ||
                high.x - x >= longest || y - low.y >= longest)
                continue;
            z->labels[at] = label;
            low.x = (uint16_t)least(low.x, x);
            high = (site){(uint16_t)(x > high.x ? x : high.x), (uint16_t)(y > high.y ? y : high.y)};
            if (!array_push(&z->queue, (uint32_t)y << 16 | (uint32_t)x))
                return false;
        }
    float area = (float)z->queue.count * z->pitch * floor_width(z, thickness) / (float)thickness;
    return array_push(&z->pieces, (zone_piece){v3_from(lattice_place(z->sites, low), 0),
                                               v3_from(lattice_place(z->sites, high), 0), area,
                                               floor_width(z, thickness), false});
}

static bool note_border(zoning *z, size_t a, size_t b) {
    if (z->labels[a] == z->labels[b] || z->labels[b] == NO_ID)
        return true;
    zone_border border = {z->labels[a], z->labels[b], z->pitch,
                          floor_width(z, least(z->thickness[a], z->thickness[b]))};
    if (!z->borders.count)
        return array_push(&z->borders, border);
    zone_border *last = &z->borders.items[z->borders.count - 1];
    if (last->a != border.a || last->b != border.b)
        return array_push(&z->borders, border);
    last->length += border.length;
    last->thickness = maxf(last->thickness, border.thickness);
    return true;
}

static size_t index_of(const zoning *z, site s) {
    return (size_t)s.y * (size_t)z->width + s.x;
}

static bool find_pieces(zoning *z) {
    for (int y = 1; y < z->height - 1; y++)
        for (int x = 1; x < z->width - 1; x++) {
            site here = {(uint16_t)x, (uint16_t)y};
            size_t at = index_of(z, here);
            if (z->thickness[at] &&
                !((z->labels[at] != NO_ID || flood_piece(z, here)) && note_border(z, at, at - 1) &&
                  note_border(z, at, at - (size_t)z->width)))
                return false;
        }
    const site *squeezes = z->sites->squeezes.items;
    for (uint32_t i = 0; i < z->sites->squeezes.count; i += 2)
        if (!note_border(z, index_of(z, squeezes[i]), index_of(z, squeezes[i + 1])))
            return false;
    return true;
}

typedef struct {
    double x, y, count;
    float best;
} middle;

/* A zone's centre is a site near the mean of its sites, with a liking for open floor. */
static void choose_centres(const zoning *z, nav_zone *zones, middle *middles) {
    for (int y = 1; y < z->height - 1; y++)
        for (int x = 1; x < z->width - 1; x++) {
            site here = {(uint16_t)x, (uint16_t)y};
            uint32_t zone = z->labels[index_of(z, here)];
            if (zone == NO_ID)
                continue;
            middle *m = &middles[zone];
            vec2 place = lattice_place(z->sites, here);
            float score = v2_distance(place, v2((float)(m->x / m->count), (float)(m->y / m->count))) -
                          1.2f * walls_gap(z->grid->blocked, place) -
                          floor_width(z, z->thickness[index_of(z, here)]);
            if (score < m->best) {
                m->best = score;
                zones[zone].centre = v3_from(place, 0);
            }
        }
}

static bool describe_zones(zoning *z, const uint32_t *zone_of_piece, uint32_t count, zone_map *out) {
    const level *l = z->grid->base.level;
    middle *middles = calloc((size_t)count + 1, sizeof *middles);
    if (!middles || !array_reserve(&out->zones, (size_t)count + 1)) {
        free(middles);
        return false;
    }
    nav_zone *zones = out->zones.items;
    out->zones.count = count;
    for (uint32_t i = 0; i < count; i++) {
        vec3 pos =
            i < l->zones.count ? l->zones.items[i].pos : v3(0, 0, 0); /* a named zone may have no floor */
        zones[i] = (nav_zone){i < l->zones.count ? l->zones.items[i].name : NULL, pos, pos, pos};
    }
    for (int y = 1; y < z->height - 1; y++)
        for (int x = 1; x < z->width - 1; x++) {
            site here = {(uint16_t)x, (uint16_t)y};
            uint32_t *label = &z->labels[index_of(z, here)];
            if (*label == NO_ID)
                continue;
            uint32_t zone = *label = zone_of_piece[*label];
            vec3 place = v3_from(lattice_place(z->sites, here), 0),
                 half = v3((float)z->sites->pitch[0] / 2, (float)z->sites->pitch[1] / 2, 0);
            if (middles[zone].count == 0)
                zones[zone].low = zones[zone].high = place;
            extend(&zones[zone].low, &zones[zone].high, v3_sub(place, half));
            extend(&zones[zone].low, &zones[zone].high, v3_add(place, half));
            middles[zone] = (middle){middles[zone].x + place.x, middles[zone].y + place.y,
                                     middles[zone].count + 1, INFINITY};
        }
    choose_centres(z, zones, middles);
    free(middles);
    return true;
}

/* Whether the level has a portal of its own between these zones. Those are the first in the map. */
static bool is_linked(const zone_map *map, uint32_t links, uint32_t a, uint32_t b) {
    for (uint32_t i = 0; i < links; i++) {
        const nav_portal *p = &map->portals.items[i];
        if (p->how == CROSS_WALK && ((p->from == a && p->to == b) || (p->from == b && p->to == a)))
            return true;
    }
    return false;
}

static bool add_doorway(const zoning *z, zone_map *out, uint32_t a, uint32_t b, float width) {
    return array_push(&out->portals, (nav_portal){z->labels[a], z->labels[b], place_at(z, a), place_at(z, b),
                                                  width, 0, CROSS_WALK, NO_LINK}) &&
           array_push(&out->portals, (nav_portal){z->labels[b], z->labels[a], place_at(z, b), place_at(z, a),
                                                  width, 0, CROSS_WALK, NO_LINK});
}

static uint32_t beside(const zoning *z, uint32_t at, int way) {
    return way < 2 ? at + 2 * (uint32_t)way - 1 : at + (2 * (uint32_t)way - 5) * (uint32_t)z->width;
}

/* If this site of `zone` faces `other`, queues the crossing. `thickness` now marks the ways already taken. */
static bool take_crossings(zoning *z, uint32_t at, uint32_t zone, uint32_t other) {
    for (int way = 0; z->labels[at] == zone && way < 4; way++)
        if (z->labels[beside(z, at, way)] == other && !(z->thickness[at] >> way & 1)) {
            z->thickness[at] |= (uint16_t)(1 << way);
            if (!array_push(&z->queue, at << 2 | (uint32_t)way))
                return false;
        }
    return true;
}

/* Follows one unbroken stretch of border, and puts a portal in the middle of it. */
static bool trace_doorway(zoning *z, uint32_t first, uint32_t other, uint32_t links, zone_map *out) {
    uint32_t zone = z->labels[first];
    vec3 low = place_at(z, first), high = low;
    z->queue.count = 0;
    if (!take_crossings(z, first, zone, other))
        return false;
    for (uint32_t i = 0; i < z->queue.count; i++) {
        uint32_t at = z->queue.items[i] >> 2;
        extend(&low, &high, place_at(z, at));
        for (uint32_t n = 0; n < 9; n++)
            if (!take_crossings(z, at + n % 3 - 1 + (n / 3 - 1) * (uint32_t)z->width, zone, other))
                return false;
    }
    uint32_t chosen = z->queue.items[0];
    vec3 mid = v3_lerp(low, high, 0.5f);
    for (uint32_t i = 1; i < z->queue.count; i++)
        if (v3_distance(place_at(z, z->queue.items[i] >> 2), mid) <
            v3_distance(place_at(z, chosen >> 2), mid))
            chosen = z->queue.items[i];
    return is_linked(out, links, zone, other) ||
           add_doorway(z, out, chosen >> 2, beside(z, chosen >> 2, (int)(chosen & 3)),
                       v3_distance(low, high) + floor_width(z, 1));
}

static bool find_portals(zoning *z, zone_map *out) {
    const corner_graph *graph = &z->grid->graph;
    for (uint32_t i = 0; i < graph->hops.count; i += 2) {
        const hop *h = &graph->hops.items[i];
        if (!zone_map_add_link(out, graph->level, h->portal, z->labels[index_of(z, h->entry.site)],
                               v3_from(h->entry.pos, 0), z->labels[index_of(z, h->exit.site)],
                               v3_from(h->exit.pos, 0), z->unit))
            return false;
    }
    uint32_t links = out->portals.count, count = (uint32_t)z->width * (uint32_t)z->height;
    memset(z->thickness, 0, count * sizeof *z->thickness);
    for (uint32_t at = 0; at < count; at++)
        for (int way = 0; z->labels[at] != NO_ID && way < 4; way++) {
            uint32_t other = z->labels[beside(z, at, way)];
            if (other != NO_ID && other > z->labels[at] && !(z->thickness[at] >> way & 1) &&
                !trace_doorway(z, at, other, links, out))
                return false;
        }
    const site *squeezes = z->sites->squeezes.items;
    for (uint32_t i = 0; i < z->sites->squeezes.count; i += 2) {
        uint32_t a = (uint32_t)index_of(z, squeezes[i]), b = (uint32_t)index_of(z, squeezes[i + 1]);
        if (z->labels[a] != z->labels[b] && !add_doorway(z, out, a, b, floor_width(z, 1)))
            return false;
    }
    return zone_map_finish(out);
}

/* Open space has only the zones that the level gives it. */
static bool make_open_zones(const nav_space *space, zone_map *out) {
    const level *l = space->level;
    for (uint32_t i = 0; i < l->zones.count; i++) {
        level_zone zone = l->zones.items[i];
        if (!array_push(&out->zones, (nav_zone){zone.name, zone.pos, v3_mad(zone.pos, zone.size, -0.5f),
                                                v3_mad(zone.pos, zone.size, 0.5f)}))
            return false;
    }
    for (uint32_t i = 0; i < l->portals.count; i++) {
        level_portal portal = l->portals.items[i];
        if (!zone_map_add_link(out, l, i, zone_of_level(l, portal.entry), portal.entry,
                               zone_of_level(l, portal.exit), portal.exit, 2 * space->body.radius))
            return false;
    }
    return zone_map_finish(out);
}

bool grid_make_zones(nav_space *space, zone_map *out) {
    grid_space *grid = (grid_space *)space;
    if (grid->open)
        return make_open_zones(space, out);
    const lattice *sites = &grid->sites;
    zoning z = {.grid = grid, .sites = sites, .width = sites->free.width, .height = sites->free.height};
    z.pitch = (float)sqrt(sites->pitch[0] * sites->pitch[1]);
    z.unit = maxf(2 * grid->radius, (float)sqrt(grid->blocked->size[0] * grid->blocked->size[1]));
    z.girth = maxf(2 * grid->radius - z.pitch, 0);
    size_t bytes = (size_t)z.width * (size_t)z.height * sizeof *z.labels;
    if (!(z.labels = malloc(bytes)))
        return false;
    memset(z.labels, 0xff, bytes);
    uint32_t count = 0, *zone_of_piece = NULL;
    if (measure_thickness(&z) && label_named_zones(&z, space->level) && find_pieces(&z))
        zone_of_piece =
            zone_merge(z.pieces.items, z.pieces.count, z.borders.items, z.borders.count, z.unit, &count);
    bool ok = zone_of_piece && describe_zones(&z, zone_of_piece, count, out) && find_portals(&z, out);
    grid->zone_labels = ok ? z.labels : NULL;
    free(ok ? NULL : z.labels);
    free(zone_of_piece);
    free(z.thickness);
    array_free(&z.pieces);
    array_free(&z.borders);
    array_free(&z.queue);
    return ok;
}

uint32_t grid_zone_at(const nav_space *space, vec3 pos) {
    const grid_space *grid = (const grid_space *)space;
    if (grid->open)
        return zone_of_level(space->level, pos);
    if (!grid->sites.island_count)
        return NO_ID;
    site s = lattice_nearest_site(&grid->sites, v3_ground(pos));
    return grid->zone_labels[(size_t)s.y * (size_t)grid->sites.free.width + s.x];
}
