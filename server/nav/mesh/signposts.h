/* For each polygon, the waypoints that see into it, and for each of those the hubs that a shortest route from
 * the polygon may reach by way of it: its label, less what no such route can use. */
#pragma once
#include "nav/mesh/labels.h"
#include "nav/mesh/outlooks.h"

enum { LANES = 4, SIGN_RUN = 8 /* signs may be read this many at a time, past the last */ };

/* Outlooks side by side, for the compiler to vectorise. The toll of a lane that is not in use is infinite. */
typedef struct {
    float x[LANES], y[LANES], z[LANES], toll[LANES];
    float right_x[LANES], right_y[LANES], left_x[LANES], left_y[LANES];
} outlook_block;

typedef struct {
    uint32_t hub;
    float cost; /* from the waypoint */
} signpost;

typedef struct {
    uint32_t step : 31;    /* the label's, at the waypoint */
    uint32_t is_level : 1; /* the outlook's */
} signpost_detail;

typedef struct {
    uint32_t *first_block; /* for each polygon, and one more */
    ARRAY(outlook_block) blocks;
    ARRAY(uint32_t) first_sign; /* for each lane of each block, and one more */
    ARRAY(signpost) signs;
    ARRAY(signpost_detail) details;  /* for each sign */
    uint32_t most_lanes, most_signs; /* of one polygon */
} signpost_map;

/* For routes that are LEAVING or ARRIVING. Takes what it uses from `*work`, and is incomplete if that runs
 * out. False when memory runs out. */
bool signposts_init(signpost_map *map, const mesh_space *m, const outlook_map *outlooks,
                    const label_set *labels, int way, int64_t *work);
void signposts_deinit(signpost_map *map);
