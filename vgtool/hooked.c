/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/hooked.h"

#include "vgtool/arch.h"
#include "vgtool/guest.h"
#include "vgtool/steering.h"
#include "vgtool/watches.h"
#include "vgtool/windows.h"

#define LONGEST_NAME 4096

/* Keeps these events apart from any that the job reports with ids of its own. */
#define FIRST_EVENT_ID (1ULL << 63)

static UWord open_events;

Bool hooked_event_is_open(void)
{
    return open_events != 0;
}

static void call(enum algprof_call_kind kind, Name component, Name hook)
{
    steering_call(thread_running,
                  &(struct algprof_call){kind, name_text(component), name_text(hook), false, 0});
}

static void tell_event(const HChar *incident, ULong id)
{
    steering_call(thread_running,
                  &(struct algprof_call){ALGPROF_CALL_INCIDENT, incident, "", true, id});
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
    static ULong next_event_id = FIRST_EVENT_ID;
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

/* Recursion changes no payer, and would otherwise settle the whole stack at each level. */
static Bool repeats_innermost(const Activation *activation)
{
    const Thread *thread = thread_running;

    if (stack_running->activations.count == 0 || thread->hooks.count == 0 ||
        activation->component == 0 || activation->event_id != 0 || activation->incident != 0)
        return False;

    const Activation *outer =
        &stack_running->activations.items[stack_running->activations.count - 1];
    return outer->component == activation->component && outer->hook == activation->hook &&
           VG_(strcmp)(thread->hooks.items[thread->hooks.count - 1].component->name,
                       name_text(outer->component)) == 0;
}

static Bool is_silent(const Activation *activation)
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
    if (is_silent(&activation))
        return;

    windows_settle();
    if (activation.event_id != 0) {
        tell_event("BeginEvent", activation.event_id);
        algprof_thread_bind(steering_controller, thread_running->controlled, activation.event_id);
        stack_running->is_in_event = True;
        open_events++;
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

    if (is_silent(&activation))
        return;

    windows_settle();
    if (activation.component != 0)
        call(ALGPROF_CALL_AFTER, activation.component, activation.hook);
    if (activation.incident != 0)
        call(ALGPROF_CALL_AFTER, activation.incident, name_of(ALGPROF_INCIDENT_HOOK));
    if (activation.event_id != 0) {
        open_events--;
        stack_running->is_in_event = False;
        algprof_thread_unbind(thread_running->controlled);
        tell_event("EndEvent", activation.event_id);
    }
    windows_update();
}
