/* Walks a route. The body heads for a point some way along the leg that it is on, so it returns to the line
 * that is known to be clear. Legs end a little outside the route's corners, and turns start early, by as much
 * as the body's inertia needs and the walls allow. A leg ends when the body crosses its end line, so it never
 * orbits. */
#include "body/walker.h"

#define CHECK_SECONDS 0.25f
#define BRAKING 0.6f /* the share of its acceleration that it counts on for slowing down */

float follow_braking_speed(const stride *s, float distance, float end_speed) {
    /* The second bound keeps a nimble body from stepping past the end within a tick or two. */
    distance = maxf(distance, 0);
    return minf(sqrtf(end_speed * end_speed + 2 * BRAKING * s->body->response.accel * distance),
                end_speed + distance / (2 * s->dt + 0.04f + 0.3f * s->body->response.lag));
}

/* The direction in which the route leaves a step, looking past the short legs that round a corner. */
static vec2 way_on(const route *r, uint32_t step, float least) {
    vec2 from = v3_ground(r->items[step].pos), to = from;
    while (++step < r->count && v2_distance(from, to) < least && r->items[step].how == CROSS_WALK)
        to = v3_ground(r->items[step].pos);
    return v2_unit(v2_sub(to, from));
}

/* Moves the leg's end outward, and says by how much. */
static float widen_corner(stride *s, vec3 from, vec2 outward, float wanted) {
    const body *b = s->body;
    const route_step *corner = &b->travel.route.items[b->travel.next];
    float radius = b->spec.radius;
    nav_hit hit;
    if (nav_feel(b->space, &s->want->beliefs, corner->pos, outward, 2 * wanted + radius, &hit))
        wanted = (hit.distance - radius) / 2;
    for (int attempt = 0; attempt < 2 && wanted > 0.05f * radius; attempt++, wanted *= 0.4f) {
        vec3 wide = v3_mad(corner->pos, v3_from(outward, 0), wanted);
        if (nav_walkable(b->space, &s->want->beliefs, from, wide) &&
            nav_walkable(b->space, &s->want->beliefs, wide, corner[1].pos)) {
            s->state->end = v3_ground(wide);
            return wanted;
        }
    }
    return 0;
}

static void plan_corner(stride *s, vec3 from) {
    const body *b = s->body;
    walker *w = s->state;
    const travel *t = &b->travel;
    float radius = b->spec.radius, accel = b->response.accel, speed = maxf(s->speed, 1e-3f * b->spec.speed);
    vec2 in = v2_unit(v2_sub(w->end, v3_ground(from))), out = way_on(&t->route, t->next, 2 * radius);
    vec2 bend = v2_sub(in, out);
    float sharpness = v2_length(bend);
    if (sharpness < 0.02f)
        return;

    /* Changing velocity by dv takes dv / accel seconds. Begun half of that early, it cuts the corner by
     * `cut`. */
    float change = speed * sharpness, cut = change * change / (8 * accel);
    float margin =
        widen_corner(s, from, v2_scale(bend, 1 / sharpness), minf(cut, 3 * radius) + 0.7f * radius);
    float allowed = 0.7f * margin + 0.1f * radius;
    if (cut > allowed) {
        /* What cannot be cut off the inside swings wide, so the room on the outside sets the speed. */
        nav_hit hit;
        float swing = 4 * (cut - allowed);
        vec2 outside = v2_unit(v2_mad(in, out, -v2_dot(in, out)));
        vec3 past = v3_from(v2_mad(w->end, out, radius), t->route.items[t->next].pos.z);
        if (nav_feel(b->space, &s->want->beliefs, past, outside, swing + radius, &hit))
            w->corner_speed =
                maxf(speed * sqrtf((allowed + maxf(hit.distance - radius, 0) / 2) / cut), 0.3f * speed);
    }
    float taken = minf(w->corner_speed, speed), taken_cut = cut * taken * taken / (speed * speed);
    w->turn_early =
        taken * taken * sharpness / (2 * accel) * sqrtf(minf(allowed / taken_cut, 1)) + 0.5f * margin;
}

static void begin_leg(stride *s, vec3 from) {
    walker *w = s->state;
    const travel *t = &s->body->travel;
    const route_step *step = &t->route.items[t->next];
    w->route_version = t->route_version;
    w->step = t->next;
    w->start = v3_ground(from);
    w->end = v3_ground(step->pos);
    w->last_leg = t->next + 1 == t->route.count;
    w->turn_early = 0;
    w->corner_speed = INFINITY;
    w->phase = 0;
    w->phase_time = 0;
    w->check_in = CHECK_SECONDS;
    if (w->last_leg)
        w->corner_speed = s->want->pass_through ? INFINITY : 0;
    else if (step->how == CROSS_WALK && step[1].how == CROSS_WALK)
        plan_corner(s, from);
    else if (step[1].how == CROSS_LIFT || step[1].how == CROSS_ACTION || step[1].how == CROSS_TELEPORT)
        w->corner_speed = 0.2f * s->speed;
    w->length = v2_distance(w->start, w->end);
    w->along = v2_unit(v2_sub(w->end, w->start));
    unstick_new_leg(s);
}

void follow_next_step(stride *s) {
    travel *t = &s->body->travel;
    t->busy = false;
    if (t->next + 1 == t->route.count) {
        travel_arrive(s->body);
        return;
    }
    vec3 from = v3_from(s->state->end, t->route.items[t->next].pos.z);
    t->next++;
    begin_leg(s, from);
}

static bool can_walk_to(const stride *s, vec2 to, float z) {
    const body *b = s->body;
    vec3 from = b->pos;
    return (s->room > 0 || nav_nearest(b->space, b->pos, &from)) &&
           nav_walkable(b->space, &s->want->beliefs, from, v3_from(to, z));
}

static bool same_floor(const body *b, float z) {
    return fabsf(b->pos.z - z) < b->spec.shape.height;
}

/* Tested along the body's whole move since the last tick. */
static bool has_arrived(const stride *s, vec3 goal) {
    const body *b = s->body;
    vec2 to = v2_sub(v3_ground(goal), v3_ground(b->pos)),
         back = v2_sub(s->state->last_pos, v3_ground(b->pos));
    float squared = v2_dot(back, back);
    vec2 nearest =
        squared > 0 && !b->jumped ? v2_mad(to, back, -clampf(v2_dot(to, back) / squared, 0, 1)) : to;
    /* It aims inside the radius that was asked for, so that a game which measures the same radius agrees. */
    float near = 0.8f * (s->want->arrive_radius > 0 ? s->want->arrive_radius : b->spec.radius);
    if (s->state->stalled > 0.5f + b->response.lag)
        near = s->state->avoid.path_blocked ? maxf(near, 2.5f * b->spec.radius)
                                            : maxf(near, 0.5f * b->spec.radius) * 1.25f;
    if (v2_dot(nearest, nearest) > near * near || !same_floor(b, goal.z))
        return false;
    return near <= 2.5f * b->spec.radius || can_walk_to(s, v3_ground(goal), goal.z);
}

/* Now and then, a body that is off its line looks for the best part of the route that it can still walk to.
 */
static void check_reach(stride *s, float progress, float off_line) {
    body *b = s->body;
    walker *w = s->state;
    travel *t = &b->travel;
    const route_step *step = &t->route.items[t->next];
    float radius = b->spec.radius;
    w->check_in = CHECK_SECONDS;
    bool near_end = w->length - progress < 6 * radius + w->turn_early;
    if (!w->last_leg && step[1].how == CROSS_WALK && near_end && (w->avoid.count || w->stalled > 0.2f) &&
        can_walk_to(s, v3_ground(step[1].pos), step[1].pos.z)) {
        t->next++;
        begin_leg(s, b->pos);
        return;
    }
    bool astray =
        off_line > 0.5f * radius + s->room || progress < -radius - s->room || progress > w->length + radius;
    if (!astray && w->stalled < 0.3f + b->response.lag)
        return;
    if (can_walk_to(s, w->end, step->pos.z)) {
        float nearest = w->nearest;
        w->start = v3_ground(b->pos);
        w->length = v2_distance(w->start, w->end);
        w->along = v2_unit(v2_sub(w->end, w->start));
        w->nearest = nearest;
        return;
    }
    float share = w->length > 0 ? clampf(progress / w->length, 0, 1) : 1;
    if (w->wriggle_left <= 0 &&
        !can_walk_to(s, v2_mad(w->start, w->along, minf(share * w->length + radius, w->length)),
                     lerpf(step[-1].pos.z, step->pos.z, share)))
        travel_replan(b);
}

/* Whether to leave this leg for the next. Far to one side of the corner, a wall may be in between. */
static bool leg_is_done(const stride *s, float progress, float off_line) {
    const walker *w = s->state;
    const route_step *step = &s->body->travel.route.items[s->body->travel.next];
    float radius = s->body->spec.radius;
    if (step[1].how != CROSS_WALK)
        return v2_distance(w->end, s->ahead.pos) < 0.6f * radius + crossing_standoff(s) + s->speed * s->dt &&
               same_floor(s->body, step->pos.z);
    if (progress < w->length - w->turn_early - 0.5f * s->speed * s->dt)
        return false;
    if (off_line < 0.5f * radius && progress < w->length + 2 * radius + s->speed * s->dt)
        return true;
    vec2 onward = v2_limit(v2_sub(v3_ground(step[1].pos), w->end), 3 * radius);
    return can_walk_to(s, v2_add(w->end, onward), step->pos.z);
}

vec2 follow_route(stride *s) {
    body *b = s->body;
    walker *w = s->state;
    travel *t = &b->travel;
    if (w->route_version != t->route_version) {
        w->last_pos = v3_ground(b->pos);
        begin_leg(s, t->route.items[t->next - 1].pos);
    }
    float progress, off_line;
    for (int legs = 0;; legs++) {
        if (t->route.items[t->next].how != CROSS_WALK)
            return crossing_steer(s);
        vec2 from_start = v2_sub(s->ahead.pos, w->start);
        progress = v2_dot(from_start, w->along);
        off_line = w->length > 0 ? fabsf(v2_cross(w->along, from_start)) : v2_length(from_start);
        if (legs == 0 && (w->check_in -= s->dt) <= 0)
            check_reach(s, progress, off_line);
        else if (legs < 4 && !w->last_leg && leg_is_done(s, progress, off_line))
            follow_next_step(s);
        else
            break;
    }

    float radius = b->spec.radius, left = v2_distance(w->end, s->ahead.pos);
    vec3 goal = t->route.items[t->route.count - 1].pos;
    if ((w->last_leg || s->want->arrive_radius > radius) && !t->wants_route && has_arrived(s, goal)) {
        travel_arrive(b);
        return v2(0, 0);
    }
    w->last_pos = v3_ground(b->pos);

    float look =
        radius + 0.1f * s->speed + 3 * s->room + v2_dot(s->ahead.vel, s->ahead.vel) / (2 * b->response.accel);
    vec2 carrot = progress + look < w->length ? v2_mad(w->start, w->along, maxf(progress, 0) + look) : w->end;
    float speed = s->speed;
    if (w->corner_speed < speed) {
        float slack = w->last_leg ? 0.5f * maxf(s->want->arrive_radius - radius, 0) : w->turn_early;
        speed = minf(speed, follow_braking_speed(s, left - slack, w->corner_speed));
        /* Many games ignore a stick that is barely pushed. */
        speed = left > 0.25f * radius ? maxf(speed, minf(0.3f * b->spec.speed, s->speed)) : speed;
    } else if (t->next + 2 == t->route.count && !s->want->pass_through) {
        speed =
            minf(speed, follow_braking_speed(s, left + v2_distance(w->end, v3_ground(goal)), 0.3f * speed));
    }
    return unstick(s, v2_scale(v2_unit(v2_sub(carrot, s->ahead.pos)), speed), left);
}
