/* SPDX-License-Identifier: MIT */
/* Jobs that need more threads, stack or mappings than most. */
#include "work.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREADS = 600,
    PAGE = 4096,
    GUARDED_PAGES = 20000,
};

LEAF(work, 1000)

static void *worker(void *all_started)
{
    work();
    pthread_barrier_wait(all_started);
    return NULL;
}

static void many_threads(void)
{
    static pthread_t threads[THREADS];
    pthread_barrier_t all_started;
    pthread_attr_t small;

    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 65536);
    pthread_barrier_init(&all_started, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], &small, worker, &all_started) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void many_threads_in_a_child(void)
{
    int status = 0;

    if (fork() == 0)
        many_threads();
    else
        REQUIRE(wait(&status) > 0 && status == 0);
}

/* Takes 40 MiB of stack. */
FUNCTION void big_frame(void)
{
    char grid[40 << 20];

    grid[0] = 1;
    __asm__ volatile("" : : "r"(grid) : "memory");
    work();
    NO_TAIL_CALL;
}

static void raises_its_limit(void)
{
    struct rlimit limit;

    REQUIRE(getrlimit(RLIMIT_STACK, &limit) == 0);
    limit.rlim_cur = 64 << 20;
    REQUIRE(setrlimit(RLIMIT_STACK, &limit) == 0);
    big_frame();
}

static void guard_pages(void)
{
    char *pool =
        mmap(NULL, 2L * PAGE * GUARDED_PAGES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    for (long i = 0; i < GUARDED_PAGES; i++)
        REQUIRE(mprotect(pool + 2L * PAGE * i, PAGE, PROT_READ | PROT_WRITE) == 0);
}

/* Leaves Valgrind nothing for the code that it translates next, or for a thread's records. */
static void exhausts_memory(void)
{
    for (size_t size = 1UL << 30; size >= PAGE; size /= 2)
        while (mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
            continue;
    work();
    NO_TAIL_CALL;
}

static void peak_memory(void)
{
    printf("%ld\n", peak_kilobytes());
}

SCENARIO_MAIN(SCENARIO(many_threads), SCENARIO(many_threads_in_a_child), SCENARIO(big_frame),
              SCENARIO(raises_its_limit), SCENARIO(guard_pages), SCENARIO(exhausts_memory),
              SCENARIO(peak_memory))
