/* SPDX-License-Identifier: MIT */
/* `db add`, `db accept` and `db remove`. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/message.h"
#include "base/status.h"
#include "cli/commands/db/arguments.h"
#include "cli/commands/db/subcommands.h"
#include "cli/common/json.h"

/* Whoever adds a run again to name it should know that this did not work. */
static void warn_of_unused_label(const struct db_request *db, int64_t id)
{
    struct trials trials = {0};
    struct trial_filter filter = {.id = id, .label = db->label};
    if (db->label != NULL && db->label[0] != '\0' && store_list(db->store, filter, &trials) &&
        trials.count == 0)
        say("warning: trial:%" PRId64 " keeps the label that it was stored with; to change it, "
            "'algprof db remove %" PRId64 "' first",
            id, id);
    trials_release(&trials);
}

static int add(struct db_arguments *arguments)
{
    struct db_request *db = &arguments->db;
    int status = db_require_experiment(db);
    if (status != KEEP_GOING)
        return status;
    if (arguments->operands.count == 0)
        return usage_error(db->command, "give a run directory or a profile");

    int64_t id = 0;
    bool is_new = false;
    db->shows_warnings = true;
    if (!db_add_paths(db, arguments->operands.words, arguments->operands.count, &id, &is_new))
        return STATUS_FAILED;
    if (!is_new)
        warn_of_unused_label(db, id);
    if (arguments->json) {
        json_put(stdout, "",
                 json_pack("{s:i, s:I, s:b}", "format", JSON_FORMAT_VERSION, "id", (json_int_t)id,
                           "new", is_new));
        putchar('\n');
    } else {
        print_line(stdout, "%s trial:%" PRId64 " of %s/%s", is_new ? "added" : "already stored as",
                   id, db->in.project, db->in.experiment);
    }
    return STATUS_OK;
}

static const struct command_option add_options[] = {
    {.shared = &option_project, .at = DB_AT(db.in.project)},
    {.shared = &option_experiment, .at = DB_AT(db.in.experiment)},
    {"label", "L", take_text, DB_AT(db.label),
     .help = "a name for the trial, such as that of a release"},
    {.shared = &option_meta, .at = DB_AT(db.metadata)},
    {"json", NULL, take_flag, DB_AT(json), .help = "print the trial's id as JSON"},
    {.shared = &option_db, .at = DB_AT(db.location)},
    {0},
};

static int add_main(int argc, char **argv)
{
    return db_arguments_run(&command_db_add, add, argc, argv);
}

const struct command command_db_add = {
    .name = "db add",
    .run = add_main,
    .summary = "store a run as a trial of an experiment",
    .usage = {"algprof db add --project P --experiment E [--label L] [OPTION]... PATH..."},
    .description =
        "Stores a run, or any profiles that 'algprof report' reads, as one trial. The trial is "
        "stored whole or not at all, with the commit and branch that git or the CI system's "
        "variables give. If the experiment already has this run, nothing changes.",
    .options = add_options,
    .operands = OPERANDS_FILES,
    .notes = DB_NOTES,
};

static bool mark(struct db_arguments *arguments, const struct trial *trial)
{
    char *reason = db_hide_secrets(&arguments->db, arguments->reason);
    bool ok = store_accept(arguments->db.store, trial->id, arguments->undoes ? NULL : reason);
    free(reason);
    if (ok && trial->is_incomplete && !arguments->undoes)
        say("warning: this run is incomplete, and so a poor baseline");
    if (ok)
        print_line(stdout, "trial:%" PRId64 " of %s/%s is %s", trial->id, trial->project,
                   trial->experiment, arguments->undoes ? "no longer accepted" : "accepted");
    return ok;
}

static int accept_trial(struct db_arguments *arguments)
{
    struct db_request *db = &arguments->db;
    struct trials trials = {0};
    int status = KEEP_GOING;
    if (arguments->operands.count > 0 && !db_names_trial(arguments->operands.words[0]) &&
        !arguments->undoes) {
        struct trial_filter filter = {0};
        bool is_new = false;
        db->shows_warnings = true;
        status = db_require_experiment(db);
        if (status == KEEP_GOING && !db_add_paths(db, arguments->operands.words,
                                                  arguments->operands.count, &filter.id, &is_new))
            status = STATUS_FAILED;
        if (status == KEEP_GOING && !store_list(db->store, filter, &trials))
            status = db_failure(db);
    } else {
        status = db_choose_one(arguments, STORE_CHANGE, &trials);
    }
    if (status == KEEP_GOING)
        status = trials.count > 0 && mark(arguments, trials.items) ? STATUS_OK : db_failure(db);
    trials_release(&trials);
    return status;
}

static const struct command_option accept_options[] = {
    {.shared = &option_project, .at = DB_AT(db.in.project)},
    {.shared = &option_experiment, .at = DB_AT(db.in.experiment)},
    {"label", "L", take_text, DB_AT(db.label),
     .help = "accept the latest trial with this label, or give a PATH this label"},
    {.shared = &option_meta, .at = DB_AT(db.metadata)},
    {"reason", "TEXT", take_text, DB_AT(reason), .help = "record why the costs changed"},
    {"undo", NULL, take_flag, DB_AT(undoes), .help = "mark the trial as no longer accepted"},
    {.shared = &option_db, .at = DB_AT(db.location)},
    {0},
};

static int accept_main(int argc, char **argv)
{
    return db_arguments_run(&command_db_accept, accept_trial, argc, argv);
}

const struct command command_db_accept = {
    .name = "db accept",
    .run = accept_main,
    .summary = "mark an intended change as the new baseline",
    .usage = {"algprof db accept [--reason TEXT] TRIAL",
              "algprof db accept [OPTION]... --project P --experiment E [PATH]..."},
    .description = "Marks a trial's change in cost as intended. From then on, 'algprof regress' "
                   "compares runs only with this trial and those after it. The default is the "
                   "experiment's latest trial. A PATH is first stored, as by 'algprof db add'.",
    .options = accept_options,
    .operands = OPERANDS_FILES,
    .notes = DB_NOTES,
};

static int remove_trials(struct db_arguments *arguments)
{
    struct db_request *db = &arguments->db;
    if (arguments->operands.count == 0 && db->label == NULL && !arguments->means_all)
        return usage_error(db->command, "give the trials to remove, or --label, or --all");
    if (arguments->operands.count > 0 && arguments->means_all)
        return usage_error(db->command, "give either trials or --all");
    /* All are found first, so that a mistake in one removes none. */
    struct table ids = {0};
    int status = db_choose_all(arguments, &ids);
    for (size_t i = 0; status == KEEP_GOING && i < ids.count; i++) {
        int64_t id = (int64_t)table_at(&ids, i)->key.detail;
        if (store_remove(db->store, id))
            print_line(stdout, "removed trial:%" PRId64, id);
        else
            status = db_failure(db);
    }
    table_release(&ids);
    return status == KEEP_GOING ? STATUS_OK : status;
}

static const struct command_option remove_options[] = {
    {.shared = &option_project, .at = DB_AT(db.in.project)},
    {.shared = &option_experiment, .at = DB_AT(db.in.experiment)},
    {"label", "L", take_text, DB_AT(db.label),
     .help = "delete the experiment's trials that have this label"},
    {"all", NULL, take_flag, DB_AT(means_all), .help = "delete all of the experiment's trials"},
    {.shared = &option_db, .at = DB_AT(db.location)},
    {0},
};

static int remove_main(int argc, char **argv)
{
    return db_arguments_run(&command_db_remove, remove_trials, argc, argv);
}

const struct command command_db_remove = {
    .name = "db remove",
    .run = remove_main,
    .summary = "delete trials",
    .usage = {"algprof db remove TRIAL...",
              "algprof db remove --project P --experiment E (--label L | --all)"},
    .description = "Deletes trials and their alerts. An experiment or a project is deleted with "
                   "its last trial.",
    .options = remove_options,
    .notes = DB_NOTES,
};
