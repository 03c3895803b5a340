/* SPDX-License-Identifier: MIT */
#include "analysis/diagnosis/times/event_trend.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define ENOUGH_SECONDS 0.2 /* of key events; under the tool they take tens of times as long */
#define RISE 1.1 /* in every quarter, since a machine that gets busy makes only one step */
#define SIMILAR_FACTOR 1.25 /* costs within this factor are alike */

enum {
    QUARTERS = 4,
    FEWEST_FOR_OUTLIERS = 3,
    FEWEST_FOR_GROWTH = 2 * QUARTERS,
    EVENTS_FOR_EACH_OUTLIER = 10,
    OUTLIER_RANGE = 20,
};

struct point {
    uint64_t event;
    double time;
};

struct series {
    struct point *in_order;
    struct point *by_time;
    size_t count;
    double time;
};

static int by_event(const void *left, const void *right)
{
    const struct point *a = left;
    const struct point *b = right;
    return COMPARE(a->event, b->event);
}

static int by_time(const void *left, const void *right)
{
    const struct point *a = left;
    const struct point *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : by_event(b, a);
}

static struct point *sorted_by_time(const struct point *points, size_t count)
{
    struct point *sorted = memory_zeroed(count, sizeof *sorted);
    memcpy(sorted, points, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, by_time);
    return sorted;
}

static bool is_of(const struct entry *share, uint32_t component)
{
    return component == FOCUS_ALL || share->key.group == component;
}

/* An event in which the component did not run costs nothing. */
static struct series series_of(const struct time_breakdown *breakdown, uint32_t component,
                               bool is_of_work)
{
    const struct table *shares = &breakdown->profile->costs[BY_SHARE];
    struct series series = {memory_zeroed(shares->count, sizeof *series.in_order), NULL, 0, 0};
    struct table events = {0};
    for (size_t i = 0; i < shares->count; i++) {
        const struct entry *share = table_at(shares, i);
        struct point *point =
            &series.in_order[table_intern(&events, (struct key){.detail = share->key.detail})];
        double time = !is_of(share, component) ? 0
                      : is_of_work             ? breakdown_work(breakdown, share->self)
                                               : weigh(&breakdown->elapsed, share->self);
        point->event = share->key.detail;
        point->time += time;
        series.time += time;
    }
    series.count = events.count;
    table_release(&events);
    qsort(series.in_order, series.count, sizeof *series.in_order, by_event);
    series.by_time = sorted_by_time(series.in_order, series.count);
    return series;
}

bool key_events_have(const struct key_events *events, uint64_t number)
{
    for (size_t i = 0; i < events->count; i++) {
        if (events->numbers[i] == number)
            return true;
    }
    return false;
}

/* `spent` is the time of those that it has already. */
static void add_key_event(struct key_events *events, struct point point, double *spent)
{
    if (events->count == MOST_KEY_EVENTS || (events->count > 0 && *spent > ENOUGH_SECONDS) ||
        key_events_have(events, point.event))
        return;
    size_t place = events->count++;
    for (; place > 0 && events->numbers[place - 1] > point.event; place--)
        events->numbers[place] = events->numbers[place - 1];
    events->numbers[place] = point.event;
    *spent += point.time;
}

/* A quantile of the events' costs, where each event is weighted by its cost. */
static double weighted_quantile(const struct series *series, double quantile)
{
    size_t index = 0;
    for (double below = series->by_time[0].time;
         index + 1 < series->count && below < quantile * series->time;)
        below += series->by_time[++index].time;
    return series->by_time[index].time;
}

/* Early ones, in case the rerun has to be stopped; but not the first, which warms everything up. */
static struct key_events typical_events(const struct series *series)
{
    static const double quantiles[MOST_KEY_EVENTS] = {0.5, 0.3, 0.7, 0.1, 0.9};
    struct key_events events = {0};
    double spent = 0;
    for (size_t i = 0; i < MOST_KEY_EVENTS; i++) {
        double wanted = weighted_quantile(series, quantiles[i]);
        for (size_t j = 1; j < series->count + (events.count == 0); j++) {
            struct point point = series->in_order[j % series->count];
            if (point.time <= SIMILAR_FACTOR * wanted && SIMILAR_FACTOR * point.time >= wanted &&
                !key_events_have(&events, point.event)) {
                add_key_event(&events, point, &spent);
                break;
            }
        }
    }
    return events;
}

/* Outliers that follow on from the first event are warming up. */
static void find_outliers(struct event_trend *trend, const struct series *series, double factor)
{
    if (series->count < FEWEST_FOR_OUTLIERS)
        return;
    size_t last = series->count - 1;
    double usual = series->by_time[last / 2].time;
    double limit = factor * series->by_time[last * (QUARTERS - 1) / QUARTERS].time;
    size_t warming = 0;
    while (warming < series->count && series->in_order[warming].time > limit)
        warming++;
    double spent[2] = {0};
    for (size_t i = series->count; i > 0 && series->by_time[i - 1].time > limit; i--) {
        struct point point = series->by_time[i - 1];
        bool is_first = warming > 0 && point.event <= series->in_order[warming - 1].event;
        struct excess *excess = is_first ? &trend->first : &trend->outlying;
        /* An outlier that is far smaller than the costliest is probably noise. */
        if (point.time < excess->costliest / OUTLIER_RANGE)
            continue;
        if (excess->events++ == 0)
            *excess = (struct excess){0, 1, point.event, point.time, usual, {{0}, 0}};
        excess->time += point.time - usual;
        add_key_event(&excess->key_events, point, &spent[is_first]);
    }
    /* If there are many, they are one kind of event, and part of the steady state. */
    if (trend->outlying.events > 1 + series->count / EVENTS_FOR_EACH_OUTLIER)
        trend->outlying = (struct excess){0};
}

static struct point median_of(const struct point *points, size_t count)
{
    struct point *sorted = sorted_by_time(points, count);
    struct point median = sorted[count / 2];
    free(sorted);
    return median;
}

static struct excess growth_of(const struct series *series, double factor)
{
    if (series->count < FEWEST_FOR_GROWTH)
        return (struct excess){0};
    size_t length = series->count / QUARTERS;
    struct point medians[QUARTERS];
    bool rises = true;
    for (size_t i = 0; i < QUARTERS; i++) {
        medians[i] = median_of(series->in_order + i * series->count / QUARTERS, length);
        rises = rises && (i == 0 || medians[i].time > RISE * medians[i - 1].time);
    }
    struct point late = medians[QUARTERS - 1];
    if (!rises || late.time < factor * medians[0].time)
        return (struct excess){0};
    double flat = medians[0].time * (double)series->count;
    return (struct excess){fmax(0, series->time - flat),
                           series->count,
                           late.event,
                           late.time,
                           medians[0].time,
                           {{late.event}, 1}};
}

/* Where events without ids overlap, most of the cost is in none of them. */
static bool are_events_kept_apart(const struct time_breakdown *breakdown, uint32_t component)
{
    const struct table *shares = &breakdown->profile->costs[BY_SHARE];
    double in_events = 0;
    double in_loop = 0;
    for (size_t i = 0; i < shares->count; i++) {
        const struct entry *share = table_at(shares, i);
        in_events += is_of(share, component) ? weigh(&breakdown->work, share->self) : 0;
    }
    for (uint32_t i = 0; i < breakdown->count; i++) {
        if (breakdown->focuses[i].stage == WHEN_STEADY &&
            (component == FOCUS_ALL || component == i))
            in_loop += breakdown->focuses[i].cpu;
    }
    return in_events >= in_loop / 2;
}

struct event_trend event_trend_of(const struct time_breakdown *breakdown, uint32_t component,
                                  bool is_of_work, const struct thresholds *thresholds)
{
    struct event_trend trend = {0};
    struct series series = series_of(breakdown, component, is_of_work);
    if (series.time > 0 && are_events_kept_apart(breakdown, component)) {
        trend.events = series.count;
        trend.time = series.time;
        trend.typical = typical_events(&series);
        trend.growth = growth_of(&series, thresholds->of[THRESHOLD_GROWTH]);
        /* The last events of a steep rise are not outliers. */
        if (trend.growth.time == 0)
            find_outliers(&trend, &series, thresholds->of[THRESHOLD_OUTLIER]);
    }
    free(series.in_order);
    free(series.by_time);
    return trend;
}

const struct excess *event_trend_excess(const struct event_trend *trend, enum when when)
{
    return when == WHEN_FIRST_EVENTS      ? &trend->first
           : when == WHEN_OUTLYING_EVENTS ? &trend->outlying
           : when == WHEN_GROWING         ? &trend->growth
                                          : NULL;
}

double key_events_work(const struct key_events *events, const struct time_breakdown *breakdown,
                       uint32_t component)
{
    const struct table *shares = &breakdown->profile->costs[BY_SHARE];
    double work = 0;
    for (size_t i = 0; i < shares->count; i++) {
        const struct entry *share = table_at(shares, i);
        if (is_of(share, component) && key_events_have(events, share->key.detail))
            work += breakdown_work(breakdown, share->self);
    }
    return work;
}
