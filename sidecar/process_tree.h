/* SPDX-License-Identifier: MIT */
/* The job's processes, as their rings and /proc make them known. */
#ifndef ALGPROF_SIDECAR_PROCESS_TREE_H
#define ALGPROF_SIDECAR_PROCESS_TREE_H

#include "sidecar/job_process.h"

struct family {
    struct survey *survey;
    struct member **members; /* in order of discovery, from the job's first process */
    size_t member_count;
    struct member **unfinished; /* the same order */
    size_t unfinished_count;
    struct table by_pid; /* detail: PID; count: the latest member's index */
    struct proc_file total_io;
    uint64_t sampled_at;
    uint64_t missed_at; /* when what the last sample missed is taken to have ended */
};

/* For a process that has yet to exec the command, which the family takes over. */
void family_start(struct family *family, struct survey *survey, pid_t pid, char *command);
void family_release(struct family *family);

/* Takes over the ring. */
void family_add_ring(struct family *family, pid_t pid, struct ring *ring);
/* Returns the most words that a ring had. */
size_t family_drain(struct family *family);
/* Samples every thread, and finds new threads and processes. */
void family_sample(struct family *family);
/* Ends those that the sample missed. Add first the rings that have come meanwhile. */
void family_end_missing(struct family *family);
/* Works out the costs up to a time, for which all rings and samples must be in. */
void family_advance(struct family *family, uint64_t time);

/* For a process of the job whose parent may have gone. Nothing happens if it is known. */
void family_add_process(struct family *family, pid_t pid);

enum survivors {
    SURVIVORS_NONE,
    SURVIVORS_SILENT,
    SURVIVORS_CALLING, /* some have reported a hook or an incident */
};

/* Which processes were running at the last sample. */
enum survivors family_survivors(const struct family *family);

/* Call after a last sample, when the first process has ended and is not yet reaped. `cpu` is the
 * time of it and of all that it waited for. Finishes every image. */
void family_finish(struct family *family, uint64_t job_end, bool was_killed, cost_t cpu);

#endif
