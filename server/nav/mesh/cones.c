/* A* over waypoints, which finds out what each one sees only as far as the search needs to know. A settled
 * waypoint casts cones of sight through the edges of its polygon; the cones wait in the same queue as the
 * waypoints, ordered by the shortest route that could pass through them, and each narrows as it moves on. The
 * idea and the estimate are those of Polyanya (Cui, Harabor and Grastien, 2017). Nothing is worked out in
 * advance, so obstacles only add waypoints at their corners.
 *
 * On open ground that is cut into many small polygons, every corner's cones cross the same polygons and split
 * at every vertex. A search that finds itself doing so starts again by relays: the middle of each edge
 * becomes a waypoint and cones stay short, so the work grows only with the polygons. */
#include "nav/mesh/cones.h"

#include "nav/boxes.h"

#define IS_CONE 0x80000000u
#define AVOID_COST 24 /* ground in an OBSTACLE_AVOID box costs this many times its length on top */
#define OBSTACLE_CLEARANCE 1.05f
#define NOISE_PATCH_RADII 16
#define KEPT_OUT (OBSTACLE_BLOCKS | OBSTACLE_AVOID)
enum { START, GOAL }; /* among the extras */
enum { LONGEST_RUN = 6, RELAY_DEPTH = 2, CORNER_DEPTH = 8 };
enum { FIRST_PATIENCE = 6000, LOOKS_PER_POLYGON = 10 };
#define RELAY_GREED 1.1f

static const waypoint *waypoint_of(const cone_search *s, uint32_t visit) {
    uint32_t number = visit / 2, fixed = s->space->waypoints.count;
    return number < fixed ? &s->space->waypoints.items[number] : &s->extras.items[number - fixed];
}

static uint32_t extra_visit(const cone_search *s, uint32_t extra) {
    return 2 * (s->space->waypoints.count + extra);
}

static void queue(cone_search *s, float priority, uint32_t item) {
    s->out_of_memory |= !heap_push(&s->open, priority, item);
}

static bool would_improve(const cone_search *s, uint32_t visit, float cost) {
    const cone_visit *v = &s->visits.items[visit];
    return v->stamp != s->stamp || (!v->settled && cost < v->cost);
}

static void reach(cone_search *s, uint32_t visit, uint32_t parent, float cost) {
    if (!would_improve(s, visit, cost))
        return;
    s->visits.items[visit] = (cone_visit){cost, parent, s->stamp, false};
    queue(s, cost + s->greed * minf(spot_distance(waypoint_of(s, visit)->spot, s->query.to), s->farthest),
          visit);
}

/* A body that starts against an obstacle may move off it, and one whose goal is in an obstacle may go up to
 * it. */
static bool is_excused(const cone_search *s, const nav_obstacle *o, vec2 from, vec2 to, bool first_leg) {
    ground_box box = box_on_ground(o->low, o->high);
    float radius = s->space->floor.radius;
    vec2 start = s->query.from.at, goal = s->query.to.at;
    bool last_leg = to.x == goal.x && to.y == goal.y;
    if (box_holds(box, goal) || (first_leg && box_holds(box, start)))
        return true;
    return ((first_leg && box_touched(box, start, start, radius)) ||
            (last_leg && box_touched(box, goal, goal, radius))) &&
           !box_touched(box, from, to, 0);
}

/* Whether the waypoint is an end of a portal whose press opens this obstacle. */
static bool opens(const cone_search *s, const waypoint *w, const nav_obstacle *o) {
    return (w->kind == WAYPOINT_ENTRY || w->kind == WAYPOINT_EXIT) && mesh_link_opens(s->space, w->link, o);
}

/* What obstacles and posts add to a leg's cost. Infinity if it is blocked. */
static float surcharge(const cone_search *s, uint32_t root, const waypoint *end, int *steps) {
    const mesh_space *m = s->space;
    const waypoint *start = waypoint_of(s, root);
    spot from = start->spot, to = end->spot;
    float extra = 0, radius = m->floor.radius, length;
    overlay_cursor near = overlay_near(s->query.overlay, KEPT_OUT, from.at, to.at, radius);
    for (const nav_obstacle *o; (o = overlay_next(&near)); --*steps) {
        if (!mesh_touches(m, o, from, to.at, opens(s, start, o) || opens(s, end, o) ? 0 : radius, &length))
            continue;
        if (o->flags & OBSTACLE_BLOCKS && !is_excused(s, o, from.at, to.at, root == extra_visit(s, START)))
            return INFINITY;
        extra += length * AVOID_COST;
    }
    if (m->first_post && !mesh_walk(m, from, spot_centre(&m->floor, to), steps))
        extra += s->squeeze_cost;
    return extra;
}

/* Ground is dearer in some patches than others, by the seed, so that bots take different ways round. */
static float price_at(const cone_search *s, vec2 at) {
    float per_patch = 1 / (NOISE_PATCH_RADII * s->space->floor.radius);
    uint64_t column = (uint64_t)(int64_t)floorf(at.x * per_patch),
             row = (uint64_t)(int64_t)floorf(at.y * per_patch);
    rng patch = {s->query.seed ^ (column * 0x9e3779b97f4a7c15u + row * 0xc2b2ae3d27d4eb4fu)};
    return 1 + s->query.noise * rng_unit(&patch);
}

static void try_waypoint(cone_search *s, uint32_t root, uint32_t number, vec2 heading, int *steps) {
    const waypoint *w = waypoint_of(s, 2 * number);
    bool hands[2] = {true, false};
    if (w->kind == WAYPOINT_CORNER) {
        hands[0] = wedge_holds(w->coming, heading);
        hands[1] = wedge_holds(w->going, v2_scale(heading, -1));
    }
    if ((!hands[0] && !hands[1]) || number == root / 2)
        return;
    spot from = waypoint_of(s, root)->spot;
    float length = spot_distance(from, w->spot);
    if (s->query.noise > 0)
        length *= price_at(s, v2_mad(from.at, heading, 0.5f));
    float cost = s->visits.items[root].cost + length + (w->squeezed ? s->squeeze_cost : 0);
    for (uint32_t hand = 0; hand < 2; hand++) {
        if (!hands[hand] || !would_improve(s, 2 * number + hand, cost))
            continue;
        bool plain = !s->space->first_post && !overlay_has_obstacles(s->query.overlay);
        float whole = plain ? cost : cost + surcharge(s, root, w, steps);
        if (whole < INFINITY)
            reach(s, 2 * number + hand, root, whole);
    }
}

/* Tries the polygon's waypoints that lie in the view, which is NULL for all round. */
static void look_into(cone_search *s, uint32_t root, vec2 eye, const wedge *view, uint32_t polygon,
                      int *steps) {
    s->patience += s->seen[polygon] == s->stamp ? -1 : LOOKS_PER_POLYGON;
    s->seen[polygon] = s->stamp;
    const extra_list *extras = &s->extra_lists[polygon];
    const uint32_t firsts[] = {s->space->first_waypoint[polygon],
                               extras->stamp == s->stamp ? extras->first : NO_ID};
    for (int list = 0; list < 2; list++) {
        for (uint32_t number = firsts[list]; number != NO_ID;) {
            const waypoint *w = waypoint_of(s, 2 * number);
            vec2 heading = v2_sub(w->spot.at, eye);
            if (!view || wedge_holds(*view, heading))
                try_waypoint(s, root, number, heading, steps);
            number = w->next;
        }
    }
}

/* The shortest way to the goal through the part of the edge that the cone sees, as if nothing were beyond. */
static float estimate(const cone_search *s, spot eye, wedge view, const floor_edge *edge) {
    vec2 start = v2_sub(edge->at, eye.at), side = v2_sub(edge[1].at, edge->at),
         goal = v2_sub(s->query.to.at, eye.at);
    float depth = v2_cross(start, side), short_of = depth - v2_cross(goal, side),
          rise = s->query.to.z - eye.z;
    if (short_of > 0) /* the goal is on this side, so the way turns back as if from a mirror */
        goal = v2_mad(goal, v2_perp(side), -2 * short_of / v2_dot(side, side));
    bool past_right = v2_cross(view.right, goal) < 0, past_left = v2_cross(goal, view.left) < 0;
    float length = v2_length(goal);
    if (past_right || past_left) {
        vec2 rim = past_right ? view.right : view.left;
        float closing = v2_cross(rim, side);
        vec2 end = closing > 0 && depth > 0 ? v2_scale(rim, depth / closing) : v2(0, 0);
        length = v2_length(end) + v2_distance(end, goal);
    }
    return s->greed * minf(sqrtf(length * length + rise * rise), s->farthest);
}

static void add_extra(cone_search *s, waypoint added, bool listed) {
    extra_list *list = &s->extra_lists[added.spot.polygon];
    size_t visits = extra_visit(s, s->extras.count + 1);
    added.next = list->stamp == s->stamp ? list->first : NO_ID;
    if (!array_reserve(&s->visits, visits) || !array_push(&s->extras, added)) {
        s->out_of_memory = true;
        return;
    }
    while (s->visits.count < visits)
        s->visits.items[s->visits.count++] = (cone_visit){0};
    if (listed)
        *list = (extra_list){s->space->waypoints.count + s->extras.count - 1, s->stamp};
}

static void try_relay(cone_search *s, const cone *c) {
    const mesh_floor *f = &s->space->floor;
    const floor_edge *e = &f->edges.items[c->edge];
    vec2 middle = v2_scale(v2_add(e->at, e[1].at), 0.5f),
         heading = v2_sub(middle, waypoint_of(s, c->root)->spot.at);
    extra_list *relay = &s->relays[c->edge];
    if (!wedge_holds(c->view, heading))
        return;
    if (relay->stamp != s->stamp) {
        *relay = (extra_list){s->space->waypoints.count + s->extras.count, s->stamp};
        add_extra(s, (waypoint){.spot = floor_spot(f, e->across, middle), .kind = WAYPOINT_RELAY}, false);
    }
    int steps = 0;
    if (!s->out_of_memory)
        try_waypoint(s, c->root, relay->first, heading, &steps);
}

static void queue_cone(cone_search *s, cone added) {
    if (s->by_relays)
        try_relay(s, &added);
    if (s->out_of_memory || (s->by_relays && added.depth == 0))
        return;
    uint32_t number = s->free_cone;
    if (number != NO_ID) {
        s->free_cone = s->cones.items[number].root;
        s->cones.items[number] = added;
    } else if (array_push(&s->cones, added)) {
        number = s->cones.count - 1;
    } else {
        s->out_of_memory = true;
        return;
    }
    spot eye = waypoint_of(s, added.root)->spot;
    queue(s,
          s->visits.items[added.root].cost +
              estimate(s, eye, added.view, &s->space->floor.edges.items[added.edge]),
          number | IS_CONE);
}

/* Carries a cone through the next polygon, and on through a few more while it does not divide. */
static void advance_cone(cone_search *s, cone c, int *steps) {
    const mesh_floor *f = &s->space->floor;
    vec2 eye = waypoint_of(s, c.root)->spot.at;
    for (int run = 1;; run++) {
        const floor_edge *entry = &f->edges.items[c.edge], *back = &f->edges.items[entry->twin];
        look_into(s, c.root, eye, &c.view, entry->across, steps);
        cone onward = {0};
        int count = 0;
        for (const floor_edge *e = floor_edges(f, entry->across), *end = floor_edges_end(f, entry->across);
             e < end; e++) {
            wedge view;
            if (e->across == NO_ID || e == back || !wedge_through(c.view, eye, e, &view))
                continue;
            if (count++)
                queue_cone(s, onward);
            onward = (cone){view, c.root, (uint32_t)(e - f->edges.items), c.depth - 1};
        }
        *steps -= run % 2;
        if (count != 1 || run == LONGEST_RUN || s->by_relays) {
            if (count)
                queue_cone(s, onward);
            return;
        }
        c = onward;
    }
}

/* A relay needs to look further than its own polygon only to see past an obstacle that covers the next. */
static uint32_t relay_depth(const cone_search *s, spot relay) {
    if (!overlay_has_obstacles(s->query.overlay))
        return 0;
    box3 box = floor_bounds(&s->space->floor, relay.polygon);
    overlay_cursor near = overlay_near(s->query.overlay, KEPT_OUT, v3_ground(box.low), v3_ground(box.high),
                                       2 * s->space->floor.radius);
    return overlay_next(&near) ? RELAY_DEPTH : 0;
}

static void leave(cone_search *s, uint32_t visit, int *steps) {
    const mesh_floor *f = &s->space->floor;
    const waypoint copy = *waypoint_of(s, visit), *w = &copy; /* adding a relay may move it */
    if (w->kind == WAYPOINT_ENTRY) {
        const mesh_link *link = &s->space->links.items[w->link];
        if (!mesh_link_barred(s->space, s->query.overlay, w->link))
            reach(s, 2 * link->landing, visit, s->visits.items[visit].cost + link->cost);
        return;
    }
    wedge going = visit % 2 ? wedge_opposite(w->coming) : w->going;
    const wedge *limit = w->kind == WAYPOINT_CORNER ? &going : NULL;
    uint32_t depth = w->kind == WAYPOINT_RELAY ? relay_depth(s, w->spot) : CORNER_DEPTH;
    look_into(s, visit, w->spot.at, limit, w->spot.polygon, steps);
    for (const floor_edge *e = floor_edges(f, w->spot.polygon); e < floor_edges_end(f, w->spot.polygon);
         e++) {
        wedge view;
        if (e->across != NO_ID && wedge_out_through(limit, w->spot.at, e, &view))
            queue_cone(s, (cone){view, visit, (uint32_t)(e - f->edges.items), depth});
    }
}

static void place_obstacle(cone_search *s, const nav_obstacle *o) {
    const mesh_floor *f = &s->space->floor;
    ground_box box = box_grown(box_on_ground(o->low, o->high), OBSTACLE_CLEARANCE * f->radius);
    const vec2 corners[] = {box.low, v2(box.low.x, box.high.y), box.high, v2(box.high.x, box.low.y)};
    vec2 in = v2(-1, 0);
    for (int i = 0; i < 4; i++, in = v2(in.y, -in.x)) {
        /* A tall obstacle may stand on more than one storey. */
        spot at, last = {.polygon = NO_ID};
        for (int share = 0; share < (o->high.z - o->low.z > 1.5f * f->height ? 5 : 1); share++) {
            if (floor_find(f, corners[i], lerpf(o->low.z, o->high.z, (float)share / 4), &at) &&
                at.polygon != last.polygon) {
                add_extra(s, waypoint_at_corner(at, in, v2(in.y, -in.x)), true);
                last = at;
            }
        }
    }
}

static bool start(cone_search *s, bool by_relays) {
    const mesh_space *space = s->space;
    const cone_query *query = &s->query;
    uint32_t polygons = space->floor.polygons.count, edges = space->floor.edges.count;
    s->seen = s->seen ? s->seen : calloc(polygons, sizeof *s->seen);
    s->relays = s->relays ? s->relays : calloc(edges, sizeof *s->relays);
    s->extra_lists = s->extra_lists ? s->extra_lists : calloc(polygons, sizeof *s->extra_lists);
    if (!s->extra_lists || !s->seen || !s->relays)
        return false;
    if (++s->stamp == 0) {
        memset(s->extra_lists, 0, polygons * sizeof *s->extra_lists);
        memset(s->seen, 0, polygons * sizeof *s->seen);
        memset(s->relays, 0, edges * sizeof *s->relays);
        s->visits.count = 0;
        s->stamp = 1;
    }
    s->extras.count = s->cones.count = s->open.count = s->obstacles_placed = 0;
    s->free_cone = NO_ID;
    s->out_of_memory = false;
    s->by_relays = by_relays;
    s->patience = FIRST_PATIENCE;
    s->greed = (by_relays ? RELAY_GREED : 1) + 0.55f * query->noise;
    s->farthest = INFINITY;
    /* It has to outweigh the luck of the prices. */
    s->squeeze_cost = (SQUEEZE_RADII + 60 * query->noise) * space->floor.radius;
    for (uint32_t i = 0; space->teleports && i < space->links.count; i++) {
        const mesh_link *link = &space->links.items[i];
        if (link->cost < spot_distance(link->entry, link->exit))
            s->farthest = minf(s->farthest, link->cost + spot_distance(link->exit, query->to));
    }
    add_extra(s, (waypoint){.spot = query->from, .kind = WAYPOINT_END}, false);
    add_extra(s, (waypoint){.spot = query->to, .kind = WAYPOINT_END}, true);
    if (!s->out_of_memory)
        reach(s, extra_visit(s, START), NO_ID, 0);
    return !s->out_of_memory;
}

bool cones_begin(cone_search *s, const mesh_space *space, const cone_query *query) {
    s->space = space;
    s->query = *query;
    return start(s, false);
}

static route_progress trace_back(const cone_search *s, uint32_t last, route *out) {
    const cone_visit *visits = s->visits.items;
    uint32_t count = 0;
    for (uint32_t visit = last; visit != NO_ID; visit = visits[visit].parent)
        count++;
    if (!array_reserve(out, count))
        return ROUTE_NO_MEMORY;
    out->count = count;
    for (uint32_t visit = last; visit != NO_ID; visit = visits[visit].parent) {
        route_step *step = &out->items[--count];
        *step = (route_step){spot_centre(&s->space->floor, waypoint_of(s, visit)->spot), CROSS_WALK, NO_LINK};
        const waypoint *before = count ? waypoint_of(s, visits[visit].parent) : NULL;
        if (before && before->kind == WAYPOINT_ENTRY)
            *step = mesh_link_step(s->space, before->link);
    }
    return ROUTE_FOUND;
}

route_progress cones_advance(cone_search *s, int *steps, route *out) {
    const nav_overlay *overlay = s->query.overlay;
    while (!s->out_of_memory && s->open.count) {
        if (*steps <= 0)
            return ROUTE_SEARCHING;
        if (overlay && s->obstacles_placed < overlay->obstacles.count) {
            const nav_obstacle *o = &overlay->obstacles.items[s->obstacles_placed++];
            if (o->flags & KEPT_OUT)
                place_obstacle(s, o);
            *steps -= 2;
            continue;
        }
        if (s->patience < 0 && !s->by_relays) {
            s->out_of_memory = !start(s, true);
            continue;
        }
        uint32_t item = heap_pop(&s->open);
        if (item & IS_CONE) {
            cone c = s->cones.items[item & ~IS_CONE];
            s->cones.items[item & ~IS_CONE].root = s->free_cone;
            s->free_cone = item & ~IS_CONE;
            advance_cone(s, c, steps);
        } else if (item == extra_visit(s, GOAL)) {
            return trace_back(s, item, out);
        } else if (!s->visits.items[item].settled) {
            s->visits.items[item].settled = true;
            --*steps;
            leave(s, item, steps);
        }
    }
    return s->out_of_memory ? ROUTE_NO_MEMORY : ROUTE_UNREACHABLE;
}

void cones_deinit(cone_search *s) {
    array_free(&s->extras);
    array_free(&s->visits);
    array_free(&s->cones);
    array_free(&s->open);
    free(s->extra_lists);
    free(s->seen);
    free(s->relays);
}
