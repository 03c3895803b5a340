/* SPDX-License-Identifier: MIT */
#include "analysis/views/calls.h"
#include "base/message.h"
#include "cli/common/commands.h"
#include "cli/common/function_choice.h"
#include "cli/common/over.h"
#include "cli/common/query.h"
#include "cli/common/warnings.h"
#include "cli/html/html.h"
#include "cli/render/io.h"
#include "cli/render/view.h"

struct request {
    struct query query;
    const struct view_kind *calls; /* for --callers or --callees */
    const char *function;
    const char *file;
    struct over over;
    bool json;
    bool csv;
    const char *html;
    struct source_files sources;
    bool omits_source;
};

static void print_help(void)
{
    printf("usage: algprof report [--by VIEW] [--component NAME] [--json | --csv] PATH...\n\n"
           "Shows the costs in run directories or profile files, added up.\n\n"
           "  --by VIEW         what a row is (default: component)\n"
           "  --component NAME  only the self cost of this component, or Component.hook\n"
           "  --callers NAME    what calls this function or component; part of its name will do\n"
           "  --callees NAME    what it calls\n"
           "  --file PATH       the whole I/O record of this file; part of its path will do\n"
           "  --metric NAME     order the rows by this metric (default: the first)\n"
           "  --top N           as text, show the costliest N rows; 0 is all (default: %d)\n"
           "  --over WORKER     mean, minimum and maximum over the threads or the processes\n"
           "  --db DATABASE     where a PATH such as trial:7 is stored; see 'algprof db'\n"
           "  --raw             functions as the compiler made and named them, unshortened\n"
           "  --json, --csv     every row, for programs\n"
           "  --html FILE       write a page with every view, for a browser\n"
           "  --source-dir DIR  where the page's sources are now; may be repeated\n"
           "  --no-source       keep the text of the sources out of the page\n\n",
           QUERY_DEFAULT_ROWS);
    query_print_views();
    puts("\nWorkers:\n"
         "  thread     each thread, if the files tell them apart (the default)\n"
         "  process    each process or MPI rank");
}

static int take_option(void *context, int option, char **argv)
{
    struct request *request = context;
    switch (option) {
    case '<':
    case '>':
        if (request->calls != NULL)
            return usage_error("report", "give only one of --callers and --callees");
        request->calls = option == '<' ? &calls_callers : &calls_callees;
        request->function = optarg;
        return KEEP_GOING;
    case 'F':
        request->file = optarg;
        return KEEP_GOING;
    case 'j':
        request->json = true;
        return KEEP_GOING;
    case 'v':
        request->csv = true;
        return KEEP_GOING;
    case 'w':
        return over_take(&request->over, "report", optarg);
    case 'H':
        request->html = optarg;
        return KEEP_GOING;
    case 'S':
        return source_files_add_directory(&request->sources, optarg) ? KEEP_GOING : STATUS_USAGE;
    case 'N':
        request->omits_source = true;
        return KEEP_GOING;
    default:
        return query_take_option(&request->query, option, argv);
    }
}

static int parse(struct request *request, int argc, char **argv)
{
    static const struct option options[] = {
        OPTION_BY,
        OPTION_COMPONENT,
        OPTION_METRIC,
        OPTION_TOP,
        OPTION_RAW,
        {"callers", required_argument, NULL, '<'},
        {"callees", required_argument, NULL, '>'},
        {"file", required_argument, NULL, 'F'},
        {"json", no_argument, NULL, 'j'},
        {"csv", no_argument, NULL, 'v'},
        {"over", required_argument, NULL, 'w'},
        OPTION_HTML,
        OPTION_SOURCE_DIR,
        {"no-source", no_argument, NULL, 'N'},
        OPTION_DB,
        OPTION_HELP,
        OPTIONS_END,
    };
    static const struct query_syntax syntax = {":h", options, take_option, print_help};
    int status = query_parse(&syntax, request, argc, argv);
    if (status != KEEP_GOING)
        return status;
    if (request->json && request->csv)
        return usage_error("report", "--json and --csv exclude each other");
    if (request->html != NULL &&
        (request->json || request->csv || request->calls != NULL || request->over.is_given))
        return usage_error("report",
                           "--html excludes --json, --csv, --callers, --callees and --over");
    if (request->html == NULL && (request->omits_source || request->sources.directories.count > 0))
        return usage_error("report", "--source-dir and --no-source are for --html");
    if (request->calls != NULL && request->query.kind != NULL)
        return usage_error("report", "--%ss and --by exclude each other", request->calls->name);
    if (request->calls != NULL)
        request->query.kind = request->calls;
    if (request->file != NULL) {
        const struct view_kind *files = view_kind_named("file");
        if (request->json || request->csv || request->html != NULL ||
            (request->query.kind != NULL && request->query.kind != files))
            return usage_error("report", "--file is for the file view as text; its JSON, CSV and "
                                         "HTML have every record in full");
        request->query.kind = files;
    }
    if (optind == argc)
        return usage_error("report", "give a run directory or a profile file");
    return KEEP_GOING;
}

static void print_table(struct view *view, const struct query *query)
{
    view->shortens_names = !query->is_raw;
    putchar('\n');
    render_text(view, query->top, stdout);
    render_other_metrics(view, query->top, stdout);
    render_balance(view, query->top, stdout);
}

/* Where the components alone would say little, and the user chose no view, functions follow. */
static void print_text(struct profile *profile, struct view *view, const struct request *request,
                       const struct function_choice *choice)
{
    const struct query *query = &request->query;
    bool has_components = profile->component_ids.count > 1;
    bool adds_functions = query->kind == NULL && view->count > 0 &&
                          (query->component != NULL || !has_components) &&
                          view->metric < profile_first_io_metric(profile) &&
                          (!render_finds_io(view) || profile->costs[BY_FUNCTION].count > 0);
    render_headline(view, stdout);
    if (render_finds_io(view))
        render_io_headline(view, stdout);
    if (choice->name != NULL)
        function_choice_print(choice, view->metric, stdout);
    if (has_components || !adds_functions)
        print_table(view, query);
    if (adds_functions) {
        struct view functions;
        struct balance balance;
        view_build(&functions, profile, view_kind_named("function"), view->metric);
        over_apply(&request->over, profile, &functions, &balance);
        print_table(&functions, query);
        balance_release(&balance);
        view_release(&functions);
    }
    if (query->kind == NULL && render_finds_io(view))
        puts("\n'report --by file' shows the I/O of each file.");
}

static bool print_files(struct view *view, const struct request *request)
{
    if (request->file == NULL) {
        render_io_headline(view, stdout);
        putchar('\n');
        render_files(view, request->query.top, stdout);
        return true;
    }
    bool is_found = render_file_records(view, request->file, request->query.top, stdout);
    if (!is_found)
        say("no recorded file has '%s' in its path; 'report --by file' lists them", request->file);
    return is_found;
}

/* A page's profile has no I/O, so it lacks a component that has nothing else. */
static bool finds_component(const struct profile *profile, struct html_request page)
{
    if (page.output == NULL || !profile->io.is_recorded || view_finds_component(profile))
        return query_finds_component(page.query, profile);
    struct profile with_io;
    struct profile_scope scope = {.component = page.query->component, .io = IO_BESIDE};
    bool is_found = query_load(page.query, &with_io, scope, page.paths, page.path_count) &&
                    query_finds_component(page.query, &with_io);
    profile_release(&with_io);
    return is_found;
}

static int report(struct profile *profile, const struct view_kind *kind,
                  const struct request *request, struct html_request page)
{
    const struct query *query = &request->query;
    if (!finds_component(profile, page))
        return STATUS_FAILED;
    uint32_t metric = query_metric(query, profile);
    if (metric == NOT_FOUND)
        return STATUS_FAILED;

    struct function_choice choice = {0};
    if (request->calls != NULL && !function_choose(&choice, profile, request->function, metric))
        return STATUS_FAILED;

    struct view view;
    if (request->calls != NULL)
        calls_view_build(&view, profile, kind, &choice.functions, metric);
    else
        view_build(&view, profile, kind, metric);
    if (kind->dimension == BY_FILE && query->metric == NULL)
        view_sort_by_traffic(&view);
    struct balance balance;
    over_apply(&request->over, profile, &view, &balance);
    if (view.events_exceed_dumps)
        profile_warn(profile, "costs by event are left out, since these files hold only part of "
                              "them; give the whole run directory");
    bool is_written = true;
    if (request->html != NULL)
        is_written =
            html_write_report(page, &view, request->omits_source ? NULL : &request->sources);
    else if (request->json)
        render_json(&view, stdout);
    else if (request->csv)
        render_csv(&view, stdout);
    else if (kind->dimension == BY_FILE)
        is_written = print_files(&view, request);
    else
        print_text(profile, &view, request, &choice);
    if (!request->json)
        warnings_print(profile, query->top);
    balance_release(&balance);
    view_release(&view);
    function_choice_release(&choice);
    return is_written ? STATUS_OK : STATUS_FAILED;
}

static int load_and_report(struct request *request, const char *const *paths, size_t path_count)
{
    const struct query *query = &request->query;
    bool is_page = request->html != NULL;
    const struct view_kind *kind =
        query->kind != NULL && !is_page ? query->kind : view_kind_named("component");
    struct profile_scope scope = {
        .dimensions = view_kind_dimensions(kind), .component = query->component, .io = kind->io};
    if (query->kind == NULL && !request->json && !request->csv)
        scope.dimensions |= DIMENSION_BIT(BY_FUNCTION);
    over_widen_scope(&request->over, kind, &scope);
    struct profile profile;
    int status = STATUS_FAILED;
    if (query_load(query, &profile, is_page ? html_report_scope(query) : scope, paths,
                   path_count)) {
        if (is_page)
            source_files_date(&request->sources, &profile);
        status = report(&profile, kind, request,
                        (struct html_request){request->html, query, paths, path_count});
    }
    profile_release(&profile);
    return status;
}

int command_report(int argc, char **argv)
{
    struct request request = {.query = query_for("report")};
    int status = parse(&request, argc, argv);
    if (status == KEEP_GOING)
        status =
            load_and_report(&request, (const char *const *)argv + optind, (size_t)(argc - optind));
    source_files_release(&request.sources);
    return status;
}
