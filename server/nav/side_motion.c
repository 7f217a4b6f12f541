#include "nav/side_motion.h"

/* Seconds to full speed for a body that is said to have no inertia. */
#define INSTANT 1e-3f
/* Many games ignore a stick that is pushed less than this. */
#define DEAD_ZONE 0.26f

static float or_else(float told, float otherwise) {
    return told > 0 ? told : otherwise;
}

side_physics side_physics_from(const nav_physics *told) {
    side_physics p = {.gravity = told->gravity,
                      .fall_gravity = or_else(told->fall_gravity, told->gravity),
                      .max_fall_speed = or_else(told->max_fall_speed, 1e15f),
                      .launch = sqrtf(2 * told->gravity * told->jump_height),
                      .air_launch =
                          sqrtf(2 * told->gravity * or_else(told->air_jump_height, told->jump_height)),
                      .cut = 1,
                      .speed = or_else(told->run_speed, 1),
                      .coyote_time = told->coyote_time,
                      .eased = told->eased != 0,
                      .air_jumps = (int)told->air_jumps};
    if (told->min_jump_height > 0 && told->min_jump_height < 0.9f * told->jump_height)
        p.cut = sqrtf(told->min_jump_height / told->jump_height);
    p.air_speed = minf(or_else(told->air_speed, p.speed), p.speed);
    p.climb_speed = or_else(told->climb_speed, 0.6f * p.speed);
    p.brake = p.accel = minf(or_else(told->accel, INFINITY), p.speed / INSTANT);
    p.air_brake = p.air_accel = minf(or_else(told->air_accel, p.accel), p.speed / INSTANT);
    return p;
}

static float run_up_rate(const side_physics *p) {
    return p->accel * (p->eased ? 0.5f : 0.9f);
}

float side_run_up(const side_physics *p, float speed) {
    return speed * speed / (2 * run_up_rate(p));
}

float side_speed_after(const side_physics *p, float distance) {
    return minf(p->speed * (p->eased ? 0.93f : 1), sqrtf(2 * run_up_rate(p) * maxf(distance, 0)));
}

float side_fall_time(const side_physics *p, float depth) {
    float speeding = p->max_fall_speed * p->max_fall_speed / (2 * p->fall_gravity);
    return depth <= speeding ? sqrtf(2 * maxf(depth, 0) / p->fall_gravity)
                             : (depth + speeding) / p->max_fall_speed;
}

static void stand_on(const side_terrain *t, const side_physics *p, side_state *s, uint32_t ledge) {
    s->ledge = ledge;
    s->room = t->ledges.items[ledge].room;
    s->feet.y = t->ledges.items[ledge].y;
    s->vel.y = 0;
    s->air_jumps = p->air_jumps;
    s->coyote = p->coyote_time;
    s->climbing = s->cuttable = false;
}

side_state side_standing(const side_terrain *t, const side_physics *p, side_place place) {
    side_state s = {.feet = place.feet, .ledge = NO_ID, .air_jumps = p->air_jumps, .climbing = true};
    if (t->tracks.items[place.track].ladder)
        s.room = side_room_at(t, place.feet, 0);
    else
        stand_on(t, p, &s, side_track_ledge(t, place.track, place.feet.x));
    return s;
}

float side_run_speed(const side_physics *p, bool grounded, float speed, float stick, float dt) {
    float target = stick * p->speed, rate = stick == 0 ? p->brake : p->accel;
    if (!grounded) {
        float most = maxf(p->air_speed, stick < 0 ? -speed : speed);
        target = clampf(target, -most, most);
        rate = stick == 0 ? p->air_brake : p->air_accel;
    }
    if (p->eased)
        rate *= 2 * fabsf(target - speed) / p->speed;
    return clampf(target, speed - rate * dt, speed + rate * dt);
}

static void keep_in_room(const side_terrain *t, side_state *s) {
    const side_room *room = &t->rooms.items[s->room];
    if (range_holds(room->x, s->feet.x))
        return;
    s->hurt |= s->feet.x < room->x.low ? room->hurts_left : room->hurts_right;
    s->feet.x = range_clamp(room->x, s->feet.x);
    s->vel.x = 0;
}

static void follow_ledges(const side_terrain *t, const side_physics *p, side_state *s) {
    const side_ledge *ledge = &t->ledges.items[s->ledge];
    bool right = s->feet.x > ledge->x.high;
    while (right ? s->feet.x > ledge->x.high : s->feet.x < ledge->x.low) {
        uint32_t next = right ? ledge->next : ledge->previous;
        if (next == NO_ID) {
            keep_in_room(t, s);
            s->ledge = range_holds(ledge->x, s->feet.x) ? s->ledge : NO_ID;
            return;
        }
        stand_on(t, p, s, next);
        ledge = &t->ledges.items[next];
    }
}

static void move_up(const side_terrain *t, side_state *s) {
    for (const side_room *room = &t->rooms.items[s->room]; s->feet.y < room->top;
         room = &t->rooms.items[s->room]) {
        uint32_t above = side_room_above(t, room, s->feet.x);
        if (above == NO_ID) {
            s->feet.y = room->top;
            s->vel.y = 0;
            return;
        }
        s->room = above;
        s->hurt |= t->rooms.items[above].hurts;
    }
}

static void move_down(const side_terrain *t, const side_physics *p, side_state *s) {
    for (const side_room *room = &t->rooms.items[s->room]; s->feet.y > room->bottom;
         room = &t->rooms.items[s->room]) {
        uint32_t below = side_room_below(t, room, s->feet.x);
        uint32_t ledge = s->climbing && below != NO_ID ? NO_ID : side_room_ledge(t, room, s->feet.x);
        if (ledge != NO_ID) {
            stand_on(t, p, s, ledge);
            return;
        }
        if (below == NO_ID) {
            s->feet.y = room->bottom;
            s->vel.y = 0;
            return;
        }
        s->room = below;
        s->hurt |= t->rooms.items[below].hurts;
    }
}

static void work_button(const side_physics *p, side_state *s, bool down) {
    bool footing = s->ledge != NO_ID || s->climbing || s->coyote > 0;
    if (down && !s->held && (footing || s->air_jumps > 0)) {
        s->vel.y = footing ? -p->launch : -p->air_launch;
        s->air_jumps -= !footing;
        s->ledge = NO_ID;
        s->coyote = 0;
        s->climbing = false;
        s->cuttable = true;
    } else if (!down && s->cuttable) {
        s->vel.y *= s->vel.y < 0 && !p->soft_cut ? p->cut : 1;
        s->cuttable = false;
    }
    s->held = down;
}

void side_step(const side_terrain *t, const side_physics *p, side_state *s, side_input input, float dt) {
    work_button(p, s, input.jump);
    s->vel.x = side_run_speed(p, s->ledge != NO_ID || s->climbing, s->vel.x, input.run, dt);
    s->feet.x += s->vel.x * dt;
    if (s->ledge != NO_ID) {
        follow_ledges(t, p, s);
        s->coyote -= s->ledge == NO_ID ? dt : 0;
        return;
    }
    keep_in_room(t, s);
    float before = s->vel.y, gravity = before < 0 ? p->gravity : p->fall_gravity;
    if (p->soft_cut && before < 0 && !s->cuttable)
        gravity = minf(gravity / (p->cut * p->cut), maxf(-before / dt, gravity));
    if (s->climbing)
        before = s->vel.y = input.climb * p->climb_speed;
    else
        s->vel.y = minf(before + gravity * dt, p->max_fall_speed);
    s->coyote -= dt;
    s->feet.y += (before + s->vel.y) / 2 * dt;
    move_up(t, s);
    move_down(t, p, s);
}

float side_stick(const side_physics *p, const side_state *s, float wanted, float dt) {
    bool grounded = s->ledge != NO_ID || s->climbing;
    float speed = s->vel.x, toward = wanted < speed ? -1 : 1;
    float reach = (grounded ? p->accel : p->air_accel) * dt;
    float stick = p->digital || fabsf(wanted - speed) > (p->eased ? 1.5f : 2) * reach
                      ? toward
                      : clampf(wanted / p->speed, -1, 1);
    if (fabsf(stick) < DEAD_ZONE)
        stick = copysignf(DEAD_ZONE, stick);
    if (p->digital && wanted * speed > 0 && fabsf(wanted) >= 0.98f * minf(fabsf(speed), p->speed))
        return copysignf(1, wanted);
    float pushed = fabsf(side_run_speed(p, grounded, speed, stick, dt) - wanted);
    return fabsf(side_run_speed(p, grounded, speed, 0, dt) - wanted) <= pushed ? 0 : stick;
}

float side_approach_speed(const side_physics *p, const side_state *s, float distance, float final, float dt) {
    bool grounded = s->ledge != NO_ID || s->climbing;
    float rate = 0.8f * (grounded ? maxf(p->accel, p->brake) : maxf(p->air_accel, p->air_brake));
    float late = 1.3f * rate * dt, room = 2 * rate * maxf(distance, 0) + final * final;
    return clampf(room / (late + sqrtf(late * late + room)), final, p->speed);
}

float side_stick_to(const side_physics *p, const side_state *s, float x, float dt) {
    float away = x - s->feet.x;
    return side_stick(p, s, copysignf(side_approach_speed(p, s, fabsf(away), 0, dt), away), dt);
}

side_pilot side_pilot_begin(const side_flight *flight, const side_state *s, float aim) {
    return (side_pilot){.aim = aim, .apex = s->feet.y - flight->rise, .launched = flight->rise == 0};
}

static bool has_passed(const side_leg *leg, const side_state *s) {
    return leg->rising ? s->feet.y <= leg->y || s->vel.y >= 0 : s->vel.y >= 0 && s->feet.y >= leg->y;
}

static float time_to_pass(const side_leg *leg, const side_physics *p, const side_state *s) {
    float speed = s->vel.y, below = leg->y - s->feet.y;
    if (leg->rising)
        return (-speed - sqrtf(maxf(speed * speed + 2 * p->gravity * below, 0))) / p->gravity;
    if (speed < 0)
        return -speed / p->gravity + side_fall_time(p, below + speed * speed / (2 * p->gravity));
    float fallen = speed * speed / (2 * p->fall_gravity);
    return side_fall_time(p, fallen + below) - side_fall_time(p, fallen);
}

static bool jumps_again(const side_pilot *pilot, const side_flight *flight) {
    for (uint32_t i = pilot->leg; i < flight->leg_count; i++)
        if (flight->legs[i].jump)
            return true;
    return false;
}

static bool keeps_holding(const side_pilot *pilot, const side_flight *flight, const side_physics *p,
                          const side_state *s) {
    /* The button stays down a little past the top, in case the game's top comes later than ours. */
    if (!s->held || s->vel.y > (jumps_again(pilot, flight) ? -0.1f : 0.2f) * p->launch)
        return false;
    float coasting = minf(s->vel.y, 0) * p->cut;
    return s->feet.y - coasting * coasting / (2 * p->gravity) > pilot->apex;
}

/* Whether side_approach_speed() would be full speed in the air, which is quicker to tell than to work out. */
static bool is_far(const side_physics *p, float distance, float dt) {
    return (distance - 1.3f * p->speed * dt) * 1.6f * maxf(p->air_accel, p->air_brake) > p->speed * p->speed;
}

side_input side_pilot_steer(side_pilot *pilot, const side_flight *flight, const side_physics *p,
                            const side_state *s, float dt) {
    side_input input = {0};
    side_state moving = *s;
    if (!pilot->launched && flight->late && (s->ledge != NO_ID || s->coyote - dt > 0.2f * p->coyote_time))
        return (side_input){copysignf(1, flight->speed)};
    if (!pilot->launched) {
        input.jump = pilot->launched = !s->held;
        moving.vel.y = -p->launch;
    } else {
        pilot->airborne |= s->ledge == NO_ID && !s->climbing;
        input.jump = keeps_holding(pilot, flight, p, s);
    }
    while (pilot->airborne && pilot->leg < flight->leg_count &&
           has_passed(&flight->legs[pilot->leg], &moving)) {
        if (flight->legs[pilot->leg].jump) {
            input.jump = !s->held;
            if (s->held)
                break;
            moving.vel.y = -p->air_launch;
            pilot->apex = -INFINITY;
        }
        pilot->leg++;
    }
    const side_leg *leg = pilot->leg < flight->leg_count ? &flight->legs[pilot->leg] : NULL;
    float x = leg ? leg->x : pilot->aim;
    if (leg && leg->paced) {
        float wanted = (x - s->feet.x) / maxf(time_to_pass(leg, p, &moving), dt);
        input.run = side_stick(p, s, clampf(wanted, -p->speed, p->speed), dt);
    } else if (pilot->airborne && s->ledge == NO_ID && !s->climbing && is_far(p, fabsf(x - s->feet.x), dt)) {
        input.run = copysignf(1, x - s->feet.x);
    } else if (x == s->feet.x && s->vel.x == 0) {
        input.run = 0;
    } else {
        float away = x - s->feet.x, wanted = side_approach_speed(p, s, fabsf(away), 0, dt);
        float short_by = range_clamp(flight->floor, s->feet.x) - s->feet.x;
        /* Braking for the landing must not leave it short of the floor. */
        if (!leg && wanted < p->speed && short_by * away > 0 && flight->floor.low < flight->floor.high) {
            float seconds = time_to_pass(&(side_leg){.y = flight->floor_y}, p, &moving);
            wanted = clampf(minf(fabsf(short_by), fabsf(away)) / maxf(seconds - dt, dt), wanted, p->speed);
        }
        input.run = side_stick(p, s, copysignf(wanted, away), dt);
    }
    /* Some games steer a body as if on the ground on the tick that it jumps, so the stick changes little. */
    if (!pilot->airborne && s->ledge != NO_ID && flight->rise > 0 && fabsf(s->vel.x) > 0.3f * p->speed &&
        s->vel.x * (x - s->feet.x) > 0 && input.run * s->vel.x <= 0)
        input.run = p->digital ? copysignf(1, s->vel.x) : s->vel.x / p->speed;
    /* A body that has stopped short of the edge that it should drop from is nudged over. */
    if (flight->rise == 0 && s->ledge != NO_ID && input.run == 0 && s->vel.x == 0)
        input.run = copysignf(p->digital ? 1 : 2 * DEAD_ZONE, x - s->feet.x);
    return input;
}

bool side_can_grip(const side_terrain *t, const side_track *ladder, vec2 feet) {
    return fabsf(feet.x - ladder->x) <= ladder->grip && feet.y <= ladder->along.high &&
           feet.y >= minf(ladder->along.low + 0.6f * t->height, range_middle(ladder->along));
}

float side_fly(const side_terrain *t, const side_physics *p, const side_flight *flight, side_state *s,
               float aim, uint32_t track, float dt) {
    enum { MOST_STEPS = 2000, MOST_STEPS_ON_FOOT = 60 };
    const side_track *far = &t->tracks.items[track];
    side_pilot pilot = side_pilot_begin(flight, s, aim);
    float lowest = far->ladder              ? far->along.high
                   : far->ledges.count == 1 ? side_track_place(t, track, aim).feet.y
                                            : side_track_place(t, track, aim).feet.y + 4 * t->height;
    for (int steps = 1; steps < (pilot.airborne ? MOST_STEPS : MOST_STEPS_ON_FOOT) && !s->hurt; steps++) {
        side_step(t, p, s, side_pilot_steer(&pilot, flight, p, s, dt), dt);
        if (far->ladder && pilot.airborne && side_can_grip(t, far, s->feet))
            return s->hurt ? 0 : steps * dt;
        if (s->feet.y > lowest && s->vel.y > 0 && !jumps_again(&pilot, flight))
            return 0;
        if (pilot.airborne && s->ledge != NO_ID)
            return t->ledges.items[s->ledge].track == track && !s->hurt ? steps * dt : 0;
    }
    return 0;
}

/* A round body starts to fall `distance` before a box does. */
static void roll_off_early(const side_terrain *t, const side_physics *p, const side_flight *flight,
                           side_state *s, float aim, float distance) {
    side_range along = t->tracks.items[t->ledges.items[s->ledge].track].along;
    bool right = (flight->leg_count ? flight->legs[0].x : aim) > range_middle(along);
    if (fabsf(s->vel.x) < 0.3f * p->speed)
        return;
    s->feet.x = (right ? along.high : along.low) + (right ? 1e-3f : -1e-3f) * t->radius;
    follow_ledges(t, p, s);
    s->vel.y = s->ledge == NO_ID ? p->fall_gravity * distance / fabsf(s->vel.x) : 0;
}

static bool flies_changed(const side_terrain *t, const side_physics *p, const side_flight *flight,
                          side_state s, float aim, uint32_t track, float dt, float by, float later) {
    side_physics changed = *p;
    side_flight varied = *flight;
    varied.rise *= 1 + 2 * by; /* games differ most in how they cut a jump short */
    changed.soft_cut |= by < 0;
    changed.speed *= 1 + minf(by, 0) / 2;
    changed.air_speed *= 1 + minf(by, 0) / 2;
    s.vel.x *= 1 + minf(by, 0) / 2;
    changed.launch *= 1 + by / 2;
    changed.air_launch *= 1 + by / 2;
    changed.fall_gravity *= 1 - 2 * by;
    changed.air_accel *= 1 + 2 * minf(by, 0);
    if (s.ledge != NO_ID && flight->rise > 0) {
        /* It takes off early or late too, by about a tick's run in full doubt. */
        s.feet.x += copysignf(0.2f * fabsf(s.vel.x) + 2 * t->radius, aim - s.feet.x) * later;
        follow_ledges(t, p, &s);
        if (s.ledge == NO_ID && p->coyote_time == 0)
            return false;
    }
    if (s.ledge != NO_ID && flight->rise == 0 && later < 0)
        roll_off_early(t, p, flight, &s, aim, -13 * later * t->radius);
    if (!side_fly(t, &changed, &varied, &s, aim + copysignf(3 * t->radius, aim - s.feet.x) * later, track,
                  dt))
        return false;
    const side_track *far = &t->tracks.items[track];
    float inset = 8 * fabsf(by) * t->radius;
    side_range well_on =
        range_inset(far->along, far->ends[0] == END_WALL ? 0 : inset, far->ends[1] == END_WALL ? 0 : inset);
    if (far->ladder || range_width(well_on) < inset)
        return true;
    /* It must also be able to stop before the far end. */
    float stop = s.feet.x + s.vel.x * fabsf(s.vel.x) / (2 * maxf(p->accel, p->brake));
    return range_holds(well_on, s.feet.x) &&
           (range_holds(well_on, stop) || far->ends[stop > s.feet.x] == END_WALL);
}

bool side_flies_in_doubt(const side_terrain *t, const side_physics *p, const side_flight *flight,
                         const side_state *from, float aim, uint32_t track, float dt, float doubt) {
    /* Mixed errors matter only where it has to thread its way. */
    return flies_changed(t, p, flight, *from, aim, track, dt, -doubt, -doubt) &&
           flies_changed(t, p, flight, *from, aim, track, dt, doubt, doubt) &&
           (!flight->leg_count || flight->rise == 0 ||
            flies_changed(t, p, flight, *from, aim, track, dt, doubt, -doubt));
}
