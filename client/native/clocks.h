/* SPDX-License-Identifier: MIT */
/* One thread's wall time, CPU time and instructions, as a rule without a system call. */
#ifndef ALGPROF_CLIENT_NATIVE_CLOCKS_H
#define ALGPROF_CLIENT_NATIVE_CLOCKS_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

struct algprof_clocks {
    unsigned fields; /* the WIRE_HAS_ bits of what can be read; a reading may clear one */
    /* The pages of two perf events, or NULL. */
    const volatile struct perf_event_mmap_page *switches;
    const volatile struct perf_event_mmap_page *instructions;
    uint64_t uncounted_ns; /* what the second had missed when it was opened */

    /* The last time that the kernel was asked for the CPU time. */
    uint32_t asked_switch;
    uint64_t asked_wall;
    uint64_t asked_cpu;

    uint64_t last_cpu;

    /* The last time that the thread was found to have been off its core. */
    uint64_t off_core_ns; /* the wall clock less the CPU clock */
    long voluntary_switches;

    /* The owner clears these. */
    bool has_blocked;
    uint64_t unexplained_ns; /* off the core, partly blocked and perhaps partly waiting for one */
};

struct algprof_instant {
    uint64_t wall;
    uint64_t cpu;
    uint64_t instructions;
};

/* `features` are WIRE_USE_ bits. The pages do not outlive a fork. */
void algprof_clocks_open(struct algprof_clocks *clocks, unsigned features);
void algprof_clocks_close(struct algprof_clocks *clocks);

struct algprof_instant algprof_clocks_read(struct algprof_clocks *clocks);
uint64_t algprof_wall_time(void);

#endif
