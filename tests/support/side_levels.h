/* Side-view levels and physics for tests, and the judge of what can be reached in them. */
#pragma once
#include "sandbox/jumper.h"

/* Rows as on the wire, ending with NULL. Letters other than H are open cells. */
level *side_level_from_rows(const char *const *rows, float cell);
/* The middle of the floor of the cell that holds `letter`. */
vec2 side_level_mark(const char *const *rows, float cell, char letter);

enum { SIDE_STYLES = 4 }; /* hills, islands, caves and towers, in turn by seed */
level *side_level_generate(uint64_t seed, int width, int height, float cell);

typedef struct {
    const char *name;
    int tick_rate;
    jumper_rules rules;
} side_game;

enum { SIDE_GAMES = 4 };
/* Four games that move quite differently, for levels with cells of this size. */
side_game side_game_preset(int index, float cell);
/* The same with every rule drawn at random. */
side_game side_game_random(uint64_t seed, float cell);

typedef ARRAY(vec2) side_spots;
/* Searches the game's own physics, with every mix of stick and button, from `start`. Lists one place for each
 * stretch of floor `spacing` wide that the body can come to stand in the middle of. The list may miss what
 * takes finer timing than a thirtieth of a second, but all that is in it can be reached. */
void side_judge(const jumper_world *world, const side_game *game, const jumper *start, float spacing,
                side_spots *out);
