/* SPDX-License-Identifier: MIT */
/*
 * Places the self cost of each path on the source lines of its last frame. Dumps have costs by path
 * and by line, but not by both. So the sums for each path and for each line are exact, and the
 * paths that end in one function of one component share its lines.
 */
#ifndef ALGPROF_ANALYSIS_VIEWS_PATH_LINES_H
#define ALGPROF_ANALYSIS_VIEWS_PATH_LINES_H

#include "dumps/model/profile.h"

/*
 * BY_PATH's self costs, with pair_of(the file's name, line) as the detail. The line may be 0. The
 * profile must keep BY_SOURCE and BY_INLINED_SITE. The caller releases the result.
 */
struct table path_lines(const struct profile *profile);

#endif
