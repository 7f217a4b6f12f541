#include "nav/side_sweep.h"

#include <string.h>

enum {
    MOST_STAGES = 20000,  /* in one sweep */
    ENOUGH_TRACKS = 6,    /* a sweep that has reached so many stops following long falls */
    MOST_WAYS_ROUND = 2,  /* stages that may cover the same part of a room */
    MOST_OVERLAPPING = 6, /* or that may touch it */
};

bool side_sweeper_init(side_sweeper *w, const side_terrain *t, const side_physics *p) {
    *w = (side_sweeper){.terrain = t, .physics = p, .air_jumps = p->air_jumps};
    w->visits = calloc((size_t)t->rooms.count + 1, sizeof *w->visits);
    w->landed = calloc((size_t)t->tracks.count + 1, sizeof *w->landed);
    return w->visits && w->landed;
}

void side_sweeper_deinit(side_sweeper *w) {
    array_free(&w->starts);
    array_free(&w->stages);
    array_free(&w->landings);
    free(w->visits);
    free(w->landed);
}

static bool is_well_trodden(const side_sweeper *w, uint32_t latest, const side_stage *stage) {
    int covering = 0, overlapping = 0;
    side_range core = range_inset(stage->reach, w->terrain->radius / 2, w->terrain->radius / 2);
    for (uint32_t i = latest; i != NO_ID; i = w->stages.items[i].earlier) {
        const side_stage *other = &w->stages.items[i];
        if (other->air_jumps != stage->air_jumps)
            continue;
        covering += other->reach.low <= core.low && other->reach.high >= core.high;
        overlapping += range_width(range_meet(other->reach, core)) >= 0;
    }
    return covering >= MOST_WAYS_ROUND || overlapping >= MOST_OVERLAPPING;
}

/* Queues `stage`, which is a changed copy of its parent, for the part of its reach that lies in `through`. */
static void follow(side_sweeper *w, side_stage stage, uint32_t room, side_range through) {
    stage.reach = range_meet(stage.reach, through);
    if (range_width(stage.reach) <= 0 || w->terrain->rooms.items[room].hurts)
        return;
    stage.idle = (side_range){range_clamp(through, stage.idle.low), range_clamp(through, stage.idle.high)};
    stage.room = room;
    stage.within = through;
    stage.from_y = stage.to_y;
    if (!stage.rising) {
        side_visit *visit = &w->visits[room];
        stage.earlier = visit->sweep == w->sweeps ? visit->stage : NO_ID;
        if (is_well_trodden(w, stage.earlier, &stage))
            return;
        *visit = (side_visit){w->sweeps, w->stages.count};
    }
    w->failed |= !array_push(&w->stages, stage);
}

static void land(side_sweeper *w, uint32_t stage, uint32_t track, side_range x, float y) {
    if (track == NO_ID || range_width(x) < 0)
        return;
    w->tracks_reached += w->landed[track] != w->sweeps;
    w->landed[track] = w->sweeps;
    w->failed |= !array_push(&w->landings, (side_landing){stage, track, x, y});
}

static void catch_ladders(side_sweeper *w, uint32_t number) {
    const side_terrain *t = w->terrain;
    const side_stage *stage = &w->stages.items[number];
    side_slice ladders = t->rooms.items[stage->room].ladders;
    for (uint32_t i = 0; i < ladders.count; i++) {
        uint32_t track = t->room_ladders.items[ladders.first + i];
        const side_track *ladder = &t->tracks.items[track];
        float y =
            clampf(ladder->along.high, minf(stage->from_y, stage->to_y), maxf(stage->from_y, stage->to_y));
        if (w->landed[track] != w->sweeps &&
            side_can_grip(t, ladder, v2(range_clamp(stage->reach, ladder->x), y)))
            land(w, number, track, (side_range){ladder->x, ladder->x}, y);
    }
}

/* The time that a rising stage still needs, at `y`, to reach its apex. A short jump is a full one until the
 * button is let go. */
static float time_to_apex(const side_sweeper *w, const side_stage *stage, float y) {
    const side_physics *p = w->physics;
    const side_start *start = &w->starts.items[stage->start];
    float left = maxf(y - stage->apex, 0), lost = side_jump_height(p) - start->timing.rise;
    float coasting = lost > 0 ? lost * p->cut * p->cut / (1 - p->cut * p->cut) : INFINITY;
    if (left <= coasting)
        return sqrtf(2 * left / p->gravity);
    return (sqrtf(coasting) + sqrtf(left + lost) - sqrtf(coasting + lost)) * sqrtf(2 / p->gravity);
}

/* Ends a stage at `y`, and gives the copy that its children start from. */
static side_stage run_to(side_sweeper *w, uint32_t number, float y) {
    side_stage *stage = &w->stages.items[number];
    float seconds = stage->rising ? time_to_apex(w, stage, stage->from_y) - time_to_apex(w, stage, y)
                                  : side_fall_time(w->physics, y - stage->apex) -
                                        side_fall_time(w->physics, stage->from_y - stage->apex);
    stage->to_y = y;
    stage->seconds += seconds;
    stage->reach = range_meet(range_grown(stage->reach, seconds * w->physics->speed), stage->within);
    if (!stage->air_jumps)
        catch_ladders(w, number);
    side_stage child = *stage;
    child.parent = number;
    child.air_jump = false;
    return child;
}

static void rise(side_sweeper *w, uint32_t number) {
    const side_terrain *t = w->terrain;
    uint32_t in = w->stages.items[number].room;
    const side_room *room = &t->rooms.items[in];
    side_stage up = run_to(w, number, maxf(room->top, w->stages.items[number].apex)), down = up;
    down.rising = false;
    if (up.apex >= room->top) {
        follow(w, down, in, room->x);
        return;
    }
    /* A head that meets the ceiling falls from there. That it must be under the ceiling just then is a stage
     * of no length. */
    float low = room->x.low;
    for (uint32_t i = 0; i <= room->above.count && low < up.reach.high; i++) {
        uint32_t above = i < room->above.count ? t->rooms_by_bottom.items[room->above.first + i] : NO_ID;
        side_range open = above != NO_ID ? t->rooms.items[above].x : (side_range){room->x.high, room->x.high};
        side_range ceiling = {low, open.low};
        if (range_width(range_meet(ceiling, up.reach)) > 0) {
            side_stage bump = up;
            bump.apex = room->top;
            follow(w, bump, in, ceiling);
        }
        if (above != NO_ID)
            follow(w, up, above, open);
        low = open.high;
    }
}

static void fall(side_sweeper *w, uint32_t number) {
    const side_terrain *t = w->terrain;
    const side_stage *stage = &w->stages.items[number];
    const side_start *start = &w->starts.items[stage->start];
    const side_room *room = &t->rooms.items[stage->room];
    float jump_y = maxf(start->y + start->timing.air_jump_depth, stage->from_y);
    for (uint32_t i = 0; stage->air_jumps && i < room->below.count; i++) {
        const side_room *under = &t->rooms.items[room->below.first + i];
        if (under->hurts &&
            range_width(range_meet(under->x, stage->reach)) > 0) /* it cannot wait that long */
            jump_y = clampf(room->bottom - t->height / 4, stage->from_y, jump_y);
    }
    if (stage->air_jumps && jump_y < room->bottom) {
        side_stage again = run_to(w, number, jump_y);
        again.rising = again.air_jump = true;
        again.air_jumps--;
        again.apex = jump_y - w->physics->air_launch * w->physics->air_launch / (2 * w->physics->gravity);
        follow(w, again, again.room, room->x);
        return;
    }
    float depth = stage->from_y - start->y;
    if (w->tracks_reached >= ENOUGH_TRACKS && depth > 2 * side_jump_height(w->physics) + t->height)
        return;
    side_stage down = run_to(w, number, room->bottom);
    /* The way on is between the ledges. */
    float low = room->x.low;
    uint32_t below = room->below.first, end = below + room->below.count;
    for (uint32_t i = 0; i <= room->ledges.count && low < down.reach.high; i++) {
        const side_ledge *ledge = i < room->ledges.count ? &t->ledges.items[room->ledges.first + i] : NULL;
        side_range hole = {low, ledge ? ledge->x.low : room->x.high};
        low = ledge ? ledge->x.high : low;
        if (low < down.reach.low && ledge)
            continue;
        while (below < end && t->rooms.items[below].x.high <= hole.low)
            below++;
        for (uint32_t k = below; k < end && t->rooms.items[k].x.low < hole.high; k++) {
            side_stage through = down;
            through.reach = range_meet(down.reach, hole);
            through.idle = (side_range){range_clamp(hole, down.idle.low), range_clamp(hole, down.idle.high)};
            follow(w, through, k, t->rooms.items[k].x);
        }
        if (ledge && !down.air_jumps &&
            (ledge->y > start->y || start->timing.rise > 0 || start->timing.air_jumps))
            land(w, number, ledge->track, range_meet(ledge->x, down.reach), ledge->y);
    }
}

void side_sweep(side_sweeper *w, side_start start, float edge) {
    w->sweeps++;
    w->tracks_reached = 0;
    side_stage first = {.parent = NO_ID,
                        .start = w->starts.count,
                        .reach = start.x,
                        .idle = start.x,
                        .to_y = start.y,
                        .apex = start.y - minf(start.timing.rise, side_jump_height(w->physics)),
                        .air_jumps = start.timing.air_jumps,
                        .rising = start.timing.rise > 0};
    if (!first.rising) {
        first.idle.low = first.idle.high = range_clamp(start.x, edge);
        first.reach = range_grown(first.idle, 0.3f * w->terrain->radius);
    } else {
        first.reach = range_grown(first.reach, 0.7f * w->physics->coyote_time * w->physics->speed);
    }
    w->failed |= !array_push(&w->starts, start);
    uint32_t begin = w->stages.count;
    if (!w->failed)
        follow(w, first, start.room, first.rising ? w->terrain->rooms.items[start.room].x : start.x);
    for (uint32_t i = begin; i < w->stages.count && i - begin < MOST_STAGES; i++)
        (w->stages.items[i].rising ? rise : fall)(w, i);
}

/* The part of a stage's room from which the next stage is entered. One-way ledges narrow it. */
static side_range way_out(const side_terrain *t, const side_stage *stage, const side_stage *next) {
    side_range way = stage->within;
    const side_room *room = &t->rooms.items[stage->room];
    if (!next || stage->rising || next->room == stage->room)
        return way;
    side_range open = range_meet(way, next->within);
    for (uint32_t i = 0; i < room->ledges.count; i++) {
        side_range ledge = t->ledges.items[room->ledges.first + i].x;
        if (range_width(range_meet(ledge, open)) <= 0)
            continue;
        if (range_middle(ledge) < next->idle.low)
            way.low = maxf(way.low, ledge.high);
        else
            way.high = minf(way.high, ledge.low);
    }
    return way;
}

static side_range with_margin(const side_terrain *t, const side_stage *stage, side_range way, bool tight) {
    const side_room *room = &t->rooms.items[stage->room];
    float wall = (tight ? 0.02f : 0.35f) * t->radius, hazard = (tight ? 0.25f : 0.7f) * t->radius;
    return range_inset(way, room->hurts_left ? hazard : wall, room->hurts_right ? hazard : wall);
}

/* A round or sloping outline is a stair of rooms, and asks for a leg at every step. Makes room for another
 * by dropping the one that adds least to the next in flight, which then takes its place. `legs` is in reverse
 * order. */
static bool drop_a_leg(side_leg *legs, uint32_t *count) {
    uint32_t best = NO_ID;
    float least = INFINITY;
    for (uint32_t i = 0; i + 1 < *count; i++) {
        float change = fabsf(legs[i].x - legs[i + 1].x) * fabsf(legs[i].y - legs[i + 1].y);
        if (legs[i].rising == legs[i + 1].rising && !legs[i].jump && !legs[i + 1].jump && change < least) {
            least = change;
            best = i;
        }
    }
    if (best == NO_ID)
        return false;
    legs[best].x = legs[best + 1].x;
    memmove(&legs[best + 1], &legs[best + 2], (--*count - best - 1) * sizeof *legs);
    return true;
}

bool side_plot_course(const side_sweeper *w, const side_landing *landing, float aim, bool tight,
                      side_course *out) {
    const side_terrain *t = w->terrain;
    const side_stage *stage = &w->stages.items[landing->stage], *next = NULL;
    const side_start *start = &w->starts.items[stage->start];
    side_range free = side_safe_range(t, landing->track);
    if (t->tracks.items[landing->track].ladder)
        free = landing->x;
    *out = (side_course){.flight.rise = start->timing.rise,
                         .take_off = landing->x,
                         .first_x = aim,
                         .first_seconds = stage->seconds,
                         .top = start->y};
    out->flight.floor = (side_range){-INFINITY, INFINITY};
    out->flight.floor_y = landing->y;
    if (t->tracks.items[landing->track].ledges.count == 1) {
        out->take_off = t->tracks.items[landing->track].along;
        out->flight.floor = range_inset(out->take_off, 0.5f * t->radius, 0.5f * t->radius);
    }
    /* From the landing back: each stage steers for the next one's target, as far as its own room allows. */
    side_leg *legs = out->flight.legs;
    uint32_t count = 0;
    for (; stage; next = stage, stage = stage->parent == NO_ID ? NULL : &w->stages.items[stage->parent]) {
        side_range way = way_out(t, stage, next);
        side_range roomy = with_margin(t, stage, way, tight);
        bool jump = next && next->air_jump;
        float x = range_clamp(next ? roomy : way, out->first_x);
        if (x != out->first_x || jump) {
            if (count == SIDE_MOST_LEGS && !drop_a_leg(legs, &count))
                return false;
            legs[count++] = (side_leg){.x = x, .y = stage->to_y, .rising = stage->rising, .jump = jump};
            if (jump && stage->to_y == stage->apex)
                legs[count - 1].y = -INFINITY;
            out->first_x = x;
            out->first_seconds = stage->seconds;
        }
        if (!count)
            free = range_meet(free, roomy);
        float before = stage->parent == NO_ID ? 0 : w->stages.items[stage->parent].seconds;
        out->take_off = range_meet(
            range_grown(range_meet(out->take_off, way), (stage->seconds - before) * w->physics->speed),
            stage->within);
        out->top = minf(out->top, stage->to_y);
    }
    out->take_off =
        (side_range){range_clamp(start->x, out->take_off.low), range_clamp(start->x, out->take_off.high)};
    out->flight.landing = range_holds(free, aim) ? free : (side_range){aim, aim};
    out->flight.leg_count = count;
    for (uint32_t i = 0; i < count / 2; i++) {
        side_leg swapped = legs[i];
        legs[i] = legs[count - 1 - i];
        legs[count - 1 - i] = swapped;
    }
    return true;
}
