/* SPDX-License-Identifier: MIT */
#include "history/regress/verdict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *keep(struct verdict *verdict, const char *text)
{
    return names_keep(&verdict->texts, text != NULL ? text : "");
}

void verdict_add(struct verdict *verdict, struct finding finding)
{
    finding.component = keep(verdict, finding.component);
    finding.metric = keep(verdict, finding.metric);
    finding.reason = keep(verdict, finding.reason);
    APPEND(verdict->findings, verdict->finding_count, finding);
}

void verdict_add_obstacle(struct verdict *verdict, const char *reason, int64_t trial)
{
    verdict_add(verdict, (struct finding){FINDING_INCOMPARABLE, .reason = reason, .trial = trial});
}

void verdict_note(struct verdict *verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    names_add_vformat(&verdict->notes, format, arguments);
    va_end(arguments);
}

static int by_severity(const void *left, const void *right, void *metrics)
{
    const struct finding *a = left;
    const struct finding *b = right;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->metric != b->metric)
        return names_find(metrics, a->metric) < names_find(metrics, b->metric) ? -1 : 1;
    amount_t order = fabsl(b->value - b->baseline) - fabsl(a->value - a->baseline);
    if (order != 0)
        return order > 0 ? 1 : -1;
    return a->component != b->component ? strcmp(a->component, b->component)
                                        : strcmp(a->reason, b->reason);
}

void verdict_sort(struct verdict *verdict)
{
    if (verdict->finding_count > 0)
        qsort_r(verdict->findings, verdict->finding_count, sizeof *verdict->findings, by_severity,
                &verdict->metrics);
}

void verdict_release(struct verdict *verdict)
{
    for (size_t i = 0; i < verdict->finding_count; i++)
        free(verdict->findings[i].growth_causes);
    free(verdict->findings);
    names_release(&verdict->components);
    names_release(&verdict->metrics);
    names_release(&verdict->judged);
    names_release(&verdict->unjudged);
    names_release(&verdict->notes);
    names_release(&verdict->texts);
}

enum outcome verdict_outcome(const struct verdict *verdict)
{
    enum finding_kind worst = FINDING_APPEARED;
    for (size_t i = 0; i < verdict->finding_count; i++) {
        if (verdict->findings[i].kind < worst)
            worst = verdict->findings[i].kind;
    }
    if (worst >= FINDING_UNCONFIRMED)
        return verdict->baselines > 0 ? OUTCOME_PASSED : OUTCOME_NO_HISTORY;
    if (verdict->is_accepted)
        return OUTCOME_ACCEPTED;
    if (worst <= FINDING_CREEP)
        return OUTCOME_REGRESSED;
    if (worst == FINDING_BAD_RULE)
        return OUTCOME_BAD_RULES;
    return worst == FINDING_VANISHED ? OUTCOME_VANISHED : OUTCOME_INCOMPARABLE;
}

bool verdict_fails(const struct verdict *verdict)
{
    return verdict_outcome(verdict) > OUTCOME_ACCEPTED;
}

const char *finding_kind_name(enum finding_kind kind)
{
    static const char *const names[] = {
        [FINDING_REGRESSION] = "regression",     [FINDING_CREEP] = "creep",
        [FINDING_INCOMPARABLE] = "incomparable", [FINDING_VANISHED] = "vanished",
        [FINDING_IMPROVED] = "improved",         [FINDING_APPEARED] = "appeared",
        [FINDING_BAD_RULE] = "bad-rule",         [FINDING_UNCONFIRMED] = "unconfirmed",
    };
    return names[kind];
}

const char *outcome_name(enum outcome outcome)
{
    static const char *const names[] = {
        [OUTCOME_PASSED] = "passed",
        [OUTCOME_NO_HISTORY] = "no-history",
        [OUTCOME_ACCEPTED] = "accepted",
        [OUTCOME_VANISHED] = "vanished",
        [OUTCOME_INCOMPARABLE] = "incomparable",
        [OUTCOME_BAD_RULES] = "bad-rules",
        [OUTCOME_REGRESSED] = "regressed",
    };
    return names[outcome];
}
