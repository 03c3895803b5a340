/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/stacks/open_hooks.h"

UWord open_hooks_on_coroutines;

OpenHooks *open_hooks_new(struct algprof_controller *controller)
{
    OpenHooks *hooks = VG_(calloc)("algprof.hooks", 1, sizeof *hooks);

    hooks->controller = controller;
    hooks->controller_thread = algprof_thread_new(controller, hooks);
    return hooks;
}

void open_hooks_free(OpenHooks *hooks)
{
    algprof_thread_free(hooks->controller, hooks->controller_thread);
    ARRAY_FREE(hooks->list);
    VG_(free)(hooks);
}

OpenHook *open_hooks_push(OpenHooks *hooks, Component *component)
{
    OpenHook hook = {.component = component};

    for (UWord i = hooks->list.count; i > 0 && !hook.is_repeated; i--)
        hook.is_repeated = hooks->list.items[i - 1].component == component;
    ARRAY_PUSH(hooks->list) = hook;
    open_hooks_on_coroutines += hooks->is_on_coroutine;
    return &hooks->list.items[hooks->list.count - 1];
}

void open_hooks_pop(OpenHooks *hooks)
{
    const OpenHook *hook = &hooks->list.items[--hooks->list.count];

    open_hooks_on_coroutines -= hooks->is_on_coroutine;
    if (hook->stack)
        stack_leave_node(hook->stack, hook->component->node);
}

void open_hooks_place(OpenHook *hook)
{
    hook->stack = stack_running;
    stack_enter_node(hook->component->node);
}

Bool open_hooks_on(const Stack *stack)
{
    return stack->watched != 0 || (stack->hooks && stack->hooks->list.count != 0);
}

OpenHooks *open_hooks_of(Stack *stack, OpenHooks *own, Bool will_open)
{
    if (will_open && stack->is_coroutine && !stack->hooks) {
        stack->hooks = open_hooks_new(own->controller);
        stack->hooks->is_on_coroutine = True;
    }
    return stack->hooks && (will_open || stack->hooks->list.count != 0 || stack->hooks->is_in_event)
               ? stack->hooks
               : own;
}
