/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the functions that are running from a thread's real stack. */
#ifndef ALGPROF_VGTOOL_FASTFORWARD_UNWIND_H
#define ALGPROF_VGTOOL_FASTFORWARD_UNWIND_H

#include "vgtool/base/memory.h"
#include "vgtool/core/core.h"
#include "vgtool/costs/blocks.h"

typedef enum {
    LEVEL_BASE, /* the outermost that was found */
    LEVEL_CALL,
    LEVEL_SIGNAL, /* stands between an interrupted function and the handler */
    LEVEL_HANDLER,
} LevelKind;

typedef struct {
    LevelKind kind;
    Bool is_calling; /* `address` is in a call instruction, and not the next one to be run */
    Addr address;
    Addr slot;   /* as a Frame's `sp` */
    Block *site; /* that made a LEVEL_CALL */
} Level;

typedef struct {
    ARRAY_OF(Level) levels; /* from the outermost; there is at least one */
    Bool is_coroutine;      /* the base is no thread's, and no call has led to it */
    Block *stub_caller;     /* if the thread is in the PLT */
} Backtrace;

/* `first_sp` is the stack pointer that the thread began with. Valid until the next call. */
const Backtrace *unwind(UnwindRegisters registers, Addr first_sp);

#endif
