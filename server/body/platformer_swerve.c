/* Saves a flight that has gone wrong, after a push or because the game differs from the model. The body flies
 * the rest of it in its head now and then. While that ends badly, it tries a few other ways of steering each
 * tick, and takes the best that it has found. */
#include "body/platformer.h"

#define CHECK_SECONDS 0.15f
/* What an ending costs, in seconds, on top of the time that it takes. */
#define COST_ASTRAY 4.f
#define COST_TRAPPED 40.f
#define COST_HURT 80.f
#define DOUBT 0.02f
enum { TRIES_A_TICK = 12, MOST_TRIES = 300, MOST_STEPS = 120 };

side_input swerve_steer(swerve *w, const side_physics *p, const side_state *s, float dt) {
    bool due = w->jump_in < dt / 2;
    side_input input = {side_stick_to(p, s, w->via_for > dt / 2 ? w->via : w->aim, dt),
                        .jump = due ? !s->held : s->held && s->vel.y < 0 && w->jump_in > 1.5f * dt};
    w->via_for -= dt;
    w->jump_in = due && input.jump ? INFINITY : w->jump_in - dt;
    return input;
}

static float cost_of_landing(const leap *l, const side_state *s) {
    const side_link *link = &l->state->crossing.link;
    uint32_t track = l->terrain->ledges.items[s->ledge].track;
    if (track == link->to.track)
        return 0;
    if (track == NO_ID || l->terrain->tracks.items[track].abyss ||
        !side_reaches(l->space, track, link->to.track))
        return COST_TRAPPED;
    vec2 off = v2_sub(s->feet, link->to.feet);
    return COST_ASTRAY + (fabsf(off.x) + 3 * maxf(off.y, 0)) / l->physics->speed;
}

/* Flies on with `w`, or if that is not `on`, with the link's own pilot. */
static float cost_of_flying(const leap *l, const side_physics *p, swerve w) {
    const crossing_state *c = &l->state->crossing;
    const side_track *far = &l->terrain->tracks.items[c->link.to.track];
    side_pilot pilot = c->pilot;
    side_state s = l->ahead;
    float dt = maxf(l->dt, p->launch / p->gravity / 32), seconds = 0;
    for (int i = 0; i < MOST_STEPS; i++) {
        side_step(l->terrain, p, &s,
                  w.on ? swerve_steer(&w, p, &s, dt) : side_pilot_steer(&pilot, &c->link.flight, p, &s, dt),
                  dt);
        seconds += dt;
        if (s.hurt)
            return COST_HURT;
        if (far->ladder && side_can_grip(l->terrain, far, s.feet))
            return 0.1f * seconds;
        if (s.ledge != NO_ID)
            return 0.1f * seconds + cost_of_landing(l, &s);
    }
    return w.on ? COST_HURT : 0; /* a fall too long to follow is left to its pilot */
}

/* A way that works only if the model is exact counts for less. */
static float cost_in_doubt(const leap *l, swerve w, float to_beat) {
    float cost = cost_of_flying(l, l->physics, w), sure = cost;
    for (int sign = -1; sign <= 1 && cost < to_beat; sign += 2) {
        side_physics changed = *l->physics;
        changed.gravity *= 1 + 2 * sign * DOUBT;
        changed.fall_gravity *= 1 + 2 * sign * DOUBT;
        changed.air_speed *= 1 - 2 * sign * DOUBT;
        changed.air_accel *= 1 - 4 * sign * DOUBT;
        cost += 0.2f * maxf(cost_of_flying(l, &changed, w) - sure, 0);
    }
    return cost;
}

static swerve draw_swerve(leap *l) {
    const side_link *link = &l->state->crossing.link;
    const side_track *far = &l->terrain->tracks.items[link->to.track];
    rng *random = &l->body->random;
    float rise_time = sqrtf(2 * maxf(side_jump_height(l->physics), l->terrain->height) / l->physics->gravity);
    float x = l->ahead.feet.x, reach = rise_time * l->physics->speed;
    swerve w = {true, .jump_in = INFINITY};
    w.via = x + rng_range(random, -reach, reach);
    if (rng_below(random, 4))
        w.via_for = rng_range(random, 0, 2 * rise_time);
    if (l->ahead.air_jumps && rng_below(random, 4))
        w.jump_in = maxf(rng_range(random, -0.3f, 1.5f) * rise_time, 0);
    uint32_t end = rng_below(random, 4);
    w.aim = end == 0      ? w.via
            : far->ladder ? far->x
            : end == 1    ? range_clamp(side_safe_range(l->terrain, link->to.track), x)
                          : link->to.feet.x;
    return w;
}

void swerve_if_need_be(leap *l) {
    crossing_state *c = &l->state->crossing;
    c->until_check -= l->dt;
    if (!c->pilot.airborne || has_footing(&l->ahead) || c->tries >= MOST_TRIES ||
        (c->until_check > 0 && !l->state->touched))
        return;
    swerve back = {true, .aim = c->link.from.feet.x, .jump_in = INFINITY};
    if (c->jostled > PILE_SECONDS && c->number != NO_LINK &&
        cost_of_flying(l, l->physics, back) < COST_TRAPPED) {
        c->swerve = back;
        c->tries = MOST_TRIES;
        return;
    }
    float cost = cost_of_flying(l, l->physics, c->swerve);
    c->until_check = cost < COST_ASTRAY ? CHECK_SECONDS : 0;
    if (cost < COST_ASTRAY)
        return;
    /* The model may be wrong about a tight jump, so an undisturbed one is given up only if it would end
     * badly. */
    float to_beat = c->bumped || c->swerve.on || cost >= COST_TRAPPED ? cost - 0.3f : COST_ASTRAY;
    for (int i = 0; i < TRIES_A_TICK; i++, c->tries++) {
        swerve other = draw_swerve(l);
        float its = cost_in_doubt(l, other, to_beat);
        if (its < to_beat) {
            c->swerve = other;
            to_beat = its;
        }
    }
}
