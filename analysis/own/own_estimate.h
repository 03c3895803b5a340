/* SPDX-License-Identifier: MIT */
/*
 * Moves costs to own code in a profile without call paths. A library function's cost is shared
 * among its callers, and then among their lines, in proportion to the cost of their calls.
 */
#ifndef ALGPROF_ANALYSIS_OWN_OWN_ESTIMATE_H
#define ALGPROF_ANALYSIS_OWN_OWN_ESTIMATE_H

#include "analysis/own/own_frames.h"
#include "analysis/own/own_moves.h"

enum own_reach {
    REACH_COMPONENT, /* no further out than the function that opened it */
    REACH_ANY_CALLER,
};

/* Adds the costs that move to `lines`, and fills in all of `moves` but its BY_WORKER. */
void own_estimate(struct own_frames *frames, enum own_reach reach, struct own_lines *lines,
                  struct own_moves *moves);

#endif
