/* SPDX-License-Identifier: MIT */
/*
 * Why threads were off their cores. The clocks say exactly for how long; samples of what the
 * threads were doing say in which proportions.
 */
#ifndef ALGPROF_CLI_NATIVE_BLOCKING_H
#define ALGPROF_CLI_NATIVE_BLOCKING_H

#include "cli/native/proc.h"

/* What the samples of some stretches of time found. Starts as all zero. */
struct blocking {
    uint64_t samples[ACTIVITY_COUNT];
    cost_t wall;
    cost_t cpu;
};

/* From the text of /proc/PID/task/TID/syscall. */
enum activity blocking_activity(const char *syscall);

/*
 * Sets the waits in `costs` from its wall and CPU time, and from the samples that fell in it, which
 * are used up. A stretch with too few to go by adds to its component's `history`, and follows that.
 */
void blocking_split(struct blocking *stretch, struct blocking *history, cost_t *costs);

#endif
