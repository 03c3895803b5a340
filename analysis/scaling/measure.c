/* SPDX-License-Identifier: MIT */
#include "analysis/scaling/measure.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/scaling/measure_builder.h"
#include "dumps/format.h"

struct profile_scope measure_scope(bool may_be_tau)
{
    unsigned timers = DIMENSION_BIT(BY_FUNCTION) | DIMENSION_BIT(BY_WORKER);
    return (struct profile_scope){.dimensions =
                                      DIMENSION_BIT(BY_THREAD) | (may_be_tau ? timers : 0)};
}

static bool is_from_tau(const struct profile *profile)
{
    return profile->timed_threads.count > 0;
}

uint32_t measure_metric(const struct profile *profile)
{
    static const char *const clocks[] = {"TIME",         "P_WALL_CLOCK_TIME", "GET_TIME_OF_DAY",
                                         "LINUX_TIMERS", "CLOCK_GET_TIME",    "MPI_WTIME"};
    for (size_t i = 0; is_from_tau(profile) && i < COUNT_OF(clocks); i++) {
        for (uint32_t metric = 0; metric < profile->metrics.count; metric++) {
            if (strcasecmp(profile->metrics.texts[metric], clocks[i]) == 0)
                return metric;
        }
    }
    return names_find(&profile->metrics, FORMAT_WALL);
}

/* The trial of each process, by number. A process's run is its trial, a newline and its rank. */
static uint32_t *trials_of(const struct profile *profile, size_t *count)
{
    uint32_t *trials = memory_zeroed(profile->process_ids.count, sizeof *trials);
    struct names names = {0};
    for (size_t i = 0; is_from_tau(profile) && i < profile->process_ids.count; i++) {
        const char *run = profile->processes[i].run;
        const char *end = strrchr(run, '\n');
        int length = end != NULL ? (int)(end - run) : 0;
        trials[i] = names_take(&names, text_format("%.*s", length, run));
    }
    *count = names.count > 0 ? names.count : 1;
    names_release(&names);
    return trials;
}

bool measure_profile(struct study *study, const struct profile *profile,
                     struct measure_request request)
{
    size_t trial_count = 0;
    uint32_t *trials = trials_of(profile, &trial_count);
    const char *command = profile_setup(profile, SETUP_COMMAND);
    bool has_time = true;
    for (uint32_t trial = 0; has_time && trial < trial_count; trial++) {
        struct builder builder = {.study = study,
                                  .profile = profile,
                                  .run = study_add(study, request.path, request.input),
                                  .metric = request.metric};
        builder.run->cores = request.cores;
        if (command != NULL && request.input == NULL)
            builder.run->command = names_keep(&study->texts, command);
        if (is_from_tau(profile))
            measure_tau(&builder, trials, trial);
        else
            measure_native(&builder);
        has_time = builder.run->seconds > 0;
        if (!has_time)
            study_drop_last(study);
        table_release(&builder.worker_ids);
        table_release(&builder.regions);
        free(builder.workers);
        free(builder.extents);
    }
    free(trials);
    return has_time;
}
