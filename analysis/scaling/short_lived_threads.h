/* SPDX-License-Identifier: MIT */
/* Threads that are started anew for each step, and so follow each other on the same cores. */
#ifndef ALGPROF_ANALYSIS_SCALING_SHORT_LIVED_THREADS_H
#define ALGPROF_ANALYSIS_SCALING_SHORT_LIVED_THREADS_H

#include "analysis/scaling/workers.h"

/*
 * Where a region has more short-lived threads than cores, takes them in order of start as teams
 * that fill the cores. It leaves one team, whose busiest member has the self times of each team's
 * busiest, and so on. The run's cores must be known.
 */
void short_lived_threads_merge(struct measurement *run, const struct worker *workers);

#endif
