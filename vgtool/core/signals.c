/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The core's handlers, masks and signal frames. */
#include "vgtool/core/handler_context.h"
#include "vgtool/core/postponed.h"
#include "vgtool/core/wrap.h"

#include "pub_tool_libcsignal.h"
#include "pub_tool_machine.h"

extern Int VG_(max_signal);
void VG_(poll_signals)(ThreadId tid);
SysRes VG_(do_sys_sigprocmask)(ThreadId tid, Int how, vki_sigset_t *set, vki_sigset_t *old);

void (*core_on_fatal_signal)(Int signal);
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

static Bool is_fault(Int number)
{
    return number == VKI_SIGSEGV || number == VKI_SIGBUS || number == VKI_SIGFPE;
}

/* The core's handler returns if the fault only made a stack grow, and the trace then goes on. */
static void handle_fault(Int number, vki_siginfo_t *info, struct vki_ucontext *context)
{
    __typeof__(core_hooks->signal) handler = (void *)actions[number].ksa_handler;
    Addr ip = context->uc_mcontext.rip;

    if (!postponed_has_writes(ip)) {
        handler(number, info, context);
        return;
    }

    Guest *guest = (Guest *)context->uc_mcontext.rbp;
    Guest before = *guest;
    postponed_catch_up(ip, guest, 1);
    handler(number, info, context);
    postponed_catch_up(ip, guest, -1);
    *guest = before;
}

WRAP(Int, vgPlain_sigaction, Int number, const vki_sigaction_toK_t *action,
     vki_sigaction_fromK_t *old)
{
    if (core_hooks ? number > _VKI_NSIG : !is_fault(number))
        return real_vgPlain_sigaction(number, action, old);

    vki_sigaction_toK_t ours = action ? *action : actions[number];
    Bool needs_handler = ours.ksa_handler == VKI_SIG_IGN ? number == VKI_SIGSYS && !core_is_in_exec
                                                         : ours.ksa_handler != VKI_SIG_DFL;
    if (needs_handler && !core_hooks) {
        ours.ksa_handler = (void *)handle_fault;
    } else if (needs_handler) {
        /* The handler then starts with the core's mask, and can leave by a jump. */
        ours.ksa_handler = (void *)core_hooks->signal;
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
    if (is_fault(number))
        handler = handle_fault;
    ((__typeof__(core_hooks->signal))handler)(number, info, context);
}

WRAP(Int, vgPlain_sigtimedwait_zero, const vki_sigset_t *set, vki_siginfo_t *info)
{
    if (core_hooks && core_hooks->take_signal(set, info))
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

/* Only here, after the tool has finished, does the core say which signal was fatal. */
WRAP(void, vgPlain_kill_self, Int signal)
{
    core_on_fatal_signal(signal);
    real_vgPlain_kill_self(signal);
}
