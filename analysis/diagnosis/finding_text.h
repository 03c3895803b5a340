/* SPDX-License-Identifier: MIT */
/* What the survey measured of a suspect, in sentences. */
#ifndef ALGPROF_ANALYSIS_DIAGNOSIS_FINDING_TEXT_H
#define ALGPROF_ANALYSIS_DIAGNOSIS_FINDING_TEXT_H

#include "analysis/diagnosis/diagnosis.h"

void finding_text_add(struct finding *finding, const struct diagnosis *diagnosis);

/* The process or thread with most of a suspect's work or waiting, such as "rank 3"; the caller
 * frees it. NULL where there is only one, or they have much the same. */
char *finding_text_worker(const struct time_breakdown *breakdown, const struct finding *finding);
/* By how much its cure could shorten a timed job, at most. */
double finding_text_seconds_saved(const struct time_breakdown *breakdown,
                                  const struct finding *finding);

#endif
