/* The moving part of the 3D physics. A body is a cylinder that floats a step above its feet: whatever
 * reaches into the cylinder is a wall, and whatever lies below it is a floor. */
#include "sandbox/mesh_physics.h"

#include "base/trig.h"

#define LONGEST_MOVE 0.4f /* in radii, between checks */
#define FOOT_RADIUS 0.7f  /* in radii: the body is held up by whatever is under this much of it */

/* ---- Walls ---- */

/* Keeps the part of a polygon above a height, or with `sign` -1 below it. */
static int clip(const vec3 *in, int count, float z, float sign, vec3 *out) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        vec3 a = in[i], b = in[(i + 1) % count];
        float from = sign * (a.z - z), to = sign * (b.z - z);
        if (from >= 0)
            out[kept++] = a;
        if ((from >= 0) != (to >= 0))
            out[kept++] = v3_lerp(a, b, from / (from - to));
    }
    return kept;
}

static bool push_from_outline(const vec3 *points, int count, float radius, vec3 *feet, vec3 *vel) {
    vec2 pos = v3_ground(*feet), away = {0};
    float least = radius * radius;
    for (int i = 0; i < count; i++) {
        vec2 from = v3_ground(points[i]), edge = v2_sub(v3_ground(points[(i + 1) % count]), from);
        vec2 offset = v2_sub(pos, from);
        float share = v2_dot(edge, edge) > 0 ? clampf(v2_dot(offset, edge) / v2_dot(edge, edge), 0, 1) : 0;
        offset = v2_mad(offset, edge, -share);
        if (v2_dot(offset, offset) < least) {
            least = v2_dot(offset, offset);
            away = offset;
        }
    }
    if (least >= radius * radius)
        return false;
    vec3 normal = v3_from(v2_unit(away), 0);
    *feet = v3_mad(*feet, normal, radius - sqrtf(least));
    *vel = v3_mad(*vel, normal, -minf(v3_dot(*vel, normal), 0));
    return true;
}

/* A ramp that the body is on, or about to be on, rises into the cylinder without being a wall. */
static bool is_ramp_underfoot(const mesh_physics *p, const mesh_triangle *t, vec3 feet) {
    return t->normal.z >= p->least_upward &&
           v3_dot(t->normal, v3_sub(t->corners[0], feet)) <= p->shape.step * t->normal.z;
}

bool mesh_physics_push_out(const mesh_physics *p, vec3 *feet, vec3 *vel) {
    float knee = feet->z + p->shape.step * 1.001f, head = feet->z + p->shape.height;
    bool touched = false;
    for (uint32_t i = 0; i < p->blocks.count; i++) {
        const mesh_block *b = &p->blocks.items[i];
        vec3 outline[] = {b->low, v3(b->high.x, b->low.y, 0), b->high, v3(b->low.x, b->high.y, 0)};
        if (!b->off && b->high.z > knee && b->low.z < head)
            touched |= push_from_outline(outline, 4, p->shape.radius, feet, vel);
    }
    uint32_t count;
    const uint32_t *near = mesh_physics_near(p, v3_ground(*feet), &count);
    for (uint32_t i = 0; !p->fenced && i < count; i++) {
        const mesh_triangle *t = &p->triangles.items[near[i]];
        if (t->high <= knee || t->low >= head || is_ramp_underfoot(p, t, *feet))
            continue;
        vec3 upper[4], between[6];
        int corners = clip(upper, clip(t->corners, 3, knee, 1, upper), head, -1, between);
        touched |= push_from_outline(between, corners, p->shape.radius, feet, vel);
    }
    return touched;
}

/* ---- Floors ---- */

typedef struct {
    float z; /* -INFINITY if there is nothing below */
    const mesh_triangle *triangle;
} support;

static support find_support(const mesh_physics *p, vec3 feet) {
    static const vec2 toes[] = {{0, 0},  {1, 0},           {0.5f, 0.866f}, {-0.5f, 0.866f},
                                {-1, 0}, {-0.5f, -0.866f}, {0.5f, -0.866f}};
    float reach = (p->fenced ? 0.05f : FOOT_RADIUS) * p->shape.radius, knee = feet.z + p->shape.step * 1.001f;
    support best = {-INFINITY, NULL};
    uint32_t count;
    const uint32_t *near = mesh_physics_near(p, v3_ground(feet), &count);
    for (uint32_t i = 0; i < count; i++) {
        const mesh_triangle *t = &p->triangles.items[near[i]];
        /* A steep face holds up only the middle, or a body beside one would ride up it. */
        size_t toe_count = t->normal.z < p->least_upward ? 1 : COUNT_OF(toes);
        for (size_t toe = 0; toe < toe_count && t->low <= knee && t->high > best.z; toe++) {
            float z;
            if (mesh_triangle_height(t, v2_mad(v3_ground(feet), toes[toe], reach), &z) && z <= knee &&
                z > best.z)
                best = (support){z, t};
        }
    }
    return best;
}

static void settle(const mesh_physics *p, mesh_body *it, float dt) {
    support under = find_support(p, it->feet);
    bool keeps_footing = it->grounded && it->vel.z <= 0 && it->feet.z - under.z <= p->shape.step;
    if (!keeps_footing) {
        it->vel.z -= p->shape.gravity * dt;
        it->feet.z += it->vel.z * dt;
    }
    it->grounded = under.triangle && (keeps_footing || (it->feet.z <= under.z && it->vel.z <= 0));
    if (!it->grounded)
        return;
    it->feet.z = under.z;
    it->vel.z = 0;
    if (under.triangle->normal.z < p->least_upward && !p->fenced) {
        vec3 downhill = v3_from(v2_unit(v3_ground(under.triangle->normal)), 0);
        it->vel = v3_mad(it->vel, downhill, maxf(0.25f * it->speed - v3_dot(it->vel, downhill), 0));
    }
}

/* ---- Moving ---- */

/* Turns a move that would leave the navmesh until it runs along the edge. */
static vec2 keep_on_mesh(const mesh_physics *p, mesh_body *it, vec2 move) {
    for (int tried = 0; tried < 17; tried++) {
        int tens = (tried + 1) / 2;
        vec2 turn = trig_direction((float)(tried % 2 ? tens : -tens) * 10 * DEGREES);
        vec2 slid = v2_scale(v2_rotate(move, turn), turn.x);
        if (find_support(p, v3_add(it->feet, v3_from(slid, 0))).z < it->feet.z - 2 * p->shape.step)
            continue;
        it->vel = v3_from(v2_scale(v2_rotate(v3_ground(it->vel), turn), turn.x), it->vel.z);
        it->touched_wall |= tried > 0;
        return slid;
    }
    it->vel = v3(0, 0, it->vel.z);
    it->touched_wall = true;
    return v2(0, 0);
}

static void shift(const mesh_physics *p, mesh_body *it, vec2 move) {
    if (p->fenced && it->grounded)
        move = keep_on_mesh(p, it, move);
    it->feet = v3_add(it->feet, v3_from(move, 0));
    it->touched_wall |= mesh_physics_push_out(p, &it->feet, &it->vel);
}

static void move_body(const mesh_physics *p, mesh_body *it, float dt) {
    vec2 change = v2_sub(v2_scale(v2_limit(it->stick, 1), it->speed), v3_ground(it->vel));
    it->vel = v3_add(it->vel, v3_from(v2_limit(change, it->accel * dt), 0));
    it->vel.z = maxf(it->vel.z, -2 * p->shape.gravity);
    it->touched_wall = false;
    int steps = 1 + (int)(v3_length(it->vel) * dt / (LONGEST_MOVE * p->shape.radius));
    for (int step = 0; step < steps; step++) {
        shift(p, it, v2_scale(v3_ground(it->vel), dt / (float)steps));
        settle(p, it, dt / (float)steps);
    }
}

static void part_bodies(const mesh_physics *p, mesh_body *a, mesh_body *b) {
    vec2 apart = v3_ground(v3_sub(b->feet, a->feet));
    float overlap = 2 * p->shape.radius - v2_length(apart);
    if (overlap <= 0 || a->absent || b->absent || fabsf(a->feet.z - b->feet.z) >= p->shape.height)
        return;
    vec2 normal = v2_length(apart) > 0 ? v2_unit(apart) : v2(0.6f, 0.8f);
    float closing = maxf(v2_dot(v3_ground(v3_sub(a->vel, b->vel)), normal), 0);
    a->vel = v3_mad(a->vel, v3_from(normal, 0), -0.5f * closing);
    b->vel = v3_mad(b->vel, v3_from(normal, 0), 0.5f * closing);
    float each = minf(0.5f * overlap, LONGEST_MOVE * p->shape.radius);
    shift(p, a, v2_scale(normal, -each));
    shift(p, b, v2_scale(normal, each));
}

/* Sweeps along x. The order hardly changes between steps, so an insertion sort keeps it cheaply. */
static bool part_all_bodies(mesh_physics *p) {
    mesh_body *bodies = p->bodies.items;
    if (!array_reserve(&p->by_x, p->bodies.count))
        return false;
    uint32_t *order = p->by_x.items;
    if (p->by_x.count != p->bodies.count)
        for (p->by_x.count = 0; p->by_x.count < p->bodies.count; p->by_x.count++)
            order[p->by_x.count] = p->by_x.count;
    for (uint32_t i = 1; i < p->by_x.count; i++) {
        uint32_t moving = order[i], at = i;
        for (; at && bodies[order[at - 1]].feet.x > bodies[moving].feet.x; at--)
            order[at] = order[at - 1];
        order[at] = moving;
    }
    for (uint32_t i = 0; i < p->by_x.count; i++)
        for (uint32_t j = i + 1;
             j < p->by_x.count && bodies[order[j]].feet.x - bodies[order[i]].feet.x < 2 * p->shape.radius;
             j++)
            part_bodies(p, &bodies[order[i]], &bodies[order[j]]);
    return true;
}

bool mesh_physics_step(mesh_physics *p, float dt) {
    for (uint32_t i = 0; i < p->bodies.count; i++)
        if (!p->bodies.items[i].absent)
            move_body(p, &p->bodies.items[i], dt);
    return part_all_bodies(p);
}
