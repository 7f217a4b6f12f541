/* What `level` and `route` share: the options that say how to read a level file, and for what body. */
#pragma once
#include "base/options.h"
#include "nav/nav.h"

/* Zero stands for an option that was not given. */
typedef struct {
    level_options reading;
    bool z_up;
    double radius, height, step, slope, gravity, run_speed, jump_height;
} level_input;

// clang-format off
#define LEVEL_INPUT_OPTIONS(in) \
    {"solid", "NAMES", "What is solid: layers, LAYER:VALUE,VALUE or PROPERTY=VALUE", .text = &(in)->reading.solid}, \
    {"level", "NAME", "Which level of an LDtk project (the first)", .text = &(in)->reading.name}, \
    {"projected", NULL, "Read an isometric map in screen pixels", .flag = &(in)->reading.projected}, \
    {"z-up", NULL, "The mesh has z up, not y", .flag = &(in)->z_up}, \
    {"radius", "R", "The body's radius (0.33 cells; 0.4 on a mesh)", .number = &(in)->radius, .low = 1e-4, .high = 1e6}, \
    {"height", "H", "The body's height, on a mesh or in a side view", .number = &(in)->height, .low = 1e-4, .high = 1e6}, \
    {"step", "H", "The highest step on a mesh (a quarter of the height)", .number = &(in)->step, .low = 1e-6, .high = 1e6}, \
    {"slope", "DEGREES", "The steepest ramp on a mesh (45)", .number = &(in)->slope, .low = 1, .high = 89}, \
    {"gravity", "G", "See the level from the side, with this gravity", .number = &(in)->gravity, .high = 1e9}, \
    {"run-speed", "V", "For a side view, in units a second", .number = &(in)->run_speed, .high = 1e9}, \
    {"jump-height", "H", "For a side view", .number = &(in)->jump_height, .high = 1e9}
// clang-format on

/* Also gives the axes in which places are read and printed. NULL with a fault on bad input. */
level *level_input_load(const level_input *in, const char *path, axes *out, fault *err);
nav_body level_input_body(const level_input *in, const level *l);
