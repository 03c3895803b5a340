/* SPDX-License-Identifier: MIT */
#include "analysis/replay/phases.h"

#include <stdlib.h>

#include "analysis/replay/heap.h"
#include "base/memory.h"

/* Times count from the start of the process. */
struct activity {
    uint64_t start;
    uint64_t end;
    uint32_t thread;
    uint32_t component;
};

struct activities {
    struct activity *items;
    size_t count;
};

bool span_is_active(const struct span *span, const struct replay_process *replayed,
                    const bool *waits)
{
    if (span->is_call)
        return span->end <= replayed->end;
    return span->start < replayed->end && span->component != COMPONENT_NONE &&
           !waits[span->component];
}

static int by_start(const void *left, const void *right)
{
    const struct activity *a = left;
    const struct activity *b = right;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return COMPARE(a->end, b->end);
}

/* Also sorts them. */
static uint32_t most_at_once(struct activities *list)
{
    struct heap ends = {0};
    size_t most = 0;
    qsort(list->items, list->count, sizeof *list->items, by_start);
    for (size_t i = 0; i < list->count; i++) {
        while (ends.count > 0 && ends.items[0].time <= (double)list->items[i].start)
            heap_pop(&ends);
        heap_push(&ends, (struct alarm){.time = (double)list->items[i].end});
        most = ends.count > most ? ends.count : most;
    }
    free(ends.items);
    return (uint32_t)most;
}

static void list_activities(const struct replay_process *replayed, const bool *waits,
                            struct activities *work, struct activities *lives)
{
    const struct recorded_process *process = replayed->process;
    for (uint32_t i = 0; i < process->thread_count; i++) {
        const struct recorded_thread *thread = &process->threads[i];
        size_t before = work->count;
        for (size_t at = 0; at < thread->span_count; at++) {
            const struct span *span = &thread->spans[at];
            uint64_t end = span->end < replayed->end ? span->end : replayed->end;
            if (span_is_active(span, replayed, waits))
                APPEND(work->items, work->count,
                       (struct activity){span->start - process->start, end - process->start, i,
                                         span->component});
        }
        if (work->count > before)
            APPEND(lives->items, lives->count,
                   (struct activity){
                       .start = thread->spans[0].start - process->start,
                       .end = thread->spans[thread->span_count - 1].end - process->start,
                   });
    }
}

/* The activities from one instant without any to the next. */
struct burst {
    size_t limit; /* the index after its last */
    uint64_t end;
    const struct activity *last; /* to end */
    bool is_alone;
};

static struct burst burst_from(const struct activities *work, size_t first)
{
    const struct activity *items = work->items;
    struct burst burst = {first, items[first].end, &items[first], true};
    for (; burst.limit < work->count && items[burst.limit].start <= burst.end; burst.limit++) {
        const struct activity *activity = &items[burst.limit];
        burst.is_alone &= activity->thread == items[first].thread;
        if (activity->end > burst.end) {
            burst.end = activity->end;
            burst.last = activity;
        }
    }
    return burst;
}

struct sweep {
    struct phases *phases;
    size_t *phase_of_thread; /* the number of phases when it was last active */
    struct table users;      /* subject: a component; count: pair_of(that number, who ran it) */
    const struct activity *last;
};

/* The only thread to have run it in this phase, or NOT_FOUND if several have. False if none has. */
static bool find_only_thread(const struct sweep *sweep, uint32_t component, uint32_t *thread)
{
    uint64_t user = table_count_of(&sweep->users, (struct key){.subject = component});
    *thread = pair_second(user);
    return pair_first(user) == sweep->phases->count;
}

/* One thread on its own passes from hook to hook without meeting anybody: where it was alone
 * before too, where it comes from a component that was its own, as a producer does, or where it
 * catches up on a component that the others have been through. */
static bool continues_phase(const struct sweep *sweep, const struct burst *burst,
                            const struct activity *first)
{
    size_t count = sweep->phases->count;
    if (count == 0 || !burst->is_alone || first->thread != sweep->last->thread)
        return false;
    if (sweep->phases->items[count - 1].threads == 1)
        return true;
    uint32_t user = NOT_FOUND;
    if (find_only_thread(sweep, sweep->last->component, &user) && user == first->thread)
        return true;
    return find_only_thread(sweep, first->component, &user) && user != first->thread;
}

static void note_activity(struct sweep *sweep, const struct activity *activity)
{
    uint32_t count = (uint32_t)sweep->phases->count;
    if (sweep->phase_of_thread[activity->thread] != count)
        sweep->phases->items[count - 1].threads++;
    sweep->phase_of_thread[activity->thread] = count;
    sweep->phases->active_time += (double)(activity->end - activity->start);

    uint64_t *user =
        &table_entry(&sweep->users, (struct key){.subject = activity->component})->count;
    bool is_another = pair_first(*user) == count && pair_second(*user) != activity->thread;
    *user = pair_of(count, is_another ? NOT_FOUND : activity->thread);
}

static void find_phases(struct phases *phases, const struct activities *work,
                        const struct recorded_process *process)
{
    struct sweep sweep = {
        .phases = phases,
        .phase_of_thread = memory_zeroed(process->thread_count, sizeof *sweep.phase_of_thread),
    };
    for (size_t at = 0; at < work->count;) {
        struct burst burst = burst_from(work, at);
        if (!continues_phase(&sweep, &burst, &work->items[at]))
            APPEND(phases->items, phases->count,
                   (struct phase){.start = process->start + work->items[at].start});
        phases->items[phases->count - 1].end = process->start + burst.end;
        sweep.last = burst.last;
        phases->covered_time += (double)(burst.end - work->items[at].start);
        for (; at < burst.limit; at++)
            note_activity(&sweep, &work->items[at]);
    }
    table_release(&sweep.users);
    free(sweep.phase_of_thread);
}

struct phases phases_infer(const struct replay_process *replayed, const bool *waits)
{
    struct activities work = {0};
    struct activities lives = {0};
    list_activities(replayed, waits, &work, &lives);
    struct phases phases = {.active_threads = (uint32_t)lives.count, .team = 1};
    if (lives.count > 1) {
        /* A main thread that only runs between the others' hooks has no core of its own. */
        phases.team = most_at_once(&work);
        if (phases.team == 1)
            phases.team = most_at_once(&lives);
        find_phases(&phases, &work, replayed->process);
    }
    free(work.items);
    free(lives.items);
    return phases;
}
