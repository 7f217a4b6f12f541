/* Squads and claims as words and behaviours for brain files. */
#pragma once
#include "brain/thought.h"

extern const measure team_measures[];
extern const query_source team_sources[];
extern const behaviour_type call_help_behaviour, answer_calls_behaviour, cover_exit_behaviour,
    search_zones_behaviour, claim_behaviour;

/* For a mind with a member, after its senses: takes in what the squad has said, and starts this think's
 * report. A bot knows its own `team`. */
void team_think(thought *t, uint32_t team);
/* The same mind's `squad` for the viewer, through `point`, which writes a place. JSON null if it is in none,
 * and NULL when memory runs out. */
json_t *team_inspect(const mind *m, axes a, json_t *(*point)(axes a, vec3 pos));
