/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The simulated branch predictors, as Valgrind's manual describes cachegrind's. */
#ifndef ALGPROF_VGTOOL_COSTS_PREDICTOR_H
#define ALGPROF_VGTOOL_COSTS_PREDICTOR_H

#include "pub_tool_basics.h"

/* Each learns from the outcome, and returns whether it had predicted another. */
Bool predictor_misses_conditional(Addr branch, Bool taken);
Bool predictor_misses_indirect(Addr branch, Addr target);

#endif
