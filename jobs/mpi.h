/* SPDX-License-Identifier: MIT */
/* What an MPI launcher's environment says about this process. */
#ifndef ALGPROF_JOBS_MPI_H
#define ALGPROF_JOBS_MPI_H

#include <stdbool.h>
#include <stdint.h>

struct mpi_rank {
    /* Both are the same in every rank, and empty unless there are other ranks. */
    char job[128]; /* fit for a file name */
    char id[192];  /* also tells apart most jobs that got the same name */
    bool is_named; /* the launcher named the job, so another would as a rule have another name */
    bool has_number;
    uint64_t number;
};

struct mpi_rank mpi_rank_find(void);

#endif
