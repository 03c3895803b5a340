/* SPDX-License-Identifier: MIT */
#include "history/regress/noise.h"

#include <math.h>
#include <string.h>

#include "analysis/views/cycles.h"
#include "base/text.h"
#include "dumps/format.h"
#include "history/regress/metric_kinds.h"
#include "history/regress/verdict.h"

enum {
    /* Floors. */
    NOISY_PARTS_OF_TOTAL = 1000,
    NOISY_TICKS = 10,
    NOISY_NANOSECONDS = 1000000,
    NATIVE_NANOSECONDS = 10000000, /* a few of the scheduler's time slices */
    PARTS_OF_CYCLES = 100,
    FEW_MISSES = 10, /* so many come and go with the addresses that the linker chose */
    FEW_CALLS = 10,
    FEW_BYTES = 64,      /* the digits of a time or a process id */
    BUFFER_BYTES = 8192, /* what one call may flush for others */

    /* Margins. */
    FIRST_USE_CYCLES = 10000, /* of a thread: binding symbols, a new heap and cold caches */
    PIPE_READS = 1000,

    DIVISION_CYCLES = 20,
};

/* Margins, as parts of a cost. */
#define HALF_SPEED 1.0L     /* a core of a shared host can be this much slower for seconds */
#define UNEVEN_SPEED 0.5L   /* and some code suffers this much more from it than the rest */
#define START_UP 1.5L       /* loading and page faults, which vary far more than computing does */
#define INTERRUPTIONS 0.03L /* of the run's CPU time, which may all fall to one component */
#define INTERLEAVING 0.25L  /* of threads that share caches */
#define DEFERRED_WORK 0.01L /* of the run: what malloc leaves to whoever calls it next */
#define SCHEDULING 1.0L     /* the work of handing out tasks, which is outside hooks */
#define CONTENTION 1.5L     /* for locks, which takes system calls */

static const char *name_of(const struct measurement *measurement)
{
    return measurement->run->outline.metrics.texts[measurement->metric];
}

/* 0 if the run lacks the metric. */
static amount_t cost_in(const struct sample *run, const cost_t *costs, const char *metric)
{
    uint32_t column = names_find(&run->outline.metrics, metric);
    return column != NOT_FOUND ? costs[column] : 0;
}

static amount_t time_in_mpi(const struct sample *run, const cost_t *costs)
{
    return cost_in(run, costs, FORMAT_MPI_POINT_TO_POINT) +
           cost_in(run, costs, FORMAT_MPI_COLLECTIVE) + cost_in(run, costs, FORMAT_MPI_SETUP);
}

bool noise_knows_wait_for_core(const struct sample *run)
{
    return profile_is_native(&run->outline) &&
           names_find(&run->outline.metrics, FORMAT_CPU) != NOT_FOUND;
}

static amount_t wait_for_core(const struct sample *run, const cost_t *costs)
{
    if (!noise_knows_wait_for_core(run))
        return 0;
    amount_t blocked = cost_in(run, costs, FORMAT_SYNC_WAIT) + cost_in(run, costs, FORMAT_IO_WAIT) +
                       cost_in(run, costs, FORMAT_SLEEP) + time_in_mpi(run, costs);
    return fmaxl(0, cost_in(run, costs, FORMAT_WALL) - cost_in(run, costs, FORMAT_CPU) - blocked);
}

amount_t noise_own_cost(const struct sample *sample, const cost_t *costs, size_t metric)
{
    bool is_wall = text_equal(sample->outline.metrics.texts[metric], FORMAT_WALL);
    return costs[metric] - (is_wall ? wait_for_core(sample, costs) : 0);
}

/* Of all processes. */
static amount_t count_all_threads(const struct sample *run)
{
    return fmaxl(run->threads, run->profile->costs[BY_THREAD].count);
}

static bool has_variable_io(const struct sample *run)
{
    return run->threads > 1 || profile_is_native(&run->outline);
}

static bool counts_bytes(const char *metric)
{
    return text_after(metric, "bytes_") != NULL;
}

/* About how many cycles one unit of the metric takes. */
static amount_t unit_cycles(const struct measurement *measurement)
{
    if (metric_kind_of(name_of(measurement)) == KIND_DIVISIONS)
        return DIVISION_CYCLES;
    return fmaxl(1, cycle_model_for(&measurement->run->outline).weights[measurement->metric]);
}

/* How much of the metric would take as long as the whole component does. */
static amount_t equivalent_of_cycles(const struct measurement *measurement)
{
    struct cycle_model model = cycle_model_for(&measurement->run->outline);
    amount_t divisions = cost_in(measurement->run, measurement->costs, "Div");
    return (cycle_estimate(&model, measurement->costs) + divisions * DIVISION_CYCLES) /
           unit_cycles(measurement);
}

static amount_t cost_of_first_use(const struct measurement *measurement)
{
    return FIRST_USE_CYCLES * (amount_t)measurement->run->threads / unit_cycles(measurement);
}

static amount_t floor_of_noisy(const struct measurement *measurement)
{
    const struct profile *outline = &measurement->run->outline;
    amount_t nanoseconds = profile_is_native(outline) ? NATIVE_NANOSECONDS : NOISY_NANOSECONDS;
    return fmaxl(strstr(name_of(measurement), "_ns") != NULL ? nanoseconds : NOISY_TICKS,
                 fabsl((amount_t)outline->totals[measurement->metric]) / NOISY_PARTS_OF_TOTAL);
}

/* What threads and processes do between hooks depends on how they happen to meet. */
static amount_t floor_between_hooks(const struct measurement *measurement)
{
    const struct sample *run = measurement->run;
    enum metric_kind kind = metric_kind_of(name_of(measurement));
    if (!text_equal(measurement->component, NAME_NONE) || count_all_threads(run) == 1)
        return 0;
    if (text_equal(name_of(measurement), FORMAT_WALL))
        return INFINITY;
    if (text_equal(name_of(measurement), "reads") && profile_is_native(&run->outline) &&
        run->profile->process_ids.count > 1)
        return PIPE_READS;
    return kind <= KIND_DIVISIONS && run->threads > 1 ? cost_of_first_use(measurement) : 0;
}

static amount_t floor_of_metric(const struct measurement *measurement)
{
    const char *metric = name_of(measurement);
    if (measurement->limits->values[RULE_NOISY] != 0)
        return floor_of_noisy(measurement);
    switch (metric_kind_of(metric)) {
    case KIND_CACHES:
    case KIND_BRANCHES:
    case KIND_DIVISIONS:
        if (measurement->limits->names_metric)
            return text_equal(metric, "Div") || unit_cycles(measurement) == 1 ? 0 : FEW_MISSES;
        if (measurement->run->threads > 1)
            return fmaxl(cost_of_first_use(measurement),
                         equivalent_of_cycles(measurement) / PARTS_OF_CYCLES);
        return fmaxl(FEW_MISSES, equivalent_of_cycles(measurement) / PARTS_OF_CYCLES);
    case KIND_IO:
        if (has_variable_io(measurement->run))
            return counts_bytes(metric) ? BUFFER_BYTES : FEW_CALLS;
        return counts_bytes(metric) ? FEW_BYTES : 0;
    default:
        return 0;
    }
}

amount_t noise_floor(const struct measurement *measurement)
{
    return fmaxl(floor_of_metric(measurement), floor_between_hooks(measurement));
}

/* As a part of the baseline. The other components show how fast the machine was. */
static amount_t slowness_of_run(const struct measurement *measurement, struct growth growth)
{
    const struct sample *run = measurement->run;
    const char *hook = strrchr(measurement->component, '.');
    if (hook == NULL || !text_equal(hook, ".execute"))
        return START_UP;
    amount_t old = cost_in(growth.sample, growth.sample->outline.totals, FORMAT_CPU) -
                   cost_in(growth.sample, growth.costs, FORMAT_CPU);
    amount_t new = cost_in(run, run->outline.totals, FORMAT_CPU) -
                   cost_in(run, measurement->costs, FORMAT_CPU);
    amount_t of_others = old >= NATIVE_NANOSECONDS ? new / old - 1 : UNEVEN_SPEED / 2;
    return UNEVEN_SPEED + fmaxl(0, fminl(of_others, HALF_SPEED));
}

/* As a part of the baseline. Enough trials show how steady the machine is. */
static amount_t unsteadiness_of_history(struct growth growth)
{
    if (growth.point_count < BASELINE_WINDOW)
        return INFINITY;
    amount_t least = INFINITY;
    amount_t most = 0;
    for (size_t i = 0; i < BASELINE_WINDOW; i++) {
        least = fminl(least, growth.points[i].value);
        most = fmaxl(most, growth.points[i].value);
    }
    return least > 0 ? 2 * (most / least - 1) : INFINITY;
}

/* Whoever sets a limit has allowed for the machine. */
static amount_t margin_of_speed(const struct measurement *measurement, struct growth growth)
{
    const struct sample *run = measurement->run;
    if (measurement->limits->has[RULE_RELATIVE] || measurement->limits->has[RULE_ABSOLUTE])
        return 0;
    return fminl(growth.baseline * unsteadiness_of_history(growth),
                 growth.baseline * slowness_of_run(measurement, growth) +
                     cost_in(run, run->outline.totals, FORMAT_CPU) * INTERRUPTIONS);
}

static struct margin margin_of_time(const struct measurement *measurement, struct growth growth)
{
    const struct sample *run = measurement->run;
    const cost_t *costs = measurement->costs;
    const cost_t *totals = run->outline.totals;
    const char *metric = name_of(measurement);
    /* Threads that spin execute instructions for as long as they wait. */
    bool follows_time = metric_kind_of(metric) == KIND_TIME || count_all_threads(run) > 1;
    amount_t amount = follows_time ? margin_of_speed(measurement, growth) : 0;
    /* One thread's wait for a core or a disk can keep every other one waiting. */
    amount_t passed_on = (wait_for_core(run, totals) + cost_in(run, totals, FORMAT_IO_WAIT)) *
                         (count_all_threads(run) - 1);
    if (text_after(metric, "mpi_") != NULL || text_equal(metric, FORMAT_SYNC_WAIT))
        amount += passed_on;
    /* A rank spins while it waits. */
    if (text_equal(metric, FORMAT_CPU))
        amount += fminl(time_in_mpi(run, costs), passed_on);
    if (text_equal(metric, FORMAT_WALL)) {
        amount_t for_others = cost_in(run, costs, FORMAT_SYNC_WAIT) + time_in_mpi(run, costs);
        if (text_equal(measurement->component, VERDICT_WHOLE))
            for_others += cost_in(run, costs, FORMAT_SLEEP);
        amount += cost_in(run, costs, FORMAT_IO_WAIT) + fminl(for_others, passed_on);
    }
    return (struct margin){amount, "the machine may have been busy"};
}

/* How much of the component's growth the others have lost. */
static amount_t moved_here(const struct measurement *measurement, struct growth growth)
{
    amount_t own = measurement->costs[measurement->metric] - growth.baseline;
    amount_t of_total = measurement->run->outline.totals[measurement->metric] -
                        cost_in(growth.sample, growth.sample->outline.totals, name_of(measurement));
    return fmaxl(0, own - fmaxl(0, of_total));
}

static struct margin margin_of_io(const struct measurement *measurement, struct growth growth)
{
    const struct sample *run = measurement->run;
    amount_t moved = has_variable_io(run) ? moved_here(measurement, growth) : 0;
    amount_t pipe_pieces = 0;
    /* A filter in a pipeline writes as often as it reads. A native run cannot tell pipes from
     * files. */
    if (text_equal(name_of(measurement), "reads") ||
        (text_equal(name_of(measurement), "writes") && run->profile->process_ids.count > 1))
        pipe_pieces = profile_is_native(&run->outline)
                          ? PIPE_READS
                          : sample_stream_reads(run, measurement->component);
    if (pipe_pieces > 0 && pipe_pieces >= moved)
        return (struct margin){pipe_pieces, "a pipe is read in as many pieces as happen to arrive"};
    return (struct margin){moved, "it may have moved here from another component"};
}

static struct margin margin_of_threads(const struct measurement *measurement, struct growth growth)
{
    enum metric_kind kind = metric_kind_of(name_of(measurement));
    amount_t unit = unit_cycles(measurement);
    amount_t deferred = measurement->run->outline.totals[measurement->metric] * DEFERRED_WORK;
    amount_t amount =
        cost_of_first_use(measurement) + fminl(moved_here(measurement, growth), deferred);
    if (kind == KIND_SYSTEM_CALLS)
        amount = FEW_CALLS * (amount_t)measurement->run->threads + growth.baseline * CONTENTION;
    else if (unit > 1 && kind != KIND_DIVISIONS)
        amount += equivalent_of_cycles(measurement) * INTERLEAVING;
    if (kind != KIND_SYSTEM_CALLS && text_equal(measurement->component, NAME_NONE))
        amount += growth.baseline * SCHEDULING;
    return (struct margin){amount, "threads take turns differently in each run"};
}

/* Whichever thread comes first allocates what they all share. */
static struct margin margin_of_heap(const struct measurement *measurement, struct growth growth)
{
    amount_t amount =
        text_equal(name_of(measurement), FORMAT_PEAK_BYTES) ? 0 : moved_here(measurement, growth);
    if (text_equal(measurement->component, NAME_NONE))
        amount += fabsl(growth.baseline) * SCHEDULING;
    return (struct margin){amount, "threads take turns differently in each run"};
}

static bool was_untimed(const struct measurement *measurement, struct growth growth,
                        const char *component)
{
    return sample_is_untimed(measurement->run, component) ||
           sample_is_untimed(growth.sample, component);
}

/* A hook that is only counted leaves its cost to whatever ran it, from a moment that varies. So it
 * can gain what any other lost, and any other can gain what it lost. */
static amount_t moved_by_untimed_calls(const struct measurement *measurement, struct growth growth)
{
    const struct sample *old = growth.sample;
    uint32_t column = names_find(&old->outline.metrics, name_of(measurement));
    bool is_untimed = was_untimed(measurement, growth, measurement->component);
    amount_t lost = 0;
    for (size_t i = 0; i < old->costs.count; i++) {
        const struct entry *before = table_at(&old->costs, i);
        const struct entry *now = sample_costs(measurement->run, before->key.subject);
        const char *other = measurement->samples->components.texts[before->key.subject];
        if (now == NULL || now->self == measurement->costs ||
            !(is_untimed || was_untimed(measurement, growth, other)))
            continue;
        lost += fmaxl(0, noise_own_cost(old, before->self, column) * (1 + UNEVEN_SPEED) -
                             noise_own_cost(measurement->run, now->self, measurement->metric));
    }
    return lost;
}

static struct margin margin_of_native(const struct measurement *measurement, struct growth growth)
{
    struct margin margin = margin_of_time(measurement, growth);
    amount_t moved = moved_by_untimed_calls(measurement, growth);
    return (struct margin){margin.amount + moved, moved > margin.amount
                                                      ? "some calls were counted but not timed"
                                                      : margin.cause};
}

struct margin noise_margin(const struct measurement *measurement, struct growth growth)
{
    const struct limits *limits = measurement->limits;
    enum metric_kind kind = metric_kind_of(name_of(measurement));
    if (limits->has[RULE_NOISY] && limits->values[RULE_NOISY] == 0)
        return (struct margin){0};
    if (kind == KIND_IO)
        return margin_of_io(measurement, growth);
    if (profile_is_native(&measurement->run->outline))
        return margin_of_native(measurement, growth);
    if (kind == KIND_HEAP && measurement->run->threads > 1)
        return margin_of_heap(measurement, growth);
    if (kind != KIND_TIME && kind != KIND_FOREIGN && measurement->run->threads > 1)
        return margin_of_threads(measurement, growth);
    return (struct margin){0};
}
