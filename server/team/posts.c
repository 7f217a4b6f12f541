/* Which exits of the enemy's zone matter, and who stands at each. */
#include "team/squad.h"

enum { MOST_EXITS = 8, MOST_EXITS_WEIGHED = 24, MOST_PORTALS_SEEN = 400, BOX_SAMPLES = 5 };
/* In call ranges: what a way through the enemy's zone costs extra, and what covering an exit is worth. */
#define SHUN_RANGES 0.5f
#define COVER_RANGES 8
/* A helper keeps its post unless a change saves more than this share of its travel, and a few radii. */
#define LOYALTY_SHARE 0.3f
#define LOYALTY_RADII 8
#define POST_RADII 1.5f

typedef struct {
    uint32_t portal;
    float detour; /* about how far the enemy has to go, if it flees this way; less is likelier */
} zone_exit;

static bool explore(team_board *board, const nav_space *space, vec3 from, zone_rules rules, float range) {
    const zone_map *map = nav_zones(space);
    uint32_t zone = nav_zone_at(space, from);
    rules.most_portals = MOST_PORTALS_SEEN;
    return map && zone != NO_ID && zone_routes_from(&board->routes, map, zone, from, &rules, range);
}

static float explored_distance(const team_board *board, const nav_space *space, vec3 goal) {
    uint32_t zone = nav_zone_at(space, goal);
    return zone == NO_ID ? INFINITY : zone_routes_distance(&board->routes, zone, goal, NULL);
}

float posts_travel(team_board *board, const team_member *member, vec3 goal, float range) {
    const member_report *report = &member->report;
    if (nav_zone_at(report->space, report->pos) == NO_ID) /* open space */
        return v3_distance(report->pos, goal);
    bool ok = explore(board, report->space, report->pos, (zone_rules){&report->beliefs, NO_ID}, range);
    return ok ? explored_distance(board, report->space, goal) : INFINITY;
}

/* How far it is from beyond a portal to a way out of the level, without going back. Where none is known, a
 * portal that leads to more zones is the likelier, and a dead end the least. */
static float way_out(team_board *board, const squad *s, const nav_portal *portal) {
    float range = s->terms.range, horizon = s->exit_count ? 4 * range : range, nearest = INFINITY;
    zone_rules rules = {&s->places[0].member->report.beliefs, s->zone, INFINITY};
    if (!explore(board, s->space, portal->exit, rules, horizon))
        return 8 * range;
    for (uint32_t i = 0; i < s->exit_count; i++)
        nearest = minf(nearest, explored_distance(board, s->space, s->exits[i]));
    float zones = (float)board->routes.reached.count;
    return minf(nearest, (s->exit_count ? horizon : 0) + range / (zones * zones));
}

static float weigh_exit(team_board *board, const squad *s, const nav_portal *portal) {
    vec3 toward = v3_sub(portal->entry, s->enemy.pos), chaser = s->places[0].member->report.pos;
    float distance = v3_length(toward);
    float heading = v3_dot(v3_unit(toward), v3_unit(s->enemy.vel));
    bool past_chaser = v3_distance(chaser, portal->entry) < distance;
    return distance * (1 - 0.4f * heading) + (past_chaser ? s->terms.range / 4 : 0) +
           way_out(board, s, portal);
}

/* The zone's open exits, likeliest first. */
static uint32_t rank_exits(team_board *board, const squad *s, zone_exit exits[MOST_EXITS + 1]) {
    const zone_map *map = nav_zones(s->space);
    if (!map || s->zone == NO_ID)
        return 0;
    const nav_zone *zone = &map->zones.items[s->zone];
    uint32_t count = 0, stride = zone->portal_count / MOST_EXITS_WEIGHED + 1;
    for (uint32_t i = zone->first_portal; i < zone->first_portal + zone->portal_count; i += stride) {
        if (zone_portal_shut(&s->places[0].member->report.beliefs, &map->portals.items[i]))
            continue;
        zone_exit offered = {i, weigh_exit(board, s, &map->portals.items[i])};
        uint32_t at = count;
        for (; at && offered.detour < exits[at - 1].detour; at--)
            exits[at] = exits[at - 1];
        exits[at] = offered;
        count += count < MOST_EXITS;
    }
    return count;
}

/* A step back from a doorway, on the far side. */
static vec3 post_at(const squad *s, const nav_portal *portal, float radius) {
    vec3 back = v3_mad(portal->exit, v3_unit(v3_sub(portal->exit, portal->entry)), POST_RADII * radius);
    return portal->how == CROSS_WALK && nav_walkable(s->space, NULL, portal->exit, back) ? back
                                                                                         : portal->exit;
}

static bool box_is_within_zone(const squad *s, vec3 low, vec3 high, float z) {
    for (int i = 0; i < BOX_SAMPLES * BOX_SAMPLES; i++) {
        int column = i % BOX_SAMPLES, row = i / BOX_SAMPLES;
        vec3 sample = v3(lerpf(low.x, high.x, ((float)column + 0.5f) / BOX_SAMPLES),
                         lerpf(low.y, high.y, ((float)row + 0.5f) / BOX_SAMPLES), z);
        if (nav_zone_at(s->space, sample) != s->zone && nav_walkable(s->space, NULL, sample, sample))
            return false;
    }
    return true;
}

/* The zone's bounds, drawn in from its doorways, and further toward its centre while they take in other
 * zones. */
static void box_to_shun(const squad *s, float radius, vec3 *low, vec3 *high) {
    const nav_zone *zone = &nav_zones(s->space)->zones.items[s->zone];
    vec3 size = v3_sub(zone->high, zone->low);
    vec3 inset = v3(minf(1.5f * radius, size.x / 3), minf(1.5f * radius, size.y / 3), 0);
    *low = v3_add(zone->low, inset);
    *high = v3_sub(zone->high, inset);
    for (int i = 0; i < 3 && !box_is_within_zone(s, *low, *high, zone->centre.z); i++) {
        *low = v3_lerp(*low, zone->centre, 0.35f);
        *high = v3_lerp(*high, zone->centre, 0.35f);
    }
}

typedef struct {
    uint32_t helpers, exits;
    float costs[MOST_HELPERS][MOST_EXITS]; /* below zero wherever a helper can get to an exit */
    int chosen[MOST_HELPERS];              /* -1 for none */
} auction;

/* The least total cost, by dynamic programming over the sets of exits taken. */
static void settle(auction *a) {
    float best[MOST_HELPERS + 1][1 << MOST_EXITS] = {0};
    uint32_t sets = 1u << a->exits;

    for (uint32_t h = a->helpers; h--;)
        for (uint32_t taken = 0; taken < sets; taken++) {
            best[h][taken] = best[h + 1][taken];
            for (uint32_t e = 0; e < a->exits; e++)
                if (!(taken >> e & 1))
                    best[h][taken] = minf(best[h][taken], a->costs[h][e] + best[h + 1][taken | 1u << e]);
        }
    for (uint32_t h = 0, taken = 0; h < a->helpers; h++) {
        a->chosen[h] = -1;
        for (uint32_t e = 0; e < a->exits && a->chosen[h] < 0; e++)
            if (!(taken >> e & 1) && a->costs[h][e] + best[h + 1][taken | 1u << e] == best[h][taken]) {
                a->chosen[h] = (int)e;
                taken |= 1u << e;
            }
    }
}

/* An exit's worth is far above any travel, and greater still for the likeliest: so as many exits as possible
 * are covered, those are the likeliest, and travel decides only who goes where. */
static void bid(team_board *board, const squad *s, const squad_place *place, const zone_exit *exits,
                auction *a) {
    const member_report *report = &place->member->report;
    const nav_portal *portals = nav_zones(s->space)->portals.items;
    float range = s->terms.range, *costs = a->costs[a->helpers];
    zone_rules rules = {&report->beliefs,
                        nav_zone_at(report->space, nav_zones(s->space)->zones.items[s->zone].centre),
                        SHUN_RANGES * range};
    bool ok = explore(board, report->space, report->pos, rules, 3 * range);
    for (uint32_t e = 0; e < a->exits; e++) {
        bool open = ok && !(place->unreachable >> exits[e].portal % 32 & 1);
        float travel =
            open ? explored_distance(board, report->space, portals[exits[e].portal].exit) : INFINITY;
        if (exits[e].portal == place->portal)
            travel = travel * (1 - LOYALTY_SHARE) - LOYALTY_RADII * report->radius;
        costs[e] = travel - range * COVER_RANGES * (e < s->size - 1 ? 2.f : 1.f);
    }
}

bool posts_assign(team_board *board, squad *s, const char *why) {
    zone_exit exits[MOST_EXITS + 1];
    auction a = {.exits = rank_exits(board, s, exits)};
    if (!a.exits)
        return false;
    for (; a.helpers < s->size - 1; a.helpers++)
        bid(board, s, &s->places[a.helpers + 1], exits, &a);
    settle(&a);
    bool covered = false;
    for (uint32_t h = 0; h < a.helpers; h++)
        covered |= a.chosen[h] >= 0;
    if (!covered)
        return false;
    vec3 low, high;
    box_to_shun(s, s->places[0].member->report.radius, &low, &high);
    for (uint32_t i = 0; i < s->size; i++) {
        squad_place *place = &s->places[i];
        member_orders *orders = &place->member->orders;
        place->portal = i && a.chosen[i - 1] >= 0 ? exits[a.chosen[i - 1]].portal : NO_ID;
        if (place->told_at > board->time)
            continue;
        orders->zone = s->zone;
        orders->zone_low = low;
        orders->zone_high = high;
        if (place->portal == NO_ID) {
            squad_order(s, place, ROLE_ENGAGE, s->enemy.pos,
                        i ? "every exit that it could reach is covered" : "it is nearest to the enemy");
            continue;
        }
        const nav_portal *portal = &nav_zones(s->space)->portals.items[place->portal];
        squad_order(s, place, ROLE_COVER, post_at(s, portal, place->member->report.radius), why);
        orders->watch = v3_mad(portal->entry, v3_sub(portal->entry, portal->exit), 2);
    }
    return true;
}

void posts_list_hideouts(team_board *board, squad *s) {
    zone_exit exits[MOST_EXITS + 1];
    uint32_t count = rank_exits(board, s, exits);
    s->unsearched[0] = s->enemy.pos;
    s->unsearched_count = 1;
    for (uint32_t e = 0; e < count && s->unsearched_count < MOST_SEARCHED; e++) {
        const zone_map *map = nav_zones(s->space);
        uint32_t zone = map->portals.items[exits[e].portal].to, earlier = 0;
        while (map->portals.items[exits[earlier].portal].to != zone)
            earlier++;
        if (earlier == e)
            s->unsearched[s->unsearched_count++] = map->zones.items[zone].centre;
    }
}
