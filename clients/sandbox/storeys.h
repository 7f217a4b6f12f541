/* A 3D level of our own, with two storeys: a yard with two decks, a ramp up to each, and a bridge between
 * them that a body can walk both over and under. */
#pragma once
#include "level/level.h"

/* In metres, from (0, 0, 0) to (STOREYS_LENGTH, STOREYS_WIDTH) on the ground, in the server's axes. */
#define STOREYS_LENGTH 36.f
#define STOREYS_WIDTH 24.f
#define STOREYS_UPSTAIRS 3.f

/*  NULL and a fault when memory runs out. */
level *storeys_create(axes a, fault *err);
/* An entrance, points of interest and loot on both storeys, and an exit upstairs. */
bool storeys_add_objects(level *l, fault *err);
