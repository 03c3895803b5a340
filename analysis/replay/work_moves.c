/* SPDX-License-Identifier: MIT */
/* Finds, for the work of each leg, the peer that waited for it in the recording. */
#include <stdlib.h>

#include "analysis/replay/schedule.h"

struct arrival {
    double time;
    uint32_t leg;
};

struct arrivals {
    struct arrival *items;
    size_t count;
};

static int by_time(const void *left, const void *right)
{
    const struct arrival *a = left;
    const struct arrival *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->leg > b->leg) - (a->leg < b->leg);
}

/* Only those awaits count that were held up by this gate longer than by any other. */
static void list_arrivals(const struct schedule *schedule, uint32_t gate, struct arrivals *givers,
                          struct arrivals *takers)
{
    const struct groups *links = &schedule->links_by_gate;
    givers->count = takers->count = 0;
    for (uint32_t i = links->first[gate]; i < links->first[gate + 1]; i++) {
        const struct link *link = schedule_link(schedule, links, i);
        const struct leg *leg = &schedule->legs[link->leg];
        struct arrival arrival = {leg->entry, link->leg};
        if (link->is_signal)
            givers->items[givers->count++] = arrival;
        else if (!link->is_broken && leg->workers > 0 && leg->ready == schedule->gates[gate].opened)
            takers->items[takers->count++] = arrival;
    }
    qsort(givers->items, givers->count, sizeof *givers->items, by_time);
    qsort(takers->items, takers->count, sizeof *takers->items, by_time);
}

/* The last to come gives to the first, the second last to the second, and so on. */
static void pair_off(struct schedule *schedule, const struct arrivals *givers,
                     const struct arrivals *takers)
{
    size_t next = 0;
    uint32_t taken = 0;
    for (size_t i = givers->count; i-- > 0 && next < takers->count;) {
        struct leg *giver = &schedule->legs[givers->items[i].leg];
        const struct leg *taker = &schedule->legs[takers->items[next].leg];
        if (giver->entry <= taker->entry)
            break;
        bool waited_longer =
            giver->taker == NOT_FOUND || taker->entry < schedule->legs[giver->taker].entry;
        if (waited_longer && giver->lane != taker->lane) {
            giver->taker = takers->items[next].leg;
            giver->is_last = i + 1 == givers->count;
        }
        if (++taken == taker->workers) {
            taken = 0;
            next++;
        }
    }
}

static bool has_barrier(const struct schedule *schedule, uint32_t leg)
{
    const struct groups *links = &schedule->links_by_leg;
    for (uint32_t i = links->first[leg]; i < links->first[leg + 1]; i++) {
        if (schedule->gates[schedule_link(schedule, links, i)->gate].is_barrier)
            return true;
    }
    return false;
}

/* What a lane did before it was itself held up, or before a barrier, held up nobody later. */
static void find_givers(struct schedule *schedule, uint32_t lane)
{
    uint32_t giver = NOT_FOUND;
    for (uint32_t at = schedule_lane_end(schedule, lane); at-- > schedule->lanes[lane].first_leg;) {
        struct leg *leg = &schedule->legs[at];
        if (leg->taker != NOT_FOUND)
            giver = at;
        else if (leg->ready > leg->entry || has_barrier(schedule, at))
            giver = NOT_FOUND;
        leg->giver = giver;
    }
}

void handovers_find(struct schedule *schedule)
{
    struct arrivals givers = {memory_resize(NULL, schedule->link_count, sizeof *givers.items), 0};
    struct arrivals takers = {memory_resize(NULL, schedule->link_count, sizeof *takers.items), 0};
    for (uint32_t gate = 0; gate < schedule->gate_count; gate++) {
        list_arrivals(schedule, gate, &givers, &takers);
        pair_off(schedule, &givers, &takers);
    }
    free(givers.items);
    free(takers.items);
    for (uint32_t lane = 0; lane < schedule->lane_count; lane++)
        find_givers(schedule, lane);
}
