/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/steering.h"

#include "dumps/format.h"
#include "vgtool/dump.h"
#include "vgtool/events.h"
#include "vgtool/journal.h"
#include "vgtool/options.h"
#include "vgtool/windows.h"

struct algprof_controller *steering_controller;
IntervalNames steering_intervals;

static ARRAY_OF(Component *) components;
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
        component->node = function_node(name_joined(point->component, '.', point->hook));
        point->backend_data = component;
    }
    return point->backend_data;
}

static void on_enter(void *data, void *thread_data, struct algprof_point *point)
{
    Thread *thread = thread_data;
    OpenHook hook = {.component = component_of(point), .stack = stack_running};

    for (UWord i = thread->hooks.count; i > 0 && !hook.is_repeated; i--)
        hook.is_repeated = thread->hooks.items[i - 1].component == hook.component;
    ARRAY_PUSH(thread->hooks) = hook;
    stack_enter_node(hook.component->node);
}

void steering_leave_hook(Thread *thread)
{
    const OpenHook *hook = &thread->hooks.items[--thread->hooks.count];

    stack_leave_node(hook->stack, hook->component->node);
}

static void on_leave(void *data, void *thread_data, struct algprof_point *point)
{
    steering_leave_hook(thread_data);
}

static void on_event_begin(void *data, struct algprof_event *event)
{
    const struct algprof_rules *rules = algprof_controller_rules(steering_controller);

    event->backend_data =
        event_begin(event, event->admitted && algprof_rules_dump_each_event(rules));
}

static void on_event_end(void *data, struct algprof_event *event)
{
    event_end(event->backend_data);
}

static void on_interval_open(void *data, size_t interval)
{
    windows_interval_opened(steering_intervals.items[interval]);
}

static void on_dump(void *data, const char *causes, struct algprof_event *event)
{
    dump_now(causes, event ? event->backend_data : NULL);
}

static void on_warn(void *data, const char *message)
{
    /* Another process may match what this one did not, so the journal gets facts, not verdicts. */
    if (is_reporting_unmatched)
        journal_tell("%s", message);
    else
        journal_warn("%s", message);
}

void steering_init(void)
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

    steering_controller = algprof_controller_new(&allocator, &backend);
}

RulesResult steering_set_rules(const void *packed, SizeT size)
{
    struct algprof_rules *rules = algprof_rules_unpack(&allocator, packed, size);

    if (!rules)
        return RULES_MALFORMED;
    if (!algprof_controller_set_rules(steering_controller, rules)) {
        algprof_rules_free(&allocator, rules);
        return RULES_BUSY;
    }
    steering_intervals.count = 0;
    for (SizeT i = 0; i < algprof_rules_interval_count(rules); i++)
        ARRAY_PUSH(steering_intervals) = name_of(algprof_rules_interval_text(rules, i));
    return RULES_SET;
}

void steering_forked(void)
{
    for (UWord i = 0; i < components.count; i++)
        components.items[i]->is_in_journal = False;
}

static void record_selector(const HChar *kind, Bool matched, const HChar *text)
{
    Text *record = journal_begin("selector");

    text_add_field(record, kind);
    text_add_number_field(record, matched);
    text_add_field(record, text);
    journal_end();
}

void steering_record_names(void)
{
    const struct algprof_rules *rules = algprof_controller_rules(steering_controller);

    for (SizeT i = 0; i < algprof_rules_selector_count(rules); i++) {
        struct algprof_selector selector = algprof_rules_selector(rules, i);
        record_selector(algprof_selector_kind_name(selector.kind),
                        algprof_controller_selector_matched(steering_controller, i), selector.text);
    }
    for (UWord i = 0; i < options.watches.count; i++)
        record_selector("function", options.watches.items[i].matched,
                        options.watches.items[i].option);

    for (SizeT i = 0; i < algprof_controller_point_count(steering_controller); i++) {
        const struct algprof_point *point = algprof_controller_point(steering_controller, i);
        Text *record = journal_begin("seen");
        text_add_number_field(record, point->calls);
        text_add_field(record, point->component);
        text_add_field(record, point->hook);
        journal_end();
    }
}

void steering_warn_unmatched(void)
{
    is_reporting_unmatched = True;
    algprof_controller_warn_unmatched(steering_controller);
    is_reporting_unmatched = False;

    for (UWord i = 0; i < options.watches.count; i++)
        if (!options.watches.items[i].matched)
            journal_tell("%s " FORMAT_UNMATCHED_FUNCTION, options.watches.items[i].option);
}
