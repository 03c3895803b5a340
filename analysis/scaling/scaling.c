/* SPDX-License-Identifier: MIT */
#include "analysis/scaling/scaling.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/statistics.h"
#include "base/table.h"
#include "base/text.h"

#define MUCH_STALLING 0.1 /* of the runs' time */

static int by_place(const void *a, const void *b)
{
    const struct measurement *left = *(const struct measurement *const *)a;
    const struct measurement *right = *(const struct measurement *const *)b;
    if (left->input != right->input)
        return COMPARE(left->input, right->input);
    if (left->cores != right->cores)
        return COMPARE(left->cores, right->cores);
    return left->order != right->order ? COMPARE(left->order, right->order) : COMPARE(left, right);
}

static int by_run_time(const void *a, const void *b)
{
    return COMPARE((*(const struct measurement *const *)a)->seconds,
                   (*(const struct measurement *const *)b)->seconds);
}

static void find_cores(struct scaling *scaling)
{
    struct table seen = {0};
    for (size_t i = 0; i < scaling->study->run_count; i++)
        table_intern(&seen, (struct key){.group = scaling->study->runs[i].cores});
    uint32_t *order = table_order(&seen);
    for (size_t i = 0; i < seen.count; i++)
        order[i] = table_at(&seen, order[i])->key.group;
    scaling->cores = order;
    scaling->core_count = seen.count;
    table_release(&seen);
}

static void place_runs(struct scaling *scaling)
{
    const struct study *study = scaling->study;
    const struct measurement **runs =
        memory_zeroed(study->run_count, sizeof(const struct measurement *));
    for (size_t i = 0; i < study->run_count; i++)
        runs[i] = &study->runs[i];
    qsort(runs, study->run_count, sizeof(const struct measurement *), by_place);
    scaling->sorted_runs = runs;

    const struct measurement **end = runs + study->run_count;
    const struct point *base = NULL;
    for (size_t i = 0; i < scaling->point_count; i++) {
        size_t input = i / scaling->core_count;
        struct point *point = &scaling->points[i];
        *point = (struct point){.cores = scaling->cores[i % scaling->core_count],
                                .input = study->inputs.texts[input],
                                .runs = runs};
        for (; runs < end && (*runs)->input == input && (*runs)->cores == point->cores; runs++)
            point->run_count++;
        if (point->run_count > 0 && (base == NULL || base->input != point->input))
            base = point;
        point->base = point->run_count > 0 ? base : NULL;
    }
}

static struct summary summarise(const double *values, size_t count)
{
    if (count == 0)
        return (struct summary){NAN, NAN, NAN};
    amount_t *sorted = memory_zeroed(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = values[i];
    amounts_sort(sorted, count);
    double lower = (double)percentile(sorted, count, 50, BETWEEN_LOWER);
    double higher = (double)percentile(sorted, count, 50, BETWEEN_HIGHER);
    struct summary summary = {(lower + higher) / 2, (double)sorted[0], (double)sorted[count - 1]};
    free(sorted);
    return summary;
}

/* One region's times at one point, in the order of the repetitions. */
struct series {
    double *seconds;
    size_t count;
};

/* By region, then by point. */
static struct series *gather_series(const struct scaling *scaling)
{
    struct series *all =
        memory_zeroed(scaling->study->regions.count * scaling->point_count, sizeof *all);
    for (size_t i = 0; i < scaling->point_count; i++) {
        for (size_t j = 0; j < scaling->points[i].run_count; j++) {
            const struct measurement *run = scaling->points[i].runs[j];
            for (size_t k = 0; k < run->timing_count; k++) {
                struct series *series = &all[run->timings[k].region * scaling->point_count + i];
                APPEND(series->seconds, series->count, run->timings[k].seconds);
            }
        }
    }
    return all;
}

/* Repetitions are paired in order. If their numbers differ, each is compared with the median. */
static struct summary speedup_of(struct series own, struct series base, double base_cores)
{
    if (base.count == 0)
        return summarise(NULL, 0);
    double median = summarise(base.seconds, base.count).median;
    double *ratios = memory_zeroed(own.count, sizeof *ratios);
    for (size_t i = 0; i < own.count; i++)
        ratios[i] =
            base_cores * (base.count == own.count ? base.seconds[i] : median) / own.seconds[i];
    struct summary summary = summarise(ratios, own.count);
    free(ratios);
    return summary;
}

static void fill_cells(const struct scaling *scaling, const struct series *series,
                       struct cell *cells)
{
    for (size_t i = 0; i < scaling->point_count; i++) {
        const struct point *point = &scaling->points[i];
        struct summary speedup =
            point->base != NULL
                ? speedup_of(series[i], series[point->base - scaling->points], point->base->cores)
                : summarise(NULL, 0);
        cells[i] =
            (struct cell){.repetitions = series[i].count,
                          .seconds = summarise(series[i].seconds, series[i].count),
                          .speedup = speedup,
                          .efficiency = {speedup.median / point->cores, speedup.min / point->cores,
                                         speedup.max / point->cores}};
    }
    size_t width = scaling->core_count;
    for (size_t i = 0; i < scaling->point_count; i++) {
        bool has_larger = i + width < scaling->point_count;
        bool has_wider = width > 1 && (i + 1) % width != 0;
        double own = cells[i].efficiency.median;
        double *steps = cells[i].steps;
        steps[STEP_SCALABILITY] = has_larger ? cells[i + width].efficiency.median - own : NAN;
        steps[STEP_STRONG] = has_wider ? cells[i + 1].efficiency.median - own : NAN;
        steps[STEP_WEAK] =
            has_larger && has_wider ? cells[i + width + 1].efficiency.median - own : NAN;
    }
}

static int by_weight(const void *a, const void *b, void *weights)
{
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;
    int order = COMPARE(((const double *)weights)[right], ((const double *)weights)[left]);
    return order != 0 ? order : COMPARE(left, right);
}

static void rank_regions(struct scaling *scaling)
{
    size_t count = scaling->study->regions.count;
    double *weights = memory_zeroed(count, sizeof *weights);
    scaling->regions = memory_zeroed(count, sizeof *scaling->regions);
    for (uint32_t region = 0; region < count; region++) {
        const struct cell *cells = scaling_cells(scaling, region);
        for (size_t i = 0; i < scaling->point_count; i++)
            weights[region] += cells[i].repetitions > 0 ? cells[i].seconds.median : 0;
        if (weights[region] > 0)
            scaling->regions[scaling->region_count++] = region;
    }
    weights[REGION_JOB] = INFINITY;
    qsort_r(scaling->regions, scaling->region_count, sizeof *scaling->regions, by_weight, weights);
    free(weights);
}

/* The two whose mean time is the median, which may be the same. False if one lacks self times. */
static bool find_middle(const struct point *point, const struct measurement *middle[2])
{
    size_t size = sizeof(const struct measurement *);
    const struct measurement **runs =
        memcpy(memory_zeroed(point->run_count, size), point->runs, point->run_count * size);
    qsort(runs, point->run_count, size, by_run_time);
    middle[0] = runs[(point->run_count - 1) / 2];
    middle[1] = runs[point->run_count / 2];
    free(runs);
    return middle[0]->self_time_count > 0 && middle[1]->self_time_count > 0;
}

static void add_overhead(struct scaling *scaling, struct point *point)
{
    const struct cell *cells = scaling_cells(scaling, REGION_JOB);
    const struct measurement *alone[2];
    const struct measurement *parallel[2];
    double gap =
        cells[point - scaling->points].seconds.median -
        cells[point->base - scaling->points].seconds.median * point->base->cores / point->cores;
    point->has_overhead = point != point->base && !isnan(gap);
    if (!point->has_overhead)
        return;
    if (point->base->cores == 1 && find_middle(point->base, alone) && find_middle(point, parallel))
        overhead_build(&point->overhead, scaling->study,
                       (struct run_pair[]){{alone[0], parallel[0]}, {alone[1], parallel[1]}}, 2);
    else
        point->overhead = (struct overhead){.gap = gap, .causes[CAUSE_UNEXPLAINED] = gap};
}

static void warn_of_stalls(struct study *study, const struct point *point, double seconds)
{
    double stalled = 0;
    for (size_t i = 0; i < point->overhead.region_counts[CAUSE_UNEXPLAINED]; i++)
        stalled += point->overhead.regions[CAUSE_UNEXPLAINED][i].seconds;
    if (stalled > MUCH_STALLING * seconds)
        study_warn(study,
                   "on %" PRIu32 " cores, threads were off the CPU for over %.0f%% of the time "
                   "without waiting for each other; the machine may have been busy, or short of "
                   "cores",
                   point->cores, 100 * MUCH_STALLING);
}

static void warn_of_point(struct study *study, const struct point *point)
{
    if (point == point->base && point->cores != 1)
        study_warn(study,
                   "the input '%s' has no run on one core, so the run on %" PRIu32 " is taken to "
                   "have an efficiency of 1, and the overhead is not split among causes",
                   point->input, point->cores);
    for (size_t i = 1; i < point->run_count; i++) {
        const struct measurement *first = point->runs[0];
        const struct measurement *other = point->runs[i];
        if (first->command != NULL && other->command != NULL &&
            !text_equal(first->command, other->command)) {
            study_warn(study,
                       "%s and %s are taken as repetitions on %" PRIu32 " core%s, but their "
                       "commands differ; --cores and --inputs tell runs apart",
                       first->path, other->path, point->cores, text_plural(point->cores));
            break;
        }
    }
}

/* What the study as a whole cannot tell. */
static void warn_of_limits(const struct scaling *scaling, struct study *study)
{
    bool lacks_self_times = false;
    for (size_t i = 0; i < study->run_count; i++)
        lacks_self_times |= study->runs[i].self_time_count == 0;
    if (scaling->core_count == 1)
        study_warn(study, "all the runs are on %" PRIu32 " core%s; --cores can say otherwise",
                   scaling->cores[0], text_plural(scaling->cores[0]));
    if (scaling->region_count > 0 && scaling->regions[0] != REGION_JOB)
        study_warn(study, "note: only regions were timed, and not the whole job");
    else if (lacks_self_times)
        study_warn(study, "note: the runs have times alone, so the overhead is not split among "
                          "causes; that takes native runs or TAU profiles");
    else if (scaling->region_count == 1)
        study_warn(study, "note: the job reported no components, so work that only one worker "
                          "does cannot be told from an imbalance, and is counted as that");
}

bool scaling_build(struct scaling *scaling, struct study *study)
{
    *scaling = (struct scaling){.study = study};
    find_cores(scaling);
    if ((double)scaling->core_count * (double)study->inputs.count * (double)study->regions.count >
        SCALING_MAX_CELLS)
        return false;
    scaling->point_count = scaling->core_count * study->inputs.count;
    scaling->points = memory_zeroed(scaling->point_count, sizeof *scaling->points);
    place_runs(scaling);

    size_t cell_count = study->regions.count * scaling->point_count;
    struct series *series = gather_series(scaling);
    scaling->cells = memory_zeroed(cell_count, sizeof *scaling->cells);
    for (size_t i = 0; i < cell_count; i += scaling->point_count)
        fill_cells(scaling, &series[i], &scaling->cells[i]);
    for (size_t i = 0; i < cell_count; i++)
        free(series[i].seconds);
    free(series);

    rank_regions(scaling);
    for (size_t i = 0; i < scaling->point_count; i++) {
        if (scaling->points[i].base == NULL)
            continue;
        add_overhead(scaling, &scaling->points[i]);
        warn_of_point(study, &scaling->points[i]);
        warn_of_stalls(study, &scaling->points[i],
                       scaling_cells(scaling, REGION_JOB)[i].seconds.median);
    }
    warn_of_limits(scaling, study);
    return true;
}

const struct cell *scaling_cells(const struct scaling *scaling, uint32_t region)
{
    return &scaling->cells[region * scaling->point_count];
}

void scaling_release(struct scaling *scaling)
{
    for (size_t i = 0; i < scaling->point_count; i++)
        overhead_release(&scaling->points[i].overhead);
    free(scaling->points);
    free(scaling->cores);
    free(scaling->regions);
    free(scaling->cells);
    free(scaling->sorted_runs);
}
