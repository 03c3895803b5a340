/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "base/text.h"
#include "cli/commands/run/run.h"
#include "cli/common/commands.h"
#include "cli/common/query.h"
#include "cli/common/trial_path.h"
#include "cli/common/warnings.h"
#include "cli/options/help.h"
#include "cli/render/view.h"
#include "dumps/run/directory.h"
#include "jobs/program.h"

struct request {
    const char *database;
    bool as_json;
};

#define AT(field) offsetof(struct request, field)

static const struct command_option path_options[] = {
    {"json", NULL, take_flag, AT(as_json), .help = "print JSON"},
    {.shared = &option_trial_db, .at = AT(database)},
    {0},
};

static void explain_emptiness(const struct profile *profile)
{
    bool has_journal = false;
    for (size_t i = 0; i < profile->process_ids.count; i++)
        has_journal |= profile->processes[i].state != PROCESS_UNRECORDED;
    if (profile->dump_count > 0 && !has_journal)
        say("no component or incident is listed, since only the journals in a run directory record "
            "them; 'algprof report' shows what these files have");
    else
        say("the job reported no component and no incident; if it makes no algprof calls, name its "
            "functions in a [hooks] section, or with --function");
}

static int list_runs(const char *database, const char *const *paths, size_t count, bool as_json,
                     bool with_warnings)
{
    struct profile profile;
    struct read_error error;
    profile_init(&profile, (struct profile_scope){0});
    bool loaded = paths_load(&profile, database, paths, count, &error);
    if (!loaded) {
        say("%s", error.message);
        program_hint_at_separator(paths[0]);
    } else if (as_json) {
        render_seen_json(&profile, stdout);
    } else {
        if (with_warnings)
            warnings_print(&profile, 0);
        render_seen_text(&profile, stdout);
    }
    if (loaded && profile.seen.count == 0)
        explain_emptiness(&profile);
    profile_release(&profile);
    return loaded ? STATUS_OK : STATUS_FAILED;
}

static int list_paths(int argc, char **argv)
{
    struct request request = {0};
    struct operands paths;
    int status = options_parse(&command_list, &request, argc, argv, &paths);
    if (status != KEEP_GOING)
        return status;
    if (paths.count == 0)
        return usage_error("list", "give a run directory, or -- and a command");
    return list_runs(request.database, paths.words, paths.count, request.as_json, true);
}

/* Keeps the job's output out of the list. */
static int run_with_output_on_stderr(const struct run_options *options, int *fatal_signal)
{
    int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (output < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
        say("cannot redirect the job's output: %s", strerror(errno));
        return STATUS_NOT_STARTED;
    }
    int status = run_with_options(options, fatal_signal);
    if (dup2(output, STDOUT_FILENO) < 0)
        status = STATUS_NOT_STARTED;
    close(output);
    return status;
}

static int list_job(struct run_options *options, bool as_json)
{
    struct algprof_settings settings;
    bool is_valid = settings_load(&settings, &options->settings);
    algprof_settings_release(&settings);
    if (!is_valid)
        return STATUS_USAGE;

    const char *parent = getenv("TMPDIR");
    char *scratch =
        path_join(parent != NULL && parent[0] != '\0' ? parent : "/tmp", "algprof-XXXXXX");
    if (mkdtemp(scratch) == NULL) {
        say("cannot make a directory like %s: %s; set TMPDIR", scratch, strerror(errno));
        free(scratch);
        return STATUS_FAILED;
    }
    char *directory = path_join(scratch, "run");
    if (options->directory == NULL)
        options->directory = directory;
    options->shows_no_costs = true;

    int fatal_signal = 0;
    int job_status = run_with_output_on_stderr(options, &fatal_signal);
    bool has_run = job_status < STATUS_NOT_STARTED || job_status > STATUS_NOT_FOUND;
    int status = has_run ? list_runs(NULL, &options->directory, 1, as_json, false) : STATUS_FAILED;
    if (has_run && job_status != 0) {
        say("the job failed with status %d, so the list may be short", job_status);
        status = STATUS_FAILED;
    }
    directory_remove(scratch);
    free(directory);
    free(scratch);
    return status;
}

static int list_main(int argc, char **argv)
{
    struct words arguments = {0};
    bool as_json = false;
    bool is_command = false;
    for (int i = 0; i < argc; i++) {
        is_command |= text_equal(argv[i], "--");
        if (!is_command && text_equal(argv[i], "--json"))
            as_json = true;
        else
            words_add(&arguments, argv[i]);
    }

    struct run_options options = {0};
    int status = STATUS_OK;
    if (!is_command)
        status = list_paths(argc, argv);
    else if (!run_options_parse(&options, arguments.items))
        status = STATUS_USAGE;
    else if (options.wants_help)
        help_print(&command_list, stdout);
    else
        status = list_job(&options, as_json);
    run_options_release(&options);
    words_release(&arguments);
    return status;
}

const struct command command_list = {
    .name = "list",
    .run = list_main,
    .summary = "print the components, hooks and incidents that a job reports",
    .usage = {"algprof list [--json] [-c FILE] [-s Key=Value]... [OPTION]... -- COMMAND...",
              "algprof list [--json] [--db DATABASE] PATH..."},
    .description =
        "Prints the components, hooks and incidents that a job reports, with their counts. The "
        "first form runs the job, and sends its standard output to standard error. It uses the "
        "[hooks] of the settings, and keeps the run only if -o is given. With -f, it lists the "
        "matching functions of any program. The second form reads a finished run.",
    .options = path_options,
    .other_heading = "With a COMMAND, the options of 'algprof run' apply too:",
    .other_options = run_option_table,
    .unknown_option_hint =
        "the options of 'algprof run' are only for a command, which comes after --",
    .operands = OPERANDS_FILES,
    .takes_job = true,
};
