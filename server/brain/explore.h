/* What a mind needs in order to explore: points to visit, ideas about doors, and a sense of progress. */
#pragma once
#include "brain/thought.h"

typedef struct {
    vec3 pos;
    uint32_t kind;
} milestone;

typedef struct {
    vec3 pos;
    vec2 facing; /* zero for all round */
} vantage;

typedef struct exploring {
    bool has_points;
    bool progress, progress_to_come; /* at this think, and at the next */
    ARRAY(milestone) milestones;     /* the places where it has taken, worked or opened something */
    vantage last_vantage;
    ARRAY(vantage) vantages; /* where it has looked from, a few steps apart */
    ARRAY(uint32_t) doors;   /* the ids in its beliefs that are doors */
    uint32_t opening;        /* the door that it is working */
} exploring;

/* After the senses and before the conditions, for a brain that needs doors or points. */
void explore_update(thought *t);
void explore_destroy(exploring *e);
/* Counts as progress, the first time for each kind and place. */
void explore_note_milestone(thought *t, uint32_t kind, vec3 pos);

/* Stops a place that the bot cannot get to, and those around it, from counting as overlooked. */
void explore_write_off(thought *t, vec3 pos);

/* points.c: adds `room` landmarks, and `poi` ones too if the bot knows of none. False when memory runs out.
 */
bool points_make(thought *t);

/* doors.c */
void doors_update(thought *t);
/* Makes the bot think better of the locked doors that this key or switch fits. */
void doors_hope_for(thought *t, const thing *opener);
float doors_find_useful(thought *t, const thing *it, uint32_t argument);

extern const measure explore_measures[];
extern const behaviour_type visit_behaviour, doubt_behaviour, open_doors_behaviour, work_behaviour;
