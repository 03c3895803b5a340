/* SPDX-License-Identifier: MIT */
/* Which components keep some threads or ranks busy while their peers have nothing to do. */
#include <math.h>
#include <stdlib.h>

#include "analysis/diagnosis/crew.h"

#define NOTABLE 0.1

struct sharing {
    double load;
    double waited;      /* for locks, by all */
    double most_waited; /* by the busiest */
};

struct team {
    size_t size;
    double idle;
    double lives;
};

static struct team team_of(const struct crew *crew, struct focus *whole)
{
    struct team team = {0};
    double span = 0;
    for (size_t i = 0; i < crew->hand_count; i++) {
        const struct hand *hand = &crew->hands[i];
        if (!hand->shares_work)
            continue;
        team.size++;
        team.lives += hand->life;
        team.idle -= load_of(hand->time) + hand->stalled;
        span = fmax(span, hand->life);
        chief_consider(&whole->busiest, hand, load_of(hand->time));
        whole->mean += load_of(hand->time);
    }
    whole->peers = team.size;
    whole->mean /= fmax(1, (double)team.size);
    team.idle += (double)team.size * span;
    return team;
}

static void compare_runners(const struct crew *crew, struct census *census, struct sharing *sharing)
{
    for (size_t i = 0; i < crew->shift_count; i++) {
        const struct shift *shift = &crew->shifts[i];
        const struct hand *hand = &crew->hands[shift->hand];
        struct focus *focus = &census->foci[shift->component];
        struct sharing *shared = &sharing[shift->component];
        double load = load_of(shift->time);
        if (load > focus->busiest.time)
            shared->most_waited = shift->time[SYNC_WAIT];
        chief_consider(&focus->busiest, hand, load);
        if (hand->shares_work) {
            focus->peers++;
            shared->load += load;
            shared->waited += shift->time[SYNC_WAIT];
        }
    }
}

/* Nobody is ahead at a lock: even the busiest thread waits there. At a barrier it does not. */
static bool is_contended(const struct focus *focus, const struct sharing *sharing)
{
    return sharing->most_waited > NOTABLE * focus->busiest.time &&
           sharing->load > NOTABLE * sharing->waited;
}

static double time_lost(struct focus *focus, const struct sharing *sharing,
                        const struct census *census, size_t team_size)
{
    bool is_shared_out = census->has_hooks
                             ? focus->stage == WHEN_STEADY && focus->component != COMPONENT_NONE
                             : true;
    size_t ranks = profile_rank_count(census->profile);
    if (!is_shared_out || focus->peers == 0 || sharing->load < focus->busiest.time)
        return 0;
    if (focus->peers == 1)
        focus->peers = team_size;
    else if (focus->peers < ranks)
        focus->peers = ranks;
    focus->mean = sharing->load / (double)focus->peers;
    return (double)focus->peers * (focus->busiest.time - focus->mean);
}

static void discount_waiting(struct crew *crew, const bool *is_lock, double explained)
{
    double waited = 0;
    for (size_t i = 0; i < crew->shift_count; i++) {
        const struct shift *shift = &crew->shifts[i];
        waited +=
            shift->time[MESSAGE_WAIT] + (is_lock[shift->component] ? 0 : shift->time[SYNC_WAIT]);
    }
    double left = waited > explained ? 1 - explained / waited : 0;
    for (size_t i = 0; i < crew->shift_count; i++) {
        struct shift *shift = &crew->shifts[i];
        shift->time[MESSAGE_WAIT] *= left;
        shift->time[SYNC_WAIT] *= is_lock[shift->component] ? 1 : left;
    }
}

void crew_find_imbalance(struct crew *crew, struct census *census)
{
    struct sharing *sharing = memory_zeroed(census->count, sizeof *sharing);
    bool *is_lock = memory_zeroed(census->count, sizeof *is_lock);
    struct team team = team_of(crew, &census->whole);
    compare_runners(crew, census, sharing);
    /* Threads that ran one after the other were never idle. */
    if (team.lives < (1 + NOTABLE) * crew->awaited)
        team.idle = 0;

    double lost = 0;
    for (size_t i = 0; i < census->count; i++) {
        struct focus *focus = &census->foci[i];
        is_lock[i] = is_contended(focus, &sharing[i]);
        team.idle -= is_lock[i] ? sharing[i].waited : 0;
        focus->time[LOAD_IMBALANCE] = time_lost(focus, &sharing[i], census, team.size);
        lost += focus->time[LOAD_IMBALANCE];
    }
    /* A scheduler may even out one component's imbalance with the others' work. */
    double explained = fmax(0, fmin(lost, team.idle));
    for (size_t i = 0; lost > 0 && i < census->count; i++)
        census->foci[i].time[LOAD_IMBALANCE] *= explained / lost;
    discount_waiting(crew, is_lock, explained);
    free(is_lock);
    free(sharing);
}
