/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/core/core.h"

#include "vgtool/base/arch.h"
#include "vgtool/core/handler_context.h"
#include "vgtool/core/restart.h"
#include "vgtool/journal/signalled.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_libcsetjmp.h"
#include "pub_tool_libcsignal.h"
#include "pub_tool_machine.h"
#include "pub_tool_options.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_vkiscnums.h"

#include "libvex_trc_values.h"

/* The core's own declarations, which are the same from 3.19 to 3.27. */

enum {
    VgTs_Empty = 0,
    VgTs_WaitSys = 3,
    try_fair_sched = 2,
    Vg_VgdbFull = 2,
    VGDB_ERROR_NEVER = 999999999,
    N_RESERVED_FDS = 12,
};

typedef struct {
    ThreadId tid;
    Int status;
} ThreadState; /* its beginning */

/* Large arguments lie on the stack one after another, so one struct can stand for several. Older
 * cores take fewer than these, and ignore the rest. */
typedef struct {
    DiSlice slices[16];
} InlineSections;

extern Bool VG_(in_generated_code);
extern Int VG_(max_signal);
extern Int VG_(fd_soft_limit), VG_(fd_hard_limit);
extern Int VG_(clo_fair_sched);
extern Int VG_(clo_vgdb);
extern UInt VG_(clo_vgdb_stop_at);
extern Word VG_(clo_valgrind_stacksize);
extern ThreadState *VG_(threads);
extern Int log_descriptor __asm__("vgPlain_log_output_sink"); /* its beginning */
extern VexControl vex_control;
extern const UChar zstd_decoder[] __asm__("ZSTD_decompress") __attribute__((weak));
extern const UChar tool_code_start[] __asm__("__executable_start");
extern const UChar tool_code_end[] __asm__("etext");

ThreadState *VG_(get_ThreadState)(ThreadId tid);
Bool VG_(is_exiting)(ThreadId tid);
void VG_(release_BigLock)(ThreadId tid, Int status, const HChar *who);
void VG_(force_vgdb_poll)(void);
void VG_(poll_signals)(ThreadId tid);
SysRes VG_(do_sys_sigprocmask)(ThreadId tid, Int how, vki_sigset_t *set, vki_sigset_t *old);
Bool VG_(translate)(ThreadId tid, Addr address, Bool debugging, Int verbosity, ULong blocks_done,
                    Bool allow_redirection);
void VG_(discard_translations)(Addr start, ULong size, const HChar *who);
Bool VG_(search_unredir_transtab)(Addr *translation, Addr address);
SysRes VG_(am_mmap_file_float_valgrind)(SizeT size, UInt protection, Int fd, Off64T offset);
void VG_(di_notify_munmap)(Addr start, SizeT size);
Bool VG_(lookup_symbol_SLOW)(DiEpoch epoch, const HChar *sonames, const HChar *name, Addr *address);
Int VG_(DebugInfo_syms_howmany)(const DebugInfo *object);
void VG_(DebugInfo_syms_getidx)(const DebugInfo *object, Int index, Addr *address, UInt *size,
                                const HChar **name, const HChar ***aliases, Bool *is_text,
                                Bool *is_ifunc, Bool *is_global);
Int VG_(check_executable)(Bool *is_privileged, const HChar *path, Bool allows_privileged);
HChar **VG_(env_setenv)(HChar ***environment, const HChar *name, const HChar *value);
DiImage *vgModuleLocal_img_from_local_file(const HChar *path);
void vgModuleLocal_img_done(DiImage *image);

/* Declares real_NAME and begins wrap_NAME. vgtool/build.am takes the linker's options from here. */
#define WRAP(Result, name, ...)                               \
    Result real_##name(__VA_ARGS__) __asm__("__real_" #name); \
    Result wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name); \
    Result wrap_##name(__VA_ARGS__)

static const CoreHooks *hooks;

void core_set_defaults(void)
{
    /* With the core's default lock, a thread inside a window would starve those outside. */
    VG_(clo_fair_sched) = try_fair_sched;
}

void core_attach(const CoreHooks *tool_hooks)
{
    hooks = tool_hooks;
}

Bool core_expects_debugger(void)
{
    return VG_(clo_vgdb) == Vg_VgdbFull || VG_(clo_vgdb_error) < VGDB_ERROR_NEVER ||
           VG_(clo_vgdb_stop_at) != 0;
}

void core_tool_code(Addr *start, SizeT *size)
{
    *start = (Addr)tool_code_start;
    *size = (Addr)tool_code_end - *start;
}

Bool core_is_tool_code(Addr address)
{
    return (Addr)tool_code_start <= address && address < (Addr)tool_code_end;
}

/* Limits. */

#define FIRST_SLOTS 16

static const CoreLimits *limits;
static Bool is_reader_guarded;
UInt core_most_threads;

void core_watch_limits(const CoreLimits *tool_limits)
{
    limits = tool_limits;
    core_most_threads = VG_N_THREADS;
}

static void exhausted(CoreResource resource)
{
    is_reader_guarded = False;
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

/* Running. */

Bool core_is_translating_step;
static Bool step_is_one_instruction, is_too_long;
static UInt threads_waiting;

/* Only here, after the tool has finished, does the core say which signal was fatal. */
WRAP(void, vgPlain_kill_self, Int signal)
{
    signalled_fatal(signal);
    real_vgPlain_kill_self(signal);
}

/* Without a translation the scheduler would make one before it called the dispatcher. */
WRAP(Bool, vgPlain_search_transtab, Addr *translation, void *sector, void *entry, Addr address,
     Bool update_cache)
{
    if (real_vgPlain_search_transtab(translation, sector, entry, address, update_cache))
        return True;
    if (!hooks || !translation)
        return False;
    *translation = CORE_NO_TRANSLATION;
    return True;
}

WRAP(void, vgPlain_disp_run_translations, Outcome *outcome, Guest *guest, Addr translation)
{
    /* The scheduler cannot put off a call that bypasses a function's wrapper. */
    static Bool bypasses_wrapper;
    Bool goes_straight_on = !hooks || bypasses_wrapper;

    bypasses_wrapper = False;
    if (goes_straight_on)
        real_vgPlain_disp_run_translations(outcome, guest, translation);
    else
        *outcome = hooks->dispatch(guest, translation);
    bypasses_wrapper = outcome->action == VEX_TRC_JMP_NOREDIR;
}

Outcome core_run_translations(Guest *guest, Addr translation)
{
    Outcome outcome = {CORE_TRANSLATE, 0};

    if (translation != CORE_NO_TRANSLATION)
        real_vgPlain_disp_run_translations(&outcome, guest, translation);
    return outcome;
}

void core_discard_translations(void)
{
    VG_(discard_translations)(VKI_PAGE_SIZE, ~0UL / 2, "fast-forward");
}

void core_raise_precision(VexRegisterUpdates precision)
{
    VexControl *control = &VG_(clo_vex_control);

    if (VG_MIN(VG_(clo_px_file_backed), control->iropt_register_updates_default) >= precision)
        return;
    VG_(clo_px_file_backed) = VG_MAX(VG_(clo_px_file_backed), precision);
    control->iropt_register_updates_default =
        VG_MAX(control->iropt_register_updates_default, precision);
    vex_control = *control;
    core_discard_translations();
}

WRAP(IRSB *, do_iropt_BB, IRSB *superblock, void *specialize, void *is_precise,
     VexRegisterUpdates precision, Addr address, VexArch architecture)
{
    if (precision >= VexRegUpdAllregsAtMemAccess)
        superblock = restart_prepare(superblock, &precision);
    return real_do_iropt_BB(superblock, specialize, is_precise, precision, address, architecture);
}

Bool core_shorten_translation(void)
{
    return is_too_long = vex_control.guest_max_insns > 1;
}

WRAP(VexTranslateResult, LibVEX_Translate, VexTranslateArgs *arguments)
{
    Int usual_length = vex_control.guest_max_insns;

    if (hooks)
        arguments->guest_bytes = hooks->code(arguments->guest_bytes_addr);
    if (core_is_translating_step && step_is_one_instruction)
        vex_control.guest_max_insns = 1;
    VexTranslateResult result = real_LibVEX_Translate(arguments);
    while (is_too_long) {
        is_too_long = False;
        vex_control.guest_max_insns /= 2;
        result = real_LibVEX_Translate(arguments);
    }
    vex_control.guest_max_insns = usual_length;
    return result;
}

/* Steps live in the small table that the core has for bypassing wrappers, which chains nothing. */
Outcome core_step(ThreadId tid, Guest *guest, Bool one_instruction)
{
    Addr translation;

    if (!VG_(search_unredir_transtab)(&translation, guest->guest_RIP)) {
        core_is_translating_step = True;
        step_is_one_instruction = one_instruction;
        VG_(in_generated_code) = False;
        Bool is_code = VG_(translate)(tid, guest->guest_RIP, False, 0, 0, False);
        VG_(in_generated_code) = True;
        core_is_translating_step = False;
        if (!is_code || !VG_(search_unredir_transtab)(&translation, guest->guest_RIP))
            return (Outcome){CORE_CONTINUE, 0};
    }
    return core_run_translations(guest, translation);
}

WRAP(void, vgPlain_acquire_BigLock, ThreadId tid, const HChar *who)
{
    Bool is_outside = hooks && hooks->is_outside(tid);

    if (is_outside)
        __atomic_fetch_add(&threads_waiting, 1, __ATOMIC_RELAXED);
    real_vgPlain_acquire_BigLock(tid, who);
    if (is_outside)
        __atomic_fetch_sub(&threads_waiting, 1, __ATOMIC_RELAXED);
}

WRAP(Int, vgPlain_gettid, void)
{
    Int known = hooks ? hooks->kernel_tid() : 0;

    return known != 0 ? known : real_vgPlain_gettid();
}

/* To the core it is a thread in a system call, and so is sent a signal when it must exit. */
void core_release_lock(ThreadId tid)
{
    VG_(in_generated_code) = False;
    VG_(release_BigLock)(tid, VgTs_WaitSys, "fast-forward");
}

void core_acquire_lock(ThreadId tid)
{
    wrap_vgPlain_acquire_BigLock(tid, "fast-forward");
    VG_(in_generated_code) = True;
}

Bool core_lock_is_wanted(void)
{
    return __atomic_load_n(&threads_waiting, __ATOMIC_RELAXED) != 0;
}

Bool core_is_exiting(ThreadId tid)
{
    return VG_(is_exiting)(tid);
}

SizeT core_stack_size(void)
{
    return VG_(clo_valgrind_stacksize);
}

void core_forked(void)
{
    threads_waiting = 0;
}

/* vgdb makes a stopped thread call this, on whatever stack it has, and saves no vector register.
 * It takes the process back when that stops itself. */
WRAP(__attribute__((target("general-regs-only"))) void, vgPlain_invoke_gdbserver, Int check)
{
    if (hooks && hooks->interrupt()) {
        VG_(force_vgdb_poll)();
        ARCH_SYSCALL(__NR_kill, ARCH_SYSCALL(__NR_getpid, 0), VKI_SIGSTOP);
    }
    real_vgPlain_invoke_gdbserver(check);
}

/* Signals. */

Bool core_is_in_exec;

/* As the core believes them to be. It checks that they read back unchanged. */
static vki_sigaction_toK_t actions[_VKI_NSIG + 1];
static Bool has_action[_VKI_NSIG + 1];

Int core_own_signal(void)
{
    return VG_(max_signal);
}

vki_sigset_t core_mask(void)
{
    return (vki_sigset_t){
        {~(SIGNAL_BIT(VKI_SIGSEGV) | SIGNAL_BIT(VKI_SIGBUS) | SIGNAL_BIT(VKI_SIGFPE) |
           SIGNAL_BIT(VKI_SIGILL) | SIGNAL_BIT(VKI_SIGTRAP) | SIGNAL_BIT(VKI_SIGSYS))}};
}

vki_sigset_t core_job_mask(ThreadId tid)
{
    vki_sigset_t mask;

    VG_(do_sys_sigprocmask)(tid, VKI_SIG_BLOCK, NULL, &mask);
    return mask;
}

WRAP(Int, vgPlain_sigaction, Int number, const vki_sigaction_toK_t *action,
     vki_sigaction_fromK_t *old)
{
    if (!hooks || number > _VKI_NSIG)
        return real_vgPlain_sigaction(number, action, old);

    vki_sigaction_toK_t ours = action ? *action : actions[number];
    Bool needs_handler = ours.ksa_handler == VKI_SIG_IGN ? number == VKI_SIGSYS && !core_is_in_exec
                                                         : ours.ksa_handler != VKI_SIG_DFL;
    /* The handler then starts with the core's mask, and can leave by a jump. */
    if (needs_handler) {
        ours.ksa_handler = (void *)hooks->signal;
        ours.sa_flags |= VKI_SA_SIGINFO | VKI_SA_ONSTACK | VKI_SA_NODEFER;
        ours.sa_mask = core_mask();
    }
    if (real_vgPlain_sigaction(number, action ? &ours : NULL, old) != 0)
        return -1;
    if (old && has_action[number])
        *old = actions[number];
    if (action) {
        actions[number] = *action;
        has_action[number] = True;
    }
    return 0;
}

WRAP(void, vgPlain_sigframe_create, ThreadId tid, Bool is_on_alternate_stack, Addr top,
     const vki_siginfo_t *info, const struct vki_ucontext *context, void *handler, UInt flags,
     const vki_sigset_t *mask, void *restorer)
{
    /* With this flag the core would not grow the usual stack, even if there is no other. */
    real_vgPlain_sigframe_create(tid, is_on_alternate_stack, top, info, context, handler,
                                 flags & ~VKI_SA_ONSTACK, mask, restorer);
    handler_context_fill(tid, VG_(get_SP)(tid) + sizeof(Addr));
}

WRAP(void, vgPlain_sigframe_destroy, ThreadId tid, Bool has_info)
{
    Addr context = VG_(get_SP)(tid) + sizeof(Addr);

    real_vgPlain_sigframe_destroy(tid, has_info);
    handler_context_apply(tid, context);
}

void core_handle_signal(Int number, vki_siginfo_t *info, struct vki_ucontext *context)
{
    void *handler = actions[number].ksa_handler;

    if (handler == VKI_SIG_IGN || handler == VKI_SIG_DFL)
        return;
    VG_(sigprocmask)(VKI_SIG_SETMASK, &actions[number].sa_mask, NULL);
    ((__typeof__(hooks->signal))handler)(number, info, context);
}

WRAP(Int, vgPlain_sigtimedwait_zero, const vki_sigset_t *set, vki_siginfo_t *info)
{
    if (hooks && hooks->take_signal(set, info))
        return info->si_signo;
    return real_vgPlain_sigtimedwait_zero(set, info);
}

/* SIGSYS has a handler even if the job ignores it, and that must not end a wait. A call that has a
 * mask of its own is made again. */
WRAP(UWord, vgModuleLocal_do_syscall_for_client_WRK, Word number, Guest *guest,
     const vki_sigset_t *mask, const vki_sigset_t *restored, Word mask_size)
{
    Bool is_ignored = actions[VKI_SIGSYS].ksa_handler == VKI_SIG_IGN;
    vki_sigset_t blocked = {{mask->sig[0] | (is_ignored ? SIGNAL_BIT(VKI_SIGSYS) : 0)}};

    for (;; guest->guest_RAX = number) {
        UWord error = real_vgModuleLocal_do_syscall_for_client_WRK(number, guest, &blocked,
                                                                   restored, mask_size);
        if (!is_ignored || (Long)guest->guest_RAX != -VKI_EINTR)
            return error;
    }
}

void core_deliver_signal(ThreadId tid)
{
    /* A fatal signal lets the other threads run, so that they can exit. */
    VG_(in_generated_code) = False;
    VG_(poll_signals)(tid);
    VG_(in_generated_code) = True;
}

/* Symbols. The core reads an object when it has been told of all its mappings, and looks at each.
 * So it is told late, and is shown them as they were. */

static struct {
    const NSegment *segment; /* NULL unless the core is being told of it */
    ObjectFile file;
    Bool symbols_only;
} reading;

/* A file that has gone is read from the tool's mapping. A directory stands in for it meanwhile. */

static Bool has_gone(const HChar *path)
{
    return reading.file.contents && VG_(strcmp)(path, reading.file.path) == 0;
}

WRAP(SysRes, vgPlain_stat, const HChar *path, struct vg_stat *status)
{
    return real_vgPlain_stat(has_gone(path) ? "/proc/self/exe" : path, status);
}

WRAP(SysRes, vgPlain_open, const HChar *path, Int flags, Int mode)
{
    return real_vgPlain_open(has_gone(path) ? "/proc/self" : path, flags, mode);
}

WRAP(Int, vgPlain_fstat, Int fd, struct vg_stat *status)
{
    Int error = real_vgPlain_fstat(fd, status);

    if (reading.file.contents && error == 0 && VKI_S_ISDIR(status->mode))
        status->size = (Long)reading.file.size;
    return error;
}

WRAP(SysRes, vgPlain_pread, Int fd, void *to, Int count, OffT offset)
{
    SysRes result = real_vgPlain_pread(fd, to, count, offset);

    if (!reading.file.contents || sr_Err(result) != VKI_EISDIR)
        return result;
    SizeT size = VG_MIN((SizeT)count, reading.file.size - offset);
    VG_(memcpy)(to, reading.file.contents + offset, size);
    return (SysRes){._val = size};
}

WRAP(const NSegment *, vgPlain_am_find_nsegment, Addr address)
{
    if (UNLIKELY(reading.segment != NULL) && address == reading.segment->start)
        return reading.segment;
    return real_vgPlain_am_find_nsegment(address);
}

WRAP(const HChar *, vgPlain_am_get_filename, const NSegment *segment)
{
    return segment == reading.segment ? reading.file.path : real_vgPlain_am_get_filename(segment);
}

WRAP(ULong, vgPlain_di_notify_mmap, Addr address, Bool may_be_tool, Int fd)
{
    if (!hooks)
        return real_vgPlain_di_notify_mmap(address, may_be_tool, fd);
    hooks->mapped(real_vgPlain_am_find_nsegment(address), fd);
    return 0;
}

WRAP(void, vgModuleLocal_read_callframe_info_dwarf3, void *object, DiSlice frames, Addr address,
     Bool is_eh_frame)
{
    if (!reading.symbols_only)
        real_vgModuleLocal_read_callframe_info_dwarf3(object, frames, address, is_eh_frame);
}

static const DebugInfo *find_object(const HChar *path)
{
    const DebugInfo *object = NULL;

    while ((object = VG_(next_DebugInfo)(object)))
        if (VG_(strcmp)(VG_(DebugInfo_get_filename)(object), path) == 0)
            break;
    return object;
}

const DebugInfo *core_read_object(ObjectFile file, const Mapping *mappings, UWord count,
                                  Bool symbols_only)
{
    Bool is_read = False;

    reading.file = file;
    reading.symbols_only = symbols_only;

    SysRes opened = wrap_vgPlain_open(file.path, VKI_O_RDONLY, 0);
    Int fd = sr_isError(opened) ? -1 : (Int)sr_Res(opened);
    for (UWord i = 0; fd >= 0 && i < count && !is_read; i++) {
        reading.segment = &mappings[i].segment;
        is_read = real_vgPlain_di_notify_mmap(reading.segment->start, True,
                                              mappings[i].is_by_job ? fd : -1) != 0;
    }
    reading.segment = NULL;
    VG_(close)(fd);

    /* Later cores put off the rest until a line is asked for, and by then the file may be gone. */
    const DebugInfo *object = is_read ? find_object(file.path) : NULL;
    if (object)
        (void)VG_(get_linenum)(VG_(current_DiEpoch)(), VG_(DebugInfo_get_text_avma)(object),
                               &(UInt){0});
    reading.file.contents = NULL;
    reading.symbols_only = False;
    return object;
}

void core_discard_object(const DebugInfo *object)
{
    VG_(di_notify_munmap)(VG_(DebugInfo_get_text_avma)(object), 1);
}

void core_each_function(const DebugInfo *object, void (*visit)(Addr entry))
{
    for (Int i = VG_(DebugInfo_syms_howmany)(object); i > 0; i--) {
        Addr entry;
        Bool is_text;
        VG_(DebugInfo_syms_getidx)(object, i - 1, &entry, NULL, NULL, NULL, &is_text, NULL, NULL);
        if (is_text)
            visit(entry);
    }
}

Addr core_find_symbol(const HChar *name)
{
    Addr address;

    return VG_(lookup_symbol_SLOW)(VG_(current_DiEpoch)(), "*", name, &address) ? address : 0;
}

Addr core_map_file(Int fd, SizeT size)
{
    SysRes result = VG_(am_mmap_file_float_valgrind)(size, VKI_PROT_READ, fd, 0);

    return sr_isError(result) ? 0 : sr_Res(result);
}

WRAP(Bool, vgPlain_use_CF_info, UnwindRegisters *registers, Addr low, Addr high)
{
    if (hooks)
        hooks->unwinding(registers->ip);
    return real_vgPlain_use_CF_info(registers, low, high);
}

Bool core_unwind(UnwindRegisters *registers, Addr low, Addr high)
{
    return real_vgPlain_use_CF_info(registers, low, high);
}

/* Debug information. */

static const CoreDwarf *dwarf;
static VG_MINIMAL_JMP_BUF(reader_escape);

void core_watch_dwarf(const CoreDwarf *tool_dwarf)
{
    dwarf = tool_dwarf;
}

Bool core_reads_zstd(void)
{
    return zstd_decoder != NULL;
}

DiImage *core_open_image(const HChar *path)
{
    return vgModuleLocal_img_from_local_file(path);
}

void core_close_image(DiImage *image)
{
    vgModuleLocal_img_done(image);
}

WRAP(void, vgModuleLocal_img_get, void *to, DiImage *image, ULong offset, SizeT size)
{
    real_vgModuleLocal_img_get(to, image, offset, size);
    if (dwarf)
        dwarf->amend(to, image, offset, size);
}

void core_read_image(void *to, DiImage *image, ULong offset, SizeT size)
{
    real_vgModuleLocal_img_get(to, image, offset, size);
}

/* The core ends the process if DWARF leads it outside the file. */
WRAP(void, vgPlain_exit, Int status)
{
    if (is_reader_guarded)
        VG_MINIMAL_LONGJMP(reader_escape);
    real_vgPlain_exit(status);
}

Bool core_try_reading(void (*read)(void))
{
    is_reader_guarded = True;
    if (VG_MINIMAL_SETJMP(reader_escape) != 0)
        return is_reader_guarded = False;
    read();
    is_reader_guarded = False;
    return True;
}

WRAP(void, vgModuleLocal_read_debuginfo_dwarf3, DebugInfo *object, LineSections sections)
{
    if (!dwarf)
        real_vgModuleLocal_read_debuginfo_dwarf3(object, sections);
    else if (!reading.symbols_only)
        dwarf->read_lines(object, sections);
}

void core_read_lines(DebugInfo *object, LineSections sections)
{
    real_vgModuleLocal_read_debuginfo_dwarf3(object, sections);
}

WRAP(void, vgModuleLocal_new_dwarf3_reader, DebugInfo *object, InlineSections sections)
{
    if (!dwarf || (!reading.symbols_only && dwarf->may_read_inlined(object)))
        real_vgModuleLocal_new_dwarf3_reader(object, sections);
}
