/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/stacks/thread.h"

Thread *threads_all;
Thread *thread_running;
ULong threads_untranslated_ticks;

void thread_choose_hooks(Bool will_open)
{
    OpenHooks *hooks = open_hooks_of(stack_running, thread_running->own_hooks, will_open);

    if (LIKELY(hooks == thread_running->hooks))
        return;
    algprof_thread_suspend(hooks->controller, thread_running->hooks->controller_thread, True);
    algprof_thread_suspend(hooks->controller, hooks->controller_thread, False);
    thread_running->hooks = hooks;
}
