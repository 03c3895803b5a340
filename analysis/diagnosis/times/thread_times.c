/* SPDX-License-Identifier: MIT */
#include "analysis/diagnosis/times/thread_times.h"

#include <math.h>
#include <stdlib.h>

#define NEGLIGIBLE 0.05 /* of the busiest thread's work */
#define LIGHT_LOAD 0.5  /* of the busiest event thread's work */
#define IDLING 0.1      /* of a thread's life, on the CPU */
#define SATURATION 0.8  /* of the span */

static bool is_in_loop(const struct time_breakdown *breakdown, uint32_t component)
{
    return component != COMPONENT_NONE && breakdown->focuses[component].stage == WHEN_STEADY;
}

/* mpirun and its daemons, where they are inside the run. */
static bool is_launcher(const struct thread_time *thread, const struct profile *profile,
                        bool has_ranks)
{
    return has_ranks && !thread->ran_hook && !profile->processes[thread->process].has_mpi_rank;
}

static void note_who_is_busy(const struct thread_times *times, struct time_breakdown *breakdown,
                             double least)
{
    const struct thread_time *first = NULL;
    for (size_t i = 0; i < times->thread_count; i++) {
        const struct thread_time *thread = &times->threads[i];
        if (!thread->takes_part || (!thread->ran_hook && thread->time[CPU_BOUND] < least))
            continue;
        breakdown->has_busy_threads |= first != NULL;
        first = first != NULL ? first : thread;
        breakdown->has_busy_processes |= thread->process != first->process;
    }
}

static void choose_who_takes_part(struct thread_times *times, struct time_breakdown *breakdown)
{
    bool has_ranks = profile_rank_count(breakdown->profile) > 0;
    double most = 0;
    for (size_t i = 0; i < times->thread_count; i++) {
        if (!is_launcher(&times->threads[i], breakdown->profile, has_ranks))
            most = fmax(most, times->threads[i].time[CPU_BOUND]);
    }
    for (size_t i = 0; i < times->thread_count; i++) {
        struct thread_time *thread = &times->threads[i];
        bool works = thread->time[CPU_BOUND] >= NEGLIGIBLE * most ||
                     (!breakdown->has_hooks && thread->number <= 1);
        thread->takes_part =
            thread->ran_hook || (works && !is_launcher(thread, breakdown->profile, has_ranks));
    }
    note_who_is_busy(times, breakdown, NEGLIGIBLE * most);
    for (size_t i = 0; i < times->part_count; i++) {
        struct component_time *part = &times->parts[i];
        const struct thread_time *thread = &times->threads[part->thread];
        if (thread->takes_part)
            continue;
        double work =
            is_launcher(thread, breakdown->profile, has_ranks) ? 0 : part->time[CPU_BOUND];
        *part = (struct component_time){part->component, part->thread, .time[CPU_BOUND] = work};
    }
}

static void find_who_shares_components(struct thread_times *times,
                                       const struct time_breakdown *breakdown)
{
    size_t *runners = memory_zeroed(breakdown->count, sizeof *runners);
    for (size_t i = 0; i < times->part_count; i++)
        runners[times->parts[i].component]++;
    for (size_t i = 0; i < times->part_count; i++) {
        const struct component_time *part = &times->parts[i];
        times->threads[part->thread].shares_work |=
            is_in_loop(breakdown, part->component) && runners[part->component] > 1;
    }
    free(runners);
}

static void note_event_threads(const struct thread_times *times, struct time_breakdown *breakdown)
{
    size_t *workers = memory_zeroed(breakdown->profile->process_ids.count, sizeof *workers);
    for (size_t i = 0; i < times->thread_count; i++) {
        const struct thread_time *thread = &times->threads[i];
        breakdown->has_event_threads |= thread->shares_work && ++workers[thread->process] > 1;
    }
    free(workers);
}

/* Without hooks, the ranks are peers, or else the busier threads of the busiest process. */
static void guess_who_shares_work(struct thread_times *times,
                                  const struct time_breakdown *breakdown)
{
    const struct thread_time *busiest = times->threads;
    for (size_t i = 0; i < times->thread_count; i++) {
        if (times->threads[i].takes_part &&
            (!busiest->takes_part || times->threads[i].time[CPU_BOUND] > busiest->time[CPU_BOUND]))
            busiest = &times->threads[i];
    }
    bool has_ranks = profile_rank_count(breakdown->profile) > 0;
    for (size_t i = 0; i < times->thread_count; i++) {
        struct thread_time *thread = &times->threads[i];
        bool is_idle = thread->time[CPU_BOUND] < busiest->time[CPU_BOUND] / 2;
        bool is_rank = has_ranks || breakdown->profile->processes[thread->process].rank != NULL;
        if (is_rank)
            thread->shares_work =
                thread->takes_part && (!breakdown->is_timed || thread->number > 1 || !is_idle ||
                                       thread->time[MESSAGE_WAIT] > 0);
        else
            thread->shares_work = thread->takes_part && thread->process == busiest->process &&
                                  (thread->number > 1 || !is_idle);
    }
}

/* A first thread that does not share the work is taken to wait for those that it started. */
static void discount_joining(struct thread_times *times, const struct time_breakdown *breakdown)
{
    struct table parents = {0};
    for (size_t i = 0; i < breakdown->profile->process_ids.count; i++)
        table_intern(&parents, (struct key){.detail = breakdown->profile->processes[i].parent});
    size_t *threads_in = memory_zeroed(breakdown->profile->process_ids.count, sizeof *threads_in);
    for (size_t i = 0; i < times->thread_count; i++)
        threads_in[times->threads[i].process] += times->threads[i].takes_part;

    for (size_t i = 0; i < times->part_count; i++) {
        struct component_time *part = &times->parts[i];
        struct thread_time *thread = &times->threads[part->thread];
        struct key pid = {.detail = breakdown->profile->processes[thread->process].pid};
        bool is_parent = table_find(&parents, pid) != NOT_FOUND;
        bool is_alone = threads_in[thread->process] == 1;
        /* A thread that is alone in its process and waits for a lock waits for another process. */
        bool joins = thread->shares_work ? is_alone && is_parent : !is_alone || is_parent;
        if (thread->number == 1 && joins && !is_in_loop(breakdown, part->component))
            part->time[SYNC_WAIT] = 0;
    }
    free(threads_in);
    table_release(&parents);
}

static double time_in(const struct component_time *part)
{
    return load_of(part->time) + part->time[SYNC_WAIT] + part->time[MESSAGE_WAIT] + part->stalled;
}

/* The most that any one thread has of each. */
struct event_loop {
    double time; /* in its hooks */
    double load; /* likewise */
    double life; /* of a thread that was started for it */
};

static struct event_loop measure_event_loop(struct thread_times *times,
                                            const struct time_breakdown *breakdown)
{
    struct event_loop most = {0};
    struct event_loop *each = memory_zeroed(times->thread_count, sizeof *each);
    for (size_t i = 0; i < times->part_count; i++) {
        const struct component_time *part = &times->parts[i];
        struct thread_time *thread = &times->threads[part->thread];
        if (!is_in_loop(breakdown, part->component))
            continue;
        thread->runs_events = true;
        most.time = fmax(most.time, each[part->thread].time += time_in(part));
        most.load = fmax(most.load, each[part->thread].load += load_of(part->time));
        most.life = fmax(most.life, thread->number > 1 ? thread->life : 0);
    }
    free(each);
    return most;
}

/* By process, the time outside the event loop in which its first thread waits for no other. */
static double *find_time_of_first_threads(const struct thread_times *times,
                                          const struct time_breakdown *breakdown)
{
    double *by_process = memory_zeroed(breakdown->profile->process_ids.count, sizeof *times);
    for (size_t i = 0; i < times->part_count; i++) {
        const struct component_time *part = &times->parts[i];
        const struct thread_time *thread = &times->threads[part->thread];
        if (thread->number == 1 && !is_in_loop(breakdown, part->component))
            by_process[thread->process] += time_in(part) - part->time[SYNC_WAIT];
    }
    return by_process;
}

static void limit_waiting(struct component_time *part, struct thread_time *thread, double limit)
{
    double waited = part->time[SYNC_WAIT] + part->time[IO_WAIT] + part->time[SLEEPING];
    double left = waited > fmax(0, limit) ? fmax(0, limit) / waited : 1;
    /* A thread that polls must count neither as the bottleneck nor as a peer short of work. */
    if ((1 - left) * (part->time[IO_WAIT] + part->time[SLEEPING]) > IDLING * thread->life ||
        (1 - left) * waited * NEGLIGIBLE > thread->time[CPU_BOUND])
        thread->takes_part = thread->shares_work = false;
    part->time[SYNC_WAIT] *= left;
    part->time[IO_WAIT] *= left;
    part->time[SLEEPING] *= left;
}

/*
 * A scheduler, a logger or a poller does a little work and then waits for more. If it held up the
 * job, the threads that run the events would show that as waiting of their own. So its waits count
 * only for the time that neither they nor the first thread account for.
 */
static void discount_service_threads(struct thread_times *times,
                                     const struct time_breakdown *breakdown)
{
    struct event_loop loop = measure_event_loop(times, breakdown);
    double *of_first = find_time_of_first_threads(times, breakdown);
    double longest = 0;
    for (size_t i = 0; i < times->thread_count; i++)
        longest = fmax(longest, times->threads[i].life);
    for (size_t i = 0; i < times->part_count; i++) {
        struct component_time *part = &times->parts[i];
        struct thread_time *thread = &times->threads[part->thread];
        bool is_light = thread->time[CPU_BOUND] < LIGHT_LOAD * loop.load;
        bool is_idle = thread->time[CPU_BOUND] < IDLING * (thread->life - thread->stalled);
        if (part->component != COMPONENT_NONE || thread->runs_events || !(is_light || is_idle))
            continue;
        if (thread->number == 1) {
            limit_waiting(part, thread, longest - loop.time);
            continue;
        }
        if (is_light)
            part->time[SYNC_WAIT] = 0;
        limit_waiting(part, thread,
                      longest - fmax(loop.time, loop.life) - of_first[thread->process]);
    }
    free(of_first);
}

static double busy_time(const struct thread_time *thread)
{
    return thread->time[CPU_BOUND] + thread->time[SLEEPING] + thread->stalled;
}

/*
 * A thread that is always busy decides the job's time, so shortening the others' waits would gain
 * nothing. Waits inside its own components are kept, since they may be for its locks. Without
 * hooks, so are those of threads that do about as much work as it does.
 */
static void discount_behind_busiest(struct thread_times *times,
                                    const struct time_breakdown *breakdown)
{
    const struct thread_time *busiest = NULL;
    for (size_t i = 0; i < times->thread_count; i++) {
        const struct thread_time *thread = &times->threads[i];
        if (thread->takes_part && busy_time(thread) >= SATURATION * times->span &&
            (busiest == NULL || thread->time[CPU_BOUND] > busiest->time[CPU_BOUND]))
            busiest = thread;
    }
    if (busiest == NULL)
        return;
    bool *is_its_own = memory_zeroed(breakdown->count, sizeof *is_its_own);
    for (size_t i = 0; i < times->part_count; i++) {
        const struct component_time *part = &times->parts[i];
        if (&times->threads[part->thread] == busiest && part->component != COMPONENT_NONE)
            is_its_own[part->component] = load_of(part->time) >= NEGLIGIBLE * busy_time(busiest);
    }
    for (size_t i = 0; i < times->part_count; i++) {
        struct component_time *part = &times->parts[i];
        const struct thread_time *thread = &times->threads[part->thread];
        if (thread == busiest)
            continue;
        if (thread->time[MESSAGE_WAIT] > busiest->time[MESSAGE_WAIT])
            part->time[MESSAGE_WAIT] *= busiest->time[MESSAGE_WAIT] / thread->time[MESSAGE_WAIT];
        bool is_similar = !breakdown->has_hooks && thread->process == busiest->process &&
                          thread->time[CPU_BOUND] >= SATURATION * busiest->time[CPU_BOUND];
        if (is_its_own[part->component] || is_similar)
            continue;
        part->time[SYNC_WAIT] = 0;
        if (!thread->shares_work)
            part->time[IO_WAIT] = part->time[SLEEPING] = 0;
    }
    free(is_its_own);
}

void thread_times_discount_idleness(struct thread_times *times, struct time_breakdown *breakdown)
{
    choose_who_takes_part(times, breakdown);
    if (breakdown->has_hooks)
        find_who_shares_components(times, breakdown);
    else
        guess_who_shares_work(times, breakdown);
    note_event_threads(times, breakdown);
    for (size_t i = 0; i < times->thread_count; i++)
        times->span = fmax(times->span, times->threads[i].takes_part ? times->threads[i].life : 0);
    if (breakdown->is_timed) {
        discount_joining(times, breakdown);
        discount_service_threads(times, breakdown);
        discount_behind_busiest(times, breakdown);
    }
}
