/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A block is counted at its end, so one that faults is not. Registers are precise once the job has
 * a handler for faults, and then the part that ran is counted too.
 */
#ifndef ALGPROF_VGTOOL_COSTS_FAULTS_H
#define ALGPROF_VGTOOL_COSTS_FAULTS_H

#include "vgtool/costs/blocks.h"

#include "pub_tool_basics.h"

void faults_before_sigaction(UWord signal, Addr action);
Bool faults_are_precise(void);

/* Counts the instructions of the running block that come before the thread's fault. If faults are
 * precise, generated code puts that block's id at CORE_POSITION_OFFSET. */
void faults_count_partial_block(ThreadId tid);

#endif
