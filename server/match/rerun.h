/* Plays a recording's inputs into a new match, and holds each reply against the recorded one. */
#pragma once
#include "match/recording.h"

typedef enum {
    RERUN_SAME,
    RERUN_END,
    RERUN_DIFFERENT, /* the fault names the tick and the bot */
    RERUN_FAILED,    /* the recording is damaged, or memory ran out */
} rerun_result;

typedef struct {
    recording *source;
    recording_place place;
    match *match;
    uint64_t steps;
    buffer reply, world;
} rerun;

/* Borrows `source`. `env->levels` must have no levels folder. Call rerun_deinit() even if this fails. */
bool rerun_init(rerun *r, recording *source, const match_env *env, fault *err);
void rerun_deinit(rerun *r);
/* Consumes the next input. */
rerun_result rerun_step(rerun *r, fault *err);
