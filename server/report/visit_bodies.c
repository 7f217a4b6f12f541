/* Catches a bot's body passing through a wall, leaving the level or sticking. Only unbroken movement counts:
 * a game may put a body wherever it likes. */
#include "report/visit.h"

/* Seconds. A bot that is held still, as by a stun or a cut scene, is not struggling. */
#define STRUGGLE_SECONDS 3.f
#define STRAIN_SECONDS 0.25f
#define STILL_SECONDS 0.8f
#define HELD_UP_SECONDS 30.f
#define FALL_SECONDS 4.f
#define WAITING_RADII 3.f /* a bot may wait this far from the body in its way */

static sighting sighting_of(finding_kind kind, const tracked_bot *it, vec3 pos, int64_t tick) {
    return (sighting){kind, true, true, pos, tick, it->id};
}

static bool is_side_view(const bot *b) {
    return b->body.spec.moves == MOVES_PLATFORMER;
}

static bool is_beyond(const level *l, vec3 pos, float margin) {
    return pos.x < l->low.x - margin || pos.x > l->high.x + margin || pos.y < l->low.y - margin ||
           pos.y > l->high.y + margin;
}

/* Both lines beside the body's path must be blocked too, so that cutting a corner finely is no fault. */
static bool crossed_wall(const bot *b, vec3 from, vec3 to) {
    const nav_space *space = b->body.space;
    if (nav_sight(space, NULL, from, to))
        return false;
    vec3 aside =
        v3_from(v2_scale(v2_perp(v2_unit(v3_ground(v3_sub(to, from)))), 0.1f * b->body.spec.radius), 0);
    return !nav_sight(space, NULL, v3_add(from, aside), v3_add(to, aside)) &&
           !nav_sight(space, NULL, v3_sub(from, aside), v3_sub(to, aside));
}

/* The whole of a slope's cell stops sight, though a body stands in its open half. */
static bool is_on_slope(const level_grid *grid, vec3 pos) {
    return grid->width && grid_tile_at(grid, v3_ground(pos)) & (TILE_SLOPE_UP | TILE_SLOPE_DOWN);
}

static void watch_walls(visit *v, tracked_bot *it, const bot *b) {
    const level *l = nav_level(b->body.space);
    vec3 pos = b->body.pos;
    bool only_navmesh = l->mesh.vertices.count && !l->mesh.triangles.count;
    if (only_navmesh || is_beyond(l, pos, 0) || is_beyond(l, it->pos, 0) || v3_distance(pos, it->pos) == 0)
        return;
    bool was_in_wall = it->in_wall;
    it->in_wall = crossed_wall(b, it->pos, pos) && !is_on_slope(&l->grid, it->pos) &&
                  !is_on_slope(&l->grid, v3_lerp(it->pos, pos, 0.5f)) && !is_on_slope(&l->grid, pos);
    if (!it->in_wall || was_in_wall)
        return;
    sighting seen = sighting_of(FOUND_THROUGH_WALL, it, pos, v->last_tick);
    sighting_say(
        &seen,
        "Bot %u went into a wall at %s. The level has a wall there, but the game did not stop the body.",
        it->id, axes_text(v->axes, pos).text);
    visit_note(v, &seen);
}

static void tell_leaving(visit *v, const tracked_bot *it, bool is_error, const char *how) {
    sighting seen = sighting_of(FOUND_LEFT_LEVEL, it, it->last_inside, it->left_tick);
    seen.is_error = is_error;
    sighting_say(&seen, "Bot %u %s at %s.", it->id, how, axes_text(v->axes, it->last_inside).text);
    visit_note(v, &seen);
}

/* Falling into a pit is part of many games, so it is a fault only if nothing ends the fall. From the side a
 * body may also jump above the level. */
static void watch_bounds(visit *v, tracked_bot *it, const bot *b, float dt) {
    const level *l = nav_level(b->body.space);
    vec3 pos = b->body.pos;
    bool solid = v->axes.dims == 3 && l->mesh.vertices.count;
    if (is_side_view(b))
        pos.y = maxf(pos.y, l->low.y);
    bool beyond = l->high.x > l->low.x && is_beyond(l, pos, solid ? 2 * b->body.spec.radius : 0);
    bool fell = solid ? pos.z < l->low.z - b->body.spec.shape.height : is_side_view(b) && pos.y > l->high.y;
    if (!beyond && !fell) {
        it->outside_for = 0;
        it->left_tick = v->last_tick;
        if (!solid || b->body.vel.z > -0.5f * b->body.spec.speed)
            it->last_inside = b->body.pos;
        return;
    }
    float patience = solid || is_side_view(b) ? FALL_SECONDS : 0;
    if (it->outside_for >= 0 && (it->outside_for += dt) > patience) {
        tell_leaving(v, it, true,
                     fell ? "fell out of the level, and nothing ended its fall," : "went out of the level");
        it->outside_for = -1;
    }
}

static vec2 way_ahead(const bot *b) {
    const travel *trip = &b->body.travel;
    return v2_unit(v3_ground(v3_sub(trip->route.items[trip->next].pos, b->body.pos)));
}

/* Whether another body, or an obstacle that the game has declared, accounts for its being held up. Those
 * that queue behind it do not. */
static bool has_excuse(const bot *b, const scene *now) {
    vec2 at = v3_ground(b->body.pos), way = way_ahead(b);
    float radius = b->body.spec.radius, reach = WAITING_RADII * radius;
    spatial_walk walk = spatial_near(&now->bodies, at, reach + now->widest_body);
    for (const spatial_point *p, *end; spatial_next(&walk, &p, &end);)
        for (; p < end; p++) {
            vec3 to = v3_sub(now->entities.pos[p->row], b->body.pos);
            if (v3_length(to) < reach + now->entities.radius[p->row] &&
                v2_dot(v3_ground(to), way) > 0.5f * radius)
                return true;
        }
    return !overlay_clear(&now->obstacles, OBSTACLE_BLOCKS, at, at, 1.6f * radius);
}

/* A bot at the head of a crowd takes itself to be queueing, and does not say that it is stuck. It shows by
 * pushing its stick for longer than a turn takes, and getting nowhere. */
static bool is_straining(tracked_bot *it, const bot *b, const scene *now, vec2 stick) {
    const body *self = &b->body;
    bool walks = self->spec.moves == MOVES_STICK || self->spec.moves == MOVES_FIRST_PERSON;
    bool strains = walks && !self->travel.busy && v2_length(stick) > 0.3f &&
                   v3_distance(self->pos, it->pos) < 0.1f * self->spec.speed * now->dt && !has_excuse(b, now);
    it->strained_for = strains ? it->strained_for + now->dt : 0;
    return it->strained_for > STRAIN_SECONDS + self->response.lag;
}

static void watch_sticking(visit *v, tracked_bot *it, const bot *b, const scene *now, vec2 stick) {
    vec3 pos = b->body.pos;
    const travel *trip = &b->body.travel;
    if (it->stuck_for > 0 &&
        (trip->status == TRAVEL_ARRIVED || v3_distance(pos, it->stuck_at) > visit_near(v))) {
        it->stuck_for = it->struggled_for = 0;
        it->stuck_told = false;
    }
    if (trip->status != TRAVEL_MOVING || trip->next >= trip->route.count || it->stuck_told ||
        !(is_straining(it, b, now, stick) || trip->stuck))
        return;
    if (it->stuck_for == 0) {
        it->stuck_at = it->moved_from = pos;
        it->stuck_tick = v->last_tick;
        it->still_for = STILL_SECONDS;
    }
    it->stuck_for += now->dt;
    it->still_for += now->dt;
    if (v3_distance(pos, it->moved_from) > 0.2f * b->body.spec.radius) {
        it->moved_from = pos;
        it->still_for = 0;
    }
    bool alone = !has_excuse(b, now);
    it->struggled_for += alone && it->still_for < STILL_SECONDS ? now->dt : 0;
    if (it->struggled_for < STRUGGLE_SECONDS && it->stuck_for < HELD_UP_SECONDS)
        return;
    sighting seen = sighting_of(FOUND_STUCK, it, it->stuck_at, it->stuck_tick);
    bool wedged = alone && it->still_for > HELD_UP_SECONDS / 2;
    seen.is_error = it->struggled_for >= STRUGGLE_SECONDS || wedged;
    sighting_say(&seen, "Bot %u stuck at %s: %s.", it->id, axes_text(v->axes, it->stuck_at).text,
                 it->struggled_for >= STRUGGLE_SECONDS
                     ? "the level is open there, but something in the game stops the body"
                 : wedged ? "its body would not move at all"
                          : "other bodies or obstacles held it up for half a minute");
    visit_note(v, &seen);
    it->stuck_told = seen.is_error;
    it->stuck_for = seen.is_error ? it->stuck_for : now->dt;
}

void visit_lose_body(visit *v, tracked_bot *it) {
    if (it->outside_for > 0 && v->axes.dims == 3)
        tell_leaving(v, it, false, "fell out of the level");
    it->outside_for = -1;
    it->stuck_for = it->struggled_for = 0;
    it->stuck_told = false;
}

void visit_watch_body(visit *v, tracked_bot *it, const bot *b, const scene *now, vec2 stick) {
    if (!it->alive || b->body.jumped) {
        visit_lose_body(v, it);
        it->in_wall = !nav_sight(b->body.space, NULL, b->body.pos, b->body.pos);
    } else {
        watch_walls(v, it, b);
    }
    watch_bounds(v, it, b, now->dt);
    watch_sticking(v, it, b, now, stick);
}
