/* SPDX-License-Identifier: MIT */
#include "cli/commands/run/options.h"

#include <string.h>

#include "base/inputs.h"
#include "base/message.h"
#include "base/text.h"
#include "cli/commands/run/valgrind_files.h"

static int take_io(void *place, const struct given_option *given)
{
    (void)given;
    words_add(place, "--io=yes");
    return KEEP_GOING;
}

static int take_heap(void *place, const struct given_option *given)
{
    (void)given;
    words_add(place, "--heap=yes");
    return KEEP_GOING;
}

#define AT(field) offsetof(struct run_options, field)

const struct command_option run_option_table[] = {
    {.shared = &option_config, .at = AT(settings.file)},
    {.shared = &option_set, .at = AT(settings.overrides)},
    {"out-dir", "DIR", take_text, AT(directory), .letter = 'o',
     .help = "keep the run in this directory",
     .manual = "A directory that holds another run is refused, but the ranks of one MPI job can "
               "share one."},
    {"function", "PAT", take_each, AT(settings.functions), .letter = 'f',
     .help =
         "profile only the functions that match this pattern; the program needs no algprof calls",
     .manual = "The pattern must match the whole name, without the parameters. You can also copy a "
               "name from a report."},
    {"io", NULL, take_io, AT(for_valgrind), .help = "record I/O by file and by component",
     .manual = "See algprof.ini(5)."},
    {"heap", NULL, take_heap, AT(for_valgrind),
     .help = "count allocations, frees and bytes, and how much each component grows the heap",
     .manual = "This adds the metrics allocs, frees and alloc_bytes to every view, and peak_bytes "
               "and kept_bytes to the components. The job keeps its own allocator."},
    {"native", NULL, take_flag, AT(is_native),
     .help = "time the job at full speed, without Valgrind",
     .manual =
         "This records calls, wall time, CPU time, waits and I/O by component, event, thread "
         "and process. It also records instructions if the kernel counts them. If the "
         "settings select nothing, every hook is timed. A program that has no hooks is timed "
         "as a whole. The run is written when the job has ended, and the job goes on even if "
         "algprof is killed. --function, --io, --heap, [hooks], [io] and the tool's options need "
         "Valgrind, so they are refused."},
    {"no-progress", NULL, take_flag, AT(no_progress), .help = "show no status line on a terminal"},
    {"no-summary", NULL, take_flag, AT(shows_no_costs),
     .help = "print only warnings at the end, and no costs"},
    {0},
};

const struct command_option run_valgrind_options[] = {
    {"instr-atstart", "yes", .form = VALUE_JOINED,
     .help = "collect everything; the job needs no algprof calls"},
    {"toggle-collect", "FN", .form = VALUE_JOINED, .help = "collect inside this function"},
    {"fast-forward", "no", .form = VALUE_JOINED,
     .help = "run the job through Valgrind's translator even while nothing is collected"},
    {"cache-sim", "yes", .form = VALUE_JOINED, .help = "simulate the caches"},
    {"branch-sim", "yes", .form = VALUE_JOINED, .help = "simulate branch prediction"},
    {"read-inline-info", "no", .form = VALUE_JOINED,
     .help = "do not record which inlined function each cost came from"},
    {0},
};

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

static bool take_other(struct run_options *options, const char *word)
{
    if (is_reserved(word))
        return refuse(options, word,
                      "cannot be given, since 'algprof run' sets that option itself");
    if (is_help_option(word))
        options->wants_help = true;
    else
        words_add(&options->for_valgrind, word);
    return true;
}

/* Of -xVALUE, -x VALUE, --name=VALUE or --name VALUE. It is empty if it is absent. */
static const char *read_value(char ***argument, size_t name_length)
{
    const char *joined = **argument + name_length;
    if (*joined != '\0')
        return text_after(**argument, "--") != NULL ? joined + 1 : joined;
    const char *next = (*argument)[1];
    return next != NULL && !text_equal(next, "--") ? *++*argument : "";
}

/* Not by getopt_long(), which would take Valgrind's options for abbreviations or for errors. */
static bool take_option(struct run_options *options, char ***argument)
{
    const char *word = **argument;
    size_t length = text_after(word, "--") != NULL ? strcspn(word, "=") : strnlen(word, 2);
    const struct command_option *row = option_find(run_option_table, word, length);
    if (row == NULL || (option_of(row)->value == NULL && word[length] != '\0'))
        return take_other(options, word);

    struct given_option given = {options->subcommand, option_of(row), .name = word};
    if (given.option->value != NULL)
        given.value = read_value(argument, length);
    if (given.option->take((char *)options + row->at, &given) != KEEP_GOING)
        return false;
    return given.value == NULL || given.value[0] != '\0' || refuse(options, word, "needs a value");
}

static bool outputs_are_safe(const struct run_options *options)
{
    inputs_add(options->settings.file);
    inputs_add_command(options->command);
    return options->is_native || valgrind_files_are_safe(&options->for_valgrind);
}

bool run_options_parse(struct run_options *options, char **argv)
{
    char **argument = argv + 1;
    options->subcommand = argv[0];
    for (; *argument != NULL && (*argument)[0] == '-'; argument++) {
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
