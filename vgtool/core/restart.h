/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A job that mends a fault runs the same instruction again, so the fault must find the registers as
 * they were before it. At best VEX promises only that earlier instructions have taken effect.
 */
#ifndef ALGPROF_VGTOOL_CORE_RESTART_H
#define ALGPROF_VGTOOL_CORE_RESTART_H

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

/* For flat IR that is yet to be optimised. May raise the precision to optimise it with. */
IRSB *restart_prepare(const IRSB *in, VexRegisterUpdates *precision);

#endif
