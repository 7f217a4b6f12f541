/* Plans a route on a top-down or open space, in stages that each stop and resume on the step budget: try the
 * straight line, find a way through the corner graph, pull it tight, and for `wander` grow a tree along it.
 */
#include "nav/boxes.h"
#include "nav/corner_search.h"
#include "nav/wander.h"

/* `shortest` takes a route this much longer than the graph's best, for a far smaller search. */
#define SHORTEST_GREED 1.035f
/* At the default directness, the dearest ground costs this much more than the cheapest. */
#define WANDER_NOISE 0.6f
/* A random tree keeps this many radii from the walls, so that a body can follow it without scraping. */
#define WANDER_CLEARANCE 1.15f
#define KEPT_OUT (OBSTACLE_BLOCKS | OBSTACLE_AVOID)

typedef enum { STAGE_START, STAGE_GRAPH, STAGE_TIGHTEN, STAGE_TREE, STAGE_DONE } stage;

typedef struct {
    nav_search base;
    const grid_space *grid;
    nav_query query;
    stage stage;
    route_progress result;
    corner_search corners;
    draft draft;
    uint32_t kept, read; /* how far tightening has got */
    wander_tree tree;
} grid_search;

nav_search *grid_search_create(const nav_space *space) {
    grid_search *s = calloc(1, sizeof *s);
    if (!s)
        return NULL;
    s->grid = (const grid_space *)space;
    s->stage = STAGE_DONE;
    s->result = ROUTE_UNREACHABLE;
    return &s->base;
}

void grid_search_destroy(nav_search *search) {
    grid_search *s = (grid_search *)search;
    corner_search_deinit(&s->corners);
    wander_deinit(&s->tree);
    array_free(&s->draft.steps);
    array_free(&s->draft.sides);
    free(s);
}

void grid_search_begin(nav_search *search, const nav_query *query) {
    grid_search *s = (grid_search *)search;
    s->query = *query;
    s->query.directness = clampf(query->directness, 0, 1);
    s->stage = STAGE_START;
    s->draft.steps.count = s->draft.sides.count = s->tree.nodes.count = 0;
}

static bool clear_between(const grid_search *s, vec2 a, vec2 b, float radius) {
    return walls_clear(s->grid->blocked, a, b, radius) &&
           (!overlay_has_obstacles(s->query.overlay) ||
            overlay_clear(s->query.overlay, KEPT_OUT, a, b, radius));
}

static void finish(grid_search *s, route_progress result) {
    s->stage = STAGE_DONE;
    s->result = result;
}

static void start(grid_search *s, int *steps) {
    const grid_space *grid = s->grid;
    corner_query q = {.overlay = s->query.overlay, .seed = s->query.seed, .hug = s->query.directness > 0.75f};
    *steps -= 2;
    if (!grid_space_nearest(grid, v3_ground(s->query.from), &q.from) ||
        !grid_space_nearest(grid, v3_ground(s->query.to), &q.to) ||
        !(grid->open || corner_graph_connects(&grid->graph, q.from.site, q.to.site))) {
        finish(s, ROUTE_UNREACHABLE);
        return;
    }
    if (!grid->graph.teleports && clear_between(s, q.from.pos, q.to.pos, grid->sites.radius)) {
        bool ok = draft_add(&s->draft, q.from.pos, 0) && draft_add(&s->draft, q.to.pos, 0);
        finish(s, ok ? ROUTE_FOUND : ROUTE_NO_MEMORY);
        return;
    }
    q.noise = WANDER_NOISE * 2 * (1 - s->query.directness);
    q.greed = SHORTEST_GREED + q.noise * 0.55f;
    corner_search_begin(&s->corners, grid, &q);
    s->stage = STAGE_GRAPH;
}

/* A goal inside a blocking obstacle, such as a closed door, means the place where the body first meets it. */
static void stop_short(grid_search *s) {
    route *steps = &s->draft.steps;
    vec2 from = v3_ground(steps->items[0].pos), goal = v3_ground(steps->items[steps->count - 1].pos);
    overlay_cursor near = overlay_near(s->query.overlay, OBSTACLE_BLOCKS, goal, goal, 0);
    for (const nav_obstacle *o; (o = overlay_next(&near));) {
        ground_box box = box_on_ground(o->low, o->high);
        for (uint32_t i = 1; i < steps->count && !box_holds(box, from); i++) {
            vec2 a = v3_ground(steps->items[i - 1].pos), along = v2_sub(v3_ground(steps->items[i].pos), a);
            float enter = 0, leave = 1;
            if (steps->items[i].link != NO_LINK ||
                !box_touched(box, a, v2_add(a, along), s->grid->sites.radius))
                continue;
            box_clip(box_grown(box, s->grid->radius * 1.02f), a, along, &enter, &leave);
            steps->items[i].pos = v3_from(v2_mad(a, along, minf(enter, 1)), 0);
            steps->count = i + 1;
        }
    }
}

static void search_graph(grid_search *s, int *steps) {
    route_progress progress = corner_search_advance(&s->corners, steps, &s->draft);
    if (progress == ROUTE_FOUND) {
        stop_short(s);
        s->kept = s->read = 1;
        s->stage = STAGE_TIGHTEN;
    } else if (progress != ROUTE_SEARCHING) {
        finish(s, progress);
    }
}

/* Whether a wall's corner lies inside the turn from `in` to `out`, so that no short cut is worth trying. */
static bool wraps_corner(uint8_t sides, vec2 in, vec2 out, float turn) {
    float sign = turn > 0 ? 1 : -1;
    vec2 rising = v2_scale(v2(in.x - in.y, out.x - out.y), sign),
         falling = v2_scale(v2(in.x + in.y, out.x + out.y), sign);
    int inside = (rising.x < 0 && rising.y < 0) | (falling.x < 0 && falling.y < 0) << 1 |
                 (falling.x > 0 && falling.y > 0) << 2 | (rising.x > 0 && rising.y > 0) << 3;
    return sides & inside;
}

static bool is_needed(const grid_search *s, uint32_t at, const route_step *next, int *steps) {
    const route_step *step = &s->draft.steps.items[at];
    if (step->link != NO_LINK || next->link != NO_LINK)
        return true;
    vec2 a = v3_ground(step[-1].pos), b = v3_ground(step->pos), c = v3_ground(next->pos);
    vec2 in = v2_sub(b, a), out = v2_sub(c, b);
    float turn = v2_cross(in, out);
    if (turn == 0 && v2_dot(in, out) >= 0)
        return false;
    if (wraps_corner(s->draft.sides.items[at], in, out, turn))
        return true;
    --*steps;
    return !clear_between(s, a, c,
                          s->grid->radius * (s->query.directness > 0.75f ? 1.001f : WANDER_CLEARANCE));
}

static bool tree_settle(void *context, vec3 *pos) {
    const grid_space *grid = ((const grid_search *)context)->grid;
    return walls_distance(grid->blocked, v3_ground(*pos)) > 0;
}

static bool tree_sees(void *context, vec3 from, vec3 to) {
    const grid_search *s = context;
    return clear_between(s, v3_ground(from), v3_ground(to), s->tree.options.radius);
}

static void plant_tree(grid_search *s) {
    const grid_space *grid = s->grid;
    /* Hugged corners and a tight lattice leave the guide itself no room to spare. */
    bool roomy = grid->sites.slack.x > grid->radius / 10 && grid->sites.slack.y > grid->radius / 10 &&
                 s->query.directness <= 0.75f && !overlay_has_obstacles(s->query.overlay);
    wander_options options = {.context = s,
                              .settle = tree_settle,
                              .sees = tree_sees,
                              .radius = roomy ? grid->radius * WANDER_CLEARANCE : grid->sites.radius,
                              .directness = s->query.directness,
                              .seed = s->query.seed};
    s->stage = STAGE_TREE;
    if (!wander_begin(&s->tree, &s->draft.steps, &options))
        finish(s, ROUTE_NO_MEMORY);
}

/* The points kept so far are a stack. Each new point pops those that it makes needless. */
static void tighten(grid_search *s, int *steps) {
    draft *d = &s->draft;
    for (; s->read < d->steps.count; s->read++, s->kept++) {
        if (*steps <= 0)
            return;
        while (s->kept > 1 && !is_needed(s, s->kept - 1, &d->steps.items[s->read], steps))
            s->kept--;
        d->steps.items[s->kept] = d->steps.items[s->read];
        d->sides.items[s->kept] = d->sides.items[s->read];
    }
    d->steps.count = s->kept;
    if (s->query.directness < 1)
        plant_tree(s);
    else
        finish(s, ROUTE_FOUND);
}

static route_progress write_route(const grid_search *s, route *out) {
    const route *found = s->tree.nodes.count ? &s->tree.path : &s->draft.steps;
    if (!array_reserve(out, found->count))
        return ROUTE_NO_MEMORY;
    out->count = found->count;
    for (uint32_t i = 0; i < found->count; i++) {
        out->items[i] = found->items[i];
        out->items[i].pos.z = i ? s->query.to.z : s->query.from.z; /* open space may have three dimensions */
    }
    return ROUTE_FOUND;
}

route_progress grid_search_advance(nav_search *search, int *steps, route *out) {
    grid_search *s = (grid_search *)search;
    if (s->stage == STAGE_START && *steps > 0)
        start(s, steps);
    if (s->stage == STAGE_GRAPH)
        search_graph(s, steps);
    if (s->stage == STAGE_TIGHTEN)
        tighten(s, steps);
    if (s->stage == STAGE_TREE) {
        route_progress progress = wander_advance(&s->tree, steps);
        if (progress != ROUTE_SEARCHING)
            finish(s, progress);
    }
    if (s->stage != STAGE_DONE)
        return ROUTE_SEARCHING;
    return s->result == ROUTE_FOUND ? write_route(s, out) : s->result;
}

void grid_search_tree(const nav_search *search, void (*edge)(void *context, vec3 from, vec3 to),
                      void *context) {
    wander_edges(&((const grid_search *)search)->tree, edge, context);
}
