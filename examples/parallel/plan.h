/* SPDX-License-Identifier: MIT */
/*
 * The job that `threads` and `ranks` share out among their workers. Each step is:
 *
 *     Serial       worker 0 does all of it
 *     (all meet)
 *     Imbalanced   worker 0 does three times as much as each other worker
 *     Even         each does the same
 *     (all meet)
 *
 * The sizes are sums over the workers, so more workers make a step shorter. With sizes S, I and E,
 * a step on p workers takes S + 3 I / (p + 2) + E / p.
 */
#ifndef EXAMPLES_PARALLEL_PLAN_H
#define EXAMPLES_PARALLEL_PLAN_H

#include <stdbool.h>

enum part {
    SERIAL,
    IMBALANCED,
    EVEN,
    PART_F, /* of `ranks --pair` */
    PARTS,
};

struct plan {
    long steps;
    long microseconds[PARTS]; /* of CPU time in one step */
    bool is_spread[PARTS];    /* each worker does the same */
    bool is_moved[PARTS];     /* the last worker does the share of worker 0 too */
    long workers;             /* 0 if not given */
    long message_bytes;       /* -1 if not given */
    long pair_unit;           /* 0 if not given */
};

/* Ends the program after --help or bad usage. `more_help` describes its own options, and
 * `more_options` has their letters: t for --threads, m for --messages and p for --pair. */
struct plan plan_from_arguments(int argc, char **argv, const char *more_options,
                                const char *more_help);

/* Uses this much of the thread's CPU time in the component's execute hook; for 0 it does nothing.
 */
void compute(const char *component, double microseconds);
void plan_do_part(const struct plan *plan, enum part part, long worker);
/* Does one worker's share of all the steps. `meet` returns when all the workers have called it. */
void plan_do_steps(const struct plan *plan, long worker, void (*meet)(void));

double wall_seconds(void);
/* Returns the program's exit status. */
int print_time(const struct plan *plan, double seconds);

#endif
