/* SPDX-License-Identifier: MIT */
/* Which components keep some threads or ranks busy while their peers have nothing to do. */
#include <math.h>
#include <stdlib.h>

#include "analysis/diagnosis/times/thread_times.h"

#define NOTABLE 0.1
#define OVERLAP 0.05 /* of the job's span; less may be the time that handing over work takes */

struct sharing {
    double load;
    double waited;      /* for locks, by all */
    double most_waited; /* by the busiest */
};

struct team {
    size_t size;
    double idle;
    double span;
    size_t at_once; /* the most that were in hooks together; 0 if that is not known */
};

/* The most threads of one process that were in the hook at one time, or 0. "" is any hook. */
static size_t most_together(const struct profile *profile, const char *name, const char *hook)
{
    struct key key = {names_find(&profile->names, name), names_find(&profile->names, hook), 0};
    return table_count_of(&profile->together, key);
}

static struct team team_of(const struct thread_times *times, struct time_breakdown *breakdown)
{
    struct focus *whole = &breakdown->whole;
    struct team team = {0};
    bool is_one_process = true;
    for (size_t i = 0; i < times->thread_count; i++) {
        const struct thread_time *thread = &times->threads[i];
        if (!thread->shares_work)
            continue;
        team.size++;
        is_one_process &= team.size == 1 || thread->process == whole->busiest.worker.process;
        team.idle -= load_of(thread->time) + thread->stalled;
        team.span = fmax(team.span, thread->life);
        top_thread_consider(&whole->busiest, thread, load_of(thread->time));
        whole->mean += load_of(thread->time);
    }
    whole->peers = team.size;
    whole->mean /= fmax(1, (double)team.size);
    team.idle += (double)team.size * team.span;
    team.at_once = is_one_process ? most_together(breakdown->profile, "", "") : 0;
    return team;
}

/* Threads or processes that are busy for longer than the job lasts must have overlapped. */
static bool has_overlapped(const struct thread_times *times)
{
    double busy = 0;
    for (size_t i = 0; i < times->thread_count; i++) {
        const struct thread_time *thread = &times->threads[i];
        busy += thread->takes_part ? load_of(thread->time) + thread->stalled : 0;
    }
    return busy > (1 + OVERLAP) * times->span;
}

/* A pool's threads may poll for tasks. The first thread's sleep or I/O is rather the job's own. */
static bool may_be_spare(const struct thread_times *times, const struct component_time *part,
                         enum hypothesis why)
{
    const struct thread_time *thread = &times->threads[part->thread];
    return part->component == COMPONENT_NONE && thread->shares_work &&
           (why == SYNC_WAIT || thread->number > 1);
}

/* Takes up to `spare` from the team's waits of one kind outside hooks, and returns the rest. */
static double discount_spare_time(struct thread_times *times, enum hypothesis why, double spare)
{
    double waited = 0;
    for (size_t i = 0; i < times->part_count; i++)
        waited += may_be_spare(times, &times->parts[i], why) ? times->parts[i].time[why] : 0;
    for (size_t i = 0; i < times->part_count; i++) {
        if (may_be_spare(times, &times->parts[i], why))
            times->parts[i].time[why] *= waited > spare ? 1 - spare / waited : 0;
    }
    return fmax(0, spare - waited);
}

/* Threads beyond the most that ever had work at once hold nobody up while they wait for more. */
static void discount_spare_threads(struct thread_times *times, struct time_breakdown *breakdown,
                                   struct team *team)
{
    static const enum hypothesis waits[] = {SYNC_WAIT, SLEEPING, IO_WAIT};
    breakdown->pool_size = team->size;
    if (team->at_once == 0 || team->at_once >= team->size)
        return;
    breakdown->pool_in_use = team->at_once;
    double spare = (double)(team->size - team->at_once) * team->span;
    team->idle -= spare;
    for (size_t i = 0; i < COUNT_OF(waits); i++)
        spare = discount_spare_time(times, waits[i], spare);
}

static void compare_threads(const struct thread_times *times, struct time_breakdown *breakdown,
                            struct sharing *sharing)
{
    for (size_t i = 0; i < times->part_count; i++) {
        const struct component_time *part = &times->parts[i];
        const struct thread_time *thread = &times->threads[part->thread];
        struct focus *focus = &breakdown->focuses[part->component];
        struct sharing *shared = &sharing[part->component];
        double load = load_of(part->time);
        if (load > focus->busiest.time)
            shared->most_waited = part->time[SYNC_WAIT];
        top_thread_consider(&focus->busiest, thread, load);
        if (thread->shares_work) {
            focus->peers++;
            shared->load += load;
            shared->waited += part->time[SYNC_WAIT];
        }
    }
}

/* At a contended lock even the busiest thread waits. At a barrier it does not. */
static bool is_contended(const struct focus *focus, const struct sharing *sharing)
{
    return sharing->most_waited > NOTABLE * focus->busiest.time &&
           sharing->load > NOTABLE * sharing->waited;
}

static double time_lost(struct focus *focus, const struct sharing *sharing,
                        const struct time_breakdown *breakdown, const struct team *team)
{
    bool is_shared_out = breakdown->has_hooks
                             ? focus->stage == WHEN_STEADY && focus->component != COMPONENT_NONE
                             : true;
    size_t ranks = profile_rank_count(breakdown->profile);
    if (!is_shared_out || focus->peers == 0 || sharing->load < focus->busiest.time)
        return 0;
    const struct component *component = &breakdown->profile->components[focus->component];
    size_t at_once = team->at_once;
    if (at_once > 0 && focus->peers > 1)
        at_once = most_together(breakdown->profile, component->name, component->hook);
    if (focus->peers == 1)
        focus->peers = team->size;
    else if (focus->peers < ranks)
        focus->peers = ranks;
    focus->mean = sharing->load / (double)focus->peers;
    /* No split can keep more threads busy than there were tasks for at one time. */
    size_t usable = at_once > 0 && at_once < focus->peers ? at_once : focus->peers;
    return fmax(0, (double)usable * focus->busiest.time - sharing->load);
}

static void discount_waiting(struct thread_times *times, const bool *is_lock, double explained)
{
    double waited = 0;
    for (size_t i = 0; i < times->part_count; i++) {
        const struct component_time *part = &times->parts[i];
        waited += part->time[MESSAGE_WAIT] + (is_lock[part->component] ? 0 : part->time[SYNC_WAIT]);
    }
    double left = waited > explained ? 1 - explained / waited : 0;
    for (size_t i = 0; i < times->part_count; i++) {
        struct component_time *part = &times->parts[i];
        part->time[MESSAGE_WAIT] *= left;
        part->time[SYNC_WAIT] *= is_lock[part->component] ? 1 : left;
    }
}

void thread_times_find_imbalance(struct thread_times *times, struct time_breakdown *breakdown)
{
    struct sharing *sharing = memory_zeroed(breakdown->count, sizeof *sharing);
    bool *is_lock = memory_zeroed(breakdown->count, sizeof *is_lock);
    struct team team = team_of(times, breakdown);
    compare_threads(times, breakdown, sharing);
    discount_spare_threads(times, breakdown, &team);
    if (breakdown->is_timed && team.at_once == 0 && profile_rank_count(breakdown->profile) == 0 &&
        !has_overlapped(times))
        team.idle = 0;

    double lost = 0;
    for (size_t i = 0; i < breakdown->count; i++) {
        struct focus *focus = &breakdown->focuses[i];
        is_lock[i] = is_contended(focus, &sharing[i]);
        team.idle -= is_lock[i] ? sharing[i].waited : 0;
        focus->time[LOAD_IMBALANCE] = time_lost(focus, &sharing[i], breakdown, &team);
        lost += focus->time[LOAD_IMBALANCE];
    }
    /* A scheduler may even out one component's imbalance with the others' work. */
    double explained = fmax(0, fmin(lost, team.idle));
    for (size_t i = 0; lost > 0 && i < breakdown->count; i++)
        breakdown->focuses[i].time[LOAD_IMBALANCE] *= explained / lost;
    discount_waiting(times, is_lock, explained);
    free(is_lock);
    free(sharing);
}
