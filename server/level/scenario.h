/* Moving AI scenario files: lists of route problems on one map. */
#pragma once
#include "base/array.h"

typedef struct {
    int from_x, from_y, to_x, to_y; /* cells */
    int map_width, map_height;
    double length; /* of the shortest eight-way route, in cells */
    uint32_t line;
} scenario_problem;

typedef ARRAY(scenario_problem) scenario;

/* Adds the file's problems to `out`. False, with a fault that names the line, on bad input. */
bool scenario_load(const char *path, scenario *out, fault *err);
