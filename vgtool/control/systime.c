/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/control/systime.h"

#include "vgtool/base/options.h"
#include "vgtool/control/windows.h"

#include "pub_tool_libcproc.h"

Block *systime_block;

ULong systime_now(vki_clockid_t clock)
{
    struct vki_timespec now;

    VG_(clock_gettime)(&now, clock);
    return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static Bool measures_cpu_time(void)
{
    return options.systime_unit_ns == 1;
}

void systime_begin(Thread *thread)
{
    thread->syscall.block = systime_block;
    thread->syscall.began_ns = systime_now(VKI_CLOCK_MONOTONIC);
    if (measures_cpu_time())
        thread->syscall.began_cpu_ns = systime_now(VKI_CLOCK_THREAD_CPUTIME_ID);
}

void systime_end(Thread *thread)
{
    /* Carried over, or calls shorter than the unit would all take no time. */
    static ULong remainder_ns;
    const Block *block = thread->syscall.block;

    if (!block)
        return;
    thread->syscall.block = NULL;

    remainder_ns += systime_now(VKI_CLOCK_MONOTONIC) - thread->syscall.began_ns;
    windows_charge(block, METRIC_SYS_COUNT, 1);
    windows_charge(block, METRIC_SYS_TIME, remainder_ns / options.systime_unit_ns);
    remainder_ns %= options.systime_unit_ns;

    if (measures_cpu_time()) {
        ULong now = systime_now(VKI_CLOCK_THREAD_CPUTIME_ID);
        if (now > thread->syscall.began_cpu_ns) /* a forked child's clock starts again */
            windows_charge(block, METRIC_SYS_CPU_TIME, now - thread->syscall.began_cpu_ns);
    }
}
