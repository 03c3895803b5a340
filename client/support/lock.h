/* SPDX-License-Identifier: MIT */
/*
 * The library's one lock. Its holder takes no signal and cannot be cancelled, so a handler that
 * calls the library never finds its own thread inside.
 */
#ifndef ALGPROF_CLIENT_SUPPORT_LOCK_H
#define ALGPROF_CLIENT_SUPPORT_LOCK_H

#include <signal.h>
#include <stdbool.h>

/*
 * False, with nothing done, if this thread has the lock already: the library has called code of the
 * job, such as its malloc, and that has called back.
 */
bool algprof_lock(void);
/* Also restores errno to what it was at algprof_lock(). */
void algprof_unlock(void);

/* Blocks every signal on this thread, and returns the mask that it had. */
sigset_t algprof_block_signals(void);

#endif
