/* SPDX-License-Identifier: MIT */
/* Chooses the command that the first argument names. */
#include "base/message.h"
#include "base/text.h"
#include "cli/common/commands.h"
#include "cli/options/help.h"

static int run_command(int argc, char **argv)
{
    const struct command *command = command_find(&command_algprof, argv[0]);
    if (command != NULL)
        return command->run(argc, argv);
    say("there is no %s '%s'; 'algprof --help' lists the commands",
        argv[0][0] == '-' ? "option" : "command", argv[0]);
    return STATUS_USAGE;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        help_print(&command_algprof, stderr);
        return STATUS_USAGE;
    }
    if (text_equal(argv[1], "help") && argc > 2) {
        char help[] = "--help";
        if (argc > 3 && text_equal(argv[2], "db"))
            return run_command(3, (char *[]){argv[2], argv[3], help, NULL});
        return run_command(2, (char *[]){argv[2], help, NULL});
    }
    if (is_help_option(argv[1]) || text_equal(argv[1], "help"))
        help_print(&command_algprof, stdout);
    else if (text_equal(argv[1], "--version") || text_equal(argv[1], "-V"))
        puts("algprof " PACKAGE_VERSION " (built for Valgrind " VALGRIND_SDK_VERSION ")");
    else
        return run_command(argc - 1, argv + 1);
    return STATUS_OK;
}

static const struct command *const commands[] = {
    &command_diagnose,   &command_run,   &command_report,  &command_annotate, &command_diff,
    &command_regress,    &command_scale, &command_predict, &command_export,   &command_db,
    &command_experiment, &command_list,  &command_check,   &command_control,  &command_env,
    &command_completion, NULL,
};

const struct command command_algprof = {
    .name = "",
    .run = dispatch,
    .usage = {"algprof COMMAND [ARGUMENT]..."},
    .description = "Measures the exact cost of the parts of a framework job that you name.",
    .subcommands = commands,
    .notes =
        "Example:\n"
        "  algprof run -s ProfiledAlgs=MyAlg -o myrun -- ./myjob\n"
        "  algprof report --by function --component MyAlg myrun\n\n"
        "'algprof COMMAND --help' describes a command. 'algprof --version' prints the version.",
};
