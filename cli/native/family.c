/* SPDX-License-Identifier: MIT */
#include "cli/native/family.h"

#include <stdlib.h>
#include <string.h>

#include "cli/native/steering.h"
#include "dumps/profile.h"

/* What comes or goes between two samples is given the time between them, up to this. */
#define LONGEST_GUESS SECOND

/* A thread that is being sampled. */
struct task {
    struct proc_thread proc;
    struct timed_thread *thread;
};

static struct image *last_image(const struct member *member)
{
    return member->images[member->image_count - 1];
}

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

static uint64_t guess_end(const struct family *family)
{
    return time_min(clock_ns(CLOCK_MONOTONIC), family->sampled_at + LONGEST_GUESS);
}

static struct timed_thread *add_task(struct member *member, pid_t id, uint64_t start)
{
    member->tasks = memory_resize(member->tasks, member->task_count + 1, sizeof *member->tasks);
    struct task *task = &member->tasks[member->task_count++];
    proc_thread_open(&task->proc, member->pid, id);
    return task->thread = image_add_thread(last_image(member), id, start);
}

static void end_image(struct member *member, uint64_t missed_at, enum image_ending ending)
{
    while (member->task_count > 0)
        proc_thread_close(&member->tasks[--member->task_count].proc);
    image_end(last_image(member), missed_at, ending);
}

static void add_image(struct family *family, struct member *member, char *command, uint64_t start)
{
    member->images = memory_extend(member->images, member->image_count, sizeof(struct image *));
    member->images[member->image_count++] = image_new(family->survey, command, start);
    member->has_mark = false;
    add_task(member, member->pid, start);
}

static struct member *add_member(struct family *family, pid_t pid, char *command, uint64_t start)
{
    struct member *member = memory_zeroed(1, sizeof *member);
    member->pid = pid;
    proc_file_open(&member->stat, pid, 0, "stat");
    add_image(family, member, command, start);

    table_entry(&family->by_pid, (struct key){.detail = (uint64_t)pid})->count =
        family->member_count;
    family->members = memory_extend(family->members, family->member_count, sizeof member);
    family->members[family->member_count++] = member;
    family->unfinished =
        memory_resize(family->unfinished, family->unfinished_count + 1, sizeof member);
    return family->unfinished[family->unfinished_count++] = member;
}

/* One that has gone already is taken to have run its parent's program. */
static struct member *add_child(struct family *family, pid_t pid, pid_t parent_pid, uint64_t start)
{
    struct member *parent = find_member(family, parent_pid);
    struct proc_status status = {0};
    struct proc_file stat;
    /* Before the command, so that an exec between the two is not missed. */
    proc_file_open(&stat, pid, 0, "stat");
    proc_read_status(&stat, &status);
    proc_file_close(&stat);
    char *command = proc_command(pid);
    if (command == NULL)
        command = text_copy(parent != NULL ? last_image(parent)->command : NAME_UNKNOWN);

    struct member *member = add_member(family, pid, command, start);
    member->parent = parent;
    member->parent_pid = parent_pid != 0 ? parent_pid : family->members[0]->pid;
    member->layout = status.layout;
    return member;
}

void family_start(struct family *family, struct survey *survey, pid_t pid, char *command)
{
    *family = (struct family){.survey = survey, .sampled_at = clock_ns(CLOCK_MONOTONIC)};
    proc_file_open(&family->total_io, pid, 0, "io");
    add_member(family, pid, command, family->sampled_at);
}

static void begin_next_image(struct family *family, struct member *member)
{
    struct image *old = last_image(member);
    char *command = proc_command(member->pid);
    if (command == NULL)
        command = text_copy(old->command);
    /* Whether we see a child before its exec is chance, and must not decide how it is named. */
    bool is_mere_fork = member->image_count == 1 && !member->has_mark && member->parent != NULL &&
                        member->layout == member->parent->layout && old->last_thread_number == 1;
    if (is_mere_fork) {
        free(old->command);
        old->command = command;
        return;
    }
    end_image(member, 0, IMAGE_REPLACED);
    add_image(family, member, command, old->end);
    last_image(member)->predecessor = old;
}

/* False if it has gone. */
static bool check_program(struct family *family, struct member *member, struct proc_status *status)
{
    if (!proc_read_status(&member->stat, status))
        return false;
    if (status->layout != 0 && member->layout != 0 && status->layout != member->layout)
        begin_next_image(family, member);
    if (status->layout != 0)
        member->layout = status->layout;
    return true;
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
        return guess_start(family);
    ring_peek(ring, &first);
    return time_max(time - time_min(time, (uint64_t)first.counters.cpu),
                    family->members[0]->images[0]->start);
}

/* A child has its parent's mark until it execs. */
static void note_mark(struct member *member, uint64_t mark, uint64_t start)
{
    const struct member *parent = member->parent;
    if (!member->has_mark && member->image_count == 1 && parent != NULL && parent->has_mark &&
        parent->mark == mark) {
        member->forked_from = last_image(parent);
        member->forked_at = start;
    }
    member->has_mark = true;
    member->mark = mark;
}

void family_add_ring(struct family *family, pid_t pid, struct ring *ring)
{
    struct proc_status status;
    uint64_t start = latest_start(family, ring);
    struct member *member = find_member(family, pid);
    if (member == NULL || member->has_gone)
        member = add_child(family, pid, (pid_t)ring->parent, start);
    bool is_same_program = member->has_mark && member->mark == ring->image;
    if (!is_same_program)
        check_program(family, member, &status);
    if (member->has_mark && !is_same_program)
        begin_next_image(family, member);
    note_mark(member, ring->image, start);

    struct timed_thread *thread = image_find_thread(last_image(member), (pid_t)ring->thread);
    if (thread == NULL)
        thread = add_task(member, (pid_t)ring->thread, start);
    image_add_ring(last_image(member), ring, thread);
}

size_t family_drain(struct family *family)
{
    size_t most = 0;
    for (size_t i = 0; i < family->unfinished_count; i++)
        most = time_max(most, image_drain(last_image(family->unfinished[i])));
    return most;
}

static void find_children(struct family *family, const struct member *member,
                          const struct task *task)
{
    struct pid_list children = {0};
    proc_list_children(&task->proc, &children);
    for (size_t i = 0; i < children.count; i++) {
        struct member *child = find_member(family, children.items[i]);
        if (child == NULL || child->has_gone)
            child = add_child(family, children.items[i], member->pid, guess_start(family));
        if (child->forker == 0)
            child->forker = task->thread->id;
    }
    free(children.items);
}

/* False if the thread has gone. */
static bool sample_task(struct family *family, const struct member *member, struct task *task)
{
    if (!proc_thread_sample(&task->proc))
        return false;
    task->thread->seen_at = task->proc.last.time;
    meter_add_sample(&task->thread->meter, &task->proc.last);
    if (task->proc.has_run)
        find_children(family, member, task);
    return true;
}

static void sample_tasks(struct family *family, struct member *member, size_t first,
                         bool first_thread_has_ended)
{
    size_t kept = first;
    for (size_t i = first; i < member->task_count; i++) {
        struct task *task = &member->tasks[i];
        if (sample_task(family, member, task) &&
            !(first_thread_has_ended && task->thread->id == member->pid)) {
            member->tasks[kept++] = *task;
        } else {
            image_end_thread(task->thread, guess_end(family));
            proc_thread_close(&task->proc);
        }
    }
    member->task_count = kept;
}

static void find_threads(struct family *family, struct member *member)
{
    struct pid_list ids = {0};
    size_t known = member->task_count;
    proc_list_threads(member->pid, &ids);
    for (size_t i = 0; i < ids.count; i++) {
        if (ids.items[i] != member->pid &&
            image_find_thread(last_image(member), ids.items[i]) == NULL)
            add_task(member, ids.items[i], guess_start(family));
    }
    free(ids.items);
    sample_tasks(family, member, known, false);
}

static void end_member(struct member *member, uint64_t missed_at, enum image_ending ending)
{
    end_image(member, missed_at, ending);
    proc_file_close(&member->stat);
    member->has_gone = true;
}

static void sample_member(struct family *family, struct member *member)
{
    struct proc_status status;
    if (!check_program(family, member, &status)) {
        end_member(member, guess_end(family), IMAGE_EXITED);
        return;
    }
    /* One that has ended stays until it is reaped, or its parent would seem to have a new child. */
    sample_tasks(family, member, 0, status.first_thread_has_ended);
    if (status.threads > member->task_count + status.first_thread_has_ended)
        find_threads(family, member);
}

void family_sample(struct family *family)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    for (size_t i = 0; i < family->unfinished_count; i++) {
        if (!family->unfinished[i]->has_gone)
            sample_member(family, family->unfinished[i]);
    }
    family->sampled_at = now;
}

static void advance_member(struct member *member, uint64_t time)
{
    for (; member->finished_images < member->image_count; member->finished_images++) {
        struct image *image = member->images[member->finished_images];
        if (image->end > time || image->end == NEVER) {
            image_advance(image, time);
            return;
        }
        image_finish(image, NULL);
    }
}

static void take_over_from_parent(struct member *child)
{
    const struct image *parent = child->forked_from;
    const struct timed_thread *forker = NULL;
    if (child->parent->forked_from != NULL)
        take_over_from_parent(child->parent);
    advance_member(child->parent, child->forked_at);
    pid_t id = child->forker != 0 ? child->forker : child->parent_pid;
    for (size_t i = 0; i < parent->thread_count; i++) {
        if (parent->threads[i]->id == id)
            forker = parent->threads[i];
    }
    if (child->finished_images == 0 && child->images[0]->thread_count > 0)
        steering_inherit(child->images[0], parent, forker);
    child->forked_from = NULL;
}

static void start_forked_children(struct family *family, uint64_t time)
{
    for (size_t i = 0; i < family->unfinished_count; i++) {
        struct member *member = family->unfinished[i];
        if (member->forked_from != NULL && member->forked_at <= time)
            take_over_from_parent(member);
    }
}

void family_advance(struct family *family, uint64_t time)
{
    size_t kept = 0;
    start_forked_children(family, time);
    for (size_t i = 0; i < family->unfinished_count; i++) {
        struct member *member = family->unfinished[i];
        if (member->forked_from == NULL)
            advance_member(member, time);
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

static void leave_behind(struct family *family, struct member *member)
{
    struct image *image = last_image(member);
    if (member->task_count > 0) {
        char *text = text_format("note: process %d (%.*s) outlived the job, and is recorded only "
                                 "up to the job's end",
                                 member->pid, PROCESS_QUOTED_LENGTH, image->command);
        ledger_note(&image->ledger, text, "warning");
        free(text);
    }
    end_member(member, family->sampled_at, IMAGE_EXITED);
}

void family_finish(struct family *family, bool was_killed, cost_t cpu)
{
    struct member *first = family->members[0];
    struct counters total = {.cpu = cpu};
    family_sample(family);
    proc_read_io(&family->total_io, total.io);
    for (size_t i = 0; i < family->unfinished_count; i++) {
        if (family->unfinished[i] != first && !family->unfinished[i]->has_gone)
            leave_behind(family, family->unfinished[i]);
    }
    end_member(first, family->sampled_at, was_killed ? IMAGE_CUT_SHORT : IMAGE_EXITED);

    /* The last image of the first process stays open for what is known only of the whole. */
    struct image *last = last_image(first);
    uint64_t end = last->end;
    last->end = NEVER;
    family_advance(family, NEVER);
    last->end = end;
    struct counters rest = find_rest(family, total);
    image_finish(last, &rest);
    first->finished_images++;
    survey_conclude(family->survey, &last->ledger);
}

void family_release(struct family *family)
{
    for (size_t i = 0; i < family->member_count; i++) {
        struct member *member = family->members[i];
        if (!member->has_gone)
            end_member(member, 0, IMAGE_EXITED);
        advance_member(member, NEVER);
        for (size_t image = 0; image < member->image_count; image++)
            image_free(member->images[image]);
        free(member->images);
        free(member->tasks);
        free(member);
    }
    if (family->member_count > 0)
        proc_file_close(&family->total_io);
    free(family->members);
    free(family->unfinished);
    table_release(&family->by_pid);
}
