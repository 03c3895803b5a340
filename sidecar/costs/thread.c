/* SPDX-License-Identifier: MIT */
#include "sidecar/costs/thread.h"

#include <stdlib.h>
#include <string.h>

static void add_to_controller(struct timed_thread *thread)
{
    thread->controlled = algprof_thread_new(thread->image->controller, thread);
    if (thread->controlled == NULL)
        memory_exhausted();
}

struct timed_thread *thread_new(struct image *image, pid_t id, uint32_t number, uint64_t start)
{
    struct timed_thread *thread = memory_zeroed(1, sizeof *thread);
    *thread = (struct timed_thread){.image = image,
                                    .id = id,
                                    .meter = {.clock = start, .blocked_mark = (cost_t)start},
                                    .seen_at = start,
                                    .end = NEVER,
                                    .owner = {.thread = number},
                                    .stretch_start = start};
    add_to_controller(thread);
    thread_update(thread, start);
    return thread;
}

void thread_free(struct timed_thread *thread)
{
    algprof_thread_free(thread->image->controller, thread->controlled);
    meter_release(&thread->meter);
    free(thread->owner.hooks);
    free(thread->owner.intervals);
    free(thread);
}

uint32_t thread_component(const struct timed_thread *thread)
{
    const struct cost_owner *owner = &thread->owner;
    return owner->depth > 0 ? owner->hooks[owner->depth - 1].component : 0;
}

static void count_entry(struct occupancy *state, bool is_new)
{
    state->threads += is_new;
    if (state->threads > state->most_threads)
        state->most_threads = state->threads;
}

void thread_enter(struct timed_thread *thread, uint32_t component)
{
    struct cost_owner *owner = &thread->owner;
    if (owner->depth == thread->hook_capacity) {
        thread->hook_capacity = 2 * (owner->depth + 1);
        owner->hooks = memory_resize(owner->hooks, thread->hook_capacity, sizeof *owner->hooks);
    }
    struct open_hook hook = {.component = component};
    for (size_t i = owner->depth; i > 0 && !hook.is_repeated; i--)
        hook.is_repeated = owner->hooks[i - 1].component == component;
    owner->hooks[owner->depth++] = hook;

    count_entry(&thread->image->components[component].inside, !hook.is_repeated);
    count_entry(&thread->image->in_any_hook, owner->depth == 1);
}

void thread_leave(struct timed_thread *thread)
{
    const struct open_hook *hook = &thread->owner.hooks[--thread->owner.depth];
    thread->image->components[hook->component].inside.threads -= !hook->is_repeated;
    thread->image->in_any_hook.threads -= thread->owner.depth == 0;
}

void thread_forget_hooks(struct timed_thread *thread)
{
    algprof_thread_free(thread->image->controller, thread->controlled);
    add_to_controller(thread);
    thread->wait = NATIVE_WALL;
}

static bool has_same_intervals(const struct timed_thread *thread)
{
    const struct image *image = thread->image;
    const struct cost_owner *owner = &thread->owner;
    size_t count = 0;
    for (size_t i = 0; i < image->interval_count; i++) {
        if (algprof_thread_in_interval(image->controller, thread->controlled, i) &&
            (count == owner->interval_count || owner->intervals[count++] != image->intervals[i]))
            return false;
    }
    return count == owner->interval_count;
}

static void list_intervals(struct timed_thread *thread)
{
    const struct image *image = thread->image;
    struct cost_owner *owner = &thread->owner;
    owner->intervals =
        memory_resize(owner->intervals, image->interval_count, sizeof *owner->intervals);
    owner->interval_count = 0;
    for (size_t i = 0; i < image->interval_count; i++) {
        if (algprof_thread_in_interval(image->controller, thread->controlled, i))
            owner->intervals[owner->interval_count++] = image->intervals[i];
    }
}

void thread_update(struct timed_thread *thread, uint64_t time)
{
    const struct image *image = thread->image;
    struct algprof_attribution to =
        algprof_thread_attribution(image->controller, thread->controlled);
    bool is_counting = to.counting || image->times_everything;
    struct open_event *event = to.event != NULL ? to.event->backend_data : NULL;
    bool same_intervals = has_same_intervals(thread);
    if (is_counting == thread->is_counting && event == thread->owner.event && same_intervals)
        return;
    thread_charge(thread, time);
    thread->is_counting = is_counting;
    thread->owner.event = event;
    if (!same_intervals)
        list_intervals(thread);
}

static void note_unread(struct timed_thread *thread, uint32_t component)
{
    if (!thread->unread.are_any) {
        thread->unread.are_any = thread->unread.all_count = true;
        thread->unread.differ = thread->unread.some_count = false;
        thread->unread.component = component;
    }
    thread->unread.differ |= component != thread->unread.component;
    thread->unread.some_count |= thread->is_counting;
    thread->unread.all_count &= thread->is_counting;
}

/* Takes the I/O out of the costs, since any of several components may have done it. */
static void set_io_aside(struct timed_thread *thread, cost_t *costs)
{
    struct shared_state *shared = thread->image->shared;
    cost_t io[NATIVE_METRICS] = {0};
    memcpy(io + NATIVE_IO, costs + NATIVE_IO, IO_COUNTERS * sizeof *io);
    memset(costs + NATIVE_IO, 0, IO_COUNTERS * sizeof *io);
    if (thread->unread.all_count) {
        struct cost_owner outside_hooks = thread->owner;
        outside_hooks.depth = 0;
        process_costs_charge(&thread->image->process_costs, &outside_hooks, 0, io);
        costs_add(shared->unplaced_io, io + NATIVE_IO, IO_COUNTERS);
    } else if (thread->unread.some_count) {
        costs_add(shared->omitted_io, io + NATIVE_IO, IO_COUNTERS);
    }
}

/* A hook's call counts when it is first collected. */
static uint64_t count_call(struct cost_owner *owner)
{
    if (owner->depth == 0 || owner->hooks[owner->depth - 1].is_counted)
        return 0;
    owner->hooks[owner->depth - 1].is_counted = true;
    return 1;
}

/* The samples miss most short waits. Those are split like the short waits that a sample found. */
static void split_blocked(struct timed_thread *thread, const struct ring_record *record,
                          cost_t blocked, cost_t *costs)
{
    struct image *image = thread->image;
    const struct blocking *stretch = &thread->meter.blocking;
    struct blocking *history = &image->components[thread_component(thread)].blocking;
    struct blocking last = {0};
    if (record == NULL || (record->fields & WIRE_HAS_BLOCKED) == 0) {
        last.samples[thread->meter.sampled.activity] = 1;
        blocking_split(blocking_count(stretch) > 0 ? stretch : &last, blocked, costs);
        return;
    }
    if (blocking_count(stretch) == 1) {
        blocking_add(history, stretch);
        blocking_add(&image->blocking, stretch);
    }
    if (!blocking_split(stretch, blocked, costs) && !blocking_split(history, blocked, costs) &&
        !blocking_split(&image->blocking, blocked, costs))
        costs[NATIVE_SLEEP] = blocked;
}

/* `record` is the thread's own that ends the stretch, or NULL. */
static void charge(struct timed_thread *thread, const struct ring_record *record, cost_t *costs,
                   bool has_io)
{
    struct image *image = thread->image;
    uint32_t component = thread_component(thread);
    note_unread(thread, component);
    if (has_io && thread->unread.differ && !costs_are_zero(costs + NATIVE_IO, IO_COUNTERS))
        set_io_aside(thread, costs);
    thread->unread.are_any = !has_io;

    cost_t blocked = meter_take_blocked(&thread->meter, record, costs);
    if (thread->wait != NATIVE_WALL)
        costs[thread->wait] = costs[NATIVE_WALL];
    else if (blocked > 0)
        split_blocked(thread, record, blocked, costs);
    thread->meter.blocking = (struct blocking){0};
    if (thread->is_counting)
        process_costs_charge(&image->process_costs, &thread->owner, count_call(&thread->owner),
                             costs);
}

void thread_charge(struct timed_thread *thread, uint64_t time)
{
    time = time_min(time, thread->end);
    if (time <= thread->meter.clock)
        return;
    cost_t costs[NATIVE_METRICS] = {0};
    bool has_io = meter_read(&thread->meter, time, NULL, NULL, costs);
    charge(thread, NULL, costs, has_io);
}

static void end_stretch(struct timed_thread *thread)
{
    const struct meter *meter = &thread->meter;
    timeline_add(thread->image->timeline,
                 &(struct stretch){.thread = thread->owner.thread,
                                   .component = thread_component(thread),
                                   .start = thread->stretch_start,
                                   .end = meter->clock,
                                   .cpu_ns = (uint64_t)(meter->given.cpu - thread->stretch_cpu),
                                   .is_wait = thread->wait != NATIVE_WALL});
    thread->stretch_start = meter->clock;
    thread->stretch_cpu = meter->given.cpu;
}

void thread_charge_at_record(struct timed_thread *thread, uint64_t time, const struct ring *ring,
                             const struct ring_record *record)
{
    cost_t costs[NATIVE_METRICS] = {0};
    bool has_io = meter_read(&thread->meter, time, ring, record, costs);
    charge(thread, record, costs, has_io);
    if (thread->image->timeline != NULL)
        end_stretch(thread);
}

void thread_charge_at_end(struct timed_thread *thread)
{
    cost_t costs[NATIVE_METRICS] = {0};
    meter_read_last(&thread->meter, thread->end, costs);
    charge(thread, NULL, costs, true);
    end_stretch(thread);
}

void thread_count_untimed(struct timed_thread *thread, uint64_t calls)
{
    static const cost_t nothing[NATIVE_METRICS];
    if (thread->is_counting && count_call(&thread->owner) > 0)
        process_costs_charge(&thread->image->process_costs, &thread->owner, calls, nothing);
}
