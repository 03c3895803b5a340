/* SPDX-License-Identifier: MIT */
/*
 * Puts all the threads on one axis of time, from durations and order alone. Each call lasts as long
 * as it did, but never ends before what it waited for, which corrects clocks that drift.
 */
#include <math.h>
#include <stdlib.h>

#include "analysis/replay/heap.h"
#include "analysis/replay/walk.h"

struct timing {
    struct schedule *schedule;
    struct walk walk;
    bool *is_in_call;    /* for each thread */
    struct heap blocked; /* subject: a thread; detail: its step; time: when that call did end */
};

static void leave_call(struct timing *timing, struct walker *walker)
{
    const struct groups *links = &timing->schedule->links_by_step;
    struct step *step = &timing->schedule->steps[walker->step];
    step->ready = step->entry;
    for (uint32_t i = links->first[walker->step]; i < links->first[walker->step + 1]; i++) {
        const struct link *link = schedule_link(timing->schedule, links, i);
        if (link_is_await(link))
            step->ready = fmax(step->ready, timing->walk.sync_states[link->sync_point].time);
    }
    step->exit = fmax(step->ready, step->entry + effort_time(step->call));
    walker->time = step->exit;
    walker->step++;
}

static void run_thread(struct timing *timing, uint32_t thread)
{
    struct walker *walker = &timing->walk.walkers[thread];
    if (timing->is_in_call[thread])
        leave_call(timing, walker);
    timing->is_in_call[thread] = true;
    while (walker->step < schedule_thread_end(timing->schedule, thread)) {
        struct step *step = &timing->schedule->steps[walker->step];
        walker->time += effort_time(step->work);
        step->entry = walker->time;
        if (!walk_enter(&timing->walk, thread)) {
            double end = step->entry + effort_time(step->call);
            if (step->is_mpi)
                heap_push(&timing->blocked, (struct alarm){end, thread, walker->step});
            return;
        }
        leave_call(timing, walker);
    }
}

static void break_awaits(struct timing *timing, uint32_t step)
{
    const struct groups *links = &timing->schedule->links_by_step;
    for (uint32_t i = links->first[step]; i < links->first[step + 1]; i++) {
        struct link *link = schedule_link(timing->schedule, links, i);
        if (link_is_await(link) && !walk_is_open(&timing->walk, link->sync_point))
            link->is_broken = true;
    }
    timing->schedule->doubts.impossible_waits++;
}

/* The job did not hang, so where all the threads do, messages were matched wrongly. The call that
 * returned first cannot have waited for any of the others. False if no thread is blocked. */
static bool break_deadlock(struct timing *timing)
{
    while (timing->blocked.count > 0) {
        struct alarm earliest = heap_pop(&timing->blocked);
        const struct walker *walker = &timing->walk.walkers[earliest.subject];
        if (walker->is_blocked && walker->step == earliest.detail) {
            break_awaits(timing, walker->step);
            walk_wake(&timing->walk, earliest.subject);
            return true;
        }
    }
    return false;
}

void calibrate_times(struct schedule *schedule)
{
    struct timing timing = {
        .schedule = schedule,
        .is_in_call = memory_zeroed(schedule->thread_count, sizeof *timing.is_in_call),
    };
    walk_start(&timing.walk, schedule);
    while (timing.walk.runnable_count > 0 || break_deadlock(&timing))
        run_thread(&timing, timing.walk.runnable[--timing.walk.runnable_count]);
    for (size_t i = 0; i < schedule->sync_point_count; i++)
        schedule->sync_points[i].opened = timing.walk.sync_states[i].time;
    walk_release(&timing.walk);
    free(timing.blocked.items);
    free(timing.is_in_call);
}
