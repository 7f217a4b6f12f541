/* Finds the links of a side-view space: the level's portals, the steps onto and off ladders, and from each
 * track the jumps and drops. Flying is what takes the time, so there are two rounds over the level. The
 * first finds only short, safe flights. The second tries the rest, cheapest first, and does not fly one at
 * all if a chain of known links does about as well. */
#include "nav/heap.h"
#include "nav/side_flights.h"

/* A flight must save this many seconds over the known ways to the same track. */
#define WORTH_HAVING 1.0f

typedef struct {
    uint32_t from, link; /* the newest link to this track, if `from` - 1 is the track being worked on */
} way_in;

/* The cheapest known chain of links to a track. */
typedef struct {
    uint32_t from; /* the track being worked on, plus one; otherwise this is stale */
    uint32_t first, last;
    float cost;
    bool settled;
} chain;

enum { ROUNDS = 2, MANY_TRACKS = 2000 };

typedef struct {
    side_space *space;
    int round;
    side_slice (*found)[ROUNDS]; /* the links from each track */
    chain *chains;
    side_sweeper sweeper;
    way_in *ways_in;
    ARRAY(uint32_t) earlier; /* for each link, the one before it between the same tracks */
    heap order;
    bool failed;
} linker;

static void remember_link(linker *k, uint32_t number) {
    const side_link *link = &k->space->links.items[number];
    way_in *way = &k->ways_in[link->to.track];
    k->earlier.items[number] = way->from == link->from.track + 1 && way->link < number ? way->link : NO_ID;
    *way = (way_in){link->from.track + 1, number};
}

static void add_link(linker *k, const side_link *link) {
    k->failed |= k->space->links.count >= NO_LINK - k->space->portal_count - 1 ||
                 !array_push(&k->earlier, NO_ID) || !array_push(&k->space->links, *link);
    if (link->portal == NO_ID && !k->failed)
        remember_link(k, k->space->links.count - 1);
}

static float along_cost(const side_space *space, side_place a, vec2 b) {
    const side_physics *p = &space->physics;
    return space->terrain.tracks.items[a.track].ladder ? fabsf(a.feet.y - b.y) * p->speed / p->climb_speed
                                                       : fabsf(a.feet.x - b.x);
}

/* The least cost of getting from one point to another by known links. */
static float known_cost(const linker *k, side_place from, side_place to) {
    enum { MOST_COMPARED = 64 };
    const way_in *way = &k->ways_in[to.track];
    float least = INFINITY;
    const chain *known = &k->chains[to.track];
    if (known->from == from.track + 1)
        least = along_cost(k->space, k->space->links.items[known->first].from, from.feet) + known->cost +
                along_cost(k->space, k->space->links.items[known->last].to, to.feet);
    uint32_t i = way->from == from.track + 1 ? way->link : NO_ID;
    for (int n = 0; i != NO_ID && n < MOST_COMPARED; i = k->earlier.items[i], n++) {
        const side_link *link = &k->space->links.items[i];
        least = minf(least, along_cost(k->space, link->from, from.feet) + link->cost +
                                along_cost(k->space, link->to, to.feet));
    }
    return least;
}

static void extend_chains(linker *k, uint32_t source, uint32_t track) {
    const chain so_far = k->chains[track];
    for (int round = 0; round < ROUNDS; round++)
        for (uint32_t n = 0; n < k->found[track][round].count; n++) {
            uint32_t number = k->found[track][round].first + n;
            const side_link *link = &k->space->links.items[number];
            chain longer = {source + 1, number, number, link->cost}, *known = &k->chains[link->to.track];
            if (track == source) {
                remember_link(k, number);
            } else {
                longer.first = so_far.first;
                longer.cost += so_far.cost +
                               along_cost(k->space, k->space->links.items[so_far.last].to, link->from.feet);
            }
            /* A link that may well fail is no reason to do without another. */
            if (link->risk >= RISK_HIGH || link->to.track == source ||
                (known->from == source + 1 && known->cost <= longer.cost))
                continue;
            *known = longer;
            k->failed |= !heap_push(&k->order, longer.cost, link->to.track);
        }
}

/* Dijkstra's algorithm over the tracks near `source`. */
static void find_chains(linker *k, uint32_t source) {
    enum { MOST_TRACKS = 48 };
    extend_chains(k, source, source);
    for (uint32_t left = MOST_TRACKS + k->order.count; left && k->order.count;) {
        uint32_t track = heap_pop(&k->order);
        if (k->chains[track].settled)
            continue;
        k->chains[track].settled = true;
        extend_chains(k, source, track);
        left--;
    }
    k->order.count = 0;
}

static bool is_short(const side_physics *p, const side_stage *stage, vec2 from, vec2 to) {
    float rise_time = p->launch / p->gravity;
    return stage->seconds < 2.4f * rise_time &&
           fabsf(to.x - from.x) < 0.7f * p->speed * maxf(stage->seconds, rise_time);
}

static void try_flight(linker *k, uint32_t track, const side_landing *landing, float aim) {
    const side_sweeper *w = &k->sweeper;
    const side_physics *p = &k->space->physics;
    const side_start *start = &w->starts.items[w->stages.items[landing->stage].start];
    side_place from = {track, v2(range_clamp(start->x, aim), start->y)},
               to = {landing->track, v2(aim, landing->y)};
    if (start->timing.rise == 0)
        from.feet.x = range_clamp(k->space->terrain.tracks.items[track].along, range_middle(start->x));
    if (!k->round && !is_short(p, &w->stages.items[landing->stage], from.feet, to.feet))
        return;
    float saving = known_cost(k, from, to) - (k->round ? 1.5f : 1) * side_flight_cost(w, landing) -
                   WORTH_HAVING * p->speed;
    /* A vast level does without the short cuts of the second round. */
    if (k->round && k->space->terrain.tracks.count > MANY_TRACKS && saving < side_risk_cost(p, RISK_HIGH))
        return;
    side_link link = {.risk = RISK_NONE, .portal = NO_ID};
    while (link.risk < (k->round ? RISK_IMPOSSIBLE : RISK_SOME) && side_risk_cost(p, link.risk) < saving)
        link.risk++;
    if (link.risk > RISK_NONE && side_prove_flight(w, track, landing, aim, &link) &&
        link.cost + WORTH_HAVING / 2 * p->speed < known_cost(k, link.from, link.to))
        add_link(k, &link);
}

/* Aims at the safe part of the landing that takes least steering. If that is a long stretch, as with one
 * floor over another, it gets several links. */
static void try_landing(linker *k, uint32_t track, const side_landing *landing) {
    const side_terrain *t = &k->space->terrain;
    side_range idle = k->sweeper.stages.items[landing->stage].idle, safe = side_safe_range(t, landing->track);
    if (t->tracks.items[landing->track].ladder) {
        try_flight(k, track, landing, landing->x.low);
        return;
    }
    if (t->tracks.items[landing->track].ledges.count > 1 && range_width(range_meet(landing->x, safe)) < 0)
        safe = landing->x;
    safe = range_meet(safe,
                      range_inset(t->tracks.items[landing->track].along, 0.4f * t->radius, 0.4f * t->radius));
    safe.high = maxf(safe.low, safe.high);
    side_range near = range_grown(landing->x, 2 * t->radius);
    side_range aims = {range_clamp(safe, range_clamp(near, idle.low)),
                       range_clamp(safe, range_clamp(near, idle.high))};
    int count = 1 + (int)minf(range_width(aims) / (WORTH_HAVING * k->space->physics.speed), 16);
    for (int i = 0; i < count; i++)
        try_flight(k, track, landing, lerpf(aims.low, aims.high, (i + 0.5f) / count));
}

static void forget_sweeps(linker *k) {
    k->failed |= k->sweeper.failed;
    k->sweeper.starts.count = k->sweeper.stages.count = k->sweeper.landings.count = 0;
}

static void try_landings(linker *k, uint32_t track) {
    const side_sweeper *w = &k->sweeper;
    for (uint32_t i = 0; i < w->landings.count; i++)
        if (w->landings.items[i].track != track)
            k->failed |= !heap_push(&k->order, side_flight_cost(w, &w->landings.items[i]), i);
    while (k->order.count)
        try_landing(k, track, &w->landings.items[heap_pop(&k->order)]);
    forget_sweeps(k);
}

static void add_rung(linker *k, side_place from, side_place to) {
    float cost = v2_distance(from.feet, to.feet) + 0.1f * k->space->physics.speed;
    add_link(k, &(side_link){LINK_RUNG, CROSS_LADDER, RISK_NONE, NO_ID, from, to, cost, from.feet.y});
}

/* Adds the step between a ledge and a ladder that passes it, if they are near enough. */
static void link_rung(linker *k, const side_ledge *ledge, uint32_t track, bool onto) {
    const side_terrain *t = &k->space->terrain;
    const side_track *ladder = &t->tracks.items[track];
    if (k->round || ledge->track == NO_ID ||
        !range_holds(range_grown(ladder->along, t->blur + 0.02f * t->height), ledge->y) ||
        fabsf(range_clamp(ledge->x, ladder->x) - ladder->x) > 1.25f * ladder->grip)
        return;
    side_place floor =
        side_track_place(t, ledge->track, range_clamp(side_safe_range(t, ledge->track), ladder->x));
    side_place rung = side_track_place(t, track, ledge->y);
    add_rung(k, onto ? floor : rung, onto ? rung : floor);
}

static void link_platform(linker *k, uint32_t track) {
    enum { MOST_LANDINGS_AT_ONCE = 4096 };
    const side_terrain *t = &k->space->terrain;
    const side_physics *p = &k->space->physics;
    side_slice ledges = t->tracks.items[track].ledges;
    side_sweep_drops(&k->sweeper, track, false);
    side_sweep_drops(&k->sweeper, track, true);
    float stretch = maxf(8 * p->speed * p->launch / p->gravity, 16 * t->radius), swept = -INFINITY;
    for (uint32_t i = 0; i < ledges.count; i++) {
        const side_ledge *ledge = &t->ledges.items[t->track_ledges.items[ledges.first + i]];
        side_slice ladders = t->rooms.items[ledge->room].ladders;
        for (uint32_t n = 0; n < ladders.count; n++)
            link_rung(k, ledge, t->room_ladders.items[ladders.first + n], true);
        /* The stairs of a slope are only sampled. */
        if (range_width(ledge->x) < t->radius && ledge->x.high < swept + 2 * t->radius &&
            i + 1 < ledges.count)
            continue;
        swept = ledge->x.high;
        int pieces = (int)ceilf(range_width(ledge->x) / stretch);
        for (int n = 0; n < pieces; n++) {
            side_range x = {lerpf(ledge->x.low, ledge->x.high, (float)n / pieces),
                            lerpf(ledge->x.low, ledge->x.high, (float)(n + 1) / pieces)};
            side_sweep_jumps(&k->sweeper, ledge->room, x, ledge->y);
            if (k->sweeper.landings.count > MOST_LANDINGS_AT_ONCE)
                try_landings(k, track);
        }
    }
    try_landings(k, track);
}

static void link_ladder(linker *k, uint32_t track) {
    const side_terrain *t = &k->space->terrain;
    const side_track *ladder = &t->tracks.items[track];
    uint32_t number = side_room_at(t, v2(ladder->x, ladder->along.low), 0), lowest = number;
    while (number != NO_ID) {
        const side_room *room = &t->rooms.items[lowest = number];
        for (uint32_t i = 0; i < room->ledges.count; i++)
            link_rung(k, &t->ledges.items[room->ledges.first + i], track, false);
        number = room->bottom < ladder->along.high ? side_room_below(t, room, ladder->x) : NO_ID;
    }
    side_range x = range_grown((side_range){ladder->x, ladder->x}, 0.01f * t->radius);
    if (lowest != NO_ID && t->rooms.items[lowest].bottom > ladder->along.high)
        side_sweep(&k->sweeper, (side_start){lowest, t->rooms.items[lowest].x, ladder->along.high},
                   ladder->x);
    float spacing = maxf(side_jump_height(&k->space->physics), t->height) / (k->round ? 3.f : 1.f);
    /* A ladder that is vast beside the body gets its take-offs further apart. */
    enum { MOST_TAKE_OFFS = 128 };
    spacing = maxf(spacing, range_width(ladder->along) / MOST_TAKE_OFFS);
    int count = (int)(range_width(ladder->along) / spacing) + 1;
    for (int i = 0; i < count; i++) {
        float y = minf(ladder->along.low + 0.3f * t->height + i * spacing, ladder->along.high);
        uint32_t room = side_room_at(t, v2(ladder->x, y), 0);
        if (room != NO_ID)
            side_sweep_jumps(&k->sweeper, room, x, y);
    }
    try_landings(k, track);
}

static bool fly_portal(linker *k, side_link *link) {
    const side_terrain *t = &k->space->terrain;
    side_sweeper *w = &k->sweeper;
    side_place from = link->from, to = link->to;
    const side_ledge *ledge = &t->ledges.items[side_track_ledge(t, from.track, from.feet.x)];
    side_range near = range_grown((side_range){from.feet.x, from.feet.x}, 4 * t->radius);
    side_sweep_jumps(w, ledge->room, range_meet(near, ledge->x), ledge->y);
    if (range_holds(near, t->tracks.items[from.track].along.low))
        side_sweep_drops(w, from.track, false);
    if (range_holds(near, t->tracks.items[from.track].along.high))
        side_sweep_drops(w, from.track, true);
    side_link best = {.cost = INFINITY};
    for (uint32_t i = 0; i < w->landings.count; i++) {
        const side_landing *landing = &w->landings.items[i];
        float aim = range_clamp(side_safe_range(t, to.track), range_clamp(landing->x, to.feet.x));
        side_link flown = {.risk = RISK_IMPOSSIBLE, .portal = link->portal};
        if (landing->track == to.track &&
            (from.track != to.track || fabsf(aim - to.feet.x) < 2 * t->radius) &&
            side_prove_flight(w, from.track, landing, aim, &flown) && flown.cost < best.cost)
            best = flown;
    }
    forget_sweeps(k);
    if (best.cost < INFINITY)
        *link = best;
    return best.cost < INFINITY;
}

/* Whether a body could drop through the floor here, in a game that lets it. */
static bool drops_through(const side_terrain *t, const side_link *link) {
    const side_ledge *ledge = &t->ledges.items[side_track_ledge(t, link->from.track, link->from.feet.x)];
    return link->to.feet.y > ledge->y &&
           side_room_below(t, &t->rooms.items[ledge->room], link->from.feet.x) != NO_ID;
}

/* False if it is a jump or a drop that the body cannot make. */
static bool link_portal(linker *k, const level_portal *portal, uint32_t number, side_place from,
                        side_place to) {
    side_space *space = k->space;
    float length = v2_distance(from.feet, to.feet);
    side_link link = {LINK_PORTAL, portal->how, RISK_NONE, number,
                      from,        to,          length,    minf(from.feet.y, to.feet.y)};
    bool flight =
        portal->how == CROSS_JUMP || (portal->how == CROSS_DROP && !drops_through(&space->terrain, &link));
    if (flight && !portal->press && !fly_portal(k, &link))
        return false;
    if (portal->how == CROSS_TELEPORT)
        link.cost = space->terrain.radius;
    if (portal->how == CROSS_LIFT) /* it is slower than running, and has to be waited for */
        link.cost = 1.5f * length + 1.5f * space->physics.speed;
    link.cost += portal->cost;
    space->teleports |= link.cost < length;
    add_link(k, &link);
    return true;
}

/* The floor nearest to a portal's end. A lift may stop between two, and then serves both. */
static int find_floors(const side_terrain *t, const level_portal *portal, vec3 end, side_place out[2]) {
    vec2 feet = side_feet(t, end);
    if (!side_nearest_place(t, feet, false, &out[0]))
        return 0;
    float gap = feet.x - out[0].feet.x;
    if (portal->how != CROSS_LIFT || gap == 0)
        return 1;
    vec2 across = v2(feet.x + 1.5f * gap, out[0].feet.y);
    return side_nearest_place(t, across, false, &out[1]) && out[1].track != out[0].track &&
                   v2_distance(out[1].feet, across) < t->radius
               ? 2
               : 1;
}

static bool link_portals(linker *k, const level *l, bool estimated, fault *err) {
    const side_terrain *t = &k->space->terrain;
    const side_physics *p = &k->space->physics;
    for (uint32_t i = 0; i < l->portals.count; i++) {
        const level_portal *portal = &l->portals.items[i];
        side_place entries[2], exits[2];
        int entry_count = find_floors(t, portal, portal->entry, entries);
        int exit_count = find_floors(t, portal, portal->exit, exits);
        for (int n = 0; n < entry_count * exit_count; n++) {
            side_place entry = entries[n / exit_count], exit = exits[n % exit_count];
            if (!link_portal(k, portal, i, entry, exit) && !estimated && !k->failed)
                return fail(
                    err, "bad_level",
                    "level.portals[%u] is an impossible %s: it goes %g across and %g %s, and this body "
                    "jumps %g high and about %.4g across, if nothing is in the way; move its ends, or "
                    "make it an \"action\" portal",
                    i, crossing_names[portal->how], fabsf(exit.feet.x - entry.feet.x),
                    fabsf(exit.feet.y - entry.feet.y), exit.feet.y < entry.feet.y ? "up" : "down",
                    side_jump_height(p),
                    p->speed * (p->launch / p->gravity + side_fall_time(p, side_jump_height(p))));
            if (!portal->one_way && (portal->how != CROSS_DROP || !portal->press))
                (void)link_portal(k, portal, i, exit, entry);
        }
    }
    return true;
}

bool side_find_links(side_space *space, const level *l, bool estimated, fault *err) {
    const side_terrain *t = &space->terrain;
    linker k = {.space = space, .ways_in = calloc((size_t)t->tracks.count + 1, sizeof *k.ways_in)};
    k.found = calloc((size_t)t->tracks.count + 1, sizeof *k.found);
    k.chains = calloc((size_t)t->tracks.count + 1, sizeof *k.chains);
    k.failed = !side_sweeper_init(&k.sweeper, t, &space->physics) || !k.ways_in || !k.found || !k.chains;
    bool possible = k.failed || link_portals(&k, l, estimated, err);
    for (; k.round < ROUNDS && possible; k.round++)
        for (uint32_t i = 0; i < t->tracks.count && !k.failed; i++) {
            uint32_t first = space->links.count;
            k.sweeper.air_jumps = k.round ? space->physics.air_jumps : 0;
            if (k.round)
                find_chains(&k, i);
            (t->tracks.items[i].ladder ? link_ladder : link_platform)(&k, i);
            k.found[i][k.round] = (side_slice){first, space->links.count - first};
        }
    free(k.found);
    free(k.chains);
    side_sweeper_deinit(&k.sweeper);
    free(k.ways_in);
    array_free(&k.earlier);
    array_free(&k.order);
    return possible && (!k.failed || fail_memory(err));
}
