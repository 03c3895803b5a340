/* SPDX-License-Identifier: MIT */
/* Makes a finding of a suspect, with sentences that say what the survey measured. */
#ifndef ALGPROF_ANALYSIS_DIAGNOSIS_FINDINGS_H
#define ALGPROF_ANALYSIS_DIAGNOSIS_FINDINGS_H

#include "analysis/diagnosis/diagnosis.h"

/* With the suspect's share and the survey's evidence. Valid until the next is added. */
struct finding *diagnosis_add_finding(struct diagnosis *diagnosis, const struct suspect *suspect);
/* Keeps what the survey found of a suspect that is not refined, and lists it as untested. */
void diagnosis_leave_untested(struct diagnosis *diagnosis, const struct suspect *suspect,
                              const char *reason);

/* The process or thread with most of a suspect's work or waiting, such as "rank 3"; the caller
 * frees it. NULL where there is only one, or they have much the same. */
char *finding_worker(const struct time_breakdown *breakdown, const struct finding *finding);
/* By how much mending it could shorten a timed job, at most. */
double finding_seconds_saved(const struct time_breakdown *breakdown, const struct finding *finding);

#endif
