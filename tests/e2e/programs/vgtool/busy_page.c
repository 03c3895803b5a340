/* SPDX-License-Identifier: MIT */
/* A small job, whose busy code shares a page with the function that is selected. */
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../work.h"

#define ROUNDS 50

void counted(void), uncounted(void);
/* 20,000 and 2,000,000 instructions. */
__asm__(".text\n.balign 4096\n" ASM_FUNCTION(counted, "mov $9999, %eax; 1: dec %eax; jnz 1b; ret")
            ASM_FUNCTION(uncounted, "mov $999999, %eax; 1: dec %eax; jnz 1b; ret") ".balign 4096");

static void *work(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        uncounted();
        counted();
    }
    printf("%x, and the next descriptor is %d\n", *(volatile unsigned *)counted, dup(0));
    REQUIRE(fflush(stdout) == 0);
    return unused;
}

static void everywhere(void)
{
    pthread_t thread;

    work(NULL);
    REQUIRE(pthread_create(&thread, NULL, work, NULL) == 0 && pthread_join(thread, NULL) == 0);
    REQUIRE(pthread_create(&thread, NULL, work, NULL) == 0 && pthread_join(thread, NULL) == 0);
    REQUIRE(prctl(PR_TASK_PERF_EVENTS_DISABLE) == 0);
    work(NULL);
    if (fork() == 0)
        work(NULL);
    else
        REQUIRE(wait(NULL) > 0);
}

static void has_breakpoints(void)
{
    struct perf_event_attr event = {.type = PERF_TYPE_BREAKPOINT,
                                    .size = sizeof event,
                                    .exclude_kernel = 1,
                                    .remove_on_exec = 1,
                                    .bp_type = HW_BREAKPOINT_X,
                                    .bp_addr = (unsigned long)counted,
                                    .bp_len = sizeof(long)};

    if (prctl(PR_GET_SECCOMP) == 0 && syscall(SYS_perf_event_open, &event, 0, -1, -1, 0) >= 0)
        puts("yes");
}

SCENARIO_MAIN(SCENARIO(everywhere), SCENARIO(has_breakpoints))
