/* SPDX-License-Identifier: MIT */
/*
 * The part of one profile that lies in some functions, or in what they call. Each cost counts once.
 * Only calls inside a component count: a function that called the component has none of its cost.
 */
#ifndef ALGPROF_HISTORY_EXCLUDE_EXCLUDED_COSTS_H
#define ALGPROF_HISTORY_EXCLUDE_EXCLUDED_COSTS_H

#include "dumps/model/profile.h"

enum exclusion_method {
    EXCLUDE_BY_PATHS,
    /* This does not see inlined functions. It shares out the cost of a function that is called
     * both from the selected ones and from others in proportion to the cost of those calls. */
    EXCLUDE_BY_CALLS,
};

struct excluded_costs {
    /* The parts of the self costs in BY_FUNCTION. By paths, the detail is their source file. */
    struct table functions;
    bool *entries;    /* for each entry of BY_PATH, whether it is excluded; NULL by calls */
    bool *was_inside; /* for each function, whether it is selected and ran in a component */
};

/* Whether every cost of the profile is on a known path. */
bool excluded_costs_can_use_paths(const struct profile *profile);

/* `is_selected` is by function. The profile must pool no components. */
void excluded_costs_find(struct excluded_costs *excluded, const struct profile *profile,
                         const bool *is_selected, enum exclusion_method method);
void excluded_costs_release(struct excluded_costs *excluded);

/* Takes them out of the tables of functions and paths. `metrics` has a mask for each component,
 * with a bit for each metric that is to change. */
void excluded_costs_remove(const struct excluded_costs *excluded, struct profile *profile,
                           const uint64_t *metrics);

#endif
