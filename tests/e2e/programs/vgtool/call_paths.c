/* SPDX-License-Identifier: MIT */
/* Functions whose cost depends on the path by which they are reached. */
#include "../work.h"

#include <algprof.h>
#include <pthread.h>

#define INLINED static inline __attribute__((always_inline))

LEAF(small, 1000)
LEAF(large, 50000)

FUNCTION void dispatch(void (*leaf)(void))
{
    leaf();
    NO_TAIL_CALL;
}

FUNCTION void to_small(void)
{
    dispatch(small);
    NO_TAIL_CALL;
}

FUNCTION void to_large(void)
{
    dispatch(large);
    dispatch(large);
    NO_TAIL_CALL;
}

FUNCTION void by_pointer(void)
{
    to_small();
    to_large();
    NO_TAIL_CALL;
}

INLINED void burns(void)
{
    BURN(7000);
}

INLINED void calls(void)
{
    small();
    NO_TAIL_CALL;
}

FUNCTION void either(int should_burn)
{
    if (should_burn)
        burns();
    else
        calls();
}

FUNCTION void to_calls(void)
{
    either(0);
    NO_TAIL_CALL;
}

FUNCTION void to_burns(void)
{
    either(1);
    NO_TAIL_CALL;
}

/* The second round finds that either() has more blocks than when its path first ran. */
FUNCTION void inlined(void)
{
    for (volatile int round = 0; round < 2; round++) {
        to_calls();
        to_burns();
    }
}

FUNCTION void ping(int depth);

FUNCTION void pong(int depth)
{
    small();
    ping(depth - 1);
    NO_TAIL_CALL;
}

FUNCTION void ping(int depth)
{
    if (depth > 0)
        pong(depth);
    else
        large();
    NO_TAIL_CALL;
}

FUNCTION void recursion(void)
{
    ping(10000);
    NO_TAIL_CALL;
}

/* As a framework runs a sequence, and then the sequence's members. */
FUNCTION void execute(const char *name, void (*body)(void))
{
    algprof_before(name, "execute");
    body();
    algprof_after(name, "execute");
    NO_TAIL_CALL;
}

FUNCTION void sequence(void)
{
    execute("Member", large);
    small();
    NO_TAIL_CALL;
}

FUNCTION void nested_components(void)
{
    for (volatile int event = 0; event < 3; event++) {
        algprof_incident("BeginEvent");
        execute("Sequence", sequence);
        algprof_incident("EndEvent");
    }
}

FUNCTION void inlined_in_hook(void)
{
    algprof_before("Inlined", "execute");
    burns();
    calls();
    algprof_after("Inlined", "execute");
    NO_TAIL_CALL;
}

FUNCTION int compares_slowly(const void *left, const void *right)
{
    large();
    return left < right;
}

FUNCTION int sorts_again(const void *left, const void *right)
{
    int numbers[2] = {0};

    qsort(numbers, COUNT(numbers), sizeof *numbers, compares_slowly);
    return left < right;
}

FUNCTION int sorts_deeper(const void *left, const void *right)
{
    static int depth;
    int numbers[2] = {0};

    qsort(numbers, COUNT(numbers), sizeof *numbers, ++depth < 100 ? sorts_deeper : sorts_again);
    return left < right;
}

FUNCTION void callbacks(void)
{
    sorts_deeper(NULL, NULL);
    NO_TAIL_CALL;
}

enum {
    LINES = 4096,
    LINE_SIZE = 64
};

static _Alignas(LINE_SIZE) volatile char memory[LINES * LINE_SIZE];

FUNCTION void read_memory(size_t step)
{
    for (size_t i = 0; i < LINES; i++)
        (void)memory[i * step];
}

FUNCTION void cold(void)
{
    read_memory(LINE_SIZE);
    NO_TAIL_CALL;
}

FUNCTION void warm(void)
{
    read_memory(0);
    NO_TAIL_CALL;
}

FUNCTION void misses(void)
{
    cold();
    warm();
    NO_TAIL_CALL;
}

enum {
    ROUNDS = 2000
};

FUNCTION void *other_thread(void *unused)
{
    for (int i = 0; i < ROUNDS; i++)
        dispatch(large);
    return unused;
}

FUNCTION void threads(void)
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, other_thread, NULL) == 0);
    for (int i = 0; i < 100 * ROUNDS; i++)
        dispatch(small);
    REQUIRE(pthread_join(thread, NULL) == 0);
}

/* The last call of one function returns into the next, and so does a system call. */
__asm__(ASM_FUNCTION(ends_in_call, ".cfi_startproc\n call returns\n .cfi_endproc")
            ASM_FUNCTION(ends_in_system_call,
                         ".cfi_startproc\n mov $39, %eax\n syscall\n .cfi_endproc")
                ASM_FUNCTION(returns, ".cfi_startproc\n nop\n nop\n ret\n .cfi_endproc"));
void ends_in_call(void);

FUNCTION void falling_through(void)
{
    for (volatile int i = 0; i < 10; i++)
        ends_in_call();
}

/* Each of its paths needs 32 kB of counters, once it has run to its end. */
FUNCTION void many_blocks(int runs_to_end)
{
    if (runs_to_end)
        __asm__ volatile(".rept 4000\n jmp 1f\n int3\n 1:\n .endr");
    small();
    NO_TAIL_CALL;
}

#define TEN(call) call, call, call, call, call, call, call, call, call, call
#define CALLS_TEN_TIMES(name, call) \
    FUNCTION void name(void)        \
    {                               \
        TEN(call);                  \
        NO_TAIL_CALL;               \
    }

CALLS_TEN_TIMES(level_1, many_blocks(0))
CALLS_TEN_TIMES(level_2, level_1())
CALLS_TEN_TIMES(level_3, level_2())
CALLS_TEN_TIMES(level_4, level_3())

FUNCTION void too_many_paths(void)
{
    many_blocks(1);
    long before = peak_kilobytes();
    level_4();
    printf("%ld\n", peak_kilobytes() - before);
}

/* Paths that run outside windows must not use up the limit. */
FUNCTION void many_paths_outside(void)
{
    too_many_paths();
    execute("Late", by_pointer);
    NO_TAIL_CALL;
}

SCENARIO_MAIN(SCENARIO(by_pointer), SCENARIO(inlined), SCENARIO(recursion),
              SCENARIO(nested_components), SCENARIO(inlined_in_hook), SCENARIO(callbacks),
              SCENARIO(misses), SCENARIO(threads), SCENARIO(falling_through),
              SCENARIO(too_many_paths), SCENARIO(many_paths_outside))
