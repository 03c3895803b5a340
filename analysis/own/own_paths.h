/* SPDX-License-Identifier: MIT */
/* Moves costs to own code exactly, along the recorded call paths. */
#ifndef ALGPROF_ANALYSIS_OWN_OWN_PATHS_H
#define ALGPROF_ANALYSIS_OWN_OWN_PATHS_H

#include "analysis/own/own_frames.h"
#include "analysis/own/own_moves.h"

/*
 * Ends each path at its innermost own frame, and says what that does to the other tables. That may
 * add paths, which `frames` does not know. Returns whether BY_WORKER is filled in.
 */
bool own_paths_cut(struct profile *profile, struct own_frames *frames, struct own_moves *moves);

#endif
