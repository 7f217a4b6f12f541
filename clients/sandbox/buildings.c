#include "sandbox/buildings.h"

#include <string.h>

#include "level/build.h"

enum { FIRST_LIFT_ENTITY = 1000000 };

static const char *const bank[] = {
    "..............................................", "..............................................",
    "..............................................", "........................G...................E.",
    "....######+#######################+###########", "....#.....H.......................H......#....",
    "....#.....H.......................H......#....", "....#.....H.......S...$...........H...LL.#....",
    "....###+#####################+########..##....", "....#..H.....................H...........#....",
    "....#..H.....................H...........#....", "....#..H.........G...#.......H...G....LL.#....",
    "....#########+############+###########..##....", "....#........H............H..............#....",
    ".............H............H...................", ".E...........H......G.....H...........LL....E.",
    "##############################################", NULL,
};

static const char *const tower[] = {
    "................................", "................................",
    "................................", ".E............G.................",
    "######+################+#####...", "...#..H................H....#...",
    "...#..H................H....#...", "...#..H...G............H.LL.#...",
    "...######+#########+#####..##...", "...#.....H.........H........#...",
    "...#.....H.........H........#...", "...#.....H..S..$...H.....LL.#...",
    "...###+###############+##..##...", "...#..H...............H.....#...",
    "...#..H...............H.....#...", "...#..H.......G.......H..LL.#...",
    "...########+#############..##...", "...#.......H................#...",
    "...........H....................", ".E.........H......G......LL...E.",
    "################################", NULL,
};

static const char *const gallery[] = {
    "......................................................",
    "......................................................",
    "......................................................",
    ".E..........G.........................................",
    "#######+#########...##########+#####..................",
    "...#...H......................H....#..................",
    "...#...H......................H.......................",
    "...#...H...........S..$.......H.........G.....LL....E.",
    "...#########+#############+########+##########..######",
    "...#........H.............H........H.............#....",
    "...#........H.............H........H.............#....",
    "...#........H......G......H........H.............#....",
    "...###+########...####---######+#######..........#....",
    "...#..H........................H.................#....",
    "......H.............../##\\.....H......................",
    ".E....H............../####\\....H....G.........LL....E.",
    "######################################################",
    NULL,
};

const char *const building_names[] = {"bank", "tower", "gallery", NULL};

const char *const *building_rows(int index) {
    static const char *const *const all[] = {bank, tower, gallery};
    return all[index];
}

static bool add_mark(level *l, const char *const *rows, int column, int row, float body_height, fault *err) {
    static const char *const kinds[128] = {['S'] = "spawn", ['G'] = "guard", ['$'] = "loot", ['E'] = "exit"};
    const char *mark = rows[row] + column, *kind = kinds[*mark & 127];
    vec3 pos = v3((float)column + 0.5f, (float)row + 1 - body_height / 2, 0);
    if (kind)
        return level_add_object(l, kind, "", pos, v3(0, 0, 0), NULL, err);
    if (strncmp(mark, "LL", 2) != 0)
        return true;
    pos.x += 0.5f;
    for (int below = row + 1; rows[below] && rows[below][column] != '#'; below++) {
        level_portal ride = {CROSS_LIFT,    pos,   v3(pos.x, pos.y + (float)(below - row), 0),
                             NO_ID,         NO_ID, .entity = FIRST_LIFT_ENTITY + (uint32_t)column,
                             .press = "use"};
        if (rows[below][column] == 'L' && !level_add_portal(l, &ride, err))
            return false;
    }
    return true;
}

level *building_from_rows(const char *const *rows, float body_height, fault *err) {
    json_t *list = json_array();
    for (int row = 0; rows[row]; row++) {
        char *plain = strdup(rows[row]);
        for (char *mark = plain; mark && (mark = strpbrk(mark, "SG$EL"));)
            *mark = '.';
        json_array_append_new(list, json_string(plain));
        free(plain);
    }
    json_t *value = json_pack("{s{so}}", "grid", "rows", list);
    level *l = value || fail_memory(err) ? level_from_wire(value, AXES_2D, NULL, NULL, err) : NULL;
    json_decref(value);
    for (int row = 0; l && rows[row]; row++)
        for (int column = 0; rows[row][column]; column++)
            if (!add_mark(l, rows, column, row, body_height, err)) {
                level_destroy(l);
                return NULL;
            }
    return l;
}
