/* SPDX-License-Identifier: MIT */
#include <stdlib.h>
#include <string.h>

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
    uint32_t context;
};

static void print_help(void)
{
    printf("usage: algprof annotate [--function NAME] [--file NAME] [--component NAME] PATH...\n\n"
           "Shows source lines with their self costs, the costliest file first.\n\n"
           "  --function NAME   only the cost of this function; part of its name will do\n"
           "  --file NAME       only the files whose path ends so\n"
           "  --component NAME  only the self cost of this component, or Component.hook\n"
           "  --metric NAME     show this metric, or 'all'; may be repeated (default: the first)\n"
           "  --context N       lines around each that has a cost, or 'all' (default: %d)\n"
           "  --top N           show the costliest N files; 0 is all (default: %d)\n"
           "  --source-dir DIR  where the sources are now; may be repeated\n"
           "  --db DATABASE     where a PATH such as trial:7 is stored; see 'algprof db'\n"
           "  --raw             functions as the compiler made and named them, unshortened\n",
           DEFAULT_CONTEXT, DEFAULT_FILES);
}

static int take_context(struct request *request, const char *text)
{
    uint64_t lines = UINT32_MAX;
    if (!text_equal(text, "all") && !text_to_number(text, &lines))
        return usage_error("annotate", "--context needs a number or 'all', not '%s'", text);
    request->context = lines < UINT32_MAX ? (uint32_t)lines : UINT32_MAX;
    return KEEP_GOING;
}

static int take_option(void *context, int option, char **argv)
{
    struct request *request = context;
    switch (option) {
    case 'f':
        request->function = optarg;
        return KEEP_GOING;
    case 'F':
        request->file = optarg;
        return KEEP_GOING;
    case 'm':
        words_add(&request->metrics, optarg);
        return KEEP_GOING;
    case 'C':
        return take_context(request, optarg);
    case 'S':
        return source_files_add_directory(&request->sources, optarg) ? KEEP_GOING : STATUS_USAGE;
    default:
        return query_take_option(&request->query, option, argv);
    }
}

static int parse(struct request *request, int argc, char **argv)
{
    static const struct option options[] = {
        {"function", required_argument, NULL, 'f'},
        {"file", required_argument, NULL, 'F'},
        {"context", required_argument, NULL, 'C'},
        OPTION_COMPONENT,
        OPTION_METRIC,
        OPTION_TOP,
        OPTION_SOURCE_DIR,
        OPTION_RAW,
        OPTION_DB,
        OPTION_HELP,
        OPTIONS_END,
    };
    static const struct query_syntax syntax = {":h", options, take_option, print_help};
    int status = query_parse(&syntax, request, argc, argv);
    if (status != KEEP_GOING)
        return status;
    return optind < argc ? KEEP_GOING
                         : usage_error("annotate", "give a run directory or a profile file");
}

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
        say("that has no self cost on any source line");
}

static void print_headline(const struct profile *profile, size_t metric)
{
    struct view view;
    view_build(&view, profile, view_kind_named("component"), metric);
    render_headline(&view, stdout);
    view_release(&view);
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
                                  .context = request->context,
                                  .lists_without_text =
                                      request->function != NULL || request->file != NULL};
    if (!query_finds_component(&request->query, profile) ||
        !choose_columns(&style.columns, &request->metrics, profile))
        return false;

    size_t metric = style.columns.metrics[0];
    struct function_choice choice = {0};
    struct listing listing = {0};
    if (!request->function || function_choose(&choice, profile, request->function, metric)) {
        listing_build(&listing, (struct listing_request){
                                    profile, request->function ? &choice.functions : NULL,
                                    request->file, metric});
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

int command_annotate(int argc, char **argv)
{
    struct request request = {.query = query_for("annotate"), .context = DEFAULT_CONTEXT};
    request.query.top = DEFAULT_FILES;
    int status = parse(&request, argc, argv);
    if (status == KEEP_GOING) {
        struct profile profile;
        struct profile_scope scope = {.dimensions = LISTING_DIMENSIONS,
                                      .component = request.query.component};
        bool is_loaded = query_load(&request.query, &profile, scope,
                                    (const char *const *)argv + optind, (size_t)(argc - optind));
        if (is_loaded)
            source_files_date(&request.sources, &profile);
        status = is_loaded && annotate(&request, &profile) ? STATUS_OK : STATUS_FAILED;
        profile_release(&profile);
    }
    source_files_release(&request.sources);
    words_release(&request.metrics);
    return status;
}
