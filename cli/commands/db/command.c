/* SPDX-License-Identifier: MIT */
#include "cli/common/db_request.h"

#include "base/message.h"
#include "base/text.h"
#include "cli/common/commands.h"

static const struct subcommand {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *help;
} subcommands[] = {
    {"add", command_db_add, "store a run as a trial of an experiment"},
    {"list", command_db_list, "list trials"},
    {"show", command_db_show, "show a trial's metadata, set-up, alerts and costs"},
    {"trend", command_db_trend, "write a page of an experiment's history"},
    {"accept", command_db_accept, "mark an intended change as the new baseline"},
    {"remove", command_db_remove, "delete trials"},
};

static void print_help(FILE *stream)
{
    fputs("usage: algprof db COMMAND [--db DATABASE] [ARGUMENT]...\n\n"
          "Keeps runs in a performance database: projects hold experiments, which hold trials.\n\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        fprintf(stream, "  %-8s%s\n", subcommands[i].name, subcommands[i].help);
    fputs("\nDATABASE is an SQLite file or a postgresql:// URL. The default is ALGPROF_DB, or "
          "else\n" DB_DEFAULT_FILE ". Any command that reads a PATH takes these too:\n\n"
          "  trial:ID\n"
          "  trial:PROJECT/EXPERIMENT           the latest\n"
          "  trial:PROJECT/EXPERIMENT/LABEL     the latest with this label\n"
          "  trial:PROJECT/EXPERIMENT/latest~N  N before the latest\n"
          "  trial:PROJECT/EXPERIMENT/accepted  the latest that was accepted\n",
          stream);
}

/* How many words --db takes, if it comes before the subcommand. */
static int leading_words(int argc, char **argv)
{
    if (argc > 3 && text_equal(argv[1], "--db"))
        return 2;
    return argc > 2 && text_after(argv[1], "--db=") != NULL;
}

int command_db(int argc, char **argv)
{
    if (argc < 2 || is_help_option(argv[1])) {
        print_help(argc < 2 ? stderr : stdout);
        return argc < 2 ? STATUS_USAGE : STATUS_OK;
    }
    for (int i = 1 + leading_words(argc, argv); i > 1; i--) {
        char *name = argv[i];
        argv[i] = argv[i - 1];
        argv[i - 1] = name;
    }
    for (size_t i = 0; i < COUNT_OF(subcommands); i++) {
        if (text_equal(argv[1], subcommands[i].name))
            return subcommands[i].run(argc - 1, argv + 1);
    }
    return usage_error("db", "there is no command 'db %s'", argv[1]);
}
