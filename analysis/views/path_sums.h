/* SPDX-License-Identifier: MIT */
/*
 * Adds up entries of BY_PATH into rows, whatever their components and the lines of their calls.
 * Each path that leads to an entry has a row too. A row's `group` is the index of its parent, which
 * comes before it, or NOT_FOUND. Its `subject` is a function, and its `detail` is 1 if that is
 * inlined.
 */
#ifndef ALGPROF_ANALYSIS_VIEWS_PATH_SUMS_H
#define ALGPROF_ANALYSIS_VIEWS_PATH_SUMS_H

#include "base/buffer.h"
#include "dumps/model/profile.h"

/* What tells frames apart. */
enum path_identity {
    PATHS_BY_NAME, /* one function stands for all of its name, and none is inlined */
    PATHS_BY_FUNCTION,
};

struct path_sums {
    const struct profile *profile;
    struct table rows;
    uint32_t *row_of;    /* by path: 1 + its row, or 0 */
    uint32_t *namesakes; /* by name: 1 + the function that stands for it, or 0. Or NULL */
    struct buffer pending;
};

void path_sums_start(struct path_sums *sums, const struct profile *profile,
                     enum path_identity identity);
void path_sums_add(struct path_sums *sums, const struct entry *entry);
/* Returns the rows, with their inclusive costs. The caller releases them. */
struct table path_sums_finish(struct path_sums *sums);

#endif
