/* SPDX-License-Identifier: MIT */
/* What a shortage of cores, as on a busy machine, does to the waits of ranks and threads. */
#include <math.h>

#include "analysis/diagnosis/times/thread_times.h"

#define SPINNING 0.05 /* of the time in MPI; with less on the CPU, the library blocks */
#define DOUBT 0.5     /* of a thread's wait for a core */

/* A wait for a core can hide the spinning, and then they are taken to do as most libraries do. */
static bool ranks_spin(const struct crew *crew)
{
    double waited = 0;
    double spun = 0;
    for (size_t i = 0; i < crew->shift_count; i++) {
        const struct shift *shift = &crew->shifts[i];
        waited += shift->time[MESSAGE_WAIT];
        spun += shift->time[MESSAGE_WAIT] > 0 ? shift->spun + shift->stalled : 0;
    }
    return spun > SPINNING * waited;
}

/* A rank that spins is taken to have had as much of a core outside MPI as inside. */
void crew_separate_spinning(struct crew *crew, struct census *census)
{
    crew->spins = ranks_spin(crew);
    for (size_t i = 0; crew->spins && i < crew->shift_count; i++) {
        struct shift *shift = &crew->shifts[i];
        double waited = shift->time[MESSAGE_WAIT];
        double ready = shift->time[CPU_BOUND] + shift->stalled;
        if (waited == 0)
            continue;
        double on_core = (shift->time[CPU_BOUND] + shift->spun) / (ready + waited);
        double hidden = fmax(0, shift->time[CPU_BOUND] - on_core * ready);
        shift->time[CPU_BOUND] -= hidden;
        census->foci[shift->component].cpu -= hidden;
        shift->stalled += hidden;
        shift->spun += hidden;
    }
}

/* A rank that spins in MPI is off the CPU there only for want of a core. */
static double time_without_core(const struct hand *hand)
{
    return hand->stalled + hand->time[MESSAGE_WAIT] - hand->spun;
}

/* While any rank has no core, the others come to wait for it. */
static void discount_messages(struct crew *crew)
{
    double longest = 0;
    for (size_t i = 0; i < crew->hand_count; i++) {
        const struct hand *hand = &crew->hands[i];
        longest = fmax(longest, hand->time[MESSAGE_WAIT] > 0 ? time_without_core(hand) : 0);
    }
    for (size_t i = 0; i < crew->shift_count; i++) {
        struct shift *shift = &crew->shifts[i];
        const struct hand *hand = &crew->hands[shift->hand];
        if (shift->time[MESSAGE_WAIT] == 0)
            continue;
        double needless = hand->time[MESSAGE_WAIT] - hand->spun + longest;
        double part = shift->time[MESSAGE_WAIT] / hand->time[MESSAGE_WAIT];
        double discount = fmin(shift->time[MESSAGE_WAIT], part * needless);
        shift->time[MESSAGE_WAIT] -= discount;
        shift->stalled += discount;
    }
}

/*
 * Outside hooks, a thread starts, ends and waits for others that may have no core. And the few
 * samples there can pass off its own wait for one as blocking.
 */
static void discount_outside_hooks(struct crew *crew)
{
    static const enum hypothesis waits[] = {SYNC_WAIT, SLEEPING};
    for (size_t i = 0; i < crew->shift_count; i++) {
        struct shift *shift = &crew->shifts[i];
        for (size_t j = 0; shift->component == COMPONENT_NONE && j < COUNT_OF(waits); j++) {
            double discount = fmin(shift->time[waits[j]], DOUBT * crew->hands[shift->hand].stalled);
            shift->time[waits[j]] -= discount;
            shift->stalled += discount;
        }
    }
}

void crew_allow_for_busy_cores(struct crew *crew, const struct census *census)
{
    if (crew->spins)
        discount_messages(crew);
    if (census->has_hooks)
        discount_outside_hooks(crew);
}
