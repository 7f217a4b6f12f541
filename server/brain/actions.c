/* Behaviours that leave the legs alone: looking, shooting, pressing, and notes to the game or to itself. */
#include <string.h>

#include "brain/behaviours.h"
#include "brain/senses.h"

static behaviour_result face(thought *t, const behaviour *b, intent_look look) {
    const thing *it = query_find(t, b->set[0].index);
    if (!it)
        return BEHAVIOUR_IDLE;
    eyes_look_at(t, it, look);
    return BEHAVIOUR_BUSY;
}

static behaviour_result look_at(thought *t, const behaviour *b) {
    return face(t, b, LOOK_AT);
}

const behaviour_type look_at_behaviour = {
    {{"look_at", TAKES_QUERY, NEEDED, "Faces a thing or a place."}}, look_at, USES_EYES};

static behaviour_result look_around(thought *t, const behaviour *b) {
    eyes_look_around(t, thought_slot(t, b));
    return BEHAVIOUR_BUSY;
}

const behaviour_type look_around_behaviour = {
    {{"look_around", .help = "Turns to look one way and then another."}}, look_around, USES_EYES};

static behaviour_result aim(thought *t, const behaviour *b) {
    return face(t, b, LOOK_AIM);
}

const behaviour_type aim_behaviour = {
    {{"aim", TAKES_QUERY, NEEDED, "Aims at a target, leading it, without firing."}}, aim, USES_EYES};

enum { FIRE_TARGET, FIRE_ACTION, FIRE_WITHIN, FIRE_TURRET, FIRE_SPARE };

static bool would_hit(thought *t, uint32_t spared, vec3 target) {
    vec3 line = v3_sub(target, t->self.pos);
    query_cursor cursor;
    cursor.at = 0;
    for (const thing *it; (it = query_next(t, spared, &cursor));) {
        vec3 to = v3_sub(thought_position(t, it), t->self.pos);
        float along = v3_dot(to, line) / maxf(v3_dot(line, line), 1e-12f);
        if (it->flags & THING_SEEN && along > 0 && along < 1 &&
            v3_distance(to, v3_scale(line, along)) < it->radius + t->radius / 2)
            return true;
    }
    return false;
}

static behaviour_result fire(thought *t, const behaviour *b) {
    const thing *it = query_find(t, b->set[FIRE_TARGET].index);
    if (!it)
        return BEHAVIOUR_IDLE;
    vec3 target = thought_position(t, it);
    bool in_view = it->flags & (THING_SEEN | THING_PLACE);
    eyes_look_at(t, it, in_view ? LOOK_AIM : LOOK_AT);
    t->want->turret = thought_bool(t, b->set[FIRE_TURRET]);
    uint32_t spared = b->set[FIRE_SPARE].index;
    if (in_view &&
        v3_distance(target, t->self.pos) <= thought_distance(t, b->set[FIRE_WITHIN]) + it->radius &&
        (spared == UNSET || !would_hit(t, spared, target)))
        t->want->trigger |= t->mind->kit.buttons[b->set[FIRE_ACTION].index];
    return BEHAVIOUR_BUSY;
}

const behaviour_type fire_behaviour = {
    {{"fire", TAKES_QUERY, NEEDED,
      "Aims at a target, and fires whenever it is in sight, in range and seems lined up."},
     {"action", TAKES_ACTION, "fire", "What to press."},
     {"within", TAKES_NUMBER, "weapon_range", "The greatest distance at which to fire."},
     {"turret", TAKES_BOOL, "false", "Whether a `thrust` body's gun follows `aim`, and not its nose."},
     {"spare", TAKES_QUERY, NULL,
      "Holds fire while any of this query's candidates is in the way, as with `ally`."}},
    fire,
    USES_EYES};

enum { PRESS_ACTION, PRESS_EVERY, PRESS_CHANCE, PRESS_FOR, PRESS_COOLDOWN };
enum { BEAT_FRESH, BEAT_WAITING, BEAT_SPENT };

bool behaviour_is_due(thought *t, const behaviour *b, setting every) {
    behaviour_slot *slot = thought_slot(t, b);
    bool allowed = thought_holds(t, b->condition);
    if (every.index == UNSET) {
        bool due = allowed && slot->phase != BEAT_SPENT;
        slot->phase = allowed ? BEAT_SPENT : BEAT_WAITING;
        return due;
    }
    float period = thought_number(t, every);
    bool due = slot->phase != BEAT_FRESH && t->now + 1e-4 >= slot->due;
    if (due || slot->phase == BEAT_FRESH)
        slot->due = (due && t->now - slot->due < 0.25 ? slot->due : t->now) + period;
    slot->phase = BEAT_WAITING;
    return due && allowed;
}

static behaviour_result press(thought *t, const behaviour *b) {
    behaviour_slot *slot = thought_slot(t, b);
    uint32_t buttons = t->mind->kit.buttons[b->set[PRESS_ACTION].index];
    float held = thought_number(t, b->set[PRESS_FOR]), cooldown = thought_number(t, b->set[PRESS_COOLDOWN]);
    /* Without `every`, a cooldown also makes it press again for as long as the `if` holds. */
    if (cooldown > 0 && slot->phase == BEAT_SPENT && t->now >= slot->ready)
        slot->phase = BEAT_WAITING;
    if (behaviour_is_due(t, b, b->set[PRESS_EVERY]) && t->now >= slot->ready) {
        slot->count = rng_unit(&t->mind->random) < thought_number(t, b->set[PRESS_CHANCE]);
        slot->ready = slot->count || b->set[PRESS_EVERY].index == UNSET ? t->now + held + cooldown : t->now;
        t->want->tap |= slot->count && held == 0 ? buttons : 0;
    }
    if (slot->count && held > 0 && t->now + 1e-4 < slot->ready - cooldown)
        t->want->hold |= buttons;
    return BEHAVIOUR_BUSY;
}

const behaviour_type press_behaviour = {
    {{"press", TAKES_ACTION, NEEDED, "Taps a button."},
     EVERY_KEY,
     {"chance", TAKES_NUMBER, "1", "The chance that it does, each time.", 0, 1},
     {"for", TAKES_NUMBER, "0", "Seconds to keep it down; 0 is a tap."},
     {"cooldown", TAKES_NUMBER, "0",
      "The least seconds from one press to the next. Without `every`, it tries again that often."}},
    press,
    .keeps_time = true};

static behaviour_result hold(thought *t, const behaviour *b) {
    t->want->hold |= t->mind->kit.buttons[b->set[0].index];
    return BEHAVIOUR_BUSY;
}

const behaviour_type hold_behaviour = {{{"hold", TAKES_ACTION, NEEDED, "Keeps a button down."}}, hold};

enum { SAY_TYPE, SAY_EVERY, SAY_WHY, SAY_ABOUT, SAY_EACH };

static void send(thought *t, const behaviour *b, const thing *about) {
    reason why = {0};
    reason_add_text(&why, t, b->set[SAY_WHY]);
    event_begin(t->events, t->brain->words.items[b->set[SAY_TYPE].index], t->mind->id);
    if (about)
        event_about_thing(t, about);
    else
        event_point(t->events, "pos", t->self.pos);
    if (why.length)
        event_word(t->events, "why", why.text);
}

static behaviour_result say(thought *t, const behaviour *b) {
    uint32_t about = b->set[SAY_ABOUT].index;
    if (!behaviour_is_due(t, b, b->set[SAY_EVERY]))
        return BEHAVIOUR_BUSY;
    query_cursor cursor = {0};
    if (about == UNSET || !thought_bool(t, b->set[SAY_EACH]))
        send(t, b, about == UNSET ? NULL : query_find(t, about));
    else
        for (const thing *it; (it = query_next(t, about, &cursor));)
            send(t, b, it);
    return BEHAVIOUR_BUSY;
}

const behaviour_type say_behaviour = {
    {{"say", TAKES_WORD, NEEDED, "Sends the game an event of this type, with `bot` and `pos`."},
     EVERY_KEY,
     {"why", TAKES_TEXT, NULL, "A text to send as `why`."},
     {"about", TAKES_QUERY, NULL, "A thing whose `pos`, `kind`, and `id` or `name` to send."},
     {"each", TAKES_BOOL, "false", "Whether to send one for every candidate of `about`."}},
    say,
    .keeps_time = true};

enum { CHANGE_METER, CHANGE_AMOUNT, CHANGE_EVERY };

static behaviour_result change_meter(thought *t, const behaviour *b, float kept) {
    float *value = &t->mind->kit.meters[b->set[CHANGE_METER].index];
    if (behaviour_is_due(t, b, b->set[CHANGE_EVERY]))
        *value = clampf(kept * *value + thought_number(t, b->set[CHANGE_AMOUNT]), 0, 1);
    return BEHAVIOUR_BUSY;
}

static behaviour_result set_meter(thought *t, const behaviour *b) {
    return change_meter(t, b, 0);
}

static behaviour_result add_to_meter(thought *t, const behaviour *b) {
    return change_meter(t, b, 1);
}

const behaviour_type set_behaviour = {{{"set", TAKES_METER, NEEDED, "Sets a meter."},
                                       {"to", TAKES_NUMBER, NEEDED, "The value.", 0, 1},
                                       EVERY_KEY},
                                      set_meter,
                                      .keeps_time = true};
const behaviour_type add_behaviour = {
    {{"add", TAKES_METER, NEEDED, "Adds to a meter."},
     {"amount", TAKES_NUMBER, NEEDED, "How much, which may be negative.", -1, 1},
     EVERY_KEY},
    add_to_meter,
    .keeps_time = true};

enum { MARK_QUERY, MARK_AT, MARK_EVERY };

static behaviour_result mark(thought *t, const behaviour *b) {
    const thing *at =
        behaviour_is_due(t, b, b->set[MARK_EVERY]) ? query_find(t, b->set[MARK_AT].index) : NULL;
    query_pick *pick = &t->mind->kit.picks[b->set[MARK_QUERY].index];
    if (at) {
        *pick = (query_pick){NO_THING, at->pos, pick->serial + 1, t->now};
        queries_forget(t);
    }
    return BEHAVIOUR_BUSY;
}

const behaviour_type mark_behaviour = {
    {{"mark", TAKES_QUERY, NEEDED, "Gives a place to a query that has `find: mark`."},
     {"at", TAKES_QUERY, "self", "The place."},
     EVERY_KEY},
    mark,
    .keeps_time = true};

static behaviour_result forget(thought *t, const behaviour *b) {
    if (behaviour_is_due(t, b, b->set[1]))
        senses_forget(t, b->set[0].index);
    return BEHAVIOUR_BUSY;
}

const behaviour_type forget_behaviour = {
    {{"forget", TAKES_QUERY, NEEDED,
      "Forgets a query's pick: a thing out of sight, a noise, a mark, a place or an order."},
     EVERY_KEY},
    forget,
    .keeps_time = true};
