/* SPDX-License-Identifier: MIT */
/*
 * Each thread runs ahead until it has to wait at a sync point or needs a shared processor. Only
 * those processors have to see things happen in the order of time.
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
    struct effort *work; /* for each step */
    enum stage *stages;  /* for each thread, what it does next */
    bool *is_local;      /* for each sync point: all who use it are on one processor */
    struct walk walk;
    struct processors processors;
};

static uint32_t processor_of(const struct replayer *replayer, uint32_t thread)
{
    return replayer->what_if->processors[replayer->schedule->threads[thread].replayed];
}

static void place_threads(struct replayer *replayer)
{
    const struct schedule *schedule = replayer->schedule;
    const struct what_if *what_if = replayer->what_if;
    for (size_t i = 0; i < schedule->replayed_count; i++) {
        struct processor *processor = &replayer->processors.items[what_if->processors[i]];
        uint32_t cores = what_if->cores > 0 ? what_if->cores : schedule->teams[i];
        processor->cores = cores > processor->cores ? cores : processor->cores;
    }
    const struct groups *links = &schedule->links_by_sync_point;
    for (size_t sync_point = 0; sync_point < schedule->sync_point_count; sync_point++) {
        uint32_t shared = NOT_FOUND;
        replayer->is_local[sync_point] = true;
        for (uint32_t i = links->first[sync_point]; i < links->first[sync_point + 1]; i++) {
            uint32_t thread = schedule->steps[schedule_link(schedule, links, i)->step].thread;
            replayer->is_local[sync_point] &=
                shared == NOT_FOUND || shared == processor_of(replayer, thread);
            shared = processor_of(replayer, thread);
        }
    }
}

/* False if the thread has to wait until its processor has done the work. */
static bool spend(struct replayer *replayer, uint32_t thread, struct effort effort,
                  uint32_t threads)
{
    struct walker *walker = &replayer->walk.walkers[thread];
    walker->time += effort.idle;
    if (replayer->what_if->processors == NULL || effort.busy <= 0) {
        walker->time += effort.busy;
        return true;
    }
    struct job job = {processor_of(replayer, thread), threads > 0 ? threads : 1, effort.busy};
    processors_request(&replayer->processors, thread, walker->time, job);
    return false;
}

static double transit_of(const struct replayer *replayer, const struct link *link)
{
    const struct what_if *what_if = replayer->what_if;
    if (replayer->is_local[link->sync_point])
        return 0;
    return what_if->has_network
               ? network_transit(what_if->network,
                                 &replayer->schedule->sync_points[link->sync_point])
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
static struct effort finish_waiting(struct replayer *replayer, uint32_t thread)
{
    const struct schedule *schedule = replayer->schedule;
    const struct groups *links = &schedule->links_by_step;
    struct walker *walker = &replayer->walk.walkers[thread];
    bool is_local = true;
    for (uint32_t i = links->first[walker->step]; i < links->first[walker->step + 1]; i++) {
        const struct link *link = schedule_link(schedule, links, i);
        if (!link_is_await(link))
            continue;
        double arrival =
            replayer->walk.sync_states[link->sync_point].time + transit_of(replayer, link);
        walker->time = arrival > walker->time ? arrival : walker->time;
        is_local &= replayer->is_local[link->sync_point];
    }
    const struct step *step = &schedule->steps[walker->step];
    struct effort cost = step->call;
    if (step->copying > 0) {
        double saved = step->copying * (1 - copying_left(replayer, is_local));
        effort_add(&cost, step->call, -saved / effort_time(step->call));
    }
    if (replayer->what_if->is_cpu_only && !step->is_setup)
        cost.idle = 0;
    return cost;
}

/* False if the thread has to wait. */
static bool take_step(struct replayer *replayer, uint32_t thread)
{
    struct walker *walker = &replayer->walk.walkers[thread];
    enum stage *stage = &replayer->stages[thread];
    if (*stage == STAGE_WORK) {
        struct effort work = replayer->work[walker->step];
        work.idle = replayer->what_if->is_cpu_only ? 0 : work.idle;
        *stage = STAGE_ENTER;
        return spend(replayer, thread, work, replayer->schedule->steps[walker->step].workers);
    }
    if (*stage == STAGE_ENTER) {
        *stage = STAGE_LEAVE;
        return walk_enter(&replayer->walk, thread);
    }
    struct effort cost = finish_waiting(replayer, thread);
    *stage = STAGE_WORK;
    walker->step++;
    return spend(replayer, thread, cost, 1);
}

static double run_threads(struct replayer *replayer)
{
    struct walk *walk = &replayer->walk;
    for (;;) {
        struct alarm done;
        if (walk->runnable_count > 0) {
            uint32_t thread = walk->runnable[--walk->runnable_count];
            uint32_t end = schedule_thread_end(replayer->schedule, thread);
            while (walk->walkers[thread].step < end && take_step(replayer, thread))
                continue;
        } else if (processors_finish_job(&replayer->processors, &done)) {
            walk->walkers[done.subject].time = done.time;
            walk_wake(walk, done.subject);
        } else {
            break;
        }
    }
    double end = 0;
    for (size_t i = 0; i < replayer->schedule->thread_count; i++)
        end = fmax(end, walk->walkers[i].time);
    return end;
}

double replay(const struct schedule *schedule, const struct what_if *what_if)
{
    struct replayer replayer = {
        .schedule = schedule,
        .what_if = what_if,
        .work = shifted_work(schedule, what_if),
        .stages = memory_zeroed(schedule->thread_count, sizeof *replayer.stages),
        .is_local = memory_zeroed(schedule->sync_point_count, sizeof *replayer.is_local),
    };
    walk_start(&replayer.walk, schedule);
    processors_start(&replayer.processors, schedule->replayed_count, schedule->thread_count);
    if (what_if->processors != NULL)
        place_threads(&replayer);
    double time = run_threads(&replayer);
    processors_release(&replayer.processors);
    walk_release(&replayer.walk);
    free(replayer.is_local);
    free(replayer.stages);
    free(replayer.work);
    return time;
}
