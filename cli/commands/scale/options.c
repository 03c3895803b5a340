/* SPDX-License-Identifier: MIT */
#include "cli/commands/scale/options.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "base/quoting.h"
#include "base/text.h"
#include "cli/commands/scale/processors.h"
#include "dumps/model/study.h"

enum {
    MOST_REPETITIONS = 10000,
    OPTION_CORES = QUERY_OPTION_DB + 1,
    OPTION_INPUTS,
    OPTION_REPEAT,
    OPTION_LAUNCHER,
    OPTION_REGION, /* --component, whose usual letter is that of --config here */
};

static void print_help(void)
{
    printf("usage: algprof scale [--cores LIST] [--inputs LIST] [--repeat N] [-o DIR] -- "
           "COMMAND...\n"
           "       algprof scale [--cores LIST] [--inputs LIST] PATH...\n\n"
           "Shows how a job and its components scale, and where the time goes that is lost.\n"
           "The first form runs the job natively on each number of cores and each input, with\n"
           "{cores} and {input} replaced and OMP_NUM_THREADS set. Run it again to resume.\n"
           "A PATH is such a DIR, a native run, TAU profiles, PerfDBF XML, PaScal JSON or a\n"
           "stored trial.\n\n"
           "  --cores LIST         such as 1,2,4 (default: powers of two, up to what is here)\n"
           "  --inputs LIST        from the smallest to the largest\n"
           "                       With PATHs these two have one item for each, or one for all\n"
           "  --repeat N           run each cell N times (default: 1)\n"
           "  --launcher WORDS     start each run with this, such as 'mpirun -n {cores}'\n"
           "  -o, --out-dir DIR    for the runs and their logs (default: algprof.scale.PID)\n"
           "  -c, --config FILE    the settings, as for 'algprof run'\n"
           "  -s, --set Key=Value  replace one of the file's values\n\n"
           "  --component NAME     show the diagrams of this component, not of the whole job\n"
           "  --metric NAME        which of TAU's metrics is the time\n"
           "  --top N              list the N longest components; 0 is all (default: %d)\n"
           "  --db DATABASE        where a PATH such as trial:7 is stored; see 'algprof db'\n"
           "  --json               every cell of every component, for programs\n"
           "  --html FILE          write a page of heat maps, for a browser\n\n"
           "'algprof predict' says how long the job would take with its work moved.\n",
           QUERY_DEFAULT_ROWS);
}

static void add_cores(struct core_counts *cores, uint32_t count)
{
    cores->items = memory_extend(cores->items, cores->count, sizeof *cores->items);
    cores->items[cores->count++] = count;
}

static int take_list(struct sweep *sweep, int option, const char *list)
{
    char *copy = text_copy(list);
    int status = KEEP_GOING;
    for (char *rest = copy; rest != NULL && status == KEEP_GOING;) {
        char *item = strsep(&rest, ",");
        uint64_t count = 0;
        if (option == OPTION_INPUTS && *item != '\0')
            words_add(&sweep->inputs, item);
        else if (option == OPTION_INPUTS)
            status = usage_error("scale", "--inputs has an empty item: '%s'", list);
        else if (text_to_number(text_trim(item), &count) && count > 0 && count <= STUDY_MAX_CORES)
            add_cores(&sweep->cores, (uint32_t)count);
        else
            status = usage_error("scale",
                                 "--cores needs numbers from 1 up, such as 1,2,4, not '%s'", list);
    }
    free(copy);
    return status;
}

static int take_sweep_option(struct scale_options *options, int option, char **argv)
{
    struct sweep *sweep = &options->sweep;
    uint64_t count = 0;
    switch (option) {
    case OPTION_REPEAT:
        options->sweep_option = "--repeat";
        if (!text_to_number(optarg, &count) || count == 0 || count > MOST_REPETITIONS)
            return usage_error("scale", "--repeat needs a number from 1 to %d, not '%s'",
                               MOST_REPETITIONS, optarg);
        sweep->repetitions = (uint32_t)count;
        return KEEP_GOING;
    case OPTION_LAUNCHER:
        options->sweep_option = "--launcher";
        return words_add_quoted(&sweep->launcher, optarg)
                   ? KEEP_GOING
                   : usage_error("scale", "--launcher ends inside a quote: %s", optarg);
    case 'o':
        options->sweep_option = "-o";
        sweep->directory = optarg;
        return optarg[0] != '\0' ? KEEP_GOING : usage_error("scale", "-o needs a value");
    case 'c':
        options->sweep_option = "-c";
        if (sweep->settings.file != NULL)
            return usage_error("scale",
                               "-c is given twice; use one file, and -s for changes to it");
        sweep->settings.file = optarg;
        return KEEP_GOING;
    case 's':
        options->sweep_option = "-s";
        words_add(&sweep->settings.overrides, optarg);
        return KEEP_GOING;
    default:
        return query_take_option(&options->query, option, argv);
    }
}

static int take_option(void *context, int option, char **argv)
{
    struct scale_options *options = context;
    switch (option) {
    case 'j':
    case 'H':
        if (options->format != 0 && options->format != option)
            return usage_error("scale", "give only one of --json and --html");
        options->format = option;
        options->page.output = optarg;
        return KEEP_GOING;
    case OPTION_CORES:
    case OPTION_INPUTS:
        return take_list(&options->sweep, option, optarg);
    case OPTION_REGION:
        options->query.component = optarg;
        return KEEP_GOING;
    default:
        return take_sweep_option(options, option, argv);
    }
}

static int check_paths(const struct scale_options *options)
{
    size_t count = options->page.path_count;
    const struct sweep *sweep = &options->sweep;
    if (options->sweep_option != NULL)
        return usage_error("scale", "%s is for running a job, whose command follows --",
                           options->sweep_option);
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

static bool has_twins(const struct sweep *sweep)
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
    if (has_twins(sweep))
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
        add_cores(&sweep->cores, cores);
    if (sweep->directory == NULL)
        sweep->directory = options->default_directory =
            text_format("algprof.scale.%ld", (long)getpid());
    options->page.paths = &sweep->directory;
    options->page.path_count = 1;
    return KEEP_GOING;
}

int scale_options_parse(struct scale_options *options, int argc, char **argv)
{
    static const struct option known[] = {
        {"cores", required_argument, NULL, OPTION_CORES},
        {"inputs", required_argument, NULL, OPTION_INPUTS},
        {"repeat", required_argument, NULL, OPTION_REPEAT},
        {"launcher", required_argument, NULL, OPTION_LAUNCHER},
        {"out-dir", required_argument, NULL, 'o'},
        {"config", required_argument, NULL, 'c'},
        {"set", required_argument, NULL, 's'},
        {"component", required_argument, NULL, OPTION_REGION},
        {"json", no_argument, NULL, 'j'},
        OPTION_METRIC,
        OPTION_TOP,
        OPTION_HTML,
        OPTION_DB,
        OPTION_HELP,
        OPTIONS_END,
    };
    static const struct query_syntax syntax = {":ho:c:s:", known, take_option, print_help};
    *options = (struct scale_options){.query = query_for("scale"), .sweep.repetitions = 1};
    int own = 0;
    while (own < argc && !text_equal(argv[own], "--"))
        own++;
    options->runs_sweep = own < argc;
    for (int i = own + 1; i < argc; i++)
        words_add(&options->sweep.command, argv[i]);

    int status = query_parse(&syntax, options, own, argv);
    if (status != KEEP_GOING)
        return status;
    options->page =
        (struct html_request){options->page.output, &options->query,
                              (const char *const *)argv + optind, (size_t)(own - optind)};
    return options->runs_sweep ? complete_sweep(options) : check_paths(options);
}

void scale_options_release(struct scale_options *options)
{
    sweep_release(&options->sweep);
    free(options->default_directory);
}
