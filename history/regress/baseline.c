/* SPDX-License-Identifier: MIT */
#include "history/regress/baseline.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/statistics.h"

enum {
    FEWEST_FOR_SPREAD = 5,
    RANGES_ALLOWED = 3, /* with a full window, which is four standard deviations of normal noise */
    LEAST_NOISY_PERCENT = 5,
    UNKNOWN_NOISE_PERCENT = 25,
};

/* Of a value: what the division by the number of events may lose. */
#define ROUNDING 1e-15L

struct replay {
    const struct limits *limits;
    bool is_noisy;
    amount_t scatter;
    struct point *trusted;
    size_t count;
};

static amount_t percent_of(amount_t value, amount_t percent)
{
    return isinf(percent) ? percent : fabsl(value) * percent / 100;
}

/* `usual` holds where no rule sets a limit. */
static amount_t allowed_growth(const struct limits *limits, amount_t value, amount_t usual)
{
    amount_t allowed = limits->has[RULE_RELATIVE] || limits->has[RULE_ABSOLUTE] ? INFINITY : usual;
    if (limits->has[RULE_RELATIVE])
        allowed = percent_of(value, limits->values[RULE_RELATIVE]);
    if (limits->has[RULE_ABSOLUTE])
        allowed = fminl(allowed, limits->values[RULE_ABSOLUTE]);
    return fmaxl(allowed, limits->values[RULE_FLOOR]);
}

static bool exceeds(amount_t value, struct baseline baseline)
{
    return value - baseline.value > baseline.allowed + fabsl(value) * ROUNDING;
}

/* The usual difference between neighbours, which neither a step nor a drift widens. */
static amount_t scatter_of(const struct point *points, size_t count)
{
    if (count < FEWEST_FOR_SPREAD)
        return 0;
    amount_t *steps = memory_zeroed(count - 1, sizeof *steps);
    for (size_t i = 1; i < count; i++)
        steps[i - 1] = fabsl(points[i].value - points[i - 1].value);
    amount_t scatter = quartiles_of(steps, count - 1).median;
    free(steps);
    return scatter;
}

static struct quartiles quartiles_of_points(const struct point *points, size_t count)
{
    amount_t values[BASELINE_WINDOW];
    for (size_t i = 0; i < count; i++)
        values[i] = points[i].value;
    return quartiles_of(values, count);
}

static struct baseline exact_baseline(const struct replay *replay, const struct point *point)
{
    amount_t usual = percent_of(point->value, RULES_DEFAULT_PERCENT);
    return (struct baseline){point->value, allowed_growth(replay->limits, point->value, usual),
                             point->trial};
}

/* Of at most a window of points. */
static struct baseline noisy_baseline(const struct replay *replay, const struct point *points,
                                      size_t count)
{
    struct quartiles quartiles = quartiles_of_points(points, count);
    amount_t median = quartiles.median;
    amount_t usual = 0;
    if (count < FEWEST_FOR_SPREAD) {
        /* Without the scatter, a lucky first value would make regressions of all the rest. */
        usual = fmaxl(percent_of(median, UNKNOWN_NOISE_PERCENT), RANGES_ALLOWED * replay->scatter);
    } else {
        /* The fewer the values, the less their range is to be trusted. */
        amount_t ranges = RANGES_ALLOWED * sqrtl((amount_t)BASELINE_WINDOW / count);
        usual = fmaxl(percent_of(median, LEAST_NOISY_PERCENT), ranges * quartiles.range);
    }
    return (struct baseline){median, allowed_growth(replay->limits, median, usual),
                             points[count - 1].trial};
}

static struct baseline recent_baseline(const struct replay *replay)
{
    size_t count = replay->count < BASELINE_WINDOW ? replay->count : BASELINE_WINDOW;
    const struct point *end = replay->trusted + replay->count;
    return replay->is_noisy ? noisy_baseline(replay, end - count, count)
                            : exact_baseline(replay, end - 1);
}

static const struct point *lowest_point(const struct replay *replay)
{
    const struct point *lowest = replay->trusted;
    for (size_t i = 1; i < replay->count; i++) {
        if (replay->trusted[i].value <= lowest->value)
            lowest = &replay->trusted[i];
    }
    return lowest;
}

/* Where a noisy metric began. A drift widens the range, so its spread is taken from the scatter. */
static struct baseline first_noisy_baseline(const struct replay *replay)
{
    size_t count = replay->count < BASELINE_WINDOW ? (replay->count + 1) / 2 : BASELINE_WINDOW / 2;
    amount_t median = quartiles_of_points(replay->trusted, count).median;
    amount_t usual =
        fmaxl(percent_of(median, LEAST_NOISY_PERCENT), RANGES_ALLOWED * replay->scatter);
    return (struct baseline){median, allowed_growth(replay->limits, median, usual),
                             replay->trusted[0].trial};
}

/* What creep is measured from. */
static struct baseline distant_baseline(const struct replay *replay)
{
    const struct limits *limits = replay->limits;
    struct baseline baseline = replay->is_noisy ? first_noisy_baseline(replay)
                                                : exact_baseline(replay, lowest_point(replay));
    if (limits->has[RULE_CREEP])
        baseline.allowed = fmaxl(percent_of(baseline.value, limits->values[RULE_CREEP]),
                                 limits->values[RULE_FLOOR]);
    return baseline;
}

/* One slow run of a noisy metric is no creep, so most of the latest must be slow too. */
static bool has_crept(const struct replay *replay, amount_t value, struct baseline distant)
{
    if (!replay->is_noisy || !exceeds(value, distant))
        return exceeds(value, distant);
    if (replay->count < (size_t)2 * FEWEST_FOR_SPREAD)
        return false;
    const struct point *latest = replay->trusted + replay->count - FEWEST_FOR_SPREAD;
    return exceeds(quartiles_of_points(latest, FEWEST_FOR_SPREAD).median, distant);
}

static void replay_points(struct replay *replay, const struct point *points, size_t count)
{
    /* What looks like a step across a gap may be many small ones, so for a while only creep counts:
     * until the baseline is made of what came after the gap. */
    size_t bridged = 0;
    for (size_t i = 0; i < count; i++) {
        amount_t value = points[i].value;
        if (points[i].follows_gap)
            bridged = i + (replay->is_noisy ? BASELINE_WINDOW : 1);
        if (i == 0 || !exceeds(value, recent_baseline(replay)) ||
            (i < bridged && !exceeds(value, distant_baseline(replay))))
            replay->trusted[replay->count++] = points[i];
    }
}

struct assessment baseline_assess(const struct point *points, size_t count, amount_t value,
                                  const struct limits *limits)
{
    struct replay replay = {limits, limits->values[RULE_NOISY] != 0,
                            .trusted = memory_zeroed(count, sizeof *points)};
    if (replay.is_noisy)
        replay.scatter = scatter_of(points, count);
    replay_points(&replay, points, count);

    struct baseline recent = recent_baseline(&replay);
    struct baseline distant = distant_baseline(&replay);
    struct assessment assessment = {MOVEMENT_NONE, recent};
    if (exceeds(value, recent))
        assessment.movement = MOVEMENT_STEP;
    else if (replay.count > 1 && has_crept(&replay, value, distant))
        assessment = (struct assessment){MOVEMENT_CREEP, distant};
    else if (exceeds(2 * recent.value - value, recent))
        assessment.movement = MOVEMENT_FALL;
    free(replay.trusted);
    return assessment;
}
