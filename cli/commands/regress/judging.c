/* SPDX-License-Identifier: MIT */
#include "cli/commands/regress/judging.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/message.h"
#include "base/status.h"
#include "base/text.h"
#include "cli/common/settings.h"
#include "cli/render/verdict.h"
#include "history/exclude/exclusions.h"
#include "history/regress/growth_causes.h"
#include "history/regress/judge.h"
#include "history/regress/metric_kinds.h"
#include "history/regress/shared_events.h"

enum {
    PROJECT_TRIALS = 500 /* how many of a project's newest trials a rule may match */
};

bool judging_load_rules(struct rules *rules, const char *file)
{
    struct algprof_settings_error error = {""};
    rules_init(rules);
    bool ok = file == NULL || rules_read_file(rules, file, &error);
    if (ok)
        settings_warn(error.message);
    else
        say("%s", error.message);
    return ok;
}

/* Takes over the text. */
static const char *keep(struct verdict *verdict, char *text)
{
    const char *kept = names_keep(&verdict->texts, text);
    free(text);
    return kept;
}

static void note_warnings(struct verdict *verdict, const char *prefix,
                          const struct profile *profile)
{
    for (size_t i = 0; i < profile->warnings.count; i++)
        verdict_note(verdict, "%s%s", prefix, profile->warnings.texts[i]);
}

static bool load_run(struct verdict *verdict, const struct query *query, struct profile *run,
                     const char *const *paths, size_t path_count)
{
    if (!query_load(query, run, growth_causes_scope(), paths, path_count))
        return false;
    verdict->run =
        keep(verdict, path_count > 1 ? text_format("%s and %zu more", paths[0], path_count - 1)
                                     : text_copy(paths[0]));
    note_warnings(verdict, "", run);
    return true;
}

static void add_names(struct names *all, const struct names *more)
{
    for (size_t i = 0; i < more->count; i++)
        names_add(all, more->texts[i]);
}

/* A rule that matches nothing checks nothing. But it may be meant for runs with other options, or
 * for the project's other jobs, which are in `others`. */
static void find_bad_rules(struct names *faults, const struct rules *rules,
                           const struct samples *samples, const struct series *others)
{
    struct names components = {0};
    struct names metrics = {0};
    add_names(&components, &samples->components);
    add_names(&components, &others->components);
    names_add(&components, NAME_NONE);
    names_add(&components, VERDICT_WHOLE);
    for (size_t i = samples->count; i-- > 0;)
        add_names(&metrics, &samples->items[i].outline.metrics);
    add_names(&metrics, &others->metrics);
    metrics_add_own(&metrics);
    rules_find_unmatched(rules, RULE_COMPONENT, &components, faults);
    rules_find_unmatched(rules, RULE_METRIC, &metrics, faults);
    names_release(&metrics);
    names_release(&components);
}

static bool check_rules(struct verdict *verdict, const struct rules *rules,
                        const struct samples *samples, struct store *store)
{
    struct series others = {0};
    struct names faults = {0};
    bool ok = true;
    find_bad_rules(&faults, rules, samples, &others);
    if (faults.count > 0 && store != NULL) {
        struct trial_filter filter = {.in.project = verdict->project, .last = PROJECT_TRIALS};
        ok = store_series(store, filter, &others);
        names_release(&faults);
        find_bad_rules(&faults, rules, samples, &others);
    }
    for (size_t i = 0; i < faults.count; i++)
        verdict_add(verdict, (struct finding){FINDING_BAD_RULE, .reason = faults.texts[i]});
    if (faults.count == 0)
        rules_find_unmatched(rules, RULE_METRIC, &samples_run(samples)->outline.metrics,
                             &verdict->notes);
    names_release(&faults);
    series_release(&others);
    return ok;
}

/* The store is NULL if no sample is a trial. False if it fails. */
static bool judge(struct verdict *verdict, struct samples *samples, struct exclusions *exclusions,
                  struct store *store)
{
    const struct rules *rules = exclusions->rules;
    if (!shared_events_keep(samples, store, verdict) ||
        !exclusions_measure(exclusions, samples, store, verdict))
        return false;
    judge_samples(verdict, samples, rules);
    bool ok = verdict->baselines == 0 || check_rules(verdict, rules, samples, store);
    verdict_sort(verdict);
    return ok;
}

/* The findings must be sorted. */
static bool has_growth(const struct verdict *verdict)
{
    return verdict->finding_count > 0 && finding_is_growth(&verdict->findings[0]);
}

bool judge_paths_against(const struct db_request *db, const char *baseline,
                         const struct rules *rules, const char *const *paths, size_t path_count,
                         struct verdict *verdict)
{
    struct query query = {.database = db->location, .top = QUERY_DEFAULT_ROWS};
    struct profile old = {0};
    struct profile run = {0};
    bool ok = query_load(&query, &old, growth_causes_scope(), &baseline, 1) &&
              load_run(verdict, &query, &run, paths, path_count);
    if (ok) {
        struct samples samples = {0};
        struct exclusions exclusions;
        exclusions_init(&exclusions, rules);
        verdict->against = keep(verdict, text_copy(baseline));
        note_warnings(verdict, "in the baseline, ", &old);
        samples_add_profile(&samples, &old);
        samples_add_profile(&samples, &run);
        judge(verdict, &samples, &exclusions, NULL);
        samples_release(&samples);
        if (has_growth(verdict)) {
            exclusions_remove(&exclusions, &old);
            exclusions_remove(&exclusions, &run);
            growth_causes_find(verdict, 0, &old, &run);
        }
        exclusions_release(&exclusions);
    }
    profile_release(&run);
    profile_release(&old);
    return ok;
}

static void describe_history(struct verdict *verdict, const struct db_request *db,
                             const struct samples *history)
{
    verdict->project = keep(verdict, text_copy(db->in.project));
    verdict->experiment = keep(verdict, text_copy(db->in.experiment));
    char *path = text_format(TRIAL_PREFIX "%" PRId64, verdict->trial);
    if (verdict->trial != 0 && !text_equal(verdict->run, path))
        verdict->run =
            keep(verdict, text_format("%s (trial %" PRId64 ")", verdict->run, verdict->trial));
    free(path);
    verdict->against =
        keep(verdict, history->count > 0
                          ? text_format("%s/%s since trial %" PRId64, db->in.project,
                                        db->in.experiment, history->items[0].trial)
                          : text_format("%s/%s, which has no %strial in %s", db->in.project,
                                        db->in.experiment, verdict->trial != 0 ? "earlier " : "",
                                        store_name(db->store)));
}

static bool find_acceptance(const struct db_request *db, struct verdict *verdict)
{
    struct trials trials = {0};
    bool ok = verdict->trial == 0 ||
              store_list(db->store, (struct trial_filter){.id = verdict->trial}, &trials);
    verdict->is_accepted = ok && trials.count > 0 && trials.items[0].is_accepted;
    trials_release(&trials);
    return ok;
}

static bool judge_by_history(struct db_request *db, struct exclusions *exclusions,
                             const struct profile *run, struct verdict *verdict)
{
    struct samples samples = {0};
    bool ok = find_acceptance(db, verdict) &&
              samples_add_history(&samples, db->store, db->in, verdict->trial,
                                  exclusions->rules->history);
    if (ok) {
        /* Another version of algprof may have stored them. */
        for (size_t i = 0; i < samples.count; i++)
            query_canonicalize_settings(&samples.items[i].outline);
        describe_history(verdict, db, &samples);
        samples_add_profile(&samples, run);
        ok = judge(verdict, &samples, exclusions, db->store);
    }
    if (!ok)
        db_failure(db);
    samples_release(&samples);
    return ok;
}

/* The verdict stands even if a trial cannot be loaded. */
static void find_growth_causes(struct db_request *db, struct exclusions *exclusions,
                               struct profile *run, struct verdict *verdict)
{
    struct query query = {.database = db->location, .top = QUERY_DEFAULT_ROWS};
    struct table done = {0};
    exclusions_remove(exclusions, run);
    for (size_t i = 0; i < verdict->finding_count && finding_is_growth(&verdict->findings[i]);
         i++) {
        int64_t trial = verdict->findings[i].trial;
        if (table_entry(&done, (struct key){.detail = (uint64_t)trial})->count++ > 0)
            continue;
        struct profile old = {0};
        if (db_load(db, &query, trial, &old, growth_causes_scope())) {
            exclusions_remove(exclusions, &old);
            growth_causes_find(verdict, trial, &old, run);
        }
        profile_release(&old);
    }
    table_release(&done);
}

/* It names the chief cause, since `db show` and the trend page have only this. */
static char *alert_message(const struct finding *finding)
{
    char *sentence = finding_sentence(finding);
    if (finding->growth_cause_count == 0)
        return sentence;
    char *cause = growth_cause_phrase(finding, &finding->growth_causes[0]);
    char *message = text_format("%s: %s", sentence, cause);
    free(cause);
    free(sentence);
    return message;
}

/* Whoever may only read the database still gets a verdict. */
static void record(struct db_request *db, const struct rules *rules, struct verdict *verdict)
{
    struct stored_alert *alerts = memory_zeroed(verdict->finding_count, sizeof *alerts);
    size_t count = 0;
    for (; count < verdict->finding_count && finding_fails(&verdict->findings[count]); count++) {
        const struct finding *finding = &verdict->findings[count];
        alerts[count] = (struct stored_alert){
            .kind = finding_kind_name(finding->kind),
            .component = finding->component,
            .metric = finding->metric,
            .baseline = (double)finding->baseline,
            .value = (double)finding->value,
            .message = keep(verdict, alert_message(finding)),
        };
    }
    char *text = rules_format(rules);
    if (!store_record_alerts(db->store, verdict->trial, text, alerts, count))
        verdict_note(verdict, "the verdict was not recorded: %s", db->error.message);
    free(text);
    free(alerts);
}

bool judge_paths(struct db_request *db, const struct rules *rules, const char *const *paths,
                 size_t path_count, struct verdict *verdict)
{
    struct query query = {.database = db->location, .top = QUERY_DEFAULT_ROWS};
    struct profile run = {0};
    struct exclusions exclusions;
    exclusions_init(&exclusions, rules);
    bool ok = load_run(verdict, &query, &run, paths, path_count) &&
              (db->store != NULL || db_open(db, STORE_PEEK)) &&
              db_find_paths(db, paths, path_count, &verdict->trial) &&
              judge_by_history(db, &exclusions, &run, verdict);
    if (ok && has_growth(verdict))
        find_growth_causes(db, &exclusions, &run, verdict);
    if (ok && verdict->trial != 0)
        record(db, rules, verdict);
    exclusions_release(&exclusions);
    profile_release(&run);
    return ok;
}

bool judging_send(const struct alert_settings *alerts, const struct alert *alert)
{
    struct names failures = {0};
    bool is_sent = alerts_send(alerts, alert, &failures);
    for (size_t i = 0; i < failures.count; i++)
        say("%s", failures.texts[i]);
    names_release(&failures);
    return is_sent;
}

static char *rendered(verdict_renderer *render, const struct verdict *verdict)
{
    struct text_stream text;
    FILE *stream = text_stream_open(&text);
    render(verdict, stream);
    return text_stream_close(&text);
}

bool judging_alert(const struct alert_settings *alerts, const struct verdict *verdict)
{
    if (!verdict_fails(verdict) || !alerts_are_configured(alerts))
        return true;
    char *headline = verdict_headline(verdict);
    char *subject = verdict->project != NULL ? text_format("algprof: %s/%s: %s", verdict->project,
                                                           verdict->experiment, headline)
                                             : text_format("algprof: %s", headline);
    char *text = rendered(render_verdict_text, verdict);
    char *markdown = rendered(render_verdict_markdown, verdict);
    char *json = rendered(render_verdict_json, verdict);
    /* The verdict is out before any wait for a server. */
    fflush(stdout);
    bool ok = judging_send(alerts, &(struct alert){subject, text, markdown, json});
    free(json);
    free(markdown);
    free(text);
    free(subject);
    free(headline);
    return ok;
}

int judging_status(const struct verdict *verdict)
{
    if (verdict_outcome(verdict) == OUTCOME_REGRESSED)
        return STATUS_REGRESSION;
    if (verdict_outcome(verdict) == OUTCOME_BAD_RULES)
        return STATUS_USAGE;
    return verdict_fails(verdict) ? STATUS_FAILED : STATUS_OK;
}
