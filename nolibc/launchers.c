/* SPDX-License-Identifier: MIT */
#include "nolibc/launchers.h"

#include <stddef.h>

#include "nolibc/text.h"

#define SLURM_RANK "SLURM_PROCID"

/*
 * An inner launcher comes before one that may have started it, and whose variables it inherits.
 * A container or a wrapper may pass on no more than the rank, so that is enough.
 */
static const struct launcher {
    const char *evidence; /* unless this is NULL it must be set, as must the rank */
    const char *rank;
    const char *size;
    const char *job;
    const char *step;
} launchers[] = {
    {"PMIX_NAMESPACE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE", NULL},
    {NULL, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_MCA_ess_base_jobid", NULL},
    /* Hydra, which is MPICH's and Intel's mpiexec, names no job. */
    {"MPI_LOCALNRANKS", "PMI_RANK", "PMI_SIZE", NULL, NULL},
    {"PMIX_NAMESPACE", "PMIX_RANK", "SLURM_STEP_NUM_TASKS", "PMIX_NAMESPACE", NULL},
    {"PMI_JOBID", "PMI_RANK", "PMI_SIZE", "PMI_JOBID", NULL},
    {"PALS_APID", "PALS_RANKID", "PMI_SIZE", "PALS_APID", NULL},
    {"FLUX_JOB_ID", "FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_JOB_ID", NULL},
    {"PMI_SIZE", "PMI_RANK", "PMI_SIZE", NULL, NULL},
    {"SLURM_STEP_ID", SLURM_RANK, "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID", "SLURM_STEP_ID"},
    {"SLURM_STEPID", SLURM_RANK, "SLURM_STEP_NUM_TASKS", "SLURM_JOBID", "SLURM_STEPID"},
    {NULL, "PMI_RANK", "PMI_SIZE", NULL, NULL},
    {NULL, "PMIX_RANK", NULL, NULL, NULL},
    {NULL, SLURM_RANK, "SLURM_NTASKS", "SLURM_JOB_ID", NULL},
};

static const char *text_of(char *(*variable)(const char *name), const char *name)
{
    const char *text = name != NULL ? variable(name) : NULL;
    return text != NULL && text[0] != '\0' ? text : NULL;
}

static bool read_number(const char *text, uint32_t *number)
{
    uint64_t value = 0;
    if (text == NULL)
        return false;
    for (; algprof_is_digit(*text) && value <= INT32_MAX; text++)
        value = 10 * value + (uint64_t)(*text - '0');
    if (*text != '\0' || value > INT32_MAX)
        return false;
    *number = (uint32_t)value;
    return true;
}

/* A batch script and salloc's shell have SLURM_PROCID too. */
static bool is_slurm_shell(char *(*variable)(const char *name))
{
    const char *step = text_of(variable, "SLURM_STEP_ID");
    const char *environment = text_of(variable, "ENVIRONMENT");
    uint32_t ignored = 0;
    if (step == NULL)
        step = text_of(variable, "SLURM_STEPID");
    /* Slurm gives the highest numbers to steps of its own. */
    if (step != NULL)
        return !read_number(step, &ignored);
    return environment != NULL && algprof_text_equal(environment, "BATCH");
}

struct algprof_launch algprof_launch_find(char *(*variable)(const char *name))
{
    struct algprof_launch launch = {0};
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers && !launch.has_rank; i++) {
        const struct launcher *launcher = &launchers[i];
        if ((launcher->evidence != NULL && text_of(variable, launcher->evidence) == NULL) ||
            (algprof_text_equal(launcher->rank, SLURM_RANK) && is_slurm_shell(variable)) ||
            !read_number(text_of(variable, launcher->rank), &launch.rank))
            continue;
        launch.has_rank = true;
        read_number(text_of(variable, launcher->size), &launch.size);
        launch.job = text_of(variable, launcher->job);
        launch.step = text_of(variable, launcher->step);
    }
    return launch;
}
