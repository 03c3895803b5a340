/* SPDX-License-Identifier: MIT */

#include "analysis/own/own_code.h"
#include "base/message.h"
#include "base/text.h"
#include "cli/common/commands.h"
#include "cli/common/function_choice.h"
#include "cli/common/warnings.h"
#include "cli/render/listing.h"
#include "cli/render/view.h"

enum {
    DEFAULT_FILES = 10,
    DEFAULT_CONTEXT = 3,
};

struct request {
    struct query query;
    struct source_files sources;
    struct words metrics;
    const char *function;
    const char *file;
    uint64_t context;
};

static int take_context(void *place, const struct given_option *given)
{
    uint64_t lines = UINT32_MAX;
    if (!text_equal(given->value, "all") && !text_to_number(given->value, &lines))
        return usage_error("annotate", "--context needs a number or 'all', not '%s'", given->value);
    *(uint64_t *)place = lines < UINT32_MAX ? lines : UINT32_MAX;
    return KEEP_GOING;
}

#define AT(field) offsetof(struct request, field)

static const struct command_option options[] = {
    {"function", "NAME", take_text, AT(function), .help = "count only the cost of this function",
     .manual =
         "Part of its name is enough, if it matches only one name. Overloads are taken together."},
    {"file", "NAME", take_text, AT(file), .help = "show only the files whose paths end with NAME"},
    {.shared = &option_component, .at = AT(query.component)},
    {"metric", "NAME", take_each, AT(metrics),
     .help = "show this metric, or 'all'; may be repeated (default: the first metric)",
     .manual = "The files are sorted by the first one that is given."},
    {"context", "N", take_context, AT(context), .initial = DEFAULT_CONTEXT,
     .help = "show N lines before and after each line that has a cost, or 'all'"},
    {"top", "N", take_number, AT(query.top), .initial = DEFAULT_FILES,
     .help = "show the N costliest files; 0 shows all"},
    {.shared = &option_source_dir, .at = AT(sources)},
    {.shared = &option_trial_db, .at = AT(query.database)},
    {.shared = &option_own, .at = AT(query.own)},
    {.shared = &option_raw, .at = AT(query.is_raw)},
    {0},
};

static void add_column(struct columns *columns, uint32_t metric)
{
    for (size_t i = 0; i < columns->count; i++) {
        if (columns->metrics[i] == metric)
            return;
    }
    columns->metrics[columns->count++] = metric;
}

static bool choose_columns(struct columns *columns, const struct words *names,
                           const struct profile *profile)
{
    for (size_t i = 0; i < names->count; i++) {
        if (text_equal(names->items[i], "all")) {
            for (uint32_t metric = 0; metric < profile->metrics.count; metric++)
                add_column(columns, metric);
            continue;
        }
        uint32_t metric = query_metric(&(struct query){.metric = names->items[i]}, profile);
        if (metric == NOT_FOUND)
            return false;
        add_column(columns, metric);
    }
    if (columns->count == 0)
        add_column(columns, 0);
    return true;
}

static void explain_absence(const struct request *request, const struct profile *profile)
{
    if (profile->costs[BY_SOURCE].count == 0)
        say("this profile has no costs by source line");
    else if (request->file != NULL)
        say("no file '%s' has any of that cost; 'report --by line' names the files", request->file);
    else
        say("that has no cost on any source line");
}

static void print_headline(const struct profile *profile, size_t metric)
{
    struct view view;
    view_build(&view, profile, view_kind_named("component"), metric);
    render_headline(&view, stdout);
    view_release(&view);
}

static bool is_own(void *own, uint32_t function, uint32_t file)
{
    return own_code_has(own, function, file);
}

static bool annotate(const struct request *request, const struct profile *profile)
{
    if (profile_is_native(profile)) {
        say("a native run knows components, but no source lines; run the job without --native");
        return false;
    }
    struct listing_style style = {.query = &request->query,
                                  .sources = &request->sources,
                                  .metrics = &profile->metrics,
                                  .context = (uint32_t)request->context,
                                  .lists_without_text =
                                      request->function != NULL || request->file != NULL};
    if (!query_finds_component(&request->query, profile) ||
        !choose_columns(&style.columns, &request->metrics, profile))
        return false;

    size_t metric = style.columns.metrics[0];
    struct function_choice choice = {0};
    struct listing listing = {0};
    if (!request->function || function_choose(&choice, profile, request->function, metric)) {
        struct own_code own;
        own_code_init(&own, profile, NULL);
        listing_build(&listing, (struct listing_request){
                                    profile, request->function ? &choice.functions : NULL,
                                    request->file, metric, is_own, &own});
        own_code_release(&own);
        if (listing.count == 0)
            explain_absence(request, profile);
    }
    bool has_lines = listing.count > 0;
    if (has_lines) {
        print_headline(profile, metric);
        if (choice.name != NULL)
            function_choice_print(&choice, metric, stdout);
        render_listing(&listing, &style, stdout);
    }
    warnings_print(profile, QUERY_DEFAULT_ROWS);
    listing_release(&listing);
    function_choice_release(&choice);
    return has_lines;
}

static int annotate_main(int argc, char **argv)
{
    struct request request = {0};
    struct operands paths;
    int status = options_parse(&command_annotate, &request, argc, argv, &paths);
    if (status == KEEP_GOING && paths.count == 0)
        status = usage_error("annotate", "give a run directory or a profile file");
    if (status == KEEP_GOING) {
        struct profile profile;
        struct profile_scope scope = {.dimensions = LISTING_DIMENSIONS,
                                      .component = request.query.component};
        bool is_loaded = query_load(&request.query, &profile, scope, paths.words, paths.count);
        if (is_loaded)
            source_files_note_profile(&request.sources, &profile);
        status = is_loaded && annotate(&request, &profile) ? STATUS_OK : STATUS_FAILED;
        profile_release(&profile);
    }
    source_files_release(&request.sources);
    words_release(&request.metrics);
    return status;
}

const struct command command_annotate = {
    .name = "annotate",
    .run = annotate_main,
    .summary = "show source lines with their costs",
    .usage = {"algprof annotate [--function NAME] [--file NAME] [--component NAME] PATH..."},
    .description = "Shows source lines with their own costs and those of their calls.",
    .options = options,
    .operands = OPERANDS_FILES,
};
