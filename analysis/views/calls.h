/* SPDX-License-Identifier: MIT */
/* Views of who calls a function, and of what it calls. Components count as functions here. */
#ifndef ALGPROF_ANALYSIS_VIEWS_CALLS_H
#define ALGPROF_ANALYSIS_VIEWS_CALLS_H

#include "analysis/views/view.h"

extern const struct view_kind calls_callers;
extern const struct view_kind calls_callees;

/* `kind` is one of those two, and `functions` a set of overloads, as subjects. Their calls to each
 * other are left out. A row has the number of the calls between the two, and their inclusive cost.
 */
void calls_view_build(struct view *view, const struct profile *profile,
                      const struct view_kind *kind, const struct table *functions, size_t metric);

#endif
