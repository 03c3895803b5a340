/* SPDX-License-Identifier: MIT */
/* algprof experiment */
#include "base/message.h"
#include "cli/commands/experiment/perform.h"
#include "cli/common/commands.h"
#include "cli/common/settings.h"
#include "jobs/job.h"

struct request {
    struct experiment experiment;
    bool is_dry;
    bool tests_alerts;
};

static void print_help(void)
{
    puts("usage: algprof experiment [OPTION]... FILE [JOB]...\n\n"
         "Builds and profiles the jobs that FILE describes, or those named. Stores each run,\n"
         "judges it by the rules, and sends the alerts. Exits with 3 on a regression, or else\n"
         "with 1 if a job fails. Runs under Valgrind get --cache-sim=yes and\n"
         "--count-divisions=yes, unless Options turns them off.\n\n"
         "  -n, --dry-run      check the files, and say what would be done\n"
         "  --db DATABASE      an SQLite file or a postgresql:// URL (default: ALGPROF_DB, or\n"
         "                     else " DB_DEFAULT_FILE ")\n"
         "  --label LABEL      for each trial\n"
         "  --meta KEY=VALUE   for each trial; may be repeated\n"
         "  -o, --out-dir DIR  keep the runs, as DIR/JOB.N\n"
         "  --no-alerts        send nothing\n"
         "  --test-alerts      run nothing, and send a test to all who would get an alert\n\n"
         "  [experiment]\n"
         "  Project = reco\n"
         "  Build = make\n"
         "  [job tracking]\n"
         "  Command = ./reco --events 100\n"
         "  ProfiledAlgs = Track.*\n\n"
         "The other keys are Options, Settings, Rules, Repetitions, Timeout and Directory.\n"
         "'man algprof-experiment' describes them, and the [alerts] section.");
}

static int take_option(void *context, int option, char **argv)
{
    struct request *request = context;
    switch (option) {
    case 'n':
        request->is_dry = true;
        return KEEP_GOING;
    case 'o':
        request->experiment.out_directory = optarg;
        return KEEP_GOING;
    case 'q':
        request->experiment.sends_alerts = false;
        return KEEP_GOING;
    case 'T':
        request->tests_alerts = true;
        return KEEP_GOING;
    default:
        return db_take_option(&request->experiment.db, option, argv);
    }
}

static int parse(struct request *request, int argc, char **argv)
{
    static const struct option options[] = {
        {"dry-run", no_argument, NULL, 'n'},
        {"out-dir", required_argument, NULL, 'o'},
        {"no-alerts", no_argument, NULL, 'q'},
        {"test-alerts", no_argument, NULL, 'T'},
        OPTION_DB,
        OPTION_LABEL,
        OPTION_META,
        OPTION_HELP,
        OPTIONS_END,
    };
    static const struct query_syntax syntax = {":hno:", options, take_option, print_help};
    int status = query_parse(&syntax, request, argc, argv);
    if (status != KEEP_GOING)
        return status;
    if (request->tests_alerts && (request->is_dry || !request->experiment.sends_alerts))
        return usage_error("experiment",
                           "--test-alerts goes with neither --dry-run nor --no-alerts");
    return optind < argc ? KEEP_GOING : usage_error("experiment", "give an experiment file");
}

static bool choose_jobs(struct plan *plan, const char *file, char **wanted)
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

static int carry_out(struct request *request, char **operands, int *interruption)
{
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

int command_experiment(int argc, char **argv)
{
    struct request request = {
        .experiment = {.db = db_request_for("experiment"), .sends_alerts = true}};
    int interruption = 0;
    int status = parse(&request, argc, argv);
    if (status == KEEP_GOING)
        status = carry_out(&request, argv + optind, &interruption);
    plan_release(&request.experiment.plan);
    db_request_release(&request.experiment.db);
    if (interruption != 0 && fflush(stdout) == 0)
        job_repeat_signal(interruption);
    return status;
}
