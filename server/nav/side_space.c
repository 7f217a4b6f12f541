/* Prepares a side-view space, and answers the questions that take no search. */
#include "nav/side_space.h"

#include "base/limits.h"

static const side_space *as_side(const nav_space *space) {
    return (const side_space *)space;
}

static void side_destroy(nav_space *base) {
    side_space *space = (side_space *)base;
    side_terrain_deinit(&space->terrain);
    walls_deinit(&space->opaque);
    walls_deinit(&space->harmful);
    array_free(&space->links);
    array_free(&space->groups);
    array_free(&space->reached);
    array_free(&space->tracks_before);
    free(space->stops);
    free(space->first_stop);
    free(space->group_of);
    array_free(&space->stretches);
    free(space->first_stretch);
    free(space);
}

bool side_locate(const side_space *space, vec3 centre, side_place *out) {
    const side_terrain *t = &space->terrain;
    vec2 feet = side_feet(t, centre);
    /* A smaller thing that rests on the floor, or a round body on a slope, lies a little low. */
    uint32_t room = side_room_at(t, v2(feet.x, feet.y - t->height / 2), t->radius / 4);
    room = room != NO_ID ? room : side_room_at(t, feet, t->radius / 4);
    uint32_t under =
        room == NO_ID ? NO_ID : side_ledge_under(t, room, range_clamp(t->rooms.items[room].x, feet.x));
    const side_ledge *ledge =
        under != NO_ID && t->ledges.items[under].track != NO_ID ? &t->ledges.items[under] : NULL;
    float depth = ledge ? ledge->y - feet.y : INFINITY;
    if (!ledge || depth > t->height / 4) {
        if (!side_nearest_place(t, feet, true, out))
            return false;
        /* What hangs over a floor is reached from that floor. */
        float distance = v2_distance(out->feet, feet);
        if (!ledge || distance < t->radius ||
            depth > maxf(side_jump_height(&space->physics) + t->height / 2, 2 * distance))
            return true;
    }
    *out = side_track_place(t, ledge->track, feet.x);
    return true;
}

bool side_comes_down(const side_space *space, vec3 centre, vec3 vel, side_place *out) {
    enum { STEPS_IN_A_RISE = 8, MOST_STEPS = 48 };
    const side_terrain *t = &space->terrain;
    const side_physics *p = &space->physics;
    side_state s = {side_feet(t, centre), v3_ground(vel), .ledge = NO_ID};
    s.room = side_room_at(t, v2(s.feet.x, s.feet.y - t->height / 4), t->radius / 4);
    if (s.room == NO_ID)
        return false;
    s.feet.y = minf(s.feet.y, t->rooms.items[s.room].bottom);
    float dt = sqrtf(2 * maxf(side_jump_height(p), t->height) / p->gravity) / STEPS_IN_A_RISE;
    side_input onward = {clampf(vel.x / p->speed, -1, 1)};
    for (int i = 0; i < MOST_STEPS && s.ledge == NO_ID && !s.hurt; i++)
        side_step(t, p, &s, onward, dt);
    *out = (side_place){s.ledge == NO_ID || s.hurt ? NO_ID : t->ledges.items[s.ledge].track, s.feet};
    return out->track != NO_ID && !t->tracks.items[out->track].abyss;
}

const side_link *side_link_of(const side_space *space, const route_step *step) {
    if (step->link == NO_LINK)
        return NULL;
    if (step->link >= space->portal_count)
        return step->link - space->portal_count < space->links.count
                   ? &space->links.items[step->link - space->portal_count]
                   : NULL;
    uint32_t low = 0, high = space->links.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (space->links.items[middle].portal < step->link)
            low = middle + 1;
        else
            high = middle;
    }
    const side_link *best = NULL;
    float least = INFINITY;
    for (; low < space->links.count && space->links.items[low].portal == step->link; low++) {
        const side_link *link = &space->links.items[low];
        float off = v2_distance(link->to.feet, side_feet(&space->terrain, step->pos)) +
                    v2_distance(link->from.feet, side_feet(&space->terrain, step[-1].pos));
        best = off < least ? link : best;
        least = minf(least, off);
    }
    return best;
}

bool side_touches(const side_terrain *t, uint32_t track, side_range along, const nav_obstacle *o) {
    float middle =
        t->tracks.items[track].ladder ? (o->low.y + o->high.y + t->height) / 2 : (o->low.x + o->high.x) / 2;
    vec2 feet = side_track_place(t, track, range_clamp(along, middle)).feet;
    return feet.x + 0.9f * t->radius > o->low.x && feet.x - 0.9f * t->radius < o->high.x &&
           feet.y - 0.05f * t->height > o->low.y && feet.y - 0.95f * t->height < o->high.y;
}

bool side_hop(const side_space *space, const nav_overlay *overlay, uint32_t track, const nav_obstacle *o,
              float direction, side_link *out) {
    const side_terrain *t = &space->terrain;
    const side_physics *p = &space->physics;
    if (t->tracks.items[track].ladder)
        return false;
    side_range over = range_grown((side_range){o->low.x, o->high.x}, 1.4f * t->radius),
               safe = side_safe_range(t, track);
    float near = direction > 0 ? over.low : over.high, far = direction > 0 ? over.high : over.low;
    float spare =
        side_jump_height(p) - (side_track_place(t, track, near).feet.y - o->low.y) - 0.1f * t->height;
    if (spare <= 0 || !range_holds(safe, near) || !range_holds(safe, far))
        return false;
    /* What hides the view is solid, and may be landed on. Anything else has to be cleared. */
    float aloft = sqrtf(2 * spare / p->gravity) + side_fall_time(p, spare);
    if (!(o->flags & OBSTACLE_OPAQUE) && 0.9f * aloft * p->speed < range_width(over))
        return false;
    float clear_y = o->low.y - 0.1f * t->height;
    for (int i = 0; i < 3; i++) {
        uint32_t room =
            side_room_at(t, v2(lerpf(near, far, 0.5f * i), clear_y - minf(spare, t->height / 2)), 0);
        if (room == NO_ID || t->rooms.items[room].hurts)
            return false;
    }
    float middle = clear_y - t->height / 2;
    if (!overlay_clear(overlay, OBSTACLE_BLOCKS, v2(near, middle), v2(far, middle), 0.4f * t->height))
        return false;
    float climb = p->launch / p->gravity - sqrtf(2 * spare / p->gravity);
    float x = range_clamp(safe, near - direction * climb * p->speed);
    float aim = range_clamp(safe, far + direction * t->radius);
    float run_up = direction > 0 ? x - safe.low : safe.high - x;
    *out = (side_link){LINK_FLIGHT,
                       CROSS_JUMP,
                       RISK_NONE,
                       NO_ID,
                       side_track_place(t, track, x),
                       side_track_place(t, track, aim),
                       p->speed,
                       clear_y,
                       {.speed = direction * side_speed_after(p, run_up),
                        .rise = INFINITY,
                        .landing = {aim, aim},
                        .leg_count = 1,
                        .legs = {{.x = near, .y = clear_y, .rising = true, .paced = true}}}};
    return true;
}

static float obstacle_cost(const side_space *space, const nav_overlay *overlay, side_place from,
                           side_place to, bool hopping) {
    const side_terrain *t = &space->terrain;
    bool ladder = t->tracks.items[from.track].ladder;
    float a = side_along(t, from), b = side_along(t, to), cost = 0;
    side_range along = {minf(a, b), maxf(a, b)};
    float hills = t->tracks.items[from.track].ledges.count > 1 ? range_width(along) : 0;
    overlay_cursor near = overlay_near(overlay, OBSTACLE_BLOCKS | OBSTACLE_AVOID, from.feet, to.feet,
                                       t->radius + t->height + hills);
    for (const nav_obstacle *o; (o = overlay_next(&near));) {
        if (!side_touches(t, from.track, along, o))
            continue;
        side_range extent =
            ladder ? (side_range){o->low.y, o->high.y + t->height} : (side_range){o->low.x, o->high.x};
        side_link hop;
        if (!(o->flags & OBSTACLE_BLOCKS))
            cost += 8 * maxf(range_width(range_meet(range_grown(extent, t->radius), along)), 0);
        else if (range_holds(along, range_middle(extent))) /* a body may walk up to it, or away */
            cost += hopping && side_hop(space, overlay, from.track, o, b < a ? -1 : 1, &hop) ? hop.cost
                                                                                             : INFINITY;
    }
    return cost;
}

float side_track_cost(const side_space *space, const nav_overlay *overlay, side_place from, side_place to) {
    float cost = v2_distance(from.feet, to.feet);
    if (space->terrain.tracks.items[from.track].ladder)
        cost *= maxf(space->physics.speed / space->physics.climb_speed, 1);
    return overlay_has_obstacles(overlay) ? cost + obstacle_cost(space, overlay, from, to, true) : cost;
}

static bool side_nearest(const nav_space *base, vec3 pos, vec3 *out) {
    side_place place;
    if (!side_locate(as_side(base), pos, &place))
        return false;
    *out = side_centre(&as_side(base)->terrain, place.feet);
    return true;
}

static bool side_connected(const nav_space *base, vec3 from, vec3 to) {
    side_place a, b;
    return side_locate(as_side(base), from, &a) && side_locate(as_side(base), to, &b) &&
           side_reaches(as_side(base), a.track, b.track);
}

static bool side_walkable(const nav_space *base, const nav_overlay *overlay, vec3 from, vec3 to) {
    const side_space *space = as_side(base);
    const side_terrain *t = &space->terrain;
    side_place a, b;
    if (!side_locate(space, from, &a) || !side_locate(space, to, &b) || a.track != b.track)
        return false;
    vec2 off = v2_sub(b.feet, side_feet(t, to));
    return fabsf(off.x) < 0.1f * t->radius && fabsf(off.y) < t->height &&
           (!overlay_has_obstacles(overlay) || obstacle_cost(space, overlay, a, b, false) < INFINITY);
}

static bool side_sight(const nav_space *base, const nav_overlay *overlay, vec3 from, vec3 to) {
    return walls_sight(&as_side(base)->opaque, v3_ground(from), v3_ground(to)) &&
           overlay_sight(overlay, v3_ground(from), v3_ground(to));
}

/* Prefers a place that the body can come back from, and never picks the level's lower edge over another. */
static bool side_random_place(const nav_space *base, rng *random, vec3 near, float range, vec3 *out) {
    enum { TRIES = 32 };
    const side_space *space = as_side(base);
    const side_terrain *t = &space->terrain;
    side_place home, place = {0};
    if (!side_locate(space, near, &home))
        return false;
    for (int i = 0; i < TRIES; i++) {
        if (range > 0) {
            float x = near.x + rng_range(random, -range, range);
            float y = near.y + rng_range(random, -range, range);
            (void)side_nearest_place(t, side_feet(t, v3(x, y, 0)), false, &place);
        } else {
            place.track = t->platform_count ? rng_below(random, t->platform_count) : NO_ID;
        }
        if (place.track == NO_ID || t->tracks.items[place.track].abyss ||
            space->group_of[place.track] != space->group_of[home.track])
            continue;
        side_range safe = side_safe_range(t, place.track);
        float x = range > 0 ? range_clamp(safe, place.feet.x) : rng_range(random, safe.low, safe.high);
        *out = side_centre(t, side_track_place(t, place.track, x).feet);
        if (range == 0 || v3_distance(*out, near) <= range)
            return true;
    }
    side_range along = side_safe_range(t, home.track);
    float here = side_along(t, home), most = range > 0 ? 0.7f * range : INFINITY;
    along = (side_range){range_clamp(along, here - most), range_clamp(along, here + most)};
    *out = side_centre(t, side_track_place(t, home.track, rng_range(random, along.low, along.high)).feet);
    return range == 0 || v3_distance(*out, near) <= range;
}

static float side_clearance(const nav_space *base, vec3 pos) {
    const side_terrain *t = &as_side(base)->terrain;
    vec2 feet = side_feet(t, pos);
    uint32_t number = side_room_at(t, feet, 0);
    if (number == NO_ID || t->rooms.items[number].hurts)
        return 0;
    const side_room *room = &t->rooms.items[number];
    return minf(minf(feet.x - room->x.low, room->x.high - feet.x),
                minf(feet.y - room->top, room->bottom - feet.y));
}

static bool side_feel(const nav_space *base, const nav_overlay *overlay, vec3 pos, vec2 direction,
                      float length, nav_hit *hit) {
    bool wall = walls_feel(&as_side(base)->harmful, v3_ground(pos), direction, length, hit);
    hit->distance = wall ? hit->distance : length;
    return overlay_feel(overlay, v3_ground(pos), direction, &hit->distance, &hit->normal) || wall;
}

static const nav_kind side_kind = {
    .destroy = side_destroy,
    .nearest = side_nearest,
    .connected = side_connected,
    .walkable = side_walkable,
    .sight = side_sight,
    .random_place = side_random_place,
    .room = side_clearance,
    .feel = side_feel,
    .search_create = side_search_create,
    .search_destroy = side_search_destroy,
    .search_begin = side_search_begin,
    .search_advance = side_search_advance,
    .make_zones = side_make_zones,
    .zone_at = side_zone_at,
};

const side_space *side_space_of(const nav_space *space) {
    return space && space->kind == &side_kind ? as_side(space) : NULL;
}

static bool has_few_enough_tracks(const side_space *space, fault *err) {
    return space->terrain.tracks.count <= LIMIT_PLATFORMS ||
           fail_limit(err, PLATFORMS, "the level has %u platforms and ladders", space->terrain.tracks.count);
}

nav_space *side_space_prepare(const level *l, const nav_body *shape, fault *err) {
    level_grid grid;
    if (!level_rasterize(l, shape->radius, &grid, err))
        return NULL;
    side_space *space = calloc(1, sizeof *space);
    bool ok = space && side_terrain_init(&space->terrain, &grid, shape, l->shapes.count > 0) &&
              walls_init(&space->opaque, &grid, TILE_SOLID) &&
              walls_init(&space->harmful, &grid, TILE_SOLID | TILE_HAZARD);
    free(grid.tiles);
    if (ok) {
        space->base.kind = &side_kind;
        space->physics = side_physics_from(&shape->side);
        space->portal_count = l->portals.count;
    }
    if ((ok || fail_memory(err)) && has_few_enough_tracks(space, err) &&
        side_find_links(space, l, shape->side.estimated != 0, err) &&
        (side_build_graph(space) || fail_memory(err)))
        return &space->base;
    if (space)
        side_destroy(&space->base);
    return NULL;
}
