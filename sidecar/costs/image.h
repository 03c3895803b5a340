/* SPDX-License-Identifier: MIT */
/*
 * One program under one PID: its threads and their rings, whose records it merges by time.
 *
 * Threads, rings and samples are added as they are found. Costs are worked out a little later, by
 * image_advance(), once nothing earlier is likely to come.
 */
#ifndef ALGPROF_SIDECAR_COSTS_IMAGE_H
#define ALGPROF_SIDECAR_COSTS_IMAGE_H

#include "sidecar/costs/thread.h"
#include "sidecar/costs/timeline.h"

enum image_ending {
    IMAGE_EXITED,
    IMAGE_REPLACED,  /* by an exec */
    IMAGE_CUT_SHORT, /* by a signal */
};

struct source_ring {
    struct ring ring;
    struct timed_thread *thread;
    bool has_called;
    char *settings; /* the pieces so far, or NULL */
};

struct occupancy {
    uint32_t threads; /* that are inside now */
    uint32_t most_threads;
};

struct component_state {
    struct blocking blocking; /* in its short waits */
    struct occupancy inside;
};

struct image {
    struct shared_state *shared;
    char *command;
    uint64_t start;
    uint64_t end; /* NEVER until all its threads have gone */
    enum image_ending ending;
    bool stays_open; /* until its owner finishes it by hand */
    bool has_rank;
    uint32_t rank;
    struct image *predecessor; /* the program that it replaced, or NULL */
    struct meter last_meter;   /* of its first thread, for a successor */
    struct counters charged;   /* to its ended threads, as the kernel counts */

    struct timed_thread **threads;
    size_t thread_count;
    uint32_t last_thread_number;
    struct source_ring **sources;
    size_t source_count;
    uint64_t now; /* of the latest record */

    struct algprof_controller *controller;
    struct algprof_selection *selection;
    bool times_everything;
    uint32_t *intervals; /* the process costs's number for each of the selection's */
    size_t interval_count;
    struct timed_thread *caller; /* during a call */
    uint64_t repeats;            /* how many calls that stands for */
    bool others_moved;           /* it may have changed who pays for other threads */

    struct process_costs process_costs;
    struct component_state *components; /* as the process costs numbers them */
    struct blocking blocking;           /* in the short waits of them all */
    struct occupancy in_any_hook;
    struct timeline *timeline;
    uint64_t warnings;
    uint64_t events; /* that have ended */
};

/* Takes over the command. */
struct image *image_new(struct shared_state *shared, char *command, uint64_t start);
void image_free(struct image *image);

/* Of those that have not gone, or NULL. */
struct timed_thread *image_find_thread(const struct image *image, pid_t id);
struct timed_thread *image_add_thread(struct image *image, pid_t id, uint64_t start);
/* The thread ended before this time. Its rings are read to their ends. */
void image_end_thread(struct timed_thread *thread, uint64_t missed_at);
/* The same for all. An exec has no such time: it came just after they were last seen. */
void image_end(struct image *image, uint64_t missed_at, enum image_ending ending);

/* Takes over the ring. */
void image_add_ring(struct image *image, const struct ring *ring, struct timed_thread *thread);
/* Whether a thread that has not gone has reported a hook or an incident. */
bool image_has_calls(const struct image *image);
/* Returns the most words that a ring had. */
size_t image_drain(struct image *image);

/* Carries out the records up to this time. A predecessor must have finished. */
void image_advance(struct image *image, uint64_t time);
/* Once it has ended: leaves only what the writers need. `rest` is cost that none of its threads
 * was seen to have, or NULL. */
void image_finish(struct image *image, const struct counters *rest);

#endif
