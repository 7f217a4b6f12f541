#include "tests/support/mesh_levels.h"

#include <stdio.h>

#include "level/mesh.h"
#include "tests/support/level_text.h"

static fault problem;

static void must(bool good) {
    if (!good) {
        fprintf(stderr, "mesh level: %s\n", problem.message);
        abort();
    }
}

static void add_quad(level *l, bool baked, const vec3 corners[4]) {
    uint32_t first = l->mesh.vertices.count, indices[] = {first, first + 1, first + 2, first + 3};
    for (int i = 0; i < 4; i++)
        must(array_push(&l->mesh.vertices, corners[i]));
    must((baked ? mesh_add_polygon : mesh_add_face)(&l->mesh, indices, 4, &problem));
}

void mesh_add_block(level *l, vec3 low, vec2 high, const float tops[4]) {
    vec3 top[] = {v3(low.x, low.y, tops[0]), v3(high.x, low.y, tops[1]), v3(high.x, high.y, tops[2]),
                  v3(low.x, high.y, tops[3])},
         bottom[4];
    for (int i = 0; i < 4; i++)
        bottom[i] = v3(top[i].x, top[i].y, low.z);
    add_quad(l, false, top);
    add_quad(l, false, (vec3[]){bottom[3], bottom[2], bottom[1], bottom[0]});
    for (int i = 0; i < 4; i++)
        add_quad(l, false, (vec3[]){bottom[i], bottom[(i + 1) % 4], top[(i + 1) % 4], top[i]});
}

/* A box whose top rises along x from `start` to `high.z`. */
static void add_wedge(level *l, vec3 low, vec3 high, float start) {
    mesh_add_block(l, low, v3_ground(high), (float[]){start, high.z, high.z, start});
}

level *mesh_two_storeys(const char *marks) {
    static const vec3 boxes[][2] = {
        {{0, 0, -0.2f}, {24, 12, 0}},     {{12, 0, UPSTAIRS - 0.2f}, {24, 12, UPSTAIRS}},
        {{-0.3f, 0, 0}, {0, 12, 6}},      {{24, 0, 0}, {24.3f, 12, 6}},
        {{0, -0.3f, 0}, {24, 0, 6}},      {{0, 12, 0}, {24, 12.3f, 6}},
        {{17.85f, 0, 0}, {18.15f, 5, 6}}, {{17.85f, 7, 0}, {18.15f, 12, 6}},
        {{6, 7, 0}, {6.8f, 7.8f, 6}}};
    char text[2048];
    snprintf(text, sizeof text, "{%s}", marks ? marks : "");
    level *l = level_text_wire(text, axes_3d(false, true), NULL, NULL, &problem);
    must(l);
    for (size_t i = 0; i < COUNT_OF(boxes); i++)
        add_wedge(l, boxes[i][0], boxes[i][1], boxes[i][1].z);
    add_wedge(l, v3(4, 0, 0), v3(12, 3, UPSTAIRS), 0);
    must(level_finish(l, &problem));
    return l;
}

level *mesh_from_grid(const level_grid *grid, vec2 turn, float agent_radius) {
    level *l = level_create(&problem);
    must(l);
    for (int row = 0; row < grid->height; row++) {
        for (int column = 0, end; column < grid->width; column = end + 1) {
            for (end = column; !grid_tile(grid, end, row);)
                end++;
            vec3 corners[4];
            for (int i = 0; i < 4; i++) {
                vec2 at = v2((float)(i == 1 || i == 2 ? end : column) * grid->cell_size.x,
                             (float)(row + (i >= 2)) * grid->cell_size.y);
                corners[i] = v3_from(v2_rotate(v2_add(grid->origin, at), turn), 0);
            }
            if (end > column)
                add_quad(l, true, corners);
        }
    }
    l->mesh.agent_radius = agent_radius;
    must(level_finish(l, &problem));
    return l;
}

level *mesh_walls_of_grid(const level_grid *grid) {
    level *l = level_create(&problem);
    must(l);
    for (int row = -1; row <= grid->height; row++) {
        for (int column = -1; column <= grid->width; column++) {
            vec2 low =
                v2_add(grid->origin, v2((float)column * grid->cell_size.x, (float)row * grid->cell_size.y));
            float top = grid_tile(grid, column, row) ? 3 + (float)((row + 2 * column) & 3)
                                                     : 0; /* no roof to walk on */
            add_wedge(l, v3_from(low, -0.2f), v3_from(v2_add(low, grid->cell_size), top), top);
        }
    }
    must(level_finish(l, &problem));
    return l;
}

static double next_number(FILE *file) {
    char word[64];
    must(fscanf(file, "%63s", word) == 1);
    return strtod(word, NULL);
}

level *mesh_from_polyanya(const char *path, bool as_navmesh) {
    FILE *file = fopen(path, "r");
    level *l = level_create(&problem);
    must(file && l && next_number(file) == 0 && next_number(file) == 3);
    int vertices = (int)next_number(file), polygons = (int)next_number(file);
    for (int i = 0; i < vertices; i++) {
        float x = (float)next_number(file), y = (float)next_number(file);
        must(array_push(&l->mesh.vertices, v3(x, y, 0)));
    }
    for (int i = 0; i < polygons; i++) {
        bool open = next_number(file) != 0;
        uint32_t corners[2 * MOST_CORNERS], count = (uint32_t)next_number(file);
        must(count <= MOST_CORNERS);
        for (uint32_t k = 0; k < 2 * count; k++) /* the corners, and then the neighbours */
            corners[k] = (uint32_t)(int)next_number(file) - 1;
        must(!open || (as_navmesh ? mesh_add_polygon : mesh_add_face)(&l->mesh, corners, count, &problem));
    }
    fclose(file);
    l->mesh.agent_radius = as_navmesh ? PERSON.radius : 0;
    must(level_finish(l, &problem));
    return l;
}

nav_space *mesh_space_for(const level *l) {
    nav_space *space = nav_prepare(l, &PERSON, &problem);
    must(space);
    return space;
}
