/* Makes dungeons: rooms joined by corridors, with a chain of locked doors. Each key or switch lies before its
 * door, so a dungeon can be finished unless a fault is planted. Places are in cells. */
#pragma once
#include "level/level.h"

enum { DUNGEON_LONGEST_CHAIN = 4 };

typedef enum {
    PLANT_NOTHING,
    PLANT_SEALED_EXIT,     /* the level has no way into the exit's room */
    PLANT_KEY_BEHIND_DOOR, /* a key or switch lies beyond the door that it opens */
    PLANT_INVISIBLE_WALL,  /* a corridor is blocked in the physics, but open in the level */
    PLANT_HOLE,            /* a piece of wall is in the level, but not in the physics */
    PLANT_CRASH,           /* the game crashes when someone comes to a place */
    PLANT_HANG,            /* or stops answering */
    PLANT_CHECK,           /* or reports a failed check */
    PLANT_COUNT
} dungeon_fault;
extern const char *const dungeon_fault_names[PLANT_COUNT];

/* The box of a planted fault. */
typedef struct {
    vec2 low, high;
} dungeon_site;

/* `chain` is the number of locked doors. The level's objects are its spawn, pois, exit, doors, keys,
 * switches, loot and enemies. NULL and a fault when memory runs out. */
level *dungeon_plan(uint64_t seed, int chain, dungeon_fault planted, dungeon_site *site, fault *err);
