/* SPDX-License-Identifier: MIT */
#include "cli/commands/run/options.h"

#include <stdlib.h>
#include <string.h>

#include "base/inputs.h"
#include "base/message.h"
#include "base/text.h"
#include "cli/commands/run/valgrind_files.h"

void run_options_print_help(void)
{
    puts("usage: algprof run [-c FILE] [-s Key=Value]... [-o DIR] [OPTION]... -- COMMAND...\n\n"
         "Runs a job and its children under the profiler, and exits with the job's status.\n\n"
         "  -c, --config FILE    the settings (default: the job's own, or ALGPROF_CONFIG)\n"
         "  -s, --set Key=Value  replace one of the file's values\n"
         "  -o, --out-dir DIR    the run directory (default: algprof.out.PID)\n"
         "  -f, --function PAT   profile just the functions that match, in any program\n"
         "  --io                 record I/O by file and by component\n"
         "  --native             time the job at full speed, without Valgrind\n"
         "  --no-progress        show no status line on a terminal\n"
         "  --no-summary         print only warnings at the end, and no costs\n\n"
         "Without --native, any other OPTION goes to the tool or to Valgrind, such as:\n"
         "  --instr-atstart=yes  collect everything; the job needs no algprof calls\n"
         "  --toggle-collect=FN  collect inside this function\n"
         "  --fast-forward=no    translate the job outside windows too\n"
         "  --cache-sim=yes      simulate the caches\n"
         "  --branch-sim=yes     simulate branch prediction\n"
         "  --read-inline-info=yes  record which inlined function each cost came from\n"
         "'valgrind --tool=algprof --help' lists them all, after eval \"$(algprof env)\".\n");
    settings_print_keys();
}

/* Matches -xVALUE, -x VALUE, --name=VALUE and --name VALUE. The value is NULL if it is absent. */
static bool takes_value(char ***argument, const char *letter, const char *name, const char **value)
{
    const char *after_letter = text_after(**argument, letter);
    const char *after_name = text_after(**argument, name);
    if (after_name != NULL && after_name[0] == '=')
        *value = after_name + 1;
    else if (after_letter != NULL && after_letter[0] != '\0')
        *value = after_letter;
    else if (after_letter != NULL || (after_name != NULL && after_name[0] == '\0'))
        *value = (*argument)[1] != NULL && !text_equal((*argument)[1], "--") ? *++*argument : NULL;
    else
        return false;
    return true;
}

static bool is_reserved(const char *option)
{
    static const char *const reserved[] = {
        "--tool=", "--run-id=", "--supervised=", "--after-exec=", "--packed-rules="};
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        if (text_after(option, reserved[i]) != NULL)
            return !text_equal(option, "--tool=algprof");
    }
    return false;
}

static bool refuse(const struct run_options *options, const char *option, const char *why)
{
    usage_error(options->subcommand, "%s %s", option, why);
    return false;
}

static bool take_option(struct run_options *options, char ***argument)
{
    const char *option = **argument;
    const char *value = option;
    if (takes_value(argument, "-c", "--config", &value)) {
        if (options->settings.file != NULL)
            return refuse(options, option,
                          "is given twice; use one file, and -s for changes to it");
        options->settings.file = value;
    } else if (takes_value(argument, "-s", "--set", &value)) {
        words_add(&options->settings.overrides, value != NULL ? value : "");
    } else if (takes_value(argument, "-f", "--function", &value)) {
        words_add(&options->settings.functions, value != NULL ? value : "");
    } else if (takes_value(argument, "-o", "--out-dir", &value)) {
        options->directory = value;
    } else if (text_equal(option, "--io")) {
        words_add(&options->for_valgrind, "--io=yes");
    } else if (text_equal(option, "--native")) {
        options->is_native = true;
    } else if (text_equal(option, "--no-progress")) {
        options->no_progress = true;
    } else if (text_equal(option, "--no-summary")) {
        options->shows_no_costs = true;
    } else if (is_help_option(option)) {
        options->wants_help = true;
    } else if (is_reserved(option)) {
        return refuse(options, option,
                      "cannot be given, since 'algprof run' sets that option itself");
    } else {
        words_add(&options->for_valgrind, option);
    }
    return (value != NULL && value[0] != '\0') || refuse(options, option, "needs a value");
}

static bool outputs_are_safe(const struct run_options *options)
{
    inputs_add(options->settings.file);
    inputs_add_command(options->command);
    return options->is_native || valgrind_files_are_safe(&options->for_valgrind);
}

bool run_options_parse(struct run_options *options, int argc, char **argv)
{
    char **argument = argv + 1;
    options->subcommand = argv[0];
    for (; argument < argv + argc && (*argument)[0] == '-'; argument++) {
        if (text_equal(*argument, "--")) {
            argument++;
            break;
        }
        if (!take_option(options, &argument))
            return false;
    }
    options->command = argument;
    if (options->wants_help)
        return true;
    return *argument != NULL ? outputs_are_safe(options)
                             : refuse(options, "the command", "to run is missing");
}

void run_options_release(struct run_options *options)
{
    words_release(&options->settings.overrides);
    words_release(&options->settings.functions);
    words_release(&options->for_valgrind);
}
