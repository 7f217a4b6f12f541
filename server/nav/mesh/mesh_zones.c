/* Zones on a mesh: its polygons, merged into rooms and corridors as a grid's cells are. The level's own zones
 * come first, and the floor has been cut along their sides. */
#include "nav/heap.h"
#include "nav/mesh/mesh_space.h"
#include "nav/sets.h"
#include "nav/zone_build.h"

typedef struct {
    mesh_space *mesh;
    const mesh_floor *floor;
    const level *level;
    uint32_t *piece_of_polygon;
    const floor_edge **walls; /* for each polygon, the one nearest to its centre */
    ARRAY(zone_piece) pieces;
    ARRAY(zone_border) borders;
} zoning;

static vec2 edge_middle(const floor_edge *e) {
    return v2_scale(v2_add(e->at, e[1].at), 0.5f);
}

static vec3 centre_at(const mesh_floor *f, uint32_t polygon, vec2 at) {
    return spot_centre(f, floor_spot(f, polygon, at));
}

static float wall_distance(const floor_edge *wall, vec2 at) {
    return wall ? v2_distance(edge_nearest(wall, at), at) : INFINITY;
}

static bool offer_wall(zoning *z, heap *open, uint32_t polygon, const floor_edge *wall) {
    vec2 centre = z->floor->polygons.items[polygon].centre;
    float distance = wall_distance(wall, centre);
    if (distance >= wall_distance(z->walls[polygon], centre))
        return true;
    z->walls[polygon] = wall;
    return heap_push(open, distance, polygon);
}

/* Each polygon tells its neighbours of the nearest wall that it knows, from the walls inward. */
static bool find_walls(zoning *z) {
    const mesh_floor *f = z->floor;
    heap open = {0};
    bool good = (z->walls = calloc(f->polygons.count, sizeof(const floor_edge *)));
    for (uint32_t i = 0; good && i < f->polygons.count; i++)
        for (const floor_edge *e = floor_edges(f, i); good && e < floor_edges_end(f, i); e++)
            good = e->across != NO_ID || offer_wall(z, &open, i, e);
    while (good && open.count) {
        uint32_t i = heap_pop(&open);
        for (const floor_edge *e = floor_edges(f, i); good && e < floor_edges_end(f, i); e++)
            good = e->across == NO_ID || offer_wall(z, &open, e->across, z->walls[i]);
    }
    array_free(&open);
    return good;
}

/* floor_room() does not tell a hall from a field. */
static float width_at(const zoning *z, uint32_t polygon, vec2 at) {
    const mesh_floor *f = z->floor;
    float room = floor_room(f, centre_at(f, polygon, at));
    if (room > 0.8f * FLOOR_ROOM_RADII * f->radius && z->walls[polygon]) {
        float far = wall_distance(z->walls[polygon], at);
        for (const floor_edge *e = floor_edges(f, polygon); e < floor_edges_end(f, polygon); e++)
            far = minf(far, wall_distance(e->across == NO_ID ? e : z->walls[e->across], at));
        room = maxf(room, far);
    }
    return 2 * (room + maxf(z->mesh->inset, f->radius / 2));
}

static zone_piece piece_of(const zoning *z, uint32_t polygon) {
    const mesh_floor *f = z->floor;
    box3 box = floor_bounds(f, polygon);
    zone_piece piece = {box.low, v3(box.high.x, box.high.y, box.high.z + f->height), floor_area(f, polygon),
                        width_at(z, polygon, f->polygons.items[polygon].centre)};
    for (const floor_edge *e = floor_edges(f, polygon); e < floor_edges_end(f, polygon); e++) {
        if (e->across == NO_ID) /* the strip between the edge and the wall is floor too */
            piece.area += z->mesh->inset * v2_distance(e->at, e[1].at);
        else
            piece.thickness = maxf(piece.thickness, width_at(z, polygon, edge_middle(e)));
    }
    return piece;
}

/* A zone's box may hold a body's centre there, or only the ground. */
static uint32_t named_zone_of(const zoning *z, uint32_t polygon) {
    vec3 centre = centre_at(z->floor, polygon, z->floor->polygons.items[polygon].centre);
    uint32_t zone = zone_of_level(z->level, centre);
    return zone != NO_ID
               ? zone
               : zone_of_level(z->level, v3(centre.x, centre.y, centre.z - 0.45f * z->floor->height));
}

static bool find_pieces(zoning *z) {
    const mesh_floor *f = z->floor;
    for (uint32_t i = 0; i < z->level->zones.count; i++) {
        vec3 pos = z->level->zones.items[i].pos;
        if (!array_push(&z->pieces, (zone_piece){pos, pos, 0, 0, true}))
            return false;
    }
    for (uint32_t i = 0; i < f->polygons.count; i++) {
        uint32_t named = named_zone_of(z, i);
        zone_piece piece = piece_of(z, i);
        z->piece_of_polygon[i] = named != NO_ID ? named : z->pieces.count;
        if (named != NO_ID)
            z->pieces.items[named].area += piece.area;
        else if (!array_push(&z->pieces, piece))
            return false;
    }
    for (uint32_t i = 0; i < f->polygons.count; i++) {
        for (const floor_edge *e = floor_edges(f, i); e < floor_edges_end(f, i); e++) {
            if (e->across == NO_ID || e->across < i)
                continue;
            zone_border border = {z->piece_of_polygon[i], z->piece_of_polygon[e->across],
                                  v2_distance(e->at, e[1].at) + z->mesh->inset,
                                  width_at(z, i, edge_middle(e))};
            if (!array_push(&z->borders, border))
                return false;
        }
    }
    return true;
}

typedef struct {
    box3 box;
    double x, y, z, area;
    float best;
} middle;

/* A zone's centre is that of a polygon near the mean of its floor, with a liking for open ground. */
static bool describe_zones(const zoning *z, uint32_t count, zone_map *out) {
    const mesh_floor *f = z->floor;
    const uint32_t *zones = z->mesh->zone_of_polygon;
    middle *middles = calloc((size_t)count + 1, sizeof *middles);
    bool good = middles != NULL;
    for (uint32_t i = 0; good && i < count; i++) {
        const level_zone *named = i < z->level->zones.count ? &z->level->zones.items[i] : NULL;
        vec3 pos = named ? named->pos : v3(0, 0, 0); /* a named zone may have no floor */
        middles[i] = (middle){.box = EMPTY_BOX, .best = INFINITY};
        good = array_push(&out->zones, (nav_zone){named ? named->name : NULL, pos, pos, pos});
    }
    for (uint32_t i = 0; good && i < f->polygons.count; i++) {
        middle *m = &middles[zones[i]];
        vec3 centre = centre_at(f, i, f->polygons.items[i].centre);
        double area = fmax(floor_area(f, i), 1e-30);
        *m = (middle){box3_joined(m->box, floor_bounds(f, i)),
                      m->x + area * centre.x,
                      m->y + area * centre.y,
                      m->z + area * centre.z,
                      m->area + area,
                      INFINITY};
    }
    for (uint32_t i = 0; good && i < f->polygons.count; i++) {
        middle *m = &middles[zones[i]];
        vec3 centre = centre_at(f, i, f->polygons.items[i].centre);
        vec3 mean = v3((float)(m->x / m->area), (float)(m->y / m->area), (float)(m->z / m->area));
        float score = v3_distance(centre, mean) - 1.2f * floor_room(f, centre);
        if (score < m->best) {
            nav_zone *zone = &out->zones.items[zones[i]];
            m->best = score;
            *zone = (nav_zone){zone->name, centre, m->box.low, v3_add(m->box.high, v3(0, 0, f->height))};
        }
    }
    free(middles);
    return good;
}

/* The next edge of the zone's outline, found by turning about this one's end. */
static const floor_edge *next_on_outline(const zoning *z, uint32_t polygon, const floor_edge *e) {
    const uint32_t *zones = z->mesh->zone_of_polygon;
    e = floor_edge_after(z->floor, polygon, e);
    for (uint32_t turns = 0;
         e->across != NO_ID && zones[e->across] == zones[polygon] && turns < z->floor->polygons.count;
         turns++)
        e = floor_edge_after(z->floor, e->across, &z->floor->edges.items[e->twin]);
    return e;
}

static bool is_doorway(const uint32_t *zones, uint32_t polygon, const floor_edge *e) {
    return e->across != NO_ID && zones[e->across] > zones[polygon];
}

typedef struct {
    float width, longest;
    uint32_t polygon, edge; /* the longest edge */
} doorway;

static bool add_doorway(const zoning *z, const doorway *d, zone_map *out) {
    const mesh_floor *f = z->floor;
    const floor_edge *e = &f->edges.items[d->edge];
    const uint32_t polygons[] = {d->polygon, e->across};
    vec3 ends[2];
    for (int i = 0; i < 2; i++) {
        vec2 to_centre = v2_sub(f->polygons.items[polygons[i]].centre, edge_middle(e));
        ends[i] = centre_at(f, polygons[i], v2_add(edge_middle(e), v2_limit(to_centre, f->radius / 2)));
    }
    for (int i = 0; i < 2; i++) {
        nav_portal portal = {z->mesh->zone_of_polygon[polygons[i]],
                             z->mesh->zone_of_polygon[polygons[1 - i]],
                             ends[i],
                             ends[1 - i],
                             d->width + 2 * z->mesh->inset,
                             0,
                             CROSS_WALK,
                             NO_LINK};
        if (!array_push(&out->portals, portal))
            return false;
    }
    return true;
}

/* One portal for each unbroken stretch of border between two zones. */
static bool find_doorways(const zoning *z, zone_map *out) {
    const mesh_floor *f = z->floor;
    const uint32_t *zones = z->mesh->zone_of_polygon;
    uint32_t *stretches = sets_create(f->edges.count);
    doorway *doorways = calloc(f->edges.count, sizeof *doorways);
    bool good = stretches && doorways;
    for (uint32_t i = 0; good && i < f->polygons.count; i++) {
        for (const floor_edge *e = floor_edges(f, i); e < floor_edges_end(f, i); e++) {
            const floor_edge *next = is_doorway(zones, i, e) ? next_on_outline(z, i, e) : NULL;
            if (next && next->across != NO_ID && zones[next->across] == zones[e->across])
                sets_join(stretches, (uint32_t)(e - f->edges.items), (uint32_t)(next - f->edges.items));
        }
    }
    for (uint32_t i = 0; good && i < f->polygons.count; i++) {
        for (const floor_edge *e = floor_edges(f, i); e < floor_edges_end(f, i); e++) {
            if (!is_doorway(zones, i, e))
                continue;
            uint32_t number = (uint32_t)(e - f->edges.items);
            doorway *d = &doorways[sets_root(stretches, number)];
            float length = v2_distance(e->at, e[1].at);
            *d = length > d->longest ? (doorway){d->width, length, i, number} : *d;
            d->width += length;
        }
    }
    for (uint32_t i = 0; good && i < f->edges.count; i++)
        good = doorways[i].longest == 0 || add_doorway(z, &doorways[i], out);
    free(stretches);
    free(doorways);
    return good;
}

static bool add_links(const zoning *z, zone_map *out) {
    const mesh_space *m = z->mesh;
    for (uint32_t i = 0; i < m->links.count; i++) {
        const mesh_link *link = &m->links.items[i];
        if ((i == 0 || link->portal != link[-1].portal) &&
            !zone_map_add_link(out, z->level, link->portal, m->zone_of_polygon[link->entry.polygon],
                               spot_centre(z->floor, link->entry), m->zone_of_polygon[link->exit.polygon],
                               spot_centre(z->floor, link->exit), 2 * z->floor->radius))
            return false;
    }
    return true;
}

bool mesh_make_zones(nav_space *space, zone_map *out) {
    mesh_space *m = (mesh_space *)space;
    zoning z = {m, &m->floor, space->level, calloc(m->floor.polygons.count, sizeof(uint32_t))};
    uint32_t count = 0, *zone_of_piece = NULL;
    if (z.piece_of_polygon && find_walls(&z) && find_pieces(&z))
        zone_of_piece = zone_merge(z.pieces.items, z.pieces.count, z.borders.items, z.borders.count,
                                   2 * m->floor.radius, &count);
    for (uint32_t i = 0; zone_of_piece && i < m->floor.polygons.count; i++)
        z.piece_of_polygon[i] = zone_of_piece[z.piece_of_polygon[i]];
    free(m->zone_of_polygon);
    m->zone_of_polygon = z.piece_of_polygon;
    bool good = zone_of_piece && describe_zones(&z, count, out) && add_links(&z, out) &&
                find_doorways(&z, out) && zone_map_finish(out);
    free(z.walls);
    free(zone_of_piece);
    array_free(&z.pieces);
    array_free(&z.borders);
    return good;
}

uint32_t mesh_zone_at(const nav_space *space, vec3 pos) {
    const mesh_space *m = (const mesh_space *)space;
    spot found;
    floor_nearest(&m->floor, pos, &found);
    return m->zone_of_polygon[found.polygon];
}
