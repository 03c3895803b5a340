/* SPDX-License-Identifier: MIT */
/* Finds, for the work of each step, the peer that waited for it in the recording. */
#include <stdlib.h>

#include "analysis/replay/schedule.h"
#include "base/memory.h"

struct arrival {
    double time;
    uint32_t step;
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
        return COMPARE(a->time, b->time);
    return COMPARE(a->step, b->step);
}

/* Only those awaits count that were held up by this sync point longer than by any other. */
static void list_arrivals(const struct schedule *schedule, uint32_t sync_point,
                          struct arrivals *sources, struct arrivals *targets)
{
    const struct groups *links = &schedule->links_by_sync_point;
    sources->count = targets->count = 0;
    for (uint32_t i = links->first[sync_point]; i < links->first[sync_point + 1]; i++) {
        const struct link *link = schedule_link(schedule, links, i);
        const struct step *step = &schedule->steps[link->step];
        struct arrival arrival = {step->entry, link->step};
        if (link->is_signal)
            sources->items[sources->count++] = arrival;
        else if (!link->is_broken && step->workers > 0 &&
                 step->ready == schedule->sync_points[sync_point].opened)
            targets->items[targets->count++] = arrival;
    }
    qsort(sources->items, sources->count, sizeof *sources->items, by_time);
    qsort(targets->items, targets->count, sizeof *targets->items, by_time);
}

/* The last to come gives to the first, the second last to the second, and so on. */
static void match_arrivals(struct schedule *schedule, const struct arrivals *sources,
                           const struct arrivals *targets)
{
    size_t next = 0;
    uint32_t taken = 0;
    for (size_t i = sources->count; i-- > 0 && next < targets->count;) {
        struct step *source = &schedule->steps[sources->items[i].step];
        const struct step *target = &schedule->steps[targets->items[next].step];
        if (source->entry <= target->entry)
            break;
        bool waited_longer =
            source->target == NOT_FOUND || target->entry < schedule->steps[source->target].entry;
        if (waited_longer && source->thread != target->thread) {
            source->target = targets->items[next].step;
            source->is_last = i + 1 == sources->count;
        }
        if (++taken == target->workers) {
            taken = 0;
            next++;
        }
    }
}

static bool has_barrier(const struct schedule *schedule, uint32_t step)
{
    const struct groups *links = &schedule->links_by_step;
    for (uint32_t i = links->first[step]; i < links->first[step + 1]; i++) {
        if (schedule->sync_points[schedule_link(schedule, links, i)->sync_point].is_barrier)
            return true;
    }
    return false;
}

/* What a thread did before it was itself held up, or before a barrier, held up nobody later. */
static void find_sources(struct schedule *schedule, uint32_t thread)
{
    uint32_t source = NOT_FOUND;
    for (uint32_t at = schedule_thread_end(schedule, thread);
         at-- > schedule->threads[thread].first_step;) {
        struct step *step = &schedule->steps[at];
        if (step->target != NOT_FOUND)
            source = at;
        else if (step->ready > step->entry || has_barrier(schedule, at))
            source = NOT_FOUND;
        step->source = source;
    }
}

void work_moves_find(struct schedule *schedule)
{
    struct arrivals sources = {memory_resize(NULL, schedule->link_count, sizeof *sources.items), 0};
    struct arrivals targets = {memory_resize(NULL, schedule->link_count, sizeof *targets.items), 0};
    for (uint32_t sync_point = 0; sync_point < schedule->sync_point_count; sync_point++) {
        list_arrivals(schedule, sync_point, &sources, &targets);
        match_arrivals(schedule, &sources, &targets);
    }
    free(sources.items);
    free(targets.items);
    for (uint32_t thread = 0; thread < schedule->thread_count; thread++)
        find_sources(schedule, thread);
}
