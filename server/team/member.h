/* One bot's place on the team board. During a pass the bot writes its report and reads its orders; between
 * passes the board does the opposite. Nothing else goes from one bot to another. */
#pragma once
#include "nav/zones.h"
#include "team/team.h"

enum { MOST_HELPERS = 7, MOST_KNOWN_EXITS = 6 };

/* What a bot knew of an enemy at one moment. */
typedef struct {
    uint32_t id; /* NO_ID for none */
    uint32_t kind;
    vec3 pos, vel;
    double time;
    double seen_at; /* when it was last seen, and not only heard; or minus infinity */
    bool down;      /* seen to be dead */
} sighting;

typedef struct {
    float range; /* by route */
    float delay, lose_seconds, search_seconds;
    uint32_t helpers;
} call_terms;

typedef struct {
    uint32_t id; /* NO_ID for none */
    float distance;
} claim;

enum { MOST_CLAIMS = 2 };

typedef struct {
    double time;    /* of its last thought; one that falls silent counts as lost */
    float interval; /* since the thought before */
    const nav_space *space;
    nav_overlay beliefs; /* a copy, since the bot's own moves in memory */
    vec3 pos;
    float radius, speed;
    uint32_t team;
    bool answers;   /* it is alive, and its brain can take a squad's orders */
    sighting enemy; /* by its own senses: the squad's enemy, or the one that it calls about */
    bool calling;   /* the board clears it */
    call_terms terms;
    vec3 exits[MOST_KNOWN_EXITS]; /* ways out of the level that it knows of */
    uint32_t exit_count;
    uint32_t finished, failed; /* the `serial` of the last orders that it carried out, and could not */
    claim claims[MOST_CLAIMS];
} member_report;

typedef enum { ROLE_NONE, ROLE_ENGAGE, ROLE_COVER, ROLE_SEARCH, ROLE_ALONE, ROLE_COUNT } squad_role;

typedef struct {
    uint32_t serial; /* goes up with each new role or post */
    squad_role role;
    uint32_t squad, size; /* squads count from 1 */
    uint32_t members[MOST_HELPERS + 1];
    const char *why;          /* a static text */
    sighting enemy;           /* as the squad has been told */
    vec3 post, watch;         /* where to stand or search, and where to look from there */
    uint32_t zone;            /* the enemy's, in the space of the bot that called; or NO_ID */
    bool shuns;               /* there is time to go round that zone */
    vec3 zone_low, zone_high; /* a box of that zone to stay out of */
} member_orders;

typedef struct team_member {
    uint32_t id;
    member_report report;
    member_orders orders;
    struct {
        double heard, next_call; /* the time of the last word that it took in */
        uint32_t announced;      /* a `serial` */
        bool covered, shunning;  /* in its last think; and whether the enemy's zone is among its beliefs */
    } own;                       /* the bot's notes, which the board leaves alone */
                                 /* The rest is the board's own. */
    team_board *board;
    uint32_t slot;
    struct squad *squad;
    double alone_until;
} team_member;

/* Both run between passes. NULL when memory runs out. */
team_member *team_join(team_board *board, uint32_t id);
void team_leave(team_member *member);

/* Whether some update could not do its work. */
bool team_out_of_memory(const team_board *board);

/* Whether a teammate had claimed the entity at the last update. A claim does not hold against a member that
 * is much nearer; `distance` is this member's. */
bool team_claimed(const team_member *member, uint32_t entity, float distance);
