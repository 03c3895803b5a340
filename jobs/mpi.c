/* SPDX-License-Identifier: MIT */
#include "jobs/mpi.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "base/memory.h"
#include "base/slots.h"
#include "base/text.h"
#include "jobs/processes.h"
#include "nolibc/launchers.h"

/* The word after an option in the command line of a process. The caller frees it. */
static char *option_of_process(pid_t pid, const char *option)
{
    struct proc_reader words = proc_reader_open(pid, "cmdline");
    char *value = NULL;
    for (bool is_next = false; value == NULL && proc_reader_next(&words, '\0');) {
        value = is_next ? text_copy(words.text) : NULL;
        is_next = text_equal(words.text, option);
    }
    proc_reader_close(&words);
    return value;
}

/* Hydra's proxy on each host holds the other end of PMI_FD, and was told where mpiexec is. */
static char *name_from_hydra(void)
{
    const char *text = getenv("PMI_FD");
    uint64_t descriptor = 0;
    struct ucred proxy;
    socklen_t size = sizeof proxy;
    if (text == NULL || !text_to_number(text, &descriptor) || descriptor > INT_MAX ||
        getsockopt((int)descriptor, SOL_SOCKET, SO_PEERCRED, &proxy, &size) != 0)
        return NULL;
    return option_of_process(proxy.pid, "--control-port");
}

static char *name_of(const struct algprof_launch *launch)
{
    if (launch->job == NULL)
        return name_from_hydra();
    return launch->step != NULL ? text_format("%s.%s", launch->job, launch->step)
                                : text_copy(launch->job);
}

/* Open MPI makes a job's name from mpirun's PID, which recurs, but draws a key for each. */
static uint32_t digest_of_key(void)
{
    const char *key = getenv("OMPI_MCA_orte_precondition_transports");
    return key != NULL ? (uint32_t)hash_bytes(0, key, strlen(key)) : 0;
}

struct mpi_rank mpi_rank_find(void)
{
    struct algprof_launch launch = algprof_launch_find(getenv);
    struct mpi_rank rank = {.has_number = launch.has_rank, .number = launch.rank};
    /* A job of one task may be an interactive shell, in which each run is its own. */
    if (!launch.has_rank || launch.size == 1)
        return rank;

    char *name = name_of(&launch);
    rank.is_named = name != NULL;
    snprintf(rank.job, sizeof rank.job, "mpi-%s", rank.is_named ? name : "job");
    free(name);
    for (char *c = rank.job; *c != '\0'; c++) {
        if (!isalnum((unsigned char)*c) && *c != '.')
            *c = '-';
    }
    snprintf(rank.id, sizeof rank.id, "%s-%" PRIu32 "-%08" PRIx32, rank.job, launch.size,
             digest_of_key());
    return rank;
}
