/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/costs/faults.h"

#include "vgtool/base/guest.h"
#include "vgtool/base/metrics.h"
#include "vgtool/core/core.h"
#include "vgtool/costs/contexts.h"

#include "pub_tool_options.h"

/* A handler may fix the cause and resume, and by default the registers would then be stale. */
void faults_before_sigaction(UWord signal, Addr action)
{
    void *handler;

    if (!guest_read(&handler, action, sizeof handler) || handler == VKI_SIG_DFL ||
        handler == VKI_SIG_IGN)
        return;
    if (signal == VKI_SIGSEGV || signal == VKI_SIGBUS)
        core_raise_precision(VexRegUpdAllregsAtMemAccess);
    else if (signal == VKI_SIGFPE)
        core_raise_precision(VexRegUpdAllregsAtEachInsn);
}

Bool faults_are_precise(void)
{
    return VG_(clo_vex_control).iropt_register_updates_default != VexRegUpdSpAtMemAccess ||
           VG_(clo_px_file_backed) != VexRegUpdSpAtMemAccess;
}

void faults_count_partial_block(ThreadId tid)
{
    const Guest *guest = core_guest(tid);
    UWord id = *(const UWord *)((Addr)guest + CORE_POSITION_OFFSET);
    const Block *block = id != 0 ? block_by_id(id) : NULL;
    Addr ip = guest->guest_RIP;

    if (!block || block->kind != BLOCK_CODE || ip <= block->address || ip >= block_end(block))
        return;

    Block part = {.address = block->address, .function = block->function};
    for (Addr next = block->address; next < ip; part.length++) {
        const Instruction *instruction = &block->instructions[part.length];
        next += instruction->size;
        metrics.now[0] += !instruction->is_continued;
        metrics.now[metrics.column[METRIC_DR]] += instruction->reads;
        metrics.now[metrics.column[METRIC_DW]] += instruction->writes;
        metrics.now[metrics.column[METRIC_DIV]] += instruction->is_division;
    }
    context_count(block_get(&part, block->instructions));
}
