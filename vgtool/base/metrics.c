/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/base/metrics.h"

#include "dumps/format.h"
#include "vgtool/base/options.h"

#include "pub_tool_libcbase.h"

Metrics metrics;

static void use(Metric first, Metric last)
{
    static const HChar *const names[METRIC_LIMIT] = {
        "Ir",         "Dr",   "Dw",          "I1mr",       "D1mr",
        "D1mw",       "ILmr", "DLmr",        "DLmw",       "Bc",
        "Bcm",        "Bi",   "Bim",         "sysCount",   "sysTime",
        "sysCpuTime", "Div",  FORMAT_ALLOCS, FORMAT_FREES, FORMAT_ALLOC_BYTES,
    };

    for (Metric metric = first; metric <= last; metric++) {
        metrics.column[metric] = metrics.count;
        metrics.name[metrics.count++] = names[metric];
    }
}

void metrics_init(void)
{
    use(METRIC_IR, options.cache_sim ? METRIC_DLMW : METRIC_IR);
    metrics.inline_count = VG_MIN(metrics.count, METRICS_MOST_INLINE);
    if (options.branch_sim)
        use(METRIC_BC, METRIC_BIM);
    if (options.systime_unit_ns != 0)
        use(METRIC_SYS_COUNT, options.systime_unit_ns == 1 ? METRIC_SYS_CPU_TIME : METRIC_SYS_TIME);
    if (options.count_divisions)
        use(METRIC_DIV, METRIC_DIV);
    if (options.heap)
        use(METRIC_ALLOCS, METRIC_ALLOC_BYTES);
}
