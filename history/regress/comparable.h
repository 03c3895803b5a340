/* SPDX-License-Identifier: MIT */
/* Whether the costs of two runs mean the same thing. */
#ifndef ALGPROF_HISTORY_REGRESS_COMPARABLE_H
#define ALGPROF_HISTORY_REGRESS_COMPARABLE_H

#include "history/regress/rules.h"
#include "history/regress/samples.h"

/* In words. All zero is empty. */
struct comparison {
    struct names obstacles; /* why they are not comparable */
    struct names remarks;   /* differences that leave them so */
};

/* Whether they are. Settings should be in canonical form. */
bool comparison_make(struct comparison *comparison, const struct sample *old,
                     const struct sample *new, const struct rules *rules);
void comparison_release(struct comparison *comparison);

/* Whether the run is judged by this earlier sample. `reference` is samples_reference(). */
bool comparison_admits(const struct sample *reference, const struct sample *sample,
                       const struct sample *run, const struct rules *rules);

#endif
