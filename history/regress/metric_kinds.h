/* SPDX-License-Identifier: MIT */
/* What judging knows of a metric from its name. */
#ifndef ALGPROF_HISTORY_REGRESS_METRIC_KINDS_H
#define ALGPROF_HISTORY_REGRESS_METRIC_KINDS_H

#include <stdbool.h>

#include "base/names.h"

enum metric_kind {
    KIND_INSTRUCTIONS,
    KIND_CACHES,
    KIND_BRANCHES,
    KIND_DIVISIONS,
    KIND_IO,
    KIND_TIME,
    KIND_SYSTEM_CALLS,
    KIND_HEAP,
    KIND_FOREIGN, /* another tool's */
};

enum metric_kind metric_kind_of(const char *metric);
/* In words, for any but KIND_FOREIGN. */
const char *metric_kind_name(enum metric_kind kind);

/* Whether it varies from run to run. */
bool metric_is_noisy(const char *metric);
bool metric_is_judged_only_if_named(const char *metric);

/* Adds the metrics that some option of algprof's gives on any machine. */
void metrics_add_own(struct names *metrics);

#endif
