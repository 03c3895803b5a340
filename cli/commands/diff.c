/* SPDX-License-Identifier: MIT */
#include <stdlib.h>

#include "base/message.h"
#include "cli/common/commands.h"
#include "cli/html/html.h"
#include "cli/render/diff.h"

struct request {
    struct query query;
    int format; /* its option's letter, or 0 for text */
    bool of_inclusive;
    struct html_request page;
};

static void print_help(void)
{
    printf("usage: algprof diff [--by VIEW] [--component NAME] [--json | --markdown] OLD NEW\n\n"
           "Shows how the costs moved between two runs or profiles, the largest change first.\n"
           "Where they have different numbers of events, it compares costs per event.\n\n"
           "  --by VIEW         what a row is (default: component, and its functions)\n"
           "  --component NAME  only the self cost of this component, or Component.hook\n"
           "  --metric NAME     compare this metric (default: the first)\n"
           "  --inclusive       compare inclusive costs, not self costs\n"
           "  --top N           show the N largest changes; 0 is all (default: %d)\n"
           "  --db DATABASE     where a PATH such as trial:7 is stored; see 'algprof db'\n"
           "  --raw             functions as the compiler made and named them, unshortened\n"
           "  --json            every row and metric, for programs\n"
           "  --markdown        for a merge request\n"
           "  --html FILE       write a page, for a browser\n\n",
           QUERY_DEFAULT_ROWS);
    query_print_views();
}

static int take_option(void *context, int option, char **argv)
{
    struct request *request = context;
    switch (option) {
    case 'j':
    case 'k':
    case 'H':
        if (request->format != 0 && request->format != option)
            return usage_error("diff", "give only one of --json, --markdown and --html");
        request->format = option;
        request->page.output = optarg;
        return KEEP_GOING;
    case 'i':
        request->of_inclusive = true;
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
        {"inclusive", no_argument, NULL, 'i'},
        {"json", no_argument, NULL, 'j'},
        {"markdown", no_argument, NULL, 'k'},
        OPTION_HTML,
        OPTION_DB,
        OPTION_HELP,
        OPTIONS_END,
    };
    static const struct query_syntax syntax = {":h", options, take_option, print_help};
    int status = query_parse(&syntax, request, argc, argv);
    if (status != KEEP_GOING)
        return status;
    if (argc - optind != SIDE_COUNT)
        return usage_error("diff", "give two runs or profiles: the old, then the new");
    if (request->query.kind == NULL)
        request->query.kind = view_kind_named("component");
    return KEEP_GOING;
}

static void gather_warnings(struct names *warnings, const struct profile profiles[SIDE_COUNT])
{
    for (enum side side = OLD; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < profiles[side].warnings.count; i++) {
            char *warning = text_format("%s: %s", side == OLD ? "old" : "new",
                                        profiles[side].warnings.texts[i]);
            names_add(warnings, warning);
            free(warning);
        }
    }
}

static void explain_metrics(const struct query *query, const struct profile profiles[SIDE_COUNT])
{
    char *old = names_join(&profiles[OLD].metrics, " ");
    char *new = names_join(&profiles[NEW].metrics, " ");
    say("the two profiles do not share %s%s; the old has: %s; the new has: %s",
        query->metric != NULL ? "the metric " : "any metric",
        query->metric != NULL ? query->metric : "", old, new);
    free(new);
    free(old);
}

static bool show(const struct request *request, const struct diff *diff,
                 const struct names *warnings)
{
    if (request->format == 'j') {
        render_diff_json(diff, warnings, stdout);
    } else if (request->format == 'k') {
        render_diff_markdown(diff, &request->query, warnings, stdout);
    } else {
        if (request->format != 'H')
            render_diff_text(diff, &request->query, stdout);
        fflush(stdout);
        for (size_t i = 0; i < warnings->count; i++)
            say("warning: %s", warnings->texts[i]);
    }
    return request->format != 'H' || html_write_diff(request->page, diff, warnings);
}

static int compare(const struct request *request, const struct profile profiles[SIDE_COUNT])
{
    const struct query *query = &request->query;
    /* A component that only one of them has is a difference, not an error. */
    if (!view_finds_component(&profiles[OLD]) && !query_finds_component(query, &profiles[NEW]))
        return STATUS_FAILED;

    struct diff diff;
    struct names warnings = {0};
    bool is_built = diff_build(&diff, (struct diff_request){{&profiles[OLD], &profiles[NEW]},
                                                            query->kind,
                                                            query->metric,
                                                            .of_inclusive = request->of_inclusive});
    gather_warnings(&warnings, profiles);
    bool is_shown = is_built && show(request, &diff, &warnings);
    if (!is_built)
        explain_metrics(query, profiles);
    names_release(&warnings);
    diff_release(&diff);
    return is_shown ? STATUS_OK : STATUS_FAILED;
}

int command_diff(int argc, char **argv)
{
    struct request request = {.query = query_for("diff")};
    int status = parse(&request, argc, argv);
    if (status != KEEP_GOING)
        return status;

    const struct query *query = &request.query;
    const char *const *paths = (const char *const *)argv + optind;
    request.page = (struct html_request){request.page.output, query, paths, SIDE_COUNT};
    struct profile_scope scope = diff_scope(query->kind, query->component);
    struct profile profiles[SIDE_COUNT] = {0};
    bool are_loaded = query_load(query, &profiles[OLD], scope, &paths[OLD], 1) &&
                      query_load(query, &profiles[NEW], scope, &paths[NEW], 1);
    status = are_loaded ? compare(&request, profiles) : STATUS_FAILED;
    profile_release(&profiles[NEW]);
    profile_release(&profiles[OLD]);
    return status;
}
