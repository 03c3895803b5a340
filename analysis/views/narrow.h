/* SPDX-License-Identifier: MIT */
/* Cuts a profile down to some of its components or events. */
#ifndef ALGPROF_ANALYSIS_VIEWS_NARROW_H
#define ALGPROF_ANALYSIS_VIEWS_NARROW_H

#include "dumps/run/dump_filter.h"

/*
 * Keeps the self cost of what the texts mean, each as a view's component would, in every table.
 * The profile must keep every component apart, and BY_FUNCTION. If a text means nothing, this
 * returns false with the costs unchanged and that text as the scope's.
 */
bool profile_narrow(struct profile *profile, const struct names *texts);

/* Keeps in BY_SHARE and BY_EVENT only the events that the filter wants. */
void profile_narrow_events(struct profile *profile, const struct dump_filter *filter);
/* Makes the totals, BY_COMPONENT and BY_PROCESS the sums of BY_SHARE, and gives up BY_THREAD. */
void profile_sum_shares(struct profile *profile);

#endif
