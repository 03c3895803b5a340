/* SPDX-License-Identifier: MIT */
/* What an MPI launcher's environment says about this process. */
#ifndef ALGPROF_CLI_MPI_H
#define ALGPROF_CLI_MPI_H

#include <stdbool.h>
#include <stdint.h>

struct mpi_rank {
    char job[128];  /* the same in every rank, and fit for a file name; empty outside MPI */
    bool is_unique; /* another job would have another name */
    bool has_number;
    uint64_t number;
};

struct mpi_rank mpi_rank_find(void);

#endif
