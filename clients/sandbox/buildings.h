/* The buildings that `heist` is played in. */
#pragma once
#include "level/level.h"

extern const char *const building_names[]; /* ends with NULL */
const char *const *building_rows(int index);

/* Reads rows as on the wire, in cells of size 1, with marks: S the intruder, G a guard, $ the loot, E an
 * exit, and LL a lift's stop, on the floor below. `body_height` is in cells. */
level *building_from_rows(const char *const *rows, float body_height, fault *err);
