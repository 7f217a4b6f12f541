/* The sandbox's physics judges the bots, so it must hold whatever they do with their sticks. */
#include <string.h>

#include "base/trig.h"
#include "sandbox/dungeon_plan.h"
#include "sandbox/mesh_physics.h"
#include "sandbox/physics.h"
#include "sandbox/storeys.h"
#include "tests/support/message.h"
#include "tests/support/test.h"

static level *read_level(const char *text) {
    fault err;
    json_t *value = message_json("%s", text);
    level *l = level_from_wire(value, AXES_2D, NULL, NULL, &err);
    json_decref(value);
    ck_assert_msg(l, "%s", err.message);
    return l;
}

/* Both levels have a thin wall at x = 5, and are 4 high. */
TEST_EACH(fast_crowded_bodies_stay_on_their_side_of_a_thin_wall, 2) {
    level *l =
        read_level(_i ? "{'bounds':[0,0,10,4],'shapes':[{'segment':[[5,-1],[5,5]]},{'circle':[2,2,0.5]}]}"
                      : "{'grid':{'rows':['.....#..','..#..#..','.....#..','.....#..']}}");
    physics p;
    fault err;
    rng random = {7};
    ck_assert(physics_init(&p, l, 0.3f, &err));
    for (int i = 0; i < 30; i++)
        ck_assert(array_push(&p.bodies, (physics_body){v2(4, 0.5f + 0.1f * (float)i), .radius = 0.3f,
                                                       .speed = 60, .accel = 900}));
    int strays = 0;
    for (int tick = 0; tick < 1500; tick++) {
        for (uint32_t i = 0; i < p.bodies.count; i++) {
            physics_body *it = &p.bodies.items[i];
            if (tick % 20 == 0)
                it->stick = tick % 200 < 100 ? v2(1, 0) : trig_direction(rng_range(&random, -PI_F, PI_F));
            strays += it->pos.x > 4.75f || it->pos.x < 0.25f || it->pos.y < 0.25f || it->pos.y > 3.75f;
        }
        strays += !physics_step(&p, 1.f / 60);
    }
    ck_assert_int_eq(strays, 0);
    physics_deinit(&p);
    level_destroy(l);
}

TEST(a_body_has_inertia_slides_along_a_wall_and_pushes_another) {
    level *l = read_level("{'grid':{'rows':['....................','....................']}}");
    physics p;
    fault err;
    ck_assert(physics_init(&p, l, 0.3f, &err));
    for (int i = 0; i < 2; i++)
        ck_assert(array_push(
            &p.bodies, (physics_body){v2(1 + 6 * (float)i, 0.3f), .radius = 0.3f, .speed = 5, .accel = 30}));
    physics_body *a = p.bodies.items, *b = a + 1;
    a->stick = v2(0.8f, -0.6f);
    physics_step(&p, 1.f / 60);
    ck_assert_float_le(v2_length(a->vel), 0.5f);
    for (int tick = 0; tick < 60; tick++)
        physics_step(&p, 1.f / 60);
    ck_assert_float_eq_tol(a->vel.x, 4, 0.1f); /* it catches on no join between cells */
    for (int tick = 0; tick < 60; tick++)
        physics_step(&p, 1.f / 60);
    ck_assert(b->pos.x > 7 && v2_distance(a->pos, b->pos) > 0.55f);
    ck_assert_uint_eq(physics_body_at(&p, b->pos, 0.01f, NO_ID), 1);
    physics_deinit(&p);
    level_destroy(l);
}

static vec3 walk(mesh_physics *p, vec2 stick, float seconds) {
    p->bodies.items[0].stick = stick;
    for (int tick = 0; tick < (int)(60 * seconds); tick++)
        mesh_physics_step(p, 1.f / 60);
    return p->bodies.items[0].feet;
}

TEST(a_body_climbs_a_ramp_crosses_the_bridge_falls_off_it_and_walks_beneath) {
    fault err;
    level *l = storeys_create(axes_3d(true, true), &err);
    mesh_physics p;
    ck_assert(mesh_physics_init(&p, l, (mesh_shape){0.33f, 1.7f, 0.4f, 45, 20}, &err));
    ck_assert(array_push(&p.bodies, (mesh_body){{6, 6, 0}, .speed = 5, .accel = 60}));
    ck_assert_float_eq_tol(walk(&p, v2(-1, 0), 1).x, 3.83f, 0.01f); /* the ramp's side is a wall */
    p.bodies.items[0].feet = v3(2, 1, 0);
    ck_assert_float_eq(walk(&p, v2(0, 1), 2.2f).z, STOREYS_UPSTAIRS);
    vec3 on_bridge = walk(&p, v2(1, 0), 3.2f);
    ck_assert(on_bridge.x > 17 && on_bridge.z == STOREYS_UPSTAIRS);
    ck_assert_float_eq(walk(&p, v2(0, 1), 1.2f).z, 0);
    vec3 beneath = walk(&p, v2(0, -1), 1.3f);
    ck_assert(fabsf(beneath.y - 12) < 1.5f && beneath.z == 0);
    ck_assert(!mesh_physics_clear(&p, v3(18, 12, 1), v3(18, 12, 4)) &&
              mesh_physics_clear(&p, v3(18, 8, 1), v3(18, 16, 1)));
    uint32_t upstairs = 0;
    for (uint32_t i = 0; i < p.spots.count; i++)
        upstairs += p.spots.items[i].z == STOREYS_UPSTAIRS;
    ck_assert(upstairs > p.spots.count / 10 && upstairs < p.spots.count / 3);
    mesh_physics_deinit(&p);
    level_destroy(l);
}

/* ---- Dungeons, solved by a flood that picks up keys ---- */

static double lock_of(const level_object *object) {
    return json_number_value(json_object_get(object->stats, "lock"));
}

static bool is_barred(const level *l, int x, int y, unsigned keys) {
    for (const level_object *it = l->objects.items; it < l->objects.items + l->objects.count; it++)
        if (strcmp(it->kind, "door") == 0 && lock_of(it) > 0 && !(keys >> (int)lock_of(it) & 1) &&
            fabsf((float)x + 0.5f - it->pos.x) < it->size.x / 2 &&
            fabsf((float)y + 0.5f - it->pos.y) < it->size.y / 2)
            return true;
    return grid_tile(&l->grid, x, y);
}

static void flood(const level *l, int x, int y, unsigned keys, bool *wet) {
    if (grid_tile(&l->grid, x, y) || wet[y * l->grid.width + x] || is_barred(l, x, y, keys))
        return;
    wet[y * l->grid.width + x] = true;
    for (int side = 0; side < 4; side++)
        flood(l, x + (side == 0) - (side == 1), y + (side == 2) - (side == 3), keys, wet);
}

/* The number of keys and switches used, or -1 if some point or the exit is out of reach. */
static int solve(const level *l) {
    const level_object *first = l->objects.items, *end = first + l->objects.count, *spawn = first;
    while (strcmp(spawn->kind, "spawn") != 0)
        spawn++;
    for (unsigned keys = 0, before;;) {
        bool wet[4096] = {0}, all = true;
        flood(l, (int)spawn->pos.x, (int)spawn->pos.y, before = keys, wet);
        for (const level_object *it = first; it < end; it++) {
            bool reached = wet[(int)it->pos.y * l->grid.width + (int)it->pos.x];
            all &= reached || strcmp(it->kind, "door") == 0;
            if (reached && (strcmp(it->kind, "key") == 0 || strcmp(it->kind, "switch") == 0))
                keys |= 1u << (int)lock_of(it);
        }
        if (keys == before)
            return all ? __builtin_popcount(keys) : -1;
    }
}

TEST(dungeons_can_be_solved_unless_a_fault_forbids_it) {
    for (int seed = 0; seed < 80; seed++) {
        dungeon_fault planted = (dungeon_fault)(seed / 4 % (PLANT_HOLE + 1));
        dungeon_site site;
        fault err;
        int chain = 1 + seed % DUNGEON_LONGEST_CHAIN;
        level *l = dungeon_plan((uint64_t)seed, chain, planted, &site, &err);
        ck_assert_int_eq(solve(l),
                         planted == PLANT_SEALED_EXIT || planted == PLANT_KEY_BEHIND_DOOR ? -1 : chain);
        level_destroy(l);
    }
}
