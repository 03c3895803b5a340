/* SPDX-License-Identifier: MIT */
/*
 * A thread's CPU clock costs a system call, ten times as much as the wall clock. But the two run
 * together for as long as the thread keeps its core, and the kernel renews the page of a perf event
 * whenever the thread gets one. So the CPU clock is asked only after the page has changed.
 */
#include "client/native/clocks.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "client/native/wire.h"

enum {
    /* Time that interrupts or a hypervisor take does not show in the page. */
    MOST_EXTRAPOLATED_NS = 4000000,
    LEAST_OFF_CORE_NS = 2000, /* less is the noise of reading two clocks */
};

typedef const volatile struct perf_event_mmap_page event_page;

struct counter {
    uint64_t count;
    uint64_t uncounted_ns; /* for which the thread has run without it */
};

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t algprof_wall_time(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

/* The mapping keeps the event alive, so the job is left with no descriptor of ours. */
static event_page *map_event(uint32_t type, uint64_t config)
{
    struct perf_event_attr event = {
        .size = sizeof event,
        .type = type,
        .config = config,
        .pinned = type == PERF_TYPE_HARDWARE, /* or it would take turns with other events */
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    int fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

    if (fd < 0)
        return NULL;
    void *page = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
    close(fd);
    return page == MAP_FAILED ? NULL : page;
}

static void unmap_event(event_page *page)
{
    if (page)
        munmap((void *)page, (size_t)getpagesize());
}

/* False if it is not counting now. The protocol is that of <linux/perf_event.h>. */
static bool read_counter(event_page *page, struct counter *counter)
{
    for (;;) {
        uint32_t version = page->lock;
        atomic_signal_fence(memory_order_seq_cst);

        uint32_t index = page->index;
        bool is_counting = page->cap_user_rdpmc && index != 0;
        counter->count = (uint64_t)page->offset;
        counter->uncounted_ns = page->time_enabled - page->time_running;
        if (is_counting) {
            uint64_t sign = UINT64_C(1) << ((page->pmc_width - 1U) % 64);
            uint64_t value = __builtin_ia32_rdpmc((int)index - 1);
            counter->count += ((value & (2 * sign - 1)) ^ sign) - sign;
        }
        atomic_signal_fence(memory_order_seq_cst);
        if (page->lock == version)
            return is_counting;
    }
}

/*
 * The counter stands still on the other kind of core of a hybrid processor, and stops for good if
 * other events leave it no room. From then on the records go without it, which the sidecar notices.
 */
static uint64_t read_instructions(struct algprof_clocks *clocks)
{
    struct counter counter;

    if (!read_counter(clocks->instructions, &counter) ||
        counter.uncounted_ns != clocks->uncounted_ns)
        clocks->fields &= ~(unsigned)WIRE_HAS_INSTRUCTIONS;
    return counter.count;
}

void algprof_clocks_open(struct algprof_clocks *clocks, unsigned features)
{
    struct counter counter;

    *clocks = (struct algprof_clocks){.fields = WIRE_HAS_TIME};
    if (features & WIRE_USE_CPU)
        clocks->fields |= WIRE_HAS_CPU;
    if ((features & WIRE_USE_CPU) && (features & WIRE_USE_SWITCHES))
        clocks->switches = map_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
    if (features & WIRE_USE_INSTRUCTIONS)
        clocks->instructions = map_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
    if (clocks->instructions && read_counter(clocks->instructions, &counter)) {
        clocks->fields |= WIRE_HAS_INSTRUCTIONS;
        clocks->uncounted_ns = counter.uncounted_ns;
    }
}

void algprof_clocks_close(struct algprof_clocks *clocks)
{
    unmap_event(clocks->switches);
    unmap_event(clocks->instructions);
    *clocks = (struct algprof_clocks){0};
}

/* A thread that was only preempted has waited for a core all the time that it was off one. */
static void note_time_off_core(struct algprof_clocks *clocks)
{
    int64_t off_core = (int64_t)(clocks->asked_wall - clocks->asked_cpu - clocks->off_core_ns);
    struct rusage usage;

    if (off_core < LEAST_OFF_CORE_NS || getrusage(RUSAGE_THREAD, &usage) != 0)
        return;
    if (usage.ru_nvcsw != clocks->voluntary_switches && clocks->off_core_ns != 0) {
        clocks->has_blocked = true;
        clocks->unexplained_ns += (uint64_t)off_core;
    }
    clocks->off_core_ns += (uint64_t)off_core;
    clocks->voluntary_switches = usage.ru_nvcsw;
}

/* `switch_before` is what the page said before `wall` was read. */
static uint64_t cpu_time_at(struct algprof_clocks *clocks, uint64_t wall, uint32_t switch_before)
{
    if (!clocks->switches || clocks->switches->lock != clocks->asked_switch ||
        wall - clocks->asked_wall > MOST_EXTRAPOLATED_NS) {
        clocks->asked_switch = switch_before;
        clocks->asked_wall = wall;
        clocks->asked_cpu = read_clock(CLOCK_THREAD_CPUTIME_ID);
        note_time_off_core(clocks);
    }

    uint64_t cpu = clocks->asked_cpu + (wall - clocks->asked_wall);
    if (cpu > clocks->last_cpu)
        clocks->last_cpu = cpu;
    return clocks->last_cpu;
}

struct algprof_instant algprof_clocks_read(struct algprof_clocks *clocks)
{
    uint32_t switch_before = clocks->switches ? clocks->switches->lock : 0;
    struct algprof_instant now = {.wall = algprof_wall_time()};

    if (clocks->fields & WIRE_HAS_CPU)
        now.cpu = cpu_time_at(clocks, now.wall, switch_before);
    if (clocks->fields & WIRE_HAS_INSTRUCTIONS)
        now.instructions = read_instructions(clocks);
    return now;
}
