/* SPDX-License-Identifier: MIT */
/* In each component that is named on the command line, rank 1 waits for rank 0, which sleeps. */
#include <algprof.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank;
static int value;

static void receive(void)
{
    if (rank == 0)
        MPI_Send(&value, 1, MPI_INT, 1, 0, WORLD);
    else
        MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

static MPI_Request begin_transfer(void)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Isend(&value, 1, MPI_INT, 1, 0, WORLD, &request);
    else
        MPI_Irecv(&value, 1, MPI_INT, 0, 0, WORLD, &request);
    return request;
}

static void wait_for_all(void)
{
    MPI_Request request = begin_transfer();
    MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
}

static void spin(void)
{
    MPI_Request request = begin_transfer();
    for (int is_done = 0; !is_done;)
        MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
}

static void reduce(void)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, WORLD);
}

static void broadcast_later(void)
{
    MPI_Request request;
    MPI_Ibcast(&value, 1, MPI_INT, 0, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Here rank 1 does not wait: it looks once, and goes on with something else. */
static void glance(void)
{
    int has_come = 0;
    MPI_Iprobe(0, 1, WORLD, &has_come, MPI_STATUS_IGNORE);
    if (rank == 1)
        usleep(200000);
}

static const struct {
    const char *name;
    void (*run)(void);
} components[] = {{"Recv", receive},     {"Waitall", wait_for_all},   {"Test", spin},
                  {"Allreduce", reduce}, {"Ibcast", broadcast_later}, {"Glance", glance}};

static void run(const char *name, void (*function)(void))
{
    /* Rank 0 goes to sleep only once rank 1 is about to wait. */
    if (rank == 0)
        MPI_Recv(NULL, 0, MPI_INT, 1, 9, WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Send(NULL, 0, MPI_INT, 0, 9, WORLD);
    algprof_before(name, "execute");
    if (rank == 0) {
        usleep(200000);
        value++;
    }
    function();
    algprof_after(name, "execute");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    for (int i = 1; i < argc; i++) {
        for (size_t j = 0; j < sizeof components / sizeof *components; j++) {
            if (strcmp(argv[i], components[j].name) == 0)
                run(components[j].name, components[j].run);
        }
    }
    if (rank == 1)
        printf("%d\n", value);
    return MPI_Finalize();
}
