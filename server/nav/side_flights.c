#include "nav/side_flights.h"

static void sweep_timings(side_sweeper *w, side_start start, float edge) {
    const side_physics *p = w->physics;
    float height = side_jump_height(p);
    side_sweep(w, start, edge);
    /* An air jump goes highest from the top of the first, and farthest from about the take-off's level. */
    const float depths[] = {-INFINITY, -0.1f * height, 0.3f * height, 0.7f * height};
    for (int jumps = 1; jumps <= w->air_jumps;
         jumps = jumps == 1 && w->air_jumps > 2 ? w->air_jumps : jumps + 1)
        for (size_t i = start.timing.rise > 0 ? 0 : 2; i < COUNT_OF(depths); i++) {
            start.timing.air_jumps = jumps;
            start.timing.air_jump_depth = start.timing.rise > 0 ? depths[i] : w->terrain->height + depths[i];
            side_sweep(w, start, edge);
        }
}

void side_sweep_jumps(side_sweeper *w, uint32_t room, side_range x, float y) {
    const side_physics *p = w->physics;
    if (p->launch == 0)
        return;
    sweep_timings(w, (side_start){room, x, y, {.rise = INFINITY}}, 0);
    float full = side_jump_height(p), least = full * p->cut * p->cut;
    for (int i = 0; i < 2 && p->cut < 1; i++)
        side_sweep(w, (side_start){room, x, y, {.rise = lerpf(least, full, i ? 0.15f : 0.55f)}}, 0);
}

void side_sweep_drops(side_sweeper *w, uint32_t track, bool right) {
    const side_terrain *t = w->terrain;
    const side_track *platform = &t->tracks.items[track];
    if (platform->ends[right] != END_OPEN)
        return;
    float edge = right ? platform->along.high : platform->along.low;
    uint32_t number = side_track_ledge(t, track, edge);
    const side_ledge *ledge = &t->ledges.items[number];
    const side_room *room = &t->rooms.items[ledge->room];
    side_range hole = right ? (side_range){edge, room->x.high} : (side_range){room->x.low, edge};
    if (right && number + 1 < room->ledges.first + room->ledges.count)
        hole.high = ledge[1].x.low;
    if (!right && number > room->ledges.first)
        hole.low = ledge[-1].x.high;
    sweep_timings(w, (side_start){ledge->room, hole, ledge->y}, edge);
}

float side_risk_cost(const side_physics *p, side_risk risk) {
    static const float seconds[] = {[RISK_NONE] = 0, [RISK_SOME] = 3, [RISK_HIGH] = 12, [RISK_LIMIT] = 40};
    return seconds[risk] * p->speed;
}

float side_flight_cost(const side_sweeper *w, const side_landing *landing) {
    const side_stage *stage = &w->stages.items[landing->stage];
    const side_timing *timing = &w->starts.items[stage->start].timing;
    float effort = (timing->rise == 0          ? 0.1f
                    : timing->rise == INFINITY ? 0.3f
                                               : 0.4f) +
                   0.6f * (float)timing->air_jumps;
    effort += w->terrain->tracks.items[landing->track].abyss ? 20 : 0;
    return (stage->seconds + effort) * w->physics->speed;
}

typedef struct {
    const side_terrain *t;
    const side_physics *p;
    uint32_t from, to;
    float y, aim, dt;
    side_range footing; /* where a take-off is safe for a round body too */
    side_link *best;
    side_risk least; /* however well it flies */
    bool improved;
} proof;

static side_risk judge(const proof *f, const side_flight *flight, const side_state *start, side_state *end,
                       side_risk least) {
    *end = *start;
    if (!side_fly(f->t, f->p, flight, end, f->aim, f->to, f->dt))
        return RISK_IMPOSSIBLE;
    if (least == RISK_HIGH)
        return least;
    if (least == RISK_SOME ||
        !side_flies_in_doubt(f->t, f->p, flight, start, f->aim, f->to, f->dt, DOUBT_WIDE))
        return f->best->risk > RISK_SOME &&
                       side_flies_in_doubt(f->t, f->p, flight, start, f->aim, f->to, f->dt, DOUBT_NARROW)
                   ? RISK_SOME
                   : RISK_HIGH;
    return least;
}

static void attempt(proof *f, const side_flight *flight, float x) {
    const side_track *from = &f->t->tracks.items[f->from];
    side_place place = side_track_place(f->t, f->from, from->ladder ? f->y : x);
    side_state start = side_standing(f->t, f->p, place), end;
    /* Games differ on how well a body jumps from a ladder. */
    side_risk least = (from->ladder ? flight->rise == 0 : range_holds(f->footing, x)) ? RISK_NONE : RISK_SOME;
    least = f->least > least ? f->least : least;
    least = flight->late || (from->ladder && flight->speed != 0) ? RISK_HIGH : least;
    if (least >= f->best->risk || start.room == NO_ID)
        return;
    start.vel.x = flight->speed;
    if (from->ladder && flight->speed != 0)
        start.feet.x =
            range_clamp(f->t->rooms.items[start.room].x, x + copysignf(0.8f * from->grip, flight->speed));
    start.climbing &= flight->rise > 0;
    side_risk risk = judge(f, flight, &start, &end, least);
    if (risk >= f->best->risk)
        return;
    f->improved = true;
    f->best->risk = risk;
    f->best->from = place;
    f->best->to = side_track_place(f->t, f->to, f->t->tracks.items[f->to].ladder ? end.feet.y : f->aim);
    f->best->flight = *flight;
}

/* Marks the legs that the body passes through without turning back. False if there is none. */
static bool pace_legs(side_flight *flight, float from, float aim) {
    bool any = false;
    for (uint32_t i = 0; i < flight->leg_count; from = flight->legs[i++].x) {
        side_leg *leg = &flight->legs[i];
        float next = i + 1 < flight->leg_count ? leg[1].x : aim;
        leg->paced = (leg->x - from) * (next - leg->x) > 0;
        any |= leg->paced;
    }
    return any;
}

static void attempt_speeds(proof *f, const side_course *course, float x) {
    const side_physics *p = f->p;
    float away = course->first_x - x, direction = away < 0 ? -1 : 1;
    float run_up = maxf(away < 0 ? f->footing.high - x : x - f->footing.low, 0);
    float most = f->t->tracks.items[f->from].ladder ? 0 : side_speed_after(p, run_up);
    float natural = minf(most, 1.25f * fabsf(away) / maxf(course->first_seconds, f->dt));
    natural = natural > 0.7f * most ? most : natural < 0.3f * p->speed || p->digital ? 0 : natural;
    const float speeds[] = {natural, most, 0, most / 2};
    bool nimble = p->air_accel * f->dt > p->speed / 2 && p->air_speed == p->speed;
    for (size_t i = 0; i < (nimble ? 1 : COUNT_OF(speeds)); i++) {
        if (i && fabsf(speeds[i] - natural) < 0.2f * p->speed)
            continue;
        side_flight flight = course->flight, paced;
        flight.speed = direction * speeds[i];
        paced = flight;
        if (pace_legs(&paced, x, f->aim))
            attempt(f, &paced, x);
        attempt(f, &flight, x);
    }
}

static void attempt_take_offs(proof *f, const side_course *course) {
    float radius = f->t->radius;
    side_range window = course->take_off, firm = range_meet(window, f->footing);
    if (range_width(firm) >= 0) {
        float near = range_clamp(firm, course->first_x), gap = fabsf(course->first_x - near);
        float onward = gap > 0 ? course->first_x - near : f->aim - near;
        float back = onward > 0 ? firm.low - near : onward < 0 ? firm.high - near : 0;
        float lead =
            clampf(0.55f * f->p->speed * course->first_seconds - gap, 0, minf(3 * radius, fabsf(back) / 2));
        const float shifts[] = {copysignf(lead, back), 0, 0.45f * back, 0.75f * back};
        for (size_t i = 0; i < COUNT_OF(shifts) && f->best->risk > RISK_NONE; i++)
            if (!i || fabsf(shifts[i] - shifts[0]) > 0.3f * radius)
                attempt_speeds(f, course, near + shifts[i]);
    }
    /* Failing that, from the very brink. */
    for (unsigned i = 0; i < 2 && f->best->risk > RISK_SOME + i; i++) {
        float inset = i ? 0.05f * radius : 0.35f * radius;
        float x =
            range_clamp(window, range_clamp(range_inset(f->t->tracks.items[f->from].along, inset, inset),
                                            course->first_x));
        if (!range_holds(firm, x))
            attempt_speeds(f, course, x);
    }
}

/* From the side of a ladder, already moving. */
static void attempt_leaning(proof *f, const side_course *course) {
    const side_track *ladder = &f->t->tracks.items[f->from];
    side_flight flight = course->flight;
    flight.speed = copysignf(f->p->climb_speed, course->first_x - ladder->x);
    attempt(f, &flight, ladder->x);
}

/* From beyond the edge, in coyote time. */
static void attempt_late(proof *f, const side_course *course) {
    const side_track *from = &f->t->tracks.items[f->from];
    bool right = course->first_x > from->along.high;
    if (f->p->coyote_time == 0 || range_holds(from->along, course->first_x) || from->ends[right] != END_OPEN)
        return;
    float x = right ? f->footing.high : f->footing.low;
    side_flight flight = course->flight;
    flight.late = true;
    flight.speed = (right ? 1 : -1) * side_speed_after(f->p, range_width(f->footing));
    attempt(f, &flight, x);
}

/* Whether the landing is in a gap so low that the body may pass it between one tick and the next. */
static bool enters_a_slot(const side_sweeper *w, const side_landing *landing, float aim) {
    const side_terrain *t = w->terrain;
    const side_stage *stage = &w->stages.items[landing->stage];
    if (t->tracks.items[landing->track].ladder)
        return false;
    const side_room *room = &t->rooms.items[stage->room];
    float apex = stage->apex,
          mouth = range_clamp(t->tracks.items[landing->track].along, range_middle(stage->idle));
    if (apex == room->top && stage->parent != NO_ID) /* it has met this room's ceiling, on its way up */
        apex =
            w->stages
                .items[w->stages.items[stage->parent].parent == NO_ID ? stage->parent
                                                                      : w->stages.items[stage->parent].parent]
                .apex;
    float stride = sqrtf(2 * w->physics->gravity * maxf(landing->y - apex, 0)) / 50;
    return room->bottom - room->top < stride && side_room_above(t, room, lerpf(mouth, aim, 0.1f)) == NO_ID;
}

bool side_prove_flight(const side_sweeper *w, uint32_t track, const side_landing *landing, float aim,
                       side_link *out) {
    enum { STEPS_IN_A_RISE = 16 };
    static const float footing_radii[] = {[END_WALL] = 0, [END_OPEN] = 0.9f, [END_HAZARD] = 0.7f};
    const side_terrain *t = w->terrain;
    const side_physics *p = w->physics;
    const side_track *from = &t->tracks.items[track];
    const side_start *start = &w->starts.items[w->stages.items[landing->stage].start];
    float rise_time = sqrtf(2 * maxf(side_jump_height(p), t->height) / p->gravity);
    proof f = {t, p, track, landing->track, start->y, aim, rise_time / STEPS_IN_A_RISE, .best = out};
    f.footing = range_inset(from->along, footing_radii[from->ends[0]] * t->radius,
                            footing_radii[from->ends[1]] * t->radius);
    side_course course;
    for (int tight = 0; tight < 2 && out->risk > (side_risk)tight; tight++) {
        if (!side_plot_course(w, landing, aim, tight, &course) || (tight && !course.flight.leg_count))
            break;
        f.least = enters_a_slot(w, landing, aim) ? RISK_HIGH : tight ? RISK_SOME : RISK_NONE;
        if (from->ladder)
            attempt_speeds(&f, &course, from->x);
        else if (start->timing.rise > 0)
            attempt_take_offs(&f, &course);
        else
            attempt_speeds(&f, &course, range_clamp(side_safe_range(t, track), range_middle(start->x)));
        if (start->timing.rise > 0)
            (from->ladder ? attempt_leaning : attempt_late)(&f, &course);
    }
    if (!f.improved)
        return false;
    out->kind = LINK_FLIGHT;
    out->how = start->timing.rise > 0 || start->timing.air_jumps ? CROSS_JUMP : CROSS_DROP;
    out->top = course.top;
    out->cost = maxf(side_flight_cost(w, landing), v2_distance(out->from.feet, out->to.feet)) +
                side_risk_cost(p, out->risk);
    return true;
}
