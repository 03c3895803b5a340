/* SPDX-License-Identifier: MIT */
/* What the survey measured of a suspect, in sentences. */
#ifndef ALGPROF_ANALYSIS_DIAGNOSIS_FINDING_TEXT_H
#define ALGPROF_ANALYSIS_DIAGNOSIS_FINDING_TEXT_H

#include "analysis/diagnosis/diagnosis.h"

void testimony_add(struct finding *finding, const struct diagnosis *diagnosis);

/* The process or thread with most of a suspect's work or waiting, such as "rank 3"; the caller
 * frees it. NULL where there is only one, or they have much the same. */
char *testimony_worker(const struct census *census, const struct finding *finding);
/* By how much its cure could shorten a timed job, at most. */
double testimony_seconds_saved(const struct census *census, const struct finding *finding);

#endif
