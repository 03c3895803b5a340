/* SPDX-License-Identifier: MIT */
/* Ways for a program to end, or to become another. Each has done `before_end` first. */
#include <algprof/requests.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../work.h"

LEAF(before_end, 2000000)
LEAF(after_exec, 600000)

static char *const again[] = {"./endings", "after_exec", NULL};

static void await_child(void)
{
    int status;

    REQUIRE(wait(&status) > 0 && status == 0);
}

static void exec_by_path(void)
{
    before_end();
    execv(again[0], again);
}

static void exec_by_descriptor(void)
{
    before_end();
    fexecve(open(again[0], O_RDONLY), again, environ);
}

static void *exec_on_thread(void *unused)
{
    execv(again[0], again);
    return unused;
}

static void exec_from_a_thread(void)
{
    pthread_t thread;

    before_end();
    REQUIRE(pthread_create(&thread, NULL, exec_on_thread, NULL) == 0);
    pthread_join(thread, NULL);
}

static void spawn(void)
{
    before_end();
    REQUIRE(posix_spawn(NULL, again[0], NULL, NULL, again, environ) == 0);
    await_child();
}

/* The first dump is whole before the blow falls. */
static void dump_and_go_on(void)
{
    const struct rlimit no_core = {0, 0};

    REQUIRE(setrlimit(RLIMIT_CORE, &no_core) == 0);
    before_end();
    ALGPROF_DUMP("first");
    before_end();
}

/* It must come from outside: Valgrind treats a signal to oneself more gently. */
static void await_signal(void)
{
    dump_and_go_on();
    REQUIRE(printf("%d\n", getpid()) > 0 && fflush(stdout) == 0);
    pause();
}

static void bad_store(void)
{
    dump_and_go_on();
    __asm__ volatile("movb $0, 0");
}

static void *wait_for_ever(void *unused)
{
    pause();
    return unused;
}

static void bad_store_beside_a_thread(void)
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, wait_for_ever, NULL) == 0);
    bad_store();
}

static void *store_on_thread(void *unused)
{
    bad_store();
    return unused;
}

static void bad_store_on_a_thread(void)
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, store_on_thread, NULL) == 0);
    pthread_join(thread, NULL);
}

static void bad_call(void)
{
    dump_and_go_on();
    __asm__ volatile("mov $8, %%eax; call *%%rax" ::: "rax");
}

static void stack_overflow(void)
{
    dump_and_go_on();
    __asm__ volatile("1: sub $248, %rsp; call 1b");
}

static void aborts(void)
{
    dump_and_go_on();
    abort();
}

static void avx512(void)
{
    dump_and_go_on();
    __asm__ volatile("vpaddq %zmm1, %zmm2, %zmm3");
}

static void closes_everything(void)
{
    printf("%d\n", dup(0));
    dump_and_go_on();
    REQUIRE(printf("%d\n", dup(0)) > 0 && fflush(stdout) == 0 && chdir("/") == 0);
    for (int fd = 0; fd < 100; fd++)
        close(fd);
    _exit(7);
}

SCENARIO_MAIN(SCENARIO(after_exec), SCENARIO(exec_by_path), SCENARIO(exec_by_descriptor),
              SCENARIO(exec_from_a_thread), SCENARIO(spawn), SCENARIO(await_signal),
              SCENARIO(bad_store), SCENARIO(bad_store_beside_a_thread),
              SCENARIO(bad_store_on_a_thread), SCENARIO(bad_call), SCENARIO(stack_overflow),
              SCENARIO(aborts), SCENARIO(avx512), SCENARIO(closes_everything))
