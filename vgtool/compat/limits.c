/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/compat/limits.h"

#include "dumps/format.h"
#include "vgtool/base/arch.h"
#include "vgtool/base/guest.h"
#include "vgtool/base/memory.h"
#include "vgtool/base/options.h"
#include "vgtool/core/core.h"
#include "vgtool/journal/journal.h"
#include "vgtool/journal/rundir.h"

#include "pub_tool_clientstate.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_machine.h"
#include "pub_tool_vkiscnums.h"

#define MAIN_THREAD 1
#define SMALLEST_STACK (1UL << 20) /* as in the core, whose signal frames are large */
#define SPARE_BYTES 8192

static Bool applies_stack_limit;
static void *spare_memory; /* for the journal's last record; NULL once that is begun */

static void give_up(CoreResource resource)
{
    static const HChar *const causes[] = {
        [CORE_THREADS] = "the job has more threads than --max-threads allows; raise that",
        [CORE_MAPPINGS] = ("it can keep track of 30,000 memory mappings, and the job has more; use "
                           "fewer threads or guard pages, or build Valgrind with a larger "
                           "VG_N_SEGMENTS"),
        [CORE_MEMORY] = ("it ran out of memory; raise 'ulimit -v' or 'ulimit -d' if either is set. "
                         "The job and Valgrind together can map 128 GiB at most"),
    };
    Bool can_record = spare_memory && run.stem;

    VG_(free)(spare_memory);
    spare_memory = NULL;
    if (can_record)
        journal_warn(FORMAT_GAVE_UP "%s", causes[resource]);
    else
        VG_(umsg)("algprof: " FORMAT_GAVE_UP "%s\n", causes[resource]);
    VG_(exit)(1);
}

static Bool lets_stack_reach(Addr address)
{
    static Bool has_warned;
    struct vki_rlimit limit;

    if (!applies_stack_limit || VG_(getrlimit)(VKI_RLIMIT_STACK, &limit) != 0 ||
        VG_(thread_get_stack_max)(MAIN_THREAD) - address <= VG_MAX(limit.rlim_cur, SMALLEST_STACK))
        return True;
    if (!has_warned)
        journal_warn("the job's stack overflowed its own limit, which is 'ulimit -s %lu'",
                     limit.rlim_cur / 1024);
    has_warned = True;
    return False;
}

/* `algprof run` gives the option once, for all the room that the stack may ever need. */
static Bool has_user_sized_stack(void)
{
    static const HChar option[] = "--main-stacksize=";
    UInt given = 0;

    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++)
        given += VG_STREQN(sizeof option - 1,
                           *(const HChar **)VG_(indexXA)(VG_(args_for_valgrind), i), option);
    return given > 1;
}

void limits_init(void)
{
    static const CoreLimits limits = {give_up, lets_stack_reach};

    applies_stack_limit = options.supervised && !has_user_sized_stack();
    spare_memory = VG_(malloc)("algprof.spare", SPARE_BYTES);
    core_watch_limits(&limits);
    core_restore_descriptor_limit();
}

static void before_setting(UInt resource, Addr wanted)
{
    struct vki_rlimit limit;

    /* The core keeps a new limit on the stack to itself, so an exec would lose it. */
    if (resource == VKI_RLIMIT_STACK)
        ARCH_SYSCALL(__NR_prlimit64, 0, VKI_RLIMIT_STACK, wanted);
    else if (resource == VKI_RLIMIT_NOFILE && guest_read(&limit, wanted, sizeof limit) &&
             limit.rlim_cur <= limit.rlim_max)
        core_lower_descriptor_limit(limit.rlim_max);
}

void limits_before_syscall(UInt number, const UWord *arguments)
{
    if (number == __NR_setrlimit)
        before_setting(arguments[0], arguments[1]);
    else if (number == __NR_prlimit64 && (arguments[0] == 0 || (Int)arguments[0] == run.pid))
        before_setting(arguments[1], arguments[2]);
}

void *limits_table_by_thread(SizeT item_size)
{
    void *table = memory_untouched(core_most_threads * item_size);

    if (!table)
        give_up(CORE_MEMORY);
    return table;
}
