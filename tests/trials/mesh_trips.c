/* Runners in 3D over TCP, with inertia and 100 ms of lag. */
#include "tests/support/mesh_trips.h"

#include <stdio.h>

#include "tests/support/daemon.h"
#include "tests/support/mesh_levels.h"
#include "tests/support/nav_levels.h"
#include "tests/support/paths.h"
#include "tests/support/test.h"

static mesh_trip_results over_tcp(const char *name, mesh_trip_options options) {
    daemon_process server = daemon_start("--workers 1");
    options.connection.address = server.address;
    options.lag_seconds = 0.1f;
    options.trips = 1000;
    mesh_trip_results r = mesh_trips_run(&options);
    daemon_stop(&server);
    printf("%-36s %-12s %4d of %d arrive, %4d on time, in %.2f times the ideal; on a wall %.2f%%; %d falls\n",
           name, options.first_person ? "first_person" : "stick", r.arrived, r.trips, r.on_time, r.time_ratio,
           100 * r.wall_share, r.falls);
    ck_assert_int_ge(r.arrived, 990);
    return r;
}

/* The judge uses the largest part of a level, so the smaller storeys of a navmesh are tried on their own. */
static void keep_polygons_below(level_mesh *mesh, float ceiling, float floor) {
    uint32_t *from = mesh->polygons.items, polygons = mesh->polygon_sizes.count;
    mesh->polygons.count = mesh->polygon_sizes.count = 0;
    for (uint32_t i = 0, size; i < polygons; i++, from += size) {
        size = mesh->polygon_sizes.items[i];
        float z = mesh->vertices.items[*from].z;
        for (uint32_t k = 0; z < ceiling && z > floor && k < size; k++)
            mesh->polygons.items[mesh->polygons.count++] = from[k];
        if (z < ceiling && z > floor)
            mesh->polygon_sizes.items[mesh->polygon_sizes.count++] = size;
    }
}

static const struct {
    const char *name, *file;
    mesh_trip_options options;
    float ceiling, floor;
} meshes[] = {
    {"nav_test.obj", "recast/nav_test.obj", {.bots = 20}},
    {"nav_test.obj, a giant on the stairs",
     "recast/nav_test.obj",
     {.bots = 10, .radius = 0.6f, .height = 3.2f, .step = 1.55f}},
    {"dungeon.obj", "recast/dungeon.obj", {.bots = 20}},
    {"dungeon.obj, radius 0.6",
     "recast/dungeon.obj",
     {.bots = 10, .radius = 0.6f, .height = 2, .step = 0.9f}},
    {"navmesh_sponza.tres, the roof", "godot4/navmesh_sponza.tres", {.bots = 5}},
    {"navmesh_sponza.tres, the gallery", "godot4/navmesh_sponza.tres", {.bots = 3}, 7, 2},
    {"navmesh_sponza.tres, the ground", "godot4/navmesh_sponza.tres", {.bots = 3}, 2, -9},
    {"navmesh.tscn", "godot3/navmesh.tscn", {.bots = 3}},
};

TEST_EACH(trips_arrive_on_public_meshes, 2 * COUNT_OF(meshes)) {
    char name[64];
    snprintf(name, sizeof name, "meshes/%s", meshes[_i / 2].file);
    const char *path = path_data(name);
    if (!path)
        return;
    fault err;
    level *l = level_load(path, NULL, &err);
    ck_assert_msg(l, "%s", err.message);
    if (meshes[_i / 2].ceiling > 0)
        keep_polygons_below(&l->mesh, meshes[_i / 2].ceiling, meshes[_i / 2].floor);
    mesh_trip_options options = meshes[_i / 2].options;
    options.level = l;
    options.seed = (uint64_t)_i;
    options.first_person = _i % 2;
    over_tcp(meshes[_i / 2].name, options);
    level_destroy(l);
}

TEST_EACH(bots_keep_off_real_walls_that_the_navmesh_hugs, 2) {
    level *grid = level_of_noise(&(rng){3}, 24, 24, 2, 0.22f);
    grid->grid.cell_size = v2(1.6f, 1.6f);
    level *walls = mesh_walls_of_grid(&grid->grid), *navmesh = mesh_from_grid(&grid->grid, v2(1, 0), 0);
    mesh_trip_results r =
        over_tcp("a navmesh that hugs the walls",
                 (mesh_trip_options){.level = walls, .told = navmesh, .bots = 5, .first_person = _i});
    ck_assert(r.wall_share < 0.02);
    level_destroy(navmesh);
    level_destroy(walls);
    level_destroy(grid);
}

TEST_EACH(bots_that_are_thrown_about_find_their_way_back, 2) {
    level *l = mesh_two_storeys(NULL);
    over_tcp("two storeys, thrown every 4 s",
             (mesh_trip_options){.level = l, .bots = 5, .shove_every = 4, .first_person = _i});
    level_destroy(l);
}
