/* SPDX-License-Identifier: MIT */
/*
 * Shares a focus's cost among the job's own functions. Each owns its self cost and that of the
 * library code that it calls, but not that of the job's code further down. This is exact with call
 * paths, and otherwise estimated along the call graph.
 */
#ifndef ALGPROF_ANALYSIS_DIAGNOSIS_OWNERSHIP_H
#define ALGPROF_ANALYSIS_DIAGNOSIS_OWNERSHIP_H

#include "analysis/diagnosis/owners.h"
#include "analysis/diagnosis/times/weights.h"

/* Some components of a profile that keeps BY_CALL_SITE. */
struct selection {
    const struct profile *profile;
    const bool *components;
    const struct owners *owners; /* NULL until a suspect is refined */
};

struct library_call {
    uint32_t function;
    double cost; /* 0 if there is none */
};

struct owner {
    uint32_t function;
    bool is_owner; /* or else it is library code, whose costs have gone to its callers */
    double self;
    double own;
    double inclusive;
    double services[SERVICE_COUNT]; /* parts of `own` */
    struct library_call costliest_of[SERVICE_COUNT];
    uint32_t library_callee; /* the costliest function, or NOT_FOUND */
    double library_cost;     /* of the calls to it */
    uint32_t caller;         /* the costliest, as an index; or NOT_FOUND */
    double caller_cost;
};

struct ownership {
    struct owner *items; /* a callee comes before its callers */
    size_t count;
    double total;
    struct table indices;
};

/* The weights must make whole numbers of a size that tells costs apart. */
void ownership_build(struct ownership *ownership, struct selection selection,
                     const struct weights *weights);
/* What a function owns; 0 if it has no cost. */
double ownership_own(const struct ownership *ownership, uint32_t function);
void ownership_release(struct ownership *ownership);

/* An entry's self cost, or 0 if it is not selected. */
cost_t selection_cost(struct selection selection, const struct entry *entry,
                      const struct weights *weights);
/* The sum of the selected self costs. */
double selection_weigh(struct selection selection, const struct weights *weights);
uint64_t selection_calls(struct selection selection, uint32_t function);

struct source_line {
    const char *file; /* the profile's; NULL if it is not known */
    uint32_t line;
};

/* A function's costliest line, with or without the calls that are made from it. */
struct source_line selection_costliest_line(struct selection selection, uint32_t function,
                                            const struct weights *weights, bool with_calls);

#endif
