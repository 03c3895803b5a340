/* SPDX-License-Identifier: MIT */
/* An event loop of like components, in which one can be given a fault for `algprof diagnose`. */
#include <algprof.h>
#include <getopt.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "examples/faults/faults.h"

enum {
    MOST_COMPONENTS = 1000,
    MOST_THREADS = 64,
    BAD_USAGE = 2,
};

enum timing {
    ALWAYS,
    INITIALIZE,
    FIRST_EVENT,
    ONE_EVENT,
    GROWING,
    FINALIZE,
};

static const struct fault {
    const char *name;
    void (*work)(long steps);
    enum timing timing;
} faults[] = {
    {"quadratic", match_all_pairs, ALWAYS},    {"cache", sum_by_column, ALWAYS},
    {"branches", count_signs, ALWAYS},         {"reads", read_header, ALWAYS},
    {"lock", update_registry, ALWAYS},         {"allocation", build_candidates, ALWAYS},
    {"formatting", label_hits, ALWAYS},        {"sleep", poll_conditions, ALWAYS},
    {"initialize", load_geometry, INITIALIZE}, {"first-event", load_geometry, FIRST_EVENT},
    {"event", resolve_ambiguities, ONE_EVENT}, {"growth", search_earlier_events, GROWING},
    {"finalize", write_summary, FINALIZE},
};

static struct {
    long components, events, steps, threads;
    char names[MOST_COMPONENTS][32];
    const struct fault *fault_of[MOST_COMPONENTS];
} job = {.components = 10, .events = 100, .steps = 20000, .threads = 1};

static _Noreturn void usage(void)
{
    (void)fputs("usage: job [-c COMPONENTS] [-e EVENTS] [-s STEPS] [-t THREADS] "
                "[FAULT[:COMPONENT]]...\n"
                "A fault is in Alg_3 unless another number is given, and costs about as much as\n"
                "all the sound work. The faults are:",
                stderr);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        (void)fprintf(stderr, " %s", faults[i].name);
    (void)fputs("\n", stderr);
    exit(BAD_USAGE);
}

static long number_from(const char *text, long most)
{
    char *end = NULL;
    long number = strtol(text, &end, 10);
    if (*end != '\0' || number < 1 || number > most)
        usage();
    return number;
}

static void plant(char *word)
{
    const char *name = strsep(&word, ":");
    long component = number_from(word != NULL ? word : "3", job.components) - 1;
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        if (strcmp(name, faults[i].name) == 0) {
            job.fault_of[component] = &faults[i];
            return;
        }
    }
    usage();
}

/* `timing` is that of the hook, so ALWAYS in an event. */
static long steps_of(const struct fault *fault, enum timing timing, long event)
{
    long each = job.steps * job.components;
    if (timing != ALWAYS)
        return fault->timing == timing ? each * job.events : 0;
    switch (fault->timing) {
    case ALWAYS:
        return each;
    case GROWING:
        return 2 * each * event / job.events;
    case FIRST_EVENT:
        return event == 1 ? each * job.events : 0;
    case ONE_EVENT:
        return event == job.events * 2 / 3 ? each * job.events : 0;
    default:
        return 0;
    }
}

static void call_all(const char *hook, enum timing timing, long event)
{
    for (long i = 0; i < job.components; i++) {
        const struct fault *fault = job.fault_of[i];
        if (event > 0)
            algprof_before_event(job.names[i], hook, (uint64_t)event);
        else
            algprof_before(job.names[i], hook);
        smooth_signal(job.steps);
        if (fault != NULL && steps_of(fault, timing, event) > 0)
            fault->work(steps_of(fault, timing, event));
        if (event > 0)
            algprof_after_event(job.names[i], hook, (uint64_t)event);
        else
            algprof_after(job.names[i], hook);
    }
}

static void *run_events(void *first)
{
    for (long event = *(long *)first; event <= job.events; event += job.threads) {
        algprof_incident_event("BeginEvent", (uint64_t)event);
        call_all("execute", ALWAYS, event);
        algprof_incident_event("EndEvent", (uint64_t)event);
    }
    return NULL;
}

static void run_threads(void)
{
    pthread_t threads[MOST_THREADS];
    long first[MOST_THREADS];
    long count = job.threads;
    for (long i = 0; i < count; i++) {
        first[i] = i + 1;
        if (count == 1)
            run_events(&first[i]);
        else if (pthread_create(&threads[i], NULL, run_events, &first[i]) != 0)
            abort();
    }
    for (long i = 0; count > 1 && i < count; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    for (int option = 0; (option = getopt(argc, argv, "c:e:s:t:h")) != -1;) {
        if (option == 'c')
            job.components = number_from(optarg, MOST_COMPONENTS);
        else if (option == 'e')
            job.events = number_from(optarg, 10000000);
        else if (option == 's')
            job.steps = number_from(optarg, 10000000);
        else if (option == 't')
            job.threads = number_from(optarg, MOST_THREADS);
        else
            usage();
    }
    for (int i = optind; i < argc; i++)
        plant(argv[i]);
    for (long i = 0; i < job.components; i++)
        (void)snprintf(job.names[i], sizeof job.names[i], "Alg_%ld", i + 1);

    call_all("initialize", INITIALIZE, 0);
    run_threads();
    call_all("finalize", FINALIZE, 0);
    return printf("%ld events\n", job.events) < 0 || fflush(stdout) != 0;
}
