/* A level's portals as links between places on the floor, and which parts of the floor lead to which. */
#include "base/trig.h"
#include "level/build.h"
#include "nav/boxes.h"
#include "nav/mesh/mesh_space.h"
#include "nav/sets.h"

#define WIDEST_GATE_RADII 16.f /* in a wider gap a portal is only one way of many */
#define GATE_GAP_RADII 0.08f
#define FARTHEST_END_HEIGHTS 3.f
#define SAFE_DROP_HEIGHTS 1.2f
enum { MOST_REACH_ROWS = 4096, GATE_SAMPLES = 9, PERCH_RADII = 8, WAYS_DOWN = 12 };

/* Whether crossing takes more than walking, so that a route must say that it uses the portal. */
static bool is_special(const level_portal *portal) {
    return portal->how != CROSS_WALK || portal->one_way || portal->cost > 0 || portal->press;
}

/* The width of the passage across a place, or infinity if it is wide open. */
static float width_across(const mesh_floor *f, spot middle, vec2 across) {
    float reach = WIDEST_GATE_RADII * f->radius, width = 0;
    for (int side = -1; side <= 1; side += 2) {
        floor_ray ray = ray_begin(middle, v2_mad(middle.at, across, (float)side * reach));
        width += ray_finish(f, &ray) ? INFINITY : ray_share(&ray) * reach;
    }
    return width < reach ? width : INFINITY;
}

/* Cuts the floor at the narrowest place between the ends of a door that could otherwise be walked through. */
static bool cut_gate(const mesh_floor *f, const level_portal *portal, soup_cuts *cuts) {
    spot entry, exit, narrowest = {0};
    floor_nearest(f, portal->entry, &entry);
    floor_nearest(f, portal->exit, &exit);
    floor_ray through = ray_begin(entry, exit.at);
    vec2 along = v2_sub(exit.at, entry.at), across = v2_perp(v2_unit(along));
    if (v2_length(along) < f->radius || !ray_finish(f, &through) || through.polygon != exit.polygon)
        return true;
    float least = INFINITY;
    for (int i = 0; i < GATE_SAMPLES; i++) { /* from the middle outward */
        floor_ray ray = ray_begin(entry, v2_mad(entry.at, along, 0.5f + (float)(i % 2 ? i + 1 : -i) * 0.04f));
        ray_finish(f, &ray);
        spot middle = floor_spot(f, ray.polygon, ray.to);
        float width = width_across(f, middle, across);
        if (width < least - f->hair) {
            least = width;
            narrowest = middle;
        }
    }
    for (int side = -1; side <= 1 && least < INFINITY; side += 2) {
        floor_ray ray = ray_begin(narrowest, v2_mad(narrowest.at, across, (float)side * 2 * least));
        do {
            soup_cut cut = {ray.polygon, narrowest.at, v2_unit(along),
                            maxf(GATE_GAP_RADII * f->radius, 2 * f->hair)};
            if (!array_push(cuts, cut))
                return false;
        } while (ray_step(f, &ray));
    }
    return true;
}

/* Cuts along the sides of one of the level's own zones, so that each polygon is in it or out of it. */
static bool cut_zone(const mesh_floor *f, const level_zone *zone, soup_cuts *cuts) {
    vec3 half =
        v3(zone->size.x / 2, zone->size.y / 2, zone->size.z > 0 ? (zone->size.z + f->height) / 2 : INFINITY);
    box3 box = box3_grown((box3){zone->pos, zone->pos}, half);
    bvh_cursor near;
    uint32_t polygon;
    for (bvh_find(&f->tree, box, &near); bvh_next(&near, &polygon);) {
        box3 bounds = floor_bounds(f, polygon);
        for (int side = 0; side < 4 && box3_meets(bounds, box); side++) {
            vec2 normal = side % 2 ? v2(0, 1) : v2(1, 0), point = v3_ground(side < 2 ? box.low : box.high);
            bool crosses = v2_dot(v2_sub(point, v3_ground(bounds.low)), normal) > f->radius / 4 &&
                           v2_dot(v2_sub(v3_ground(bounds.high), point), normal) > f->radius / 4;
            if (crosses && cuts->count < LIMIT_LEVEL_TRIANGLES &&
                !array_push(cuts, (soup_cut){polygon, point, normal, 0}))
                return false;
        }
    }
    return true;
}

bool mesh_find_cuts(const mesh_space *m, const level *l, soup_cuts *cuts) {
    for (uint32_t i = 0; i < l->portals.count; i++) {
        const level_portal *portal = &l->portals.items[i];
        bool is_gate = portal->how == CROSS_WALK || portal->how == CROSS_DOOR || portal->how == CROSS_ACTION;
        if (is_gate && is_special(portal) && !cut_gate(&m->floor, portal, cuts))
            return false;
    }
    for (uint32_t i = 0; i < l->zones.count; i++)
        if (!cut_zone(&m->floor, &l->zones.items[i], cuts))
            return false;
    return true;
}

static bool add_link(mesh_space *m, const level *l, uint32_t number, spot entry, spot exit) {
    const level_portal *portal = &l->portals.items[number];
    float length = portal->how == CROSS_TELEPORT ? 0 : spot_distance(entry, exit);
    /* Walking is surer than a link of the same length. */
    mesh_link link = {entry, exit, number, m->waypoints.count, length + portal->cost + m->floor.radius};
    m->teleports |= portal->how == CROSS_TELEPORT;
    return array_push(&m->waypoints,
                      (waypoint){.spot = exit, .kind = WAYPOINT_EXIT, .link = m->links.count}) &&
           mesh_add_waypoint(m, (waypoint){.spot = entry, .kind = WAYPOINT_ENTRY, .link = m->links.count}) &&
           array_push(&m->links, link);
}

static bool find_end(const mesh_floor *f, uint32_t number, const char *name, vec3 pos, spot *out,
                     fault *err) {
    floor_nearest(f, pos, out);
    float distance = v3_distance(spot_centre(f, *out), pos);
    return distance <= FARTHEST_END_HEIGHTS * maxf(f->height, 4 * f->radius) ||
           fail_level(
               err, "level.portals[%u].%s is %g units from any ground that a body of radius %g can stand on",
               number, name, distance, f->radius);
}

/* Gives a row to each group at either end of a one-way link, and fills the rows in. */
static bool close_over_links(mesh_space *m, uint32_t rows) {
    m->reach_words = rows / 64 + 1;
    m->reach = calloc((size_t)rows * m->reach_words + 1, sizeof *m->reach);
    if (!m->reach)
        return false;
    for (uint32_t i = 0; i < m->links.count; i++) {
        uint32_t from = m->reach_rows[m->groups[m->links.items[i].entry.polygon]];
        uint32_t to = m->reach_rows[m->groups[m->links.items[i].exit.polygon]];
        if (from != to)
            m->reach[(size_t)from * m->reach_words + to / 64] |= (uint64_t)1 << to % 64;
    }
    for (uint32_t via = 0; via < rows; via++) /* Warshall's algorithm */
        for (uint64_t *row = m->reach; row < m->reach + (size_t)rows * m->reach_words; row += m->reach_words)
            for (uint32_t i = 0; row[via / 64] >> via % 64 & 1 && i < m->reach_words; i++)
                row[i] |= m->reach[(size_t)via * m->reach_words + i];
    return true;
}

static bool find_reach(mesh_space *m, fault *err) {
    m->reach_rows = no_ids(m->group_count);
    if (!m->reach_rows)
        return fail_memory(err);
    uint32_t rows = 0;
    for (uint32_t i = 0; i < m->links.count; i++) {
        uint32_t ends[] = {m->groups[m->links.items[i].entry.polygon],
                           m->groups[m->links.items[i].exit.polygon]};
        for (int k = 0; k < 2 && ends[0] != ends[1]; k++)
            m->reach_rows[ends[k]] = m->reach_rows[ends[k]] == NO_ID ? rows++ : m->reach_rows[ends[k]];
    }
    if (rows > MOST_REACH_ROWS)
        return fail(err, "over_limit", "one-way portals join %u separate parts of the mesh; the limit is %d",
                    rows, MOST_REACH_ROWS);
    return close_over_links(m, rows) || fail_memory(err);
}

static bool find_groups(mesh_space *m, const level *l) {
    const mesh_floor *f = &m->floor;
    uint32_t count = f->polygons.count;
    m->groups = sets_create(count);
    if (!m->groups)
        return false;
    for (uint32_t i = 0; i < count; i++)
        for (const floor_edge *e = floor_edges(f, i); e < floor_edges_end(f, i); e++)
            if (e->across != NO_ID)
                sets_join(m->groups, i, e->across);
    for (uint32_t i = 0; i < m->links.count; i++)
        if (!l->portals.items[m->links.items[i].portal].one_way)
            sets_join(m->groups, m->links.items[i].entry.polygon, m->links.items[i].exit.polygon);
    m->group_count = sets_number(m->groups, count);
    m->group_starts = calloc((size_t)m->group_count + 1, sizeof *m->group_starts);
    m->by_group = calloc((size_t)count + 1, sizeof *m->by_group);
    m->area_before = calloc((size_t)count + 1, sizeof *m->area_before);
    if (!m->group_starts || !m->by_group || !m->area_before)
        return false;
    for (uint32_t i = 0; i < count; i++)
        m->group_starts[m->groups[i]]++;
    for (uint32_t i = 1; i <= m->group_count; i++)
        m->group_starts[i] += m->group_starts[i - 1];
    for (uint32_t i = count; i-- > 0;)
        m->by_group[--m->group_starts[m->groups[i]]] = i;
    for (uint32_t i = 0; i < count; i++)
        m->area_before[i + 1] = m->area_before[i] + floor_area(f, m->by_group[i]);
    return true;
}

bool mesh_place_links(mesh_space *m, const level *l, fault *err) {
    for (uint32_t i = 0; i < l->portals.count; i++) {
        const level_portal *portal = &l->portals.items[i];
        spot entry, exit;
        if (!find_end(&m->floor, i, "entry", portal->entry, &entry, err) ||
            !find_end(&m->floor, i, "exit", portal->exit, &exit, err))
            return false;
        if (!add_link(m, l, i, entry, exit) || (!portal->one_way && !add_link(m, l, i, exit, entry)))
            return fail_memory(err);
    }
    return (find_groups(m, l) || fail_memory(err)) && find_reach(m, err);
}

bool mesh_connects(const mesh_space *m, uint32_t from_polygon, uint32_t to_polygon) {
    uint32_t from = m->groups[from_polygon], to = m->groups[to_polygon];
    if (from == to)
        return true;
    from = m->reach_rows[from];
    to = m->reach_rows[to];
    return from != NO_ID && to != NO_ID && m->reach[(size_t)from * m->reach_words + to / 64] >> to % 64 & 1;
}

static const level_portal *portal_of(const mesh_space *m, uint32_t link) {
    return &m->base.level->portals.items[m->links.items[link].portal];
}

bool mesh_link_opens(const mesh_space *m, uint32_t link, const nav_obstacle *o) {
    return portal_of(m, link)->press && portal_of(m, link)->entity == o->id;
}

bool mesh_link_barred(const mesh_space *m, const nav_overlay *overlay, uint32_t number) {
    const mesh_link *link = &m->links.items[number];
    crossing how = portal_of(m, number)->how;
    vec2 from = how == CROSS_WALK || how == CROSS_DOOR ? link->entry.at : link->exit.at;
    overlay_cursor near = overlay_near(overlay, OBSTACLE_BLOCKS, from, link->exit.at, 0);
    for (const nav_obstacle *o; (o = overlay_next(&near));)
        if (!mesh_link_opens(m, number, o) && obstacle_on_storey(&m->floor, o, link->exit.z) &&
            box_touched(box_on_ground(o->low, o->high), from, link->exit.at, 0))
            return true;
    return overlay_link_closed(overlay, link->portal);
}

route_step mesh_link_step(const mesh_space *m, uint32_t link) {
    return (route_step){spot_centre(&m->floor, m->links.items[link].exit), portal_of(m, link)->how,
                        m->links.items[link].portal};
}

bool mesh_find_way_down(const mesh_space *m, spot from, uint32_t goal, spot *out) {
    const mesh_floor *f = &m->floor;
    const uint32_t *starts = &m->group_starts[m->groups[from.polygon]];
    if (m->area_before[starts[1]] - m->area_before[starts[0]] >
        PERCH_RADII * PERCH_RADII * f->radius * f->radius)
        return false;
    for (int radii = 2; radii <= PERCH_RADII; radii++) {
        for (int i = 0; i < WAYS_DOWN; i++) {
            vec2 at =
                v2_mad(from.at, trig_direction((float)i * 2 * PI_F / WAYS_DOWN), (float)radii * f->radius);
            float knee = from.z + f->height / 4;
            if (floor_find(f, at, from.z - f->height / 2, out) && out->z < from.z &&
                from.z - out->z <= SAFE_DROP_HEIGHTS * f->height && mesh_connects(m, out->polygon, goal) &&
                !mesh_blocked(&m->blockers, v3_from(from.at, knee), v3_from(at, knee)))
                return true;
        }
    }
    return false;
}
