/* SPDX-License-Identifier: MIT */
/* What a shortage of cores, as on a busy machine, does to the waits of ranks and threads. */
#include <math.h>

#include "analysis/diagnosis/times/thread_times.h"

#define SPINNING 0.05       /* of the time in MPI; with less on the CPU, the library blocks */
#define DISCOUNTED_PART 0.5 /* of a thread's wait for a core */

/* Waiting for a core can hide the spinning. It counts as spinning, since most libraries spin. */
static bool ranks_spin(const struct thread_times *times)
{
    double waited = 0;
    double spun = 0;
    for (size_t i = 0; i < times->part_count; i++) {
        const struct component_time *part = &times->parts[i];
        waited += part->time[MESSAGE_WAIT];
        spun += part->time[MESSAGE_WAIT] > 0 ? part->spun + part->stalled : 0;
    }
    return spun > SPINNING * waited;
}

/* A rank that spins is taken to have had as much of a core outside MPI as inside. */
void thread_times_separate_spinning(struct thread_times *times, struct time_breakdown *breakdown)
{
    times->spins = ranks_spin(times);
    for (size_t i = 0; times->spins && i < times->part_count; i++) {
        struct component_time *part = &times->parts[i];
        double waited = part->time[MESSAGE_WAIT];
        double ready = part->time[CPU_BOUND] + part->stalled;
        if (waited == 0)
            continue;
        double on_core = (part->time[CPU_BOUND] + part->spun) / (ready + waited);
        double hidden = fmax(0, part->time[CPU_BOUND] - on_core * ready);
        part->time[CPU_BOUND] -= hidden;
        breakdown->focuses[part->component].cpu -= hidden;
        part->stalled += hidden;
        part->spun += hidden;
    }
}

/* A rank that spins in MPI is off the CPU there only when it has no core. */
static double time_without_core(const struct thread_time *thread)
{
    return thread->stalled + thread->time[MESSAGE_WAIT] - thread->spun;
}

/* While any rank has no core, the others come to wait for it. */
static void discount_messages(struct thread_times *times)
{
    double longest = 0;
    for (size_t i = 0; i < times->thread_count; i++) {
        const struct thread_time *thread = &times->threads[i];
        longest = fmax(longest, thread->time[MESSAGE_WAIT] > 0 ? time_without_core(thread) : 0);
    }
    for (size_t i = 0; i < times->part_count; i++) {
        struct component_time *part = &times->parts[i];
        const struct thread_time *thread = &times->threads[part->thread];
        if (part->time[MESSAGE_WAIT] == 0)
            continue;
        double needless = thread->time[MESSAGE_WAIT] - thread->spun + longest;
        double share = part->time[MESSAGE_WAIT] / thread->time[MESSAGE_WAIT];
        double discount = fmin(part->time[MESSAGE_WAIT], share * needless);
        part->time[MESSAGE_WAIT] -= discount;
        part->stalled += discount;
    }
}

/*
 * Outside hooks, a thread starts, ends and waits for others that may have no core. There are also
 * few samples there, so its own wait for a core can be mistaken for blocking.
 */
static void discount_outside_hooks(struct thread_times *times)
{
    static const enum hypothesis waits[] = {SYNC_WAIT, SLEEPING};
    for (size_t i = 0; i < times->part_count; i++) {
        struct component_time *part = &times->parts[i];
        for (size_t j = 0; part->component == COMPONENT_NONE && j < COUNT_OF(waits); j++) {
            double discount =
                fmin(part->time[waits[j]], DISCOUNTED_PART * times->threads[part->thread].stalled);
            part->time[waits[j]] -= discount;
            part->stalled += discount;
        }
    }
}

void thread_times_allow_for_busy_cores(struct thread_times *times,
                                       const struct time_breakdown *breakdown)
{
    if (times->spins)
        discount_messages(times);
    if (breakdown->has_hooks)
        discount_outside_hooks(times);
}
