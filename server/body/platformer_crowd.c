/* Other bodies, as a platformer feels them. Many games let bodies pass through each other, so it minds them
 * only once it has been pushed by some. Then it hops over those in its way, and queues for a take-off. */
#include "body/platformer.h"

#define FEEL_RADII 7.f
#define CLEAR_RADII 9.f /* from a take-off that it leaves to others */
enum { MOST_FELT = 32, SURE_OF_SOLIDS = 2, MOST_EVIDENCE = 20 };

typedef struct {
    vec2 off; /* from this body's centre */
    uint32_t row;
} neighbour;

/* Lists the bodies within `range`. Sets `*throng` if there were too many to look at. */
static int feel(const leap *l, float range, neighbour out[MOST_FELT], bool *throng) {
    vec2 pos = v3_ground(l->body->pos);
    int count = 0, looked_at = 0;
    spatial_walk walk = spatial_near(&l->tick->scene->bodies, pos, range);
    for (const spatial_point *p, *end; spatial_next(&walk, &p, &end);)
        for (; p < end; p++) {
            if (++looked_at > MOST_FELT) {
                if (throng)
                    *throng = true;
                return count;
            }
            vec2 off = v2(p->x - pos.x, p->y - pos.y);
            if (p->row != l->tick->row && v2_dot(off, off) < range * range)
                out[count++] = (neighbour){off, p->row};
        }
    return count;
}

static float touching_range(const side_terrain *t) {
    return 1.5f * maxf(2 * t->radius, t->height);
}

bool crowd_is_near(const leap *l) {
    neighbour near[MOST_FELT];
    bool throng = false;
    return feel(l, touching_range(l->terrain), near, &throng) || throng;
}

static bool bodies_are_solid(const platformer *p) {
    return p->solidity >= SURE_OF_SOLIDS;
}

static bool was_pushed(const leap *l, const side_state *before, side_input applied) {
    const platformer *p = l->state;
    const side_physics *physics = l->physics;
    const side_room *room = &l->terrain->rooms.items[p->now.room];
    if (!range_holds(range_grown(room->x, -0.2f * l->terrain->radius), p->now.feet.x))
        return false; /* it may have been the wall */
    float expected = side_run_speed(physics, has_footing(before), p->last_vel.x, applied.run, l->dt);
    return fabsf(l->body->vel.x - expected) > 0.1f * physics->speed ||
           (fabsf(expected) > 0.1f * physics->speed && l->body->pos.x == p->last_pos.x);
}

void crowd_watch(leap *l, const side_state *before, side_input applied) {
    platformer *p = l->state;
    const side_terrain *t = l->terrain;
    bool pushed = was_pushed(l, before, applied), inside = false, touching = false;
    neighbour near[MOST_FELT];
    for (int i = pushed || p->solidity > 0 ? feel(l, touching_range(t), near, NULL) : 0; i--;) {
        inside |= fabsf(near[i].off.x) < t->radius && fabsf(near[i].off.y) < t->height / 2;
        touching |= fabsf(near[i].off.x) < 2.6f * t->radius && fabsf(near[i].off.y) < 1.3f * t->height;
    }
    if (inside && p->solidity > -MOST_EVIDENCE)
        p->solidity -= 3;
    else if (!inside && touching && pushed && p->solidity < MOST_EVIDENCE)
        p->solidity++;
    p->touched = touching && !inside && (pushed || bodies_are_solid(p));
    p->crossing.jostled += p->touched && p->crossing.phase == CROSS_MAKING ? l->dt : 0;
    p->crossing.bumped |= p->touched && (p->crossing.phase >= CROSS_RUN_UP || p->crossing.near_seconds > 0);
}

static vec2 velocity_of(const leap *l, const neighbour *other) {
    return v3_ground(l->tick->scene->entities.vel[other->row]);
}

void crowd_note_crossing(leap *l, bool made) {
    platformer *p = l->state;
    const side_place *from = &p->crossing.link.from;
    /* Making the step up to a crowded take-off is not the end of the matter. */
    bool same_place = v2_distance(from->feet, p->clash.feet) < 3 * CLEAR_RADII * l->terrain->radius;
    if (!same_place)
        p->clashes = 0;
    else if (made && !p->crossing.bumped && from->track == p->clash.track)
        p->clashes /= 2;
    if (made || !p->crossing.bumped)
        return;
    p->clash = *from;
    p->clash_way = p->crossing.link.to.feet.x > from->feet.x ? -1 : 1;
    p->clashes += p->crossing.jostled > PILE_SECONDS ? 2 : 1;
    /* Where there is no room to queue, the others have to be kept away for longer. */
    bool cramped = range_width(side_safe_range(l->terrain, from->track)) < 5 * l->terrain->radius;
    p->yielding = rng_range(&l->body->random, 0, (cramped ? 1.5f : 0.7f) * minf((float)p->clashes - 1, 6));
}

/* Whether running off that end of its floor would leave it somewhere that it can come back from. */
static bool can_step_down(const leap *l, uint32_t track, float way) {
    const side_terrain *t = l->terrain;
    const side_track *floor = &t->tracks.items[track];
    vec2 feet = side_track_place(t, track, way > 0 ? floor->along.high : floor->along.low).feet;
    vec3 beyond = side_centre(t, v2(feet.x + 0.5f * way * t->radius, feet.y));
    side_place below;
    return floor->ends[way > 0] == END_OPEN &&
           side_comes_down(l->space, beyond, v3(0.3f * way * l->physics->speed, 0, 0), &below) &&
           below.feet.y - feet.y < side_jump_height(l->physics) && side_reaches(l->space, below.track, track);
}

/* After clashes at one jump, it keeps clear of the take-off for a random time, so that one body goes first.
 */
bool crowd_yields(leap *l) {
    platformer *p = l->state;
    const side_terrain *t = l->terrain;
    uint32_t track = platformer_track(l, &l->ahead);
    p->yielding = maxf(p->yielding - l->dt, 0);
    if (p->yielding == 0 || track >= t->platform_count)
        return false;
    side_range floor = side_safe_range(t, track);
    float x = p->clash.feet.x, here = l->ahead.feet.x, clear = CLEAR_RADII * t->radius;
    float way = p->clash_way;
    if (track == p->clash.track && !range_holds(floor, x + way * clear / 2) &&
        range_holds(floor, x - way * clear / 2))
        way = -way;
    float aside = fabsf(here - x) > clear ? here : x + way * clear;
    if (!range_holds(floor, aside) &&
        !(track == p->clash.track && range_width(floor) < clear && can_step_down(l, track, way))) {
        aside = range_clamp(floor, aside);
        if (range_width(floor) < 5 * t->radius)
            return false; /* it would only be in the way */
    }
    platformer_run_to(l, aside, 0);
    p->crossing.phase = CROSS_NOT;
    p->stalled = p->hindered = 0;
    return true;
}

void crowd_mind(leap *l, float x) {
    platformer *p = l->state;
    const side_terrain *t = l->terrain;
    const side_physics *physics = l->physics;
    if (!bodies_are_solid(p) || l->input.run == 0 || l->ahead.ledge == NO_ID || p->ladder != NO_ID ||
        p->hindered > 1)
        return;
    float way = copysignf(1, l->input.run);
    neighbour near[MOST_FELT], *first = NULL;
    for (int i = feel(l, FEEL_RADII * t->radius, near, NULL); i--;)
        if (near[i].off.x * way > t->radius && fabsf(near[i].off.y) < 0.8f * t->height &&
            (!first || near[i].off.x * way < first->off.x * way))
            first = &near[i];
    if (!first) {
        p->held_up = maxf(p->held_up - l->dt, 0);
        return;
    }
    float its_pace = velocity_of(l, first).x * way, closing = maxf(p->now.vel.x * way - its_pace, 0);
    float gap = first->off.x * way - 2 * t->radius - closing * l->lag;
    float beyond = (x - l->body->pos.x - first->off.x) * way;
    if (beyond < -2 * t->radius || p->yielding > 0)
        return;
    if (its_pace > 0.5f * physics->speed) {
        if (gap < t->radius)
            l->input.run = side_stick(physics, &l->ahead, 0.8f * way * its_pace, l->dt);
        return;
    }
    float rise_seconds = 1.3f * t->height / maxf(physics->launch, physics->speed / 4) + l->dt;
    if (gap > closing * rise_seconds + 1.5f * t->radius)
        return;
    p->held_up += l->dt;
    /* Of two bots that meet, the one that runs toward +x goes over the other. */
    const scene *now = l->tick->scene;
    uint32_t bot = now->row_bots[first->row];
    bool stays_down = way < 0 && bot != NO_ENTITY && now->stances[bot].wish.x > 0;
    if (stays_down && p->held_up < 0.25f + p->patience)
        return;
    bool passing =
        beyond > 5 * t->radius || (p->crossing.phase != CROSS_NOT && p->crossing.link.flight.rise == 0);
    if (!passing && p->crossing.phase == CROSS_NOT)
        return;
    if (!passing && p->held_up < 3 * p->patience) {
        l->input.run =
            side_stick(physics, &l->ahead, gap < 0.7f * t->radius ? -0.3f * way * physics->speed : 0, l->dt);
        p->stalled = 0;
        return;
    }
    p->held_up = 0;
    if (fabsf(p->now.vel.x) < 0.2f * physics->speed)
        p->hindered += l->dt; /* if hops get it nowhere, it struggles as with any other obstacle */
    p->patience = rng_range(&l->body->random, 0, 0.3f);
    if (!crossing_bounce(l, x))
        p->backing_off = rng_range(&l->body->random, 0.1f, 0.3f);
}
