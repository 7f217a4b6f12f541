/* The state machine. In order, a state ends when a rule above it holds, when one of its `next` conditions
 * does, or when it has run its course. In the last case the bot chooses: the first rule that holds, else a
 * weighted draw, else the default. */
#include <string.h>

#include "brain/thought.h"

#define CYCLE_REST_SECONDS 1.0

typedef enum { CAUSE_NONE, CAUSE_APPEARED, CAUSE_CONDITION, CAUSE_ENDED, CAUSE_TIME, CAUSE_CHANCE } cause;

typedef struct {
    cause cause;
    uint32_t to;
    uint32_t condition; /* behind CAUSE_CONDITION */
    setting why;
    uint32_t weight, total; /* if it was drawn */
} change;

static uint64_t state_bit(uint32_t state) {
    return (uint64_t)1 << state;
}

static bool applies(const thought *t, uint32_t state) {
    return thought_holds(t, t->brain->states.items[state].set[STATE_WHEN].index) &&
           t->now >= t->mind->kit.rested[state];
}

static bool has_lasted(const thought *t, setting seconds) {
    return (float)(t->now - t->mind->entered) + 1e-4f >= thought_number(t, seconds);
}

static void start_cooldown(thought *t, const brain_state *present) {
    t->mind->kit.rested[t->mind->state] = t->now + thought_number(t, present->set[STATE_COOLDOWN]);
}

static uint32_t first_rule(const thought *t, uint32_t rank) {
    const brain *b = t->brain;
    for (uint32_t i = 0; i < b->rules.count && i < rank; i++)
        if (applies(t, b->rules.items[i]) && !(t->mind->spent & state_bit(b->rules.items[i])))
            return b->rules.items[i];
    return UNSET;
}

static uint32_t weight_of(const thought *t, uint32_t state) {
    setting weights = t->brain->states.items[state].set[STATE_WEIGHT];
    return weights.count && applies(t, state)
               ? (uint32_t)clampf(conditions_weigh(t->mind, weights) + 0.5f, 0, 1e7f)
               : 0;
}

static change choose(thought *t, cause why, uint32_t bit) {
    const brain *b = t->brain;
    t->mind->spent = 0;
    change c = {why, first_rule(t, UNSET), bit};
    if (c.to != UNSET)
        return (change){why == CAUSE_TIME && c.to == t->mind->state ? why : CAUSE_CONDITION, c.to,
                        b->states.items[c.to].set[STATE_WHEN].index};
    uint32_t weights[MOST_STATES];
    for (uint32_t i = 0; i < b->states.count; i++)
        c.total += weights[i] = weight_of(t, i);
    t->mind->drawn_with = t->mind->facts;
    c.to = b->default_state;
    uint32_t draw = c.total ? rng_below(&t->mind->random, c.total) : 0;
    for (uint32_t i = 0; c.total && i < b->states.count && !c.weight; draw -= weights[i++]) {
        if (draw < weights[i]) {
            c.to = i;
            c.weight = weights[i];
        }
    }
    return c;
}

/* A condition behind the weights that has changed since the last draw, or UNSET. */
static uint32_t changed_condition(const mind *m) {
    for (uint32_t w = 0; w < COUNT_OF(m->facts.words); w++) {
        uint64_t changed = (m->facts.words[w] ^ m->drawn_with.words[w]) & m->brain->weighed.words[w];
        if (changed)
            return 64 * w + (uint32_t)__builtin_ctzll(changed);
    }
    return UNSET;
}

static change follow_next(thought *t, const brain_state *s) {
    mind *m = t->mind;
    for (uint32_t i = 0; i < s->set[STATE_NEXT].count; i++) {
        const clause *c = &t->brain->clauses.items[s->set[STATE_NEXT].index + i];
        if (thought_holds(t, c->test) && t->now >= m->kit.rested[c->value.index]) {
            m->spent |= s->rule ? state_bit(m->state) : 0;
            m->drawn_with = m->facts;
            return (change){CAUSE_CONDITION, c->value.index, c->test, c->why};
        }
    }
    return (change){CAUSE_NONE};
}

static change run_its_course(thought *t, const brain_state *s) {
    mind *m = t->mind;
    const brain *b = t->brain;
    uint32_t when = s->set[STATE_WHEN].index;
    bool weighted = s->set[STATE_WEIGHT].index != UNSET,
         has_draws = b->weighed.words[0] | b->weighed.words[1];
    bool timed_out = has_lasted(t, s->set[STATE_MAX_TIME]);
    if (timed_out || m->outcome) {
        start_cooldown(t, s);
        return choose(t, timed_out ? CAUSE_TIME : CAUSE_ENDED, UNSET);
    }
    if (!thought_holds(t, when))
        return choose(t, CAUSE_CONDITION, when);
    if (!has_draws || (!weighted && m->state != b->default_state))
        return (change){CAUSE_NONE};
    uint32_t changed = changed_condition(m);
    if (changed != UNSET)
        return choose(t, CAUSE_CONDITION, changed);
    return weighted ? (change){CAUSE_NONE} : choose(t, CAUSE_CHANCE, UNSET);
}

static change decide(thought *t) {
    mind *m = t->mind;
    const brain *b = t->brain;
    if (m->state == UNSET)
        return choose(t, CAUSE_APPEARED, UNSET);
    const brain_state *s = &b->states.items[m->state];
    for (uint32_t i = 0; m->spent && i < b->rules.count; i++)
        if (!thought_holds(t, b->states.items[b->rules.items[i]].set[STATE_WHEN].index))
            m->spent &= ~state_bit(b->rules.items[i]);
    uint32_t rule = first_rule(t, s->rank);
    if (rule != UNSET)
        return (change){CAUSE_CONDITION, rule, b->states.items[rule].set[STATE_WHEN].index};
    if (!has_lasted(t, s->set[STATE_MIN_TIME]))
        return (change){CAUSE_NONE};
    change c = follow_next(t, s);
    if (c.cause)
        return c;
    c = run_its_course(t, s);
    if (c.to != m->state || c.cause == CAUSE_TIME)
        return c;
    if (m->outcome)
        behaviours_restart(t, s->set[STATE_DO]);
    return (change){CAUSE_NONE};
}

static void explain(thought *t, const change *c, reason *why) {
    mind *m = t->mind;
    const brain *b = t->brain;
    setting text = c->why.count ? c->why : b->states.items[c->to].set[STATE_WHY];
    if (text.count) {
        reason_add_text(why, t, text);
    } else if (c->cause == CAUSE_CONDITION) {
        reason_add_condition(why, t, c->condition);
    } else if (c->cause == CAUSE_ENDED) {
        reason_add_word(why, b->behaviours.items[m->ended].type->keys[0].name);
        reason_add_word(why, m->outcome == BEHAVIOUR_DONE ? " finished" : " failed");
    } else if (c->cause == CAUSE_TIME) {
        reason_add(why, "%s has run for %.1f s", b->states.items[m->state].name, t->now - m->entered);
    } else {
        reason_add_word(why, c->cause == CAUSE_CHANCE ? "a cooldown ended" : "it is starting");
    }
    if (c->weight)
        reason_add(why, "; drawn with a weight of %u in %u", c->weight, c->total);
}

static void enter(thought *t, const change *c) {
    mind *m = t->mind;
    const brain_state *to = &t->brain->states.items[c->to];
    bool leaving = m->state != UNSET;
    reason why;
    why.length = 0;
    why.text[0] = '\0';
    explain(t, c, &why);
    if (leaving) {
        const brain_state *from = &t->brain->states.items[m->state];
        behaviours_run_once(t, from->set[STATE_EXIT]);
        start_cooldown(t, from);
    }
    event_begin(t->events, "state", m->id);
    if (leaving)
        event_word(t->events, "from", mind_state_name(m));
    event_word(t->events, "to", to->name);
    event_word(t->events, "why", why.text);

    size_t kept = why.length < sizeof m->why ? why.length : sizeof m->why - 1;
    while (kept && (why.text[kept] & 0xc0) == 0x80)
        kept--;
    memcpy(m->why, why.text, kept);
    m->why[kept] = '\0';
    m->state = c->to;
    m->entered = t->now;
    behaviours_restart(t, to->set[STATE_DO]);
    behaviours_run_once(t, to->set[STATE_ENTER]);
}

static void report_cycle(thought *t, const uint8_t *path, uint32_t length, uint32_t again) {
    mind *m = t->mind;
    m->frozen_until = t->now + CYCLE_REST_SECONDS;
    if (m->warned_of_cycle)
        return;
    m->warned_of_cycle = true;
    reason states = {0};
    for (uint32_t i = 0; i < length; i++)
        if (states.length || path[i] == again)
            reason_add(&states, "%s -> ", t->brain->states.items[path[i]].name);
    event_warning(t->events, m->id, "brain_cycle",
                  "the brain \"%s\" goes round in a cycle, %s%s, with no time passing; give one of those "
                  "states a min_time, or change its conditions",
                  t->brain->name, states.text, t->brain->states.items[again].name);
}

/* Changes state until the conditions are content, or a state comes up twice. True if it changed. */
static bool settle(thought *t) {
    uint8_t path[MOST_STATES];
    uint32_t length = 0;
    uint64_t entered = 0;
    for (;;) {
        conditions_update(t);
        change c = t->now < t->mind->frozen_until ? (change){CAUSE_NONE} : decide(t);
        if (!c.cause)
            break;
        if (entered & state_bit(c.to)) {
            report_cycle(t, path, length, c.to);
            break;
        }
        entered |= state_bit(c.to);
        path[length++] = (uint8_t)c.to;
        enter(t, &c);
    }
    return length;
}

void states_step(thought *t, bool appeared) {
    mind *m = t->mind;
    if (appeared) {
        m->state = UNSET;
        m->frozen_until = NEVER;
        behaviours_restart(t, t->brain->always);
    }
    settle(t);
    behaviours_run(t);
    /* What follows a finished behaviour starts at once, so that the bot does not falter. */
    if (m->outcome && (settle(t) || !m->outcome))
        behaviours_run(t);
}
