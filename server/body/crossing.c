/* The steps of a ground route that are not plain walking: a level's jumps, drops, ladders, lifts, doors,
 * teleports and actions. One that fails is tried again, and then reported and left out of the bot's routes.
 */
#include "body/walker.h"

#define LIFT_SECONDS 40.f
enum { MOST_ATTEMPTS = 3 };
enum { LIFT_WAIT, LIFT_BOARD, LIFT_RIDE, LIFT_LEAVE };

static const level_portal *portal_of(const body *b, const route_step *step) {
    const level *l = nav_level(b->space);
    return step->link < l->portals.count ? &l->portals.items[step->link] : NULL;
}

static void press(stride *s, const char *action) {
    uint32_t mask;
    if (action && action_buttons(&s->body->actions, action, &mask))
        s->state->buttons |= mask;
}

/* A moment's press every second. */
static void press_now_and_then(stride *s, const char *action) {
    if (s->state->phase_time - floorf(s->state->phase_time) < 0.1f + s->dt)
        press(s, action);
}

static vec2 head_for(const stride *s, vec3 place, bool stop) {
    vec2 to = v2_sub(v3_ground(place), s->ahead.pos);
    float speed = s->body->spec.speed;
    return v2_scale(v2_unit(to), stop ? minf(speed, follow_braking_speed(s, v2_length(to), 0)) : speed);
}

static uint32_t lift_row(const stride *s, const level_portal *portal) {
    return portal && portal->entity != NO_ID ? scene_row(s->tick->scene, portal->entity) : NO_ENTITY;
}

static float lift_half_width(const stride *s, uint32_t row) {
    const entity_table *table = &s->tick->scene->entities;
    return maxf(maxf(table->size[row].x, table->size[row].y) / 2,
                maxf(table->radius[row], s->body->spec.radius));
}

float crossing_standoff(const stride *s) {
    const route_step *step = &s->body->travel.route.items[s->body->travel.next + 1];
    uint32_t row = step->how == CROSS_LIFT ? lift_row(s, portal_of(s->body, step)) : NO_ENTITY;
    return row == NO_ENTITY ? 0 : 2 * s->body->spec.radius;
}

/* A bot sees whether the lift is at the landing that it stands on, and no more. */
static bool lift_is_at(const stride *s, uint32_t row, vec3 landing) {
    const entity_table *table = &s->tick->scene->entities;
    const body *b = s->body;
    float floor = table->pos[row].z + table->size[row].z / 2;
    bool flush = s->tick->scene->axes.dims == 2 ||
                 fabsf(floor - (landing.z - b->spec.shape.height / 2)) < b->spec.shape.step;
    return flush && v2_distance(v3_ground(table->pos[row]), v3_ground(landing)) <
                        1.5f * lift_half_width(s, row) + 3 * b->spec.radius;
}

static vec2 ride_lift(stride *s, const route_step *step, const level_portal *portal) {
    walker *w = s->state;
    uint32_t row = lift_row(s, portal);
    const char *call = portal && portal->press ? portal->press : "use";
    if (row == NO_ENTITY) {
        /* With no entity to watch, it stands at the entry until it finds itself on the exit's floor. */
        bool there = fabsf(s->body->pos.z - step->pos.z) < s->body->spec.shape.step;
        if (!there)
            press_now_and_then(s, call);
        return head_for(s, there ? step->pos : step[-1].pos, true);
    }
    vec3 lift = s->tick->scene->entities.pos[row];
    bool aboard = v2_distance(v3_ground(lift), v3_ground(s->body->pos)) <
                  maxf(lift_half_width(s, row) - s->body->spec.radius, 0.5f * s->body->spec.radius);
    if (w->phase <= LIFT_BOARD)
        w->phase = aboard && w->phase == LIFT_BOARD   ? LIFT_RIDE
                   : lift_is_at(s, row, step[-1].pos) ? LIFT_BOARD
                                                      : LIFT_WAIT;
    else if (lift_is_at(s, row, step->pos))
        w->phase = LIFT_LEAVE;
    vec3 lift_vel = s->tick->scene->entities.vel[row];
    if ((w->phase == LIFT_WAIT || w->phase == LIFT_RIDE) && v3_dot(lift_vel, lift_vel) == 0)
        press_now_and_then(s, call);
    return w->phase == LIFT_WAIT ? v2(0, 0) : head_for(s, w->phase == LIFT_LEAVE ? step->pos : lift, true);
}

static void fail_crossing(stride *s, const route_step *step) {
    body *b = s->body;
    b->travel.busy = false;
    if (++s->state->attempts >= MOST_ATTEMPTS) {
        s->state->attempts = 0;
        s->tick->events->text.failed |= !overlay_close_link(&s->want->beliefs, step->link);
        event_begin(s->tick->events, "stuck", b->id);
        event_point(s->tick->events, "pos", step[-1].pos);
        event_text(s->tick->events, "why", "the %s to %s failed %d times; it will go another way",
                   crossing_names[step->how], axes_text(s->tick->scene->axes, step->pos).text, MOST_ATTEMPTS);
    }
    b->travel.status = TRAVEL_PLANNING;
    travel_replan(b);
}

vec2 crossing_steer(stride *s) {
    body *b = s->body;
    walker *w = s->state;
    const route_step *step = &b->travel.route.items[b->travel.next];
    const level_portal *portal = portal_of(b, step);
    const char *action = portal ? portal->press : NULL;
    float hold = portal ? portal->hold_seconds : 0, radius = b->spec.radius;
    b->travel.busy = true;
    w->phase_time += s->dt;

    float near = step->how == CROSS_TELEPORT ? 4 * radius : radius + b->spec.speed * s->dt;
    bool landed = fabsf(b->pos.z - step->pos.z) < 0.4f * b->spec.shape.height;
    if (landed && v2_distance(v3_ground(b->pos), v3_ground(step->pos)) < near && w->phase_time > hold) {
        w->attempts = 0;
        follow_next_step(s);
        return head_for(s, b->travel.route.items[b->travel.next].pos, true);
    }
    float allowed =
        2 + hold + 2 * b->response.lag +
        (step->how == CROSS_TELEPORT ? 0 : 3 * v3_distance(step[-1].pos, step->pos) / b->spec.speed);
    if (w->phase_time > (step->how == CROSS_LIFT ? LIFT_SECONDS : allowed)) {
        fail_crossing(s, step);
        return v2(0, 0);
    }

    switch (step->how) {
    case CROSS_LIFT:
        return ride_lift(s, step, portal);
    case CROSS_TELEPORT:
        press_now_and_then(s, action);
        return head_for(s, step[-1].pos, true);
    case CROSS_JUMP:
        if (w->phase_time <= maxf(hold, 0.4f))
            press(s, action ? action : "jump");
        return head_for(s, step->pos, true);
    case CROSS_DOOR:
        press_now_and_then(s, action ? action : "use");
        return head_for(s, step->pos, false);
    default:
        if (w->phase_time <= maxf(hold, 0.1f) + s->dt)
            press(s, action);
        return head_for(s, step->pos, step->how != CROSS_LADDER);
    }
}
