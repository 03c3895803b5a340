/* SPDX-License-Identifier: MIT */
/* Several stacks on one thread. With -DBY_HAND they are switched as Boost.Context does it. */
#include <algprof/requests.h>
#include <pthread.h>
#include <setjmp.h>
#include <ucontext.h>

#include "../work.h"

enum {
    STACK_SIZE = 1 << 14,
    ROUNDS = 10
};

#ifdef BY_HAND
typedef void *context;

void switch_context(context *from, context *to);
__asm__(ASM_FUNCTION(switch_context,
                     "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
                     "mov %rsp, (%rdi); mov (%rsi), %rsp\n"
                     "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n" BY_HAND));

static void make(context *fiber, void (*body)(void), char *stack)
{
    void (**top)(void) = (void (**)(void))(stack + STACK_SIZE);

    top[-2] = body;
    *fiber = top - 8;
}
#else
typedef ucontext_t context;
#define switch_context swapcontext

static void make(context *fiber, void (*body)(void), char *stack)
{
    REQUIRE(stack && getcontext(fiber) == 0);
    fiber->uc_stack.ss_sp = stack;
    fiber->uc_stack.ss_size = STACK_SIZE;
    makecontext(fiber, body, 0);
}
#endif

static context scheduler;
static context *current;
static context fibers[1000];
static _Alignas(16) char stacks[COUNT(fibers)][STACK_SIZE];

LEAF(work_a, 20000)
LEAF(work_b, 60000)
LEAF(between, 2000)

FUNCTION void suspend(void)
{
    switch_context(current, &scheduler);
    NO_TAIL_CALL;
}

FUNCTION void resume(context *fiber)
{
    current = fiber;
    switch_context(&scheduler, fiber);
    NO_TAIL_CALL;
}

FUNCTION void fiber_a(void)
{
    for (;;) {
        work_a();
        suspend();
    }
}

FUNCTION void fiber_b(void)
{
    for (;;) {
        work_b();
        suspend();
    }
}

FUNCTION void *schedule(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        resume(&fibers[0]);
        resume(&fibers[1]);
        between();
    }
    return unused;
}

static void two_fibers_on(char *first_stack, char *second_stack)
{
    make(&fibers[0], fiber_a, first_stack);
    make(&fibers[1], fiber_b, second_stack);
    schedule(NULL);
}

static void adjacent(void)
{
    two_fibers_on(stacks[0], stacks[1]);
}

static void registered(void)
{
    for (int i = 0; i < 2; i++)
        (void)VALGRIND_STACK_REGISTER(stacks[i], stacks[i] + STACK_SIZE - 1);
    adjacent();
}

static void on_the_heap(void)
{
    char *lower = malloc(STACK_SIZE);
    char *higher = malloc(STACK_SIZE);

    two_fibers_on(higher, lower);
    free(lower);
    free(higher);
}

static void on_the_main_stack(void)
{
    _Alignas(16) char local[2][STACK_SIZE];

    two_fibers_on(local[0], local[1]);
}

static void many(void)
{
    for (size_t i = 0; i < COUNT(fibers); i++)
        make(&fibers[i], fiber_a, stacks[i]);
    for (size_t i = 0; i < 3 * COUNT(fibers); i++)
        resume(&fibers[i * 7 % COUNT(fibers)]);
}

/* Each fiber is abandoned while suspended, and the next gets its stack. */
static void reused_stack(void)
{
    for (int i = 0; i < 2 * ROUNDS; i++) {
        make(&fibers[0], i % 2 ? fiber_b : fiber_a, stacks[0]);
        resume(&fibers[0]);
    }
}

static void across_threads(void)
{
    pthread_t thread;

    adjacent();
    REQUIRE(pthread_create(&thread, NULL, schedule, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

/* The fibers are suspended when the window opens, and run again after it has closed. */
static void inside_a_window(void)
{
    adjacent();
    ALGPROF_START;
    schedule(NULL);
    ALGPROF_STOP;
    schedule(NULL);
}

#ifndef BY_HAND
FUNCTION void finite_fiber(void)
{
    work_a();
    suspend();
    work_b();
    NO_TAIL_CALL;
}

static void finishing(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        fibers[0].uc_link = &scheduler;
        make(&fibers[0], finite_fiber, stacks[i % 2]);
        resume(&fibers[0]);
        resume(&fibers[0]);
        between();
    }
}

static jmp_buf in_fiber;
static jmp_buf in_scheduler;

FUNCTION void jumping_fiber(void)
{
    for (;;) {
        work_a();
        if (_setjmp(in_fiber) == 0)
            _longjmp(in_scheduler, 1);
    }
}

/* As QEMU does it: a context only to get onto the stack, and jumps from then on. */
FUNCTION void by_longjmp(void)
{
    static int rounds;

    make(&fibers[0], jumping_fiber, stacks[0]);
    if (_setjmp(in_scheduler) == 0)
        resume(&fibers[0]);
    between();
    if (++rounds < ROUNDS)
        _longjmp(in_fiber, 1);
}
#define UCONTEXT_ONLY SCENARIO(finishing), SCENARIO(by_longjmp)
#else
#define UCONTEXT_ONLY
#endif

SCENARIO_MAIN(SCENARIO(adjacent), SCENARIO(registered), SCENARIO(on_the_heap),
              SCENARIO(on_the_main_stack), SCENARIO(many), SCENARIO(reused_stack),
              SCENARIO(across_threads), SCENARIO(inside_a_window), UCONTEXT_ONLY)
