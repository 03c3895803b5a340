/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/compat/spawn.h"

#include "vgtool/base/arch.h"
#include "vgtool/base/guest.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_machine.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

#define SHARING_FLAGS (VKI_CLONE_VM | VKI_CLONE_VFORK)

/* The parent's innermost frames. It keeps the core's lock until its child has exited or exec'd. */
static Addr frames;
static SizeT size;
static UChar as_parent_left[VKI_PAGE_SIZE];
static _Alignas(VKI_PAGE_SIZE) UChar as_child_left[VKI_PAGE_SIZE];
static Bool is_spawning, is_child;

static Bool share_frames(ThreadId tid)
{
    frames = VG_(get_SP)(tid);
    size = guest_mapped(frames, VKI_PAGE_SIZE) ? VKI_PAGE_SIZE : VG_PGROUNDUP(frames) - frames;
    return guest_read(as_parent_left, frames, size) &&
           ARCH_SYSCALL(__NR_mmap, (Addr)as_child_left, VKI_PAGE_SIZE,
                        VKI_PROT_READ | VKI_PROT_WRITE,
                        VKI_MAP_SHARED | VKI_MAP_ANONYMOUS | VKI_MAP_FIXED, -1) >= 0 &&
           guest_read(as_child_left, frames, size);
}

void spawn_before_syscall(ThreadId tid, UInt number, const UWord *arguments)
{
    if (number == __NR_clone && (arguments[0] & SHARING_FLAGS) == SHARING_FLAGS)
        is_spawning = share_frames(tid);
    else if (is_child && (number == __NR_exit || number == __NR_exit_group))
        guest_read(as_child_left, frames, size);
}

void spawn_after_syscall(UInt number, SysRes result)
{
    if (number != __NR_clone && number != __NR_fork && number != __NR_vfork)
        return;
    if (!sr_isError(result) && sr_Res(result) == 0)
        is_child = is_spawning;
    /* Other threads may have written to the other bytes meanwhile. */
    for (UInt i = 0; is_spawning && !is_child && i < size; i++)
        if (as_child_left[i] != as_parent_left[i])
            guest_write(frames + i, &as_child_left[i], 1);
    is_spawning = False;
}
