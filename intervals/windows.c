/* SPDX-License-Identifier: MIT */
#include "intervals/windows.h"

#include "intervals/rules.h"

/* Enough for the fixed text of one cause, and a number. */
enum {
    CAUSE_SIZE = 48
};

bool algprof_windows_init(struct algprof_windows *windows,
                          const struct algprof_allocator *allocator,
                          const struct algprof_rules *rules, const struct algprof_backend *backend)
{
    /* The packed rules hold every name that can be a cause. */
    size_t causes_size = rules->packed_size + (rules->interval_count + 2) * CAUSE_SIZE;

    *windows = (struct algprof_windows){
        .rules = rules,
        .backend = backend,
        .intervals = algprof_allocate_array(allocator, rules->interval_count,
                                            sizeof(struct algprof_interval_state)),
        .matched = algprof_allocate_array(allocator, rules->selector_count, sizeof(bool)),
        .causes = {.buffer = allocator->allocate(causes_size), .size = causes_size},
        .dump_number = 1,
    };
    if (windows->intervals && windows->matched && windows->causes.buffer)
        return true;
    algprof_windows_release(windows, allocator);
    return false;
}

void algprof_windows_release(struct algprof_windows *windows,
                             const struct algprof_allocator *allocator)
{
    algprof_release(allocator, windows->intervals);
    algprof_release(allocator, windows->matched);
    algprof_release(allocator, windows->causes.buffer);
}

bool algprof_windows_reserve(const struct algprof_windows *windows,
                             const struct algprof_allocator *allocator,
                             struct algprof_thread_windows *thread)
{
    size_t count = windows->rules->interval_count;

    if (thread->depth_count >= count)
        return true;
    size_t *depths =
        algprof_grow_array(allocator, thread->depths, thread->depth_count, count, sizeof *depths);
    if (!depths)
        return false;
    thread->depths = depths;
    thread->depth_count = count;
    return true;
}

static void add_cause(struct algprof_windows *windows, const char *kind, const char *name)
{
    if (windows->causes.length > 0)
        algprof_text_add(&windows->causes, ", ");
    algprof_text_add(&windows->causes, kind);
    algprof_text_add(&windows->causes, name);
}

static void open_interval(struct algprof_windows *windows, size_t interval)
{
    windows->intervals[interval].open_count++;
    if (windows->backend->interval_open)
        windows->backend->interval_open(windows->backend->data, interval);
}

static void close_interval(struct algprof_windows *windows, size_t interval)
{
    struct algprof_interval_state *state = &windows->intervals[interval];

    state->open_count--;
    if (windows->rules->dump_each_interval && state->named_dump != windows->dump_number) {
        state->named_dump = windows->dump_number;
        add_cause(windows, "interval ", windows->rules->intervals[interval].text);
    }
}

/* Whether the hook now holds the interval. */
static bool reach_start(struct algprof_windows *windows, struct algprof_thread_windows *thread,
                        size_t interval)
{
    bool one_point = windows->rules->intervals[interval].one_point;

    if (one_point && thread->depths[interval]++ == 0) {
        thread->intervals++;
        windows->one_point_intervals++;
        open_interval(windows, interval);
    } else if (!one_point && windows->intervals[interval].open_count == 0) {
        windows->two_point_intervals++;
        open_interval(windows, interval);
    }
    return one_point;
}

struct algprof_held_windows algprof_windows_open(struct algprof_windows *windows,
                                                 struct algprof_thread_windows *thread,
                                                 const struct algprof_point_record *point,
                                                 bool admitted)
{
    struct algprof_held_windows held = {0};

    for (size_t i = 0; i < point->selector_count; i++) {
        const struct algprof_rule *rule = &windows->rules->selectors[point->selectors[i]];
        if (rule->selector.kind == ALGPROF_SELECTOR_ALGORITHM)
            held.algorithm = admitted;
        else if (rule->selector.kind == ALGPROF_SELECTOR_START)
            held.intervals |= reach_start(windows, thread, rule->interval);
        if (rule->selector.kind != ALGPROF_SELECTOR_END)
            windows->matched[point->selectors[i]] = true;
    }
    thread->algorithms += held.algorithm;
    windows->algorithms += held.algorithm;
    return held;
}

void algprof_windows_suspend(struct algprof_windows *windows, struct algprof_thread_windows *thread,
                             bool is_suspended)
{
    size_t change = is_suspended - thread->is_suspended; /* 1, 0 or -1 */

    thread->is_suspended = is_suspended;
    windows->suspended += change * (thread->algorithms + thread->intervals);
    windows->algorithms -= change * thread->algorithms;
    windows->one_point_intervals -= change * thread->intervals;
}

void algprof_windows_close_held(struct algprof_windows *windows,
                                struct algprof_thread_windows *thread,
                                const struct algprof_point_record *point,
                                struct algprof_held_windows held)
{
    bool was_suspended = thread->is_suspended;

    algprof_windows_suspend(windows, thread, false);
    thread->algorithms -= held.algorithm;
    windows->algorithms -= held.algorithm;
    for (size_t i = 0; held.intervals && i < point->selector_count; i++) {
        const struct algprof_rule *rule = &windows->rules->selectors[point->selectors[i]];
        if (rule->selector.kind == ALGPROF_SELECTOR_START &&
            windows->rules->intervals[rule->interval].one_point &&
            --thread->depths[rule->interval] == 0) {
            thread->intervals--;
            windows->one_point_intervals--;
            close_interval(windows, rule->interval);
        }
    }
    algprof_windows_suspend(windows, thread, was_suspended);
}

void algprof_windows_close_two_point(struct algprof_windows *windows,
                                     const struct algprof_point_record *point)
{
    for (size_t i = 0; i < point->selector_count; i++) {
        const struct algprof_rule *rule = &windows->rules->selectors[point->selectors[i]];
        if (rule->selector.kind != ALGPROF_SELECTOR_END)
            continue;
        windows->matched[point->selectors[i]] = true;
        if (windows->intervals[rule->interval].open_count > 0) {
            windows->two_point_intervals--;
            close_interval(windows, rule->interval);
        }
    }
}

void algprof_windows_note_incident(struct algprof_windows *windows,
                                   const struct algprof_point_record *point)
{
    for (size_t i = 0; i < point->selector_count; i++) {
        const struct algprof_rule *rule = &windows->rules->selectors[point->selectors[i]];
        if (rule->selector.kind == ALGPROF_SELECTOR_INCIDENT) {
            add_cause(windows, "incident ", rule->component);
            return;
        }
    }
}

void algprof_windows_dump(struct algprof_windows *windows, struct algprof_event *ended)
{
    if (ended && ended->admitted && windows->rules->dump_each_event) {
        add_cause(windows, "event ", "");
        algprof_text_add_number(&windows->causes, ended->number);
    } else {
        ended = NULL;
    }
    if (windows->causes.length > 0 && windows->backend->dump)
        windows->backend->dump(windows->backend->data, windows->causes.buffer, ended);
    algprof_windows_drop_causes(windows);
}

void algprof_windows_drop_causes(struct algprof_windows *windows)
{
    windows->causes = algprof_text_start(windows->causes.buffer, windows->causes.size);
    windows->dump_number++;
}
