/* SPDX-License-Identifier: MIT */
/*
 * Each lane runs ahead until it has to wait at a gate or needs a shared processor. Only those
 * processors have to see things happen in the order of time.
 */
#include "analysis/replay/replay.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/replay/processors.h"
#include "analysis/replay/walk.h"

enum stage {
    STAGE_WORK,
    STAGE_ENTER,
    STAGE_LEAVE,
};

struct replayer {
    const struct schedule *schedule;
    const struct what_if *what_if;
    struct effort *work; /* for each leg */
    enum stage *stages;  /* for each lane, what it does next */
    bool *is_local;      /* for each gate: all who use it are on one processor */
    struct walk walk;
    struct processors processors;
};

static uint32_t processor_of(const struct replayer *replayer, uint32_t lane)
{
    return replayer->what_if->processors[replayer->schedule->lanes[lane].member];
}

static void place_lanes(struct replayer *replayer)
{
    const struct schedule *schedule = replayer->schedule;
    const struct what_if *what_if = replayer->what_if;
    for (size_t i = 0; i < schedule->member_count; i++) {
        struct processor *processor = &replayer->processors.items[what_if->processors[i]];
        uint32_t cores = what_if->cores > 0 ? what_if->cores : schedule->teams[i];
        processor->cores = cores > processor->cores ? cores : processor->cores;
    }
    const struct groups *links = &schedule->links_by_gate;
    for (size_t gate = 0; gate < schedule->gate_count; gate++) {
        uint32_t shared = NOT_FOUND;
        replayer->is_local[gate] = true;
        for (uint32_t i = links->first[gate]; i < links->first[gate + 1]; i++) {
            uint32_t lane = schedule->legs[schedule_link(schedule, links, i)->leg].lane;
            replayer->is_local[gate] &=
                shared == NOT_FOUND || shared == processor_of(replayer, lane);
            shared = processor_of(replayer, lane);
        }
    }
}

/* False if the lane has to wait until its processor has done the work. */
static bool spend(struct replayer *replayer, uint32_t lane, struct effort effort, uint32_t threads)
{
    struct walker *walker = &replayer->walk.walkers[lane];
    walker->time += effort.idle;
    if (replayer->what_if->processors == NULL || effort.busy <= 0) {
        walker->time += effort.busy;
        return true;
    }
    struct job job = {processor_of(replayer, lane), threads > 0 ? threads : 1, effort.busy};
    processors_request(&replayer->processors, lane, walker->time, job);
    return false;
}

static double transit_of(const struct replayer *replayer, const struct link *link)
{
    const struct what_if *what_if = replayer->what_if;
    if (replayer->is_local[link->gate])
        return 0;
    return what_if->has_network
               ? network_transit(what_if->network, &replayer->schedule->gates[link->gate])
               : link->transit;
}

/* The part of the copying that a faster network leaves. */
static double copying_left(const struct replayer *replayer, bool is_local)
{
    const struct what_if *what_if = replayer->what_if;
    double recorded = replayer->schedule->network.per_byte;
    if (is_local)
        return 0;
    bool is_faster = what_if->has_network && what_if->network.per_byte < recorded;
    return is_faster ? what_if->network.per_byte / recorded : 1;
}

/* Waits for all that the call awaits, and returns what the call itself costs. */
static struct effort finish_waiting(struct replayer *replayer, uint32_t lane)
{
    const struct schedule *schedule = replayer->schedule;
    const struct groups *links = &schedule->links_by_leg;
    struct walker *walker = &replayer->walk.walkers[lane];
    bool is_local = true;
    for (uint32_t i = links->first[walker->leg]; i < links->first[walker->leg + 1]; i++) {
        const struct link *link = schedule_link(schedule, links, i);
        if (!link_is_await(link))
            continue;
        double arrival = replayer->walk.passages[link->gate].time + transit_of(replayer, link);
        walker->time = arrival > walker->time ? arrival : walker->time;
        is_local &= replayer->is_local[link->gate];
    }
    const struct leg *leg = &schedule->legs[walker->leg];
    struct effort cost = leg->call;
    if (leg->copying > 0) {
        double saved = leg->copying * (1 - copying_left(replayer, is_local));
        effort_add(&cost, leg->call, -saved / effort_time(leg->call));
    }
    if (replayer->what_if->is_cpu_only && !leg->is_setup)
        cost.idle = 0;
    return cost;
}

/* False if the lane has to wait. */
static bool take_step(struct replayer *replayer, uint32_t lane)
{
    struct walker *walker = &replayer->walk.walkers[lane];
    enum stage *stage = &replayer->stages[lane];
    if (*stage == STAGE_WORK) {
        struct effort work = replayer->work[walker->leg];
        work.idle = replayer->what_if->is_cpu_only ? 0 : work.idle;
        *stage = STAGE_ENTER;
        return spend(replayer, lane, work, replayer->schedule->legs[walker->leg].workers);
    }
    if (*stage == STAGE_ENTER) {
        *stage = STAGE_LEAVE;
        return walk_enter(&replayer->walk, lane);
    }
    struct effort cost = finish_waiting(replayer, lane);
    *stage = STAGE_WORK;
    walker->leg++;
    return spend(replayer, lane, cost, 1);
}

static double run_lanes(struct replayer *replayer)
{
    struct walk *walk = &replayer->walk;
    for (;;) {
        struct alarm done;
        if (walk->runnable_count > 0) {
            uint32_t lane = walk->runnable[--walk->runnable_count];
            uint32_t end = schedule_lane_end(replayer->schedule, lane);
            while (walk->walkers[lane].leg < end && take_step(replayer, lane))
                continue;
        } else if (processors_finish_job(&replayer->processors, &done)) {
            walk->walkers[done.subject].time = done.time;
            walk_wake(walk, done.subject);
        } else {
            break;
        }
    }
    double end = 0;
    for (size_t i = 0; i < replayer->schedule->lane_count; i++)
        end = fmax(end, walk->walkers[i].time);
    return end;
}

double replay(const struct schedule *schedule, const struct what_if *what_if)
{
    struct replayer replayer = {
        .schedule = schedule,
        .what_if = what_if,
        .work = shifted_work(schedule, what_if),
        .stages = memory_zeroed(schedule->lane_count, sizeof *replayer.stages),
        .is_local = memory_zeroed(schedule->gate_count, sizeof *replayer.is_local),
    };
    walk_start(&replayer.walk, schedule);
    processors_start(&replayer.processors, schedule->member_count, schedule->lane_count);
    if (what_if->processors != NULL)
        place_lanes(&replayer);
    double time = run_lanes(&replayer);
    processors_release(&replayer.processors);
    walk_release(&replayer.walk);
    free(replayer.is_local);
    free(replayer.stages);
    free(replayer.work);
    return time;
}
