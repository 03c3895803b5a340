/* SPDX-License-Identifier: MIT */
#include "analysis/replay/processors.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

void processors_start(struct processors *processors, size_t count, size_t thread_count)
{
    *processors = (struct processors){
        .items = memory_zeroed(count, sizeof *processors->items),
        .count = count,
        .requests = memory_zeroed(thread_count, sizeof *processors->requests),
        .thread_count = thread_count,
    };
}

void processors_release(struct processors *processors)
{
    for (size_t i = 0; i < processors->count; i++)
        free(processors->items[i].jobs.items);
    free(processors->items);
    free(processors->requests);
    free(processors->pending.items);
}

void processors_request(struct processors *processors, uint32_t thread, double time, struct job job)
{
    processors->requests[thread] = job;
    heap_push(&processors->pending, (struct alarm){.time = time, .subject = thread});
}

static double slowdown(const struct processor *processor)
{
    return fmax(1, (double)processor->load / processor->cores);
}

static void catch_up(struct processor *processor, double time)
{
    processor->service += (time - processor->time) / slowdown(processor);
    processor->time = time;
}

/* Alarms that were set before this change no longer count. */
static void set_alarm(struct processors *processors, uint32_t index)
{
    struct processor *processor = &processors->items[index];
    processor->changes++;
    if (processor->jobs.count == 0)
        return;
    double left = fmax(0, processor->jobs.items[0].time - processor->service);
    heap_push(&processors->pending,
              (struct alarm){processor->time + left * slowdown(processor),
                             (uint32_t)processors->thread_count + index, processor->changes});
}

static void start_job(struct processors *processors, uint32_t thread, double time)
{
    struct job job = processors->requests[thread];
    struct processor *processor = &processors->items[job.processor];
    catch_up(processor, time);
    processor->load += job.threads;
    heap_push(&processor->jobs,
              (struct alarm){processor->service + job.cpu_time, thread, job.threads});
    set_alarm(processors, job.processor);
}

bool processors_finish_job(struct processors *processors, struct alarm *done)
{
    while (processors->pending.count > 0) {
        struct alarm alarm = heap_pop(&processors->pending);
        if (alarm.subject < processors->thread_count) {
            start_job(processors, alarm.subject, alarm.time);
            continue;
        }
        uint32_t index = alarm.subject - (uint32_t)processors->thread_count;
        struct processor *processor = &processors->items[index];
        if (alarm.detail != processor->changes)
            continue;
        catch_up(processor, alarm.time);
        *done = heap_pop(&processor->jobs);
        done->time = alarm.time;
        processor->load -= done->detail;
        set_alarm(processors, index);
        return true;
    }
    return false;
}
