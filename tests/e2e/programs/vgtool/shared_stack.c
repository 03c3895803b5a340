/* SPDX-License-Identifier: MIT */
/* Coroutines that are switched by hand, on stacks that their addresses do not give away. */
#include <algprof.h>

#include "../work.h"

enum {
    STACK_SIZE = 1 << 13,
    ROUNDS = 10
};

#ifndef LEAVE
#define LEAVE "ret"
#endif

void switch_context(void **from, void *to);
__asm__(ASM_FUNCTION(switch_context,
                     "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
                     "mov %rsp, (%rdi); mov %rsi, %rsp\n"
                     "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n" LEAVE));

LEAF(small, 10000)
LEAF(large, 100000)
LEAF(between, 1000)

static struct fiber {
    const char *name;
    void (*work)(void);
    void *sp;
    char copy[STACK_SIZE];
} fibers[3], *current;
static void *scheduler;

FUNCTION void suspend(void)
{
    switch_context(&current->sp, scheduler);
    NO_TAIL_CALL;
}

FUNCTION void rounds(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        current->work();
        suspend();
    }
}

FUNCTION void selected(void)
{
    rounds();
    NO_TAIL_CALL;
}

/* Those with a name have the same calls on their stacks. The other never enters a hook. */
void body(void);
void body(void)
{
    const char *name = current->name;

    suspend();
    if (name) {
        algprof_before(name, "execute");
        selected();
        algprof_after(name, "execute");
    } else {
        rounds();
    }
    for (;;)
        suspend();
}

#ifdef TRAMPOLINE
void begin(void);
__asm__(ASM_FUNCTION(begin, TRAMPOLINE));
#else
#define begin body
#endif

static void schedule(char (*stacks)[STACK_SIZE], int is_shared)
{
    fibers[0] = (struct fiber){.name = "Small", .work = small};
    fibers[1] = (struct fiber){.work = between};
    fibers[2] = (struct fiber){.name = "Large", .work = large};
    for (size_t turn = 0; turn < (ROUNDS + 3) * COUNT(fibers); turn++) {
        char *stack = stacks[is_shared ? 0 : turn % COUNT(fibers)];
        current = &fibers[turn % COUNT(fibers)];
        if (!current->sp) {
            void (**top)(void) = (void (**)(void))(stack + STACK_SIZE);
            top[-1] = NULL;
            top[-2] = begin;
            current->sp = top - 8;
        } else if (is_shared) {
            memcpy(stack, current->copy, STACK_SIZE);
        }
        switch_context(&scheduler, current->sp);
        memcpy(current->copy, stack, STACK_SIZE);
        between();
    }
}

static void in_a_frame(void)
{
    _Alignas(16) char stacks[COUNT(fibers)][STACK_SIZE];

    schedule(stacks, 0);
}

static void copied(void)
{
    static _Alignas(16) char stack[1][STACK_SIZE];

    schedule(stack, 1);
}

SCENARIO_MAIN(SCENARIO(in_a_frame), SCENARIO(copied))
