#include "sandbox/physics.h"

#include <string.h>

/* The most that a body goes, in radii, before walls are checked: it cannot then pass through a thin one. */
#define LONGEST_MOVE 0.5f

bool physics_init(physics *p, const level *l, float largest_radius, fault *err) {
    *p = (physics){.largest_radius = largest_radius, .square = 6 * largest_radius};
    return terrain_init(&p->terrain, l, largest_radius, err);
}

void physics_deinit(physics *p) {
    terrain_deinit(&p->terrain);
    array_free(&p->bodies);
    array_free(&p->heads);
    array_free(&p->links);
    array_free(&p->shoves);
}

static int square_of(const physics *p, float coordinate) {
    float squares = clampf(coordinate / p->square, -1e9f, 1e9f);
    return (int)squares - (squares < 0);
}

/* Squares that are near each other never share a chain, so a search meets no body twice. */
static uint32_t *chain(const physics *p, int column, int row) {
    return &p->heads.items[((uint32_t)column + (uint32_t)row * 0x9e3779b1u) & (p->heads.count - 1)];
}

static bool hash_bodies(physics *p) {
    uint32_t heads = 256;
    while (heads < 4 * p->bodies.count)
        heads *= 2;
    if (!array_reserve(&p->heads, heads) || !array_reserve(&p->links, p->bodies.count) ||
        !array_reserve(&p->shoves, p->bodies.count))
        return false;
    p->heads.count = heads;
    memset(p->heads.items, 0xff, heads * sizeof(uint32_t));
    for (uint32_t i = 0; i < p->bodies.count; i++) {
        const physics_body *it = &p->bodies.items[i];
        p->shoves.items[i] = v2(0, 0);
        if (it->absent)
            continue;
        uint32_t *head = chain(p, square_of(p, it->pos.x), square_of(p, it->pos.y));
        p->links.items[i] = *head;
        *head = i;
    }
    return true;
}

/* Bodies have equal mass, and do not bounce. */
static void collide(physics *p, uint32_t i, uint32_t j) {
    physics_body *a = &p->bodies.items[i], *b = &p->bodies.items[j];
    vec2 apart = v2_sub(b->pos, a->pos);
    float touching = a->radius + b->radius, squared = v2_dot(apart, apart);
    if (squared >= touching * touching)
        return;
    vec2 normal = squared > 0 ? v2_unit(apart) : v2_unit(v2(1, (float)((i + j) % 7) - 3));
    float half_overlap = 0.5f * (touching - sqrtf(squared));
    p->shoves.items[i] = v2_mad(p->shoves.items[i], normal, -half_overlap);
    p->shoves.items[j] = v2_mad(p->shoves.items[j], normal, half_overlap);
    float half_closing = 0.5f * maxf(v2_dot(v2_sub(a->vel, b->vel), normal), 0);
    a->vel = v2_mad(a->vel, normal, -half_closing);
    b->vel = v2_mad(b->vel, normal, half_closing);
    a->touched_body = b->touched_body = true;
}

static void collide_with_later_bodies(physics *p, uint32_t i) {
    vec2 pos = p->bodies.items[i].pos;
    float range = 2 * p->largest_radius;
    int left = square_of(p, pos.x - range), right = square_of(p, pos.x + range);
    for (int row = square_of(p, pos.y - range), bottom = square_of(p, pos.y + range); row <= bottom; row++)
        for (int column = left; column <= right; column++)
            for (uint32_t j = *chain(p, column, row); j != NO_ID && j > i; j = p->links.items[j])
                collide(p, i, j);
}

static void move(const terrain *t, physics_body *it, float dt) {
    vec2 wanted = v2_scale(v2_limit(it->stick, 1), it->speed);
    it->vel = v2_add(it->vel, v2_limit(v2_sub(wanted, it->vel), it->accel * dt));
    it->touched_wall = it->touched_body = false;
    int steps = 1 + (int)(v2_length(it->vel) * dt / (LONGEST_MOVE * it->radius));
    for (int step = 0; step < steps; step++) {
        it->pos = v2_mad(it->pos, it->vel, dt / (float)steps);
        it->touched_wall |= terrain_push_out(t, &it->pos, &it->vel, it->radius);
    }
}

bool physics_step(physics *p, float dt) {
    for (uint32_t i = 0; i < p->bodies.count; i++)
        if (!p->bodies.items[i].absent)
            move(&p->terrain, &p->bodies.items[i], dt);
    if (!hash_bodies(p))
        return false;
    for (uint32_t i = 0; i < p->bodies.count; i++)
        if (!p->bodies.items[i].absent)
            collide_with_later_bodies(p, i);
    for (uint32_t i = 0; i < p->bodies.count; i++) {
        physics_body *it = &p->bodies.items[i];
        if (it->absent || !it->touched_body)
            continue;
        it->pos = v2_add(it->pos, v2_limit(p->shoves.items[i], LONGEST_MOVE * it->radius));
        it->touched_wall |= terrain_push_out(&p->terrain, &it->pos, &it->vel, it->radius);
    }
    return true;
}

uint32_t physics_body_at(const physics *p, vec2 pos, float radius, uint32_t except) {
    uint32_t found = NO_ID;
    if (!p->heads.count)
        return found;
    /* A shove may have moved a body since it was hashed. */
    float range = radius + (1 + LONGEST_MOVE) * p->largest_radius;
    int left = square_of(p, pos.x - range), right = square_of(p, pos.x + range);
    for (int row = square_of(p, pos.y - range), bottom = square_of(p, pos.y + range); row <= bottom; row++)
        for (int column = left; column <= right; column++)
            for (uint32_t i = *chain(p, column, row); i != NO_ID; i = p->links.items[i]) {
                const physics_body *it = &p->bodies.items[i];
                if (i < found && i != except && !it->absent &&
                    v2_distance(it->pos, pos) < it->radius + radius)
                    found = i;
            }
    return found;
}
