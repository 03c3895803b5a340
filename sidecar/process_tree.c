/* SPDX-License-Identifier: MIT */
#include "sidecar/process_tree.h"

#include <stdlib.h>

#include "dumps/model/profile.h"

/* What comes or goes between two samples is given the time between them, up to this. */
#define LONGEST_GUESS SECOND

static struct member *find_member(const struct family *family, pid_t pid)
{
    uint32_t index = table_find(&family->by_pid, (struct key){.detail = (uint64_t)pid});
    return index != NOT_FOUND ? family->members[table_at(&family->by_pid, index)->count] : NULL;
}

static uint64_t guess_start(const struct family *family)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    return time_max(family->sampled_at, now - time_min(now, LONGEST_GUESS));
}

static struct member *add_member(struct family *family, struct member *member)
{
    const size_t size = sizeof(struct member *);
    table_entry(&family->by_pid, (struct key){.detail = (uint64_t)member->pid})->count =
        family->member_count;
    family->members = memory_extend(family->members, family->member_count, size);
    family->members[family->member_count++] = member;
    family->unfinished = memory_resize(family->unfinished, family->unfinished_count + 1, size);
    return family->unfinished[family->unfinished_count++] = member;
}

static struct member *add_child(struct family *family, pid_t pid, pid_t parent, uint64_t start)
{
    struct member *child =
        member_new_child(family->survey, pid, find_member(family, parent), start);
    child->parent_pid = parent > 0 ? parent : family->members[0]->pid;
    return add_member(family, child);
}

void family_start(struct family *family, struct survey *survey, pid_t pid, char *command)
{
    *family = (struct family){.survey = survey, .sampled_at = clock_ns(CLOCK_MONOTONIC)};
    proc_file_open(&family->total_io, pid, 0, "io");
    add_member(family, member_new(survey, pid, command, family->sampled_at));
}

void family_release(struct family *family)
{
    for (size_t i = 0; i < family->member_count; i++)
        member_free(family->members[i]);
    if (family->member_count > 0)
        proc_file_close(&family->total_io);
    free(family->members);
    free(family->unfinished);
    table_release(&family->by_pid);
}

static void find_children(struct family *family, const struct member *member,
                          const struct task *task)
{
    struct pid_list children = {0};
    proc_list_children(&task->proc, &children);
    for (size_t i = 0; i < children.count; i++) {
        struct member *child = find_member(family, children.items[i]);
        if ((child == NULL || child->has_gone) && proc_parent(children.items[i]) != 0)
            child = add_child(family, children.items[i], member->pid, guess_start(family));
        if (child != NULL && child->forker == 0)
            child->forker = task->thread->id;
    }
    free(children.items);
}

void family_add_process(struct family *family, pid_t pid)
{
    const struct member *member = find_member(family, pid);
    pid_t parent = member == NULL || member->has_gone ? proc_parent(pid) : 0;
    if (parent != 0)
        add_child(family, pid, parent, guess_start(family));
}

static void ignore_name(void *data, struct ring *ring, uint32_t point)
{
    (void)data;
    (void)ring;
    (void)point;
}

/* No later than this did the ring's thread begin. */
static uint64_t latest_start(const struct family *family, struct ring *ring)
{
    struct ring_record first;
    ring_drain(ring, (struct ring_namer){.named = ignore_name});
    uint64_t time = ring_next_time(ring);
    if (time == NEVER || time == 0)
        return clock_ns(CLOCK_MONOTONIC);
    ring_peek(ring, &first);
    return time_max(time - time_min(time, (uint64_t)first.counters.cpu),
                    family->members[0]->images[0]->start);
}

/* In a namespace of its own, the ring's number for the parent is not ours. */
static pid_t parent_of(const struct family *family, pid_t pid, const struct ring *ring)
{
    pid_t parent = find_member(family, (pid_t)ring->parent) == NULL ? proc_parent(pid) : 0;
    return parent != 0 ? parent : (pid_t)ring->parent;
}

void family_add_ring(struct family *family, pid_t pid, struct ring *ring)
{
    uint64_t start = latest_start(family, ring);
    struct member *member = find_member(family, pid);
    if (member == NULL || member->has_gone)
        member = add_child(family, pid, parent_of(family, pid, ring), start);
    member_add_ring(member, ring, start);

    const struct member *parent = member->forked_from != NULL ? member->parent : NULL;
    for (size_t i = 0;
         parent != NULL && member->forker == 0 && parent->task_count > 1 && i < parent->task_count;
         i++)
        find_children(family, parent, &parent->tasks[i]);
}

size_t family_drain(struct family *family)
{
    size_t most = 0;
    for (size_t i = 0; i < family->unfinished_count; i++)
        most = time_max(most, image_drain(member_image(family->unfinished[i])));
    return most;
}

void family_sample(struct family *family)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    for (size_t i = 0; i < family->unfinished_count; i++) {
        struct member *member = family->unfinished[i];
        if (!member->has_gone)
            member_sample(member, guess_start(family));
        for (size_t task = 0; task < member->task_count; task++) {
            if (member->tasks[task].proc.has_run)
                find_children(family, member, &member->tasks[task]);
        }
    }
    family->missed_at = time_min(clock_ns(CLOCK_MONOTONIC), family->sampled_at + LONGEST_GUESS);
    family->sampled_at = now;
}

void family_end_missing(struct family *family)
{
    for (size_t i = 0; i < family->unfinished_count; i++)
        member_end_missing(family->unfinished[i], family->missed_at);
}

void family_advance(struct family *family, uint64_t time)
{
    /* Before any parent goes past its forks. */
    for (size_t i = 0; i < family->unfinished_count; i++) {
        struct member *member = family->unfinished[i];
        if (member->forked_from != NULL && member->forked_at <= time)
            member_follow_fork(member);
    }
    size_t kept = 0;
    for (size_t i = 0; i < family->unfinished_count; i++) {
        struct member *member = family->unfinished[i];
        if (member->forked_from == NULL)
            member_advance(member, time);
        if (member->finished_images < member->image_count)
            family->unfinished[kept++] = member;
    }
    family->unfinished_count = kept;
}

/* What no sample saw: short lives, and the last moments of the others. */
static struct counters find_rest(const struct family *family, struct counters total)
{
    struct counters rest = {0};
    for (size_t i = 0; i < family->member_count; i++) {
        const struct member *member = family->members[i];
        for (size_t image = 0; image < member->image_count; image++)
            counters_add(&total, member->images[image]->charged, -1);
    }
    counter_advance(&rest.cpu, total.cpu);
    for (size_t i = 0; i < IO_COUNTERS; i++)
        counter_advance(&rest.io[i], total.io[i]);
    return rest;
}

enum survivors family_survivors(const struct family *family)
{
    enum survivors survivors = SURVIVORS_NONE;
    for (size_t i = 0; i < family->unfinished_count; i++) {
        if (family->unfinished[i]->task_count == 0)
            continue;
        if (image_has_calls(member_image(family->unfinished[i])))
            return SURVIVORS_CALLING;
        survivors = SURVIVORS_SILENT;
    }
    return survivors;
}

static void end_survivor(struct member *member, uint64_t job_end)
{
    struct image *image = member_image(member);
    /* The time for which we waited in case it made calls is not the job's. */
    for (size_t i = 0; i < member->task_count; i++)
        member->tasks[i].thread->seen_at = time_min(member->tasks[i].thread->seen_at, job_end);
    member_end(member, job_end, IMAGE_EXITED);
    bool has_calls = image_has_calls(image);
    char *text =
        text_format("%sprocess %d (%.*s) outlived the job, and %s",
                    has_calls ? "" : "note: ", member->pid, PROCESS_QUOTED_LENGTH, image->command,
                    has_calls ? "its later calls are missing; have the job wait for it"
                              : "is recorded only up to the job's end");
    ledger_note(&image->ledger, text, has_calls ? "incomplete" : "warning");
    free(text);
}

void family_finish(struct family *family, uint64_t job_end, bool was_killed, cost_t cpu)
{
    struct member *first = family->members[0];
    struct image *last = member_image(first);
    struct counters total = {.cpu = cpu};
    proc_read_io(&family->total_io, total.io);
    member_end(first, job_end, IMAGE_EXITED);
    last->ending = was_killed ? IMAGE_CUT_SHORT : IMAGE_EXITED;
    for (size_t i = 0; i < family->unfinished_count; i++) {
        if (family->unfinished[i]->task_count > 0)
            end_survivor(family->unfinished[i], job_end);
        member_end(family->unfinished[i], job_end, IMAGE_EXITED);
    }

    /* It takes what is known only of the whole. */
    last->stays_open = true;
    family_advance(family, NEVER);
    if (first->finished_images < first->image_count) {
        struct counters rest = find_rest(family, total);
        image_finish(last, &rest);
        first->finished_images++;
    }
    survey_conclude(family->survey, &last->ledger);
}
