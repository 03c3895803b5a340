/* SPDX-License-Identifier: MIT */
/* Costs by source file and line, in the order in which they are listed. */
#ifndef ALGPROF_ANALYSIS_VIEWS_LISTING_H
#define ALGPROF_ANALYSIS_VIEWS_LISTING_H

#include "analysis/views/view.h"

#define LISTING_DIMENSIONS DIMENSION_BIT(BY_CALL_SITE)

struct listed_line {
    uint32_t number; /* 0 if it is not known */
    const cost_t *self;
    const cost_t *inclusive;
    struct callee_list callees;
};

struct listed_function {
    const char *name;
    const cost_t *self;
};

struct listed_file {
    const char *name;
    const cost_t *self;
    struct listed_line *lines; /* in order */
    size_t line_count;
    struct listed_function *functions; /* that have self cost in it; the costliest first */
    size_t function_count;
    bool is_own;
    double weight;
};

struct listing_request {
    const struct profile *profile; /* keeps LISTING_DIMENSIONS; its scope may name a component */
    const struct table *functions; /* a set of subjects, or NULL for all */
    const char *file;              /* the end of a path, or NULL for all */
    size_t metric;
    /* Whether a function's code in a file, which is a name, is the user's own. */
    bool (*is_own)(void *context, uint32_t function, uint32_t file);
    void *context;
};

/* Borrows the profile. */
struct listing {
    struct listed_file *files; /* those that matter most come first */
    size_t count;
    struct view view;           /* by line. Its totals are all the costs, listed or not */
    struct table file_sums;     /* in the order in which the files were met. subject: a name */
    struct table function_sums; /* group: an index of `file_sums`; subject: function */
};

void listing_build(struct listing *listing, struct listing_request request);
void listing_release(struct listing *listing);

#endif
