/* SPDX-License-Identifier: MIT */
/* Applies the rules' Exclude to the runs that are compared, by one method for all of them. */
#ifndef ALGPROF_HISTORY_EXCLUDE_EXCLUSIONS_H
#define ALGPROF_HISTORY_EXCLUDE_EXCLUSIONS_H

#include "history/exclude/excluded_costs.h"
#include "history/exclude/function_patterns.h"
#include "history/regress/samples.h"
#include "history/regress/verdict.h"

struct exclusion {
    const struct rule *rule;
    struct function_patterns patterns;
};

struct exclusions {
    const struct rules *rules;
    struct exclusion *items; /* for the rules that exclude something */
    size_t count;
    enum exclusion_method method;
};

/* Borrows the rules. */
void exclusions_init(struct exclusions *exclusions, const struct rules *rules);
void exclusions_release(struct exclusions *exclusions);

/*
 * Fills in `excluded` for each sample that the run is judged by, after shared_events_keep(), and
 * notes what has no effect or is not exact. The store may be NULL if no sample is a trial. False if
 * it fails.
 */
bool exclusions_measure(struct exclusions *exclusions, struct samples *samples, struct store *store,
                        struct verdict *verdict);
/* After that, takes out of a sample's profile what was not judged, so that it explains nothing. */
void exclusions_remove(struct exclusions *exclusions, struct profile *profile);

#endif
