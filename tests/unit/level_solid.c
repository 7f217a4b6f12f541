/* Which layers, tiles and values are walls, and when the reader asks instead of guessing. */
#include <string.h>

#include "level/words.h"
#include "tests/support/level_text.h"
#include "tests/support/test.h"

#define TILE(id, name, value) \
    "<tile id='" #id "'><properties><property name='" name "' value='" value "'/></properties></tile>"
#define BOX "<objectgroup><object width='8' height='8'/></objectgroup>"
/* Tile 1 and 2 are plain, 3 collides, 4 does not, 5 is a ladder, 6 is water, 7 has a shape and 8 a material.
 */
#define MAP(layers) \
    "<map width='4' height='1' tilewidth='8' tileheight='8'><tileset firstgid='1'>" TILE(2, "Collides", \
                                                                                         "true") \
        TILE(3, "collides", \
             "false") "<tile id='4' type='ladder'/><tile id='5' class='Water'/><tile id='6'>" BOX \
                      "</tile>" TILE(7, "material", "rock") "</tileset>" layers "</map>"
#define LAYER(name, cells) "<layer name='" name "'><data encoding='csv'>" cells "</data></layer>"
#define INT_GRID(name, values, cells) \
    "{'defs':{'layers':[{'uid':1,'intGridValues':[" values \
    "]}]},'levels':[{'pxWid':32,'pxHei':8,'layerInstances':[" \
    "{'__identifier':'" name \
    "','__type':'IntGrid','layerDefUid':1,'__cWid':4,'__cHei':1,'__gridSize':8,'intGridCsv':[" cells \
    "]}]}]}"
#define NAMED(name) "{'identifier':'" name "'}"

static const struct {
    const char *text, *solid, *rows, *rule;
} decided[] = {
    {MAP(LAYER("a", "3,4,1,0")), NULL, "#...|", "the property \"Collides\" in layer \"a\""},
    {MAP(LAYER("Walls", "3,4,1,0")), NULL, "#...|", "property"},
    {MAP(LAYER("Walls", "1,4,5,6")), NULL, "#.H.|", "the name of layer \"Walls\""},
    {MAP(LAYER("Background", "0,3,0,0") LAYER("Ground", "3,0,0,0")), NULL, "#...|", "Ground"},
    {MAP(LAYER("Foreground", "0,3,0,0")), NULL, ".#..|", "Foreground"},
    {MAP(LAYER("walls", "1,1,0,0") LAYER("collisionLayer", "0,1,0,0")), NULL, ".#..|", "collisionLayer"},
    {MAP(LAYER("Walls", "1,0,0,0") LAYER("Obstacles", "0,0,1,0") LAYER("Floor", "2,2,2,2")), NULL, "#.#.|",
     "\"Walls\", \"Obstacles\""},
    {MAP("<group name='Collision'>" LAYER("a", "1,0,0,0") LAYER("Lava", "0,1,0,0") "</group>"), NULL, "#^..|",
     "\"a\""},
    {MAP(LAYER("a", "7,1,0,0") LAYER("Coins", "0,0,7,0") LAYER("Water", "0,0,0,7")), NULL, "#...|",
     "collision shapes"},
    {MAP(LAYER("Walls", "1,0,0,0") LAYER("b", "0,1,4,5")), "B", ".##H|", "--solid B"},
    {MAP(LAYER("a", "1,2,5,8") LAYER("b", "2,0,0,0")), "a:2, 5", ".##.|", ""},
    {MAP(LAYER("a", "1,2,3,8")), "a=2-3", ".##.|", ""},
    {MAP(LAYER("a", "1,3,0,8")), "material=Rock", "...#|", ""},
    {MAP(LAYER("a", "1,3,4,8")), "collides=false", "..#.|", ""},
    {MAP(LAYER("a", "6,1,0,0")), "water", "#...|", ""},
    {MAP("<group name='g'>" LAYER("a", "1,0,0,0") "</group>" LAYER("a", "0,1,0,0")), "g/a", "#...|", ""},
    {MAP(LAYER("a", "3,0,0,0")), "none", "....|", ""},
    {INT_GRID("Collisions", NAMED("dirt") "," NAMED("Ladder") "," NAMED("water"), "1,2,3,0"), NULL, "#H..|",
     "Collisions"},
    {INT_GRID("Terrain", NAMED("grass") "," NAMED("wall"), "1,2,0,0"), NULL, ".#..|", "the name \"wall\""},
    {INT_GRID("Collisions", NAMED("wall") "," NAMED("slope"), "0,2,1,2"), NULL, "./##|", "Collisions"},
    {MAP("<layer name='a'><properties><property name='body' type='class'><properties><property name='solid' "
         "value='1'/>"
         "</properties></property></properties><data encoding='csv'>1,0,4,0</data></layer>"),
     NULL, "#...|", "\"solid\""},
    {"xx..o", "xo", "##..#|", "xo"},
};

TEST_EACH(the_rules_find_the_walls_and_say_which_was_used, COUNT_OF(decided)) {
    fault err;
    level *l = level_text_load(decided[_i].text, decided[_i].solid, &err);
    ck_assert_msg(l, "%s", err.message);
    ck_assert_str_eq(level_text_rows(&l->grid), decided[_i].rows);
    assert_contains(l->rule, decided[_i].rule);
    level_destroy(l);
}

static const struct {
    const char *text, *solid, *message;
} undecided[] = {
    {MAP(LAYER("Ground", "1,1,2,1")), NULL, "--solid \"Ground:2\""},
    {MAP(LAYER("Walls", "0,0,0,0") LAYER("a", "1,0,0,0")), NULL, "nothing says what is solid"},
    {MAP(LAYER("Walls", "4,4,0,0")), NULL, "nothing says what is solid"},
    {MAP(LAYER("Walls", "1,2,2,1")), NULL, "the whole level is solid"},
    {MAP(LAYER("Walls", "1,2,1,0") "<objectgroup><object name='player' x='12' y='4'/></objectgroup>"), NULL,
     "hold the floor"},
    {MAP(LAYER("Platforms", "1,0,0,0") LAYER("Ground", "0,1,0,0")), NULL, "\"Ground\" may be too"},
    {MAP(LAYER("Walls", "1,0,0,0")), "Wals", "--solid names \"Wals\""},
    {MAP(LAYER("Walls", "1,0,0,0")), "Walls:9", "\"Walls\" (25% full; tiles 1)"},
    {INT_GRID("Collisions", "", "1,2,0,0"), NULL, "not all have a name"},
    {INT_GRID("Collisions", NAMED("wall") "," NAMED("floor"), "1,2,0,0"), NULL, "values 1 wall, 2 floor"},
};

TEST_EACH(a_doubtful_level_gets_the_list_of_layers_and_the_flag, COUNT_OF(undecided)) {
    fault err;
    ck_assert(!level_text_load(undecided[_i].text, undecided[_i].solid, &err));
    assert_contains(err.message, undecided[_i].message);
    assert_contains(err.message, "Pass --solid");
}

TEST(names_are_read_word_by_word) {
    static const struct {
        const char *name;
        role role;
    } layers[] = {{"COLLISIONS", ROLE_COLLISION},
                  {"collision_2", ROLE_COLLISION},
                  {"No Collision", ROLE_OPEN},
                  {"Wall_shadows", ROLE_SCENERY},
                  {"Wallpaper", ROLE_NONE},
                  {"ladder collision", ROLE_LADDER},
                  {"OneWayPlatforms", ROLE_ONE_WAY},
                  {"Moving Platforms", ROLE_ACTOR},
                  {"Player Death Zones", ROLE_HAZARD},
                  {"Below Player", ROLE_SCENERY},
                  {"unwalkable", ROLE_COLLISION},
                  {"Monkeys", ROLE_NONE}};
    for (size_t i = 0; i < COUNT_OF(layers); i++)
        ck_assert_msg(role_of_name(layers[i].name, NAME_OF_LAYER) == layers[i].role, "%s", layers[i].name);
    ck_assert_int_eq(role_of_name("wall torch", NAME_OF_OBJECT), ROLE_NONE);
    ck_assert_int_eq(role_of_name("player-start", NAME_OF_OBJECT), ROLE_SPAWN);
}
