/* Obstacles never change the graph. A link that runs into one is dropped, and the obstacle's own corners join
 * the search as spots, tied to the link's start and to the corners that they see. So a search pays only for
 * the obstacles in its way, and the landmarks still bound every distance from below. */
#include "nav/corner_search.h"

#include <float.h>

enum { START, GOAL };
/* Ground inside an OBSTACLE_AVOID box costs this many times its length on top. */
#define AVOID_COST 24
/* Routes turn this many radii from an obstacle. */
#define OBSTACLE_MARGIN 1.02f
/* The tangent of 22.5 degrees: two such turns round a corner are those of an octagon. */
#define BEVEL 0.4143f
enum { MOST_TURNS = 8 };

static uint32_t spot_node(const corner_search *s, uint32_t spot) {
    return s->grid->graph.count + spot;
}

static vec2 place_of(const corner_search *s, uint32_t node) {
    const corner_graph *graph = &s->grid->graph;
    if (node >= graph->count)
        return s->spots.items[node - graph->count];
    return corner_turn(graph, node);
}

static inline search_node *node_at(corner_search *s, uint32_t node) {
    search_node *n = &s->nodes.items[node];
    if (n->stamp < s->stamp)
        *n = (search_node){INFINITY, NO_ID, NO_ID, s->stamp};
    return n;
}

/* When memory runs out, gives the start, which is harmless until the search notices. */
static uint32_t add_spot(corner_search *s, vec2 pos) {
    uint32_t node = spot_node(s, s->spots.count);
    if (!array_reserve(&s->nodes, (size_t)node + 1) || !array_push(&s->spots, pos)) {
        s->failed = true;
        return spot_node(s, START);
    }
    s->nodes.items[node].stamp = 0;
    return node;
}

static void tie(corner_search *s, uint32_t from, uint32_t to, bool unproven) {
    search_node *n = node_at(s, from);
    if (!array_push(&s->ties, (search_tie){to, n->first_tie, unproven})) {
        s->failed = true;
        return;
    }
    /* A closed node comes up once more, for its new ties. */
    if (n->stamp > s->stamp && n->first_tie == NO_ID && from != s->current)
        s->failed |= !heap_push(&s->open, 0, from);
    n->first_tie = s->ties.count - 1;
}

enum { OUTWARD = 1, INWARD = 2 };

static void tie_ways(corner_search *s, uint32_t spot, uint32_t other, int ways, bool unproven) {
    if (ways & OUTWARD)
        tie(s, spot, other, unproven);
    if (ways & INWARD)
        tie(s, other, spot, unproven);
}

/* Ties a spot to the corners around it, which it leaves in `scanned`. Returns the node at its site. */
static uint32_t join_graph(corner_search *s, uint32_t spot, foothold at, int ways) {
    const lattice *sites = &s->grid->sites;
    s->scanned.count = 0;
    if (s->grid->open)
        return spot;
    int work = lattice_scan(sites, at.site, false, &s->scanned);

    s->failed |= !work;
    s->work += work;
    vec2 place = lattice_place(sites, at.site);
    uint32_t on_site = v2_distance(place, at.pos) == 0 ? spot : add_spot(s, place);
    if (on_site != spot)
        tie_ways(s, spot, on_site, ways, false);
    for (uint32_t i = 0; i < s->scanned.count; i++) {
        tie_ways(s, on_site, s->scanned.items[i].corner, ways, false);
        if (on_site != spot && overlay_has_obstacles(s->query.overlay)) /* one may cover the site */
            tie_ways(s, spot, s->scanned.items[i].corner, ways, true);
    }
    return on_site;
}

static bool stands_at(const corner_search *s, vec2 pos, foothold *out) {
    out->pos = pos;
    return s->grid->open || lattice_stand(&s->grid->sites, pos, out);
}

/* A route turns once round each corner of the box. Where that takes too much room, it turns twice, nearer in.
 */
static uint32_t find_turns(const corner_search *s, ground_box box, foothold out[MOST_TURNS]) {
    float furthest =
        maxf(maxf(fabsf(box.low.x), fabsf(box.low.y)), maxf(fabsf(box.high.x), fabsf(box.high.y)));
    float margin = s->grid->radius * OBSTACLE_MARGIN + 2 * FLT_EPSILON * furthest;
    uint32_t count = 0;
    vec2 before = v2(-1, 0);
    for (int i = 0; i < 4; i++, before = v2_perp(before)) {
        vec2 after = v2_perp(before), outward = v2_add(before, after);
        vec2 tip = v2(outward.x < 0 ? box.low.x : box.high.x, outward.y < 0 ? box.low.y : box.high.y);
        vec2 square = v2_mad(tip, outward, margin);
        if (stands_at(s, square, &out[count]) &&
            walls_clear(s->grid->blocked, square, square, margin * 1.2f) &&
            overlay_clear(s->query.overlay, OBSTACLE_BLOCKS, square, square, margin * 1.2f)) {
            count++;
            continue;
        }
        count += stands_at(s, v2_mad(tip, v2_mad(before, after, BEVEL), margin), &out[count]);
        count += stands_at(s, v2_mad(tip, v2_mad(after, before, BEVEL), margin), &out[count]);
    }
    return count;
}

static void add_obstacle_corners(corner_search *s, search_obstacle *known, ground_box box) {
    foothold turns[MOST_TURNS];
    uint32_t count = find_turns(s, box, turns);
    known->first_spot = spot_node(s, s->spots.count);
    for (uint32_t i = 0; i < count; i++)
        add_spot(s, turns[i].pos);
    known->spot_count = s->failed ? 0 : count;
    for (uint32_t i = 0; i < known->spot_count; i++) {
        uint32_t spot = known->first_spot + i;
        join_graph(s, spot, turns[i], OUTWARD | INWARD);
        tie(s, spot, spot_node(s, GOAL), true);
        if (count > 1)
            tie_ways(s, spot, known->first_spot + (i + 1) % count, OUTWARD | INWARD, true);
    }
}

static void go_round(corner_search *s, uint32_t from, uint32_t entry) {
    search_obstacle *known = &s->obstacles.items[entry];
    const nav_obstacle *o = &s->query.overlay->by_x.items[entry].obstacle;
    if (known->first_spot == NO_ID)
        add_obstacle_corners(s, known, box_on_ground(o->low, o->high));
    if (known->last_node == from)
        return;
    known->last_node = from;
    for (uint32_t i = 0; i < known->spot_count; i++)
        tie(s, from, known->first_spot + i, true);
}

/* A body that touches an obstacle, or a goal beside one, still gets a link that goes no nearer to it. */
static bool link_touches(const corner_search *s, uint32_t from, uint32_t to, vec2 a, vec2 b, ground_box box) {
    float radius = s->grid->sites.radius;
    if (from == spot_node(s, START))
        radius = minf(radius, v2_distance(box_clamp(box, a), a) * 0.999f);
    if (to == spot_node(s, GOAL))
        radius = minf(radius, v2_distance(box_clamp(box, b), b) * 0.999f);
    return box_touched(box, a, b, radius);
}

/* What the obstacles add to a link's cost: infinity if one blocks it. The obstacle `passed` is left out. */
static float obstacle_cost(corner_search *s, uint32_t from, uint32_t to, uint32_t passed) {
    vec2 a = place_of(s, from), b = place_of(s, to), along = v2_sub(b, a);
    overlay_cursor near =
        overlay_near(s->query.overlay, OBSTACLE_BLOCKS | OBSTACLE_AVOID, a, b, s->grid->radius);
    float cost = 0, first_enter = INFINITY;
    uint32_t first = NO_ID;
    for (const nav_obstacle *o; (o = overlay_next(&near));) {
        ground_box box = box_on_ground(o->low, o->high);
        if (o->id == passed || !link_touches(s, from, to, a, b, box))
            continue;
        float enter = 0, leave = 1;
        box_clip(box_grown(box, s->grid->radius), a, along, &enter, &leave);
        bool holds_end = box_holds(box, s->query.from.pos) || box_holds(box, s->query.to.pos);
        if (o->flags & OBSTACLE_BLOCKS && !holds_end)
            cost = INFINITY;
        else
            cost += maxf(leave - enter, 0) * v2_length(along) * AVOID_COST;
        if (enter < first_enter && !(holds_end && enter == 0)) {
            first_enter = enter;
            first = near.left;
        }
    }
    if (first != NO_ID)
        go_round(s, from, first);
    return cost;
}

static inline float estimate(const corner_search *s, uint32_t node) {
    const corner_graph *graph = &s->grid->graph;
    if (node >= graph->count)
        return graph->teleports ? 0 : v2_distance(place_of(s, node), s->query.to.pos);
    float best =
        graph->teleports ? 0 : lattice_distance(graph->lattice, graph->corners[node].site, s->query.to.site);
    const float *to = graph->landmarks[node].to;
    float bounds[LANDMARKS];
    for (int k = 0; k < LANDMARKS; k++)
        bounds[k] = maxf(s->goal_least.to[k] - to[k], to[k] - s->goal_most.to[k]);
    for (int k = 0; k < LANDMARKS / 2; k++)
        bounds[k] = maxf(bounds[k], bounds[k + LANDMARKS / 2]);
    return maxf(maxf(maxf(bounds[0], bounds[1]), maxf(bounds[2], bounds[3])), best);
}

/* How far inside the box a point lies. */
static float depth_in(ground_box box, vec2 p) {
    return maxf(minf(minf(p.x - box.low.x, box.high.x - p.x), minf(p.y - box.low.y, box.high.y - p.y)), 0);
}

/* A goal inside an obstacle costs extra from any side. Unless the estimates say so, the search looks
 * everywhere for a cheaper way. */
static void find_goal_box(corner_search *s) {
    vec2 goal = s->query.to.pos;
    overlay_cursor near =
        overlay_near(s->query.overlay, OBSTACLE_BLOCKS | OBSTACLE_AVOID, goal, goal, s->grid->radius);
    s->goal_depth = 0;
    for (const nav_obstacle *o; (o = overlay_next(&near));) {
        ground_box box = box_on_ground(o->low, o->high);
        if (box_holds(box, goal) && depth_in(box_grown(box, s->grid->radius), goal) > s->goal_depth) {
            s->goal_box = box_grown(box, s->grid->radius);
            s->goal_depth = depth_in(s->goal_box, goal);
        }
    }
}

static inline void arrive(corner_search *s, uint32_t node, float cost, uint32_t parent) {
    search_node *n = &s->nodes.items[node];
    n->cost = cost;
    n->parent = parent;
    if (s->goal_depth > 0 && !s->grid->graph.hops.count)
        cost += AVOID_COST * maxf(s->goal_depth - depth_in(s->goal_box, place_of(s, node)), 0);
    s->failed |= !heap_push(&s->open, cost + s->query.greed * estimate(s, node), node);
}

static inline bool improves(corner_search *s, uint32_t node, float cost) {
    const search_node *n = node_at(s, node);
    return n->stamp == s->stamp && cost < n->cost;
}

static inline void follow(corner_search *s, uint32_t from, uint32_t to, float cost, bool unproven,
                          bool near_obstacles) {
    if (!improves(s, to, cost))
        return;
    if (unproven && (s->work++, !walls_clear(s->grid->blocked, place_of(s, from), place_of(s, to),
                                             s->grid->sites.radius)))
        return;
    if (near_obstacles) {
        cost += obstacle_cost(s, from, to, NO_ID);
        if (!improves(s, to, cost))
            return;
    }
    arrive(s, to, cost, from);
}

static void follow_hop(corner_search *s, uint32_t number, float cost) {
    const hop *h = &s->grid->graph.hops.items[number];
    const level_portal *portal = &s->grid->graph.level->portals.items[h->portal];
    if (h->wrong_way || overlay_link_closed(s->query.overlay, h->portal))
        return;
    if (portal->how == CROSS_WALK || portal->how == CROSS_DOOR) /* a press opens the portal's own door */
        cost += obstacle_cost(s, h->from, h->to, portal->press ? portal->entity : NO_ID);
    else if (!overlay_clear(s->query.overlay, OBSTACLE_BLOCKS, h->exit.pos, h->exit.pos, 0))
        return;
    if (improves(s, h->to, cost))
        arrive(s, h->to, cost, HOP | number);
}

/* What a unit of distance costs on the way out of a node. */
static float going_rate(const corner_search *s, vec2 place) {
    if (s->query.noise == 0)
        return 1;
    vec2 patch = v2_scale(v2_sub(place, s->query.from.pos), s->patches_per_unit);
    uint64_t x =
        (uint64_t)(int64_t)(clampf(patch.x, -1e4f, 1e4f) + 1e4f + (float)(s->query.seed & 255) / 256);
    uint64_t y =
        (uint64_t)(int64_t)(clampf(patch.y, -1e4f, 1e4f) + 1e4f + (float)(s->query.seed >> 8 & 255) / 256);
    rng mixed = {s->query.seed ^ (x << 32 | y)};
    return 1 + s->query.noise * rng_unit(&mixed);
}

/* No link shorter than this meets an obstacle. A link's turns lie within a pitch of the sites that it is
 * measured between. */
static float room_from_obstacles(const corner_search *s, vec2 place) {
    if (!overlay_has_obstacles(s->query.overlay))
        return INFINITY;
    const double *pitch = s->grid->sites.pitch;
    return v2_distance(box_clamp(s->obstacle_bounds, place), place) - s->grid->radius -
           2 * (float)(pitch[0] + pitch[1]);
}

static void expand(corner_search *s, uint32_t node) {
    const corner_graph *graph = &s->grid->graph;
    vec2 place = place_of(s, node);
    float cost = s->nodes.items[node].cost, rate = going_rate(s, place);
    bool again = s->nodes.items[node].stamp > s->stamp;
    s->nodes.items[node].stamp = s->stamp + 1;
    s->current = node;
    float room = room_from_obstacles(s, place);
    if (!again && node < graph->count) {
        const corner_link *link = &graph->links[graph->corners[node].first_link];
        const corner_link *end = &graph->links[graph->corners[node + 1].first_link];
        s->work += 1 + (int)(end - link) / 8;
        for (; link < end; link++)
            if (link->corner & HOP)
                follow_hop(s, link->corner & ~HOP, cost + link->distance * rate);
            else
                follow(s, node, link->corner, cost + link->distance * rate, false, link->distance >= room);
    }
    while (s->nodes.items[node].first_tie != NO_ID) {
        search_tie t = s->ties.items[s->nodes.items[node].first_tie];
        s->nodes.items[node].first_tie = t.next;
        follow(s, node, t.to, cost + v2_distance(place, place_of(s, t.to)) * rate, t.unproven,
               room < INFINITY);
    }
}

/* The goal is no corner, so its distance from a landmark is known only between two bounds. */
static void bound_goal(corner_search *s) {
    for (int k = 0; k < LANDMARKS; k++) {
        s->goal_least.to[k] = s->scanned.count ? INFINITY : 0;
        s->goal_most.to[k] = s->scanned.count ? -INFINITY : INFINITY;
    }
    for (uint32_t i = 0; i < s->scanned.count; i++) {
        corner_link link = s->scanned.items[i];
        const float *to = s->grid->graph.landmarks[link.corner].to;
        for (int k = 0; k < LANDMARKS; k++) {
            s->goal_least.to[k] = minf(s->goal_least.to[k], to[k] + link.distance);
            s->goal_most.to[k] = maxf(s->goal_most.to[k], to[k] - link.distance);
        }
    }
}

static bool reset(corner_search *s) {
    uint32_t corners = s->grid->graph.count, obstacles = s->query.overlay ? s->query.overlay->by_x.count : 0;
    if (!s->nodes.items || s->stamp > UINT32_MAX - 4) {
        array_free(&s->nodes);
        if (!(s->nodes.items = calloc((size_t)corners + 64, sizeof *s->nodes.items)))
            return false;
        s->nodes.capacity = corners + 64;
        s->stamp = 0;
    }
    if (!array_reserve(&s->obstacles, obstacles))
        return false;
    ground_box all = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (uint32_t i = 0; i < obstacles; i++) {
        s->obstacles.items[i] = (search_obstacle){NO_ID, 0, NO_ID};
        const nav_obstacle *o = &s->query.overlay->by_x.items[i].obstacle;
        all = (ground_box){v2(minf(all.low.x, o->low.x), minf(all.low.y, o->low.y)),
                           v2(maxf(all.high.x, o->high.x), maxf(all.high.y, o->high.y))};
    }
    s->obstacle_bounds = all;
    s->stamp += 2;
    s->spots.count = s->ties.count = s->open.count = 0;
    s->current = NO_ID;
    s->work = 0;
    return true;
}

void corner_search_begin(corner_search *s, const grid_space *grid, const corner_query *query) {
    s->grid = grid;
    s->query = *query;

    s->failed = !reset(s);
    if (s->failed)
        return;
    uint32_t start = add_spot(s, query->from.pos), goal = add_spot(s, query->to.pos);
    if (s->failed)
        return;
    uint32_t start_site = join_graph(s, start, query->from, OUTWARD);
    uint32_t goal_site = join_graph(s, goal, query->to, INWARD);
    bound_goal(s);
    find_goal_box(s);
    tie(s, start, goal, true);
    if (start_site != start || goal_site != goal)
        tie(s, start_site, goal_site, true);
    s->patches_per_unit = 4 / maxf(v2_distance(query->from.pos, query->to.pos), grid->radius);
    node_at(s, start);
    arrive(s, start, 0, NO_ID);
}

static bool trace_back(const corner_search *s, draft *out) {
    const corner_graph *graph = &s->grid->graph;
    for (uint32_t node = spot_node(s, GOAL); node != NO_ID;) {
        if (!draft_add(out, place_of(s, node), node < graph->count ? graph->sides[node] : 0))
            return false;
        node = s->nodes.items[node].parent;
        if (node == NO_ID || !(node & HOP))
            continue;
        const hop *h = &graph->hops.items[node & ~HOP];
        if (!draft_add(out, h->exit.pos, 0) || !draft_add(out, h->entry.pos, 0))
            return false;
        out->steps.items[out->steps.count - 2].how = graph->level->portals.items[h->portal].how;
        out->steps.items[out->steps.count - 2].link = h->portal;
        node = h->from;
    }
    draft_reverse(out, 0);
    return true;
}

route_progress corner_search_advance(corner_search *s, int *steps, draft *out) {
    for (;;) {
        *steps -= s->work;
        s->work = 0;
        if (s->failed)
            return ROUTE_NO_MEMORY;
        if (!s->open.count)
            return ROUTE_UNREACHABLE;
        if (*steps <= 0)
            return ROUTE_SEARCHING;
        uint32_t node = heap_pop(&s->open);
        if (node == spot_node(s, GOAL))
            return trace_back(s, out) ? ROUTE_FOUND : ROUTE_NO_MEMORY;
        const search_node *n = &s->nodes.items[node];
        if (n->stamp == s->stamp || n->first_tie != NO_ID)
            expand(s, node);
    }
}

void corner_search_deinit(corner_search *s) {
    array_free(&s->nodes);
    array_free(&s->spots);
    array_free(&s->ties);
    array_free(&s->obstacles);
    array_free(&s->scanned);
    array_free(&s->open);
}
