/* SPDX-License-Identifier: MIT */
#include "cli/commands/run/run.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

#include "base/message.h"
#include "base/text.h"
#include "cli/commands/run/event_filter.h"
#include "cli/commands/run/job.h"
#include "cli/commands/run/summary.h"
#include "cli/common/commands.h"
#include "cli/options/help.h"
#include "client/settings/overrides.h"
#include "dumps/format.h"
#include "jobs/install.h"
#include "jobs/program.h"
#include "sidecar/input/preload.h"

struct run {
    struct run_options options;
    struct algprof_settings settings;
    char *settings_text; /* NULL leaves the settings to the job */
    char *tool_directory;
    char *launcher;
    struct claim claim;
};

/* [hooks] cannot change once the job has started, so settings that have them stand alone. */
static char *format_settings(const struct run *run)
{
    const struct settings_source *source = &run->options.settings;
    bool changes_own = source->file == NULL && !algprof_settings_have_hooks(&run->settings);
    char *settings = algprof_settings_format(&run->settings);
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (settings == NULL || out == NULL)
        memory_exhausted();
    for (size_t i = 0; changes_own && i < source->overrides.count; i++)
        algprof_overrides_write(out, source->overrides.items[i]);
    if (fputs(settings, out) == EOF || fclose(out) != 0)
        memory_exhausted();
    free(settings);
    return text;
}

static bool prepare_settings(struct run *run)
{
    struct settings_source source = run->options.settings;
    /* If none is given, ALGPROF_CONFIG is only checked, since the job's own settings come first. */
    bool is_given = source.file != NULL || source.overrides.count > 0 || source.functions.count > 0;
    const char *inherited = getenv("ALGPROF_CONFIG");
    bool is_inherited = source.file == NULL && inherited != NULL && inherited[0] != '\0';
    if (is_inherited)
        source.file = inherited;

    bool ok = settings_load(&run->settings, &source);
    if (!ok && is_inherited)
        say("ALGPROF_CONFIG names the settings file %s", inherited);
    /* A job that needs [hooks] makes no call at which it could read them. */
    if (ok && (is_given || algprof_settings_have_hooks(&run->settings)))
        run->settings_text = format_settings(run);
    return ok;
}

/* The job may raise its limit later, when the stack can no longer move. So this is only room for
 * it, in the 128 GiB of addresses that Valgrind has, and the tool applies the limit. */
static unsigned long long room_for_stack(void)
{
    const rlim_t usual = 8ULL << 30;
    const rlim_t most = 32ULL << 30;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    if (limit.rlim_cur == RLIM_INFINITY || limit.rlim_cur < usual)
        return usual;
    return limit.rlim_cur < most ? limit.rlim_cur : most;
}

static struct words valgrind_command(const struct run *run)
{
    /* Valgrind runs out of mappings at about this many threads. */
    static const char *const fixed[] = {"-q", "--tool=algprof", "--trace-children=yes",
                                        "--supervised=yes", "--max-threads=7500"};
    struct words command = {0};
    words_add(&command, run->launcher);
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        words_add(&command, fixed[i]);
    words_add_format(&command, "--main-stacksize=%llu", room_for_stack());
    /* Valgrind would expand %p and the like. */
    char *directory = text_replace(text_copy(run->claim.directory), "%", "%%");
    words_add_format(&command, "--run-id=%s", run->claim.run_id);
    words_add_format(&command, "--out-dir=%s", directory);
    free(directory);
    if (run->claim.settings != NULL)
        words_add_format(&command, "--config=%s", run->claim.settings);
    words_add_all(&command, run->options.for_valgrind.items);
    words_add(&command, "--");
    words_add_all(&command, run->options.command);
    return command;
}

static void set_variable(const char *name, const char *value)
{
    if (setenv(name, value, 1) != 0)
        memory_exhausted();
}

/* Only for a job that asks for the tracer, since GStreamer loads every plug-in that it can find. */
static void offer_gstreamer_tracer(void)
{
    const char *tracers = getenv("GST_TRACERS");
    if (tracers == NULL || strstr(tracers, "algprof") == NULL)
        return;

    char *directory = install_find(INSTALL_GSTREAMER_PLUGIN);
    if (directory == NULL) {
        say("warning: GST_TRACERS names algprof, but it was built without GStreamer's development "
            "files, and so has no tracer");
        return;
    }
    const char *variable =
        getenv("GST_PLUGIN_PATH_1_0") ? "GST_PLUGIN_PATH_1_0" : "GST_PLUGIN_PATH";
    const char *old = getenv(variable);
    char *path = old && *old ? text_format("%s:%s", old, directory) : text_copy(directory);
    set_variable(variable, path);
    free(path);
    free(directory);
}

/* Valgrind runs one thread at a time, so a thread that spins while it waits would use up its turn,
 * and the count would be that of the spinning. */
static void keep_openmp_from_spinning(void)
{
    static const char *const policies[] = {"OMP_WAIT_POLICY", "GOMP_SPINCOUNT", "KMP_BLOCKTIME",
                                           "KMP_LIBRARY"};
    for (size_t i = 0; i < COUNT_OF(policies); i++) {
        const char *value = getenv(policies[i]);
        if (value != NULL && value[0] != '\0')
            return;
    }
    set_variable("OMP_WAIT_POLICY", "passive");
}

/* A job's counts depend on its environment, so nothing in that may differ from run to run. The tool
 * has the run's names among its options, and gives them to the programs that it does not trace. */
static void prepare_traced_environment(const struct run *run)
{
    offer_gstreamer_tracer();
    keep_openmp_from_spinning();
    set_variable("VALGRIND_LIB", run->tool_directory);
    set_variable(FORMAT_RUN_ID_VARIABLE, "traced");
    unsetenv(FORMAT_RUN_DIRECTORY_VARIABLE);
}

static bool shows_progress(const struct run *run)
{
    return !run->options.no_progress && !run->claim.is_shared && status_line_is_possible();
}

static struct child_end supervise(const struct run *run)
{
    prepare_traced_environment(run);
    struct words command = valgrind_command(run);
    struct progress progress;
    progress_start(&progress, run->claim.directory);
    struct child_end end = job_run(&command, shows_progress(run) ? &progress : NULL);
    progress_stop(&progress);
    words_release(&command);
    return end;
}

/* Valgrind cannot run under itself, and the enclosing run traces our children anyway. */
static int join_enclosing_run(const struct run *run)
{
    if (getenv(FORMAT_RUN_ID_VARIABLE) == NULL) {
        say("this process is under Valgrind already, which cannot run under itself; start the "
            "command directly, or give the outer Valgrind --trace-children-skip='*/algprof'");
        return STATUS_NOT_STARTED;
    }
    say("this is part of another 'algprof run', whose directory, settings and options apply");
    execvp(run->options.command[0], run->options.command);
    say("cannot run %s: %s", run->options.command[0], strerror(errno));
    return STATUS_NOT_EXECUTABLE;
}

/* Its sidecar records our descendants already, and a second one would write them there again. */
static bool is_inside_native_run(const struct run *run)
{
    const char *outer = getenv(FORMAT_RUN_DIRECTORY_VARIABLE);
    if (!sidecar_is_present() || outer == NULL || getenv(FORMAT_RUN_ID_VARIABLE) == NULL)
        return false;
    char *ours = realpath(run->options.directory != NULL ? run->options.directory : outer, NULL);
    bool is_same = ours != NULL && text_equal(ours, outer);
    free(ours);
    return is_same;
}

static bool can_run_natively(const struct run *run)
{
    static const char *const per_file_io =
        "needs Valgrind, which keeps the records of each file; leave it out, and --native counts "
        "the bytes and calls of each component";
    static const char *const finding_functions = "Valgrind, which finds the functions; leave out "
                                                 "--native, or report the hooks by libalgprof";
    const struct words *options = &run->options.for_valgrind;
    if (options->count > 0 && text_after(options->items[0], "--io") != NULL)
        say("--io %s", per_file_io);
    else if (options->count > 0 && text_after(options->items[0], "--heap") != NULL)
        say("--heap needs Valgrind, which watches the allocator; leave out --native");
    else if (options->count > 0)
        say("%s is no option of --native; the tool's options and Valgrind's need Valgrind",
            options->items[0]);
    else if (run->options.settings.functions.count > 0)
        say("--function needs %s", finding_functions);
    else if (algprof_settings_have_hooks(&run->settings))
        say("[hooks] need %s", finding_functions);
    else if (algprof_settings_have_io(&run->settings))
        say("[io] %s", per_file_io);
    else
        return true;
    return false;
}

static int run_natively(struct run *run, int *fatal_signal)
{
    if (!claim_make(&run->claim, run->options.directory, run->settings_text))
        return STATUS_NOT_STARTED;
    struct sidecar *sidecar = sidecar_new(&run->settings, run->settings_text != NULL, &run->claim);
    if (sidecar == NULL) {
        claim_withdraw(&run->claim);
        return STATUS_NOT_STARTED;
    }
    offer_gstreamer_tracer();
    set_variable(FORMAT_RUN_ID_VARIABLE, run->claim.run_id);
    set_variable(FORMAT_RUN_DIRECTORY_VARIABLE, run->claim.directory);

    struct progress progress;
    progress_start(&progress, run->claim.directory);
    struct preload preload = preload_begin();
    struct child_end end =
        job_run_native(run->options.command, sidecar, shows_progress(run) ? &progress : NULL);
    preload_end(&preload);
    progress_stop(&progress);

    *fatal_signal = end.signal;
    int status = end.pid > 0 ? summary_print(&run->options, &run->claim, end, sidecar) : end.status;
    sidecar_free(sidecar);
    if (end.pid < 0)
        claim_withdraw(&run->claim);
    return status;
}

/* `fatal_signal` is set if `run` is to die as the job did. */
static int run_job(struct run *run, int *fatal_signal)
{
    bool is_native = run->options.is_native;
    if (!prepare_settings(run) || (is_native && !can_run_natively(run)))
        return STATUS_NOT_STARTED;
    int refusal = program_check(run->options.command[0], is_native);
    if (refusal != 0)
        return refusal;
    if (RUNNING_ON_VALGRIND || is_inside_native_run(run))
        return join_enclosing_run(run);
    event_filter_check(run->settings_text, &run->options);
    if (is_native)
        return run_natively(run, fatal_signal);
    run->tool_directory = install_tool_for_job();
    run->launcher = run->tool_directory != NULL ? install_launcher() : NULL;
    if (run->launcher == NULL ||
        !claim_make(&run->claim, run->options.directory, run->settings_text))
        return STATUS_NOT_STARTED;

    struct child_end end = supervise(run);
    if (end.pid < 0) {
        claim_withdraw(&run->claim);
        return STATUS_NOT_STARTED;
    }
    *fatal_signal = end.signal;
    return summary_print(&run->options, &run->claim, end, NULL);
}

int run_with_options(const struct run_options *options, int *fatal_signal)
{
    struct run run = {.options = *options};
    int status = run_job(&run, fatal_signal);
    claim_release(&run.claim);
    free(run.launcher);
    free(run.tool_directory);
    free(run.settings_text);
    algprof_settings_release(&run.settings);
    return status;
}

static int run_main(int argc, char **argv)
{
    (void)argc;
    struct run_options options = {0};
    int fatal_signal = 0;
    int status = run_options_parse(&options, argv) ? STATUS_OK : STATUS_NOT_STARTED;
    if (status == STATUS_OK && options.wants_help)
        help_print(&command_run, stdout);
    else if (status == STATUS_OK)
        status = run_with_options(&options, &fatal_signal);
    run_options_release(&options);
    if (fatal_signal != 0)
        job_repeat_signal(fatal_signal);
    return status;
}

const struct command command_run = {
    .name = "run",
    .run = run_main,
    .summary = "profile a job",
    .usage = {"algprof run [-c FILE] [-s Key=Value]... [-o DIR] [OPTION]... -- COMMAND..."},
    .description = "Runs a job and its children under the profiler, and exits with the job's "
                   "status. The run is kept in algprof.out.PID, unless -o names another directory.",
    .options = run_option_table,
    .other_heading = "Without --native, any other OPTION goes to the tool or to Valgrind, such as:",
    .other_options = run_valgrind_options,
    .takes_job = true,
    .notes = "After eval \"$(algprof env)\", 'valgrind --tool=algprof --help' lists them all.",
    .print_notes = settings_print_keys,
};
