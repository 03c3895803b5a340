/* SPDX-License-Identifier: MIT */
/* A plug-in that brings its MPI with it. With -DSERIAL that is a stand-in, with other handles. */
int work(void);

#ifdef SERIAL
#include <unistd.h>

int MPI_Barrier(int comm);

int MPI_Barrier(int comm)
{
    usleep(200000);
    return comm + 1;
}

int work(void)
{
    return MPI_Barrier(76);
}
#else
#include <mpi.h>
#include <stddef.h>

int work(void)
{
    int size = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return size;
}
#endif
