/* SPDX-License-Identifier: MIT */
/* algprof experiment */
#include "base/message.h"
#include "cli/commands/experiment/perform.h"
#include "cli/common/commands.h"
#include "cli/common/settings.h"
#include "jobs/supervise.h"

struct request {
    struct experiment experiment;
    bool is_dry;
    bool is_quiet;
    bool tests_alerts;
    struct operands operands; /* the file, and then the jobs */
};

#define AT(field) offsetof(struct request, field)

static const struct command_option options[] = {
    {"dry-run", NULL, take_flag, AT(is_dry), .letter = 'n',
     .help = "check the files, and say what would be done"},
    {.shared = &option_db, .at = AT(experiment.db.location)},
    {"label", "LABEL", take_text, AT(experiment.db.label),
     .help = "give each new trial this label"},
    {.shared = &option_meta, .at = AT(experiment.db.metadata)},
    {"out-dir", "DIR", take_text, AT(experiment.out_directory), .letter = 'o',
     .help = "keep the runs, as DIR/JOB.N"},
    {"no-alerts", NULL, take_flag, AT(is_quiet), .help = "send no alerts"},
    {"test-alerts", NULL, take_flag, AT(tests_alerts),
     .help = "run nothing, and send a test message to everyone who would get an alert"},
    {0},
};

static int parse(struct request *request, int argc, char **argv)
{
    int status = options_parse(&command_experiment, request, argc, argv, &request->operands);
    if (status != KEEP_GOING)
        return status;
    if (request->tests_alerts && (request->is_dry || request->is_quiet))
        return usage_error("experiment",
                           "--test-alerts goes with neither --dry-run nor --no-alerts");
    request->experiment.sends_alerts = !request->is_quiet;
    return request->operands.count > 0 ? KEEP_GOING
                                       : usage_error("experiment", "give an experiment file");
}

static bool choose_jobs(struct plan *plan, const char *file, const char *const *wanted)
{
    struct names names = {0};
    bool ok = true;
    for (; ok && *wanted != NULL; wanted++) {
        names_add(&names, *wanted);
        ok = plan_find(plan, *wanted) != NULL;
        if (!ok)
            say("%s has no [job %s]; --dry-run lists the jobs", file, *wanted);
    }
    if (names.count > 0)
        plan_keep(plan, &names);
    names_release(&names);
    return ok;
}

static int read_and_perform(struct request *request, int *interruption)
{
    const char *const *operands = request->operands.words;
    struct experiment *experiment = &request->experiment;
    struct algprof_settings_error error;
    if (!plan_read(&experiment->plan, operands[0], &error)) {
        say("%s", error.message);
        return STATUS_USAGE;
    }
    for (size_t i = 0; i < experiment->plan.warnings.count; i++)
        settings_warn(experiment->plan.warnings.texts[i]);
    if (!choose_jobs(&experiment->plan, operands[0], operands + 1))
        return STATUS_USAGE;
    if (request->is_dry)
        return plan_describe(&experiment->plan, experiment->sends_alerts) ? STATUS_OK
                                                                          : STATUS_USAGE;
    if (request->tests_alerts)
        return experiment_test_alerts(experiment);
    return experiment_perform(experiment, interruption);
}

static int experiment_main(int argc, char **argv)
{
    struct request request = {.experiment.db.command = "experiment"};
    int interruption = 0;
    int status = parse(&request, argc, argv);
    if (status == KEEP_GOING)
        status = read_and_perform(&request, &interruption);
    plan_release(&request.experiment.plan);
    db_request_release(&request.experiment.db);
    if (interruption != 0 && fflush(stdout) == 0)
        job_repeat_signal(interruption);
    return status;
}

const struct command command_experiment = {
    .name = "experiment",
    .run = experiment_main,
    .summary = "run, store and judge the jobs that a file describes",
    .usage = {"algprof experiment [OPTION]... FILE [JOB]..."},
    .description =
        "Builds and profiles the jobs that FILE describes, or only those that you name. It stores "
        "each run, judges it by the rules, and sends the alerts. It exits with 3 on a regression, "
        "or else with 1 if a job fails. Runs under Valgrind get --cache-sim=yes and "
        "--count-divisions=yes, unless the key Options turns them off.",
    .options = options,
    .operands = OPERANDS_FILES,
    .notes = "An example of FILE:\n"
             "  [experiment]\n"
             "  Project = reco\n"
             "  Build = make\n"
             "  [job tracking]\n"
             "  Command = ./reco --events 100\n"
             "  ProfiledAlgs = Track.*\n\n"
             "The other keys are Options, Settings, Rules, Repetitions, Timeout and Directory.\n"
             "'man algprof-experiment' describes them, and the [alerts] section.",
};
