/* Runs a state's behaviours in order. The legs and the eyes each go to the first behaviour that has a use for
 * them, so a list reads as a set of fallbacks. */
#include "brain/behaviours.h"

#include "base/trig.h"
#include "brain/explore.h"
#include "team/parts.h"

const behaviour_type *const behaviour_types[] = {
    &stand_behaviour,        &go_to_behaviour,        &wander_behaviour,
    &patrol_behaviour,       &follow_behaviour,       &search_behaviour,
    &fetch_behaviour,        &deliver_behaviour,      &chase_behaviour,
    &keep_range_behaviour,   &strafe_behaviour,       &flee_behaviour,
    &take_cover_behaviour,   &dodge_behaviour,        &turn_toward_behaviour,
    &turn_away_behaviour,    &cruise_behaviour,       &look_at_behaviour,
    &look_around_behaviour,  &aim_behaviour,          &fire_behaviour,
    &press_behaviour,        &hold_behaviour,         &say_behaviour,
    &set_behaviour,          &add_behaviour,          &mark_behaviour,
    &forget_behaviour,       &visit_behaviour,        &open_doors_behaviour,
    &work_behaviour,         &doubt_behaviour,        &test_walls_behaviour,
    &call_help_behaviour,    &answer_calls_behaviour, &cover_exit_behaviour,
    &search_zones_behaviour, &claim_behaviour,        NULL,
};

static void run_list(thought *t, setting list, bool may_end_state) {
    mind *m = t->mind;
    uint32_t aimless = UNSET;
    for (uint32_t i = list.index; i < list.index + list.count; i++) {
        const behaviour *b = &t->brain->behaviours.items[i];
        if (t->taken & b->type->uses || !(b->type->keeps_time || thought_holds(t, b->condition)))
            continue;
        behaviour_result result = b->type->run(t, b);
        t->taken |= result ? b->type->uses : 0;
        aimless = !result && b->type->finishes ? i : aimless;
        if (result >= BEHAVIOUR_DONE && may_end_state && !m->outcome) {
            m->outcome = result;
            m->ended = i;
        } else if (result >= BEHAVIOUR_DONE) {
            m->kit.slots[i].phase = 0;
        }
    }
    if (aimless != UNSET && may_end_state && !(t->taken & USES_LEGS) && !m->outcome) {
        m->outcome = BEHAVIOUR_FAILED;
        m->ended = aimless;
    }
}

void behaviours_run(thought *t) {
    intent *want = t->want;
    t->was_travelling = want->go == GO_TO;
    t->taken = 0;
    want->go = GO_NOWHERE;
    want->look = LOOK_AHEAD;
    want->hold = want->trigger = 0;
    want->turret = want->leans = false;
    if (t->brain->always.count)
        run_list(t, t->brain->always, false);
    run_list(t, t->brain->states.items[t->mind->state].set[STATE_DO], true);
}

void behaviours_run_once(thought *t, setting list) {
    for (uint32_t i = list.index; i < list.index + list.count; i++) {
        const behaviour *b = &t->brain->behaviours.items[i];
        thought_slot(t, b)->phase = 0;
        if (thought_holds(t, b->condition))
            b->type->run(t, b);
    }
}

void behaviours_restart(thought *t, setting list) {
    t->mind->outcome = BEHAVIOUR_IDLE;
    for (uint32_t i = list.index; i < list.index + list.count; i++) {
        t->mind->kit.slots[i].phase = 0;
        if (t->mind->legs == i)
            legs_release(t);
    }
}

behaviour_result legs_go_to(thought *t, const behaviour *b, vec3 goal, trip_plan plan) {
    mind *m = t->mind;
    intent *want = t->want;
    uint32_t index = (uint32_t)(b - t->brain->behaviours.items);
    if (!t->was_travelling || m->legs != index || m->legs_key != plan.key) {
        want->trip++;
        m->legs = index;
        m->legs_key = plan.key;
    }
    bool moved = v3_distance(goal, want->goal) > t->radius;
    t->was_travelling = true;
    want->go = GO_TO;
    want->goal = goal;
    want->arrive_radius = plan.within;
    want->pace = plan.pace;
    want->directness = plan.directness;
    want->pass_through = plan.pass_through;
    want->pursues = false;
    const travel *way = &t->body->travel;
    if (way->trip != want->trip || way->status < TRAVEL_ARRIVED)
        return BEHAVIOUR_BUSY;
    if (way->status == TRAVEL_ARRIVED)
        return moved ? BEHAVIOUR_BUSY : BEHAVIOUR_DONE;
    /* The body will try again by itself. */
    return way->status == TRAVEL_UNREACHABLE && way->beliefs_version != want->beliefs.version
               ? BEHAVIOUR_BUSY
               : BEHAVIOUR_FAILED;
}

behaviour_result legs_approach(thought *t, const behaviour *b, const thing *it, trip_plan plan) {
    plan.key = thing_key(it);
    vec3 goal = thought_position(t, it);
    if (it->kind == KIND_PLAYER && t->body->mover->intercept)
        goal = t->body->mover->intercept(t->body, goal, thing_velocity(it),
                                         t->was_travelling ? t->want->goal : goal);
    behaviour_result result = legs_go_to(t, b, goal, plan);
    t->want->pursues = it->kind == KIND_PLAYER;
    if (result == BEHAVIOUR_FAILED) {
        thought_note(t, it, THING_BLOCKED);
        queries_forget(t);
        legs_release(t);
        t->want->go = GO_NOWHERE;
    }
    return result;
}

behaviour_result legs_go_along(thought *t, vec2 direction, float pace) {
    t->want->go = GO_ALONG;
    t->want->direction = v2_length(direction) > 0 ? v2_unit(direction) : v2(1, 0);
    t->want->pace = pace;
    return BEHAVIOUR_BUSY;
}

void eyes_look_at(thought *t, const thing *it, intent_look look) {
    intent *want = t->want;
    if (t->taken & USES_EYES)
        return;
    want->look = look;
    want->target = it->pos;
    want->target_vel = it->flags & THING_SEEN ? thing_velocity(it) : v3(0, 0, 0);
    want->target_time = it->time;
    want->target_radius = it->radius;
}

void eyes_look_toward(thought *t, vec2 direction) {
    thing far;
    thing_set_place(&far, 0, v3_mad(t->self.pos, v3_from(direction, 0), 1000 * t->radius), t->now);
    eyes_look_at(t, &far, LOOK_AT);
}

void eyes_look_around(thought *t, behaviour_slot *slot) {
    if (t->now >= slot->ready) {
        /* Of a few ways to turn, take the first that does not face a wall. */
        vec2 way = v2(1, 0);
        for (int tries = 0; tries < 4; tries++) {
            float turn = rng_range(&t->mind->random, -130, 130) * DEGREES;
            way = v2_rotate(v2_unit(v3_ground(t->body->facing)),
                            trig_direction(turn + (turn > 0 ? 50 : -50) * DEGREES));
            if (nav_sight(t->body->space, &t->want->beliefs, t->self.pos,
                          v3_mad(t->self.pos, v3_from(way, 0), 6 * t->radius)))
                break;
        }
        slot->point = v3_from(way, 0);
        slot->ready = t->now + rng_range(&t->mind->random, 0.6f, 1.5f);
    }
    eyes_look_toward(t, v3_ground(slot->point));
}
