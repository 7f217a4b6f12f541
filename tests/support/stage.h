/* A small top-down game that a test directs, for watching brains. Cells are one unit, and bodies have a
 * radius of 0.35 and a speed of 5. A mistake aborts.
 *
 *     stage *s = stage_open((stage_options){.rows = "#####\n#a.b#\n#####\n"});
 *     actor *bot = stage_bot(s, "derp", stage_mark(s, 'a'), NULL);
 *     stage_add(s, "weapon", stage_mark(s, 'b'));
 *     stage_play(s, 2);
 *
 * A bot picks up weapons, trinkets, keys and loot, hands trinkets in at a base, works switches, and opens the
 * doors that are not locked or that it has the key to.
 *
 * The rows may draw two storeys, as floor_plan.h describes. */
#pragma once
#include "tests/support/floor_plan.h"
#include "tests/support/in_process.h"

#define STAGE_RADIUS 0.35f
enum { STAGE_FIRE = 1, STAGE_DASH = 2, STAGE_USE = 4, STAGE_ACTORS = 128 };

typedef struct {
    const char *rows; /* each ends with a newline; letters and digits mark open cells; NULL for open space */
    const char *address;       /* of a server; by default the match runs in this process */
    const char *level, *world; /* JSON: more keys for each */
    const char *brain;         /* the text of the brain "mine" */
    uint64_t seed;
    bool needs_use; /* things answer to `use`, and not to touch */
    bool terse;     /* snapshots leave out `locked`, `lock` and `on`, and keys vanish when taken */
} stage_options;

typedef struct {
    uint32_t id, team, holder; /* 0 is no holder */
    const char *kind;
    vec2 pos, vel, facing, size;
    bool absent, thrusts;
    float health, coolness, lock; /* 0 leaves the last two out */
    bool open, locked, on;
    const char *stat; /* one more, if set */
    float stat_value;

    /* A bot's. */
    bool is_bot;
    float pitch;
    understudy_controller pad;
    uint32_t presses[3], keys, taken, delivered;
    char state[32];
    uint32_t wall; /* a door's or an obstacle's box in the terrain */
} actor;

typedef struct {
    char type[24], to[32], why[256];
    uint32_t bot, id;
    vec2 pos; /* for a change of state, the bot's */
    double time, frustration, happiness;
} stage_event;

typedef struct {
    stage_options options;
    in_process host;
    understudy *client;
    physics physics;
    floor_plan plan;
    actor actors[STAGE_ACTORS];
    uint32_t count;
    int ticks;
    double time;
    uint64_t hash; /* of every controller and event so far */
    ARRAY(stage_event) events;
    char complaint[1024]; /* the last error or warning */
    int complaints;
} stage;

stage *stage_open(stage_options options);
void stage_close(stage *s);
vec2 stage_mark(const stage *s, char mark);
/* Where an actor is in the game's own coordinates. */
vec3 stage_centre(const stage *s, const actor *a);
/* Whether a ball of that radius, or on two storeys a ray, gets from one actor to the other. */
bool stage_clear(const stage *s, const actor *from, const actor *to, float radius);

/* A door or an obstacle is a box of one cell. The rest have a body's radius, and move by `vel`. */
actor *stage_add(stage *s, const char *kind, vec2 pos);
/* On team 1. `params` is JSON, or NULL. */
actor *stage_bot(stage *s, const char *brain, vec2 pos, const char *params);
/* The same with more said; the id and the body's gaps are filled in. NULL if the server refuses it. */
actor *stage_spawn(stage *s, understudy_bot bot, vec2 pos);
/* A player on team 2 that no bot drives. */
actor *stage_enemy(stage *s, vec2 pos);

void stage_step(stage *s);
void stage_play(stage *s, double seconds);
/* Plays until the next event of that type, or a `state` event into that state. NULL if none comes in time.
 * The result lasts until the next step. */
const stage_event *stage_await(stage *s, const char *type_or_state, double seconds);
/* Among the events so far; NULL if there are too few. */
const stage_event *stage_find(const stage *s, const char *type_or_state, int number);
int stage_count(const stage *s, const char *type_or_state);
