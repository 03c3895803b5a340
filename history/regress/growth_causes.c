/* SPDX-License-Identifier: MIT */
#include "history/regress/growth_causes.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/diff/diff.h"
#include "base/memory.h"
#include "base/text.h"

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
    return scope;
}

static int by_growth(const void *left, const void *right)
{
    const struct growth_cause *a = left;
    const struct growth_cause *b = right;
    amount_t order = (b->value - b->baseline) - (a->value - a->baseline);
    return order != 0 ? COMPARE(order, 0) : strcmp(a->name, b->name);
}

static amount_t scale_to(amount_t wanted, amount_t whole)
{
    return whole != 0 ? wanted / whole : 1;
}

static void explain(struct verdict *verdict, struct finding *finding, const struct change *row,
                    size_t metric)
{
    /* Functions have costs for the whole run, but a finding may be per event, and of only some. */
    amount_t scales[] = {scale_to(finding->baseline, row->costs[OLD][metric]),
                         scale_to(finding->value, row->costs[NEW][metric])};
    struct growth_cause *causes = memory_zeroed(row->functions.count, sizeof *causes);
    size_t count = 0;
    for (size_t i = 0; i < row->functions.count; i++) {
        const struct change *function = &row->functions.items[i];
        struct growth_cause cause = {function->name, function->object, function->place,
                                     function->costs[OLD][metric] * scales[OLD],
                                     function->costs[NEW][metric] * scales[NEW]};
        if (cause.value > cause.baseline)
            causes[count++] = cause;
    }
    qsort(causes, count, sizeof *causes, by_growth);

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

static void explain_all(struct verdict *verdict, int64_t trial, struct diff_request request)
{
    struct diff diff;
    bool is_built = diff_build(&diff, request);
    struct names rows = {0};
    for (size_t i = 0; i < diff.rows.count; i++)
        names_add(&rows, diff.rows.items[i].name);
    for (size_t i = 0; is_built && i < verdict->finding_count; i++) {
        struct finding *finding = &verdict->findings[i];
        const char *name = finding->component;
        uint32_t row = names_find(&rows, text_equal(name, VERDICT_WHOLE) ? NAME_NONE : name);
        uint32_t metric = names_find(&diff.metrics, finding->metric);
        if (finding_is_growth(finding) && finding->trial == trial && row != NOT_FOUND &&
            metric != NOT_FOUND && finding->blames_files == request.splits_by_file)
            explain(verdict, finding, &diff.rows.items[row], metric);
    }
    names_release(&rows);
    diff_release(&diff);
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
    explain_all(verdict, trial, request);
    request.splits_by_file = true;
    if (has_io)
        explain_all(verdict, trial, request);
}
