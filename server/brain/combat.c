/* Behaviours that move the bot in relation to an opponent. */
#include "base/trig.h"
#include "brain/behaviours.h"

enum { PLACE_TRIES = 8 };

static vec2 offset_to(const thought *t, const thing *it) {
    return v3_ground(v3_sub(thought_position(t, it), t->self.pos));
}

static bool can_step(const thought *t, vec2 direction, float radii) {
    return nav_walkable(t->body->space, &t->want->beliefs, t->self.pos,
                        v3_mad(t->self.pos, v3_from(direction, 0), radii * t->radius));
}

/* The direction nearest to `wanted` that is open for a few steps, turning at most a right angle. */
static bool find_opening(const thought *t, vec2 wanted, float side, vec2 *out) {
    static const vec2 turns[] = {{1, 0}, {0.707f, 0.707f}, {0.707f, -0.707f}, {0, 1}, {0, -1}};
    for (size_t i = 0; i < COUNT_OF(turns); i++) {
        *out = v2_rotate(wanted, v2(turns[i].x, side * turns[i].y));
        if (can_step(t, *out, 3))
            return true;
    }
    return false;
}

enum { CHASE_TARGET, CHASE_WITHIN, CHASE_PACE };

static behaviour_result close_in(thought *t, const behaviour *b, const thing *it, float within, float pace) {
    if (it->flags & THING_BLOCKED)
        return BEHAVIOUR_IDLE;
    behaviour_result result = legs_approach(t, b, it, (trip_plan){0, within, pace, 1, true});
    if (result == BEHAVIOUR_DONE && !(it->flags & (THING_SEEN | THING_PLACE))) {
        thought_note(t, it, THING_FORGOTTEN);
        queries_forget(t);
    }
    return result == BEHAVIOUR_FAILED ? BEHAVIOUR_IDLE : BEHAVIOUR_BUSY;
}

static behaviour_result chase(thought *t, const behaviour *b) {
    const thing *it = query_find(t, b->set[CHASE_TARGET].index);
    if (!it)
        return BEHAVIOUR_IDLE;
    float within = it->flags & THING_SEEN ? thought_distance(t, b->set[CHASE_WITHIN]) : 2 * t->radius;
    if (it->flags & THING_SEEN && v3_distance(thought_position(t, it), t->self.pos) < within)
        return BEHAVIOUR_IDLE;
    return close_in(t, b, it, 0.9f * within, thought_number(t, b->set[CHASE_PACE]));
}

const behaviour_type chase_behaviour = {
    {{"chase", TAKES_QUERY, NEEDED,
      "Runs at a target, or to where it was last sensed. Finding nothing there, it forgets the target."},
     {"within", TAKES_NUMBER, "2", "Nearer than this, with the target in sight, it has nothing to do."},
     PACE_KEY("1")},
    chase,
    USES_LEGS};

enum { RANGE_TARGET, RANGE_NEAR, RANGE_FAR, RANGE_PACE };
enum { RANGE_CONTENT, RANGE_CLOSING, RANGE_BACKING };

static behaviour_result keep_range(thought *t, const behaviour *b) {
    const thing *it = query_find(t, b->set[RANGE_TARGET].index);
    if (!it)
        return BEHAVIOUR_IDLE;
    behaviour_slot *slot = thought_slot(t, b);
    float near = thought_distance(t, b->set[RANGE_NEAR]),
          far = maxf(thought_distance(t, b->set[RANGE_FAR]), near);
    float distance = v3_distance(thought_position(t, it), t->self.pos), margin = (far - near) / 4;
    float pace = thought_number(t, b->set[RANGE_PACE]);
    if (!(it->flags & (THING_SEEN | THING_PLACE)) ||
        distance > far - (slot->phase == RANGE_CLOSING ? margin : 0)) {
        slot->phase = RANGE_CLOSING;
        return close_in(t, b, it, 2 * t->radius, pace);
    }
    vec2 away;
    bool backing =
        distance < near + (slot->phase == RANGE_BACKING ? margin : 0) &&
        find_opening(t, v2_unit(v2_scale(offset_to(t, it), -1)), t->mind->seed & 1 ? 1 : -1, &away);
    slot->phase = backing ? RANGE_BACKING : RANGE_CONTENT;
    return backing ? legs_go_along(t, away, pace) : BEHAVIOUR_IDLE;
}

const behaviour_type keep_range_behaviour = {
    {{"keep_range", TAKES_QUERY, NEEDED,
      "Closes on a target that is far or out of sight, and backs off from one that is near. Between those it "
      "has nothing to do."},
     {"near", TAKES_NUMBER, "0.3 weapon_range", "The least distance."},
     {"far", TAKES_NUMBER, "0.7 weapon_range", "The greatest."},
     PACE_KEY("1")},
    keep_range,
    USES_LEGS};

enum { STRAFE_TARGET, STRAFE_EVERY, STRAFE_PACE };

static behaviour_result strafe(thought *t, const behaviour *b) {
    const thing *it = query_find(t, b->set[STRAFE_TARGET].index);
    if (!it)
        return BEHAVIOUR_IDLE;
    behaviour_slot *slot = thought_slot(t, b);
    rng *random = &t->mind->random;
    vec2 across = v2_perp(v2_unit(offset_to(t, it)));
    for (int tries = 0; tries < 2; tries++) {
        if (!slot->phase || tries || t->now >= slot->due) {
            slot->phase = slot->phase ? 3 - slot->phase : 1 + (uint8_t)rng_below(random, 2);
            slot->due = t->now + thought_number(t, b->set[STRAFE_EVERY]) * rng_range(random, 0.4f, 1.6f);
        }
        vec2 way = v2_scale(across, slot->phase == 1 ? 1 : -1);
        if (can_step(t, way, 2.5f))
            return legs_go_along(t, way, thought_number(t, b->set[STRAFE_PACE]));
    }
    return BEHAVIOUR_IDLE;
}

const behaviour_type strafe_behaviour = {
    {{"strafe", TAKES_QUERY, NEEDED,
      "Steps from side to side across a target's line of fire, where there is room."},
     {"every", TAKES_NUMBER, "1", "About how many seconds between turns."},
     PACE_KEY("1")},
    strafe,
    USES_LEGS};

/* The floor below is near and always hidden, but the way there may be long and in full view. */
#define OTHER_STOREY_REACHES 2

enum { REFUGE_THREAT, REFUGE_DISTANCE, REFUGE_PACE };

static bool is_hidden(const thought *t, vec3 place, vec3 threat) {
    return !nav_sight(t->body->space, &t->want->beliefs, threat, place);
}

static bool is_on_other_storey(const thought *t, vec3 place) {
    return fabsf(place.z - t->self.pos.z) > 2 * t->radius &&
           !nav_walkable(t->body->space, NULL, t->self.pos, place);
}

/* How much nearer than the bot is now a straight run to `place` would bring it to the threat. */
static float run_past(const thought *t, vec3 place, vec3 threat) {
    vec3 way = v3_sub(place, t->self.pos), to = v3_sub(threat, t->self.pos);
    float along = clampf(v3_dot(way, to) / maxf(v3_dot(way, way), 1e-12f), 0, 1);
    return v3_length(to) - v3_distance(v3_scale(way, along), to);
}

/* For cover, the nearest hidden place. For flight, the one that gains the most ground. */
static bool find_refuge(thought *t, vec3 threat, float reach, bool cover, vec3 *out) {
    float best = -INFINITY;
    for (int i = 0; i < (cover ? 2 : 1) * PLACE_TRIES; i++) {
        vec3 place;
        if (!nav_random_place(t->body->space, &t->mind->random, t->self.pos, reach, &place))
            break;
        float score = (cover ? -v3_distance(place, t->self.pos) : v3_distance(place, threat)) -
                      3 * run_past(t, place, threat);
        float bonus = cover ? 0 : reach / 3;
        if (score + bonus > best && is_on_other_storey(t, place))
            score -= OTHER_STOREY_REACHES * reach;
        if (score + bonus <= best)
            continue;
        bool hidden = is_hidden(t, place, threat);
        score += hidden ? bonus : 0;
        if (score > best && (hidden || !cover)) {
            best = score;
            *out = place;
        }
    }
    return best > -INFINITY;
}

static behaviour_result flee(thought *t, const behaviour *b) {
    const thing *it = query_find(t, b->set[REFUGE_THREAT].index);
    if (!it)
        return BEHAVIOUR_IDLE;
    behaviour_slot *slot = thought_slot(t, b);
    vec3 threat = thought_position(t, it);
    float safe = thought_distance(t, b->set[REFUGE_DISTANCE]), distance = v3_distance(threat, t->self.pos);
    if (distance > (slot->phase ? 1.2f : 1) * safe) {
        slot->phase = 0;
        return BEHAVIOUR_IDLE;
    }
    trip_plan plan = {slot->count, 3 * t->radius, thought_number(t, b->set[REFUGE_PACE]), 1, true};
    bool cut_off = t->now >= slot->due && run_past(t, slot->point, threat) > distance / 3;
    if (slot->phase && !cut_off && legs_go_to(t, b, slot->point, plan) == BEHAVIOUR_BUSY)
        return BEHAVIOUR_BUSY;
    slot->phase = find_refuge(t, threat, clampf(safe, 10 * t->radius, 30 * t->radius), false, &slot->point);
    slot->due = t->now + 1;
    plan.key = ++slot->count;
    return slot->phase ? legs_go_to(t, b, slot->point, plan) : BEHAVIOUR_IDLE;
}

const behaviour_type flee_behaviour = {
    {{"flee", TAKES_QUERY, NEEDED, "Runs from a threat, by routes that lead away from it."},
     {"distance", TAKES_NUMBER, "50", "Further than this it has nothing to do."},
     PACE_KEY("1")},
    flee,
    USES_LEGS};

static behaviour_result take_cover(thought *t, const behaviour *b) {
    const thing *it = query_find(t, b->set[REFUGE_THREAT].index);
    if (!it)
        return BEHAVIOUR_IDLE;
    behaviour_slot *slot = thought_slot(t, b);
    vec3 threat = thought_position(t, it);
    if (slot->phase && !is_hidden(t, slot->point, threat))
        slot->phase = 0;
    /* On the way to another storey, it keeps looking for cover on this one. */
    if (t->now >= slot->due && (!slot->phase || is_on_other_storey(t, slot->point))) {
        float reach = maxf(thought_distance(t, b->set[REFUGE_DISTANCE]), t->radius);
        vec3 place;
        if (find_refuge(t, threat, reach, true, &place) && (!slot->phase || !is_on_other_storey(t, place))) {
            slot->phase = 1;
            slot->point = place;
            slot->count++;
        }
        slot->due = t->now + (slot->phase && is_on_other_storey(t, slot->point) ? 0.1 : 0.5);
    }
    if (!slot->phase)
        return BEHAVIOUR_IDLE;
    behaviour_result result =
        legs_go_to(t, b, slot->point, (trip_plan){slot->count, 0, thought_number(t, b->set[REFUGE_PACE]), 1});
    if (result == BEHAVIOUR_DONE)
        eyes_look_at(t, it, LOOK_AT);
    /* It stops a little short of the place, which at the edge of cover may be in view. */
    bool exposed = result == BEHAVIOUR_DONE && !is_hidden(t, t->self.pos, threat);
    slot->phase = result != BEHAVIOUR_FAILED && !exposed;
    return slot->phase ? BEHAVIOUR_BUSY : BEHAVIOUR_IDLE;
}

const behaviour_type take_cover_behaviour = {{{"take_cover", TAKES_QUERY, NEEDED,
                                               "Goes to a near place that a threat cannot see, and stays "
                                               "while that is so. With none, it has nothing to do."},
                                              {"within", TAKES_NUMBER, "20", "How far to look."},
                                              PACE_KEY("1")},
                                             take_cover,
                                             USES_LEGS};

enum { DODGE_THINGS, DODGE_SECONDS, DODGE_ACTION };

static behaviour_result dodge(thought *t, const behaviour *b) {
    behaviour_slot *slot = thought_slot(t, b);
    if (slot->phase && t->now < slot->due)
        return legs_go_along(t, v3_ground(slot->point), 1);
    slot->phase = 0;
    float soonest = thought_number(t, b->set[DODGE_SECONDS]);
    query_cursor cursor;
    cursor.at = 0;
    for (const thing *it; (it = query_next(t, b->set[DODGE_THINGS].index, &cursor));) {
        vec2 to = offset_to(t, it), flight = v3_ground(thing_velocity(it)),
             closing = v2_sub(flight, v3_ground(t->self.vel));
        float seconds = -v2_dot(to, closing) / maxf(v2_dot(closing, closing), 1e-12f);
        vec2 miss = v2_mad(to, closing, seconds), side = v2_perp(v2_unit(flight));
        if (seconds <= 0 || seconds >= soonest || v2_length(flight) == 0 ||
            v2_length(miss) > it->radius + 1.6f * t->radius)
            continue;
        side = v2_scale(side, v2_dot(side, to) > 0 ? -1 : 1);
        if (!can_step(t, side, 2) && !can_step(t, side = v2_scale(side, -1), 2))
            continue;
        soonest = seconds;
        slot->phase = 1;
        slot->point = v3_from(side, 0);
        slot->due = t->now + minf(seconds + 0.1f, 0.5f);
    }
    if (!slot->phase)
        return BEHAVIOUR_IDLE;
    if (b->set[DODGE_ACTION].index != UNSET)
        t->want->tap |= t->mind->kit.buttons[b->set[DODGE_ACTION].index];
    return legs_go_along(t, v3_ground(slot->point), 1);
}

const behaviour_type dodge_behaviour = {
    {{"dodge", TAKES_QUERY, "projectile", "Steps out of the way of any candidate that is about to hit it."},
     {"ahead", TAKES_NUMBER, "1", "How many seconds ahead to look."},
     {"action", TAKES_ACTION, NULL, "What to press as it does, such as `dash`."}},
    dodge,
    USES_LEGS};

enum { TURN_TARGET, TURN_PACE, TURN_BEARING };
#define BEARING_KEY \
    { \
        "bearing", TAKES_NUMBER, NULL, \
            "The side of the target that it keeps to, in degrees. A range spreads a crowd around it.", -360, \
            360 \
    }

static float weapon_range(const thought *t) {
    return t->mind->kit.values[PARAM_WEAPON_RANGE] * t->radius;
}

static vec2 bearing_of(const thought *t, const behaviour *b) {
    return b->set[TURN_BEARING].index == UNSET
               ? v2(0, 0)
               : trig_direction(thought_number(t, b->set[TURN_BEARING]) * DEGREES);
}

/* A ship that only turns and thrusts takes to a route when a wall is in the way. */
static behaviour_result turn_toward(thought *t, const behaviour *b) {
    const thing *it = query_find(t, b->set[TURN_TARGET].index);
    if (!it)
        return BEHAVIOUR_IDLE;
    float pace = thought_number(t, b->set[TURN_PACE]);
    if (!(it->flags & THING_SEEN) && is_hidden(t, t->self.pos, it->pos))
        return close_in(t, b, it, 4 * t->radius, pace);
    if (!(it->flags & (THING_SEEN | THING_PLACE)) && v3_distance(it->pos, t->self.pos) < 6 * t->radius)
        thought_note(t, it, THING_FORGOTTEN);
    vec2 to = offset_to(t, it);

    /* It swings out to its own side while far, and is flying straight by the time that it can shoot. */
    float aside = clampf(6 * (v2_length(to) - 0.9f * weapon_range(t)), 0, 0.9f * v2_length(to));
    return legs_go_along(t, v2_mad(to, bearing_of(t, b), aside), pace);
}

const behaviour_type turn_toward_behaviour = {
    {{"turn_toward", TAKES_QUERY, NEEDED, "Heads straight for a target without ever braking."},
     PACE_KEY("1"),
     BEARING_KEY},
    turn_toward,
    USES_LEGS};

/* Bends a heading away from the walls that lie within a second's travel. */
static behaviour_result head_clear_of_walls(thought *t, vec2 way, float pace) {
    nav_hit hit;
    float reach = maxf(t->body->spec.speed * pace, 4 * t->radius);
    if (nav_feel(t->body->space, &t->want->beliefs, t->self.pos, way, reach, &hit)) {
        vec2 along = v2_perp(hit.normal);
        float side = v2_dot(along, v2_mad(way, v3_ground(t->body->facing), 0.5f)) < 0 ? -1 : 1;
        way = v2_mad(v2_scale(along, side), hit.normal, 1 - hit.distance / reach);
    }
    return legs_go_along(t, way, pace);
}

static behaviour_result turn_away(thought *t, const behaviour *b) {
    const thing *it = query_find(t, b->set[TURN_TARGET].index);
    if (!it)
        return BEHAVIOUR_IDLE;
    vec2 away = v2_mad(v2_unit(v2_scale(offset_to(t, it), -1)), v3_ground(t->body->facing), 0.1f);
    /* The more room it has, the more it bears off to its own side. */
    return head_clear_of_walls(
        t, v2_unit(v2_mad(away, bearing_of(t, b), 4.5f * v2_length(offset_to(t, it)) / weapon_range(t))),
        thought_number(t, b->set[TURN_PACE]));
}

const behaviour_type turn_away_behaviour = {
    {{"turn_away", TAKES_QUERY, NEEDED, "Heads straight away from a target, bending round walls."},
     PACE_KEY("1"),
     BEARING_KEY},
    turn_away,
    USES_LEGS};

enum { CRUISE_PACE = 1 };

static behaviour_result cruise(thought *t, const behaviour *b) {
    const thing *it = query_find(t, b->set[TURN_TARGET].index);
    if (it && (v3_distance(it->pos, t->self.pos) < 8 * t->radius || is_hidden(t, t->self.pos, it->pos))) {
        query_drop(t, b->set[TURN_TARGET].index);
        it = NULL;
    }
    vec2 way = v2_unit(it ? offset_to(t, it) : v3_ground(t->body->facing));
    return head_clear_of_walls(t, v2_length(way) > 0 ? way : v2(1, 0),
                               thought_number(t, b->set[CRUISE_PACE]));
}

const behaviour_type cruise_behaviour = {
    {{"cruise", TAKES_QUERY, "place",
      "Keeps moving, toward one place in sight after another, and never brakes."},
     PACE_KEY("1")},
    cruise,
    USES_LEGS};
