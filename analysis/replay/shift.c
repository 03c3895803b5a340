/* SPDX-License-Identifier: MIT */
/* Takes components' work out of the steps that did it, and puts it into others. */
#include <math.h>
#include <stdlib.h>

#include "analysis/replay/replay.h"
#include "base/memory.h"

static const struct piece *piece_at(const struct schedule *schedule, uint32_t index)
{
    return &schedule->pieces[schedule->pieces_by_component.items[index]];
}

/* The work of the peer that came last always moves. Any other may have been later than its target
 * only by chance, so its work moves only if it fits into the difference. */
static bool is_moved(const struct schedule *schedule, uint32_t source, double amount)
{
    const struct step *step = &schedule->steps[source];
    return step->is_last || amount < step->entry - schedule->steps[step->target].entry;
}

static void move_component(const struct schedule *schedule, uint32_t component, struct effort *work,
                           struct effort *moved)
{
    const uint32_t *first = schedule->pieces_by_component.first;
    uint32_t end = first[component + 1];
    /* The pieces that go with one source follow each other. */
    for (uint32_t from = first[component], to = from; from < end; from = to) {
        uint32_t source = schedule->steps[piece_at(schedule, from)->step].source;
        struct effort sum = {0};
        for (; to < end && schedule->steps[piece_at(schedule, to)->step].source == source; to++)
            effort_add(&sum, piece_at(schedule, to)->effort, 1);
        if (source == NOT_FOUND || !is_moved(schedule, source, effort_time(sum)))
            continue;
        for (uint32_t i = from; i < to; i++)
            effort_add(&work[piece_at(schedule, i)->step], piece_at(schedule, i)->effort, -1);
        effort_add(&moved[source], sum, 1);
    }
}

static void move_components(const struct schedule *schedule, struct component_list components,
                            struct effort *work)
{
    struct effort *moved = memory_zeroed(schedule->step_count, sizeof *moved);
    for (size_t i = 0; i < components.count; i++)
        move_component(schedule, components.items[i], work, moved);
    for (size_t i = 0; i < schedule->step_count; i++) {
        struct effort given = moved[i];
        uint32_t target = schedule->steps[i].target;
        if (target == NOT_FOUND)
            continue;
        /* Idle threads work in parallel, so only the longest piece counts. */
        if (schedule->steps[target].workers == 1)
            effort_add(&work[target], given, 1);
        else if (effort_time(given) > effort_time(work[target]))
            work[target] = given;
    }
    free(moved);
}

struct addition {
    double time;
    struct effort effort; /* once they are sorted, the sum of all up to this one */
};

struct pool {
    struct addition *additions; /* the first is empty */
    size_t count;
};

static int by_time(const void *left, const void *right)
{
    double a = ((const struct addition *)left)->time;
    double b = ((const struct addition *)right)->time;
    return COMPARE(a, b);
}

static struct pool fill_pool(const struct schedule *schedule, struct component_list components,
                             struct effort *work)
{
    const uint32_t *first = schedule->pieces_by_component.first;
    struct pool pool = {0};
    APPEND(pool.additions, pool.count, (struct addition){.time = -INFINITY});
    for (size_t at = 0; at < components.count; at++) {
        for (uint32_t i = first[components.items[at]]; i < first[components.items[at] + 1]; i++) {
            const struct piece *piece = piece_at(schedule, i);
            const struct step *step = &schedule->steps[piece->step];
            double end = step->entry - effort_time(step->work) + piece->end;
            APPEND(pool.additions, pool.count, (struct addition){end, piece->effort});
            effort_add(&work[piece->step], piece->effort, -1);
        }
    }
    qsort(pool.additions, pool.count, sizeof *pool.additions, by_time);
    for (size_t i = 1; i < pool.count; i++)
        effort_add(&pool.additions[i].effort, pool.additions[i - 1].effort, 1);
    return pool;
}

/* The last addition up to then, looking from `from` on in growing strides. */
static size_t last_addition(const struct pool *pool, size_t from, double time)
{
    for (size_t stride = 1; stride > 0;) {
        bool is_passed = from + stride < pool->count && pool->additions[from + stride].time <= time;
        from += is_passed ? stride : 0;
        stride = is_passed ? 2 * stride : stride / 2;
    }
    return from;
}

/* Before each call, a worker does its share of all the work that was done, anywhere, by the time
 * that call could return. So work stays between the same barriers and messages. */
static void spread_over_thread(const struct schedule *schedule, uint32_t thread,
                               const struct pool *pool, struct effort *work)
{
    double share = 1.0 / schedule->workers;
    uint32_t end = schedule_thread_end(schedule, thread);
    size_t done = 0;
    for (uint32_t at = schedule->threads[thread].first_step; at < end; at++) {
        const struct step *step = &schedule->steps[at];
        const uint32_t *links = &schedule->links_by_step.first[at];
        bool ends_process = at + 1 == end && links[0] == links[1];
        size_t due = last_addition(pool, done, ends_process ? INFINITY : step->ready);
        if (step->workers > 0) {
            struct effort sum = pool->additions[due].effort;
            effort_add(&sum, pool->additions[done].effort, -1);
            effort_add(&work[at], sum, share);
        }
        done = due;
    }
}

struct effort *shifted_work(const struct schedule *schedule, const struct what_if *what_if)
{
    struct effort *work = memory_resize(NULL, schedule->step_count, sizeof *work);
    for (size_t i = 0; i < schedule->step_count; i++)
        work[i] = schedule->steps[i].work;
    if (what_if->moved.count > 0)
        move_components(schedule, what_if->moved, work);
    if (what_if->spread.count > 0) {
        struct pool pool = fill_pool(schedule, what_if->spread, work);
        for (uint32_t thread = 0; thread < schedule->thread_count; thread++)
            spread_over_thread(schedule, thread, &pool, work);
        free(pool.additions);
    }
    return work;
}
