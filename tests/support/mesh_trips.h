/* Sends runners on trips through a 3D level, and judges them from the game's side alone. The game's physics
 * works on raw triangles, and also says which places can be reached. */
#pragma once
#include "level/level.h"
#include "understudy.h"

/* Zero means the default. */
typedef struct {
    const level *level;
    const level *told; /* what the server is sent instead, such as a navmesh of it */
    axes axes;         /* the game's; y up and right-handed */
    understudy_options connection;
    uint64_t seed;
    int bots, trips;
    bool first_person;
    float radius, height, step; /* a PERSON's */
    float speed, rise_seconds;  /* 12.5 radii a second, reached from rest in 0.25 s */
    float lag_seconds;
    float shove_every; /* seconds between blasts that throw a bot through the air; by default none */
    int ticks;         /* if set, the run lasts this long instead, with no end of trips */
    void (*each_tick)(void *context, int tick);
    void *context;
    const char *picture; /* a PNG of the trails */
} mesh_trip_options;

typedef struct {
    int trips, arrived;
    int on_time; /* within twice the ideal time plus 2 s */
    int refused; /* the server said that there was no way, or gave up */
    int falls;   /* times that a bot left the ground by itself and dropped more than its height */
    double time_ratio, wall_share;
    uint64_t trail_hash; /* of every position, in the server's axes */
} mesh_trip_results;

mesh_trip_results mesh_trips_run(const mesh_trip_options *options);
