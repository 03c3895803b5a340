/* SPDX-License-Identifier: MIT */
#include "examples/parallel/plan.h"

#include <algprof.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    HEAVY_SHARES = 3,
    LARGEST_NUMBER = 1000000000,
    BAD_USAGE = 2,
};

static const char *const part_names[PARTS] = {"Serial", "Imbalanced", "Even", "F"};

static const char help[] =
    "Runs steps with a serial, an imbalanced and an even component. Sizes are microseconds of\n"
    "CPU time in one step, summed over the workers.\n\n"
    "  --steps N           how many steps (default: 50)\n"
    "  --serial SIZE       worker 0 does all of Serial, while the others wait (default: 6000)\n"
    "  --imbalanced SIZE   it does three times as much of Imbalanced as each other (12000)\n"
    "  --even SIZE         then each does the same amount of Even, and all meet (6000)\n"
    "  --spread COMPONENT  share this component's work out evenly\n"
    "  --move COMPONENT    give worker 0's share of it to the last worker\n";

static long number_from(const char *text, long least)
{
    char *end = NULL;
    long number = strtol(text, &end, 10);
    if (end == text || *end != '\0' || number < least || number > LARGEST_NUMBER) {
        (void)fprintf(stderr, "'%s' is not a number from %ld to %d\n", text, least, LARGEST_NUMBER);
        exit(BAD_USAGE);
    }
    return number;
}

static enum part part_from(const char *name)
{
    for (enum part part = 0; part < PARTS; part++) {
        if (strcmp(name, part_names[part]) == 0)
            return part;
    }
    (void)fprintf(stderr, "there is no component '%s'\n", name);
    exit(BAD_USAGE);
}

static void take_option(struct plan *plan, int option)
{
    if (option == 'n')
        plan->steps = number_from(optarg, 1);
    else if (option == 'S')
        plan->is_spread[part_from(optarg)] = true;
    else if (option == 'M')
        plan->is_moved[part_from(optarg)] = true;
    else if (option == 't')
        plan->workers = number_from(optarg, 1);
    else if (option == 'm')
        plan->message_bytes = number_from(optarg, 0);
    else if (option == 'p')
        plan->pair_unit = number_from(optarg, 1);
    else
        plan->microseconds[option] = number_from(optarg, 0);
}

struct plan plan_from_arguments(int argc, char **argv, const char *more_options,
                                const char *more_help)
{
    static const struct option options[] = {
        {"serial", required_argument, NULL, SERIAL},
        {"imbalanced", required_argument, NULL, IMBALANCED},
        {"even", required_argument, NULL, EVEN},
        {"steps", required_argument, NULL, 'n'},
        {"spread", required_argument, NULL, 'S'},
        {"move", required_argument, NULL, 'M'},
        {"threads", required_argument, NULL, 't'},
        {"messages", required_argument, NULL, 'm'},
        {"pair", required_argument, NULL, 'p'},
        {"help", no_argument, NULL, 'h'},
        {NULL, 0, NULL, 0},
    };
    struct plan plan = {
        .steps = 50,
        .microseconds = {[SERIAL] = 6000, [IMBALANCED] = 12000, [EVEN] = 6000},
        .message_bytes = -1,
    };
    int option = 0;
    while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
        bool is_shared = option < PARTS || strchr("nSM", option) != NULL;
        if (!is_shared && strchr(more_options, option) == NULL)
            break;
        take_option(&plan, option);
    }
    if (option == -1 && optind == argc)
        return plan;
    (void)fprintf(option == 'h' ? stdout : stderr, "usage: %s [OPTION]...\n\n%s%s", argv[0], help,
                  more_help);
    exit(option == 'h' ? EXIT_SUCCESS : BAD_USAGE);
}

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double wall_seconds(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

/* A fixed number of operations would take longer whenever the machine slows down. */
void compute(const char *component, double microseconds)
{
    if (microseconds <= 0)
        return;
    algprof_before(component, "execute");
    double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + microseconds * 1e-6;
    volatile unsigned state = 1;
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < end) {
        for (int i = 0; i < 500; i++)
            state = state * 3 + 1;
    }
    algprof_after(component, "execute");
}

static double planted_share(const struct plan *plan, enum part part, long worker)
{
    double workers = (double)plan->workers;
    if (part == EVEN || plan->is_spread[part])
        return 1 / workers;
    if (part == IMBALANCED)
        return (worker == 0 ? HEAVY_SHARES : 1) / (workers - 1 + HEAVY_SHARES);
    return worker == 0 ? 1 : 0;
}

void plan_do_part(const struct plan *plan, enum part part, long worker)
{
    double share = planted_share(plan, part, worker);
    if (plan->is_moved[part] && worker == 0)
        share = 0;
    if (plan->is_moved[part] && worker == plan->workers - 1)
        share += planted_share(plan, part, 0);
    compute(part_names[part], share * (double)plan->microseconds[part]);
}

void plan_do_steps(const struct plan *plan, long worker, void (*meet)(void))
{
    for (long step = 0; step < plan->steps; step++) {
        plan_do_part(plan, SERIAL, worker);
        meet();
        plan_do_part(plan, IMBALANCED, worker);
        plan_do_part(plan, EVEN, worker);
        meet();
    }
}

int print_time(const struct plan *plan, double seconds)
{
    printf("%ld steps on %ld workers took %.6f s\n", plan->steps, plan->workers, seconds);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
