/* SPDX-License-Identifier: MIT */
/* The inclusive cost of each source line, and what was called on it. */
#ifndef ALGPROF_ANALYSIS_LINES_LINE_COSTS_H
#define ALGPROF_ANALYSIS_LINES_LINE_COSTS_H

#include "dumps/model/profile.h"

struct line_costs {
    /*
     * Keys as in BY_SOURCE; count: the real calls that are written on the line. The inclusive cost
     * is the function's part of the line's, so a sum over functions counts nothing twice. It is
     * zero for a function that ran only beneath that line's own calls, as a lambda may.
     */
    struct table lines;
    /* group: as above; subject: an index of `lines`; detail: pair_of(0, function) for real calls,
     * and pair_of(1, name) for inlined ones. The count and self cost are those of the calls. */
    struct table callees;
};

/* The profile must keep BY_CALL_SITE. `functions` is a set of subjects, or NULL for all. */
void line_costs_build(struct line_costs *costs, const struct profile *profile,
                      const struct table *functions);
void line_costs_release(struct line_costs *costs);

#endif
