/* Numbers in a brain. Each is a factor times a param, and each mind has its own value for every param. */
#pragma once
#include "base/axes.h"
#include "brain/brain.h"

/* The param's position, or UNSET. */
uint32_t params_find(const brain *b, const char *name);
/* Reads a number or a word for one (`true`, `forever`) from the start of `text`. Gives its length, or 0. */
size_t params_scan_number(const char *text, float *out);

typedef struct {
    uint32_t param;
    vec3 pos;
} param_place;
typedef ARRAY(param_place) param_places;

typedef struct {
    const json_t *overrides; /* may be NULL */
    bool lenient;            /* skip overrides that name no param, as after a reload */
    uint64_t seed;
    float radius, weapon_range;
    axes axes;
    const char *path;
} params_source;

/* Fills `values`, one for each of the brain's params, and adds to `places`. */
bool params_draw(const brain *b, const params_source *source, float *values, param_places *places,
                 fault *err);
