/* Who stands where. While the enemy stays put, helpers take the exits of its zone. Once it runs, each takes
 * the first gate along an escape that it can reach before the enemy does. */
#include "nav/bits.h"
#include "team/escapes.h"

enum { BOX_SAMPLES = 5 };
/* In call ranges: what a way through the enemy's zone costs extra, and what covering an escape is worth. */
#define SHUN_RANGES 0.5f
#define COVER_RANGES 8
/* A helper keeps its post unless a change saves more than this share of its travel, and a few radii. */
#define LOYALTY_SHARE 0.3f
#define LOYALTY_RADII 8
/* Once the enemy runs, a change of post must also be worth this many times as much. */
#define LOYALTY_WORTH 1.3f
/* A helper wants to be at its gate this early. Being this late halves an escape's worth, and even a hopeless
 * one keeps a little. */
#define EARLY_SECONDS 0.5f
#define LATE_SECONDS 2.3f
#define HOPELESS_SHARE 0.05f
/* In call ranges: how much longer than the likeliest an escape must be to be worth half. An enemy that nobody
 * is watching could be going anywhere. */
#define WATCHED_SPREAD 0.1f
#define UNWATCHED_SPREAD 0.65f
/* What the other escapes are worth, beside the ways out themselves. */
#define WATCHED_SIDE_SHARE 0.33f
#define UNWATCHED_SIDE_SHARE 0.1f

float posts_travel(team_board *board, const team_member *member, vec3 goal, float range) {
    const member_report *report = &member->report;
    if (nav_zone_at(report->space, report->pos) == NO_ID) /* open space */
        return v3_distance(report->pos, goal);
    bool ok = board_explore(board, report->space, report->pos, (zone_rules){&report->beliefs, NO_ID}, range);
    return ok ? board_distance(board, report->space, goal, range, NULL) : INFINITY;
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
    float costs[MOST_MEMBERS][MOST_ESCAPES]; /* below zero wherever a helper can get to an exit */
    const gate *gates[MOST_MEMBERS][MOST_ESCAPES];
    int chosen[MOST_MEMBERS]; /* -1 for none */
} auction;

/* The least total cost, by dynamic programming over the sets of exits that earlier helpers could have taken.
 */
static void settle(auction *a) {
    float best[MOST_MEMBERS + 1][1 << MOST_ESCAPES] = {0};
    uint32_t sets = 1u << a->exits;

    for (uint32_t h = a->helpers; h--;)
        for (uint32_t taken = 0; taken < sets; taken++) {
            best[h][taken] = best[h + 1][taken];
            for (uint32_t e = 0, exits = bits_count(taken) <= h ? a->exits : 0; e < exits; e++)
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

/* 1 up to zero, a half at `half_at`, and toward 0 beyond. */
static float fading(float value, float half_at) {
    float share = maxf(value, 0) / half_at;
    return 1 / (1 + share * share);
}

/* When the running enemy would come to a gate. */
static double arrival(const squad *s, const gate *g) {
    return s->enemy.time + g->distance / s->enemy_speed;
}

/* An escape's worth is far above any travel, so as many as possible are covered, those are the likeliest, and
 * travel decides only who goes where. */
static void bid(team_board *board, const squad *s, const squad_place *place, const escape *escapes,
                const float *worths, auction *a) {
    const member_report *report = &place->member->report;
    float range = s->terms.range;
    uint32_t shunned =
        s->running ? NO_ID : nav_zone_at(report->space, nav_zones(s->space)->zones.items[s->zone].centre);
    bool ok = board_explore(board, report->space, report->pos,
                            (zone_rules){&report->beliefs, shunned, SHUN_RANGES * range}, 4 * range);
    for (uint32_t e = 0; e < a->exits; e++) {
        float *cost = &a->costs[a->helpers][e], least_late = INFINITY;
        *cost = INFINITY;
        for (uint32_t i = 0; ok && i < (s->running ? escapes[e].gate_count : 1) && least_late > 0; i++) {
            const gate *g = &escapes[e].gates[i];
            float worthwhile =
                s->running
                    ? (least_late - EARLY_SECONDS + (float)(arrival(s, g) - board->time)) * report->speed
                    : INFINITY;
            float travel = place->unreachable >> g->key % 32 & 1
                               ? INFINITY
                               : board_distance(board, report->space, g->post, worthwhile, NULL);
            float late = s->running
                             ? (float)(board->time + travel / report->speed - arrival(s, g)) + EARLY_SECONDS
                         : isinf(travel) ? INFINITY
                                         : 0;
            if (!(late < least_late))
                continue;
            least_late = late;
            a->gates[a->helpers][e] = g;
            if (g->key == place->gate)
                travel = travel * (1 - LOYALTY_SHARE) - LOYALTY_RADII * report->radius;
            *cost = travel - range * COVER_RANGES * worths[e] *
                                 (s->running && g->key == place->gate ? LOYALTY_WORTH : 1) *
                                 lerpf(HOPELESS_SHARE, 1, fading(late, LATE_SECONDS));
        }
    }
}

static void value_escapes(const team_board *board, const squad *s, const escape *escapes, uint32_t count,
                          float *worths) {
    bool watched = is_watched(board, &s->enemy);
    float spread = s->terms.range * (watched ? WATCHED_SPREAD : UNWATCHED_SPREAD);
    for (uint32_t e = 0; e < count; e++) {
        float share = escapes[e].is_way_out == escapes[0].is_way_out ? 1
                      : watched                                      ? WATCHED_SIDE_SHARE
                                                                     : UNWATCHED_SIDE_SHARE;
        worths[e] = s->running        ? 2 * share * fading(escapes[e].effort - escapes[0].effort, spread)
                    : e < s->size - 1 ? 2
                                      : 1;
    }
}

bool posts_assign(team_board *board, squad *s, const char *why) {
    escape escapes[MOST_ESCAPES + 1];
    float worths[MOST_ESCAPES];
    auction a = {.exits = escapes_list(board, s, s->running, escapes)};
    value_escapes(board, s, escapes, a.exits, worths);
    if (!a.exits)
        return false;
    /* If the enemy is running and the caller cannot see it, the caller is of more use at a gate too. */
    uint32_t first = !s->running || is_watched(board, &s->places[0].member->report.enemy);
    for (; first + a.helpers < s->size; a.helpers++)
        bid(board, s, &s->places[first + a.helpers], escapes, worths, &a);
    settle(&a);
    bool covered = s->running;
    for (uint32_t h = 0; h < a.helpers; h++)
        covered |= a.chosen[h] >= 0;
    if (!covered)
        return false;
    vec3 low, high;
    box_to_shun(s, s->places[0].member->report.radius, &low, &high);
    s->expected_until = 0;
    for (uint32_t i = 0; i < s->size; i++) {
        squad_place *place = &s->places[i];
        member_orders *orders = &place->member->orders;
        const gate *g =
            i >= first && a.chosen[i - first] >= 0 ? a.gates[i - first][a.chosen[i - first]] : NULL;
        place->gate = g ? g->key : NO_ID;
        if (place->told_at > board->time)
            continue;
        orders->zone = s->zone;
        orders->shuns = !s->running;
        orders->zone_low = low;
        orders->zone_high = high;
        if (!g) {
            squad_order(s, place, ROLE_ENGAGE, s->enemy.pos,
                        i ? "no exit is left for it to cover" : "it is nearest to the enemy");
            continue;
        }
        squad_order(s, place, ROLE_COVER, g->post, why);
        orders->watch = g->watch;
        s->expected_until = s->running ? fmax(s->expected_until, arrival(s, g)) : 0;
    }
    return true;
}

void posts_list_hideouts(team_board *board, squad *s) {
    escape escapes[MOST_ESCAPES + 1];
    uint32_t count = escapes_list(board, s, false, escapes);
    s->unsearched[0] = s->enemy.pos;
    s->unsearched_count = 1;
    for (uint32_t e = 0; e < count && s->unsearched_count < MOST_SEARCHED; e++) {
        uint32_t earlier = 0;
        while (escapes[earlier].zone != escapes[e].zone)
            earlier++;
        if (earlier == e && escapes[e].zone != NO_ID)
            s->unsearched[s->unsearched_count++] = nav_zones(s->space)->zones.items[escapes[e].zone].centre;
    }
}
