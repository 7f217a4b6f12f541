/* A squad's life: the call, word of the enemy, losses, the search and the end. The squad acts only on word
 * that has arrived, which is what some member knew a delay ago. */
#include <string.h>

#include "team/squad.h"

/* The enemy must stay this long in a new zone before the posts move, and posts stand at least this long. */
#define SETTLE_SECONDS 0.35
#define POST_SECONDS 0.8
/* The enemy is running once its trail is this long, at this share of a guard's speed; and has stopped once it
 * is short. */
#define TRAIL_SECONDS 1.5
#define RUN_RADII 14
#define RUN_SHARE 0.45f
#define STOP_RADII 6
#define RUNNING_PLAN_SECONDS 1.2
/* After a squad dissolves, its members neither call nor answer for this long. */
#define ALONE_SECONDS 6
/* Of the teammates in range, only this many of the nearest in a straight line have their routes measured. */
enum { MOST_CANDIDATES = 16 };

void squad_order(squad *s, squad_place *place, squad_role role, vec3 post, const char *why) {
    member_orders *orders = &place->member->orders;
    if (orders->squad == s->id && orders->role == role &&
        (role == ROLE_ENGAGE || v3_distance(orders->post, post) == 0))
        return;
    orders->serial++;
    orders->squad = s->id;
    orders->role = role;
    orders->post = post;
    orders->why = why;
}

void squad_remove(squad *s, team_member *member) {
    uint32_t at = 0;
    while (s->places[at].member != member)
        at++;
    memmove(&s->places[at], &s->places[at + 1], (--s->size - at) * sizeof *s->places);
    member->squad = NULL;
    member->orders = (member_orders){.serial = member->orders.serial + (member->orders.squad != 0),
                                     .why = "left the squad",
                                     .enemy.id = NO_ID};
    s->replan = "a member was lost";
    if (at == 0) /* whoever is nearest takes over */
        s->leaderless = true;
}

static bool end(team_board *board, squad *s, squad_role role, const char *why) {
    while (s->size) {
        team_member *member = s->places[s->size - 1].member;
        bool told = s->heard && s->places[s->size - 1].told_at <= board->time;
        uint32_t serial = member->orders.serial;
        squad_remove(s, member);
        if (told)
            member->orders = (member_orders){
                .serial = serial + 1, .role = role, .squad = 0, .why = why, .enemy = s->enemy};
        member->alone_until = role == ROLE_ALONE ? board->time + ALONE_SECONDS : 0;
    }
    return false;
}

static bool is_free(const team_board *board, const team_member *member, uint32_t team) {
    return member->report.team == team && !member->squad && member->report.answers &&
           board->time >= member->alone_until && member_is_present(member, board->time);
}

static void enlist(squad *s, team_member *member, double told_at) {
    s->places[s->size++] = (squad_place){member, told_at, NO_ID};
    member->squad = s;
}

typedef struct {
    team_member *member;
    float distance;
} candidate;

/* Keeps the list in order of distance, and no longer than `most`. */
static void shortlist(candidate *list, uint32_t *count, uint32_t most, candidate offered) {
    uint32_t at = *count;
    *count += *count < most;
    for (; at && offered.distance < list[at - 1].distance; at--)
        if (at < most)
            list[at] = list[at - 1];
    if (at < most)
        list[at] = offered;
}

static bool index_members(team_board *board, float range) {
    uint32_t count = board->members.count;
    if (board->indexed || !array_reserve(&board->places, count))
        return board->indexed;
    for (uint32_t i = 0; i < count; i++)
        board->places.items[i] = board->members.items[i]->report.pos;
    return board->indexed =
               spatial_build(&board->index, maxf(range / 4, 1e-6f), board->places.items, NULL, count);
}

/* The nearest in a straight line, nearest first. */
static uint32_t list_free_teammates(team_board *board, const squad *s, vec3 from,
                                    candidate near[MOST_CANDIDATES]) {
    uint32_t count = 0;
    float range = s->terms.range;
    board->out_of_memory |= !index_members(board, range);
    spatial_walk walk = spatial_near(&board->index, v3_ground(from), range);
    for (const spatial_point *p, *end; board->indexed && spatial_next(&walk, &p, &end);) {
        for (; p < end; p++) {
            float distance = v3_distance(board->places.items[p->row], from);
            if (distance > range || !is_free(board, board->members.items[p->row], s->team))
                continue;
            shortlist(near, &count, MOST_CANDIDATES, (candidate){board->members.items[p->row], distance});
            range = count == MOST_CANDIDATES ? near[count - 1].distance : range;
        }
    }
    return count;
}

static void recruit(team_board *board, squad *s) {
    vec3 from = s->places[0].member->report.pos;
    candidate near[MOST_CANDIDATES], nearest[MOST_HELPERS];
    uint32_t near_count = 0, count = 0,
             wanted = s->size <= s->terms.helpers ? s->terms.helpers + 1 - s->size : 0;
    if (wanted)
        near_count = list_free_teammates(board, s, from, near);
    for (uint32_t i = 0; i < near_count; i++) {
        float range = count == wanted ? nearest[count - 1].distance : s->terms.range;
        float distance =
            near[i].distance <= range ? posts_travel(board, near[i].member, from, range) : INFINITY;
        if (distance <= range)
            shortlist(nearest, &count, wanted, (candidate){near[i].member, distance});
    }
    for (uint32_t i = 0; i < count; i++)
        enlist(s, nearest[i].member, board->time + s->terms.delay);
}

void squad_answer_call(team_board *board, team_member *caller) {
    const member_report *report = &caller->report;
    if (!report->team || report->enemy.id == NO_ID || !is_free(board, caller, report->team))
        return;
    board->plans_left--;
    for (uint32_t i = 0; i < board->squads.count; i++) {
        squad *s = board->squads.items[i];
        if (s->team == report->team && s->enemy.id == report->enemy.id && s->size) {
            if (s->size < MOST_MEMBERS)
                enlist(s, caller, board->time + s->terms.delay);
            return;
        }
    }
    squad *s = calloc(1, sizeof *s);
    if (!s || !array_push(&board->squads, s)) {
        board->out_of_memory = true;
        free(s);
        return;
    }
    *s = (squad){.id = ++board->squads_formed,
                 .team = report->team,
                 .terms = report->terms,
                 .exit_count = report->exit_count,
                 .enemy = {.id = report->enemy.id, .time = -INFINITY},

                 .heard_at = board->time,
                 .zone = NO_ID,
                 .next_zone = NO_ID};
    memcpy(s->exits, report->exits, sizeof s->exits);
    enlist(s, caller, board->time);
    recruit(board, s);
    if (s->size == 1) { /* nobody is in range */
        squad_remove(s, caller);
        board->squads.count--;
        board->squads_formed--;
        free(s);
    }
}

/* Sends on the newest that any member knows, and takes in what has had time to arrive. */
static void pass_word(const team_board *board, squad *s) {
    const sighting *newest = s->message_count ? &s->messages[s->message_count - 1] : &s->enemy,
                   *before = newest;
    for (uint32_t i = 0; i < s->size; i++) {
        const sighting *own = &s->places[i].member->report.enemy;
        if (own->id == s->enemy.id &&
            (own->time > newest->time || (own->down && !newest->down && own->time == newest->time)))
            newest = own;
    }
    if (newest != before && s->message_count < MOST_MESSAGES) {
        s->due[s->message_count] = board->time + s->terms.delay;
        s->messages[s->message_count++] = *newest;
    }
    while (s->message_count && s->due[0] <= board->time) {
        s->messages[0].seen_at = fmax(s->messages[0].seen_at, s->heard ? s->enemy.seen_at : -INFINITY);
        s->enemy = s->messages[0];
        s->heard = true;
        s->heard_at = board->time;
        s->message_count--;
        memmove(s->messages, s->messages + 1, s->message_count * sizeof *s->messages);
        memmove(s->due, s->due + 1, s->message_count * sizeof *s->due);
    }
}

static void count_losses(team_board *board, squad *s) {
    for (uint32_t i = s->size; i--;) {
        team_member *member = s->places[i].member;
        if (!member_is_present(member, board->time) || !member->report.answers ||
            member->report.team != s->team)
            squad_remove(s, member);
    }
    for (uint32_t i = 1; s->leaderless && s->heard && i < s->size; i++)
        if (v3_distance(s->places[i].member->report.pos, s->enemy.pos) <
            v3_distance(s->places[0].member->report.pos, s->enemy.pos)) {
            squad_place nearer = s->places[i];
            s->places[i] = s->places[0];
            s->places[0] = nearer;
        }
    s->leaderless = false;
}

static void follow_zone(const team_board *board, squad *s) {
    const nav_space *space = s->places[0].member->report.space;
    uint32_t zone = nav_zone_at(space, s->enemy.pos);
    if (zone != s->next_zone) {
        s->next_zone = zone;
        s->next_zone_since = board->time;
    }
    bool settled =
        board->time - s->next_zone_since >= SETTLE_SECONDS && board->time - s->planned_at >= POST_SECONDS;
    if (space == s->space && (zone == s->zone || !(settled || s->replan)))
        return;
    s->replan = s->replan ? s->replan : s->space ? "the enemy changed zone" : "called to help";
    for (uint32_t i = 0; space != s->space && i < s->size; i++)
        s->places[i] = (squad_place){s->places[i].member, s->places[i].told_at, NO_ID};
    s->space = space;
    s->zone = zone;
}

/* Strafing in a fight is no escape: the enemy must get somewhere, and quickly. */
static void judge_pace(const team_board *board, squad *s) {
    const member_report *chaser = &s->places[0].member->report;
    bool first = !s->trail_count, running = s->running;
    if (first || s->enemy.time - s->trail[s->trail_count - 1].time >= TRAIL_SECONDS / (MOST_TRAIL - 1)) {
        if (s->trail_count == MOST_TRAIL)
            memmove(s->trail, s->trail + 1, --s->trail_count * sizeof *s->trail);
        s->trail[s->trail_count++] = s->enemy;
    }
    float gone = v3_distance(s->enemy.pos, s->trail[0].pos),
          seconds = (float)(s->enemy.time - s->trail[0].time);
    if (first) /* with a way out to run for, it is safer to suppose that it will */
        running = s->exit_count;
    else if (gone > RUN_RADII * chaser->radius && gone > RUN_SHARE * chaser->speed * seconds)
        running = true;
    else if (seconds >= TRAIL_SECONDS && gone < STOP_RADII * chaser->radius)
        running = false;
    s->enemy_speed =
        clampf(v3_length(s->enemy.vel), chaser->speed, 1.3f * chaser->speed); /* a fall is no guide */
    bool due = running && board->time - s->planned_at > RUNNING_PLAN_SECONDS && s->heard_at > s->planned_at;
    if (!s->replan && !first && (running != s->running || due))
        s->replan = running ? "the enemy is on the run" : "the enemy has stopped";
    s->running = running;
}

static bool hunt(team_board *board, squad *s) {
    if (s->searching)
        s->replan = "the enemy was seen again";
    s->searching = false;
    judge_pace(board, s);
    follow_zone(board, s);
    for (squad_place *place = s->places; place < s->places + s->size; place++) {
        const team_member *member = place->member;
        if (place->told_at <= board->time && member->orders.squad != s->id && !s->replan)
            s->replan = "called to help";
        if (place->gate != NO_ID && member->orders.role == ROLE_COVER &&
            member->report.failed == member->orders.serial) {
            place->unreachable |= 1u << place->gate % 32;
            s->replan = "an exit was out of reach";
        }
    }
    if (!s->replan || board->plans_left <= 0)
        return true;
    board->plans_left--;
    recruit(board, s);
    if (s->size < 2)
        return end(board, s, ROLE_ALONE, "too few are left to cut the enemy off");
    if (!posts_assign(board, s, s->replan))
        return end(board, s, ROLE_ALONE, "there is no exit to cover");
    s->replan = NULL;
    s->planned_at = board->time;
    return true;
}

/* Each of the likeliest places goes to the nearest member that has nothing to search. */
static bool search(team_board *board, squad *s) {
    if (!s->searching) {
        s->searching = true;
        s->search_until = board->time + s->terms.search_seconds;
        follow_zone(board, s);
        posts_list_hideouts(board, s);
    }
    bool busy;
    for (;;) {
        squad_place *chosen = NULL;
        busy = false;
        for (squad_place *place = s->places; place < s->places + s->size; place++) {
            const team_member *member = place->member;
            if (member->orders.role == ROLE_SEARCH && member->report.finished != member->orders.serial)
                busy = true;
            else if (place->told_at <= board->time && s->unsearched_count &&
                     (!chosen || v3_distance(member->report.pos, s->unsearched[0]) <
                                     v3_distance(chosen->member->report.pos, s->unsearched[0])))
                chosen = place;
        }
        if (!chosen)
            break;
        chosen->gate = NO_ID;
        squad_order(s, chosen, ROLE_SEARCH, s->unsearched[0], "the squad lost the enemy");
        memmove(s->unsearched, s->unsearched + 1, --s->unsearched_count * sizeof *s->unsearched);
    }
    return (busy && board->time < s->search_until) || end(board, s, ROLE_NONE, "the search found nobody");
}

static void brief_members(const team_board *board, const squad *s) {
    for (uint32_t i = 0; i < s->size; i++) {
        member_orders *orders = &s->places[i].member->orders;
        if (s->places[i].told_at > board->time)
            continue;
        orders->enemy = s->enemy;
        orders->size = s->size;
        for (uint32_t j = 0; j < s->size; j++)
            orders->members[j] = s->places[j].member->id;
    }
}

bool squad_update(team_board *board, squad *s) {
    pass_word(board, s);
    count_losses(board, s);
    if (!s->size || (!s->heard && !s->message_count))
        return end(board, s, ROLE_NONE, "the call was cut off");
    if (!s->heard)
        return true;
    if (s->enemy.down)
        return end(board, s, ROLE_NONE, "the enemy is down");
    bool lost = board->time - s->heard_at > s->terms.lose_seconds &&
                board->time > fmin(s->expected_until + 1, s->heard_at + 3 * s->terms.lose_seconds);
    if (!(lost ? search(board, s) : hunt(board, s)))
        return false;
    brief_members(board, s);
    return true;
}
