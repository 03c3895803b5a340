/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/journal/signalled.h"

#include "vgtool/base/map.h"
#include "vgtool/journal/journal.h"
#include "vgtool/journal/rundir.h"

#include "pub_tool_libcproc.h"
#include "pub_tool_vkiscnums.h"

/* The job's first process was told to stop, so it only passes that signal on. */
static Bool is_stopping;

static Bool asks_to_end(Int signal)
{
    return signal == VKI_SIGTERM || signal == VKI_SIGINT || signal == VKI_SIGHUP ||
           signal == VKI_SIGQUIT || signal == VKI_SIGKILL;
}

static void record(const HChar *kind, Int signal, Int target)
{
    Text *text = journal_begin(kind);

    text_add_number_field(text, signal);
    text_add_number_field(text, target);
    journal_end();
    journal_flush();
}

static void record_sent(Int signal, Int target)
{
    /* These three end a worker that has no handler, but may also be sent very often. */
    static Map recorded;
    Bool may_end = signal == VKI_SIGUSR1 || signal == VKI_SIGUSR2 || signal == VKI_SIGALRM;

    if (is_stopping || !(may_end || asks_to_end(signal)))
        return;
    if (may_end && (*map_at(&recorded, (UWord)signal << 32 | (UInt)target))++ != 0)
        return;
    if (target > 0)
        record("kill", signal, target);
    else
        record("kill-group", signal, target < 0 ? -target : VG_(getpgrp)());
}

void signalled_before_syscall(UInt number, const UWord *arguments)
{
    Int target = (Int)arguments[0];

    /* A handler may raise again a signal that came from outside. */
    if ((number == __NR_kill || number == __NR_rt_sigqueueinfo) && target != run.pid)
        record_sent((Int)arguments[1], target);
    else if (number == __NR_prctl && arguments[0] == VKI_PR_SET_PDEATHSIG)
        record_sent((Int)arguments[1], run.pid);
}

void signalled_handler(Int signal)
{
    is_stopping |= run.parent_pid == 0 && asks_to_end(signal);
}

void signalled_fatal(Int signal)
{
    record("killed", signal, VG_(getpgrp)());
}
