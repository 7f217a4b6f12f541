/* The board: its members, their claims, and the turn that each squad gets. Everything is done in the order
 * that members joined and squads formed, so the result is the same with any number of workers. */
#include "team/squad.h"

#define UPDATE_SECONDS 0.095
/* A claim passes to a teammate that is nearer by this much. */
#define TAKEOVER_SHARE 0.6f
/* Calls and plans in one update; the rest wait their turn. */
enum { LEAST_PLANS = 8, MEMBERS_PER_PLAN = 64 };

team_board *team_board_create(void) {
    return calloc(1, sizeof(team_board));
}

void team_board_destroy(team_board *board) {
    if (!board)
        return;
    for (uint32_t i = 0; i < board->squads.count; i++)
        free(board->squads.items[i]);
    array_free(&board->squads);
    array_free(&board->members);
    array_free(&board->granted);
    array_free(&board->claims.slots);
    zone_routes_free(&board->routes);
    array_free(&board->places);
    spatial_free(&board->index);
    free(board);
}

team_member *team_join(team_board *board, uint32_t id) {
    team_member *member = calloc(1, sizeof *member);
    if (!member || !array_push(&board->members, member)) {
        free(member);
        return NULL;
    }
    member->id = id;
    member->board = board;
    member->own.heard = -INFINITY;
    member->slot = board->members.count - 1;
    member->report.enemy.id = member->orders.enemy.id = NO_ID;
    return member;
}

void team_leave(team_member *member) {
    if (!member)
        return;
    if (member->squad)
        squad_remove(member->squad, member);
    team_board *board = member->board;
    team_member *last = board->members.items[--board->members.count];
    board->members.items[last->slot = member->slot] = last;
    overlay_free(&member->report.beliefs);
    free(member);
}

void team_forget_space(team_board *board, const nav_space *space) {
    for (uint32_t i = 0; i < board->members.count; i++)
        if (board->members.items[i]->report.space == space)
            board->members.items[i]->report.space = NULL;
    for (uint32_t i = 0; i < board->squads.count; i++)
        if (board->squads.items[i]->space == space)
            board->squads.items[i]->space = NULL;
}

static granted_claim *find_claim(const team_board *board, uint32_t entity, uint32_t team) {
    uint32_t at = board->granted.count ? id_map_get(&board->claims, entity) : NO_ID;
    while (at != NO_ID && board->granted.items[at].team != team)
        at = board->granted.items[at].next;
    return at == NO_ID ? NULL : &board->granted.items[at];
}

bool team_out_of_memory(const team_board *board) {
    return board->out_of_memory;
}

bool team_claimed(const team_member *member, uint32_t entity, float distance) {
    const granted_claim *granted = find_claim(member->board, entity, member->report.team);
    return granted && granted->holder != member->id && distance >= TAKEOVER_SHARE * granted->distance;
}

/* Of those that claim one thing, the nearest has it. */
static void grant_claims(team_board *board) {
    board->granted.count = 0;
    size_t most = (size_t)board->members.count * MOST_CLAIMS;
    if (!array_reserve(&board->granted, most) || !id_map_reset(&board->claims, (uint32_t)most)) {
        board->out_of_memory = true;
        return;
    }
    for (uint32_t i = 0; i < board->members.count; i++) {
        const team_member *member = board->members.items[i];
        for (int c = 0; c < MOST_CLAIMS && member->report.team && member_is_present(member, board->time);
             c++) {
            claim wanted = member->report.claims[c];
            granted_claim *rival =
                wanted.id == NO_ID ? NULL : find_claim(board, wanted.id, member->report.team);
            if (rival && wanted.distance < rival->distance) {
                rival->holder = member->id;
                rival->distance = wanted.distance;
            } else if (!rival && wanted.id != NO_ID) {
                uint32_t at = board->granted.count++, first = id_map_get(&board->claims, wanted.id);
                board->granted.items[at] =
                    (granted_claim){member->report.team, member->id, NO_ID, wanted.distance};
                if (!id_map_add(&board->claims, wanted.id, at)) {
                    board->granted.items[at].next = board->granted.items[first].next;
                    board->granted.items[first].next = at;
                }
            }
        }
    }
}

/* A different squad goes first each time, so that none waits for ever for a plan. */
static void update_squads(team_board *board) {
    uint32_t count = board->squads.count, kept = 0;
    board->first_turn += LEAST_PLANS;
    for (uint32_t i = 0; i < count; i++) {
        squad **s = &board->squads.items[(board->first_turn % count + i) % count];
        if (!squad_update(board, *s)) {
            free(*s);
            *s = NULL;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        if (board->squads.items[i])
            board->squads.items[kept++] = board->squads.items[i];
    board->squads.count = kept;
}

void team_update(team_board *board, double time) {
    if (time < board->next_update || !board->members.count)
        return;
    board->time = time;
    board->indexed = false;
    board->next_update = time + UPDATE_SECONDS;
    grant_claims(board);
    int plans = LEAST_PLANS + (int)(board->members.count / MEMBERS_PER_PLAN);
    board->plans_left = plans;
    for (uint32_t i = 0; i < board->members.count; i++) {
        team_member *member = board->members.items[i];
        if (member->orders.role == ROLE_ALONE && time >= member->alone_until)
            member->orders.role = ROLE_NONE;
        if (member->report.calling && board->plans_left > 0) {
            member->report.calling = false;
            squad_answer_call(board, member);
        }
    }
    board->plans_left = plans;
    update_squads(board);
}
