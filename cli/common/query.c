/* SPDX-License-Identifier: MIT */
#include "cli/common/query.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/names/short_name.h"
#include "analysis/names/source_terms.h"
#include "analysis/own/own_lines.h"
#include "analysis/own/own_rewrite.h"
#include "base/message.h"
#include "base/status.h"
#include "cli/common/trial_path.h"
#include "cli/common/warnings.h"
#include "client/settings/settings.h"
#include "dumps/format.h"
#include "dumps/model/heap.h"
#include "nolibc/text.h"

#define CODE_DIMENSIONS                                                               \
    (DIMENSION_BIT(BY_FUNCTION) | DIMENSION_BIT(BY_CALL) | DIMENSION_BIT(BY_SOURCE) | \
     DIMENSION_BIT(BY_WORKER) | DIMENSION_BIT(BY_INLINE) | OWN_DIMENSIONS)

enum {
    MOST_SUGGESTIONS = 3
};

static struct keywords list_views(void)
{
    struct keywords views = {.noun = "view", .heading = "Views:"};
    for (size_t i = 0; i < view_kind_count; i++)
        keywords_add(&views, view_kinds[i].name, view_kinds[i].help);
    return views;
}

static int take_view(void *place, const struct given_option *given)
{
    uint32_t view = option_choose(given, given->value);
    if (view == NOT_FOUND)
        return STATUS_USAGE;
    *(const struct view_kind **)place = &view_kinds[view];
    return KEEP_GOING;
}

const struct command_option option_by = {
    "by",
    "VIEW",
    take_view,
    .list_keywords = list_views,
    .help = "choose what the rows are (default: component)",
    .manual = "The rows' self costs add up to the total, except in the view 'interval'."};

const struct command_option option_component = {
    "component", "NAME", take_text,
    .help = "count only the self cost of this component, or of this Component.hook",
    .manual = "NAME is first tried as a component."};

const struct command_option option_trial_db = {
    "db", "DATABASE", take_text,
    .help = "the database for a PATH such as trial:7; see 'algprof db'"};

const struct command_option option_raw = {
    "raw", NULL, take_flag,
    .help = "show functions as the compiler made and named them, without shortening the names"};

static int take_own(void *place, const struct given_option *given)
{
    struct own_choice *own = place;
    *own = (struct own_choice){.is_given = true};
    return given->value != NULL ? take_name(&own->directory, given) : KEEP_GOING;
}

const struct command_option option_own = {
    "own",
    "DIR",
    take_own,
    .form = VALUE_OPTIONAL,
    .help = "give the cost of libraries and system headers to your own line that caused it",
    .manual = "Your own code is the source under DIR, or by default the source outside the "
              "directories of the system and of packages. The totals stay the same."};

void query_canonicalize_settings(struct profile *profile)
{
    const char *text = profile_setup(profile, SETUP_SETTINGS);
    if (text == NULL && profile_setup(profile, "algprof") == NULL)
        return;
    struct algprof_settings settings;
    struct algprof_settings_error error;
    algprof_settings_init(&settings);
    if (text == NULL || algprof_settings_read(&settings, "", text, strlen(text), &error) == 0) {
        char *canonical = algprof_settings_format(&settings);
        if (canonical == NULL)
            memory_exhausted();
        profile_set_setup(profile, SETUP_SETTINGS, canonical);
        free(canonical);
    }
    algprof_settings_release(&settings);
}

static bool is_of_code(const struct view_kind *kind)
{
    return kind != NULL && (kind->dimension == BY_FUNCTION || kind->dimension == BY_LINE ||
                            kind->dimension == BY_INLINE);
}

static void warn_of_native_views(const struct query *query, struct profile *profile)
{
    if (is_of_code(query->kind))
        profile_warn(profile,
                     "a native run knows components, but no functions or lines; for those, "
                     "run without --native, and select the costly ones with ProfiledAlgs");
    if (profile->scope.io == IO_ALONE)
        profile_warn(profile, "a native run counts I/O by component, as in 'report --metric "
                              "bytes_read'; the records of each file need Valgrind, and "
                              "'algprof run --io'");
}

static void warn_of_no_inlining(const struct query *query, struct profile *profile)
{
    if (query->kind != NULL && query->kind->dimension == BY_INLINE &&
        profile->inlinings.count == 0 &&
        !warnings_include(profile, FORMAT_UNREAD_DEBUG_INFORMATION))
        profile_warn(profile, "no inlined code is recorded; that takes a program compiled with -g, "
                              "and a run without --read-inline-info=no");
}

static void warn_of_no_io(struct profile *profile)
{
    if (profile->scope.io == IO_ALONE && !profile->io.is_recorded)
        profile_warn(profile, "no I/O is recorded; that takes 'algprof run --io', or Enable = true "
                              "in the settings' [io] section. For source files use --by line");
}

void query_prepare(const struct query *query, struct profile *profile)
{
    heap_add_metrics(profile);
    query_canonicalize_settings(profile);
    if (profile_is_native(profile)) {
        warn_of_native_views(query, profile);
    } else {
        warn_of_no_inlining(query, profile);
        warn_of_no_io(profile);
    }
    if (!query->is_raw)
        source_terms_apply(profile);
}

bool query_load(const struct query *query, struct profile *profile, struct profile_scope scope,
                const char *const *paths, size_t path_count)
{
    struct read_error error;
    bool shows_own = query->own.is_given && (scope.dimensions & CODE_DIMENSIONS) != 0;
    if (shows_own) {
        scope.dimensions |= OWN_DIMENSIONS;
        scope.splits_paths = true;
    }
    profile_init(profile, scope);
    if (!paths_load(profile, query->database, paths, path_count, &error)) {
        say("%s", error.message);
        return false;
    }
    warnings_add_unmatched(profile, paths, path_count);
    query_prepare(query, profile);
    if (shows_own && !profile_is_native(profile))
        own_rewrite(profile, query->own.directory);
    return true;
}

static int by_distance(const void *left, const void *right, void *wanted)
{
    const char *a = *(const char *const *)left;
    const char *b = *(const char *const *)right;
    int order = (int)algprof_text_distance(wanted, a) - (int)algprof_text_distance(wanted, b);
    return order != 0 ? order : strcmp(a, b);
}

static void suggest_components(const struct profile *profile)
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

    char suggestions[1024];
    struct algprof_text text = algprof_text_start(suggestions, sizeof suggestions);
    if (names.count > 0)
        qsort_r(names.texts, names.count, sizeof *names.texts, by_distance, wanted);
    for (size_t i = 0; i < names.count && i < MOST_SUGGESTIONS; i++) {
        algprof_text_add(&text, i > 0 ? ", " : "the nearest names: ");
        algprof_text_add(&text, names.texts[i]);
    }
    say("no cost was collected for a component '%s'; %s", wanted,
        names.count > 0 ? suggestions : "this profile has no components");
    names_release(&names);
    free(wanted);
}

bool query_finds_component(const struct query *query, const struct profile *profile)
{
    if (view_finds_component(profile))
        return true;
    warnings_print(profile, query->top);
    suggest_components(profile);
    return false;
}

uint32_t query_metric(const struct query *query, const struct profile *profile)
{
    uint32_t metric = query->metric != NULL ? names_find(&profile->metrics, query->metric) : 0;
    if (metric == NOT_FOUND) {
        char *known = names_join(&profile->metrics, " ");
        if (profile->io.is_recorded && io_metric_named(query->metric) < IO_METRICS)
            say("'%s' is not kept for this view, which has: %s; 'algprof report --by file' has "
                "every metric of I/O",
                query->metric, known);
        else if (profile->heap_growth.count > 0 &&
                 heap_growth_named(query->metric) < HEAP_GROWTH_METRICS)
            say("'%s' is known only by component, as in 'algprof report --metric %s'; here there "
                "are: %s",
                query->metric, query->metric, known);
        else
            say("there is no metric '%s'; this profile has: %s", query->metric, known);
        free(known);
    }
    return metric;
}

char *query_shorten(const struct query *query, const char *function)
{
    return query->is_raw ? text_copy(function) : short_name(function, SHORT_NAME_WIDTH);
}
