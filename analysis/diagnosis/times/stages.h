/* SPDX-License-Identifier: MIT */
/* Whether a hook runs before the events, in them or after them. */
#ifndef ALGPROF_ANALYSIS_DIAGNOSIS_TIMES_STAGES_H
#define ALGPROF_ANALYSIS_DIAGNOSIS_TIMES_STAGES_H

#include "analysis/diagnosis/times/time_breakdown.h"

#define HOOK_EXECUTE "execute"

/* Sets `has_events` and each focus's stage. It needs their CPU time. */
void stages_assign(struct time_breakdown *breakdown);

#endif
