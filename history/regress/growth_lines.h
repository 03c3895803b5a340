/* SPDX-License-Identifier: MIT */
/* Finds the line at which one of the user's own functions grew, and what it called there. */
#ifndef ALGPROF_HISTORY_REGRESS_GROWTH_LINES_H
#define ALGPROF_HISTORY_REGRESS_GROWTH_LINES_H

#include "analysis/names/path_pairs.h"
#include "analysis/own/own_lines.h"
#include "history/regress/verdict.h"

/* One of the two runs. */
struct growth_side {
    const struct profile *profile;
    struct own_lines lines;
    struct names functions; /* as identity_function_name() gives them */
    struct table latest; /* group; subject: a function's name; count: 1 + an index in the costs */
    uint32_t *earlier;   /* by such an index: 1 + the one before with that key, or 0 */
};

/* The profile must keep OWN_DIMENSIONS, and is borrowed. */
void growth_side_init(struct growth_side *side, const struct profile *profile);
void growth_side_release(struct growth_side *side);

/* Sets the cause's line and callees, unless it is a library's function. `component` is a label. */
void growth_lines_find(struct verdict *verdict, struct growth_cause *cause,
                       const struct growth_side sides[SIDE_COUNT], const char *component,
                       const char *metric);

#endif
