/* Gets a body onto the lattice, and from a site to the corners around it. */
#include "nav/lattice.h"

static double lattice_coordinate(const lattice *l, int axis, float value) {
    double at = (value - l->origin[axis]) * l->per_unit[axis],
           last = (axis ? l->free.height : l->free.width) - 1;
    return at > 0 ? (at < last ? at : last) : 0;
}

site lattice_round(const lattice *l, vec2 pos) {
    return (site){(uint16_t)(lattice_coordinate(l, 0, pos.x) + 0.5),
                  (uint16_t)(lattice_coordinate(l, 1, pos.y) + 0.5)};
}

bool lattice_stand(const lattice *l, vec2 pos, foothold *out) {
    site s = lattice_round(l, pos);
    if (l->cell_centres) {
        if (!bits_get(&l->free, s.x, s.y))
            return false;
        vec2 off = v2_sub(pos, lattice_place(l, s));
        *out = (foothold){pos, s};
        return (fabsf(off.x) <= l->slack.x && fabsf(off.y) <= l->slack.y) ||
               walls_distance(l->walls, pos) > l->radius * 1.001f ||
               walls_clear(l->walls, pos, pos, l->radius);
    }
    if (walls_cover(l->walls, pos) || !walls_clear(l->walls, pos, pos, l->radius))
        return false;
    static const int around[3] = {0, -1, 1};
    for (int i = 0; i < 9; i++) {
        int column = s.x + around[i % 3], row = s.y + around[i / 3];
        if (column < 0 || row < 0 || column >= l->free.width || row >= l->free.height ||
            !bits_get(&l->free, column, row))
            continue;
        *out = (foothold){pos, {(uint16_t)column, (uint16_t)row}};
        vec2 place = lattice_place(l, out->site);
        if (v2_distance(place, pos) == 0 || walls_clear(l->walls, pos, place, l->radius))
            return true;
    }
    return false;
}

/* Looks along the rows outward from `pos`, until they are further off than the best site so far. */
site lattice_nearest_site(const lattice *l, vec2 pos) {
    site found = lattice_round(l, pos);
    if (bits_get(&l->free, found.x, found.y))
        return found;
    int column = (int)lattice_coordinate(l, 0, pos.x), row = (int)lattice_coordinate(l, 1, pos.y);
    int last = l->free.width - 1;
    double best = INFINITY;
    found = l->runs[0].first;
    for (int away = 0, open = 3; open; away++)
        for (int half = 0; half < 2; half++) {
            int y = half ? row + 1 + away : row - away;
            double dy = l->origin[1] + y * l->pitch[1] - pos.y;
            if (y < 0 || y >= l->free.height || !(dy * dy < best))
                open &= ~(1 << half);
            if (!(open >> half & 1))
                continue;
            const uint64_t *words = bits_row(&l->free, y);
            int sides[2] = {bits_previous(words, column, 0, SKIP_CLEAR),
                            bits_next(words, column + 1, last, SKIP_CLEAR)};
            for (int i = 0; i < 2; i++) {
                double dx = l->origin[0] + sides[i] * l->pitch[0] - pos.x;
                if (sides[i] >= 0 && sides[i] <= last && dx * dx + dy * dy < best) {
                    best = dx * dx + dy * dy;
                    found = (site){(uint16_t)sides[i], (uint16_t)y};
                }
            }
        }
    return found;
}

/* Moves from a site toward `wanted`, one axis after the other, as far as the body can walk straight back. */
static vec2 slide_toward(const lattice *l, vec2 from, vec2 wanted) {
    vec2 at = from;
    for (int axis = 0; axis < 2; axis++) {
        float pitch = (float)l->pitch[axis], most = l->cell_centres ? pitch * 0.499f : pitch;
        float whole = clampf(axis ? wanted.y - at.y : wanted.x - at.x, -most, most);
        vec2 step = axis ? v2(0, whole) : v2(whole, 0);
        for (int halvings = 0; halvings < 7 && whole != 0; halvings++, step = v2_scale(step, 0.5f))
            if (walls_clear(l->walls, from, v2_add(at, step), l->radius * 1.001f)) {
                at = v2_add(at, step);
                if (!halvings)
                    break;
            }
    }
    return at;
}

bool lattice_nearest(const lattice *l, vec2 pos, foothold *out) {
    if (lattice_stand(l, pos, out))
        return true;
    if (!l->island_count)
        return false;
    out->site = lattice_nearest_site(l, pos);
    out->pos = slide_toward(l, lattice_place(l, out->site), pos);
    return true;
}

site lattice_random_site(const lattice *l, uint32_t island, rng *random) {
    uint32_t low = island == NO_ID ? 0 : l->first_runs[island];
    uint32_t high = l->first_runs[island == NO_ID ? l->island_count : island + 1];
    uint32_t before = l->runs[low].sites_before;
    uint32_t pick = before + rng_below(random, l->runs[high].sites_before - before);
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(l->runs[middle].sites_before <= pick ? &low : &high) = middle;
    }
    site_run run = l->runs[low];
    return (site){(uint16_t)(run.first.x + pick - run.sites_before), run.first.y};
}

static inline bool note_corner(const lattice *l, site from, int x, int y, corner_links *out) {
    site to = {(uint16_t)x, (uint16_t)y};
    return !bits_get(&l->corners, x, y) ||
           array_push(out, (corner_link){lattice_corner(l, to), lattice_distance(l, from, to)});
}

enum { FAR_SITES = 512 };

/* How many steps along a line it is from `at` to the first stop; more than `most` if it is further. */
static inline int steps_to_stop(const uint64_t *line, int at, int step, int most) {
    return step > 0 ? bits_next(line, at + 1, at + most, SKIP_CLEAR) - at
                    : at - bits_previous(line, at - 1, at - most, SKIP_CLEAR);
}

/* Every line starts and ends with a stop. */
static inline bool stop_within(const uint64_t *line, int at, int step, int most) {
    return step > 0 ? bits_any(line, at + 1, at + most) : at <= most || bits_any(line, at - most, at - 1);
}

/* The same as steps_to_stop() with no `most`, passing over 4,096 sites of open ground at a time. */
static int steps_to_far_stop(const lattice *l, int axis, int number, int at, int step) {
    const uint64_t *line = bits_row(&l->stops[axis], number), *words = bits_row(&l->stop_words[axis], number);
    int word = (at + step) >> 6, in_word = step > 0 ? word * 64 + 63 - at : at - word * 64;
    int steps = steps_to_stop(line, at, step, in_word);
    if (steps <= in_word)
        return steps;
    word += step * steps_to_stop(words, word, step, step > 0 ? l->stop_words[axis].width - 1 - word : word);
    return step > 0 ? word * 64 + __builtin_ctzll(line[word]) - at
                    : at - (word * 64 + 63 - __builtin_clzll(line[word]));
}

/* False if the first stop is further than `most`. */
static inline bool find_stop(const lattice *l, int axis, int number, int at, int step, int most, int *steps) {
    const uint64_t *line = bits_row(&l->stops[axis], number);
    if (most > FAR_SITES)
        return (*steps = steps_to_far_stop(l, axis, number, at, step)) <= most;
    if (!stop_within(line, at, step, most))
        return false;
    *steps = steps_to_stop(line, at, step, most);
    return true;
}

/* Walks one diagonal and looks along both axes from each site, never further than from the site before: what
 * lies beyond is hidden, or is reached as quickly through a corner already found. Returns the sites walked.
 */
static inline int scan_quadrant(const lattice *l, site from, int dx, int dy, int most_x, int most_y,
                                corner_links *out, bool *ok) {
    int x = from.x, y = from.y, walked = 0;
    while (bits_get(&l->free, x + dx, y) && bits_get(&l->free, x, y + dy)) {
        x += dx;
        y += dy;
        walked++;
        const uint64_t *row = bits_row(&l->stops[0], y);
        if (row[x >> 6] >> (x & 63) & 1) {
            *ok &= note_corner(l, from, x, y, out);
            break;
        }
        int steps;
        if (find_stop(l, 0, y, x, dx, most_x, &steps)) {
            *ok &= note_corner(l, from, x + dx * steps, y, out);
            most_x = steps - 1;
        }
        if (find_stop(l, 1, x, y, dy, most_y, &steps)) {
            *ok &= note_corner(l, from, x, y + dy * steps, out);
            most_y = steps - 1;
        }
    }
    return walked;
}

int lattice_scan(const lattice *l, site from, bool onward, corner_links *out) {
    const uint64_t *row = bits_row(&l->stops[0], from.y), *column = bits_row(&l->stops[1], from.x);
    int right = steps_to_stop(row, from.x, 1, l->free.width), left = steps_to_stop(row, from.x, -1, from.x);
    int down = steps_to_stop(column, from.y, 1, l->free.height);
    bool ok =
        note_corner(l, from, from.x + right, from.y, out) && note_corner(l, from, from.x, from.y + down, out);
    int walked = scan_quadrant(l, from, 1, 1, right - 1, down - 1, out, &ok);
    walked += scan_quadrant(l, from, -1, 1, left - 1, down - 1, out, &ok);
    if (!onward) {
        int up = steps_to_stop(column, from.y, -1, from.y);
        ok = ok && note_corner(l, from, from.x, from.y, out) &&
             note_corner(l, from, from.x - left, from.y, out) &&
             note_corner(l, from, from.x, from.y - up, out);
        walked += scan_quadrant(l, from, 1, -1, right - 1, up - 1, out, &ok);
        walked += scan_quadrant(l, from, -1, -1, left - 1, up - 1, out, &ok);
    }
    return ok ? 1 + walked / 8 : 0;
}
