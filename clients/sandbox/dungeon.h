/* The dungeon's state, shared by its files. Bodies are the explorers and then the monsters. */
#pragma once
#include "sandbox/dungeon_plan.h"
#include "sandbox/shots.h"
#include "sandbox/walkers.h"

enum { TEAM_EXPLORERS = 1, TEAM_MONSTERS = 2 };
enum { MOST_LOCKS = 64 }; /* a larger `lock` number wraps round */

typedef enum { THING_LOOT, THING_KEY, THING_SWITCH, THING_DOOR, THING_KINDS } dungeon_thing_kind;

typedef struct {
    dungeon_thing_kind kind;
    vec3 pos, size;
    float lock;      /* NaN fits anything */
    bool locked, on; /* a door is `on` when it is open */
    bool shuts;      /* a door that was never locked swings shut again */
    uint32_t block;  /* a door's box in the physics */
    double due;      /* when it is back in stock, or shuts */
} dungeon_thing;

typedef struct {
    float health; /* 0 while out of the game */
    bool done;    /* for good */
    uint64_t keys;
    vec3 home;
    double next_attack, due; /* `due`: when it comes into the game */
    uint32_t quarry;         /* a monster's, or NO_ID */
} dungeon_actor;

typedef struct {
    walkers walkers;
    shots shots;
    ARRAY(dungeon_actor) actors;
    ARRAY(dungeon_thing) things;
    uint32_t arrived; /* explorers, so far */
    vec3 entrance;
    dungeon_fault planted;
    dungeon_site site; /* in the game's units */
} dungeon;

/* dungeon_things.c. Turns the level's objects into things and monsters, and leaves it the rest. */
bool dungeon_take_objects(sandbox *s, fault *err);
void dungeon_describe_things(sandbox *s);
void dungeon_step_things(sandbox *s);
/* Adds a solid box to the physics. NO_ID when memory runs out. */
uint32_t dungeon_add_block(dungeon *d, vec3 low, vec3 high);
