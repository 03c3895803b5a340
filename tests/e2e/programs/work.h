/* SPDX-License-Identifier: MIT */
/* Work whose cost in instructions is known, for x86-64. The answers stand in the tests. */
#ifndef ALGPROF_TESTS_WORK_H
#define ALGPROF_TESTS_WORK_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A function that keeps its name and its calls: it is not inlined, cloned or merged. */
#if __has_attribute(noipa)
#define OPAQUE __attribute__((noipa))
#else
#define OPAQUE __attribute__((noinline))
#endif
#define FUNCTION static OPAQUE

/* Executes exactly `instructions`, a constant of at least 3. */
#define BURN(instructions)                                              \
    __asm__ volatile("mov $(%c0 - 1) / 2, %%r11d\n"                     \
                     "1: dec %%r11d\n"                                  \
                     "jnz 1b\n"                                         \
                     ".fill (%c0 - 1) & 1, 1, 0x90" ::"i"(instructions) \
                     : "r11", "cc", "memory")

/* Defines a function that costs exactly `instructions`, its return included. */
#define LEAF(name, instructions) \
    FUNCTION void name(void)     \
    {                            \
        BURN((instructions)-1);  \
    }

/* After a call, keeps it from becoming a jump. */
#define NO_TAIL_CALL __asm__ volatile("" ::: "memory")

/* Ends the program if its own set-up fails. */
#define REQUIRE(condition)      \
    do {                        \
        if (!(condition)) {     \
            perror(#condition); \
            exit(99);           \
        }                       \
    } while (0)

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* The text of a function in assembly, which ends with its own return or jump. */
#define ASM_FUNCTION(name, body)                                                              \
    ".text\n.globl " #name "\n.type " #name ", @function\n" #name ":\n" body "\n.size " #name \
    ", . - " #name "\n"

/* The process's peak memory so far, which includes the tool's. */
static inline long peak_kilobytes(void)
{
    char line[256];
    char *rest;
    FILE *status = fopen("/proc/self/status", "r");

    do
        REQUIRE(status && fgets(line, sizeof line, status));
    while (strncmp(line, "VmHWM:", 6) != 0);
    REQUIRE(fclose(status) == 0);
    return strtol(strchr(line, '\t'), &rest, 10);
}

/* One of several small programs in a file. */
struct scenario {
    const char *name;
    void (*run)(void);
};

/* clang-format off */
#define SCENARIO(function) {#function, function}
/* clang-format on */

/* Defines a main() that calls the function which its first argument names. */
#define SCENARIO_MAIN(...)                                        \
    int main(int argc, char **argv)                               \
    {                                                             \
        static const struct scenario scenarios[] = {__VA_ARGS__}; \
        size_t chosen = 0;                                        \
        REQUIRE(argc > 1);                                        \
        while (strcmp(scenarios[chosen].name, argv[1]) != 0)      \
            REQUIRE(++chosen < COUNT(scenarios));                 \
        scenarios[chosen].run();                                  \
        return 0;                                                 \
    }

#endif
