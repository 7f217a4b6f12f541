/* The corners of a lattice, joined where a body walks straight between them and by the level's portals. Every
 * eight-way shortest route has a route on this graph that is no longer. */
#pragma once
#include "nav/lattice.h"

enum { LANDMARKS = 8 };
/* In a corner_link, marks `corner` as a number in `hops` instead. */
#define HOP 0x80000000u

typedef struct {
    site site;
    uint32_t first_link;
} corner;

/* One direction of one of the level's portals. */
typedef struct {
    foothold entry, exit;
    uint32_t from, to; /* corners */
    uint32_t portal;
    bool wrong_way; /* only there to keep distances symmetric */
} hop;

typedef struct {
    float to[LANDMARKS];
} landmark_distances;

typedef struct {
    const lattice *lattice;
    const level *level;
    corner *corners; /* and one to end the list */
    uint8_t *sides;  /* for each corner, the diagonals that it turns round: bit (x > 0) + 2 * (y > 0) */
    uint32_t count;
    corner_link *links;
    ARRAY(hop) hops;
    bool teleports; /* some hop costs less than the distance that it covers */

    /* For each island: its group, joined by two-way portals; and its region, joined by any. */
    uint32_t *groups, *regions, region_count;
    uint32_t *group_lines; /* for each group, its row and column in `leads_to`, or NO_ID */
    bit_grid leads_to;

    landmark_distances *landmarks; /* for each corner, to its region's landmarks */
} corner_graph;

/* Finds the lattice's corners too. Borrows both arguments. False when memory runs out. */
bool corner_graph_init(corner_graph *graph, lattice *sites, const level *l);
void corner_graph_deinit(corner_graph *graph);
/* Fills `landmarks`. False when memory runs out. */
bool corner_graph_place_landmarks(corner_graph *graph);

bool corner_graph_connects(const corner_graph *graph, site from, site to);

/* Where a route that hugs the walls turns round a corner. */
static inline vec2 corner_turn(const corner_graph *graph, uint32_t number) {
    static const float toward_x[16] = {0, -1, 1, 0, -1, -1, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0};
    static const float toward_y[16] = {0, -1, -1, -1, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0};
    vec2 place = lattice_place(graph->lattice, graph->corners[number].site), slack = graph->lattice->slack;
    uint8_t sides = graph->sides[number];
    return v2(place.x + toward_x[sides] * slack.x, place.y + toward_y[sides] * slack.y);
}

/* Whether a wall's corner lies inside the turn from `in` to `out`, so that no short cut is worth trying. */
static inline bool corner_wrapped(uint8_t sides, vec2 in, vec2 out) {
    float sign = v2_cross(in, out) > 0 ? 1 : -1;
    vec2 rising = v2_scale(v2(in.x - in.y, out.x - out.y), sign),
         falling = v2_scale(v2(in.x + in.y, out.x + out.y), sign);
    int inside = (rising.x < 0 && rising.y < 0) | (falling.x < 0 && falling.y < 0) << 1 |
                 (falling.x > 0 && falling.y > 0) << 2 | (rising.x > 0 && rising.y > 0) << 3;
    return sides & inside;
}
