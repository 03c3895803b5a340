/* SPDX-License-Identifier: MIT */
#include "cli/commands/experiment/perform.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/message.h"
#include "base/status.h"
#include "base/text.h"
#include "cli/commands/experiment/steps.h"
#include "cli/commands/regress/judging.h"
#include "cli/common/json.h"
#include "cli/render/verdict.h"
#include "dumps/run/directory.h"

struct execution {
    struct experiment *experiment;
    char *directory; /* of the runs, absolute */
    int interruption;
    int status;
    struct words summary;
};

/* How one job has gone. */
struct result {
    char *failure;        /* what ended it, or NULL */
    struct verdict worst; /* the first with the worst failure, or else the latest */
    bool is_judged;
};

static void note_status(struct execution *execution, int status)
{
    if (status > execution->status)
        execution->status = status;
}

/* For a message that is no verdict. */
static bool notify(const struct alert_settings *alerts, const char *outcome, const char *subject,
                   const char *sentence)
{
    char *text = text_format("%s\n", sentence);
    char *markdown = escape_markdown(sentence);
    char *json = text_format("{\"format\": %d, \"outcome\": \"%s\"}", JSON_FORMAT_VERSION, outcome);
    bool is_sent = judging_send(alerts, &(struct alert){subject, text, markdown, json});
    free(json);
    free(markdown);
    free(text);
    return is_sent;
}

/* A job that fails can show no regression, so this sends an alert too. */
static void report_failure(struct execution *execution, const struct plan_job *job,
                           const char *failure)
{
    const struct experiment *experiment = execution->experiment;
    note_status(execution, STATUS_FAILED);
    words_add_format(&execution->summary, "%s: failed: %s", job->name, failure);
    if (!experiment->sends_alerts || execution->interruption != 0)
        return;
    char *subject =
        text_format("algprof: %s/%s: the job failed", job->values[PLAN_PROJECT], job->name);
    char *sentence = text_format("The job %s failed: %s.", job->name, failure);
    notify(plan_alerts(&experiment->plan, job), "failed", subject, sentence);
    free(sentence);
    free(subject);
}

/* NULL, or what went wrong, which the caller frees. */
static char *failure_of(struct execution *execution, const char *step, struct child_outcome end)
{
    char *failure = end.failure != NULL ? text_format("%s %s", step, end.failure) : NULL;
    if (end.interruption != 0)
        execution->interruption = end.interruption;
    free(end.failure);
    return failure;
}

static char *build(struct execution *execution, const struct plan_job *job)
{
    if (job->values[PLAN_BUILD] == NULL)
        return NULL;
    if (job->name != NULL)
        say("%s: building", job->name);
    else
        say("building");
    return failure_of(execution, job->name != NULL ? "its build" : "the build", step_build(job));
}

/* A connection would not outlast a long job, and a child must not inherit it. */
static void close_database(struct db_request *db)
{
    store_close(db->store);
    db->store = NULL;
}

static void print_verdict(const struct experiment *experiment, struct verdict *verdict)
{
    /* The run's directory is gone by the time that anybody reads this. */
    if (experiment->out_directory == NULL) {
        char *name = text_format(TRIAL_PREFIX "%" PRId64, verdict->trial);
        verdict->run = names_keep(&verdict->texts, name);
        free(name);
    }
    render_verdict_text(verdict, stdout);
}

static char *store_and_judge(struct experiment *experiment, const struct plan_job *job,
                             const char *run, struct result *result)
{
    struct db_request *db = &experiment->db;
    struct verdict verdict = {0};
    char *failure = NULL;
    int64_t id = 0;
    bool is_new = false;
    db->in = (struct experiment_name){job->values[PLAN_PROJECT], job->name};
    db->checkout = job->values[PLAN_DIRECTORY];
    if (!db_add_paths(db, &run, 1, &id, &is_new))
        failure = text_copy("its run could not be stored");
    else if (!judge_paths(db, &job->rules, &run, 1, &verdict))
        failure = text_copy("its run could not be judged");
    else
        print_verdict(experiment, &verdict);
    fflush(stdout);
    close_database(db);

    bool is_worse = !verdict_fails(&result->worst) ||
                    verdict_outcome(&verdict) > verdict_outcome(&result->worst);
    if (failure == NULL && is_worse) {
        verdict_release(&result->worst);
        result->worst = verdict;
        result->is_judged = true;
    } else {
        verdict_release(&verdict);
    }
    return failure;
}

/* The runs of earlier nights may be in the directory. The caller frees it. */
static char *new_run_path(const char *directory, const char *job)
{
    for (uint64_t number = 1;; number++) {
        char *path = text_format("%s/%s.%" PRIu64, directory, job, number);
        if (access(path, F_OK) != 0)
            return path;
        free(path);
    }
}

static char *run_once(struct execution *execution, const struct plan_job *job,
                      struct result *result)
{
    char *run = new_run_path(execution->directory, job->name);
    char *failure = failure_of(execution, "its command", step_profile(job, run));
    if (failure == NULL)
        failure = store_and_judge(execution->experiment, job, run, result);
    if (failure != NULL && access(run, F_OK) == 0)
        say("%s: the run is kept in %s", job->name, run);
    if (failure == NULL && execution->experiment->out_directory == NULL && !directory_remove(run))
        say("warning: cannot remove %s: %s", run, strerror(errno));
    free(run);
    return failure;
}

static void perform_job(struct execution *execution, const struct plan_job *job)
{
    const struct experiment *experiment = execution->experiment;
    struct result result = {.failure = build(execution, job)};
    uint64_t runs = plan_repetitions(job);
    for (uint64_t i = 1; i <= runs && result.failure == NULL; i++) {
        say("%s: run %" PRIu64 " of %" PRIu64, job->name, i, runs);
        result.failure = run_once(execution, job, &result);
    }
    if (result.is_judged) {
        words_add_format(&execution->summary, "%s: %s (trial %" PRId64 ")", job->name,
                         outcome_name(verdict_outcome(&result.worst)), result.worst.trial);
        note_status(execution, judging_status(&result.worst));
        if (experiment->sends_alerts &&
            !judging_alert(plan_alerts(&experiment->plan, job), &result.worst))
            note_status(execution, STATUS_FAILED);
    }
    if (result.failure != NULL)
        report_failure(execution, job, result.failure);
    verdict_release(&result.worst);
    free(result.failure);
}

/* Absolute, since each job has a working directory of its own. NULL, after saying why. */
static char *make_directory(const char *wanted)
{
    const char *temporary = getenv("TMPDIR");
    char *path = wanted != NULL
                     ? text_copy(wanted)
                     : path_join(temporary && *temporary ? temporary : P_tmpdir, "algprof.XXXXXX");
    bool exists =
        wanted != NULL ? mkdir(path, 0777) == 0 || errno == EEXIST : mkdtemp(path) != NULL;
    char *absolute = exists ? realpath(path, NULL) : NULL;
    if (absolute == NULL)
        say("cannot make the directory %s: %s", path, strerror(errno));
    free(path);
    return absolute;
}

/* What all jobs need. The database is tried first, so that a bad one wastes no hours of work. */
static char *prepare(struct execution *execution)
{
    struct experiment *experiment = execution->experiment;
    bool has_database = db_open(&experiment->db, STORE_CREATE);
    close_database(&experiment->db);
    if (!has_database)
        return text_copy("the database could not be opened");
    execution->directory = make_directory(experiment->out_directory);
    if (execution->directory == NULL)
        return text_copy("the directory for the runs could not be made");
    return build(execution, &experiment->plan.common);
}

int experiment_perform(struct experiment *experiment, int *interruption)
{
    const struct plan *plan = &experiment->plan;
    struct execution execution = {.experiment = experiment};
    char *failure = prepare(&execution);
    for (size_t i = 0; i < plan->count; i++) {
        if (execution.interruption != 0)
            words_add_format(&execution.summary, "%s: not run", plan->jobs[i].name);
        else if (failure != NULL)
            report_failure(&execution, &plan->jobs[i], failure);
        else
            perform_job(&execution, &plan->jobs[i]);
    }
    puts("\nSummary");
    for (size_t i = 0; i < execution.summary.count; i++)
        print_line(stdout, "  %s", execution.summary.items[i]);

    /* It stays if a run was kept. */
    if (execution.directory != NULL && experiment->out_directory == NULL)
        rmdir(execution.directory);
    words_release(&execution.summary);
    free(execution.directory);
    free(failure);
    *interruption = execution.interruption;
    return execution.interruption != 0 ? STATUS_FAILED : execution.status;
}

int experiment_test_alerts(const struct experiment *experiment)
{
    const struct plan *plan = &experiment->plan;
    struct names notified = {0};
    int status = STATUS_OK;
    for (size_t i = 0; i < plan->count; i++) {
        const struct alert_settings *alerts = plan_alerts(plan, &plan->jobs[i]);
        char *recipients = alerts_describe(alerts);
        if (alerts_are_configured(alerts) && names_find(&notified, recipients) == NOT_FOUND) {
            names_add(&notified, recipients);
            if (notify(alerts, "test", "algprof: a test", "Alerts will arrive as this one has."))
                print_line(stdout, "Sent a test to %s", recipients);
            else
                status = STATUS_FAILED;
        }
        free(recipients);
    }
    if (notified.count == 0) {
        say("neither the experiment nor its rules have MailTo or Webhook under [alerts]");
        status = STATUS_USAGE;
    }
    names_release(&notified);
    return status;
}
