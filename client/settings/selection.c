/* SPDX-License-Identifier: MIT */
#include "client/settings/selection.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client/settings/dispatcher.h"

static void *allocate_zeroed(size_t size)
{
    return calloc(1, size);
}

const struct algprof_allocator algprof_heap = {allocate_zeroed, free};

static void add_rule(struct algprof_rules *draft, struct algprof_selector selector,
                     const char *component, const char *hook, const char *interval_text)
{
    draft->selectors[draft->selector_count++] = (struct algprof_rule){
        .selector = selector,
        .component = component,
        .hook = hook,
        .interval_text = interval_text,
    };
}

static void add_point(struct algprof_rules *draft, enum algprof_selector_kind kind,
                      const struct algprof_interval_point *point, const char *interval_text)
{
    add_rule(draft, (struct algprof_selector){kind, point->text}, point->component, point->hook,
             interval_text);
}

static void add_names(struct algprof_rules *draft, enum algprof_selector_kind kind,
                      const struct algprof_text_list *names, const char *hook)
{
    for (size_t i = 0; i < names->count; i++)
        add_rule(draft, (struct algprof_selector){kind, names->items[i]}, names->items[i], hook,
                 "");
}

/* The draft borrows the settings' strings and spans. */
static void fill_draft(struct algprof_rules *draft, const struct algprof_settings *settings)
{
    draft->dump_each_event = settings->dump_each_event;
    draft->dump_each_interval = settings->dump_each_interval;
    draft->all_threads = settings->all_threads;
    draft->ignore_first_events = settings->ignore_first_events;
    draft->spans = settings->events.items;
    draft->span_count = settings->events.count;

    add_names(draft, ALGPROF_SELECTOR_ALGORITHM, &settings->algorithms, ALGPROF_EXECUTE_HOOK);
    for (size_t i = 0; i < settings->intervals.count; i++) {
        const struct algprof_interval *interval = &settings->intervals.items[i];
        add_point(draft, ALGPROF_SELECTOR_START, &interval->start, interval->text);
        if (!interval->one_point)
            add_point(draft, ALGPROF_SELECTOR_END, &interval->end, "");
    }
    add_names(draft, ALGPROF_SELECTOR_INCIDENT, &settings->dump_incidents, ALGPROF_INCIDENT_HOOK);
}

static void add_functions(struct algprof_rules *draft, enum algprof_function_kind kind,
                          const struct algprof_text_list *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        draft->functions[draft->function_count++] =
            (struct algprof_function_rule){.kind = kind, .pattern = patterns->items[i]};
}

/* The dispatchers come first, and own their patterns. False without memory. */
static bool fill_functions(struct algprof_rules *draft, const struct algprof_settings *settings)
{
    for (size_t i = 0; i < settings->dispatchers.count; i++) {
        struct algprof_dispatcher dispatcher;
        algprof_dispatcher_parse(&dispatcher, settings->dispatchers.items[i]);
        char *pattern = strndup(settings->dispatchers.items[i], dispatcher.pattern_length);
        if (!pattern)
            return false;
        draft->functions[draft->function_count++] =
            (struct algprof_function_rule){ALGPROF_FUNCTION_COMPONENT, pattern,
                                           dispatcher.component_argument, dispatcher.hook_argument};
    }
    add_functions(draft, ALGPROF_FUNCTION_COMPONENT, &settings->component_functions);
    add_functions(draft, ALGPROF_FUNCTION_EVENT, &settings->event_functions);
    add_functions(draft, ALGPROF_FUNCTION_INCIDENT, &settings->incident_functions);
    return true;
}

/* False without memory. */
static bool fill_io(struct algprof_rules *draft, const struct algprof_settings *settings)
{
    const struct algprof_text_list *included = &settings->io.included;
    const struct algprof_text_list *excluded = &settings->io.excluded;
    size_t count = included->count + excluded->count;

    draft->has_io = algprof_settings_have_io(settings);
    draft->io = (struct algprof_io_rules){
        .enable = settings->io.enable,
        .trace = settings->io.trace,
        .scope = settings->io.scope,
        .most_records = settings->io.most_records,
        .most_memory = settings->io.most_memory,
        .patterns = algprof_allocate_array(&algprof_heap, count, sizeof(const char *)),
        .pattern_count = count,
        .include_count = included->count,
    };
    for (size_t i = 0; draft->io.patterns && i < count; i++)
        draft->io.patterns[i] =
            i < included->count ? included->items[i] : excluded->items[i - included->count];
    return draft->io.patterns != NULL;
}

static struct algprof_rules *make_rules(const struct algprof_settings *settings)
{
    size_t most_selectors =
        settings->algorithms.count + 2 * settings->intervals.count + settings->dump_incidents.count;
    size_t function_count = settings->dispatchers.count + settings->component_functions.count +
                            settings->event_functions.count + settings->incident_functions.count;
    struct algprof_rules draft = {
        .functions = algprof_allocate_array(&algprof_heap, function_count, sizeof *draft.functions),
        .selectors = algprof_allocate_array(&algprof_heap, most_selectors, sizeof *draft.selectors),
    };
    struct algprof_rules *rules = NULL;

    if (draft.selectors && draft.functions && fill_functions(&draft, settings) &&
        fill_io(&draft, settings)) {
        fill_draft(&draft, settings);
        void *packed = malloc(algprof_rules_pack(&draft, NULL));
        if (packed)
            rules = algprof_rules_unpack(&algprof_heap, packed, algprof_rules_pack(&draft, packed));
        free(packed);
    }
    for (size_t i = 0; i < draft.function_count && i < settings->dispatchers.count; i++)
        free((char *)draft.functions[i].pattern);
    free(draft.io.patterns);
    free(draft.functions);
    free(draft.selectors);
    return rules;
}

static bool make_patterns(struct algprof_selection *selection)
{
    const struct algprof_rules *rules = selection->rules;

    selection->matches =
        algprof_allocate_array(&algprof_heap, algprof_rules_matches_size(rules), 1);
    selection->patterns = algprof_allocate_array(&algprof_heap, rules->selector_count,
                                                 sizeof(struct algprof_pattern *));
    if (!selection->matches || !selection->patterns)
        return false;
    for (size_t i = 0; i < rules->selector_count; i++) {
        if (!rules->selectors[i].is_pattern)
            continue;
        selection->patterns[i] = algprof_pattern_new(rules->selectors[i].component);
        if (!selection->patterns[i])
            return false;
    }
    return true;
}

struct algprof_selection *algprof_selection_new(const struct algprof_settings *settings)
{
    struct algprof_selection *selection = calloc(1, sizeof *selection);

    if (!selection)
        return NULL;
    selection->text = algprof_settings_format(settings);
    selection->rules = make_rules(settings);
    if (selection->text && selection->rules && make_patterns(selection))
        return selection;
    algprof_selection_free(selection);
    return NULL;
}

void algprof_selection_free(struct algprof_selection *selection)
{
    if (!selection)
        return;
    for (size_t i = 0; selection->patterns && i < selection->rules->selector_count; i++)
        algprof_pattern_free(selection->patterns[i]);
    algprof_rules_free(&algprof_heap, selection->rules);
    free(selection->patterns);
    free(selection->matches);
    free(selection->text);
    free(selection);
}

struct algprof_rules *algprof_selection_copy_rules(const struct algprof_selection *selection)
{
    return algprof_rules_unpack(&algprof_heap, selection->rules->packed,
                                selection->rules->packed_size);
}

const uint8_t *algprof_selection_match(struct algprof_selection *selection, const char *component,
                                       void (*warn)(const char *message))
{
    const struct algprof_rules *rules = selection->rules;

    memset(selection->matches, 0, algprof_rules_matches_size(rules));
    for (size_t i = 0; i < rules->selector_count; i++) {
        int match =
            selection->patterns[i] ? algprof_pattern_match(selection->patterns[i], component) : 0;
        if (match > 0)
            selection->matches[i / 8] |= (uint8_t)(1U << (i % 8));
        if (match < 0 && !selection->gave_up) {
            char message[512];
            snprintf(message, sizeof message,
                     "the pattern '%.120s' is too costly to match against '%.120s', which is "
                     "therefore not selected (repeats are not reported)",
                     rules->selectors[i].component, component);
            selection->gave_up = true;
            warn(message);
        }
    }
    return selection->matches;
}
