#include "team/escapes.h"

enum { MOST_EXITS_WEIGHED = 16, LONGEST_CHAIN = 64 };
/* The portals weighed by a search for places, and by a look at what lies beyond an exit. */
enum { MOST_OFFERS = 2000, MOST_OFFERS_BEYOND = 150 };
/* A helper stands this far back from a doorway. */
#define POST_RADII 1.5f

bool board_explore(team_board *board, const nav_space *space, vec3 from, zone_rules rules, float range) {
    const zone_map *map = nav_zones(space);
    uint32_t zone = nav_zone_at(space, from);
    rules.most_offers = rules.rough ? MOST_OFFERS_BEYOND : MOST_OFFERS;
    rules.few_goals = !rules.rough;
    bool explored =
        map && zone != NO_ID &&
        (rules.rough ? zone_routes_from : zone_routes_start)(&board->routes, map, zone, from, &rules, range);
    board->out_of_memory |= !map || (zone != NO_ID && !explored);
    return explored;
}

float board_distance(team_board *board, const nav_space *space, vec3 goal, float most,
                     uint32_t *last_portal) {
    uint32_t zone = nav_zone_at(space, goal);
    float distance =
        zone == NO_ID ? INFINITY : zone_routes_distance(&board->routes, zone, goal, most, last_portal);
    board->out_of_memory |= board->routes.failed;
    return distance;
}

static void add_portal(escape *e, const squad *s, uint32_t number, float distance) {
    const nav_portal *portal = &nav_zones(s->space)->portals.items[number];
    vec3 onward = v3_unit(v3_sub(portal->exit, portal->entry));
    float radius = s->places[0].member->report.radius;
    vec3 back = v3_mad(portal->exit, onward, POST_RADII * radius);
    bool has_room = portal->how == CROSS_WALK && nav_walkable(s->space, NULL, portal->exit, back);
    e->zone = e->gate_count ? e->zone : portal->to;
    e->gates[e->gate_count++] =
        (gate){has_room ? back : portal->exit, v3_mad(portal->entry, onward, -8 * radius), distance, number};
}

/* Adds the explored route that ends with `last`, which starts `before` from the enemy. Of a long one it keeps
 * portals at even steps, and leaves room for a way out. */
static void add_route(escape *e, const team_board *board, const squad *s, uint32_t last, float before) {
    const portal_visit *visits = board->routes.portals.items;
    uint32_t chain[LONGEST_CHAIN], count = 0, room = MOST_GATES - 1 - e->gate_count;
    for (; last != NO_ID; last = visits[last].previous)
        chain[count++ % LONGEST_CHAIN] = last;
    uint32_t kept = count < LONGEST_CHAIN ? count : LONGEST_CHAIN;
    for (uint32_t i = 0; i < kept; i += (kept + room - 1) / room) {
        uint32_t portal = chain[(count - 1 - i) % LONGEST_CHAIN];
        add_portal(e, s, portal, before + visits[portal].distance);
    }
}

/* False if the explored portals do not lead there. */
static bool add_way_out(escape *e, team_board *board, const squad *s, uint32_t exit, float before) {
    uint32_t last = NO_ID;
    float distance = board_distance(board, s->space, s->exits[exit], INFINITY, &last);
    if (isinf(distance))
        return false;
    add_route(e, board, s, last, before);
    const zone_map *map = nav_zones(s->space);
    vec3 approach = last == NO_ID ? board->routes.start : map->portals.items[last].exit;
    e->gates[e->gate_count++] =
        (gate){s->exits[exit], approach, before + distance, map->portals.count + exit};
    e->effort = before + distance;
    return true;
}

/* From a portal of the enemy's zone, without going back, to the nearest way out. Where none is known, a
 * portal that leads to more zones is the likelier, and a dead end the least. */
static escape escape_through(team_board *board, const squad *s, uint32_t number) {
    const nav_portal *portal = &nav_zones(s->space)->portals.items[number];
    float before = v3_distance(s->enemy.pos, portal->exit), range = s->terms.range,
          horizon = s->exit_count ? 4 * range : range;
    escape e = {.effort = before + 8 * range};
    add_portal(&e, s, number, before);
    zone_rules onward = {&s->places[0].member->report.beliefs, s->zone, INFINITY};
    if (s->exit_count && board_explore(board, s->space, portal->exit, onward, horizon)) {
        uint32_t nearest = 0;
        float least = INFINITY;
        for (uint32_t i = 0; i < s->exit_count; i++) {
            float distance = board_distance(board, s->space, s->exits[i], least, NULL);
            nearest = distance < least ? i : nearest;
            least = minf(least, distance);
        }
        if (add_way_out(&e, board, s, nearest, before))
            return e;
    }
    onward.rough = true;
    if (!board_explore(board, s->space, portal->exit, onward, horizon))
        return e;
    uint32_t zones = board->routes.reached.count;
    add_route(&e, board, s, board->routes.zones.items[board->routes.reached.items[zones - 1]].portal, before);
    e.effort = before + (s->exit_count ? horizon : 0) + range / (float)(zones * zones);
    return e;
}

static bool is_repeat(const escape *a, const escape *b) {
    return a->is_way_out == b->is_way_out && a->gates[a->is_way_out ? a->gate_count - 1 : 0].key ==
                                                 b->gates[b->is_way_out ? b->gate_count - 1 : 0].key;
}

static bool comes_before(const escape *a, const escape *b) {
    return a->is_way_out != b->is_way_out ? a->is_way_out : a->effort < b->effort;
}

/* An enemy tends to keep going, and not to run past its pursuer. */
static void rank(const squad *s, escape offered, bool running, escape *list, uint32_t *count) {
    vec3 toward = v3_sub(offered.gates[0].post, s->enemy.pos);
    float distance = v3_length(toward), heading = v3_dot(v3_unit(toward), v3_unit(s->enemy.vel));
    offered.effort -= running ? heading * s->terms.range / 5 : 0;
    offered.effort += v3_distance(s->places[0].member->report.pos, offered.gates[0].post) < distance
                          ? s->terms.range / 5
                          : 0;
    uint32_t at = 0;
    while (at < *count && !is_repeat(&list[at], &offered))
        at++;
    if (at < *count && !comes_before(&offered, &list[at]))
        return;
    *count += at == *count && *count < MOST_ESCAPES;
    for (; at && comes_before(&offered, &list[at - 1]); at--)
        list[at] = list[at - 1];
    list[at] = offered;
}

uint32_t escapes_list(team_board *board, const squad *s, bool running, escape out[MOST_ESCAPES + 1]) {
    const zone_map *map = nav_zones(s->space);
    const nav_overlay *beliefs = &s->places[0].member->report.beliefs;
    if (!map || s->zone == NO_ID)
        return 0;
    uint32_t count = 0;
    bool explored = s->exit_count && board_explore(board, s->space, s->enemy.pos,
                                                   (zone_rules){beliefs, NO_ID}, 4 * s->terms.range);
    for (uint32_t i = 0; explored && i < s->exit_count; i++) {
        escape e = {.zone = NO_ID};
        if (!add_way_out(&e, board, s, i, 0))
            continue;
        e.is_way_out = running;
        if (running &&
            !is_watched(board, &s->enemy)) { /* with nobody watching, any earlier gate might be gone round */
            e.gates[0] = e.gates[e.gate_count - 1];
            e.gate_count = 1;
        }
        rank(s, e, running, out, &count);
    }
    const nav_zone *zone = &map->zones.items[s->zone];
    uint32_t stride = zone->portal_count / MOST_EXITS_WEIGHED + 1;
    for (uint32_t i = zone->first_portal; i < zone->first_portal + zone->portal_count; i += stride)
        if (!zone_portal_shut(beliefs, &map->portals.items[i]))
            rank(s, escape_through(board, s, i), running, out, &count);
    return count;
}
