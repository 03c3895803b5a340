/* SPDX-License-Identifier: MIT */
/* Puts own lines in order of one cost, each with the function that it chiefly called. */
#ifndef ALGPROF_ANALYSIS_OWN_OWN_RANKING_H
#define ALGPROF_ANALYSIS_OWN_OWN_RANKING_H

#include "analysis/own/own_line.h"

struct ranked_line {
    struct own_line line; /* its callee is NOT_FOUND unless one has much of the cost */
    cost_t cost;
    cost_t callee_cost;
};

/*
 * Adds up the lines in one metric, whatever their groups and callees. The costliest comes first.
 * The caller frees the result.
 */
struct ranked_line *own_lines_rank(const struct own_lines *lines, size_t metric, size_t *count);

#endif
