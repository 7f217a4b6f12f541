/* The load generator: many cheap games in one thread, each an ordinary client. Bots cross a hall of pillars
 * from one random goal to the next. The games have inertia but no collisions, so that they cost less than the
 * bots. */
#pragma once
#include "base/array.h"
#include "understudy.h"

/* Zero means the default. */
typedef struct {
    understudy_options client; /* its address may list several servers, to spread each match over them */
    int matches, bots;         /* 1, and 16 in each */
    const char *brain;         /* "runner" */
    const char *name;          /* if given, match i is named NAME-i */
    double tick_rate;          /* 60 */
    bool flat_out;             /* lockstep, as fast as the server answers, instead of by the clock */
    uint64_t seed;
} load_options;

/* Since load_start() or load_clear(). */
typedef struct {
    uint64_t frames;
    uint64_t late;        /* frames that began without the controls for the one before */
    uint64_t unanswered;  /* frames whose snapshot was never sent, or lost with a connection */
    uint32_t longest_gap; /* the most frames in a row that brought no new controls */
    uint32_t errors, arrivals;
    uint32_t restarts; /* times that the match began afresh on a new connection */
} load_tally;

typedef struct load load;

/* Connects each match and spawns its bots. NULL on a fault. */
load *load_start(const load_options *options, fault *err);
void load_destroy(load *l);
/* Plays this much game time. */
void load_play(load *l, double seconds);
void load_clear(load *l);

const load_tally *load_match_tally(const load *l, int match);
/* All the matches: sums, and the longest gap. */
load_tally load_total(const load *l);
/* Frames that the generator itself began more than a frame late, which make it the bottleneck. */
uint64_t load_overruns(const load *l);
