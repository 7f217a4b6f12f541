/* The ways by which a squad's enemy may get away. Each starts at an exit of its zone and runs on, portal by
 * portal, to a way out of the level, so that a helper too late for one portal can head the enemy off at a
 * later one. */
#pragma once
#include "team/squad.h"

enum { MOST_ESCAPES = 8, MOST_GATES = 8 };

typedef struct {
    vec3 post, watch; /* where to stand, on the far side, and where to look */
    float distance;   /* that the enemy has to go to get there */
    uint32_t key;     /* the portal's number, or above those for a way out of the level */
} gate;

typedef struct {
    gate gates[MOST_GATES];
    uint32_t gate_count;
    uint32_t zone;   /* that it enters first, or NO_ID */
    bool is_way_out; /* its one gate is a way out of the level */
    float effort;    /* about its length; less is likelier */
} escape;

/* Likeliest first, and no two start at the same gate. If the enemy is `running`, the ways out themselves come
 * first. */
uint32_t escapes_list(team_board *board, const squad *s, bool running, escape out[MOST_ESCAPES + 1]);

/* Opens the board's search over portals from a place, and then gives the distance to others, or infinity. */
bool board_explore(team_board *board, const nav_space *space, vec3 from, zone_rules rules, float range);
float board_distance(team_board *board, const nav_space *space, vec3 goal, float most, uint32_t *last_portal);
