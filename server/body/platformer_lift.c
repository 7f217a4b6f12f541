/* Lifts and moving platforms. The body waits clear of the shaft, calls, gets on when the deck is in reach,
 * rides in its middle, and gets off the same way. The deck is the top of the portal's entity. */
#include "body/platformer.h"

#define LIFT_SECONDS 45.f

typedef struct {
    side_range x; /* where the body's middle would be over it */
    float y;
    vec2 vel;
    float turn; /* the x of its middle at which it is expected to stop or turn back, or NaN */
} deck;

typedef enum { TRANSFER_WAIT, TRANSFER_WALK, TRANSFER_JUMP } transfer;

static deck moved(deck d, float seconds) {
    float shift = d.vel.x * seconds, left = d.turn - range_middle(d.x);
    if (left * shift >= 0 && fabsf(left) < fabsf(shift)) /* at worst it turns at once */
        shift = 2 * left - shift;
    return (deck){{d.x.low + shift, d.x.high + shift}, d.y + d.vel.y * seconds, d.vel, d.turn};
}

static float gap_between(deck a, deck b) {
    return maxf(-range_width(range_meet(a.x, b.x)), 0);
}

/* How to get from one deck or floor to another, which it is `walk` from the edge of. */
static transfer choose_transfer(const leap *l, deck from, deck to, float walk) {
    const side_physics *p = l->physics;
    float radius = l->terrain->radius, height = l->terrain->height;
    float soon = l->lag + (walk + radius) / p->speed + 0.1f;
    deck a = moved(from, soon), b = moved(to, soon);
    float depth = to.y - from.y, later = b.y - a.y, gap = gap_between(from, to),
          gap_later = gap_between(a, b);
    float flush = 0.02f * height + l->terrain->blur;
    bool closing = fabsf(later) < fabsf(depth) - 1e-3f * height || gap_later < gap - 1e-3f * radius ||
                   (to.vel.y - from.vel.y) * depth < 0;
    if (maxf(gap, gap_later) < 0.9f * radius && minf(depth, later) >= -flush &&
        maxf(depth, later) < (closing ? 0.5f : 1.5f) * height)
        return TRANSFER_WALK;
    /* A lift will come level. A platform that sweeps past may not wait. */
    float top = side_jump_height(p), aloft = 2 * p->launch / p->gravity;
    uint32_t overhead = side_room_at(l->terrain, v2(l->ahead.feet.x, l->ahead.feet.y - 0.8f * top), 0);
    if ((closing && to.vel.y != from.vel.y) || p->launch == 0 || overhead == NO_ID ||
        l->terrain->rooms.items[overhead].hurts)
        return TRANSFER_WAIT;
    a = moved(from, l->lag);
    b = moved(to, l->lag + 0.8f * aloft);
    aloft = p->launch / p->gravity + side_fall_time(p, top + minf(b.y - a.y, 0));
    float reach = minf(0.7f * p->air_speed * aloft, 0.3f * p->air_accel * aloft * aloft);
    return a.y - b.y < 0.75f * top && b.y - a.y < 1.2f * top && gap_between(a, b) + walk + radius < reach
               ? TRANSFER_JUMP
               : TRANSFER_WAIT;
}

static deck floor_at(const leap *l, side_place place) {
    const side_terrain *t = l->terrain;
    const side_track *track = &t->tracks.items[place.track];
    side_range x = range_inset(track->along, track->ends[0] == END_OPEN ? t->radius : 0,
                               track->ends[1] == END_OPEN ? t->radius : 0);
    side_range near = range_grown((side_range){place.feet.x, place.feet.x}, 8 * t->radius);
    return (deck){range_meet(x, near), place.feet.y, .turn = NAN};
}

static float end_near(const leap *l, const level_portal *portal, side_place place) {
    vec2 entry = side_feet(l->terrain, portal->entry), exit = side_feet(l->terrain, portal->exit);
    return v2_distance(entry, place.feet) < v2_distance(exit, place.feet) ? entry.x : exit.x;
}

/* A deck goes as far as the portal's end, or until it meets the floor there. */
static float turning_point(const leap *l, const level_portal *portal, side_place place, deck lift) {
    side_range barred = range_grown(floor_at(l, place).x, range_width(lift.x) / 2);
    float end = end_near(l, portal, place);
    return range_middle(lift.x) < range_middle(barred) ? minf(end, barred.low) : maxf(end, barred.high);
}

static void call_now_and_then(leap *l, const level_portal *portal) {
    crossing_state *c = &l->state->crossing;
    float hold = maxf(portal->hold_seconds, 0.05f + l->dt);
    c->near_seconds = c->near_seconds > hold + 0.8f ? 0 : c->near_seconds + l->dt;
    if (c->near_seconds <= hold)
        crossing_press(l, portal->press ? portal->press : "use");
}

static void jump_for(leap *l, float x) {
    crossing_state *c = &l->state->crossing;
    c->link.flight = (side_flight){.rise = INFINITY};
    c->pilot = side_pilot_begin(&c->link.flight, &l->ahead, x);
    c->backing = true;
    c->until_check = l->lag + 0.1f + l->dt;
}

/* Steers a jump that is under way for a deck. False once it is over. */
static bool keeps_jumping(leap *l, deck to, bool supported) {
    crossing_state *c = &l->state->crossing;
    c->until_check -= l->dt;
    c->backing &= c->until_check > 0 || !supported;
    if (!c->backing)
        return false;
    side_range x = moved(to, l->lag + 0.15f).x;
    float radius = l->terrain->radius;
    c->pilot.aim = range_clamp(range_inset(x, 1.5f * radius, 1.5f * radius), l->ahead.feet.x);
    if (l->ahead.feet.y > to.y && l->ahead.vel.y < 0) /* not under it */
        c->pilot.aim = l->ahead.feet.x < x.low    ? x.low - radius
                       : l->ahead.feet.x > x.high ? x.high + radius
                                                  : c->pilot.aim;
    l->input = side_pilot_steer(&c->pilot, &c->link.flight, l->physics, &l->ahead, l->dt);
    return true;
}

/* Where to wait: at the brink, or beside a shaft whose floor it shares. */
static float waiting_place(const leap *l, deck lift, float shaft) {
    const side_link *link = &l->state->crossing.link;
    side_range safe = side_safe_range(l->terrain, link->from.track);
    float x = range_clamp(range_grown(safe, 0.3f * l->terrain->radius), link->from.feet.x);
    float half = range_width(lift.x) / 2 + 1.4f * l->terrain->radius;
    if (fabsf(x - shaft) >= half)
        return x;
    float side = l->ahead.feet.x < shaft ? -half : half;
    return range_holds(safe, shaft + side)   ? shaft + side
           : range_holds(safe, shaft - side) ? shaft - side
                                             : x;
}

static void board(leap *l, const level_portal *portal, deck lift, bool on_deck) {
    crossing_state *c = &l->state->crossing;
    const side_state *now = &l->state->now;
    if (keeps_jumping(l, lift, on_deck || now->ledge != NO_ID))
        return;
    float radius = l->terrain->radius;
    if (on_deck && range_holds(range_inset(lift.x, 0.5f * radius, 0.5f * radius), now->feet.x)) {
        c->phase = LIFT_RIDING;
        c->near_seconds = 0;
        return;
    }
    float shaft = end_near(l, portal, c->link.from);
    bool overhead = lift.vel.x == 0 && fabsf(range_middle(lift.x) - shaft) < range_width(lift.x) + radius;
    float wait = waiting_place(l, lift, overhead ? range_middle(lift.x) : shaft);
    float walk = fabsf(l->ahead.feet.x - wait);
    deck floor = floor_at(l, c->link.from);
    transfer how = walk > 6 * radius ? TRANSFER_WAIT
                                     : choose_transfer(l, floor, lift, c->phase == CROSS_MAKING ? 0 : walk);
    bool committed = c->phase == CROSS_MAKING && now->ledge == NO_ID;
    if (how == TRANSFER_WALK || on_deck || committed) {
        c->phase = CROSS_MAKING;
        side_state s = l->ahead;
        s.climbing = s.ledge == NO_ID;
        l->input.run = side_stick_to(l->physics, &s, range_middle(moved(lift, l->lag).x), l->dt);
    } else if (how == TRANSFER_JUMP && l->ahead.ledge != NO_ID) {
        c->phase = CROSS_MAKING;
        jump_for(l, range_middle(lift.x));
        (void)keeps_jumping(l, lift, false);
    } else {
        platformer_run_to(l, wait, 0);
        c->phase = walk < 2 * radius || c->phase != CROSS_APPROACH ? CROSS_RUN_UP : CROSS_APPROACH;
        if (c->phase == CROSS_RUN_UP && lift.vel.x == 0 && lift.vel.y == 0)
            call_now_and_then(l, portal);
    }
    if (!on_deck && now->ledge != NO_ID && platformer_track(l, now) != c->link.from.track)
        crossing_end(l, false);
}

static void ride(leap *l, const level_portal *portal, deck lift, bool on_deck) {
    platformer *p = l->state;
    crossing_state *c = &p->crossing;
    const side_terrain *t = l->terrain;
    deck floor = floor_at(l, c->link.to);
    bool at_rest = lift.vel.x == 0 && lift.vel.y == 0;
    bool over_floor =
        platformer_track(l, &p->now) == c->link.to.track && floor.y - p->now.feet.y < 1.5f * t->height;
    if (over_floor && (on_deck ? at_rest && !c->backing : p->now.ledge != NO_ID)) {
        crossing_end(l, true);
        return;
    }
    if (keeps_jumping(l, floor, on_deck || p->now.ledge != NO_ID))
        return;
    if (!on_deck && p->now.ledge != NO_ID && p->still > 0.2f) {
        crossing_end(l, false);
        return;
    }
    /* On the deck it steers in the deck's frame. */
    side_state s = p->now;
    s.feet.x = l->body->pos.x;
    s.vel.x = on_deck ? (l->body->pos.x - p->last_pos.x) / l->dt - lift.vel.x : s.vel.x;
    for (uint32_t ago = l->body->response.lag_ticks; ago--;) {
        s.vel.x = side_run_speed(l->physics, true, s.vel.x, platformer_sent(p, ago).run, l->dt);
        s.feet.x += s.vel.x * l->dt;
    }
    s.climbing = true;
    float onto = range_clamp(range_inset(floor.x, t->radius, t->radius), s.feet.x);
    float edge = range_clamp(range_inset(lift.x, 0.6f * t->radius, 0.6f * t->radius), onto);
    transfer how = choose_transfer(l, lift, floor, fabsf(edge - s.feet.x));
    if (how == TRANSFER_WALK || (!on_deck && c->left_ground)) {
        c->left_ground = true;
        l->input.run = side_stick_to(l->physics, &s, onto - lift.vel.x * l->lag * on_deck, l->dt);
    } else if (how == TRANSFER_JUMP && on_deck) {
        jump_for(l, onto);
        (void)keeps_jumping(l, floor, false);
    } else {
        /* It waits at the leading edge of a platform that may not stop. */
        float x = lift.vel.x != 0 || (at_rest && gap_between(lift, floor) > t->radius &&
                                      fabsf(floor.y - lift.y) < t->height)
                      ? edge
                      : range_middle(lift.x);
        l->input.run = side_stick_to(l->physics, &s, x, l->dt);
        if (at_rest && range_holds(range_inset(lift.x, t->radius, t->radius), p->now.feet.x)) {
            call_now_and_then(l, portal);
            l->input.climb = fabsf(floor.y - lift.y) > t->height ? copysignf(1, floor.y - lift.y) : 0;
        }
    }
}

void lift_continue(leap *l, const level_portal *portal) {
    platformer *p = l->state;
    crossing_state *c = &p->crossing;
    const entity_table *table = &l->tick->scene->entities;
    uint32_t row = portal->entity == NO_ID ? NO_ENTITY : scene_row(l->tick->scene, portal->entity);
    if (c->phase == CROSS_APPROACH)
        c->seconds = 0;
    if (c->seconds > LIFT_SECONDS) {
        crossing_end(l, false);
    } else if (row != NO_ENTITY) {
        float x = table->pos[row].x, half = table->size[row].x > 0
                                                ? table->size[row].x / 2
                                                : maxf(table->radius[row], l->terrain->radius);
        float top =
            table->pos[row].y - (table->size[row].x > 0 ? table->size[row].y / 2 : table->radius[row]);
        deck lift = {{x - half, x + half}, top, v3_ground(table->vel[row])};
        lift.turn = turning_point(l, portal, c->phase == LIFT_RIDING ? c->link.to : c->link.from, lift);
        float sunk = side_feet(l->terrain, l->body->pos).y + p->sole - lift.y,
              climb = (l->body->pos.y - p->last_pos.y) / l->dt;
        bool on_deck = fabsf(sunk) < 0.06f * l->terrain->height + 2 * fabsf(lift.vel.y) * l->dt &&
                       fabsf(climb - lift.vel.y) <
                           0.2f * l->physics->launch + fabsf(lift.vel.y) + 0.1f * l->physics->speed &&
                       range_holds(range_grown(lift.x, l->terrain->radius), p->now.feet.x);
        (c->phase == LIFT_RIDING ? ride : board)(l, portal, lift, on_deck);
    } else if (p->now.ledge != NO_ID && platformer_track(l, &p->now) == c->link.to.track) {
        crossing_end(l, true);
    } else {
        /* With no entity to watch, it stands at the entry until it finds itself level with the exit. */
        bool even = fabsf(p->now.feet.y - c->link.to.feet.y) < 0.1f * l->terrain->height;
        platformer_run_to(l, even ? c->link.to.feet.x : c->link.from.feet.x, 0);
        if (fabsf(l->ahead.feet.x - c->link.from.feet.x) < l->terrain->radius && !even) {
            c->phase = LIFT_RIDING;
            call_now_and_then(l, portal);
        }
    }
}
