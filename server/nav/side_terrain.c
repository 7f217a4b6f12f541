/* Chains ledges into platforms, finds the ladders, and looks places up. */
#include "nav/side_terrain.h"

/* Sets `found` to the first of `count` items for which `beyond`, a test on item `at`, holds. */
#define SEARCH(found, count, beyond) \
    uint32_t found = 0; \
    for (uint32_t limit = (count); (found) < limit;) { \
        uint32_t at = ((found) + limit) / 2; \
        if (beyond) \
            limit = at; \
        else \
            (found) = at + 1; \
    }

uint32_t side_band_at(const side_terrain *t, float y) {
    SEARCH(next, t->bands.count, t->bands.items[at].top >= y)
    return next ? next - 1 : 0;
}

static float gap_to(side_range r, float value) {
    return fabsf(value - range_clamp(r, value));
}

uint32_t side_room_at(const side_terrain *t, vec2 feet, float slack) {
    uint32_t best = NO_ID, last = side_band_at(t, feet.y + slack);
    float least = slack;
    for (uint32_t band = side_band_at(t, feet.y - slack); band <= last; band++) {
        side_slice slice = t->bands.items[band].rooms;
        SEARCH(i, slice.count, t->rooms.items[t->band_rooms.items[slice.first + at]].x.high >= feet.x - slack)
        for (; i < slice.count; i++) {
            uint32_t number = t->band_rooms.items[slice.first + i];
            const side_room *room = &t->rooms.items[number];
            if (room->x.low > feet.x + slack)
                break;
            float gap = maxf(gap_to(room->x, feet.x), gap_to((side_range){room->top, room->bottom}, feet.y));
            gap += room->hurts ? slack * 0.9f : 0;
            if (gap < least || (gap == least && best == NO_ID)) {
                least = gap;
                best = number;
            }
        }
    }
    return best;
}

uint32_t side_room_below(const side_terrain *t, const side_room *room, float x) {
    const side_room *below = t->rooms.items + room->below.first;
    SEARCH(i, room->below.count, below[at].x.high >= x)
    return i < room->below.count && below[i].x.low <= x ? room->below.first + i : NO_ID;
}

uint32_t side_room_above(const side_terrain *t, const side_room *room, float x) {
    const uint32_t *above = t->rooms_by_bottom.items + room->above.first;
    SEARCH(i, room->above.count, t->rooms.items[above[at]].x.high >= x)
    return i < room->above.count && t->rooms.items[above[i]].x.low <= x ? above[i] : NO_ID;
}

static uint32_t first_ledge_reaching(const side_terrain *t, side_slice slice, float x) {
    SEARCH(i, slice.count, t->ledges.items[slice.first + at].x.high >= x)
    return slice.first + i;
}

uint32_t side_room_ledge(const side_terrain *t, const side_room *room, float x) {
    uint32_t i = first_ledge_reaching(t, room->ledges, x);
    return i < room->ledges.first + room->ledges.count && t->ledges.items[i].x.low <= x ? i : NO_ID;
}

uint32_t side_ledge_under(const side_terrain *t, uint32_t room, float x) {
    for (; room != NO_ID && !t->rooms.items[room].hurts;
         room = side_room_below(t, &t->rooms.items[room], x)) {
        uint32_t ledge = side_room_ledge(t, &t->rooms.items[room], x);
        if (ledge != NO_ID)
            return ledge;
    }
    return NO_ID;
}

uint32_t side_track_ledge(const side_terrain *t, uint32_t track, float x) {
    side_slice slice = t->tracks.items[track].ledges;
    const uint32_t *ledges = t->track_ledges.items + slice.first;
    SEARCH(i, slice.count - 1, t->ledges.items[ledges[at]].x.high >= x)
    return ledges[i];
}

side_place side_track_place(const side_terrain *t, uint32_t track, float along) {
    const side_track *on = &t->tracks.items[track];
    along = range_clamp(on->along, along);
    return (side_place){track, on->ladder ? v2(on->x, along)
                                          : v2(along, t->ledges.items[side_track_ledge(t, track, along)].y)};
}

side_range side_safe_range(const side_terrain *t, uint32_t track) {
    static const float radii[] = {[END_WALL] = 0.02f, [END_OPEN] = 1.5f, [END_HAZARD] = 0.9f};
    const side_track *on = &t->tracks.items[track];
    return on->ladder
               ? on->along
               : range_inset(on->along, radii[on->ends[0]] * t->radius, radii[on->ends[1]] * t->radius);
}

typedef struct {
    vec2 from;
    float distance;
    side_place place;
} nearest;

static void consider(nearest *n, uint32_t track, vec2 feet, float handicap) {
    float distance = v2_distance(feet, n->from) + handicap;
    if (track != NO_ID && distance < n->distance)
        *n = (nearest){n->from, distance, {track, feet}};
}

static void consider_band(const side_terrain *t, nearest *n, const side_band *band, bool ladders_too) {
    uint32_t end = band->ledges.first + band->ledges.count;
    for (uint32_t i = first_ledge_reaching(t, band->ledges, n->from.x - n->distance);
         i < end && t->ledges.items[i].x.low < n->from.x + n->distance; i++) {
        const side_ledge *ledge = &t->ledges.items[i];
        consider(n, ledge->track, v2(range_clamp(ledge->x, n->from.x), ledge->y), 0);
    }
    if (!ladders_too || t->tracks.count == t->platform_count)
        return;
    const uint32_t *rooms = t->band_rooms.items + band->rooms.first;
    SEARCH(i, band->rooms.count, t->rooms.items[rooms[at]].x.high >= n->from.x - n->distance)
    for (; i < band->rooms.count && t->rooms.items[rooms[i]].x.low < n->from.x + n->distance; i++) {
        side_slice ladders = t->rooms.items[rooms[i]].ladders;
        for (uint32_t k = 0; k < ladders.count; k++) {
            side_place place = side_track_place(t, t->room_ladders.items[ladders.first + k], n->from.y);
            consider(n, place.track, place.feet, t->height / 2); /* a floor is the better place to be */
        }
    }
}

bool side_nearest_place(const side_terrain *t, vec2 feet, bool ladders_too, side_place *out) {
    nearest n = {feet, INFINITY, {NO_ID}};
    const side_band *bands = t->bands.items;
    uint32_t down = side_band_at(t, feet.y), up = down;
    for (;;) {
        float below = down < t->bands.count ? bands[down].top - feet.y : INFINITY;
        float above = up ? feet.y - bands[up].top : INFINITY;
        if (!(minf(below, above) < n.distance))
            break;
        consider_band(t, &n, &bands[below <= above ? down++ : --up], ladders_too);
    }
    *out = n.place;
    return n.place.track != NO_ID;
}

/* Whether a body walks from one ledge to the next: over a crack, or up or down one stair of a slope. */
static bool leads_to(const side_terrain *t, const side_ledge *a, const side_ledge *b) {
    float gap = b->x.low - a->x.high, rise = fabsf(a->y - b->y);
    if (a->room == b->room)
        return gap > 0 && gap < 0.1f * t->radius;
    bool broad = maxf(range_width(a->x), range_width(b->x)) > 1.5f * t->blur;
    return gap == 0 && rise <= 1.01f * t->step + (broad ? t->blur : 0);
}

static void chain_ledges(side_terrain *t) {
    float reach = 1.01f * (t->step + t->blur);
    for (uint32_t i = 0, first = 0, last = 0; i < t->ledges.count; i++) {
        side_ledge *ledge = &t->ledges.items[i];
        if (!i || ledge->y != ledge[-1].y) {
            first = side_band_at(t, ledge->y - reach);
            last = side_band_at(t, ledge->y + reach);
        }
        for (uint32_t band = first; band <= last && ledge->next == NO_ID; band++) {
            side_slice slice = t->bands.items[band].ledges;
            uint32_t k = first_ledge_reaching(t, slice, nextafterf(ledge->x.high, INFINITY));
            if (k < slice.first + slice.count && t->ledges.items[k].previous == NO_ID &&
                leads_to(t, ledge, &t->ledges.items[k])) {
                ledge->next = k;
                t->ledges.items[k].previous = i;
            }
        }
    }
}

static side_end end_of(const side_terrain *t, const side_ledge *ledge, bool right) {
    const side_room *room = &t->rooms.items[ledge->room];
    if (right ? ledge->x.high < room->x.high : ledge->x.low > room->x.low)
        return END_OPEN;
    return (right ? room->hurts_right : room->hurts_left) ? END_HAZARD : END_WALL;
}

static bool find_platforms(side_terrain *t) {
    if (!array_reserve(&t->track_ledges, t->ledges.count))
        return false;
    chain_ledges(t);
    for (uint32_t i = 0; i < t->ledges.count; i++) {
        const side_ledge *first = &t->ledges.items[i], *last = first;
        if (first->previous != NO_ID)
            continue;
        while (last->next != NO_ID)
            last = &t->ledges.items[last->next];
        side_track track = {.along = {first->x.low, last->x.high},
                            .abyss = first->y == t->bottom && first == last,
                            .ends = {end_of(t, first, false), end_of(t, last, true)},
                            .ledges = {t->track_ledges.count, 0}};
        if (range_width(track.along) < 3.5f * t->blur &&
            (track.ends[0] == END_OPEN || track.ends[1] == END_OPEN))
            continue;
        for (uint32_t k = i; k != NO_ID; k = t->ledges.items[k].next, track.ledges.count++) {
            t->ledges.items[k].track = t->tracks.count;
            t->track_ledges.items[t->track_ledges.count++] = k;
        }
        if (!array_push(&t->tracks, track))
            return false;
    }
    t->platform_count = t->tracks.count;
    return true;
}

static uint32_t safe_room_at(const side_terrain *t, uint32_t band, float x) {
    if (band + 1 >= t->bands.count)
        return NO_ID;
    uint32_t room = side_room_at(t, v2(x, t->bands.items[band + 1].top), 0);
    return room != NO_ID && !t->rooms.items[room].hurts ? room : NO_ID;
}

/* Adds the stretches of one upright line of rungs along which the body fits. */
static bool add_ladder(side_terrain *t, side_range across, side_range down) {
    /* A body that is wider than its ladder climbs off-centre beside a wall. */
    float x = range_middle(across), y = minf(range_middle(down) + t->height / 2, down.high);
    uint32_t room = side_room_at(t, v2(x, y), t->radius);
    if (room != NO_ID)
        x = range_clamp(
            across,
            range_clamp(range_inset(t->rooms.items[room].x, 0.02f * t->radius, 0.02f * t->radius), x));
    down.high += 0.4f * t->height;
    side_track track = {.ladder = true, .x = x, .grip = maxf(0.4f * range_width(across), 0.3f * t->radius)};
    uint32_t last = side_band_at(t, down.high);
    for (uint32_t band = side_band_at(t, down.low); band <= last; band++) {
        if (safe_room_at(t, band, x) == NO_ID)
            continue;
        float top = t->bands.items[band].top;
        while (band < last && safe_room_at(t, band + 1, x) != NO_ID)
            band++;
        track.along = range_meet(down, (side_range){top + 1e-3f * t->height, t->bands.items[band + 1].top});
        if (range_width(track.along) > t->height / 4 && !array_push(&t->tracks, track))
            return false;
    }
    return true;
}

/* Whether the ladder cells of a row run from `first` to `last` exactly. */
static bool is_rung(const level_grid *grid, int row, int first, int last) {
    for (int i = first - 1; i <= last + 1; i++)
        if (!(grid_tile(grid, i, row) & TILE_LADDER) != (i < first || i > last))
            return false;
    return true;
}

static bool find_ladders(side_terrain *t, const level_grid *grid) {
    for (int row = 0; row < grid->height; row++)
        for (int first = 0; first < grid->width; first++) {
            if (!(grid_tile(grid, first, row) & TILE_LADDER))
                continue;
            int last = first, below = row + 1;
            while (grid_tile(grid, last + 1, row) & TILE_LADDER)
                last++;
            if (!is_rung(grid, row - 1, first, last)) {
                while (is_rung(grid, below, first, last))
                    below++;
                float left = grid->origin.x + first * grid->cell_size.x;
                float width = (last + 1 - first) * grid->cell_size.x;
                int lines = (int)ceilf(width / maxf(6 * t->radius, grid->cell_size.x) - 0.01f);
                side_range down = {grid->origin.y + row * grid->cell_size.y,
                                   grid->origin.y + below * grid->cell_size.y};
                for (int i = 0; i < lines; i++)
                    if (!add_ladder(t, (side_range){left + width * i / lines, left + width * (i + 1) / lines},
                                    down))
                        return false;
            }
            first = last;
        }
    return true;
}

/* Counts each room's ladders, or with `fill` lists them. */
static void visit_ladder_rooms(side_terrain *t, bool fill) {
    for (uint32_t i = t->platform_count; i < t->tracks.count; i++) {
        const side_track *ladder = &t->tracks.items[i];
        uint32_t number = side_room_at(t, v2(ladder->x, ladder->along.low), 0);
        while (number != NO_ID) {
            side_room *room = &t->rooms.items[number];
            if (fill)
                t->room_ladders.items[room->ladders.first + room->ladders.count] = i;
            room->ladders.count++;
            number = room->bottom < ladder->along.high ? side_room_below(t, room, ladder->x) : NO_ID;
        }
    }
}

bool side_terrain_find_tracks(side_terrain *t, const level_grid *grid) {
    if (!find_platforms(t) || !find_ladders(t, grid))
        return false;
    visit_ladder_rooms(t, false);
    uint32_t total = 0;
    for (uint32_t i = 0; i < t->rooms.count; i++) {
        uint32_t count = t->rooms.items[i].ladders.count;
        t->rooms.items[i].ladders = (side_slice){total, 0};
        total += count;
    }
    if (!array_reserve(&t->room_ladders, total))
        return false;
    t->room_ladders.count = total;
    visit_ladder_rooms(t, true);
    return true;
}
