/* SPDX-License-Identifier: MIT */
/* Applies the rules to a run and its history. It does no I/O. */
#ifndef ALGPROF_HISTORY_REGRESS_JUDGE_H
#define ALGPROF_HISTORY_REGRESS_JUDGE_H

#include "history/regress/rules.h"
#include "history/regress/samples.h"
#include "history/regress/verdict.h"

/* Judges the last sample against the others, after exclusions_measure(). It does not sort. */
void judge_samples(struct verdict *verdict, const struct samples *samples,
                   const struct rules *rules);

#endif
