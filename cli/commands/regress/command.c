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
    struct operands paths;
};

static int take_format(void *place, const struct given_option *given)
{
    struct request *request = place;
    enum format format = given->option->variant;
    if (given->value != NULL && !text_equal(given->value, OUTPUT_STANDARD)) {
        request->files[format] = given->value;
        return given->value[0] != '\0' ? KEEP_GOING
                                       : usage_error("regress", "%s needs a file", given->rest[-1]);
    }
    if (request->shown != NULL && request->shown != renderers[format])
        return usage_error("regress", "only one format can go to standard output; give the others "
                                      "a file, as in --junit=FILE");
    request->shown = renderers[format];
    request->after_format = given->rest[0];
    return KEEP_GOING;
}

#define AT(field) offsetof(struct request, field)

static const struct command_option options[] = {
    {.shared = &option_project, .at = AT(db.in.project)},
    {.shared = &option_experiment, .at = AT(db.in.experiment)},
    {.shared = &option_db, .at = AT(db.location)},
    {"baseline", "PATH", take_text, AT(baseline),
     .help = "compare with this run, and not with an experiment's trials; this needs no database"},
    {"rules", "FILE", take_text, AT(rules),
     .help = "the file that sets limits by component and metric, and says whom to alert"},
    {"no-alerts", NULL, take_flag, AT(is_quiet), .help = "send no alerts, whatever the rules say"},
    {"json", "FILE", take_format, .form = VALUE_OPTIONAL, .variant = FORMAT_JSON,
     .help = "write JSON",
     .heading =
         "Each format goes to its FILE. Without a FILE, it is printed in place of the text:"},
    {"junit", "FILE", take_format, .form = VALUE_OPTIONAL, .variant = FORMAT_JUNIT,
     .help = "write JUnit XML, for the test report of a CI system"},
    {"markdown", "FILE", take_format, .form = VALUE_OPTIONAL, .variant = FORMAT_MARKDOWN,
     .help = "write a short summary in Markdown, for a merge request"},
    {0},
};

static int check_files(const struct request *request)
{
    const char *word = request->after_format;
    const char *ending = word != NULL && word[0] != '-' ? strrchr(word, '.') : NULL;
    if (ending != NULL && request->paths.count > 1 &&
        (text_equal(ending, ".xml") || text_equal(ending, ".json") || text_equal(ending, ".md")))
        return usage_error("regress", "to write %s, join it to its option with '='", word);
    inputs_add(request->baseline);
    inputs_add(request->rules);
    for (size_t i = 0; i < request->paths.count; i++)
        inputs_add(request->paths.words[i]);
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
    if (request->paths.count == 0)
        return usage_error("regress", "give the run or profile to judge");
    int status = has_experiment ? db_require_experiment(&request->db) : KEEP_GOING;
    return status != KEEP_GOING ? status : check_files(request);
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

static int write_and_alert(const struct request *request, const struct rules *rules,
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
    bool is_judged = request->baseline != NULL
                         ? judge_paths_against(&request->db, request->baseline, rules,
                                               request->paths.words, request->paths.count, &verdict)
                         : judge_paths(&request->db, rules, request->paths.words,
                                       request->paths.count, &verdict);
    int status = is_judged ? write_and_alert(request, rules, &verdict) : STATUS_FAILED;
    verdict_release(&verdict);
    return status;
}

static int regress_main(int argc, char **argv)
{
    struct request request = {.db.command = "regress"};
    int status = options_parse(&command_regress, &request, argc, argv, &request.paths);
    if (status == KEEP_GOING)
        status = check_request(&request);
    if (status == KEEP_GOING) {
        struct rules rules;
        status = judging_load_rules(&rules, request.rules) ? judge(&request, &rules) : STATUS_USAGE;
        rules_release(&rules);
    }
    db_request_release(&request.db);
    return status;
}

static void print_notes(FILE *stream)
{
    fprintf(stream,
            "Without rules, a count may grow by %d%% per event. The limit for a time depends on\n"
            "how much it varies from run to run.\n\n"
            "Exit status:\n"
            "  0  the run passed, or there is no history yet\n"
            "  1  the runs are not comparable, a component vanished, or something failed\n"
            "  2  bad usage or bad rules, such as a rule that matches nothing\n"
            "  3  there is a regression\n",
            RULES_DEFAULT_PERCENT);
}

const struct command command_regress = {
    .name = "regress",
    .run = regress_main,
    .summary = "fail if a component costs more than it used to",
    .usage = {"algprof regress --project P --experiment E [OPTION]... PATH...",
              "algprof regress --baseline PATH [OPTION]... PATH..."},
    .description =
        "Compares a run with the earlier trials of an experiment, or with one other run. It names "
        "the components whose cost grew, and the functions or files that explain the growth.",
    .options = options,
    .operands = OPERANDS_FILES,
    .print_notes = print_notes,
};
