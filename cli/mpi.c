/* SPDX-License-Identifier: MIT */
#include "cli/mpi.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "dumps/memory.h"
#include "dumps/text.h"

/* An inner launcher comes before one that may have started it. */
static const struct launcher {
    const char *job;
    const char *step; /* a second part of the name, or NULL */
    const char *size;
    bool is_unique;
} launchers[] = {
    {"PMIX_NAMESPACE", NULL, "OMPI_COMM_WORLD_SIZE", true},
    {"OMPI_MCA_ess_base_jobid", NULL, "OMPI_COMM_WORLD_SIZE", true},
    {"PMI_JOBID", NULL, "PMI_SIZE", true},
    {"PALS_APID", NULL, "PMI_SIZE", true},
    {"FLUX_JOB_ID", NULL, "FLUX_JOB_SIZE", true},
    /* MPICH's mpiexec and Open MPI's may name no job. The ranks' claims then keep runs apart. */
    {"PMI_SIZE", NULL, "PMI_SIZE", false},
    {"OMPI_COMM_WORLD_SIZE", NULL, "OMPI_COMM_WORLD_SIZE", false},
    {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_STEP_NUM_TASKS", true},
};

static const char *const rank_variables[] = {
    "PMIX_RANK",   "OMPI_COMM_WORLD_RANK", "PMI_RANK",
    "PALS_RANKID", "FLUX_TASK_RANK",       "SLURM_PROCID",
};

static const char *value_of(const char *variable)
{
    const char *value = variable != NULL ? getenv(variable) : NULL;
    return value != NULL ? value : "";
}

static const struct launcher *find_launcher(void)
{
    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        const struct launcher *launcher = &launchers[i];
        if (value_of(launcher->job)[0] != '\0' &&
            (launcher->step == NULL || value_of(launcher->step)[0] != '\0'))
            return launcher;
    }
    return NULL;
}

struct mpi_rank mpi_rank_find(void)
{
    struct mpi_rank rank = {0};
    const struct launcher *launcher = find_launcher();
    /* A job of one task may be an interactive shell, in which each run is its own. */
    if (launcher == NULL || text_equal(value_of(launcher->size), "1"))
        return rank;
    for (size_t i = 0; i < COUNT_OF(rank_variables) && !rank.has_number; i++)
        rank.has_number = text_to_number(value_of(rank_variables[i]), &rank.number);
    rank.is_unique = launcher->is_unique;
    if (!rank.is_unique && !rank.has_number)
        return rank;

    snprintf(rank.job, sizeof rank.job, "mpi-%s%s%s", value_of(launcher->job),
             launcher->step != NULL ? "." : "", value_of(launcher->step));
    for (char *c = rank.job; *c != '\0'; c++) {
        if (!isalnum((unsigned char)*c) && *c != '.')
            *c = '-';
    }
    return rank;
}
