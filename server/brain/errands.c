/* Behaviours that take the bot somewhere in peacetime. */
#include "brain/behaviours.h"
#include "brain/explore.h"
#include "brain/senses.h"

#define TOUCH_SECONDS 1.2f /* for a touch or a press to show in the game, before the bot gives up on it */
#define PRESS_SECONDS 0.4f
#define NUDGE_RADII 4.f /* an order that moves by less keeps its trip */

#define NEAR_ENOUGH_RADII 7.f

static behaviour_result give_up_on(thought *t, const thing *it) {
    thought_note(t, it, THING_BLOCKED);
    queries_forget(t);
    return BEHAVIOUR_FAILED;
}

static behaviour_result stand(thought *t, const behaviour *b) {
    (void)t, (void)b;
    return BEHAVIOUR_BUSY;
}

const behaviour_type stand_behaviour = {
    {{"stand", .help = "Stays put, though it still steps aside for others."}}, stand, USES_LEGS};

enum { GO_GOAL, GO_WITHIN, GO_PACE, GO_DIRECTNESS };

static behaviour_result obey_order(thought *t, const behaviour *b, trip_plan plan) {
    standing_order *order = &t->mind->order;
    if (order->fresh) {
        travel_status status = t->body->travel.status;
        if ((status != TRAVEL_MOVING && status != TRAVEL_PLANNING) ||
            v3_distance(order->pos, t->want->goal) > NUDGE_RADII * t->radius) {
            legs_release(t);
            order->doubted = !t->want->beliefs.obstacles.count;
        }
        order->fresh = false;
    }
    plan.within = order->radius > 0 ? order->radius : plan.within;
    behaviour_result result = legs_go_to(t, b, order->pos, plan);
    if (result == BEHAVIOUR_FAILED && !order->doubted && t->body->travel.status == TRAVEL_UNREACHABLE) {
        /* A door that was shut when the bot last looked may be open by now, so it goes to see. */
        order->doubted = true;
        senses_doubt_obstacles(t);
        legs_release(t);
        result = legs_go_to(t, b, order->pos, plan);
    }
    if (result == BEHAVIOUR_BUSY)
        return result;
    order->active = false;
    event_begin(t->events, result == BEHAVIOUR_DONE ? "arrived" : "failed", t->mind->id);
    event_point(t->events, "pos", t->self.pos);
    if (result == BEHAVIOUR_FAILED)
        event_word(t->events, "why", t->body->travel.why_not);
    return result;
}

static behaviour_result go_to(thought *t, const behaviour *b) {
    uint32_t goal = b->set[GO_GOAL].index;
    trip_plan plan = {0, thought_distance(t, b->set[GO_WITHIN]), thought_number(t, b->set[GO_PACE]),
                      thought_number(t, b->set[GO_DIRECTNESS])};
    if (t->brain->queries.items[goal].source == order_source)
        return t->mind->order.active ? obey_order(t, b, plan) : BEHAVIOUR_IDLE;
    behaviour_slot *slot = thought_slot(t, b);
    if (!slot->phase)
        query_drop(t, goal);
    slot->phase = 1;
    const thing *it = query_find(t, goal);
    if (!it)
        return BEHAVIOUR_IDLE;
    bool solid = it->kind == KIND_PLAYER && !(it->flags & THING_PLACE);
    plan.within = maxf(plan.within, solid ? it->radius + 1.5f * t->radius : 0);
    behaviour_result result = legs_approach(t, b, it, plan);
    if (result != BEHAVIOUR_DONE || it->flags & THING_PLACE)
        return result;
    /* The trip ends at the nearest place where the body fits, which may be no use. */
    if (v3_distance(thought_position(t, it), t->self.pos) >
        plan.within + it->radius + NEAR_ENOUGH_RADII * t->radius)
        return give_up_on(t, it);
    thought_note(t, it, THING_VISITED);
    return result;
}

const behaviour_type go_to_behaviour = {
    {{"go_to", TAKES_QUERY, NEEDED,
      "Goes to a thing or a place, and finishes there. For `order` it sends `arrived` or `failed`."},
     {"within", TAKES_NUMBER, "0", "How near is near enough. A `goto` may give its own."},
     PACE_KEY("1"),
     DIRECTNESS_KEY},
    go_to,
    USES_LEGS,
    .finishes = true};

enum { ROUND_PLACES, ROUND_PAUSE, ROUND_PACE, ROUND_DIRECTNESS, ROUND_HURRY };
enum { ROUND_FRESH, ROUND_WALKING, ROUND_PAUSING };

/* One leg of a wander or a patrol. True when it is over. */
static bool walk_leg(thought *t, const behaviour *b, const thing *it) {
    float pause = thought_number(t, b->set[ROUND_PAUSE]);
    behaviour_slot *slot = thought_slot(t, b);
    trip_plan plan = {0, 1.5f * t->radius, thought_number(t, b->set[ROUND_PACE]),
                      thought_number(t, b->set[ROUND_DIRECTNESS]), pause == 0};
    if (b->set[ROUND_HURRY].index != UNSET)
        plan.pace = lerpf(plan.pace, 1, t->mind->kit.meters[b->set[ROUND_HURRY].index]);
    behaviour_result result = legs_approach(t, b, it, plan);
    slot->phase = ROUND_WALKING;
    if (result == BEHAVIOUR_BUSY)
        return false;
    if (result == BEHAVIOUR_FAILED && it->flags & THING_PLACE)
        explore_write_off(t, it->pos);
    thing *reached = result == BEHAVIOUR_DONE ? thought_memory(t, it) : NULL;
    if (reached && reached->flags & THING_LANDMARK)
        reached->time = t->now;
    legs_release(t);
    slot->phase = pause > 0 || result == BEHAVIOUR_FAILED ? ROUND_PAUSING : ROUND_WALKING;
    slot->due =
        t->now + (result == BEHAVIOUR_FAILED ? 0.2f : pause * rng_range(&t->mind->random, 0.7f, 1.3f));
    return true;
}

static bool is_pausing(thought *t, const behaviour *b) {
    behaviour_slot *slot = thought_slot(t, b);
    if (slot->phase != ROUND_PAUSING || t->now >= slot->due)
        return false;
    t->want->go = GO_NOWHERE;
    eyes_look_around(t, slot);
    return true;
}

static behaviour_result wander(thought *t, const behaviour *b) {
    uint32_t places = b->set[ROUND_PLACES].index;
    if (thought_slot(t, b)->phase == ROUND_FRESH)
        query_drop(t, places);
    for (int legs = 0; legs < 2 && !is_pausing(t, b); legs++) {
        const thing *it = query_find(t, places);
        if (!it) {
            thought_slot(t, b)->phase = ROUND_WALKING;
            return BEHAVIOUR_IDLE;
        }
        if (!walk_leg(t, b, it))
            break;
        query_drop(t, places);
    }
    return BEHAVIOUR_BUSY;
}

#define HURRY_KEY \
    { "hurry", TAKES_METER, NULL, "A meter that raises the pace to full as it fills." }
#define PAUSE_KEY(preset) \
    { "pause", TAKES_NUMBER, preset, "About how many seconds to stand and look around at each place." }

const behaviour_type wander_behaviour = {
    {{"wander", TAKES_QUERY, "place", "Walks to one place after another."},
     PAUSE_KEY("0"),
     PACE_KEY("1"),
     DIRECTNESS_KEY,
     HURRY_KEY},
    wander,
    USES_LEGS};

static const thing *nth_candidate(thought *t, uint32_t places, uint32_t number, query_cursor *cursor) {
    const thing *it;
    cursor->at = 0;
    do
        it = query_next(t, places, cursor);
    while (it && number--);
    return it;
}

static behaviour_result patrol(thought *t, const behaviour *b) {
    uint32_t places = b->set[ROUND_PLACES].index;
    behaviour_slot *slot = thought_slot(t, b);
    query_cursor cursor;
    for (int legs = 0; legs < 2 && !is_pausing(t, b); legs++) {
        const thing *it = nth_candidate(t, places, slot->count, &cursor);
        if (!it && !(it = nth_candidate(t, places, slot->count = 0, &cursor)))
            return BEHAVIOUR_IDLE;
        if (!walk_leg(t, b, it))
            break;
        slot->count++;
    }
    return BEHAVIOUR_BUSY;
}

const behaviour_type patrol_behaviour = {
    {{"patrol", TAKES_QUERY, NEEDED,
      "Goes round a list of places, or all of a query's candidates, in order."},
     PAUSE_KEY("1"),
     PACE_KEY("0.6"),
     {"directness", TAKES_NUMBER, "1", "From 0, a rambling route, to 1, the shortest.", 0, 1},
     HURRY_KEY},
    patrol,
    USES_LEGS};

enum { FOLLOW_LEADER, FOLLOW_WITHIN, FOLLOW_PACE };

static behaviour_result follow(thought *t, const behaviour *b) {
    const thing *it = query_find(t, b->set[FOLLOW_LEADER].index);
    if (!it || it->flags & THING_BLOCKED)
        return BEHAVIOUR_IDLE;
    behaviour_slot *slot = thought_slot(t, b);
    bool in_view = it->flags & (THING_SEEN | THING_PLACE);
    float within = in_view ? maxf(thought_distance(t, b->set[FOLLOW_WITHIN]), t->radius) : 2 * t->radius;
    /* It matches the leader's pace, and hurries or slows by how far it is from its place. */
    vec3 goal = in_view ? it->pos : thought_guess(t, it);
    float slack = v3_distance(t->self.pos, goal) / within - 1;
    float wish = slack + (in_view ? v3_length(thing_velocity(it)) / t->body->spec.speed : 1);
    float pace = minf(wish, thought_number(t, b->set[FOLLOW_PACE]));
    slot->phase = slack > (slot->phase ? -0.4f : 0) && wish > (slot->phase ? 0.1f : 0.3f);
    if (!slot->phase)
        eyes_look_at(t, it, LOOK_AT);
    else if (legs_go_to(t, b, goal, (trip_plan){thing_key(it), 0, pace, 1}) == BEHAVIOUR_FAILED)
        give_up_on(t, it);
    return BEHAVIOUR_BUSY;
}

const behaviour_type follow_behaviour = {
    {{"follow", TAKES_QUERY, NEEDED, "Stays near someone, and waits when they do."},
     {"within", TAKES_NUMBER, "5", "How near."},
     PACE_KEY("1")},
    follow,
    USES_LEGS};

enum { SEARCH_FOR, SEARCH_SECONDS, SEARCH_WITHIN, SEARCH_PACE };
enum { SEARCH_FRESH, SEARCH_GOING, SEARCH_CASTING };

static behaviour_result search(thought *t, const behaviour *b) {
    behaviour_slot *slot = thought_slot(t, b);
    const thing *it = query_find(t, b->set[SEARCH_FOR].index);
    if (!it && slot->phase == SEARCH_FRESH)
        return BEHAVIOUR_IDLE;
    if (it && (slot->phase == SEARCH_FRESH || it->time > slot->ready)) {
        slot->point = thought_guess(t, it);
        slot->ready = it->flags & THING_PLACE && it->time == t->now ? INFINITY : it->time;
        slot->phase = SEARCH_GOING;
    }
    trip_plan plan = {slot->count, 2 * t->radius, thought_number(t, b->set[SEARCH_PACE]), 0.8f, true};
    if (legs_go_to(t, b, slot->point, plan) != BEHAVIOUR_BUSY) {
        if (slot->phase == SEARCH_GOING)
            slot->due = t->now + thought_number(t, b->set[SEARCH_SECONDS]);
        slot->phase = SEARCH_CASTING;
        plan.key = ++slot->count;
        float within = maxf(thought_distance(t, b->set[SEARCH_WITHIN]), t->radius);
        if (nav_random_place(t->body->space, &t->mind->random, it ? it->pos : t->self.pos, within,
                             &slot->point))
            legs_go_to(t, b, slot->point, plan);
    }
    if (slot->phase != SEARCH_CASTING || t->now < slot->due)
        return BEHAVIOUR_BUSY;
    if (it && !(it->flags & THING_SEEN))
        senses_forget(t, b->set[SEARCH_FOR].index);
    return BEHAVIOUR_DONE;
}

const behaviour_type search_behaviour = {
    {{"search", TAKES_QUERY, NEEDED,
      "Goes to where something was last sensed and casts about. Then it forgets the thing, and finishes."},
     {"for", TAKES_NUMBER, "4", "Seconds to cast about."},
     {"within", TAKES_NUMBER, "14", "How far from there."},
     PACE_KEY("1")},
    search,
    USES_LEGS,
    .finishes = true};

enum { TOUCH_FRESH, TOUCH_GOING, TOUCH_PRESSING };

behaviour_result errand_touch(thought *t, const behaviour *b, const thing *it, setting action, setting pace,
                              float seconds_between_presses) {
    behaviour_slot *slot = thought_slot(t, b);
    if (t->mind->legs_key != thing_key(it))
        slot->phase = TOUCH_FRESH;
    /* Games differ in how near counts, so it presses from first touch and keeps walking to the middle. */
    behaviour_result result =
        legs_approach(t, b, it, (trip_plan){0, t->radius / 2, thought_number(t, pace), 0.8f});
    if (result == BEHAVIOUR_FAILED)
        return result;
    vec3 to = v3_sub(thought_position(t, it), t->self.pos);
    bool touching =
        v2_length(v3_ground(to)) < it->radius + 1.2f * t->radius && fabsf(to.z) < t->body->spec.shape.height;
    if (result == BEHAVIOUR_BUSY && !touching) {
        slot->phase = TOUCH_GOING;
        return result;
    }
    if (slot->phase != TOUCH_PRESSING) {
        slot->phase = TOUCH_PRESSING;
        slot->due = t->now + TOUCH_SECONDS + senses_delay(t) + 2 * t->body->response.lag;
        slot->ready = t->now;
    }
    if (t->now >= slot->ready) {
        t->want->tap |= t->mind->kit.buttons[action.index];
        slot->ready = t->now + seconds_between_presses + t->body->response.lag;
    }
    return t->now < slot->due ? BEHAVIOUR_BUSY : BEHAVIOUR_DONE;
}

enum { FETCH_THING, FETCH_ACTION, FETCH_PACE };

static behaviour_result fetch(thought *t, const behaviour *b) {
    behaviour_slot *slot = thought_slot(t, b);
    if (slot->phase && t->mind->legs == (uint32_t)(b - t->brain->behaviours.items) &&
        senses_picked_up(t, t->mind->legs_key))
        return BEHAVIOUR_DONE;
    const thing *it = query_find(t, b->set[FETCH_THING].index);
    if (!it)
        return BEHAVIOUR_IDLE;
    behaviour_result result = errand_touch(t, b, it, b->set[FETCH_ACTION], b->set[FETCH_PACE], PRESS_SECONDS);
    return result == BEHAVIOUR_DONE ? give_up_on(t, it) : result;
}

const behaviour_type fetch_behaviour = {{{"fetch", TAKES_QUERY, NEEDED,
                                          "Walks up to a thing to pick it up. It finishes when the bot holds "
                                          "the thing, or that vanishes at its touch."},
                                         USE_KEY,
                                         PACE_KEY("1")},
                                        fetch,
                                        USES_LEGS,
                                        .finishes = true};

enum { DELIVER_KINDS, DELIVER_TO, DELIVER_ACTION, DELIVER_PACE };

static behaviour_result deliver(thought *t, const behaviour *b) {
    if (!senses_count_held(t, b->set[DELIVER_KINDS].index))
        return thought_slot(t, b)->phase ? BEHAVIOUR_DONE : BEHAVIOUR_IDLE;
    const thing *to = query_find(t, b->set[DELIVER_TO].index);
    if (!to)
        return BEHAVIOUR_IDLE;
    behaviour_result result =
        errand_touch(t, b, to, b->set[DELIVER_ACTION], b->set[DELIVER_PACE], PRESS_SECONDS);
    return result == BEHAVIOUR_DONE ? give_up_on(t, to) : result;
}

const behaviour_type deliver_behaviour = {
    {{"deliver", TAKES_KINDS, NEEDED,
      "Carries what it holds of a kind to a place. It finishes when it holds none."},
     {"to", TAKES_QUERY, "base", "Where."},
     USE_KEY,
     PACE_KEY("1")},
    deliver,
    USES_LEGS,
    .finishes = true};
