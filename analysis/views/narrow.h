/* SPDX-License-Identifier: MIT */
/* Cuts a profile down to some of its components. */
#ifndef ALGPROF_ANALYSIS_VIEWS_NARROW_H
#define ALGPROF_ANALYSIS_VIEWS_NARROW_H

#include "dumps/model/profile.h"

/*
 * Keeps the self cost of what the texts mean, each as a view's component would, in every table.
 * The profile must keep every component apart, and BY_FUNCTION. If a text means nothing, this
 * returns false with the costs unchanged and that text as the scope's.
 */
bool profile_narrow(struct profile *profile, const struct names *texts);

#endif
