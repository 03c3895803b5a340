/* SPDX-License-Identifier: MIT */
/*
 * Which threads of a rerun are those that a suspect is about. Threads and processes get other
 * numbers in each run, so they are matched by their rank or command, and by their role.
 */
#ifndef ALGPROF_ANALYSIS_DIAGNOSIS_THREAD_CHOICE_H
#define ALGPROF_ANALYSIS_DIAGNOSIS_THREAD_CHOICE_H

#include "analysis/diagnosis/diagnosis.h"

/* subject: a process of the rerun; detail: a thread. The caller releases the table. */
struct table threads_of_suspect(const struct diagnosis *diagnosis, const struct suspect *suspect,
                                const struct profile *rerun);

#endif
