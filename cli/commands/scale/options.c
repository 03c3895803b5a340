/* SPDX-License-Identifier: MIT */
#include "cli/commands/scale/options.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "base/text.h"
#include "cli/commands/scale/processors.h"
#include "cli/common/commands.h"
#include "dumps/model/study.h"

enum {
    MOST_REPETITIONS = 10000
};

static int take_cores(void *place, const struct given_option *given)
{
    struct core_counts *cores = place;
    char *copy = text_copy(given->value);
    bool ok = true;
    for (char *rest = copy; ok && rest != NULL;) {
        uint64_t count = 0;
        ok = text_to_number(text_trim(strsep(&rest, ",")), &count) && count > 0 &&
             count <= STUDY_MAX_CORES;
        if (ok)
            APPEND(cores->items, cores->count, (uint32_t)count);
    }
    free(copy);
    if (ok)
        return KEEP_GOING;
    return usage_error("scale", "--cores needs numbers from 1 up, such as 1,2,4, not '%s'",
                       given->value);
}

static int take_inputs(void *place, const struct given_option *given)
{
    char *copy = text_copy(given->value);
    bool ok = true;
    for (char *rest = copy; ok && rest != NULL;) {
        const char *item = strsep(&rest, ",");
        words_add(place, item);
        ok = item[0] != '\0';
    }
    free(copy);
    return ok ? KEEP_GOING : usage_error("scale", "--inputs has an empty item: '%s'", given->value);
}

#define AT(field) offsetof(struct scale_options, field)

const struct command_option scale_option_table[] = {
    {"cores", "LIST", take_cores, AT(sweep.cores),
     .help = "the numbers of cores, such as 1,2,4 (default: the powers of two, up to this "
             "machine's cores)",
     .manual = "For a PATH, the default is to count its ranks and working threads."},
    {"inputs", "LIST", take_inputs, AT(sweep.inputs),
     .help = "the inputs, from the smallest to the largest"},
    {"component", "NAME", take_text, AT(query.component),
     .help = "show the diagrams of this component, not those of the whole job",
     .manual = "In another tool's profile, NAME is a region or a function."},
    {"metric", "NAME", take_text, AT(query.metric),
     .help = "take this metric of a TAU profile as the time"},
    {"top", "N", take_number, AT(query.top), .initial = QUERY_DEFAULT_ROWS,
     .help = "list the N components that take longest; 0 lists all"},
    {.shared = &option_trial_db, .at = AT(query.database)},
    {"json", NULL, take_output, AT(output), .variant = OUTPUT_JSON,
     .help = "print all the results of every component as JSON"},
    {"html", "FILE", take_output, AT(output), .variant = OUTPUT_HTML,
     .help = "write one self-contained web page of heat maps"},

    {"repeat", "N", take_count, AT(sweep.repetitions), .initial = 1, .most = MOST_REPETITIONS,
     .needs_job = true,
     .heading = "With a COMMAND:", .help = "run each combination of cores and input N times"},
    {"launcher", "WORDS", take_quoted, AT(sweep.launcher), .needs_job = true,
     .help = "start each run with these words, such as 'mpirun -n {cores}'",
     .manual = "Quotes and backslashes work as in a shell, but nothing is expanded."},
    {"out-dir", "DIR", take_name, AT(sweep.directory), .letter = 'o', .needs_job = true,
     .help = "keep the runs and their logs here (default: algprof.scale.PID)"},
    {.shared = &option_config, .at = AT(sweep.settings.file), .needs_job = true},
    {.shared = &option_set, .at = AT(sweep.settings.overrides), .needs_job = true},
    {0},
};

static int check_paths(const struct scale_options *options,
                       const struct command_option *needing_job)
{
    size_t count = options->page.path_count;
    const struct sweep *sweep = &options->sweep;
    if (needing_job != NULL) {
        char *name = option_short_name(needing_job);
        usage_error("scale", "%s is for running a job, whose command follows --", name);
        free(name);
        return STATUS_USAGE;
    }
    if (count == 0)
        return usage_error("scale", "give runs to analyse, or -- and a command to run");
    if ((sweep->cores.count > 1 && sweep->cores.count != count) ||
        (sweep->inputs.count > 1 && sweep->inputs.count != count))
        return usage_error("scale",
                           "--cores and --inputs need one item for each of the %zu PATH%s, or one "
                           "for all; a command to run follows --",
                           count, text_plural(count));
    return KEEP_GOING;
}

static bool mentions(const struct words *words, const char *text)
{
    for (size_t i = 0; i < words->count; i++) {
        if (strstr(words->items[i], text) != NULL)
            return true;
    }
    return false;
}

static bool has_repeated_item(const struct sweep *sweep)
{
    struct table cores = {0};
    struct names inputs = {0};
    for (size_t i = 0; i < sweep->cores.count; i++)
        table_intern(&cores, (struct key){.group = sweep->cores.items[i]});
    for (size_t i = 0; i < sweep->inputs.count; i++)
        study_name_input(&inputs, sweep->inputs.items[i]);
    bool has = cores.count < sweep->cores.count || inputs.count < sweep->inputs.count;
    table_release(&cores);
    names_release(&inputs);
    return has;
}

static int complete_sweep(struct scale_options *options)
{
    struct sweep *sweep = &options->sweep;
    bool uses_input =
        mentions(&sweep->command, SWEEP_INPUT) || mentions(&sweep->launcher, SWEEP_INPUT);
    if (options->page.path_count > 0)
        return usage_error("scale", "give PATHs or a command, not both: '%s' stands before --",
                           options->page.paths[0]);
    if (sweep->command.count == 0)
        return usage_error("scale", "the command to run is missing");
    if (has_repeated_item(sweep))
        return usage_error("scale", "--cores or --inputs has an item twice; --repeat repeats runs");
    if (uses_input && sweep->inputs.count == 0)
        return usage_error("scale", "the command has " SWEEP_INPUT ", so it needs --inputs");
    if (!uses_input && sweep->inputs.count > 1)
        say("warning: the command has no " SWEEP_INPUT ", so it is the same for every input");
    if (sweep->launcher.count > 0 && !mentions(&sweep->launcher, SWEEP_CORES) &&
        !mentions(&sweep->command, SWEEP_CORES))
        say("note: neither the launcher nor the command has " SWEEP_CORES
            ", so only OMP_NUM_THREADS changes");

    double available = sweep->cores.count == 0 ? processors_available().count : 0;
    for (uint32_t cores = 1; sweep->cores.count == 0 || cores <= available; cores *= 2)
        APPEND(sweep->cores.items, sweep->cores.count, cores);
    if (sweep->directory == NULL)
        sweep->directory = options->default_directory =
            text_format("algprof.scale.%ld", (long)getpid());
    options->page.paths = &sweep->directory;
    options->page.path_count = 1;
    return KEEP_GOING;
}

int scale_options_parse(struct scale_options *options, int argc, char **argv)
{
    *options = (struct scale_options){0};
    struct operands operands;
    int status = options_parse(&command_scale, options, argc, argv, &operands);
    if (status != KEEP_GOING)
        return status;
    options->runs_sweep = operands.job != NULL;
    words_add_all(&options->sweep.command, operands.job);
    options->page = (struct html_request){options->output.file, &options->query, operands.words,
                                          operands.count};
    return options->runs_sweep ? complete_sweep(options)
                               : check_paths(options, operands.needing_job);
}

void scale_options_release(struct scale_options *options)
{
    sweep_release(&options->sweep);
    free(options->default_directory);
}
