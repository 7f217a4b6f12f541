/* Grows the tree, follows the parents back, and straightens the path as far as `directness` asks. */
#include "nav/wander.h"

enum {
    NEIGHBOURHOOD = 8, /* a point's nearest node is among this many of the newest, as the tree moves on */
    TRIES = 3,         /* to get further, before the guide takes a step */
    LEAST_STRIDE = 8,  /* radii */
    STRAIGHTENING_PASSES = 3,
};
/* How far a point may lie from the guide, in strides, at the default directness. */
#define SPREAD 0.8f
/* The most that straightening leaves over the shortest length, at the default directness. */
#define EXCESS 0.26f

static bool on_foot(route_step step) {
    return step.link == NO_LINK && step.how == CROSS_WALK;
}

static bool add_node(wander_tree *t, route_step step, uint32_t parent) {
    return array_push(&t->nodes, (wander_node){step, parent});
}

bool wander_begin(wander_tree *t, const route *guide, const wander_options *options) {
    t->options = *options;
    t->guide = guide;
    t->nodes.count = t->path.count = t->tip = t->last_link = 0;
    t->next = 1;
    t->tries = 2 * TRIES;
    t->pass = 0;
    t->random = rng_stream(options->seed, 1);
    if (!array_reserve(&t->left, guide->count))
        return false;
    float left = 0;
    for (uint32_t i = guide->count - 1; i > 0; i--) {
        t->left.items[i] = left;
        left += v3_distance(guide->items[i - 1].pos, guide->items[i].pos);
        if (!t->last_link && !on_foot(guide->items[i]))
            t->last_link = i;
    }
    t->left.items[0] = left;
    t->stride = left / (float)(guide->count + 1) * 1.5f;
    return add_node(t, guide->items[0], NO_ID);
}

static vec3 node_place(const wander_tree *t, uint32_t node) {
    return t->nodes.items[node].step.pos;
}

static bool sees(wander_tree *t, vec3 from, vec3 to, int *steps) {
    --*steps;
    return t->options.sees(t->options.context, from, to);
}

/* The place `*distance` ahead of the tip along the guide, and the guide's point after it. Stops short of the
 * goal and of any link. */
static vec3 look_ahead(const wander_tree *t, float *distance, uint32_t *after) {
    const route_step *guide = t->guide->items;
    vec3 from = node_place(t, t->tip);
    float gone = 0;
    for (uint32_t i = t->next;; from = guide[i++].pos) {
        float leg = v3_distance(from, guide[i].pos);
        bool last = i + 1 == t->guide->count || !on_foot(guide[i + 1]);
        if (last)
            *distance = minf(*distance, gone + leg / 2);
        if (last || gone + leg > *distance) {
            *after = i;
            return leg > 0 ? v3_lerp(from, guide[i].pos, (*distance - gone) / leg) : from;
        }
        gone += leg;
    }
}

/* The nearest node that sees `pos`, trying the nearest of all and then the tip; or NO_ID. */
static uint32_t find_parent(wander_tree *t, vec3 pos, int *steps) {
    uint32_t nearest = t->tip, count = t->nodes.count;
    float best = INFINITY;
    for (uint32_t i = count > NEIGHBOURHOOD ? count - NEIGHBOURHOOD : 0; i < count; i++) {
        vec3 off = v3_sub(node_place(t, i), pos);
        float squared = v3_dot(off, off);
        nearest = squared < best ? i : nearest;
        best = minf(squared, best);
    }
    if (sees(t, node_place(t, nearest), pos, steps))
        return nearest;
    return nearest != t->tip && sees(t, node_place(t, t->tip), pos, steps) ? t->tip : NO_ID;
}

/* Makes the newest node the tip, if it is further along and sees the goal or the guide's point `after`. */
static bool take_lead(wander_tree *t, uint32_t after, float least_gain, int *steps) {
    const route_step *guide = t->guide->items;
    uint32_t node = t->nodes.count - 1, goal = t->guide->count - 1;
    vec3 pos = node_place(t, node);
    float left = v3_distance(pos, guide[after].pos) + t->left.items[after];
    float before = v3_distance(node_place(t, t->tip), guide[t->next].pos) + t->left.items[t->next];
    bool goal_may_show =
        after > t->last_link && after < goal && v3_distance(pos, guide[goal].pos) > 0.8f * left;
    if (goal_may_show && sees(t, pos, guide[goal].pos, steps))
        after = goal;
    else if ((after < goal && left >= before - least_gain) || !sees(t, pos, guide[after].pos, steps))
        return false;
    t->tip = node;
    t->next = after;
    return true;
}

static bool follow_guide(wander_tree *t) {
    if (!add_node(t, t->guide->items[t->next++], t->tip))
        return false;
    t->tip = t->nodes.count - 1;
    /* A short leg, such as a doorway, leaves no room for a random point. */
    bool cramped = t->next < t->guide->count &&
                   t->left.items[t->next - 1] - t->left.items[t->next] < LEAST_STRIDE * t->options.radius;
    t->tries = cramped ? 0 : TRIES;
    return true;
}

static bool grow(wander_tree *t, int *steps) {
    const route_step *next = &t->guide->items[t->next];
    bool goal_seen = t->next + 1 == t->guide->count;
    if (goal_seen || !on_foot(next[0]) || !on_foot(next[1]) || t->tries == 0)
        return follow_guide(t);
    float distance = t->stride * rng_range(&t->random, 0.6f, 1.4f);
    uint32_t after;
    vec3 pos = look_ahead(t, &distance, &after);
    float spread = distance * SPREAD * sqrtf(2 * (1 - t->options.directness));
    pos = v3_mad(pos, v3_from(random_in_disc(&t->random), 0), spread);
    uint32_t parent = t->options.settle(t->options.context, &pos) ? find_parent(t, pos, steps) : NO_ID;
    if (parent != NO_ID && !add_node(t, (route_step){pos, CROSS_WALK, NO_LINK}, parent))
        return false;
    bool led = parent != NO_ID && take_lead(t, after, maxf(distance, t->options.radius) / 4, steps);
    t->tries = led ? TRIES : t->tries - 1;
    t->stride = maxf(t->stride * (led ? 1.35f : 0.8f), LEAST_STRIDE * t->options.radius);
    return true;
}

static bool trace_back(wander_tree *t) {
    uint32_t count = 0;
    for (uint32_t node = t->tip; node != NO_ID; node = t->nodes.items[node].parent)
        count++;
    if (!array_reserve(&t->path, count))
        return false;
    t->path.count = count;
    for (uint32_t node = t->tip; node != NO_ID; node = t->nodes.items[node].parent)
        t->path.items[--count] = t->nodes.items[node].step;
    float directness = t->options.directness,
          shortest = t->options.shortest > 0 ? t->options.shortest : t->left.items[0];
    float allowed = EXCESS * rng_range(&t->random, 0.25f, 1) * (1 - directness) / maxf(directness, 1e-6f);
    t->excess = route_length(&t->path) - shortest * (1 + allowed);
    t->pass = directness > 0 ? 0 : STRAIGHTENING_PASSES;
    t->kept = t->read = 1;
    return true;
}

/* Drops the next point if the body can cut across. The first pass takes only hairpins; later ones, which run
 * while the route is too long, take gentler turns. */
static void straighten(wander_tree *t, int *steps) {
    static const float sharpest_cosine[STRAIGHTENING_PASSES] = {0.1f, 0.75f, 1};
    route_step *path = t->path.items;
    if (t->read + 1 >= t->path.count) {
        path[t->kept] = path[t->path.count - 1];
        t->path.count = t->kept + 1;
        t->kept = t->read = 1;
        t->pass = t->excess > 0 ? t->pass + 1 : STRAIGHTENING_PASSES;
        return;
    }
    route_step step = path[t->read++];
    vec3 before = path[t->kept - 1].pos, after = path[t->read].pos;
    vec3 in = v3_sub(step.pos, before), out = v3_sub(after, step.pos);
    float in_length = v3_length(in), out_length = v3_length(out);
    bool wanted = (t->pass == 0 || t->excess > 0) &&
                  v3_dot(in, out) <= sharpest_cosine[t->pass] * in_length * out_length;
    if (wanted && on_foot(step) && on_foot(path[t->read]) && sees(t, before, after, steps))
        t->excess -= in_length + out_length - v3_distance(before, after);
    else
        path[t->kept++] = step;
}

route_progress wander_advance(wander_tree *t, int *steps) {
    while (t->next < t->guide->count) {
        if (*steps <= 0)
            return ROUTE_SEARCHING;
        if (!grow(t, steps) || (t->next == t->guide->count && !trace_back(t)))
            return ROUTE_NO_MEMORY;
    }
    while (t->pass < STRAIGHTENING_PASSES) {
        if (*steps <= 0)
            return ROUTE_SEARCHING;
        straighten(t, steps);
    }
    return ROUTE_FOUND;
}

void wander_edges(const wander_tree *t, void (*edge)(void *context, vec3 from, vec3 to), void *context) {
    for (uint32_t i = 1; i < t->nodes.count; i++)
        edge(context, node_place(t, t->nodes.items[i].parent), node_place(t, i));
}

void wander_deinit(wander_tree *t) {
    array_free(&t->left);
    array_free(&t->nodes);
    array_free(&t->path);
}
