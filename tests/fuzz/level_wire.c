/* JSON text as the wire's `level`. A small level that loads is then prepared, asked about, and planned on. */
#include "nav/zones.h"
#include "tests/support/fuzz.h"

static void explore(const level *l, const nav_space *space, uint64_t seed) {
    rng random = rng_stream(seed, 0);
    nav_search *search = nav_search_create(space);
    nav_overlay overlay = {0};
    route found = {0};
    vec3 from = l->low, to = l->high;
    nav_hit hit;
    for (int i = 0; search && nav_zones(space) && i < 4; i++) {
        nav_search_begin(search, &(nav_query){from, to, i % 2 ? 1 : 0.5f, seed, &overlay});
        for (int steps = 0; nav_search_advance(search, &steps, &found) == ROUTE_SEARCHING;)
            steps = 100;
        nav_sight(space, &overlay, from, to);
        nav_walkable(space, &overlay, from, to);
        nav_feel(space, &overlay, from, v2(0.6f, 0.8f), 5, &hit);
        nav_room(space, from);
        nav_zone_at(space, from);
        vec3 middle = v3_lerp(from, to, 0.5f);
        overlay_set(&overlay,
                    &(nav_obstacle){(uint32_t)i, OBSTACLE_BLOCKS, middle, v3_add(middle, v3(1, 1, 1))});
        nav_random_place(space, &random, to, 0, &from);
        nav_random_place(space, &random, from, 5, &to);
    }
    array_free(&found);
    overlay_free(&overlay);
    nav_search_destroy(search);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    json_t *value = json_loadb((const char *)bytes, size, 0, NULL);
    bool has_mesh = json_object_get(value, "mesh") || json_object_get(value, "navmesh");
    fault err;
    level *l =
        value ? level_from_wire(value, has_mesh ? axes_3d(true, true) : AXES_2D, NULL, NULL, &err) : NULL;
    /* Size is the benchmark's business: baking and painting take time by the area. */
    if (l && (l->mesh.polygons.count || v3_distance(l->low, l->high) < 40)) {
        nav_space *space = nav_prepare(l, &(nav_body){0.5f, 2, 0.5f, 45}, &err);
        if (space)
            explore(l, space, size);
        nav_destroy(space);
    }
    level_destroy(l);
    json_decref(value);
    return 0;
}
