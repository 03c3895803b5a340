/* SPDX-License-Identifier: MIT */
/*
 * Repeats one small request, and prints the CPU seconds that this took. It times itself because
 * the cost would vanish in the noise of Valgrind's start-up.
 *
 *     requests hooks|raw|dumps|dumps-after-start-up COUNT
 */
#include <algprof.h>
#include <algprof/requests.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static __attribute__((noinline)) void algorithm(void)
{
    __asm__ volatile("");
}

/* The branch keeps Valgrind from joining the blocks. */
static __attribute__((noinline)) void start_up(void)
{
    __asm__ volatile(".rept 400000\n test %%rsp, %%rsp\n jnz 1f\n nop\n1:\n.endr" ::: "cc");
}

static void hooks(void)
{
    algprof_before("Alg", "execute");
    algorithm();
    algprof_after("Alg", "execute");
}

static void raw(void)
{
    ALGPROF_START;
    algorithm();
    ALGPROF_STOP;
}

static void dump(void)
{
    algorithm();
    ALGPROF_DUMP("small");
}

static double cpu_seconds(void)
{
    struct timespec now;

    if (clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now) != 0)
        abort();
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Inlined, so that the loop adds no call of its own. The first time pays for what came before. */
static inline __attribute__((always_inline)) int repeat(void (*request)(void), long count)
{
    request();
    double start = cpu_seconds();
    for (long i = 0; i < count; i++)
        request();
    return printf("%.9f\n", cpu_seconds() - start) < 0;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long count = strtol(argv[2], NULL, 10);

    if (strcmp(argv[1], "hooks") == 0)
        return repeat(hooks, count);
    if (strcmp(argv[1], "raw") == 0)
        return repeat(raw, count);
    if (strcmp(argv[1], "dumps-after-start-up") == 0)
        start_up();
    return repeat(dump, count);
}
