/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/core/handler_context.h"

#include "vgtool/base/guest.h"
#include "vgtool/core/registers.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_machine.h"

#define REGISTER_BYTES 416 /* of the 512 that fxsave takes */

static Guest guest[3]; /* with its two shadows */
static union {
    struct _vki_fpstate registers;
    _Alignas(64) UChar xsave_area[VKI_PAGE_SIZE];
} area;

static struct vki_sigcontext read_thread(ThreadId tid)
{
    struct vki_sigcontext own = {.fpstate = &area.registers};

    for (Int i = 0; i < 3; i++)
        VG_(get_shadow_regs_area)(tid, (UChar *)&guest[i], i, 0, sizeof(Guest));
    VG_(memset)(&area, 0, sizeof area.registers);
    registers_from_guest(&own, guest);
    return own;
}

/* False if there was no room for the frame, and the thread is about to die. */
static Bool read_context(struct vki_sigcontext *job, Addr context)
{
    return guest_read(job, context + offsetof(struct vki_ucontext, uc_mcontext), sizeof *job) &&
           (Addr)job->fpstate - context < VKI_PAGE_SIZE;
}

void handler_context_fill(ThreadId tid, Addr context)
{
    struct vki_sigcontext job;

    if (read_context(&job, context))
        guest_write((Addr)job.fpstate, read_thread(tid).fpstate, sizeof area.registers);
}

void handler_context_apply(ThreadId tid, Addr context)
{
    struct vki_sigcontext own = read_thread(tid);
    struct vki_sigcontext job;
    UChar left[REGISTER_BYTES];

    if (!read_context(&job, context) || !guest_read(left, (Addr)job.fpstate, sizeof left) ||
        (job.eflags == own.eflags && VG_(memcmp)(left, &area, sizeof left) == 0))
        return;
    own.eflags = job.eflags;
    VG_(memcpy)(&area, left, sizeof left);
    registers_mark_x87(&own);
    registers_to_guest(guest, &own);
    for (Int i = 0; i < 3; i++)
        VG_(set_shadow_regs_area)(tid, i, 0, sizeof(Guest), (const UChar *)&guest[i]);
}
