/* SPDX-License-Identifier: MIT */
/* What the files that make a trend's page share. script/trend_data.js describes its data. */
#ifndef ALGPROF_CLI_HTML_TREND_H
#define ALGPROF_CLI_HTML_TREND_H

#include "analysis/diff/event_weights.h"
#include "cli/common/db_request.h"
#include "cli/html/page.h"

struct trend {
    struct db_request *db; /* open */
    const struct query *query;
    struct series series; /* of at least one trial */
    size_t metric;
    struct stored_alerts alerts;
    char *rules; /* or NULL */
};

/* Whether --component leaves this one, which is Name.hook, on the page. */
bool trend_shows(const struct trend *trend, const char *component);
/* Writes the page whole or not at all, and says what is wrong, if anything. */
bool html_write_trend(const struct trend *trend, const char *output);

/* As the series names it, or "" if the alert is about the whole trial. */
const char *trend_component_of(const struct stored_alert *alert);
/* A self cost of the series, with its part in events per event; 0 if the key has none. */
amount_t trend_amount(const struct series *series, struct key key, size_t metric);

/* Adds the costs. Sets each trial's largest change from the one before, as a share of a total. */
void trend_add_costs(struct html_page *page, const struct trend *trend, double *moves);
/* Adds the functions that moved at each trial whose weight is not 0, the heaviest first. */
bool trend_add_steps(struct html_page *page, const struct trend *trend, const double *weights);

#endif
