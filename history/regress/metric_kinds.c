/* SPDX-License-Identifier: MIT */
#include "history/regress/metric_kinds.h"

#include <string.h>

#include "base/text.h"
#include "dumps/format.h"
#include "dumps/model/io.h"

enum {
    MOST_OF_A_KIND = 8
};

/* clang-format off */
static const struct {
    const char *name;
    const char *metrics[MOST_OF_A_KIND + 1];
} kinds[KIND_FOREIGN] = {
    [KIND_INSTRUCTIONS] = {"instructions", {"Ir"}},
    [KIND_CACHES]       = {"cache misses",
                           {"Dr", "Dw", "I1mr", "D1mr", "D1mw", "ILmr", "DLmr", "DLmw"}},
    [KIND_BRANCHES]     = {"mispredictions", {"Bc", "Bcm", "Bi", "Bim"}},
    [KIND_DIVISIONS]    = {"divisions", {"Div"}},
    [KIND_IO]           = {"I/O", {NULL}},
    [KIND_TIME]         = {"time", {"wall_ns", "cpu_ns", "sync_wait_ns", "io_wait_ns", "sleep_ns",
                                    "mpi_p2p_ns", "mpi_collective_ns", "mpi_setup_ns"}},
    [KIND_SYSTEM_CALLS] = {"system calls", {"sysCount", "sysTime", "sysCpuTime"}},
    [KIND_HEAP]         = {"the heap", {FORMAT_ALLOCS, FORMAT_FREES, FORMAT_ALLOC_BYTES,
                                        FORMAT_PEAK_BYTES, FORMAT_KEPT_BYTES}},
};
/* clang-format on */

static bool is_among(const char *metric, const char *const *names)
{
    while (*names != NULL && !text_equal(metric, *names))
        names++;
    return *names != NULL;
}

enum metric_kind metric_kind_of(const char *metric)
{
    if (text_equal(metric, "instructions"))
        return KIND_INSTRUCTIONS;
    if (io_metric_named(metric) < IO_METRICS)
        return KIND_IO;
    enum metric_kind kind = 0;
    while (kind < KIND_FOREIGN && !is_among(metric, kinds[kind].metrics))
        kind++;
    return kind;
}

const char *metric_kind_name(enum metric_kind kind)
{
    return kinds[kind].name;
}

bool metric_is_noisy(const char *metric)
{
    static const char *const words[] = {"time", "clock", "cycle"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasestr(metric, words[i]) != NULL)
            return true;
    }
    if (text_after(metric, "PAPI_") != NULL)
        return !text_ends_with(metric, "_INS") && !text_ends_with(metric, "_OPS");
    /* Hardware counts take in spinning, and the recorder's own work. */
    return text_ends_with(metric, "_ns") || text_equal(metric, "instructions");
}

/* One stall multiplies the time of a system call, more accesses in order are no worse, and a native
 * run's split of its waits rests on a few samples. */
bool metric_is_judged_only_if_named(const char *metric)
{
    static const char *const names[] = {
        "read_ns",    "write_ns",     "meta_ns",       "sysTime",      "sysCpuTime", "seq_reads",
        "seq_writes", "consec_reads", "consec_writes", "sync_wait_ns", "io_wait_ns", "sleep_ns",
        NULL};
    return is_among(metric, names);
}

void metrics_add_own(struct names *metrics)
{
    for (enum metric_kind kind = 0; kind < KIND_FOREIGN; kind++) {
        for (const char *const *name = kinds[kind].metrics; *name != NULL; name++)
            names_add(metrics, *name);
    }
    for (size_t i = 0; i < IO_METRICS; i++)
        names_add(metrics, io_metric_names[i]);
}
