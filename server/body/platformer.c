/* A body that is seen from the side: it runs, jumps and climbs. This file follows the route from link to
 * link, stands and strolls without walking off ledges, and notices when the body gets nowhere. */
#include "body/platformer.h"

#include <string.h>

#define STUCK_SECONDS 1.5f
#define HOPELESS_SECONDS 4.f
#define HESITATION_SECONDS 8.f
enum { MOST_RESTARTS = 60 };

static bool init(body *b, fault *err) {
    platformer *p = b->state;
    if (!action_buttons(&b->actions, "jump", &p->jump_button))
        return fail(
            err, "unknown_button",
            "a platformer needs a button to jump with: add \"jump\" to the world's `buttons`, or map it "
            "in the spawn's `actions`, as in {jump: a}, or {jump: false} for a body that cannot jump");
    platformer_guess_physics(b);
    return true;
}

void platformer_run_to(leap *l, float x, float final) {
    const side_physics *physics = l->physics;
    float away = x - l->ahead.feet.x;
    float speed = side_approach_speed(physics, &l->ahead, fabsf(away), final, l->dt);
    if (l->want->pace > 0 && !physics->digital)
        speed = minf(speed, maxf(l->want->pace, 0.3f) * physics->speed);
    l->input.run = side_stick(physics, &l->ahead, copysignf(speed, away), l->dt);
}

/* Runs at `speed` for as long as it could still stop on the floor that it is on or over. */
static void keep_to_floor(leap *l, float speed) {
    const side_terrain *t = l->terrain;
    const side_state *s = &l->ahead;
    uint32_t track = platformer_track(l, s);
    side_place place;
    if (track == NO_ID && !s->climbing &&
        side_nearest_place(t, v2(s->feet.x, s->feet.y + t->height), false, &place))
        track = place.track;
    if (track >= t->platform_count) {
        l->input.run = side_stick(l->physics, s, 0, l->dt);
        return;
    }
    side_range safe = range_grown(side_safe_range(t, track), 0.3f * t->radius);
    safe.low -= t->tracks.items[track].ends[0] == END_WALL ? 100 * t->radius : 0;
    safe.high += t->tracks.items[track].ends[1] == END_WALL ? 100 * t->radius : 0;
    float most = side_approach_speed(l->physics, s, safe.high - s->feet.x, 0, l->dt);
    float least = -side_approach_speed(l->physics, s, s->feet.x - safe.low, 0, l->dt);
    if (!range_holds(range_grown(safe, 0.3f * t->radius), s->feet.x) && !s->climbing)
        l->input.run = side_stick_to(l->physics, s, range_clamp(safe, s->feet.x), l->dt);
    else if (speed != 0 || s->vel.x > 0.7f * most || s->vel.x < 0.7f * least ||
             (s->ledge != NO_ID && fabsf(s->vel.x) > 0.3f * l->physics->speed))
        l->input.run = side_stick(l->physics, s, clampf(speed, least, most), l->dt);
}

static void stroll(leap *l) {
    const intent *want = l->want;
    float pace = l->physics->digital || want->pace <= 0 ? 1 : want->pace;
    bool along = want->go == GO_ALONG && want->pace > 0;
    if (along && l->state->ladder != NO_ID && l->ahead.climbing) {
        side_range y = l->terrain->tracks.items[l->state->ladder].along;
        (void)crossing_climb(l, want->direction.y > 0 ? y.high : y.low);
        return;
    }
    keep_to_floor(l, along && fabsf(want->direction.x) > 0.1f
                         ? copysignf(pace * l->physics->speed, want->direction.x)
                         : 0);
}

static void start_over(leap *l) {
    body *b = l->body;
    l->state->crossing.phase = CROSS_NOT;
    if (++l->state->restarts > MOST_RESTARTS) {
        travel_give_up(b, "it keeps finding itself off its route");
        return;
    }
    b->travel.status = TRAVEL_PLANNING;
    travel_replan(b);
}

static void note_headway(leap *l) {
    platformer *p = l->state;
    vec2 pos = v3_ground(l->body->pos);
    bool trying = platformer_sent(p, 0).run != 0 || platformer_sent(p, 0).climb != 0;
    float moved = p->ladder != NO_ID ? v2_distance(pos, p->anchor) : fabsf(pos.x - p->anchor.x);
    if (moved > minf(0.25f * l->terrain->radius, 0.02f * l->physics->speed)) {
        p->anchor = pos;
        p->stalled = 0;
    } else if (trying || p->stalled > 0) {
        p->stalled += l->dt;
    }
    if (l->body->travel.status != TRAVEL_MOVING)
        p->stalled = p->hindered = 0;
}

static void report(leap *l, const char *type) {
    event_begin(l->tick->events, type, l->body->id);
    event_point(l->tick->events, "pos", l->body->pos);
}

static void check_freed(leap *l) {
    platformer *p = l->state;
    travel *t = &l->body->travel;
    if (p->hindered > 0)
        p->hindered += l->dt;
    if (has_footing(&p->now) && (p->hindered > 0 || p->reported) && p->backing_off <= 0 &&
        v2_distance(p->now.feet, p->hindrance) > 3 * l->terrain->radius + 0.3f * l->physics->speed) {
        if (p->reported && t->status != TRAVEL_GAVE_UP)
            report(l, "freed");
        p->reported = t->stuck = false;
        p->hindered = 0;
    }
    if (!p->reported && p->hindered == 0)
        p->hindrance = p->now.feet;
}

/* Something that is not in the level stops it: another body, a crate, a step. It jumps, then backs off and
 * jumps from further away, and in the end supposes a wall there. */
static void mind_headway(leap *l, float x) {
    platformer *p = l->state;
    body *b = l->body;
    float way = x < p->now.feet.x ? -1 : 1, radius = l->terrain->radius;
    if (p->backing_off > 0) {
        p->backing_off -= l->dt;
        l->input = (side_input){0};
        keep_to_floor(l, -way * l->physics->speed);
        return;
    }
    if (p->stalled < p->patience + l->lag + 0.15f || !has_footing(&p->now) ||
        (p->ladder == NO_ID && fabsf(x - p->now.feet.x) < 0.2f * radius && p->stalled < 1))
        return;
    if (p->hindered == 0)
        p->hindrance = p->now.feet;
    p->hindered += l->dt;
    if (p->hindered > STUCK_SECONDS && !b->travel.stuck) {
        b->travel.stuck = p->reported = true;
        report(l, "stuck");
        event_word(l->tick->events, "why",
                   p->ladder != NO_ID ? "it makes no headway on the ladder"
                                      : "something that is not in the level is in its way");
    }
    if (p->hindered > HOPELESS_SECONDS) {
        vec3 ahead = p->ladder != NO_ID
                         ? v3(b->pos.x, b->pos.y + platformer_sent(p, 0).climb * l->terrain->height, 0)
                         : v3(b->pos.x + 1.6f * way * radius, b->pos.y, 0);
        vec3 above = v3(ahead.x, ahead.y - l->terrain->height, 0);
        if (!travel_guess_obstacle(b, l->want, ahead, radius / 2) ||
            (p->ladder == NO_ID && !travel_guess_obstacle(b, l->want, above, radius / 2)))
            travel_give_up(b, "it is stuck, and has run out of ways to try");
        p->crossing.phase = CROSS_NOT;
        p->hindered = p->stalled = 0;
    } else if (p->ladder == NO_ID) {
        /* Two bots that block each other must not do the same thing at the same time. */
        p->patience = rng_range(&b->random, 0, 0.3f);
        p->stalled = 0;
        if ((p->hindered > STUCK_SECONDS / 2 && rng_below(&b->random, 3) == 0) || !crossing_bounce(l, x))
            p->backing_off = rng_range(&b->random, 0.1f, 0.3f);
    }
}

/* Starts the jump over the next thing that it believes to stand between here and `x`, if that is near. */
static bool hops_obstacle(leap *l, uint32_t track, float x) {
    const nav_overlay *beliefs = &l->want->beliefs;
    if (!overlay_has_obstacles(beliefs) || l->ahead.ledge == NO_ID)
        return false;
    float here = l->ahead.feet.x, way = x < here ? -1 : 1;
    float far = here + way * minf(fabsf(x - here), l->physics->speed + 4 * l->terrain->radius);
    side_range along = {minf(here, far), maxf(here, far)};
    const nav_obstacle *first = NULL;
    overlay_cursor near = overlay_near(beliefs, OBSTACLE_BLOCKS | OBSTACLE_AVOID, l->ahead.feet,
                                       v2(far, l->ahead.feet.y), 2 * l->terrain->height);
    for (const nav_obstacle *o; (o = overlay_next(&near));)
        if (range_holds(along, (o->low.x + o->high.x) / 2) && side_touches(l->terrain, track, along, o) &&
            (!first || (o->low.x - first->low.x) * way < 0))
            first = o;
    side_link hop;
    if (!first || !side_hop(l->space, beliefs, track, first, way, &hop))
        return false;
    crossing_begin(l, &hop, NO_LINK, x);
    return true;
}

static void finish_route(leap *l, uint32_t track, vec2 end) {
    body *b = l->body;
    platformer *p = l->state;
    const intent *want = l->want;
    const side_terrain *t = l->terrain;
    float near = want->arrive_radius > t->radius ? want->arrive_radius - t->radius / 2 : t->radius / 2;
    bool ladder = t->tracks.items[track].ladder;
    if (ladder) {
        p->ladder = track;
        (void)crossing_climb(l, end.y);
    } else {
        side_range safe = side_safe_range(t, track);
        float firm =
            range_clamp(range_meet(range_grown(safe, 0.7f * t->radius), t->tracks.items[track].along), end.x);
        near = maxf(near, fabsf(firm - end.x) + 0.15f * t->radius);
        platformer_run_to(l, firm,
                          want->pass_through &&
                                  range_holds(range_grown(safe, -0.3f * l->physics->speed), firm)
                              ? l->physics->speed
                              : 0);
    }
    near = maxf(near, l->physics->digital * 0.8f * l->physics->speed * l->dt);
    float off = ladder ? fabsf(p->now.feet.y - end.y) : fabsf(p->now.feet.x - end.x);
    float slide = l->ahead.vel.x * fabsf(l->ahead.vel.x) / (2 * maxf(l->physics->accel, l->physics->brake));
    if (!ladder && !want->pass_through)
        off = maxf(off, fabsf(l->ahead.feet.x + slide - end.x));
    if (b->travel.status != TRAVEL_MOVING || off > near || !has_footing(&p->now) ||
        platformer_track(l, &p->now) != track)
        return;
    /* A goal that hangs over the floor, such as a coin, is worth a jump. */
    float over = b->pos.y - want->goal.y - maxf(maxf(want->arrive_radius, t->radius), t->height / 2);
    if (!ladder && over > 0.1f * t->height && over < side_jump_height(l->physics) + t->height / 2 &&
        fabsf(want->goal.x - end.x) < near + t->radius && p->leapt_on_trip != want->trip + 1 &&
        l->ahead.ledge != NO_ID && nav_sight(b->space, NULL, b->pos, want->goal)) {
        p->leapt_on_trip = want->trip + 1;
        if (crossing_bounce(l, end.x)) {
            p->crossing.pilot.apex = p->now.feet.y - over - t->height / 2;
            return;
        }
    }
    travel_arrive(b);
}

static uint32_t final_track(leap *l) {
    platformer *p = l->state;
    const travel *t = &l->body->travel;
    vec3 end = t->route.items[t->route.count - 1].pos;
    side_place place;
    if (p->end_track == NO_ID || end.x != p->end.x || end.y != p->end.y) {
        p->end = v3_ground(end);
        bool ladder = t->route.items[t->route.count - 1].how == CROSS_LADDER;
        p->end_track =
            side_nearest_place(l->terrain, side_feet(l->terrain, end), ladder, &place) ? place.track : NO_ID;
        if (ladder && t->route.count > 2)
            p->end_track = side_link_of(l->space, &t->route.items[t->route.count - 2])->to.track;
    }
    return p->end_track;
}

static uint32_t track_below(const leap *l, const side_state *s) {
    uint32_t ledge = side_ledge_under(l->terrain, s->room, s->feet.x);
    return ledge == NO_ID ? NO_ID : l->terrain->ledges.items[ledge].track;
}

/* Whether the body is on the track that its route goes along here, or will come down on it. If it has landed
 * elsewhere, it plans again. */
static bool is_on_course(leap *l, uint32_t track) {
    platformer *p = l->state;
    const side_terrain *t = l->terrain;
    const side_track *on = &t->tracks.items[track];
    if (on->ladder) {
        if (fabsf(p->now.feet.x - on->x) < 2 * on->grip + t->radius + l->lag * l->physics->speed &&
            range_holds(range_grown(on->along, t->height + l->lag * l->physics->launch), p->now.feet.y))
            return true;
    } else if (platformer_track(l, &p->now) == track ||
               (p->ladder != NO_ID && track_below(l, &p->now) == track) ||
               (p->now.ledge == NO_ID && p->ladder == NO_ID && platformer_track(l, &l->ahead) == track)) {
        return true;
    }
    if (!has_footing(&p->now)) {
        if (on->ladder || p->now.feet.y > side_track_place(t, track, p->now.feet.x).feet.y)
            keep_to_floor(l, 0);
        else
            platformer_run_to(l, range_clamp(side_safe_range(t, track), l->ahead.feet.x), 0);
        return false;
    }
    if (on->ladder && p->last_link != NO_LINK)
        crossing_blame(l, p->last_link, CROSS_LADDER, p->last_from, p->last_to);
    p->last_link = NO_LINK;
    /* From a crate, a lift or a ladder, the way to the route's start is sideways. */
    if (p->now.ledge == NO_ID && !on->ladder && l->body->travel.next <= 2 && p->stalled < HOPELESS_SECONDS) {
        p->ladder = NO_ID;
        platformer_run_to(l, range_clamp(side_safe_range(t, track), l->ahead.feet.x), 0);
        /* With nowhere further to go sideways, the floor must be just above. */
        if (l->input.run == 0) {
            p->stalled += l->dt;
            l->input.jump = p->stalled - floorf(p->stalled) > 0.5f;
        } else {
            mind_headway(l, range_clamp(side_safe_range(t, track), l->ahead.feet.x));
        }
        return false;
    }
    p->ladder = NO_ID;
    p->restarts += p->stalled >= HOPELESS_SECONDS ? MOST_RESTARTS / 2 : 0;
    start_over(l);
    return false;
}

/* Where it will want to be after crossing to step `at`, along the far track. */
static float onward_from(const leap *l, uint32_t at, const side_link *link) {
    const route *r = &l->body->travel.route;
    vec2 next = side_feet(l->terrain, r->items[at + 1].pos);
    if (l->terrain->tracks.items[link->to.track].ladder)
        return next.y;
    const side_link *after = at + 2 < r->count ? side_link_of(l->space, &r->items[at + 2]) : NULL;
    float speed = after ? after->flight.speed : 0;
    if (after && after->how == CROSS_LIFT)
        return link->to.feet.x;
    return next.x - copysignf(side_run_up(l->physics, speed), speed);
}

/* Whether it is on a ladder that its route does not use, as after a new order. */
static bool hangs_over_floor(const leap *l, uint32_t track) {
    const side_terrain *t = l->terrain;
    const side_state *s = &l->state->now;
    float stride = (l->lag + l->dt) * l->physics->climb_speed;
    if (s->ledge != NO_ID || s->cuttable ||
        side_track_place(t, track, s->feet.x).feet.y - s->feet.y < 0.2f * t->height + stride)
        return false;
    side_slice ladders = t->rooms.items[s->room].ladders;
    for (uint32_t i = 0; i < ladders.count && (s->climbing || platformer_sent(l->state, 0).climb > 0); i++) {
        const side_track *ladder = &t->tracks.items[t->room_ladders.items[ladders.first + i]];
        if (fabsf(s->feet.x - ladder->x) < 1.25f * ladder->grip + t->radius)
            return true;
    }
    return false;
}

/* Whoever it pursues may not stay down there, so it waits before a link that gives up half of the level. */
static bool hesitates(leap *l, const side_link *link) {
    platformer *p = l->state;
    if (!l->want->pursues || !link ||
        2 * side_count_reached(l->space, link->to.track) > side_count_reached(l->space, link->from.track)) {
        p->hesitated = 0;
        return false;
    }
    p->hesitated += l->dt;
    if (p->hesitated > HESITATION_SECONDS)
        return false;
    p->crossing.phase = CROSS_NOT;
    p->stalled = 0;
    keep_to_floor(l, 0);
    return true;
}

static void follow_route(leap *l) {
    platformer *p = l->state;
    travel *t = &l->body->travel;
    crossing_state *c = &p->crossing;

    uint32_t at = t->next + (t->route.items[t->next].link == NO_LINK);
    const side_link *link = at + 1 < t->route.count ? side_link_of(l->space, &t->route.items[at]) : NULL;
    uint32_t track = link ? link->from.track : final_track(l);
    if (track == NO_ID || !is_on_course(l, track))
        return;
    vec2 target = link ? link->from.feet : side_feet(l->terrain, t->route.items[t->route.count - 1].pos);
    bool ladder = l->terrain->tracks.items[track].ladder;
    p->ladder = ladder ? track : NO_ID;
    if (hesitates(l, link))
        return;
    if ((c->phase != CROSS_NOT && c->number == NO_LINK) || (!ladder && hops_obstacle(l, track, target.x))) {
        target = c->link.from.feet;
    } else if (link && c->phase == CROSS_NOT) {
        crossing_begin(l, link, t->route.items[at].link, onward_from(l, at, link));
        c->step = at;
    }
    if (c->phase == CROSS_NOT)
        finish_route(l, track, target);
    else
        crossing_continue(l);
    if (p->ladder == NO_ID && c->phase < CROSS_MAKING && hangs_over_floor(l, track))
        l->input.climb = 1;
    if (t->status == TRAVEL_MOVING && c->phase < CROSS_MAKING &&
        (c->phase == CROSS_NOT || c->link.how != CROSS_LIFT))
        crowd_mind(l, target.x);
    if (t->status == TRAVEL_MOVING && c->phase < CROSS_MAKING &&
        !(c->phase == CROSS_RUN_UP && c->link.how == CROSS_LIFT))
        mind_headway(l, l->input.run != 0 && fabsf(target.x - p->now.feet.x) < l->terrain->radius
                            ? p->now.feet.x + l->input.run * l->terrain->radius
                            : target.x);
}

static void adopt_space(leap *l) {
    platformer *p = l->state;
    if (p->space)
        overlay_open_links(&l->want->beliefs, l->space->portal_count);
    p->space = l->body->space;
    p->now.room = p->now.ledge = p->ladder = p->end_track = NO_ID;
    p->last_link = NO_LINK;
    p->crossing.phase = CROSS_NOT;
    p->yielding = 0;
    memset(p->failures, 0, sizeof p->failures);
}

/* Before it calls a goal unreachable, it measures its own jump once, and tries the links that failed on
 * earlier trips again. */
static void doubt_dead_end(leap *l) {
    platformer *p = l->state;
    body *b = l->body;
    if (p->doubted == b->travel.request + 1)
        return;
    p->doubted = b->travel.request + 1;
    bool connected = nav_connected(b->space, b->pos, l->want->goal);
    if (!connected && (platformer_begin_trials(l) || platformer_suppose_coyote(l))) {
        travel_replan(b);
    } else if (l->want->beliefs.closed_links.count && p->closed_on_trip != b->travel.trip + 1) {
        p->closed_on_trip = b->travel.trip + 1;
        overlay_open_links(&l->want->beliefs, 0);
        travel_replan(b);
    }
}

static void steer(leap *l) {
    platformer *p = l->state;
    travel *t = &l->body->travel;
    crossing_state *c = &p->crossing;
    if (p->trip != t->trip)
        p->restarts = 0;
    if (l->body->jumped)
        p->yielding = 0;
    p->trip = t->trip;
    note_headway(l);
    check_freed(l);
    if (l->body->jumped && (c->phase == CROSS_NOT || c->link.kind != LINK_PORTAL)) {
        /* It has probably died: of this link, or of where the last one left it. */
        if (c->phase >= CROSS_RUN_UP)
            crossing_end(l, false);
        else if (p->last_link != NO_LINK && p->since_link < 1)
            crossing_blame(l, p->last_link, CROSS_JUMP, p->last_from, p->last_to);
        p->last_link = NO_LINK;
    }
    /* A link counts as made once the body has lived with it for a moment. */
    p->since_link += p->ladder == NO_ID ? l->dt : 0;
    for (int i = 0; i < FAILURES_KEPT && p->since_link > 1; i++)
        p->failures[i].count *= p->failures[i].link != p->last_link;
    if (t->status == TRAVEL_UNREACHABLE)
        doubt_dead_end(l);
    if (c->phase >= CROSS_MAKING) {
        crossing_continue(l);
        if (c->phase != CROSS_NOT || l->input.climb != 0)
            return;
        l->input = (side_input){0};
    }
    if (platformer_try_jumps(l))
        return;
    /* Planning was put off in the air, and the old route may be about to start another jump. */
    if (t->wants_route && has_footing(&p->now) && !l->body->reshaped)
        travel_plan(l->body, l->want, l->tick);
    /* A link that it has not yet started across belongs to the route. */
    if (c->phase < CROSS_MAKING && (t->status != TRAVEL_MOVING || c->version != t->route_version))
        c->phase = CROSS_NOT;
    if (t->status == TRAVEL_MOVING && crowd_yields(l))
        return;
    if (t->status == TRAVEL_MOVING)
        follow_route(l);
    else if (t->status == TRAVEL_ARRIVED && !l->want->pass_through &&
             l->want->arrive_radius <= l->terrain->radius &&
             final_track(l) == platformer_track(l, &l->ahead) && p->end_track != NO_ID)
        finish_route(l, p->end_track, side_feet(l->terrain, t->route.items[t->route.count - 1].pos));
    else
        stroll(l);
    if (p->now.ledge != NO_ID && p->still > 0 && c->phase < CROSS_RUN_UP && p->learning.unsettled)
        platformer_reshape(l);
}

/* A stunned body drops what it was doing, and plans again from wherever it ends up. */
static void sit_out(leap *l) {
    platformer *p = l->state;
    if (p->crossing.phase != LIFT_RIDING && p->crossing.phase != CROSS_NOT) {
        p->crossing.phase = CROSS_NOT;
        if (l->body->travel.status == TRAVEL_MOVING)
            travel_replan(l->body);
    }
    if (p->learning.trial != TRIAL_NOT_MADE && p->learning.trial != TRIAL_DONE)
        platformer_restart_trials(l);
    p->stalled = p->hindered = p->backing_off = 0;
}

/* With no level there are no floors to know of, so all that it can do is run. */
static void drive_in_the_open(body *b, const intent *want, controller *out) {
    float away = want->go == GO_TO      ? want->goal.x - b->pos.x
                 : want->go == GO_ALONG ? want->direction.x * b->spec.speed
                                        : 0;
    b->travel.busy = false;
    if (b->travel.status == TRAVEL_MOVING && fabsf(away) <= maxf(want->arrive_radius, b->spec.radius))
        travel_arrive(b);
    if (want->go == GO_ALONG || b->travel.status == TRAVEL_MOVING)
        out->move.x = b->spec.digital ? copysignf(1, away) : clampf(5 * away / b->spec.speed, -1, 1);
}

static void drive(body *b, intent *want, const body_tick *tick, controller *out) {
    platformer *p = b->state;
    const side_space *space = side_space_of(b->space);
    if (!space) {
        drive_in_the_open(b, want, out);
        return;
    }
    leap l = {b, p, want, tick, space, &space->terrain, &p->physics, tick->scene->dt};
    if (p->space != b->space)
        adopt_space(&l);
    b->travel.busy = false;
    if (!platformer_watch(&l))
        return;
    if (b->stunned)
        sit_out(&l);
    else
        steer(&l);
    platformer_record(&l);
    bool trying = p->learning.trial != TRIAL_NOT_MADE && p->learning.trial != TRIAL_DONE;
    b->travel.busy = trying || b->reshaped || p->crossing.phase >= CROSS_MAKING ||
                     (p->off_ground > 0 && p->off_ground < 3);
    out->move = v2(l.input.run, l.input.climb);
    tick->stance->wish.x = (float)((l.input.run > 0) - (l.input.run < 0));
    out->buttons |= l.buttons | (l.input.jump ? p->jump_button : 0);
}

/* A player in the air is met where it will land. One that may yet clear a gap is not looked for at the
 * bottom. */
static vec3 intercept(const body *b, vec3 pos, vec3 vel, vec3 so_far) {
    const side_space *space = side_space_of(b->space);
    side_place place;
    if (!space || vel.y == 0 ||
        (side_locate(space, pos, &place) && space->terrain.tracks.items[place.track].ladder))
        return pos;
    if (!side_comes_down(space, pos, vel, &place))
        return so_far;
    vec3 landing = side_centre(&space->terrain, place.feet);
    float floor_y = so_far.y + space->terrain.height;
    bool over_a_gap = pos.y < floor_y && landing.y > floor_y;
    return over_a_gap || !nav_connected(b->space, b->pos, landing) ? so_far : landing;
}

const mover platformer_mover = {
    .state_size = sizeof(platformer), .init = init, .drive = drive, .intercept = intercept};
