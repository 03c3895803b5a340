/* SPDX-License-Identifier: MIT */
/*
 * How evenly the costs of a view's rows are shared among workers: the processes or the threads that
 * have any cost in the profile, but for the helper processes of a native run. A worker that lacks a
 * row counts as 0. Time is linear in the costs that the profile holds, and memory in the rows.
 */
#ifndef ALGPROF_ANALYSIS_VIEWS_BALANCE_H
#define ALGPROF_ANALYSIS_VIEWS_BALANCE_H

#include "analysis/views/view.h"

enum worker_kind {
    WORKER_THREAD,
    WORKER_PROCESS,
};

struct range {
    double mean;
    cost_t min;
    cost_t max;
};

/* Each has a range for every metric. */
struct row_balance {
    const struct range *self;
    const struct range *inclusive; /* NULL where the files do not split it by thread */
};

/* All zero is empty. */
struct balance {
    enum worker_kind kind;
    size_t workers;
    struct range totals[PROFILE_MAX_METRICS];

    size_t width;
    struct range *ranges; /* for each row: self, then inclusive */
    bool *lacks_inclusive;
};

/* What a profile's scope needs beyond view_kind_dimensions(); 0 if this kind has no balance. */
unsigned balance_dimensions(const struct view_kind *kind);

/*
 * Goes by process, whatever is `wanted`, if the files do not split the rows by thread. False, and
 * empty, if the profile has not kept the dimensions or has no worker.
 */
bool balance_build(struct balance *balance, const struct view *view, enum worker_kind wanted);
/* `index` is as for view_row(). */
struct row_balance balance_of_row(const struct balance *balance, const struct view *view,
                                  size_t index);
/* "thread" or "process". */
const char *worker_kind_name(enum worker_kind kind);
void balance_release(struct balance *balance);

#endif
