/* SPDX-License-Identifier: MIT */
/* Finds the functions, or for I/O the files, that explain a component's growth. */
#ifndef ALGPROF_HISTORY_REGRESS_GROWTH_CAUSES_H
#define ALGPROF_HISTORY_REGRESS_GROWTH_CAUSES_H

#include "history/regress/verdict.h"

/* What both profiles must be loaded with. */
struct profile_scope growth_causes_scope(void);

/* For each growth that was measured from this trial, whose profile `old` is. */
void growth_causes_find(struct verdict *verdict, int64_t trial, const struct profile *old,
                        const struct profile *run);

#endif
