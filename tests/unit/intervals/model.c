/* SPDX-License-Identifier: MIT */
#include "tests/unit/intervals/model.h"

#include <stdio.h>
#include <string.h>

struct event {
    bool open;
    bool had_begin;
    bool had_end;            /* from inside a hook, which it waits for */
    int begun_without_id_on; /* a thread, or 0 */
    bool has_id;
    uint64_t id;
};

struct hook {
    struct algprof_call call;
    int event_of_id;
    int event_at_start;
    bool is_waited_for;
};

static struct model {
    struct model_settings settings;
    struct event events[MODEL_CALLS + 1]; /* by number; [0] is never open */
    int event_count;
    struct hook stacks[JOB_THREADS + 1][MODEL_CALLS];
    int depths[JOB_THREADS + 1];
    bool two_point_open[MODEL_INTERVALS];
    struct model_causes causes;
    bool has_ended; /* an event, in this call */
} model;

void model_start(const struct model_settings *settings)
{
    model = (struct model){.settings = *settings};
}

static bool matches(struct model_point point, const struct algprof_call *call)
{
    char names[64];
    char name[64];

    snprintf(names, sizeof names, "|%s|", point.names ? point.names : "");
    snprintf(name, sizeof name, "|%s|", call->component);
    return strstr(names, name) && !strcmp(point.hook, call->hook);
}

static bool is_incident(const struct algprof_call *call, const char *name)
{
    return matches((struct model_point){name, "incident"}, call);
}

static bool is_one_point(int interval)
{
    struct model_point start = model.settings.starts[interval];
    struct model_point end = model.settings.ends[interval];

    return !strcmp(start.names, end.names) && !strcmp(start.hook, end.hook);
}

static bool admitted(int event)
{
    const struct model_settings *settings = &model.settings;

    if (event == 0)
        return !settings->ignore_first && !settings->only_from;
    return event > settings->ignore_first &&
           (!settings->only_from || (event >= settings->only_from && event <= settings->only_to));
}

static int event_of_id(int thread)
{
    for (int i = model.depths[thread] - 1; i >= 0; i--)
        if (model.stacks[thread][i].event_of_id)
            return model.stacks[thread][i].event_of_id;
    return 0;
}

static int event_worked_for(int thread)
{
    int open_count = 0;
    int last_open = 0;

    if (event_of_id(thread))
        return event_of_id(thread);
    for (int n = 1; n <= model.event_count; n++) {
        open_count += model.events[n].open;
        last_open = model.events[n].open ? n : last_open;
    }
    return open_count == 1 ? last_open : 0;
}

static int last_with_id(uint64_t id)
{
    int n = model.event_count;

    while (n > 0 && !(model.events[n].has_id && model.events[n].id == id))
        n--;
    return n;
}

static int open_without_id(int thread, bool still_without)
{
    int found = 0;

    for (int n = model.event_count; n > 0; n--) {
        const struct event *event = &model.events[n];
        if (!event->open || !event->begun_without_id_on || (still_without && event->has_id))
            continue;
        if (event->begun_without_id_on == thread)
            return n;
        found = n;
    }
    return found;
}

static bool runs(int thread, struct model_point point, bool if_admitted)
{
    for (int i = 0; i < model.depths[thread]; i++)
        if (matches(point, &model.stacks[thread][i].call) &&
            (!if_admitted || admitted(model.stacks[thread][i].event_at_start)))
            return true;
    return false;
}

static void reach_end_of(int thread, const struct algprof_call *call, bool was_open)
{
    for (int i = 0; i < model.settings.interval_count; i++) {
        if (!matches(model.settings.ends[i], call))
            continue;
        bool closes = is_one_point(i) ? was_open && !runs(thread, model.settings.ends[i], false)
                                      : model.two_point_open[i];
        model.causes.intervals[i] |= closes && model.settings.dump_each_interval;
        model.two_point_open[i] = false;
    }
}

static void pop_to(int thread, int depth)
{
    while (model.depths[thread] > depth)
        reach_end_of(thread, &model.stacks[thread][--model.depths[thread]].call, true);
}

static void end_event(int n)
{
    if (!model.events[n].open)
        return;
    model.events[n].open = false;
    model.has_ended = true;
    if (model.settings.dump_each_event && admitted(n))
        model.causes.event = n;
    for (int thread = 1; thread <= JOB_THREADS; thread++)
        for (int i = model.depths[thread] - 1; i >= 0; i--)
            if (model.stacks[thread][i].event_at_start == n &&
                !strcmp(model.stacks[thread][i].call.hook, "execute"))
                pop_to(thread, i);
}

static bool waits_for(int thread, int n)
{
    for (int i = 0; i < model.depths[thread]; i++)
        if (model.stacks[thread][i].is_waited_for && model.stacks[thread][i].event_of_id == n)
            return true;
    return false;
}

static void receive_end(int thread, int n)
{
    struct hook *outermost = model.stacks[thread];

    if (!model.events[n].open || model.events[n].had_end)
        return;
    if (event_of_id(thread) != n) {
        end_event(n);
        return;
    }
    while (outermost->event_of_id != n)
        outermost++;
    outermost->is_waited_for = model.events[n].had_end = true;
}

/* A call ends at most one event. */
static void end_waiting_event(int thread, bool has_begun_another)
{
    if (!model.has_ended && has_begun_another && waits_for(thread, event_of_id(thread)))
        end_event(event_of_id(thread));
    for (int n = 1; n <= model.event_count && !model.has_ended; n++) {
        bool waits = false;
        for (int other = 1; other <= JOB_THREADS; other++)
            waits |= waits_for(other, n);
        if (model.events[n].had_end && !waits)
            end_event(n);
    }
}

static int new_event(void)
{
    model.events[++model.event_count].open = true;
    return model.event_count;
}

static int note_id(int thread, const struct algprof_call *call)
{
    int n = last_with_id(call->id);
    int waiting = open_without_id(thread, true);
    bool begins = is_incident(call, "BeginEvent");
    bool executes = !strcmp(call->hook, "execute");

    if (!n || (!model.events[n].open &&
               (begins || (executes && (waiting || !model.events[n].had_begin))))) {
        model.events[n].has_id = false;
        n = waiting ? waiting : new_event();
    }
    model.events[n].has_id = true;
    model.events[n].id = call->id;
    model.events[n].had_begin |= begins;
    return n;
}

static void begin_without_id(int thread)
{
    int n = event_worked_for(thread);
    int previous = open_without_id(thread, false);

    if (model.events[previous].begun_without_id_on == thread)
        end_event(previous);
    if (!model.events[n].open || model.events[n].had_begin)
        n = new_event();
    model.events[n].had_begin = true;
    model.events[n].begun_without_id_on = thread;
}

static void open_hook(int thread, const struct algprof_call *call, int event)
{
    struct hook *hook = &model.stacks[thread][model.depths[thread]++];

    *hook = (struct hook){.call = *call, .event_of_id = event};
    hook->event_at_start = event_worked_for(thread);
    for (int i = 0; i < model.settings.interval_count; i++)
        model.two_point_open[i] |= !is_one_point(i) && matches(model.settings.starts[i], call);
}

static void close_hook(int thread, const struct algprof_call *call)
{
    for (int i = model.depths[thread] - 1; i >= 0; i--) {
        const struct algprof_call *before = &model.stacks[thread][i].call;
        if (matches((struct model_point){before->component, before->hook}, call) &&
            (!before->has_id || !call->has_id || before->id == call->id)) {
            pop_to(thread, i);
            return;
        }
    }
    reach_end_of(thread, call, false);
}

struct model_causes model_call(int thread, const struct algprof_call *call)
{
    int event = 0;
    int event_count = model.event_count;

    model.causes = (struct model_causes){0};
    model.has_ended = false;
    if (call->kind != ALGPROF_CALL_AFTER && call->has_id)
        event = note_id(thread, call);
    else if (call->kind != ALGPROF_CALL_AFTER && is_incident(call, "BeginEvent"))
        begin_without_id(thread);
    if (call->kind == ALGPROF_CALL_AFTER)
        close_hook(thread, call);
    if (call->kind != ALGPROF_CALL_BEFORE && is_incident(call, "EndEvent"))
        receive_end(thread, call->has_id ? last_with_id(call->id) : open_without_id(thread, false));
    end_waiting_event(thread, model.event_count > event_count);
    if (call->kind == ALGPROF_CALL_BEFORE) {
        open_hook(thread, call, event);
        return model.causes;
    }

    if (call->kind == ALGPROF_CALL_INCIDENT) {
        open_hook(thread, call, event);
        close_hook(thread, call);
    }
    model.causes.incident = is_incident(call, model.settings.dump_incident);
    return model.causes;
}

static bool covers(int thread, struct model_point point, bool if_admitted)
{
    for (int other = 1; other <= JOB_THREADS; other++)
        if ((other == thread || model.settings.all_threads) && runs(other, point, if_admitted))
            return true;
    return false;
}

struct model_state model_state(int thread)
{
    const struct model_settings *settings = &model.settings;
    struct model_state state = {0};

    state.counting = covers(thread, (struct model_point){settings->algorithms, "execute"}, true);
    for (int n = 1; n <= model.event_count && !settings->algorithms && !settings->interval_count;
         n++)
        state.counting |= model.events[n].open && admitted(n);
    if (event_of_id(thread) && !admitted(event_of_id(thread)))
        state.counting = false;
    for (int i = 0; i < settings->interval_count; i++) {
        state.in_interval[i] =
            is_one_point(i) ? covers(thread, settings->starts[i], false) : model.two_point_open[i];
        state.counting |= state.in_interval[i];
    }
    if (model.depths[thread] > 0) {
        const struct algprof_call *call = &model.stacks[thread][model.depths[thread] - 1].call;
        state.point = (struct model_point){call->component, call->hook};
    }
    if (model.events[event_worked_for(thread)].open)
        state.event = event_worked_for(thread);
    return state;
}
