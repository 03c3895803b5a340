/* SPDX-License-Identifier: MIT */
#include <string.h>

#include "base/message.h"
#include "base/text.h"
#include "cli/commands/scale/gather.h"
#include "cli/commands/scale/options.h"
#include "cli/html/html.h"
#include "cli/render/scaling.h"
#include "jobs/program.h"

static bool gather(struct gathering *gathering, const struct scale_options *options)
{
    const struct sweep *given = &options->sweep;
    if (options->runs_sweep)
        return gather_path(gathering, given->directory, 0, NULL);
    bool ok = true;
    for (size_t i = 0; ok && i < options->page.path_count; i++)
        ok = gather_path(gathering, options->page.paths[i],
                         given->cores.count > 0 ? given->cores.items[i % given->cores.count] : 0,
                         given->inputs.count > 0 ? given->inputs.items[i % given->inputs.count]
                                                 : NULL);
    if (!ok)
        program_hint_at_separator(options->page.paths[0]);
    return ok;
}

static void print_warnings(const struct study *study)
{
    for (size_t i = 0; i < study->warnings.count; i++)
        say_warning(study->warnings.texts[i]);
}

/* By its whole name, or else as the longest hook of that component. NOT_FOUND after an error. */
static uint32_t choose_region(const struct scaling *scaling, const char *wanted)
{
    if (wanted == NULL)
        return scaling->regions[0];
    uint32_t chosen = NOT_FOUND;
    for (size_t i = scaling->region_count; i > 0; i--) {
        uint32_t region = scaling->regions[i - 1];
        const char *rest = text_after(scaling->study->regions.texts[region], wanted);
        if (rest != NULL && *rest == '\0')
            return region;
        /* TAU follows a function's name with its place. */
        if (rest != NULL && ((*rest == '.' && !strchr(rest + 1, '.')) || text_after(rest, " [{")))
            chosen = region;
    }
    if (chosen == NOT_FOUND)
        say("no time was recorded for a component '%s'; without --component, they are listed",
            wanted);
    return chosen;
}

static bool show(const struct scale_options *options, const struct gathering *gathering,
                 const struct scaling *scaling)
{
    uint32_t region = choose_region(scaling, options->query.component);
    if (region == NOT_FOUND)
        return false;
    if (options->output.format == OUTPUT_JSON) {
        json_t *report = json_of_scaling(scaling, SIZE_MAX);
        json_object_set(report, "failed", gathering->failed);
        json_put(stdout, "", report);
        putchar('\n');
        return true;
    }
    if (options->output.format != OUTPUT_HTML)
        render_scaling_text(scaling, region, &options->query, stdout);
    print_warnings(scaling->study);
    return options->output.format != OUTPUT_HTML ||
           html_write_scaling(options->page, scaling, region, gathering->command);
}

static bool analyse(const struct scale_options *options, struct gathering *gathering)
{
    struct scaling scaling;
    bool is_shown = false;
    if (!scaling_build(&scaling, &gathering->study)) {
        say("there are more than %d cells, counting each component's", SCALING_MAX_CELLS);
    } else if (scaling.region_count == 0) {
        print_warnings(&gathering->study);
        say("there is no finished run to report on");
    } else {
        is_shown = show(options, gathering, &scaling);
    }
    scaling_release(&scaling);
    return is_shown;
}

static int perform(const struct scale_options *options)
{
    size_t failures = 0;
    int status = options->runs_sweep ? sweep_run(&options->sweep, &failures) : KEEP_GOING;
    if (status != KEEP_GOING)
        return status;
    struct gathering gathering;
    gathering_init(&gathering, &options->query);
    bool ok = gather(&gathering, options) && analyse(options, &gathering);
    if (options->runs_sweep && ok)
        say("the runs are in %s; 'algprof scale %s' reports on them again",
            options->sweep.directory, options->sweep.directory);
    if (failures > 0)
        say("%zu run%s failed; the same command tries again", failures, text_plural(failures));
    gathering_release(&gathering);
    return ok && failures == 0 ? STATUS_OK : STATUS_FAILED;
}

static int scale_main(int argc, char **argv)
{
    struct scale_options options;
    int status = scale_options_parse(&options, argc, argv);
    if (status == KEEP_GOING)
        status = perform(&options);
    scale_options_release(&options);
    return status;
}

const struct command command_scale = {
    .name = "scale",
    .run = scale_main,
    .summary = "show how a job scales over cores and inputs, and why",
    .usage = {"algprof scale [--cores LIST] [--inputs LIST] [OPTION]... -- COMMAND...",
              "algprof scale [--cores LIST] [--inputs LIST] [OPTION]... PATH..."},
    .description = "Shows how a job and its components scale, and where time is lost. The first "
                   "form runs the job at full speed on each number of cores and each input. It "
                   "replaces {cores} and {input} in the command, and sets OMP_NUM_THREADS. To "
                   "resume, give the same command again. The second form reads the directory that "
                   "the first wrote, native runs, TAU profiles, PerfDBF XML, PaScal JSON or stored "
                   "trials. In that form, a LIST has one item for each PATH, or one item for all.",
    .options = scale_option_table,
    .operands = OPERANDS_FILES,
    .takes_job = true,
    .notes = "'algprof predict' says how long the job would take with its work moved.",
};
