/* SPDX-License-Identifier: MIT */
/* What `experiment --dry-run` prints. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "base/text.h"
#include "cli/commands/experiment/plan.h"
#include "cli/common/settings.h"

/* Each line of the text, if there is one. */
static void print_fact(const char *title, const char *fact)
{
    char *shown = text_without_secrets(fact != NULL ? fact : "");
    for (const char *text = shown; *text != '\0';) {
        int length = (int)strcspn(text, "\n");
        print_line(stdout, "  %-10s%.*s", title, length, text);
        text += length + (text[length] == '\n');
        title = "";
    }
    free(shown);
}

static void print_common_facts(const struct plan_job *job)
{
    print_fact("in", job->values[PLAN_DIRECTORY]);
    print_fact("build", job->values[PLAN_BUILD]);
    if (plan_timeout(job) > 0)
        print_line(stdout, "  %-10s%" PRIu64 " s for each command", "timeout", plan_timeout(job));
}

static bool describe_job(const struct plan *plan, const struct plan_job *job, bool sends_alerts)
{
    uint64_t runs = plan_repetitions(job);
    print_line(stdout, "Job %s, of the project %s: %" PRIu64 " run%s", job->name,
               job->values[PLAN_PROJECT], runs, text_plural(runs));
    print_common_facts(job);
    print_fact("command", job->values[PLAN_COMMAND]);
    print_fact("options", job->values[PLAN_OPTIONS]);
    print_fact("settings", job->values[PLAN_SETTINGS]);

    struct algprof_settings settings;
    bool ok = settings_load(&settings, &(struct settings_source){.file = job->values[PLAN_SETTINGS],
                                                                 .overrides = job->overrides});
    bool is_given = job->values[PLAN_SETTINGS] != NULL || job->overrides.count > 0;
    char *text = ok && is_given ? algprof_settings_format(&settings) : NULL;
    print_fact(job->values[PLAN_SETTINGS] != NULL ? "" : "settings", text);
    free(text);
    algprof_settings_release(&settings);

    print_fact("rules", job->values[PLAN_RULES] != NULL ? job->values[PLAN_RULES] : "the defaults");
    char *recipients = alerts_describe(plan_alerts(plan, job));
    print_fact("alerts", sends_alerts ? recipients : "nobody");
    free(recipients);
#ifndef HAVE_CURL
    if (sends_alerts && alerts_are_configured(plan_alerts(plan, job)))
        say("warning: no alert can be sent, since " ALERTS_ABSENT);
#endif
    return ok;
}

bool plan_describe(const struct plan *plan, bool sends_alerts)
{
    if (plan->common.values[PLAN_BUILD] != NULL) {
        puts("Before all jobs");
        print_common_facts(&plan->common);
    }
    bool ok = true;
    for (size_t i = 0; i < plan->count; i++)
        ok &= describe_job(plan, &plan->jobs[i], sends_alerts);
    return ok;
}
