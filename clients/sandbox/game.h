/* What a sample game provides, and what it can ask of the sandbox. Each tick the sandbox has the game
 * describe its entities, gets the controls from the server, delays them by the lag, and has the game step. */
#pragma once
#include "base/rng.h"
#include "level/level.h"
#include "sandbox/sandbox.h"

typedef struct {
    const char *name, *about;
    int bots;
    double seconds;
    const char *const *modes; /* ends with NULL, and the first is the default; may be NULL */
    size_t state_size;        /* of sandbox.state, which starts zeroed */
    /* Calls sandbox_load_level() if it has a level, then sandbox_send_world(), then sandbox_spawn(). */
    bool (*start)(sandbox *s, fault *err);
    void (*describe)(sandbox *s); /* calls sandbox_add() for everything that exists */
    void (*step)(sandbox *s);
    void (*summarise)(const sandbox_result *result, buffer *text);
    void (*stop)(sandbox *s); /* frees what `state` holds, also after a failed start */
    bool has_3d;              /* it plays on meshes too */
    bool uses_objects;        /* of its level */
} sandbox_game;

extern const sandbox_game *const sandbox_games[]; /* ends with NULL */
const sandbox_game *sandbox_find_game(const char *name, fault *err);

struct sandbox {
    const sandbox_game *game;
    sandbox_options options; /* with the game's defaults filled in */
    void *state;
    understudy *client;
    sandbox_result *result;
    sandbox_score *scores; /* one for each bot */
    uint32_t bot_count;
    int mode; /* in game->modes */
    rng rng;
    int64_t tick;
    double time;
    float dt;
    bool over;          /* a game sets this to end the match */
    bool out_of_memory; /* and this to end it with an error */

    level *level;              /* NULL in open space */
    axes axes;                 /* 2D unless the game changes it before loading its level */
    float unit;                /* the size of a cell: a game's distances are multiples of it */
    const level_grid *picture; /* the walls to draw; the level's grid unless the game changes it */

    ARRAY(understudy_entity) shown;       /* this tick's snapshot */
    ARRAY(understudy_controller) delayed; /* a ring of `lag_ticks + 1` rows of controllers */
    uint32_t lag_ticks;
};

/* Loads the level that the options name, or else `rows` (ending with NULL) or in 3D the level with two
 * storeys, at the options' scale. */
bool sandbox_load_level(sandbox *s, const char *const *rows, fault *err);
/* Takes over a level that the game has made, at the options' scale. `cell` is the size of its cells. */
bool sandbox_adopt_level(sandbox *s, level *l, float cell, float default_scale, fault *err);
/* Fills in the seed, tick rate, mode, name and level, and sends the world. */
bool sandbox_send_world(sandbox *s, understudy_world world, fault *err);
/* Spawns bot `index` for entity `index + 1`, with what the options say of its player in place of `bot`'s. */
bool sandbox_spawn(sandbox *s, uint32_t index, understudy_bot bot, fault *err);
/* The team that the options give bot `index`, or else `otherwise`. It goes into the bot's score. */
uint32_t sandbox_team(const sandbox *s, uint32_t index, uint32_t otherwise);

/* Adds an entity to the snapshot and the picture. Stats follow with understudy_stat(s->client, ...). */
void sandbox_add(sandbox *s, understudy_entity entity);
/* Bot `index`'s controller, as late as the lag makes it. */
understudy_controller sandbox_input(const sandbox *s, uint32_t index);
/* Counts a death, and a kill for `killer` (an index, or NO_ID). With one life it may end the match. */
void sandbox_count_kill(sandbox *s, uint32_t victim, uint32_t killer);

/* Sets `total` from the bots. */
void sandbox_add_up(sandbox_result *result);

/* Between the server's axes, in which the games work, and those that they declare. */
static inline understudy_vec sandbox_out(const sandbox *s, vec3 ours) {
    float game[3] = {0};
    axes_out(s->axes, ours, game);
    return (understudy_vec){game[0], game[1], game[2]};
}
static inline vec3 sandbox_in(const sandbox *s, understudy_vec game) {
    return axes_in(s->axes, (float[]){game.x, game.y, game.z});
}
static inline understudy_vec sandbox_vec(vec2 v) {
    return (understudy_vec){v.x, v.y, 0};
}
static inline vec2 sandbox_flat(understudy_vec v) {
    return v2(v.x, v.y);
}
