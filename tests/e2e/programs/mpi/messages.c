/* SPDX-License-Identifier: MIT */
/*
 * Three ranks use each way to send and to receive, and each collective call. A message with tag N
 * has N bytes. The program has no hooks, and aborts if a result is wrong.
 */
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
#define ANY MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG

enum {
    ROOM = 256,
    THREADS = 3,
    ROUNDS = 20
};

static const char out[ROOM];
static char in[3][ROOM];
static int rank;

static void require(int condition)
{
    if (!condition)
        abort();
}

/* To world rank 0, which is the last of `backwards`. */
static void send_each_way(MPI_Comm backwards)
{
    MPI_Request request;
    MPI_Ssend(out, 1, MPI_BYTE, 2, 1, backwards);
    MPI_Send(out, 1, MPI_SHORT, 2, 2, backwards);
    for (int tag = 3; tag <= 13; tag++) {
        MPI_Isend(out, tag, MPI_BYTE, 2, tag, backwards, &request);
        MPI_Wait(&request, IGNORE);
    }
    MPI_Send_init(out, 14, MPI_BYTE, 2, 14, backwards, &request);
    for (int i = 0; i < 2; i++) {
        MPI_Startall(1, &request);
        MPI_Wait(&request, IGNORE);
    }
    MPI_Request_free(&request);
    MPI_Send(out, 15, MPI_BYTE, 2, 15, backwards);
    MPI_Send(out, 99, MPI_BYTE, MPI_PROC_NULL, 99, backwards);
}

static MPI_Request *expect(MPI_Request *requests, MPI_Comm comm)
{
    requests[0] = MPI_REQUEST_NULL;
    MPI_Irecv(in[0], ROOM, ANY, comm, &requests[1]);
    return requests;
}

static void complete_each_way(MPI_Comm comm)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int done = 0;
    int indices[2];
    MPI_Wait(&expect(requests, comm)[1], IGNORE);
    MPI_Waitall(2, expect(requests, comm), statuses);
    require(statuses[1].MPI_TAG == 4);
    MPI_Waitany(2, expect(requests, comm), indices, IGNORE);
    MPI_Waitsome(2, expect(requests, comm), &done, indices, MPI_STATUSES_IGNORE);
    require(done == 1 && indices[0] == 1);
    for (expect(requests, comm), done = 0; !done;)
        MPI_Test(&requests[1], &done, IGNORE);
    for (expect(requests, comm), done = 0; !done;)
        MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
    for (expect(requests, comm), done = 0; !done;)
        MPI_Testany(2, requests, indices, &done, IGNORE);
    for (expect(requests, comm), done = 0; !done;)
        MPI_Testsome(2, requests, &done, indices, MPI_STATUSES_IGNORE);
    for (expect(requests, comm), done = 0; !done;)
        MPI_Request_get_status(requests[1], &done, IGNORE);
    MPI_Wait(&requests[1], IGNORE);
}

static void receive_each_way(MPI_Comm *comm)
{
    MPI_Request request;
    MPI_Message message;
    MPI_Status status;
    MPI_Recv(in[0], ROOM, ANY, *comm, &status);
    require(status.MPI_SOURCE == 0 && status.MPI_TAG == 1);
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, *comm, IGNORE);
    MPI_Recv(in[0], ROOM, ANY, *comm, IGNORE);
    complete_each_way(*comm);
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, *comm, &message, IGNORE);
    MPI_Mrecv(in[0], ROOM, MPI_BYTE, &message, IGNORE);
    for (int done = 0; !done;)
        MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, *comm, &done, &message, IGNORE);
    MPI_Imrecv(in[0], ROOM, MPI_BYTE, &message, &request);
    MPI_Wait(&request, IGNORE);

    MPI_Recv_init(in[0], ROOM, ANY, *comm, &request);
    for (int i = 0; i < 2; i++) {
        MPI_Start(&request);
        MPI_Wait(&request, IGNORE);
    }
    MPI_Wait(&request, IGNORE);
    MPI_Request_free(&request);

    MPI_Recv(in[0], ROOM, MPI_BYTE, MPI_PROC_NULL, 99, *comm, IGNORE);
    MPI_Irecv(in[0], ROOM, MPI_BYTE, 0, 99, *comm, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, IGNORE);

    MPI_Irecv(in[0], ROOM, ANY, *comm, &request);
    MPI_Comm_free(comm);
    MPI_Wait(&request, IGNORE);
}

/* Where MPI ignores an argument, it is one that could not be used. */
static void collect(MPI_Comm comm, int root)
{
    static const int counts[] = {4, 4, 4};
    static const int places[] = {0, 4, 8};
    MPI_Datatype none = MPI_DATATYPE_NULL;
    MPI_Request requests[2];
    int sum = 1;
    MPI_Bcast(in[0], 1, MPI_BYTE, root, comm);
    MPI_Reduce(out, in[0], 1, MPI_SHORT, MPI_SUM, root, comm);
    if (rank == 2) {
        MPI_Gather(MPI_IN_PLACE, 7, none, in[0], 3, MPI_BYTE, root, comm);
        MPI_Scatterv(out, counts, places, MPI_BYTE, MPI_IN_PLACE, 7, none, root, comm);
    } else {
        MPI_Gather(out, 3, MPI_BYTE, NULL, 7, none, root, comm);
        MPI_Scatterv(NULL, NULL, NULL, none, in[0], 4, MPI_BYTE, root, comm);
    }
    MPI_Allgather(MPI_IN_PLACE, 7, none, in[0], 5, MPI_BYTE, comm);
    MPI_Alltoall(out, 2, MPI_BYTE, in[0], 2, MPI_BYTE, comm);
    MPI_Ibcast(in[1], 7, MPI_BYTE, root, comm, &requests[0]);
    MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm, &requests[1]);
    MPI_Wait(&requests[rank % 2], IGNORE);
    MPI_Wait(&requests[1 - rank % 2], IGNORE);
    require(sum == 3);
}

/* Between rank 0 and the others. */
static void bridge(void)
{
    MPI_Comm side;
    MPI_Comm both;
    MPI_Comm_split(WORLD, rank > 0, 0, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 0, 0, &both);
    if (rank == 0)
        MPI_Send(out, 30, MPI_BYTE, 1, 30, both);
    if (rank == 2)
        MPI_Recv(in[0], ROOM, ANY, both, IGNORE);
}

static void *pass_round(void *comm)
{
    char own[ROOM];
    for (int i = 0; i < ROUNDS; i++) {
        MPI_Request requests[2];
        MPI_Irecv(own, ROOM, ANY, *(MPI_Comm *)comm, &requests[0]);
        MPI_Isend(out, 40, MPI_BYTE, (rank + 1) % 3, 40, *(MPI_Comm *)comm, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    return NULL;
}

static void use_threads(void)
{
    pthread_t threads[THREADS];
    MPI_Comm comms[THREADS];
    for (int i = 0; i < THREADS; i++) {
        MPI_Request request;
        MPI_Comm_idup(WORLD, &comms[i], &request);
        MPI_Wait(&request, IGNORE);
    }
    for (int i = 0; i < THREADS; i++)
        require(pthread_create(&threads[i], NULL, pass_round, &comms[i]) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    int given = 0;
    int error = 0;
    MPI_Comm backwards;
    MPI_Comm copy;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &given);
    require(given == MPI_THREAD_MULTIPLE);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_split(WORLD, 0, -rank, &backwards);
    MPI_Comm_dup(backwards, &copy);
    if (rank == 2)
        send_each_way(backwards);
    if (rank == 0)
        receive_each_way(&backwards);
    MPI_Sendrecv(out, 20, MPI_BYTE, (rank + 1) % 3, 20, in[0], ROOM, ANY, WORLD, IGNORE);
    collect(copy, 0);
    bridge();
    use_threads();

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Error_class(MPI_Send(out, 1, MPI_BYTE, 3, 1, WORLD), &error);
    require(error == MPI_ERR_RANK);
    return MPI_Finalize();
}
