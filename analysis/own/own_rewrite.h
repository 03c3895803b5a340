/* SPDX-License-Identifier: MIT */
/* Rewrites a profile for --own, so that every view of it shows the user's own code. */
#ifndef ALGPROF_ANALYSIS_OWN_OWN_REWRITE_H
#define ALGPROF_ANALYSIS_OWN_OWN_REWRITE_H

#include "dumps/model/profile.h"

/*
 * Gives each cost to the innermost frame that is own code, in every table. Cost with no such frame
 * stays where it is, and no cost changes its component. The profile must keep OWN_DIMENSIONS, and
 * `directory` is as in own_code.h. Warns if the result is estimated, or if nothing is own.
 */
void own_rewrite(struct profile *profile, const char *directory);

#endif
