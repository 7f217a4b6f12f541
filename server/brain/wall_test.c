/* Leans along walls, as a tester does to find the places where a level's collision is missing. The bot
 * follows a wall round its corners until it comes to a stretch that it has tried, and then looks for another.
 */
#include "base/trig.h"
#include "brain/behaviours.h"

/* In body radii and seconds. */
#define STRETCH 3.f
#define LOOK_RANGE 24.f
#define TOUCHING 1.35f
#define OLD_GROUND 10.f /* it leaves a wall after this much of it with nothing new */
#define BRAKING 6.f     /* it leaves a wall this far before a ledge or a hazard */
#define PATIENCE_SECONDS 2.f

/* Stretches are hashed to bits. A clash only makes a stretch look tried from afar. */
enum { TRIED_BITS = 1 << 19, LOOK_RAYS = 24 };

struct wall_test {
    bool has_wall, arrived;
    vec3 place;  /* where the body touches the wall that it is making for, or last found a new stretch */
    vec2 normal; /* of the wall being followed */
    double due, acted, looked;
    uint64_t tried[TRIED_BITS / 64];
};

/* Where the body would touch what a feeler hit. */
static vec3 contact(const thought *t, vec2 direction, nav_hit hit) {
    return v3_add(t->self.pos, v3_from(v2_mad(v2_scale(direction, hit.distance), hit.normal, t->radius), 0));
}

static uint32_t stretch_bit(const thought *t, vec3 place, vec2 normal) {
    float parts[] = {place.x, place.y, 0.5f * place.z};
    rng hash = {fabsf(normal.x) > fabsf(normal.y) ? normal.x > 0 : 2 + (normal.y > 0)};
    for (int i = 0; i < 3; i++)
        hash.state = rng_next(&hash) + (uint64_t)(int64_t)floorf(parts[i] / (STRETCH * t->radius) + 0.137f);
    return rng_below(&hash, TRIED_BITS);
}

static bool is_tried(const thought *t, vec3 place, vec2 normal) {
    uint32_t bit = stretch_bit(t, place, normal);
    return t->mind->wall_test->tried[bit / 64] >> bit % 64 & 1;
}

/* True if it is new. */
static bool mark_tried(const thought *t, vec3 place, vec2 normal) {
    bool is_new = !is_tried(t, place, normal);
    uint32_t bit = stretch_bit(t, place, normal);
    t->mind->wall_test->tried[bit / 64] |= 1ull << bit % 64;
    return is_new;
}

static bool feel(const thought *t, vec2 direction, float radii, nav_hit *hit) {
    return nav_feel(t->body->space, &t->want->beliefs, t->self.pos, direction, radii * t->radius, hit);
}

/* Feelers stop at ledges and hazards too, which are not to be leant on. Only a wall also stops sight. */
static bool is_wall(const thought *t, vec2 direction, nav_hit hit) {
    vec3 from = contact(t, direction, hit), beyond = v3_mad(from, v3_from(hit.normal, 0), -3 * t->radius);
    return !nav_sight(t->body->space, &t->want->beliefs, from, beyond);
}

static bool look_for_wall(thought *t, struct wall_test *test) {
    float nearest = LOOK_RANGE, first = rng_range(&t->mind->random, 0, 2 * PI_F);
    for (int i = 0; i < LOOK_RAYS; i++) {
        vec2 direction = trig_direction(first + 2 * PI_F * (float)i / LOOK_RAYS);
        nav_hit hit;
        if (!feel(t, direction, nearest, &hit))
            continue;
        vec3 place = contact(t, direction, hit),
             clear_of_it = v3_mad(place, v3_from(hit.normal, 0), t->radius);
        if (!nav_nearest(t->body->space, clear_of_it, &clear_of_it))
            continue;
        place.z = clear_of_it.z; /* it may be up or down a ramp */
        if (is_tried(t, place, hit.normal) || !is_wall(t, direction, hit) ||
            !nav_walkable(t->body->space, &t->want->beliefs, t->self.pos, clear_of_it))
            continue;
        nearest = hit.distance / t->radius;
        test->place = place;
        test->normal = hit.normal;
    }
    test->arrived = false;
    test->acted = t->now;
    test->due = t->now + PATIENCE_SECONDS + 2 * nearest * t->radius / t->body->spec.speed;
    return nearest < LOOK_RANGE;
}

static bool can_test(const thought *t) {
    const level *l = nav_level(t->body->space);
    bool walks = t->body->spec.moves == MOVES_STICK || t->body->spec.moves == MOVES_FIRST_PERSON;
    return walks && (l->mesh.triangles.count || !l->mesh.vertices.count);
}

static bool has_wall(thought *t) {
    mind *m = t->mind;
    if (!can_test(t))
        return false;
    if (!m->wall_test && !(m->wall_test = calloc(1, sizeof *m->wall_test))) {
        t->events->text.failed = true;
        return false;
    }
    struct wall_test *test = m->wall_test;
    test->has_wall &= t->now - test->acted < 1; /* or something else has had the legs */
    if (!test->has_wall && test->looked != t->now) {
        test->looked = t->now;
        test->has_wall = look_for_wall(t, test);
    }
    return test->has_wall;
}

/* The wall is the one ahead at an inner corner, or else the one alongside, or else the one just rounded.
 * False if it is no wall. `*round` is set while there is none, past an outer corner. */
static bool find_wall(thought *t, struct wall_test *test, bool *round) {
    vec2 ahead = v2_perp(test->normal), inward = v2_scale(test->normal, -1);
    const vec2 directions[] = {ahead, inward, v2_scale(ahead, -1)};
    const float lengths[] = {1.5f, 4, 4};
    nav_hit far;
    if (feel(t, ahead, BRAKING, &far) && !is_wall(t, ahead, far))
        return false;
    *round = true;
    for (size_t i = 0; i < COUNT_OF(directions) && *round; i++) {
        nav_hit hit;
        if (!feel(t, directions[i], lengths[i], &hit))
            continue;
        if (!is_wall(t, directions[i], hit))
            return false;
        *round = false;
        test->normal = hit.normal;
        vec3 place = contact(t, directions[i], hit);
        for (int side = -1; side <= 1 && v3_distance(place, t->self.pos) < (TOUCHING - 1) * t->radius; side++)
            if (mark_tried(t, v3_mad(place, v3_from(v2_perp(hit.normal), 0), (float)side * t->radius),
                           hit.normal)) {
                test->place = place;
                test->due = t->now + PATIENCE_SECONDS;
            }
    }
    return true;
}

enum { TEST_PACE = 1 };

static behaviour_result test_walls(thought *t, const behaviour *b) {
    if (!has_wall(t))
        return BEHAVIOUR_IDLE;
    struct wall_test *test = t->mind->wall_test;
    vec2 way = v3_ground(v3_sub(test->place, t->self.pos));
    bool round = false, lost = t->now > test->due;
    if (!test->arrived && (lost || v2_length(way) < 1.5f * t->radius)) {
        mark_tried(t, test->place, test->normal);
        test->arrived = true;
    }
    if (test->arrived) {
        lost = lost || v2_length(way) > OLD_GROUND * t->radius || !find_wall(t, test, &round);
        way = v2_mad(v2_scale(test->normal, -1), v2_perp(test->normal), round ? -0.3f : 1);
    }
    test->acted = t->now;
    test->has_wall = !lost;
    if (lost)
        return legs_go_along(t, test->normal, 0.3f);
    t->want->leans = true;
    return legs_go_along(t, way, thought_number(t, b->set[TEST_PACE]));
}

const behaviour_type test_walls_behaviour = {
    {{"test_walls",
      .help = "Leans along each wall in sight that it has not tried, to find missing collision."},
     PACE_KEY("1")},
    test_walls,
    USES_LEGS};

static float untested_wall(thought *t, const thing *subject, uint32_t argument) {
    (void)subject, (void)argument;
    return has_wall(t);
}

const measure wall_test_measures[] = {
    {"untested_wall", false, TAKES_NOTHING, untested_wall, "`test_walls` has a wall to try."},
    {0},
};
