/* SPDX-License-Identifier: MIT */
/* The job of plan.h on threads, which meet at a barrier. The main thread is worker 0. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "examples/parallel/plan.h"

struct worker {
    pthread_t thread;
    const struct plan *plan;
    long number;
};

static pthread_barrier_t barrier;

static void check(int error)
{
    if (error != 0) {
        (void)fprintf(stderr, "cannot run the threads: %s\n", strerror(error));
        exit(EXIT_FAILURE);
    }
}

static void meet(void)
{
    pthread_barrier_wait(&barrier);
}

static void *work(void *argument)
{
    const struct worker *worker = argument;
    plan_do_steps(worker->plan, worker->number, meet);
    return NULL;
}

static long default_threads(void)
{
    const char *text = getenv("OMP_NUM_THREADS");
    long count = text != NULL ? strtol(text, NULL, 10) : 0;
    return count > 0 ? count : 2;
}

int main(int argc, char **argv)
{
    struct plan plan = plan_from_arguments(
        argc, argv, "t",
        "  --threads N         how many workers (default: OMP_NUM_THREADS, or 2)\n");
    if (plan.workers == 0)
        plan.workers = default_threads();
    struct worker *workers = calloc((size_t)plan.workers, sizeof *workers);
    if (workers == NULL) {
        perror("cannot run the threads");
        return EXIT_FAILURE;
    }
    check(pthread_barrier_init(&barrier, NULL, (unsigned)plan.workers));

    double start = wall_seconds();
    for (long i = 1; i < plan.workers; i++) {
        workers[i] = (struct worker){.plan = &plan, .number = i};
        check(pthread_create(&workers[i].thread, NULL, work, &workers[i]));
    }
    plan_do_steps(&plan, 0, meet);
    for (long i = 1; i < plan.workers; i++)
        check(pthread_join(workers[i].thread, NULL));
    free(workers);
    return print_time(&plan, wall_seconds() - start);
}
