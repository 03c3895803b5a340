/* SPDX-License-Identifier: MIT */
#include "history/regress/growth_causes.h"

#include "analysis/diff/diff.h"
#include "base/memory.h"
#include "base/text.h"
#include "dumps/model/paths.h"
#include "history/regress/growth_lines.h"

enum {
    MOST_GROWTH_CAUSES = 5,
    SMALLEST_PART = 100, /* of the largest growth */
};

struct profile_scope growth_causes_scope(void)
{
    struct profile_scope scope = diff_scope(view_kind_named("component"), NULL);
    /* Without BY_FILE, a run would lack some of the I/O metrics that a trial has. */
    scope.dimensions |= DIMENSION_BIT(BY_FILE);
    scope.dimensions |= DIMENSION_BIT(BY_THREAD);
    scope.dimensions |= OWN_DIMENSIONS;
    return scope;
}

static amount_t scale_to(amount_t wanted, amount_t whole)
{
    return whole != 0 ? wanted / whole : 1;
}

static void explain(struct verdict *verdict, struct finding *finding, const struct change *row,
                    size_t metric)
{
    /* Functions have costs for the whole run, but a finding may be per event, and of only some. */
    amount_t scales[] = {
        scale_to(finding->baseline + finding->excluded_baseline, row->costs[OLD][metric]),
        scale_to(finding->value + finding->excluded_value, row->costs[NEW][metric])};
    struct growth_cause *causes = memory_zeroed(row->functions.count, sizeof *causes);
    size_t count = 0;
    for (size_t i = 0; i < row->functions.count; i++) {
        const struct change *function = &row->functions.items[i];
        struct growth_cause cause = {function->name, function->object, function->place,
                                     .baseline = function->costs[OLD][metric] * scales[OLD],
                                     .value = function->costs[NEW][metric] * scales[NEW]};
        if (cause.value > cause.baseline)
            causes[count++] = cause;
    }
    growth_causes_sort(causes, count);

    finding->growth_causes = causes;
    for (struct growth_cause *next = causes; next < causes + count; next++) {
        amount_t growth = next->value - next->baseline;
        if (finding->growth_cause_count == MOST_GROWTH_CAUSES ||
            growth * SMALLEST_PART < causes->value - causes->baseline)
            break;
        next->name = names_keep(&verdict->texts, next->name);
        next->object = names_keep(&verdict->texts, next->object != NULL ? next->object : "");
        if (next->place != NULL)
            next->place = names_keep(&verdict->texts, next->place);
        finding->growth_cause_count++;
    }
}

/* `sides` is NULL where no lines are to be named. */
static void explain_all(struct verdict *verdict, int64_t trial, struct diff_request request,
                        const struct growth_side *sides)
{
    struct diff diff;
    bool is_built = diff_build(&diff, request);
    struct names rows = {0};
    for (size_t i = 0; i < diff.rows.count; i++)
        names_add(&rows, diff.rows.items[i].name);
    for (size_t i = 0; is_built && i < verdict->finding_count; i++) {
        struct finding *finding = &verdict->findings[i];
        const char *name =
            text_equal(finding->component, VERDICT_WHOLE) ? NAME_NONE : finding->component;
        uint32_t row = names_find(&rows, name);
        uint32_t metric = names_find(&diff.metrics, finding->metric);
        if (!finding_is_growth(finding) || finding->trial != trial || row == NOT_FOUND ||
            metric == NOT_FOUND || finding->blames_files != request.splits_by_file)
            continue;
        explain(verdict, finding, &diff.rows.items[row], metric);
        for (size_t j = 0; sides != NULL && j < finding->growth_cause_count; j++)
            growth_lines_find(verdict, &finding->growth_causes[j], sides, name, finding->metric);
    }
    names_release(&rows);
    diff_release(&diff);
}

/* In these shallow copies, the user's functions have the cost of the library code they called. */
static void explain_by_functions(struct verdict *verdict, int64_t trial,
                                 struct diff_request request)
{
    struct profile copies[SIDE_COUNT] = {*request.profiles[OLD], *request.profiles[NEW]};
    struct growth_side sides[SIDE_COUNT];
    /* What is exact on one side and estimated on the other would seem to have changed. */
    bool have_paths = paths_are_recorded(&copies[OLD]) && paths_are_recorded(&copies[NEW]);
    bool have_own_code = true;
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        if (!have_paths)
            copies[side].costs[BY_PATH].count = 0;
        growth_side_init(&sides[side], &copies[side]);
        have_own_code &= sides[side].lines.costs.count > 0;
    }
    for (enum side side = OLD; have_own_code && side < SIDE_COUNT; side++) {
        /* The calls tell a diff which functions ran in events. */
        struct table *calls = &copies[side].costs[BY_FUNCTION];
        for (size_t i = 0; i < calls->count; i++)
            table_entry(&sides[side].lines.functions, table_at(calls, i)->key)->count =
                table_at(calls, i)->count;
        *calls = sides[side].lines.functions;
        request.profiles[side] = &copies[side];
    }
    explain_all(verdict, trial, request, have_own_code ? sides : NULL);
    for (enum side side = OLD; side < SIDE_COUNT; side++)
        growth_side_release(&sides[side]);
}

void growth_causes_find(struct verdict *verdict, int64_t trial, const struct profile *old,
                        const struct profile *run)
{
    struct diff_request request = {.profiles = {old, run}, .kind = view_kind_named("component")};
    bool has_io = false;
    for (size_t i = 0; i < verdict->finding_count; i++) {
        struct finding *finding = &verdict->findings[i];
        uint32_t metric = names_find(&run->metrics, finding->metric);
        finding->blames_files = metric != NOT_FOUND && metric >= profile_first_io_metric(run);
        has_io |= finding->blames_files;
    }
    explain_by_functions(verdict, trial, request);
    request.splits_by_file = true;
    if (has_io)
        explain_all(verdict, trial, request, NULL);
}
