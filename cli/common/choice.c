/* SPDX-License-Identifier: MIT */
#include "cli/common/choice.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/views/narrow.h"
#include "base/message.h"
#include "cli/common/trial_path.h"

#define EVENT_ADVICE                                                                            \
    "functions have costs by dump, so run the job with -s DumpAfterEachEvent=True, or collect " \
    "only the events that you want with -s ProfiledEvents=..."

void choice_init(struct choice *choice)
{
    *choice = (struct choice){0};
    algprof_settings_init(&choice->settings);
}

void choice_release(struct choice *choice)
{
    dump_filter_release(&choice->filter);
    algprof_settings_release(&choice->settings);
    names_release(&choice->components);
    table_release(&choice->traced_processes);
    table_release(&choice->traced_components);
}

int choice_take_processes(void *place, const struct given_option *given)
{
    struct choice *choice = place;
    char *copy = text_copy(given->value);
    char *rest = NULL;
    char *word = strtok_r(copy, ", ", &rest);
    int status = word ? KEEP_GOING : usage_error(given->command, "--process needs a value");
    for (; word != NULL; word = strtok_r(NULL, ", ", &rest))
        names_add(&choice->filter.processes, word);
    free(copy);
    return status;
}

static bool wants_event(const void *context, uint64_t event)
{
    const struct algprof_event_list *list = context;
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].first <= event && event <= list->items[i].last)
            return true;
    }
    return list->count == 0;
}

int choice_take_events(void *place, const struct given_option *given)
{
    struct choice *choice = place;
    const char *list = given->value;
    struct algprof_settings_error error;
    char *assignment = text_format("ProfiledEvents=%s", list);
    bool ok = list[strspn(list, ", ")] != '\0' &&
              algprof_settings_override(&choice->settings, assignment, &error) == 0;
    free(assignment);
    choice->filter.wants_event = wants_event;
    choice->filter.context = &choice->settings.events;
    return ok ? KEEP_GOING
              : usage_error(given->command,
                            "--event needs events and ranges from 1 up, such as 5,10-20,100-; "
                            "not '%s'",
                            list);
}

static bool finds_processes(struct dump_filter *filter, const struct profile *profile)
{
    /* Also those that have a journal but no dump. */
    for (size_t i = 0; i < profile->process_ids.count; i++)
        dump_filter_wants_process(filter, &profile->processes[i]);
    for (size_t i = 0; i < filter->processes.count; i++) {
        const char *text = filter->processes.texts[i];
        if (names_find(&filter->matched_processes, text) == NOT_FOUND) {
            say("there is no process '%s'; 'algprof report --by process' lists them", text);
            return false;
        }
    }
    return true;
}

static bool finds_events(const struct dump_filter *filter, const struct profile *profile)
{
    if (filter->wants_event == NULL)
        return true;
    if (filter->mixed_dump != NULL)
        say("%s holds event %" PRIu64 " as well as chosen ones: " EVENT_ADVICE, filter->mixed_dump,
            filter->mixed_event);
    else if (!filter->saw_events)
        say("no dump is known to hold any event: " EVENT_ADVICE);
    else if (profile->dump_count == 0)
        say("no dump holds the chosen events; 'algprof report --by event' lists those with costs");
    return filter->mixed_dump == NULL && profile->dump_count > 0;
}

/* A dump also holds what was collected between the previous dump and its event. */
static void warn_of_costs_outside_events(struct dump_filter *filter, struct profile *profile)
{
    const struct table *events = &profile->costs[BY_EVENT];
    if (events->count == 0)
        return;
    cost_t inside = 0;
    for (size_t i = 0; i < events->count; i++) {
        const struct entry *entry = table_at(events, i);
        if (filter->wants_event(filter->context, entry->key.detail) &&
            dump_filter_wants_process(filter, &profile->processes[entry->key.subject]))
            costs_add(&inside, entry->self, 1);
    }
    if (inside != profile->totals[0])
        profile_warn(profile,
                     "the chosen events cost %" PRId64 " %s, but their dumps hold %" PRId64
                     ": a dump has all that was collected since the one before",
                     inside, profile->metrics.texts[0], profile->totals[0]);
}

bool choice_load(struct choice *choice, const struct query *query, struct profile *profile,
                 unsigned dimensions, const char *const *paths, size_t path_count)
{
    struct dump_filter *filter = &choice->filter;
    struct profile_scope scope = {.dimensions = dimensions, .pools_none = true, .filter = filter};
    if (filter->wants_event != NULL)
        scope.dimensions |= DIMENSION_BIT(BY_EVENT);
    if (!query_load(query, profile, scope, paths, path_count) ||
        !finds_processes(filter, profile) || !finds_events(filter, profile))
        return false;
    if (choice->components.count > 0 && !profile_narrow(profile, &choice->components))
        return query_finds_component(query, profile);
    if (filter->wants_event != NULL)
        warn_of_costs_outside_events(filter, profile);
    return true;
}

static bool has_event_in(const struct table *events, uint64_t first, uint64_t last)
{
    for (size_t i = 0; i < events->count; i++) {
        uint64_t event = table_at(events, i)->key.detail;
        if (first <= event && event <= last)
            return true;
    }
    return false;
}

/* Each event or range without a cost gets a warning, unless none has any. */
static bool finds_shares(const struct algprof_event_list *list, struct profile *profile)
{
    const struct table *events = &profile->costs[BY_EVENT];
    bool has_any = false;
    for (size_t i = 0; i < list->count; i++) {
        uint64_t first = list->items[i].first;
        if (has_event_in(events, first, list->items[i].last))
            has_any = true;
        else
            profile_warn(profile, "no cost was collected in %s %" PRIu64,
                         first == list->items[i].last ? "event" : "the chosen events from", first);
    }
    if (has_any)
        return true;
    uint64_t first = UINT64_MAX;
    uint64_t last = 0;
    for (size_t i = 0; i < events->count; i++) {
        uint64_t event = table_at(events, i)->key.detail;
        first = event < first ? event : first;
        last = event > last ? event : last;
    }
    say("no cost was collected in the chosen events; the first event with a cost is %" PRIu64
        " and the last is %" PRIu64 ", and 'algprof report --by event' lists them all",
        first, last);
    return false;
}

bool choice_load_events(struct choice *choice, const struct query *query, struct profile *profile,
                        struct profile_scope scope, bool needs_dumps, const char *const *paths,
                        size_t path_count)
{
    struct dump_filter *filter = &choice->filter;
    scope.dimensions |= DIMENSION_BIT(BY_EVENT) | DIMENSION_BIT(BY_SHARE);
    if (needs_dumps) {
        scope.filter = filter;
        scope.io = IO_UNASKED;
    }
    if (!query_load(query, profile, scope, paths, path_count))
        return false;
    bool has_shares = profile->costs[BY_EVENT].count > 0;
    /* Callgrind's own dumps have no journal, but may each name their event. */
    if (!has_shares && !needs_dumps) {
        profile_release(profile);
        return choice_load_events(choice, query, profile, scope, true, paths, path_count);
    }
    if (!has_shares && !filter->saw_events) {
        say("--event has nothing to choose from, since this profile has no costs by event");
        return false;
    }
    if ((has_shares && !finds_shares(&choice->settings.events, profile)) ||
        (needs_dumps && !finds_events(filter, profile)))
        return false;
    profile_narrow_events(profile, filter);
    if (needs_dumps)
        warn_of_costs_outside_events(filter, profile);
    else
        profile_sum_shares(profile);
    return true;
}

static bool choose_component(struct choice *choice, const struct query *query,
                             struct profile *profile, const char *text)
{
    profile_match_components(profile, text);
    if (!query_finds_component(query, profile))
        return false;
    struct view view;
    view_build(&view, profile, view_kind_named("component"), 0);
    for (uint32_t i = 0; i < profile->component_ids.count; i++) {
        if (view_selects(&view, i))
            table_intern(&choice->traced_components, (struct key){.subject = i});
    }
    view_release(&view);
    return true;
}

bool choice_load_traces(struct choice *choice, const struct query *query, struct profile *profile,
                        const char *const *paths, size_t path_count)
{
    struct profile_scope scope = {.dimensions = DIMENSION_BIT(BY_FILE), .io = IO_ALONE};
    if (!query_load(query, profile, scope, paths, path_count) ||
        !finds_processes(&choice->filter, profile))
        return false;
    if (profile->io.trace_count == 0 && path_is_trial(paths[0])) {
        say("there is no I/O trace: the database stores none, so give the run directory");
        return false;
    }
    if (profile->io.trace_count == 0) {
        say("there is no I/O trace: %s",
            profile->is_excerpt ? "a trace is not divided into dumps, so give the run directory"
                                : "that takes 'algprof run -s io.Trace=true', and a read or write "
                                  "of a file that is not excluded");
        return false;
    }
    for (uint32_t i = 0; i < profile->process_ids.count; i++) {
        if (dump_filter_wants_process(&choice->filter, &profile->processes[i]))
            table_intern(&choice->traced_processes, (struct key){.subject = i});
    }
    bool ok = true;
    for (size_t i = 0; ok && i < choice->components.count; i++)
        ok = choose_component(choice, query, profile, choice->components.texts[i]);
    return ok;
}

static bool has_subject(const struct table *set, uint32_t subject)
{
    return table_find(set, (struct key){.subject = subject}) != NOT_FOUND;
}

bool choice_wants_operation(void *choice, uint32_t process, const struct io_operation *operation)
{
    const struct choice *chosen = choice;
    return has_subject(&chosen->traced_processes, process) &&
           (chosen->components.count == 0 ||
            has_subject(&chosen->traced_components, operation->component)) &&
           wants_event(&chosen->settings.events, operation->event);
}
