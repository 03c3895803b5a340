/* SPDX-License-Identifier: MIT */
#include "analysis/replay/walk.h"

#include <stdlib.h>

void walk_start(struct walk *walk, const struct schedule *schedule)
{
    *walk = (struct walk){
        .schedule = schedule,
        .walkers = memory_zeroed(schedule->lane_count, sizeof *walk->walkers),
        .passages = memory_zeroed(schedule->gate_count, sizeof *walk->passages),
        .shut = memory_zeroed(schedule->leg_count, sizeof *walk->shut),
        .runnable = memory_zeroed(schedule->lane_count, sizeof *walk->runnable),
    };
    for (size_t i = 0; i < schedule->link_count; i++)
        walk->shut[schedule->links[i].leg] += link_is_await(&schedule->links[i]);
    for (uint32_t i = 0; i < schedule->lane_count; i++) {
        walk->walkers[i].leg = schedule->lanes[i].first_leg;
        walk->walkers[i].time = schedule->lanes[i].start;
        walk_wake(walk, i);
    }
}

void walk_release(struct walk *walk)
{
    free(walk->walkers);
    free(walk->passages);
    free(walk->shut);
    free(walk->runnable);
}

void walk_wake(struct walk *walk, uint32_t lane)
{
    walk->walkers[lane].is_blocked = false;
    walk->runnable[walk->runnable_count++] = lane;
}

static void open_gate(struct walk *walk, uint32_t gate)
{
    const struct schedule *schedule = walk->schedule;
    const struct groups *links = &schedule->links_by_gate;
    for (uint32_t i = links->first[gate]; i < links->first[gate + 1]; i++) {
        const struct link *link = schedule_link(schedule, links, i);
        if (!link_is_await(link) || --walk->shut[link->leg] > 0)
            continue;
        uint32_t lane = schedule->legs[link->leg].lane;
        if (walk->walkers[lane].is_blocked && walk->walkers[lane].leg == link->leg)
            walk_wake(walk, lane);
    }
}

bool walk_enter(struct walk *walk, uint32_t lane)
{
    struct walker *walker = &walk->walkers[lane];
    const struct groups *links = &walk->schedule->links_by_leg;
    for (uint32_t i = links->first[walker->leg]; i < links->first[walker->leg + 1]; i++) {
        const struct link *link = schedule_link(walk->schedule, links, i);
        struct passage *passage = &walk->passages[link->gate];
        if (!link->is_signal)
            continue;
        if (walker->time > passage->time)
            passage->time = walker->time;
        passage->signals++;
        if (walk_is_open(walk, link->gate))
            open_gate(walk, link->gate);
    }
    walker->is_blocked = walk->shut[walker->leg] > 0;
    return !walker->is_blocked;
}
