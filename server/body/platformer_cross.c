/* Crosses the links of a route: the run-up, take-off and flight of a jump or a drop, the steps onto and off
 * ladders, and the level's own portals. A link that fails is tried again, then reported and avoided. */
#include "body/platformer.h"

enum { MOST_ATTEMPTS = 3, MOST_RISKY_ATTEMPTS = 5, MOST_BALKS = 2 };

void crossing_begin(leap *l, const side_link *link, uint32_t number, float onward) {
    l->state->crossing =
        (crossing_state){CROSS_APPROACH, *link, number, l->body->travel.route_version, .onward = onward};
    crossing_state *c = &l->state->crossing;
    float slowest = minf(0.3f * l->physics->speed, l->physics->climb_speed);
    c->allowed = 6 + 2 * v2_distance(l->ahead.feet, link->from.feet) / slowest;
    for (int i = 0; i < FAILURES_KEPT; i++)
        c->failures += l->state->failures[i].link == number ? l->state->failures[i].count : 0;
    /* A short jump that has failed is tried higher. */
    c->link.flight.rise *= 1 + 0.15f * (float)c->failures;
}

void crossing_press(leap *l, const char *action) {
    uint32_t mask;
    if (action && action_buttons(&l->body->actions, action, &mask)) {
        l->buttons |= mask & ~l->state->jump_button;
        l->input.jump |= (mask & l->state->jump_button) != 0;
    }
}

static bool fails_too_often(platformer *p, uint32_t number, uint32_t most) {
    int at = 0;
    while (at < FAILURES_KEPT - 1 && (p->failures[at].link != number || !p->failures[at].count))
        at++;
    uint32_t count = p->failures[at].link == number ? p->failures[at].count + 1 : 1;
    for (; at; at--)
        p->failures[at] = p->failures[at - 1];
    p->failures[0].link = number;
    p->failures[0].count = count % most;
    return count == most;
}

void crossing_blame(leap *l, uint32_t number, crossing how, vec2 from, vec2 to) {
    body *b = l->body;
    platformer *p = l->state;
    uint32_t most = p->crossing.link.risk >= RISK_HIGH ? MOST_RISKY_ATTEMPTS : MOST_ATTEMPTS;
    if (!fails_too_often(p, number, most))
        return;
    vec3 start = side_centre(l->terrain, from), end = side_centre(l->terrain, to);
    if (number != NO_LINK) {
        l->tick->events->text.failed |= !overlay_close_link(&l->want->beliefs, number);
        p->closed_on_trip = b->travel.trip + 1;
    } else { /* what it failed to hop over must be taller than it looks */
        vec3 over = v3((start.x + end.x) / 2, p->crossing.link.top - l->terrain->height / 2, 0);
        if (!travel_guess_obstacle(b, l->want, over, l->terrain->radius))
            travel_give_up(b, "it keeps failing to jump over what is in its way");
    }
    p->reported = true;
    event_begin(l->tick->events, "stuck", b->id);
    event_point(l->tick->events, "pos", start);
    event_text(l->tick->events, "why", "the %s to %s failed %u times; it will look for another way",
               crossing_names[how], axes_text(l->tick->scene->axes, end).text, most);
}

void crossing_end(leap *l, bool made) {
    platformer *p = l->state;
    crossing_state *c = &p->crossing;
    travel *t = &l->body->travel;
    c->phase = CROSS_NOT;
    p->stalled = 0;
    p->last_link = made ? c->number : NO_LINK;
    p->last_from = c->link.from.feet;
    p->last_to = c->link.to.feet;
    p->since_link = 0;
    if (!made || !l->terrain->tracks.items[c->link.to.track].ladder)
        p->ladder = NO_ID;
    if (c->link.how == CROSS_WALK && c->number == NO_LINK)
        return; /* a bounce */
    crowd_note_crossing(l, made);
    if (!made && !c->bumped)
        crossing_blame(l, c->number, c->link.how, c->link.from.feet, c->link.to.feet);

    if (t->status != TRAVEL_MOVING || t->route_version != c->version)
        return;
    if (!made) {
        t->status = TRAVEL_PLANNING;
        travel_replan(l->body);
    } else if (c->number != NO_LINK) {
        t->next = c->step + 1;
    }
}

/* How a body moves sideways on a ladder is anyone's guess, and many games let go when it does. So it goes
 * only when it has to, in short steps, and sees the end of each before the next. */
static void centre_on_ladder(leap *l, const side_track *ladder, bool snagged) {
    platformer *p = l->state;
    const side_physics *physics = l->physics;
    if (!p->now.climbing) {
        p->pulse = 0;
        l->input.run = fabsf(l->ahead.vel.x) > 0.1f * physics->speed ||
                               fabsf(l->ahead.feet.x - ladder->x) > 0.5f * ladder->grip
                           ? side_stick_to(physics, &l->ahead, ladder->x, l->dt)
                           : 0;
        if (!snagged || l->input.run != 0)
            return;
    }
    float away = ladder->x - l->body->pos.x, stride = physics->speed * l->dt;
    float enough =
        snagged ? 0.003f * l->terrain->radius : maxf(0.25f * ladder->grip, physics->digital * 0.5f * stride);
    if (p->pulse == 0 && fabsf(away) > enough) {
        p->pulse = (int)clampf(fabsf(away) / stride, 1, 8);
        p->pulse_run = copysignf(physics->digital ? 1 : clampf(fabsf(away) / stride, 0.3f, 1), away);
    }
    if (p->pulse > 0) {
        l->input.run = p->pulse_run;
        p->pulse = p->pulse > 1 ? p->pulse - 1 : -l->body->response.lag_ticks;
    } else if (p->pulse < 0) {
        p->pulse++;
    }
}

bool crossing_climb(leap *l, float y) {
    const side_track *ladder = &l->terrain->tracks.items[l->state->ladder];
    const side_physics *physics = l->physics;
    const side_state *s = &l->ahead;
    float away = y - s->feet.y, stride = physics->climb_speed * l->dt;
    bool there = fabsf(away) <= maxf(0.6f * stride, 0.01f * l->terrain->height) ||
                 (s->ledge != NO_ID && fabsf(away) <= l->terrain->blur);
    if (!there)
        l->input.climb = copysignf(physics->digital ? 1 : clampf(fabsf(away) / stride, 0.6f, 1), away);
    centre_on_ladder(l, ladder, !there && l->state->stalled > l->lag + 0.1f);
    if (!s->climbing && s->ledge == NO_ID && l->input.climb == 0)
        l->input.climb = -1; /* it has yet to take hold */
    return there;
}

static void launch(leap *l, float aim) {
    crossing_state *c = &l->state->crossing;
    c->phase = CROSS_MAKING;
    c->seconds = c->until_check = 0;
    c->pilot = side_pilot_begin(&c->link.flight, &l->ahead, aim);
    l->input = side_pilot_steer(&c->pilot, &c->link.flight, l->physics, &l->ahead, l->dt);
}

bool crossing_bounce(leap *l, float x) {
    uint32_t track = platformer_track(l, &l->ahead);
    if (!has_footing(&l->ahead) || l->physics->launch == 0 || track >= l->terrain->platform_count)
        return false;
    float reach = 1.5f * l->physics->speed * l->physics->launch / l->physics->gravity;
    side_place here = {track, l->ahead.feet};
    side_place there =
        side_track_place(l->terrain, track, clampf(x, here.feet.x - reach, here.feet.x + reach));
    side_link link = {LINK_FLIGHT, CROSS_WALK, RISK_NONE, NO_ID, here, there, .flight.rise = INFINITY};
    side_state s = l->ahead;
    if (!side_fly(l->terrain, l->physics, &link.flight, &s, there.feet.x, track, l->dt) &&
        (s.hurt || s.feet.y > here.feet.y))
        return false;
    crossing_begin(l, &link, NO_LINK, x);
    launch(l, there.feet.x);
    return true;
}

/* Takes off now if the forecast says that it would work with the link's own margin for error. It lands as far
 * on toward the next step as is safe, so as not to brake in the air. */
static bool leaves_in_stride(leap *l) {
    const crossing_state *c = &l->state->crossing;
    const side_link *link = &c->link;
    if (link->risk > RISK_SOME || c->failures == 1 || c->number == NO_LINK ||
        (l->ahead.held && link->flight.rise > 0))
        return false;
    float radius = l->terrain->radius, aim = link->to.feet.x;
    side_range free = range_grown(link->flight.landing, -radius);
    if (range_width(free) > 0 && (range_clamp(free, c->onward) - aim) * (c->onward - aim) > 0)
        aim = clampf(range_clamp(free, c->onward), aim - 6 * radius, aim + 6 * radius);
    float dt = maxf(l->dt, l->physics->launch / l->physics->gravity / 16);
    if (!side_flies_in_doubt(l->terrain, l->physics, &link->flight, &l->ahead, aim, link->to.track, dt,
                             link->risk == RISK_NONE ? DOUBT_WIDE : DOUBT_NARROW))
        return false;
    launch(l, aim);
    return true;
}

static bool would_work(const leap *l) {
    const crossing_state *c = &l->state->crossing;
    side_state s = l->ahead;
    return c->number == NO_LINK || side_fly(l->terrain, l->physics, &c->link.flight, &s, c->link.to.feet.x,
                                            c->link.to.track, l->dt) > 0;
}

static void take_off_standing(leap *l) {
    crossing_state *c = &l->state->crossing;
    const side_physics *physics = l->physics;
    float x = c->link.from.feet.x, off = fabsf(x - l->ahead.feet.x), stride = physics->speed * l->dt;
    platformer_run_to(l, x, 0);
    c->near_seconds += off < 0.3f * l->terrain->radius + stride ? l->dt : 0;
    bool at_rest = fabsf(l->ahead.vel.x) < 0.1f * physics->speed;
    bool placed = at_rest && (off < 0.04f * l->terrain->radius || (l->input.run == 0 && c->near_seconds > 0));
    if (c->near_seconds > 1.2f || (placed && would_work(l)))
        launch(l, c->link.to.feet.x);
    else if (placed) /* it shuffles, which a keyboard needs to get any nearer */
        l->input.run = copysignf(physics->digital ? 1 : 0.3f, x - l->ahead.feet.x);
}

static void take_off_running(leap *l) {
    crossing_state *c = &l->state->crossing;
    const side_physics *physics = l->physics;
    const side_state *s = &l->ahead;
    const side_link *link = &c->link;
    float way = copysignf(1, link->flight.speed), speed = fabsf(link->flight.speed);
    float left = (link->from.feet.x - s->feet.x) * way, pace = s->vel.x * way;
    float attainable = pace * pace + left / side_run_up(physics, 1);
    if (c->phase == CROSS_APPROACH) {
        float run_up = 1.05f * side_run_up(physics, speed) + 2 * speed * l->dt;
        side_range floor = side_safe_range(l->terrain, link->from.track);
        floor = range_meet(range_grown(floor, 0.6f * l->terrain->radius),
                           range_inset(l->terrain->tracks.items[link->from.track].along,
                                       0.02f * l->terrain->radius, 0.02f * l->terrain->radius));
        float back = range_clamp(floor, link->from.feet.x - way * (run_up + 0.3f * l->terrain->radius));
        bool enough = left > 0 && attainable >= speed * speed * (c->backing ? 1.1f : 0.95f) &&
                      (!c->backing || left > 1.5f * speed * l->dt);
        bool cornered = (s->feet.x - back) * way <
                            0.1f * l->terrain->radius + physics->digital * physics->speed * l->dt ||
                        l->state->stalled > 0.3f + l->lag;
        if (!enough && !cornered) {
            c->backing = true;
            platformer_run_to(l, back, 0);
            return;
        }
        if (left > 3 * run_up) {
            platformer_run_to(l, link->from.feet.x, speed);
            return;
        }
        c->phase = CROSS_RUN_UP;
    }
    float stride = maxf(pace, 0) * l->dt;
    side_range along = l->terrain->tracks.items[link->from.track].along;
    float to_edge = ((way > 0 ? along.high : along.low) - s->feet.x) * way;
    bool brink = to_edge < 1.05f * side_run_speed(physics, true, pace, 1, l->dt) * l->dt;
    if (link->flight.late ? pace > 0 && (brink || left <= stride) : left <= 0.5f * stride || brink) {

        bool can_stop = pace * pace / (2 * maxf(physics->accel, physics->brake)) + stride < to_edge;
        if (would_work(l) || (brink && (!can_stop || c->balks >= MOST_BALKS)) ||
            (left < -stride && (!can_stop || c->balks >= MOST_BALKS))) {
            launch(l, link->to.feet.x);
            return;
        }
        if (left < -stride || brink) {
            c->phase = CROSS_APPROACH;
            c->backing = true;
            c->balks++;
            l->input.run = side_stick(physics, s, 0, l->dt);
            return;
        }
    }
    float wanted = side_approach_speed(physics, s, left, speed, l->dt);
    /* For a hard jump it trims its stride early, so that a tick ends on the very spot. */
    float strides = left / (wanted * l->dt);
    if (link->risk > RISK_NONE && !physics->digital && strides > 1.02f && pace > 0.9f * wanted) {
        float spare = strides - floorf(strides + 0.02f);
        wanted *= spare > 0.02f && strides > 2 ? maxf(spare, 0.5f) : 1;
    }
    l->input.run = side_stick(physics, s, way * wanted, l->dt);
}

static void approach_flight(leap *l) {
    platformer *p = l->state;
    crossing_state *c = &p->crossing;
    const side_link *link = &c->link;
    const side_state *s = &l->ahead;
    if (l->terrain->tracks.items[link->from.track].ladder) {
        p->ladder = link->from.track;
        if (c->phase == CROSS_APPROACH && crossing_climb(l, link->from.feet.y) && l->input.run == 0 &&
            p->pulse == 0)
            c->phase = CROSS_RUN_UP;
        if (c->phase == CROSS_APPROACH)
            return;
        float way = copysignf(1, link->flight.speed), grip = l->terrain->tracks.items[p->ladder].grip;
        l->input.run = way;
        c->near_seconds += l->dt;
        if (link->flight.speed == 0 || (s->feet.x + s->vel.x * l->dt - link->from.feet.x) * way > grip ||
            c->near_seconds > 0.4f)
            launch(l, link->to.feet.x);
        return;
    }
    float off = s->feet.x - link->from.feet.x;
    if (!has_footing(s) && c->phase == CROSS_RUN_UP && s->vel.y >= 0 &&
        s->feet.y < link->from.feet.y + l->terrain->radius && off * link->flight.speed > 0) {
        launch(l, link->to.feet.x); /* it has run off the edge, and all that can help is coyote time */
        return;
    }
    if (!has_footing(s)) {
        platformer_run_to(l, link->from.feet.x, c->phase == CROSS_RUN_UP ? fabsf(link->flight.speed) : 0);
        return;
    }
    if (platformer_finds_lag(l))
        return;
    bool near = fabsf(off) < 0.6f * l->terrain->radius + fabsf(s->vel.x) * l->dt ||
                (link->flight.rise == 0 && off * link->flight.speed > 0);
    c->until_check -= l->dt;
    if (near && c->until_check <= 0) {
        c->until_check = 0.03f;
        if (leaves_in_stride(l))
            return;
    }
    (link->flight.speed == 0 ? take_off_standing : take_off_running)(l);
}

/* Whether it is about to fall short, or into a hazard, and has an air jump to spare. */
static bool needs_saving(const leap *l) {
    const crossing_state *c = &l->state->crossing;
    side_state s = l->ahead;
    if (!s.air_jumps || s.vel.y <= 0 || c->pilot.leg < c->link.flight.leg_count || c->link.how == CROSS_WALK)
        return false;
    side_pilot pilot = c->pilot;
    const side_track *far = &l->terrain->tracks.items[c->link.to.track];
    float lowest =
        far->ladder ? far->along.high : c->link.to.feet.y + (far->ledges.count > 1 ? l->terrain->height : 0);
    for (int i = 0; i < 3 && s.ledge == NO_ID && !(far->ladder && side_can_grip(l->terrain, far, s.feet));
         i++) {
        side_step(l->terrain, l->physics, &s,
                  side_pilot_steer(&pilot, &c->link.flight, l->physics, &s, l->dt), l->dt);
        if (s.hurt || s.feet.y > lowest)
            return true;
    }
    return false;
}

static void fly(leap *l) {
    platformer *p = l->state;
    crossing_state *c = &p->crossing;
    const side_link *link = &c->link;
    const side_terrain *t = l->terrain;
    const side_track *far = &t->tracks.items[link->to.track];
    side_state s = l->ahead;
    if (link->flight.rise > 0 && c->seconds > l->lag + l->dt)
        p->ladder = NO_ID;
    if (p->ladder != NO_ID && link->flight.rise == 0) { /* it lets go by climbing off the lower end */
        l->input.climb = 1;
        if (!s.climbing || c->seconds > 1)
            p->ladder = NO_ID;
        return;
    }
    c->left_ground |= !has_footing(&p->now);
    if (far->ladder && c->pilot.airborne && side_can_grip(t, far, s.feet)) {
        p->ladder = link->to.track;
        l->input = (side_input){side_stick_to(l->physics, &s, far->x, l->dt), -1};
        crossing_end(l, true);
        return;
    }
    if (!c->pilot.launched && link->flight.late)
        c->seconds = minf(c->seconds, has_footing(&p->now) && p->stalled < 1 ? 0 : c->seconds);
    if (link->flight.late && c->pilot.launched && p->learning.told.coyote_time == 0)
        platformer_judge_coyote(l);
    float patience = l->lag + (link->flight.rise > 0 ? 0.2f + 2 * l->dt : 2);
    if (c->left_ground ? has_footing(&p->now) && c->seconds > l->lag + l->dt : c->seconds > patience) {
        /* A drop may touch its own ledge again on the way off it. */
        uint32_t track = platformer_track(l, &p->now);
        if (link->flight.rise > 0 || track != link->from.track || c->seconds > patience) {
            bool past = link->from.track != link->to.track || p->now.climbing ||
                        (p->now.feet.x - (link->from.feet.x + link->to.feet.x) / 2) *
                                (link->to.feet.x - link->from.feet.x) >
                            0;
            crossing_end(l, track == link->to.track && past);
            return;
        }
    }
    if (c->seconds > 20) {
        crossing_end(l, false);
    } else if (c->pilot.airborne && s.ledge != NO_ID && t->ledges.items[s.ledge].track != NO_ID &&
               (link->flight.rise > 0 || t->ledges.items[s.ledge].track != link->from.track)) {
        /* By the forecast it is down already. */
        uint32_t track = t->ledges.items[s.ledge].track;
        float x = track != link->to.track ? s.feet.x
                  : l->lag > 0 && (c->onward - s.feet.x) * (c->pilot.aim - link->from.feet.x) > 0
                      ? c->onward
                      : c->pilot.aim;
        l->input.run = side_stick_to(l->physics, &s, range_clamp(side_safe_range(t, track), x), l->dt);
        l->input.jump = s.held && c->seconds < l->lag + 0.1f;
    } else {
        swerve_if_need_be(l);
        l->input = c->swerve.on ? swerve_steer(&c->swerve, l->physics, &s, l->dt)
                                : side_pilot_steer(&c->pilot, &link->flight, l->physics, &s, l->dt);
        if (!c->swerve.on && needs_saving(l))
            l->input.jump = !s.held;
        if (!c->left_ground && link->flight.rise == 0 && c->seconds > 1 && l->input.run == 0)
            l->input.run = copysignf(1, s.feet.x - range_middle(t->tracks.items[link->from.track].along));
    }
}

static void step_onto_ladder(leap *l) {
    platformer *p = l->state;
    const crossing_state *c = &p->crossing;
    const side_track *ladder = &l->terrain->tracks.items[c->link.to.track];
    platformer_run_to(l, ladder->x, 0);
    float stop = l->ahead.feet.x +
                 l->ahead.vel.x * fabsf(l->ahead.vel.x) / (2 * maxf(l->physics->brake, l->physics->accel));
    if (fabsf(l->ahead.feet.x - ladder->x) > ladder->grip ||
        (fabsf(stop - ladder->x) > ladder->grip && has_footing(&l->ahead)))
        return;
    p->ladder = c->link.to.track;
    l->input.climb = c->onward > c->link.to.feet.y ? 1 : -1;
    crossing_end(l, true);
}

static void step_off_ladder(leap *l) {
    platformer *p = l->state;
    crossing_state *c = &p->crossing;
    const side_terrain *t = l->terrain;
    const side_state *s = &l->ahead;
    const side_track *ladder = &t->tracks.items[c->link.from.track];
    const side_ledge *ledge = &t->ledges.items[side_track_ledge(t, c->link.to.track, ladder->x)];
    const side_room *room = &t->rooms.items[ledge->room];
    bool at_foot = ledge->y >= ladder->along.high - t->blur;
    float y =
        at_foot ? ledge->y
                : maxf(ledge->y - minf(0.12f * t->height, (room->bottom - room->top) / 2), ladder->along.low);
    if (c->phase == CROSS_APPROACH) {
        p->ladder = c->link.from.track;
        bool even = s->feet.y <= ledge->y &&
                    s->feet.y >= y - (s->vel.y > 0 ? 0.1f * t->height * !at_foot : 0) &&
                    s->feet.y >= room->top;
        bool topped_out = y == ladder->along.low && p->stalled > l->lag + 0.15f && s->feet.y < y + t->height;
        if (!crossing_climb(l, y) && !even && !topped_out)
            return;
        c->phase = CROSS_MAKING;
        c->seconds = 0;
    }
    if (platformer_track(l, &p->now) == c->link.to.track ||
        (range_holds(range_grown(side_safe_range(t, c->link.to.track), 0.3f * t->radius), p->now.feet.x) &&
         p->now.feet.y <= ledge->y + t->blur)) {
        crossing_end(l, true);
        return;
    }
    side_range safe = side_safe_range(t, c->link.to.track);
    l->input.run = side_stick_to(l->physics, s, range_clamp(safe, c->onward), l->dt);
    /* It keeps climbing while it leans off, in case the game's ladder ends a little later than ours. */
    bool low = s->feet.y > ledge->y || (y == ladder->along.low && p->now.feet.y > y);
    l->input.climb = at_foot ? 0 : low ? -1 : s->feet.y < room->top ? 1 : 0;
    if (c->seconds > l->lag + 0.5f && p->stalled > 0.3f)
        l->input.jump = c->seconds - floorf(c->seconds) > 0.5f;
    if (c->seconds > 3)
        crossing_end(l, false);
}

static void follow_portal(leap *l, const level_portal *portal) {
    platformer *p = l->state;
    crossing_state *c = &p->crossing;
    const side_link *link = &c->link;
    float radius = l->terrain->radius, stride = l->physics->speed * l->dt;
    bool over = has_footing(&p->now) && platformer_track(l, &p->now) == link->to.track;
    float from_end = fabsf(p->now.feet.x - link->to.feet.x);
    if (over && (link->from.track != link->to.track ? p->now.ledge != NO_ID
                 : link->how == CROSS_TELEPORT      ? from_end < fabsf(p->now.feet.x - link->from.feet.x)
                                               : c->phase == CROSS_MAKING && from_end < radius + stride)) {
        crossing_end(l, true);
        return;
    }
    if (c->phase == CROSS_APPROACH) {
        platformer_run_to(l, link->from.feet.x, 0);
        bool thrown = !has_footing(&p->now) && fabsf(p->now.feet.x - link->from.feet.x) < 4 * radius &&
                      p->now.vel.y < 0;
        if (fabsf(l->ahead.feet.x - link->from.feet.x) > 0.5f * radius + stride && p->stalled < 0.3f &&
            !thrown)
            return;
        c->phase = CROSS_MAKING;
        c->seconds = 0;
    }
    float hold = maxf(portal->hold_seconds, 0.1f + l->dt), rise = link->from.feet.y - link->to.feet.y;
    bool repeats = link->how == CROSS_DOOR || link->how == CROSS_TELEPORT;
    if ((repeats ? c->seconds - floorf(c->seconds / (hold + 1)) * (hold + 1) : c->seconds) < hold) {
        crossing_press(l, portal->press ? portal->press : link->how == CROSS_DOOR ? "use" : NULL);
        l->input.jump |= link->how == CROSS_DROP && !portal->press && c->seconds > 0.04f;
    }
    if ((link->how == CROSS_LADDER && fabsf(l->ahead.feet.y - link->to.feet.y) > 0) ||
        (link->how == CROSS_DROP && !c->left_ground))
        l->input.climb = rise > 0 ? -1 : 1;
    c->left_ground |= !has_footing(&p->now);
    bool stays =
        link->how == CROSS_TELEPORT ||
        (link->how == CROSS_LADDER && fabsf(l->ahead.feet.y - link->to.feet.y) > 0.2f * l->terrain->height) ||
        (link->how == CROSS_ACTION && !c->left_ground && fabsf(rise) > l->terrain->height);
    /* What throws it upward must first carry it above the far ledge. */
    float x = stays ? link->from.feet.x : link->to.feet.x;
    if (!stays && link->how != CROSS_LADDER && l->ahead.feet.y > link->to.feet.y && l->ahead.vel.y < 0) {
        side_range far = range_grown(l->terrain->tracks.items[link->to.track].along, 0.3f * radius);
        x = link->from.feet.x < far.low ? far.low : link->from.feet.x > far.high ? far.high : x;
    }
    l->input.run = side_stick_to(l->physics, &l->ahead, x, l->dt);
    float length = link->how == CROSS_TELEPORT ? 0 : v2_distance(link->from.feet, link->to.feet);
    bool fell_back =
        link->how == CROSS_ACTION && c->left_ground && p->still > 0.3f && !over && c->seconds > hold;
    if (fell_back || c->seconds > 2.5f + hold + 3 * length / minf(l->physics->speed, l->physics->climb_speed))
        crossing_end(l, false);
}

void crossing_continue(leap *l) {
    crossing_state *c = &l->state->crossing;
    const side_link *link = &c->link;
    c->seconds += l->dt;
    if (c->phase < CROSS_MAKING && link->how != CROSS_LIFT && c->seconds > c->allowed) {
        crossing_end(l, false);
    } else if (link->kind == LINK_PORTAL) {
        const level_portal *portal = &nav_level(l->body->space)->portals.items[link->portal];
        (link->how == CROSS_LIFT ? lift_continue : follow_portal)(l, portal);
    } else if (link->kind == LINK_RUNG) {
        (l->terrain->tracks.items[link->to.track].ladder ? step_onto_ladder : step_off_ladder)(l);
    } else {
        (c->phase == CROSS_MAKING ? fly : approach_flight)(l);
    }
}
