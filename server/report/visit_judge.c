/* Tells what bots did not reach from what they could not: it plans routes from where the bots began. */
#include "report/visit.h"

enum { FLOOR_SAMPLES = 2000, MOST_LOCKED_DOORS = 128, MOST_SEARCHES = 4096, SEARCH_STEPS = 20000000 };

typedef struct {
    visit *visit;
    const nav_space *space;
    nav_search *search;
    route route;
    nav_overlay doors; /* those that stay shut */
    int searches;
} judge;

/* `space` may be NULL. With it, the place must be in sight of where the bot stood. */
static bool walked_near(const heat_map *heat, const nav_space *space, vec3 pos, int cells) {
    for (int up = -1; up <= 1; up++)
        for (int along = -cells; along <= cells; along++)
            for (int across = -cells; across <= cells; across++) {
                const heat_cell *cell = heat_at(heat, pos, across, along, up);
                if (cell && fabsf(cell->pos.z - pos.z) < heat->height &&
                    (!space || nav_sight(space, NULL, cell->pos, pos)))
                    return true;
            }
    return false;
}

bool visit_walked_near(const heat_map *heat, vec3 pos, int cells) {
    return walked_near(heat, NULL, pos, cells);
}

static bool is_connected(const judge *j, vec3 pos) {
    for (uint32_t i = 0; i < j->visit->starts.count; i++)
        if (nav_connected(j->space, j->visit->starts.items[i], pos))
            return true;
    return false;
}

static void judge_reach(const judge *j, landmark *it) {
    const heat_map *heat = &j->visit->heat;
    vec3 stand;
    if (it->reached || !nav_nearest(j->space, it->pos, &stand))
        return;
    int cells = 1 + (int)minf(0.5f * maxf(it->size.x, it->size.y) / heat->size, 8);
    it->cut_off = !is_connected(j, it->pos);
    /* What floats, as a coin over a gap does, is reached in the air and not from the ground below it. */
    it->reached = walked_near(heat, j->space, it->pos, cells) ||
                  (!it->cut_off && walked_near(heat, j->space, stand, 1));
    it->cut_off &= !it->reached;
}

/* ---- Locks ---- */

/* In doubt it says yes, so that a fault is never claimed on a guess. */
static bool can_get_to(judge *j, vec3 pos) {
    for (uint32_t i = 0; i < j->visit->starts.count; i++) {
        if (!nav_connected(j->space, j->visit->starts.items[i], pos))
            continue;
        if (++j->searches > MOST_SEARCHES)
            return true;
        int steps = SEARCH_STEPS;
        nav_search_begin(j->search, &(nav_query){j->visit->starts.items[i], pos, 1, .overlay = &j->doors});
        if (nav_search_advance(j->search, &steps, &j->route) != ROUTE_UNREACHABLE)
            return true;
    }
    return false;
}

static bool opens(const landmark *opener, const landmark *door) {
    return (opener->kind == KIND_KEY || opener->kind == KIND_SWITCH) &&
           (isnan(opener->lock) || isnan(door->lock) || opener->lock == door->lock);
}

static bool stays_shut(const landmark *it) {
    return it->kind == KIND_DOOR && it->locked && !it->opened;
}

static const landmark *opener_in_reach(judge *j, const landmark *door) {
    for (uint32_t i = 0; i < j->visit->landmarks.count; i++) {
        const landmark *it = &j->visit->landmarks.items[i];
        if (opens(it, door) && (it->reached || can_get_to(j, it->pos)))
            return it;
    }
    return NULL;
}

static const landmark *any_opener(const visit *v, const landmark *door) {
    for (uint32_t i = 0; i < v->landmarks.count; i++)
        if (opens(&v->landmarks.items[i], door))
            return &v->landmarks.items[i];
    return NULL;
}

static void tell_locked_out(judge *j, const landmark *door, const landmark *opener) {
    visit *v = j->visit;
    overlay_remove(&j->doors, door->box.id);
    const landmark *behind = opener_in_reach(j, door);
    v->out_of_memory |= !overlay_set(&j->doors, &door->box);
    opener = behind ? behind : opener;
    sighting seen = {
        FOUND_KEY_BEHIND_DOOR, true, true, door->pos, door->tick < 0 ? v->last_tick : door->tick, door->bot};
    sighting_label(&seen, "%s", landmark_name(door).text);
    sighting_say(&seen, "The locked %s at %s needs the %s at %s, %s.", landmark_name(door).text,
                 axes_text(v->axes, door->pos).text, landmark_name(opener).text,
                 axes_text(v->axes, opener->pos).text,
                 behind            ? "which lies behind that same door"
                 : opener->cut_off ? "to which the level has no way"
                                   : "which lies behind another door that cannot be opened first");
    seen.has_other = true;
    seen.other = opener->pos;
    visit_note(v, &seen);
}

/* Plays the level out on paper: opens each door whose key can be had, until no more open. A locked door that
 * can be walked up to, and whose keys are all still out of reach, is the fault. */
static void judge_locks(judge *j) {
    visit *v = j->visit;
    landmark *first = v->landmarks.items, *end = first + v->landmarks.count;
    for (landmark *it = first; it < end; it++)
        if (stays_shut(it) && any_opener(v, it) && j->doors.obstacles.count < MOST_LOCKED_DOORS)
            v->out_of_memory |= !overlay_set(&j->doors, &it->box);
    for (bool opened_one = true; opened_one;) {
        opened_one = false;
        for (landmark *it = first; it < end; it++)
            if (stays_shut(it) && opener_in_reach(j, it)) {
                overlay_remove(&j->doors, it->box.id);
                it->opened = opened_one = true;
            }
    }
    for (landmark *it = first; it < end; it++)
        if (stays_shut(it) && any_opener(v, it) && can_get_to(j, it->pos))
            tell_locked_out(j, it, any_opener(v, it));
}

static void sample_floor(const judge *j) {
    visit *v = j->visit;
    rng random = {1};
    const level *l = nav_level(j->space);
    for (uint32_t i = 0; i < FLOOR_SAMPLES && l->high.x > l->low.x; i++) {
        vec3 place;
        if (nav_random_place(j->space, &random, v->starts.items[i % v->starts.count], 0, &place))
            v->out_of_memory |= !array_push(&v->floor, place);
    }
}

void visit_judge(visit *v) {
    judge j = {v, v->space, v->starts.count ? nav_search_create(v->space) : NULL};
    v->out_of_memory |= !j.search;
    if (!j.search)
        return;
    for (uint32_t i = 0; i < v->landmarks.count; i++)
        judge_reach(&j, &v->landmarks.items[i]);
    judge_locks(&j);
    sample_floor(&j);
    nav_search_destroy(j.search);
    array_free(&j.route);
    overlay_free(&j.doors);
}
