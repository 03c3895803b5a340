/* SPDX-License-Identifier: MIT */
/* The job's processes and their threads, as their rings and /proc make them known. */
#ifndef ALGPROF_CLI_NATIVE_FAMILY_H
#define ALGPROF_CLI_NATIVE_FAMILY_H

#include "cli/native/image.h"

struct member {
    pid_t pid;
    pid_t parent_pid;      /* 0 for the job's first process */
    struct member *parent; /* or NULL */
    struct image **images; /* at least one, in order */
    size_t image_count;
    size_t finished_images;

    /* Of the last image. */
    uint64_t layout;
    bool has_mark;
    uint64_t mark; /* that its rings bear */

    /* Until a forked child has taken over its parent's state. */
    struct image *forked_from;
    uint64_t forked_at;
    pid_t forker; /* the parent's thread, or 0 if it is not known */

    bool has_gone;
    struct proc_file stat;
    struct task *tasks;
    size_t task_count;
};

struct family {
    struct survey *survey;
    struct member **members; /* in order of discovery, from the job's first process */
    size_t member_count;
    struct member **unfinished; /* the same order */
    size_t unfinished_count;
    struct table by_pid; /* detail: PID; count: the latest member's index */
    struct proc_file total_io;
    uint64_t sampled_at;
};

/* For a process that has yet to exec the command, which the family takes over. */
void family_start(struct family *family, struct survey *survey, pid_t pid, char *command);
void family_release(struct family *family);

/* Takes over the ring. */
void family_add_ring(struct family *family, pid_t pid, struct ring *ring);
/* Returns the most words that a ring had. */
size_t family_drain(struct family *family);
/* Samples every thread, and finds those that have come and gone. */
void family_sample(struct family *family);
/* Works out the costs up to a time, for which all rings and samples must be in. */
void family_advance(struct family *family, uint64_t time);

/* Call when the first process has ended, and before it is reaped. `cpu` is the time of it and of
 * all that it waited for. Finishes every image. */
void family_finish(struct family *family, bool was_killed, cost_t cpu);

#endif
