/* Reads the level that a command names, and picks a body to suit it where the options give none. */
#include "cli/level_input.h"

/* Without --radius: a third of a cell, or what suits a person in a mesh measured in metres. */
#define RADIUS_CELLS 0.33f
#define MESH_RADIUS 0.4f
#define HEIGHT_RADII 4.5f

level *level_input_load(const level_input *in, const char *path, axes *out, fault *err) {
    if ((in->gravity > 0) != (in->run_speed > 0) || (in->gravity > 0) != (in->jump_height > 0)) {
        fault_set(err, "usage", "a side view needs all of --gravity, --run-speed and --jump-height");
        return NULL;
    }
    level_options reading = in->reading;
    if (in->z_up)
        reading.axes = axes_3d(false, true);
    level *l = level_load(path, &reading, err);
    if (l)
        *out = l->mesh.vertices.count ? axes_3d(!in->z_up, true) : AXES_2D;
    return l;
}

nav_body level_input_body(const level_input *in, const level *l) {
    bool mesh = l->mesh.vertices.count;
    float cell = l->grid.width ? minf(l->grid.cell_size.x, l->grid.cell_size.y)
                               : maxf(v3_distance(l->low, l->high) / 100, 1e-3f);
    nav_body body = {.radius = in->radius > 0 ? (float)in->radius : mesh ? MESH_RADIUS : RADIUS_CELLS * cell};
    body.height = in->height > 0 ? (float)in->height : body.radius * (mesh ? HEIGHT_RADII : 2);
    body.step = !mesh ? 0 : in->step > 0 ? (float)in->step : body.height / 4;
    body.slope_degrees = !mesh ? 0 : in->slope > 0 ? (float)in->slope : 45;
    body.side = (nav_physics){.gravity = (float)in->gravity,
                              .run_speed = (float)in->run_speed,
                              .jump_height = (float)in->jump_height};
    return body;
}
