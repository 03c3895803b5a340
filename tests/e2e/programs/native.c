/* SPDX-License-Identifier: MIT */
/* Jobs for `algprof run --native`, whose calls and bytes are known, and whose times have a floor.
 */
#include <algprof.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "work.h"

enum {
    MILLISECOND = 1000000,
    THREADS = 4,
    EVENTS_PER_THREAD = 50,
    CROWD = 600,
};

static char bytes[4096];

static void put(size_t size)
{
    int fd = open("/dev/null", O_WRONLY);
    REQUIRE(write(fd, bytes, size) == (ssize_t)size && close(fd) == 0);
}

static void get(size_t size)
{
    int fd = open("/dev/zero", O_RDONLY);
    REQUIRE(read(fd, bytes, size) == (ssize_t)size && close(fd) == 0);
}

static void rest(long milliseconds)
{
    REQUIRE(nanosleep(&(struct timespec){.tv_nsec = milliseconds * MILLISECOND}, NULL) == 0);
}

static long cpu_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 * MILLISECOND + now.tv_nsec;
}

static void spin(long milliseconds)
{
    for (long end = cpu_time() + milliseconds * MILLISECOND; cpu_time() < end;)
        continue;
}

static void keep_to_one_core(void)
{
    cpu_set_t one_core;
    CPU_ZERO(&one_core);
    CPU_SET(sched_getcpu(), &one_core);
    REQUIRE(sched_setaffinity(0, sizeof one_core, &one_core) == 0);
}

/* Prints the PID, and reads a line. */
static void await_test(void)
{
    REQUIRE(printf("%d\n", getpid()) > 0 && fflush(stdout) == 0 && getchar() == '\n');
}

#define HOOK(component, hook, ...)       \
    do {                                 \
        algprof_before(component, hook); \
        __VA_ARGS__;                     \
        algprof_after(component, hook);  \
    } while (0)

static void costs(void)
{
    HOOK("Sleeper", "Initialize", rest(50));
    for (size_t event = 1; event <= 3; event++) {
        algprof_incident("BeginEvent");
        HOOK("Sequence", "execute", put(10); HOOK("Spinner", "execute", spin(10));
             HOOK("Copier", "execute", get(100 * event); put(1000); put(1000)));
        algprof_incident("EndEvent");
    }
    HOOK("Odd\tname\\\n", "finalize", put(7));
}

static void run_threads(void *(*work)(void *), size_t count)
{
    pthread_t threads[THREADS];
    for (size_t i = 0; i < count; i++)
        REQUIRE(pthread_create(&threads[i], NULL, work, (void *)(i + 1)) == 0);
    for (size_t i = 0; i < count; i++)
        REQUIRE(pthread_join(threads[i], NULL) == 0);
}

static void *process_events(void *number)
{
    for (size_t i = 0; i < EVENTS_PER_THREAD; i++) {
        uint64_t id = (size_t)number * EVENTS_PER_THREAD + i;
        algprof_before_event("Outer", "execute", id);
        put(1);
        HOOK("Inner", "execute", put(100 * (size_t)number));
        algprof_after_event("Outer", "execute", id);
        algprof_incident_event("EndEvent", id);
    }
    return NULL;
}

static void threads(void)
{
    run_threads(process_events, THREADS);
}

static void *work_silently(void *number)
{
    put(1000 * (size_t)number);
    spin(30);
    return NULL;
}

static void silent_threads(void)
{
    HOOK("Pool", "run", run_threads(work_silently, 2));
}

static void forgets_an_after(void)
{
    for (int i = 0; i < 5000; i++) {
        algprof_before("Fit", "execute");
        algprof_before("Write", "execute");
        algprof_after("Write", "execute");
    }
}

static void computes(void)
{
    spin(200);
}

static int pipe_ends[2];

static void *answer_late(void *unused)
{
    rest(300);
    REQUIRE(write(pipe_ends[1], "", 1) == 1);
    rest(300);
    return unused;
}

static void waits(void)
{
    pthread_t thread;
    HOOK("Sleeper", "execute", rest(50));
    REQUIRE(pipe(pipe_ends) == 0 && pthread_create(&thread, NULL, answer_late, NULL) == 0);
    HOOK("Reader", "execute", REQUIRE(read(pipe_ends[0], bytes, 1) == 1));
    HOOK("Joiner", "execute", REQUIRE(pthread_join(thread, NULL) == 0));
}

static void killed(void)
{
    for (int i = 0; i < 100; i++)
        HOOK("Done", "execute", put(3));
    HOOK("Fatal", "execute", put(500); rest(50); raise(SIGKILL));
}

static void call_often(long times)
{
    for (long i = 0; i < times; i++)
        HOOK("Tiny", "execute", (void)0);
}

/* Four times what a ring holds. */
static void flood(void)
{
    HOOK("First", "execute", (void)0);
    await_test();
    call_often(350000);
    await_test();
}

static void frequent(void)
{
    for (int i = 0; i < 20; i++)
        HOOK("Loop", "execute", call_often(25000); rest(2));
}

/* As a wild pointer might. */
static void scribbles(void)
{
    char line[512];
    FILE *maps = fopen("/proc/self/maps", "r");
    HOOK("First", "execute", (void)0);
    do
        REQUIRE(maps && fgets(line, sizeof line, maps));
    while (!strstr(line, "memfd:algprof"));
    memset((void *)strtoul(line, NULL, 16), 0x5a, 4096);
    _exit(0);
}

static void ten_calls(void)
{
    for (int i = 0; i < 10; i++)
        HOOK("Fit", "execute", put(1));
}

static void as_a_daemon(void)
{
    REQUIRE(daemon(1, 1) == 0);
    ten_calls();
}

/* Its child reports until the file "stop" is there, and the parent ends once that has begun. */
static void leaves_a_server(void)
{
    REQUIRE(pipe(pipe_ends) == 0);
    if (fork() > 0) {
        REQUIRE(read(pipe_ends[0], bytes, 1) == 1);
        return;
    }
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    HOOK("Serve", "execute", REQUIRE(write(pipe_ends[1], "", 1) == 1));
    for (int i = 0; i < 6000 && access("stop", F_OK) != 0; i++)
        HOOK("Serve", "execute", rest(10));
}

/* With one core, the parent has as a rule moved on by the time that a child first runs. */
static void forks_beside_hooks(void)
{
    keep_to_one_core();
    for (int i = 0; i < 10; i++) {
        if (fork() == 0) {
            put(1);
            exit(0);
        }
        HOOK("Later", "execute", REQUIRE(wait(NULL) > 0));
        HOOK(
            "Forker", "execute", if (fork() == 0) {
                put(100);
                exit(0);
            });
        REQUIRE(wait(NULL) > 0);
    }
}

static void *call_once(void *unused)
{
    HOOK("Fit", "execute", (void)0);
    return unused;
}

static void out_of_descriptors(void)
{
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3}) == 0);
    run_threads(call_once, 1);
}

static pthread_barrier_t crowd_barrier;

static void *join_the_crowd(void *unused)
{
    HOOK("Fit", "execute", put(1));
    pthread_barrier_wait(&crowd_barrier);
    pthread_barrier_wait(&crowd_barrier);
    return unused;
}

/* Prints how many descriptors are open while all the threads live. */
static void crowd(void)
{
    pthread_t members[CROWD];
    int open_ones = 0;
    pthread_barrier_init(&crowd_barrier, NULL, CROWD + 1);
    for (size_t i = 0; i < CROWD; i++)
        REQUIRE(pthread_create(&members[i], NULL, join_the_crowd, NULL) == 0);
    pthread_barrier_wait(&crowd_barrier);
    for (int fd = 0; fd < 10000; fd++)
        open_ones += fcntl(fd, F_GETFD) >= 0;
    printf("%d\n", open_ones);
    pthread_barrier_wait(&crowd_barrier);
    for (size_t i = 0; i < CROWD; i++)
        REQUIRE(pthread_join(members[i], NULL) == 0);
}

static void *stay_busy(void *unused)
{
    spin(100000);
    return unused;
}

/* By the kernel's own figures, this runs only while the thread is neither on a core nor waits for
 * one. The figures are taken again if it lost its core meanwhile. */
static long blocked_clock(void)
{
    for (long queued = -1, earlier = -2, clock = 0;; earlier = queued) {
        struct timespec now;
        FILE *file = fopen("/proc/thread-self/schedstat", "r");
        REQUIRE(file && fgets(bytes, sizeof bytes, file) && fclose(file) == 0);
        queued = strtol(strchr(bytes, ' '), NULL, 10);
        if (queued == earlier)
            return clock - queued;
        clock_gettime(CLOCK_MONOTONIC, &now);
        clock = now.tv_sec * 1000 * MILLISECOND + now.tv_nsec - cpu_time();
    }
}

/* Prints for how long each of two components was blocked, on a core that another thread wants. */
static void naps(void)
{
    static const char *const names[] = {"Napper", "Sleeper"};
    long blocked[2] = {0};
    pthread_t rival;
    keep_to_one_core();
    REQUIRE(pthread_create(&rival, NULL, stay_busy, NULL) == 0);
    for (int i = 0; i < 200; i++) {
        HOOK("Worker", "execute", spin(1));
        blocked[i % 2] -= blocked_clock();
        HOOK(names[i % 2], "execute", spin(i % 2 == 0 ? 3 : 0); usleep(i % 2 == 0 ? 200 : 2000));
        blocked[i % 2] += blocked_clock();
    }
    printf("%ld %ld\n", blocked[0], blocked[1]);
}

SCENARIO_MAIN(SCENARIO(costs), SCENARIO(threads), SCENARIO(silent_threads), SCENARIO(waits),
              SCENARIO(killed), SCENARIO(flood), SCENARIO(frequent), SCENARIO(scribbles),
              SCENARIO(ten_calls), SCENARIO(as_a_daemon), SCENARIO(leaves_a_server),
              SCENARIO(out_of_descriptors), SCENARIO(crowd), SCENARIO(computes), SCENARIO(naps),
              SCENARIO(forgets_an_after), SCENARIO(forks_beside_hooks))
