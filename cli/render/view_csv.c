/* SPDX-License-Identifier: MIT */
#include <inttypes.h>
#include <stdlib.h>

#include "analysis/views/balance.h"
#include "analysis/views/cycles.h"
#include "base/escape.h"
#include "cli/render/io.h"
#include "cli/render/path_rows.h"
#include "cli/render/view.h"

static void put_text(FILE *stream, const char *separator, const char *text)
{
    char *field = escape_csv(text);
    fprintf(stream, "%s%s", separator, field);
    free(field);
}

static void put_metric_titles(FILE *stream, const struct names *metrics, const char *prefix)
{
    for (size_t i = 0; i < metrics->count; i++) {
        char *title = text_format("%s_%s", prefix, metrics->texts[i]);
        put_text(stream, ",", title);
        free(title);
    }
}

static void put_balance_titles(FILE *stream, const struct names *metrics)
{
    static const char *const prefixes[] = {"self_mean",      "self_min",      "self_max",
                                           "inclusive_mean", "inclusive_min", "inclusive_max"};
    fputs(",worker_kind,workers", stream);
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        put_metric_titles(stream, metrics, prefixes[i]);
}

static void put_titles(FILE *stream, const struct view *view, const struct cycle_model *cycles)
{
    const struct names *metrics = &view->profile->metrics;
    fputs("name,calls", stream);
    put_metric_titles(stream, metrics, "self");
    put_metric_titles(stream, metrics, "inclusive");
    if (cycles->applies)
        fputs(",self_" CYCLES_NAME ",inclusive_" CYCLES_NAME, stream);
    for (size_t i = 0; view->kind->fields[i] != NULL; i++)
        put_text(stream, ",", view->kind->fields[i]);
    if (view->kind->dimension == BY_COMPONENT) {
        fputs(",events", stream);
        put_metric_titles(stream, metrics, "median");
        put_metric_titles(stream, metrics, "p95");
        put_metric_titles(stream, metrics, "max");
        fputs(",dearest_event,dearest_process", stream);
    }
    if (view->kind->dimension == BY_FILE)
        render_pattern_titles(stream);
    if (view->balance != NULL)
        put_balance_titles(stream, metrics);
    fputc('\n', stream);
}

static void put_costs(FILE *stream, const cost_t *costs, size_t width)
{
    for (size_t i = 0; i < width; i++)
        fprintf(stream, ",%" PRId64, costs[i]);
}

static void put_spread(FILE *stream, const struct row *row, size_t width)
{
    const struct spread *spread = row->spread;
    fprintf(stream, ",%zu", spread != NULL ? spread->events : 0);
    if (spread == NULL) {
        for (size_t i = 0; i < 3 * width + 2; i++)
            fputc(',', stream);
        return;
    }
    put_costs(stream, spread->median, width);
    put_costs(stream, spread->p95, width);
    put_costs(stream, spread->max, width);
    fprintf(stream, ",%" PRIu64, spread->costliest_event);
    put_text(stream, ",", row->costliest_process);
}

/* The heap's growth is not known by worker. */
static void put_ranges(FILE *stream, const struct range *ranges, const struct profile *profile)
{
    size_t width = profile->metrics.count;
    for (size_t i = 0; i < 3 * width; i++) {
        size_t metric = i % width;
        fputc(',', stream);
        if (ranges == NULL || profile_is_growth(profile, metric))
            continue;
        if (i < width)
            fprintf(stream, "%.15g", ranges[metric].mean);
        else
            fprintf(stream, "%" PRId64, i < 2 * width ? ranges[metric].min : ranges[metric].max);
    }
}

static void put_balance(FILE *stream, const struct view *view, size_t index)
{
    const struct balance *balance = view->balance;
    struct row_balance row = balance_of_row(balance, view, index);
    fprintf(stream, ",%s,%zu", worker_kind_name(balance->kind), balance->workers);
    put_ranges(stream, row.self, view->profile);
    put_ranges(stream, row.inclusive, view->profile);
}

static void put_row(FILE *stream, const struct view *view, const struct cycle_model *cycles,
                    const struct row *row)
{
    size_t width = view->profile->metrics.count;
    put_text(stream, "", row->name);
    fprintf(stream, ",%" PRIu64, row->calls);
    put_costs(stream, row->self, width);
    put_costs(stream, row->inclusive, width);
    if (cycles->applies)
        fprintf(stream, ",%" PRId64 ",%" PRId64, cycle_estimate(cycles, row->self),
                cycle_estimate(cycles, row->inclusive));
    for (size_t i = 0; view->kind->fields[i] != NULL; i++) {
        if (row->fields[i].text != NULL)
            put_text(stream, ",", row->fields[i].text);
        else
            fprintf(stream, ",%" PRIu64, row->fields[i].number);
    }
    if (view->kind->dimension == BY_COMPONENT)
        put_spread(stream, row, width);
    if (row->pattern != NULL)
        render_pattern_csv(row->pattern, stream);
}

void render_csv(struct view *view, FILE *stream)
{
    struct cycle_model cycles = cycle_model_for(view->profile);
    put_titles(stream, view, &cycles);
    if (view->kind->dimension == BY_PATH) {
        render_path_rows_csv(view, stream);
        return;
    }
    for (size_t i = 0; i < view->count && !ferror(stream); i++) {
        struct row row = view_row(view, i);
        put_row(stream, view, &cycles, &row);
        if (view->balance != NULL)
            put_balance(stream, view, i);
        fputc('\n', stream);
    }
}
