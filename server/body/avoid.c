#include "body/walker.h"

#define LOOK_SECONDS 0.1f
#define FEEL_SECONDS 0.06f
#define RANK_STEP 0.01f /* lost with each borrowing, so that a rank cannot go round in a ring for ever */
enum { MOST_LOOKED_AT = 96 };

static void find_neighbours(stride *s) {
    const scene *now = s->tick->scene;
    const body *b = s->body;
    avoidance *a = &s->state->avoid;
    float range = (FEEL_RADII - 1) * b->spec.radius + now->widest_body, squares[MOST_NEIGHBOURS];
    /* Those ahead matter more than those behind. */
    vec2 centre = v2_mad(v3_ground(b->pos), b->heading, b->spec.radius);
    unsigned count = 0, looked_at = 0;
    spatial_walk walk = spatial_near(&now->bodies, v3_ground(b->pos), range);
    for (const spatial_point *p, *end; spatial_next(&walk, &p, &end);) {
        for (; p < end && looked_at < MOST_LOOKED_AT; p++) {
            vec2 to = v2(p->x - b->pos.x, p->y - b->pos.y);
            if (v2_dot(to, to) > range * range || p->row == s->tick->row)
                continue;
            looked_at++;
            float own_range = (FEEL_RADII - 1) * b->spec.radius + now->entities.radius[p->row];
            if (v2_dot(to, to) > own_range * own_range ||
                fabsf(now->entities.pos[p->row].z - b->pos.z) > 0.9f * b->spec.shape.height ||
                entity_stat(&now->entities, STAT_HEALTH, p->row) <= 0)
                continue;
            to = v2(p->x - centre.x, p->y - centre.y);
            float square = v2_dot(to, to);
            if (count == MOST_NEIGHBOURS && square >= squares[count - 1])
                continue;
            unsigned at = count < MOST_NEIGHBOURS ? count++ : count - 1;
            for (; at && squares[at - 1] > square; at--) {
                squares[at] = squares[at - 1];
                a->rows[at] = a->rows[at - 1];
            }
            squares[at] = square;
            a->rows[at] = p->row;
        }
    }
    a->count = (uint8_t)count;
    a->roster = now->roster;
    a->look_in = a->look_in < -LOOK_SECONDS || a->look_in > 0 ? LOOK_SECONDS * (float)(1 + b->id % 6) / 6
                                                              : a->look_in + LOOK_SECONDS;
}

/* Older trips rank higher. The fraction breaks ties. */
static float own_rank(const stride *s) {
    if (s->body->travel.status != TRAVEL_MOVING && s->want->go != GO_ALONG)
        return 0;
    float age = (float)(s->tick->scene->time - s->state->trip_time);
    return 1 + minf(age, 600) + (float)(s->body->id * 0x9e3779b1u >> 20) * 0x1p-12f;
}

/* How far the body can move along a direction, up to `most`. */
static float free_distance(const stride *s, vec2 direction, float most) {
    nav_hit hit;
    float radius = s->body->spec.radius;
    if (s->room >= most ||
        !nav_feel(s->body->space, &s->want->beliefs, s->body->pos, direction, most + radius, &hit))
        return most;
    return hit.distance - radius;
}

/* The way out of the path of one that comes along `wish` from `-from_it`. */
static vec2 way_out(const stride *s, vec2 from_it, vec2 wish, float clearance) {
    float offset = v2_cross(wish, from_it), radius = s->body->spec.radius;
    vec2 side = v2_scale(v2_perp(wish), offset < 0 ? -1 : 1);
    float needed = clearance - fabsf(offset);
    if (free_distance(s, side, needed) >= needed)
        return v2_unit(v2_mad(side, wish, 0.3f));
    vec2 other_side = v2_scale(side, -1);
    if (free_distance(s, other_side, clearance + fabsf(offset)) >= clearance + fabsf(offset))
        return v2_unit(v2_mad(other_side, wish, 0.8f));
    vec2 back[] = {v2_unit(v2_mad(wish, side, 0.4f)), wish, v2_unit(v2_add(wish, other_side)), side,
                   other_side};
    for (size_t i = 0; i < COUNT_OF(back); i++)
        if (free_distance(s, back[i], radius) >= 0.7f * radius)
            return back[i];
    return wish;
}

typedef struct {
    vec2 to, vel; /* where it will be, from where this body will be; and its velocity */
    float distance, touch;
    const stance *stance; /* NULL unless it is a bot */
} neighbour;

static void settle_rank(stride *s, const neighbour *near, vec2 wish, float rank) {
    avoidance *a = &s->state->avoid;
    const neighbour *senior = NULL;
    for (unsigned i = 0; i < a->count; i++) {
        const neighbour *n = &near[i];
        if (!n->stance || n->stance->rank <= rank + RANK_STEP / 2 || n->distance > 2.2f * n->touch)
            continue;
        float alike = v2_dot(wish, n->stance->wish);
        bool in_its_path =
            v2_dot(n->to, n->stance->wish) < 0 && fabsf(v2_cross(n->stance->wish, n->to)) < 1.1f * n->touch;
        if (!n->stance->yielding && alike > 0.3f && !(in_its_path && n->stance->pressing && alike < 0.7f)) {
            /* One behind takes the rank of one ahead; and one ahead takes that of one that it holds up. */
            if ((v2_dot(n->to, wish) > 0 || n->stance->pressing) && n->stance->rank - RANK_STEP > a->rank) {
                a->rank = n->stance->rank - RANK_STEP;
                a->rank_left = 1;
            }
        } else if (in_its_path && (n->stance->pressing || rank == 0) &&
                   n->distance < (n->stance->yielding ? 1.35f : 2.2f) * n->touch &&
                   (!senior || n->stance->rank > senior->stance->rank)) {
            senior = n;
        }
    }
    if (!senior || senior->stance->rank <= a->rank ||
        (a->yield_left > 0.2f && senior->stance->rank <= a->yield_rank + 2 * RANK_STEP + 0.1f))
        return;
    if (s->room < senior->distance &&
        !nav_sight(s->body->space, NULL, s->body->pos, v3_mad(s->body->pos, v3_from(senior->to, 0), 1)))
        return;
    a->yield_to = way_out(s, v2_scale(senior->to, -1), senior->stance->wish, 1.15f * senior->touch);
    a->yield_rank = senior->stance->rank - RANK_STEP;
    a->yield_left = 0.3f;
}

/* Bends the velocity away from the collisions that it would lead to. */
static vec2 sidestep(const stride *s, const neighbour *near, vec2 wanted) {
    const body *b = s->body;
    float speed = b->spec.speed, soonest = 0.12f + 0.25f * minf(speed / b->response.accel, 1),
          horizon = 1.2f + soonest;
    vec2 v = wanted;
    for (unsigned i = s->state->avoid.count; i-- > 0;) {
        const neighbour *n = &near[i];
        vec2 closing = v2_sub(v, n->vel);
        float approach = v2_dot(n->to, closing), squared = v2_dot(closing, closing);
        if (approach <= 0 || approach > horizon * squared)
            continue;
        float clear = 1.2f * n->touch, per_speed = 1 / sqrtf(squared),
              offset = v2_cross(closing, n->to) * per_speed;
        if (fabsf(offset) >= clear)
            continue;
        /* Head on, both keep to the same hand. */
        float side = offset > -0.05f * n->touch ? -1 : 1;
        float run = approach * per_speed, time = maxf((run - 0.5f * n->touch) * per_speed, soonest);
        float share = n->stance && n->stance->rank > 0 ? 0.7f : 1;
        v = v2_mad(v, v2_perp(closing),
                   side * per_speed * minf(share * (clear + side * offset) / time, 0.9f * speed));
    }
    return v2_limit(v, maxf(v2_length(wanted), 0.5f * speed));
}

/* Takes away the part of the velocity that would close a gap too fast, so that the body slides round. */
static vec2 keep_apart(const stride *s, const neighbour *near, vec2 v) {
    const body *b = s->body;
    float per_second = 1 / (0.1f + 2 * s->dt + 0.3f * minf(b->spec.speed / b->response.accel, 1));
    for (unsigned i = s->state->avoid.count; i-- > 0;) {
        const neighbour *n = &near[i];
        if (n->distance > 2 * n->touch)
            continue;
        vec2 toward = n->distance > 0 ? v2_scale(n->to, 1 / n->distance)
                                      : v2_unit(v2((float)(b->id % 7) - 3.1f, (float)(b->id % 5) - 2.1f));
        float leaving = v2_dot(n->vel, toward),
              gap = n->distance - (s->state->avoid.held_up > 0.5f ? 0.97f : 1.06f) * n->touch;
        float excess = v2_dot(v, toward) - gap * per_second - (leaving > 0 ? leaving : 0.5f * leaving);
        if (excess > 0)
            v = v2_mad(v, toward, -excess);
    }
    return v2_limit(v, b->spec.speed);
}

vec2 avoid_bodies(stride *s, vec2 wanted) {
    const scene *now = s->tick->scene;
    body *b = s->body;
    avoidance *a = &s->state->avoid;
    if ((a->look_in -= s->dt) <= 0 || a->roster != now->roster)
        find_neighbours(s);
    float wanted_speed = v2_length(wanted), rank = own_rank(s);
    vec2 wish = wanted_speed > 0 ? v2_scale(wanted, 1 / wanted_speed) : wanted;
    if ((a->rank_left -= s->dt) <= 0)
        a->rank = a->rank_left = 0;
    b->heading = wish;
    a->among_bots = a->path_blocked = b->response.touching = false;
    if (!a->count) {
        a->held_up = a->yield_left = 0;
        *s->tick->stance = (stance){wish, maxf(rank, a->rank), false, false};
        return wanted;
    }

    neighbour near[MOST_NEIGHBOURS];
    float lag = (float)b->response.lag_ticks * s->dt;
    for (unsigned i = 0; i < a->count; i++) {
        uint32_t row = a->rows[i], number = now->row_bots[row];
        neighbour *n = &near[i];
        vec2 to_now = v3_ground(v3_sub(now->entities.pos[row], b->pos));
        n->vel = v3_ground(now->entities.vel[row]);
        n->to = v2_sub(v2_mad(v3_ground(now->entities.pos[row]), n->vel, lag), s->ahead.pos);
        n->touch = b->spec.radius + now->entities.radius[row];
        /* Solid bodies do not pass through each other, whatever the forecast says. */
        vec2 drift = v2_sub(n->to, to_now);
        float nearing = -v2_dot(to_now, drift), squared = v2_dot(drift, drift);
        if (nearing > 0) {
            float hit = nearing * nearing - squared * (v2_dot(to_now, to_now) - n->touch * n->touch);
            if (hit > 0)
                n->to = v2_mad(to_now, drift, clampf((nearing - sqrtf(hit)) / squared, 0, 1));
        }
        n->distance = v2_length(n->to);
        n->stance = number != NO_ENTITY ? &now->stances[number] : NULL;
        b->response.touching |= v2_dot(to_now, to_now) < 1.15f * n->touch * n->touch;
        bool close = n->distance < 2 * n->touch;
        a->among_bots |= close && n->stance;
        a->path_blocked |= close && !n->stance && v2_dot(n->to, wish) >= 0;
    }
    if (a->among_bots || rank == 0)
        settle_rank(s, near, wish, rank);

    bool slow = v2_dot(v3_ground(b->vel), wish) < 0.5f * wanted_speed;
    a->held_up = clampf(a->held_up + (slow && a->among_bots ? s->dt : -0.5f * s->dt), 0, 0.8f);
    if (a->yield_left > 0) {
        a->yield_left -= s->dt;
        *s->tick->stance = (stance){a->yield_to, a->yield_rank, true, true};
        return keep_apart(
            s, near,
            v2_scale(a->yield_to, minf(0.8f * b->spec.speed, sqrtf(2 * b->spec.radius * b->response.accel))));
    }
    bool pressing = a->held_up > 0.1f;
    *s->tick->stance = (stance){wish, rank > 0 ? maxf(rank, a->rank) : 0, pressing, false};
    if (wanted_speed == 0)
        return wanted;
    return keep_apart(s, near, pressing && s->room < b->spec.radius ? wanted : sidestep(s, near, wanted));
}

/* Casts a feeler along the way that the body is going and one to each side of that, and keeps the nearest
 * wall. */
static void cast_feelers(stride *s, vec2 way, float length) {
    const body *b = s->body;
    avoidance *a = &s->state->avoid;
    static const vec2 spread[] = {{1, 0}, {0.8f, 0.6f}, {0.8f, -0.6f}};
    float nearest = INFINITY, radius = b->spec.radius;
    a->wall_normal = v2(0, 0);
    a->feel_in = FEEL_SECONDS;
    for (size_t i = 0; i < (s->room < 0.8f * radius ? COUNT_OF(spread) : 1); i++) {
        vec2 direction = v2_rotate(way, spread[i]);
        nav_hit hit;
        if (!nav_feel(b->space, &s->want->beliefs, b->pos, direction, i ? 2 * radius : length + radius, &hit))
            continue;
        float depth = -hit.distance * v2_dot(direction, hit.normal);
        if (depth > 0 && depth < nearest) {
            nearest = depth;
            a->wall_normal = hit.normal;
            a->wall_point = v2_mad(v3_ground(b->pos), direction, hit.distance);
        }
    }
}

/* On its route a body trusts the route, and a wall counts only if it comes before the leg's end, `reach`
 * away. */
vec2 avoid_walls(stride *s, vec2 wanted, float reach) {
    const body *b = s->body;
    avoidance *a = &s->state->avoid;
    float speed = v2_length(wanted), radius = b->spec.radius;
    float seconds = 0.1f + 0.5f * minf(speed / b->response.accel, 2),
          length = minf(speed * (seconds + b->response.lag), reach);
    a->feel_in -= s->dt;
    if (speed == 0 || (s->room > length + 0.3f * radius && !s->want->beliefs.obstacles.count)) {
        a->feel_in = 0;
        return wanted;
    }
    if (a->feel_in <= 0)
        cast_feelers(s, v2_scale(wanted, 1 / speed), length);
    vec2 normal = a->wall_normal;
    if (normal.x == 0 && normal.y == 0)
        return wanted;
    bool on_route = reach < INFINITY;
    /* The wall is felt at a point, and says nothing about a gap that the route has found beside that. */
    if (on_route && a->yield_left <= 0 &&
        v2_dot(v2_sub(s->state->end, a->wall_point), normal) < 0.99f * radius)
        return wanted;
    float keep = on_route
                     ? minf(1.3f * radius, maxf(v2_dot(v2_sub(s->state->end, a->wall_point), normal), radius))
                     : 1.3f * radius;
    float gap = v2_dot(v2_sub(s->ahead.pos, a->wall_point), normal) - keep;
    float excess = -v2_dot(wanted, normal) - maxf(gap / seconds, -0.25f * speed);
    if (excess <= 0)
        return wanted;
    vec2 pushed = v2_mad(wanted, normal, excess);
    if (on_route)
        return v2_limit(pushed, speed);
    /* With no route to say which way round, it keeps its speed along the wall. */
    vec2 along = v2_perp(normal);
    float out = v2_dot(pushed, normal), lean = v2_dot(v2_mad(wanted, s->ahead.vel, 0.5f), along);
    return v2_mad(v2_scale(normal, out), along,
                  (lean < 0 ? -1 : 1) * sqrtf(maxf(speed * speed - out * out, 0)));
}
