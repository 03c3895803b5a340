/* SPDX-License-Identifier: MIT */
#include "analysis/replay/replay_processes.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

static uint64_t length_of(const struct recorded_process *process)
{
    return process->end - process->start;
}

/* By rank, and then the likeliest to be the job itself, not its wrapper or its helper. */
static int by_preference(const void *left, const void *right)
{
    const struct recorded_process *a = ((const struct replay_process *)left)->process;
    const struct recorded_process *b = ((const struct replay_process *)right)->process;
    const int orders[] = {
        COMPARE(b->has_rank, a->has_rank),
        COMPARE(a->rank, b->rank),
        COMPARE(b->transfer_count > 0, a->transfer_count > 0),
        COMPARE(b->has_hooks, a->has_hooks),
        COMPARE(length_of(b), length_of(a)),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        if (orders[i] != 0)
            return orders[i];
    }
    return COMPARE(a, b);
}

static void choose_members(struct replay_processes *processes, const struct recording *recording,
                           uint64_t pid)
{
    size_t count = 0;
    processes->items = memory_zeroed(recording->count, sizeof *processes->items);
    for (size_t i = 0; i < recording->count; i++) {
        const struct recorded_process *process = &recording->processes[i];
        if (process->start <= process->end && (pid == 0 || process->pid == pid))
            processes->items[count++] =
                (struct replay_process){.process = process, .end = process->end};
    }
    qsort(processes->items, count, sizeof *processes->items, by_preference);
    for (size_t i = 0; i < count; i++) {
        const struct recorded_process *process = processes->items[i].process;
        if (i == 0 || (process->has_rank &&
                       process->rank != processes->items[processes->count - 1].process->rank))
            processes->items[processes->count++] = processes->items[i];
        else if (process->has_hooks || process->transfer_count > 0)
            processes->left_out++;
    }
}

static void count_ranks(struct replay_processes *processes, const struct recorded_process *process)
{
    if (process->rank >= processes->job_size)
        processes->job_size = (uint64_t)process->rank + 1;
    for (size_t i = 0; i < process->thread_count; i++) {
        const struct recorded_thread *thread = &process->threads[i];
        for (size_t at = 0; at < thread->transfer_count; at++) {
            const struct transfer *transfer = &thread->transfers[at];
            uint64_t least = transfer->tag;
            if (transfer->kind <= TRANSFER_RECEIVE)
                least = transfer->peer != NOT_FOUND ? transfer->peer + 1 : 0;
            if (least > processes->job_size)
                processes->job_size = least;
        }
    }
}

/* A process's first call that nobody leaves before all have come. */
struct anchor {
    uint64_t communicator;
    uint64_t end; /* UINT64_MAX if there is none */
};

static struct anchor anchor_of(const struct recorded_process *process)
{
    struct anchor anchor = {.end = UINT64_MAX};
    for (size_t i = 0; i < process->thread_count; i++) {
        const struct recorded_thread *thread = &process->threads[i];
        for (size_t at = 0; at < thread->transfer_count; at++) {
            const struct transfer *transfer = &thread->transfers[at];
            uint64_t end = thread->spans[transfer->span].end;
            if (transfer->kind == TRANSFER_ALL_TO_ALL && transfer->tag > 1 && end < anchor.end)
                anchor = (struct anchor){transfer->communicator, end};
        }
    }
    return anchor;
}

/* Clocks may be unrelated, but the ranks leave such a call together. Others start at 0. */
static void align_starts(struct replay_processes *processes)
{
    struct anchor first = {.end = UINT64_MAX};
    double longest = 0;
    for (size_t i = 0; i < processes->count; i++) {
        struct replay_process *replayed = &processes->items[i];
        struct anchor anchor = anchor_of(replayed->process);
        if (first.end == UINT64_MAX)
            first = anchor;
        bool is_anchored = anchor.end != UINT64_MAX && anchor.communicator == first.communicator;
        replayed->delay = is_anchored ? -(double)(anchor.end - replayed->process->start) : INFINITY;
        longest = fmax(longest, -replayed->delay);
    }
    for (size_t i = 0; i < processes->count; i++) {
        struct replay_process *replayed = &processes->items[i];
        replayed->delay = isinf(replayed->delay) ? 0 : longest + replayed->delay;
    }
}

/* Beyond the first cut nobody knows what the others waited for, so all stop there. */
static void stop_at_first_cut(struct replay_processes *processes)
{
    double earliest_end = INFINITY;
    for (size_t i = 0; i < processes->count; i++) {
        const struct recorded_process *process = processes->items[i].process;
        uint64_t end =
            process->complete_until < process->end ? process->complete_until : process->end;
        double time =
            processes->items[i].delay + (end > process->start ? (double)(end - process->start) : 0);
        if (process->cut != CUT_NONE && time < earliest_end) {
            earliest_end = time;
            processes->cut = process->cut;
        }
    }
    for (size_t i = 0; i < processes->count; i++) {
        struct replay_process *replayed = &processes->items[i];
        double length = fmax(0, earliest_end - replayed->delay);
        if (length < (double)length_of(replayed->process))
            replayed->end = replayed->process->start + (uint64_t)length;
    }
}

void replay_processes_choose(struct replay_processes *processes, const struct recording *recording,
                             uint64_t pid)
{
    *processes = (struct replay_processes){0};
    choose_members(processes, recording, pid);
    for (size_t i = 0; i < processes->count; i++) {
        count_ranks(processes, processes->items[i].process);
        processes->lacks_cpu_time |= !processes->items[i].process->has_cpu_time;
    }
    align_starts(processes);
    stop_at_first_cut(processes);
}

void replay_processes_release(struct replay_processes *processes)
{
    free(processes->items);
}
