/* Keeps a bot's beliefs about doors, obstacles and hazards in step with those that it can see or feel. They
 * matter only to routes, so they need no attention and come without delay. */
#include <string.h>

#include "brain/senses.h"

enum { MOST_DROPPED = 16 }; /* in one think */
/* Beliefs that are no entity's take the highest ids: the level's hazards, and above them the body's guesses.
 */
enum { MOST_LEVEL_HAZARDS = 256 };
#define FIRST_MADE_ID (NO_ENTITY - 1024 - MOST_LEVEL_HAZARDS)

static bool is_same(const nav_obstacle *a, const nav_obstacle *b) {
    return a && b && a->flags == b->flags && v3_distance(a->low, b->low) == 0 &&
           v3_distance(a->high, b->high) == 0;
}

static bool senses_box(const thought *t, const viewpoint *v, const nav_obstacle *box) {
    vec3 nearest = v3(clampf(v->eye.x, box->low.x, box->high.x), clampf(v->eye.y, box->low.y, box->high.y),
                      clampf(v->eye.z, box->low.z, box->high.z));
    vec3 middle = v3_lerp(box->low, box->high, 0.5f);
    float distance = v3_distance(nearest, v->eye), slack = t->radius / 2;
    if (distance <= v->feel && viewpoint_reaches(v, nearest, slack))
        return true;
    if (v->scene->game_sight)
        return senses_were_shown(t->mind, box->id);
    return distance <= v->range && ((viewpoint_faces(v, nearest) && viewpoint_reaches(v, nearest, slack)) ||
                                    (viewpoint_faces(v, middle) && viewpoint_reaches(v, middle, slack)));
}

/* A brain that opens doors has its own ideas about which of them are in its way. */
static bool is_brains_business(const thought *t, const scene *now, uint32_t id) {
    if (!(t->brain->needs & NEEDS_DOORS))
        return false;
    uint32_t row = scene_row(now, id);
    const thing *known = memory_find(&t->mind->memories, id);
    return (known && known->kind == KIND_DOOR) || (row != NO_ENTITY && now->entities.kind[row] == KIND_DOOR);
}

void senses_learn_obstacles(thought *t, const viewpoint *v) {
    const nav_overlay *truth = &v->scene->obstacles;
    nav_overlay *beliefs = &t->want->beliefs;
    const uint32_t any = OBSTACLE_BLOCKS | OBSTACLE_AVOID | OBSTACLE_OPAQUE;
    vec2 eye = v3_ground(v->eye);
    float reach = maxf(v->range, v->feel);

    uint32_t dropped[MOST_DROPPED], count = 0;
    overlay_cursor cursor = overlay_near(beliefs, any, eye, eye, reach);
    for (const nav_obstacle *old; count < MOST_DROPPED && (old = overlay_next(&cursor));)
        if (old->id < FIRST_MADE_ID && !is_same(old, overlay_find(truth, old->id)) &&
            !is_brains_business(t, v->scene, old->id) && senses_box(t, v, old))
            dropped[count++] = old->id;
    if (count)
        senses_unblock(t);
    while (count)
        overlay_remove(beliefs, dropped[--count]);

    cursor = overlay_near(truth, any, eye, eye, reach);
    for (const nav_obstacle *real; (real = overlay_next(&cursor));)
        if (real->id != t->mind->id && !is_same(real, overlay_find(beliefs, real->id)) &&
            !is_brains_business(t, v->scene, real->id) && senses_box(t, v, real))
            t->events->text.failed |= !overlay_set(beliefs, real);
}

void senses_doubt_obstacles(thought *t) {
    nav_overlay *beliefs = &t->want->beliefs;
    for (uint32_t i = beliefs->obstacles.count; i--;)
        if (beliefs->obstacles.items[i].id < FIRST_MADE_ID)
            overlay_remove(beliefs, beliefs->obstacles.items[i].id);
    t->doubts_obstacles = true;
}

void senses_learn_level_hazards(thought *t) {
    const level *l = nav_level(t->body->space);
    for (uint32_t i = 0, count = 0; i < l->objects.count && count < MOST_LEVEL_HAZARDS; i++) {
        const level_object *object = &l->objects.items[i];
        if (strcmp(object->kind, "hazard") != 0)
            continue;
        vec3 half = v3(maxf(object->size.x / 2, t->radius), maxf(object->size.y / 2, t->radius),
                       maxf(object->size.z / 2, t->radius));
        nav_obstacle box = {FIRST_MADE_ID + count++, OBSTACLE_AVOID, v3_sub(object->pos, half),
                            v3_add(object->pos, half)};
        t->events->text.failed |= !overlay_set(&t->want->beliefs, &box);
    }
}
