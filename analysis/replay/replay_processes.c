/* SPDX-License-Identifier: MIT */
#include "analysis/replay/replay_processes.h"

#include <math.h>
#include <stdlib.h>

static uint64_t length_of(const struct recorded_process *process)
{
    return process->end - process->start;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* By rank, and then the likeliest to be the job itself, not its wrapper or its helper. */
static int by_claim(const void *left, const void *right)
{
    const struct recorded_process *a = ((const struct member *)left)->process;
    const struct recorded_process *b = ((const struct member *)right)->process;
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

static void choose_members(struct cast *cast, const struct recording *recording, uint64_t pid)
{
    size_t count = 0;
    cast->members = memory_zeroed(recording->count, sizeof *cast->members);
    for (size_t i = 0; i < recording->count; i++) {
        const struct recorded_process *process = &recording->processes[i];
        if (process->start <= process->end && (pid == 0 || process->pid == pid))
            cast->members[count++] = (struct member){.process = process, .end = process->end};
    }
    qsort(cast->members, count, sizeof *cast->members, by_claim);
    for (size_t i = 0; i < count; i++) {
        const struct recorded_process *process = cast->members[i].process;
        if (i == 0 ||
            (process->has_rank && process->rank != cast->members[cast->count - 1].process->rank))
            cast->members[cast->count++] = cast->members[i];
        else if (process->has_hooks || process->transfer_count > 0)
            cast->left_out++;
    }
}

static void count_ranks(struct cast *cast, const struct recorded_process *process)
{
    if (process->rank >= cast->job_size)
        cast->job_size = (uint64_t)process->rank + 1;
    for (size_t i = 0; i < process->thread_count; i++) {
        const struct recorded_thread *thread = &process->threads[i];
        for (size_t at = 0; at < thread->transfer_count; at++) {
            const struct transfer *transfer = &thread->transfers[at];
            uint64_t least = transfer->tag;
            if (transfer->kind <= TRANSFER_RECEIVE)
                least = transfer->peer != NOT_FOUND ? transfer->peer + 1 : 0;
            if (least > cast->job_size)
                cast->job_size = least;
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
static void align_starts(struct cast *cast)
{
    struct anchor first = {.end = UINT64_MAX};
    double longest = 0;
    for (size_t i = 0; i < cast->count; i++) {
        struct member *member = &cast->members[i];
        struct anchor anchor = anchor_of(member->process);
        if (first.end == UINT64_MAX)
            first = anchor;
        bool is_anchored = anchor.end != UINT64_MAX && anchor.communicator == first.communicator;
        member->delay = is_anchored ? -(double)(anchor.end - member->process->start) : INFINITY;
        longest = fmax(longest, -member->delay);
    }
    for (size_t i = 0; i < cast->count; i++) {
        struct member *member = &cast->members[i];
        member->delay = isinf(member->delay) ? 0 : longest + member->delay;
    }
}

/* Beyond the first cut nobody knows what the others waited for, so all stop there. */
static void stop_at_first_cut(struct cast *cast)
{
    double horizon = INFINITY;
    for (size_t i = 0; i < cast->count; i++) {
        const struct recorded_process *process = cast->members[i].process;
        uint64_t end = process->whole_till < process->end ? process->whole_till : process->end;
        double time =
            cast->members[i].delay + (end > process->start ? (double)(end - process->start) : 0);
        if (process->cut != CUT_NONE && time < horizon) {
            horizon = time;
            cast->cut = process->cut;
        }
    }
    for (size_t i = 0; i < cast->count; i++) {
        struct member *member = &cast->members[i];
        double length = fmax(0, horizon - member->delay);
        if (length < (double)length_of(member->process))
            member->end = member->process->start + (uint64_t)length;
    }
}

void cast_choose(struct cast *cast, const struct recording *recording, uint64_t pid)
{
    *cast = (struct cast){0};
    choose_members(cast, recording, pid);
    for (size_t i = 0; i < cast->count; i++) {
        count_ranks(cast, cast->members[i].process);
        cast->lacks_cpu_time |= !cast->members[i].process->has_cpu_time;
    }
    align_starts(cast);
    stop_at_first_cut(cast);
}

void cast_release(struct cast *cast)
{
    free(cast->members);
}
