/* SPDX-License-Identifier: MIT */
/*
 * Puts all the lanes on one axis of time, from durations and order alone. Each call lasts as long
 * as it did, but never ends before what it waited for, which corrects clocks that drift.
 */
#include <math.h>
#include <stdlib.h>

#include "analysis/replay/heap.h"
#include "analysis/replay/walk.h"

struct timing {
    struct schedule *schedule;
    struct walk walk;
    bool *is_in_call;      /* for each lane */
    struct heap blockages; /* subject: a lane; detail: its leg; time: when that call did end */
};

static void leave_call(struct timing *timing, struct walker *walker)
{
    const struct groups *links = &timing->schedule->links_by_leg;
    struct leg *leg = &timing->schedule->legs[walker->leg];
    leg->ready = leg->entry;
    for (uint32_t i = links->first[walker->leg]; i < links->first[walker->leg + 1]; i++) {
        const struct link *link = schedule_link(timing->schedule, links, i);
        if (link_is_await(link))
            leg->ready = fmax(leg->ready, timing->walk.passages[link->gate].time);
    }
    leg->exit = fmax(leg->ready, leg->entry + effort_time(leg->call));
    walker->time = leg->exit;
    walker->leg++;
}

static void run_lane(struct timing *timing, uint32_t lane)
{
    struct walker *walker = &timing->walk.walkers[lane];
    if (timing->is_in_call[lane])
        leave_call(timing, walker);
    timing->is_in_call[lane] = true;
    while (walker->leg < schedule_lane_end(timing->schedule, lane)) {
        struct leg *leg = &timing->schedule->legs[walker->leg];
        walker->time += effort_time(leg->work);
        leg->entry = walker->time;
        if (!walk_enter(&timing->walk, lane)) {
            double end = leg->entry + effort_time(leg->call);
            if (leg->is_mpi)
                heap_push(&timing->blockages, (struct alarm){end, lane, walker->leg});
            return;
        }
        leave_call(timing, walker);
    }
}

static void break_awaits(struct timing *timing, uint32_t leg)
{
    const struct groups *links = &timing->schedule->links_by_leg;
    for (uint32_t i = links->first[leg]; i < links->first[leg + 1]; i++) {
        struct link *link = schedule_link(timing->schedule, links, i);
        if (link_is_await(link) && !walk_is_open(&timing->walk, link->gate))
            link->is_broken = true;
    }
    timing->schedule->doubts.impossible_waits++;
}

/* The job did not hang, so where all the lanes do, messages were paired off wrongly. The call that
 * returned first cannot have waited for any of the others. False if nobody is blocked. */
static bool free_a_lane(struct timing *timing)
{
    while (timing->blockages.count > 0) {
        struct alarm blockage = heap_pop(&timing->blockages);
        const struct walker *walker = &timing->walk.walkers[blockage.subject];
        if (walker->is_blocked && walker->leg == blockage.detail) {
            break_awaits(timing, walker->leg);
            walk_wake(&timing->walk, blockage.subject);
            return true;
        }
    }
    return false;
}

void calibrate_times(struct schedule *schedule)
{
    struct timing timing = {
        .schedule = schedule,
        .is_in_call = memory_zeroed(schedule->lane_count, sizeof *timing.is_in_call),
    };
    walk_start(&timing.walk, schedule);
    while (timing.walk.runnable_count > 0 || free_a_lane(&timing))
        run_lane(&timing, timing.walk.runnable[--timing.walk.runnable_count]);
    for (size_t i = 0; i < schedule->gate_count; i++)
        schedule->gates[i].opened = timing.walk.passages[i].time;
    walk_release(&timing.walk);
    free(timing.blockages.items);
    free(timing.is_in_call);
}
