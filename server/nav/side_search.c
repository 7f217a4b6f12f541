/* A* over the stops of a side-view space. From a stop a body goes to the next one either way along the track,
 * or across the stop's link. `wander` gives each track and link a seeded surcharge, so bots take different
 * ways, all of which they can really follow. */
#include "nav/boxes.h"
#include "nav/heap.h"
#include "nav/side_space.h"

typedef struct {
    uint32_t search; /* the rest is good only if this is the current one */
    uint32_t parent;
    float cost;
    bool by_link, done;
} node;

typedef struct {
    nav_search base;
    nav_query query;
    side_place from, to;
    uint32_t start, goal; /* two nodes after the stops */
    uint32_t before_goal; /* the goal lies between this stop and the one after */
    node *nodes;
    uint32_t number;
    heap open;
} side_search;

static const side_space *space_of(const side_search *s) {
    return (const side_space *)s->base.space;
}

nav_search *side_search_create(const nav_space *space) {
    uint32_t stops = 2 * ((const side_space *)space)->links.count;
    side_search *s = calloc(1, sizeof *s);
    if (!s)
        return NULL;
    *s = (side_search){
        .start = stops, .goal = stops + 1, .nodes = calloc((size_t)stops + 2, sizeof *s->nodes)};
    if (s->nodes)
        return &s->base;
    free(s);
    return NULL;
}

void side_search_destroy(nav_search *search) {
    side_search *s = (side_search *)search;
    array_free(&s->open);
    free(s->nodes);
    free(s);
}

static side_place place_of(const side_search *s, uint32_t n) {
    return n == s->start ? s->from : n == s->goal ? s->to : space_of(s)->stops[n].place;
}

static bool reach(side_search *s, uint32_t n, uint32_t parent, float cost, bool by_link) {
    node *known = &s->nodes[n];
    if (cost == INFINITY || (known->search == s->number && (known->done || known->cost <= cost)))
        return true;
    *known = (node){s->number, parent, cost, by_link, false};
    return heap_push(&s->open,
                     cost + (space_of(s)->teleports ? 0 : v2_distance(place_of(s, n).feet, s->to.feet)), n);
}

void side_search_begin(nav_search *search, const nav_query *query) {
    side_search *s = (side_search *)search;
    const side_space *space = space_of(s);
    s->query = *query;
    s->open.count = 0;
    if (++s->number == 0) {
        memset(s->nodes, 0, ((size_t)s->goal + 1) * sizeof *s->nodes);
        s->number = 1;
    }
    if (side_locate(space, query->from, &s->from) && side_locate(space, query->to, &s->to) &&
        side_reaches(space, s->from.track, s->to.track))
        s->before_goal = side_stop_after(space, s->to) - 1;
    else
        s->from.track = NO_ID;
}

static float whim(const side_search *s, uint64_t thing) {
    if (s->query.directness >= 1)
        return 1;
    rng random = rng_stream(s->query.seed, thing);
    float draw = rng_unit(&random);
    return 1 + 4 * (1 - s->query.directness) * draw * draw;
}

static float link_cost(const side_search *s, uint32_t number) {
    const side_space *space = space_of(s);
    const side_link *link = &space->links.items[number];
    const nav_overlay *overlay = s->query.overlay;
    if (overlay_link_closed(overlay, side_link_number(space, number)))
        return INFINITY;
    float cost =
        link->cost + (whim(s, 2 * (uint64_t)number) - 1) * minf(link->cost, 2 * space->physics.speed);
    if (!overlay_has_obstacles(overlay))
        return cost;
    const level_portal *portal =
        link->kind == LINK_PORTAL ? &space->base.level->portals.items[link->portal] : NULL;
    vec2 half = v2(0, space->terrain.height / 2);
    vec2 a = v2_sub(link->from.feet, half), b = v2_sub(link->to.feet, half);
    vec2 top = link->kind == LINK_FLIGHT ? v2((a.x + b.x) / 2, link->top - half.y) : a;
    if (portal && (portal->how == CROSS_TELEPORT || portal->how == CROSS_ACTION))
        a = top = b; /* only its end is known */
    float radius = 0.8f * minf(space->terrain.radius, half.y);
    overlay_cursor near = overlay_near(overlay, OBSTACLE_BLOCKS | OBSTACLE_AVOID,
                                       v2(a.x, minf(top.y, minf(a.y, b.y))), v2(b.x, maxf(a.y, b.y)), radius);
    for (const nav_obstacle *o; (o = overlay_next(&near));) {
        ground_box box = box_on_ground(o->low, o->high);
        bool its_own = portal && portal->entity == o->id && (portal->press || portal->how == CROSS_LIFT);
        if (!its_own && (box_touched(box, a, top, radius) || box_touched(box, top, b, radius)))
            cost += o->flags & OBSTACLE_BLOCKS ? INFINITY : 8 * link->cost;
    }
    return cost;
}

static bool move_along(side_search *s, uint32_t from, uint32_t to) {
    side_place a = place_of(s, from);
    float cost = side_track_cost(space_of(s), s->query.overlay, a, place_of(s, to));
    return reach(s, to, from, s->nodes[from].cost + cost * whim(s, 2 * (uint64_t)a.track + 1), false);
}

static bool expand(side_search *s, uint32_t n) {
    const side_space *space = space_of(s);
    uint32_t track = place_of(s, n).track;
    uint32_t after = n == s->start ? side_stop_after(space, s->from) : n + 1,
             before = n == s->start ? after : n;
    bool ok = true;
    if (after < space->first_stop[track + 1])
        ok &= move_along(s, n, after);
    if (before > space->first_stop[track])
        ok &= move_along(s, n, before - 1);
    if (track == s->to.track && (n == s->start || n == s->before_goal || n == s->before_goal + 1))
        ok &= move_along(s, n, s->goal);
    const side_stop *stop = n == s->start ? NULL : &space->stops[n];
    if (stop && stop->exit != NO_ID)
        ok &= reach(s, stop->exit, n, s->nodes[n].cost + link_cost(s, stop->link), true);
    return ok;
}

/* Lists the start, both ends of each link, and the goal. */
static bool write_route(const side_search *s, route *out) {
    const side_space *space = space_of(s);
    uint32_t count = 2;
    for (uint32_t n = s->goal; n != s->start; n = s->nodes[n].parent)
        count += 2 * s->nodes[n].by_link;
    if (!array_reserve(out, count))
        return false;
    out->count = count;
    for (uint32_t n = s->goal, after = NO_ID; count; after = n, n = s->nodes[n].parent) {
        side_place place = place_of(s, n);
        vec3 pos = side_centre(&space->terrain, place.feet);
        crossing along = space->terrain.tracks.items[place.track].ladder ? CROSS_LADDER : CROSS_WALK;
        if (s->nodes[n].by_link) {
            uint32_t link = space->stops[n].link;
            out->items[--count] =
                (route_step){pos, space->links.items[link].how, side_link_number(space, link)};
        } else if (n == s->goal || n == s->start || s->nodes[after].by_link) {
            out->items[--count] = (route_step){pos, along, NO_LINK};
        }
    }
    return true;
}

route_progress side_search_advance(nav_search *search, int *steps, route *out) {
    side_search *s = (side_search *)search;
    if (s->from.track == NO_ID)
        return ROUTE_UNREACHABLE;
    if (s->nodes[s->start].search != s->number && !reach(s, s->start, NO_ID, 0, false))
        return ROUTE_NO_MEMORY;
    for (; s->open.count; --*steps) {
        if (*steps <= 0)
            return ROUTE_SEARCHING;
        uint32_t n = heap_pop(&s->open);
        if (n == s->goal)
            return write_route(s, out) ? ROUTE_FOUND : ROUTE_NO_MEMORY;
        if (s->nodes[n].done)
            continue;
        s->nodes[n].done = true;
        if (!expand(s, n))
            return ROUTE_NO_MEMORY;
    }
    return ROUTE_UNREACHABLE;
}
