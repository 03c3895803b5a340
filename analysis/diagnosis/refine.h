/* SPDX-License-Identifier: MIT */
/* The second step of a diagnosis: from a suspect down to its functions, lines and files. */
#ifndef ALGPROF_ANALYSIS_DIAGNOSIS_REFINE_H
#define ALGPROF_ANALYSIS_DIAGNOSIS_REFINE_H

#include "analysis/diagnosis/diagnosis.h"

/* A profile with functions, of the job that was surveyed or that very one. */
struct evidence {
    const struct profile *profile; /* with the suspect's events alone, if it names any */
    const char *path;
    double made;             /* in seconds since 1970 */
    bool is_partial;         /* the job did not run to its end */
    bool is_of_some_threads; /* but its I/O by file is of all */
};

/* What such a profile must be loaded with. It includes breakdown_scope(). */
struct profile_scope evidence_scope(void);

/* Whether it has any cost of the suspect. */
bool evidence_has(const struct diagnosis *diagnosis, const struct suspect *suspect,
                  struct evidence evidence);
/* Whether it also has the metrics that a rerun for this suspect would add. */
bool evidence_suffices(const struct diagnosis *diagnosis, const struct suspect *suspect,
                       struct evidence evidence);
/* Adds the suspect's findings and nodes. The evidence must have it. */
void diagnosis_refine(struct diagnosis *diagnosis, struct suspect *suspect,
                      struct evidence evidence);

#endif
