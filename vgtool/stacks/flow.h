/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The helpers that generated code calls when control leaves a function. Each deals with the common
 * case in a few instructions, and leaves the rest to transfer.h.
 *
 * `sp` is the stack pointer after the transfer.
 */
#ifndef ALGPROF_VGTOOL_STACKS_FLOW_H
#define ALGPROF_VGTOOL_STACKS_FLOW_H

#include "vgtool/costs/arcs.h"

#include "pub_tool_basics.h"

/* To a function's entry that was known at translation. */
void flow_call(Arc *arc, Addr sp);
void flow_tail_call(Arc *arc, Addr sp);

/* Any other call or jump. */
void flow_transfer(Block *site, Addr target, Addr sp);
void flow_return(Block *site, Addr target, Addr sp);

/* At the end of a block in the PLT. These also count the block. */
void flow_leave_stub(Block *stub, Addr target, Addr sp);
void flow_leave_stub_for_resolver(Block *stub, Addr target, Addr sp);

/* For --collect-jumps. */
void flow_count_jump(Block *site, Addr target);

/* Some code has gone, and its addresses may come to mean something else. */
void flow_forget_targets(void);

#endif
