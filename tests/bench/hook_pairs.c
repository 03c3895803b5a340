/* SPDX-License-Identifier: MIT */
/*
 * usage: hook_pairs EVENTS MICROSECONDS
 *
 * Runs events of 50 components of about that length, in turn with and without hook calls, so that
 * both see the machine at the same speed. Prints the CPU seconds of each kind, and of all.
 */
#include <algprof.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    COMPONENTS = 50,
    TRIAL_STEPS = 10000000,
};

static char names[COMPONENTS][32];
static volatile unsigned long result = 1;

static double cpu_seconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

__attribute__((noinline)) static void work(long steps)
{
    unsigned long state = result;

    while (steps-- > 0)
        state = (state ^ state >> 29) * 0x9e3779b97f4a7c15;
    result = state;
}

static double run_event(long steps, bool has_hooks)
{
    double began = cpu_seconds();

    for (int i = 0; i < COMPONENTS; i++) {
        if (has_hooks)
            algprof_before(names[i], "execute");
        work(steps);
        if (has_hooks)
            algprof_after(names[i], "execute");
    }
    return cpu_seconds() - began;
}

int main(int argc, char **argv)
{
    double with_hooks = 0;
    double without = 0;

    if (argc != 3)
        return 2;
    for (int i = 0; i < COMPONENTS; i++)
        snprintf(names[i], sizeof names[i], "InnerDetectorAlg_%d", i);

    double began = cpu_seconds();
    work(TRIAL_STEPS);
    long steps = (long)(strtod(argv[2], NULL) * 1e-6 / (cpu_seconds() - began) * TRIAL_STEPS);
    for (long events = strtol(argv[1], NULL, 10); events > 0; events--) {
        algprof_incident("BeginEvent");
        with_hooks += run_event(steps, true);
        algprof_incident("EndEvent");
        without += run_event(steps, false);
    }
    printf("%.6f %.6f %.6f\n", with_hooks, without, cpu_seconds());
    return 0;
}
