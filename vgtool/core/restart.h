/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A job that recovers from a fault runs the same instruction again, so the fault must find the
 * registers as they were before it. VEX promises at most that earlier instructions are complete.
 */
#ifndef ALGPROF_VGTOOL_CORE_RESTART_H
#define ALGPROF_VGTOOL_CORE_RESTART_H

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

/* For flat IR that is yet to be optimised. May raise the precision to optimise it with. */
IRSB *restart_prepare(const IRSB *in, VexRegisterUpdates *precision);

/* Each loaded value is written here. It is dead between instructions. */
#define RESTART_SCRATCH offsetof(VexGuestAMD64State, guest_YMM16)

#endif
