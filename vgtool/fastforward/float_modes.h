/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Valgrind computes long double as double, and forgets every floating-point mode but the rounding.
 * This makes translated code remember the modes that the job sets, so that they hold when it runs
 * untranslated, and lets it yield before code that Valgrind would compute differently.
 */
#ifndef ALGPROF_VGTOOL_FASTFORWARD_FLOAT_MODES_H
#define ALGPROF_VGTOOL_FASTFORWARD_FLOAT_MODES_H

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

/* While it is not 0, a block that uses the x87 or the modes first yields to the scheduler. */
extern UWord float_modes_yield;

/* Returns `in` itself if it has nothing to do with any of this. */
IRSB *float_modes_instrument(IRSB *in, Bool may_yield);

#endif
