/* All the visits to one level, over all runs, taken together. */
#pragma once
#include "report/run.h"

typedef struct {
    const playtest_run *run;
    const run_visit *stay;
} survey_member;

typedef ARRAY(float) finish_times;

typedef struct {
    ARRAY(survey_member) members; /* the first gives the level, its axes and the size of its bodies */
    heat_map heat;
    uint32_t bots, explorers, finished, deaths;
    finish_times finish_seconds; /* sorted; without the runs that test walls */
    uint32_t floor_samples, floor_covered;
    uint32_t goals[2], goals_reached[2]; /* points of interest, then exits */
} level_survey;

typedef ARRAY(level_survey) level_surveys;

static inline visit *survey_visit(const level_survey *s, uint32_t index) {
    return s->members.items[index].stay->visit;
}

/* Sorts the visits by level. What no run reached is then added to the visits' sightings. False when memory
 * runs out. */
bool surveys_build(level_surveys *all, const playtest_run *runs, size_t run_count);
void surveys_free(level_surveys *all);
/* The level's entry in the report. NULL when memory runs out. */
json_t *survey_describe(const level_survey *s);

void survey_sort_times(finish_times *times);
/* A position in the game's axes. */
json_t *survey_point(axes a, vec3 pos);
/* A number that prints with at most three decimals. */
json_t *survey_number(double value);
