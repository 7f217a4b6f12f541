/* One pass over a seat's bots: sense and decide for those whose turn it is, then navigate and act for all. A
 * lane writes only to its own bots and its own log, so lanes run on any threads in any order. */
#include "base/prefetch.h"
#include "body/planner.h"
#include "match/seat.h"
#include "match/shapes.h"

#define THINK_SECONDS 0.1
#define ABSENT_SECONDS 2.0 /* before a bot whose entity has never appeared earns a warning */
enum { THINK_PHASES = 12 };

/* Search steps for a second of game time: a floor for the seat, and a share for each bot. */
#define SEAT_STEPS 180000.f
#define BOT_STEPS 280.f
/* While few wait for routes, a large match spends as little as one part in this many. */
#define MOST_THRIFT 5.f

static bool has_ended(travel_status status) {
    return status >= TRAVEL_ARRIVED;
}

static bool is_due(const bot *b, const scene *now) {
    return b->thinks_now | (b->think_time <= now->time);
}

static void think(bot *b, const body_tick *tick) {
    double now = tick->scene->time;
    if (b->appeared)
        b->think_time = now + THINK_SECONDS * (1 + b->body.id * 5 % THINK_PHASES) / THINK_PHASES;
    else if (b->think_time <= now)
        b->think_time += THINK_SECONDS * (1 + floor((now - b->think_time) / THINK_SECONDS));
    b->noise.waiting &= !b->appeared || b->noise.time == now;
    mind_think(b->mind, &(mind_tick){tick->scene, tick->row, &b->body, b->appeared, tick->events, &b->noise},
               &b->want);
    b->appeared = b->thinks_now = b->noise.waiting = false;
}

static void step_bot(bot *b, const body_tick *tick, ear *own_ear, controller *out) {
    b->appeared = !b->present;
    b->present = b->ever_present = true;
    body_observe(&b->body, tick, b->appeared);
    if (b->appeared || is_due(b, tick->scene)) {
        think(b, tick);
        own_ear->nearest = INFINITY;
    }
    body_act(&b->body, &b->want, tick, out);
    /* The mind hears at once that a trip has ended, wherever in the tick that happened. */
    const travel *t = &b->body.travel;
    bool ended = has_ended(t->status);
    b->thinks_now = ended && (!b->trip_ended || b->ended_trip != t->trip);
    b->trip_ended = ended;
    b->ended_trip = t->trip;
    if (b->debug)
        bot_shapes(b, tick->events);
}

static void miss_bot(bot *b, const scene *now, event_log *events) {
    b->present = false;
    if (b->ever_present || b->warned || now->time - b->spawn_time < ABSENT_SECONDS)
        return;
    b->warned = true;
    event_warning(events, b->body.id, "no_entity",
                  "bot %u is not moving because no snapshot has had an entity with id %u; a bot drives the "
                  "entity that has its id",
                  b->body.id, b->body.id);
}

static void write_controls(seat *s, uint32_t i, body_moves moves, const controller *c) {
    axes a = s->scene.axes;
    float *move = &s->out_move.items[2 * i], *aim = &s->out_aim.items[(uint32_t)a.dims * i];
    bool relative = moves == MOVES_THRUST || moves == MOVES_FIRST_PERSON;
    move[0] = (moves == MOVES_THRUST ? a.flip * c->move.x : c->move.x) + 0.f;
    move[1] = (relative ? c->move.y : a.flip * c->move.y) + 0.f;
    axes_out(moves == MOVES_FIRST_PERSON ? (axes){a.dims, false, 1} : a, c->aim, aim);
    s->out_buttons.items[i] = c->buttons;
}

/* Gives the planner to the bots that were left waiting, in turn, starting with the one that it was serving.
 */
static void serve_backlog(seat *s, lane *l, uint32_t first, uint32_t count, const body_tick *tick) {
    for (uint32_t i = 0; i < count; i++)
        if (planner_is_serving(l->planner, &s->bots.items[first + i].body))
            l->cursor = i;
    for (uint32_t i = 0; i < count; i++, l->cursor++) {
        bot *b = &s->bots.items[first + (l->cursor %= count)];
        if (b->present && b->row != NO_ENTITY && !travel_plan(&b->body, &b->want, tick))
            return;
    }
}

/* Each stage follows the pointers that the one before fetched, a step ago. */
static void prefetch_bots(const bot *b, uint32_t left, const scene *now) {
    if (left > 6)
        prefetch(b + 6, offsetof(bot, body.response.fit));
    if (left > 4) {
        body_prefetch(&b[4].body);
        if (is_due(b + 4, now))
            mind_prefetch(b[4].mind);
    }
    if (left > 1) {
        if (b[1].body.mover->prefetch)
            b[1].body.mover->prefetch(&b[1].body, now);
    }
    if (left > 2 && is_due(b + 2, now))
        mind_prefetch_parts(b[2].mind);
}

static void run_lane(void *context, uint32_t index) {
    seat *s = context;
    lane *l = &s->lanes.items[index];
    uint32_t first = (uint32_t)((uint64_t)s->bots.count * index / s->lanes.count);
    uint32_t end = (uint32_t)((uint64_t)s->bots.count * (index + 1) / s->lanes.count);
    float lanes = (float)s->lanes.count, dt = clampf(s->scene.dt, 1.f / 120, 0.1f);
    float most = maxf(SEAT_STEPS / lanes, BOT_STEPS * (float)(end - first)) * dt;
    planner_begin_tick(l->planner, most / minf(lanes, MOST_THRIFT), most, l->backlog, dt);
    body_tick tick = {.scene = &s->scene, .events = &l->events, .planner = l->planner};
    if (l->backlog)
        serve_backlog(s, l, first, end - first, &tick);

    stance *stances = s->stances[s->scene.step & 1].items;
    uint32_t stuck = 0, backlog = 0;
    bool reshaped = false;
    for (uint32_t i = first; i < end; i++) {
        bot *b = &s->bots.items[i];
        prefetch_bots(b, end - i, &s->scene);
        controller c = {0};
        stances[i] = (stance){0};
        tick.row = b->row;
        tick.stance = &stances[i];
        if (b->row == NO_ENTITY) {
            miss_bot(b, &s->scene, &l->events);
        } else {
            step_bot(b, &tick, &s->ears.items[i], &c);
            stuck += b->body.travel.stuck;
            backlog += b->body.travel.wants_route;
            reshaped |= b->body.reshaped;
        }
        write_controls(s, i, b->body.spec.moves, &c);
    }
    l->stuck = stuck;
    l->backlog = backlog;
    l->reshaped = reshaped;
}

bool seat_run_tick(match *m, seat *s) {
    if (s->reshaped)
        seat_reshape(s);
    team_update(m->team, m->time);
    s->scene.stances = s->stances[~s->scene.step & 1].items;
    for (uint32_t i = 0; i < s->lanes.count; i++)
        m->counts.stuck_bots -= s->lanes.items[i].stuck;
    if (m->env.parallel && s->lanes.count > 1)
        m->env.parallel(m->env.pool, run_lane, s, s->lanes.count);
    else
        for (uint32_t i = 0; i < s->lanes.count; i++)
            run_lane(s, i);
    events_move(&s->events, &s->queued);
    for (uint32_t i = 0; i < s->lanes.count; i++) {
        lane *l = &s->lanes.items[i];
        events_move(&s->events, &l->events);
        m->counts.stuck_bots += l->stuck;
        s->reshaped |= l->reshaped;
    }
    return !s->events.text.failed;
}
