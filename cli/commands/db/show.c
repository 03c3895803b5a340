/* SPDX-License-Identifier: MIT */
/* `db list` and `db show`. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/escape.h"
#include "base/grid.h"
#include "base/message.h"
#include "base/status.h"
#include "cli/commands/db/arguments.h"
#include "cli/commands/db/subcommands.h"
#include "cli/common/json.h"
#include "cli/common/warnings.h"
#include "cli/render/view.h"

enum {
    SHOWN_COMMIT_LENGTH = 12
};

static void set_member(json_t *object, const char *key, json_t *value)
{
    char *valid = escape_utf8(key);
    json_object_set_new(object, valid, value);
    free(valid);
}

static json_t *json_of_facts(const struct facts *facts)
{
    json_t *object = json_object();
    for (size_t i = 0; i < facts->keys.count; i++)
        set_member(object, facts->keys.texts[i], json_of_text(facts->values[i]));
    return object;
}

static json_t *json_of_trial(const struct trial *trial)
{
    json_t *totals = json_object();
    for (size_t i = 0; i < trial->metrics.count; i++)
        set_member(totals, trial->metrics.texts[i], json_integer(trial->totals[i]));
    json_t *object = json_object();
    set_member(object, "id", json_integer(trial->id));
    set_member(object, "project", json_of_text(trial->project));
    set_member(object, "experiment", json_of_text(trial->experiment));
    set_member(object, "label", json_of_text(trial->label));
    set_member(object, "added", json_of_text(trial->time));
    set_member(object, "events", json_of_count(trial->events));
    set_member(object, "incomplete", json_boolean(trial->is_incomplete));
    set_member(object, "accepted", json_boolean(trial->is_accepted));
    set_member(object, "reason", json_of_text(trial->reason));
    set_member(object, "metrics", json_of_names(&trial->metrics));
    set_member(object, "totals", totals);
    set_member(object, "metadata", json_of_facts(&trial->metadata));
    set_member(object, "setup", json_of_facts(&trial->setup));
    return object;
}

static void list_json(const struct trials *trials)
{
    printf("{\"format\": %d, \"trials\": [", JSON_FORMAT_VERSION);
    for (size_t i = 0; i < trials->count; i++)
        json_put(stdout, i > 0 ? ",\n" : "\n", json_of_trial(&trials->items[i]));
    puts("]}");
}

static const char *metadata_of(const struct trial *trial, const char *key)
{
    const char *value = facts_get(&trial->metadata, key);
    return value != NULL ? value : "";
}

static const char *state_of(const struct trial *trial)
{
    if (trial->is_accepted)
        return trial->is_incomplete ? "accepted, incomplete" : "accepted";
    return trial->is_incomplete ? "incomplete" : "";
}

static void list_text(const struct trials *trials)
{
    static const char *const headings[] = {"project", "experiment", "label",
                                           "added",   "commit",     "branch"};
    struct grid grid = {0};
    grid_right(&grid, "trial");
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        grid_left(&grid, "%s", headings[i]);
    grid_right(&grid, "events");
    grid_right(&grid, "total");
    grid_left(&grid, "state");
    grid_end_row(&grid);
    for (const struct trial *trial = trials->items; trial < trials->items + trials->count;
         trial++) {
        grid_right(&grid, "%" PRId64, trial->id);
        grid_left(&grid, "%s", trial->project);
        grid_left(&grid, "%s", trial->experiment);
        grid_left(&grid, "%s", trial->label);
        grid_left(&grid, "%s", trial->time);
        grid_left(&grid, "%.*s", SHOWN_COMMIT_LENGTH, metadata_of(trial, META_COMMIT));
        grid_left(&grid, "%s", metadata_of(trial, META_BRANCH));
        grid_number(&grid, (int64_t)trial->events);
        if (trial->metrics.count > 0)
            grid_right(&grid, "%s %s", group_digits(trial->totals[0]).text,
                       trial->metrics.texts[0]);
        else
            grid_right(&grid, "-");
        grid_left(&grid, "%s", state_of(trial));
    }
    grid_flush(&grid, stdout);
}

static int list(struct db_arguments *arguments)
{
    struct db_request *db = &arguments->db;
    if (arguments->operands.count > 0)
        return usage_error(db->command, "'%s' is not an option", arguments->operands.words[0]);
    if (!db_open(db, STORE_READ))
        return STATUS_FAILED;
    struct trial_filter filter = {.in = db->in, .label = db->label, .last = arguments->last};
    struct trials trials;
    bool ok = store_list(db->store, filter, &trials);
    if (ok && arguments->json)
        list_json(&trials);
    else if (ok && trials.count > 0)
        list_text(&trials);
    else if (ok)
        say("%s has no such trials", store_name(db->store));
    trials_release(&trials);
    return ok ? STATUS_OK : db_failure(db);
}

static const struct command_option list_options[] = {
    {.shared = &option_project, .at = DB_AT(db.in.project)},
    {.shared = &option_experiment, .at = DB_AT(db.in.experiment)},
    {"label", "L", take_text, DB_AT(db.label), .help = "list only the trials with this label"},
    {"last", "N", take_number, DB_AT(last), .help = "list only the N newest trials"},
    {"json", NULL, take_flag, DB_AT(json),
     .help = "print JSON, with all of the trials' metadata and totals"},
    {.shared = &option_db, .at = DB_AT(db.location)},
    {0},
};

static int list_main(int argc, char **argv)
{
    return db_arguments_run(&command_db_list, list, argc, argv);
}

const struct command command_db_list = {
    .name = "db list",
    .run = list_main,
    .summary = "list trials",
    .usage = {"algprof db list [--project P] [--experiment E] [--label L] [OPTION]..."},
    .description = "Lists trials, the oldest first.",
    .options = list_options,
    .notes = DB_NOTES,
};

static void show_json(const struct trial *trial, const struct stored_alerts *alerts,
                      const struct profile *profile)
{
    json_t *object = json_pack("{s:i}", "format", JSON_FORMAT_VERSION);
    json_t *members = json_of_trial(trial);
    json_object_update(object, members);
    json_decref(members);
    json_t *array = json_array();
    for (size_t i = 0; i < alerts->count; i++) {
        const struct stored_alert *alert = &alerts->items[i];
        json_array_append_new(
            array, json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "kind", json_of_text(alert->kind),
                             "component", json_of_text(alert->component), "metric",
                             json_of_text(alert->metric), "baseline", json_of_real(alert->baseline),
                             "value", json_of_real(alert->value), "message",
                             json_of_text(alert->message)));
    }
    set_member(object, "alerts", array);
    set_member(object, "warnings", json_of_names(&profile->warnings));
    json_put(stdout, "", object);
    putchar('\n');
}

/* A row for each line of the value. */
static void add_fact(struct grid *grid, const char *key, const char *value)
{
    for (; *value != '\0'; key = "") {
        size_t length = strcspn(value, "\n");
        grid_left(grid, "%s", key);
        grid_left(grid, "%.*s", (int)length, value);
        grid_end_row(grid);
        value += length + (value[length] == '\n');
    }
}

static void add_facts(struct grid *grid, const struct facts *facts)
{
    for (size_t i = 0; i < facts->keys.count; i++)
        add_fact(grid, facts->keys.texts[i], facts->values[i]);
}

static void show_text(const struct trial *trial, const struct stored_alerts *alerts,
                      const struct profile *profile, const struct query *query)
{
    struct grid grid = {0};
    print_line(stdout, "trial:%" PRId64 " of %s/%s", trial->id, trial->project, trial->experiment);
    add_fact(&grid, "label", trial->label);
    add_fact(&grid, "added", trial->time);
    add_fact(&grid, "state", state_of(trial));
    add_fact(&grid, "reason", trial->reason);
    add_facts(&grid, &trial->metadata);
    add_facts(&grid, &trial->setup);
    for (size_t i = 0; i < alerts->count; i++)
        add_fact(&grid, "alert", alerts->items[i].message);
    grid_flush(&grid, stdout);
    putchar('\n');

    struct view view;
    view_build(&view, profile, query->kind, 0);
    render_headline(&view, stdout);
    render_text(&view, query->top, stdout);
    render_other_metrics(&view, query->top, stdout);
    view_release(&view);
    warnings_print(profile, query->top);
}

static int show_trial(struct db_arguments *arguments, const struct trial *trial)
{
    struct db_request *db = &arguments->db;
    struct query query = {.kind = view_kind_named("component"), .top = QUERY_DEFAULT_ROWS};
    struct profile_scope scope = {.dimensions = view_kind_dimensions(query.kind),
                                  .has_heap_growth = true,
                                  .io = query.kind->io};
    struct profile profile;
    struct stored_alerts alerts = {0};
    int status = STATUS_OK;
    if (!db_load(db, &query, trial->id, &profile, scope))
        status = STATUS_FAILED;
    else if (!store_list_alerts(db->store, (struct trial_filter){.id = trial->id}, &alerts))
        status = db_failure(db);
    else if (arguments->json)
        show_json(trial, &alerts, &profile);
    else
        show_text(trial, &alerts, &profile, &query);
    stored_alerts_release(&alerts);
    profile_release(&profile);
    return status;
}

static int show(struct db_arguments *arguments)
{
    struct trials trials = {0};
    int status = db_choose_one(arguments, STORE_READ, &trials);
    if (status == KEEP_GOING)
        status = show_trial(arguments, trials.items);
    trials_release(&trials);
    return status;
}

static const struct command_option show_options[] = {
    {.shared = &option_project, .at = DB_AT(db.in.project)},
    {.shared = &option_experiment, .at = DB_AT(db.in.experiment)},
    {"label", "L", take_text, DB_AT(db.label), .help = "show the latest trial with this label"},
    {"json", NULL, take_flag, DB_AT(json),
     .help = "print JSON, with everything but the components"},
    {.shared = &option_db, .at = DB_AT(db.location)},
    {0},
};

static int show_main(int argc, char **argv)
{
    return db_arguments_run(&command_db_show, show, argc, argv);
}

const struct command command_db_show = {
    .name = "db show",
    .run = show_main,
    .summary = "show a trial's metadata, set-up, alerts and costs",
    .usage = {"algprof db show [--json] TRIAL",
              "algprof db show [--json] --project P --experiment E [--label L]"},
    .description =
        "Shows a trial's metadata, set-up, alerts and components. The default is the experiment's "
        "latest trial. For any other view of its costs, use 'algprof report trial:ID'.",
    .options = show_options,
    .notes = DB_NOTES,
};
