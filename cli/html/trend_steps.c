/* SPDX-License-Identifier: MIT */
/* The functions that moved from one trial to the next. */
#include <math.h>
#include <stdlib.h>

#include "analysis/diff/diff.h"
#include "cli/html/ranking.h"
#include "cli/html/trend.h"
#include "cli/render/diff.h"

enum {
    MOST_ROWS = 20000,
    LEAST_ROWS_OF_STEP = 10,
    MOST_ROWS_OF_STEP = 500,
    /* A step needs both its trials whole. These bound the time that a page takes to write. */
    MOST_STEPS = 1000,
    MOST_FUNCTIONS_LOADED = 2000000,
};

struct steps {
    struct html_page *page;
    const struct trend *trend;
    json_t *table;
    json_t *functions;
    size_t rows_of_step;
    size_t functions_loaded;
};

struct move {
    const struct change *component;
    const struct change *function;
};

struct moves {
    const struct diff *diff;
    struct move *items;
    size_t count;
};

/* As a share of its component, so that a small one's alert is explained beside a large one. */
static double weigh_move(size_t index, const void *context)
{
    const struct moves *moves = context;
    const struct move *move = &moves->items[index];
    amount_t most = 0;
    for (size_t i = 0; i < moves->diff->metrics.count; i++) {
        amount_t whole =
            fabsl(move->component->costs[OLD][i]) + fabsl(move->component->costs[NEW][i]);
        most = fmaxl(most, fabsl(change_delta(move->function, i)) / fmaxl(whole, 1));
    }
    return (double)most;
}

static void find_moves(struct moves *moves, const struct trend *trend)
{
    const struct changes *components = &moves->diff->rows;
    for (size_t i = 0; i < components->count; i++) {
        const struct change *component = &components->items[i];
        size_t count = trend_shows(trend, component->name) ? component->functions.count : 0;
        for (size_t j = 0; j < count; j++) {
            moves->items = memory_extend(moves->items, moves->count, sizeof *moves->items);
            moves->items[moves->count] = (struct move){component, &component->functions.items[j]};
            moves->count += weigh_move(moves->count, moves) > 0;
        }
    }
}

static void add_move(const struct steps *steps, const struct diff *diff, uint32_t trial,
                     struct move move)
{
    const struct series *series = &steps->trend->series;
    const struct change *function = move.function;
    column_add(steps->functions, "trial", trial);
    column_add(steps->functions, "component", page_text(steps->page, move.component->name));
    column_add_function(steps->functions, steps->page, function->name);
    column_add(steps->functions, "object",
               page_text(steps->page, function->object ? function->object : ""));
    column_add(steps->functions, "presence", function->is_in[NEW] - function->is_in[OLD]);

    /* A diff divides by the events only where it must, and the page always does. */
    enum side side = move.component->is_in[NEW] ? NEW : OLD;
    struct key key = {side == NEW ? trial : trial - 1,
                      names_find(&series->components, move.component->name), 0};
    for (size_t i = 0; i < series->metrics.count; i++) {
        uint32_t metric = names_find(&diff->metrics, series->metrics.texts[i]);
        amount_t costs[SIDE_COUNT] = {0, 0};
        if (metric != NOT_FOUND) {
            amount_t whole = move.component->costs[side][metric];
            amount_t scale = whole != 0 ? trend_amount(series, key, i) / whole : 1;
            costs[OLD] = function->costs[OLD][metric] * scale;
            costs[NEW] = costs[OLD] + change_delta(function, metric) * scale;
        }
        column_add_cost(steps->functions, "old", i, json_of_amount(costs[OLD]));
        column_add_cost(steps->functions, "new", i, json_of_amount(costs[NEW]));
    }
}

static void add_diff(const struct steps *steps, const struct diff *diff, uint32_t trial)
{
    struct moves moves = {.diff = diff};
    find_moves(&moves, steps->trend);
    uint32_t *order = rank_by_weight(moves.count, weigh_move, &moves);
    for (size_t i = 0; i < moves.count && i < steps->rows_of_step; i++)
        add_move(steps, diff, trial, moves.items[order[i]]);

    struct names keys = {0};
    for (size_t i = 0; i < diff->setup.count; i++)
        names_add(&keys, diff->setup.items[i].key);
    char *setup = names_join(&keys, ", ");
    column_add(steps->table, "trial", trial);
    column_add(steps->table, "all", (json_int_t)moves.count);
    column_add(steps->table, "setup", page_text(steps->page, setup));
    free(setup);
    names_release(&keys);
    free(order);
    free(moves.items);
}

static bool add_step(struct steps *steps, uint32_t trial)
{
    const struct trend *trend = steps->trend;
    const struct trial *pair = &trend->series.trials.items[trial - 1];
    const struct view_kind *kind = view_kind_named("component");
    struct profile profiles[SIDE_COUNT] = {0};
    bool ok = true;
    for (enum side side = OLD; ok && side < SIDE_COUNT; side++) {
        ok = db_load(trend->db, trend->query, pair[side].id, &profiles[side],
                     diff_scope(kind, NULL));
        steps->functions_loaded += profiles[side].costs[BY_FUNCTION].count;
    }
    struct diff diff = {0};
    if (ok && diff_build(&diff, (struct diff_request){.profiles = {&profiles[OLD], &profiles[NEW]},
                                                      .kind = kind}))
        add_diff(steps, &diff, trial);
    diff_release(&diff);
    profile_release(&profiles[NEW]);
    profile_release(&profiles[OLD]);
    return ok;
}

bool trend_add_steps(struct html_page *page, const struct trend *trend, const double *weights)
{
    size_t trials = trend->series.trials.count;
    size_t count = 0;
    for (size_t i = 0; i < trials; i++)
        count += weights[i] > 0;
    size_t rows = page_limit(page, MOST_ROWS) / (count > 0 ? count : 1);
    struct steps steps = {
        .page = page,
        .trend = trend,
        .table = page_add_columns(page, "steps", WORDS("trial", "all", "setup"), NULL),
        .functions = page_add_columns(
            page, "functions", WORDS("trial", "component", "name", "label", "object", "presence"),
            WORDS("old", "new")),
        .rows_of_step = rows < LEAST_ROWS_OF_STEP  ? LEAST_ROWS_OF_STEP
                        : rows > MOST_ROWS_OF_STEP ? MOST_ROWS_OF_STEP
                                                   : rows,
    };
    uint32_t *order = rank_by_weight(trials, weight_in_array, weights);
    bool ok = true;
    size_t done = 0;
    while (ok && done < count && done < MOST_STEPS &&
           steps.functions_loaded < MOST_FUNCTIONS_LOADED)
        ok = add_step(&steps, order[done++]);
    page_omit_rows(page, done, count, "steps' functions, at the smallest steps");
    free(order);
    return ok;
}
