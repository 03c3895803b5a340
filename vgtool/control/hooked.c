/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/control/hooked.h"

#include "intervals/rules.h"
#include "vgtool/base/arch.h"
#include "vgtool/base/guest.h"
#include "vgtool/base/metrics.h"
#include "vgtool/control/controller_actions.h"
#include "vgtool/control/windows.h"
#include "vgtool/journal/journal.h"
#include "vgtool/symbols/watches.h"

#define LONGEST_NAME 4096

/* Keeps these events apart from any that the job reports with ids of its own. */
#define FIRST_EVENT_ID (1ULL << 63)

/* A gap between events is costly if it reaches both this ratio to its event and this least cost.
 * Untranslated code is only timed, so it takes several in a row to be sure. */
#define COSTLY_GAP_RATIO 10
#define LEAST_COSTLY_GAP 50000
#define COSTLY_GAPS_TO_WARN 3

static ULong next_event_id = FIRST_EVENT_ID;
static UWord open_events;
static Bool events_last; /* until the next begins, and not only until their function returns */

/* What is left out between the calls of an Event function. */
static struct {
    ULong event_began, began;
    const Component *component; /* that has run in this one, uncounted */
    UInt costly_in_a_row;
    Bool has_warned;
} gap;

static ULong work_so_far(void)
{
    return metrics.now[0] + threads_untranslated_ticks;
}

static Bool is_in_uncounted_gap(void)
{
    return gap.began != 0 && open_events == 0 && !gap.has_warned &&
           algprof_rules_profile_events(algprof_controller_rules(controller)) &&
           !windows_count(thread_running);
}

/* Only the next event shows that the gap was not the job's end. */
static void check_gap(void)
{
    ULong cost = work_so_far() - gap.began;
    Bool is_costly =
        cost >= LEAST_COSTLY_GAP && cost / COSTLY_GAP_RATIO > gap.began - gap.event_began;

    gap.costly_in_a_row = is_costly ? gap.costly_in_a_row + 1 : 0;
    if (gap.component)
        journal_warn("%s.%s ran between two calls of the Event function, and was not counted: "
                     "add it to ProfiledIntervals, or let Event name a function that calls it",
                     gap.component->name, gap.component->hook);
    else if (gap.costly_in_a_row == COSTLY_GAPS_TO_WARN)
        journal_warn("most of the work ran between the calls of the Event function, and was not "
                     "counted: if that function only fetches an event, name those that process it "
                     "as Component in [hooks]");
    else
        return;
    gap.component = NULL;
    gap.has_warned = True;
}

Bool hooked_event_is_open(void)
{
    return open_events != 0;
}

static void report_incident(const OpenHooks *hooks, const HChar *incident)
{
    controller_call(
        hooks, &(struct algprof_call){ALGPROF_CALL_INCIDENT, incident, "", true, hooks->event_id});
}

static void enter_event(OpenHooks *hooks)
{
    algprof_thread_bind(controller, hooks->controller_thread, hooks->event_id);
    hooks->is_in_event = True;
    open_events++;
}

static void end_event(OpenHooks *hooks)
{
    if (!hooks->is_in_event)
        return;
    open_events--;
    gap.began = work_so_far();
    hooks->is_in_event = False;
    algprof_thread_unbind(hooks->controller_thread);
    report_incident(hooks, "EndEvent");
}

static void begin_event(ULong id)
{
    thread_choose_hooks(True);

    OpenHooks *hooks = thread_running->hooks;
    if (gap.component || is_in_uncounted_gap())
        check_gap();
    end_event(hooks);
    gap.event_began = work_so_far();
    hooks->event_id = id;
    report_incident(hooks, "BeginEvent");
    enter_event(hooks);
}

/* The Event function has turned out only to begin events, as one that reads the next does. */
static void resume_last_event(void)
{
    OpenHooks *hooks = thread_running->hooks;

    /* A worker's event is that of the thread which reads them. */
    for (const Thread *thread = threads_all; thread && hooks->event_id == 0 && open_events == 0;
         thread = thread->next)
        hooks = thread->own_hooks;
    if (hooks->event_id != 0 && !hooks->is_in_event &&
        algprof_controller_reopen_event(controller, hooks->event_id)) {
        enter_event(hooks);
        events_last = True;
    }
}

static Bool is_hook(const struct algprof_call *call, const HChar *hook)
{
    return VG_(strcasecmp)(call->hook, hook) == 0;
}

/* A hook other than `execute` that first follows a later event, or that ends the job, is not one
 * that processes events. */
static void choose_event(const struct algprof_call *call)
{
    if (is_hook(call, "stop") || is_hook(call, "finalize")) {
        if (!stack_running->is_in_event && thread_running->hooks->list.count == 0)
            end_event(thread_running->hooks);
    } else if (is_hook(call, ALGPROF_EXECUTE_HOOK) || next_event_id == FIRST_EVENT_ID + 1) {
        resume_last_event();
    }
}

Bool hooked_call(const struct algprof_call *call)
{
    Bool may_follow_event = next_event_id != FIRST_EVENT_ID && call->kind == ALGPROF_CALL_BEFORE &&
                            !call->has_id && !is_hook(call, ALGPROF_INCIDENT_HOOK);

    thread_choose_hooks(call->kind == ALGPROF_CALL_BEFORE);
    if (may_follow_event)
        choose_event(call);

    const OpenHooks *hooks = thread_running->hooks;
    Bool is_done = controller_call(hooks, call);
    if (may_follow_event && is_done && !gap.component && is_in_uncounted_gap())
        gap.component = open_hooks_innermost(hooks);
    thread_choose_hooks(False);
    return is_done;
}

void hooked_end_lasting_event(OpenHooks *hooks)
{
    if (!events_last)
        return;
    windows_settle();
    end_event(hooks);
    windows_update();
}

static void call(enum algprof_call_kind kind, Name component, Name hook)
{
    hooked_call(&(struct algprof_call){kind, name_text(component), name_text(hook), false, 0});
    if (kind == ALGPROF_CALL_BEFORE)
        algprof_thread_allow_innermost_open(thread_running->hooks->controller_thread);
}

static Name argument_or(UInt number, Name otherwise)
{
    static HChar text[LONGEST_NAME + 1];

    if (number == 0 ||
        guest_read_string(text, sizeof text, arch_argument(thread_running->tid, number - 1)) ==
            GUEST_STRING_UNREADABLE ||
        text[0] == '\0')
        return otherwise;
    return name_of(text);
}

/* Whether the compiler has split the function, and this is the same call going on. */
static Bool continues_call(const FunctionHook *hook, const FunctionHook *caller)
{
    return caller && caller != hook && caller->plain_name == hook->plain_name &&
           (hook->kind == SYMBOL_CLONE || caller->kind == SYMBOL_THUNK);
}

static Activation activation_of(const FunctionHook *hook, const Function *caller)
{
    Activation activation = {0};

    if (continues_call(hook, caller->hook))
        return activation;

    if (hook->is_event && !stack_running->is_in_event)
        activation.event_id = next_event_id++;
    if (hook->is_incident)
        activation.incident = hook->plain_name;
    if (hook->is_component) {
        activation.component = argument_or(hook->component_argument, hook->component);
        activation.hook = argument_or(hook->hook_argument, hook->hook);
    }
    return activation;
}

/* Recursion changes no owner, and would otherwise settle the whole stack at each level. */
static Bool repeats_innermost(const Activation *activation)
{
    const Component *innermost = open_hooks_innermost(thread_running->hooks);

    if (stack_running->activations.count == 0 || !innermost || activation->component == 0 ||
        activation->event_id != 0 || activation->incident != 0)
        return False;

    const Activation *outer =
        &stack_running->activations.items[stack_running->activations.count - 1];
    return outer->component == activation->component && outer->hook == activation->hook &&
           VG_(strcmp)(innermost->name, name_text(outer->component)) == 0;
}

static Bool reports_nothing(const Activation *activation)
{
    return activation->is_repeat ||
           (activation->event_id == 0 && activation->incident == 0 && activation->component == 0);
}

void hooked_enter(const Function *function, const Function *caller)
{
    Activation activation = function ? activation_of(function->hook, caller) : (Activation){0};

    activation.is_repeat = repeats_innermost(&activation);
    ARRAY_PUSH(stack_running->activations) = activation;
    if (activation.is_repeat)
        windows_count_repeated_hook();
    if (reports_nothing(&activation))
        return;

    windows_settle();
    if (activation.event_id != 0) {
        begin_event(activation.event_id);
        stack_running->is_in_event = True;
    }
    if (activation.incident != 0)
        call(ALGPROF_CALL_BEFORE, activation.incident, name_of(ALGPROF_INCIDENT_HOOK));
    if (activation.component != 0)
        call(ALGPROF_CALL_BEFORE, activation.component, activation.hook);
    windows_update();
}

void hooked_leave(void)
{
    Activation activation = stack_running->activations.items[--stack_running->activations.count];

    if (reports_nothing(&activation))
        return;

    windows_settle();
    if (activation.component != 0)
        call(ALGPROF_CALL_AFTER, activation.component, activation.hook);
    if (activation.incident != 0)
        call(ALGPROF_CALL_AFTER, activation.incident, name_of(ALGPROF_INCIDENT_HOOK));
    if (activation.event_id != 0) {
        stack_running->is_in_event = False;
        if (!events_last)
            end_event(thread_running->hooks);
        thread_choose_hooks(False);
    }
    windows_update();
}
