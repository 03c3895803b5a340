/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The core's limits on threads, memory and descriptors, and its part in an exec. */
#include "vgtool/core/wrap.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_threadstate.h"

enum {
    VgTs_Empty = 0,
    N_RESERVED_FDS = 12,
};

typedef struct {
    ThreadId tid;
    Int status;
} ThreadState; /* its beginning */

extern Int VG_(fd_soft_limit), VG_(fd_hard_limit);
extern ThreadState *VG_(threads);
extern Int log_descriptor __asm__("vgPlain_log_output_sink"); /* its beginning */
ThreadState *VG_(get_ThreadState)(ThreadId tid);
Int VG_(check_executable)(Bool *is_privileged, const HChar *path, Bool allows_privileged);
HChar **VG_(env_setenv)(HChar ***environment, const HChar *name, const HChar *value);

#define FIRST_SLOTS 16

static const CoreLimits *limits;
UInt core_most_threads;

void core_watch_limits(const CoreLimits *tool_limits)
{
    limits = tool_limits;
    core_most_threads = VG_N_THREADS;
}

static void exhausted(CoreResource resource)
{
    if (limits)
        limits->exhausted(resource);
}

/* The core has a slot of 7 KiB for each thread, and goes through VG_N_THREADS of them at start-up,
 * fork and exit. So that number starts low, and the rest of the table is untouched until needed. */
WRAP(ThreadId, vgPlain_scheduler_init_phase1, void)
{
    VG_N_THREADS = VG_MIN(core_most_threads, FIRST_SLOTS);
    return real_vgPlain_scheduler_init_phase1();
}

WRAP(ThreadId, vgPlain_alloc_ThreadState, void)
{
    SizeT size = (Addr)VG_(get_ThreadState)(1) - (Addr)VG_(threads);
    ThreadState *slot = VG_(get_ThreadState)(1);
    ThreadId tid = 1;

    for (; tid < VG_N_THREADS && slot->status != VgTs_Empty; tid++)
        slot = (ThreadState *)((HChar *)slot + size);
    if (tid == core_most_threads)
        exhausted(CORE_THREADS);
    if (tid == VG_N_THREADS) {
        /* Slot 0 is never used, so it is still as the core made it. */
        VG_(memcpy)(slot, VG_(threads), size);
        slot->tid = VG_N_THREADS++;
    }
    return real_vgPlain_alloc_ThreadState();
}

/* The job's first system call makes another table by thread. */
WRAP(void, vgPlain_client_syscall, ThreadId tid, UInt kind)
{
    static UInt calls;

    if (UNLIKELY(calls < 2))
        VG_N_THREADS = calls++ == 0 ? core_most_threads : VG_MIN(core_most_threads, FIRST_SLOTS);
    real_vgPlain_client_syscall(tid, kind);
}

/* vgdb is told how many slots to look through for threads to stop. */
WRAP(void, remote_open, const HChar *prefix)
{
    UInt slots = VG_N_THREADS;

    VG_N_THREADS = core_most_threads;
    real_remote_open(prefix);
    VG_N_THREADS = slots;
}

WRAP(const NSegment *, vgPlain_am_extend_into_adjacent_reservation_client, Addr start, SSizeT delta,
     Bool *overflows)
{
    *overflows = delta < 0 && limits && !limits->lets_stack_reach(start + delta);
    return *overflows
               ? NULL
               : real_vgPlain_am_extend_into_adjacent_reservation_client(start, delta, overflows);
}

WRAP(void, vgModuleLocal_am_barf_toolow, const HChar *constant)
{
    if (VG_(strcmp)(constant, "VG_N_SEGMENTS") == 0)
        exhausted(CORE_MAPPINGS);
    real_vgModuleLocal_am_barf_toolow(constant);
}

/* The core's report that it has no memory begins with this call. */
WRAP(void, vgPlain_am_show_nsegments, Int level, const HChar *reason)
{
    if (VG_(strcmp)(reason, "out_of_memory") == 0)
        exhausted(CORE_MEMORY);
    real_vgPlain_am_show_nsegments(level, reason);
}

/* Descriptors. */

/* The core puts its own descriptors just above the soft limit, which the job could then not raise.
 * So it is told of a higher one. */
#define MOST_DESCRIPTORS (1UL << 17)
static UWord first_descriptor_limit;

WRAP(Int, vgPlain_getrlimit, Int resource, struct vki_rlimit *limit)
{
    Int result = real_vgPlain_getrlimit(resource, limit);

    if (result == 0 && resource == VKI_RLIMIT_NOFILE && first_descriptor_limit == 0) {
        first_descriptor_limit = limit->rlim_cur;
        limit->rlim_cur = VG_MAX(limit->rlim_cur, VG_MIN(limit->rlim_max, MOST_DESCRIPTORS));
    }
    return result;
}

void core_restore_descriptor_limit(void)
{
    VG_(fd_soft_limit) = (Int)VG_MIN((UWord)VG_(fd_soft_limit), first_descriptor_limit);
}

void core_lower_descriptor_limit(UWord hard)
{
    VG_(fd_hard_limit) = (Int)VG_MIN((UWord)VG_(fd_hard_limit), hard);
}

void core_release_closed_stderr(void)
{
    if (log_descriptor == 2)
        log_descriptor = -1;
}

/* Exec. */

Bool core_is_privileged(const HChar *path)
{
    Bool is_privileged;

    VG_(check_executable)(&is_privileged, path, False);
    return is_privileged;
}

Int core_exec_error;

WRAP(SysRes, vgPlain_pre_exec_check, const HChar *path, Int *fd, Bool allows_privileged)
{
    SysRes result = real_vgPlain_pre_exec_check(path, fd, allows_privileged);

    if (sr_isError(result))
        return result;
    if (core_exec_error != 0)
        return (SysRes){._isError = True, ._val = core_exec_error};
    /* There is no way back from here, and the new program must start with the job's limits. */
    VG_(setrlimit)
    (VKI_RLIMIT_NOFILE,
     &(struct vki_rlimit){VG_(fd_soft_limit), VG_(fd_hard_limit) + N_RESERVED_FDS});
    return result;
}

Bool (*core_can_trace)(const HChar *path);
const HChar *const *core_untraced_variables;
static Bool is_child_traced;

WRAP(Bool, vgPlain_should_we_trace_this_child, const HChar *path, const HChar **arguments)
{
    is_child_traced =
        real_vgPlain_should_we_trace_this_child(path, arguments) && core_can_trace(path);
    return is_child_traced;
}

WRAP(HChar **, vgPlain_env_clone, HChar **given)
{
    HChar **environment = real_vgPlain_env_clone(given);
    const HChar *const *next = environment && !is_child_traced ? core_untraced_variables : NULL;

    for (; next && *next; next += 2)
        VG_(env_setenv)(&environment, next[0], next[1]);
    return environment;
}
