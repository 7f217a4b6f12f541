/* A bot's side of the team board. What it reports comes from its own memory, and what it is told goes into
 * that memory like any other knowledge, so every query and condition can use it. */
#include "team/parts.h"

#include "brain/senses.h"
#include "team/member.h"

/* Among the ids that a bot keeps for beliefs of its own, below the body's guesses. */
#define SHUNNED_ZONE_ID (NO_ENTITY - 3 * MOST_GUESSES)

static const char *const role_names[ROLE_COUNT] = {"none", "engage", "cover", "search", "alone"};

static squad_role role_of(const thought *t) {
    return t->mind->member->orders.role;
}

static sighting sighting_of(const thought *t, const thing *it) {
    /* A thing in sight that has not moved makes no news, yet it is there now. */
    double time = it->flags & THING_SEEN ? fmax(it->time, t->now - senses_delay(t)) : it->time;
    const sighting *before = &t->mind->member->report.enemy;
    double seen_at = it->flags & THING_SEEN ? time : before->id == it->id ? before->seen_at : -INFINITY;
    return (sighting){it->id, it->kind, it->pos, thing_velocity(it), time, seen_at, it->flags & THING_DEAD};
}

static void take_word(thought *t, const sighting *word) {
    thing_list *memories = &t->mind->memories;
    thing *it = memory_find(memories, word->id);
    if (!brain_kind_bit(t->brain, word->kind) || (it && (it->flags & THING_SEEN || it->time >= word->time)))
        return;
    if (!(it = memory_add(memories, word->id, 0))) {
        t->events->text.failed = true;
        return;
    }
    it->flags = THING_ENEMY | (word->down ? THING_DEAD : 0);
    it->kind = (uint16_t)word->kind;
    it->pos = word->pos;
    it->vel = word->vel;
    it->radius = it->radius > 0 ? it->radius : t->radius;
    it->time = word->time;
}

static void announce(thought *t, const member_orders *orders) {
    event_begin(t->events, "squad", t->mind->id);
    event_word(t->events, "role", role_names[orders->role]);
    event_word(t->events, "why", orders->why);
    if (orders->squad)
        event_id(t->events, "squad", orders->squad);
    if (orders->enemy.id != NO_ID)
        event_id(t->events, "enemy", orders->enemy.id);
    if (orders->role == ROLE_COVER || orders->role == ROLE_SEARCH)
        event_point(t->events, "pos", orders->post);
}

void team_think(thought *t, uint32_t team) {
    team_member *member = t->mind->member;
    const member_orders *orders = &member->orders;
    member_report *report = &member->report;
    t->events->text.failed |= team_out_of_memory(member->board);
    if (orders->enemy.id != NO_ID && orders->enemy.time > member->own.heard) {
        member->own.heard = orders->enemy.time;
        take_word(t, &orders->enemy);
    }
    if (orders->serial != member->own.announced) {
        member->own.announced = orders->serial;
        announce(t, orders);
    }
    if (member->own.shunning && !member->own.covered)
        overlay_remove(&t->want->beliefs, SHUNNED_ZONE_ID);
    member->own.shunning &= member->own.covered;
    member->own.covered = false;

    uint32_t tracked = orders->squad ? orders->enemy.id : report->enemy.id;
    const thing *enemy = tracked == NO_ID ? NULL : memory_find(&t->mind->memories, tracked);
    if (enemy)
        report->enemy = sighting_of(t, enemy);
    report->time = t->now;
    report->interval = t->dt;
    report->space = t->body->space;
    report->pos = t->self.pos;
    report->radius = t->radius;
    report->speed = t->body->spec.speed;
    report->team = team;
    report->answers = false;
    /* Teammates that did not see a thing picked up would turn back for it, so its claim stays, in last place.
     */
    claim carried = {NO_ID, 0};
    for (int i = MOST_CLAIMS; i-- > 0;) {
        uint32_t id = report->claims[i].id;
        const thing *it = id == NO_ID ? NULL : memory_find(&t->mind->memories, id);
        carried.id = it && it->flags & THING_MINE ? id : carried.id;
        report->claims[i].id = NO_ID;
    }
    report->claims[MOST_CLAIMS - 1] = carried;
}

/* ---- Words ---- */

static float covering(thought *t, const thing *subject, uint32_t argument) {
    (void)subject, (void)argument;
    return role_of(t) == ROLE_COVER;
}

static float engaging(thought *t, const thing *subject, uint32_t argument) {
    (void)subject, (void)argument;
    return role_of(t) == ROLE_ENGAGE;
}

static float searching(thought *t, const thing *subject, uint32_t argument) {
    (void)subject, (void)argument;
    return role_of(t) == ROLE_SEARCH;
}

static float disbanded(thought *t, const thing *subject, uint32_t argument) {
    (void)subject, (void)argument;
    return role_of(t) == ROLE_ALONE;
}

static float squad_size(thought *t, const thing *subject, uint32_t argument) {
    (void)subject, (void)argument;
    return (float)t->mind->member->orders.size;
}

static float claimed(thought *t, const thing *it, uint32_t argument) {
    (void)argument;
    return !(it->flags & (THING_PLACE | THING_LANDMARK)) &&
           team_claimed(t->mind->member, it->id, v3_distance(t->self.pos, it->pos));
}

const measure team_measures[] = {
    {"engaging", false, TAKES_NOTHING, engaging, "Its squad wants it to go for the enemy.", NEEDS_TEAM},
    {"covering", false, TAKES_NOTHING, covering, "Its squad has given it an exit to cover.", NEEDS_TEAM},
    {"searching", false, TAKES_NOTHING, searching,
     "Its squad has lost the enemy, and given it a zone to search.", NEEDS_TEAM},
    {"disbanded", false, TAKES_NOTHING, disbanded,
     "Its squad has just dissolved, leaving each member to attack alone.", NEEDS_TEAM},
    {"squad_size", false, TAKES_NOTHING, squad_size, "How many are in its squad, or 0.", NEEDS_TEAM},
    {"claimed", true, TAKES_NOTHING, claimed, "A teammate has claimed it, and the bot is not much nearer.",
     NEEDS_TEAM},
    {0},
};

static bool quarry(thought *t, const query *q, uint32_t number, thing *out) {
    (void)q;
    uint32_t id = t->mind->member->orders.enemy.id;
    const thing *it =
        number || id == NO_ID || role_of(t) == ROLE_NONE ? NULL : memory_find(&t->mind->memories, id);
    if (!it || it->flags & THING_FORGOTTEN)
        return false;
    thing_copy(&t->mind->memories, out, it);
    return true;
}

const query_source team_sources[] = {
    {"quarry", quarry, false, "The enemy that its squad is after.", NEEDS_TEAM},
    {0},
};

/* ---- Behaviours ---- */

static behaviour_result answer_calls(thought *t, const behaviour *b) {
    (void)b;
    member_report *report = &t->mind->member->report;
    report->answers = !(t->self.flags & THING_DEAD);
    if (report->beliefs.version != t->want->beliefs.version)
        t->events->text.failed |= !overlay_copy(&report->beliefs, &t->want->beliefs);
    return BEHAVIOUR_IDLE;
}

const behaviour_type answer_calls_behaviour = {
    {{"answer_calls",
      .help = "Lets a teammate call the bot into a squad. It leaves the squad when this stops running."}},
    answer_calls,
    .needs = NEEDS_TEAM | NEEDS_ZONES};

#define SAME_EXIT_RADII 6

/* The nearest ways out that the bot knows of. */
static void list_exits(const thought *t, member_report *report) {
    const thing_list *memories = &t->mind->memories;
    report->exit_count = 0;
    for (uint32_t i = 0; i < memories->count; i++) {
        const thing *it = thing_at(memories, i);
        bool fresh = it->kind == KIND_EXIT && !(it->flags & THING_FORGOTTEN);
        for (uint32_t e = 0; fresh && e < report->exit_count;
             e++) /* the level and the game may both give it */
            fresh = v3_distance(it->pos, report->exits[e]) > SAME_EXIT_RADII * t->radius;
        vec3 pos = it->pos;
        for (uint32_t e = 0; fresh && e < report->exit_count; e++)
            if (v3_distance(pos, t->self.pos) < v3_distance(report->exits[e], t->self.pos)) {
                vec3 further = report->exits[e];
                report->exits[e] = pos;
                pos = further;
            }
        if (fresh && report->exit_count < MOST_KNOWN_EXITS)
            report->exits[report->exit_count++] = pos;
    }
}

#define FRESH_SECONDS 1.5

enum { CALL_ABOUT, CALL_WITHIN, CALL_HELPERS, CALL_DELAY, CALL_EVERY, CALL_LOSE, CALL_SEARCH };

static behaviour_result call_help(thought *t, const behaviour *b) {
    team_member *member = t->mind->member;
    member_report *report = &member->report;
    answer_calls(t, b);
    if (!report->answers || !report->team || role_of(t) != ROLE_NONE || t->now < member->own.next_call)
        return BEHAVIOUR_IDLE;
    const thing *it = query_find(t, b->set[CALL_ABOUT].index);
    if (!it || it->flags & THING_PLACE ||
        !(it->flags & THING_SEEN || (it->time > member->own.heard && t->now - it->time < FRESH_SECONDS)))
        return BEHAVIOUR_IDLE;
    member->own.next_call = t->now + thought_number(t, b->set[CALL_EVERY]);
    report->enemy = sighting_of(t, it);
    report->calling = true;
    report->terms =
        (call_terms){thought_distance(t, b->set[CALL_WITHIN]), thought_number(t, b->set[CALL_DELAY]),
                     thought_number(t, b->set[CALL_LOSE]), thought_number(t, b->set[CALL_SEARCH]),
                     (uint32_t)thought_number(t, b->set[CALL_HELPERS])};
    list_exits(t, report);
    event_begin(t->events, "call", t->mind->id);
    event_id(t->events, "enemy", it->id);
    event_point(t->events, "pos", it->pos);
    return BEHAVIOUR_IDLE;
}

const behaviour_type call_help_behaviour = {
    {{"call_help", TAKES_QUERY, "enemy",
      "On seeing or hearing the target, sends a `call` event and calls the nearest teammates into a squad. "
      "It also does "
      "what `answer_calls` does."},
     {"within", TAKES_NUMBER, "250", "How far a teammate may be, by route.", 1, 1e6f},
     {"helpers", TAKES_NUMBER, "5", "How many to call.", 1, MOST_HELPERS},
     {"delay", TAKES_NUMBER, "0.3", "Seconds that word takes to reach a teammate.", 0, 10},
     {"every", TAKES_NUMBER, "4", "Seconds before it calls again, if nobody came.", 0.5f, FOREVER},
     {"lose", TAKES_NUMBER, "4", "Seconds with no word of the target before the squad searches.", 0.5f,
      FOREVER},
     {"search", TAKES_NUMBER, "15", "The longest that it searches, in seconds, before it stands down."}},
    call_help,
    .needs = NEEDS_TEAM | NEEDS_ZONES};

enum { ORDER_PACE = 1, COVER_REACH };
#define SLIPPING_SHARE 0.3f
#define LONGEST_LEAD_SECONDS 1.5f

/* Believing the enemy's zone to be a hazard keeps the route out of it where there is another way. */
static void shun_zone(thought *t, team_member *member) {
    nav_obstacle zone = {SHUNNED_ZONE_ID, OBSTACLE_AVOID, member->orders.zone_low, member->orders.zone_high};
    t->events->text.failed |= !overlay_set(&t->want->beliefs, &zone);
    member->own.shunning = member->own.covered = true;
}

/* Runs to meet an enemy that is slipping past. False if there is no such enemy, or no way to it. */
static bool head_off(thought *t, const behaviour *b) {
    const thing *it = memory_find(&t->mind->memories, t->mind->member->orders.enemy.id);
    if (!it || !(it->flags & THING_SEEN))
        return false;
    vec3 from = thought_position(t, it), vel = thing_velocity(it), meeting = from;
    float speed = t->body->spec.speed, seconds = 0;
    if (v3_length(vel) < SLIPPING_SHARE * speed ||
        v3_distance(from, t->self.pos) > thought_distance(t, b->set[COVER_REACH]))
        return false;
    for (int i = 0; i < 3; i++)
        seconds = minf((seconds + v3_distance(v3_mad(from, vel, seconds), t->self.pos) / speed) / 2,
                       LONGEST_LEAD_SECONDS);

    for (int i = 0; i < 3 && !nav_walkable(t->body->space, NULL, from, meeting = v3_mad(from, vel, seconds));
         i++) {
        seconds /= 2;
        meeting = from;
    }
    trip_plan plan = {NO_THING, 2 * t->radius, thought_number(t, b->set[ORDER_PACE]), 1, true};
    return legs_go_to(t, b, meeting, plan) != BEHAVIOUR_FAILED;
}

static behaviour_result cover_exit(thought *t, const behaviour *b) {
    team_member *member = t->mind->member;
    const member_orders *orders = &member->orders;
    if (orders->role != ROLE_COVER)
        return BEHAVIOUR_IDLE;
    if (head_off(t, b))
        return BEHAVIOUR_BUSY;
    if (orders->shuns)
        shun_zone(t, member);
    float distance = v3_distance(t->self.pos, orders->post);
    behaviour_result result = legs_go_to(
        t, b, orders->post, (trip_plan){orders->serial, t->radius, thought_number(t, b->set[ORDER_PACE]), 1});
    if (result == BEHAVIOUR_FAILED)
        member->report.failed = orders->serial;
    if (result == BEHAVIOUR_DONE && distance > 3 * t->radius) /* pushed off its post */
        legs_release(t);
    if (distance < 6 * t->radius) {
        thing doorway;
        thing_set_place(&doorway, 0, orders->watch, t->now);
        eyes_look_at(t, &doorway, LOOK_AT);
    }
    return result == BEHAVIOUR_FAILED ? BEHAVIOUR_IDLE : BEHAVIOUR_BUSY;
}

const behaviour_type cover_exit_behaviour = {
    {{"cover_exit", .help = "Goes to the exit that its squad gave it, keeping out of the enemy's zone if it "
                            "can, and watches it."},
     PACE_KEY("1"),
     {"reach", TAKES_NUMBER, "42",
      "It leaves its post to head off the enemy, if it sees that moving this near."}},
    cover_exit,
    USES_LEGS,
    .needs = NEEDS_TEAM};

#define LOOK_SECONDS 1.5

static behaviour_result search_zones(thought *t, const behaviour *b) {
    team_member *member = t->mind->member;
    const member_orders *orders = &member->orders;
    behaviour_slot *slot = thought_slot(t, b);
    if (orders->role != ROLE_SEARCH)
        return BEHAVIOUR_IDLE;
    trip_plan plan = {orders->serial, 3 * t->radius, thought_number(t, b->set[ORDER_PACE]), 0.8f};
    if (legs_go_to(t, b, orders->post, plan) == BEHAVIOUR_BUSY) {
        slot->due = t->now + LOOK_SECONDS;
        return BEHAVIOUR_BUSY;
    }
    eyes_look_around(t, slot);
    if (t->now >= slot->due)
        member->report.finished = orders->serial;
    return BEHAVIOUR_BUSY;
}

const behaviour_type search_zones_behaviour = {
    {{"search_zones", .help = "Goes to each zone that its squad gives it to search, and looks around there."},
     PACE_KEY("0.9")},
    search_zones,
    USES_LEGS,
    .needs = NEEDS_TEAM};

static behaviour_result make_claim(thought *t, const behaviour *b) {
    const thing *it = query_find(t, b->set[0].index);
    claim *claims = t->mind->member->report.claims;
    for (int i = 0; it && !(it->flags & (THING_PLACE | THING_LANDMARK)) && i < MOST_CLAIMS; i++)
        if (claims[i].id == NO_ID || claims[i].distance == 0) {
            claims[i] = (claim){it->id, v3_distance(t->self.pos, it->pos)};
            break;
        }
    return BEHAVIOUR_IDLE;
}

const behaviour_type claim_behaviour = {{{"claim", TAKES_QUERY, NEEDED,
                                          "Tells teammates that the bot is after an entity, for as long as "
                                          "this runs. A bot holds two claims at most."}},
                                        make_claim,
                                        .needs = NEEDS_TEAM};

json_t *team_inspect(const mind *m, axes a, json_t *(*point)(axes a, vec3 pos)) {
    const member_orders *orders = &m->member->orders;
    if (orders->role == ROLE_NONE)
        return json_null();
    json_t *members = json_array();
    for (uint32_t i = 0; i < orders->size; i++)
        if (json_array_append_new(members, json_integer(orders->members[i])) != 0) {
            json_decref(members);
            return NULL;
        }
    bool posted = orders->role == ROLE_COVER || orders->role == ROLE_SEARCH;
    return json_pack("{sIsssssososo*so*}", "id", (json_int_t)orders->squad, "role", role_names[orders->role],
                     "why", orders->why, "members", members, "enemy", point(a, orders->enemy.pos), "post",
                     posted ? point(a, orders->post) : NULL, "zone",
                     orders->squad && orders->zone != NO_ID ? json_integer(orders->zone) : NULL);
}
