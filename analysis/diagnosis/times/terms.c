/* SPDX-License-Identifier: MIT */
#include "analysis/diagnosis/times/terms.h"

#include <math.h>

#include "base/text.h"

#define LOWERING_FACTOR 0.8

const struct term hypothesis_terms[HYPOTHESIS_COUNT] = {
    [CPU_BOUND] = {"cpu_bound", "CPU-bound"},
    [IO_WAIT] = {"io_wait", "Waiting on I/O"},
    [SYNC_WAIT] = {"sync_wait", "Waiting on locks, threads or processes"},
    [MESSAGE_WAIT] = {"message_wait", "Waiting on messages"},
    [SLEEPING] = {"sleeping", "Sleeping"},
    [LOAD_IMBALANCE] = {"load_imbalance", "Load imbalance"},
    [SMALL_IO] = {"small_io", "Too many small I/O operations"},
    [SLOW_INITIALISATION] = {"slow_initialisation", "Slow initialisation"},
    [SLOW_FIRST_EVENTS] = {"slow_first_events", "Slow first events"},
    [SLOW_EVENT] = {"slow_event", "Slow outlying events"},
    [GROWING_COST] = {"growing_cost", "Cost that grows from event to event"},
    [SLOW_FINALISATION] = {"slow_finalisation", "Slow finalisation"},
    [ALLOCATION] = {"allocation", "Memory allocation"},
    [LOCKING] = {"locking", "Locking"},
    [STRING_FORMATTING] = {"string_formatting", "String formatting"},
    [EXCEPTIONS] = {"exceptions", "Exceptions"},
    [CACHE_MISSES] = {"cache_misses", "Cache misses"},
    [BRANCH_MISPREDICTIONS] = {"branch_mispredictions", "Mispredicted branches"},
};

const struct term when_terms[WHEN_COUNT] = {
    [WHEN_THROUGHOUT] = {"throughout", "over the whole run"},
    [WHEN_INITIALISATION] = {"initialisation", "during initialisation"},
    [WHEN_FIRST_EVENTS] = {"first_events", "in the first events"},
    [WHEN_STEADY] = {"steady_state", "in the steady state"},
    [WHEN_OUTLYING_EVENTS] = {"outlying_events", "in outlying events"},
    [WHEN_GROWING] = {"growing", "more with each event"},
    [WHEN_OUTSIDE_EVENTS] = {"outside_events", "outside the events"},
    [WHEN_FINALISATION] = {"finalisation", "during finalisation"},
};

/* The first four are those of Paradyn's Performance Consultant. */
const struct threshold_kind threshold_kinds[THRESHOLD_COUNT] = {
    [THRESHOLD_CPU] = {"cpu", UNIT_SHARE, 0.3,
                       "the share of time on the CPU that makes a job CPU-bound"},
    [THRESHOLD_IO] = {"io", UNIT_SHARE, 0.2, "the share of time in I/O that is a problem"},
    [THRESHOLD_SMALL_IO] = {"small-io", UNIT_BYTES, 4096,
                            "a read or write of fewer bytes than this is small"},
    [THRESHOLD_SYNC] = {"sync", UNIT_SHARE, 0.2,
                        "the share of time on locks, on messages or asleep that is a problem"},
    [THRESHOLD_IMBALANCE] = {"imbalance", UNIT_SHARE, 0.1,
                             "the share of time lost to uneven work that is a problem"},
    [THRESHOLD_SIGNIFICANT] = {"significant", UNIT_SHARE, 0.05,
                               "the smallest share that is reported"},
    [THRESHOLD_STAND_OUT] = {"stand-out", UNIT_FACTOR, 1.5,
                             "a cost stands out at this many times a typical one"},
    [THRESHOLD_PHASE] = {"phase", UNIT_SHARE, 0.2,
                         "the share of time in one phase, or in a few events, that is a problem"},
    [THRESHOLD_OUTLIER] = {"outlier", UNIT_FACTOR, 3,
                           "an event is unusually slow at this many times the upper quartile"},
    [THRESHOLD_GROWTH] = {"growth", UNIT_FACTOR, 2,
                          "a cost grows if it reaches this many times that of the early events"},
    [THRESHOLD_CAUSE] = {"cause", UNIT_SHARE, 0.25,
                         "a cause, such as allocation, is named if it has this share of a cost"},
};

size_t term_with_key(const struct term *terms, size_t count, const char *key)
{
    size_t index = 0;
    while (index < count && !text_equal(terms[index].key, key))
        index++;
    return index;
}

enum hypothesis hypothesis_of_when(enum when when)
{
    static const enum hypothesis hypotheses[WHEN_COUNT] = {
        [WHEN_INITIALISATION] = SLOW_INITIALISATION, [WHEN_FIRST_EVENTS] = SLOW_FIRST_EVENTS,
        [WHEN_OUTLYING_EVENTS] = SLOW_EVENT,         [WHEN_GROWING] = GROWING_COST,
        [WHEN_FINALISATION] = SLOW_FINALISATION,
    };
    return hypotheses[when];
}

struct thresholds thresholds_default(void)
{
    struct thresholds thresholds;
    for (size_t i = 0; i < THRESHOLD_COUNT; i++)
        thresholds.of[i] = threshold_kinds[i].usual;
    return thresholds;
}

bool threshold_admits(enum threshold threshold, double value)
{
    return threshold_kinds[threshold].unit == UNIT_SHARE ? value > 0 && value <= 1
                                                         : value >= 1 && isfinite(value);
}

struct thresholds thresholds_lowered(struct thresholds thresholds)
{
    for (size_t i = 0; i < THRESHOLD_COUNT; i++) {
        if (threshold_kinds[i].unit == UNIT_SHARE)
            thresholds.of[i] *= LOWERING_FACTOR;
        else if (threshold_kinds[i].unit == UNIT_FACTOR)
            thresholds.of[i] = 1 + (thresholds.of[i] - 1) * LOWERING_FACTOR;
    }
    return thresholds;
}

double threshold_of_why(const struct thresholds *thresholds, enum hypothesis why)
{
    return thresholds->of[why == CPU_BOUND        ? THRESHOLD_CPU
                          : why == IO_WAIT        ? THRESHOLD_IO
                          : why == LOAD_IMBALANCE ? THRESHOLD_IMBALANCE
                                                  : THRESHOLD_SYNC];
}
