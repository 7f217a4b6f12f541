/* Hands the game's events to the bots that they concern. */
#include "match/seat.h"

static void tell(seat *s, uint32_t number, const game_event *event) {
    bot *b = &s->bots.items[number];
    b->thinks_now |= mind_receive(b->mind, event, &s->heard, &s->scene);
}

static void spread_noise(seat *s, const game_event *event) {
    const scene *now = &s->scene;
    spatial_walk walk = spatial_near(&now->bodies, v3_ground(event->pos), event->radius);
    for (const spatial_point *p, *end; spatial_next(&walk, &p, &end);) {
        for (; p < end; p++) {
            vec3 to = v3_sub(now->entities.pos[p->row], event->pos);
            if (v3_dot(to, to) <= event->radius * event->radius && now->row_bots[p->row] != NO_ENTITY)
                tell(s, now->row_bots[p->row], event);
        }
    }
}

static void deliver(match *m, seat *s, const game_event *event) {
    if (event->type == GAME_NOISE) {
        spread_noise(s, event);
        return;
    }
    if (event->type == GAME_FLAG && event->bot == NO_ENTITY) {
        for (uint32_t i = 0; i < s->bots.count; i++)
            tell(s, i, event);
        return;
    }
    uint32_t number = id_map_get(&s->bot_numbers, event->bot);
    if (event->type == GAME_CHECK ||
        (number == NO_ENTITY && (event->type == GAME_DAMAGE || event->type == GAME_SEES)))
        return;
    if (number == NO_ENTITY) {
        if (m->warnings.size < 4096)
            buffer_printf(&m->warnings, "an event is for bot %u, which this connection has not spawned\n",
                          event->bot);
    } else if (event->type == GAME_SKILL) {
        s->bots.items[number].body.hands.skill = clampf(event->value, 0, 1);
    } else if (event->type == GAME_DEBUG) {
        s->bots.items[number].debug = event->value != 0;
    } else {
        tell(s, number, event);
    }
}

void seat_deliver_events(match *m, seat *s) {
    for (uint32_t i = 0; i < s->heard.list.count; i++)
        deliver(m, s, &s->heard.list.items[i]);
    s->heard_used = true;
}
