#include "sandbox/storeys.h"

#include "level/build.h"

#define UP STOREYS_UPSTAIRS
#define LENGTH STOREYS_LENGTH
#define WIDTH STOREYS_WIDTH

/* A box whose top may slope along y. */
typedef struct {
    float left, near, right, far, bottom, top_near, top_far;
} slab;

/* One half; the other is the same, turned about the middle. */
static const slab half[] = {
    {0, 0, LENGTH, 0.5f, 0, 2.5f, 2.5f}, /* the yard's walls */
    {0, 0, 0.5f, WIDTH, 0, UP + 2, UP + 2},
    {0.5f, 8, 9, 17, UP - 0.3f, UP, UP},      /* a deck, with room beneath */
    {0.5f, 1.5f, 3.5f, 8, 0, 0, UP},          /* its ramp */
    {0.5f, 16.7f, 9, 17, UP, UP + 1, UP + 1}, /* its parapets */
    {3.5f, 8, 9, 8.3f, UP, UP + 1, UP + 1},
    {8.2f, 8, 9, 8.8f, 0, UP - 0.3f, UP - 0.3f}, /* its pillars */
    {8.2f, 16.2f, 9, 17, 0, UP - 0.3f, UP - 0.3f},
    {9, 10.5f, LENGTH / 2, 13.5f, UP - 0.3f, UP, UP}, /* half of the bridge */
    {12, 3, 14, 6, 0, 2.2f, 2.2f},                    /* cover */
    {19, 5, 24, 5.6f, 0, 2.2f, 2.2f},
    {28, 2.5f, 30, 4, 0, 1.2f, 1.2f},
};

typedef struct {
    json_t *vertices, *triangles;
    axes axes;
} mesh_lists;

/* Corner c has its x, y and z from bits 0, 1 and 2. Faces wind outward. */
static void add_slab(const mesh_lists *to, slab it, bool turned) {
    static const int faces[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                    {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    json_int_t first = (json_int_t)json_array_size(to->vertices) / 3;
    for (int c = 0; c < 8; c++) {
        float top = c & 2 ? it.top_far : it.top_near, game[3];
        vec3 at = v3(c & 1 ? it.right : it.left, c & 2 ? it.far : it.near, c & 4 ? top : it.bottom);
        axes_out(to->axes, turned ? v3(LENGTH - at.x, WIDTH - at.y, at.z) : at, game);
        for (int i = 0; i < 3; i++)
            json_array_append_new(to->vertices, json_real(game[i]));
    }
    for (int face = 0; face < 6; face++)
        for (int i = 0; i < 6; i++)
            json_array_append_new(to->triangles,
                                  json_integer(first + faces[face][(int[]){0, 1, 2, 0, 2, 3}[i]]));
}

bool storeys_add_objects(level *l, fault *err) {
    static const struct {
        const char *kind, *name;
        vec3 ground;
    } objects[] = {
        {"spawn", "", {6, 4, 0}},
        {"poi", "west deck", {5, 13, UP}},
        {"poi", "under the west deck", {5, 13, 0}},
        {"poi", "under the bridge", {18, 12, 0}},
        {"poi", "yard", {26, 20, 0}},
        {"exit", "east deck", {31, 11, UP}},
        {"loot", "", {18, 12, UP}},
        {"loot", "", {31, 11, 0}},
        {"enemy", "", {22, 3, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        if (!level_add_object(l, objects[i].kind, objects[i].name, v3_add(objects[i].ground, v3(0, 0, 0.85f)),
                              v3(0, 0, 0), NULL, err))
            return false;
    return true;
}

level *storeys_create(axes a, fault *err) {
    mesh_lists lists = {json_array(), json_array(), a};
    add_slab(&lists, (slab){0, 0, LENGTH, WIDTH, -0.3f, 0, 0}, false);
    for (size_t i = 0; i < 2 * COUNT_OF(half); i++)
        add_slab(&lists, half[i / 2], i % 2);
    json_t *value = json_pack("{s{so so}}", "mesh", "vertices", lists.vertices, "triangles", lists.triangles);
    level *l = value || fail_memory(err) ? level_from_wire(value, a, NULL, NULL, err) : NULL;
    json_decref(value);

    return l;
}
