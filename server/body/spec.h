/* What the game said about a body. Zero means that it did not say. */
#pragma once
#include "base/fields.h"
#include "nav/nav.h"

typedef enum { MOVES_STICK, MOVES_THRUST, MOVES_PLATFORMER, MOVES_FIRST_PERSON, MOVES_COUNT } body_moves;
extern const char *const body_moves_names[MOVES_COUNT];

typedef struct {
    body_moves moves;
    bool digital;
    float radius, speed, accel;
    float turn_rate; /* radians a second */
    float lag;       /* seconds; negative if not said */
    struct {
        float range, shot_speed, cooldown;
    } weapon;
    nav_body shape; /* with defaults filled in, except for a platformer's physics */
} body_spec;

/* Reads a spawn's `body` map. */
void body_spec_read(fields *f, axes a, body_spec *out);

/* The world's buttons, and a spawn's `actions` that redirect a brain's actions to them. */
typedef struct {
    json_t *buttons; /* a list of names, or NULL */
    json_t *actions; /* action -> a button's name or false; or NULL */
} action_map;

/* The button mask that an action presses, which is 0 for one that the spawn dropped. False if it has no
 * button. */
bool action_buttons(const action_map *map, const char *action, uint32_t *mask);
