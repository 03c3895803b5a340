/* SPDX-License-Identifier: MIT */
#include "analysis/replay/walk.h"

#include <stdlib.h>

void walk_start(struct walk *walk, const struct schedule *schedule)
{
    *walk = (struct walk){
        .schedule = schedule,
        .walkers = memory_zeroed(schedule->thread_count, sizeof *walk->walkers),
        .sync_states = memory_zeroed(schedule->sync_point_count, sizeof *walk->sync_states),
        .unmet = memory_zeroed(schedule->step_count, sizeof *walk->unmet),
        .runnable = memory_zeroed(schedule->thread_count, sizeof *walk->runnable),
    };
    for (size_t i = 0; i < schedule->link_count; i++)
        walk->unmet[schedule->links[i].step] += link_is_await(&schedule->links[i]);
    for (uint32_t i = 0; i < schedule->thread_count; i++) {
        walk->walkers[i].step = schedule->threads[i].first_step;
        walk->walkers[i].time = schedule->threads[i].start;
        walk_wake(walk, i);
    }
}

void walk_release(struct walk *walk)
{
    free(walk->walkers);
    free(walk->sync_states);
    free(walk->unmet);
    free(walk->runnable);
}

void walk_wake(struct walk *walk, uint32_t thread)
{
    walk->walkers[thread].is_blocked = false;
    walk->runnable[walk->runnable_count++] = thread;
}

static void open_sync_point(struct walk *walk, uint32_t sync_point)
{
    const struct schedule *schedule = walk->schedule;
    const struct groups *links = &schedule->links_by_sync_point;
    for (uint32_t i = links->first[sync_point]; i < links->first[sync_point + 1]; i++) {
        const struct link *link = schedule_link(schedule, links, i);
        if (!link_is_await(link) || --walk->unmet[link->step] > 0)
            continue;
        uint32_t thread = schedule->steps[link->step].thread;
        if (walk->walkers[thread].is_blocked && walk->walkers[thread].step == link->step)
            walk_wake(walk, thread);
    }
}

bool walk_enter(struct walk *walk, uint32_t thread)
{
    struct walker *walker = &walk->walkers[thread];
    const struct groups *links = &walk->schedule->links_by_step;
    for (uint32_t i = links->first[walker->step]; i < links->first[walker->step + 1]; i++) {
        const struct link *link = schedule_link(walk->schedule, links, i);
        struct sync_state *sync_state = &walk->sync_states[link->sync_point];
        if (!link->is_signal)
            continue;
        if (walker->time > sync_state->time)
            sync_state->time = walker->time;
        sync_state->signals++;
        if (walk_is_open(walk, link->sync_point))
            open_sync_point(walk, link->sync_point);
    }
    walker->is_blocked = walk->unmet[walker->step] > 0;
    return !walker->is_blocked;
}
