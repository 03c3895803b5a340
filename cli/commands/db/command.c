/* SPDX-License-Identifier: MIT */
#include "base/message.h"
#include "base/text.h"
#include "cli/commands/db/subcommands.h"
#include "cli/common/commands.h"
#include "cli/common/db_request.h"
#include "cli/options/help.h"

/* How many words --db takes, if it comes before the subcommand. */
static int leading_words(int argc, char **argv)
{
    if (argc > 3 && text_equal(argv[1], "--db"))
        return 2;
    return argc > 2 && text_after(argv[1], "--db=") != NULL;
}

static int db_main(int argc, char **argv)
{
    if (argc < 2 || is_help_option(argv[1])) {
        help_print(&command_db, argc < 2 ? stderr : stdout);
        return argc < 2 ? STATUS_USAGE : STATUS_OK;
    }
    for (int i = 1 + leading_words(argc, argv); i > 1; i--) {
        char *name = argv[i];
        argv[i] = argv[i - 1];
        argv[i - 1] = name;
    }
    const struct command *subcommand = command_find(&command_db, argv[1]);
    if (subcommand != NULL)
        return subcommand->run(argc - 1, argv + 1);
    return usage_error("db", "there is no command 'db %s'", argv[1]);
}

static const struct command *const subcommands[] = {
    &command_db_add,
    &command_db_list,
    &command_db_show,
    &command_db_trend,
    &command_db_accept,
    &command_db_remove,
    NULL,
};

static const struct command_option leading_options[] = {
    {.shared = &option_db},
    {0},
};

const struct command command_db = {
    .name = "db",
    .run = db_main,
    .summary = "keep runs in a performance database",
    .usage = {"algprof db COMMAND [--db DATABASE] [ARGUMENT]..."},
    .description = "Keeps runs in a performance database. A stored run is called a trial. Each "
                   "trial belongs to an experiment, and each experiment to a project.",
    .subcommands = subcommands,
    .other_heading = "This option may stand before or after the COMMAND:",
    .other_options = leading_options,
    .notes = "Any command that reads a PATH also takes these names of trials:\n"
             "  trial:ID\n"
             "  trial:PROJECT/EXPERIMENT           the latest trial\n"
             "  trial:PROJECT/EXPERIMENT/LABEL     the latest with this label\n"
             "  trial:PROJECT/EXPERIMENT/latest~N  the one that is N before the latest\n"
             "  trial:PROJECT/EXPERIMENT/accepted  the latest that was accepted",
};
