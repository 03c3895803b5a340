/* SPDX-License-Identifier: MIT */
/* Memory accesses and branches whose outcome in the simulators can be worked out. */
#include <valgrind/callgrind.h>

#include "../work.h"

enum {
    LINE = 64,
    KIB = 1024
};

static _Alignas(4096) char memory[4096 * KIB];

/* Each makes one access and one conditional branch for each line, and reads its return address. */
void read_lines(const char *from, long count, long stride);
void write_lines(char *to, long count, long stride);
__asm__(ASM_FUNCTION(read_lines, "1: mov (%rdi), %rax; add %rdx, %rdi; dec %rsi; jnz 1b; ret")
            ASM_FUNCTION(write_lines,
                         "1: mov %rax, (%rdi); add %rdx, %rdi; dec %rsi; jnz 1b; ret"));

/* 1 MiB is written, and then read twice. */
FUNCTION void sweep(void)
{
    write_lines(memory, 1024 * KIB / LINE, LINE);
    for (int i = 0; i < 2; i++)
        read_lines(memory, 1024 * KIB / LINE, LINE);
}

FUNCTION void stream(void)
{
    read_lines(memory, 1024L * KIB / 8, 8);
    write_lines(memory + 2048L * KIB, 1024 * KIB / LINE, LINE);
    NO_TAIL_CALL;
}

/* Nine lines compete for one set. */
FUNCTION void conflict(void)
{
    for (int i = 0; i < 100; i++)
        read_lines(memory + 2048, 9, 4096);
}

/* Every access spans two lines that no other touches. */
FUNCTION void straddle(void)
{
    read_lines(memory + LINE - 4, 1000, 2L * LINE);
    NO_TAIL_CALL;
}

/* 128 KiB of code in a straight line. */
void long_code(void);
__asm__(".text\n.balign 64\n" ASM_FUNCTION(long_code, ".fill 128 * 1024 - 1, 1, 0x90; ret"));

FUNCTION void instructions(void)
{
    long_code();
    long_code();
    NO_TAIL_CALL;
}

LEAF(left, 10)
LEAF(right, 10)

FUNCTION void call(void (*target)(void))
{
    target();
    NO_TAIL_CALL;
}

FUNCTION void alternating_targets(void)
{
    for (int i = 0; i < 1000; i++)
        call(i % 2 ? left : right);
}

/* In each event, what a window reads has just been written outside it. */
static void produce_and_consume(int toggles)
{
    for (int event = 0; event < 10; event++) {
        write_lines(memory, 16 * KIB / LINE, LINE);
        if (toggles)
            CALLGRIND_TOGGLE_COLLECT;
        else
            CALLGRIND_START_INSTRUMENTATION;
        read_lines(memory, 16 * KIB / LINE, LINE);
        if (toggles)
            CALLGRIND_TOGGLE_COLLECT;
        else
            CALLGRIND_STOP_INSTRUMENTATION;
    }
}

static void consume_instrumented(void)
{
    produce_and_consume(0);
}

static void consume_toggled(void)
{
    produce_and_consume(1);
}

/* Each kind once, among instructions that are encoded much like them. No result is used. */
void divide(void);
__asm__(ASM_FUNCTION(
    divide,
    "mov $7, %ecx; mov $1, %eax; xor %edx, %edx; mul %ecx; div %cl; mov $1, %eax;"
    "idiv %rcx; neg %eax; xor %edx, %edx; xor %eax, %eax; divsd %xmm1, %xmm0; sqrtps %xmm1, %xmm0; "
    "mulsd %xmm1, %xmm0;"
    "rsqrtps %xmm1, %xmm0; vdivpd %ymm8, %ymm9, %ymm0; vsqrtsd %xmm1, %xmm1, %xmm0; vzeroall;"
    "fld1; fld1; fdiv %st(1); fsqrt; fidivl (%rsp); fmul %st(1); fprem; fprem1; fdivp;"
    " fstp %st; ret"));

FUNCTION void divisions(void)
{
    for (int i = 0; i < 1000; i++)
        divide();
}

/* 60 gathers of 8 words each, with no branch between them. */
void gather(const char *from);
__asm__(ASM_FUNCTION(
    gather, "vzeroall; .rept 30; vpcmpeqd %ymm1, %ymm1, %ymm1; vpcmpeqd %ymm3, %ymm3, %ymm3;"
            "vpgatherdd %ymm1, (%rdi, %ymm0, 4), %ymm2; vpgatherdd %ymm3, (%rdi, %ymm2, 4), %ymm0; "
            ".endr; vzeroall; ret"));

FUNCTION void gathers(void)
{
    gather(memory);
}

SCENARIO_MAIN(SCENARIO(divisions), SCENARIO(gathers), SCENARIO(sweep), SCENARIO(stream),
              SCENARIO(conflict), SCENARIO(straddle), SCENARIO(instructions),
              SCENARIO(alternating_targets), SCENARIO(consume_instrumented),
              SCENARIO(consume_toggled))
