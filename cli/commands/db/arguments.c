/* SPDX-License-Identifier: MIT */
#include "cli/commands/db/arguments.h"

#include "base/message.h"
#include "base/status.h"
#include "base/text.h"

int db_arguments_run(const struct command *command, int (*act)(struct db_arguments *arguments),
                     int argc, char **argv)
{
    struct db_arguments arguments = {.db.command = command->name, .reason = ""};
    int status = options_parse(command, &arguments, argc, argv, &arguments.operands);
    if (status == KEEP_GOING)
        status = act(&arguments);
    db_request_release(&arguments.db);
    return status;
}

bool db_names_trial(const char *word)
{
    uint64_t id = 0;
    return text_to_number(word, &id) || path_is_trial(word);
}

static int open_for_choice(struct db_arguments *arguments, enum store_access access)
{
    int status =
        arguments->operands.count == 0 ? db_require_experiment(&arguments->db) : KEEP_GOING;
    return status == KEEP_GOING && !db_open(&arguments->db, access) ? STATUS_FAILED : status;
}

/* The word may be NULL. */
static int choose(struct db_request *db, const char *word, size_t last, struct trials *trials)
{
    struct trial_filter filter = {.in = db->in, .label = db->label, .last = last};
    const char *name = word != NULL ? text_after(word, TRIAL_PREFIX) : NULL;
    if ((word != NULL && !trial_path_find(db->store, name ? name : word, &filter.id, &db->error)) ||
        !store_list(db->store, filter, trials))
        return db_failure(db);
    if (trials->count > 0)
        return KEEP_GOING;
    say("%s: there is no trial %s%sof that project, experiment and label; 'algprof db list' shows "
        "them",
        store_name(db->store), word != NULL ? word : "", word != NULL ? " " : "");
    return STATUS_FAILED;
}

int db_choose_one(struct db_arguments *arguments, enum store_access access, struct trials *trials)
{
    if (arguments->operands.count > 1)
        return usage_error(arguments->db.command, "give only one trial");
    int status = open_for_choice(arguments, access);
    /* Like argv, the words end with NULL. */
    return status == KEEP_GOING ? choose(&arguments->db, arguments->operands.words[0], 1, trials)
                                : status;
}

int db_choose_all(struct db_arguments *arguments, struct table *ids)
{
    int status = open_for_choice(arguments, STORE_CHANGE);
    for (size_t i = 0; status == KEEP_GOING && (i == 0 || i < arguments->operands.count); i++) {
        struct trials trials = {0};
        status = choose(&arguments->db, arguments->operands.words[i], 0, &trials);
        for (size_t j = 0; j < trials.count; j++)
            table_intern(ids, (struct key){.detail = (uint64_t)trials.items[j].id});
        trials_release(&trials);
    }
    return status;
}
