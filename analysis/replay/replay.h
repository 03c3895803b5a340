/* SPDX-License-Identifier: MIT */
/* How long a schedule would take if something were different. */
#ifndef ALGPROF_ANALYSIS_REPLAY_REPLAY_H
#define ALGPROF_ANALYSIS_REPLAY_REPLAY_H

#include "analysis/replay/schedule.h"

struct component_list {
    const uint32_t *items;
    size_t count;
};

/* All zero changes nothing. It borrows its arrays. */
struct what_if {
    /* No component is listed twice. */
    struct component_list moved;
    struct component_list spread;
    bool is_cpu_only; /* time off the CPU goes away */

    /* For each process, a number below the number of processes; NULL gives each thread a core. */
    const uint32_t *processors;
    uint32_t cores; /* of each of those; 0 is as many as its largest team */

    bool has_network;
    struct network network;
};

/* In nanoseconds. The time that this takes is about linear in the number of steps. */
double replay(const struct schedule *schedule, const struct what_if *what_if);

/* The work of each step once components have been moved and spread. The caller frees it. */
struct effort *shifted_work(const struct schedule *schedule, const struct what_if *what_if);

#endif
