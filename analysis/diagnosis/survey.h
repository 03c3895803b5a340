/* SPDX-License-Identifier: MIT */
/* The first step of a diagnosis: why, where and when, from the breakdown alone. */
#ifndef ALGPROF_ANALYSIS_DIAGNOSIS_SURVEY_H
#define ALGPROF_ANALYSIS_DIAGNOSIS_SURVEY_H

#include "analysis/diagnosis/diagnosis.h"

/* Adds the nodes that it tests, and the suspects. */
void diagnosis_survey(struct diagnosis *diagnosis);

/* Whether a component of the breakdown is part of the suspect. */
bool suspect_covers(const struct diagnosis *diagnosis, const struct suspect *suspect,
                    const struct focus *focus);

#endif
