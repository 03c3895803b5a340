/* SPDX-License-Identifier: MIT */
/* One process of the job: the programs that it runs, and the sampling of its threads. */
#ifndef ALGPROF_SIDECAR_JOB_PROCESS_H
#define ALGPROF_SIDECAR_JOB_PROCESS_H

#include "sidecar/costs/image.h"

/* A thread that is being sampled. */
struct task {
    struct proc_thread proc;
    struct timed_thread *thread;
    bool is_missing;
};

struct member {
    struct survey *survey;
    pid_t pid;
    pid_t parent_pid;      /* 0 for the job's first process */
    struct member *parent; /* or NULL */
    struct image **images; /* at least one, in order */
    size_t image_count;
    size_t finished_images;

    /* Of the last image. */
    uint64_t layout;
    unsigned platform_looks;
    bool has_mark;
    uint64_t mark; /* that its rings bear */

    /* Until a forked child has taken over its parent's state. */
    struct image *forked_from;
    uint64_t forked_at;
    pid_t forker; /* the parent's thread, or 0 if it is not known */

    struct proc_file stat;
    struct task *tasks;
    size_t task_count;
    bool is_missing;
    bool has_gone;
};

/* Takes over the command. */
struct member *member_new(struct survey *survey, pid_t pid, char *command, uint64_t start);
/* `parent` may be NULL. */
struct member *member_new_child(struct survey *survey, pid_t pid, struct member *parent,
                                uint64_t start);
void member_free(struct member *member);

static inline struct image *member_image(const struct member *member)
{
    return member->images[member->image_count - 1];
}

/* Takes over the ring, whose thread began no later than `start`. */
void member_add_ring(struct member *member, const struct ring *ring, uint64_t start);

/* Samples each thread. One that is new is given `start`, and one that has gone is only marked. */
void member_sample(struct member *member, uint64_t start);
/* Ends what is marked, which can have no more rings on their way. */
void member_end_missing(struct member *member, uint64_t missed_at);
void member_end(struct member *member, uint64_t missed_at, enum image_ending ending);

/* Brings the parent up to the fork, and starts from there. */
void member_follow_fork(struct member *member);
/* Works out the costs up to this time, and finishes the images that had ended by then. */
void member_advance(struct member *member, uint64_t time);

#endif
