/* An entry of a label is left out if a route from the polygon would turn the wrong way at its waypoint, or
 * would do better to go by one of a few marks in the polygon and on from there. */
#include "nav/mesh/mesh_space.h"

#define TURN_SLACK 0.01f /* a sine */
#define DOUBT_RADII 0.2f
enum { MARKS = 8, CANDIDATE_WORK = 6, SIGN_WORK = 60 };

typedef struct {
    float at[MARKS];
} mark_costs;

typedef struct {
    const mesh_space *mesh;
    const label_set *labels;
    int way;
    signpost_map *out;
    uint32_t polygon;
    spot marks[MARKS];
    mark_costs *best; /* for each hub */
    bool *listed;
    ARRAY(uint32_t) hubs; /* those that are listed, for being among the candidates */
    int64_t work;
    ARRAY(label_entry) candidates;
    ARRAY(uint32_t) ends; /* of each outlook's candidates */
} signwriter;

/* The middle, the corners, and then the middles of edges. */
static void place_marks(signwriter *w) {
    const mesh_floor *f = &w->mesh->floor;
    const floor_polygon *p = &f->polygons.items[w->polygon];
    w->marks[0] = floor_spot(f, w->polygon, p->centre);
    for (uint32_t i = 1; i < MARKS; i++) {
        const floor_edge *e = floor_edges(f, w->polygon) +
                              (p->edge_count < MARKS ? (i - 1) % p->edge_count : i * p->edge_count / MARKS);
        vec2 at = i > p->edge_count ? v2_scale(v2_add(e->at, e[1].at), 0.5f) : e->at;
        w->marks[i] = floor_spot(f, w->polygon, v2_mad(at, v2_sub(p->centre, at), 0.02f));
    }
}

/* Its signs are those that have been added since the last. */
static bool add_lane(signwriter *w, const outlook *o) {
    signpost_map *out = w->out;
    uint32_t lane = (out->first_sign.count - 1) % LANES;
    if (lane == 0 &&
        !array_push(&out->blocks, (outlook_block){.toll = {INFINITY, INFINITY, INFINITY, INFINITY}}))
        return false;
    const waypoint *from = &w->mesh->waypoints.items[o->waypoint];
    outlook_block *b = &out->blocks.items[out->blocks.count - 1];
    b->x[lane] = o->eye.x;
    b->y[lane] = o->eye.y;
    b->z[lane] = from->spot.z;
    b->toll[lane] = waypoint_toll(w->mesh, from);
    b->right_x[lane] = o->view.right.x;
    b->right_y[lane] = o->view.right.y;
    b->left_x[lane] = o->view.left.x;
    b->left_y[lane] = o->view.left.y;
    return array_push(&out->first_sign, out->signs.count);
}

/* A route that comes to a corner on one side leaves it on the other, and bends round it. */
static bool add_candidates(signwriter *w, const outlook *o) {
    const mesh_space *m = w->mesh;
    const waypoint *from = &m->waypoints.items[o->waypoint];
    if (from->kind == (w->way == LEAVING ? WAYPOINT_EXIT : WAYPOINT_ENTRY))
        return true;
    bool is_corner = from->kind == WAYPOINT_CORNER;
    uint32_t side = is_corner && !o->side;
    const uint32_t *first = w->labels->first[w->way] + 2 * (size_t)o->waypoint + side;
    wedge rims = {v2_unit(o->view.right), v2_unit(o->view.left)};
    rims = o->side ? wedge_opposite(rims) : rims;
    mark_costs legs;
    for (int i = 0; i < MARKS; i++)
        legs.at[i] = wedge_holds(o->view, v2_sub(w->marks[i].at, o->eye))
                         ? spot_distance(w->marks[i], from->spot) + waypoint_toll(m, from)
                         : INFINITY;
    for (uint32_t i = first[0]; i < first[1] + !side; i++) {
        label_entry entry = w->labels->entries.items[i];
        uint32_t next = w->labels->steps.items[entry.step].next;
        if (is_corner && next != NO_ID) {
            vec2 onward = v2_sub(m->waypoints.items[w->labels->steps.items[next].node].spot.at, o->eye);
            if (maxf(v2_cross(onward, rims.right), v2_cross(onward, rims.left)) <
                -TURN_SLACK * v2_length(onward))
                continue;
        }
        float *best = w->best[entry.hub].at;
        for (int k = 0; k < MARKS; k++)
            best[k] = minf(best[k], legs.at[k] + entry.cost);
        if (!array_push(&w->candidates, entry) || (!w->listed[entry.hub] && !array_push(&w->hubs, entry.hub)))
            return false;
        w->listed[entry.hub] = true;
    }
    return true;
}

/* The best way from a mark to a hub may be by a busier one. */
static void look_beyond(signwriter *w, uint32_t hub) {
    const uint32_t *first = w->labels->first[!w->way] + 2 * (size_t)w->labels->hubs.items[hub];
    mark_costs best = w->best[hub];
    for (const label_entry *e = w->labels->entries.items + first[0]; e < w->labels->entries.items + first[2];
         e++)
        for (int i = 0; i < MARKS; i++)
            best.at[i] = minf(best.at[i], w->best[e->hub].at[i] + e->cost);
    w->best[hub] = best;
    w->work -= first[2] - first[0];
}

static void lower_leads(const signwriter *w, const outlook *o, vec2 heading, vec2 at, mark_costs *leads) {
    float gone = v2_dot(v2_sub(at, o->eye), heading);
    for (int i = 0; i < MARKS; i++)
        leads->at[i] = minf(leads->at[i], gone - v2_distance(at, w->marks[i].at));
}

/* For each mark, the least by which the waypoint is further than the mark from any place that it sees in the
 * polygon. Measured along one heading, that is least at a corner of what it sees. */
static mark_costs least_leads(const signwriter *w, const outlook *o) {
    const mesh_space *m = w->mesh;
    const floor_polygon *p = &m->floor.polygons.items[w->polygon];
    const vec2 rims[] = {o->view.right, o->view.left},
               heading = v2_unit(v2_add(v2_unit(rims[0]), v2_unit(rims[1])));
    mark_costs leads;
    for (int i = 0; i < MARKS; i++)
        leads.at[i] = INFINITY;
    for (const floor_edge *e = floor_edges(&m->floor, w->polygon); e < floor_edges_end(&m->floor, w->polygon);
         e++) {
        vec2 from = e->at, to = e[1].at;
        if (wedge_holds(o->view, v2_sub(from, o->eye)))
            lower_leads(w, o, heading, from, &leads);
        for (int i = 0; i < 2; i++) {
            float before = v2_cross(rims[i], v2_sub(from, o->eye)),
                  after = v2_cross(rims[i], v2_sub(to, o->eye));
            if ((before < 0) != (after < 0))
                lower_leads(w, o, heading, v2_mad(from, v2_sub(to, from), before / (before - after)), &leads);
        }
    }
    /* Heights and posts make costs uneven. */
    float doubt =
        2 * (p->high - p->low) + (DOUBT_RADII + (m->first_post ? 3 * SQUEEZE_RADII : 0)) * m->floor.radius;
    bool inside = m->waypoints.items[o->waypoint].spot.polygon == w->polygon;
    for (int i = 0; i < MARKS; i++) {
        float least = -v2_distance(o->eye, w->marks[i].at);
        leads.at[i] = (inside || leads.at[i] == INFINITY ? least : maxf(least, leads.at[i])) - doubt;
    }
    return leads;
}

/* Adds the outlook, unless none of these candidates of its own is any use. */
static bool add_signs(signwriter *w, const outlook *o, uint32_t first, uint32_t end) {
    signpost_map *out = w->out;
    uint32_t before = out->signs.count;
    if (first == end)
        return true;
    mark_costs leads = least_leads(w, o);
    for (const label_entry *e = w->candidates.items + first; e < w->candidates.items + end; e++) {
        int beaten = 0;
        for (int i = 0; i < MARKS; i++)
            beaten |= e->cost + leads.at[i] > w->best[e->hub].at[i];
        if (!beaten && !(array_push(&out->signs, (signpost){e->hub, e->cost}) &&
                         array_push(&out->details, (signpost_detail){e->step, o->is_level})))
            return false;
    }
    return out->signs.count == before || add_lane(w, o);
}

static void forget_hub(signwriter *w, uint32_t hub) {
    w->listed[hub] = false;
    for (int i = 0; i < MARKS; i++)
        w->best[hub].at[i] = INFINITY;
}

static bool add_outlooks(signwriter *w, const outlook *outlooks, uint32_t count) {
    place_marks(w);
    w->candidates.count = w->ends.count = w->hubs.count = 0;
    bool good = array_reserve(&w->candidates, 1) && array_push(&w->ends, 0);
    for (uint32_t i = 0; good && i < count; i++)
        good = add_candidates(w, &outlooks[i]) && array_push(&w->ends, w->candidates.count);
    for (uint32_t i = 0; i < w->hubs.count; i++)
        look_beyond(w, w->hubs.items[i]);
    for (uint32_t i = 0; good && i < count; i++)
        good = add_signs(w, &outlooks[i], w->ends.items[i], w->ends.items[i + 1]);
    for (uint32_t i = 0; i < w->hubs.count; i++)
        forget_hub(w, w->hubs.items[i]);
    w->work -= CANDIDATE_WORK * (int64_t)(w->candidates.count + 8 * count);
    return good;
}

static bool sign_polygon(signwriter *w, const outlook_map *outlooks) {
    signpost_map *out = w->out;
    const uint32_t *first = outlooks->first + w->polygon;
    uint32_t lanes = out->first_sign.count, signs = out->signs.count;
    bool good = add_outlooks(w, outlooks->items + first[0], first[1] - first[0]);
    while (good && out->first_sign.count <= out->blocks.count * LANES)
        good = array_push(&out->first_sign, out->signs.count);
    out->first_block[w->polygon + 1] = out->blocks.count;
    lanes = out->first_sign.count - lanes;
    signs = out->signs.count - signs;
    out->most_lanes = lanes > out->most_lanes ? lanes : out->most_lanes;
    out->most_signs = signs > out->most_signs ? signs : out->most_signs;
    w->work -= SIGN_WORK * (int64_t)signs;
    return good;
}

bool signposts_init(signpost_map *map, const mesh_space *m, const outlook_map *outlooks,
                    const label_set *labels, int way, int64_t *work) {
    uint32_t polygons = m->floor.polygons.count;
    *map = (signpost_map){.first_block = calloc((size_t)polygons + 1, sizeof *map->first_block)};
    signwriter w = {m,
                    labels,
                    way,
                    map,
                    .best = calloc(m->waypoints.count, sizeof *w.best),
                    .listed = calloc(m->waypoints.count, sizeof *w.listed),
                    .work = *work};
    bool good = map->first_block && w.best && w.listed && array_push(&map->first_sign, 0);
    for (uint32_t i = 0; good && i < m->waypoints.count; i++)
        forget_hub(&w, i);
    for (; good && w.polygon < polygons && w.work > 0; w.polygon++) {
        good = sign_polygon(&w, outlooks);
        w.work = *work - w.work > work_allowed(*work, w.polygon + 1, polygons) ? 0 : w.work;
    }
    for (int i = 0; good && i < SIGN_RUN; i++)
        good = array_push(&map->signs, (signpost){0});
    *work = w.work;
    free(w.best);
    free(w.listed);
    array_free(&w.hubs);
    array_free(&w.candidates);
    array_free(&w.ends);
    return good;
}

void signposts_deinit(signpost_map *map) {
    free(map->first_block);
    array_free(&map->first_sign);
    array_free(&map->blocks);
    array_free(&map->signs);
    array_free(&map->details);
    *map = (signpost_map){0};
}
