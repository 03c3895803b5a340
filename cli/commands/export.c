/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "analysis/views/call_paths.h"
#include "base/message.h"
#include "base/text.h"
#include "cli/common/choice.h"
#include "cli/common/commands.h"
#include "cli/common/destination.h"
#include "cli/common/warnings.h"

enum {
    DEFAULT_PATHS = 50000,
    MOST_PATHS = 100000000,
};

struct request {
    struct query query;
    struct choice choice;
    const struct export_format *format;
    const char *out;
    uint64_t max_paths;
};

static void print_help(void)
{
    printf("usage: algprof export --format FORMAT -o OUT [OPTION]... PATH...\n\n"
           "Merges run directories, dumps or profile files into one profile for another tool.\n\n"
           "  --format FORMAT   what to write, of those below\n"
           "  -o, --output OUT  the file, or directory, to write; - is standard output\n"
           "  --process LIST    only these processes, as 'report --by process' names them\n"
           "  --event LIST      only these events, such as 5,10-20; needs DumpAfterEachEvent\n"
           "  --component NAME  only the self cost of this component, or Component.hook;\n"
           "                    may be repeated\n"
           "  --metric NAME     only this metric (default: all, or the first for call paths)\n"
           "  --max-paths N     keep the N costliest call paths (default: %d)\n"
           "  --db DATABASE     where a PATH such as trial:7 is stored; see 'algprof db'\n"
           "  --raw             functions as the compiler made and named them\n\n"
           "Formats:\n",
           DEFAULT_PATHS);
    for (size_t i = 0; i < export_format_count; i++)
        printf("  %-12s%s\n", export_formats[i].name, export_formats[i].help);
}

static int choose_format(struct request *request, const char *name)
{
    for (size_t i = 0; i < export_format_count; i++) {
        request->format = &export_formats[i];
        if (text_equal(request->format->name, name))
            return KEEP_GOING;
    }
    struct names formats = {0};
    for (size_t i = 0; i < export_format_count; i++)
        names_add(&formats, export_formats[i].name);
    return query_refuse_choice(&request->query, "format", name, &formats);
}

static int take_option(void *context, int option, char **argv)
{
    struct request *request = context;
    switch (option) {
    case 'f':
        return choose_format(request, optarg);
    case 'o':
        request->out = optarg;
        return KEEP_GOING;
    case 'p':
        return choice_add_processes(&request->choice, &request->query, optarg);
    case 'e':
        return choice_add_events(&request->choice, &request->query, optarg);
    case 'c':
        names_add(&request->choice.components, optarg);
        return KEEP_GOING;
    case 'n':
        if (text_to_number(optarg, &request->max_paths) && request->max_paths > 0 &&
            request->max_paths <= MOST_PATHS)
            return KEEP_GOING;
        return usage_error("export", "--max-paths needs a number from 1 to %d, not '%s'",
                           MOST_PATHS, optarg);
    default:
        return query_take_option(&request->query, option, argv);
    }
}

static int parse(struct request *request, int argc, char **argv)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},
        {"output", required_argument, NULL, 'o'},
        {"process", required_argument, NULL, 'p'},
        {"event", required_argument, NULL, 'e'},
        {"max-paths", required_argument, NULL, 'n'},
        OPTION_COMPONENT,
        OPTION_METRIC,
        OPTION_RAW,
        OPTION_DB,
        OPTION_HELP,
        OPTIONS_END,
    };
    static const struct query_syntax syntax = {":ho:", options, take_option, print_help};
    int status = query_parse(&syntax, request, argc, argv);
    if (status != KEEP_GOING)
        return status;
    if (request->format == NULL)
        return usage_error("export", "choose a format with --format");
    if (request->out == NULL || request->out[0] == '\0')
        return usage_error("export", "say where to write with -o");
    if (request->format->list_stale != NULL && text_equal(request->out, OUTPUT_STANDARD))
        return usage_error("export", "--format %s writes a directory, so -o must name one",
                           request->format->name);
    if (request->format->is_trace && request->query.metric != NULL)
        return usage_error("export", "--format %s has no metrics to choose from",
                           request->format->name);
    if (optind == argc)
        return usage_error("export", "give a run directory or a profile file");
    return KEEP_GOING;
}

static bool choose_metrics(struct export_job *job, const struct request *request)
{
    size_t known = job->profile->metrics.count;
    if (known == 0) {
        say("there is nothing to export: no process recorded any metric");
        return false;
    }
    uint32_t first = query_metric(&request->query, job->profile);
    job->metric_count = request->query.metric != NULL || request->format->has_paths ? 1 : known;
    for (uint32_t i = 0; i < job->metric_count; i++)
        job->metrics[i] = first + i;
    return first != NOT_FOUND;
}

static void warn_of_paths(struct profile *profile, const struct call_paths *paths, uint32_t metric)
{
    const char *name = profile->metrics.texts[metric];
    if (paths->is_estimated)
        profile_warn(profile, "note: call paths are estimated from the costs of single calls");
    if (paths->omitted != 0)
        profile_warn(profile,
                     "%" PRId64 " of %" PRId64 " %s are under " CALL_PATHS_OMITTED
                     ", on paths beyond --max-paths or %d frames",
                     paths->omitted, paths->nodes[0].total, name, CALL_PATHS_MAX_DEPTH);
    if (paths->negative != 0)
        profile_warn(profile, "a stack cannot have a negative cost, so %" PRId64 " %s are left out",
                     paths->negative, name);
}

static bool write_out(const struct export_job *job, const struct request *request)
{
    const struct export_format *format = request->format;
    struct output output;
    /* At a limit on a file's size, the write then fails, and the partial file is removed. */
    signal(SIGXFSZ, SIG_IGN);
    if (format->list_stale != NULL
            ? output_open_directory(&output, request->out, format->list_stale)
            : output_open_file(&output, request->out))
        format->write(job, &output);
    int error = output_finish(&output);
    if (job->trace != NULL && job->trace->error.message[0] != '\0')
        say("%s", job->trace->error.message);
    else if (error != 0)
        say("cannot write %s: %s",
            text_equal(request->out, OUTPUT_STANDARD) ? "to standard output" : request->out,
            strerror(error));
    return error == 0;
}

static bool export_profile(struct profile *profile, const struct request *request)
{
    struct call_paths paths = {0};
    struct export_job job = {.profile = profile, .paths = &paths};
    if (!choose_metrics(&job, request) ||
        !destination_is_safe_for_export(request->out, request->format))
        return false;
    if (request->format->has_paths) {
        call_paths_build(&paths, profile, job.metrics[0], CALL_PATHS_ALL, request->max_paths);
        warn_of_paths(profile, &paths, job.metrics[0]);
    }
    if (costs_are_zero(profile->totals, profile->metrics.count))
        profile_warn(profile, "the export holds no cost");
    bool ok = write_out(&job, request);
    warnings_print(profile, request->query.top);
    call_paths_release(&paths);
    return ok;
}

static bool export_traces(struct profile *profile, struct request *request)
{
    struct export_trace trace = {
        .profile = profile, .wants = choice_wants_operation, .context = &request->choice};
    if (!destination_is_safe_for_export(request->out, request->format) ||
        !write_out(&(struct export_job){.profile = profile, .trace = &trace}, request))
        return false;
    if (trace.written == 0)
        profile_warn(profile, "the export holds no operation");
    warnings_print(profile, request->query.top);
    return true;
}

static bool load_and_export(struct profile *profile, struct request *request,
                            const char *const *paths, size_t count)
{
    struct choice *choice = &request->choice;
    if (request->format->is_trace)
        return choice_load_traces(choice, &request->query, profile, paths, count) &&
               export_traces(profile, request);
    return choice_load(choice, &request->query, profile, request->format->dimensions, paths,
                       count) &&
           export_profile(profile, request);
}

int command_export(int argc, char **argv)
{
    struct request request = {.query = query_for("export"), .max_paths = DEFAULT_PATHS};
    choice_init(&request.choice);
    int status = parse(&request, argc, argv);
    if (status == KEEP_GOING) {
        struct profile profile;
        bool ok = load_and_export(&profile, &request, (const char *const *)argv + optind,
                                  (size_t)(argc - optind));
        status = ok ? STATUS_OK : STATUS_FAILED;
        profile_release(&profile);
    }
    choice_release(&request.choice);
    return status;
}
