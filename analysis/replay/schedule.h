/* SPDX-License-Identifier: MIT */
/*
 * A recording as a graph that can be replayed. docs/predicting.md describes the model.
 *
 * A thread is a series of *steps*, each some work and then one call. A call *signals* some *sync
 * points* as it is entered, and *awaits* others. A sync point opens when it has all its signals. So
 * a message is a sync point with one signal, and a barrier is one that all its members signal and
 * await.
 *
 * Times are nanoseconds, on one axis for all the processes.
 */
#ifndef ALGPROF_ANALYSIS_REPLAY_SCHEDULE_H
#define ALGPROF_ANALYSIS_REPLAY_SCHEDULE_H

#include "analysis/replay/replay_processes.h"

/* Only the busy part of a time needs a processor. */
struct effort {
    double busy;
    double idle;
};

static inline double effort_time(struct effort effort)
{
    return effort.busy + effort.idle;
}

static inline void effort_add(struct effort *sum, struct effort effort, double factor)
{
    sum->busy += effort.busy * factor;
    sum->idle += effort.idle * factor;
}

struct replay_thread {
    uint32_t replayed;   /* the index of its process */
    uint32_t first_step; /* its steps end where those of the next thread begin */
    double start;
};

struct step {
    struct effort work;
    struct effort call; /* at first all of it; once calibrated, what is left after the waiting */
    double copying;     /* of that, what goes with the bandwidth */
    uint32_t thread;
    /* How many workers could take on more work here. A step stands for several where they idle. */
    uint32_t workers;

    /* As they were recorded. */
    double entry;
    double ready; /* the call had been entered, and the last of its sync points was open */
    double exit;

    uint32_t source; /* the first step from here on that a peer waited for, or NOT_FOUND */
    uint32_t target; /* in a source: the step in whose call the peer waited */
    bool is_last;    /* in a source: none came to that sync point later */
    bool is_mpi;
    bool is_setup; /* the first or last call of a rank, so MPI_Init or MPI_Finalize */
};

/* Part of a step's work. */
struct piece {
    struct effort effort;
    double end; /* from the start of the step */
    uint32_t step;
    uint32_t component;
};

enum sync_point_kind {
    SYNC_POINT_OF_THREADS,
    SYNC_POINT_MESSAGE,
    SYNC_POINT_COLLECTIVE,
    SYNC_POINT_HANDSHAKE, /* a send that waited for its receiver */
};

struct sync_point {
    enum sync_point_kind kind;
    bool is_barrier;
    bool is_incomplete; /* a collective that some of its members are not known to have called */
    uint32_t signals;
    double hops;
    double bytes;
    double opened; /* as recorded */
};

struct link {
    uint32_t step;
    uint32_t sync_point;
    bool is_signal;
    bool is_broken; /* an await that can never be met */
    double transit; /* in an await, as recorded */
};

/* The items of group G are items[first[G]] up to items[first[G + 1]], in their order. */
struct groups {
    uint32_t *first;
    uint32_t *items;
};

struct network {
    double latency;
    double per_byte;
};

/* What the model could not explain. */
struct doubts {
    uint64_t unmatched_sends;
    uint64_t unmatched_receives;
    uint64_t incomplete_collectives;
    uint64_t impossible_waits;
    double active_time; /* these two are the sums of those in struct phases */
    double covered_time;
};

struct schedule {
    struct replay_thread *threads;
    size_t thread_count;
    struct step *steps;
    size_t step_count;
    struct piece *pieces;
    size_t piece_count;
    struct sync_point *sync_points;
    size_t sync_point_count;
    struct link *links;
    size_t link_count;

    struct groups links_by_step;
    struct groups links_by_sync_point;
    struct groups pieces_by_component;
    size_t component_count;

    uint32_t *teams; /* for each process, how many threads work side by side */
    size_t replayed_count;
    uint32_t workers; /* their sum */
    uint64_t phases;  /* inferred among threads */
    uint64_t messages;
    uint64_t collectives;
    double measured;
    struct network network; /* fitted; 0 where no message shows it */
    struct doubts doubts;
};

/* A transfer, with what pairs it with others. */
struct pending_transfer {
    const struct transfer *transfer;
    uint32_t rank;
    uint32_t step;
    uint64_t time; /* on its process's clock */
};

struct pending_transfers {
    struct pending_transfer *items;
    size_t count;
};

/* `waits` has a flag for each component: its own time in a thread is waiting, not work. */
void schedule_build(struct schedule *schedule, const struct replay_processes *processes,
                    const bool *waits, size_t component_count);
void schedule_release(struct schedule *schedule);
/* All the work of a component that can be moved. */
struct effort schedule_work_of(const struct schedule *schedule, uint32_t component);

static inline uint32_t schedule_thread_end(const struct schedule *schedule, size_t thread)
{
    return thread + 1 < schedule->thread_count ? schedule->threads[thread + 1].first_step
                                               : (uint32_t)schedule->step_count;
}

static inline struct link *schedule_link(const struct schedule *schedule,
                                         const struct groups *groups, uint32_t index)
{
    return &schedule->links[groups->items[index]];
}

static inline bool link_is_await(const struct link *link)
{
    return !link->is_signal && !link->is_broken;
}

static inline double network_transit(struct network network, const struct sync_point *sync_point)
{
    return sync_point->hops * (network.latency + sync_point->bytes * network.per_byte);
}

/* The rest is for the stages of schedule_build(), which are declared in their order. */
uint32_t schedule_add_sync_point(struct schedule *schedule, struct sync_point sync_point);
void schedule_add_signal(struct schedule *schedule, uint32_t step, uint32_t sync_point);
void schedule_add_await(struct schedule *schedule, uint32_t step, uint32_t sync_point);
void schedule_index_links(struct schedule *schedule);

/* Adds the threads of one process, and returns the size of its team. */
uint32_t replay_threads_add(struct schedule *schedule, const struct replay_process *replayed,
                            uint32_t index, const bool *waits, struct pending_transfers *transfers);
void messages_match(struct schedule *schedule, struct pending_transfers *transfers);
/* Finds when each call was entered and left, and breaks the awaits that cannot be met. */
void calibrate_times(struct schedule *schedule);
void handshakes_infer(struct schedule *schedule);
/* Fits the network, and splits each call into waiting, transit and its own cost. */
void calibrate_costs(struct schedule *schedule);
void work_moves_find(struct schedule *schedule);

#endif
