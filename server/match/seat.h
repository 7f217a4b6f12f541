/* The steps of a match, each in a file of its own. A step that fails has changed nothing, unless memory ran
 * out. */
#pragma once
#include "match/state.h"

/* budget.c */
bool match_may_grow(const match *m, const char *what, fault *err);

/* world.c */
seat *seat_create(match *m, const json_t *world, fault *err);
void seat_destroy(match *m, seat *s);

/* roster.c. The first two give the reply's `ids`, or NULL. */
json_t *seat_spawn(match *m, seat *s, const json_t *message, fault *err);
json_t *seat_despawn(match *m, seat *s, const json_t *message, fault *err);
void seat_remove_all_bots(match *m, seat *s);
/* Brings everything that is derived from the list of bots up to date. */
bool seat_settle_bots(seat *s);

/* spaces.c */
const nav_space *seat_space_for(seat *s, const nav_body *shape, fault *err);
/* Gives a new space to each body that asked for one. */
void seat_reshape(seat *s);
void seat_release_spaces(seat *s);

/* snapshot.c: reads a snapshot into the scene and `heard`, or with `skipped` into `heard` alone. */
bool seat_take_snapshot(match *m, seat *s, const match_input *input, wire_snapshot *header, fault *err);

/* orders.c: hands the game's events to the bots that they concern. */
void seat_deliver_events(match *m, seat *s);
/* Gives a new bot the flags that were set for all before it came. */
void seat_tell_standing_flags(seat *s, bot *b);

/* tick.c: steps every bot, and fills the controls and `events`. */
bool seat_run_tick(match *m, seat *s);
