/* SPDX-License-Identifier: MIT */
#include <string.h>

#include "base/inputs.h"
#include "base/message.h"
#include "base/text.h"
#include "cli/commands/regress/judging.h"
#include "cli/common/commands.h"
#include "cli/common/destination.h"
#include "cli/render/verdict.h"
#include "dumps/parse/output.h"

enum format {
    FORMAT_JSON,
    FORMAT_JUNIT,
    FORMAT_MARKDOWN,
    FORMAT_COUNT
};

static verdict_renderer *const renderers[FORMAT_COUNT] = {render_verdict_json, render_verdict_junit,
                                                          render_verdict_markdown};

struct request {
    struct db_request db;
    const char *baseline;
    const char *rules;
    bool is_quiet;                   /* it sends no alerts */
    verdict_renderer *shown;         /* on standard output; NULL is text */
    const char *files[FORMAT_COUNT]; /* or NULL */
    const char *after_format;        /* the word after a format that names no file */
    const char *const *paths;
    size_t path_count;
};

static void print_help(void)
{
    printf(
        "usage: algprof regress --project P --experiment E [OPTION]... PATH...\n"
        "       algprof regress --baseline PATH [OPTION]... PATH...\n\n"
        "Compares a run with an experiment's history, or with one other run, and names the\n"
        "components that grew and the functions or files that explain it. Without rules,\n"
        "counts may grow by %d%% per event, and times by what their spread allows.\n\n"
        "  --project P, --experiment E  whose trials are the history\n"
        "  --db DATABASE      an SQLite file or a postgresql:// URL (default: ALGPROF_DB, or\n"
        "                     else " DB_DEFAULT_FILE ")\n"
        "  --baseline PATH    compare with this run, and need no database\n"
        "  --rules FILE       limits by component and metric, and whom to alert\n"
        "  --no-alerts        send none, whatever the rules say\n"
        "  --json[=FILE]      for programs\n"
        "  --junit[=FILE]     JUnit XML, for a CI's test report\n"
        "  --markdown[=FILE]  short, for a merge request\n\n"
        "A format with a FILE is written besides the text, and one without in its place.\n\n"
        "Exit status: 0 if it passed or there is no history yet; 3 on a regression; 1 if the\n"
        "runs are not comparable, a component vanished, or on failure; 2 on bad usage or rules,\n"
        "such as a rule that matches nothing.\n",
        RULES_DEFAULT_PERCENT);
}

static int take_format(struct request *request, enum format format, char **argv)
{
    if (optarg != NULL && !text_equal(optarg, OUTPUT_STANDARD)) {
        request->files[format] = optarg;
        return optarg[0] != '\0' ? KEEP_GOING
                                 : usage_error("regress", "%s needs a file", argv[optind - 1]);
    }
    if (request->shown != NULL && request->shown != renderers[format])
        return usage_error("regress", "only one format can go to standard output; give the others "
                                      "a file, as in --junit=FILE");
    request->shown = renderers[format];
    request->after_format = argv[optind];
    return KEEP_GOING;
}

static int take_option(void *context, int option, char **argv)
{
    struct request *request = context;
    switch (option) {
    case 'B':
        request->baseline = optarg;
        return KEEP_GOING;
    case 'R':
        request->rules = optarg;
        return KEEP_GOING;
    case 'q':
        request->is_quiet = true;
        return KEEP_GOING;
    case 'j':
        return take_format(request, FORMAT_JSON, argv);
    case 'u':
        return take_format(request, FORMAT_JUNIT, argv);
    case 'k':
        return take_format(request, FORMAT_MARKDOWN, argv);
    default:
        return db_take_option(&request->db, option, argv);
    }
}

static int check_files(const struct request *request)
{
    const char *word = request->after_format;
    const char *ending = word != NULL && word[0] != '-' ? strrchr(word, '.') : NULL;
    if (ending != NULL && request->path_count > 1 &&
        (text_equal(ending, ".xml") || text_equal(ending, ".json") || text_equal(ending, ".md")))
        return usage_error("regress", "to write %s, join it to its option with '='", word);
    inputs_add(request->baseline);
    inputs_add(request->rules);
    for (size_t i = 0; i < request->path_count; i++)
        inputs_add(request->paths[i]);
    for (enum format format = 0; format < FORMAT_COUNT; format++) {
        if (request->files[format] != NULL && !destination_is_safe_among(request->files, format))
            return STATUS_USAGE;
    }
    return KEEP_GOING;
}

static int check_request(const struct request *request)
{
    bool has_experiment = request->db.in.project != NULL || request->db.in.experiment != NULL;
    if (has_experiment == (request->baseline != NULL))
        return usage_error("regress", "give either --project and --experiment, or --baseline");
    if (request->path_count == 0)
        return usage_error("regress", "give the run or profile to judge");
    int status = has_experiment ? db_require_experiment(&request->db) : KEEP_GOING;
    return status != KEEP_GOING ? status : check_files(request);
}

static int parse(struct request *request, int argc, char **argv)
{
    static const struct option options[] = {
        OPTION_DB,
        OPTION_PROJECT,
        OPTION_EXPERIMENT,
        {"baseline", required_argument, NULL, 'B'},
        {"rules", required_argument, NULL, 'R'},
        {"no-alerts", no_argument, NULL, 'q'},
        {"json", optional_argument, NULL, 'j'},
        {"junit", optional_argument, NULL, 'u'},
        {"markdown", optional_argument, NULL, 'k'},
        OPTION_HELP,
        OPTIONS_END,
    };
    static const struct query_syntax syntax = {":h", options, take_option, print_help};
    int status = query_parse(&syntax, request, argc, argv);
    if (status != KEEP_GOING)
        return status;
    request->paths = (const char *const *)argv + optind;
    request->path_count = (size_t)(argc - optind);
    return check_request(request);
}

static bool write_file(const struct request *request, enum format format,
                       const struct verdict *verdict)
{
    const char *path = request->files[format];
    /* Again, since only now are all the files of the runs known. */
    if (!destination_is_safe_among(request->files, format))
        return false;
    struct output output;
    if (output_open_file(&output, path))
        renderers[format](verdict, output.stream);
    int error = output_finish(&output);
    if (error != 0)
        say("cannot write %s: %s", path, strerror(error));
    return error == 0;
}

static int tell(const struct request *request, const struct rules *rules,
                const struct verdict *verdict)
{
    bool is_written = true;
    (request->shown != NULL ? request->shown : render_verdict_text)(verdict, stdout);
    fflush(stdout);
    for (enum format format = 0; format < FORMAT_COUNT; format++) {
        if (request->files[format] != NULL)
            is_written &= write_file(request, format, verdict);
    }
    if (!request->is_quiet)
        judging_alert(&rules->alerts, verdict);
    int status = judging_status(verdict);
    return status == STATUS_OK && !is_written ? STATUS_FAILED : status;
}

static int judge(struct request *request, const struct rules *rules)
{
    struct verdict verdict = {0};
    bool is_judged =
        request->baseline != NULL
            ? judge_paths_against(&request->db, request->baseline, rules, request->paths,
                                  request->path_count, &verdict)
            : judge_paths(&request->db, rules, request->paths, request->path_count, &verdict);
    int status = is_judged ? tell(request, rules, &verdict) : STATUS_FAILED;
    verdict_release(&verdict);
    return status;
}

int command_regress(int argc, char **argv)
{
    struct request request = {.db = db_request_for("regress")};
    int status = parse(&request, argc, argv);
    if (status == KEEP_GOING) {
        struct rules rules;
        status = judging_load_rules(&rules, request.rules) ? judge(&request, &rules) : STATUS_USAGE;
        rules_release(&rules);
    }
    db_request_release(&request.db);
    return status;
}
