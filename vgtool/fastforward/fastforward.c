/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/fastforward/fastforward.h"

#include "vgtool/base/guest.h"
#include "vgtool/base/options.h"
#include "vgtool/fastforward/breakpoints.h"
#include "vgtool/fastforward/calls.h"
#include "vgtool/fastforward/dispatch.h"
#include "vgtool/fastforward/float_modes.h"
#include "vgtool/fastforward/native.h"
#include "vgtool/fastforward/pages.h"
#include "vgtool/fastforward/procfs.h"
#include "vgtool/fastforward/scan.h"
#include "vgtool/fastforward/symbols.h"
#include "vgtool/journal/journal.h"
#include "vgtool/symbols/functions.h"

#include "pub_tool_libcproc.h"
#include "pub_tool_machine.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_vkiscnums.h"

#define MADV_DONTNEED 4
#define PR_TASK_PERF_EVENTS_DISABLE 31
#define MAP_TYPE 0xf
#define PERSONALITY_QUERY 0xffffffff
#define READ_IMPLIES_EXEC 0x400000

static Bool is_on(void)
{
    return !options.why_translated;
}

static const UChar *code_for_translator(Addr address)
{
    static UChar copy[CORE_LONGEST_BLOCK];
    SizeT size = sizeof copy;

    if (!pages_site_in(VG_PGROUNDDN(address), 2 * VKI_PAGE_SIZE, ~0U))
        return (const UChar *)address;
    if (!guest_readable(address, size))
        size = VG_MIN(size, VG_PGROUNDUP(address + 1) - address);
    VG_(memset)(copy, 0, sizeof copy);
    pages_copy(copy, address, size);
    return copy;
}

static Bool unpatch_byte(Addr address)
{
    return pages_unpatch(address, 1);
}

static void kernel_will_read(CorePart part, ThreadId tid, const HChar *what, Addr start, SizeT size)
{
    if (part == Vg_CoreSysCall)
        pages_unpatch(start, size);
}

/* Reading it here faults if it is on a patched page, and so unpatches the page. */
static void kernel_will_read_string(CorePart part, ThreadId tid, const HChar *what, Addr start)
{
    static HChar unused[VKI_PATH_MAX];

    guest_read_string(unused, sizeof unused, start);
}

static void mapped_at_start(Addr start, SizeT size, Bool reads, Bool writes, Bool runs,
                            ULong object)
{
    pages_protected(start, size);
}

static const HChar *why_translated(void)
{
    if (!options.fast_forward)
        return "--fast-forward=no";
    if (options.cache_warm == CACHE_WARM_YES && (options.cache_sim || options.branch_sim))
        return "--cache-warm=yes";

    const HChar *cause = core_expects_debugger() ? "a debugger is to attach" : native_init();
    if (cause && !options.after_exec)
        journal_tell("cannot fast-forward, so all of the job is translated: %s", cause);
    return cause;
}

void fastforward_init(void)
{
    static const CoreHooks hooks = {
        .dispatch = dispatch,
        .signal = native_signal,
        .take_signal = native_take_signal,
        .is_outside = dispatch_is_outside,
        .interrupt = native_interrupt,
        .kernel_tid = native_kernel_tid,
        .code = code_for_translator,
        .mapped = symbols_mapped,
        .unwinding = symbols_read,
    };
    static const GuestPatches patches = {pages_are_patched, pages_copy};

    options.why_translated = why_translated();
    if (!is_on())
        return;
    pages_init(options.patch_code);
    dispatch_init();
    core_hooks = &hooks;
    native_on_code_read = unpatch_byte;
    guest_patches = &patches;
    functions_read_symbols = symbols_read;
    VG_(track_new_mem_startup)(mapped_at_start);
    VG_(track_pre_mem_read)(kernel_will_read);
    VG_(track_pre_mem_read_asciiz)(kernel_will_read_string);
}

/* Code that is not instrumented must not run into a watched function. */
static void stop_at_entry(IRSB *superblock, Addr start)
{
    for (Int i = 0; i < superblock->stmts_used; i++) {
        const IRStmt *statement = superblock->stmts[i];
        if (statement->tag == Ist_IMark && scan_is_entry(statement->Ist.IMark.addr)) {
            superblock->stmts_used = 0;
            superblock->next = mkIRExpr_HWord(start);
            superblock->jumpkind = Ijk_Yield;
        }
    }
}

IRSB *fastforward_prepare(IRSB *superblock)
{
    return float_modes_instrument(superblock, is_on() && !core_is_translating_step);
}

Bool fastforward_instrument(IRSB **superblock, Addr start)
{
    *superblock = fastforward_prepare(*superblock);
    if (!is_on() || core_is_translating_step)
        return !core_is_translating_step;
    if (!dispatch_has_followed)
        stop_at_entry(*superblock, start);
    return dispatch_has_followed;
}

static void before_unmapping(Addr start, SizeT size)
{
    pages_forget(start, size, True);
    if (object_exists_in(start, size))
        calls_forget();
}

/* The kernel is about to let the pages be run. */
static void before_changing(Addr start, SizeT size)
{
    if (pages_site_in(start, size, ~0U))
        dispatch_stop_all();
    pages_forget(start, size, False);
}

/* Some jobs move their code onto anonymous huge pages. It keeps its addresses and its symbols. */
static void before_replacing(Addr start, SizeT size)
{
    if (object_exists_in(start, size))
        symbols_read(start);
    before_changing(start, size);
}

/* It has just saved its caller's stack pointer in the context that is to take the mask. */
static Bool is_for_getcontext(Addr old_mask)
{
    struct vki_ucontext context;

    return guest_read(&context, old_mask - offsetof(struct vki_ucontext, uc_sigmask),
                      sizeof context) &&
           context.uc_mcontext.rsp == VG_(get_SP)(VG_(get_running_tid)()) + sizeof(Addr);
}

void fastforward_before_syscall(UInt number, const UWord *arguments)
{
    if (!is_on())
        return;
    switch (number) {
    case __NR_mmap:
        if ((arguments[3] & VKI_MAP_FIXED) && (arguments[3] & VKI_MAP_ANONYMOUS))
            before_replacing(arguments[0], arguments[1]);
        else if (arguments[3] & VKI_MAP_FIXED)
            before_unmapping(arguments[0], arguments[1]);
        break;
    case __NR_mremap:
        if (arguments[3] & VKI_MREMAP_FIXED)
            before_replacing(arguments[4], arguments[2]);
        before_changing(arguments[0], arguments[1]);
        break;
    case __NR_munmap:
        before_unmapping(arguments[0], arguments[1]);
        break;
    case __NR_madvise:
        /* It drops patches, and other threads run meanwhile. */
        if (arguments[2] == MADV_DONTNEED)
            pages_unpatch(arguments[0], arguments[1]);
        break;
    case __NR_mprotect:
    case __NR_pkey_mprotect:
        before_changing(arguments[0], arguments[1]);
        break;
    case __NR_rt_sigprocmask:
        dispatch_expects_coroutines |= is_for_getcontext(arguments[2]);
        break;
    case __NR_prctl:
        if (arguments[0] == PR_SET_SYSCALL_USER_DISPATCH)
            dispatch_give_up("the job traps its own system calls");
        if (arguments[0] == PR_TASK_PERF_EVENTS_DISABLE)
            breakpoints_reset(VG_(get_running_tid)());
        break;
    case __NR_personality:
        if ((UInt)arguments[0] != PERSONALITY_QUERY && (arguments[0] & READ_IMPLIES_EXEC))
            dispatch_give_up("the job makes all readable memory executable");
        break;
    case __NR_process_vm_readv:
        if ((Int)arguments[0] == VG_(getpid)())
            pages_stop_patching();
        break;
    case __NR_fork:
    case __NR_vfork:
    case __NR_clone:
        native_is_forking = True;
        break;
    case __NR_execve:
    case __NR_execveat:
        core_is_in_exec = True;
        break;
    default:
        break;
    }
}

static void after_moving(Addr from, SizeT old_size, Addr to, SizeT size)
{
    Bool is_shared = pages_are_shared(from);

    if (to != from)
        before_unmapping(from, old_size);
    pages_mapped(to, size, is_shared);
}

void fastforward_after_syscall(UInt number, const UWord *arguments, SysRes result)
{
    core_is_in_exec = native_is_forking = False;
    if (!is_on())
        return;
    if (number == __NR_mprotect || number == __NR_pkey_mprotect)
        pages_protected(arguments[0], arguments[1]);
    if (sr_isError(result))
        return;
    if (number == __NR_mmap)
        pages_mapped(sr_Res(result), arguments[1], (arguments[3] & MAP_TYPE) != VKI_MAP_PRIVATE);
    else if (number == __NR_mremap)
        after_moving(arguments[0], arguments[1], sr_Res(result), arguments[2]);
    else if (number == __NR_shmat)
        pages_protected(sr_Res(result),
                        VG_(am_find_nsegment)(sr_Res(result))->end - sr_Res(result));
    else if (number == __NR_open || number == __NR_openat)
        procfs_opened(arguments[number == __NR_openat], (Int)sr_Res(result));
    else if (number == __NR_munmap)
        symbols_unmapped(arguments[0], arguments[1]);
}

void fastforward_forked(void)
{
    if (!is_on())
        return;
    core_forked();
    native_forked();
    dispatch_forked();
}

void fastforward_watch_generated(Addr entry)
{
    if (!is_on())
        return;
    /* What was translated without the site would run past it. */
    core_discard_range(entry, entry + 1);
    pages_add_site(entry, SITE_ENTRY | SITE_GENERATED);
}

void fastforward_unwatch_generated(Addr start, Addr end)
{
    if (is_on())
        pages_remove_generated_sites(start, end);
}

void fastforward_record(void)
{
    if (!is_on())
        return;

    Text *record = journal_begin("outside");
    text_add_number_field(record, dispatch_native_runs);
    text_add_number_field(record, dispatch_blocks_outside);
    journal_end();
}
