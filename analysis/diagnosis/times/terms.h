/* SPDX-License-Identifier: MIT */
/* What a diagnosis can suspect and find, and the thresholds that decide. See docs/diagnosing.md. */
#ifndef ALGPROF_ANALYSIS_DIAGNOSIS_TIMES_TERMS_H
#define ALGPROF_ANALYSIS_DIAGNOSIS_TIMES_TERMS_H

#include <stdbool.h>
#include <stddef.h>

enum hypothesis {
    /* A job's time is split among these first few. */
    CPU_BOUND,
    IO_WAIT,
    SYNC_WAIT,
    MESSAGE_WAIT,
    SLEEPING,
    LOAD_IMBALANCE,
    WHY_COUNT,

    SMALL_IO = WHY_COUNT,
    SLOW_INITIALISATION,
    SLOW_FIRST_EVENTS,
    SLOW_EVENT,
    GROWING_COST,
    SLOW_FINALISATION,
    ALLOCATION,
    LOCKING,
    STRING_FORMATTING,
    EXCEPTIONS,
    CACHE_MISSES,
    BRANCH_MISPREDICTIONS,
    HYPOTHESIS_COUNT
};

enum when {
    WHEN_THROUGHOUT, /* there are no events to go by */
    WHEN_INITIALISATION,
    WHEN_FIRST_EVENTS,
    WHEN_STEADY,
    WHEN_OUTLYING_EVENTS,
    WHEN_GROWING,
    WHEN_OUTSIDE_EVENTS,
    WHEN_FINALISATION,
    WHEN_COUNT
};

struct term {
    const char *key; /* in JSON */
    const char *title;
};

extern const struct term hypothesis_terms[HYPOTHESIS_COUNT];
extern const struct term when_terms[WHEN_COUNT];

/* `count` if there is none. */
size_t term_with_key(const struct term *terms, size_t count, const char *key);
/* The hypothesis about this phase of a job, or CPU_BOUND if there is none. */
enum hypothesis hypothesis_of_when(enum when when);

enum threshold {
    THRESHOLD_CPU,
    THRESHOLD_IO,
    THRESHOLD_SMALL_IO,
    THRESHOLD_SYNC,
    THRESHOLD_IMBALANCE,
    THRESHOLD_SIGNIFICANT,
    THRESHOLD_STAND_OUT,
    THRESHOLD_PHASE,
    THRESHOLD_OUTLIER,
    THRESHOLD_GROWTH,
    THRESHOLD_CAUSE,
    THRESHOLD_COUNT
};

enum threshold_unit {
    UNIT_SHARE,
    UNIT_FACTOR,
    UNIT_BYTES,
};

struct threshold_kind {
    const char *name;
    enum threshold_unit unit;
    double usual;
    const char *help;
};

extern const struct threshold_kind threshold_kinds[THRESHOLD_COUNT];

struct thresholds {
    double of[THRESHOLD_COUNT];
};

struct thresholds thresholds_default(void);
bool threshold_admits(enum threshold threshold, double value);
/* A little lower, so that an earlier bottleneck near a threshold does not come and go. */
struct thresholds thresholds_lowered(struct thresholds thresholds);
/* The share of a job's time from which one of the first WHY_COUNT hypotheses holds. */
double threshold_of_why(const struct thresholds *thresholds, enum hypothesis why);

#endif
