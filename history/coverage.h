/* SPDX-License-Identifier: MIT */
/* Puts into words what a verdict has judged, and what it has not. */
#ifndef ALGPROF_HISTORY_COVERAGE_H
#define ALGPROF_HISTORY_COVERAGE_H

#include "history/samples.h"
#include "history/verdict.h"

/* Fills in `judged` and `unjudged`, from the rest of the verdict. */
void coverage_describe(struct verdict *verdict, const struct sample *run, bool rules_ignore_some);

#endif
