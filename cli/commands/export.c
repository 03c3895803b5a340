/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "analysis/views/path_estimates.h"
#include "analysis/views/path_lines.h"
#include "analysis/views/path_sums.h"
#include "base/message.h"
#include "base/text.h"
#include "cli/common/choice.h"
#include "cli/common/commands.h"
#include "cli/common/destination.h"
#include "cli/common/warnings.h"
#include "dumps/model/paths.h"

enum {
    MOST_PATHS = 100000000,
};

struct request {
    struct query query;
    struct choice choice;
    const struct export_format *format;
    const char *out;
    uint64_t max_paths;
    struct operands paths;
};

static struct keywords list_formats(void)
{
    struct keywords formats = {.noun = "format", .heading = "Formats:"};
    for (size_t i = 0; i < export_format_count; i++)
        keywords_add(&formats, export_formats[i].name, export_formats[i].help);
    return formats;
}

static int take_format(void *place, const struct given_option *given)
{
    uint32_t format = option_choose(given, given->value);
    if (format == NOT_FOUND)
        return STATUS_USAGE;
    *(const struct export_format **)place = &export_formats[format];
    return KEEP_GOING;
}

#define AT(field) offsetof(struct request, field)

static const struct command_option options[] = {
    {"format", "FORMAT", take_format, AT(format), .list_keywords = list_formats,
     .help = "the format to write",
     .manual = "The formats 'folded', 'speedscope' and 'pprof' hold call paths. If the input has "
               "none, they are estimated from the calls."},
    {"output", "OUT", take_text, AT(out), .letter = 'o',
     .help = "the file or directory to write; - is standard output",
     .manual = "The format 'tau' needs a directory, and removes any earlier TAU profiles from it."},
    {"process", "LIST", choice_take_processes, AT(choice),
     .help = "export only these processes, named as in 'algprof report --by process'"},
    {"event", "LIST", choice_take_events, AT(choice),
     .help =
         "export only these events, such as 5,10-20,100-; the run needs DumpAfterEachEvent=True",
     .manual = "The export fails if a dump holds both chosen events and others."},
    {"component", "NAME", take_distinct, AT(choice.components),
     .help =
         "export only the self cost of this component, or of this Component.hook; may be repeated"},
    {"metric", "NAME", take_text, AT(query.metric),
     .help = "export only this metric (default: all, or the first in folded and speedscope)"},
    {"max-paths", "N", take_count, AT(max_paths), .most = MOST_PATHS,
     .help = "keep the N costliest call paths (default: all, or 50000 if they are estimated)",
     .manual = "The cost of the rest goes to frames named " CALL_PATHS_OMITTED
               ". The format 'pprof' keeps every path that was recorded."},
    {.shared = &option_trial_db, .at = AT(query.database)},
    {.shared = &option_own, .at = AT(query.own)},
    {.shared = &option_raw, .at = AT(query.is_raw)},
    {0},
};

static int parse(struct request *request, int argc, char **argv)
{
    int status = options_parse(&command_export, request, argc, argv, &request->paths);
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
    if (request->paths.count == 0)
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

static size_t path_limit(const struct request *request, size_t usual)
{
    return request->max_paths != 0 ? request->max_paths : usual;
}

static void build_paths(struct call_paths *paths, struct profile *profile,
                        const struct request *request, uint32_t metric)
{
    if (paths_are_recorded(profile)) {
        struct path_sums sums;
        path_sums_start(&sums, profile,
                        request->format->has_names_only ? PATHS_BY_NAME : PATHS_BY_FUNCTION);
        for (size_t i = 0; i < profile->costs[BY_PATH].count; i++)
            path_sums_add(&sums, table_at(&profile->costs[BY_PATH], i));
        struct table rows = path_sums_finish(&sums);
        call_paths_from_sums(paths, profile, &rows, metric, path_limit(request, SIZE_MAX));
        table_release(&rows);
    } else {
        call_paths_estimate(paths, profile, metric, path_limit(request, CALL_PATHS_USUAL_LIMIT));
    }
    paths_warn(profile, paths, metric);
    if (paths->negative != 0)
        profile_warn(profile, "a stack cannot have a negative cost, so %" PRId64 " %s are left out",
                     paths->negative, profile->metrics.texts[metric]);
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
    struct table lines = {0};
    struct export_job job = {.profile = profile, .paths = &paths, .path_lines = &lines};
    if (!choose_metrics(&job, request) ||
        !destination_is_safe_for_export(request->out, request->format))
        return false;
    if (request->format->has_paths)
        build_paths(&paths, profile, request, job.metrics[0]);
    if (request->format->has_path_lines) {
        paths_estimate_if_missing(profile, path_limit(request, CALL_PATHS_USUAL_LIMIT));
        lines = path_lines(profile);
    }
    if (costs_are_zero(profile->totals, profile->metrics.count))
        profile_warn(profile, "the export holds no cost");
    bool ok = write_out(&job, request);
    warnings_print(profile, request->query.top);
    table_release(&lines);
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

static int export_main(int argc, char **argv)
{
    struct request request = {.query.top = QUERY_DEFAULT_ROWS};
    choice_init(&request.choice);
    int status = parse(&request, argc, argv);
    if (status == KEEP_GOING) {
        struct profile profile;
        bool ok = load_and_export(&profile, &request, request.paths.words, request.paths.count);
        status = ok ? STATUS_OK : STATUS_FAILED;
        profile_release(&profile);
    }
    choice_release(&request.choice);
    return status;
}

const struct command command_export = {
    .name = "export",
    .run = export_main,
    .summary = "merge profiles, and write them in another tool's format",
    .usage = {"algprof export --format FORMAT -o OUT [OPTION]... PATH..."},
    .description =
        "Merges run directories, dumps or profile files into one profile for another tool.",
    .options = options,
    .operands = OPERANDS_FILES,
};
