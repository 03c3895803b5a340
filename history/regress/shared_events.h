/* SPDX-License-Identifier: MIT */
/*
 * Events differ in cost, so a mean over some of them says nothing about a mean over others. Where
 * the run and its reference have different events, this cuts every sample down to those of both.
 */
#ifndef ALGPROF_HISTORY_REGRESS_SHARED_EVENTS_H
#define ALGPROF_HISTORY_REGRESS_SHARED_EVENTS_H

#include "history/regress/samples.h"
#include "history/regress/verdict.h"

/*
 * Sets `has_other_events` in each sample that cannot be given the events that are judged, and notes
 * in the verdict what was cut. The store may be NULL if no sample is a trial. False if it fails.
 */
bool shared_events_keep(struct samples *samples, struct store *store, struct verdict *verdict);

#endif
