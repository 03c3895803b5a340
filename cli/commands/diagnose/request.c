/* SPDX-License-Identifier: MIT */
#include "cli/commands/diagnose/request.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/message.h"
#include "base/text.h"
#include "cli/common/commands.h"
#include "dumps/parse/output.h"

#define COMMAND "diagnose"

enum {
    DEFAULT_FINDINGS = 5,
    LONGEST_BUDGET = 1000000000,
};

static struct keywords list_thresholds(void)
{
    struct keywords thresholds = {.noun = "threshold", .heading = "Thresholds:"};
    for (size_t i = 0; i < THRESHOLD_COUNT; i++) {
        const struct threshold_kind *kind = &threshold_kinds[i];
        bool is_share = kind->unit == UNIT_SHARE;
        char *meaning = text_format("%s (default: %g%s)", kind->help,
                                    kind->usual * (is_share ? 100 : 1), is_share ? "%" : "");
        keywords_add(&thresholds, kind->name, meaning);
        free(meaning);
    }
    return thresholds;
}

static int take_budget(void *place, const struct given_option *given)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    const char *text = given->value;
    char *unit = NULL;
    double number = strtod(text, &unit);
    unit += strspn(unit, " ");
    for (size_t i = 0; i < COUNT_OF(units) && number > 0; i++) {
        if (strcasecmp(unit, units[i].name) == 0) {
            *(double *)place = fmin(number * units[i].seconds, LONGEST_BUDGET);
            return KEEP_GOING;
        }
    }
    return usage_error(COMMAND, "--budget needs a time, such as 90s, 20m or 2h, not '%s'", text);
}

static int take_threshold_value(struct thresholds *thresholds, enum threshold threshold,
                                const char *text)
{
    const struct threshold_kind *kind = &threshold_kinds[threshold];
    char *end = NULL;
    double value = strtod(text, &end);
    if (kind->unit == UNIT_SHARE && text_equal(end, "%"))
        value /= 100;
    else if (*end != '\0')
        value = NAN;
    if (!threshold_admits(threshold, value))
        return usage_error(
            COMMAND, "the threshold %s needs %s, not '%s'", kind->name,
            kind->unit == UNIT_SHARE ? "a share, such as 25% or 0.25" : "a number from 1 up", text);
    thresholds->of[threshold] = value;
    return KEEP_GOING;
}

static int take_threshold(void *place, const struct given_option *given)
{
    char *value = text_copy(given->value);
    char *name = strsep(&value, "=");
    uint32_t threshold = option_choose(given, name);
    int status = threshold == NOT_FOUND
                     ? STATUS_USAGE
                     : take_threshold_value(place, threshold, value != NULL ? value : "");
    free(name);
    return status;
}

static int take_path(void *place, const struct given_option *given)
{
    if (*(const char **)place != NULL)
        return usage_error(COMMAND, "%s is given twice", given->name);
    return take_name(place, given);
}

#define AT(field) offsetof(struct diagnose_request, field)

const struct command_option diagnose_option_table[] = {
    {"out-dir", "DIR", take_path, AT(directory), .letter = 'o',
     .help = "keep the runs and the job's output here (default: algprof.diagnosis.PID)",
     .manual = "The files diagnosis.json and diagnosis.html are written there too."},
    {"budget", "TIME", take_budget, AT(budget),
     .help = "take no longer than this, such as 90s, 20m or 2h, and stop the job if need be",
     .manual =
         "Stopping the job can cut its output files short. Whatever is left untested is listed."},
    {"to-the-end", .help = "has no effect, since every run finishes unless --budget is given"},
    {"launcher", "WORDS", take_quoted, AT(launcher),
     .help = "start each run with these words, such as 'mpirun -n 4'"},
    {"history", "PATH", take_path, AT(history),
     .help = "start from this earlier diagnosis, run or stored trial",
     .manual = "Its bottlenecks are examined first. They need no rerun if neither they nor the "
               "code have changed."},
    {"threshold", "NAME=VALUE", take_threshold, AT(thresholds), .list_keywords = list_thresholds,
     .help = "change one of the thresholds below"},
    {"metric", "NAME", take_text, AT(query.metric),
     .help = "take this metric of a PATH as the cost"},
    {.shared = &option_raw, .at = AT(query.is_raw)},
    {"top", "N", take_number, AT(query.top), .initial = DEFAULT_FINDINGS,
     .help = "print N findings; 0 prints all"},
    {.shared = &option_trial_db, .at = AT(query.database)},
    {"json", NULL, take_flag, AT(is_json),
     .help = "print every finding, and all that was tested, as JSON"},
    {"html", "FILE", take_path, AT(page),
     .help = "also write the findings, and all that was tested, as a web page"},
    {0},
};

static int check_form(const struct diagnose_request *request, bool has_dashes)
{
    const char *for_job = request->directory != NULL    ? "-o"
                          : request->budget > 0         ? "--budget"
                          : request->launcher.count > 0 ? "--launcher"
                                                        : NULL;
    if (request->is_json && request->page != NULL && text_equal(request->page, OUTPUT_STANDARD))
        return usage_error(COMMAND, "--json and --html cannot both go to standard output");
    if (has_dashes && request->path_count > 0)
        return usage_error(COMMAND, "give PATHs or a command, not both: '%s' stands before --",
                           request->paths[0]);
    if (has_dashes && request->command.count == 0)
        return usage_error(COMMAND, "the command to run is missing");
    if (has_dashes && request->query.metric != NULL)
        return usage_error(COMMAND, "--metric is for a PATH; a job is judged by its time");
    if (!has_dashes && for_job != NULL)
        return usage_error(COMMAND, "%s is for running a job, whose command follows --", for_job);
    if (!has_dashes && request->path_count == 0)
        return usage_error(COMMAND, "give -- and a command to run, or a run to diagnose");
    return KEEP_GOING;
}

int diagnose_request_parse(struct diagnose_request *request, int argc, char **argv)
{
    *request = (struct diagnose_request){0};
    struct operands operands;
    int status = options_parse(&command_diagnose, request, argc, argv, &operands);
    if (status != KEEP_GOING)
        return status;
    words_add_all(&request->command, operands.job);
    request->paths = operands.words;
    request->path_count = operands.count;
    return check_form(request, operands.job != NULL);
}

void diagnose_request_release(struct diagnose_request *request)
{
    words_release(&request->command);
    words_release(&request->launcher);
}
