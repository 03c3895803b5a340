/* SPDX-License-Identifier: MIT */
#include "intervals/warnings.h"

#include "intervals/rules.h"
#include "intervals/unmatched.h"

enum {
    MAX_LEFT_OPEN_WARNINGS = 50
};

static struct algprof_text start_message(struct algprof_controller *controller)
{
    return algprof_text_start(controller->message, sizeof controller->message);
}

static void send_message(const struct algprof_controller *controller)
{
    if (controller->backend.warn)
        controller->backend.warn(controller->backend.data, controller->message);
}

static void add_hook(struct algprof_text *text, const struct algprof_open_hook *hook)
{
    algprof_text_add_point(text, hook->point->point.component, hook->point->point.hook);
}

void algprof_warn_left_open(struct algprof_controller *controller,
                            const struct algprof_thread *thread, size_t depth,
                            const struct algprof_event *event)
{
    bool is_new = false;

    for (size_t i = depth; i < thread->depth; i++) {
        is_new |= !thread->hooks[i].point->reported_open;
        thread->hooks[i].point->reported_open = true;
    }
    if (!is_new || controller->warning_count == MAX_LEFT_OPEN_WARNINGS)
        return;

    struct algprof_text text = start_message(controller);
    algprof_text_add(&text, "the end of ");
    if (event) {
        algprof_text_add(&text, "event ");
        algprof_text_add_number(&text, event->number);
    } else {
        add_hook(&text, &thread->hooks[depth - 1]);
    }
    algprof_text_add(&text, " closed hooks that were left open, with no 'after' call: ");
    for (size_t i = depth; i < thread->depth; i++) {
        algprof_text_add(&text, i > depth ? ", " : "");
        add_hook(&text, &thread->hooks[i]);
    }
    algprof_text_add(&text, ++controller->warning_count < MAX_LEFT_OPEN_WARNINGS
                                ? " (repeats are not reported)"
                                : " (no more of this kind are reported)");
    send_message(controller);
}

void algprof_warn_never_closed(struct algprof_controller *controller,
                               const struct algprof_thread *thread, bool is_counting)
{
    for (size_t i = 0; i < thread->depth; i++) {
        const struct algprof_open_hook *hook = &thread->hooks[i];
        /* A job may well end inside its last hook, which then has taken no other's cost. */
        if (hook->may_stay_open || !(is_counting || hook->has_inner) ||
            hook->point->reported_open || controller->warning_count == MAX_LEFT_OPEN_WARNINGS)
            continue;
        hook->point->reported_open = true;
        controller->warning_count++;

        struct algprof_text text = start_message(controller);
        add_hook(&text, hook);
        algprof_text_add(&text, " was never closed by an 'after' call, so it lasted until its "
                                "thread ended");
        send_message(controller);
    }
}

void algprof_warn_too_deep(struct algprof_controller *controller,
                           const struct algprof_open_hook *hook)
{
    if (controller->warned_of_depth)
        return;
    controller->warned_of_depth = true;

    struct algprof_text text = start_message(controller);
    add_hook(&text, hook);
    algprof_text_add(&text, " is nested ");
    algprof_text_add_number(&text, ALGPROF_DEEP_NESTING);
    algprof_text_add(&text, " hooks deep, perhaps for lack of an 'after' call; the cost of deeper "
                            "hooks may go to those around them");
    send_message(controller);
}

void algprof_warn_missing_end(struct algprof_controller *controller,
                              const struct algprof_event_change *change)
{
    if (controller->warned_of_missing_end)
        return;
    controller->warned_of_missing_end = true;

    struct algprof_text text = start_message(controller);
    algprof_text_add(&text, "event ");
    algprof_text_add_number(&text, change->ended->event.number);
    algprof_text_add(&text, " had no EndEvent incident, and was ended ");
    if (change->ending == ALGPROF_ENDED_BY_NEXT) {
        algprof_text_add(&text, "at the next BeginEvent");
    } else {
        algprof_text_add(&text, "when ");
        algprof_text_add_number(&text, ALGPROF_MAX_OPEN_EVENTS);
        algprof_text_add(&text, " events were open");
    }
    algprof_text_add(&text, " (repeats are not reported)");
    send_message(controller);
}

void algprof_warn_unmatched(struct algprof_controller *controller)
{
    const bool *matched = controller->windows.matched;
    size_t count = controller->points.by_name.count;
    struct algprof_seen_name *seen =
        algprof_allocate_array(&controller->allocator, count, sizeof *seen);

    if (!seen)
        count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct algprof_point *point = &controller->points.records[i]->point;
        seen[i] = (struct algprof_seen_name){point->component, point->hook};
    }
    for (size_t i = 0; i < controller->rules->selector_count; i++) {
        struct algprof_selector selector = controller->rules->selectors[i].selector;
        /* An interval that never opened did not run to the end. */
        if (matched[i] || (selector.kind == ALGPROF_SELECTOR_END && !matched[i - 1]))
            continue;
        algprof_unmatched_message(controller->message, sizeof controller->message, selector, seen,
                                  count);
        send_message(controller);
    }
    algprof_release(&controller->allocator, seen);
}
