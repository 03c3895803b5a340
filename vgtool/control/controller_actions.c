/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/control/controller_actions.h"

#include "dumps/format.h"
#include "intervals/rules.h"
#include "vgtool/costs/events.h"
#include "vgtool/dump/dump.h"
#include "vgtool/journal/journal.h"
#include "vgtool/symbols/regex.h"
#include "vgtool/symbols/watches.h"

struct algprof_controller *controller;
IntervalNames controller_intervals;
Bool controller_has_patterns;

static ARRAY_OF(Component *) components;
static ARRAY_OF(Regex *) patterns; /* by selector; NULL for an incident */
static Bool is_reporting_unmatched;

static void *allocate(size_t size)
{
    return VG_(calloc)("algprof.controller", 1, size);
}

static const struct algprof_allocator allocator = {allocate, VG_(free)};

static Component *component_of(struct algprof_point *point)
{
    if (!point->backend_data) {
        Component *component = memory_permanent(sizeof *component);
        ARRAY_PUSH(components) = component;
        component->id = components.count;
        component->name = point->component;
        component->hook = point->hook;
        component->point = point;
        component->node = function_node(name_joined(point->component, '.', point->hook));
        point->backend_data = component;
    }
    return point->backend_data;
}

static void on_enter(void *data, void *hooks, struct algprof_point *point)
{
    OpenHook *hook = open_hooks_push(hooks, component_of(point));

    if (thread_running->is_followed)
        open_hooks_place(hook);
}

static void on_leave(void *data, void *hooks, struct algprof_point *point)
{
    open_hooks_pop(hooks);
}

static void on_event_begin(void *data, struct algprof_event *event)
{
    const struct algprof_rules *rules = algprof_controller_rules(controller);

    event->backend_data = event_begin(event, event->admitted && rules->dump_each_event);
}

static void on_event_end(void *data, struct algprof_event *event)
{
    event_end(event->backend_data);
}

static void on_interval_open(void *data, size_t interval)
{
    Component *component = open_hooks_innermost(thread_running->hooks);

    costs_add(collected_component(&collected_general, thread_running->number,
                                  component ? component : &collected_no_component),
              cost_key(COST_INTERVAL, controller_intervals.items[interval], 0, FIELD_CALLS), 1);
}

static void on_dump(void *data, const char *causes, struct algprof_event *event)
{
    dump_now(causes, event ? event->backend_data : NULL);
}

static void on_warn(void *data, const char *message)
{
    /* Another process may match what this one did not, so this warning is not stored. */
    if (is_reporting_unmatched)
        journal_tell("%s", message);
    else
        journal_warn("%s", message);
}

void controller_init(void)
{
    static const struct algprof_backend backend = {
        .enter = on_enter,
        .leave = on_leave,
        .event_begin = on_event_begin,
        .event_end = on_event_end,
        .interval_open = on_interval_open,
        .dump = on_dump,
        .warn = on_warn,
    };

    controller = algprof_controller_new(&allocator, &backend);
    controller_has_patterns = regex_init();
}

RulesResult controller_set_rules(const void *packed, SizeT size)
{
    struct algprof_rules *rules = algprof_rules_unpack(&allocator, packed, size);

    if (!rules)
        return RULES_MALFORMED;
    if (!algprof_controller_set_rules(controller, rules)) {
        algprof_rules_free(&allocator, rules);
        return RULES_BUSY;
    }
    controller_intervals.count = 0;
    for (SizeT i = 0; i < rules->interval_count; i++)
        ARRAY_PUSH(controller_intervals) = name_of(rules->intervals[i].text);
    patterns.count = 0;
    for (SizeT i = 0; controller_has_patterns && i < rules->selector_count; i++)
        ARRAY_PUSH(patterns) =
            rules->selectors[i].is_pattern ? regex_new(rules->selectors[i].component) : NULL;
    return RULES_SET;
}

static void match_component(const HChar *component)
{
    uint8_t *matches = allocate(algprof_rules_matches_size(algprof_controller_rules(controller)));

    for (UWord i = 0; i < patterns.count; i++)
        if (patterns.items[i] &&
            (regex_matches(patterns.items[i], component) ||
             watches_select(algprof_controller_rules(controller)->selectors[i].component,
                            component)))
            matches[i / 8] |= 1 << i % 8;
    algprof_controller_set_matches(controller, component, matches);
    VG_(free)(matches);
}

Bool controller_call(const OpenHooks *hooks, const struct algprof_call *call)
{
    while (algprof_controller_call(controller, hooks->controller_thread, call) ==
           ALGPROF_NEEDS_MATCHES) {
        if (!controller_has_patterns)
            return False;
        match_component(call->component);
    }
    return True;
}

void controller_forked(void)
{
    for (UWord i = 0; i < components.count; i++)
        components.items[i]->is_in_journal = False;
}

static Text *begin_selector(const HChar *kind, Bool matched, const HChar *text)
{
    Text *record = journal_begin("selector");

    text_add_field(record, kind);
    text_add_number_field(record, matched);
    text_add_field(record, text);
    return record;
}

static void record_function_pattern(const HChar *pattern, const HChar *advice)
{
    Text *record = begin_selector("function", !advice, pattern);

    if (advice) {
        text_add_field(record, advice);
        text_add_number_field(record, metrics.now[0] + threads_untranslated_ticks);
    }
    journal_end();
}

void controller_record_names(void)
{
    const struct algprof_rules *rules = algprof_controller_rules(controller);

    for (SizeT i = 0; i < rules->selector_count; i++) {
        struct algprof_selector selector = rules->selectors[i].selector;
        begin_selector(algprof_selector_kind_name(selector.kind),
                       algprof_controller_selector_matched(controller, i), selector.text);
        journal_end();
    }
    watches_report(record_function_pattern);

    for (SizeT i = 0; i < algprof_controller_point_count(controller); i++) {
        const struct algprof_point *point = algprof_controller_point(controller, i);
        Text *record = journal_begin("seen");
        text_add_number_field(record, point->calls);
        text_add_field(record, point->component);
        text_add_field(record, point->hook);
        journal_end();
    }
}

static void tell_if_unmatched(const HChar *pattern, const HChar *advice)
{
    if (advice)
        journal_tell("warning: " FORMAT_UNMATCHED_FUNCTION, pattern, advice);
}

void controller_warn_unmatched(void)
{
    is_reporting_unmatched = True;
    algprof_controller_warn_unmatched(controller);
    is_reporting_unmatched = False;
    watches_report(tell_if_unmatched);
}
