/* SPDX-License-Identifier: MIT */
/* `db add`, `db accept` and `db remove`. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/message.h"
#include "base/status.h"
#include "cli/commands/db/arguments.h"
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
    if (arguments->count == 0)
        return usage_error(db->command, "give a run directory or a profile");

    int64_t id = 0;
    bool is_new = false;
    db->shows_warnings = true;
    if (!db_add_paths(db, arguments->words, arguments->count, &id, &is_new))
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

static void print_add_help(void)
{
    db_print_help(
        "usage: algprof db add --project P --experiment E [--label L] [--meta K=V]... PATH...\n\n"
        "Stores a run, or any profiles that 'algprof report' reads, as one trial. A run that the\n"
        "experiment has already is left as it is.\n\n"
        "  --label L      a name for the trial, such as a release's\n"
        "  --meta K=V     more metadata; it overrides the commit, branch and host that are found\n"
        "  --json         print the trial's id as JSON\n");
}

int command_db_add(int argc, char **argv)
{
    static const struct option options[] = {OPTIONS_OF_DB, OPTION_META, OPTION_JSON, OPTIONS_END};
    return db_arguments_run((struct db_command){"db add", print_add_help, options, add}, argc,
                            argv);
}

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
    if (arguments->count > 0 && !db_names_trial(arguments->words[0]) && !arguments->undoes) {
        struct trial_filter filter = {0};
        bool is_new = false;
        db->shows_warnings = true;
        status = db_require_experiment(db);
        if (status == KEEP_GOING &&
            !db_add_paths(db, arguments->words, arguments->count, &filter.id, &is_new))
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

static void print_accept_help(void)
{
    db_print_help(
        "usage: algprof db accept [--reason TEXT] TRIAL\n"
        "       algprof db accept [--reason TEXT] --project P --experiment E [--label L] "
        "[PATH...]\n\n"
        "Marks an intended change: 'algprof regress' compares later runs only with this trial and\n"
        "those after it. Without a TRIAL it takes the experiment's latest. A PATH is stored "
        "first,\n"
        "as by 'algprof db add'.\n\n"
        "  --label L      the latest trial with this label, or the label of a PATH\n"
        "  --meta K=V     more metadata for a PATH\n"
        "  --reason TEXT  why the costs changed\n"
        "  --undo         take the mark off\n");
}

int command_db_accept(int argc, char **argv)
{
    static const struct option options[] = {OPTIONS_OF_DB, OPTION_META, OPTION_REASON, OPTION_UNDO,
                                            OPTIONS_END};
    return db_arguments_run(
        (struct db_command){"db accept", print_accept_help, options, accept_trial}, argc, argv);
}

static int remove_trials(struct db_arguments *arguments)
{
    struct db_request *db = &arguments->db;
    if (arguments->count == 0 && db->label == NULL && !arguments->means_all)
        return usage_error(db->command, "give the trials to remove, or --label, or --all");
    if (arguments->count > 0 && arguments->means_all)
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

static void print_remove_help(void)
{
    db_print_help(
        "usage: algprof db remove TRIAL...\n"
        "       algprof db remove --project P --experiment E (--label L | --all)\n\n"
        "Deletes trials, with their alerts. An experiment or a project goes with its last "
        "trial.\n\n"
        "  --label L      each of the experiment's trials that has this label\n"
        "  --all          each of the experiment's trials\n");
}

int command_db_remove(int argc, char **argv)
{
    static const struct option options[] = {OPTIONS_OF_DB, OPTION_ALL, OPTIONS_END};
    return db_arguments_run(
        (struct db_command){"db remove", print_remove_help, options, remove_trials}, argc, argv);
}
