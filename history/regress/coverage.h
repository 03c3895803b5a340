/* SPDX-License-Identifier: MIT */
/* Puts into words what a verdict has judged, and what it has not. */
#ifndef ALGPROF_HISTORY_REGRESS_COVERAGE_H
#define ALGPROF_HISTORY_REGRESS_COVERAGE_H

#include "history/regress/samples.h"
#include "history/regress/verdict.h"

/* Fills in `judged` and `unjudged`, from the rest of the verdict. */
void coverage_describe(struct verdict *verdict, const struct sample *run, bool rules_ignore_some);

#endif
