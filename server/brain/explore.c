/* Visiting points, and knowing progress from going round in circles. */
#include "brain/explore.h"

#include "brain/behaviours.h"
#include "brain/senses.h"

enum { MOST_MILESTONES = 4096, MOST_VANTAGES = 4096 };
#define VANTAGE_RADII 5.f
#define SAME_PLACE_RADII 1.5f

static bool is_milestone(const thought *t, uint32_t kind, vec3 pos) {
    const exploring *e = t->mind->exploring;
    for (uint32_t i = 0; e && i < e->milestones.count; i++)
        if (e->milestones.items[i].kind == kind &&
            v3_distance(e->milestones.items[i].pos, pos) < SAME_PLACE_RADII * t->radius)
            return true;
    return false;
}

void explore_note_milestone(thought *t, uint32_t kind, vec3 pos) {
    exploring *e = t->mind->exploring;
    if (!e || is_milestone(t, kind, pos) || e->milestones.count == MOST_MILESTONES)
        return;
    e->progress_to_come = true;
    t->events->text.failed |= !array_push(&e->milestones, (milestone){pos, kind});
}

static bool is_like(const thought *t, const vantage *a, vantage b) {
    return v3_distance(a->pos, b.pos) < VANTAGE_RADII * t->radius && v2_distance(a->facing, b.facing) < 1;
}

static void add_vantage(thought *t, vantage fresh) {
    exploring *e = t->mind->exploring;
    for (uint32_t i = e->vantages.count; i--;)
        if (is_like(t, &e->vantages.items[i], fresh))
            return;
    t->events->text.failed |= e->vantages.count < MOST_VANTAGES && !array_push(&e->vantages, fresh);
}

void explore_write_off(thought *t, vec3 pos) {
    if (t->mind->exploring)
        add_vantage(t, (vantage){pos});
}

void explore_update(thought *t) {
    mind *m = t->mind;
    if (!m->exploring && !(m->exploring = calloc(1, sizeof *m->exploring))) {
        t->events->text.failed = true;
        return;
    }
    exploring *e = m->exploring;
    if (t->brain->needs & NEEDS_POINTS && !e->has_points) {
        e->has_points = true;
        t->events->text.failed |= !points_make(t);
    }
    vantage here = {t->self.pos, v2_unit(v3_ground(t->body->facing))};
    if (!is_like(t, &e->last_vantage, here))
        add_vantage(t, e->last_vantage = here);
    const pickup *taken;
    for (uint32_t i = 0; (taken = senses_pickup(t, i)); i++) {
        const thing *key = memory_find(&m->memories, (uint64_t)THING_POCKETED << 32 | taken->id);
        key = key ? key : memory_find(&m->memories, taken->id);
        explore_note_milestone(t, taken->kind, taken->pos);
        if (key && key->kind == KIND_KEY && t->brain->needs & NEEDS_DOORS)
            doors_hope_for(t, key);
    }
    if (t->brain->needs & NEEDS_DOORS)
        doors_update(t);
    e->progress = e->progress_to_come;
    e->progress_to_come = false;
}

void explore_destroy(exploring *e) {
    if (e) {
        array_free(&e->milestones);
        array_free(&e->doors);
        array_free(&e->vantages);
    }
    free(e);
}

static float progress(thought *t, const thing *it, uint32_t argument) {
    (void)it, (void)argument;
    return t->mind->exploring && t->mind->exploring->progress;
}

static float took(thought *t, const thing *it, uint32_t kinds) {
    (void)it;
    float count = 0;
    const pickup *taken;
    for (uint32_t i = 0; (taken = senses_pickup(t, i)); i++)
        count += brain_kind_bit(t->brain, taken->kind) & kinds ? 1.f : 0.f;
    return count;
}

static float is_restocked(thought *t, const thing *it, uint32_t argument) {
    (void)argument;
    return is_milestone(t, it->kind, it->pos);
}

static float is_overlooked(thought *t, const thing *it, uint32_t argument) {
    (void)argument;
    const exploring *e = t->mind->exploring;
    viewpoint v = senses_viewpoint(t, NULL);
    for (uint32_t i = 0; e && i < e->vantages.count; i++) {
        v.eye = e->vantages.items[i].pos;
        v.facing = e->vantages.items[i].facing;
        if (v3_distance(v.eye, it->pos) < v.range / 2 &&
            (v2_length(v.facing) == 0 || viewpoint_faces(&v, it->pos)) &&
            nav_sight(v.space, &t->want->beliefs, v.eye, it->pos))
            return false;
    }
    return true;
}

const measure explore_measures[] = {
    {"progress", false, TAKES_NOTHING, progress,
     "It has just visited, taken, worked or unbarred something for the first time.", NEEDS_MILESTONES},
    {"took", false, TAKES_KINDS, took, "How many of that kind it has just picked up."},
    {"restocked", true, TAKES_NOTHING, is_restocked,
     "The bot has taken one of its kind from that place before.", NEEDS_MILESTONES},
    {"overlooked", true, TAKES_NOTHING, is_overlooked, "The bot has never had a good look at that place.",
     NEEDS_MILESTONES},
    {"barred",
     true,
     TAKES_NOTHING,
     NULL,
     "A door that the bot believes it cannot open.",
     NEEDS_DOORS,
     {THING_BARRED, THING_BARRED}},
    {"useful", true, TAKES_NOTHING, doors_find_useful,
     "A key unlike those that it holds, or an unworked switch that fits a barred door.", NEEDS_DOORS},
    {0},
};

enum { VISIT_KINDS, VISIT_WITHIN, VISIT_EVENT };

static behaviour_result visit(thought *t, const behaviour *b) {
    const thing_list *memories = &t->mind->memories;
    float within = thought_distance(t, b->set[VISIT_WITHIN]);
    for (uint32_t i = 0; i < memories->count; i++) {
        thing *it = thing_at(memories, i);
        if (!(brain_kind_bit(t->brain, it->kind) & b->set[VISIT_KINDS].index))
            continue;
        if (v3_distance(it->pos, t->self.pos) < within + it->radius &&
            nav_sight(t->body->space, &t->want->beliefs, t->self.pos, it->pos)) {
            it->flags |= THING_VISITED;
            it->time = t->now;
        }
        if ((it->flags & (THING_VISITED | THING_TOLD)) != THING_VISITED)
            continue;
        it->flags |= THING_TOLD;
        queries_forget(t);
        if (t->mind->exploring)
            t->mind->exploring->progress_to_come = true;
        if (b->set[VISIT_EVENT].index != UNSET) {
            event_begin(t->events, t->brain->words.items[b->set[VISIT_EVENT].index], t->mind->id);
            event_about_thing(t, it);
        }
    }
    return BEHAVIOUR_BUSY;
}

const behaviour_type visit_behaviour = {
    {{"visit", TAKES_KINDS, NEEDED,
      "Marks things of a kind as `visited` when it passes near. If the game has no `poi`, it makes some at "
      "rooms, junctions and dead ends."},
     {"within", TAKES_NUMBER, "4", "How near."},
     {"event", TAKES_WORD, NULL, "The type of an event to send about each, the first time."}},
    visit,
    .needs = NEEDS_POINTS | NEEDS_ZONES};

static behaviour_result doubt(thought *t, const behaviour *b) {
    if (!behaviour_is_due(t, b, b->set[1]))
        return BEHAVIOUR_BUSY;
    for (uint32_t i = 0; i < t->mind->memories.count; i++) {
        thing *it = thing_at(&t->mind->memories, i);
        it->flags &= ~(uint32_t)(THING_BLOCKED | THING_TRIED | (it->kind == KIND_SWITCH ? THING_VISITED : 0));
        it->flags |= it->kind == KIND_DOOR && !(it->flags & THING_SEEN) ? THING_HOPEFUL : 0;
    }
    senses_doubt_obstacles(t);
    queries_forget(t);
    return BEHAVIOUR_BUSY;
}

const behaviour_type doubt_behaviour = {
    {{"doubt", .help = "Supposes that the doors and obstacles that stopped it may have changed, so that it "
                       "goes to look again."},
     EVERY_KEY},
    doubt,
    .keeps_time = true};
