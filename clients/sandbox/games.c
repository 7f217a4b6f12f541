/* The table of sample games. */
#include <string.h>

#include "base/names.h"
#include "sandbox/game.h"

extern const sandbox_game arena_game, space_game, turf_game, dungeon_game, heist_game;

const sandbox_game *const sandbox_games[] = {&arena_game,   &space_game, &turf_game,
                                             &dungeon_game, &heist_game, NULL};

const sandbox_game *sandbox_find_game(const char *name, fault *err) {
    const char *known[COUNT_OF(sandbox_games)];
    size_t count = 0;
    for (; sandbox_games[count]; count++) {
        known[count] = sandbox_games[count]->name;
        if (strcmp(name, known[count]) == 0)
            return sandbox_games[count];
    }
    fault_set(err, "bad_option", "no game \"%s\"; %s", name, name_hint(name, known, count).text);
    return NULL;
}
