/* SPDX-License-Identifier: MIT */
#include "sidecar/job_process.h"

#include <stdlib.h>

#include "dumps/model/profile.h"
#include "sidecar/costs/controller_actions.h"

enum {
    PLATFORM_LOOKS = 2 /* the first may come before the C library is mapped */
};

static struct timed_thread *add_task(struct member *member, pid_t id, uint64_t start)
{
    member->tasks = memory_resize(member->tasks, member->task_count + 1, sizeof *member->tasks);
    struct task *task = &member->tasks[member->task_count++];
    *task = (struct task){.thread = image_add_thread(member_image(member), id, start)};
    proc_thread_open(&task->proc, member->pid, id);
    return task->thread;
}

static void add_image(struct member *member, char *command, uint64_t start)
{
    member->images = memory_extend(member->images, member->image_count, sizeof(struct image *));
    member->images[member->image_count++] = image_new(member->survey, command, start);
    member->has_mark = false;
    add_task(member, member->pid, start);
}

static void end_image(struct member *member, uint64_t missed_at, enum image_ending ending)
{
    while (member->task_count > 0)
        proc_thread_close(&member->tasks[--member->task_count].proc);
    image_end(member_image(member), missed_at, ending);
}

static void rename_image(struct member *member, char *command)
{
    free(member_image(member)->command);
    member_image(member)->command = command;
}

struct member *member_new(struct survey *survey, pid_t pid, char *command, uint64_t start)
{
    struct member *member = memory_zeroed(1, sizeof *member);
    *member = (struct member){.survey = survey, .pid = pid};
    proc_file_open(&member->stat, pid, 0, "stat");
    add_image(member, command, start);
    return member;
}

struct member *member_new_child(struct survey *survey, pid_t pid, struct member *parent,
                                uint64_t start)
{
    struct member *member =
        member_new(survey, pid,
                   text_copy(parent != NULL ? member_image(parent)->command : NAME_UNKNOWN), start);
    struct proc_status status = {0};
    /* Before the command, so that an exec between the two is not missed. */
    proc_read_status(&member->stat, &status);
    char *command = proc_command(pid);
    if (command != NULL)
        rename_image(member, command);
    member->layout = status.layout;
    member->parent = parent;
    return member;
}

void member_free(struct member *member)
{
    member_end(member, 0, IMAGE_EXITED);
    member_advance(member, NEVER);
    for (size_t i = 0; i < member->image_count; i++)
        image_free(member->images[i]);
    free(member->images);
    free(member->tasks);
    free(member);
}

static void note_exec(struct member *member)
{
    struct image *old = member_image(member);
    char *command = proc_command(member->pid);
    member->platform_looks = 0;
    if (command == NULL)
        command = text_copy(old->command);
    /* Whether we see a child before its exec is chance, and must not decide how it is named. */
    if (member->image_count == 1 && !member->has_mark && member->parent != NULL &&
        member->layout == member->parent->layout && old->last_thread_number == 1) {
        rename_image(member, command);
        return;
    }
    end_image(member, 0, IMAGE_REPLACED);
    add_image(member, command, old->end);
    member_image(member)->predecessor = old;
}

/* False if it has gone. */
static bool check_program(struct member *member, struct proc_status *status)
{
    if (!proc_read_status(&member->stat, status))
        return false;
    if (status->layout != 0 && member->layout != 0 && status->layout != member->layout)
        note_exec(member);
    if (status->layout != 0)
        member->layout = status->layout;
    if (status->layout != 0 && member->platform_looks++ < PLATFORM_LOOKS &&
        platform_look_at(&member->survey->platform, member->pid))
        member->platform_looks = PLATFORM_LOOKS;
    return true;
}

/* A child has its parent's mark until it execs. */
static bool is_ring_of_fork(const struct member *member, const struct ring *ring)
{
    const struct member *parent = member->parent;
    return !member->has_mark && member->image_count == 1 && parent != NULL && parent->has_mark &&
           parent->mark == ring->image;
}

/* It may have got to an exec already, which the next sample will then find. */
static void note_fork(struct member *member, uint64_t time)
{
    member->forked_from = member_image(member->parent);
    member->forked_at = time;
    member->layout = member->parent->layout;
    rename_image(member, text_copy(member->forked_from->command));
}

void member_add_ring(struct member *member, const struct ring *ring, uint64_t start)
{
    if (is_ring_of_fork(member, ring)) {
        /* A child of clone() runs no fork handler, and still has its parent's time. */
        bool is_known = ring->forked_at > member->parent->forked_at;
        note_fork(member, is_known ? time_min(ring->forked_at, start) : start);
    } else if (!member->has_mark || member->mark != ring->image) {
        check_program(member, &(struct proc_status){0});
        if (member->has_mark)
            note_exec(member);
    }
    member->has_mark = true;
    member->mark = ring->image;

    pid_t id = proc_translate_thread(member->pid, (pid_t)ring->thread);
    struct timed_thread *thread = image_find_thread(member_image(member), id);
    image_add_ring(member_image(member), ring,
                   thread != NULL ? thread : add_task(member, id, start));
}

/* One that has ended may have done so long ago, but lived at least as long as it computed. */
static void sample_task(struct task *task, bool has_ended)
{
    const struct sample *last = &task->proc.last;
    cost_t cpu = last->counters.cpu;
    task->is_missing = !proc_thread_sample(&task->proc);
    if (task->is_missing)
        return;
    task->is_missing = has_ended;
    uint64_t computed = (uint64_t)counter_advance(&cpu, last->counters.cpu);
    task->thread->seen_at =
        has_ended ? time_min(last->time, task->thread->seen_at + computed) : last->time;
    meter_add_sample(&task->thread->meter, last);
}

static void find_threads(struct member *member, uint64_t start)
{
    struct pid_list ids = {0};
    proc_list_threads(member->pid, &ids);
    for (size_t i = 0; i < ids.count; i++) {
        if (ids.items[i] == member->pid ||
            image_find_thread(member_image(member), ids.items[i]) != NULL)
            continue;
        add_task(member, ids.items[i], start);
        sample_task(&member->tasks[member->task_count - 1], false);
    }
    free(ids.items);
}

void member_sample(struct member *member, uint64_t start)
{
    struct proc_status status;
    member->is_missing = !check_program(member, &status);
    if (member->is_missing)
        return;
    /* A first thread that has ended is still counted, until the process is reaped. */
    size_t known = status.first_thread_has_ended;
    for (size_t i = 0; i < member->task_count; i++) {
        struct task *task = &member->tasks[i];
        sample_task(task, status.first_thread_has_ended && task->thread->id == member->pid);
        known += !task->is_missing;
    }
    if (status.threads > known)
        find_threads(member, start);
}

/*
 * Only the end of the job's first process is reported to us as it comes. A child that records ends
 * at its last sign of life, or each of many that leave by _exit() would gain a sampling period.
 */
static uint64_t latest_end(const struct member *member, uint64_t missed_at)
{
    return member->parent_pid != 0 && member->has_mark ? 0 : missed_at;
}

void member_end_missing(struct member *member, uint64_t missed_at)
{
    size_t kept = 0;
    if (member->is_missing)
        member_end(member, missed_at, IMAGE_EXITED);
    for (size_t i = 0; i < member->task_count; i++) {
        struct task *task = &member->tasks[i];
        if (task->is_missing) {
            image_end_thread(task->thread, missed_at);
            proc_thread_close(&task->proc);
        } else {
            member->tasks[kept++] = *task;
        }
    }
    member->task_count = kept;
}

void member_end(struct member *member, uint64_t missed_at, enum image_ending ending)
{
    if (member->has_gone)
        return;
    end_image(member, latest_end(member, missed_at), ending);
    proc_file_close(&member->stat);
    member->has_gone = true;
}

void member_follow_fork(struct member *member)
{
    const struct image *parent = member->forked_from;
    const struct timed_thread *forker = NULL;
    if (member->parent->forked_from != NULL)
        member_follow_fork(member->parent);
    member_advance(member->parent, member->forked_at);
    pid_t id = member->forker != 0 ? member->forker : member->parent->pid;
    for (size_t i = 0; i < parent->thread_count; i++) {
        if (parent->threads[i]->id == id)
            forker = parent->threads[i];
    }
    if (member->finished_images == 0 && member->images[0]->thread_count > 0)
        steering_inherit(member->images[0], parent, forker);
    member->forked_from = NULL;
}

void member_advance(struct member *member, uint64_t time)
{
    for (; member->finished_images < member->image_count; member->finished_images++) {
        struct image *image = member->images[member->finished_images];
        image_advance(image, time);
        if (image->end > time || image->end == NEVER || image->stays_open)
            return;
        image_finish(image, NULL);
    }
}
