/* Turns what the sweeps offer into jumps and drops that have been flown against the model. */
#pragma once
#include "nav/side_space.h"
#include "nav/side_sweep.h"

/* Sweeps every useful timing of a jump from a range of one ledge, or from a point on a ladder. */
void side_sweep_jumps(side_sweeper *w, uint32_t room, side_range x, float y);
/* The same for running off one end of a platform. */
void side_sweep_drops(side_sweeper *w, uint32_t track, bool right);

/* What a flight costs before its risk. */
float side_flight_cost(const side_sweeper *w, const side_landing *landing);
/* Looks for the safest take-off from `track` for a landing. False if none is safer than `out->risk`, or if
 * there is none; otherwise fills `out`. */
bool side_prove_flight(const side_sweeper *w, uint32_t track, const side_landing *landing, float aim,
                       side_link *out);
/* What a risk adds to a link's cost. */
float side_risk_cost(const side_physics *p, side_risk risk);
