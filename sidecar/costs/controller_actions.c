/* SPDX-License-Identifier: MIT */
#include "sidecar/costs/controller_actions.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/escape.h"

/* A point's backend_data. */
struct known_point {
    uint32_t component;
    bool is_untimed;
};

static struct known_point *known_point(struct image *image, struct algprof_point *point)
{
    if (point->backend_data == NULL) {
        uint32_t id =
            process_costs_add_component(&image->process_costs, point->component, point->hook);
        image->components = memory_extend(image->components, id, sizeof *image->components);
        image->components[id] = (struct component_state){0};
        timeline_name(image->timeline, id, point->component, point->hook);
        point->backend_data = memory_zeroed(1, sizeof(struct known_point));
        ((struct known_point *)point->backend_data)->component = id;
    }
    return point->backend_data;
}

void controller_actions_update_threads(struct image *image)
{
    for (size_t i = 0; i < image->thread_count; i++)
        thread_update(image->threads[i], image->now);
    image->others_changed = false;
}

static void on_enter(void *data, void *thread, struct algprof_point *point)
{
    thread_enter(thread, known_point(data, point)->component);
}

static void on_leave(void *data, void *thread, struct algprof_point *point)
{
    struct image *image = data;
    (void)point;
    if (thread != image->caller)
        thread_charge(thread, image->now);
    thread_leave(thread);
}

static void on_event_begin(void *data, struct algprof_event *event)
{
    struct image *image = data;
    event->backend_data = process_costs_begin_event(
        &image->process_costs, event, event->admitted && image->selection->rules->dump_each_event);
    image->others_changed = true;
}

static void on_event_end(void *data, struct algprof_event *event)
{
    struct image *image = data;
    controller_actions_update_threads(image);
    process_costs_end_event(&image->process_costs, event->backend_data);
    image->events++;
    image->shared->events++;
}

static void on_interval_open(void *data, size_t interval)
{
    struct image *image = data;
    if (image->repeats > 0)
        process_costs_count_opening(&image->process_costs, image->intervals[interval],
                                    thread_component(image->caller), image->repeats);
}

static void on_dump(void *data, const char *causes, struct algprof_event *event)
{
    struct image *image = data;
    for (size_t i = 0; i < image->thread_count; i++)
        thread_charge(image->threads[i], image->now);
    process_costs_dump(&image->process_costs, causes, event != NULL ? event->backend_data : NULL);
    image->shared->dumps++;
}

static void on_warn(void *data, const char *message)
{
    enum {
        MOST_WARNINGS = 1000
    };
    struct image *image = data;
    if (image->warnings++ <= MOST_WARNINGS)
        process_costs_note(&image->process_costs,
                           image->warnings <= MOST_WARNINGS ? message
                                                            : "further warnings are left out",
                           "warning");
}

void controller_actions_define_point(void *image, struct ring *ring, uint32_t point)
{
    struct image *owner = image;
    struct ring_point *named = &ring->points[point];
    if (named->component == NULL)
        return;
    struct point_role role =
        selection_role(owner->selection, named->component, named->hook, &owner->process_costs);
    named->affects_others = role.affects_others;
    ring_pin(ring, point, role.is_pinned);
}

/* False while a window is open. */
static bool select_by(struct image *image, struct algprof_selection *selection)
{
    struct algprof_rules *rules = algprof_selection_copy_rules(selection);
    if (rules == NULL)
        memory_exhausted();
    if (!algprof_controller_set_rules(image->controller, rules)) {
        algprof_rules_free(&algprof_heap, rules);
        return false;
    }
    image->selection = selection;
    image->times_everything = selection_is_everything(selection);
    image->interval_count = rules->interval_count;
    image->intervals = memory_resize(image->intervals, rules->interval_count, sizeof(uint32_t));
    for (size_t i = 0; i < rules->interval_count; i++)
        image->intervals[i] = names_add(&image->process_costs.intervals, rules->intervals[i].text);

    for (size_t i = 0; i < image->source_count; i++) {
        for (uint32_t point = 0; point < image->sources[i]->ring.point_count; point++)
            controller_actions_define_point(image, &image->sources[i]->ring, point);
    }
    controller_actions_update_threads(image);
    return true;
}

void controller_actions_start(struct image *image)
{
    const struct algprof_backend backend = {
        .data = image,
        .enter = on_enter,
        .leave = on_leave,
        .event_begin = on_event_begin,
        .event_end = on_event_end,
        .interval_open = on_interval_open,
        .dump = on_dump,
        .warn = on_warn,
    };
    image->components = memory_zeroed(1, sizeof *image->components);
    image->controller = algprof_controller_new(&algprof_heap, &backend);
    if (image->controller == NULL || !select_by(image, image->shared->selections[0]))
        memory_exhausted();
}

void controller_actions_inherit(struct image *child, const struct image *parent,
                                const struct timed_thread *forker)
{
    struct timed_thread *thread = child->threads[0];
    child->now = child->start;
    if (!select_by(child, parent->selection) || parent->controller == NULL)
        return;
    child->caller = thread;
    child->repeats = 0;
    if (!algprof_controller_inherit(child->controller, thread->controlled, parent->controller,
                                    forker != NULL ? forker->controlled : NULL))
        memory_exhausted();
    /* Their calls were the parent's. */
    for (size_t i = 0; i < thread->owner.depth; i++)
        thread->owner.hooks[i].is_counted = true;
    controller_actions_update_threads(child);
}

static void note_names(struct image *image)
{
    const struct algprof_rules *rules = image->selection->rules;
    for (size_t i = 0; i < rules->selector_count; i++) {
        struct algprof_selector selector = rules->selectors[i].selector;
        process_costs_note(&image->process_costs, selector.text, "selector\t%s\t%d",
                           algprof_selector_kind_name(selector.kind),
                           algprof_controller_selector_matched(image->controller, i));
    }
    for (size_t i = 0; i < algprof_controller_point_count(image->controller); i++) {
        const struct algprof_point *point = algprof_controller_point(image->controller, i);
        char *component = escape_record_field(point->component);
        process_costs_note(&image->process_costs, point->hook, "seen\t%" PRIu64 "\t%s",
                           point->calls, component);
        const struct known_point *known = point->backend_data;
        /* A call that is only counted has no place in time. */
        if (known != NULL && !known->is_untimed)
            process_costs_note(&image->process_costs, point->hook, "together\t%" PRIu32 "\t%s",
                               image->components[known->component].inside.most_threads, component);
        free(component);
    }
    if (image->shared->untimed.count == 0 && image->in_any_hook.most_threads > 0)
        process_costs_note(&image->process_costs, "", "together\t%" PRIu32 "\t",
                           image->in_any_hook.most_threads);
}

void controller_actions_stop(struct image *image)
{
    note_names(image);
    for (size_t i = 0; i < algprof_controller_point_count(image->controller); i++)
        free(algprof_controller_point(image->controller, i)->backend_data);
    algprof_controller_free(image->controller);
    free(image->intervals);
    free(image->components);
    image->controller = NULL;
}

static void make_call(struct image *image, enum algprof_call_kind kind,
                      const struct ring_point *point, const struct ring_record *record)
{
    const struct algprof_call call = {kind, point->component, point->hook,
                                      (record->fields & WIRE_HAS_ID) != 0, record->id};
    struct timed_thread *thread = image->caller;
    size_t depth = thread->owner.depth;
    enum algprof_outcome outcome = ALGPROF_NEEDS_MATCHES;
    while ((outcome = algprof_controller_call(image->controller, thread->controlled, &call)) !=
           ALGPROF_DONE) {
        if (outcome == ALGPROF_NO_MEMORY ||
            !algprof_controller_set_matches(
                image->controller, call.component,
                selection_match(image->selection, call.component, &image->process_costs)))
            memory_exhausted();
    }
    bool closed_others = thread->owner.depth + 1 < depth;
    if (image->others_changed || point->affects_others || closed_others)
        controller_actions_update_threads(image);
    else
        thread_update(thread, image->now);
}

/* One call that takes no time stands for all. */
static void take_untimed(struct image *image, const struct ring_point *named,
                         const struct ring_record *record)
{
    struct timed_thread *thread = image->caller;
    image->repeats = *(const uint64_t *)record->rest;
    if (image->repeats == 0)
        return;
    thread_charge(thread, image->now);
    /* The hook around them may have had no time yet, and be merged away by their `before`. */
    thread_count_untimed(thread, 1);
    make_call(image, ALGPROF_CALL_BEFORE, named, record);
    thread_count_untimed(thread, image->repeats);
    struct algprof_point *point =
        algprof_thread_attribution(image->controller, thread->controlled).point;
    point->calls += image->repeats - 1;
    struct known_point *known = known_point(image, point);
    if (!known->is_untimed && thread->is_counting) {
        names_add_format(&image->shared->untimed, "%s.%s", point->component, point->hook);
        known->is_untimed = true;
    }
    make_call(image, ALGPROF_CALL_AFTER, named, record);
}

static void use_settings(struct image *image, const char *text)
{
    struct algprof_settings_error error;
    struct algprof_selection *selection = shared_state_select(image->shared, text, &error);
    bool is_first = algprof_controller_point_count(image->controller) == 0;
    if (selection == NULL)
        on_warn(image, error.message);
    else if (selection != image->selection && !select_by(image, selection))
        on_warn(image, "the settings cannot change while a window is open; the earlier settings "
                       "stay in force");
    /* Drops what was timed before the job gave its settings. */
    if (is_first && !image->times_everything)
        process_costs_zero(&image->process_costs);
}

static void take_settings(struct image *image, struct source_ring *source,
                          const struct ring_record *record)
{
    char *text =
        text_format("%.*s%s", ALGPROF_SETTINGS_MAX_SIZE,
                    source->settings != NULL ? source->settings : "", (const char *)record->rest);
    free(source->settings);
    source->settings = record->subject == 1 ? text : NULL;
    if (source->settings != NULL)
        return;
    use_settings(image, text);
    free(text);
}

static void take_note(struct image *image, struct source_ring *source,
                      const struct ring_record *record)
{
    struct timed_thread *thread = source->thread;
    switch (record->kind) {
    case WIRE_UNTIMED:
        take_untimed(image, &source->ring.points[record->subject], record);
        break;
    case WIRE_SETTINGS:
        take_settings(image, source, record);
        break;
    case WIRE_WARNING:
        on_warn(image, record->rest);
        break;
    case WIRE_RANK:
        image->has_rank = true;
        image->rank = record->subject;
        break;
    case WIRE_WAIT:
        thread->wait = NATIVE_MPI + record->subject;
        image->shared->metrics |= METRICS_OF_MPI;
        break;
    case WIRE_WAITED:
        thread->wait = NATIVE_WALL;
        break;
    case WIRE_MESSAGE:
        timeline_add_message(image->timeline, thread->owner.thread, record->rest);
        break;
    default:
        break;
    }
}

/* The time of a gap belongs to no hook that we know of. */
static void enter_gap(struct image *image, struct timed_thread *thread)
{
    thread_count_untimed(thread, 1);
    thread_forget_hooks(thread);
    for (size_t i = 0; i < image->thread_count; i++)
        thread_update(image->threads[i], thread->meter.clock);
    timeline_break(image->timeline);
}

/* Of two copies of the library, we follow the one through which the job reports. */
static void choose_ring(struct source_ring *source, bool is_call)
{
    struct meter *meter = &source->thread->meter;
    if (meter->ring == NULL || (is_call && !source->has_called && meter->ring != &source->ring))
        meter_use_ring(meter, &source->ring);
    source->has_called |= is_call;
}

/* A partial count would pass for a small one, so one reading without it takes the metric away. */
static void note_instructions(struct shared_state *shared, const struct ring_record *record)
{
    shared->misses_instructions |= (record->fields & WIRE_HAS_INSTRUCTIONS) == 0;
    if (shared->misses_instructions)
        shared->metrics &= ~METRIC_BITS(NATIVE_INSTRUCTIONS, 1);
    else
        shared->metrics |= METRIC_BITS(NATIVE_INSTRUCTIONS, 1);
}

void controller_actions_take_record(struct image *image, struct source_ring *source)
{
    static const enum algprof_call_kind kinds[] = {[WIRE_BEFORE] = ALGPROF_CALL_BEFORE,
                                                   [WIRE_AFTER] = ALGPROF_CALL_AFTER,
                                                   [WIRE_INCIDENT] = ALGPROF_CALL_INCIDENT};
    struct ring_record record;
    ring_take(&source->ring, &record);
    bool is_call = record.kind >= WIRE_BEFORE && record.kind <= WIRE_INCIDENT;
    image->caller = source->thread;
    image->repeats = 1;
    choose_ring(source, is_call);
    if (record.kind == WIRE_GAP)
        enter_gap(image, source->thread);
    if ((record.fields & WIRE_HAS_TIME) != 0) {
        note_instructions(image->shared, &record);
        thread_charge_at_record(source->thread, image->now, &source->ring, &record);
    }
    if (is_call)
        make_call(image, kinds[record.kind], &source->ring.points[record.subject], &record);
    else
        take_note(image, source, &record);
}
