/* The sample games as a library: understudy-sandbox, the tests and the benchmarks all play through this. */
#pragma once
#include "base/array.h"
#include "understudy.h"

typedef struct sandbox sandbox;

/* Who drives one bot. Zero leaves the game's choice. */
typedef struct {
    const char *brain;
    float skill;
    bool has_skill;     /* needed only for a skill of 0 */
    const char *params; /* JSON */
    uint32_t team;
} sandbox_player;

/* Zero leaves the game's choice. */
typedef struct {
    const char *level, *solid, *level_name; /* a level file, as for `understudy level` */
    const char *const *rows;                /* or a level as rows, ending with NULL */
    float scale;                            /* units to a cell */
    int bots;
    uint64_t seed;
    double seconds;
    int tick_rate, lag_ms;
    const char *mode;   /* one of the game's modes */
    const char *moves;  /* for a game with a choice of bodies */
    bool three_d, z_up; /* a mesh level is 3D anyway; y is up unless `z_up` */
    bool digital;
    int chain;         /* locked doors in a generated dungeon, up to 4 */
    const char *fault; /* a fault to plant, for a game that has them */
    bool one_life;     /* nobody comes back, and the match ends when one side is left */

    const sandbox_player *players; /* bot i takes players[i % player_count] */
    size_t player_count;
    const char *brain_name, *brain_text; /* a brain file to send first */

    understudy_options client;
    bool realtime;   /* the protocol's realtime mode, which also paces the game by the clock */
    double speed;    /* paces the game at this multiple of real time; 0 is as fast as it goes */
    bool show;       /* draws the match in the terminal */
    const char *png; /* where to draw the trails at the end */
    /* Called each tick once the controls have come (see sandbox/game.h). False ends the match. */
    bool (*watch)(void *context, sandbox *s);
    void *watch_context;
} sandbox_options;

typedef struct {
    uint32_t team;
    uint32_t kills, deaths, pickups, shots, hits, score;
    bool finished, gave_up;
    double seconds; /* how long it took to finish or give up, or lasted with one life */
} sandbox_score;

typedef struct {
    int64_t ticks;
    double seconds;      /* of game time */
    double wall_seconds; /* of the ticks, without setting up */
    sandbox_score total;
    ARRAY(sandbox_score) bots; /* bot i drives entity i + 1 */
    uint32_t warnings, stuck;  /* events from the server */
    bool planted;              /* a fault, at `planted_at` */
    understudy_vec planted_at;
} sandbox_result;

/* Plays one match to its end. Call sandbox_result_free() even if this fails. */
bool sandbox_play(const char *game, const sandbox_options *options, sandbox_result *result, fault *err);
void sandbox_result_free(sandbox_result *result);
