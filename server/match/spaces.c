/* The prepared spaces that a seat holds, one for each shape of body. They outlast their bots, so that a game
 * which despawns and spawns does not prepare its level again. */
#include "body/planner.h"
#include "match/seat.h"

/* With this many shapes in hand, a body borrows the space of a slightly larger one. */
enum { MANY_SHAPES = 8 };
#define NEARLY 1.15f
#define ROOM_TO_SHARE 1.08f

static bool serves(const nav_body *held, const nav_body *wanted) {
    nav_body resized = *wanted;
    resized.radius = held->radius;
    resized.height = held->height;
    resized.step = held->step;
    return nav_body_equal(held, &resized) && held->radius >= wanted->radius &&
           held->radius <= wanted->radius * NEARLY && held->height >= wanted->height &&
           held->height <= wanted->height * NEARLY && held->step <= wanted->step * NEARLY;
}

static void release_unused(seat *s) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < s->spaces.count; i++) {
        seat_space held = s->spaces.items[i];
        bool used = false;
        for (uint32_t b = 0; b < s->bots.count && !used; b++)
            used = s->bots.items[b].body.space == held.space;
        if (used) {
            s->spaces.items[kept++] = held;
            continue;
        }
        for (uint32_t l = 0; l < s->lanes.count; l++)
            planner_forget(s->lanes.items[l].planner, held.space);
        team_forget_space(s->team, held.space);
        shared_level_release_space(s->level, held.space);
    }
    s->spaces.count = kept;
}

const nav_space *seat_space_for(seat *s, const nav_body *shape, fault *err) {
    for (uint32_t i = 0; i < s->spaces.count; i++)
        if (nav_body_equal(&s->spaces.items[i].shape, shape))
            return s->spaces.items[i].space;
    for (uint32_t i = 0; i < s->spaces.count && s->spaces.count >= MANY_SHAPES; i++)
        if (serves(&s->spaces.items[i].shape, shape))
            return s->spaces.items[i].space;
    if (s->spaces.count >= MANY_SHAPES)
        release_unused(s);
    if (s->spaces.count == LIMIT_BODY_SHAPES) {
        limit_refuse(err, LIMIT_ID_BODY_SHAPES, "this is one more shape of body than the match has room for");
        return NULL;
    }
    if (!array_reserve(&s->spaces, s->spaces.count + 1)) {
        (void)fail_memory(err);
        return NULL;
    }
    nav_body prepared = *shape;
    if (s->spaces.count >= MANY_SHAPES) {
        prepared.radius *= ROOM_TO_SHARE;
        prepared.height *= ROOM_TO_SHARE;
    }
    const nav_space *space = shared_level_space(s->level, &prepared, err);
    if (space)
        s->spaces.items[s->spaces.count++] = (seat_space){prepared, space};
    return space;
}

void seat_reshape(seat *s) {
    s->reshaped = false;
    for (uint32_t i = 0; i < s->bots.count; i++) {
        body *b = &s->bots.items[i].body;
        if (!b->reshaped)
            continue;
        b->reshaped = false;
        fault err;
        const nav_space *space = seat_space_for(s, &b->spec.shape, &err);
        if (!space) {
            event_warning(&s->queued, b->id, err.code, "bot %u cannot use its measured physics: %s", b->id,
                          err.message);
        } else if (space != b->space) {
            b->space = space;
            travel_restart(b, &s->bots.items[i].want);
        }
    }
}

void seat_release_spaces(seat *s) {
    release_unused(s);
    array_free(&s->spaces);
}
