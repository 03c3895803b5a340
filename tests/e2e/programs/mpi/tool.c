/* SPDX-License-Identifier: MIT */
/* Another tool that uses MPI's profiling interface. */
#include <mpi.h>
#include <stdio.h>

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    fputs("the other tool\n", stderr);
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}
