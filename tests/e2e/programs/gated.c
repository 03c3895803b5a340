/* SPDX-License-Identifier: MIT */
/*
 * A small framework job for the gate: gated EVENTS THREADS [SLOWDOWN]
 * Later events cost less, the last hook costs more with each event, and a log has a line now and
 * then. A slowdown is one of: work, columns, divide, reads, sleep, ending.
 */
#include <algprof.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "work.h"

enum {
    SIDE = 256,
    MOST_THREADS = 8
};

static int matrix[SIDE * SIDE];
static int input;
static int log_file;
static long events;
static atomic_long next_event;
static const char *slowdown = "";

LEAF(unit, 100000)

static int is(const char *name)
{
    return strcmp(slowdown, name) == 0;
}

FUNCTION void read_hits(long event)
{
    char *hits = malloc(4096);
    size_t size = is("reads") ? 32 : 4096;
    for (size_t done = 0; done < 4096; done += size)
        REQUIRE(read(input, hits + done, size) > 0);
    if (event % 7 == 0)
        REQUIRE(dprintf(log_file, "event %ld in process %d\n", event, getpid()) > 0);
    free(hits);
}

FUNCTION long sum(long outer_step, long inner_step)
{
    long total = 0;
    for (long i = 0; i < SIDE; i++)
        for (long j = 0; j < SIDE; j++)
            total += matrix[i * outer_step + j * inner_step];
    return total;
}

#define REPEAT(instruction)                                              \
    for (unsigned long i = 0, x = 12345; i < 20000; i++)                 \
    __asm__ volatile("xor %%edx, %%edx; bts $62, %0; " instruction " %1" \
                     : "+a"(x)                                           \
                     : "r"(7UL)                                          \
                     : "rdx", "cc")

FUNCTION void scale(void)
{
    if (is("divide"))
        REPEAT("div");
    else
        REPEAT("mul");
}

FUNCTION void fit(long event)
{
    for (long i = (event < 4 ? 4L : 1L) * (is("work") ? 60 : 3); i > 0; i--)
        unit();
    if (is("sleep"))
        usleep(5000);
}

#define HOOK(component, call)                              \
    do {                                                   \
        algprof_before_event(component, "execute", event); \
        call;                                              \
        algprof_after_event(component, "execute", event);  \
    } while (0)

static void *process(void *unused)
{
    for (long event = 0; (event = next_event++) < events;) {
        algprof_incident_event("BeginEvent", event);
        HOOK("Read", read_hits(event));
        HOOK("Sum", is("columns") ? sum(1, SIDE) : sum(SIDE, 1));
        HOOK("Scale", scale());
        HOOK("Fit", fit(event));
        if (is("ending") && event == events - 1) {
            algprof_before("Loop", "stop");
            unit();
            algprof_after("Loop", "stop");
            unit();
        }
        algprof_incident_event("EndEvent", event);
    }
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t threads[MOST_THREADS];
    events = strtol(argv[1], NULL, 10);
    long helpers = strtol(argv[2], NULL, 10) - 1;
    slowdown = argc > 3 ? argv[3] : "";

    algprof_before("Read", "initialize");
    input = open("/dev/zero", O_RDONLY);
    log_file = open("/dev/null", O_WRONLY);
    memset(matrix, 1, sizeof matrix);
    algprof_after("Read", "initialize");

    for (long i = 0; i < helpers; i++)
        REQUIRE(pthread_create(&threads[i], NULL, process, NULL) == 0);
    process(NULL);
    for (long i = 0; i < helpers; i++)
        pthread_join(threads[i], NULL);

    algprof_before("Fit", "finalize");
    for (long i = 0; i < events; i++)
        unit();
    algprof_after("Fit", "finalize");
    return 0;
}
