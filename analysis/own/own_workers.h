/* SPDX-License-Identifier: MIT */
/* Moves each process's and thread's costs to own code, where the paths do not tell them apart. */
#ifndef ALGPROF_ANALYSIS_OWN_OWN_WORKERS_H
#define ALGPROF_ANALYSIS_OWN_OWN_WORKERS_H

#include "analysis/own/own_moves.h"

/* Fills in BY_WORKER from the moves' BY_FUNCTION. Each worker keeps its total. */
void own_workers_estimate(struct profile *profile, struct own_moves *moves);

#endif
