/* SPDX-License-Identifier: MIT */
/* Calls and returns that do not pair up in the plain way. */
#include <setjmp.h>

#include "../work.h"

LEAF(payload, 2000000)
LEAF(small, 1000)

FUNCTION void descend(int depth)
{
    if (depth > 0)
        descend(depth - 1);
    else
        payload();
    NO_TAIL_CALL;
}

FUNCTION void recursion(void)
{
    descend(20);
    NO_TAIL_CALL;
}

FUNCTION void deep_recursion(void)
{
    descend(200000);
    payload();
    NO_TAIL_CALL;
}

FUNCTION void dispatch(void (*algorithm)(void))
{
    algorithm();
    NO_TAIL_CALL;
}

LEAF(fit, 6000000)
LEAF(seed, 2000000)

FUNCTION void sequence_low(void)
{
    dispatch(fit);
    NO_TAIL_CALL;
}

FUNCTION void sequence_middle(void)
{
    dispatch(sequence_low);
    NO_TAIL_CALL;
}

FUNCTION void dispatcher_cycle(void)
{
    dispatch(seed);
    dispatch(sequence_middle);
    NO_TAIL_CALL;
}

void count_down(long times);
__asm__(ASM_FUNCTION(count_down, "nop; dec %rdi; jnz count_down; ret"));

FUNCTION void loop_at_entry(void)
{
    count_down(800000);
    NO_TAIL_CALL;
}

/* `even` jumps on conditionally, and `odd` through a register. */
void even(long times);
__asm__(ASM_FUNCTION(even, "dec %rdi; jns odd; ret")
            ASM_FUNCTION(odd, "lea even(%rip), %rax; dec %rdi; jmp *%rax"));

FUNCTION void tail_calls(void)
{
    long before = peak_kilobytes();

    even(2000000);
    payload();
    printf("%ld\n", peak_kilobytes() - before);
}

void first_link(void);
__asm__(ASM_FUNCTION(first_link, "nop; jmp second_link")
            ASM_FUNCTION(second_link, "nop; nop; jmp payload"));

FUNCTION void tail_chain(void)
{
    first_link();
    small();
    NO_TAIL_CALL;
}

/* `grow` returns with the stack pointer lower than it found it, as the helpers of JITs do. */
void return_lower_sp(void);
__asm__(ASM_FUNCTION(grow, "mov (%rsp), %rax; sub $64, %rsp; mov %rax, (%rsp); ret")
            ASM_FUNCTION(return_lower_sp,
                         "push %rbx; call grow; call payload; add $64, %rsp; pop %rbx; ret"));

/* `shrink` takes its arguments off the stack. */
void return_higher_sp(void);
__asm__(ASM_FUNCTION(shrink, "ret $16")
            ASM_FUNCTION(return_higher_sp,
                         "push %rbx; push $1; push $2; call shrink; call payload; pop %rbx; ret"));

/* A call that only fetches its own address, and never returns. */
void call_and_pop(void);
__asm__(ASM_FUNCTION(call_and_pop, "push %rbx; call 1f; 1: pop %rax; call payload; pop %rbx; ret"));

void return_by_jump(void);
__asm__(ASM_FUNCTION(jumps_back, "pop %rax; jmp *%rax")
            ASM_FUNCTION(return_by_jump,
                         "push %rbx; call jumps_back; call payload; pop %rbx; ret"));

/* An indirect call as -mindirect-branch=thunk makes it: the thunk "returns" to the target. */
void retpoline(void);
__asm__(ASM_FUNCTION(thunk, "call 2f; 1: pause; jmp 1b; 2: mov %rax, (%rsp); ret") ASM_FUNCTION(
    retpoline, "push %rbx; lea payload(%rip), %rax; call thunk; call small; pop %rbx; ret"));

/* As glibc's mempcpy does with memcpy, `borrower` ends in the middle of another function. */
void shared_tail(void);
__asm__(ASM_FUNCTION(lender, "nop; nop; .Lshared: nop; nop; nop; ret")
            ASM_FUNCTION(borrower, "nop; jmp .Lshared")
                ASM_FUNCTION(shared_tail,
                             "push %rbx; call borrower; call lender; call payload; pop %rbx; ret"));

/* More blocks than two sectors of Valgrind's cache of translations hold. */
void many_blocks(void);
__asm__(ASM_FUNCTION(many_blocks, ".rept 100000; jmp 1f; nop; 1:; .endr; ret"));

FUNCTION void translations_evicted(void)
{
    small();
    many_blocks();
    small();
    NO_TAIL_CALL;
}

static jmp_buf landing;

FUNCTION void jumper(int depth)
{
    if (depth == 0) {
        small();
        longjmp(landing, 1);
    }
    if (depth > 0)
        jumper(depth - 1);
    NO_TAIL_CALL;
}

/* Its frame reaches below those that the jump abandoned. */
FUNCTION void roomy(void)
{
    volatile char room[4096];

    room[0] = 0;
    small();
    room[1] = room[0];
}

FUNCTION void catcher(void)
{
    if (setjmp(landing) == 0)
        jumper(3);
    else
        roomy();
    NO_TAIL_CALL;
}

FUNCTION void long_jump(void)
{
    for (int i = 0; i < 500; i++)
        catcher();
    payload();
    NO_TAIL_CALL;
}

/* The frame that is landed in neither returns nor calls before it has done its own work. */
FUNCTION void long_jump_in_a_loop(void)
{
    static int rounds;

    (void)setjmp(landing);
    BURN(10000);
    if (rounds++ < 500)
        jumper(3);
    NO_TAIL_CALL;
}

FUNCTION void exit_from_deep(void)
{
    REQUIRE(atexit(payload) == 0);
    exit(0);
}

void clear(char *bytes, int value, int unused, unsigned long count);
__asm__(ASM_FUNCTION(clear, "mov %esi, %eax; rep stosb; ret"));

FUNCTION void rep_string(void)
{
    static char buffer[1000000];

    clear(buffer, 0, 0, sizeof buffer);
    NO_TAIL_CALL;
}

SCENARIO_MAIN(SCENARIO(recursion), SCENARIO(deep_recursion), SCENARIO(dispatcher_cycle),
              SCENARIO(loop_at_entry), SCENARIO(tail_calls), SCENARIO(tail_chain),
              SCENARIO(return_lower_sp), SCENARIO(return_higher_sp), SCENARIO(call_and_pop),
              SCENARIO(return_by_jump), SCENARIO(long_jump), SCENARIO(long_jump_in_a_loop),
              SCENARIO(exit_from_deep), SCENARIO(rep_string), SCENARIO(retpoline),
              SCENARIO(shared_tail), SCENARIO(translations_evicted))
