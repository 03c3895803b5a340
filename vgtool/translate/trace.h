/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A trace is one translation of a hot superblock and of those that usually follow it, through
 * jumps, calls and returns. Registers are then read once, and calls need no helper. Each superblock
 * is instrumented before they are joined, so it has the same blocks as in any translation.
 */
#ifndef ALGPROF_VGTOOL_TRANSLATE_TRACE_H
#define ALGPROF_VGTOOL_TRANSLATE_TRACE_H

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

/* Instruments a superblock and, if it is hot, makes a trace of it. `prepare` is given each further
 * one first. */
IRSB *trace_instrument(const VgCallbackClosure *closure, IRSB *in, IRSB *(*prepare)(IRSB *));

#endif
