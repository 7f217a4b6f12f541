#include "nav/mesh/drape.h"
#include "nav/mesh/mesh_space.h"

/* These hold preparing to a second or two, and about 200 MB. */
enum { MOST_WAYPOINTS = 40000, MOST_OUTLOOKS = 2000000, MOST_WORK = 600000000 };
enum { OUTLOOK_WORK = 2, WALK_WORK = 100 };

typedef struct {
    const mesh_space *mesh;
    ARRAY(label_arc) arcs;
    int64_t work_left;
} arc_finder;

/* The side of a waypoint that a direction from it lies on; or -1 if no shortest route goes that way. */
static int side_toward(const waypoint *w, vec2 direction) {
    if (w->kind != WAYPOINT_CORNER || wedge_holds(w->going, direction))
        return 0;
    return wedge_holds(wedge_opposite(w->coming), direction) ? 1 : -1;
}

/* A walk leads to a link's entry and from its exit, and either way between two corners. */
static bool add_walk(arc_finder *a, const outlook *seen, uint32_t number) {
    const mesh_space *m = a->mesh;
    const waypoint *from = &m->waypoints.items[seen->waypoint], *to = &m->waypoints.items[number];
    bool both_ways = from->kind == WAYPOINT_CORNER && to->kind == WAYPOINT_CORNER;
    int side = side_toward(to, v2_sub(seen->eye, to->spot.at)), steps = 0;
    if (side < 0 || from->kind == WAYPOINT_ENTRY || (both_ways && seen->waypoint >= number))
        return true;
    float cost = spot_distance(from->spot, to->spot) + waypoint_toll(m, from) + waypoint_toll(m, to);
    if (m->first_post && !mesh_walk(m, from->spot, spot_centre(&m->floor, to->spot), &steps))
        cost += SQUEEZE_RADII * m->floor.radius;
    a->work_left -= WALK_WORK * (int64_t)(1 - steps);
    return array_push(&a->arcs, (label_arc){{seen->waypoint, number}, cost, {seen->side, (uint8_t)side}}) &&
           (!both_ways || !m->links.count ||
            array_push(&a->arcs, (label_arc){{number, seen->waypoint}, cost, {(uint8_t)side, seen->side}}));
}

static bool find_arcs(arc_finder *a, const outlook_map *outlooks) {
    const mesh_space *m = a->mesh;
    const outlook **seen = calloc((size_t)outlooks->longest + 1, sizeof(const outlook *));
    bool good = seen;
    for (uint32_t i = 0; good && i < m->waypoints.count && a->work_left > 0; i++) {
        const waypoint *w = &m->waypoints.items[i];
        uint32_t count = w->kind == WAYPOINT_EXIT ? 0 : outlooks_at(outlooks, w->spot, seen);
        a->work_left -=
            OUTLOOK_WORK * (int64_t)(outlooks->first[w->spot.polygon + 1] - outlooks->first[w->spot.polygon]);
        for (uint32_t k = 0; good && k < count; k++)
            good = add_walk(a, seen[k], i);
        if (good && w->kind == WAYPOINT_ENTRY)
            good = array_push(
                &a->arcs, (label_arc){{i, m->links.items[w->link].landing}, m->links.items[w->link].cost});
    }
    free(seen);
    return good;
}

/* Sets `*leg` to NO_ID if there is nothing to say about the arc. */
static bool describe_arc(mesh_atlas *atlas, const mesh_space *m, const label_arc *arc, uint32_t *leg) {
    const waypoint *from = &m->waypoints.items[arc->ends[0]], *to = &m->waypoints.items[arc->ends[1]];
    atlas_leg added = {from->kind == WAYPOINT_ENTRY ? from->link : NO_ID, arc->ends[0], atlas->bends.count};
    int steps = 0;
    if (added.link == NO_ID &&
        !drape_leg(&m->floor, from->spot, spot_centre(&m->floor, to->spot), &steps, &atlas->bends))
        return false;
    added.bend_count = atlas->bends.count - added.first_bend;
    *leg = added.link == NO_ID && !added.bend_count ? NO_ID : atlas->legs.count;
    return *leg == NO_ID || array_push(&atlas->legs, added);
}

/* Only the arcs that the labels use are draped. */
static bool describe_arcs(mesh_atlas *atlas, const arc_finder *a, uint32_t step_count) {
    uint32_t *legs = calloc((size_t)a->arcs.count + 1, sizeof *legs);
    bool *described = calloc((size_t)a->arcs.count + 1, sizeof *described), good = legs && described;
    for (uint32_t i = 0; good && i < step_count; i++) {
        uint32_t arc = atlas->steps[i].arc;
        if (arc >= a->arcs.count)
            continue;
        good = described[arc] || describe_arc(atlas, a->mesh, &a->arcs.items[arc], &legs[arc]);
        described[arc] = true;
        atlas->steps[i].arc = legs[arc];
    }
    free(legs);
    free(described);
    return good;
}

bool atlas_init(mesh_atlas *atlas, const mesh_space *m) {
    *atlas = (mesh_atlas){0};
    if (m->waypoints.count == 0 || m->waypoints.count > MOST_WAYPOINTS)
        return true;
    arc_finder a = {.mesh = m, .work_left = MOST_WORK};
    outlook_map outlooks;
    label_set labels = {0};
    bool directed = m->links.count, good = outlooks_init(&outlooks, m, MOST_OUTLOOKS);
    a.work_left = outlooks.first ? a.work_left : 0;
    if (good && a.work_left > 0)
        good = find_arcs(&a, &outlooks) &&
               labels_init(&labels, m->waypoints.count, a.arcs.items, a.arcs.count, directed, &a.work_left);
    for (int way = LEAVING; good && way <= directed && a.work_left > 0; way++)
        good = signposts_init(&atlas->maps[way], m, &outlooks, &labels, way, &a.work_left);
    if (good && a.work_left > 0) {
        atlas->steps = labels.steps.items;
        labels.steps.items = NULL;
        good = describe_arcs(atlas, &a, labels.steps.count);
    } else {
        atlas_deinit(atlas);
    }
    array_free(&a.arcs);
    outlooks_deinit(&outlooks);
    labels_deinit(&labels);
    return good;
}

void atlas_deinit(mesh_atlas *atlas) {
    signposts_deinit(&atlas->maps[LEAVING]);
    signposts_deinit(&atlas->maps[ARRIVING]);
    free(atlas->steps);
    atlas->steps = NULL;
    array_free(&atlas->legs);
    array_free(&atlas->bends);
}
