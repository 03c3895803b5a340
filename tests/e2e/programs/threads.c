/* SPDX-License-Identifier: MIT */
/* Threads that start and end inside windows, run freely, and fork. */
#include <algprof.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

#include "work.h"

LEAF(serial, 2000000)
LEAF(parallel, 6000000)
LEAF(small, 10000)

static pthread_t spawn(void *(*body)(void *), void *argument)
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, body, argument) == 0);
    return thread;
}

static void join(pthread_t thread)
{
    REQUIRE(pthread_join(thread, NULL) == 0);
}

FUNCTION void *task(void *unused)
{
    parallel();
    return unused;
}

FUNCTION void algorithm(void)
{
    pthread_t helper = spawn(task, NULL);

    serial();
    join(helper);
}

static void event_dumps(void)
{
    CALLGRIND_ZERO_STATS;
    algorithm();
    CALLGRIND_DUMP_STATS_AT("event1");
    serial();
    CALLGRIND_DUMP_STATS_AT("event2");
}

static void helper_in_a_hook(void)
{
    algprof_before("Alg", "execute");
    algorithm();
    algprof_after("Alg", "execute");
}

/* It ends with its hook open, and with frames on its stack. */
FUNCTION void *abandon(void *unused)
{
    small();
    algprof_before("Alg", "execute");
    small();
    pthread_exit(unused);
}

/* Valgrind gives each of these threads the same slot. */
static void short_lived(void)
{
    for (int i = 0; i < 50; i++)
        join(spawn(abandon, NULL));
}

FUNCTION void clean_up(void *unused)
{
    (void)unused;
    small();
    NO_TAIL_CALL;
}

FUNCTION void *sleep_for_ever(void *unused)
{
    pthread_cleanup_push(clean_up, NULL);
    serial();
    for (;;)
        pause();
    pthread_cleanup_pop(0);
    return unused;
}

static void cancelled(void)
{
    pthread_t victim = spawn(sleep_for_ever, NULL);

    REQUIRE(pthread_cancel(victim) == 0);
    join(victim);
}

enum {
    EVENTS = 200,
    WORKERS = 4
};

/* Event `id` costs id % 5 + 1 times small(), with other threads running in between. */
FUNCTION void *process_events(void *unused)
{
    static atomic_uint next_id;

    for (unsigned id; (id = atomic_fetch_add(&next_id, 1)) < EVENTS;) {
        char name[] = {'A', 'l', 'g', '_', (char)('1' + id % 5), '\0'};

        algprof_before_event(name, "execute", id);
        for (unsigned i = 0; i <= id % 5; i++) {
            small();
            sched_yield();
        }
        algprof_after_event(name, "execute", id);
        small();
        algprof_incident_event("EndEvent", id);
    }
    return unused;
}

static void free_running(void)
{
    pthread_t workers[WORKERS];

    for (int i = 0; i < WORKERS; i++)
        workers[i] = spawn(process_events, NULL);
    for (int i = 0; i < WORKERS; i++)
        join(workers[i]);
}

static atomic_int stop;

/* New names keep the library busy matching, which is when it would hold a lock. */
FUNCTION void *report_new_names(void *unused)
{
    for (unsigned i = 0; !stop; i++) {
        char name[32];

        snprintf(name, sizeof name, "Busy_%u", i % 20000);
        algprof_before(name, "execute");
        algprof_after(name, "execute");
    }
    return unused;
}

FUNCTION void *fork_children(void *unused)
{
    for (int i = 0; i < 8; i++) {
        int status;
        pid_t child = fork();

        if (child == 0) {
            alarm(60); /* ends a deadlock */
            algprof_before("Alg", "execute");
            serial();
            algprof_after("Alg", "execute");
            _exit(0);
        }
        REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    }
    return unused;
}

static void fork_from_threads(void)
{
    pthread_t busy = spawn(report_new_names, NULL);

    join(spawn(fork_children, NULL));
    stop = 1;
    join(busy);
}

SCENARIO_MAIN(SCENARIO(event_dumps), SCENARIO(helper_in_a_hook), SCENARIO(short_lived),
              SCENARIO(cancelled), SCENARIO(free_running), SCENARIO(fork_from_threads))
