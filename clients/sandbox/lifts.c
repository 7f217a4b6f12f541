#include "sandbox/lifts.h"

#define REST_SECONDS 1.2f

static void add_stop(lift *it, vec2 stop) {
    int at = 0;
    for (int i = 0; i < it->stop_count; i++) {
        if (it->stops[i].x == stop.x && it->stops[i].y == stop.y)
            return;
        at += it->stops[i].y <= stop.y;
    }
    if (it->stop_count == LIFT_MOST_STOPS)
        return;
    for (int i = it->stop_count++; i > at; i--)
        it->stops[i] = it->stops[i - 1];
    it->stops[at] = stop;
}

bool lifts_init(lifts *all, jumper_world *world, const level *l, const jumper_rules *rules,
                float half_width) {
    for (uint32_t i = 0; i < l->portals.count; i++) {
        const level_portal *portal = &l->portals.items[i];
        if (portal->how != CROSS_LIFT || portal->entity == NO_ID)
            continue;
        uint32_t at = 0;
        while (at < all->count && all->items[at].entity != portal->entity)
            at++;
        if (at == all->count && !array_push(all, (lift){portal->entity}))
            return false;
        add_stop(&all->items[at], v2(portal->entry.x, portal->entry.y + rules->height / 2));
        add_stop(&all->items[at], v2(portal->exit.x, portal->exit.y + rules->height / 2));
    }
    for (uint32_t i = 0; i < all->count; i++) {
        lift *it = &all->items[i];
        it->target = it->stop_count - 1;
        if (!array_push(&world->decks, (jumper_deck){it->stops[it->target], .half_width = half_width}))
            return false;
    }
    return true;
}

static bool is_at_rest(const lift *it, const jumper_deck *deck) {
    return deck->top.x == it->stops[it->target].x && deck->top.y == it->stops[it->target].y;
}

void lifts_use(lifts *all, const jumper_world *world, const jumper *body, float climb, float reach) {
    for (uint32_t i = 0; i < all->count; i++) {
        lift *it = &all->items[i];
        if (body->deck != i + 1) {
            for (int stop = 0; stop < it->stop_count; stop++)
                it->calls |= (uint32_t)(v2_distance(it->stops[stop], body->feet) < reach) << stop;
        } else if (is_at_rest(it, &world->decks.items[i]) && it->stop_count > 1) {
            bool down = it->target == 0 || (climb > 0 && it->target + 1 < it->stop_count);
            it->target += down ? 1 : -1;
            it->rest = minf(it->rest, 0.2f);
        }
    }
}

void lifts_step(lifts *all, jumper_world *world, float speed, float dt) {
    for (uint32_t i = 0; i < all->count; i++) {
        lift *it = &all->items[i];
        jumper_deck *deck = &world->decks.items[i];
        vec2 from = deck->top, to = it->stops[it->target];
        it->rest -= dt;
        if (is_at_rest(it, deck)) {
            it->calls &= ~(1u << it->target);
            /* Calls are answered in turn, so that none waits for ever. */
            while (it->calls && it->rest <= 0 && !(it->calls >> it->target & 1))
                it->target = (it->target + 1) % it->stop_count;
        } else if (it->rest <= 0) {
            bool arrives = v2_distance(from, to) <= speed * dt;
            deck->top = arrives ? to : v2_mad(from, v2_unit(v2_sub(to, from)), speed * dt);
            it->rest = arrives ? REST_SECONDS : 0;
        }
        deck->moved = v2_sub(deck->top, from);
    }
}
