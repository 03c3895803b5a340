/* SPDX-License-Identifier: MIT */
/* Programs written for callgrind: they use its header, or are driven by its options. */
#include <regex.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

#include "../work.h"

LEAF(algorithm, 2000000)
LEAF(framework, 500000)

FUNCTION void dump_after_stop(void)
{
    for (int event = 0; event < 3; event++) {
        framework();
        CALLGRIND_START_INSTRUMENTATION;
        algorithm();
        CALLGRIND_STOP_INSTRUMENTATION;
        CALLGRIND_DUMP_STATS_AT("event");
    }
}

FUNCTION void open_call_at_dump(void)
{
    for (int event = 0; event < 3; event++) {
        algorithm();
        CALLGRIND_DUMP_STATS;
    }
}

FUNCTION void auditor(void)
{
    CALLGRIND_START_INSTRUMENTATION;
}

FUNCTION void before(void)
{
    auditor();
    NO_TAIL_CALL;
}

FUNCTION void after(void)
{
    CALLGRIND_STOP_INSTRUMENTATION;
}

FUNCTION void run_event(void)
{
    before();
    algorithm();
    after();
    framework();
    NO_TAIL_CALL;
}

FUNCTION void start_in_auditor(void)
{
    for (int event = 0; event < 3; event++)
        run_event();
}

FUNCTION void zero_stats(void)
{
    for (int i = 0; i < 50; i++)
        framework();
    CALLGRIND_ZERO_STATS;
    for (int i = 0; i < 3; i++)
        framework();
}

LEAF(alg_inner, 6000000)

FUNCTION void alg_outer(void)
{
    alg_inner();
    BURN(2000000);
}

/* Makes no request. */
FUNCTION void plain(void)
{
    for (int event = 0; event < 2; event++) {
        framework();
        alg_outer();
    }
    algorithm();
    NO_TAIL_CALL;
}

FUNCTION void sleeper(void)
{
    for (int i = 0; i < 10; i++)
        usleep(5000);
}

FUNCTION void system_calls(void)
{
    usleep(1000);
    sleeper();
    usleep(1000);
}

/* Runs through a great deal of library code. */
static void switch_around_regex(int times)
{
    for (int i = 0; i < times; i++) {
        regex_t regex;

        CALLGRIND_START_INSTRUMENTATION;
        REQUIRE(regcomp(&regex, "^([0-9]+|x)+$", REG_EXTENDED) == 0);
        REQUIRE(regexec(&regex, "2500", 0, NULL, 0) == 0);
        regfree(&regex);
        CALLGRIND_STOP_INSTRUMENTATION;
    }
}

static void switch_twice(void)
{
    switch_around_regex(2);
}

static void switch_often(void)
{
    switch_around_regex(50);
}

FUNCTION void start_up(void)
{
    __asm__ volatile(".rept 4000\n jmp 1f\n nop\n1:\n.endr");
}

static void dumps_after_start_up(void)
{
    start_up();
    open_call_at_dump();
}

SCENARIO_MAIN(SCENARIO(dump_after_stop), SCENARIO(open_call_at_dump), SCENARIO(start_in_auditor),
              SCENARIO(zero_stats), SCENARIO(plain), SCENARIO(system_calls), SCENARIO(switch_twice),
              SCENARIO(switch_often), SCENARIO(dumps_after_start_up))
