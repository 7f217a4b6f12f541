/* What the names in a level editor mean: "Collisions", "nez:isOneWayPlatform", "player_start". docs/levels.md
 * lists the same words. */
#pragma once
#include <stdbool.h>

typedef enum {
    ROLE_NONE,
    /* Names that say what blocks the way, the surest first. */
    ROLE_COLLISION,
    ROLE_WALL,
    ROLE_PLATFORM, /* solid as a layer, and one-way as a class */
    ROLE_GROUND,   /* walked on, which is solid from the side and open from above */
    ROLE_SLOPE,
    /* Names that say nothing in the level is meant. */
    ROLE_SCENERY,
    ROLE_ACTOR,
    /* From here on, a thing is no wall even in a layer of walls. */
    ROLE_OPEN,
    ROLE_LADDER,
    ROLE_ONE_WAY,
    ROLE_HAZARD,
    ROLE_ZONE,
    ROLE_PORTAL,
    ROLE_SPAWN,
    ROLE_POI,
    ROLE_EXIT,
    ROLE_KEY,
    ROLE_DOOR,
    ROLE_SWITCH,
    ROLE_LOOT,
    ROLE_WEAPON,
    ROLE_TARGET,
    ROLE_TRINKET,
    ROLE_BASE,
    ROLE_COUNT
} role;

typedef enum { NAME_OF_LAYER, NAME_OF_CLASS, NAME_OF_OBJECT } name_use;

role role_of_name(const char *name, name_use use);
/* The kind of level object that a role makes, or NULL. */
const char *role_kind(role r);

/* A property's name without its prefix, letter case, punctuation or leading "is". */
typedef struct {
    char text[64];
} plain_name;
plain_name name_plain(const char *name);
