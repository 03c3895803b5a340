/* SPDX-License-Identifier: MIT */
/*
 * Makes the replay threads of a process. If it had several active threads, each is replayed only in
 * the phases in which it was active. One more thread, the *coordinator*, runs the time between the
 * phases and starts each phase. Within a phase it stands for the team's idle threads.
 */
#include <math.h>
#include <stdlib.h>

#include "analysis/replay/phases.h"
#include "analysis/replay/schedule.h"

#define FIXED NOT_FOUND /* in place of a component, for time that cannot be moved */

struct builder {
    struct schedule *schedule;
    const struct replay_process *replayed;
    uint32_t replayed_index;
    const bool *waits;
    struct pending_transfers *transfers;
    struct phases phases;
    uint32_t first_sync_point; /* each phase has one for its start, and one for its end */

    uint64_t now;
    struct effort work; /* of the step that is being made */
    size_t next_transfer;
};

static void start_thread(struct builder *builder)
{
    struct schedule *schedule = builder->schedule;
    APPEND(schedule->threads, schedule->thread_count,
           (struct replay_thread){
               .replayed = builder->replayed_index,
               .first_step = (uint32_t)schedule->step_count,
               .start = builder->replayed->delay,
           });
    builder->now = builder->replayed->process->start;
    builder->next_transfer = 0;
}

static uint32_t end_step(struct builder *builder, uint32_t workers)
{
    struct schedule *schedule = builder->schedule;
    APPEND(schedule->steps, schedule->step_count,
           (struct step){
               .work = builder->work,
               .thread = (uint32_t)schedule->thread_count - 1,
               .workers = workers,
               .source = NOT_FOUND,
               .target = NOT_FOUND,
           });
    builder->work = (struct effort){0};
    return (uint32_t)schedule->step_count - 1;
}

/* Nothing is known of the time up to then. */
static void advance_to(struct builder *builder, uint64_t time, bool is_busy)
{
    if (time > builder->now) {
        *(is_busy ? &builder->work.busy : &builder->work.idle) += (double)(time - builder->now);
        builder->now = time;
    }
}

static struct effort take_span(struct builder *builder, const struct span *span)
{
    uint64_t end = span->end < builder->replayed->end ? span->end : builder->replayed->end;
    advance_to(builder, span->start, false);
    double wall = (double)(end - builder->now);
    double busy =
        builder->replayed->process->has_cpu_time ? fmin(wall, (double)span->cpu_ns) : wall;
    builder->now = end;
    return (struct effort){busy, wall - busy};
}

static void add_work(struct builder *builder, const struct span *span, uint32_t component)
{
    struct schedule *schedule = builder->schedule;
    struct effort effort = take_span(builder, span);
    effort_add(&builder->work, effort, 1);
    if (component == FIXED)
        return;
    APPEND(schedule->pieces, schedule->piece_count,
           (struct piece){effort, effort_time(builder->work), (uint32_t)schedule->step_count,
                          component});
}

static void add_call(struct builder *builder, const struct recorded_thread *thread, size_t at)
{
    struct effort effort = take_span(builder, &thread->spans[at]);
    uint32_t step = end_step(builder, 1);
    builder->schedule->steps[step].call = effort;
    builder->schedule->steps[step].is_mpi = true;
    builder->schedule->steps[step].is_setup =
        thread->spans[at].start == builder->replayed->process->first_call ||
        thread->spans[at].start == builder->replayed->process->last_call;

    struct pending_transfers *transfers = builder->transfers;
    for (; builder->next_transfer < thread->transfer_count; builder->next_transfer++) {
        const struct transfer *transfer = &thread->transfers[builder->next_transfer];
        if (transfer->span > at)
            break;
        APPEND(transfers->items, transfers->count,
               (struct pending_transfer){transfer, builder->replayed->process->rank, step,
                                         thread->spans[at].start});
    }
}

/* The number of spans up to the thread's last active one. */
static size_t active_length(const struct builder *builder, const struct recorded_thread *thread)
{
    size_t length = thread->span_count;
    while (length > 0 &&
           !span_is_active(&thread->spans[length - 1], builder->replayed, builder->waits))
        length--;
    return length;
}

/* Before MPI_Init and after MPI_Finalize, time outside hooks is each process's own. */
static bool is_fixed(const struct builder *builder, const struct span *span)
{
    const struct recorded_process *process = builder->replayed->process;
    bool is_outside_mpi = process->first_call <= process->last_call &&
                          (span->start < process->first_call || span->start >= process->last_call);
    return builder->waits[span->component] || (span->component == COMPONENT_NONE && is_outside_mpi);
}

static void add_only_thread(struct builder *builder)
{
    const struct replay_process *replayed = builder->replayed;
    const struct recorded_thread *thread = &replayed->process->threads[0];
    for (size_t i = 0; i < replayed->process->thread_count; i++) {
        if (active_length(builder, &replayed->process->threads[i]) > 0)
            thread = &replayed->process->threads[i];
    }
    start_thread(builder);
    for (size_t at = 0; at < thread->span_count; at++) {
        const struct span *span = &thread->spans[at];
        if (span->is_call ? span->end > replayed->end : span->start >= replayed->end)
            break;
        if (span->is_call)
            add_call(builder, thread, at);
        else
            add_work(builder, span, is_fixed(builder, span) ? FIXED : span->component);
    }
    /* A call that a cut left unfinished may have been a wait for the others. */
    if (replayed->end == replayed->process->end)
        advance_to(builder, replayed->end, false);
    end_step(builder, 1);
}

static uint32_t start_sync_point(const struct builder *builder, size_t phase)
{
    return builder->first_sync_point + 2 * (uint32_t)phase;
}

static void end_phase(struct builder *builder, size_t phase, uint32_t workers)
{
    uint32_t step = end_step(builder, workers);
    schedule_add_signal(builder->schedule, step, start_sync_point(builder, phase) + 1);
    schedule_add_await(builder->schedule, step, start_sync_point(builder, phase) + 1);
}

static size_t phase_at(const struct phases *phases, uint64_t time)
{
    size_t low = 0;
    size_t high = phases->count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (phases->items[middle].end < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Adds the phase of the active span `first`, and returns the span after its last active one. */
static size_t add_phase(struct builder *builder, const struct recorded_thread *thread, size_t first)
{
    size_t index = phase_at(&builder->phases, thread->spans[first].start);
    const struct phase *phase = &builder->phases.items[index];
    schedule_add_await(builder->schedule, end_step(builder, 0), start_sync_point(builder, index));
    builder->now = phase->start;

    size_t next = first;
    for (size_t at = first; at < thread->span_count && thread->spans[at].start <= phase->end;
         at++) {
        if (!span_is_active(&thread->spans[at], builder->replayed, builder->waits))
            continue;
        for (; next < at; next++)
            add_work(builder, &thread->spans[next], FIXED);
        if (thread->spans[at].is_call)
            add_call(builder, thread, at);
        else
            add_work(builder, &thread->spans[at], thread->spans[at].component);
        next = at + 1;
    }
    end_phase(builder, index, 1);
    return next;
}

static void add_active_thread(struct builder *builder, const struct recorded_thread *thread)
{
    size_t length = active_length(builder, thread);
    if (length == 0)
        return;
    start_thread(builder);
    for (size_t at = 0; at < length;) {
        bool is_active = span_is_active(&thread->spans[at], builder->replayed, builder->waits);
        at = is_active ? add_phase(builder, thread, at) : at + 1;
    }
}

static void add_coordinator(struct builder *builder)
{
    struct schedule *schedule = builder->schedule;
    uint32_t team = builder->phases.team;
    builder->first_sync_point = (uint32_t)schedule->sync_point_count;
    start_thread(builder);
    for (size_t i = 0; i < builder->phases.count; i++) {
        const struct phase *phase = &builder->phases.items[i];
        uint32_t start =
            schedule_add_sync_point(schedule, (struct sync_point){.kind = SYNC_POINT_OF_THREADS});
        schedule_add_sync_point(
            schedule, (struct sync_point){.kind = SYNC_POINT_OF_THREADS, .is_barrier = true});
        advance_to(builder, phase->start, true);
        schedule_add_signal(schedule, end_step(builder, 1), start);
        end_phase(builder, i, team > phase->threads ? team - phase->threads : 0);
        builder->now = phase->end;
    }
    advance_to(builder, builder->replayed->end, true);
    end_step(builder, 1);
    schedule->phases += builder->phases.count;
    schedule->doubts.active_time += builder->phases.active_time;
    schedule->doubts.covered_time += builder->phases.covered_time;
}

uint32_t replay_threads_add(struct schedule *schedule, const struct replay_process *replayed,
                            uint32_t index, const bool *waits, struct pending_transfers *transfers)
{
    struct builder builder = {
        .schedule = schedule,
        .replayed = replayed,
        .replayed_index = index,
        .waits = waits,
        .transfers = transfers,
        .phases = phases_infer(replayed, waits),
    };
    bool is_threaded = builder.phases.active_threads > 1;
    if (is_threaded)
        add_coordinator(&builder);
    else
        add_only_thread(&builder);
    double length = (double)(builder.now - replayed->process->start);
    schedule->measured = fmax(schedule->measured, replayed->delay + length);
    for (size_t i = 0; is_threaded && i < replayed->process->thread_count; i++)
        add_active_thread(&builder, &replayed->process->threads[i]);
    free(builder.phases.items);
    return builder.phases.team;
}
