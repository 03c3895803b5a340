/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "vgtool/fastforward/breakpoints.h"

#include "vgtool/base/arch.h"

#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

#define BREAKPOINTS 4
/* Each breakpoint of each thread locks a page, and the job may need its allowance of those. */
#define MOST_THREADS 128
#define UNKNOWN (~0UL)

/* From the kernel's headers, which may be older than the kernel. */
#define PERF_TYPE_BREAKPOINT 5
#define HW_BREAKPOINT_X 4
#define PERF_FLAG_FD_CLOEXEC 8
#define PR_GET_SECCOMP 21
#define EXCLUDE_KERNEL_AND_HYPERVISOR (3UL << 5)
#define REMOVE_ON_EXEC (1UL << 36)
#define SEND_SIGTRAP (1UL << 37)

typedef struct {
    UInt type, size;
    ULong config, sample_period, sample_type, read_format, flags;
    UInt wakeup_events, bp_type;
    ULong bp_addr, bp_len;
} PerfEvent;

static Addr wanted[BREAKPOINTS]; /* or 0 */
static Addr in_force[MOST_THREADS][BREAKPOINTS];
/* A mapping keeps a perf event alive, so that it takes none of the job's descriptors. */
static UChar pages[MOST_THREADS][BREAKPOINTS][VKI_PAGE_SIZE]
    __attribute__((aligned(VKI_PAGE_SIZE)));

UInt breakpoints_free(void)
{
    UInt count = 0;

    for (UInt i = 0; i < BREAKPOINTS; i++)
        count += wanted[i] == 0;
    return count;
}

void breakpoints_add(Addr address)
{
    UInt i = 0;

    while (wanted[i] != 0)
        i++;
    wanted[i] = address;
}

void breakpoints_remove(Addr start, Addr end)
{
    for (UInt i = 0; i < BREAKPOINTS; i++)
        if (start <= wanted[i] && wanted[i] < end)
            wanted[i] = 0;
}

static Bool map(const UChar *page, UInt kind, Word fd)
{
    return ARCH_SYSCALL(__NR_mmap, (Addr)page, VKI_PAGE_SIZE, VKI_PROT_READ, kind | VKI_MAP_FIXED,
                        fd) == (Word)page;
}

static Bool set(const UChar *page, Addr address)
{
    PerfEvent event = {.type = PERF_TYPE_BREAKPOINT,
                       .size = sizeof event,
                       .sample_period = 1,
                       .flags = EXCLUDE_KERNEL_AND_HYPERVISOR | REMOVE_ON_EXEC | SEND_SIGTRAP,
                       .bp_type = HW_BREAKPOINT_X,
                       .bp_addr = address,
                       .bp_len = sizeof(Word)};

    /* A filter of system calls might end the job for the attempt. */
    if (ARCH_SYSCALL(__NR_prctl, PR_GET_SECCOMP) != 0)
        return False;

    Word fd = ARCH_SYSCALL(__NR_perf_event_open, (UWord)&event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return False;
    Bool is_set = map(page, VKI_MAP_SHARED, fd);
    ARCH_SYSCALL(__NR_close, fd);
    return is_set;
}

Addr breakpoints_set(ThreadId tid)
{
    for (UInt i = 0; i < BREAKPOINTS; i++) {
        if (tid >= MOST_THREADS && wanted[i] != 0)
            return wanted[i];
        if (tid >= MOST_THREADS || in_force[tid][i] == wanted[i])
            continue;
        if (in_force[tid][i] != 0)
            map(pages[tid][i], VKI_MAP_PRIVATE | VKI_MAP_ANONYMOUS, -1);
        in_force[tid][i] = 0;
        if (wanted[i] != 0 && !set(pages[tid][i], wanted[i]))
            return wanted[i];
        in_force[tid][i] = wanted[i];
    }
    return 0;
}

void breakpoints_reset(ThreadId tid)
{
    for (UInt i = 0; tid < MOST_THREADS && i < BREAKPOINTS; i++)
        if (in_force[tid][i] != 0)
            in_force[tid][i] = UNKNOWN;
}
