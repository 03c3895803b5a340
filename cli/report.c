/* SPDX-License-Identifier: MIT */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "cli/render.h"
#include "cli/warnings.h"
#include "dumps/load.h"
#include "dumps/text.h"
#include "intervals/text.h"

enum {
    DEFAULT_ROWS = 40,
    MOST_OFFERS = 3,
    KEEP_GOING = -1,
};

struct request {
    const struct view_kind *kind; /* NULL unless the user chose one */
    const char *component;
    const char *metric;
    uint64_t top;
    bool json;
    bool csv;
    const char *const *paths;
    size_t path_count;
};

static void print_help(void)
{
    printf("usage: algprof report [--by VIEW] [--component NAME] [--json | --csv] PATH...\n\n"
           "Shows the costs in run directories or callgrind-format files, added up.\n\n"
           "  --by VIEW         what a row is (default: component)\n"
           "  --component NAME  only the self cost of this component, or Component.hook\n"
           "  --metric NAME     order the rows by this metric (default: the first)\n"
           "  --top N           as text, show the dearest N rows; 0 is all (default: %d)\n"
           "  --json, --csv     every row, for programs\n\n"
           "Views:\n",
           DEFAULT_ROWS);
    for (size_t i = 0; i < view_kind_count; i++)
        printf("  %-11s%s\n", view_kinds[i].name, view_kinds[i].help);
}

static int choose_view(struct request *request, const char *name)
{
    request->kind = view_kind_named(name);
    if (request->kind != NULL)
        return KEEP_GOING;
    if (!text_equal(name, "file"))
        return usage_error("report", "there is no view '%s'", name);
    say("the file view shows I/O, which this algprof does not record; for source files use "
        "--by line");
    return STATUS_FAILED;
}

static int take_option(struct request *request, int option, char **argv)
{
    switch (option) {
    case 'b':
        return choose_view(request, optarg);
    case 'c':
        request->component = optarg;
        return KEEP_GOING;
    case 'm':
        request->metric = optarg;
        return KEEP_GOING;
    case 't':
        return text_to_number(optarg, &request->top)
                   ? KEEP_GOING
                   : usage_error("report", "--top needs a number, not '%s'", optarg);
    case 'j':
        request->json = true;
        return KEEP_GOING;
    case 'v':
        request->csv = true;
        return KEEP_GOING;
    case 'h':
        print_help();
        return STATUS_OK;
    case ':':
        return usage_error("report", "%s needs a value", argv[optind - 1]);
    default:
        if (optopt != 0 && text_after(argv[optind - 1], "--") == NULL)
            return usage_error("report", "there is no option '-%c'", optopt);
        return usage_error("report", "there is no option '%s'", argv[optind - 1]);
    }
}

static int parse(struct request *request, int argc, char **argv)
{
    static const struct option options[] = {
        {"by", required_argument, NULL, 'b'},     {"component", required_argument, NULL, 'c'},
        {"metric", required_argument, NULL, 'm'}, {"top", required_argument, NULL, 't'},
        {"json", no_argument, NULL, 'j'},         {"csv", no_argument, NULL, 'v'},
        {"help", no_argument, NULL, 'h'},         {NULL, 0, NULL, 0},
    };
    for (int option = 0; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        int status = take_option(request, option, argv);
        if (status != KEEP_GOING)
            return status;
    }
    if (request->json && request->csv)
        return usage_error("report", "--json and --csv exclude each other");
    if (optind == argc)
        return usage_error("report", "give a run directory or a profile file");
    request->paths = (const char *const *)argv + optind;
    request->path_count = (size_t)(argc - optind);
    return KEEP_GOING;
}

static int by_distance(const void *left, const void *right, void *wanted)
{
    const char *a = *(const char *const *)left;
    const char *b = *(const char *const *)right;
    int order = (int)algprof_text_distance(wanted, a) - (int)algprof_text_distance(wanted, b);
    return order != 0 ? order : strcmp(a, b);
}

static void offer_components(const struct profile *profile)
{
    const struct table *costs = &profile->costs[BY_COMPONENT];
    char *wanted = text_copy(profile->scope.component);
    struct names names = {0};
    for (size_t i = 0; i < costs->count; i++) {
        uint32_t id = table_at(costs, i)->key.group;
        const struct component *component = &profile->components[id];
        if (id != COMPONENT_NONE)
            names_add(&names, strchr(wanted, '.') != NULL ? component->label : component->name);
    }

    char offers[1024];
    struct algprof_text text = algprof_text_start(offers, sizeof offers);
    if (names.count > 0)
        qsort_r(names.texts, names.count, sizeof *names.texts, by_distance, wanted);
    for (size_t i = 0; i < names.count && i < MOST_OFFERS; i++) {
        algprof_text_add(&text, i > 0 ? ", " : "the nearest names: ");
        algprof_text_add(&text, names.texts[i]);
    }
    say("no cost was collected for a component '%s'; %s", wanted,
        names.count > 0 ? offers : "this profile has no components");
    names_release(&names);
    free(wanted);
}

static uint32_t choose_metric(const struct profile *profile, const char *name)
{
    uint32_t metric = name != NULL ? names_find(&profile->metrics, name) : 0;
    if (metric != NOT_FOUND)
        return metric;
    char known[1024];
    struct algprof_text text = algprof_text_start(known, sizeof known);
    for (size_t i = 0; i < profile->metrics.count; i++) {
        algprof_text_add(&text, " ");
        algprof_text_add(&text, profile->metrics.texts[i]);
    }
    say("there is no metric '%s'; this profile has:%s", name, known);
    return NOT_FOUND;
}

static void print_table(struct view *view, size_t limit)
{
    putchar('\n');
    render_text(view, limit, stdout);
    render_other_metrics(view, limit, stdout);
}

/* Where the components alone would say little, and the user chose no view, functions follow. */
static void print_text(struct view *view, const struct request *request)
{
    const struct profile *profile = view->profile;
    bool has_components = profile->component_ids.count > 1;
    bool adds_functions =
        request->kind == NULL && view->count > 0 && (request->component != NULL || !has_components);
    render_headline(view, stdout);
    if (has_components || !adds_functions)
        print_table(view, request->top);
    if (adds_functions) {
        struct view functions;
        view_build(&functions, profile, view_kind_named("function"), view->metric);
        print_table(&functions, request->top);
        view_release(&functions);
    }
}

static int report(struct profile *profile, const struct view_kind *kind,
                  const struct request *request)
{
    struct read_error error;
    if (!profile_load(profile, request->paths, request->path_count, &error)) {
        say("%s", error.message);
        return STATUS_FAILED;
    }
    warnings_add_unmatched(profile, request->paths, request->path_count);
    if (!view_finds_component(profile)) {
        warnings_print(profile, request->top);
        offer_components(profile);
        return STATUS_FAILED;
    }
    uint32_t metric = choose_metric(profile, request->metric);
    if (metric == NOT_FOUND)
        return STATUS_FAILED;

    struct view view;
    view_build(&view, profile, kind, metric);
    if (view.events_exceed_dumps)
        profile_warn(profile, "costs by event are left out, since these files hold only part of "
                              "them; give the whole run directory");
    if (request->json)
        render_json(&view, stdout);
    else if (request->csv)
        render_csv(&view, stdout);
    else
        print_text(&view, request);
    if (!request->json)
        warnings_print(profile, request->top);
    view_release(&view);
    return STATUS_OK;
}

int command_report(int argc, char **argv)
{
    struct request request = {.top = DEFAULT_ROWS};
    int status = parse(&request, argc, argv);
    if (status != KEEP_GOING)
        return status;

    const struct view_kind *kind = request.kind ? request.kind : view_kind_named("component");
    struct profile_scope scope = {view_kind_dimensions(kind), request.component};
    if (request.kind == NULL && !request.json && !request.csv)
        scope.dimensions |= DIMENSION_BIT(BY_FUNCTION);
    struct profile profile;
    profile_init(&profile, scope);
    status = report(&profile, kind, &request);
    profile_release(&profile);
    return status;
}
