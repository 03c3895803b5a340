/* SPDX-License-Identifier: MIT */
#include "cli/commands/diagnose/request.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/message.h"
#include "base/quoting.h"
#include "base/text.h"
#include "cli/html/html.h"
#include "dumps/parse/output.h"

#define COMMAND "diagnose"

enum {
    USUAL_FINDINGS = 5,
    LONGEST_BUDGET = 1000000000,
    OPTION_BUDGET = QUERY_OPTION_DB + 1,
    OPTION_HISTORY,
    OPTION_LAUNCHER,
    OPTION_THRESHOLD,
    OPTION_TO_THE_END,
};

static void print_help(void)
{
    printf(
        "usage: algprof diagnose [-o DIR] [OPTION]... -- COMMAND...\n"
        "       algprof diagnose [OPTION]... PATH...\n\n"
        "Finds a job's bottlenecks. The first form RUNS THE JOB MORE THAN ONCE: natively, to\n"
        "see why, where and when it is slow, and then under the profiler, to find the\n"
        "functions, lines and files. The second reads a run, any profile, a stored trial or\n"
        "an earlier diagnosis.\n\n"
        "  -o, --out-dir DIR       for the runs and their logs (default: algprof.diagnosis.PID)\n"
        "  --budget TIME           stop the job to keep within this, such as 90s, 20m or 2h\n"
        "  --to-the-end            let every run finish, as it does without --budget\n"
        "  --launcher WORDS        start each run with this, such as 'mpirun -n 4'\n"
        "  --history PATH          an earlier diagnosis, run or stored trial to start from\n"
        "  --threshold NAME=VALUE  replace one of those below\n\n"
        "  --metric NAME           which of a PATH's metrics is the cost\n"
        "  --raw                   name functions as their symbols do\n"
        "  --top N                 print N findings; 0 is all (default: %d)\n"
        "  --db DATABASE           where a PATH such as trial:7 is stored; see 'algprof db'\n"
        "  --json                  every finding and the whole search, for programs\n"
        "  --html FILE             also write the search as a page, for a browser\n\n"
        "Thresholds:\n",
        USUAL_FINDINGS);
    for (size_t i = 0; i < THRESHOLD_COUNT; i++) {
        const struct threshold_kind *kind = &threshold_kinds[i];
        bool is_share = kind->unit == UNIT_SHARE;
        printf("  %-13s%g%s %s\n", kind->name, kind->usual * (is_share ? 100 : 1),
               is_share ? "%" : "", kind->help);
    }
}

static int take_budget(struct diagnose_request *request, const char *text)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    char *unit = NULL;
    double number = strtod(text, &unit);
    unit += strspn(unit, " ");
    for (size_t i = 0; i < COUNT_OF(units) && number > 0; i++) {
        if (strcasecmp(unit, units[i].name) == 0) {
            request->budget = fmin(number * units[i].seconds, LONGEST_BUDGET);
            return KEEP_GOING;
        }
    }
    return usage_error(COMMAND, "--budget needs a time, such as 90s, 20m or 2h, not '%s'", text);
}

static int take_threshold_value(struct diagnose_request *request, enum threshold threshold,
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
    request->thresholds.of[threshold] = value;
    return KEEP_GOING;
}

static int take_threshold(struct diagnose_request *request, const char *text)
{
    char *value = text_copy(text);
    char *name = strsep(&value, "=");
    struct names choices = {0};
    for (size_t i = 0; i < THRESHOLD_COUNT; i++)
        names_add(&choices, threshold_kinds[i].name);
    uint32_t threshold = names_find(&choices, name);
    int status = threshold == NOT_FOUND
                     ? query_refuse_choice(&request->query, "threshold", name, &choices)
                     : take_threshold_value(request, threshold, value != NULL ? value : "");
    if (threshold != NOT_FOUND)
        names_release(&choices);
    free(name);
    return status;
}

static int take_path(const char **path, const char *option)
{
    if (*path != NULL)
        return usage_error(COMMAND, "%s is given twice", option);
    *path = optarg;
    return optarg[0] != '\0' ? KEEP_GOING : usage_error(COMMAND, "%s needs a value", option);
}

static int take_option(void *context, int option, char **argv)
{
    struct diagnose_request *request = context;
    switch (option) {
    case 'j':
        request->is_json = true;
        return KEEP_GOING;
    case OPTION_TO_THE_END:
        return KEEP_GOING;
    case 'H':
        return take_path(&request->page, "--html");
    case 'o':
        return take_path(&request->directory, "-o");
    case OPTION_HISTORY:
        return take_path(&request->history, "--history");
    case OPTION_BUDGET:
        return take_budget(request, optarg);
    case OPTION_THRESHOLD:
        return take_threshold(request, optarg);
    case OPTION_LAUNCHER:
        return words_add_quoted(&request->launcher, optarg)
                   ? KEEP_GOING
                   : usage_error(COMMAND, "--launcher ends inside a quote: %s", optarg);
    default:
        return query_take_option(&request->query, option, argv);
    }
}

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
    static const struct option known[] = {
        {"out-dir", required_argument, NULL, 'o'},
        {"budget", required_argument, NULL, OPTION_BUDGET},
        {"launcher", required_argument, NULL, OPTION_LAUNCHER},
        {"history", required_argument, NULL, OPTION_HISTORY},
        {"threshold", required_argument, NULL, OPTION_THRESHOLD},
        {"to-the-end", no_argument, NULL, OPTION_TO_THE_END},
        {"json", no_argument, NULL, 'j'},
        OPTION_METRIC,
        OPTION_RAW,
        OPTION_TOP,
        OPTION_HTML,
        OPTION_DB,
        OPTION_HELP,
        OPTIONS_END,
    };
    static const struct query_syntax syntax = {":ho:", known, take_option, print_help};
    *request = (struct diagnose_request){.query = query_for(COMMAND)};
    request->query.top = USUAL_FINDINGS;
    int own = 0;
    while (own < argc && !text_equal(argv[own], "--"))
        own++;
    for (int i = own + 1; i < argc; i++)
        words_add(&request->command, argv[i]);

    int status = query_parse(&syntax, request, own, argv);
    if (status != KEEP_GOING)
        return status;
    request->paths = (const char *const *)argv + optind;
    request->path_count = (size_t)(own - optind);
    return check_form(request, own < argc);
}

void diagnose_request_release(struct diagnose_request *request)
{
    words_release(&request->command);
    words_release(&request->launcher);
}
