/* Sends runners on trips through a game of the caller's choosing, and judges them from the game's side alone.
 */
#pragma once
#include "level/level.h"
#include "sandbox/physics.h"
#include "understudy.h"

/* How the stick changes the velocity. */
typedef enum {
    LAW_RAMP,    /* toward stick * speed, at a fixed acceleration */
    LAW_INSTANT, /* at once */
    LAW_EASE,    /* by a share of what is left each tick */
    LAW_FORCE,   /* the stick accelerates, the speed is capped, and friction acts only when it is let go */
    LAW_COUNT
} trip_law;

typedef struct {
    vec2 from, to;
} trip_ends;

/* Zero means the default. */
typedef struct {
    const level *level;
    const char *level_json; /* what the server is told instead of `level`, to hide something from it */
    understudy_options connection;
    uint64_t seed;
    int bots, trips;       /* each bot gets a new goal when a trip ends, until `trips` have begun */
    const trip_ends *ends; /* one trip for each bot; by default random places */
    float range;           /* of random goals; by default anywhere */
    float patience;        /* seconds allowed for a trip; by default it is dropped at three times the limit */
    const char *moves;     /* "stick" */
    float radius, speed;   /* 0.33 and 5 */
    float rise_seconds;    /* from rest to full speed: 0.25 */
    float tick_rate;       /* 60 */
    float lag_seconds, dead_zone;
    trip_law law;
    bool digital;
    bool tell;          /* the spawn gives accel and turn_rate */
    bool no_velocity;   /* snapshots leave it out */
    bool boxy;          /* against walls, the body is the square round its circle */
    bool unyielding;    /* bodies block each other, and cannot push */
    vec2 mirror;        /* multiplies the stick, as a wrong integration would: [1, 1] */
    bool ghosts;        /* bodies pass through each other */
    const char *params; /* JSON, for the runner */
    int ticks;          /* if set, the run ends after this many, and no ideal times are worked out */
    int fresh_goals_at; /* a tick on which every bot gets a new goal */
    void (*each_tick)(void *context, int tick, const physics_body *bodies, int count);
    void *context;
    const char *picture; /* a PNG of the trails */
} trip_options;

typedef struct {
    int trips;
    int on_time; /* within twice the ideal time plus 2 s */
    int arrived, failed, stuck_events;
    double seconds;       /* until the last trip ended */
    double mean_seconds;  /* of an arrived trip */
    double time_ratio;    /* of arrived trips: all their time over all their ideal time */
    double wall_share;    /* of bot ticks spent touching a wall */
    double contact_share; /* and another body */
    double shake;         /* the stick's mean change in a tick */
    double worst_overrun; /* how far from its goal a bot came to rest, in radii; only with `ends` */
    char warning[48];     /* the code of the last one */
} trip_results;

trip_results trips_run(const trip_options *options);

/* Two rooms joined by a door of this width and depth in cells, and two groups of 20 that swap sides. */
enum { DOOR_BOTS = 40 };
level *door_swap(int width, int depth, trip_ends ends[DOOR_BOTS]);
