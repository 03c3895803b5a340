/* SPDX-License-Identifier: MIT */
/* Threads that do a component's work but call no hook, as in a hook around an OpenMP loop. */
#ifndef ALGPROF_ANALYSIS_SCALING_HELPER_THREADS_H
#define ALGPROF_ANALYSIS_SCALING_HELPER_THREADS_H

#include "dumps/model/study.h"

/*
 * Returns a copy of `parallel` with self times of its own, which the caller frees. In those, the
 * work that a region has lost since `alone` is its own again, on the threads that ran no hook, as
 * far as the work outside hooks has grown.
 */
struct measurement helpers_credit(const struct measurement *alone,
                                  const struct measurement *parallel, size_t region_count);

#endif
