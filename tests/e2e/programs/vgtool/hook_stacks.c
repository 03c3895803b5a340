/* SPDX-License-Identifier: MIT */
/* Hooks on several stacks, hooks that nest deeply, and hooks that are never closed. */
#include <algprof.h>
#include <pthread.h>
#include <ucontext.h>

#include "../work.h"

enum {
    STACK_SIZE = 1 << 16,
    ROUNDS = 10,
    DEPTH = 20000
};

LEAF(small, 10000)
LEAF(large, 100000)
LEAF(between, 1000)
LEAF(step, 100)

static ucontext_t scheduler, fibers[2];

FUNCTION void work_and_yield(int fiber)
{
    for (int i = 0; i < ROUNDS; i++) {
        (fiber == 0 ? small : large)();
        REQUIRE(swapcontext(&fibers[fiber], &scheduler) == 0);
    }
}

FUNCTION void in_a_hook(int fiber)
{
    algprof_before(fiber == 0 ? "Small" : "Large", "execute");
    work_and_yield(fiber);
    algprof_after(fiber == 0 ? "Small" : "Large", "execute");
}

static void *resume_both(void *unused)
{
    for (int fiber = 0; fiber < 2; fiber++) {
        REQUIRE(swapcontext(&scheduler, &fibers[fiber]) == 0);
        between();
    }
    return unused;
}

static void make_fiber(int fiber, void (*body)(int), void *stack)
{
    REQUIRE(getcontext(&fibers[fiber]) == 0);
    fibers[fiber].uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    fibers[fiber].uc_link = &scheduler;
    makecontext(&fibers[fiber], (void (*)(void))body, 1, fiber);
}

static void schedule(void (*body)(int), char (*stacks)[STACK_SIZE], int on_threads)
{
    pthread_t thread;

    make_fiber(0, body, stacks[0]);
    make_fiber(1, body, stacks[1]);
    for (int i = 0; i <= ROUNDS; i++) {
        if (on_threads)
            REQUIRE(pthread_create(&thread, NULL, resume_both, NULL) == 0 &&
                    pthread_join(thread, NULL) == 0);
        else
            resume_both(NULL);
    }
}

static char static_stacks[2][STACK_SIZE];

static void yielding(void)
{
    schedule(in_a_hook, static_stacks, 0);
}

static void across_threads(void)
{
    schedule(in_a_hook, static_stacks, 1);
}

static void inside_the_main_stack(void)
{
    char stacks[2][STACK_SIZE];

    schedule(in_a_hook, stacks, 0);
}

static void generators(void)
{
    algprof_before("Owner", "execute");
    schedule(work_and_yield, static_stacks, 0);
    algprof_after("Owner", "execute");
}

FUNCTION void nest(int depth)
{
    const char *name = depth % 2 ? "Odd" : "Even";

    algprof_before(name, "execute");
    step();
    if (depth > 1)
        nest(depth - 1);
    step();
    algprof_after(name, "execute");
}

static void deep(void)
{
    nest(DEPTH);
    between();
}

static void forgetful(void)
{
    for (int i = 0; i < DEPTH; i++) {
        algprof_before("Fit", "execute");
        algprof_before("Write", "execute");
        step();
        algprof_after("Write", "execute");
    }
}

FUNCTION int next_event(void)
{
    static int events;

    return ++events <= ROUNDS;
}

static void reading_events(void)
{
    while (next_event()) {
        small();
        algprof_before("Fit", "execute");
        large();
        algprof_after("Fit", "execute");
    }
}

static void large_in_hook(const char *hook)
{
    algprof_before("Fit", hook);
    large();
    algprof_after("Fit", hook);
}

static void processing_events(void)
{
    while (next_event())
        large_in_hook("process");
    large_in_hook("finalize");
}

static void flushing_once(void)
{
    for (int i = 0; next_event(); i++)
        if (i == ROUNDS / 2)
            large_in_hook("flush");
}

static void plain_events(void)
{
    while (next_event())
        for (int i = 0; i < ROUNDS; i++)
            large();
}

SCENARIO_MAIN(SCENARIO(processing_events), SCENARIO(flushing_once), SCENARIO(plain_events),
              SCENARIO(yielding), SCENARIO(across_threads), SCENARIO(inside_the_main_stack),
              SCENARIO(generators), SCENARIO(deep), SCENARIO(forgetful), SCENARIO(reading_events))
