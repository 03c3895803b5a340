/* SPDX-License-Identifier: MIT */
/* algprof db trend */
#include <stdlib.h>

#include "base/message.h"
#include "base/status.h"
#include "base/text.h"
#include "cli/html/html.h"
#include "cli/html/trend.h"

enum {
    DEFAULT_TRIALS = 1000
};

struct request {
    struct db_request db;
    struct query query;
    const char *output;
    uint64_t last;
};

static void print_help(void)
{
    printf("usage: algprof db trend --project P --experiment E --html FILE [OPTION]...\n\n"
           "Writes a page with each component's history, the alerts, the rules in force, and the\n"
           "functions that moved at each step.\n\n"
           "  --html FILE       the page; - is standard output\n"
           "  --project P, --experiment E  whose trials it shows\n"
           "  --db DATABASE     an SQLite file or a postgresql:// URL (default: ALGPROF_DB, or\n"
           "                    else " DB_DEFAULT_FILE ")\n"
           "  --last N          how many of the newest trials (default: %d)\n"
           "  --component NAME  only this component, or this Component.hook\n"
           "  --metric NAME     the metric that the page opens with\n"
           "  --raw             functions as the compiler made and named them, unshortened\n",
           DEFAULT_TRIALS);
}

static int take_option(void *context, int option, char **argv)
{
    struct request *request = context;
    switch (option) {
    case 'H':
        request->output = optarg;
        return KEEP_GOING;
    case 'n':
        if (text_to_number(optarg, &request->last) && request->last > 0 &&
            request->last <= INT32_MAX)
            return KEEP_GOING;
        return usage_error(request->db.command, "--last needs a number above 0, not '%s'", optarg);
    case 'c':
    case 'm':
    case 'r':
        return query_take_option(&request->query, option, argv);
    default:
        return db_take_option(&request->db, option, argv);
    }
}

static int parse(struct request *request, int argc, char **argv)
{
    static const struct option options[] = {
        OPTION_HTML,      OPTION_DB,     OPTION_PROJECT, OPTION_EXPERIMENT,
        OPTION_COMPONENT, OPTION_METRIC, OPTION_RAW,     {"last", required_argument, NULL, 'n'},
        OPTION_HELP,      OPTIONS_END,
    };
    static const struct query_syntax syntax = {":h", options, take_option, print_help};
    int status = query_parse(&syntax, request, argc, argv);
    if (status != KEEP_GOING)
        return status;
    if (optind < argc)
        return usage_error(request->db.command, "'%s' is not an option", argv[optind]);
    if (request->output == NULL)
        return usage_error(request->db.command, "give the page's name with --html FILE");
    return db_require_experiment(&request->db);
}

static bool finds_choices(struct trend *trend)
{
    const struct series *series = &trend->series;
    const struct query *query = trend->query;
    trend->metric = query->metric != NULL ? names_find(&series->metrics, query->metric) : 0;
    if (trend->metric >= series->metrics.count) {
        char *metrics = names_join(&series->metrics, " ");
        say("no trial has that metric; they have: %s", metrics);
        free(metrics);
        return false;
    }
    for (size_t i = 0; i < series->components.count; i++) {
        if (trend_shows(trend, series->components.texts[i]))
            return true;
    }
    if (query->component != NULL)
        say("no trial has the component '%s'; 'algprof db show' lists a trial's", query->component);
    return query->component == NULL;
}

static int write_trend(struct request *request, struct trend *trend)
{
    struct db_request *db = &request->db;
    struct trial_filter filter = {.in = db->in, .last = request->last};
    if (!db_open(db, STORE_READ))
        return STATUS_FAILED;
    if (!store_series(db->store, filter, &trend->series) ||
        !store_list_alerts(db->store, filter, &trend->alerts) ||
        !store_rules(db->store, filter, &trend->rules))
        return db_failure(db);
    if (trend->series.trials.count == 0) {
        say("%s has no trial of the experiment '%s' in the project '%s'; 'algprof db list' shows "
            "what it has",
            store_name(db->store), db->in.experiment, db->in.project);
        return STATUS_FAILED;
    }
    return finds_choices(trend) && html_write_trend(trend, request->output) ? STATUS_OK
                                                                            : STATUS_FAILED;
}

int command_db_trend(int argc, char **argv)
{
    struct request request = {
        .db = db_request_for("db trend"), .query = query_for("db trend"), .last = DEFAULT_TRIALS};
    struct trend trend = {.db = &request.db, .query = &request.query};
    int status = parse(&request, argc, argv);
    if (status == KEEP_GOING)
        status = write_trend(&request, &trend);
    free(trend.rules);
    stored_alerts_release(&trend.alerts);
    series_release(&trend.series);
    db_request_release(&request.db);
    return status;
}
