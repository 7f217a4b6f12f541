/* One connection's stay in one level, from its `world` to the next, as a playtest saw it. Once it has ended
 * it holds nothing of the match's. */
#pragma once
#include "match/state.h"
#include "report/findings.h"
#include "report/heat.h"

/* A point of interest, exit, key, switch or door. */
typedef struct {
    uint32_t kind, id; /* `id` is NO_ENTITY for one of the level's */
    vec3 pos, size;
    float lock;           /* NaN fits anything */
    bool reached, missed; /* as bots said, and after visit_judge() as their trails show */
    bool made_up;         /* by a bot, in a level that marks no points */
    bool cut_off;         /* the level has no way to it */
    bool locked, opened;  /* a door, at any time */
    nav_obstacle box;     /* a shut door's */
    int64_t tick;         /* when a bot missed it or found it locked */
    uint32_t bot;
    char name[64];
} landmark;

typedef struct {
    uint32_t id;
    bool explores; /* it has a brain that says when it is done */
    bool alive, done, ever_present;
    vec3 pos;
    double first_time, new_ground_time;

    vec3 last_inside; /* of the level's bounds, or on the ground before a fall */
    int64_t left_tick;
    float outside_for;
    bool in_wall;

    vec3 stuck_at, moved_from;
    int64_t stuck_tick;
    float stuck_for, struggled_for, still_for; /* `struggled_for`: able to move, with nothing in the way */
    float strained_for;
    bool stuck_told;
} tracked_bot;

typedef struct {
    json_t *level, *world; /* the wire's values, the second without the first */
    axes axes;
    /* Until it ends. `space` is the level as prepared for `shape`. */
    level_store *store;
    shared_level *shared;
    const nav_space *space;
    bool played; /* a bot has appeared, so `shape` and the sizes of `heat` are set */
    bool side_view;
    nav_body shape;
    uint32_t smallest_bot;
    int64_t last_tick;
    uint32_t step; /* the scene's, when it was last watched */
    double seconds, last_time;

    ARRAY(tracked_bot) bots;
    id_map bot_numbers;
    ARRAY(landmark) landmarks;
    id_map landmark_numbers; /* by entity id */
    ARRAY(vec3) starts;      /* where bots were put, as opposed to where they walked */
    ARRAY(vec3) deaths;
    ARRAY(float) finish_seconds;
    uint32_t gave_up, checks_passed;
    heat_map heat;
    sightings sightings;

    /* From visit_judge(): places all over the floor that bots can get to. */
    ARRAY(vec3) floor;
    bool out_of_memory;
} visit;

/* NULL when memory runs out. */
visit *visit_create(const match *m, const seat *s);
void visit_destroy(visit *v); /* after visit_end() */
/* Call after each tick that the seat runs. */
void visit_watch_tick(visit *v, const match *m, const seat *s);
/* Works out what could have been reached, and lets go of the level. The seat may have gone by then. */
void visit_end(visit *v);

/* The distance within which two places count as one. */
static inline float visit_near(const visit *v) {
    return 10 * v->shape.radius;
}
/* Whether a bot stood within `cells` heat cells of a place. */
bool visit_walked_near(const heat_map *heat, vec3 pos, int cells);

/* For the files of report/ that watch. */
void visit_judge(visit *v);
void visit_note(visit *v, const sighting *it);
void visit_watch_body(visit *v, tracked_bot *it, const bot *b, const scene *now, vec2 stick);
void visit_lose_body(visit *v, tracked_bot *it);
/* What to call a landmark: `the key "red"`. Use it as landmark_name(...).text. */
typedef struct {
    char text[96];
} landmark_text;
landmark_text landmark_name(const landmark *it);
const char *landmark_kind_name(const landmark *it); /* as on the wire */
