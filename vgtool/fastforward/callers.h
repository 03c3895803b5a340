/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Brings the running thread's shadow stack up to date after it has run untranslated. Frames that
 * the real stack still has are kept, the others are left, and the new ones are entered; so a
 * watched function's hook begins and ends here just as it does in translated code.
 */
#ifndef ALGPROF_VGTOOL_FASTFORWARD_CALLERS_H
#define ALGPROF_VGTOOL_FASTFORWARD_CALLERS_H

#include "vgtool/base/memory.h"
#include "vgtool/core/core.h"

/* The top of the real stack as it was when a hook was opened. It later shows which frames have
 * lasted since, and costs no symbols if the hook never has a window inside it. */
typedef struct {
    Addr sp;
    SizeT size;
    UChar bytes[2048];
} Snapshot;

/* What must be remembered of a thread. */
typedef struct {
    Addr first_ip, first_sp;
    ARRAY_OF(Snapshot) snapshots; /* by the depth of the hook */
} History;

/* Before the thread runs on with a shadow stack that is not kept. */
void callers_note_hooks(History *history, Addr sp);

/* Returns the depth of the stack. */
UWord callers_follow(const History *history, UnwindRegisters registers);
/* The same for a followed thread that has jumped to a stack which no shadow stack matches.
 * False if that is a new one, or is not the coroutine's that is asked for. */
Bool callers_follow_jump(const History *history, UnwindRegisters registers, Bool only_coroutine);

/* Makes sure that the thread will stop when one of its watched functions has ended. False if that
 * cannot be done. */
Bool callers_watch_exits(void);

#endif
