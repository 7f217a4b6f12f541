/* Doors, keys and switches. A bot that opens doors routes through any shut door that it might open, and works
 * it on the way. Only a door that it knows to be locked against it, or has failed to open, is barred: that
 * one goes into its beliefs as a wall, until a key, a switch or a new sighting says otherwise. */
#include "brain/behaviours.h"
#include "brain/explore.h"
#include "brain/senses.h"
#include "nav/boxes.h"

#define TRY_SECONDS 1.5f
#define PRESS_SECONDS 0.7f /* long enough to see a door open before a second press can shut it */

static float lock_of(const thought *t, const thing *it) {
    return thing_stat(t->brain, it, t->brain->lock_stat);
}

static bool fits(const thought *t, const thing *opener, const thing *door) {
    float a = lock_of(t, opener), b = lock_of(t, door);
    return isnan(a) || isnan(b) || a == b;
}

static thing *key_for(const thought *t, const thing *door) {
    for (uint32_t i = 0; i < t->mind->memories.count; i++) {
        thing *it = thing_at(&t->mind->memories, i);
        if (it->kind == KIND_KEY && (it->flags & (THING_MINE | THING_FORGOTTEN)) == THING_MINE &&
            fits(t, it, door))
            return it;
    }
    return NULL;
}

static bool is_open(const thought *t, const thing *door) {
    return thing_stat(t->brain, door, STAT_OPEN) >= 0.5f;
}

static bool is_door(const thing *it) {
    return it->kind == KIND_DOOR && !(it->flags & (THING_FORGOTTEN | THING_LANDMARK));
}

void doors_hope_for(thought *t, const thing *opener) {
    for (uint32_t i = 0; i < t->mind->memories.count; i++) {
        thing *door = thing_at(&t->mind->memories, i);
        if (is_door(door) && door->flags & THING_BARRED && fits(t, opener, door))
            door->flags = (door->flags & ~(uint32_t)THING_TRIED) | THING_HOPEFUL;
    }
}

float doors_find_useful(thought *t, const thing *it, uint32_t argument) {
    (void)argument;
    if (it->kind != KIND_KEY &&
        (it->flags & THING_VISITED || thing_stat(t->brain, it, t->brain->on_stat) >= 0.5f))
        return false;
    for (uint32_t i = 0; i < t->mind->memories.count; i++) {
        const thing *other = thing_at(&t->mind->memories, i);
        if (it->kind == KIND_KEY && other->kind == KIND_KEY && other->flags & THING_MINE &&
            (lock_of(t, it) == lock_of(t, other) || v3_distance(it->pos, other->pos) < t->radius / 2) &&
            other->flags & THING_POCKETED)
            return false;
        if (it->kind != KIND_KEY && other->flags & THING_BARRED && fits(t, it, other))
            return true;
    }
    return it->kind == KIND_KEY;
}

static void judge_door(thought *t, thing *door) {
    bool open = is_open(t, door), was_barred = door->flags & THING_BARRED;
    bool locked = thing_stat(t->brain, door, t->brain->locked_stat) >= 0.5f && !(door->flags & THING_HOPEFUL);
    door->flags &= ~(uint32_t)(THING_BARRED | (open ? THING_TRIED : 0));
    door->flags |= !open && (door->flags & THING_TRIED || (locked && !key_for(t, door))) ? THING_BARRED : 0;
    if (was_barred && !(door->flags & THING_BARRED))
        senses_unblock(t);
    if (open && door->flags & THING_TOLD) {
        door->flags &= ~(uint32_t)THING_TOLD;
        explore_note_milestone(t, KIND_DOOR, door->pos);
    }
    if ((door->flags & (THING_BARRED | THING_TOLD)) == THING_BARRED) {
        door->flags |= THING_TOLD;
        event_begin(t->events, "locked", t->mind->id);
        event_about_thing(t, door);
    }
}

/* A switch that it sees to be on has been worked, by the bot or by anyone. */
static void judge_switch(thought *t, thing *it) {
    bool on = thing_stat(t->brain, it, t->brain->on_stat) >= 0.5f;
    if (on && !(it->flags & THING_TOLD)) {
        explore_note_milestone(t, KIND_SWITCH, it->pos);
        doors_hope_for(t, it);
    }
    it->flags = on ? it->flags | THING_TOLD : it->flags & ~(uint32_t)THING_TOLD;
}

void doors_update(thought *t) {
    mind *m = t->mind;
    exploring *e = m->exploring;
    nav_overlay *beliefs = &t->want->beliefs;
    for (uint32_t i = 0; i < e->doors.count; i++) {
        const thing *door = memory_find(&m->memories, e->doors.items[i]);
        if (!door || !is_door(door)) {
            overlay_remove(beliefs, e->doors.items[i]);
            senses_unblock(t);
        }
    }
    e->doors.count = 0;
    for (uint32_t i = 0; i < m->memories.count && !(thing_at(&m->memories, i)->flags & THING_LANDMARK); i++) {
        thing *it = thing_at(&m->memories, i);
        if (it->kind == KIND_SWITCH)
            judge_switch(t, it);
        if (!is_door(it))
            continue;
        judge_door(t, it);
        nav_obstacle box = {it->id, OBSTACLE_OPAQUE | (it->flags & THING_BARRED ? OBSTACLE_BLOCKS : 0),
                            v3_sub(it->pos, it->half), v3_add(it->pos, it->half)};
        if (is_open(t, it))
            overlay_remove(beliefs, it->id);
        else
            t->events->text.failed |= !overlay_set(beliefs, &box) || !array_push(&e->doors, it->id);
    }
}

/* ---- Opening ---- */

static ground_box door_box(const thing *door) {
    return box_on_ground(v3_sub(door->pos, door->half), v3_add(door->pos, door->half));
}

static float gap_to(const thought *t, const thing *door) {
    vec2 at = v3_ground(t->self.pos);
    bool same_floor = fabsf(door->pos.z - t->self.pos.z) <= door->half.z + t->body->spec.shape.height / 2;
    return same_floor ? v2_distance(box_clamp(door_box(door), at), at) - t->radius : INFINITY;
}

static bool route_crosses(const thought *t, const thing *door) {
    const travel *way = &t->body->travel;
    vec3 from = t->self.pos;
    float left = 8 * t->radius;
    for (uint32_t i = way->next; way->status == TRAVEL_MOVING && i < way->route.count && left > 0; i++) {
        vec3 to = way->route.items[i].pos;
        if (box_touched(door_box(door), v3_ground(from), v3_ground(to), 0.9f * t->radius))
            return true;
        left -= v3_distance(from, to);
        from = to;
    }
    return false;
}

static thing *door_ahead(const thought *t) {
    float reach = 0.6f * t->radius + t->body->spec.speed * (0.1f + t->body->response.lag);
    for (uint32_t i = 0; i < t->mind->exploring->doors.count; i++) {
        thing *door = memory_find(&t->mind->memories, t->mind->exploring->doors.items[i]);
        float gap = door && !(door->flags & THING_BARRED) ? gap_to(t, door) : INFINITY;
        if (gap < reach && gap > -0.4f * t->radius && route_crosses(t, door))
            return door;
    }
    return NULL;
}

/* Straight at the door's face, and toward its middle. */
static vec2 way_into(const thought *t, const thing *door) {
    vec2 at = v3_ground(t->self.pos);
    return v2_mad(v2_unit(v2_sub(box_clamp(door_box(door), at), at)),
                  v2_unit(v2_sub(v3_ground(door->pos), at)), 0.6f);
}

static behaviour_result open_doors(thought *t, const behaviour *b) {
    behaviour_slot *slot = thought_slot(t, b);
    mind *m = t->mind;
    thing *door = !m->exploring ? NULL
                  : slot->phase ? memory_find(&m->memories, m->exploring->opening)
                                : door_ahead(t);
    float gap = door ? gap_to(t, door) : INFINITY, lateness = senses_delay(t) + 2 * t->body->response.lag;
    /* Once its body is in the doorway it need not wait to see that the door is open. */
    if (!door || is_open(t, door) || door->flags & THING_BARRED || gap < -0.4f * t->radius ||
        (slot->phase && gap > 6 * t->radius + t->body->spec.speed)) {
        slot->phase = 0;
        return BEHAVIOUR_IDLE;
    }
    if (!slot->phase) {
        *slot =
            (behaviour_slot){t->now + TRY_SECONDS + lateness + gap / t->body->spec.speed, t->now, .phase = 1};
        m->exploring->opening = door->id;
    }
    if (t->now >= slot->ready && gap < 0.4f * t->radius) {
        t->want->tap |= m->kit.buttons[b->set[1].index];
        slot->ready = t->now + PRESS_SECONDS + lateness;
    }
    if (t->now >= slot->due) {
        /* A key that vanished into its pocket may have been used up. */
        thing *key = key_for(t, door);
        if (key && key->flags & THING_POCKETED && lock_of(t, key) == lock_of(t, door))
            key->flags |= THING_FORGOTTEN;
        door->flags = (door->flags & ~(uint32_t)THING_HOPEFUL) | THING_TRIED;
        judge_door(t, door);
    }
    return legs_go_along(t, way_into(t, door), 1);
}

const behaviour_type open_doors_behaviour = {
    {{"open_doors", .help = "Routes through shut doors, and opens each on reaching it. One that stays shut, "
                            "or is `locked` without its key, is barred, and the game gets `locked`."},
     USE_KEY},
    open_doors,
    USES_LEGS,
    .needs = NEEDS_DOORS};

enum { WORK_SWITCH, WORK_ACTION, WORK_PACE };

static behaviour_result work(thought *t, const behaviour *b) {
    const thing *it = query_find(t, b->set[WORK_SWITCH].index);
    if (!it)
        return BEHAVIOUR_IDLE;
    /* With no `on` to watch, a second press might undo the first. */
    float gap =
        isnan(thing_stat(t->brain, it, t->brain->on_stat)) ? FOREVER : PRESS_SECONDS + senses_delay(t);
    behaviour_result result = errand_touch(t, b, it, b->set[WORK_ACTION], b->set[WORK_PACE], gap);
    if (result == BEHAVIOUR_DONE) {
        thought_note(t, it, THING_VISITED);
        explore_note_milestone(t, it->kind, it->pos);
        doors_hope_for(t, it);
        queries_forget(t);
    }
    return result;
}

const behaviour_type work_behaviour = {
    {{"work", TAKES_QUERY, NEEDED,
      "Walks up to a switch and works it, then finishes, and has hopes of the doors that it fits."},
     USE_KEY,
     PACE_KEY("1")},
    work,
    USES_LEGS,
    .finishes = true,
    .needs = NEEDS_DOORS};
