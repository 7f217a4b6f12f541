/* The inside of the team board: squads, and what their planning shares. */
#pragma once
#include "base/id_map.h"
#include "base/spatial.h"
#include "nav/zone_routes.h"
#include "team/member.h"

enum { MOST_MEMBERS = MOST_HELPERS + 1, MOST_MESSAGES = 16, MOST_SEARCHED = 8, MOST_TRAIL = 5 };

typedef struct {
    team_member *member;
    double told_at;       /* it gets no orders before it has heard the call */
    uint32_t gate;        /* the key of the one that it covers, or NO_ID */
    uint32_t unreachable; /* a bit for each gate, modulo 32, that it found no way to */
} squad_place;

typedef struct squad {
    uint32_t id, team;
    call_terms terms;
    squad_place places[MOST_MEMBERS]; /* the first engages */
    uint32_t size;
    bool leaderless;
    vec3 exits[MOST_KNOWN_EXITS];
    uint32_t exit_count;

    sighting enemy;                   /* the newest word that has arrived */
    sighting messages[MOST_MESSAGES]; /* word on its way, oldest first */
    double due[MOST_MESSAGES];
    uint32_t message_count;
    bool heard; /* the first word has arrived */
    double heard_at;

    bool running; /* the enemy is getting somewhere, and not just moving about */
    float enemy_speed;
    sighting trail[MOST_TRAIL]; /* where it has lately been, oldest first */
    uint32_t trail_count;
    double expected_until; /* it may yet turn up at a post until then */

    const nav_space *space; /* that the zone and portals below belong to */
    uint32_t zone, next_zone;
    double next_zone_since, planned_at;
    const char *replan; /* why the posts must be given out again, or NULL */

    bool searching;
    double search_until;
    vec3 unsearched[MOST_SEARCHED];
    uint32_t unsearched_count;
} squad;

typedef struct {
    uint32_t team, holder, next;
    float distance;
} granted_claim;

struct team_board {
    double time, next_update;
    ARRAY(team_member *) members;
    ARRAY(squad *) squads;
    uint32_t squads_formed, first_turn;
    bool out_of_memory; /* for good: every member reports it */
    int plans_left;     /* in this update */
    zone_routes routes;
    ARRAY(vec3) places; /* of the members */
    spatial index;      /* of those, made once in an update that needs it */
    bool indexed;
    id_map claims; /* entity -> the first of its claims, one a team */
    ARRAY(granted_claim) granted;
};

static inline bool member_is_present(const team_member *member, double time) {
    return member->report.space && time - member->report.time <= 0.3 + 2 * member->report.interval;
}

/* Whether the enemy was seen so lately that its route is plain. */
static inline bool is_watched(const team_board *board, const sighting *enemy) {
    return board->time - enemy->seen_at < 3;
}

/* Answers one member's call, with a new squad or the one already after that enemy. */
void squad_answer_call(team_board *board, team_member *caller);
/* False once the squad has ended, and has no members. */
bool squad_update(team_board *board, squad *s);
void squad_remove(squad *s, team_member *member);
/* Changes nothing if the member has this role and post already. */
void squad_order(squad *s, squad_place *place, squad_role role, vec3 post, const char *why);

/* A member's travel to `goal`, by what it believes of doors; infinity if that is more than `range`. */
float posts_travel(team_board *board, const team_member *member, vec3 goal, float range);
/* Sends the helpers to the exits of the enemy's zone. False if none can be covered. */
bool posts_assign(team_board *board, squad *s, const char *why);
/* Lists the enemy's last zone and its neighbours in `unsearched`, likeliest first. */
void posts_list_hideouts(team_board *board, squad *s);
