/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/message.h"
#include "base/text.h"
#include "cli/common/commands.h"
#include "cli/common/json.h"

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *help;
} commands[] = {
    {"diagnose", command_diagnose, "find a job's bottlenecks, when you do not know where to look"},
    {"run", command_run, "profile a job"},
    {"report", command_report, "show the costs of a run, or of any profile"},
    {"annotate", command_annotate, "show source lines with their costs"},
    {"diff", command_diff, "show how and where the costs moved between two runs"},
    {"regress", command_regress, "fail if a component costs more than it used to"},
    {"scale", command_scale, "show how a job scales over cores and inputs, and why"},
    {"predict", command_predict, "predict the time of a parallel job if its work were moved"},
    {"export", command_export, "merge profiles, and write them in another tool's format"},
    {"db", command_db, "keep runs in a performance database"},
    {"experiment", command_experiment, "run, store and judge the jobs that a file describes"},
    {"list", command_list, "print the components, hooks and incidents that a job reports"},
    {"check", command_check, "say what a settings file selects, or what is wrong with it"},
    {"control", command_control, "steer a running job"},
    {"env", command_env, "print the shell lines that set up a private installation"},
    {"completion", command_completion, "print the script that sets up the Tab key in a shell"},
};

static void print_help(FILE *stream)
{
    fputs("usage: algprof COMMAND [ARGUMENT]...\n\n"
          "Profiles the parts of a framework job that you name, exactly.\n\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-12s%s\n", commands[i].name, commands[i].help);
    fputs("\n  algprof run -s ProfiledAlgs=MyAlg -o myrun -- ./myjob\n"
          "  algprof report --by function --component MyAlg myrun\n\n"
          "'algprof COMMAND --help' describes a command; 'algprof --version' gives the version.\n",
          stream);
}

static int run_command(int argc, char **argv)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (text_equal(argv[0], commands[i].name))
            return commands[i].run(argc, argv);
    }
    say("there is no %s '%s'; 'algprof --help' lists the commands",
        argv[0][0] == '-' ? "option" : "command", argv[0]);
    return STATUS_USAGE;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return STATUS_USAGE;
    }
    if (text_equal(argv[1], "help") && argc > 2) {
        char help[] = "--help";
        if (argc > 3 && text_equal(argv[2], "db"))
            return run_command(3, (char *[]){argv[2], argv[3], help, NULL});
        return run_command(2, (char *[]){argv[2], help, NULL});
    }
    if (is_help_option(argv[1]) || text_equal(argv[1], "help"))
        print_help(stdout);
    else if (text_equal(argv[1], "--version") || text_equal(argv[1], "-V"))
        puts("algprof " PACKAGE_VERSION " (built for Valgrind " VALGRIND_SDK_VERSION ")");
    else
        return run_command(argc - 1, argv + 1);
    return STATUS_OK;
}

int main(int argc, char **argv)
{
    json_setup();
    int status = dispatch(argc, argv);
    /* An earlier failure may have left nothing to flush, but its errno still stands. */
    if (fflush(stdout) != 0 || ferror(stdout)) {
        say("cannot write to standard output: %s", strerror(errno));
        return STATUS_FAILED;
    }
    return status;
}
