/* Sight, hearing and memory.
 *
 * Each think glimpses the nearest few visible things of each kind that the brain names. What has changed
 * joins a queue of news, which reaches the memories after the reaction time. The bot's own body, what it
 * holds, and the kinds that it knows anywhere skip the queue.
 *
 * An entity that the bot cannot sense must leave no trace: it takes no place among the nearest, no random
 * draw, and no part in any order. */
#include "brain/senses.h"

#include <string.h>

#include "base/trig.h"

enum {
    MOST_GLIMPSES = 128,
    MOST_NEWS = 1024,
    MOST_FADING = 24, /* memories that are out of sight and not kept */
    MOST_MEMORIES = 4096,
    MOST_HELD = 64,
    MOST_PICKED_UP = 4,
    FEW_ROWS = 48, /* up to this many, going through a kind's rows beats the spatial index */
};
#define FEEL_RADII_OF_ITEMS 3.f
#define MARKER_SECONDS 0.5
#define UNBLOCK_SECONDS 20.0

typedef enum { NEWS_SEEN, NEWS_LOST, NEWS_GONE, NEWS_NOISE, NEWS_BLOW, NEWS_VOID } news;

typedef struct {
    uint32_t id, signature; /* of the last news about it */
    double sent;
} glimpse;

typedef struct {
    double time; /* when it reached the brain */
    vec3 pos;
} sound;

typedef struct perception {
    ARRAY(glimpse) glimpses;
    thing_list queue;
    uint32_t quiet[2];     /* 1 + the place in the queue of this think's noise and blow */
    sound sounds[2];       /* the last noise, and the last blow */
    ARRAY(uint32_t) shown; /* by the game's `sees` */
    pickup picked_up[MOST_PICKED_UP];
    uint32_t picked_up_count;
    uint32_t team;
    double marker_time;
    bool failed;
} perception;

/* ---- Reading entities ---- */

static uint32_t relation(const scene *now, uint32_t row, uint32_t team) {
    uint32_t theirs = now->entities.team[row];
    if (theirs && theirs == team)
        return THING_ALLY;
    return (theirs && team) || now->entities.kind[row] == KIND_PLAYER ? THING_ENEMY : 0;
}

static void read_stats(const brain *b, const entity_table *table, uint32_t row, thing *out) {
    for (uint32_t slot = 0; slot < b->stats.count; slot++)
        out->stats[slot] = entity_stat(table, b->stats.items[slot], row);
    out->flags |= entity_stat(table, STAT_HEALTH, row) <= 0 ? THING_DEAD : 0;
}

static bool is_flying(const thought *t, const entity_table *table, uint32_t row) {
    float flying = t->brain->flying_stat == UNSET ? NAN : entity_stat(table, t->brain->flying_stat, row);
    if (!isnan(flying))
        return flying >= 0.5f;
    return table->kind[row] == KIND_PROJECTILE ||
           (table->kind[row] == KIND_WEAPON && v3_length(table->vel[row]) > t->body->spec.speed / 2);
}

static float entity_radius(const thought *t, const entity_table *table, uint32_t row) {
    if (table->radius[row] > 0)
        return table->radius[row];
    float half = minf(table->size[row].x, table->size[row].y) / 2;
    return half > 0 ? half : table->kind[row] == KIND_PLAYER ? t->radius : t->radius / 2;
}

static void read_entity(const thought *t, const scene *now, uint32_t row, thing *out) {
    const entity_table *table = &now->entities;
    memset(out, 0, t->brain->thing_size);
    out->id = table->id[row];
    out->kind = (uint16_t)table->kind[row];
    out->pos = table->pos[row];
    out->vel = table->vel[row];
    out->radius = entity_radius(t, table, row);
    out->time = t->now;
    out->flags = relation(now, row, t->mind->perception->team);
    out->flags |= table->holder[row] != NO_ENTITY ? THING_HELD : is_flying(t, table, row) ? THING_FLYING : 0;
    read_stats(t->brain, table, row, out);
    if (out->kind == KIND_DOOR) {
        float half = table->radius[row] > 0 ? table->radius[row] : now->default_extent;
        out->half = table->size[row].x > 0 || table->size[row].y > 0 ? v3_scale(table->size[row], 0.5f)
                                                                     : v3(half, half, half);
    }
}

/* A hash of all but the time. */
static uint32_t signature_of(const brain *b, const thing *it) {
    uint32_t words[sizeof(thing) / 4], hash = 0, before_time = offsetof(thing, time) / 4;
    memcpy(words, it, b->thing_size);
    words[before_time] = words[before_time + 1] = 0;
    for (uint32_t i = 0; i < b->thing_size / 4; i++)
        hash = ((hash << 5 | hash >> 27) ^ words[i]) * 0x9e3779b1u;
    return hash;
}

/* ---- The viewpoint ---- */

viewpoint senses_viewpoint(const thought *t, const scene *now) {
    const setting *set = t->brain->senses;
    float view = thought_number(t, set[SENSE_VIEW]), range = thought_distance(t, set[SENSE_RANGE]);
    return (viewpoint){now,
                       t->body->space,
                       t->body->pos,
                       v2_unit(v3_ground(t->body->facing)),
                       view >= 360 ? -2 : trig_direction(view / 2 * DEGREES).x,
                       range,
                       set[SENSE_LOSE].index == UNSET ? 1.25f * range
                                                      : maxf(thought_distance(t, set[SENSE_LOSE]), range),
                       FEEL_RADII_OF_ITEMS * t->radius,
                       thought_bool(t, set[SENSE_WALLS])};
}

bool viewpoint_faces(const viewpoint *v, vec3 pos) {
    vec2 to = v3_ground(v3_sub(pos, v->eye));
    return v->cos_half_view < -1 || v2_dot(to, v->facing) >= v->cos_half_view * v2_length(to);
}

bool viewpoint_reaches(const viewpoint *v, vec3 pos, float slack) {
    if (!v->walls)
        return true;
    if (slack > 0) {
        float distance = v3_distance(pos, v->eye);
        if (distance <= slack)
            return true;
        pos = v3_lerp(pos, v->eye, slack / distance);
    }
    return nav_sight(v->space, &v->scene->obstacles, v->eye, pos);
}

/* Items may be set into a wall or the floor, and are noticed underfoot whichever way the bot faces. */
static bool is_in_view(const thought *t, const viewpoint *v, vec3 pos, uint32_t kind, float distance) {
    bool item = kind != KIND_PLAYER && kind != KIND_PROJECTILE;
    return ((item && distance <= v->feel) || viewpoint_faces(v, pos)) &&
           viewpoint_reaches(v, pos, item ? 0.75f * t->radius : 0);
}

bool senses_were_shown(const mind *m, uint32_t id) {
    for (uint32_t i = 0; m->perception && i < m->perception->shown.count; i++)
        if (m->perception->shown.items[i] == id)
            return true;
    return false;
}

/* ---- News ---- */

static thing *add_news(perception *p, news what, uint32_t id, double time) {
    thing *it = p->queue.count < MOST_NEWS ? thing_insert(&p->queue, p->queue.count) : NULL;
    p->failed |= !it && p->queue.count < MOST_NEWS;
    if (it) {
        it->id = id;
        it->news = (uint8_t)what;
        it->time = time;
    }
    return it;
}

/* Stores a sighting, keeping the bot's notes on a thing that has stayed where it was. */
static thing *remember(thought *t, const thing *seen, uint32_t flags) {
    thing_list *memories = &t->mind->memories;
    thing *it =
        memories->count < MOST_MEMORIES ? memory_add(memories, seen->id, 0) : memory_find(memories, seen->id);
    t->mind->perception->failed |= !it && memories->count < MOST_MEMORIES;
    if (!it)
        return NULL;
    bool same = it->kind == seen->kind && !(it->flags & THING_FORGOTTEN) &&
                v3_distance(it->pos, seen->pos) < 3 * t->radius;
    uint32_t notes = it->flags & (same ? THING_NOTES : THING_CLAIMED);
    thing_copy(memories, it, seen);
    it->flags |= notes | flags;
    return it;
}

static void hear(thought *t, const thing *heard) {
    t->mind->perception->sounds[heard->news == NEWS_BLOW] = (sound){t->now, heard->pos};
    const thing *known = heard->id == NO_ENTITY ? NULL : memory_find(&t->mind->memories, heard->id);
    if (heard->id == NO_ENTITY || (known && known->flags & THING_SEEN) ||
        !(brain_kind_bit(t->brain, heard->kind) & t->brain->sought))
        return;
    thing source;
    thing_copy(&t->mind->memories, &source, heard);
    for (uint32_t slot = 0; slot < t->brain->stats.count; slot++)
        source.stats[slot] = known ? known->stats[slot] : NAN;
    remember(t, &source, 0);
}

static void take_news(thought *t, const thing *item) {
    thing *known = memory_find(&t->mind->memories, item->id);
    if (item->news == NEWS_NOISE || item->news == NEWS_BLOW) {
        hear(t, item);
    } else if (item->news == NEWS_VOID || (known && known->flags & THING_MINE)) {
        return;
    } else if (item->news == NEWS_SEEN) {
        remember(t, item, THING_SEEN);
    } else if (known && (item->news == NEWS_GONE || known->flags & THING_FLYING)) {
        known->flags |= THING_FORGOTTEN;
    } else if (known) {
        known->flags &= ~(uint32_t)THING_SEEN;
        known->time = item->time;
    }
}

static void deliver_news(thought *t) {
    perception *p = t->mind->perception;
    thing_list *queue = &p->queue;
    double latest = t->now - senses_delay(t) + 1e-6;
    uint32_t taken = 0;
    while (taken < queue->count && thing_at(queue, taken)->time <= latest)
        take_news(t, thing_at(queue, taken++));
    queue->count -= taken;
    if (taken)
        memmove(queue->bytes, thing_at(queue, taken), (size_t)queue->count * queue->size);
    p->quiet[0] = p->quiet[1] = 0;
}

/* ---- What the bot holds ---- */

static void note_picked_up(thought *t, uint32_t id, uint32_t kind, vec3 pos) {
    perception *p = t->mind->perception;
    if (p->picked_up_count < MOST_PICKED_UP)
        p->picked_up[p->picked_up_count++] = (pickup){id, kind, pos};
    for (uint32_t i = 0; i < p->queue.count; i++)
        if (thing_at(&p->queue, i)->id == id)
            thing_at(&p->queue, i)->news = NEWS_VOID;
}

static void feel_held(thought *t, const scene *now, uint32_t row) {
    const thing *known = memory_find(&t->mind->memories, now->entities.id[row]);
    if (!known || !(known->flags & THING_MINE)) {
        if (senses_count_held(t, UINT32_MAX) >= MOST_HELD)
            return;
        note_picked_up(t, now->entities.id[row], now->entities.kind[row], known ? known->pos : t->self.pos);
    }
    thing item;
    read_entity(t, now, row, &item);
    item.pos = t->self.pos;
    remember(t, &item, THING_MINE);
}

/* A thing that vanishes as the bot touches it was picked up. A key stays in its pocket. */
static bool feel_vanished(thought *t, uint32_t id) {
    thing *known = memory_find(&t->mind->memories, id);
    if (!known || known->flags & (THING_HELD | THING_FLYING | THING_FORGOTTEN) ||
        known->kind == KIND_PLAYER || known->kind == KIND_DOOR)
        return false;
    vec3 to = v3_sub(known->pos, t->self.pos);
    float reach = known->radius + 2 * t->radius + v3_length(t->self.vel) * t->dt;
    if (v2_length(v3_ground(to)) > reach || fabsf(to.z) > t->body->spec.shape.height)
        return false;
    note_picked_up(t, id, known->kind, known->pos);
    thing key;
    thing_copy(&t->mind->memories, &key, known);
    known->flags = THING_FORGOTTEN;
    if (key.kind == KIND_KEY && senses_count_held(t, UINT32_MAX) < MOST_HELD) {
        /* It is filed apart from its id, which the game may give to the next one in stock. */
        thing *kept = memory_add(&t->mind->memories, id, THING_POCKETED);
        key.flags = THING_HELD | THING_MINE | THING_POCKETED;
        if (kept)
            thing_copy(&t->mind->memories, kept, &key);
        t->mind->perception->failed |= !kept;
    }
    return true;
}

/* ---- Looking ---- */

typedef struct {
    float distance;
    uint32_t id, row;
} candidate;

/* The nearest visible things of each group: a kind's free things or enemies, and its held things or allies.
 */
typedef struct {
    const viewpoint *view;
    uint32_t attention;
    uint8_t counts[2 * MOST_SENSED_KINDS];
    candidate nearest[2 * MOST_SENSED_KINDS][MOST_ATTENTION];
} survey;

static bool is_nearer(candidate a, candidate b) {
    return a.distance < b.distance || (a.distance == b.distance && a.id < b.id);
}

static void consider(thought *t, survey *s, uint32_t row, float beyond, float within) {
    const viewpoint *v = s->view;
    const entity_table *table = &v->scene->entities;
    const brain *b = t->brain;
    uint32_t kind = table->kind[row], slot = b->kind_slot[kind];
    if (!slot--)
        return;
    if (table->holder[row] == t->mind->id) {
        feel_held(t, v->scene, row);
        return;
    }
    bool aside = table->holder[row] != NO_ENTITY ||
                 (kind == KIND_PLAYER && relation(v->scene, row, t->mind->perception->team) == THING_ALLY);
    candidate c = {v3_distance(table->pos[row], v->eye), table->id[row], row};
    if (!((aside ? b->sought_aside : b->sought) >> slot & 1) || c.distance > within || c.distance <= beyond ||
        c.id == t->mind->id)
        return;
    candidate *nearest = s->nearest[2 * slot + aside];
    uint8_t *count = &s->counts[2 * slot + aside];
    if (*count == s->attention && !is_nearer(c, nearest[*count - 1]))
        return;
    if (!v->scene->game_sight && !is_in_view(t, v, table->pos[row], kind, c.distance))
        return;
    uint32_t at = *count < s->attention ? (*count)++ : *count - 1u;
    for (; at && is_nearer(c, nearest[at - 1]); at--)
        nearest[at] = nearest[at - 1];
    nearest[at] = c;
}

/* Calls consider() for every entity of a sensed kind within `within`, and perhaps for more. */
static void sweep(thought *t, survey *s, float within, float visible) {
    const scene *now = s->view->scene;
    const brain *b = t->brain;
    uint32_t crowded = 0;
    for (uint32_t slot = 0; slot < b->kinds.count; slot++) {
        uint32_t count;
        const uint32_t *rows = scene_rows_of_kind(now, b->kinds.items[slot], &count);
        crowded |= count > FEW_ROWS ? 1u << slot : 0;
        for (uint32_t i = 0; i < count && count <= FEW_ROWS; i++)
            consider(t, s, rows[i], -1, visible);
    }
    if (!crowded)
        return;
    vec2 eye = v3_ground(s->view->eye);
    spatial_walk walk = spatial_near(&now->everything, eye, within);
    for (const spatial_point *p, *end; spatial_next(&walk, &p, &end);) {
        for (; p < end; p++) {
            vec2 to = v2(p->x - eye.x, p->y - eye.y);
            if (v2_dot(to, to) <= within * within * 1.0001f &&
                brain_kind_bit(b, now->entities.kind[p->row]) & crowded)
                consider(t, s, p->row, -1, visible);
        }
    }
}

static void gather(thought *t, survey *s) {
    const viewpoint *v = s->view;
    perception *p = t->mind->perception;
    uint32_t row;
    if (v->scene->game_sight) {
        sweep(t, s, v->feel, -1);
        for (uint32_t i = 0; i < p->shown.count; i++)
            if ((row = scene_row(v->scene, p->shown.items[i])) != NO_ENTITY)
                consider(t, s, row, -1, INFINITY);
        return;
    }
    sweep(t, s, maxf(v->range, v->feel), v->range);
    for (uint32_t i = 0; i < p->glimpses.count; i++)
        if ((row = scene_row(v->scene, p->glimpses.items[i].id)) != NO_ENTITY)
            consider(t, s, row, v->range, v->lose);
}

static void lose_sight(thought *t, const scene *now, uint32_t id) {
    uint32_t row = scene_row(now, id);
    if (row == NO_ENTITY ? feel_vanished(t, id) : now->entities.holder[row] == t->mind->id)
        return;
    bool gone =
        row == NO_ENTITY || (now->entities.holder[row] != NO_ENTITY &&
                             !(brain_kind_bit(t->brain, now->entities.kind[row]) & t->brain->sought_aside));
    add_news(t->mind->perception, gone ? NEWS_GONE : NEWS_LOST, id, t->now);
}

/* Sends news of a thing that is new or has changed, a few times in a reaction time at most. */
static glimpse report(thought *t, const scene *now, uint32_t row, const glimpse *last) {
    perception *p = t->mind->perception;
    if (last && t->now - last->sent < senses_delay(t) / 3)
        return *last;
    thing seen;
    read_entity(t, now, row, &seen);
    glimpse g = {seen.id, signature_of(t->brain, &seen), t->now};
    if (last && last->signature == g.signature)
        return *last;
    thing *item = add_news(p, NEWS_SEEN, seen.id, t->now);
    if (item)
        thing_copy(&p->queue, item, &seen);
    g.signature += !item;
    return g;
}

static void look(thought *t, const viewpoint *v) {
    perception *p = t->mind->perception;
    survey s;
    s.view = v;
    s.attention = (uint32_t)thought_number(t, t->brain->senses[SENSE_ATTENTION]);
    memset(s.counts, 0, sizeof s.counts);
    gather(t, &s);

    glimpse fresh[MOST_GLIMPSES], *old = p->glimpses.items;
    uint32_t count = 0, unmatched = p->glimpses.count;
    for (uint32_t group = 0; group < 2 * t->brain->kinds.count; group++) {
        for (uint32_t i = 0; i < s.counts[group] && count < MOST_GLIMPSES; i++) {
            uint32_t at = 0;
            while (at < unmatched && old[at].id != s.nearest[group][i].id)
                at++;
            fresh[count++] = report(t, v->scene, s.nearest[group][i].row, at < unmatched ? &old[at] : NULL);
            if (at < unmatched)
                old[at] = old[--unmatched];
        }
    }
    for (uint32_t i = 0; i < unmatched; i++)
        lose_sight(t, v->scene, old[i].id);
    p->glimpses.count = 0;
    if (!array_reserve(&p->glimpses, count))
        p->failed = true;
    else if (count)
        memcpy(p->glimpses.items, fresh, (p->glimpses.count = count) * sizeof *fresh);
}

/* ---- Memory ---- */

/* The level may mark the same place that the game sends as an entity. */
static void replace_landmark(thought *t, thing *marker) {
    const thing_list *memories = &t->mind->memories;
    for (uint32_t i = memories->count; i-- && thing_at(memories, i)->flags & THING_LANDMARK;) {
        thing *it = thing_at(memories, i);
        bool made = it->id >= nav_level(t->body->space)->objects.count;
        if (it->kind == marker->kind &&
            (made || v3_distance(it->pos, marker->pos) < 4 * t->radius + it->radius))
            it->flags |= THING_FORGOTTEN;
    }
}

static void read_markers(thought *t, const scene *now) {
    const brain *b = t->brain;
    for (uint32_t slot = 0; slot < b->kinds.count; slot++) {
        uint32_t count = 0;
        const uint32_t *rows = b->senses[SENSE_ANYWHERE].index >> slot & 1
                                   ? scene_rows_of_kind(now, b->kinds.items[slot], &count)
                                   : NULL;
        for (uint32_t i = 0; i < count && i < MOST_PLACES; i++) {
            thing marker, *it;
            read_entity(t, now, rows[i], &marker);
            const thing *known = memory_find(&t->mind->memories, marker.id);
            bool new = !known;
            if (marker.id != t->mind->id && now->entities.holder[rows[i]] != t->mind->id &&
                (it = remember(t, &marker, known ? known->flags & THING_SEEN : 0)) && new)
                replace_landmark(t, it);
        }
    }
}

/* Whether the bot can see that an item is no longer where it remembers it. */
static bool is_missed(const thought *t, const viewpoint *v, const thing *it) {
    float distance = v3_distance(it->pos, v->eye);
    if (it->kind == KIND_PLAYER || distance > (v->scene->game_sight ? v->feel : v->range))
        return false;
    uint32_t row = scene_row(v->scene, it->id);
    if (row != NO_ENTITY && v3_distance(v->scene->entities.pos[row], it->pos) < t->radius &&
        (v->scene->entities.holder[row] != NO_ENTITY) == !!(it->flags & THING_HELD))
        return false;
    const perception *p = t->mind->perception;
    for (uint32_t i = 0; i < p->glimpses.count; i++)
        if (p->glimpses.items[i].id == it->id)
            return false;
    return is_in_view(t, v, it->pos, it->kind, distance);
}

/* False if the memory should go. */
static bool review(thought *t, const viewpoint *v, thing *it, uint32_t *fading) {
    const brain *b = t->brain;
    if (it->flags & (THING_FORGOTTEN | THING_LANDMARK | THING_POCKETED | THING_SEEN))
        return !(it->flags & THING_FORGOTTEN);
    uint32_t kind = brain_kind_bit(b, it->kind);
    if (it->flags & THING_MINE || kind & b->senses[SENSE_ANYWHERE].index) {
        uint32_t row = scene_row(v->scene, it->id);
        return row != NO_ENTITY &&
               (!(it->flags & THING_MINE) || v->scene->entities.holder[row] == t->mind->id);
    }
    if (!(it->flags & THING_DOUBTED) && is_missed(t, v, it) &&
        add_news(t->mind->perception, NEWS_GONE, it->id, t->now))
        it->flags |= THING_DOUBTED;
    if (kind & b->senses[SENSE_KEEPS].index)
        return true;
    ++*fading;
    return t->now - it->time < thought_number(t, b->senses[SENSE_MEMORY]) + senses_delay(t);
}

static void forget_oldest(thought *t) {
    const thing_list *memories = &t->mind->memories;
    uint32_t lasting = t->brain->senses[SENSE_KEEPS].index | t->brain->senses[SENSE_ANYWHERE].index;
    thing *oldest = NULL;
    for (uint32_t i = 0; i < memories->count; i++) {
        thing *it = thing_at(memories, i);
        if (!(it->flags & (THING_FORGOTTEN | THING_LANDMARK | THING_MINE | THING_SEEN)) &&
            !(brain_kind_bit(t->brain, it->kind) & lasting) && (!oldest || it->time < oldest->time))
            oldest = it;
    }
    if (oldest)
        oldest->flags |= THING_FORGOTTEN;
}

static void review_memories(thought *t, const viewpoint *v) {
    mind *m = t->mind;
    uint32_t kept = 0, fading = 0, lapsed = t->now >= m->unblock_time ? THING_BLOCKED : 0;
    /* An explorer has its own reasons to try a point again. */
    uint32_t landmarks_lapse = t->brain->needs & NEEDS_POINTS ? 0 : UINT32_MAX;
    m->unblock_time = lapsed ? t->now + UNBLOCK_SECONDS : m->unblock_time;
    for (uint32_t i = 0; i < m->memories.count; i++) {
        thing *it = thing_at(&m->memories, i);
        it->flags &= ~(it->flags & THING_LANDMARK || it->kind == KIND_POI || it->kind == KIND_EXIT
                           ? lapsed & landmarks_lapse
                           : lapsed);
        if (review(t, v, it, &fading) && kept++ != i)
            thing_copy(&m->memories, thing_at(&m->memories, kept - 1), it);
    }
    m->memories.count = kept;
    for (; fading > MOST_FADING; fading--)
        forget_oldest(t);
}

void senses_update(thought *t, const mind_tick *tick) {
    mind *m = t->mind;
    const scene *now = tick->scene;
    thing *self = &t->self;
    thing_set_place(self, m->id, t->body->pos, t->now);
    self->flags = 0;
    self->vel = t->body->vel;
    self->radius = t->radius;
    read_stats(t->brain, &now->entities, tick->row, self);

    perception *p = m->perception;
    bool obstacles = now->obstacles.obstacles.count || t->want->beliefs.obstacles.count;
    if (!p && !obstacles)
        return;
    viewpoint v = senses_viewpoint(t, now);
    if (obstacles)
        senses_learn_obstacles(t, &v);
    if (!p)
        return;
    p->team = now->entities.team[tick->row];
    p->picked_up_count = 0;
    look(t, &v);
    deliver_news(t);
    if (t->brain->senses[SENSE_ANYWHERE].index && t->now >= p->marker_time) {
        p->marker_time = t->now + (t->brain->senses[SENSE_ANYWHERE].count ? 0 : MARKER_SECONDS);
        read_markers(t, now);
    }
    review_memories(t, &v);
    t->events->text.failed |= p->failed;
}

/* ---- Events ---- */

static bool is_listed_twice(const uint32_t *ids, uint32_t at) {
    for (uint32_t i = 0; i < at; i++)
        if (ids[i] == ids[at])
            return true;
    return false;
}

static void receive_sight(mind *m, const uint32_t *ids, uint32_t count) {
    if (!m->perception && !senses_init(m, true))
        return;
    perception *p = m->perception;
    p->shown.count = 0;
    for (uint32_t i = 0; i < count && i < MOST_PLACES; i++)
        if (!is_listed_twice(ids, i))
            p->failed |= !array_push(&p->shown, ids[i]);
}

/* Between two thinks the bot attends to one noise and one blow: the nearest. */
static void receive_sound(mind *m, const game_event *event, const scene *now) {
    perception *p = m->perception;
    bool blow = event->type == GAME_DAMAGE;
    uint32_t row = event->source == NO_ENTITY ? NO_ENTITY : scene_row(now, event->source),
             own = scene_row(now, m->id);
    if (own == NO_ENTITY)
        return;
    vec3 ear = now->entities.pos[own];
    vec3 pos = blow && row != NO_ENTITY ? now->entities.pos[row] : event->has_pos ? event->pos : ear;
    uint32_t flags = row == NO_ENTITY ? 0 : relation(now, row, now->entities.team[own]);
    float distance = v3_distance(pos, ear);
    if (!blow && (row == own || flags == THING_ALLY ||
                  distance > event->radius * mind_number(m, m->brain->senses[SENSE_HEARING])))
        return;
    thing *heard = p->quiet[blow] ? thing_at(&p->queue, p->quiet[blow] - 1) : NULL;
    if (heard && v3_distance(heard->pos, ear) <= distance)
        return;
    if (!heard && !(heard = add_news(p, blow ? NEWS_BLOW : NEWS_NOISE, NO_ENTITY, now->time)))
        return;
    p->quiet[blow] = p->quiet[blow] ? p->quiet[blow] : p->queue.count;
    heard->id = row != own && flags == THING_ENEMY && now->entities.kind[row] == KIND_PLAYER ? event->source
                                                                                             : NO_ENTITY;
    heard->kind = KIND_PLAYER;
    heard->flags = THING_ENEMY;
    heard->pos = pos;
    heard->radius = m->radius;
    heard->time = now->time;
}

void senses_receive(mind *m, const game_event *event, const game_events *all, const scene *now) {
    if (event->type == GAME_SEES)
        receive_sight(m, event->id_count ? all->ids.items + event->first_id : NULL, event->id_count);
    else if (m->perception && (m->brain->needs & NEEDS_EARS || m->brain->kind_slot[KIND_PLAYER]))
        receive_sound(m, event, now);
}

/* ---- For the brain ---- */

double senses_noise_time(const mind *m) {
    return m->perception->sounds[0].time;
}

double senses_hit_time(const mind *m) {
    return m->perception->sounds[1].time;
}

bool senses_last_sound(const thought *t, bool blow, thing *out) {
    const sound *s = &t->mind->perception->sounds[blow];
    thing_set_place(out, 0, s->pos, s->time);
    return t->now - s->time < thought_number(t, t->brain->senses[SENSE_MEMORY]);
}

bool senses_picked_up(const thought *t, uint64_t key) {
    const perception *p = t->mind->perception;
    for (uint32_t i = 0; p && i < p->picked_up_count; i++)
        if (key == p->picked_up[i].id)
            return true;
    return false;
}

const pickup *senses_pickup(const thought *t, uint32_t number) {
    const perception *p = t->mind->perception;
    return p && number < p->picked_up_count ? &p->picked_up[number] : NULL;
}

void senses_unblock(thought *t) {
    for (uint32_t i = 0; i < t->mind->memories.count; i++)
        thing_at(&t->mind->memories, i)->flags &= ~(uint32_t)THING_BLOCKED;
    queries_forget(t);
}

uint32_t senses_count_held(const thought *t, uint32_t kinds) {
    uint32_t held = 0;
    for (uint32_t i = 0; i < t->mind->memories.count; i++) {
        const thing *item = thing_at(&t->mind->memories, i);
        held += item->flags & THING_MINE && brain_kind_bit(t->brain, item->kind) & kinds;
    }
    return held;
}

void senses_forget(thought *t, uint32_t index) {
    mind *m = t->mind;
    const query_source *source = t->brain->queries.items[index].source;
    const thing *it = query_find(t, index);
    if (it && !(it->flags & (THING_SEEN | THING_MINE)))
        thought_note(t, it, THING_FORGOTTEN);
    for (int blow = 0; it && source && source->needs & NEEDS_EARS && blow < 2; blow++)
        if (m->perception->sounds[blow].time == it->time)
            m->perception->sounds[blow].time = NEVER;
    m->order.active &= source != order_source;
    m->kit.picks[index] =
        (query_pick){NO_THING, .serial = source && source->lasting ? m->kit.picks[index].serial : 0};
    queries_forget(t);
}

/* ---- Life cycle ---- */

static bool learn_landmarks(mind *m, const brain *b, const level *l) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < l->objects.count && count < MOST_PLACES; i++) {
        const level_object *object = &l->objects.items[i];
        uint32_t kind = names_find(&m->words->kinds, object->kind, strlen(object->kind));
        /* The game's own entities stand for whatever can be taken, opened or shot. */
        bool fixed = kind == KIND_POI || kind == KIND_EXIT || kind == KIND_BASE || kind >= KIND_KNOWN_COUNT;
        if (kind == NO_NAME || !fixed || !b->kind_slot[kind])
            continue;
        thing *it = memory_add(&m->memories, i, THING_LANDMARK);
        if (!it)
            return false;
        count++;
        it->kind = (uint16_t)kind;
        m->landmark_kinds |= brain_kind_bit(b, kind);
        it->pos = object->pos;
        it->radius = minf(object->size.x, object->size.y) / 2;
        for (uint32_t slot = 0; slot < b->stats.count; slot++) {
            const json_t *value =
                json_object_get(object->stats, names_text(&m->words->stats, b->stats.items[slot]));
            it->stats[slot] = json_is_number(value)    ? (float)json_number_value(value)
                              : json_is_boolean(value) ? json_is_true(value)
                                                       : NAN;
        }
    }
    return true;
}

bool senses_init(mind *m, bool needed) {
    if (m->perception || !needed)
        return true;
    m->perception = calloc(1, sizeof *m->perception);
    if (m->perception)
        m->perception->queue.size = m->brain->thing_size;
    return m->perception;
}

void senses_reset(thought *t, bool respawned) {
    mind *m = t->mind;
    perception *p = m->perception;
    const brain *b = t->brain;
    senses_learn_level_hazards(t);
    if (!p)
        return;
    free(p->queue.bytes);
    p->queue = (thing_list){.size = b->thing_size};
    p->glimpses.count = p->quiet[0] = p->quiet[1] = 0;
    p->sounds[0].time = p->sounds[1].time = p->marker_time = NEVER;
    for (uint32_t i = 0; i < m->memories.count; i++) {
        thing *it = thing_at(&m->memories, i);
        uint32_t kind = brain_kind_bit(b, it->kind);
        bool lasting = it->flags & THING_LANDMARK ||
                       kind & (b->senses[SENSE_KEEPS].index | b->senses[SENSE_ANYWHERE].index);
        it->time = it->flags & THING_SEEN ? t->now : it->time;
        it->flags &= ~(uint32_t)(THING_SEEN | THING_DOUBTED);
        it->flags |= !kind || (respawned && !lasting) ? THING_FORGOTTEN : 0;
        m->landmark_kinds |= it->flags & THING_LANDMARK ? kind : 0;
    }
    if (m->landmarks_for != b->sought)
        p->failed |= !learn_landmarks(m, b, nav_level(t->body->space));
    m->landmarks_for = b->sought;
}

void senses_deinit(mind *m) {
    if (m->perception) {
        array_free(&m->perception->glimpses);
        array_free(&m->perception->shown);
        free(m->perception->queue.bytes);
    }
    free(m->perception);
    free(m->memories.bytes);
}
