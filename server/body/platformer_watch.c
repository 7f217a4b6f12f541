/* Works out from positions alone whether the body stands, climbs or flies, and forecasts where the controls
 * that are still on their way will put it. */
#include <string.h>

#include "body/platformer.h"

/* A body that keeps its height for this long is on something. */
#define SUPPORTED_SECONDS 0.11f

uint32_t platformer_track(const leap *l, const side_state *s) {
    if (s->ledge == NO_ID && s->climbing && l->state->ladder != NO_ID)
        return l->state->ladder;
    uint32_t ledge = s->ledge != NO_ID ? s->ledge : side_ledge_under(l->terrain, s->room, s->feet.x);
    return ledge == NO_ID ? NO_ID : l->terrain->ledges.items[ledge].track;
}

static bool find_room(const side_terrain *t, side_state *s) {
    vec2 raised = v2(s->feet.x, s->feet.y - 0.002f * t->height);
    if (s->room != NO_ID) {
        const side_room *room = &t->rooms.items[s->room];
        if (range_holds(room->x, raised.x) && raised.y > room->top && raised.y <= room->bottom) {
            s->feet.y = minf(s->feet.y, room->bottom);
            return true;
        }
    }
    s->room = side_room_at(t, raised, 0);
    if (s->room == NO_ID) /* a round body sinks beside an edge that a box would still stand on */
        s->room = side_room_at(t, v2(raised.x, raised.y - 0.5f * t->radius), 0);
    for (int i = 0; i < 2 && s->room == NO_ID; i++)
        s->room = side_room_at(t, raised, (i ? 2 : 0.3f) * maxf(t->radius, t->height / 2) + t->step);
    side_place place;
    if (s->room == NO_ID && side_nearest_place(t, s->feet, false, &place))
        s->room = t->ledges.items[side_track_ledge(t, place.track, place.feet.x)].room;
    if (s->room == NO_ID)
        return false;
    const side_room *room = &t->rooms.items[s->room];
    s->feet = v2(range_clamp(room->x, s->feet.x), clampf(s->feet.y, room->top, room->bottom));
    return true;
}

/* The ledge that is nearest to the feet, straight above or below them. */
static uint32_t find_ledge(const side_terrain *t, const side_state *s, float y, float reach) {
    const side_room *room = &t->rooms.items[s->room];
    uint32_t best = NO_ID;
    if (y - room->top < reach) {
        uint32_t above = side_room_above(t, room, s->feet.x);
        best = above == NO_ID ? NO_ID : side_room_ledge(t, &t->rooms.items[above], s->feet.x);
        reach = best == NO_ID ? reach : y - room->top;
    }
    for (uint32_t number = s->room; number != NO_ID && t->rooms.items[number].bottom - y < reach;
         number = side_room_below(t, &t->rooms.items[number], s->feet.x)) {
        uint32_t ledge = side_room_ledge(t, &t->rooms.items[number], s->feet.x);
        if (ledge != NO_ID)
            return ledge;
    }
    return best;
}

static uint32_t ledge_stood_on(leap *l, const side_state *s, float y, vec2 moved) {
    platformer *p = l->state;
    const side_terrain *t = l->terrain;
    uint32_t number = p->rising ? NO_ID : find_ledge(t, s, y, t->radius + 2 * t->step + t->height / 2);
    if (number == NO_ID)
        return NO_ID;
    const side_ledge *ledge = &t->ledges.items[number];
    float gap = y - ledge->y, slack = t->blur + 0.02f * t->height;
    bool supported = p->still >= SUPPORTED_SECONDS;
    /* Where a body rests on a slope depends on its shape, which is not known. */
    bool sloping = ledge->track == NO_ID || t->tracks.items[ledge->track].ledges.count > 1;
    if (sloping && fabsf(moved.y) > 0 && fabsf(moved.y) <= 1.3f * fabsf(moved.x) && p->off_ground == 0)
        return gap > -slack - 0.25f * t->radius && gap < t->radius + t->step + slack ? number : NO_ID;
    if (sloping && gap > 0 && (p->still > 0 || fabsf(moved.y) <= 1.3f * fabsf(moved.x)) &&
        side_room_below(t, &t->rooms.items[ledge->room], s->feet.x) == NO_ID)
        return number;
    if (!p->sole_seen && supported && !sloping && p->ladder == NO_ID && fabsf(gap) < t->height / 2 &&
        range_holds(side_safe_range(t, ledge->track), s->feet.x)) {
        p->sole_seen = true;
        p->sole = fabsf(gap) > slack ? -gap : 0;
        return number;
    }
    if (fabsf(gap) <= slack && (p->still > 0 || (moved.y >= 0 && l->body->vel.y == 0)))
        return number;
    /* A round body sinks at the very edge, and a bouncy one hovers. */
    return (supported || (p->off_ground == 0 && p->still > 0)) && fabsf(gap) < slack + 0.3f * t->radius
               ? number
               : NO_ID;
}

static bool holds_ladder(const leap *l, const side_state *s, side_input input) {
    if (l->state->ladder == NO_ID || (input.climb == 0 && !s->climbing))
        return false;
    const side_terrain *t = l->terrain;
    const side_track *ladder = &t->tracks.items[l->state->ladder];
    if (s->ledge != NO_ID) {
        bool room_to_climb = input.climb < 0 ? s->feet.y > ladder->along.low + 0.05f * t->height + t->blur
                                             : s->feet.y < ladder->along.high - 0.05f * t->height - t->blur;
        if (input.climb == 0 || !room_to_climb)
            return false;
    }
    return fabsf(s->feet.x - ladder->x) <=
               (s->climbing ? 1.25f * ladder->grip + t->radius : 1.25f * ladder->grip) &&
           range_holds(range_grown(ladder->along, 0.4f * t->height), s->feet.y);
}

/* What the game has done with the button, which positions do not show. */
static void follow_button(leap *l, side_state *s, side_input applied) {
    if (applied.jump && !s->held) {
        bool footing = has_footing(s) || s->coyote > 0;
        s->air_jumps -= !footing && s->air_jumps > 0;
        s->cuttable = true;
        s->climbing = false;
        s->coyote = 0;
    }
    s->cuttable &= applied.jump;
    s->held = applied.jump;
    s->coyote -= l->dt;
}

static void forecast_ahead(leap *l) {
    const side_terrain *t = l->terrain;
    side_state *s = &l->ahead;
    *s = l->state->now;
    for (uint32_t ago = l->body->response.lag_ticks; ago--;) {
        side_input input = platformer_sent(l->state, ago);
        if (!s->climbing && holds_ladder(l, s, input)) {
            s->climbing = true;
            s->ledge = NO_ID;
        }
        if (l->state->ladder == NO_ID)
            input.climb = 0;
        side_step(t, l->physics, s, input, l->dt);
        if (s->climbing && l->state->ladder != NO_ID &&
            s->feet.y < t->tracks.items[l->state->ladder].along.low) {
            s->feet.y = t->tracks.items[l->state->ladder].along.low;
            (void)find_room(t, s);
        }
    }
}

bool platformer_watch(leap *l) {
    platformer *p = l->state;
    const body *b = l->body;
    const side_terrain *t = l->terrain;
    side_state *s = &p->now;
    if (l->tick->scene->step != p->step + 1) /* while it was absent, its controller was neutral */
        memset(p->sent, 0, sizeof p->sent);
    p->step = l->tick->scene->step;
    if (b->jumped) {
        *s = (side_state){.room = NO_ID, .ledge = NO_ID, .air_jumps = l->physics->air_jumps};
        p->last_pos = v3_ground(b->pos);
        p->still = 0;
        p->ladder = NO_ID;
    }
    side_state before = *s;
    side_input applied = platformer_sent(p, b->response.lag_ticks);
    follow_button(l, s, applied);

    vec2 moved = v2_sub(v3_ground(b->pos), p->last_pos);
    float tiny = 0.1f * l->physics->gravity * l->dt * l->dt;
    p->still = fabsf(moved.y) <= tiny ? p->still + l->dt : 0;
    p->rising = moved.y < -tiny && (p->rising || -moved.y > 1.3f * fabsf(moved.x) + t->step || s->cuttable);
    s->feet = side_feet(t, b->pos);
    s->feet.y += p->sole;
    s->vel = v3_ground(b->vel);
    float y = s->feet.y;
    if (!find_room(t, s))
        return false;
    s->ledge = ledge_stood_on(l, s, y, moved);
    bool on_ladder =
        holds_ladder(l, s, applied) && !(s->cuttable && s->vel.y < -1.5f * l->physics->climb_speed);
    s->climbing = on_ladder || (s->ledge == NO_ID && p->still >= SUPPORTED_SECONDS);
    s->ledge = s->climbing ? NO_ID : s->ledge;
    if (s->ledge != NO_ID) {
        p->sole_seen = true;
        s->room = t->ledges.items[s->ledge].room;
        s->feet.y = t->ledges.items[s->ledge].y;
    }
    if (has_footing(s)) {
        s->vel.y = 0;
        s->air_jumps = l->physics->air_jumps;
        s->coyote = l->physics->coyote_time;
        s->cuttable = false;
    }
    p->off_ground = has_footing(s) ? 0 : p->off_ground + l->dt;
    if (!b->jumped && !b->stunned) {
        crowd_watch(l, &before, applied);
        platformer_learn(l, &before);
    } else {
        p->learning.arc.phase = ARC_NONE;
        p->learning.probe = 0;
    }
    l->lag = (float)b->response.lag_ticks * l->dt;
    forecast_ahead(l);
    return true;
}

void platformer_record(leap *l) {
    platformer *p = l->state;
    platformer_await_answer(l);
    p->sent[++p->newest % RESPONSE_TICKS] = l->input;
    p->last_pos = v3_ground(l->body->pos);
    p->last_vel = v3_ground(l->body->vel);
}
