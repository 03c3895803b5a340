/* SPDX-License-Identifier: MIT */
#include "cli/commands/experiment/plan.h"

#include <stdlib.h>

#include "base/text.h"

static void release_job(struct plan_job *job)
{
    free(job->name);
    for (size_t i = 0; i < PLAN_KEY_COUNT; i++)
        free(job->values[i]);
    words_release(&job->overrides);
    rules_release(&job->rules);
}

void plan_release(struct plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        release_job(&plan->jobs[i]);
    release_job(&plan->common);
    alerts_release(&plan->alerts);
    names_release(&plan->warnings);
    free(plan->jobs);
    free(plan->directory);
}

struct plan_job *plan_find(const struct plan *plan, const char *name)
{
    for (size_t i = 0; i < plan->count; i++) {
        if (text_equal(plan->jobs[i].name, name))
            return &plan->jobs[i];
    }
    return NULL;
}

void plan_keep(struct plan *plan, const struct names *names)
{
    size_t kept = 0;
    for (size_t i = 0; i < plan->count; i++) {
        if (names_find(names, plan->jobs[i].name) != NOT_FOUND)
            plan->jobs[kept++] = plan->jobs[i];
        else
            release_job(&plan->jobs[i]);
    }
    plan->count = kept;
}

static uint64_t number_of(const char *text, uint64_t otherwise)
{
    uint64_t number = 0;
    return text != NULL && text_to_number(text, &number) ? number : otherwise;
}

uint64_t plan_repetitions(const struct plan_job *job)
{
    return number_of(job->values[PLAN_REPETITIONS], 1);
}

uint64_t plan_timeout(const struct plan_job *job)
{
    return number_of(job->values[PLAN_TIMEOUT], 0);
}

const struct alert_settings *plan_alerts(const struct plan *plan, const struct plan_job *job)
{
    return alerts_are_configured(&plan->alerts) ? &plan->alerts : &job->rules.alerts;
}
