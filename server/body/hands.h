/* A person's aim and button timing, at a given skill. */
#pragma once
#include "base/vec.h"

typedef struct {
    float skill;   /* 0 to 1; may be changed between ticks */
    vec3 aim;      /* a unit vector */
    bool lined_up; /* the bot believes that a shot now would hit its LOOK_AIM target */
} hands;

/* Seconds from something coming into view to the first answer on screen. The senses delay what they pass on
 * by this, less the body's lag. */
static inline float hands_reaction_time(float skill) {
    return 0.15f + 0.65f * (1 - skill) * (1 - 0.4f * skill);
}
