/* SPDX-License-Identifier: MIT */
#include "analysis/diagnosis/times/thread_times.h"

#include <math.h>
#include <stdlib.h>

#define TRIFLE 0.05    /* of the busiest thread's work */
#define LIGHT_DUTY 0.5 /* of the busiest event thread's work */
#define IDLING 0.1     /* of a thread's life, on the CPU */
#define SATURATION 0.8 /* of the span */

static bool is_in_loop(const struct census *census, uint32_t component)
{
    return component != COMPONENT_NONE && census->foci[component].stage == WHEN_STEADY;
}

/* mpirun and its daemons, where they are inside the run. */
static bool is_launcher(const struct hand *hand, const struct profile *profile, bool has_ranks)
{
    return has_ranks && !hand->ran_hook && !profile->processes[hand->process].has_mpi_rank;
}

static void note_who_is_busy(const struct crew *crew, struct census *census, double least)
{
    const struct hand *first = NULL;
    for (size_t i = 0; i < crew->hand_count; i++) {
        const struct hand *hand = &crew->hands[i];
        if (!hand->takes_part || (!hand->ran_hook && hand->time[CPU_BOUND] < least))
            continue;
        census->has_busy_threads |= first != NULL;
        first = first != NULL ? first : hand;
        census->has_busy_processes |= hand->process != first->process;
    }
}

static void choose_who_takes_part(struct crew *crew, struct census *census)
{
    bool has_ranks = profile_rank_count(census->profile) > 0;
    double most = 0;
    for (size_t i = 0; i < crew->hand_count; i++) {
        if (!is_launcher(&crew->hands[i], census->profile, has_ranks))
            most = fmax(most, crew->hands[i].time[CPU_BOUND]);
    }
    for (size_t i = 0; i < crew->hand_count; i++) {
        struct hand *hand = &crew->hands[i];
        bool works =
            hand->time[CPU_BOUND] >= TRIFLE * most || (!census->has_hooks && hand->thread <= 1);
        hand->takes_part =
            hand->ran_hook || (works && !is_launcher(hand, census->profile, has_ranks));
    }
    note_who_is_busy(crew, census, TRIFLE * most);
    for (size_t i = 0; i < crew->shift_count; i++) {
        struct shift *shift = &crew->shifts[i];
        const struct hand *hand = &crew->hands[shift->hand];
        if (hand->takes_part)
            continue;
        double work = is_launcher(hand, census->profile, has_ranks) ? 0 : shift->time[CPU_BOUND];
        *shift = (struct shift){shift->component, shift->hand, .time[CPU_BOUND] = work};
    }
}

static void find_who_shares_components(struct crew *crew, const struct census *census)
{
    size_t *runners = memory_zeroed(census->count, sizeof *runners);
    for (size_t i = 0; i < crew->shift_count; i++)
        runners[crew->shifts[i].component]++;
    for (size_t i = 0; i < crew->shift_count; i++) {
        const struct shift *shift = &crew->shifts[i];
        crew->hands[shift->hand].shares_work |=
            is_in_loop(census, shift->component) && runners[shift->component] > 1;
    }
    free(runners);
}

static void note_event_threads(const struct crew *crew, struct census *census)
{
    size_t *workers = memory_zeroed(census->profile->process_ids.count, sizeof *workers);
    for (size_t i = 0; i < crew->hand_count; i++) {
        const struct hand *hand = &crew->hands[i];
        census->has_event_threads |= hand->shares_work && ++workers[hand->process] > 1;
    }
    free(workers);
}

/* Without hooks, the ranks are peers, or else the busier threads of the busiest process. */
static void guess_who_shares_work(struct crew *crew, const struct census *census)
{
    const struct hand *busiest = crew->hands;
    for (size_t i = 0; i < crew->hand_count; i++) {
        if (crew->hands[i].takes_part &&
            (!busiest->takes_part || crew->hands[i].time[CPU_BOUND] > busiest->time[CPU_BOUND]))
            busiest = &crew->hands[i];
    }
    bool has_ranks = profile_rank_count(census->profile) > 0;
    for (size_t i = 0; i < crew->hand_count; i++) {
        struct hand *hand = &crew->hands[i];
        bool is_idle = hand->time[CPU_BOUND] < busiest->time[CPU_BOUND] / 2;
        bool is_rank = has_ranks || census->profile->processes[hand->process].rank != NULL;
        if (is_rank)
            hand->shares_work = hand->takes_part && (!census->is_timed || hand->thread > 1 ||
                                                     !is_idle || hand->time[MESSAGE_WAIT] > 0);
        else
            hand->shares_work = hand->takes_part && hand->process == busiest->process &&
                                (hand->thread > 1 || !is_idle);
    }
}

/* A first thread that does not share the work is taken to wait for those that it started. */
static void discount_joining(struct crew *crew, const struct census *census)
{
    struct table parents = {0};
    for (size_t i = 0; i < census->profile->process_ids.count; i++)
        table_intern(&parents, (struct key){.detail = census->profile->processes[i].parent});
    size_t *hands_in = memory_zeroed(census->profile->process_ids.count, sizeof *hands_in);
    for (size_t i = 0; i < crew->hand_count; i++)
        hands_in[crew->hands[i].process] += crew->hands[i].takes_part;

    for (size_t i = 0; i < crew->shift_count; i++) {
        struct shift *shift = &crew->shifts[i];
        struct hand *hand = &crew->hands[shift->hand];
        struct key pid = {.detail = census->profile->processes[hand->process].pid};
        bool is_parent = table_find(&parents, pid) != NOT_FOUND;
        bool is_alone = hands_in[hand->process] == 1;
        /* A thread that is alone in its process and waits for a lock waits for another process. */
        bool joins = hand->shares_work ? is_alone && is_parent : !is_alone || is_parent;
        if (hand->thread == 1 && joins && !is_in_loop(census, shift->component))
            shift->time[SYNC_WAIT] = 0;
    }
    free(hands_in);
    table_release(&parents);
}

static double time_in(const struct shift *shift)
{
    return load_of(shift->time) + shift->time[SYNC_WAIT] + shift->time[MESSAGE_WAIT] +
           shift->stalled;
}

/* The most that any one thread has of each. */
struct event_loop {
    double time; /* in its hooks */
    double load; /* likewise */
    double life; /* of a thread that was started for it */
};

static struct event_loop measure_event_loop(struct crew *crew, const struct census *census)
{
    struct event_loop most = {0};
    struct event_loop *each = memory_zeroed(crew->hand_count, sizeof *each);
    for (size_t i = 0; i < crew->shift_count; i++) {
        const struct shift *shift = &crew->shifts[i];
        struct hand *hand = &crew->hands[shift->hand];
        if (!is_in_loop(census, shift->component))
            continue;
        hand->runs_events = true;
        most.time = fmax(most.time, each[shift->hand].time += time_in(shift));
        most.load = fmax(most.load, each[shift->hand].load += load_of(shift->time));
        most.life = fmax(most.life, hand->thread > 1 ? hand->life : 0);
    }
    free(each);
    return most;
}

/* By process, the time outside the event loop in which its first thread waits for no other. */
static double *find_time_of_first_threads(const struct crew *crew, const struct census *census)
{
    double *times = memory_zeroed(census->profile->process_ids.count, sizeof *times);
    for (size_t i = 0; i < crew->shift_count; i++) {
        const struct shift *shift = &crew->shifts[i];
        const struct hand *hand = &crew->hands[shift->hand];
        if (hand->thread == 1 && !is_in_loop(census, shift->component))
            times[hand->process] += time_in(shift) - shift->time[SYNC_WAIT];
    }
    return times;
}

static void limit_waiting(struct shift *shift, struct hand *hand, double limit)
{
    double waited = shift->time[SYNC_WAIT] + shift->time[IO_WAIT] + shift->time[SLEEPING];
    double left = waited > fmax(0, limit) ? fmax(0, limit) / waited : 1;
    /* A poller must not set the pace by its sleep, nor be a peer that is short of work. */
    if ((1 - left) * (shift->time[IO_WAIT] + shift->time[SLEEPING]) > IDLING * hand->life ||
        (1 - left) * waited * TRIFLE > hand->time[CPU_BOUND])
        hand->takes_part = hand->shares_work = false;
    shift->time[SYNC_WAIT] *= left;
    shift->time[IO_WAIT] *= left;
    shift->time[SLEEPING] *= left;
}

/*
 * A scheduler, a logger or a poller does a little work and then waits for more. If it held up the
 * job, the threads that run the events would show that as waiting of their own. So its waits count
 * only for the time that neither they nor the first thread account for.
 */
static void discount_serving(struct crew *crew, const struct census *census)
{
    struct event_loop loop = measure_event_loop(crew, census);
    double *of_first = find_time_of_first_threads(crew, census);
    double longest = 0;
    for (size_t i = 0; i < crew->hand_count; i++)
        longest = fmax(longest, crew->hands[i].life);
    for (size_t i = 0; i < crew->shift_count; i++) {
        struct shift *shift = &crew->shifts[i];
        struct hand *hand = &crew->hands[shift->hand];
        bool is_light = hand->time[CPU_BOUND] < LIGHT_DUTY * loop.load;
        bool is_idle = hand->time[CPU_BOUND] < IDLING * (hand->life - hand->stalled);
        if (shift->component != COMPONENT_NONE || hand->runs_events || !(is_light || is_idle))
            continue;
        if (hand->thread == 1) {
            limit_waiting(shift, hand, longest - loop.time);
            continue;
        }
        if (is_light)
            shift->time[SYNC_WAIT] = 0;
        limit_waiting(shift, hand, longest - fmax(loop.time, loop.life) - of_first[hand->process]);
    }
    free(of_first);
}

static double busy_time(const struct hand *hand)
{
    return hand->time[CPU_BOUND] + hand->time[SLEEPING] + hand->stalled;
}

/*
 * A thread that is always busy sets the job's pace, and the others' waits would only move if they
 * were cut. But where they wait inside its own components, they may be waiting for its locks.
 * Without hooks, so may those that do about as much as it does.
 */
static void discount_behind_pacemaker(struct crew *crew, const struct census *census)
{
    const struct hand *pacemaker = NULL;
    for (size_t i = 0; i < crew->hand_count; i++) {
        const struct hand *hand = &crew->hands[i];
        if (hand->takes_part && busy_time(hand) >= SATURATION * crew->span &&
            (pacemaker == NULL || hand->time[CPU_BOUND] > pacemaker->time[CPU_BOUND]))
            pacemaker = hand;
    }
    if (pacemaker == NULL)
        return;
    bool *is_its_own = memory_zeroed(census->count, sizeof *is_its_own);
    for (size_t i = 0; i < crew->shift_count; i++) {
        const struct shift *shift = &crew->shifts[i];
        if (&crew->hands[shift->hand] == pacemaker && shift->component != COMPONENT_NONE)
            is_its_own[shift->component] = load_of(shift->time) >= TRIFLE * busy_time(pacemaker);
    }
    for (size_t i = 0; i < crew->shift_count; i++) {
        struct shift *shift = &crew->shifts[i];
        const struct hand *hand = &crew->hands[shift->hand];
        if (hand == pacemaker)
            continue;
        if (hand->time[MESSAGE_WAIT] > pacemaker->time[MESSAGE_WAIT])
            shift->time[MESSAGE_WAIT] *= pacemaker->time[MESSAGE_WAIT] / hand->time[MESSAGE_WAIT];
        bool is_its_like = !census->has_hooks && hand->process == pacemaker->process &&
                           hand->time[CPU_BOUND] >= SATURATION * pacemaker->time[CPU_BOUND];
        if (is_its_own[shift->component] || is_its_like)
            continue;
        shift->time[SYNC_WAIT] = 0;
        if (!hand->shares_work)
            shift->time[IO_WAIT] = shift->time[SLEEPING] = 0;
    }
    free(is_its_own);
}

void crew_discount_idleness(struct crew *crew, struct census *census)
{
    choose_who_takes_part(crew, census);
    if (census->has_hooks)
        find_who_shares_components(crew, census);
    else
        guess_who_shares_work(crew, census);
    note_event_threads(crew, census);
    for (size_t i = 0; i < crew->hand_count; i++)
        crew->span = fmax(crew->span, crew->hands[i].takes_part ? crew->hands[i].life : 0);
    if (census->is_timed) {
        discount_joining(crew, census);
        discount_serving(crew, census);
        discount_behind_pacemaker(crew, census);
    }
}
