/* SPDX-License-Identifier: MIT */
#include "history/judge.h"

#include <math.h>
#include <stdlib.h>

#include "dumps/text.h"
#include "history/baseline.h"
#include "history/comparable.h"

struct earlier {
    const struct sample *sample;
    uint64_t divisor; /* of its costs in events */
    bool follows_gap;
};

struct judge {
    struct verdict *verdict;
    const struct samples *samples;
    const struct rules *rules;
    const struct sample *run;
    struct earlier *history; /* the samples that the run can be compared with */
    size_t count;
    struct point *points;
};

static void add_obstacle(struct verdict *verdict, const char *reason, int64_t trial)
{
    verdict_add(verdict, (struct finding){FINDING_INCOMPARABLE, .reason = reason, .trial = trial});
}

static bool check_comparable(const struct judge *judge, const struct sample *standard)
{
    struct comparison comparison;
    bool is_comparable = comparison_make(&comparison, standard, judge->run, judge->rules);
    for (size_t i = 0; i < comparison.obstacles.count; i++)
        add_obstacle(judge->verdict, comparison.obstacles.texts[i], standard->trial);
    for (size_t i = 0; i < comparison.remarks.count; i++)
        verdict_note(judge->verdict, "%s", comparison.remarks.texts[i]);
    comparison_release(&comparison);
    return is_comparable;
}

/* As in a diff: in the same job, an algorithm that runs in more events has really grown. */
static uint64_t divisor_of(const struct sample *sample, const struct sample *run)
{
    const char *old = profile_setup(&sample->outline, SETUP_SETTINGS);
    const char *new = profile_setup(&run->outline, SETUP_SETTINGS);
    bool is_same_job = sample->events_ended == run->events_ended && !sample->outline.is_excerpt &&
                       !run->outline.is_excerpt && text_equal(old ? old : "", new ? new : "");
    return is_same_job && run->events != 0 ? run->events : sample->events;
}

static void gather_history(struct judge *judge, const struct sample *standard)
{
    bool has_gap = false;
    for (const struct sample *sample = standard; sample < judge->run; sample++) {
        struct comparison comparison = {0};
        has_gap |= sample->follows_gap;
        if (sample == standard || (!sample->outline.incomplete &&
                                   comparison_make(&comparison, standard, sample, judge->rules))) {
            judge->history[judge->count++] =
                (struct earlier){sample, divisor_of(sample, judge->run), has_gap};
            has_gap = false;
        }
        comparison_release(&comparison);
    }
    size_t left_out = judge->samples->count - 1 - judge->count;
    if (left_out > 0)
        verdict_note(judge->verdict, "left out as incomplete or not comparable: %zu trial%s",
                     left_out, text_plural(left_out));
    judge->verdict->baselines = judge->count;
}

static amount_t part_in_events(const struct sample *sample, struct entry *costs, size_t metric)
{
    amount_t whole = costs->self[metric];
    amount_t part = table_inclusive(&sample->costs, costs)[metric];
    return sample->events != 0 ? fmaxl(fminl(whole, 0), fminl(part, fmaxl(whole, 0))) : 0;
}

static amount_t value_of(const struct sample *sample, struct entry *costs, size_t metric,
                         uint64_t divisor)
{
    amount_t part = part_in_events(sample, costs, metric);
    return costs->self[metric] - part + (part != 0 ? part / divisor : 0);
}

static size_t gather_points(const struct judge *judge, uint32_t component, const char *metric)
{
    size_t count = 0;
    bool has_gap = false;
    for (size_t i = 0; i < judge->count; i++) {
        const struct sample *sample = judge->history[i].sample;
        struct entry *costs = sample_costs(sample, component);
        uint32_t column = names_find(&sample->outline.metrics, metric);
        has_gap |= judge->history[i].follows_gap;
        if (costs == NULL || column == NOT_FOUND)
            continue;
        judge->points[count++] = (struct point){
            value_of(sample, costs, column, judge->history[i].divisor), sample->trial, has_gap};
        has_gap = false;
    }
    return count;
}

static void fill_defaults(struct limits *limits, const struct sample *run, size_t metric,
                          bool is_per_event)
{
    const char *name = run->outline.metrics.texts[metric];
    if (!limits->has[RULE_NOISY])
        limits->values[RULE_NOISY] = metric_is_noisy(name);
    if (!limits->has[RULE_FLOOR])
        limits->values[RULE_FLOOR] =
            metric_default_floor(name, limits->values[RULE_NOISY] != 0, run->outline.totals[metric],
                                 is_per_event ? run->events : 1);
}

static void judge_metric(const struct judge *judge, uint32_t component, size_t metric)
{
    static const enum finding_kind kinds[] = {[MOVEMENT_STEP] = FINDING_REGRESSION,
                                              [MOVEMENT_CREEP] = FINDING_CREEP,
                                              [MOVEMENT_FALL] = FINDING_IMPROVED};
    const struct sample *run = judge->run;
    struct entry *costs = sample_costs(run, component);
    struct finding finding = {.component = judge->samples->components.texts[component],
                              .metric = run->outline.metrics.texts[metric],
                              .value = value_of(run, costs, metric, run->events),
                              .is_per_event = part_in_events(run, costs, metric) != 0};
    struct limits limits = rules_limits(judge->rules, finding.component, finding.metric);
    size_t count = gather_points(judge, component, finding.metric);
    if (count == 0 || limits.values[RULE_IGNORE] != 0)
        return;
    names_add(&judge->verdict->components, finding.component);
    names_add(&judge->verdict->metrics, finding.metric);

    fill_defaults(&limits, run, metric, finding.is_per_event);
    struct assessment assessment = baseline_assess(judge->points, count, finding.value, &limits);
    if (assessment.movement == MOVEMENT_NONE)
        return;
    finding.kind = kinds[assessment.movement];
    finding.baseline = assessment.baseline.value;
    finding.allowed = assessment.baseline.allowed;
    finding.trial = assessment.baseline.trial;
    verdict_add(judge->verdict, finding);
}

/* The component is on one side only, which is `side`. It is told in the first metric that counts.
 */
static void judge_presence(const struct judge *judge, uint32_t component, struct earlier side)
{
    const struct sample *sample = side.sample;
    struct entry *costs = sample_costs(sample, component);
    bool is_new = sample == judge->run;
    for (size_t i = 0; i < sample->outline.metrics.count; i++) {
        struct finding finding = {is_new ? FINDING_APPEARED : FINDING_VANISHED,
                                  judge->samples->components.texts[component],
                                  sample->outline.metrics.texts[i],
                                  .is_per_event = part_in_events(sample, costs, i) != 0,
                                  .trial = is_new ? 0 : sample->trial};
        struct limits limits = rules_limits(judge->rules, finding.component, finding.metric);
        if (limits.values[RULE_OPTIONAL] != 0)
            return;
        if (limits.values[RULE_IGNORE] != 0)
            continue;
        *(is_new ? &finding.value : &finding.baseline) = value_of(sample, costs, i, side.divisor);
        verdict_add(judge->verdict, finding);
        return;
    }
}

static void judge_component(const struct judge *judge, uint32_t component)
{
    const struct sample *run = judge->run;
    size_t latest = judge->count;
    while (latest > 0 && sample_costs(judge->history[latest - 1].sample, component) == NULL)
        latest--;
    if (sample_costs(run, component) == NULL) {
        if (latest > 0)
            judge_presence(judge, component, judge->history[latest - 1]);
    } else if (latest == 0) {
        judge_presence(judge, component, (struct earlier){run, .divisor = run->events});
    } else {
        for (size_t metric = 0; metric < run->outline.metrics.count; metric++)
            judge_metric(judge, component, metric);
    }
}

static void judge_costs(struct judge *judge, const struct sample *standard)
{
    const struct rules *rules = judge->rules;
    judge->history = memory_zeroed(judge->samples->count, sizeof *judge->history);
    judge->points = memory_zeroed(judge->samples->count, sizeof *judge->points);
    gather_history(judge, standard);
    for (uint32_t i = 0; i < judge->samples->components.count; i++)
        judge_component(judge, i);
    rules_note_unmatched(rules, &judge->samples->components, &judge->run->outline.metrics,
                         &judge->verdict->notes);
    if (rules->file != NULL && rules->count == 0 && !alerts_are_configured(&rules->alerts))
        verdict_note(judge->verdict, "%s has no rule, so the default limits hold", rules->file);
    free(judge->points);
    free(judge->history);
}

void judge_samples(struct verdict *verdict, const struct samples *samples,
                   const struct rules *rules)
{
    const struct sample *run = &samples->items[samples->count - 1];
    struct judge judge = {verdict, samples, rules, .run = run};
    const struct sample *standard = samples->items;
    while (standard + 1 < run && standard->outline.incomplete)
        standard++;

    verdict->is_incomplete = run->outline.incomplete;
    if (run->outline.incomplete)
        add_obstacle(verdict, "the run was cut short or is incomplete", 0);
    if (standard < run && check_comparable(&judge, standard) && !run->outline.incomplete)
        judge_costs(&judge, standard);
    if (run->costs.count == 0 && !verdict_fails(verdict))
        add_obstacle(verdict, "the run has no costs", 0);
    verdict_sort(verdict);
}
