/* SPDX-License-Identifier: MIT */
/* Starts a child and waits for it. Meanwhile it passes signals on, and keeps to a deadline. */
#ifndef ALGPROF_JOBS_SUPERVISE_H
#define ALGPROF_JOBS_SUPERVISE_H

#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>

#include "jobs/processes.h"
#include "jobs/status_line.h"

/* An interruption is SIGHUP, SIGINT, SIGQUIT or SIGTERM. The first is passed on; a second kills. */
enum child_kind {
    CHILD_PLAIN, /* signals act on us as they always do */
    CHILD_JOB,   /* every signal that we get is passed on to it */
    CHILD_TREE,  /* it gets interruptions, and the deadline stops its descendants too */
    CHILD_GROUP, /* it leads a process group, which gets interruptions; SIGALRM is a deadline */
};

struct child {
    /* The caller sets these, and leaves the rest zero. */
    enum child_kind kind;
    int death_signal;     /* what it gets should we be killed, or 0 */
    double deadline;      /* by supervise_clock(), when it is told to stop; 0 is never */
    double grace_seconds; /* from then until it is killed */

    /* And for CHILD_JOB, any of these. */
    bool ignores_sigtstp;
    struct status_line *line; /* is hidden whenever we give up the terminal */
    /* Does what is due, then waits until more is, or until the descriptor can be read. */
    void (*work)(void *context, int descriptor);
    void *context;

    /* The caller may read these. */
    pid_t pid;
    int error;       /* the errno if it could not be started, or was lost */
    bool was_killed; /* supervise_wait() sets these two */
    struct rusage usage;

    /* The rest is private. */
    sigset_t awaited;
    sigset_t inherited_mask;
    sighandler_t inherited_on_child;
    int interruption;
    bool is_late;
    bool is_stopping;     /* the deadline is now the end of its grace */
    struct pid_list tree; /* those that were told to stop, of which the child is the first */
};

struct child_end {
    pid_t pid;  /* not positive if it could not be started */
    int signal; /* that killed it, or 0 */
    int status; /* that it exited with, or 128 plus the signal */
};

struct child_outcome {
    char *failure;    /* NULL, or words such as "exited with status 1", which the caller frees */
    int interruption; /* the signal by which we were told to stop, or 0 */
    bool is_late;     /* it was told to stop at the deadline */
};

/* In seconds. */
double supervise_clock(void);

/* Returns as fork() does. The parent must then reap it, even if it failed. */
pid_t supervise_fork(struct child *child);
/* Until it has ended. It stays a zombie, so that /proc still has its final counts. */
void supervise_wait(struct child *child);
/* Each waits if need be, and gives our signals back. */
struct child_end supervise_reap(struct child *child);
struct child_outcome supervise_outcome(struct child *child);

/* Dies as the job did, so that a shell or batch system sees no difference. Returns if it cannot. */
void job_repeat_signal(int number);

#endif
