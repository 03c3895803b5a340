/* SPDX-License-Identifier: MIT */
#include "sidecar/input/probe.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/message.h"
#include "client/native/wire.h"
#include "jobs/supervise.h"

static int open_event(uint32_t type, uint64_t config)
{
    struct perf_event_attr event = {
        .size = sizeof event, .type = type, .config = config, .exclude_kernel = 1, .exclude_hv = 1};
    return (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* A seccomp filter may kill whoever asks, so under one a child asks first. */
static bool is_safe_to_ask(void)
{
    if (prctl(PR_GET_SECCOMP) <= 0)
        return true;
    struct child child = {.kind = CHILD_PLAIN};
    if (supervise_fork(&child) == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        open_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
        _exit(0);
    }
    return supervise_reap(&child).status == 0;
}

void features_probe(struct features *features, const struct algprof_settings *settings)
{
    *features = (struct features){.events = {-1, -1}};
    bool may_ask = is_safe_to_ask();
    if (settings->native.cpu_time && may_ask)
        features->events[0] = open_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
    if (settings->native.instructions) {
        errno = EPERM;
        if (may_ask)
            features->events[1] = open_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
        features->no_instructions = features->events[1] < 0 ? errno : 0;
    }
    features->bits = (settings->native.cpu_time ? WIRE_USE_CPU : 0) |
                     (settings->native.io_counts ? WIRE_USE_IO : 0) |
                     (settings->native.timeline ? WIRE_USE_MESSAGES : 0) |
                     (features->events[0] >= 0 ? WIRE_USE_SWITCHES : 0) |
                     (features->events[1] >= 0 ? WIRE_USE_INSTRUCTIONS : 0);
}

void features_release(struct features *features)
{
    for (size_t i = 0; i < COUNT_OF(features->events); i++) {
        if (features->events[i] >= 0)
            close(features->events[i]);
    }
}

static const char *why_instructions_were_missed(void)
{
    if (access("/sys/devices/cpu_atom", F_OK) == 0)
        return "this processor has two kinds of core, and they are counted on only one; start "
               "algprof with 'taskset -c $(cat /sys/devices/cpu_core/cpus)'";
    return "a thread could not read its counter all the time, as when another profiler has taken "
           "the counters";
}

void features_explain(const struct features *features, bool some_were_missed)
{
    int error = features->no_instructions;
    const char *cause = strerror(error);
    if (error == ENOENT || error == ENODEV || error == EOPNOTSUPP)
        cause = "the kernel has no hardware counters here, as in most virtual machines";
    else if (error == EACCES || error == EPERM)
        cause = "kernel.perf_event_paranoid or a container forbids perf_event_open";
    else if (error == ENOSYS)
        cause = "the kernel has no perf_event_open";
    else if (error == 0 && some_were_missed && (features->bits & WIRE_USE_INSTRUCTIONS) != 0)
        cause = why_instructions_were_missed();
    else if (error == 0)
        return;
    say("note: hardware instruction counts are not available: %s", cause);
}
