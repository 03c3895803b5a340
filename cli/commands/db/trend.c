/* SPDX-License-Identifier: MIT */
/* `db trend`. */
#include <stdlib.h>

#include "base/message.h"
#include "base/status.h"
#include "cli/commands/db/arguments.h"
#include "cli/commands/db/subcommands.h"
#include "cli/html/trend.h"

enum {
    DEFAULT_TRIALS = 1000
};

static const struct command_option options[] = {
    {.shared = &option_project, .at = DB_AT(db.in.project)},
    {.shared = &option_experiment, .at = DB_AT(db.in.experiment)},
    {"html", "FILE", take_text, DB_AT(page), .help = "the page to write; - is standard output"},
    {"last", "N", take_count, DB_AT(last), .initial = DEFAULT_TRIALS, .most = INT32_MAX,
     .help = "show the N newest trials"},
    {.shared = &option_component, .at = DB_AT(query.component)},
    {"metric", "NAME", take_text, DB_AT(query.metric),
     .help = "the metric that the page shows first"},
    {.shared = &option_raw, .at = DB_AT(query.is_raw)},
    {.shared = &option_db, .at = DB_AT(db.location)},
    {0},
};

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

static int write_trend(struct db_arguments *arguments, struct trend *trend)
{
    struct db_request *db = &arguments->db;
    struct trial_filter filter = {.in = db->in, .last = arguments->last};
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
    return finds_choices(trend) && html_write_trend(trend, arguments->page) ? STATUS_OK
                                                                            : STATUS_FAILED;
}

static int show_trend(struct db_arguments *arguments)
{
    struct db_request *db = &arguments->db;
    if (arguments->operands.count > 0)
        return usage_error(db->command, "'%s' is not an option", arguments->operands.words[0]);
    if (arguments->page == NULL)
        return usage_error(db->command, "give the page's name with --html FILE");
    struct trend trend = {.db = db, .query = &arguments->query};
    int status = db_require_experiment(db);
    if (status == KEEP_GOING)
        status = write_trend(arguments, &trend);
    free(trend.rules);
    stored_alerts_release(&trend.alerts);
    series_release(&trend.series);
    return status;
}

static int trend_main(int argc, char **argv)
{
    return db_arguments_run(&command_db_trend, show_trend, argc, argv);
}

const struct command command_db_trend = {
    .name = "db trend",
    .run = trend_main,
    .summary = "write a web page of an experiment's history",
    .usage = {"algprof db trend --project P --experiment E --html FILE [OPTION]..."},
    .description =
        "Writes one self-contained web page. It has each component's history, the alerts, the "
        "rules that apply, and the functions whose cost changed at each step.",
    .options = options,
};
